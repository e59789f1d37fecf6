//! One score, in a form that can be subtracted from another.

use super::Score;
use crate::{criterion::Flaw, integral::Combination, model::Source, problem::Problem};

/// Relative to the scale. The nodes' own bounds leave out that exp magnifies its argument's rounding.
pub const LEAST_ERROR: f64 = 256.0 * f64::EPSILON;

/// A score, with what is needed to bound its difference from another on the same nodes.
#[derive(Clone, Debug)]
pub struct Paired {
    pub design: usize,
    pub score: Score,
    /// The size against which its error is judged.
    pub scale: f64,
    pub of: Combination,
    pub rounding: f64,
    /// The integrator's attempt that it comes from.
    pub attempt: usize,
    pub doubt: Option<Doubt>,
}

/// Why a score is unreliable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// The expectation does not exist, because of what happens near this value of a parameter.
    Diverges {
        parameter: usize,
        near: f64,
    },
    /// The prior has mass too close to its edge for f64.
    Edge,
    Tail,
    Unsettled,
}

impl Doubt {
    /// Whether another rule might settle it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Tail | Self::Unsettled)
    }
}

impl Paired {
    pub fn alone(design: usize, score: Score) -> Self {
        let of = Combination::default();
        Self { design, score, scale: 0.0, of, rounding: 0.0, attempt: 0, doubt: None }
    }

    pub fn doubted(design: usize, doubt: Doubt, reason: &str) -> Self {
        Self { doubt: Some(doubt), ..Self::alone(design, unreliable(reason)) }
    }

    /// The score after the design's information is multiplied by `factor`.
    pub fn rescaled(&self, problem: &Problem, factor: f64) -> Self {
        let Score::Ok { value, error } = self.score else { return self.clone() };
        let (value, slope) = problem.criterion.rescaled(value, factor);
        let scale = problem.criterion.scale(value);
        Self {
            score: Score::Ok { value, error: error * slope },
            of: self.of.scaled(slope),
            rounding: self.rounding * slope + 4.0 * f64::EPSILON * scale,
            scale,
            ..*self
        }
    }
}

fn unreliable(reason: &str) -> Score {
    Score::Unreliable { reason: reason.into() }
}

/// `None` for a table that has no row at θ₀.
pub fn local(problem: &Problem, design: usize) -> Option<Paired> {
    let (source, parameters) = (&problem.designs[design].source, &problem.parameters);
    let needs_row = source.parameters() >> parameters.row_column() & 1 == 1;
    let row = if needs_row { parameters.nominal_row()? } else { 0 };
    let theta = [&parameters.nominal[..], &[row as f64]].concat();
    let assessment = problem.criterion.assess(
        source,
        &theta,
        2e-13 * (1 + source.cost() / 2000).pow(2) as f64,
        false,
    );
    let value = match assessment.utility {
        Ok(value) if value.is_finite() => value + 0.0,
        Ok(_) => {
            return Some(Paired::alone(design, unreliable("the score is too large to represent")));
        }
        Err(Flaw::Singular { .. }) => {
            return Some(Paired::alone(design, Score::Singular { prior_mass: 1.0 }));
        }
        Err(Flaw::Undefined(_)) => {
            return Some(Paired::alone(design, Score::Undefined { prior_mass: 1.0 }));
        }
    };
    let (scale, rounding) = match source {
        Source::Utility(_) => (value.abs(), assessment.error * value.abs().max(1.0)),
        _ => {
            (problem.criterion.scale(value), problem.criterion.uncertainty(value, assessment.error))
        }
    };
    let rounding = rounding + LEAST_ERROR * scale;
    Some(Paired { scale, rounding, ..Paired::alone(design, Score::Ok { value, error: rounding }) })
}
