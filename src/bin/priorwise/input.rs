//! From arguments to what the engine is asked.

use std::{
    fs::File,
    io::{self, Read},
};

use priorwise::{
    import::{self, Imported, Purpose},
    problem::Problem,
    scenario::{Design, Fault, Scenario, limits, link},
    study::{self, Wish},
};

use crate::arguments::{Input, Wanted};
use crate::tell;

impl Input {
    pub fn read(&self) -> Result<Scenario, Vec<Fault>> {
        if self.scenario == "-" && self.designs.as_deref() == Some("-") {
            return Err(refusal("standard input can hold the scenario or the table, not both"));
        }
        let mut scenario = scenario(&self.scenario)?;
        if let Some(path) = &self.designs {
            scenario.designs = imported(path, &scenario)?;
        }
        Ok(scenario)
    }
}

impl Wanted {
    pub fn wish(self, scenario: &Scenario) -> Result<Wish, Vec<Fault>> {
        let (usual, names) = (Wish::default(), study::names(scenario));
        let wish = Wish {
            quantity: self.of.map_or(Ok(0), |name| chosen("--of", Some(name), &names))?,
            relative: self.se.is_none(),
            error: self.se.or(self.rse).unwrap_or(usual.error),
            percent: self.sure.unwrap_or(usual.percent),
            runs: self.runs.unwrap_or(usual.runs),
        };
        let causes = [
            (if wish.relative { "--rse" } else { "--se" }, wish.error().err()),
            ("--sure", wish.percent().err()),
            ("--runs", wish.runs().err()),
        ];
        let fault =
            causes.into_iter().find_map(|(option, cause)| Some(format!("{option}: {}", cause?)));
        fault.map(refusal).map_or(Ok(wish), Err)
    }
}

/// The index of what an option names. It need name nothing if there is no choice.
pub fn chosen(option: &str, name: Option<String>, names: &[String]) -> Result<usize, Vec<Fault>> {
    let index =
        name.map_or((names.len() < 2).then_some(0), |name| names.iter().position(|it| *it == name));
    index.ok_or_else(|| refusal(format!("{option}: name one of {}", names.join(", "))))
}

pub fn refusal(cause: impl Into<String>) -> Vec<Fault> {
    vec![Fault::whole(cause)]
}

pub fn scenario(argument: &str) -> Result<Scenario, Vec<Fault>> {
    read(argument).map_err(|fault| vec![fault])
}

/// The designs in a table. What the reader assumed or left out goes to standard error.
fn imported(path: &str, scenario: &Scenario) -> Result<Vec<Design>, Vec<Fault>> {
    // A fault of the model would otherwise be blamed on the table.
    Problem::new(&Scenario { designs: Vec::new(), ..scenario.clone() })?;
    let bytes = contents(path).map_err(|fault| vec![fault])?;
    let reading = import::read(&bytes, path, scenario, Purpose::Designs, None);
    let placed = |message: &String| format!("{path}: {message}");
    match reading.result {
        Ok(Imported::Designs(designs)) => {
            reading.notes.iter().for_each(|note| tell(&placed(note)));
            Ok(designs)
        }
        Ok(Imported::Draws(_)) => unreachable!("designs were asked for"),
        Err(messages) => Err(messages.iter().map(placed).map(Fault::whole).collect()),
    }
}

/// The bytes of a file, or of standard input for `-`.
fn contents(path: &str) -> Result<Vec<u8>, Fault> {
    let source: io::Result<Box<dyn Read>> = match path {
        "-" => Ok(Box::new(io::stdin())),
        path => File::open(path).map(|file| Box::new(file) as _),
    };
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse.
    (source.and_then(|source| source.take(limits::BYTES.most as u64 + 1).read_to_end(&mut bytes)))
        .map_err(|error| Fault::whole(format!("cannot read {path}: {error}")))?;
    Ok(bytes)
}

fn read(argument: &str) -> Result<Scenario, Fault> {
    let is_link = link::value(argument, "s").is_some() || argument.contains("://");
    if is_link && !std::path::Path::new(argument).exists() {
        return link::decode(argument);
    }
    let bytes = contents(argument)?;
    // A link too long for an argument can come through a pipe or a file.
    match std::str::from_utf8(&bytes).map(str::trim) {
        Ok(text) if !text.contains('{') && link::value(text, "s").is_some() => link::decode(text),
        _ => Scenario::from_bytes(&bytes),
    }
}
