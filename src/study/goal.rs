//! The precision that a user asks for, and the runs that give it.

use serde::{Deserialize, Serialize};

use super::{Percentiles, Precision, Quantity};
use crate::scenario::{Entry, Place, Scenario};

/// The size of a design that has only weights, in a scenario that names no size at all.
const SOME_RUNS: f64 = 100.0;

/// A goal as it was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    /// An index into the quantities.
    pub quantity: usize,
    pub relative: bool,
    /// A percentage if `relative`.
    pub error: String,
    pub percent: String,
    /// Empty for each design's own size.
    pub runs: String,
}

impl Default for Wish {
    fn default() -> Self {
        let (error, percent) = ("20".into(), "80".into());
        Self { quantity: 0, relative: true, error, percent, runs: String::new() }
    }
}

impl Wish {
    pub fn error(&self) -> Result<f64, String> {
        let (text, unit) =
            if self.relative { (without_percent(&self.error), 100.0) } else { (&*self.error, 1.0) };
        match Entry::typed(text).number()? {
            error if error > 0.0 => Ok(error / unit),
            _ => Err("the wanted error must be above zero".into()),
        }
    }

    pub fn percent(&self) -> Result<usize, String> {
        match Entry::typed(without_percent(&self.percent)).number()? {
            percent @ 1.0..=99.0 if percent.fract() == 0.0 => Ok(percent as usize),
            _ => Err("the probability is a whole percentage, from 1 to 99".into()),
        }
    }

    pub fn runs(&self) -> Result<Option<f64>, String> {
        let runs = Some(&self.runs).filter(|text| !text.trim().is_empty());
        let whole = |text: &String| Place::default().whole(&Entry::typed(text), 1.0);
        runs.map(whole).transpose().map_err(|fault| fault.cause)
    }

    pub fn goal<'a>(
        &self,
        scenario: &'a Scenario,
        precision: &'a Precision,
    ) -> Result<Goal<'a>, String> {
        let quantities = &precision.quantities;
        Ok(Goal {
            scenario,
            quantity: quantities.get(self.quantity).unwrap_or(&quantities[0]),
            relative: self.relative,
            error: self.error()?,
            percent: self.percent()?,
            runs: self.runs()?,
        })
    }
}

fn without_percent(text: &str) -> &str {
    text.trim_end().trim_end_matches('%')
}

/// A standard error to stay within, with some prior probability.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub scenario: &'a Scenario,
    pub quantity: &'a Quantity,
    pub relative: bool,
    pub error: f64,
    pub percent: usize,
    runs: Option<f64>,
}

impl Goal<'_> {
    pub fn errors(&self, design: usize) -> &Percentiles {
        &self.quantity.errors[design][usize::from(self.relative)]
    }

    /// Whether a relative error is asked of a quantity that is 0, where it has no meaning.
    pub fn is_meaningless(&self) -> bool {
        let is_zero = |[absolute, relative]: &[Percentiles; 2]| {
            absolute.at(self.percent, 1.0).is_some() && relative.at(self.percent, 1.0).is_none()
        };
        self.relative && self.quantity.errors.iter().any(is_zero)
    }

    /// Never fewer than a run for each of the design's points. `None` if no number would do.
    pub fn needed(&self, design: usize) -> Option<f64> {
        let shares = self.scenario.designs[design].shares()?;
        let mut points: Vec<_> =
            shares.into_iter().filter(|(_, share)| *share > 0.0).map(|(point, _)| point).collect();
        points.sort_by(|a, b| a.partial_cmp(b).expect("settings are finite"));
        points.dedup();
        Some(self.errors(design).runs(self.percent, self.error)?.max(points.len() as f64))
    }

    /// The size at which a design's standard errors are shown. One with only weights borrows it.
    pub fn size(&self, design: usize) -> f64 {
        let designs = &self.scenario.designs;
        let searched = || {
            self.scenario.search.as_ref()?.runs.as_ref()?.number().ok().filter(|runs| *runs >= 1.0)
        };
        let another = || designs.iter().find_map(|design| design.total_runs());
        self.runs
            .or(designs[design].total_runs())
            .or_else(searched)
            .or_else(another)
            .unwrap_or(SOME_RUNS)
    }
}
