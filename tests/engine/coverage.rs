//! Are the error bounds honest? Seeded random scenarios whose answers reduce to one-dimensional
//! integrals, which are done here by the tanh-sinh rule on densities that the engine does not use.
//!
//! `cargo test --test engine coverage -- --nocapture` prints the manual's table.

use std::f64::consts::FRAC_PI_2;

use priorwise::analysis::Estimate;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde_json::{Value, json};
use statrs::distribution::{Beta, Continuous, Gamma, LogNormal, Normal, Triangular};

use crate::scenarios::*;

const SCENARIOS: u64 = 300;
const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

type Function = Box<dyn Fn(f64) -> f64>;

/// ∫ f over consecutive pieces, on each of which it is smooth inside.
fn integral(f: impl Fn(f64) -> f64, mut breaks: Vec<f64>) -> f64 {
    breaks.sort_by(f64::total_cmp);
    let piece = |ends: &[f64]| {
        let term = |k: i32| {
            let t = f64::from(k) / 128.0;
            let (gap, width) =
                (1.0 / (1.0 + (2.0 * FRAC_PI_2 * t.abs().sinh()).exp()), ends[1] - ends[0]);
            let x = if k < 0 { ends[0] + gap * width } else { ends[1] - gap * width };
            let is_inside = ends[0] < x && x < ends[1];
            if is_inside {
                f(x) * width * 2.0 * FRAC_PI_2 * t.cosh() * gap * (1.0 - gap) / 128.0
            } else {
                0.0
            }
        };
        (-600..=600).map(term).sum::<f64>()
    };
    breaks.windows(2).map(piece).sum()
}

/// A prior on positive values.
struct Marginal {
    json: Value,
    density: Function,
    breaks: Vec<f64>,
    middle: f64,
}

impl Marginal {
    fn random(rng: &mut ChaCha8Rng) -> Self {
        let (u, v): (f64, f64) = (rng.random_range(0.2..2.0), rng.random_range(0.2..1.0));
        let (low, high, middle) = (u, u + 4.0 * v, u + 2.0 * v * v);
        let (json, density, breaks, middle): (_, Function, _, _) = match rng.random_range(0..8) {
            0 => (uniform(low, high), Box::new(|_| 1.0), vec![low, high], middle),
            1 => (uniform(0.0, high), Box::new(|_| 1.0), vec![0.0, high], middle),
            2 => (
                json!({"kind": "log_uniform", "min": u / 50.0, "max": high}),
                Box::new(|x| 1.0 / x),
                vec![u / 50.0, high],
                u,
            ),
            3 => {
                let (json, d) =
                    (normal(u, v).with("/min", json!(u / 4.0)), Normal::new(u, v).unwrap());
                (json, Box::new(move |x| d.pdf(x)), vec![u / 4.0, u + 12.0 * v], u)
            }
            4 => {
                let d = LogNormal::new(u - 1.0, v).unwrap();
                (
                    log_normal(u - 1.0, v),
                    Box::new(move |x| d.pdf(x)),
                    vec![0.0, 1.0, 10.0, 100.0, 1e5],
                    u,
                )
            }
            5 => {
                let d = Gamma::new(3.0 * u, 2.0 * v).unwrap();
                (
                    gamma(3.0 * u, 2.0 * v),
                    Box::new(move |x| d.pdf(x)),
                    vec![0.0, 10.0, 300.0],
                    u / v,
                )
            }
            6 => {
                let d = Beta::new(3.0 * u, 1.0 + 4.0 * v).unwrap();
                (
                    json!({"kind": "beta", "alpha": 3.0 * u, "beta": 1.0 + 4.0 * v}),
                    Box::new(move |x| d.pdf(x)),
                    vec![0.0, 1.0],
                    v / 2.0,
                )
            }
            _ => {
                let (json, d) = (
                    json!({"kind": "triangular", "min": low, "mode": middle, "max": high}),
                    Triangular::new(low, high, middle).unwrap(),
                );
                (json, Box::new(move |x| d.pdf(x)), vec![low, middle, high], low + v)
            }
        };
        Self { json, density, breaks, middle }
    }

    /// Every test function is smooth except perhaps at `middle`.
    fn mean(&self, f: impl Fn(f64) -> f64) -> f64 {
        let breaks = [&self.breaks[..], &[self.middle]].concat();
        integral(|x| f(x) * (self.density)(x), breaks.clone()) / integral(&self.density, breaks)
    }
}

/// A positive function of one parameter: smooth, steep, kinked, or with a zero.
fn factor(rng: &mut ChaCha8Rng, name: &str, c: f64) -> (String, Function) {
    let k: f64 = rng.random_range(0.5..3.0);
    match rng.random_range(0..6) {
        0 => (format!("{name}^{}", k / 2.0), Box::new(move |x| x.powf(k / 2.0))),
        1 => (format!("{name}/({name} + {k})^2"), Box::new(move |x| x / (x + k).powi(2))),
        2 => (format!("(0.1 + exp(-{k}*{name}))"), Box::new(move |x| 0.1 + (-k * x).exp())),
        3 => (
            format!("(0.2 + logistic({}*({name} - {c})))", 8.0 * k),
            Box::new(move |x| 0.2 + 1.0 / (1.0 + (8.0 * k * (c - x)).exp())),
        ),
        4 => (format!("(0.3 + abs({name} - {c}))"), Box::new(move |x| 0.3 + (x - c).abs())),
        _ => (
            format!("abs({name} - {c})^{}", k / 3.0),
            Box::new(move |x| (x - c).abs().powf(k / 3.0)),
        ),
    }
}

/// A scenario with two designs, and their true scores.
struct Known {
    scenario: Value,
    expected: [f64; 2],
    averaged: Option<[f64; 2]>,
}

/// A product over independent priors, as information or as a utility.
fn product(rng: &mut ChaCha8Rng, axes: usize, is_information: bool) -> Known {
    let marginals: Vec<Marginal> = (0..axes).map(|_| Marginal::random(rng)).collect();
    let designs = [(); 2].map(|()| {
        let factors: Vec<_> = marginals
            .iter()
            .zip(NAMES)
            .map(|(prior, name)| (factor(rng, name, prior.middle), prior))
            .collect();
        let formula =
            factors.iter().map(|((text, _), _)| text.as_str()).collect::<Vec<_>>().join(" * ");
        let mean: f64 = factors.iter().map(|((_, f), prior)| prior.mean(f)).product();
        (
            formula,
            mean,
            factors
                .iter()
                .map(|((_, f), prior)| prior.mean(|x| f(x).max(1e-300).ln()))
                .sum::<f64>(),
        )
    });
    let priors: Vec<_> =
        NAMES.into_iter().zip(marginals.iter().map(|prior| prior.json.clone())).collect();
    let (formulas, means) =
        (designs.each_ref().map(|d| d.0.as_str()), designs.each_ref().map(|d| d.1));
    match is_information {
        true => Known {
            scenario: information(&formulas, &priors),
            expected: designs.each_ref().map(|d| d.2),
            averaged: Some(means.map(f64::ln)),
        },
        false => Known { scenario: utility(&formulas, &priors), expected: means, averaged: None },
    }
}

/// A logistic polynomial with as many points as parameters, under correlated normal priors. Its log
/// determinant is a Vandermonde constant plus a log weight for each point, whose predictor is normal.
fn logistic(rng: &mut ChaCha8Rng, axes: usize) -> Known {
    let moments: Vec<(f64, f64)> = (0..axes)
        .map(|_| (rng.random_range(-1.5..1.5), rng.random_range(0.1..3.0 / axes as f64)))
        .collect();
    let rho: f64 = if axes > 1 { rng.random_range(-0.8..0.8) } else { 0.0 };
    let designs = [(); 2].map(|()| {
        (0..axes)
            .map(|i| (2.0 * i as f64 + rng.random_range(0.0..1.6)) * 1.3 / axes as f64 - 1.2)
            .collect::<Vec<f64>>()
    });
    let score = |points: &Vec<f64>| {
        let log_weight = |x: &f64| {
            let terms = || {
                moments
                    .iter()
                    .zip(0..)
                    .map(|((mean, sd), power)| (mean * x.powi(power), sd * x.powi(power)))
            };
            let cross = 2.0 * rho * terms().take(2).map(|(_, sd)| sd).product::<f64>();
            let (mean, sd) = (
                terms().map(|t| t.0).sum::<f64>(),
                (terms().map(|t| t.1 * t.1).sum::<f64>() + cross).sqrt(),
            );
            let density = Normal::new(mean, sd).unwrap();
            integral(
                |eta| -2.0 * (2.0 * (eta / 2.0).cosh()).ln() * density.pdf(eta),
                vec![mean - 12.0 * sd, mean, mean + 12.0 * sd],
            )
        };
        let gaps = points
            .iter()
            .enumerate()
            .flat_map(|(i, x)| points[..i].iter().map(move |y| 2.0 * (x - y).ln()));
        gaps.sum::<f64>() + points.iter().map(log_weight).sum::<f64>()
            - axes as f64 * (axes as f64).ln()
    };
    let formula = (0..axes).map(|i| format!("{}*x^{i}", NAMES[i])).collect::<Vec<_>>().join(" + ");
    let priors: Vec<_> =
        NAMES.into_iter().zip(moments.iter().map(|(mean, sd)| normal(*mean, *sd))).collect();
    let mut scenario = regression(&formula, "binomial logit", &[&designs[0], &designs[1]], &priors);
    if axes > 1 {
        scenario["correlations"] = json!([{"between": ["a", "b"], "rho": rho}]);
    }
    Known { scenario, expected: designs.each_ref().map(score), averaged: None }
}

/// A kink along a slanting line through two uniform priors. The mean is a second difference of an
/// antiderivative.
fn ridge(rng: &mut ChaCha8Rng) -> Known {
    let designs = [(); 2].map(|()| {
        let slope = if rng.random_bool(0.3) { 1.0 } else { rng.random_range(0.3..3.0) };
        let (shift, power) = (
            if slope == 1.0 { 0.0 } else { rng.random_range(-0.5..0.5) },
            f64::from(rng.random_range(2..6)) / 2.0,
        );
        let twice = |t: f64| (t - shift).abs().powf(power + 2.0) / ((power + 1.0) * (power + 2.0));
        (
            format!("abs(a - {slope}*b - {shift})^{power}"),
            (twice(1.0) - twice(0.0) - twice(1.0 - slope) + twice(-slope)) / slope,
        )
    });
    let priors = [("a", uniform(0.0, 1.0)), ("b", uniform(0.0, 1.0))];
    Known {
        scenario: utility(&[&designs[0].0, &designs[1].0], &priors),
        expected: [designs[0].1, designs[1].1],
        averaged: None,
    }
}

/// Asserts that about 99 bounds in 100 hold, for scores and for differences.
fn measure(label: &str, axes: &[usize], integration: impl Fn(&mut ChaCha8Rng) -> Value) {
    // Held and tried, for scores and for differences.
    let mut counts = [[0; 2]; 2];
    for seed in 0..SCENARIOS {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let axes = axes[seed as usize / 8 % axes.len()];
        let known = match seed % 8 {
            0 if axes == 2 => ridge(&mut rng),
            0..3 => product(&mut rng, axes, false),
            3..6 => product(&mut rng, axes, true),
            _ => logistic(&mut rng, axes),
        };
        let scenario =
            known.scenario.with("/integration", integration(&mut rng).with("/seed", json!(seed)));
        let comparison = compare(&scenario);
        let mut check = |kind: usize, estimate: Option<Estimate>, truth: f64| {
            let estimate = estimate.unwrap_or_else(|| panic!("no finite score for {scenario}"));
            // The reference has an error of its own.
            let holds =
                (estimate.value - truth).abs() <= estimate.error + 1e-11 * truth.abs().max(1.0);

            counts[kind] = [counts[kind][0] + usize::from(holds), counts[kind][1] + 1];
        };
        for (i, design) in comparison.designs.iter().enumerate() {
            check(0, design.expected_utility.estimate(), known.expected[i]);
            if let Some(averaged) = known.averaged {
                check(0, design.at_expected_information.as_ref().unwrap().estimate(), averaged[i]);
            }
        }
        let difference =
            comparison.differences.first().map(|d| Estimate { value: d.value, error: d.error });
        check(1, difference, known.expected[0] - known.expected[1]);
    }
    let [scores, differences] = counts.map(|[held, tried]| 100.0 * held as f64 / tried as f64);
    println!(
        "| {label} | {scores:.1}% of {} | {differences:.1}% of {} |",
        counts[0][1], counts[1][1]
    );
    // A true 99% falls below these limits less than once in 500 such samples.
    assert!(scores >= 97.7 && differences >= 97.0, "{label}");
}

#[test]
fn auto_on_few_axes() {
    measure(
        "`auto`, 1 to 4 axes (Gauss)",
        &[1, 2, 1, 2, 1, 2, 3, 1, 2, 1, 2, 3, 1, 2, 1, 2, 2, 4],
        |_| json!({}),
    );
}

#[test]
fn quadrature_with_few_nodes() {
    let nodes = |rng: &mut ChaCha8Rng| json!({"method": "quadrature", "nodes": rng.random_range(100..5000)});
    measure("`quadrature`, 100 to 5,000 nodes", &[1, 2, 3], nodes);
}

#[test]
fn sobol() {
    let nodes =
        |rng: &mut ChaCha8Rng| json!({"method": "sobol", "nodes": 256 << rng.random_range(0..7)});
    measure("`sobol`, 256 to 16,384 nodes, 1 to 6 axes", &[1, 2, 3, 4, 5, 6], nodes);
}

#[test]
fn monte_carlo() {
    let nodes = |rng: &mut ChaCha8Rng| json!({"method": "monte_carlo", "nodes": 200 << rng.random_range(0..7)});
    measure("`monte_carlo`, 200 to 12,800 draws, 1 to 6 axes", &[1, 2, 3, 4, 5, 6], nodes);
}

#[test]
fn auto_on_many_axes() {
    measure("`auto`, 5 or 6 axes (Sobol)", &[5, 6], |_| json!({}));
}
