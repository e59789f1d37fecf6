//! Scenarios to and from JSON text.

use serde::{Deserialize, Deserializer, de::Error};

use super::{Entry, Fault, Place, Scenario, VERSION, limits};

impl Scenario {
    /// Reads a saved file: UTF-8, or whatever its byte-order mark says.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        limits::BYTES.admit(bytes.len()).map_err(too_large)?;
        Self::from_decoded(&encoding_rs::UTF_8.decode(bytes).0)
    }

    /// Reads a file's text, in which a decoder has marked any bytes that it could not read.
    pub fn from_decoded(text: &str) -> Result<Self, Fault> {
        match text.contains(char::REPLACEMENT_CHARACTER) {
            true => Err(Fault::whole("the file is not UTF-8 text; save it as UTF-8")),
            false => Self::from_json(text),
        }
    }

    /// Reads the structure only; [`Problem::new`](crate::problem::Problem::new) checks the values.
    pub fn from_json(text: &str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        #[serde(expecting = "a scenario object")]
        struct Header {
            #[serde(deserialize_with = "version")]
            version: u32,
        }

        limits::BYTES.admit(text.len()).map_err(too_large)?;
        // The version comes first, since a newer file's keys would be reported as misspelt.
        match parse::<Header>(text)?.version {
            1..=VERSION => parse(text),
            version => Err(Place::of("version").fault(format!(
                "this is a version {version} scenario, and this Priorwise reads version {VERSION}"
            ))),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a scenario is plain data")
    }

    /// The indented form, for files.
    pub fn to_pretty_json(&self) -> String {
        let pretty = serde_json::to_string_pretty(self).expect("a scenario is plain data") + "\n";
        // Indentation must not push a file past the size at which it could be opened again.
        if pretty.len() <= limits::BYTES.most { pretty } else { self.to_json() }
    }
}

/// Programs that have only floats write the version as 1.0.
pub(super) fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let version = Place::default().whole(&Entry::deserialize(deserializer)?, 1.0);
    version.map(|version| version as u32).map_err(D::Error::custom)
}

fn too_large(refusal: String) -> Fault {
    Fault::whole(format!("the scenario is {refusal}"))
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Fault> {
    let malformed = |error| Fault::whole(format!("not valid JSON: {error}"));
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let path = error.path().to_string();
        match error.into_inner() {
            error if error.is_data() => Place::of(path.trim_matches('.')).fault(error.to_string()),
            error => malformed(error),
        }
    })?;
    reader.end().map_err(malformed)?;
    Ok(value)
}
