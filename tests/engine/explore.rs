//! Where the winner flips, why the averages part, and how Monte Carlo scatters.

use priorwise::analysis::{
    self, Explanation,
    explore::{Draws, Finding, Job, Request, Sweep},
};
use serde_json::{Value, json};

use crate::scenarios::*;

fn example(name: &str) -> Value {
    let path = format!("{}/public/examples/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn explore(scenario: &Value, along: &[&str], draws: Option<Draws>) -> Vec<Finding> {
    let along = along.iter().map(|key| key.to_string()).collect();
    let mut job =
        Job::new(Request { id: 0, scenario: read(scenario), ranges: String::new(), along, draws });
    let mut findings = Vec::new();
    loop {
        let response = job.step();
        findings.extend(
            serde_json::from_str::<Vec<Finding>>(&json!(response.findings).to_string()).unwrap(),
        );
        if response.last {
            return findings;
        }
    }
}

fn sweep(scenario: &Value, key: &str) -> Sweep {
    match explore(scenario, &[key], None).remove(0) {
        Finding::Sweep(sweep) if sweep.slider == key => sweep,
        other => panic!("{other:?}"),
    }
}

/// The flips of expected utility, and those at expected information.
fn flips(sweep: &Sweep) -> [Vec<f64>; 2] {
    [0, 1].map(|average| {
        sweep.flips().iter().filter(|flip| flip.average == average).map(|flip| flip.at).collect()
    })
}

#[test]
fn the_worked_examples_flip_where_their_closed_forms_do() {
    // (m log m − m + 1)/(m − 1) = log 1.95, and (1 + m)/2 = 1.95.
    let uniform = sweep(&example("uniform"), "0.max");
    assert_eq!(flips(&uniform), [vec![3.0894], vec![2.9]]);
    assert_eq!(uniform.reversals(), [[2.9, 3.0894]]);
    assert_eq!(uniform.flips()[0].winners, [Some(1), Some(0)]);
    // (1 − w) log 16 = log 3, and w + 16(1 − w) = 3.
    assert_eq!(flips(&sweep(&example("two-point"), "0.p0")), [vec![0.6038], vec![0.8667]]);
    // (1 + 8w)(9 − 8w) = 16.
    assert_eq!(flips(&sweep(&example("matrix"), "0.p0")), [vec![], vec![0.125, 0.875]]);
}

#[test]
fn flips_keep_their_digits_in_any_units() {
    for unit in [1e-9, 1e7] {
        let scenario =
            information(&["t", &format!("{}", 1.95 * unit)], &[("t", uniform(unit, 3.0 * unit))]);
        assert!((flips(&sweep(&scenario, "0.max"))[0][0] / unit - 3.0894).abs() < 1e-4);
    }
    // On a log-uniform prior, E log t is the logarithm of the ends' geometric mean.
    let decades =
        information(&["t", "30"], &[("t", json!({"kind": "log_uniform", "min": 2, "max": 1000}))]);
    assert_eq!(flips(&sweep(&decades, "0.max"))[0], [450.0]);
}

#[test]
fn a_track_names_no_winner_that_the_verdict_would_not() {
    let few =
        example("uniform").with("/integration", json!({"method": "monte_carlo", "nodes": 200}));
    let winners: Vec<_> =
        sweep(&few, "0.max").stretches[0].iter().map(|stretch| stretch.winner).collect();
    assert_eq!(winners, [Some(1), None, Some(0)]);
    let invalid_below_zero = information(&["t + 0.5", "2"], &[("t", uniform(-0.25, 1.0))]);
    assert_eq!(flips(&sweep(&invalid_below_zero, "0.min"))[0], [-0.5]);
}

fn growth() -> Value {
    let priors = [("a", normal(10.0, 1.0)), ("r", log_normal(0.0, 0.3)), ("m", normal(5.0, 1.0))];
    let designs: [&[f64]; 2] = [&[1.0, 2.5, 4.0, 6.5, 8.0, 9.0], &[0.5, 3.0, 4.5, 5.5, 7.0, 10.0]];
    regression("a/(1 + exp(-r*(x - m)))", "normal", &designs, &priors)
}

#[test]
fn tracks_are_decided_under_three_unbounded_priors() {
    // The height a multiplies both determinants alike, so its prior cannot change the winner.
    assert_eq!(compare(&growth()).ranking.best.as_deref(), Some("B"));
    let stretches = sweep(&growth(), "0.mean").stretches;
    assert_eq!(stretches[0].iter().map(|it| it.winner).collect::<Vec<_>>(), [Some(1)]);

    // E log abc is the sum of the log-means, and log E abc adds half of each variance.
    let priors = ["a", "b", "c"].map(|name| (name, log_normal(0.0, 0.3)));
    let product = sweep(&information(&["a*b*c", "1.2"], &priors), "0.log_mean");
    for (stretches, truth) in product.stretches.iter().zip([0.0, -0.135].map(|it| it + 1.2f64.ln()))
    {
        let (first, last) = (&stretches[0], stretches.last().unwrap());
        assert_eq!([first.winner, last.winner], [Some(1), Some(0)]);
        assert!(
            (first.to - truth).abs() < 5e-3 && (last.from - truth).abs() < 5e-3,
            "{stretches:?}"
        );
    }
}

#[test]
fn the_map_agrees_with_the_closed_form() {
    let maps = explore(&example("uniform"), &["0.min", "0.max"], None);
    let Some(Finding::Map(map)) = maps.iter().rfind(|finding| matches!(finding, Finding::Map(_)))
    else {
        panic!()
    };
    let at = |axis: usize, step: usize| {
        map.ranges[axis][0] + (map.ranges[axis][1] - map.ranges[axis][0]) * step as f64 / 32.0
    };
    let mut reversals = 0;
    for (max, row) in map.outcomes.iter().enumerate().map(|(y, row)| (at(1, y), row)) {
        for (min, outcome) in row.iter().enumerate().map(|(x, outcome)| (at(0, x), outcome)) {
            let integral = |t: f64| if t > 0.0 { t * t.ln() - t } else { 0.0 };
            let averages =
                [((integral(max) - integral(min)) / (max - min)).exp(), min.midpoint(max)];
            assert_eq!(
                outcome.winners,
                averages.map(|a| (min < max).then_some(usize::from(a < 1.95))),
                "{min} {max}"
            );
            reversals += usize::from(outcome.is_reversal());
        }
    }
    assert!(reversals > 10);
}

#[test]
fn shared_draws_cancel_what_the_designs_share() {
    let scenario = utility(&["t + 0.1", "0.9*t"], &[("t", normal(0.0, 1.0))]);
    let Finding::Repeats(Some(repeats)) =
        explore(&scenario, &[], Some(Draws { count: 25, seed: 1 })).remove(0)
    else {
        panic!()
    };
    assert!((repeats.difference - 0.1).abs() < 1e-8);
    assert!((repeats.shared.sd / 0.02 - 1.0).abs() < 0.12 && repeats.shared.wrong == Some(0.0));
    // The separate estimates have an SD of √1.81/5, so Φ(−0.37) of them are negative.
    assert!((repeats.separate.sd / 0.269 - 1.0).abs() < 0.12);
    assert!((repeats.separate.wrong.unwrap() - 0.355).abs() < 0.08);
}

fn explanation(scenario: &Value) -> Explanation {
    let request = analysis::Request {
        id: 0,
        scenario: read(scenario),
        effort: 0,
        windows: Vec::new(),
        explain: true,
    };
    let explanation =
        |finding| if let analysis::Finding::Explanation(it) = finding { Some(it) } else { None };
    analysis::Job::new(request).step().findings.into_iter().find_map(explanation).unwrap()
}

#[test]
fn the_explanation_holds_the_pieces_of_both_averages() {
    let matrix = explanation(&example("matrix"));
    let close = |got: &Option<analysis::Matrix>, diagonal: [f64; 2]| {
        let got = got.as_ref().unwrap();
        (got[0][0] - diagonal[0]).abs() + (got[1][1] - diagonal[1]).abs() + got[0][1].abs() < 1e-12
    };
    assert!(matrix.is_exact && matrix.criterion.is_empty());
    assert!(close(&matrix.written[1].designs[0].information, [1.0, 9.0]));
    assert!(close(&matrix.shown[0].designs[0].covariance, [1.0 / 9.0, 1.0]));
    assert!(close(&matrix.averaged[0].covariance, [0.2, 0.2]));

    let uniform = explanation(&example("uniform").under("A"));
    let quartile_middles = uniform.written.iter().zip([1.25, 1.75, 2.25, 2.75]);
    assert!(
        !uniform.is_exact
            && quartile_middles.map(|(point, t)| (point.theta[0].1 - t).abs()).sum::<f64>() < 1e-9
    );
    assert!(
        uniform.criterion.len() > 10
            && uniform.criterion.iter().all(|(i, c)| (i * c + 1.0).abs() < 1e-12)
    );
}

#[test]
fn a_window_that_ends_where_the_model_is_singular_costs_little_more_work() {
    let steps = |low: f64| {
        let windows = vec![None, Some([low, 3.0]), None];
        let scenario =
            read(&growth().with("/integration", json!({"method": "sobol", "nodes": 256})));
        let mut job = analysis::Job::new(analysis::Request {
            id: 0,
            scenario,
            effort: 0,
            windows,
            explain: false,
        });
        (1..).find(|_| job.step().last).unwrap()
    };
    assert!(steps(0.0) <= 2 * steps(0.3), "{} against {}", steps(0.0), steps(0.3));
}
