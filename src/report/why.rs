//! Why the two averages part in this scenario, in a few sentences.

use super::estimate;
use crate::{
    analysis::{Comparison, Explanation},
    scenario::{CriterionKind, Scenario},
};

pub fn why(scenario: &Scenario, comparison: &Comparison, explanation: &Explanation) -> String {
    let kind = scenario.criterion.kind;
    let gaps = comparison.designs.iter().filter_map(|design| Some((&design.name, design.gap?)));
    let widest = gaps
        .filter(|(_, gap)| gap.value > gap.error)
        .max_by(|a, b| a.1.value.total_cmp(&b.1.value));
    let most = if comparison.designs.len() > 1 { " most," } else { "" };
    let flattered = widest
        .map(|(name, gap)| format!(" It flatters {name}{most} by {}.", estimate(gap)))
        .unwrap_or_default();
    match explanation.order {
        0 => "With no information matrix to average, there is only one calculation.".into(),
        _ if kind == CriterionKind::Trace => {
            "The trace is linear, so the two averages agree, however the information varies.".into()
        }
        1 if kind == CriterionKind::E => {
            "For information that is one number, E is linear, so the two averages agree.".into()
        }
        _ if explanation.shown.len() == 1 => {
            "The information is the same throughout the prior, so the two averages agree.".into()
        }
        1 => format!(
            "The criterion bends downwards, so too little information costs more than a surplus earns. \
             The prior’s points balance under the curve, at the expected utility; averaging the information first reads off the curve itself.{flattered}"
        ),
        _ => format!(
            "Each thin line is the 95% confidence ellipse that a design gives at one point of the prior: smaller is better. \
             Averaging the matrices lets each point lend its best direction to the others, and gives an ellipse that no single study would.{flattered}"
        ),
    }
}
