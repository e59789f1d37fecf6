//! How the standard errors of each design are spread over the prior.

use serde::{Deserialize, Serialize};

use crate::{
    analysis::{Estimate, Trouble},
    scenario::Fault,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Precision {
    /// The targets, then the other estimated parameters.
    pub quantities: Vec<Quantity>,
    /// Per design, the points of the prior that were looked at.
    pub nodes: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    pub name: String,
    pub unit: Option<String>,
    /// Per design: the standard error, then the same as a share of the quantity's own size.
    pub errors: Vec<[Percentiles; 2]>,
}

/// Of a standard error from one run, at 1% to 99% of the prior. They stop short where the
/// quantity cannot be estimated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Percentiles(pub Vec<Estimate>);

impl Percentiles {
    /// The error that `runs` stay within, with this prior probability.
    pub fn at(&self, percent: usize, runs: f64) -> Option<f64> {
        Some(self.0.get(percent - 1)?.value / runs.sqrt())
    }

    /// The relative error that the sample of the prior leaves in a percentile.
    pub fn doubt(&self, percent: usize) -> f64 {
        let relative = |it: &Estimate| if it.error > 0.0 { it.error / it.value } else { 0.0 };
        self.0.get(percent - 1).map_or(0.0, relative)
    }

    /// The fewest runs that stay within `error`, with this prior probability.
    pub fn runs(&self, percent: usize, error: f64) -> Option<f64> {
        // Rounding must not turn exactly 100 runs into 101.
        let runs = ((self.at(percent, 1.0)? / error).powi(2) * (1.0 - 1e-9)).ceil();
        Some(runs).filter(|runs| *runs < 1e15)
    }
}

/// Why there are no standard errors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Obstacle {
    Invalid(Vec<Fault>),
    NoRegression,
    NoDesigns,
    /// The default SD of 1 ranks designs as well as any other, but says nothing of a real study.
    NoSd,
    /// The model is invalid somewhere in the prior.
    Undefined(Trouble),
}
