//! Are the designs being compared on equal terms?

use crate::{
    analysis::{Check, Comparison, Remark, ranking::descending, scoring::Scoring},
    number::sort_by,
    report,
    scenario::{CriterionKind, Entry, Model, Regression, Scale, Scenario},
};

/// A, E and the trace draw a warning if the standard errors differ by more than this factor.
const UNEVEN: f64 = 30.0;

pub fn check(scenario: &Scenario, scoring: &Scoring, comparison: &Comparison) -> Check<Remark> {
    let mut details = Vec::new();
    if let Model::Regression(model) = &scenario.model {
        details.extend(sizes(scenario, comparison));
        details.push(ranges(scenario, model));
    }
    details.extend(units(scenario, scoring));
    let convention = match scenario.model {
        Model::Utility { loss: true } => "the entries are losses, so smaller is better",
        _ => "scores are utilities, so larger is better",
    };
    details.push(Remark::pass(format!("Every design has the same model and prior; {convention}.")));
    let warning = details.iter().find(|remark| remark.warning).cloned();
    Check {
        summary: warning.unwrap_or_else(|| {
            Remark::pass(format!("The designs are compared on equal terms; {convention}."))
        }),
        details,
    }
}

fn sizes(scenario: &Scenario, comparison: &Comparison) -> Option<Remark> {
    let mut runs: Vec<u64> = comparison.designs.iter().filter_map(|design| design.runs).collect();
    let all_counted = runs.len() == comparison.designs.len();
    sort_by(&mut runs, |count| *count as f64);
    runs.dedup();
    let counts: Vec<String> = runs.iter().map(|runs| report::count(*runs as usize)).collect();
    Some(match (&counts[..], scenario.scale) {
        _ if comparison.designs.len() < 2 => return None,
        ([runs], _) if all_counted => {
            Remark::pass(format!("Every design has the same number of runs: {runs}."))
        }
        ([] | [_], _) => {
            Remark::pass("Designs given by weights have no size, so all are scored per run.")
        }
        (_, Scale::PerRun) => Remark::warning(format!(
            "The designs differ in size ({} runs), and scores per run give the larger no credit for that.",
            report::list(&counts)
        )),
        (_, Scale::Total) => Remark::warning(format!(
            "The designs differ in size ({} runs), and total scores favour the larger.",
            report::list(&counts)
        )),
    })
}

fn ranges(scenario: &Scenario, model: &Regression) -> Remark {
    let number = |entry: &Entry| entry.number().unwrap_or_default();
    let points = scenario.designs.iter().flat_map(|design| {
        let counts = design.runs.as_ref().or(design.weights.as_ref());
        let is_used =
            move |(row, _): &(usize, _)| counts.is_none_or(|counts| number(&counts[*row]) > 0.0);
        design
            .points
            .iter()
            .flat_map(|points| points.iter())
            .enumerate()
            .filter(is_used)
            .map(move |(_, point)| (design, point))
    });
    for (design, point) in points {
        for (factor, value) in model.factors.iter().zip(point) {
            let (name, x) = (&factor.name, number(value));
            let place = if !(number(&factor.min)..=number(&factor.max)).contains(&x) {
                format!("outside the range {} to {}", factor.min, factor.max)
            } else if factor.levels.as_ref().is_some_and(|levels| !levels.contains(value)) {
                "which is not one of its levels".into()
            } else {
                continue;
            };
            return Remark::warning(format!(
                "{} has a point at {name} = {value}, {place}.",
                design.name
            ));
        }
    }
    Remark::pass("Every point lies within the factors’ ranges.")
}

/// Criteria other than D add up quantities in different units, and the largest takes over.
fn units(scenario: &Scenario, scoring: &Scoring) -> Option<Remark> {
    let (problem, kind) = (&scoring.problem, scenario.criterion.kind);
    if problem.is_direct() || problem.criterion.order() < 2 {
        return None;
    } else if kind == CriterionKind::D {
        return Some(Remark::pass("The D criterion ranks designs the same way in any units."));
    }
    let (design, space) = (
        descending(&scoring.expected_utility).first()?.design,
        &scoring.integrator.integrand.space,
    );
    let variances = problem
        .criterion
        .variances(&problem.designs[design].source, &space.theta(&space.centre()))?;
    let names = scenario.estimands(variances.len());
    let name = |i: usize| &names[i];
    let by_variance = |a: &usize, b: &usize| variances[*a].total_cmp(&variances[*b]);
    let (least, most) =
        ((0..variances.len()).min_by(by_variance)?, (0..variances.len()).max_by(by_variance)?);
    let ratio = (variances[most] / variances[least]).sqrt();
    let (criterion, ruler) = if kind == CriterionKind::Trace {
        ("trace".into(), least)
    } else {
        (format!("{kind:?} criterion"), most)
    };
    Some(match ratio > UNEVEN {
        true => Remark::warning(format!(
            "The standard error of {} is {} times that of {}, so the {criterion} sees little but {}; rescale them with targets, or use D.",
            name(most),
            report::rough(ratio.min(1e300)),
            name(least),
            name(ruler)
        )),
        false => Remark::pass(format!(
            "The {criterion} depends on the units, but the standard errors are of like size."
        )),
    })
}
