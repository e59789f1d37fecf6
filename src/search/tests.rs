//! The search's gradients against finite differences, and its values against the scorer's.

use std::{
    pin::pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use serde_json::{Value, json};

use super::{
    group::{self, Group},
    meter::Meter,
    rule::Rule,
    scores::Scores,
    searcher::Searcher,
};
use crate::scenario::{Objective, Scenario};

/// The step of a central difference, and the relative error that it leaves.
const STEP: f64 = 1e-5;
const TOLERANCE: f64 = 1e-6;

fn finish<T>(work: impl Future<Output = T>) -> T {
    let Poll::Ready(result) = pin!(work).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("the meter allows any amount of work")
    };
    result
}

fn searcher(scenario: &Value, objective: Objective) -> Searcher {
    let (scenario, meter) =
        (Scenario::from_json(&scenario.to_string()).unwrap(), Rc::<Meter>::default());
    meter.allow(u64::MAX);
    let mut searcher = finish(Searcher::new(&scenario, objective, 0, &meter)).unwrap();
    // More than a block, and not a whole number of them.
    searcher.utility.rule = Rule::sobol(searcher.ladder.space(), 300, 1);
    searcher
}

/// Inhibited enzyme kinetics, with two factors and three parameters.
fn enzyme(prior: &str, sd: &str, criterion: &Value) -> Value {
    let priors = match prior {
        "joint" => vec![json!({"kind": "joint"}); 3],
        _ => vec![
            json!({"kind": "normal", "mean": 5, "sd": 0.5, "min": 1}),
            json!({"kind": "log_normal", "log_mean": 0.5, "log_sd": 0.4}),
            json!({"kind": "uniform", "min": 1, "max": 3}),
        ],
    };
    let names = ["v", "k", "j"];
    let parameters = names.iter().zip(priors).map(|(name, it)| json!({"name": name, "prior": it}));
    let mut scenario = json!({
        "version": 1,
        "model": {
            "kind": "regression", "family": "normal", "formula": "v*x/(k*(1 + y/j) + x)", "sd": sd,
            "factors": [{"name": "x", "min": 0.1, "max": 10}, {"name": "y", "min": 0, "max": 5}],
        },
        "parameters": parameters.collect::<Vec<_>>(),
        "criterion": criterion,
    });
    match prior {
        "joint" => {
            let rows = [[4.0, 1.0, 2.0], [5.0, 2.5, 1.0], [7.0, 1.5, 3.0]];
            scenario["joint_prior"] =
                json!({"parameters": names, "rows": rows, "weights": [1, 2, 1]});
        }
        "correlated" => scenario["correlations"] = json!([{"between": ["v", "k"], "rho": 0.7}]),
        _ => {}
    }
    scenario
}

/// Every criterion, with no targets, with too few to need a full rank, and with a full set.
fn criteria() -> impl Iterator<Item = Value> {
    let targets = ["v/k", "log(j) + k", "v - j"].map(|formula| json!({"formula": formula}));
    ["D", "A", "E", "trace"].into_iter().flat_map(move |kind| {
        [0, 1, 2, 3].map(|count| json!({"kind": kind, "targets": targets[..count]}))
    })
}

fn design() -> Vec<Group> {
    let rows = [(0.7, 0.3, 0.3), (2.0, 4.0, 0.25), (9.0, 0.5, 0.35), (5.0, 2.0, 0.1)];
    rows.map(|(x, y, size)| Group::new(vec![x, y], size)).into()
}

#[track_caller]
fn assert_slope(slope: f64, mut height: impl FnMut(f64) -> f64, context: &str) {
    let difference = (height(STEP) - height(-STEP)) / (2.0 * STEP);
    let allowed = TOLERANCE * difference.abs().max(1.0);
    assert!((slope - difference).abs() < allowed, "{context}: {slope} against {difference}");
}

/// Checks the slopes in each weight and setting, and the sensitivity and its slopes at `elsewhere`.
#[track_caller]
fn assert_gradients(searcher: &mut Searcher, groups: &[Group], elsewhere: &[f64], context: &str) {
    let utility = &mut searcher.utility;
    let assessment = finish(utility.assess(groups, true));
    let (height, slopes) = finish(utility.probe(elsewhere));
    for (j, slope) in slopes.into_iter().enumerate() {
        let moved = |step| {
            let mut point = elsewhere.to_vec();
            point[j] += step;
            finish(utility.scan(&[point], 0.0))[0]
        };
        assert_slope(slope, moved, context);
    }
    // Sizes are relative, so weight given to one point is taken from the design's average point.
    let heights = || groups.iter().zip(&assessment.sensitivity);
    let level: f64 = heights().map(|(group, height)| group.size * height).sum();
    for (i, (_, height)) in heights().enumerate() {
        let resized = |step| {
            let mut groups = groups.to_vec();
            groups[i].size += step;
            finish(utility.value(&groups))
        };
        assert_slope(height - level, resized, context);
        for j in 0..elsewhere.len() {
            let moved = |step| {
                let mut groups = groups.to_vec();
                groups[i].point[j] += step;
                finish(utility.value(&groups))
            };
            assert_slope(assessment.slopes[i * elsewhere.len() + j], moved, context);
        }
    }
    // A weight cannot be negative, so this difference is one-sided, and extrapolated.
    let mut gain = |size: f64| {
        let joined = [groups, &[Group::new(elsewhere.to_vec(), size)]].concat();
        (finish(utility.value(&joined)) - assessment.value) / size
    };
    let slope = 2.0 * gain(STEP) - gain(2.0 * STEP);
    assert!((slope - (height - level)).abs() < 10.0 * TOLERANCE * height.max(1.0), "{context}");
}

#[test]
fn gradients_match_finite_differences() {
    for criterion in criteria() {
        for prior in ["independent", "correlated", "joint"] {
            for sd in ["0.5", "0.1 + 0.05*k*mean"] {
                for objective in [Objective::ExpectedUtility, Objective::AtExpectedInformation] {
                    let mut searcher = searcher(&enzyme(prior, sd, &criterion), objective);
                    let context = format!("{criterion} {prior} {sd} {objective:?}");
                    assert_gradients(&mut searcher, &design(), &[3.0, 1.0], &context);
                }
            }
        }
    }
}

#[test]
fn gradients_hold_with_smoothing_ballast_and_locked_runs() {
    for criterion in criteria() {
        let mut searcher =
            searcher(&enzyme("independent", "0.5", &criterion), Objective::ExpectedUtility);
        searcher.utility.smoothing = 0.2;
        searcher.utility.ballast = vec![Group::new(vec![1.0, 1.0], 1.0)];
        searcher.utility.locked = vec![Group::new(vec![8.0, 3.0], 0.4)];
        assert_gradients(&mut searcher, &design(), &[3.0, 1.0], &criterion.to_string());
    }
}

/// a·exp(b·x), with b uniform on a range.
fn exponential(rates: [f64; 2], criterion: Value) -> Searcher {
    let scenario = json!({
        "version": 1,
        "model": {
            "kind": "regression", "family": "normal", "formula": "a*exp(b*x)",
            "factors": [{"name": "x", "min": 99, "max": 100}],
        },
        "parameters": [
            {"name": "a", "prior": {"kind": "fixed", "value": 1}},
            {"name": "b", "prior": {"kind": "uniform", "min": rates[0], "max": rates[1]}},
        ],
        "criterion": criterion,
    });
    searcher(&scenario, Objective::ExpectedUtility)
}

#[test]
fn rows_beyond_the_range_of_f64_keep_their_value_and_gradients() {
    let groups = [Group::new(vec![99.7], 0.4), Group::new(vec![99.95], 0.6)];
    for rates in [[0.5, 9.0], [-9.0, -0.5]] {
        let mut searcher = exponential(rates, json!({"kind": "D"}));
        // det M = w₁w₂ (x₂ − x₁)² exp(2b(x₁ + x₂)), so only the rule's mean of b matters.
        let blocks = searcher.utility.rule.blocks.clone();
        let rate: f64 = blocks.iter().flat_map(|it| &it.nodes.theta[1][..it.nodes.len]).sum();
        let truth = (0.24f64 * 0.0625).ln() / 2.0 + rate / 300.0 * 199.65;
        assert!((finish(searcher.utility.value(&groups)) - truth).abs() < 1e-9);
        assert_gradients(&mut searcher, &groups, &[99.8], "D");
        let mut searcher = exponential(rates, json!({"kind": "D", "targets": [{"formula": "b"}]}));
        assert_gradients(&mut searcher, &groups, &[99.8], "D for b");
    }
    assert_gradients(&mut exponential([0.5, 9.0], json!({"kind": "A"})), &groups, &[99.8], "A");
}

/// On a discrete prior the rule is exact, so the search and the scorer must agree.
#[test]
fn differences_of_value_are_the_scorers_log_efficiencies() {
    let mut other = design();
    other[0] = Group::new(vec![1.5, 1.0], 0.6);
    for criterion in criteria() {
        for objective in [Objective::ExpectedUtility, Objective::AtExpectedInformation] {
            let mut searcher =
                searcher(&enzyme("joint", "0.1 + 0.05*k*mean", &criterion), objective);
            let Searcher { ladder, utility, permitted, .. } = &mut searcher;
            finish(ladder.fit(utility, &permitted.region, &other, &[], 0.0, 64));
            let lead = finish(utility.value(&design())) - finish(utility.value(&other));
            let designs = [&design(), &other].map(|groups| group::written(groups, "", false));
            let scores = finish(Scores::new(&searcher.scenario, designs.into(), &searcher.meter));
            let [efficiency, _] = scores.unwrap().efficiency(0, 1, objective).unwrap();
            assert!((lead - efficiency.ln()).abs() < 1e-8, "{criterion} {objective:?}");
        }
    }
}

/// Whatever the cap, no design may be worth more than the ceiling that it gives.
#[test]
fn a_capped_ceiling_holds_and_can_be_far_lower() {
    let mut searcher = exponential([-60.0, 60.0], json!({"kind": "D"}));
    let utility = &mut searcher.utility;
    let grid: Vec<Vec<f64>> = (0..=50).map(|i| vec![99.0 + f64::from(i) / 50.0]).collect();
    let rival: Vec<Group> = grid.iter().map(|point| Group::new(point.clone(), 1.0)).collect();
    let best_known = finish(utility.value(&rival));
    let ceilings = [f64::INFINITY, 1e4, 10.0, 1.0].map(|cap| {
        utility.cap_at(cap);
        let value = finish(utility.value(&[rival[20].clone(), rival[30].clone()]));
        let peak = finish(utility.scan(&grid, 0.0)).into_iter().fold(0.0, f64::max);
        value + peak.ln() + utility.cap_price()
    });
    assert!(ceilings.iter().all(|ceiling| *ceiling > best_known), "{ceilings:?} {best_known}");
    assert!(
        ceilings[2] - best_known < 0.5 * (ceilings[0] - best_known),
        "{ceilings:?} {best_known}"
    );
}
