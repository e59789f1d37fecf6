//! A search that ends with no score, explained as the comparison of designs would explain it.

use std::task::Poll;

use super::{
    Answer,
    group::{self, Group},
    meter::Meter,
    region::Factor,
};
use crate::{
    analysis::{Consultation, Trouble},
    integral::scrambled_sobol,
    scenario::{Design, Fault, Objective, Scale, Scenario, limits},
};

/// The cause of a refusal that blames no one constraint.
pub const NOWHERE_DEFINED: &str =
    "at every permitted point the model is undefined on part of the prior";

pub async fn explained(
    scenario: &Scenario,
    answer: Result<Answer, Vec<Fault>>,
    meter: &Meter,
) -> Answer {
    match answer {
        Err(faults) if faults[0].cause == NOWHERE_DEFINED => {
            let trouble = diagnosis(scenario, &spread(scenario), meter).await;
            trouble.map_or(Answer::Refused(faults), Answer::Undefined)
        }
        Ok(Answer::Optimum(mut optimum))
            if optimum.objective == Objective::ExpectedUtility
                && optimum.found.expected_utility.value().is_none() =>
        {
            optimum.trouble = diagnosis(scenario, &optimum.found.design, meter).await;
            Answer::Optimum(optimum)
        }
        answer => answer.unwrap_or_else(Answer::Refused),
    }
}

/// The user's own designs come first, so that the words are the same as beside the verdict.
async fn diagnosis(scenario: &Scenario, design: &Design, meter: &Meter) -> Option<Trouble> {
    let mut scenario = Scenario { scale: Scale::PerRun, ..scenario.clone() };
    scenario.designs.truncate(limits::DESIGNS.most - 1);
    scenario.adopt(design);
    let (mut consultation, mut charged) = (Consultation::new(&scenario)?, 0);
    loop {
        if let Poll::Ready(trouble) = consultation.advance() {
            return trouble;
        }
        meter
            .spend(consultation.work() - std::mem::replace(&mut charged, consultation.work()))
            .await;
    }
}

/// A design with points all over the factors' ranges, and none at their ends.
fn spread(scenario: &Scenario) -> Design {
    let factors: Vec<Factor> = scenario.factors().iter().map(Factor::new).collect();
    let group = |shares: Vec<f64>| {
        Group::new(factors.iter().zip(shares).map(|(it, share)| it.range.at(share)).collect(), 1.0)
    };
    let shares = scrambled_sobol(2 * scenario.parameters.len() + 4, factors.len(), 0);
    group::written(&shares.map(group).collect::<Vec<_>>(), "A design across the ranges", false)
}
