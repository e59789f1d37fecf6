//! A found design in words and tables.

use super::{
    columns, efficiency, error, number, score, status,
    table::{aligned, printable},
};
use crate::{
    analysis::Score,
    scenario::{Design, Entry, Model, Objective, Scenario},
    search::{Optimum, Scored, Shortcut},
};

/// The bound that a weighted design is meant to reach.
const CERTIFIED: f64 = 0.999;

/// An efficiency, with more digits near 100%.
pub fn share(efficiency: f64) -> String {
    percentage(efficiency, f64::round)
}

/// The same rounded down, so that a bound stays true.
pub fn bound(efficiency: f64) -> String {
    percentage(efficiency, f64::floor)
}

fn percentage(efficiency: f64, to_whole: fn(f64) -> f64) -> String {
    let decimals =
        (1..3).find(|decimals| efficiency < 1.0 - 0.1f64.powi(decimals + 2)).unwrap_or(3);
    let unit = 10f64.powi(decimals);
    match to_whole(100.0 * efficiency * unit + 1e-6) / unit {
        percent @ (0.0 | 100.0) => format!("{percent}%"),
        percent => format!("{percent:.*}%", decimals as usize),
    }
}

pub fn objective(objective: Objective) -> &'static str {
    match objective {
        Objective::ExpectedUtility => "expected utility",
        Objective::AtExpectedInformation => "score at expected information",
        Objective::Local => "local score",
    }
}

/// What a search knows of the limits of its answer.
pub(crate) struct Doubts {
    /// Points all over the region had no finite score.
    pub is_hopeless: bool,
    pub weighted_bound: f64,
    /// The weighted optimum is the design asked for.
    pub is_answer: bool,
    /// What the bound gives up for the error of the search's rule.
    pub allowance: f64,
    pub has_ballast: bool,
}

pub(crate) fn notes(found: &Scored, goal: Objective, doubts: &Doubts) -> Vec<String> {
    let (name, mut notes) = (objective(goal), Vec::new());
    if let Some(trouble) = status(found.score(goal)) {
        notes.push(match doubts.is_hopeless {
            true => format!("No design has a finite {name}: even points all over the region leave it {trouble}."),
            false => format!("No certificate is possible, since the {name} of the best design found is {trouble}."),
        });
    } else if doubts.weighted_bound == 0.0 {
        notes.push(format!("No certificate is possible, since the best weighted design has no {name} that can be relied on."));
    } else if doubts.weighted_bound < if doubts.is_answer { CERTIFIED } else { 0.99 } {
        let cause = match doubts.allowance > (1.0 - doubts.weighted_bound) / 2.0 {
            true => "the average over this prior is hard to take accurately",
            false => "the search ran out of work or stalled before the sensitivity was level",
        };
        notes.push(format!("The weighted optimum is certified only to {}, because {cause}; more effort may tighten this.", bound(doubts.weighted_bound)));
    }
    if doubts.has_ballast {
        notes.push("The tiny weights are a safeguard: without them the design is singular, or nearly so on part of the prior.".into());
    }
    if found
        .design
        .points
        .as_ref()
        .is_some_and(|points| points.windows(2).any(|pair| pair[0] == pair[1]))
    {
        notes.push("Some of the equal groups do best at the same settings, so fewer distinct points would serve.".into());
    }
    notes
}

/// The findings, a sentence each, the most important first.
pub fn sentences(optimum: &Optimum) -> Vec<String> {
    let (design, mut sentences) = (&optimum.found.design, Vec::new());
    if optimum.found.score(optimum.objective).value().is_some() {
        let points = design.points.as_ref().map_or(0, |points| points.len());
        let (name, value) =
            (objective(optimum.objective), score(optimum.found.score(optimum.objective), false));
        sentences.push(format!(
            "The best design found has {points} point{}; its {name} is {value}.",
            if points == 1 { "" } else { "s" }
        ));
    }
    let bound = bound(optimum.efficiency_bound);
    sentences.extend(match &optimum.weighted {
        _ if optimum.efficiency_bound == 0.0 => None,
        Some(weighted) => Some(format!(
            "It is {} efficient against the weighted optimum, and provably at least {bound}.",
            share(weighted.efficiency)
        )),
        None => {
            Some(format!("The equivalence theorem proves that it is at least {bound} efficient."))
        }
    });
    sentences.extend(optimum.unconstrained.as_ref().map(|free| match free.efficiency {
        0.99999.. => "The constraints cost nothing.".into(),
        kept => format!(
            "The constraints leave it {} efficient: it {} the best design without them.",
            share(kept),
            efficiency(kept)
        ),
    }));
    sentences.extend(optimum.practical.as_ref().map(|practical| {
        format!("Rounding the settings keeps {} of its efficiency.", share(practical.efficiency))
    }));
    sentences.extend(optimum.notes.iter().cloned());
    sentences
}

/// A heading, then a row for each point: its settings, and its runs or its share.
pub fn points(scenario: &Scenario, design: &Design) -> Vec<Vec<String>> {
    let factors =
        if let Model::Regression(model) = &scenario.model { &model.factors[..] } else { &[] };
    let size = if design.runs.is_some() { "Runs" } else { "Weight" };
    let mut rows =
        vec![factors.iter().map(|factor| factor.name.clone()).chain([size.into()]).collect()];
    let sizes = design.runs.iter().flatten().map(Entry::to_string);
    let sizes = sizes.chain(
        design.weights.iter().flatten().map(|weight| number(weight.number().unwrap_or(0.0))),
    );
    for (point, size) in design.points.iter().flat_map(|points| points.iter()).zip(sizes) {
        rows.push(point.iter().map(|x| x.to_string().replace('-', "−")).chain([size]).collect());
    }
    rows
}

pub fn table(scenario: &Scenario, optimum: &Optimum) -> String {
    let found = &optimum.found;
    let scores = columns(scenario).into_iter().zip([
        &found.expected_utility,
        &found.at_expected_information,
        &found.local,
    ]);
    let scores: Vec<Vec<String>> = scores
        .map(|(column, value)| {
            vec![column.title.into(), column.formula, score(value, false), remark(value)]
        })
        .collect();
    let mut parts =
        vec![sentences(optimum), aligned(&points(scenario, &found.design)), aligned(&scores)];
    parts.extend(optimum.practical.as_ref().map(|practical| titled(scenario, &practical.design)));
    text(scenario, parts)
}

/// What each shortcut loses, a sentence each.
pub fn shortcut_sentences(shortcut: &Shortcut) -> Vec<String> {
    let sentences = shortcut.designs.iter().skip(1).map(|contender| {
        let design = format!("The design with the best {}", objective(contender.objective));
        match (status(&contender.found.expected_utility), contender.efficiency) {
            (Some(trouble), _) => format!("{design} is {trouble}."),
            (_, Some(0.9995..)) => format!("{design} loses next to nothing in expected utility."),
            (_, Some(kept)) => {
                format!("{design} is {} efficient: it {} the best.", share(kept), efficiency(kept))
            }
            (_, None) => format!("{design} cannot be compared with the others."),
        }
    });
    sentences.collect()
}

pub fn shortcut_table(scenario: &Scenario, shortcut: &Shortcut) -> String {
    let titles = columns(scenario).map(|column| column.title);
    let mut rows = vec![
        ["Design"].into_iter().chain(titles).chain(["Efficiency"]).map(String::from).collect(),
    ];
    for contender in &shortcut.designs {
        let Scored { design, expected_utility, at_expected_information, local } = &contender.found;
        let scores =
            [expected_utility, at_expected_information, local].map(|value| score(value, false));
        rows.push(
            [design.name.clone()]
                .into_iter()
                .chain(scores)
                .chain([contender.efficiency.map_or("–".into(), share)])
                .collect(),
        );
    }
    let mut parts = vec![shortcut_sentences(shortcut), aligned(&rows)];
    parts
        .extend(shortcut.designs.iter().map(|contender| titled(scenario, &contender.found.design)));
    text(scenario, parts)
}

fn remark(score: &Score) -> String {
    score
        .estimate()
        .map(|estimate| error(estimate.error))
        .or_else(|| status(score))
        .unwrap_or_default()
}

fn titled(scenario: &Scenario, design: &Design) -> Vec<String> {
    [vec![format!("{}:", design.name)], aligned(&points(scenario, design))].concat()
}

/// The title and the parts, with blank lines between them.
fn text(scenario: &Scenario, parts: Vec<Vec<String>>) -> String {
    let parts: Vec<_> =
        scenario.title.iter().map(|title| vec![title.clone()]).chain(parts).collect();
    printable(&parts.join(&String::new()))
}
