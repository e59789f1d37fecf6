//! What an exploration is asked, and what it finds.

use serde::{Deserialize, Serialize};

use crate::scenario::Scenario;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: u32,
    pub scenario: Scenario,
    /// The sliders' ranges, as in a link.
    pub ranges: String,
    /// The keys of the sliders on show: one for a plot, or two for a map.
    pub along: Vec<String>,
    pub draws: Option<Draws>,
}

/// A Monte Carlo comparison to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draws {
    pub count: usize,
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    Sweep(Sweep),
    /// Sent again each time that it is finer.
    Map(Map),
    /// `None` without two designs of finite expected utility.
    Repeats(Option<Repeats>),
}

/// Something of each average: of expected utility, then of the score at expected information.
pub type Both<T> = [T; 2];

/// The outcome under one prior. An invalid prior has no scores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub scores: Both<Vec<Option<f64>>>,
    /// Only a clear winner is named.
    pub winners: Both<Option<usize>>,
    /// More work might name a winner where none is named.
    pub unsettled: Both<bool>,
}

impl Outcome {
    pub fn is_reversal(&self) -> bool {
        matches!(self.winners, [Some(a), Some(b)] if a != b)
    }
}

/// One slider moved along its track, with the others held still.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub slider: String,
    pub logarithmic: bool,
    /// Ascending.
    pub samples: Vec<(f64, Outcome)>,
    /// They follow one another from the first sample to the last.
    pub stretches: Both<Vec<Stretch>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    /// Rounded to the digits that are certain.
    pub from: f64,
    pub to: f64,
    pub winner: Option<usize>,
    /// There may be a winner, but the work allowed did not find one.
    pub unsettled: bool,
}

/// A value at which one clear winner gives way to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flip {
    pub at: f64,
    /// An index into [`Both`].
    pub average: usize,
    /// The winners below and above.
    pub winners: [usize; 2],
}

impl Sweep {
    pub fn flips(&self) -> Vec<Flip> {
        let flips = self.stretches.iter().enumerate().flat_map(|(average, stretches)| {
            stretches.windows(2).filter_map(move |pair| {
                Some(Flip { at: pair[0].to, average, winners: [pair[0].winner?, pair[1].winner?] })
            })
        });
        flips.collect()
    }

    /// The ranges on which the two averages name different winners.
    pub fn reversals(&self) -> Vec<[f64; 2]> {
        let pairs =
            self.stretches[0].iter().flat_map(|a| self.stretches[1].iter().map(move |b| (a, b)));
        let disagreeing =
            pairs.filter(|(a, b)| a.winner.zip(b.winner).is_some_and(|(a, b)| a != b));
        disagreeing
            .map(|(a, b)| [a.from.max(b.from), a.to.min(b.to)])
            .filter(|[from, to]| from < to)
            .collect()
    }
}

/// Two sliders moved over a square grid, evenly on their own scales.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub sliders: [String; 2],
    pub ranges: [[f64; 2]; 2],
    pub logarithmic: [bool; 2],
    /// By the second slider, then the first.
    pub outcomes: Vec<Vec<Outcome>>,
}

/// Many Monte Carlo estimates of the leader's expected utility less the runner-up's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeats {
    pub designs: [usize; 2],
    pub draws: usize,
    pub difference: f64,
    pub shared: Scatter,
    pub separate: Scatter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    pub estimates: Vec<f64>,
    pub sd: f64,
    /// The share that pick the runner-up; `None` if the leader is not clearly better.
    pub wrong: Option<f64>,
}
