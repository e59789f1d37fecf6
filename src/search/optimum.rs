//! The two questions, from scenario to answer.

use std::rc::Rc;

use super::{
    Contender, Fix, Optimum, Shortcut, Warning,
    answer::{explained, find},
    meter::Meter,
    scores::Scores,
    searcher::Searcher,
    vanishing::Vanishing,
};
use crate::{
    report::optimum as words,
    scenario::{Fault, Model, Objective, Regression, Scenario},
};

pub async fn optimum(
    scenario: Scenario,
    effort: u8,
    plot: bool,
    meter: &Rc<Meter>,
) -> Result<Optimum, Vec<Fault>> {
    let (mut optimum, vanishing) = best(&scenario, effort, plot, meter).await?;
    let (Some(vanishing), Some(model)) = (vanishing, scenario.regression()) else {
        return Ok(optimum);
    };
    meter.begin("Trying fixes", 1.0);
    let narrowed = narrowed(&scenario, model, &vanishing, effort, meter).await;
    let mut warning = words::warning(model, &vanishing, narrowed.as_ref().map(|(fix, _)| fix));
    if let Some(fixed) = vanishing.with_additive_error(model)
        && let Some((_, None)) = tried(&scenario, &fixed, 0, meter).await
    {
        let label = words::additive_error(&fixed);
        warning.fixes.push(Fix { label, model: Model::Regression(fixed) });
    }
    if vanishing.is_unlimited {
        // No design is best, so the one to show is the best that could really be run.
        optimum = narrowed.map_or(Optimum { practical: None, ..optimum }, |(_, within)| within);
        optimum = Optimum { efficiency_bound: 0.0, weighted: None, sensitivity: None, ..optimum };
    }
    Ok(Optimum { warning: Some(warning), ..optimum })
}

/// The best of the searches at each level of effort up to this one.
async fn best(
    scenario: &Scenario,
    effort: u8,
    plot: bool,
    meter: &Rc<Meter>,
) -> Result<(Optimum, Option<Vanishing>), Vec<Fault>> {
    let objective = scenario
        .search
        .as_ref()
        .and_then(|search| search.objective)
        .unwrap_or(Objective::ExpectedUtility);
    let value = |optimum: &Optimum| optimum.found.score(objective).value();
    let mut best: Option<(Optimum, _)> = None;
    for level in 0..=effort {
        let share = 3f64.powi(i32::from(level) - i32::from(effort));
        let searcher = Searcher::new(scenario, objective, level, meter).await?;
        let found = explained(scenario, searcher, plot, share).await?;
        let kept = best.filter(|(known, _)| value(known) > value(&found.0)).unwrap_or(found);
        meter.aside.set(false);
        meter.show(kept.0.found.design.clone());
        meter.aside.set(true);
        best = Some(kept);
    }
    Ok(best.expect("there is a first level"))
}

/// The search under another model, if it ends with a finite score.
async fn tried(
    scenario: &Scenario,
    model: &Regression,
    effort: u8,
    meter: &Rc<Meter>,
) -> Option<(Optimum, Option<Vanishing>)> {
    let changed = Scenario { model: Model::Regression(model.clone()), ..scenario.clone() };
    let found = best(&changed, effort, false, meter).await.ok()?;
    found.0.found.score(found.0.objective).value().map(|_| found)
}

/// Narrows one range after another until the best design has no need of unlimited precision.
async fn narrowed(
    scenario: &Scenario,
    model: &Regression,
    first: &Vanishing,
    effort: u8,
    meter: &Rc<Meter>,
) -> Option<(Fix, Optimum)> {
    let mut fixed = first.narrowed(model);
    for _ in 0..2 * model.factors.len() {
        match tried(scenario, &fixed, effort, meter).await? {
            (_, Some(next)) => fixed = next.narrowed(&fixed),
            (optimum, None) => {
                let label = words::narrowing(model, &fixed);
                return Some((Fix { label, model: Model::Regression(fixed) }, optimum));
            }
        }
    }
    None
}

pub async fn shortcut(
    scenario: Scenario,
    effort: u8,
    meter: &Rc<Meter>,
) -> Result<Shortcut, Vec<Fault>> {
    const OBJECTIVES: [Objective; 3] =
        [Objective::ExpectedUtility, Objective::AtExpectedInformation, Objective::Local];
    let mut designs = Vec::new();
    for (objective, share) in OBJECTIVES.into_iter().zip([0.5, 0.5, 0.3]) {
        let mut searcher = Searcher::new(&scenario, objective, effort, meter).await?;
        let found = find(&mut searcher, false, share).await?;
        let vanishing = Vanishing::find(&searcher, &searcher.permitted.region, &found.groups);
        if let Some((vanishing, model)) = vanishing.zip(scenario.regression())
            && vanishing.is_unlimited
        {
            let Warning { cause, effect, .. } = words::warning(model, &vanishing, None);
            return Err(vec![Fault::whole(format!("{cause} {effect}"))]);
        }
        designs.push(searcher.written(&found.groups));
        meter.aside.set(true);
    }
    meter.begin("Judging all three by expected utility", 1.0);
    let scores = Scores::new(&scenario, designs, meter).await?;
    let value = |i: &usize| scores.scored(*i).expected_utility.value().unwrap_or(f64::NEG_INFINITY);
    let leader = (0..3).rev().max_by(|a, b| value(a).total_cmp(&value(b))).unwrap_or(0);
    let contender = |(i, objective)| Contender {
        objective,
        found: scores.scored(i),
        efficiency: scores
            .efficiency(i, leader, Objective::ExpectedUtility)
            .map(|[efficiency, _]| efficiency),
    };
    Ok(Shortcut { designs: OBJECTIVES.into_iter().enumerate().map(contender).collect() })
}
