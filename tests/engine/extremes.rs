//! Random scenarios with wild numbers: each is refused or answered in finite numbers and words.

use priorwise::{
    analysis::{Finding, Job, Request, explore},
    report,
    scenario::Scenario,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{properties::random_formula, scenarios::*};

fn number(rng: &mut ChaCha8Rng) -> f64 {
    match rng.random_range(0..10) {
        0 => *[0.0, 1e-300, 1e-30, 1e-9, 1e9, 1e30, 1e300, -1e200, 5e-324].choose(rng).unwrap(),
        1..4 => rng.random_range(-2..4).into(),
        _ => rng.random_range(0.01..3.0),
    }
}

fn prior(rng: &mut ChaCha8Rng) -> Value {
    let (a, b) = (number(rng), number(rng).abs());
    match rng.random_range(0..10) {
        0 => fixed(a),
        1 => discrete(&[a, b, 1.0], &[1.0, b, 0.0]),
        2 => uniform(a, a + b),
        3 => json!({"kind": "log_uniform", "min": b, "max": b + a.abs()}),
        4 => normal(a, b),
        5 => normal(a, b).with("/min", json!(number(rng))),
        6 => log_normal(a, b),
        7 => gamma(a.abs(), b),
        8 => json!({"kind": "beta", "alpha": a.abs(), "beta": b}),
        _ => {
            json!({"kind": "triangular", "min": a, "mode": a + b * f64::from(rng.random_range(0..3)) / 2.0, "max": a + b})
        }
    }
}

fn wild(rng: &mut ChaCha8Rng) -> Value {
    let priors = [("a", prior(rng)), ("b", prior(rng))];
    let [f, g] = [(); 2].map(|()| random_formula(rng, 3));
    let [plain_f, plain_g] = [&f, &g].map(|text| text.replace("x)", "1)").replace("x,", "1,"));
    let points =
        [(); 2].map(|()| (0..rng.random_range(1..5)).map(|_| number(rng)).collect::<Vec<_>>());
    let responses = [
        "normal",
        "normal",
        "binomial logit",
        "binomial",
        "binomial cloglog",
        "poisson log",
        "poisson",
    ];
    let mut scenario = match rng.random_range(0..5) {
        0 => utility(&[&plain_f, &plain_g], &priors),
        1 => information(&[&plain_f, &plain_g], &priors),
        _ => regression(
            &format!("a*x + {f}"),
            responses.choose(rng).unwrap(),
            &[&points[0], &points[1]],
            &priors,
        ),
    };
    scenario = scenario.under(["D", "D", "A", "E", "trace"].choose(rng).unwrap());
    match rng.random_range(0..8) {
        0 => scenario.with("/criterion/targets", json!([{"formula": plain_g}])),
        1 => scenario.with(
            "/correlations",
            json!([{"between": ["a", "b"], "rho": rng.random_range(-1.0..1.0)}]),
        ),
        2..5 => {
            let method = ["quadrature", "sobol", "monte_carlo"].choose(rng).unwrap();
            scenario.with(
                "/integration",
                json!({"method": method, "nodes": ([2, 3, 17, 500].choose(rng))}),
            )
        }
        _ => scenario,
    }
}

/// A NaN or an infinity would be written as null, and so not be read back.
fn through_json<F: Serialize + DeserializeOwned>(findings: Vec<F>, scenario: &Scenario) -> Vec<F> {
    let json = json!(findings).to_string();
    serde_json::from_str(&json).unwrap_or_else(|error| {
        panic!(
            "{error}: {} in {}",
            &json[error.column().saturating_sub(60)..error.column()],
            scenario.to_json()
        )
    })
}

#[test]
fn wild_scenarios_are_refused_or_answered() {
    let mut answered = 0;
    for seed in 0..150 {
        let scenario = read(&wild(&mut ChaCha8Rng::seed_from_u64(seed)));

        let mut job = Job::new(Request {
            id: 0,
            scenario: scenario.clone(),
            effort: 0,
            windows: Vec::new(),
            explain: true,
        });
        let mut scores = None;
        for _ in 0..60 {
            let response = job.step();
            for finding in through_json(response.findings, &scenario) {
                match finding {
                    Finding::Scores(comparison) => scores = Some(comparison),
                    Finding::Checks(checks) => {
                        let table = report::table(&scenario, scores.as_ref().unwrap(), &checks);
                        assert!(!table.contains("NaN") && !table.contains("inf "), "{table}");
                        answered += 1;
                    }
                    _ => {}
                }
            }
            if response.last {
                break;
            }
        }
        let draws = Some(explore::Draws { count: 3, seed: 1 });
        let request = explore::Request {
            id: 0,
            scenario: scenario.clone(),
            ranges: String::new(),
            along: Vec::new(),
            draws,
        };
        let mut job = explore::Job::new(request);
        (0..8).for_each(|_| drop(through_json(job.step().findings, &scenario)));
    }
    assert!(answered > 40, "{answered}");
}
