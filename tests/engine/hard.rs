//! Input that is ordinary to a user and hard for floating point. Answers are closed forms.

use std::f64::consts::{E, PI};

use priorwise::analysis::{Rule, Score, Verdict};
use serde_json::{Value, json};
use statrs::{
    distribution::{ContinuousCDF, Normal},
    function::gamma::digamma,
};

use crate::scenarios::*;

fn of_t(formula: &str, prior: Value) -> Value {
    information(&[formula], &[("t", prior)])
}

fn tail(z: f64) -> f64 {
    Normal::standard().cdf(-z)
}

fn sampled(scenario: Value) -> Value {
    scenario.with("/integration", json!({"method": "monte_carlo", "nodes": 1000}))
}

#[test]
fn integrable_singularities_are_finite() {
    let root_two = 2f64.sqrt();
    assert_scores(&expected(&of_t("sqrt(t)", uniform(0.0, 1.0)).under("A")), -2.0, 1e-6);
    assert_scores(&expected(&of_t("sqrt(1 - t)", uniform(0.0, 1.0)).under("A")), -2.0, 1e-6);
    assert_scores(&expected(&of_t("t^0.9", uniform(0.0, 1.0)).under("A")), -10.0, 1e-6);
    assert_scores(
        &expected(&of_t("sqrt(abs(t))", uniform(-1.0, 2.0)).under("A")),
        -(2.0 + 2.0 * root_two) / 3.0,
        1e-6,
    );
    assert_scores(&expected(&of_t("t", gamma(1.5, 2.0)).under("A")), -4.0, 1e-6);
    assert_scores(&expected(&of_t("t", gamma(0.05, 1.0))), digamma(0.05), 1e-6);
}

#[test]
fn expectations_that_do_not_exist_are_unreliable() {
    let square = [("a", uniform(-1.0, 1.0)), ("b", uniform(-1.0, 1.0))];
    for scenario in [
        of_t("t^2", uniform(-1.0, 2.0)).under("A"),
        of_t("t^2", normal(4.0, 1.0)).under("A"),
        of_t("abs(t)", uniform(-1.0, 2.0)).under("A"),
        of_t("1 - t", uniform(0.0, 1.0)).under("A"),
        of_t("t", gamma(1.0, 2.0)).under("A"),
        sampled(of_t("t", uniform(0.0, 1.0)).under("A")),
        utility(&["exp(t)"], &[("t", log_normal(0.0, 1.0))]),
        utility(&["1/t"], &[("t", uniform(-1.0, 1.0))]),
        utility(&["1/(a^2 + b^2)"], &square),
    ] {
        assert!(matches!(expected(&scenario), Score::Unreliable { .. }), "{scenario}");
    }
}

#[test]
fn one_average_can_exist_without_the_other() {
    let jeffreys = of_t("1/(t*(1 - t))", json!({"kind": "beta", "alpha": 0.5, "beta": 0.5}));
    let design = compare(&jeffreys).designs.remove(0);
    assert_scores(&design.expected_utility, 16f64.ln(), 1e-6);
    assert!(matches!(design.at_expected_information, Some(Score::Unreliable { .. })));
}

#[test]
fn heavy_tails_are_followed() {
    let design = compare(&of_t("t^2", log_normal(0.0, 3.0))).designs.remove(0);
    assert_scores(&design.at_expected_information.unwrap(), 18.0, 1e-6);
    assert_scores(
        &expected(&utility(&["exp(t^2/4)"], &[("t", normal(0.0, 1.0))])),
        2f64.sqrt(),
        1e-6,
    );
}

#[test]
fn a_tail_that_matters_only_off_centre_is_never_scored_short() {
    // E exp(b z) = exp(b²/2), so nearly all of the mean comes from large b and z beyond 6.
    let (steps, priors) = (100_000, [("b", uniform(0.0, 9.0)), ("z", normal(0.0, 1.0))]);
    let middles = (0..steps).map(|k| 9.0 * (f64::from(k) + 0.5) / f64::from(steps));
    let truth = middles.map(|b| (b * b / 2.0).exp()).sum::<f64>() / f64::from(steps);
    let scenario = utility(&["exp(b*z)"], &priors);
    assert!((expected(&scenario).value().unwrap() / truth - 1.0).abs() < 1e-5);
    for method in ["quadrature", "sobol", "monte_carlo"] {
        let score = expected(
            &scenario.clone().with("/integration", json!({"method": method, "nodes": 600})),
        );
        assert!(
            score.estimate().is_none_or(|it| (it.value - truth).abs() <= it.error),
            "{method}: {score:?}"
        );
    }
}

#[test]
fn sobol_points_do_not_take_over_a_tail_that_they_cannot_reach() {
    // The slanting kink exhausts quadrature, and the mean, ⅓ · exp(32), lies about z = 8.
    let priors = [
        ("a", uniform(0.0, 1.0)),
        ("b", uniform(0.0, 1.0)),
        ("c", uniform(0.0, 1.0)),
        ("z", normal(0.0, 1.0)),
    ];
    let score = expected(&utility(&["abs(a - b)*2*c*exp(8*z)"], &priors));
    assert_scores(&score, 32f64.exp() / 3.0, 1e-2);
}

#[test]
fn kinks_and_narrow_peaks_are_found() {
    let unit = |names: &[&'static str]| {
        names.iter().map(|name| (*name, uniform(0.0, 1.0))).collect::<Vec<_>>()
    };
    assert_scores(&expected(&utility(&["abs(a - b)"], &unit(&["a", "b"]))), 1.0 / 3.0, 1e-6);
    assert_scores(
        &expected(&utility(&["exp(-1e6*(a - 0.3)^2)"], &unit(&["a"]))),
        (PI / 1e6).sqrt(),
        1e-6,
    );
    let slanting = compare(&utility(&["max(a, b, c, d)"], &unit(&["a", "b", "c", "d"])));
    assert_scores(&slanting.designs[0].expected_utility, 0.8, 1e-5);
    assert_eq!(slanting.integration.rule, Rule::Sobol);
}

#[test]
fn small_invalid_regions_are_found_and_measured() {
    let cube: Vec<_> = ["a", "b", "c", "d", "e"].map(|name| (name, uniform(0.0, 1.0))).into();
    for (scenario, mass) in [
        (of_t("t", normal(5.5, 1.0)), tail(5.5)),
        (sampled(of_t("t", normal(4.5, 1.0))), tail(4.5)),
        (of_t("9 - t^2", normal(0.0, 1.0)), 2.0 * tail(3.0)),
        (of_t("t", uniform(-1e-5, 1.0)), 1e-5),
        (of_t("t^2 - 1e-8", uniform(-1.0, 2.0)), 2e-4 / 3.0),
        (sampled(of_t("t", discrete(&[1.0, -1.0, 2.0], &[1.0, 2e-6, 1.0]))), 1e-6),
        (information(&["a + b + c - 0.01"], &cube[..3]), 1e-6 / 6.0),
        (information(&["a + b + c + d + e - 0.3"], &cube), 0.3f64.powi(5) / 120.0),
        // The derivative is finite, but the model is not defined.
        (
            regression(
                "log(a) + b*x",
                "normal",
                &[&[0.0, 1.0]],
                &[("a", uniform(-1.0, 3.0)), ("b", fixed(1.0))],
            ),
            0.25,
        ),
    ] {
        let score = expected(&scenario);
        let is_right = matches!(score, Score::Undefined { prior_mass } if (prior_mass / mass - 1.0).abs() < 0.05);
        assert!(is_right, "{score:?}, wanted {mass}: {scenario}");
    }
}

#[test]
fn trouble_beyond_the_far_quantile_is_left_out_with_a_note() {
    let comparison = compare(&of_t("t", normal(7.0, 1.0)));
    // The series of E log(7 + Z) in the normal moments.
    let series = (1..=8).map(|k| {
        (1..k).map(|j| f64::from(2 * j + 1)).product::<f64>() / (2.0 * f64::from(k) * 49f64.powi(k))
    });
    assert!(
        (comparison.designs[0].expected_utility.value().unwrap() - 7f64.ln() + series.sum::<f64>())
            .abs()
            < 1e-7
    );
    assert!(comparison.notes[0].contains("left out"));
    assert!(compare(&of_t("t^2 + 1", normal(7.0, 1.0))).notes.is_empty());
    let constant = compare(&utility(&["2 + 1e-30*exp(t^2)"], &[("t", normal(0.0, 1.0))]));
    assert_scores(&constant.designs[0].expected_utility, 2.0, 1e-6);
    assert!(constant.notes[0].contains("left out"));
}

#[test]
fn rounding_does_not_hide_a_singular_design() {
    let both = [("a", uniform(1.0, 2.0)), ("b", uniform(1.0, 2.0))];
    let one_factor = |formula| regression(formula, "normal", &[&[0.3, 0.7, 1.1]], &both);
    let factors = json!([{"name": "x", "min": 0, "max": 3}, {"name": "y", "min": 0, "max": 3}]);
    let collinear = one_factor("a*x + b*y").with("/model/factors", factors);
    for scenario in [
        one_factor("a*x/(a*b)"),
        one_factor("exp(a*x)*exp(b*x)"),
        one_factor("a*log(x) + b*log10(x^2)"),
        collinear.with("/designs/0/points", json!([[0.1, 0.3], [0.2, 0.6], [0.7, 2.1]])),
        of_t("1", fixed(1.0)).with("/designs/0/information", json!([[0.1, 0.3], [0.3, 0.9]])),
    ] {
        let design = compare(&scenario).designs.remove(0);
        let singular = Score::Singular { prior_mass: 1.0 };
        assert_eq!(
            [design.expected_utility, design.at_expected_information.unwrap()],
            [singular.clone(), singular],
            "{scenario}"
        );
    }
}

#[test]
fn polynomials_in_calendar_years_keep_their_digits() {
    let years = [2000.0, 2004.0, 2008.0, 2012.0, 2016.0, 2020.0];
    let gaps = (0..6).flat_map(|j| (0..j).map(move |i| years[j] - years[i]));
    let vandermonde = gaps.map(|gap: f64| 2.0 * gap.ln()).sum::<f64>() - 6.0 * 6f64.ln();
    let mut priors: Vec<_> = ["a", "b", "c", "d", "e", "f"].map(|name| (name, fixed(0.0))).into();
    priors[0].1 = uniform(0.0, 1.0);
    let quintic = |response| {
        compare(&regression(
            "a + b*x + c*x^2 + d*x^3 + e*x^4 + f*x^5",
            response,
            &[&years],
            &priors,
        ))
    };
    assert_scores(&quintic("normal").designs[0].expected_utility, vandermonde, 1e-12);
    // Every run of the Poisson model has weight exp(a).
    let counts = quintic("poisson log").designs.remove(0);
    assert_scores(&counts.expected_utility, vandermonde + 3.0, 1e-6);
    assert_scores(
        &counts.at_expected_information.unwrap(),
        vandermonde + 6.0 * (E - 1.0).ln(),
        1e-6,
    );
}

#[test]
fn an_average_of_nearly_collinear_information_keeps_its_digits() {
    // With K tiny, V and c are told apart only by K/x. Doubling V doubles one column.
    let scores = |v: f64| {
        let priors = [
            ("V", discrete(&[v, 1.000001 * v], &[1.0, 1.0])),
            ("K", fixed(1e-18)),
            ("c", fixed(0.0)),
        ];
        compare(&regression("V*x/(K + x) + c", "normal", &[&[1.0, 2.0, 4.0]], &priors))
            .designs
            .remove(0)
    };
    let (once, twice) = (scores(1.0), scores(2.0));
    // As K tends to 0 the determinant is V K² times the Vandermonde determinant of 1/x.
    let determinant = 1e-36 * (0.5 * 0.75 * 0.25f64);
    assert_scores(
        &once.expected_utility,
        2.0 * determinant.ln() - 27f64.ln() + 1.000001f64.ln(),
        1e-9,
    );
    let averaged =
        [once, twice].map(|design| design.at_expected_information.unwrap().value().unwrap());
    assert!((averaged[1] - averaged[0] - 4f64.ln()).abs() < 1e-6);
}

#[test]
fn information_outside_the_range_of_f64_is_ordinary() {
    let design = compare(&of_t("exp(t)", uniform(1000.0, 1001.0))).designs.remove(0);
    assert_scores(&design.expected_utility, 1000.5, 1e-9);
    assert_scores(&design.at_expected_information.unwrap(), 1000.0 + (E - 1.0).ln(), 1e-9);
}

#[test]
fn a_saturated_sigmoid_is_regular() {
    // With u = (k/x)^h tiny at the three doses, the determinant tends to that of the rows
    // [1, u·h/k, u·log(k/x)], of which the largest dose's is [1, 0, 0].
    let (h, doses) = (12.0, [0.0, 100.0, 1000.0, 10000.0]);
    let priors = [("e0", fixed(0.0)), ("m", fixed(1.0)), ("k", fixed(1.0)), ("h", fixed(h))];
    let determinant = h * 100f64.powf(-h) * 1000f64.powf(-h) * 10f64.ln();
    for formula in
        ["e0 + m*x^h/(x^h + k^h)", "e0 + m/(1 + (k/x)^h)", "e0 + m*logistic(h*(log(x) - log(k)))"]
    {
        let value = expected(&regression(formula, "normal", &[&doses], &priors)).value().unwrap();
        assert!((value - 2.0 * determinant.ln() + 4.0 * 4f64.ln()).abs() < 1e-9, "{formula}");
    }
}

#[test]
fn a_plateau_is_regular_however_flat() {
    // The rows are [1, u, −x·u] with u = exp(−5000x), so the determinant tends to u(1)·u(2).
    let priors = [("c", fixed(0.0)), ("a", fixed(1.0)), ("k", fixed(5000.0))];
    let scenario = regression("c + a*exp(-k*x)", "normal", &[&[1.0, 2.0, 3.0]], &priors);
    for runs in [[1f64, 1.0, 1.0], [20.0, 5.0, 1.0], [1.0, 5.0, 20.0]] {
        let shares: f64 = runs.iter().map(|n| (n / runs.iter().sum::<f64>()).ln()).sum();
        let score = expected(&scenario.clone().with("/designs/0/runs", json!(runs)));
        assert_scores(&score, shares - 30_000.0, 1e-9);
    }
}

#[test]
fn a_probability_typed_in_full_matches_its_link() {
    let priors = [("a", uniform(-1.0, 1.0)), ("b", uniform(20.0, 60.0))];
    let score =
        |formula, response| expected(&regression(formula, response, &[&[-1.0, 0.0, 1.0]], &priors));
    for (typed, link) in
        [("1/(1 + exp(-b*(x - a)))", "binomial logit"), ("pnorm(b*(x - a))", "binomial probit")]
    {
        let (typed, linked) = (score(typed, "binomial"), score("b*(x - a)", link));
        let (typed, linked) = (typed.estimate().unwrap(), linked.estimate().unwrap());
        assert!((typed.value - linked.value).abs() <= typed.error + linked.error, "{link}");
    }
}

#[test]
fn nearly_equal_rates_are_regular() {
    // As the rates meet, the determinant falls like the fourth power of their gap.
    let score = |gap: f64| {
        let priors = [("ka", fixed(0.5 + gap)), ("ke", fixed(0.5)), ("s", fixed(1.0))];
        expected(&regression("s*(exp(-ke*x) - exp(-ka*x))", "normal", &[&[1.0, 2.0, 5.0]], &priors))
            .value()
            .unwrap()
    };
    assert!((score(2f64.powi(-24)) - score(2f64.powi(-27)) - 8.0 * 8f64.ln()).abs() < 1e-5);
}

#[test]
fn tiny_units_do_not_make_a_tie() {
    let comparison =
        compare(&information(&["1e-20*t", "2e-20*t"], &[("t", uniform(1.0, 2.0))]).under("E"));
    assert_eq!(
        (comparison.ranking.verdict, comparison.ranking.best.as_deref()),
        (Verdict::Clear, Some("B"))
    );
}

#[test]
fn a_parameter_that_does_not_matter_has_no_axis() {
    let priors = [("a", normal(0.0, 1.0)), ("b", normal(0.0, 1.0))];
    let line = compare(&regression("a + b*x", "normal", &[&[-1.0, 1.0]], &priors));
    assert_eq!((line.integration.rule, line.integration.nodes), (Rule::ExactSum, 1));
}

#[test]
fn a_target_can_be_estimated_where_its_parts_cannot() {
    let priors = [("a", uniform(1.0, 3.0)), ("b", uniform(0.1, 0.7)), ("c", fixed(0.0))];
    let scenario = regression("a*b*x + c", "normal", &[&[0.0, 0.5, 1.0]], &priors);
    let slope = scenario.with("/criterion", json!({"kind": "A", "targets": [{"formula": "a*b"}]}));
    // The variance of a slope is the reciprocal of the variance of x.
    assert_scores(&expected(&slope), -6.0, 1e-9);
}

#[test]
fn a_narrow_ridge_of_information_is_not_missed() {
    use priorwise::number::normal::{cdf, density};
    // Each dose informs only where its predictor is within a few units of zero.
    for (sd, slope, doses) in [
        (300.0, 100.0, [-9.0, -3.0, 0.0, 5.0]),
        (100.0, 40.0, [-8.3, -1.0, 0.4, 6.1]),
        (300.0, 100.0, [-8.0, -3.0, 0.0, 4.0]),
    ] {
        let mean_weight = |x: f64| {
            let weight = |eta: f64| density(eta).powi(2) / (cdf(eta) * cdf(-eta));
            let term = |eta: f64| weight(eta) * density((eta - slope * x) / sd) / sd;
            (-120..=120).map(|k| 0.1 * term(0.1 * f64::from(k))).sum::<f64>()
        };
        let moment =
            |power| doses.iter().map(|x| mean_weight(*x) * x.powi(power) / 4.0).sum::<f64>();
        let priors = [("a", normal(0.0, sd)), ("b", fixed(slope))];
        let scenario = regression("a + b*x", "binomial probit", &[&doses], &priors);
        let averaged = compare(&scenario).designs.remove(0).at_expected_information.unwrap();
        assert_scores(&averaged, (moment(0) * moment(2) - moment(1).powi(2)).ln(), 1e-5);
        assert_scores(&expected(&scenario.under("trace")), moment(0) + moment(2), 1e-5);
    }
}

#[test]
fn a_curve_above_a_floor_keeps_its_distance_from_one() {
    let priors = [("a", normal(0.0, 0.5)), ("b", uniform(2.0, 5.0)), ("c", uniform(0.02, 0.2))];
    let score = |formula| compare(&regression(formula, "binomial", &[&[-3.0, 0.0, 4.0]], &priors));
    for (typed, from_the_top) in [
        ("c + (1 - c)*pnorm(b*(x - a))", "1 - (1 - c)*pnorm(-b*(x - a))"),
        ("(1 - c)/(1 + exp(-4*b*(x - a))) + c", "1 - (1 - c)/(1 + exp(4*b*(x - a)))"),
    ] {
        let truth = score(from_the_top).designs[0].expected_utility.estimate().unwrap();
        let typed = score(typed).designs[0].expected_utility.estimate().unwrap();
        assert!((typed.value - truth.value).abs() <= typed.error + truth.error, "{from_the_top}");
        assert!(typed.error < 2e-6 * typed.value.abs(), "{typed:?}");
    }
}

#[test]
fn a_narrow_ridge_that_runs_at_a_slant_is_not_missed() {
    use priorwise::number::normal::{cdf, density};
    for sd in [200.0, 500.0] {
        let weight = |eta: f64| density(eta).powi(2) / (cdf(eta) * cdf(-eta));
        let term = |eta: f64| weight(eta) * density((eta - 70.0) / (sd * 2f64.sqrt()));
        let truth =
            (-120..=120).map(|k| 0.1 * term(0.1 * f64::from(k))).sum::<f64>() / (sd * 2f64.sqrt());
        let priors = [("a", normal(70.0, sd)), ("b", normal(0.0, sd))];
        let scenario = regression("a + b + x", "binomial probit", &[&[0.0]], &priors)
            .with("/parameters/1/known", json!(true));
        let averaged = compare(&scenario).designs.remove(0).at_expected_information.unwrap();
        assert_scores(&averaged, truth.ln(), 0.05);
    }
}
