//! Why the two scores differ in this scenario, in a few sentences.

use super::{estimate, list};
use crate::{
    analysis::{Comparison, DesignScores, Explanation, Score},
    scenario::{CriterionKind, Scenario},
};

pub fn why(scenario: &Scenario, comparison: &Comparison, explanation: &Explanation) -> String {
    let kind = scenario.criterion.kind;
    let gaps = comparison.designs.iter().filter_map(|design| Some((&design.name, design.gap?)));
    let widest = gaps
        .filter(|(_, gap)| gap.value > gap.error)
        .max_by(|a, b| a.1.value.total_cmp(&b.1.value));
    let is_rescued = |design: &&DesignScores| {
        matches!(design.expected_utility, Score::Singular { .. })
            && design.at_expected_information.as_ref().and_then(Score::value).is_some()
    };
    let rescued: Vec<String> =
        comparison.designs.iter().filter(is_rescued).map(|it| it.name.clone()).collect();
    // Beside a gap that is not known, none can be called the widest.
    let is_known = comparison.designs.iter().all(|it| {
        !it.expected_utility.is_unknown()
            && it.at_expected_information.as_ref().is_none_or(|it| !it.is_unknown())
    });
    let most = if comparison.designs.len() > 1 && is_known { " most," } else { "" };
    let flattered = match widest {
        _ if !rescued.is_empty() => {
            format!(" Averaging first flatters {}{most} from −∞ to a finite score.", list(&rescued))
        }
        Some((name, gap)) => {
            format!(" Averaging first flatters {name}{most} by {}.", estimate(gap))
        }
        None => String::new(),
    };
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
             The average of the scores therefore lies below the score of the average information.{flattered}"
        ),
        _ => format!(
            "Each thin line is the 95% confidence ellipse that a design gives at one point of the prior: smaller is better. \
             Averaging the matrices combines strengths that never occur together, and gives an ellipse that no single study would.{flattered}"
        ),
    }
}
