//! Requests that have no best design, or whose best design needs a word of warning.

use priorwise::{
    analysis::Score,
    report,
    search::{Answer, Question},
};
use serde_json::{Value, json};

use crate::{scenarios::*, *};

fn refusal(scenario: &Value) -> String {
    match job(scenario, 0, Question::Optimum { plot: false }).finish(|_| {}) {
        Answer::Refused(faults) => faults[0].to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn impossible_requests_name_the_conflict() {
    let locked = json!({"points": [[0], [0.1]], "runs": [1, 1]});
    let cases = [
        (json!({"runs": 2}), "search.runs: 3 parameters need"),
        (json!({"runs": 2.5}), "search.runs: must be a whole"),
        (json!({"groups": 2}), "search.groups: 3 parameters need"),
        (json!({"runs": 10, "groups": 3, "equal_runs": true}), "search.equal_runs: 10 runs cannot"),
        (json!({"runs": 10, "min_runs": 4}), "search.min_runs: 3 parameters need"),
        (json!({"runs": 6, "min_spacing": 0.5}), "search.min_spacing: only 5 runs fit"),
        (
            json!({"runs": 4, "min_spacing": 0.2, "locked": locked}),
            "search.min_spacing: the locked runs",
        ),
        (json!({"runs": 1, "locked": locked}), "search.locked: the locked groups need 2"),
        (json!({"locked": locked}), "search.runs: a design with locked runs"),
        (json!({"constraints": ["x > 0.5", "x < 0"]}), "search.constraints[1]: no point"),
        (json!({"constraints": ["a < 1"]}), "search.constraints[0]: unknown name"),
        (json!({"constraints": ["x = 1"]}), "search.constraints[0]: write an inequality"),
        (json!({"constraints": vec!["x < 1"; 1001]}), "search.constraints: past the limit"),
    ];
    for (search, words) in cases {
        let scenario = linear(QUADRATIC, -1.0, 1.0).with("/search", search);
        let answer = job(&scenario, 0, Question::Optimum { plot: false }).finish(|_| {});
        assert!(
            matches!(&answer, Answer::Refused(faults) if faults[0].to_string().starts_with(words)),
            "{answer:?}"
        );
        // Scoring does not read the key.
        assert!(
            expected(
                &scenario.with("/designs", json!([{"name": "A", "points": [[-1], [0], [1]]}]))
            )
            .value()
            .is_some()
        );
    }
}

#[test]
fn a_model_that_no_design_can_fit_says_so() {
    let found = optimum(&linear("a*b*x", -1.0, 1.0));
    assert!(matches!(found.found.expected_utility, Score::Singular { .. }));
    assert!(found.efficiency_bound == 0.0 && found.notes[0].starts_with("No design has a finite"));
}

#[test]
fn an_expectation_that_no_design_has_is_given_up_early() {
    // Each variance grows like exp(2r|x − m|), and a log-normal r has no such moment.
    let priors = [("a", normal(10.0, 1.0)), ("r", log_normal(0.0, 1.0)), ("m", normal(5.0, 1.0))];
    let scenario = model("a/(1 + exp(-r*(x - m)))", &[("x", 0.0, 10.0)], &priors).under("A");
    let mut steps = 0;
    let answer = job(&scenario, 0, Question::Optimum { plot: false }).finish(|_| steps += 1);
    let Answer::Optimum(optimum) = answer else { panic!("{answer:?}") };
    assert!(optimum.found.expected_utility.value().is_none() && optimum.efficiency_bound == 0.0);
    // Work is counted, so this repeats. The finest rules would take over 2,000 steps.
    assert!(steps < 700, "{steps}");
}

/// A logistic curve in log dose, which is certainly 0 at a dose of 0.
fn with_six_controls(runs: u32) -> Value {
    let priors = [("e", fixed(10.0)), ("s", fixed(2.0))];
    model("s*log(x/e)", &[("x", 0.0, 300.0)], &priors)
        .with("/model/family", json!("binomial"))
        .with("/model/link", json!("logit"))
        .with("/search", json!({"runs": runs, "locked": {"points": [[0]], "runs": [6]}}))
}

#[test]
fn locked_runs_that_leave_too_little_room_are_refused_with_the_cause() {
    let cause = refusal(&with_six_controls(7));
    assert!(
        cause.starts_with("search.runs: estimating the parameters takes 2 distinct points besides")
    );
    assert!(cause.ends_with("runs at x = 0 give no information. Allow at least 8 runs"), "{cause}");
    let capped = with_six_controls(20).with("/search/groups", json!(2));
    assert!(refusal(&capped).ends_with("Allow at least 3 groups"));
}

#[test]
fn with_locked_runs_efficiency_is_against_designs_that_have_them() {
    // The two free runs are the best design for their quarter of the whole.
    let found = optimum(&with_six_controls(8));
    assert!(found.efficiency_bound > 0.999 && found.weighted.unwrap().efficiency > 0.9999);
    assert!((found.unconstrained.unwrap().efficiency - 0.25).abs() < 1e-4);

    // With half the runs at 0.5, det M is the variance of x. A weight w at 1, and the rest at −1,
    // makes that 5/8 − (2w − 1/4)², which is best at w = 1/8.
    let search = json!({"runs": 6, "locked": {"points": [[0.5]], "runs": [3]}});
    let found = optimum(&linear("a + b*x", -1.0, 1.0).with("/search", search));
    // Three free runs can have w = 1/6.
    let efficiency = ((0.625 - 1.0 / 144.0) / 0.625f64).sqrt();
    assert!((found.weighted.unwrap().efficiency - efficiency).abs() < 1e-5);
    assert!((efficiency - 1e-3..=efficiency).contains(&found.efficiency_bound));
}

fn oral_dose_with_a_cv() -> Value {
    let priors = [("ka", uniform(1.0, 2.0)), ("ke", uniform(0.08, 0.15)), ("V", fixed(30.0))];
    model("100*ka/(V*(ka - ke))*(exp(-ke*t) - exp(-ka*t))", &[("t", 0.0, 24.0)], &priors)
        .with("/model/sd", json!("0.15*mean"))
}

fn response(scenario: Value, family: &str, link: &str) -> Value {
    scenario.with("/model/family", json!(family)).with("/model/link", json!(link))
}

#[test]
fn unlimited_precision_is_named_and_each_fix_ends_it() {
    let (ones, x) = ([("a", fixed(1.0)), ("b", fixed(1.0))], [("x", 0.0, 10.0)]);
    let two_substrates = model("a*x*y/((b + x)*(1 + y))", &[x[0], ("y", 0.0, 10.0)], &ones);
    let power =
        response(model("a*x^b", &x, &ones), "gamma", "identity").with("/model/shape", json!(3));
    let cases = [
        (
            oral_dose_with_a_cv().with("/search", json!({"runs": 12})),
            "mean nears 0, which it does at t = 0.",
            2,
        ),
        (two_substrates.with("/model/sd", json!("0.1*mean")), "mean nears 0", 2),
        (response(model("4*a - b*x", &x, &ones), "poisson", "identity"), "at x = 4.", 1),
        (power, "at x = 0.", 1),
        (model("a + b*log(x)", &x, &ones), "unlimited information as x nears 0.", 1),
    ];
    for (scenario, cause, fixes) in cases {
        let found = optimum(&scenario);
        let warning = found.warning.as_ref().unwrap_or_else(|| panic!("{scenario}"));
        assert!(warning.cause.contains(cause) && warning.fixes.len() == fixes, "{warning:?}");
        assert_eq!(found.efficiency_bound, 0.0);
        assert!(
            points(&found.found.design)
                .concat()
                .iter()
                .all(|x| *x == 0.0 && fixes == 1 || *x > 0.01)
        );
        for fix in &warning.fixes {
            let fixed = optimum(&scenario.clone().with("/model", json!(fix.model)));
            assert!(fixed.warning.is_none() && fixed.efficiency_bound > 0.95, "{}", fix.label);
        }
    }
}

#[test]
fn an_sd_that_vanishes_harmlessly_gets_no_warning() {
    let kept_away = oral_dose_with_a_cv().with("/search", json!({"constraints": ["t >= 0.25"]}));
    let priors = [("e", log_normal(2.0, 1.5)), ("s", fixed(4.0))];
    let doses = response(model("s*log(x/e)", &[("x", 0.0, 300.0)], &priors), "binomial", "logit");
    for scenario in [kept_away, doses] {
        let found = optimum(&scenario);
        assert!(found.warning.is_none() && found.efficiency_bound > 0.99, "{scenario}");
        // A design that leans on the SD is no benchmark either.
        assert!(found.unconstrained.is_none());
    }
}

#[test]
fn a_tiny_sd_at_the_end_of_a_range_is_a_caution() {
    let decay = model("a*exp(-k*t)", &[("t", 0.0, 240.0)], &[("a", fixed(1.0)), ("k", fixed(0.2))]);
    let found = optimum(&decay.with("/model/sd", json!("0.1*mean")));
    // On the log scale this is a straight line, so the best design is at the two ends.
    assert!(points(&found.found.design) == [[0.0], [240.0]] && found.efficiency_bound > 0.999);
    let warning = found.warning.unwrap();
    assert!(warning.cause.ends_with("at t = 240.") && warning.fixes.len() == 2, "{warning:?}");
}

#[test]
fn the_search_names_its_aim_and_what_that_leaves_out() {
    let priors = [("v", fixed(1.0)), ("k", fixed(2.0)), ("j", fixed(3.0))];
    let inhibition = model("v*x/(k*(1 + y/j) + x)", &[("x", 0.0, 20.0), ("y", 0.0, 9.0)], &priors);
    let words = |scenario: &Value| report::optimum::sentences(&optimum(scenario))[1].clone();
    assert!(words(&inhibition).ends_with("The aim is to estimate v, k and j, by criterion D."));
    let targets = json!([{"formula": "v", "label": "the top rate"}, {"formula": "v/k"}]);
    let words = words(&inhibition.with("/criterion", json!({"kind": "A", "targets": targets})));
    assert!(words.contains("the top rate and v/k, by criterion A. That leaves out j,"), "{words}");
}
