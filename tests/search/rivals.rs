//! Simple means must not beat the search: the user's own designs, a factorial, or an exchange.

use serde_json::{Value, json};

use crate::{scenarios::*, *};

#[test]
fn rows_beyond_the_range_of_f64_do_not_shrink_the_region() {
    // With half the weight at each of x and x + d, log det M is 2 ln(d/2) + 2b(2x + d), and the mean
    // of |b| is 4.75. The end of the range at which the rows are largest is 100 either way.
    for (range, rates) in [([0.0, 100.0], [0.5, 9.0]), ([100.0, 200.0], [-9.0, -0.5])] {
        let priors = [("a", fixed(1.0)), ("b", uniform(rates[0], rates[1]))];
        let found = optimum(&model("a*exp(b*x)", &[("x", range[0], range[1])], &priors));
        let two_points = 2.0 * (0.5f64 / 4.75).ln() - 2.0 + 200.0 * (rates[0] + rates[1]);
        assert!(value(&found) > two_points - 1e-4 && found.efficiency_bound > 0.999, "{found:?}");
    }
}

#[test]
fn under_e_a_node_that_gives_no_information_only_scores_zero() {
    // With x balanced, the smallest eigenvalue is t² exp(−2kt). That underflows for the fast rate,
    // and for the slow one it is largest at t = 2.
    let priors = [("k", discrete(&[0.5, 900.0], &[1.0, 1.0])), ("a", fixed(1.0))];
    let scenario = model("exp(-k*t) + 100*a*x", &[("t", 1.0, 9.0), ("x", -1.0, 1.0)], &priors);
    let found = optimum(&scenario.under("E"));
    assert!((value(&found) - 2.0 * (-2f64).exp()).abs() < 1e-5 && found.efficiency_bound > 0.999);
}

/// A line with a spike at x = 0.7123, too narrow for any grid to find.
fn needle() -> Value {
    linear("a + b*(x + 9*max(0, 1 - 10^7*abs(x - 0.7123)))", 0.0, 1.0)
}

#[test]
fn no_answer_is_worse_than_a_permitted_design_that_the_user_listed() {
    let listed = json!([
        {"name": "unfinished", "points": [[""], [1, 2]]},
        {"name": "mine", "points": [[0], [0.7123], [0]], "runs": [1, 2, 1]},
    ]);
    // det M is the variance of the bracket, which is 0 or 9.7123.
    let best = 2.0 * (9.7123f64 / 2.0).ln();
    let locked = json!({"runs": 4, "locked": {"points": [[0]], "runs": [2]}});
    for search in
        [json!({}), json!({"runs": 4}), json!({"runs": 8, "groups": 4, "equal_runs": true}), locked]
    {
        let scenario = needle().with("/search", search);
        let found = optimum(&scenario.clone().with("/designs", listed.clone()));
        assert_permitted(&scenario, &found.found.design);
        assert!((value(&found) - best).abs() < 1e-6, "{scenario}: {found:?}");
        assert!(value(&optimum(&scenario)) < best - 1.0, "the search finds the spike unaided");
    }
}

#[test]
fn a_listed_design_that_is_not_permitted_is_never_the_answer() {
    let listed = json!([{"name": "mine", "points": [[0], [0.7123]], "runs": [2, 2]}]);
    let locked = json!({"runs": 4, "locked": {"points": [[1]], "runs": [1]}});
    for search in [json!({"runs": 5}), json!({"constraints": ["x <= 0.7"]}), locked] {
        let scenario = needle().with("/search", search).with("/designs", listed.clone());
        let found = optimum(&scenario);
        assert_permitted(&scenario, &found.found.design);
        assert!(value(&found) < 0.0, "{scenario}");
    }
}

/// The expected utilities of designs, each a list of single runs.
fn utilities(scenario: &Value, designs: &[Vec<Vec<f64>>]) -> Vec<f64> {
    let named =
        |(i, points): (usize, &Vec<Vec<f64>>)| json!({"name": i.to_string(), "points": points});
    let scores = designs.chunks(20).flat_map(|designs| {
        let listed =
            scenario.clone().with("/designs", designs.iter().enumerate().map(named).collect());
        compare(&listed).designs.into_iter().map(|it| it.expected_utility.value())
    });
    scores.map(|value| value.unwrap_or(f64::NEG_INFINITY)).collect()
}

fn single_runs(design: &Design) -> Vec<Vec<f64>> {
    let groups = points(design).into_iter().zip(numbers(design.runs.as_ref().unwrap()));
    groups.flat_map(|(point, runs)| vec![point; runs as usize]).collect()
}

/// The same nodes for every design, so that their differences are accurate.
fn on_fixed_nodes(scenario: Value) -> Value {
    scenario.with("/integration", json!({"method": "sobol", "nodes": 16384}))
}

#[test]
fn a_half_fraction_does_not_beat_the_search() {
    let factors = ["u", "v", "w", "x", "y", "z"].map(|name| (name, -1.0, 1.0));
    let priors = ["a", "b", "c", "d", "e", "f", "g"].map(|name| (name, normal(0.0, 0.7)));
    let scenario = model("a + b*u + c*v + d*w + e*x + f*y + g*z", &factors, &priors)
        .with("/model/family", json!("binomial"))
        .with("/model/link", json!("logit"))
        .with("/search", json!({"runs": 32}));
    let corner =
        |run: u32| (0..6).map(|bit| if run >> bit & 1 == 1 { 1.0 } else { -1.0 }).collect();
    let fraction = (0..64u32).filter(|run| run.count_ones() % 2 == 1).map(corner).collect();
    let found = single_runs(&optimum(&scenario).found.design);
    let scores = utilities(&on_fixed_nodes(scenario), &[found, fraction]);
    assert!(scores[0] > scores[1] - 2e-3, "{scores:?}");
}

#[test]
fn moving_one_run_does_not_beat_the_search_across_a_kink() {
    let lag = [("a", fixed(1.0)), ("k", log_normal(-1.0, 0.3)), ("lag", uniform(0.2, 2.0))];
    let stick = [("a", fixed(1.0)), ("b", fixed(1.0)), ("c", uniform(2.0, 7.0))];
    let cases = [("a*(1 - exp(-k*max(x - lag, 0)))", lag, 7), ("a + b*max(x - c, 0)", stick, 10)];
    for (formula, priors, runs) in cases {
        let scenario =
            model(formula, &[("x", 0.0, 10.0)], &priors).with("/search", json!({"runs": runs}));
        let found = single_runs(&optimum(&scenario).found.design);
        let mut designs = vec![found.clone()];
        for (run, own) in found.iter().enumerate() {
            let nearby = [-0.2, -0.05, 0.05, 0.2].map(|step| (own[0] + step).clamp(0.0, 10.0));
            for x in (0..=10).map(f64::from).chain(nearby) {
                designs.push([&found[..run], &[vec![x]], &found[run + 1..]].concat());
            }
        }
        let scores = utilities(&on_fixed_nodes(scenario), &designs);
        assert!(scores.iter().all(|score| *score < scores[0] + 2e-3), "{formula}: {scores:?}");
    }
}
