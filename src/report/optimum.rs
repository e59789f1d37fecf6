//! A found design in words and tables.

use super::{
    columns, efficiency, error, list, number, score, status,
    table::{aligned, printable},
};
use crate::{
    analysis::Score,
    scenario::{
        CriterionKind, Design, Entry, Factor, Family, Model, Objective, Regression, Scenario,
    },
    search::{Aim, Fix, Optimum, Scored, Shortcut, Vanishing, Warning},
};

/// The bound that a weighted design is meant to reach.
const CERTIFIED: f64 = 0.999;

/// A bound below this would be printed as 0%, and says nothing.
const LEAST_BOUND: f64 = 0.001;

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
    /// The name of the user's own design, if that is the answer.
    pub listed_as: Option<String>,
}

pub(crate) fn notes(found: &Scored, goal: Objective, doubts: &Doubts) -> Vec<String> {
    let (name, mut notes) = (objective(goal), Vec::new());
    notes.extend(
        doubts
            .listed_as
            .as_ref()
            .map(|name| format!("The search found nothing better than your design “{name}”.")),
    );
    if let Some(trouble) = status(found.score(goal)) {
        notes.push(match doubts.is_hopeless {
            true => format!("No design has a finite {name}: even points all over the region leave it {trouble}."),
            false => format!("No bound on efficiency can be given, because the {name} of the best design found is {trouble}."),
        });
    } else if doubts.weighted_bound < LEAST_BOUND {
        notes.push(format!("No bound on efficiency can be given, because the {name} of the best weighted design could not be found accurately."));
    } else if doubts.weighted_bound < if doubts.is_answer { CERTIFIED } else { 0.99 } {
        let cause = match doubts.allowance > (1.0 - doubts.weighted_bound) / 2.0 {
            true => "the average over this prior is hard to take accurately",
            false => "the search stopped while the sensitivity still rose above 1",
        };
        notes.push(format!("The best weighted design is only known to be at least {} efficient, because {cause}. More effort may raise this bound.", bound(doubts.weighted_bound)));
    }
    if doubts.has_ballast {
        notes.push("The tiny weights are a safeguard. Without them the design is singular, or nearly so on part of the prior.".into());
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

/// A point, as "dose = 0 and time = 2".
pub(crate) fn setting(factors: &[Factor], point: &[f64]) -> String {
    let each = factors.iter().zip(point).map(|(it, x)| format!("{} = {}", it.name, number(*x)));
    list(&each.collect::<Vec<_>>())
}

/// Why the best design cannot be trusted, or does not exist. `narrowing` is a fix that has been tried.
pub(crate) fn warning(model: &Regression, found: &Vanishing, narrowing: Option<&Fix>) -> Warning {
    let factor = &model.factors[found.factor];
    // A run may be within rounding of the end of the range.
    let end =
        if found.is_low { &factor.min } else { &factor.max }.number().unwrap_or(found.setting);
    let is_at_end = (found.setting - end).abs() < 0.1 * (found.limit - end).abs();
    let (name, place) = (&factor.name, number(if is_at_end { end } else { found.setting }));
    let edge = if model.family == Family::Binomial { "0 or 1" } else { "0" };
    let cause = match found.is_sd {
        true => format!(
            "This model promises unlimited precision as the mean nears {edge}, which it does at {name} = {place}."
        ),
        false => format!("This model promises unlimited information as {name} nears {place}."),
    };
    let endless = "A run closer to that point always looks better, so no design is best.";
    let effect = match narrowing {
        _ if !found.is_unlimited => "The design relies on runs there, where the SD is under a millionth of its largest. A real measurement is unlikely to be that precise.".into(),
        Some(fix) => format!("{endless} The design shown is the best if you {}.", fix.label.replacen("Keep", "keep", 1)),
        None => format!("{endless} End the range of {name} short of it."),
    };
    Warning { cause, effect, fixes: Vec::from_iter(narrowing.cloned()) }
}

/// The instruction that turns one model's ranges into the other's.
pub(crate) fn narrowing(model: &Regression, narrowed: &Regression) -> String {
    let changes = model.factors.iter().zip(&narrowed.factors).flat_map(|(old, new)| {
        let ends = [(&old.min, &new.min, "more"), (&old.max, &new.max, "less")];
        let changed = ends.into_iter().filter(|(old, new, _)| old != new);
        changed.map(|(_, end, side)| format!("{} at {end} or {side}", old.name))
    });
    format!("Keep {}", list(&changes.collect::<Vec<_>>()))
}

pub(crate) fn additive_error(model: &Regression) -> String {
    let sd = model.sd.as_ref().map_or("", |sd| &sd.0);
    format!("Include an additive error, so that the SD is {sd}")
}

/// What the design is the best for, and what that leaves out.
fn aim(aim: &Aim) -> String {
    let criterion = match aim.criterion {
        CriterionKind::D => "criterion D",
        CriterionKind::A => "criterion A",
        CriterionKind::E => "criterion E",
        CriterionKind::Trace => "the trace criterion",
    };
    let wanted = match (&aim.targets[..], aim.parameters.len()) {
        ([], count @ 5..) => format!("all {count} parameters"),
        ([], _) => list(&aim.parameters),
        (targets, _) => list(targets),
    };
    let left_out = match &aim.left_out[..] {
        [] if (1..aim.parameters.len()).contains(&aim.targets.len()) => {
            " Nothing else counts, so the design may be unable to estimate each parameter.".into()
        }
        [] => String::new(),
        [one] => format!(" That leaves out {one}, so the design may be unable to estimate it."),
        all => {
            format!(" That leaves out {}, so the design may be unable to estimate them.", list(all))
        }
    };
    format!("The aim is to estimate {wanted}, by {criterion}.{left_out}")
}

/// How near the design is to the best possible, if that is known.
fn standing(optimum: &Optimum) -> Option<String> {
    let bound = bound(Some(optimum.efficiency_bound).filter(|bound| *bound >= LEAST_BOUND)?);
    let locked = if optimum.aim.keeps_locked_runs { " that has the locked runs" } else { "" };
    Some(match &optimum.weighted {
        Some(weighted) => format!(
            "It is {} efficient against the best weighted design{locked}, and at least {bound} efficient by the equivalence theorem.",
            share(weighted.efficiency)
        ),
        None => format!("By the equivalence theorem, it is at least {bound} efficient."),
    })
}

/// The findings, the most important first. The page shows the first two as its heading.
pub fn sentences(optimum: &Optimum) -> Vec<String> {
    let (found, mut sentences) = (optimum.found.score(optimum.objective), Vec::new());
    let mut notes = optimum.notes.iter().cloned();
    sentences.extend(optimum.warning.iter().flat_map(|it| [it.cause.clone(), it.effect.clone()]));
    if found.value().is_some() {
        let points = optimum.found.design.points.as_ref().map_or(0, |points| points.len());
        let (name, value) = (objective(optimum.objective), score(found, false));
        sentences.push(format!(
            "The best design found has {points} point{}; its {name} is {value}.",
            if points == 1 { "" } else { "s" }
        ));
    } else {
        sentences.extend(notes.next());
        sentences.extend(optimum.trouble.iter().map(|trouble| trouble.sentence.clone()));
    }
    // An efficiency means nothing without its aim, so they are shown together.
    let both: Vec<String> = standing(optimum).into_iter().chain([aim(&optimum.aim)]).collect();
    sentences.push(both.join(" "));
    let unconstrained = optimum.unconstrained.as_ref().filter(|free| free.efficiency > 0.0);
    sentences.extend(unconstrained.map(|free| match free.efficiency {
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
    sentences.extend(notes);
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
    let fix = optimum.trouble.as_ref().and_then(|trouble| trouble.fix.as_ref());
    parts[0].extend(fix.map(|fix| format!("Fix: {}.", fix.label)));
    if let Some(warning) = optimum.warning.as_ref().filter(|it| !it.fixes.is_empty()) {
        let labels = warning.fixes.iter().map(|fix| format!("- {}.", fix.label));
        let heading = "Each of these changes has been tried, and gives a design that can be run:";
        parts.insert(1, [heading.into()].into_iter().chain(labels).collect());
    }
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
