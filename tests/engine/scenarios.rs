//! Short ways to write scenarios, and to read their results.

use priorwise::{
    analysis::{self, Checks, Comparison, Score},
    scenario::Scenario,
};
use serde_json::{Value, json};

pub fn fixed(value: f64) -> Value {
    json!({"kind": "fixed", "value": value})
}

pub fn discrete(values: &[f64], weights: &[f64]) -> Value {
    json!({"kind": "discrete", "values": values, "weights": weights})
}

pub fn uniform(min: f64, max: f64) -> Value {
    json!({"kind": "uniform", "min": min, "max": max})
}

pub fn normal(mean: f64, sd: f64) -> Value {
    json!({"kind": "normal", "mean": mean, "sd": sd})
}

pub fn log_normal(log_mean: f64, log_sd: f64) -> Value {
    json!({"kind": "log_normal", "log_mean": log_mean, "log_sd": log_sd})
}

pub fn gamma(shape: f64, rate: f64) -> Value {
    json!({"kind": "gamma", "shape": shape, "rate": rate})
}

/// Designs are named A, B, … in order.
pub fn scenario(model: Value, priors: &[(&str, Value)], mut designs: Vec<Value>) -> Value {
    for (design, name) in designs.iter_mut().zip('A'..) {
        design["name"] = json!(name);
    }
    let parameters: Vec<_> =
        priors.iter().map(|(name, prior)| json!({"name": name, "prior": prior})).collect();
    json!({"version": 1, "model": model, "parameters": parameters, "designs": designs})
}

/// Scalar information, one formula a design.
pub fn information(formulas: &[&str], priors: &[(&str, Value)]) -> Value {
    scenario(
        json!({"kind": "information"}),
        priors,
        formulas.iter().map(|f| json!({"information": [[f]]})).collect(),
    )
}

pub fn utility(formulas: &[&str], priors: &[(&str, Value)]) -> Value {
    scenario(
        json!({"kind": "utility"}),
        priors,
        formulas.iter().map(|f| json!({"utility": f})).collect(),
    )
}

/// A regression on the one factor x. `response` is a family, or a family and its link.
pub fn regression(
    formula: &str,
    response: &str,
    designs: &[&[f64]],
    priors: &[(&str, Value)],
) -> Value {
    let (family, link) = response.split_once(' ').unwrap_or((response, "identity"));
    let factors = json!([{"name": "x", "min": -1e4, "max": 1e4}]);
    let model = json!({"kind": "regression", "formula": formula, "family": family, "link": link, "factors": factors});
    let design =
        |points: &&[f64]| json!({"points": points.iter().map(|x| [x]).collect::<Vec<_>>()});
    scenario(model, priors, designs.iter().map(design).collect())
}

pub trait With {
    /// Sets the key at a JSON pointer.
    fn with(self, pointer: &str, value: Value) -> Self;
    fn under(self, criterion: &str) -> Self;
}

impl With for Value {
    fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = self.pointer_mut(parent).unwrap();
        match key.parse::<usize>() {
            Ok(index) => parent[index] = value,
            Err(_) => parent[key] = value,
        }
        self
    }

    fn under(self, criterion: &str) -> Self {
        self.with("/criterion", json!({"kind": criterion}))
    }
}

pub fn read(scenario: &Value) -> Scenario {
    Scenario::from_json(&scenario.to_string()).unwrap()
}

pub fn analyse(scenario: &Value) -> (Comparison, Checks) {
    analysis::evaluate(read(scenario), 0).unwrap()
}

pub fn compare(scenario: &Value) -> Comparison {
    analyse(scenario).0
}

/// The first design's expected utility.
pub fn expected(scenario: &Value) -> Score {
    compare(scenario).designs.remove(0).expected_utility
}

/// The score is within its own error of `truth`, and that error is at most `tolerance` of the scale.
#[track_caller]
pub fn assert_scores(score: &Score, truth: f64, tolerance: f64) {
    let Score::Ok { value, error } = *score else { panic!("{score:?}, wanted {truth}") };
    let scale = truth.abs().max(1.0);
    assert!((value - truth).abs() <= error + 1e-13 * scale, "{score:?}, wanted {truth}");
    assert!(error <= tolerance * scale, "{score:?} is rougher than {tolerance}");
}
