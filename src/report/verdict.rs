//! The verdict in sentences.

use super::{estimate, list, rough, status};
use crate::{
    analysis::{Comparison, Estimate, Ranking, Score, Verdict},
    scenario::{Scale, Scenario},
};

/// The headline, then whatever must be read with it.
pub fn verdict(scenario: &Scenario, comparison: &Comparison) -> Vec<String> {
    let mut sentences = vec![headline(scenario, comparison)];
    if let Some(sizes) = &comparison.sizes
        && !sizes.per_run.leaders.is_empty()
    {
        let (per_run, planned) = (outcome(&sizes.per_run), outcome(&sizes.as_planned));
        sentences.push(match per_run == planned {
            true => format!("The designs differ in size; both per run and as planned, {planned}."),
            false => {
                format!("The designs differ in size: per run {per_run}, but as planned {planned}.")
            }
        });
    }
    sentences.extend(reversal(comparison));
    sentences.extend(comparison.notes.iter().cloned());
    sentences
}

fn outcome(ranking: &Ranking) -> String {
    match ranking.verdict {
        Verdict::Clear => format!("{} wins", ranking.leaders[0]),
        Verdict::Tie => format!("{} tie", list(&ranking.leaders)),
        Verdict::TooClose => format!("{} are too close to call", list(&ranking.leaders)),
        Verdict::Incomplete | Verdict::None => "no winner can be named".into(),
    }
}

fn headline(scenario: &Scenario, comparison: &Comparison) -> String {
    let (designs, leaders, loss) =
        (&comparison.designs, &comparison.ranking.leaders, scenario.is_loss());
    let measure = if loss { "expected loss" } else { "expected utility" };
    let mut finite: Vec<(&String, Estimate)> =
        designs.iter().filter_map(|d| Some((&d.name, d.expected_utility.estimate()?))).collect();
    finite.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let shown = |Estimate { value, error }| {
        estimate(Estimate { value: if loss { -value } else { value }, error })
    };
    let flawed = |unknown_only: bool| {
        let design = designs.iter().find(|design| match design.expected_utility {
            Score::Ok { .. } => false,
            Score::Singular { .. } => !unknown_only,
            _ => true,
        });
        let clause = |score: &Score| {
            if let Score::Unreliable { .. } = score {
                Some("unreliable".into())
            } else {
                status(score)
            }
        };
        design
            .and_then(|design| {
                Some(format!("{} is {}", design.name, clause(&design.expected_utility)?))
            })
            .unwrap_or_default()
    };
    let lead = || {
        let is_top_pair = |between: &[String; 2]| {
            leaders.iter().chain([finite[1].0]).take(2).all(|name| between.contains(name))
        };
        let difference =
            comparison.differences.iter().find(|difference| is_top_pair(&difference.between));
        difference.map_or((0.0, 0.0), |difference| (difference.value.abs(), difference.error))
    };
    match (comparison.ranking.verdict, &finite[..]) {
        _ if designs.is_empty() => "There are no designs to compare yet.".into(),
        (_, []) if designs.len() == 1 => {
            format!("There is no finite {measure}: {}.", flawed(false))
        }
        (_, []) => format!("No design has a finite {measure}: {}.", flawed(false)),
        (Verdict::Incomplete, _) => {
            format!("No winner can be named: {}, so it might be the best.", flawed(true))
        }
        (Verdict::Tie, [(_, top), ..]) => {
            format!("{} tie: {measure} {}.", list(leaders), shown(*top))
        }
        (Verdict::TooClose, _) => {
            let (lead, error) = lead();
            format!(
                "{} are too close to call: the lead, {}, is within its error, {}.",
                list(leaders),
                rough(lead),
                rough(error)
            )
        }
        (_, [(name, only)]) if designs.len() == 1 => {
            format!("{name} has {measure} {}.", shown(*only))
        }
        (_, [(name, only)]) => format!(
            "{name} is the only design with a finite {measure}, {}: {}.",
            shown(*only),
            flawed(false)
        ),
        (_, [(name, first), (rival, second), ..]) => {
            let degree = if designs.len() == 2 { "better" } else { "best" };
            let basis = match scenario.scale {
                _ if comparison.sizes.is_none() => "",
                Scale::PerRun => " per run",
                Scale::Total => " as planned",
            };
            let whose = if designs.len() == 2 { String::new() } else { format!(" for {rival}") };
            // On shared nodes a lead can be certain though the scores look alike.
            let figures = match (shown(*first), shown(*second)) {
                (first, second) if first == second => {
                    format!("about {first}, with a lead of {}", rough(lead().0))
                }
                (first, second) => format!("{first} against {second}{whose}"),
            };
            format!("{name} is the {degree} design{basis}: {measure} {figures}.")
        }
    }
}

fn reversal(comparison: &Comparison) -> Option<String> {
    let (best, shortcut) =
        (comparison.ranking.best.as_ref(), comparison.at_expected_information.best.as_ref());
    let is_at_the_top = |[x, y]: &&[String; 2]| Some(x) == best && Some(y) == shortcut;
    match (comparison.reversals.iter().find(is_at_the_top), comparison.reversals.first()) {
        (Some([_, y]), _) => {
            Some(format!("Reversal: averaging the information first would pick {y}."))
        }
        (_, Some([x, y])) => {
            Some(format!("Reversal: averaging the information first would put {y} above {x}."))
        }
        _ => best
            .filter(|_| best == shortcut && comparison.designs.len() > 1)
            .map(|best| format!("No reversal: averaging the information first also picks {best}.")),
    }
}
