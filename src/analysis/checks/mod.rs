//! The four checks to make before trusting a ranking, and Jensen's inequality.

mod accuracy;
mod comparability;
mod spread;

pub use accuracy::History;

use self::spread::Spreads;
use super::{Check, Checks, Comparison, Remark, Trouble, diagnosis::Diagnosis, scoring::Scoring};
use crate::{
    report,
    scenario::{CriterionKind, Scenario},
};

/// The checks in the making.
pub struct Checker {
    spreads: Spreads,
    diagnosis: Option<Diagnosis>,
}

impl Checker {
    pub fn new(scoring: &Scoring) -> Self {
        Self { spreads: Spreads::new(&scoring.integrator.integrand), diagnosis: None }
    }

    /// Does one block, and gives the checks once they are done.
    pub fn advance(
        &mut self,
        scenario: &Scenario,
        scoring: &mut Scoring,
        comparison: &Comparison,
        history: &mut History,
    ) -> Option<Checks> {
        let Self { spreads, diagnosis } = self;
        if !spreads.advance(&mut scoring.integrator.integrand) {
            return None;
        }
        let diagnosis = diagnosis.get_or_insert_with(|| {
            Diagnosis::new(scenario, scoring, &|design| spreads.mean(design))
        });
        if !diagnosis.advance(scenario, scoring) {
            return None;
        }
        history.add_crude_rules(scenario, scoring);
        Some(Checks {
            support: support(std::mem::take(&mut diagnosis.troubles), comparison),
            accuracy: history.check(scoring, comparison),
            spread: spreads.check(scenario, comparison),
            comparability: comparability::check(scenario, scoring, comparison),
            jensen: jensen(scenario, comparison),
        })
    }
}

fn support(details: Vec<Trouble>, comparison: &Comparison) -> Check<Trouble> {
    let summary = match (details.first(), comparison.notes.first()) {
        (Some(trouble), _) => Remark::warning(&trouble.sentence),
        (None, Some(note)) => Remark::pass(note),
        (None, None) => Remark::pass(
            "The model is valid, and no design is singular, wherever the prior has mass.",
        ),
    };
    Check { summary, details }
}

impl Remark {
    fn pass(sentence: impl Into<String>) -> Self {
        Self { warning: false, sentence: sentence.into() }
    }

    fn warning(sentence: impl Into<String>) -> Self {
        Self { warning: true, sentence: sentence.into() }
    }
}

/// Every criterion here is concave, so no gap may be negative by more than its error.
fn jensen(scenario: &Scenario, comparison: &Comparison) -> Option<Remark> {
    let gaps: Vec<_> =
        comparison.designs.iter().filter_map(|design| Some((&design.name, design.gap?))).collect();
    let broken: Vec<String> = gaps
        .iter()
        .filter(|(_, gap)| gap.value < -gap.error)
        .map(|(name, _)| (*name).clone())
        .collect();
    let (name, widest) = gaps.iter().max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
    Some(if !broken.is_empty() {
        let names = report::list(&broken);
        Remark::warning(format!(
            "Jensen’s inequality fails for {names}, so the integration cannot be trusted."
        ))
    } else if scenario.criterion.kind == CriterionKind::Trace {
        Remark::pass(
            "The trace is linear, so Jensen’s inequality is an equality and the two averages agree.",
        )
    } else if widest.value <= widest.error {
        Remark::pass(
            "Jensen’s inequality holds, with no gap between the two averages beyond their error.",
        )
    } else {
        Remark::pass(format!(
            "Jensen’s inequality holds: no expected utility exceeds the score at expected information, and the widest gap is {}, for {name}.",
            report::estimate(*widest)
        ))
    })
}
