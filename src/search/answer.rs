//! One search: the best permitted design, its scores, its bound and the designs that put it in context.

use super::{
    Aim, Benchmark, Optimum, Practical, Sensitivity, exchange,
    group::{self, Group},
    permitted::Permitted,
    plot, rank,
    rivals::Rival,
    rounding::{merged, rounded},
    scores::Scores,
    searcher::Searcher,
    starts::Starts,
    vanishing::Vanishing,
    weighted::{self, Purpose, Weighted},
};
use crate::{
    report::optimum as words,
    scenario::{Design, Fault, Scenario},
};

/// The milliseconds of work that the starts for whole runs share.
const EXPLORATION: f64 = 1000.0;

/// Practical settings are the roundest that keep this efficiency.
const PRACTICAL: f64 = 0.995;

/// The most rivals that the scorer judges beside the design found.
const MOST_RIVALS: usize = 4;

/// The factorial is one of them if its value on the search's rule is within this of the design's.
const CLOSE: f64 = 0.02;

/// A rival must be more efficient by this much to take the design's place.
const ROUNDING: f64 = 1e-9;

/// A design that beats the certificate's ceiling by this much shows the certificate to be wrong.
const REFUTED: f64 = 1e-3;

pub struct Found {
    pub groups: Vec<Group>,
    weighted: Weighted,
    /// Whether the design is other than the weighted optimum.
    is_derived: bool,
    sensitivity: Option<Sensitivity>,
}

/// The best permitted design. It takes this `share` of what is left of the job.
pub async fn find(searcher: &mut Searcher, plot: bool, share: f64) -> Result<Found, Vec<Fault>> {
    let (permitted, meter) = (searcher.permitted.clone(), searcher.meter.clone());
    let is_free = permitted.runs.is_none() && permitted.groups == usize::MAX;
    let (purpose, was_aside) = (
        if permitted.runs.is_none() { Purpose::Answer } else { Purpose::Yardstick },
        meter.aside.get(),
    );
    meter.begin("Finding the best weighted design", share * if is_free { 1.0 } else { 0.3 });
    meter.aside.set(was_aside || !is_free);
    searcher.utility.locked = permitted.locked_shares();
    let weighted = weighted::optimise(searcher, &permitted.region, purpose).await;
    meter.aside.set(was_aside);
    let sensitivity = if plot { plot::sensitivity(searcher, &weighted).await } else { None };
    searcher.utility.locked.clear();
    let is_derived = permitted.runs.is_some() || weighted.groups.len() > permitted.groups;
    let groups = match weighted.certificate {
        _ if !is_derived => weighted.groups.clone(),
        None => Starts::new(&permitted, &weighted.groups, 0).rounded(),
        Some(_) => {
            meter.begin(
                if searcher.whole { "Placing whole runs" } else { "Placing the groups" },
                0.9 * share,
            );
            let known = searcher.rivals.iter().map(|rival| rival.groups.clone()).collect();
            exchange::optimise(searcher, &permitted, &weighted.groups, known, EXPLORATION).await
        }
    };
    if is_derived && searcher.ladder.has_heavy_tails {
        // Plain rounding keeps the light points that guard a tail, which the scorer may insist on.
        let groups = Starts::new(&permitted, &weighted.groups, 0).rounded();
        searcher.rivals.push(Rival { name: None, groups });
    }
    rank::check_found(searcher, &groups).map_err(|fault| vec![fault])?;
    meter.show(searcher.written(&groups));
    Ok(Found { groups, weighted, is_derived, sensitivity })
}

/// The whole answer, and whether its design leans on a promise of unlimited precision.
pub async fn explained(
    scenario: &Scenario,
    mut searcher: Searcher,
    plot: bool,
    share: f64,
) -> Result<(Optimum, Option<Vanishing>), Vec<Fault>> {
    let (objective, meter) = (searcher.objective, searcher.meter.clone());
    let found = find(&mut searcher, plot, 0.7 * share).await?;
    meter.aside.set(true);
    let is_finite = found.weighted.certificate.is_some();
    let practical = if is_finite { practical(&mut searcher, &found.groups).await } else { None };
    let rivals = contenders(&mut searcher, &found.groups).await;
    meter.begin("Pricing the constraints", 0.5 * share);
    let unconstrained = if is_finite { unconstrained(&mut searcher, &found).await } else { None };

    // The design found is scored first, then its rivals, then the benchmarks.
    meter.begin("Scoring on fresh nodes", share);
    let all = [&found.groups].into_iter().chain(rivals.iter().map(|rival| &rival.groups));
    let all: Vec<&Vec<Group>> = all.collect();
    let mut designs: Vec<Design> = all.iter().map(|groups| searcher.written(groups)).collect();
    let mut added = |design: &Design| {
        designs.push(design.clone());
        designs.len() - 1
    };
    let permitted = &searcher.permitted;
    let weighted = group::with_locked(&found.weighted.groups, &permitted.locked_shares());
    let weighted =
        group::written(&merged(&permitted.region, &weighted, 0.0), "Weighted optimum", false);
    let weighted_index = if found.is_derived { added(&weighted) } else { 0 };
    let unconstrained = unconstrained.map(|design| (added(&design), design));
    let scores = Scores::new(scenario, designs, &meter).await?;
    let best = (1..all.len()).fold(0, |best, rival| {
        let kept = scores.efficiency(best, rival, objective).map_or(0.0, |[kept, _]| kept);
        let is_scored = scores.scored(rival).score(objective).value().is_some();
        if is_scored && kept < 1.0 - ROUNDING { rival } else { best }
    });
    let benchmark = |(index, design): (usize, Design)| {
        let [efficiency, _] = scores.efficiency(best, index, objective)?;
        Some(Benchmark { design, efficiency: efficiency.min(1.0) })
    };

    let (scored, is_weighted) = (scores.scored(best), best == weighted_index);
    let least = scores.efficiency(best, weighted_index, objective).map_or(0.0, |[_, least]| least);
    let efficiency_bound = Some(least * found.weighted.bound)
        .filter(|bound| *bound <= 1.0 + REFUTED)
        .map_or(0.0, |bound| bound.min(1.0));
    let doubts = words::Doubts {
        is_hopeless: !is_finite,
        weighted_bound: if efficiency_bound > 0.0 { found.weighted.bound } else { 0.0 },
        is_answer: is_weighted,
        allowance: found.weighted.allowance,
        has_ballast: found.weighted.has_ballast && is_weighted,
        listed_as: best.checked_sub(1).and_then(|rival| rivals[rival].name.clone()),
    };
    let optimum = Optimum {
        notes: words::notes(&scored, objective, &doubts),
        found: scored,
        objective,
        aim: aim(&searcher),
        efficiency_bound,
        weighted: if is_weighted { None } else { benchmark((weighted_index, weighted)) },
        unconstrained: unconstrained.and_then(benchmark),
        practical: practical.filter(|_| best == 0),
        sensitivity: found.sensitivity,
        warning: None,
        trouble: None,
    };
    let vanishing = is_finite.then(|| Vanishing::find(&searcher, &permitted.region, all[best]));
    Ok((optimum, vanishing.flatten()))
}

fn aim(searcher: &Searcher) -> Aim {
    let (scenario, criterion) = (&searcher.scenario, &searcher.problem.criterion);
    let estimated = scenario.parameters.iter().filter(|parameter| !parameter.known);
    let parameters: Vec<String> = estimated.map(|parameter| parameter.name.clone()).collect();
    let is_left_out = |parameter: &usize| {
        let mut column = (0..criterion.order()).map(|row| row * parameters.len() + parameter);
        criterion.targets.as_ref().is_some_and(|jacobian| column.all(|i| jacobian.is_zero(i)))
    };
    let targets = scenario.criterion.targets.iter().map(|target| {
        let label = target.label.as_ref().filter(|label| !label.trim().is_empty());
        label.unwrap_or(&target.formula.0).clone()
    });
    Aim {
        criterion: criterion.kind,
        targets: targets.collect(),
        left_out: (0..parameters.len())
            .filter(is_left_out)
            .map(|i| parameters[i].clone())
            .collect(),
        keeps_locked_runs: !searcher.permitted.locked.is_empty(),
        parameters,
    }
}

/// The rivals on which the scorer has the last word, since the search's rule could misjudge them.
async fn contenders(searcher: &mut Searcher, found: &[Group]) -> Vec<Rival> {
    let mut valued = Vec::new();
    for rival in &searcher.rivals {
        let value = searcher.utility.value(&rival.groups).await;
        let is_wanted = rival.name.is_some() || searcher.ladder.has_heavy_tails;
        if is_wanted || value > searcher.utility.value(found).await - CLOSE {
            valued.push((value, rival.clone()));
        }
    }
    valued.sort_by(|a, b| b.0.total_cmp(&a.0));
    valued.into_iter().take(MOST_RIVALS).map(|(_, rival)| rival).collect()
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
    let region = searcher.open_region.clone().unwrap_or(permitted.region);
    let mut groups = if searcher.open_region.is_some() || !permitted.locked.is_empty() {
        weighted::optimise(searcher, &region, Purpose::Yardstick).await.groups
    } else if permitted.groups < usize::MAX || permitted.least > 1.0 {
        found.weighted.groups.clone()
    } else {
        return None;
    };
    if Vanishing::find(searcher, &region, &groups).is_some_and(|found| found.is_unlimited) {
        return None;
    }
    if searcher.whole {
        let known =
            found.groups.iter().map(|group| Group::new(group.point.clone(), group.size)).collect();
        let any = Permitted::any(region, permitted.runs);
        groups = exchange::optimise(searcher, &any, &groups, vec![known], EXPLORATION / 3.0).await;
    }
    Some(group::written(&groups, "Unconstrained", searcher.whole))
}
