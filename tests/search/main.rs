//! The search, against closed forms, published designs and brute force.

#[allow(dead_code)]
#[path = "../engine/scenarios.rs"]
mod scenarios;

mod bounds;
mod rivals;
mod troubles;

use std::{fs, path::Path};

use priorwise::{
    scenario::{Design, Entry},
    search::{self, Answer, Job, Optimum, Plot, Question, Request, Responses},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use scenarios::{With, expected, fixed, gamma, normal, read, scenario, uniform};
use serde_json::{Value, json};

const QUADRATIC: &str = "a + b*x + c*x^2";
const SURFACE: &str = "a + b*x + c*y + d*x*y + e*x^2 + f*y^2";

fn model(formula: &str, factors: &[(&str, f64, f64)], priors: &[(&str, Value)]) -> Value {
    let factors: Vec<_> = factors
        .iter()
        .map(|(name, min, max)| json!({"name": name, "min": min, "max": max}))
        .collect();
    scenario(
        json!({"kind": "regression", "formula": formula, "family": "normal", "factors": factors}),
        priors,
        Vec::new(),
    )
}

/// The parameters are a, b, c and so on, and the factors x and perhaps y.
fn linear(formula: &str, min: f64, max: f64) -> Value {
    let priors: Vec<_> = ["a", "b", "c", "d", "e", "f"]
        .into_iter()
        .filter(|name| formula.contains(name))
        .map(|name| (name, fixed(1.0)))
        .collect();
    let factors: Vec<_> = ["x", "y"]
        .into_iter()
        .filter(|name| formula.contains(name))
        .map(|name| (name, min, max))
        .collect();
    model(formula, &factors, &priors)
}

fn logistic(a: Value, b: Value) -> Value {
    let scenario = model("b*(x - a)", &[("x", -1.0, 1.0)], &[("a", a), ("b", b)]);
    scenario.with("/model/family", json!("binomial")).with("/model/link", json!("logit"))
}

fn wide() -> Value {
    logistic(uniform(-1.0, 1.0), uniform(6.0, 8.0))
}

fn target(scenario: Value, formula: &str) -> Value {
    scenario.with("/criterion", json!({"kind": "A", "targets": [{"formula": formula}]}))
}

fn job(scenario: &Value, effort: u8, question: Question) -> Job {
    Job::new(Request { id: 7, scenario: read(scenario), effort, question })
}

fn optimum_at(scenario: &Value, effort: u8, plot: bool) -> Optimum {
    match job(scenario, effort, Question::Optimum { plot }).finish(|_| {}) {
        Answer::Optimum(optimum) => *optimum,
        other => panic!("{other:?}"),
    }
}

fn optimum(scenario: &Value) -> Optimum {
    optimum_at(scenario, 0, false)
}

fn value(optimum: &Optimum) -> f64 {
    optimum.found.score(optimum.objective).value().unwrap_or_else(|| panic!("{optimum:?}"))
}

fn numbers(entries: &[Entry]) -> Vec<f64> {
    entries.iter().map(|entry| entry.number().unwrap()).collect()
}

fn points(design: &Design) -> Vec<Vec<f64>> {
    design.points.as_ref().unwrap().iter().map(|point| numbers(point)).collect()
}

#[track_caller]
fn assert_permitted(scenario: &Value, design: &Design) {
    let (search, points) = (&scenario["search"], points(design));
    for (j, factor) in scenario["model"]["factors"].as_array().unwrap().iter().enumerate() {
        for x in points.iter().map(|point| point[j]) {
            assert!(factor["min"].as_f64().unwrap() <= x && x <= factor["max"].as_f64().unwrap());
            assert!(
                factor["levels"]
                    .as_array()
                    .is_none_or(|levels| levels.iter().any(|level| level.as_f64() == Some(x)))
            );
        }
    }
    assert!(points.len() as u64 <= search["groups"].as_u64().unwrap_or(u64::MAX));
    let Some(total) = search["runs"].as_f64() else { return };
    let runs = numbers(design.runs.as_ref().unwrap());
    assert_eq!(runs.iter().sum::<f64>(), total);
    assert!(
        runs.iter().all(|n| n.fract() == 0.0 && *n >= search["min_runs"].as_f64().unwrap_or(1.0))
    );
    assert!(
        search["equal_runs"] != true
            || runs.iter().all(|n| Some(total / n) == search["groups"].as_f64())
    );
    if let Some(spacing) = search["min_spacing"].as_f64() {
        assert_eq!(points.len() as f64, total);
        assert!(points.windows(2).all(|pair| pair[1][0] - pair[0][0] >= spacing - 1e-10));
    }
    for (i, point) in search["locked"]["points"].as_array().into_iter().flatten().enumerate() {
        let point: Vec<f64> = serde_json::from_value(point.clone()).unwrap();
        let there: f64 =
            points.iter().zip(&runs).filter(|(other, _)| **other == point).map(|(_, n)| n).sum();
        assert!(there >= search["locked"]["runs"][i].as_f64().unwrap());
    }
}

#[test]
fn reference_cases() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let entries = ["search", "ordinary"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    let cases = paths.map(|path| {
        (serde_json::from_str::<Value>(&fs::read_to_string(&path).unwrap()).unwrap(), path)
    });
    let cases: Vec<_> = cases.filter(|(case, _)| case["expect"]["optimum"].is_object()).collect();
    assert_eq!(cases.len(), 18);
    for (case, path) in cases {
        let (scenario, want) = (&case["scenario"], &case["expect"]["optimum"]);
        let found = optimum(scenario);
        let design = &found.found.design;
        assert_permitted(scenario, design);
        found.practical.iter().for_each(|practical| assert_permitted(scenario, &practical.design));
        let pasted = expected(&scenario.clone().with("/designs", json!([design]))).value().unwrap();
        assert!(pasted >= want["at_least"].as_f64().unwrap(), "{path:?}: {pasted}");
        assert!(
            points(design).len() as u64 <= want["most_points"].as_u64().unwrap_or(u64::MAX),
            "{path:?}"
        );
        assert!(
            found.efficiency_bound >= want["efficiency_bound"].as_f64().unwrap_or(0.5),
            "{path:?}"
        );
    }
}

#[test]
fn a_design_in_eight_factors_obeys_its_inequalities() {
    let case = include_str!("../cases/ordinary/search-eight-factor-counts.json");
    let mut scenario = serde_json::from_str::<Value>(case).unwrap()["scenario"].take();
    // At one parameter vector the search is quick, and the best corners still break the inequalities.
    scenario["search"]["objective"] = json!("local");
    let found = optimum(&scenario);
    let obeys = |x: &Vec<f64>| x[0] + x[1] + x[2] <= 1.0 + 1e-12 && x[0] - x[1] >= -1.2 - 1e-12;
    assert!(points(&found.found.design).iter().all(obeys));
    assert!(!points(&found.unconstrained.unwrap().design).iter().all(obeys));
}

#[test]
fn weighted_optima_match_closed_forms_and_their_bounds_are_true() {
    let quadratic = || linear(QUADRATIC, -1.0, 1.0);
    let cases = [
        (quadratic().under("A"), -8.0),
        (quadratic().under("trace"), 3.0),
        // The smallest eigenvalue is repeated in these three.
        (linear("a + b*x", -1.0, 1.0).under("E"), 1.0),
        (linear(QUADRATIC, -2.0, 2.0).under("E"), 0.75),
        (linear(SURFACE, -1.0, 1.0).under("E"), 0.2),
        // These optima are singular, and the last cannot be written exactly.
        (target(quadratic(), "b"), -1.0),
        (target(quadratic(), "a + 0.3*b + 0.09*c"), -1.0),
        (target(quadratic(), "a + b/3 + c/9"), -1.0),
        (target(linear("a*b*x + c", -1.0, 1.0), "a*b"), -1.0),
    ];
    for (scenario, best) in cases {
        let found = optimum(&scenario);
        let efficiency = if best < 0.0 { best / value(&found) } else { value(&found) / best };
        assert!((0.99999..1.0 + 1e-9).contains(&efficiency), "{scenario}: {efficiency}");
        assert!((0.999..=efficiency + 1e-9).contains(&found.efficiency_bound), "{scenario}");
    }
}

#[test]
fn units_and_origins_do_not_matter() {
    let inner = 15.0 / 5f64.sqrt();
    let cubic = linear("a + b*x + c*x^2 + d*x^3", 1990.0, 2020.0);
    let molar =
        model("v*x/(k + x)", &[("x", 0.0, 1e-3)], &[("v", fixed(1e-6)), ("k", fixed(1e-9))]);
    let needle = logistic(fixed(0.437), fixed(1e4));
    let cases = [
        (cubic, vec![1990.0, 2005.0 - inner, 2005.0 + inner, 2020.0], 1e-2),
        (needle, vec![0.437 - 1.5434e-4, 0.437 + 1.5434e-4], 1e-6),
    ];
    for (scenario, best, tolerance) in cases {
        let found = points(&optimum(&scenario).found.design);
        assert_eq!(found.len(), best.len());
        assert!(
            found.iter().zip(best).all(|(point, x)| (point[0] - x).abs() < tolerance),
            "{found:?}"
        );
    }
    assert!((points(&optimum(&molar).found.design)[0][0] / 1e-9 - 1.0).abs() < 1e-2);
}

#[test]
fn a_curved_region_has_its_known_optimum() {
    // Kiefer: a sixth at the centre, and the rest evenly round the circle.
    let disc =
        linear(SURFACE, -1.0, 1.0).with("/search", json!({"constraints": ["x^2 + y^2 <= 1"]}));
    let (found, rim) = (optimum(&disc), 5.0f64 / 6.0);
    let best = ((rim / 2.0).powi(2) * (rim / 8.0) * (rim / 4.0) * (rim * (1.0 - rim) / 2.0)).ln();
    assert!((value(&found) - best).abs() < 1e-5);
    let designs = [&found.found.design]
        .into_iter()
        .chain(found.practical.iter().map(|practical| &practical.design));
    assert!(designs.flat_map(points).all(|point| point[0].hypot(point[1]) <= 1.0 + 1e-12));
    // On the square, the optimum scores −4.4718.
    assert!((found.unconstrained.unwrap().efficiency - ((best + 4.4718) / 6.0).exp()).abs() < 1e-3);
}

#[test]
fn far_tails_do_not_spoil_the_certificate() {
    let decay =
        model("a*exp(-k*t)", &[("t", 0.0, 1e5)], &[("a", fixed(1.0)), ("k", gamma(2.0, 2.0))]);
    let cloglog =
        logistic(normal(0.0, 0.2), uniform(5.0, 10.0)).with("/model/link", json!("cloglog"));
    for scenario in [decay, cloglog] {
        assert!(optimum(&scenario).efficiency_bound > 0.999, "{scenario}");
    }
}

#[test]
fn points_stay_where_the_model_is_valid() {
    let priors = [("a", uniform(1.0, 2.0)), ("b", uniform(-0.5, -0.2))];
    let falling =
        model("a + b*x", &[("x", 0.0, 5.0)], &priors).with("/model/family", json!("poisson"));
    let found = optimum(&falling.with("/model/link", json!("identity")));
    assert!(value(&found).is_finite() && (points(&found.found.design)[1][0] - 2.0).abs() < 1e-3);
}

#[test]
fn whole_runs_on_levels_match_enumeration() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for round in 0..24 {
        let levels: Vec<f64> =
            (0..5).map(|i| f64::from(4 * i + rng.random_range(0..3)) / 20.0).collect();
        let (runs, least, groups) = (rng.random_range(7..12usize), 1 + round % 2, 3 + round % 3);
        let locked = usize::from(round % 4 == 0);
        let search = json!({"runs": runs, "min_runs": least, "groups": groups, "locked": {"points": [[levels[1]]], "runs": [locked]}});
        let kind = ["D", "A", "E"][round / 8];
        let scenario = linear(QUADRATIC, 0.0, 1.0).with("/model/factors/0/levels", json!(levels));
        let scenario = scenario.with("/search", search).under(kind);
        let score = |counts: Vec<usize>| {
            let moment = |power: usize| {
                levels
                    .iter()
                    .zip(&counts)
                    .map(|(x, n)| x.powi(power as i32) * *n as f64)
                    .sum::<f64>()
            };
            let eigenvalues = nalgebra::Matrix3::from_fn(|i, j| moment(i + j) / runs as f64)
                .symmetric_eigenvalues();
            match kind {
                "D" => eigenvalues.product().ln(),
                "A" => -eigenvalues.map(f64::recip).sum(),
                _ => eigenvalues.min(),
            }
        };
        let all = (0..12usize.pow(5))
            .map(|code| (0..5).map(|i| code / 12usize.pow(i) % 12).collect::<Vec<_>>());
        let permitted = all.filter(|counts| {
            let used = || counts.iter().filter(|n| **n > 0);
            used().sum::<usize>() == runs
                && (3..=groups).contains(&used().count())
                && used().all(|n| *n >= least)
                && counts[1] >= locked
        });
        let (best, found) =
            (permitted.map(score).fold(f64::NEG_INFINITY, f64::max), optimum(&scenario));
        assert_permitted(&scenario, &found.found.design);
        assert!(
            (value(&found) / best - 1.0).abs() < 1e-8,
            "{scenario}: {} against {best}",
            value(&found)
        );
    }
}

#[test]
fn twelve_runs_on_six_factors_are_orthogonal() {
    let names = ["u", "v", "w", "x", "y", "z"];
    let priors = ["a", "b", "c", "d", "e", "f", "g"].map(|name| (name, fixed(1.0)));
    let scenario = model(
        "a + b*u + c*v + d*w + e*x + f*y + g*z",
        &names.map(|name| (name, -1.0, 1.0)),
        &priors,
    );
    assert!(value(&optimum(&scenario.with("/search", json!({"runs": 12})))).abs() < 1e-9);
}

#[test]
fn spaced_runs_pack_against_the_ends_and_the_locked_run() {
    let search =
        json!({"runs": 5, "min_spacing": 0.25, "locked": {"points": [[0.9]], "runs": [1]}});
    let scenario = linear("a + b*x", -1.0, 1.0).with("/search", search);
    let found = optimum(&scenario);
    assert_permitted(&scenario, &found.found.design);
    // The variance of −1, −0.75, 0.65 and 0.9, with either −0.5 or 0.4.
    assert!((value(&found) - 0.5894f64.ln()).abs() < 1e-9);
}

#[test]
fn the_total_scale_multiplies_the_information() {
    let scenario = linear(QUADRATIC, -1.0, 1.0)
        .with("/search", json!({"runs": 6}))
        .with("/scale", json!("total"));
    let found = optimum(&scenario);
    assert!((value(&found) - 32f64.ln()).abs() < 1e-9 && found.efficiency_bound > 0.999);
}

#[test]
fn searches_repeat_and_effort_never_hurts() {
    let scenario = wide().with("/search", json!({"runs": 9, "groups": 5}));
    let first = optimum(&scenario);
    assert_eq!(first, optimum(&scenario));
    assert!(value(&optimum_at(&scenario, 1, false)) >= value(&first));
}

#[test]
fn every_step_offers_a_permitted_design_and_progress_never_falls() {
    let scenario = wide().with("/search", json!({"runs": 12, "min_spacing": 0.1}));
    let (mut share, mut offers) = (0.0, 0);
    let answer = job(&scenario, 0, Question::Optimum { plot: true }).finish(|progress| {
        assert!(progress.share >= share && !progress.stage.is_empty());
        progress.best.iter().for_each(|design| assert_permitted(&scenario, design));
        (share, offers) = (progress.share, offers + usize::from(progress.best.is_some()));
    });
    assert!(offers > 1 && (share - 1.0).abs() < 1e-12);
    assert_eq!(serde_json::from_str::<Answer>(&json!(answer).to_string()).unwrap(), answer);
}

#[test]
fn the_sensitivity_is_plotted() {
    let plot = |scenario: Value| optimum_at(&scenario, 0, true).sensitivity.unwrap().plot;
    let Plot::Curve(curve) = plot(linear(QUADRATIC, -1.0, 1.0)) else {
        panic!("one factor has a curve")
    };
    for (x, d) in curve.axis.settings.iter().zip(curve.values) {
        assert!((d.unwrap() - (1.0 - 1.5 * x * x * (1.0 - x * x))).abs() < 1e-3);
    }
    let triangle =
        linear("a + b*x + c*y", 0.0, 1.0).with("/search", json!({"constraints": ["x + y <= 1"]}));
    let Plot::Map(map) = plot(triangle) else { panic!("two factors have a map") };
    assert!(
        (map.values[0][0].unwrap() - 1.0).abs() < 1e-3
            && map.values.last().unwrap().last() == Some(&None)
    );
}

#[test]
fn averaging_first_puts_every_run_at_one_dose() {
    let Answer::Shortcut(shortcut) = job(&wide(), 0, Question::Shortcut).finish(|_| {}) else {
        panic!("refused")
    };
    let [best, averaged, local] = &shortcut.designs[..] else { panic!("there are three scores") };
    assert_eq!([best.efficiency, averaged.efficiency], [Some(1.0), Some(0.0)]);
    assert_eq!(points(&averaged.found.design).len(), 1);
    assert!((points(&local.found.design)[1][0] - 1.5434 / 7.0).abs() < 1e-3);
}

#[test]
fn response_bands_are_the_priors_quantiles() {
    let scenario = model("a*x", &[("x", 0.0, 2.0)], &[("a", uniform(0.0, 1.0))]);
    let Ok(Responses::Curves { quantiles, .. }) = search::responses(&read(&scenario), Some(0))
    else {
        panic!("one factor has curves")
    };
    let at_two = quantiles.last().unwrap().unwrap();
    assert!(
        at_two.iter().zip([0.1, 0.5, 1.0, 1.5, 1.9]).all(|(got, want)| (got - want).abs() < 0.02)
    );
}
