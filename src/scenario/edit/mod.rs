//! Edits to a draft scenario, which may be invalid before and after any of them.
//!
//! An edit keeps everything that it does not concern, and one that names a part which no longer
//! exists does nothing.

mod designs;
mod fit;
mod history;
mod imported;
mod model;
mod names;
mod points;
mod priors;
mod search;
mod sheet;
mod sliders;
mod slot;
mod stated;
mod track;

pub use designs::{Allocation, Form};
pub use history::{Gesture, History};
pub use imported::Intake;
pub use model::{ModelKind, Noise};
pub use points::PriorTable;
pub use priors::PriorKind;
pub use search::Restriction;
pub use sheet::{Cell, Sheet};
pub use sliders::MOST_POINT_SLIDERS;
pub use slot::Slot;
pub use stated::Terms;
pub use track::{Track, Tracks};

use super::{Entry, Place};

/// Removes an item from a list, if it is there.
pub fn remove<T>(list: &mut Vec<T>, index: usize) {
    if index < list.len() {
        list.remove(index);
    }
}

/// A cell that waits for its number: nothing becomes zero by itself.
fn blank() -> Entry {
    Entry::typed("")
}

/// The numbers of `entries`, if all of them are numbers.
fn numbers(entries: &[Entry]) -> Option<Vec<f64>> {
    entries.iter().map(|entry| entry.number().ok()).collect()
}

/// Relative weights as shares of their total, if they are valid.
fn shares(weights: &[Entry]) -> Option<Vec<f64>> {
    crate::prior::shares(weights, weights.len(), &Place::default()).ok()
}

/// `value` to so many significant digits.
fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A change to the rows of a table, which every list that runs parallel to it must share.
#[derive(Clone, Debug)]
pub enum Rows {
    Insert { at: usize, count: usize },
    Remove(std::ops::Range<usize>),
}

impl Rows {
    /// `fill` makes a new row from the one above it.
    fn apply<T: Clone>(&self, rows: &mut Vec<T>, fill: impl FnOnce(Option<&T>) -> T) {
        let length = rows.len();
        match self {
            Self::Insert { at, count } => {
                let at = length.min(*at);
                let row = fill(rows.get(at.saturating_sub(1)));
                rows.splice(at..at, vec![row; *count]);
            }
            Self::Remove(range) => drop(rows.drain(range.start.min(length)..range.end.min(length))),
        }
    }
}

#[cfg(test)]
mod tests;
