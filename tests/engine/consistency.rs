//! What is shown around the verdict must agree with it, on seeded random studies.

use priorwise::analysis::{self, CurvePoint, DesignScores, Findings, Score};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{explore::sweep, scenarios::*};

/// A formula, its response, and typical values of its parameters.
const MODELS: [(&str, &str, &[f64]); 5] = [
    ("a*x/(b + x)", "normal", &[10.0, 8.0]),
    ("a*exp(-b*x)", "normal", &[5.0, 0.1]),
    ("a*log(x/b)", "binomial logit", &[1.5, 10.0]),
    ("a/(1 + (b/x)^c)", "normal", &[4.0, 10.0, 1.5]),
    ("a*exp(-exp(-b*(x - c)))", "normal", &[2.0, 0.15, 12.0]),
];

fn doses(rng: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
    let ratio = 40f64.powf(1.0 / count as f64);
    (0..count).map(|k| ratio.powf(k as f64 + rng.random_range(0.1..0.9))).collect()
}

/// The parameter with the index `bounded` has a uniform prior, and the others have tails.
fn study(rng: &mut ChaCha8Rng, bounded: usize) -> Value {
    let (formula, response, values) = MODELS[rng.random_range(0..MODELS.len())];
    let prior = |(k, (name, value)): (usize, (&'static str, &f64))| {
        let cv = rng.random_range(0.1..0.5);
        let prior = match rng.random_range(0..3) {
            _ if k == bounded => uniform(value * (1.0 - cv), value * (1.0 + cv)),
            0 => log_normal(value.ln(), cv),
            1 => gamma(1.0 / (cv * cv), 1.0 / (cv * cv * value)),
            _ => normal(*value, cv * value).with("/min", json!(value / 10.0)),
        };
        (name, prior)
    };
    let priors: Vec<_> = ["a", "b", "c"].into_iter().zip(values).enumerate().map(prior).collect();
    let designs = [4, 6].map(|count| doses(rng, count));
    let criterion = ["D", "D", "A", "E", "trace"][rng.random_range(0..5)];
    regression(formula, response, &[&designs[0], &designs[1]], &priors).under(criterion)
}

/// Runs a check on each seed, and gives how many things it was able to compare.
fn on_seeds(count: u64, check: impl Fn(&mut ChaCha8Rng) -> usize + Sync) -> usize {
    (0..count).into_par_iter().map(|seed| check(&mut ChaCha8Rng::seed_from_u64(seed))).sum()
}

#[track_caller]
fn assert_agree(a: &Score, b: &Score, scenario: &Value) {
    let agree = match a.estimate().zip(b.estimate()) {
        // Each bound holds 99 times in 100, and there are many of them.
        Some((a, b)) => (a.value - b.value).abs() <= 1.5 * (a.error + b.error),
        None => std::mem::discriminant(a) == std::mem::discriminant(b),
    };
    assert!(agree, "{a:?} against {b:?} in {scenario}");
}

#[test]
fn the_prior_average_of_a_curve_is_the_expected_utility() {
    let compared = on_seeds(30, |rng| {
        let parameter = rng.random_range(0..2);
        let scenario = study(rng, parameter);
        let Findings { comparison, panels, .. } = Findings::new(read(&scenario), 0).unwrap();
        let check = |(design, curve): (&DesignScores, &Vec<CurvePoint>)| {
            let point = |point: &CurvePoint| match *point {
                CurvePoint::Finite { mean, error, .. } => Some((mean, error?)),
                _ => None,
            };
            let points: Vec<(f64, f64)> = curve.iter().map(point).collect::<Option<_>>()?;
            let score = design.expected_utility.estimate()?;
            // Simpson's rule, since the prior is flat and the values are evenly spaced.
            let last = points.len() - 1;
            let weight = |k: usize| {
                (if k == 0 || k == last { 1.0 } else { [2.0, 4.0][k % 2] }) / (3 * last) as f64
            };
            let [mean, error] = [0, 1].map(|part| {
                points.iter().enumerate().map(|(k, it)| weight(k) * [it.0, it.1][part]).sum::<f64>()
            });
            let allowed = error + score.error + 1e-4 * score.value.abs();
            assert!(
                (mean - score.value).abs() <= allowed,
                "{mean} against {score:?} in {scenario}"
            );
            Some(())
        };
        comparison.designs.iter().zip(&panels[parameter].curves).filter_map(check).count()
    });
    assert!(compared >= 50, "only {compared} of 60 curves settled");
}

#[test]
fn the_verdict_differs_on_the_two_sides_of_every_flip() {
    let compared = on_seeds(30, |rng| {
        let scenario = study(rng, 1);
        let sweep = sweep(&scenario, "1.max");
        let step = (sweep.samples.last().unwrap().0 - sweep.samples[0].0) / 200.0;
        for flip in sweep.flips() {
            for (shift, winner) in [-step, step].into_iter().zip(flip.winners) {
                let moved = compare(
                    &scenario.clone().with("/parameters/1/prior/max", json!(flip.at + shift)),
                );
                let best = [moved.ranking.best, moved.at_expected_information.best];
                assert_eq!(
                    best[flip.average].as_ref(),
                    Some(&moved.designs[winner].name),
                    "{flip:?} in {scenario}"
                );
            }
        }
        sweep.flips().len()
    });
    assert!(compared >= 4, "only {compared} flips");
}

#[test]
fn adding_a_design_changes_no_other_designs_scores() {
    on_seeds(24, |rng| {
        let scenario = study(rng, usize::MAX);
        // Singular, or far out on a plateau where every node is dear.
        let far: Vec<[f64; 1]> =
            (0..rng.random_range(1..5)).map(|k| [200.0 * 2f64.powi(k)]).collect();
        let mut crowded = scenario.clone();
        crowded["designs"].as_array_mut().unwrap().push(json!({"name": "X", "points": far}));
        for (alone, beside) in compare(&scenario).designs.iter().zip(compare(&crowded).designs) {
            assert_agree(&alone.expected_utility, &beside.expected_utility, &crowded);
        }
        0
    });
}

#[test]
fn one_designs_remote_trouble_does_not_cut_anothers_tail_short() {
    // The second is undefined beyond 7 SDs, and the mean of the first, e³², lies about 8.
    let comparison = compare(&utility(&["exp(8*z)", "log(7 - z)"], &[("z", normal(0.0, 1.0))]));
    assert_scores(&comparison.designs[0].expected_utility, 32f64.exp(), 1e-6);
    assert!(comparison.notes[0].starts_with("For B,"), "{:?}", comparison.notes);
}

#[test]
fn more_effort_never_loses_an_answer() {
    let compared = on_seeds(16, |rng| {
        let mut scenario = study(rng, usize::MAX);
        // An edge at which the model is singular draws the refinement towards it.
        scenario["parameters"][0]["prior"] =
            normal(3.0, rng.random_range(0.5..2.0)).with("/min", json!(0));
        let [usual, more] =
            [0, 1].map(|effort| analysis::evaluate(read(&scenario), effort).unwrap().0);
        assert!(
            usual.ranking.best.is_none() || usual.ranking.best == more.ranking.best,
            "{scenario}"
        );
        let answered = usual
            .designs
            .iter()
            .zip(&more.designs)
            .filter(|it| it.0.expected_utility.value().is_some());
        answered
            .map(|(a, b)| assert_agree(&a.expected_utility, &b.expected_utility, &scenario))
            .count()
    });
    assert!(compared >= 20);
}
