//! What is wrong with an input, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Entry, Table, limits::Limit};

/// A path into the scenario's JSON, such as `designs[1].points[0][2]`; empty for the whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place(pub String);

impl Place {
    pub fn of(path: &str) -> Self {
        Self(path.into())
    }

    pub fn key(&self, key: &str) -> Self {
        Self(format!("{}.{key}", self.0))
    }

    pub fn index(&self, index: usize) -> Self {
        Self(format!("{}[{index}]", self.0))
    }

    /// Whether `other` is this place or lies inside it.
    pub fn contains(&self, other: &Self) -> bool {
        other.0.strip_prefix(&self.0).is_some_and(|rest| {
            self.0.is_empty() || rest.is_empty() || rest.starts_with(['.', '['])
        })
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { place: self.clone(), cause: cause.into() }
    }

    /// The number in the entry at this place.
    pub fn number(&self, entry: &Entry) -> Result<f64, Fault> {
        entry.number().map_err(|cause| self.fault(cause))
    }

    /// The whole number in the entry at this place.
    pub fn whole(&self, entry: &Entry, least: f64) -> Result<f64, Fault> {
        match self.number(entry)? {
            value if value.fract() == 0.0 && value >= least => Ok(value),
            _ => Err(self.fault(format!("must be a whole number, {least} or more, not {entry}"))),
        }
    }

    pub fn admit(&self, limit: &Limit, count: usize) -> Result<(), Fault> {
        limit.admit(count).map_err(|cause| self.fault(cause))
    }

    /// The table at this place, with a number for each of `width` things in every row.
    pub fn table(&self, table: &Table, width: usize, thing: &str) -> Result<Vec<Vec<f64>>, Fault> {
        let row = |(i, row): (usize, &Vec<Entry>)| match row.len() {
            // The row's place is spelt out only if it has a fault.
            len if len == width => {
                let numbers: Result<_, _> = row.iter().map(Entry::number).collect();
                numbers.or_else(|_| self.index(i).numbers(row))
            }
            len => {
                Err(self.index(i).fault(format!("give one value a {thing}: {width}, not {len}")))
            }
        };
        table.iter().enumerate().map(row).collect()
    }

    /// The numbers in the list at this place.
    pub fn numbers(&self, entries: &[Entry]) -> Result<Vec<f64>, Fault> {
        let number = |(i, entry): (usize, &Entry)| {
            entry.number().map_err(|cause| self.index(i).fault(cause))
        };
        entries.iter().enumerate().map(number).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub struct Fault {
    pub place: Place,
    /// A clause in lower case that makes sense beside the field.
    pub cause: String,
}

impl Fault {
    /// A fault of the whole input.
    pub fn whole(cause: impl Into<String>) -> Self {
        Place::default().fault(cause)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.place.0.as_str() {
            "" => f.write_str(&self.cause),
            place => write!(f, "{place}: {}", self.cause),
        }
    }
}
