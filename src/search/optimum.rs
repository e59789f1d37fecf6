//! The two questions, from scenario to answer.

use std::rc::Rc;

use super::{
    Benchmark, Contender, Optimum, Practical, Sensitivity, Shortcut, exchange,
    group::{self, Group},
    meter::Meter,
    permitted::Permitted,
    plot,
    rounding::rounded,
    scores::Scores,
    searcher::Searcher,
    starts::Starts,
    weighted::{self, Purpose, Weighted},
};
use crate::{
    report::optimum as words,
    scenario::{Design, Fault, Objective, Scenario},
};

/// The milliseconds of work that the starts for whole runs share.
const EXPLORATION: f64 = 1000.0;

/// Practical settings are the roundest that keep this efficiency.
const PRACTICAL: f64 = 0.995;

pub async fn optimum(
    mut scenario: Scenario,
    effort: u8,
    plot: bool,
    meter: &Rc<Meter>,
) -> Result<Optimum, Vec<Fault>> {
    scenario.designs.clear();
    let objective = scenario
        .search
        .as_ref()
        .and_then(|search| search.objective)
        .unwrap_or(Objective::ExpectedUtility);
    let mut best: Option<Optimum> = None;
    for level in 0..=effort {
        let share = 3f64.powi(i32::from(level) - i32::from(effort));
        let found = explained(
            &scenario,
            Searcher::new(&scenario, objective, level, meter).await?,
            plot,
            share,
        )
        .await?;
        let kept = match best {
            Some(known) if !is_better(&found, &known) => known,
            _ => found,
        };
        meter.aside.set(false);
        meter.show(kept.found.design.clone());
        meter.aside.set(true);
        best = Some(kept);
    }
    Ok(best.expect("there is a first level"))
}

fn is_better(new: &Optimum, known: &Optimum) -> bool {
    let value = |optimum: &Optimum| optimum.found.score(optimum.objective).value();
    value(new) >= value(known)
}

pub async fn shortcut(
    mut scenario: Scenario,
    effort: u8,
    meter: &Rc<Meter>,
) -> Result<Shortcut, Vec<Fault>> {
    const OBJECTIVES: [Objective; 3] =
        [Objective::ExpectedUtility, Objective::AtExpectedInformation, Objective::Local];
    scenario.designs.clear();
    let mut designs = Vec::new();
    for (objective, share) in OBJECTIVES.into_iter().zip([0.5, 0.5, 0.3]) {
        let mut searcher = Searcher::new(&scenario, objective, effort, meter).await?;
        let found = find(&mut searcher, false, share).await;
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

struct Found {
    groups: Vec<Group>,
    weighted: Weighted,
    /// Whether the design is other than the weighted optimum.
    is_derived: bool,
    sensitivity: Option<Sensitivity>,
}

/// The best permitted design. It takes this `share` of what is left of the job.
async fn find(searcher: &mut Searcher, plot: bool, share: f64) -> Found {
    let (permitted, meter) = (searcher.permitted.clone(), searcher.meter.clone());
    let is_free = permitted.runs.is_none() && permitted.groups == usize::MAX;
    let (purpose, was_aside) = (
        if permitted.runs.is_none() { Purpose::Answer } else { Purpose::Yardstick },
        meter.aside.get(),
    );
    meter.begin("Finding the best weighted design", share * if is_free { 1.0 } else { 0.3 });
    meter.aside.set(was_aside || !is_free);
    let weighted = weighted::optimise(searcher, &permitted.region, purpose).await;
    meter.aside.set(was_aside);
    let sensitivity = if plot { plot::sensitivity(searcher, &weighted).await } else { None };
    let is_derived = permitted.runs.is_some() || weighted.groups.len() > permitted.groups;
    let groups = match weighted.certificate {
        _ if !is_derived => weighted.groups.clone(),
        None => Starts::new(&permitted, &weighted.groups, 0).rounded(),
        Some(_) => {
            meter.begin(
                if searcher.whole { "Placing whole runs" } else { "Placing the groups" },
                0.9 * share,
            );
            exchange::optimise(searcher, &permitted, &weighted.groups, None, EXPLORATION).await
        }
    };
    meter.show(searcher.written(&groups));
    Found { groups, weighted, is_derived, sensitivity }
}

/// The best design with its scores, its bound and the designs that put it in context.
async fn explained(
    scenario: &Scenario,
    mut searcher: Searcher,
    plot: bool,
    share: f64,
) -> Result<Optimum, Vec<Fault>> {
    let (objective, meter) = (searcher.objective, searcher.meter.clone());
    let mut found = find(&mut searcher, plot, 0.7 * share).await;
    meter.aside.set(true);
    let is_finite = found.weighted.certificate.is_some();
    let practical = if is_finite { practical(&mut searcher, &found.groups).await } else { None };
    meter.begin("Pricing the constraints", 0.5 * share);
    let unconstrained = if is_finite { unconstrained(&mut searcher, &found).await } else { None };
    let weighted =
        found.is_derived.then(|| group::written(&found.weighted.groups, "Weighted optimum", false));

    meter.begin("Scoring on fresh nodes", share);
    let others = [weighted, unconstrained];
    let designs =
        [searcher.written(&found.groups)].into_iter().chain(others.iter().flatten().cloned());
    let scores = Scores::new(scenario, designs.collect(), &meter).await?;
    let mut index = 0;
    let [weighted, unconstrained] = others.map(|design| {
        let design = design?;
        index += 1;
        let [efficiency, least] = scores.efficiency(0, index, objective)?;
        Some((Benchmark { design, efficiency: efficiency.min(1.0) }, least))
    });
    let scored = scores.scored(0);
    let efficiency_bound = match (scored.score(objective).value(), &weighted) {
        (Some(_), Some((_, least))) => (least * found.weighted.bound).min(1.0),
        (Some(_), None) if !found.is_derived => found.weighted.bound,
        _ => 0.0,
    };
    let doubts = words::Doubts {
        is_hopeless: !is_finite,
        weighted_bound: if efficiency_bound > 0.0 { found.weighted.bound } else { 0.0 },
        is_answer: !found.is_derived,
        allowance: found.weighted.allowance,
        has_ballast: found.weighted.has_ballast && !found.is_derived,
    };
    Ok(Optimum {
        notes: words::notes(&scored, objective, &doubts),
        found: scored,
        objective,
        efficiency_bound,
        weighted: weighted.map(|(benchmark, _)| benchmark),
        unconstrained: unconstrained.map(|(benchmark, _)| benchmark),
        practical,
        sensitivity: found.sensitivity.take(),
    })
}

async fn practical(searcher: &mut Searcher, groups: &[Group]) -> Option<Practical> {
    let value = searcher.utility.value(groups).await;
    for fineness in [0.3, 0.1, 0.03, 0.01, 0.003, 0.001] {
        let Some(trial) = rounded(&searcher.permitted, groups, fineness) else { continue };
        let efficiency = libm::exp(searcher.utility.value(&trial).await - value);
        if efficiency >= PRACTICAL && efficiency.is_finite() && searcher.can_estimate(&trial) {
            let design = group::written(&trial, "Practical design", searcher.whole);
            let is_new = design.points != searcher.written(groups).points;
            return is_new.then_some(Practical { design, efficiency: efficiency.min(1.0) });
        }
    }
    None
}

/// The best design of the same size within the factors' ranges, if anything else was asked of it.
async fn unconstrained(searcher: &mut Searcher, found: &Found) -> Option<Design> {
    let permitted = searcher.permitted.clone();
    let is_grouped =
        permitted.groups < usize::MAX || permitted.least > 1.0 || !permitted.locked.is_empty();
    let (region, mut groups) = match searcher.open_region.clone() {
        Some(region) => {
            (region.clone(), weighted::optimise(searcher, &region, Purpose::Yardstick).await.groups)
        }
        None if is_grouped => (permitted.region, found.weighted.groups.clone()),
        None => return None,
    };
    if searcher.whole {
        let known =
            found.groups.iter().map(|group| Group::new(group.point.clone(), group.size)).collect();
        let any = Permitted::any(region, permitted.runs);
        groups = exchange::optimise(searcher, &any, &groups, Some(known), EXPLORATION / 3.0).await;
    }
    Some(group::written(&groups, "Unconstrained", searcher.whole))
}
