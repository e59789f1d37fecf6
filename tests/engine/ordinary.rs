//! Every model of the gallery under wide normal and log-normal priors, and each kind of error.

use std::{fs, path::Path};

use priorwise::analysis::{self, Score, Verdict};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::scenarios::*;

const ERRORS: [&str; 3] = ["0.5", "0.15*mean", "sqrt(0.1^2 + (0.15*mean)^2)"];

struct Case {
    model: String,
    is_normal: bool,
    cv: f64,
    sd: Option<&'static str>,
    has_targets: bool,
}

fn gallery(file: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("public/gallery").join(file);
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

impl Case {
    /// The gallery's own design, and the same at half its settings of the first factor.
    fn scenario(&self) -> Value {
        let mut scenario = gallery(&self.model);
        for parameter in scenario["parameters"].as_array_mut().unwrap() {
            let setting = |key: &str| parameter["prior"][key].as_f64().unwrap();
            let middle = match parameter["prior"]["kind"].as_str().unwrap() {
                "log_normal" => setting("log_mean").exp(),
                "log_uniform" => (setting("min") * setting("max")).sqrt(),
                "normal" => setting("mean"),
                _ => continue,
            };
            parameter["prior"] = match self.is_normal {
                true => normal(middle, self.cv * middle).with("/min", json!(0)),
                false => log_normal(middle.ln(), (self.cv * self.cv).ln_1p().sqrt()),
            };
        }
        let mut design = scenario["designs"][0].clone();
        // A proportional error is undefined where the mean is 0.
        if self.sd == Some(ERRORS[1])
            && ["michaelis", "oral"].iter().any(|it| self.model.starts_with(it))
        {
            ["points", "runs"]
                .iter()
                .for_each(|key| drop(design[key].as_array_mut().unwrap().remove(0)));
        }
        let mut half = design.clone().with("/name", json!("half"));
        for point in half["points"].as_array_mut().unwrap() {
            point[0] = json!(point[0].as_f64().unwrap() / 2.0);
        }
        scenario["designs"] = json!([design, half]);
        if let Some(sd) = self.sd {
            scenario["model"]["sd"] = json!(sd);
        }
        if self.has_targets { scenario } else { scenario.under("D") }
    }

    /// Whether the expectation is infinite, other than through a remote tail alone.
    fn diverges(&self) -> bool {
        let is = |names: &[&str]| names.iter().any(|name| self.model.starts_with(name));
        let has_floor = self.sd != Some(ERRORS[1]);
        match self.is_normal {
            // The log determinant goes as −1/ED50 or worse near 0, and a target such as
            // ED50/9^(1/slope) adds a term in 1/slope. E exp(k·ti) needs the SDs' product below 1.
            true => {
                is(&["poisson", "weibull"])
                    || self.has_targets && is(&["log", "probit", "several", "sigmoid"])
                    || is(&["gompertz"]) && has_floor && self.cv > 0.72
            }
            // The log determinant goes as the exponential of a log-normal variable.
            false => {
                self.cv > 0.5 && is(&["gompertz"]) && has_floor || self.cv > 0.8 && is(&["weibull"])
            }
        }
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in gallery("index.json").as_array().unwrap() {
        let model = entry["file"].as_str().unwrap();
        let has_sd = gallery(model)["model"]["family"] == "normal";
        let errors = if has_sd { ERRORS.map(Some).to_vec() } else { vec![None] };
        for (k, sd) in errors.into_iter().enumerate() {
            for (j, (is_normal, cv)) in
                [(true, 0.3), (true, 1.0), (false, 0.3), (false, 1.0)].into_iter().enumerate()
            {
                let has_targets = (j + k) % 2 == 0;
                cases.push(Case { model: model.into(), is_normal, cv, sd, has_targets });
            }
        }
    }
    cases
}

#[test]
fn each_gets_a_winner_or_else_a_fix_that_gives_one() {
    let fault = |case: &Case| {
        let mut scenario = read(&case.scenario());
        let (mut comparison, checks) = analysis::evaluate(scenario.clone(), 0).unwrap();
        let Case { model, is_normal, cv, sd, has_targets } = case;
        let name = format!("{model} {is_normal} {cv} {sd:?} {has_targets}");
        if case.diverges() {
            let is_unreliable =
                matches!(comparison.designs[1].expected_utility, Score::Unreliable { .. });
            let Some(fix) = checks
                .support
                .details
                .iter()
                .find_map(|it| it.fix.as_ref())
                .filter(|_| is_unreliable)
            else {
                return Some(format!("{name} diverges: {:?}", checks.support));
            };
            fix.apply(&mut scenario);
            comparison = analysis::evaluate(scenario, 0).unwrap().0;
        }
        (comparison.ranking.verdict != Verdict::Clear).then(|| format!("{name}: {comparison:?}"))
    };
    let faults: Vec<String> = cases().par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_double_exponential_that_cancels_keeps_its_value() {
    // By Cauchy–Binet on the closed form of ∇ log μ, over 65,536 Sobol points in NumPy.
    let sd = Some(ERRORS[1]);
    let case =
        Case { model: "gompertz.json".into(), is_normal: false, cv: 1.0, sd, has_targets: false };
    assert!((expected(&case.scenario()).value().unwrap() - 19.1275).abs() < 1e-3);
}

#[test]
fn the_smallest_eigenvalue_has_an_average_however_flat_the_curve() {
    let sd = Some(ERRORS[0]);
    let case =
        Case { model: "gompertz.json".into(), is_normal: false, cv: 1.0, sd, has_targets: true };
    let comparison = compare(&case.scenario().with("/criterion/kind", json!("E")));
    assert_eq!(comparison.ranking.verdict, Verdict::Clear);
}

#[test]
fn a_formula_with_only_a_limit_at_the_control_has_that_limit() {
    let priors = [
        ("a", fixed(2.0)),
        ("b", fixed(9.0)),
        ("c", uniform(5.0, 20.0)),
        ("h", uniform(-2.0, -0.5)),
    ];
    let score = |formula: &str| {
        expected(&regression(formula, "normal", &[&[0.0, 3.0, 10.0, 100.0]], &priors))
            .value()
            .unwrap()
    };
    let plain = score("a + (b - a)/(1 + (c/x)^h)");
    for formula in ["(a*c^h + b*x^h)/(c^h + x^h)", "a + 2*x^h*(b - a)/2/(x^h + c^h)"] {
        assert!((score(formula) - plain).abs() < 1e-5, "{formula}");
    }
    let unbounded = regression("a + b*log(x)", "normal", &[&[0.0, 1.0, 2.0]], &priors[..2]);
    assert!(matches!(expected(&unbounded), Score::Undefined { .. }));
}
