//! Averages over the prior, each with a bound on its error.
//!
//! All designs share the nodes. What is averaged is a vector of *signals*: each design's utility and
//! the entries of its information. Any score or difference is, to first order, a [`Combination`] of
//! the signals, and a rule can bound the error of any combination.

mod attempt;
mod batch;
mod cell;
pub mod crew;
mod cubature;
mod draws;
mod evaluator;
mod gauss;
mod grid;
mod integrand;
mod integrator;
mod mass;
mod round;
mod sampling;
mod slant;
mod survey;
mod tally;
mod walker;

pub use attempt::{Attempt, Bound};
pub use draws::{SCRAMBLE, scrambled_sobol};
pub use evaluator::{Care, Evaluator, Status, Treatment};
pub(crate) use gauss::{GaussRule, Recurrence};
pub use integrand::{Integrand, Role};
pub use integrator::{Goal, Integrator};
pub use mass::{critical_axes, flagged, troubled_mass};
pub use survey::{Divergence, Survey};
pub use tally::{Ledger, Tally};

/// Bit `i` stands for design `i`.
pub type Designs = u32;

/// Every design.
pub const ALL: Designs = !0;

/// A linear combination of the signals, as indices with coefficients.
#[derive(Clone, Debug, Default)]
pub struct Combination(pub Vec<(usize, f64)>);

impl Combination {
    pub fn of(&self, signals: &[f64]) -> f64 {
        self.0.iter().map(|(index, coefficient)| coefficient * signals[*index]).sum()
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self(self.0.iter().map(|(index, coefficient)| (*index, coefficient * factor)).collect())
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self([self.0.clone(), other.scaled(-1.0).0].concat())
    }
}
