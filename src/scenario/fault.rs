//! What is wrong with an input, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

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
