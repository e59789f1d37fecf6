//! A diagnosis on its own, for the views that do not show the scores.

use std::task::Poll;

use super::Diagnosis;
use crate::{
    analysis::{Score, Trouble, paired::Paired, scoring::Scoring},
    scenario::Scenario,
};

pub struct Consultation {
    scenario: Scenario,
    scoring: Scoring,
    /// With the first design whose expected utility is undefined or unreliable.
    diagnosis: Option<(usize, Diagnosis)>,
}

impl Consultation {
    pub fn new(scenario: &Scenario) -> Option<Self> {
        let scenario = Scenario { integration: Default::default(), ..scenario.clone() };
        Some(Self { scoring: Scoring::new(&scenario, 0).ok()?, scenario, diagnosis: None })
    }

    pub fn work(&self) -> u64 {
        self.scoring.work()
    }

    /// Does one block. At the end it gives the trouble, if there is any.
    pub fn advance(&mut self) -> Poll<Option<Trouble>> {
        let Self { scenario, scoring, diagnosis } = self;
        if let Some((design, diagnosis)) = diagnosis {
            let is_done = diagnosis.advance(scenario, scoring);
            let trouble = || diagnosis.troubles.iter().find(|it| it.design == Some(*design));
            return if is_done { Poll::Ready(trouble().cloned()) } else { Poll::Pending };
        }
        let is_settled = scoring.settled || scoring.proceed();
        // More work may settle an unreliable score, but never an undefined one.
        let scores = &scoring.expected_utility;
        let unreliable = || scores.iter().position(|it| is_settled && it.score.is_unknown());
        *diagnosis = (scores.iter().position(is_undefined).or_else(unreliable))
            .map(|design| (design, Diagnosis::new(scenario, scoring, &|_| f64::NAN)));
        if is_settled && diagnosis.is_none() { Poll::Ready(None) } else { Poll::Pending }
    }
}

fn is_undefined(paired: &Paired) -> bool {
    matches!(paired.score, Score::Undefined { .. })
}

/// The cause and the fix, if the model is undefined on part of the prior for one of the designs.
pub fn why_undefined(scenario: &Scenario) -> Option<Trouble> {
    let mut consultation = Consultation::new(scenario)?;
    // The survey and the first rule between them visit the whole prior.
    while !consultation.scoring.advance() {}
    consultation.scoring.settled = consultation.scoring.expected_utility.iter().any(is_undefined);
    while consultation.scoring.settled {
        if let Poll::Ready(trouble) = consultation.advance() {
            return trouble;
        }
    }
    None
}
