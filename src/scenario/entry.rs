//! Cells as they were typed. Keeping a wrong entry as text lets one checker serve files and drafts.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A finite number, or text: a formula where one is allowed, and a fault anywhere else.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Number(f64),
    Text(Box<str>),
}

impl Entry {
    /// Reads what a person typed. A decimal comma counts, unless it could separate thousands.
    pub fn typed(text: &str) -> Self {
        let plain = text.trim().replace('−', "-").replacen(',', ".", 1);
        match plain.parse::<f64>() {
            Ok(value) if value.is_finite() && !could_be_thousands(text) => Self::Number(value),
            _ => Self::Text(text.into()),
        }
    }

    /// The number, or why there is none.
    pub fn number(&self) -> Result<f64, String> {
        match self {
            Self::Number(value) => Ok(*value),
            Self::Text(text) if text.trim().is_empty() => Err("enter a number".into()),
            Self::Text(text) if could_be_thousands(text) => Err(format!(
                "“{text}” could mean {} or {}; write one of those",
                text.replace(',', ""),
                text.replace(',', ".")
            )),
            Self::Text(text) => Err(format!("“{text:.40}” is not a number")),
        }
    }
}

fn could_be_thousands(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim().trim_start_matches(['-', '−', '+']).split_once(',').is_some_and(|(head, tail)| {
        let leads = (1..=3).contains(&head.len()) && !head.starts_with('0');
        leads && tail.len() == 3 && digits(head) && digits(tail)
    })
}

impl From<f64> for Entry {
    fn from(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Text(value.to_string().into()) }
    }
}

/// The shortest text that reads back as the same entry.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(x) if *x == 0.0 || (1e-5..1e16).contains(&x.abs()) => write!(f, "{x}"),
            Self::Number(x) => write!(f, "{x:e}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(x) if x.fract() == 0.0 && x.abs() < 1e18 => {
                serializer.serialize_i64(*x as i64)
            }
            Self::Number(x) => serializer.serialize_f64(*x),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match deserializer.deserialize_any(NumberOrText("a number"))? {
            Self::Text(text) => Self::typed(&text),
            number => number,
        })
    }
}

/// The text of a formula. A file may give a constant one as a bare number.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Formula(pub String);

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(deserializer.deserialize_any(NumberOrText("a formula"))?.to_string()))
    }
}

/// Holds the words for what was expected.
struct NumberOrText(&'static str);

impl de::Visitor<'_> for NumberOrText {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Entry, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Entry, E> {
        Ok(Entry::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Entry, E> {
        Ok(Entry::Number(value as f64))
    }

    fn visit_str<E>(self, text: &str) -> Result<Entry, E> {
        Ok(Entry::Text(text.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_type_them() {
        for (text, value) in [(" 1.5 ", 1.5), ("−2", -2.0), ("0,125", 0.125), ("1e-9", 1e-9)] {
            assert_eq!(Entry::typed(text), Entry::Number(value));
        }
    }

    #[test]
    fn other_text_stays_as_typed_and_says_why() {
        for text in ["", "-", "1e", "NaN", "inf", "1e999", "1,500", "1,2,3"] {
            assert_eq!(Entry::typed(text).to_string(), text);
            assert!(Entry::typed(text).number().is_err());
        }
        assert!(Entry::typed("1,500").number().unwrap_err().contains("1500 or 1.500"));
    }
}
