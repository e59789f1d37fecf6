//! Where the winner flips, why the two scores differ, and how Monte Carlo scatters.

use priorwise::analysis::{
    self, Explanation,
    explore::{Draws, Finding, Job, Request, Stretch, Sweep},
};
use priorwise::report;
use serde_json::{Value, json};

use crate::scenarios::*;

fn example(name: &str) -> Value {
    let path = format!("{}/public/examples/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn job(scenario: &Value, along: &[&str], draws: Option<Draws>) -> Job {
    let along = along.iter().map(|key| key.to_string()).collect();
    Job::new(Request { id: 0, scenario: read(scenario), ranges: String::new(), along, draws })
}

fn explore(scenario: &Value, along: &[&str], draws: Option<Draws>) -> Vec<Finding> {
    let (mut job, mut findings) = (job(scenario, along, draws), Vec::new());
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

/// The last word on one slider.
pub fn sweep(scenario: &Value, key: &str) -> Sweep {
    let mut job = job(scenario, &[key], None);
    let mut sweeps = std::iter::from_fn(|| Some(job.step())).flat_map(|response| response.findings);
    let own = |finding| match finding {
        Finding::Sweep(sweep) if sweep.slider == key => Some(sweep),
        _ => None,
    };
    let first = sweeps.find_map(own).unwrap();
    match first.stretches.iter().flatten().any(|stretch| stretch.unsettled) {
        true => explore(scenario, &[key], None).into_iter().rev().find_map(own).unwrap(),
        false => first,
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
    assert_eq!(uniform.flips()[0].winners, [1, 0]);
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
    let edge = sweep(&invalid_below_zero, "0.min");
    let Stretch { to, winner, unsettled, .. } = edge.stretches[0][0];
    assert_eq!((to, winner, unsettled, edge.flips()), (-0.5, None, false, Vec::new()));
    assert!(report::flips(&read(&invalid_below_zero), &edge).contains("names no winner from"));
}

#[test]
fn the_edge_of_a_work_budget_is_not_a_flip() {
    let priors = [
        ("E0", fixed(0.0)),
        ("Em", log_normal(0.0, 0.3)),
        ("ED", log_normal(3.5, 0.7)),
        ("h", uniform(0.7, 3.0)),
    ];
    let designs: [&[f64]; 3] = [
        &[0.0, 3.0, 10.0, 30.0, 100.0],
        &[0.0, 25.0, 50.0, 75.0, 100.0],
        &[0.0, 8.0, 20.0, 45.0, 100.0],
    ];
    let scenario = regression("E0 + Em*x^h/(ED^h + x^h)", "normal", &designs, &priors);
    let found = sweep(&scenario, "2.log_mean");
    let averaged = &flips(&found)[1];
    // By Gauss rules in NumPy.
    assert!(
        averaged.len() == 2
            && (averaged[0] - 3.457).abs() < 2e-3
            && (averaged[1] - 4.521).abs() < 2e-3,
        "{:?}",
        found.stretches
    );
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

fn arithmetic(scenario: &Value) -> (String, String) {
    let (comparison, explanation, scenario) =
        (&compare(scenario), &explanation(scenario), &read(scenario));
    let working = report::Arithmetic { scenario, comparison, explanation, design: 0 };
    let steps = [working.expected_utility(), working.at_expected_information()].concat();
    let lines = steps.into_iter().flat_map(|step| step.lines).map(|(_, line)| line);
    (report::why(scenario, comparison, explanation), lines.collect())
}

#[test]
fn an_infinite_gap_is_the_widest_and_no_information_is_written_as_zero() {
    let prior = [("t", discrete(&[0.0, 1.0], &[1.0, 1.0]))];
    let (why, markup) = arithmetic(&information(&["20*t", "3 + t"], &prior));
    assert!(why.contains("flatters A most, from −∞"), "{why}");
    assert!(markup.contains("<mn>0.5</mn><mo>×</mo><mn>0</mn>") && !markup.contains("<mi>I</mi>"));
}

#[test]
fn a_printed_matrix_keeps_the_sign_of_its_determinant() {
    // To four digits this is 1 × 1 − 1.001², which is negative.
    let design = json!({"information": [[1.00049, 1.000501], [1.000501, 1.00052]]});
    let model = json!({"kind": "information"});
    let (_, markup) = arithmetic(&scenario(model, &[("t", fixed(1.0))], vec![design]));
    assert!(markup.contains("1.00049") && markup.contains("1.000501"), "{markup}");
}

#[test]
fn two_flips_between_neighbouring_samples_are_found() {
    // E (t − 2.0123)² is (m − 2.0123)² + 0.25, so B wins only within 0.01 of that mean.
    let scenario = utility(&["(t - 2.0123)^2", "0.2501"], &[("t", normal(2.2, 0.5))]);
    assert_eq!(flips(&sweep(&scenario, "0.mean"))[0], [2.0023, 2.0223]);
}
