//! Standard errors and sample sizes against closed forms.

use priorwise::scenario::Scenario;
use priorwise::study::economy::{self, Economy};
use priorwise::study::{Obstacle, Precision, Wish, precision};
use serde_json::{Value, json};

fn scenario(model: Value, priors: &[(&str, Value)], rest: Value) -> Scenario {
    let parameters: Vec<_> =
        priors.iter().map(|(name, prior)| json!({"name": name, "prior": prior})).collect();
    let mut whole = json!({"version": 1, "model": model, "parameters": parameters});
    whole["model"]["kind"] = "regression".into();
    whole["model"]["factors"] = json!([{"name": "x", "min": -5, "max": 5}]);
    whole.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    Scenario::from_json(&whole.to_string()).unwrap()
}

fn fixed(value: f64) -> Value {
    json!({"kind": "fixed", "value": value})
}

fn line(sd: Value, rest: Value) -> Scenario {
    let slope = json!({"kind": "uniform", "min": 1, "max": 3});
    scenario(
        json!({"formula": "a + b*x", "family": "normal", "sd": sd}),
        &[("a", fixed(4.0)), ("b", slope)],
        rest,
    )
}

fn needed(scenario: &Scenario, precision: &Precision, wish: Wish) -> Option<f64> {
    wish.goal(scenario, precision).unwrap().needed(0)
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64, tolerance: f64) {
    assert!((found.unwrap() / expected - 1.0).abs() < tolerance, "{found:?} against {expected}");
}

#[test]
fn a_line_has_the_textbook_errors_on_either_scale() {
    for scale in ["per_run", "total"] {
        let designs = json!([{"name": "A", "points": [[0], [2]], "runs": [6, 6]}]);
        let scenario = line(json!(3), json!({"designs": designs, "scale": scale}));
        let found = precision(&scenario).unwrap();
        let [intercept, slope] = [0, 1].map(|k| &found.quantities[k].errors[0]);
        // σ/√6 and σ/√Sxx, with Sxx = 12.
        assert_near(intercept[0].at(50, 12.0), 3.0 / 6f64.sqrt(), 1e-9);
        assert_near(slope[0].at(95, 12.0), 3.0 / 12f64.sqrt(), 1e-9);
        // The relative error is largest where the slope is least.
        assert_near(slope[1].at(80, 12.0), 3.0 / 12f64.sqrt() / 1.4, 1e-3);
        let absolute =
            Wish { quantity: 1, relative: false, error: "0,3".into(), ..Wish::default() };
        assert_eq!(needed(&scenario, &found, absolute), Some(100.0));
        // (3 / 1.4 / 0.2)² is 114.8.
        assert_eq!(needed(&scenario, &found, Wish { quantity: 1, ..Wish::default() }), Some(115.0));
        let easy = Wish { error: "900%".into(), ..Wish::default() };
        assert_eq!(needed(&scenario, &found, easy), Some(2.0));
    }
}

#[test]
fn the_default_sd_gives_no_sample_size() {
    let designs = json!({"designs": [{"name": "A", "points": [[0], [2]]}]});
    assert_eq!(precision(&line(Value::Null, designs)), Err(Obstacle::NoSd));
    assert_eq!(precision(&line(json!(2), json!({}))), Err(Obstacle::NoDesigns));
}

#[test]
fn errors_come_from_each_point_of_the_prior_and_not_from_the_averaged_matrix() {
    // One Poisson count at x = 1 has information exp(b), so its error is exp(−b/2).
    let model = json!({"formula": "b*x", "family": "poisson", "link": "log"});
    let prior = json!({"kind": "normal", "mean": 0, "sd": 2});
    let scenario =
        scenario(model, &[("b", prior)], json!({"designs": [{"name": "A", "points": [[1]]}]}));
    let errors = &precision(&scenario).unwrap().quantities[0].errors[0][0];
    for (percent, z) in [(5, -1.644_853_6), (50, 0.0), (95, 1.644_853_6)] {
        assert_near(errors.at(percent, 1.0), f64::exp(z), 1e-3);
    }
}

#[test]
fn a_target_has_its_delta_method_error() {
    // At logits ±1 each run weighs w = p(1 − p), and −a/b has variance 1/(w b²).
    let model = json!({"formula": "a + b*x", "family": "binomial", "link": "logit"});
    let rest = json!({
        "criterion": {"kind": "D", "targets": [{"formula": "-a/b", "label": "ED50", "unit": "mg"}]},
        "designs": [{"name": "A", "points": [[1], [2]], "weights": [1, 1]}],
    });
    let found =
        precision(&scenario(model, &[("a", fixed(-3.0)), ("b", fixed(2.0))], rest)).unwrap();
    let names: Vec<_> = found.quantities.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["ED50", "a", "b"]);
    let error = 1f64.exp().mul_add(1.0, 1.0) / 0.5f64.exp() / 2.0;
    assert_near(found.quantities[0].errors[0][0].at(50, 1.0), error, 1e-9);
    assert_near(found.quantities[0].errors[0][1].at(50, 1.0), error / 1.5, 1e-9);
}

#[test]
fn a_singular_design_estimates_only_what_it_can() {
    let scenario =
        line(json!(3), json!({"designs": [{"name": "A", "points": [[0]], "runs": [9]}]}));
    let found = precision(&scenario).unwrap();
    assert_near(found.quantities[0].errors[0][0].at(99, 9.0), 1.0, 1e-9);
    assert_eq!(needed(&scenario, &found, Wish { quantity: 1, ..Wish::default() }), None);
}

#[test]
fn a_part_of_the_prior_with_no_information_counts_against_the_probability() {
    let model = json!({"formula": "b^2*x", "family": "normal", "sd": 1});
    let prior = json!({"kind": "discrete", "values": [0, 1, 2], "weights": [15, 25, 60]});
    let scenario =
        scenario(model, &[("b", prior)], json!({"designs": [{"name": "A", "points": [[1]]}]}));
    let errors = &precision(&scenario).unwrap().quantities[0].errors[0][0];
    assert_eq!(
        [60, 61, 85, 86].map(|percent| errors.at(percent, 1.0)),
        [Some(0.25), Some(0.5), Some(0.5), None]
    );
}

#[test]
fn every_row_of_a_large_joint_prior_counts() {
    let rows: Vec<_> = (1..=20_000).map(|k| [f64::from(k * 7919 % 20_000 + 1)]).collect();
    let model = json!({"formula": "b*x", "family": "normal", "sd": 1});
    let rest = json!({"joint_prior": {"parameters": ["b"], "rows": rows}, "designs": [{"name": "A", "points": [[1]]}]});
    let found = precision(&scenario(model, &[("b", json!({"kind": "joint"}))], rest)).unwrap();
    assert_near(found.quantities[0].errors[0][1].at(90, 1.0), 1.0 / 2001.0, 1e-9);
}

#[test]
fn a_wrong_wish_names_its_cause() {
    let wish =
        Wish { error: "0".into(), percent: "0.8".into(), runs: "2.5".into(), ..Wish::default() };
    assert!(wish.error().unwrap_err().contains("above zero"));
    assert!(wish.percent().unwrap_err().contains("from 1 to 99"));
    assert!(wish.runs().unwrap_err().contains("whole number"));
}

#[test]
fn a_cv_needs_a_mean_above_zero() {
    let with_cv = |points: Value| {
        let model = json!({"formula": "b*x", "family": "normal", "sd": "0.1*mean"});
        precision(&scenario(
            model,
            &[("b", fixed(3.0))],
            json!({"designs": [{"name": "A", "points": points}]}),
        ))
    };
    // The mean tells 1/CV² about log b, and the scatter tells 2 more.
    assert_near(
        with_cv(json!([[2]])).unwrap().quantities[0].errors[0][1].at(50, 1.0),
        102f64.powf(-0.5),
        1e-9,
    );
    let Err(Obstacle::Undefined(trouble)) = with_cv(json!([[0], [2]])) else { panic!() };
    assert!(trouble.sentence.ends_with("the sd is not above zero at x = 0."), "{trouble:?}");
    assert_eq!(trouble.fix.unwrap().label, "Remove the point x = 0");
}

#[test]
fn a_sample_size_is_within_its_error_whatever_other_designs_are_listed() {
    // One count at x = 1 has the error exp(−s/2), where s is normal with variance 7/4.
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let priors = names.map(|name| (name, json!({"kind": "normal", "mean": 0, "sd": 0.5})));
    let formula = format!("({})*x", names.join(" + "));
    let model = json!({"formula": formula, "family": "poisson", "link": "log"});
    let designs = [json!({"name": "A", "points": [[1]]}), json!({"name": "X", "points": [[0]]})];
    let [alone, beside] = [1, 2].map(|count| {
        let mut scenario = scenario(model.clone(), &priors, json!({"designs": designs[..count]}));
        scenario.parameters[1..].iter_mut().for_each(|parameter| parameter.known = true);
        precision(&scenario).unwrap().quantities.remove(0).errors.remove(0)
    });
    assert_eq!(alone, beside);
    for (percent, z) in [(5, -1.644_853_6), (50, 0.0), (80, 0.841_621_2), (95, 1.644_853_6)] {
        let doubt = alone[0].doubt(percent);
        assert_near(alone[0].at(percent, 1.0), f64::exp(z * 1.75f64.sqrt() / 2.0), doubt);
        assert!(doubt < 0.01);
    }
}

#[test]
fn a_relative_error_has_no_meaning_at_zero_and_every_design_gets_its_size() {
    let design = |k: u8| json!({"name": format!("D{k}"), "points": [[0], [k]]});
    let model = json!({"formula": "a + b*x", "family": "normal", "sd": 1});
    let designs = json!({"designs": ([1, 2, 4, 5].map(design))});
    let scenario = scenario(model, &[("a", fixed(0.0)), ("b", fixed(1.0))], designs);
    let found = precision(&scenario).unwrap();
    let table = |quantity: usize| {
        let wish = Wish { quantity, ..Wish::default() };
        priorwise::report::precision::table(&wish.goal(&scenario, &found).unwrap(), &found)
    };
    assert!(
        table(0).starts_with("A relative error has no meaning for a")
            && !table(0).contains("cannot")
    );
    // The slope's variance is 4/(n k²), which must be 0.04.
    assert!(table(1).starts_with("D5 needs 4 runs, D4 needs 7, D2 needs 25 and D1 needs 100."));
}

#[test]
fn the_design_found_for_a_goal_meets_it() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/public/gallery/logistic.json");
    let mut scenario = Scenario::from_json(&std::fs::read_to_string(path).unwrap()).unwrap();
    let wish = Wish { quantity: 1, ..Wish::default() };
    let runs = needed(&scenario, &precision(&scenario).unwrap(), wish.clone()).unwrap();
    let found = |scenario: &Scenario, runs: f64| {
        let request = economy::Request { scenario: scenario.clone(), wish: wish.clone(), runs };
        let mut job = economy::Job::new(0, request);
        std::iter::repeat_with(|| job.step()).find_map(|mut it| it.findings.pop()).unwrap()
    };
    assert_eq!(found(&scenario, 20.0), Economy::Short);
    let Economy::Found { design, .. } = found(&scenario, runs) else { panic!() };
    assert_eq!(design.total_runs(), Some(runs));
    scenario.designs = vec![design];
    assert!(needed(&scenario, &precision(&scenario).unwrap(), wish).unwrap() < runs);
}

#[test]
fn a_second_order_model_in_five_factors_gets_its_sample_size() {
    let linear = (1..=5).map(|k| format!("b{k}*x{k}"));
    let terms: Vec<_> = linear.chain((1..=5).map(|k| format!("b{}*x{k}^2", k + 5))).collect();
    let factors: Vec<_> =
        (1..=5).map(|k| json!({"name": format!("x{k}"), "min": -1, "max": 1})).collect();
    let prior = json!({"kind": "normal", "mean": 0.5, "sd": 0.5});
    let parameters: Vec<_> =
        (0..=10).map(|k| json!({"name": format!("b{k}"), "prior": prior})).collect();
    // A central composite design: the corners, the centres of the faces, and the centre.
    let settings = (0..243).map(|n: i32| [1, 3, 9, 27, 81].map(|place| n / place % 3 - 1));
    let points: Vec<_> =
        settings.filter(|x| matches!(x.iter().map(|it| it * it).sum(), 0 | 1 | 5)).collect();
    let whole = json!({
        "version": 1,
        "model": {"kind": "regression", "family": "binomial", "link": "logit",
                  "formula": format!("b0 + {}", terms.join(" + ")), "factors": factors},
        "parameters": parameters,
        "designs": [{"name": "composite", "points": points}],
    });
    let scenario = Scenario::from_json(&whole.to_string()).unwrap();
    let wish = Wish { quantity: 1, relative: false, error: "0.2".into(), ..Wish::default() };
    // NumPy gives 949.6, from 2¹⁸ of SciPy's Sobol points.
    assert_near(needed(&scenario, &precision(&scenario).unwrap(), wish), 949.6, 0.005);
}
