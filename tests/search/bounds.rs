//! The efficiency bound against rivals from another method: the multiplicative algorithm on a grid.
//!
//! Nothing here comes from the engine. The rows are written out by hand, and the prior is averaged by
//! the trapezium rule in its normal scores, which reaches far into every tail.

use nalgebra::{Matrix2, Vector2};
use serde_json::{Value, json};
use statrs::distribution::{Beta, Continuous, ContinuousCDF, Gamma, Normal, Triangular};

use crate::{scenarios::*, *};

/// The error of an efficiency under the trapezium rule.
const QUADRATURE: f64 = 1e-5;

/// The value that lies where `z` does in the standard normal.
fn quantile(prior: &Value, z: f64) -> f64 {
    let get = |key: &str| prior[key].as_f64().unwrap();
    let (standard, share) = (Normal::standard(), Normal::standard().cdf(z));
    let across = |share: f64| get("min") + share * (get("max") - get("min"));
    match prior["kind"].as_str().unwrap() {
        "fixed" => get("value"),
        "uniform" => across(share),
        "log_uniform" => get("min") * (get("max") / get("min")).powf(share),
        "log_normal" => (get("log_mean") + get("log_sd") * z).exp(),
        "normal" => {
            let cut = standard.cdf((get("min") - get("mean")) / get("sd"));
            get("mean") + get("sd") * standard.inverse_cdf(cut + share * (1.0 - cut))
        }
        "triangular" => {
            Triangular::new(get("min"), get("max"), get("mode")).unwrap().inverse_cdf(share)
        }
        "gamma" => inverted(Gamma::new(get("shape"), get("rate")).unwrap(), share),
        "beta" => across(inverted(Beta::new(get("alpha"), get("beta")).unwrap(), share)),
        kind => panic!("{kind}"),
    }
}

/// By bisection on the log scale, which keeps its digits in the lower tail.
fn inverted(distribution: impl ContinuousCDF<f64, f64>, share: f64) -> f64 {
    let mut ends = [-100.0f64, 20.0];
    for _ in 0..60 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(distribution.cdf(middle.exp()) > share)] = middle;
    }
    ends[0].exp()
}

/// Values of a parameter, with their masses.
fn nodes(prior: &Value, count: u32, aim: Aim) -> Vec<(f64, f64)> {
    let (standard, count) = (Normal::standard(), if prior["kind"] == "fixed" { 1 } else { count });
    // Under A, most of the score can come from a log-normal prior's remotest tail.
    let width = if prior["kind"] == "log_normal" && aim == Aim::A { 24.0 } else { 11.0 };
    let scores = (0..count).map(|i| width * ((f64::from(i) + 0.5) / f64::from(count) - 0.5));
    let total: f64 = scores.clone().map(|z| standard.pdf(z)).sum();
    scores.map(|z| (quantile(prior, z), standard.pdf(z) / total)).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// D for the first parameter, the second being known.
    Alone,
    D,
    /// D for the first parameter, the second being estimated too.
    Subset,
    A,
}

struct Study {
    formula: &'static str,
    family: [&'static str; 2],
    /// One run's row at a setting, for the parameters k and a.
    row: fn(f64, f64, f64) -> [f64; 2],
    top: f64,
    aim: Aim,
    priors: [Value; 2],
}

impl Study {
    fn scenario(&self) -> Value {
        let priors = [("k", self.priors[0].clone()), ("a", self.priors[1].clone())];
        let scenario = model(self.formula, &[("x", 0.0, self.top)], &priors)
            .with("/model/family", json!(self.family[0]))
            .with("/model/link", json!(self.family[1]));
        match self.aim {
            Aim::Alone => scenario.with("/parameters/1/known", json!(true)),
            Aim::D => scenario,
            Aim::Subset => {
                scenario.with("/criterion", json!({"kind": "D", "targets": [{"formula": "k"}]}))
            }
            Aim::A => scenario.under("A"),
        }
    }

    /// For each node, its mass and the row at each setting.
    fn rows(&self, settings: &[f64]) -> Vec<(f64, Vec<Vector2<f64>>)> {
        let count = if self.priors[1]["kind"] == "fixed" { 400 } else { 120 };
        let (ks, others) =
            (nodes(&self.priors[0], count, self.aim), nodes(&self.priors[1], 30, self.aim));
        let pairs = ks.iter().flat_map(|k| others.iter().map(move |a| (k.0, a.0, k.1 * a.1)));
        let rows = |k, a| settings.iter().map(|x| (self.row)(*x, k, a).into()).collect();
        pairs
            .filter(|(.., mass)| *mass > 1e-10 || self.aim == Aim::A)
            .map(|(k, a, mass)| (mass, rows(k, a)))
            .collect()
    }

    /// The logarithm of what efficiency is a ratio of.
    fn worth(&self, settings: &[f64], weights: &[f64]) -> f64 {
        let utility = |rows: &[Vector2<f64>]| {
            let m = information(rows, weights);
            // Cauchy and Binet's formula has no cancellation.
            let pairs = (0..rows.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
            let determinant: f64 =
                pairs.map(|(i, j)| weights[i] * weights[j] * rows[i].perp(&rows[j]).powi(2)).sum();
            match self.aim {
                Aim::Alone => m.m11.ln(),
                Aim::D => determinant.ln() / 2.0,
                Aim::Subset => (determinant / m.m22).ln(),
                Aim::A => m.trace() / determinant,
            }
        };
        let mean: f64 = self.rows(settings).iter().map(|(mass, rows)| mass * utility(rows)).sum();
        if self.aim == Aim::A { -mean.ln() } else { mean }
    }

    /// The worth of the design that the multiplicative algorithm reaches.
    fn rival(&self) -> f64 {
        let geometric = (0..130).map(|i| self.top * 1e-5f64.powf(f64::from(i) / 130.0));
        let settings: Vec<f64> = geometric.chain([0.0]).collect();
        let (nodes, mut weights) = (self.rows(&settings), vec![1.0; settings.len()]);
        for _ in 0..if nodes.len() > 400 { 200 } else { 1500 } {
            let mut gains = vec![0.0; settings.len()];
            for (mass, rows) in &nodes {
                let m = information(rows, &weights);
                let ridge = Matrix2::from_diagonal(&m.diagonal().map(|x| 1e-12 * x + 1e-100));
                let inverse = (m + ridge).try_inverse().unwrap();
                let gradient = match self.aim {
                    Aim::Alone => Matrix2::new(1.0 / m.m11, 0.0, 0.0, 0.0),
                    Aim::D => inverse,
                    Aim::Subset => inverse.column(0) * inverse.row(0) / inverse.m11,
                    Aim::A => inverse * inverse,
                };
                gains
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(gain, f)| *gain += mass * f.dot(&(gradient * f)));
            }
            // Only under plain D are whole steps sure to converge.
            let power = if matches!(self.aim, Aim::Alone | Aim::D) { 1.0 } else { 0.5 };
            weights
                .iter_mut()
                .zip(gains)
                .for_each(|(weight, gain)| *weight *= gain.max(0.0).powf(power));
            let total: f64 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight = (*weight / total).max(1e-30));
        }
        self.worth(&settings, &weights)
    }

    /// The bound must be true, and at least `useful`. The rival must be good enough to test it.
    #[track_caller]
    fn assert_bounded(&self, useful: f64) {
        let (scenario, rival) = (self.scenario(), self.rival());
        let found = optimum(&scenario);
        let design = &found.found.design;
        let weights = numbers(design.weights.as_ref().unwrap());
        let efficiency = (self.worth(&points(design).concat(), &weights) - rival).exp();
        let bound = found.efficiency_bound;
        assert!(
            (useful..efficiency + QUADRATURE).contains(&bound),
            "{scenario}: {bound} of {efficiency}"
        );
        assert!(efficiency < 1.003, "{scenario}: {efficiency}");
    }
}

fn information(rows: &[Vector2<f64>], weights: &[f64]) -> Matrix2<f64> {
    rows.iter().zip(weights).map(|(f, weight)| *weight * f * f.transpose()).sum()
}

/// Wide priors of every continuous family, for a positive parameter.
fn wide_priors() -> [Value; 9] {
    [
        uniform(1.0, 150.0),
        uniform(0.01, 1000.0),
        json!({"kind": "log_uniform", "min": 0.1, "max": 300}),
        log_normal(3.0, 1.2),
        json!({"kind": "normal", "mean": 40, "sd": 30, "min": 0}),
        gamma(1.2, 0.03),
        gamma(3.0, 0.05),
        json!({"kind": "beta", "alpha": 1.1, "beta": 2, "min": 0, "max": 400}),
        json!({"kind": "triangular", "min": 0.5, "mode": 10, "max": 300}),
    ]
}

#[test]
fn a_decay_has_a_true_bound_under_wide_priors_of_every_family() {
    for prior in wide_priors() {
        for aim in [Aim::Alone, Aim::D, Aim::Subset] {
            let row = |x: f64, k: f64, a: f64| [-a * x, 1.0].map(|slope| slope * (-k * x).exp());
            let (family, priors) = (["normal", "identity"], [prior.clone(), fixed(1.0)]);
            Study { formula: "a*exp(-k*x)", family, row, top: 1.0, aim, priors }
                .assert_bounded(0.998);
        }
    }
}

#[test]
fn counts_and_saturation_have_true_bounds_under_wide_priors_of_every_family() {
    for prior in wide_priors() {
        let priors = || [prior.clone(), fixed(2.0)];
        let row = |x: f64, k: f64, a: f64| [-x, 1.0].map(|slope| slope * ((a - k * x) / 2.0).exp());
        let family = ["poisson", "log"];
        Study { formula: "a - k*x", family, row, top: 2.0, aim: Aim::D, priors: priors() }
            .assert_bounded(0.998);
        for aim in [Aim::D, Aim::A] {
            let row = |x: f64, k: f64, a: f64| [-a * x / (k + x).powi(2), x / (k + x)];
            let family = ["normal", "identity"];
            Study { formula: "a*x/(k + x)", family, row, top: 2000.0, aim, priors: priors() }
                .assert_bounded(0.998);
        }
    }
}

/// Under a log-normal slope, every design's sensitivity is infinite between its doses.
#[test]
fn a_logistic_curve_of_unbounded_slope_has_a_true_and_useful_bound() {
    let row = |x: f64, k: f64, a: f64| match (x / k).ln() {
        f64::NEG_INFINITY => [0.0; 2],
        distance => [-a / k, distance].map(|slope| slope * 0.5 / (a * distance / 2.0).cosh()),
    };
    for spread in [0.4, 0.7] {
        let (family, priors) =
            (["binomial", "logit"], [log_normal(2.6, spread), log_normal(0.7, spread)]);
        Study { formula: "a*log(x/k)", family, row, top: 300.0, aim: Aim::D, priors }
            .assert_bounded(0.99);
    }
}
