//! Findings in words and digits, shared by the page and the command line.

mod arithmetic;
mod digits;
mod neighbourhood;
pub mod optimum;
pub mod precision;
mod table;
mod verdict;
mod why;

pub use arithmetic::{Arithmetic, Step};
pub use digits::{count, digits, error, estimate, number, percent, rough};
pub use neighbourhood::{flip, flips, regions, repeats, setting};
pub use table::{check_cells, score_cells, score_legend, table};
pub use verdict::verdict;
pub use why::why;

use crate::{
    analysis::{Estimate, Rule, Score, Trouble, Work},
    scenario::{CriterionKind, Model, Scenario},
};

/// The heading of one of the three scores.
pub struct Column {
    pub title: &'static str,
    pub formula: String,
}

/// Expected utility, the score at expected information, and the local score.
pub fn columns(scenario: &Scenario) -> [Column; 3] {
    let is_scalar = matches!(scenario.model, Model::Information {})
        && scenario.designs.first().is_some_and(|design| {
            design
                .information
                .as_ref()
                .or(design.information_table.as_ref().and_then(|t| t.first()))
                .is_some_and(|m| m.len() == 1)
        });
    let of = |x: &str| match (&scenario.model, scenario.criterion.kind) {
        (Model::Utility { loss }, _) => x.replace('I', if *loss { "L" } else { "U" }),
        (_, CriterionKind::D) if is_scalar => format!("log {x}"),
        (_, CriterionKind::D) => format!("log det {x}"),
        (_, CriterionKind::A) => format!("−tr {x}⁻¹"),
        (_, CriterionKind::E) => format!("λₘᵢₙ {x}"),
        (_, CriterionKind::Trace) => format!("tr {x}"),
    };
    let expected = if scenario.is_loss() { "Expected loss" } else { "Expected utility" };
    [
        Column { title: expected, formula: format!("E[{}]", of("I")) },
        Column { title: "At expected information", formula: of("E[I]") },
        Column { title: "Local", formula: of("I(θ₀)") },
    ]
}

/// A score for a table's cell. A loss is shown as one.
pub fn score(score: &Score, loss: bool) -> String {
    match *score {
        Score::Ok { value, error } => {
            estimate(Estimate { value: if loss { -value } else { value }, error })
        }
        Score::Singular { .. } => if loss { "∞" } else { "−∞" }.into(),
        Score::Undefined { .. } => "undefined".into(),
        Score::Unreliable { .. } => "unreliable".into(),
    }
}

/// What is wrong with a score that is not finite.
pub fn status(score: &Score) -> Option<String> {
    let share = |mass: f64| {
        if mass > 0.9995 {
            "the whole prior".into()
        } else {
            format!("{} of the prior", percent(mass))
        }
    };
    match score {
        Score::Ok { .. } => None,
        Score::Singular { prior_mass } => Some(format!("singular on {}", share(*prior_mass))),
        Score::Undefined { prior_mass } => Some(format!("undefined on {}", share(*prior_mass))),
        Score::Unreliable { reason } => Some(format!("unreliable: {reason}")),
    }
}

/// A trouble and its fix, where there is no button to offer it on.
pub fn trouble(Trouble { sentence, fix, .. }: &Trouble) -> String {
    fix.iter().fold(sentence.clone(), |sentence, fix| format!("{sentence} Fix: {}.", fix.label))
}

/// An efficiency against the best design, in runs.
pub fn efficiency(efficiency: f64) -> String {
    match 1.0 / efficiency {
        ratio if !ratio.is_finite() => "no number of runs would match".into(),
        ..1.000_000_001 => "as good as any".into(),
        ..1.001 => "needs under 0.1% more runs to match".into(),
        ratio @ ..2.0 => format!("needs {} more runs to match", percent(ratio - 1.0)),
        ratio => format!("needs {} times the runs to match", rough(ratio)),
    }
}

pub fn work(work: &Work) -> String {
    let (rule, node) = match work.rule {
        Rule::ExactSum => ("exact sum", "point"),
        Rule::Quadrature => ("Gauss quadrature", "node"),
        Rule::Sobol => ("scrambled Sobol", "point"),
        Rule::MonteCarlo => ("Monte Carlo", "draw"),
    };
    format!("{rule}, {} {node}{}", count(work.nodes), if work.nodes == 1 { "" } else { "s" })
}

/// A clause as a sentence.
pub fn sentence(clause: &str) -> String {
    capitalised(clause) + if clause.ends_with(['.', '?']) { "" } else { "." }
}

/// A Greek letter is a symbol, and keeps its case.
pub fn capitalised(text: &str) -> String {
    let first = text.chars().next().map_or(0, char::len_utf8);
    text[..first].to_ascii_uppercase() + &text[first..]
}

/// "A", "A and B", or "A, B and C".
pub fn list(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
