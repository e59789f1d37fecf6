//! Tails that no line along one axis shows. For standard normals, E exp(c·a·b) is 1/√(1 − c²) if
//! c < 1, and otherwise infinite.

use priorwise::analysis::{Score, Verdict};
use serde_json::{Value, json};

use crate::scenarios::*;

/// Under quadrature, and under Sobol points with idle axes besides.
fn under_each_rule(formula: &str) -> [Value; 2] {
    let priors = ["a", "b", "c", "d", "e", "f"].map(|name| (name, normal(0.0, 1.0)));
    let padded = format!("{formula} + 0.001*(c + d + e + f)");
    let sobol = json!({"method": "sobol", "nodes": 16384});
    [utility(&[formula], &priors[..2]), utility(&[&padded], &priors).with("/integration", sobol)]
}

#[test]
fn an_expectation_that_diverges_on_a_slant_is_unreliable() {
    for formula in ["exp(1.2*a*b)", "exp(-1.2*a*b)", "1 + 0.001*exp(a*exp(0.5*b))"] {
        for scenario in under_each_rule(formula) {
            let score = expected(&scenario);
            assert!(matches!(score, Score::Unreliable { .. }), "{formula}: {score:?}");
        }
    }
}

#[test]
fn one_that_converges_there_keeps_its_value() {
    for (formula, truth) in [("exp(0.6*a*b)", 1.25), ("exp(a + b)", 1f64.exp())] {
        let [quadrature, sobol] = under_each_rule(formula).map(|it| expected(&it));
        assert_scores(&quadrature, truth, 1e-6);
        assert_scores(&sobol, truth, 0.2);
    }
    let distant_peak = &under_each_rule("exp(6*a + 6*b - 36)")[0];
    assert_scores(&expected(distant_peak), 1.0, 1e-6);
}

#[test]
fn divergence_wholly_beyond_the_far_quantiles_is_left_out_and_said() {
    for scenario in under_each_rule("1 + 0.1*a + 1e-45*exp(3*a*b)") {
        let (comparison, checks) = analyse(&scenario);
        assert_scores(&comparison.designs[0].expected_utility, 1.0, 1e-3);
        assert!(json!([comparison, checks]).to_string().contains("left out"));
    }
}

#[test]
fn remote_trouble_on_one_axis_costs_no_accuracy() {
    let priors = [("a", normal(0.0, 1.0)), ("b", normal(0.0, 1.0))];
    let comparison = compare(&utility(&["exp(b)*(1 + 1e-30*exp(exp(0.6*a)))"], &priors));
    assert_scores(&comparison.designs[0].expected_utility, 0.5f64.exp(), 1e-6);
    assert!(comparison.notes[0].contains("left out"));
}

#[test]
fn a_gompertz_curve_with_log_normal_priors_has_a_winner() {
    let priors = [("k", log_normal(-1.75, 0.35)), ("m", log_normal(2.4, 0.25)), ("a", fixed(1.4))];
    let designs: [&[f64]; 2] = [&[6.0, 12.0, 18.0, 30.0, 48.0], &[8.0, 16.0, 24.0, 32.0, 40.0]];
    let scenario = regression("a*exp(-exp(-k*(x - m)))", "normal", &designs, &priors);
    let comparison = compare(&scenario);
    assert_eq!(comparison.ranking.verdict, Verdict::Clear);
    // From a Gauss–Legendre rule out to a normal score of 6 in any direction, and Cauchy–Binet in logarithms.
    for (design, truth) in comparison.designs.iter().zip([-7.050562, -7.404449]) {
        assert_scores(&design.expected_utility, truth, 1e-3);
    }
}
