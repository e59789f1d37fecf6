//! Laws that hold for any input, tried on seeded random ones.

use std::sync::Arc;

use nalgebra::DMatrix;
use priorwise::{
    analysis::Verdict,
    formula::{self, Expr, Function, Graph, Operator, Registers, Tape},
    integral::{Care, Evaluator, Status},
    number::{Precision, column::BLOCK},
    problem::Problem,
    scenario::link,
};
use rand::{
    RngExt, SeedableRng,
    rngs::ChaCha8Rng,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use crate::scenarios::*;

fn seeds(count: u64) -> impl Iterator<Item = ChaCha8Rng> {
    (0..count).map(ChaCha8Rng::seed_from_u64)
}

pub fn random_formula(rng: &mut ChaCha8Rng, depth: u32) -> String {
    if depth == 0 {
        return ["a", "b", "x", "a", "b", "1", "2", "0.3"].choose(rng).unwrap().to_string();
    }
    let [left, right] =
        [depth - 1, rng.random_range(0..depth)].map(|depth| random_formula(rng, depth));
    match (rng.random_range(0..8), Function::NAMES.choose(rng).unwrap().0) {
        (0..3, name @ ("min" | "max")) => format!("{name}({left}, {right})"),
        (0..3, name) => format!("{name}({left})"),
        (3, _) => format!("({right})/({right} + {left})"),
        _ => format!("({right}) {} ({left})", ["+", "-", "*", "/", "^"].choose(rng).unwrap()),
    }
}

/// The plain meaning of a formula in a, b and x.
fn plain(expr: &Expr, at: [f64; 3]) -> f64 {
    match expr {
        Expr::Number(value) => *value,
        Expr::Pi => std::f64::consts::PI,
        Expr::Name(name) => at["abx".find(name.as_str()).unwrap()],
        Expr::Negative(operand) => -plain(operand, at),
        Expr::Power(base, exponent) => plain(base, at).powf(plain(exponent, at)),
        Expr::Chain(first, rest) => {
            rest.iter().fold(plain(first, at), |left, (operator, right)| match operator {
                Operator::Add => left + plain(right, at),
                Operator::Subtract => left - plain(right, at),
                Operator::Multiply => left * plain(right, at),
                Operator::Divide => left / plain(right, at),
            })
        }
        Expr::Call(function, arguments) => {
            let (x, last) = (plain(&arguments[0], at), plain(arguments.last().unwrap(), at));
            match function {
                Function::Exp => x.exp(),
                Function::Expm1 => x.exp_m1(),
                Function::Log => x.ln(),
                Function::Log10 => x.log10(),
                Function::Log2 => x.log2(),
                Function::Log1p => x.ln_1p(),
                Function::Sqrt => x.sqrt(),
                Function::Abs => x.abs(),
                Function::Min => x.min(last),
                Function::Max => x.max(last),
                Function::Sin => x.sin(),
                Function::Cos => x.cos(),
                Function::Tan => x.tan(),
                Function::Tanh => x.tanh(),
                Function::Logit => (x / (1.0 - x)).ln(),
                Function::Logistic => 1.0 / (1.0 + (-x).exp()),
                Function::Pnorm => statrs::function::erf::erfc(-x / 2f64.sqrt()) / 2.0,
            }
        }
    }
}

/// A tape of the value and its derivatives in a and b.
fn compile(expr: &Expr) -> Tape {
    let mut graph = Graph::new(0b11);
    let names = [("a", graph.parameter(0)), ("b", graph.parameter(1)), ("x", graph.factor(0))];
    let value = graph.lower(expr, &names).unwrap();
    let outputs = [vec![value], graph.gradient(value)].concat();
    Tape::new(graph, &outputs, 0b11)
}

fn carefully(tape: &Tape, [a, b, x]: [f64; 3], bits: u64) -> Option<Vec<f64>> {
    let rows = tape.run_carefully(&[a, b], &[vec![x]], &Precision::bits(bits)).ok()?;
    Some(rows[0].iter().map(|entry| entry.value.rounded().narrow()).collect())
}

#[test]
fn derivatives_match_extrapolated_differences() {
    let mut compared = 0;
    for mut rng in seeds(3000) {
        let text = random_formula(&mut rng, 3);
        let (expr, at) =
            (formula::parse(&text).unwrap(), [(); 3].map(|()| rng.random_range(0.1..0.9)));
        let Some(got) =
            carefully(&compile(&expr), at, 53).filter(|got| got.iter().all(|x| x.abs() < 1e4))
        else {
            continue;
        };
        let close = |a: f64, b: f64, tolerance: f64| {
            (a - b).abs() <= tolerance * (1.0 + a.abs() + got[0].abs())
        };
        for parameter in 0..2 {
            let value = |shift: f64| {
                plain(
                    &expr,
                    std::array::from_fn(|i| at[i] + if i == parameter { shift } else { 0.0 }),
                )
            };
            let [coarse, fine] = [2e-4, 1e-4].map(|h| (value(h) - value(-h)) / (2.0 * h));
            // Differences prove nothing across a kink or near a pole.
            if close(coarse, fine, 1e-5)
                && close(value(0.0), value(1e-4).midpoint(value(-1e-4)), 1e-6)
            {
                assert!(close(got[0], value(0.0), 1e-8), "{text} at {at:?}");
                assert!(
                    close(got[1 + parameter], (4.0 * fine - coarse) / 3.0, 1e-6),
                    "{text} at {at:?}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 4000, "{compared}");
}

#[test]
fn blocks_match_one_node_at_a_time() {
    let mut compared = 0;
    for mut rng in seeds(600) {
        let text = random_formula(&mut rng, 4);
        let (tape, len) = (compile(&formula::parse(&text).unwrap()), rng.random_range(1..=BLOCK));
        let theta = [(); 2].map(|()| std::array::from_fn(|_| rng.random_range(0.1..0.9)));
        let (points, mut doubt, mut seen) = ([vec![0.37], vec![0.81]], vec![0.0; len], Vec::new());
        tape.run(&theta, &points, &mut Registers::default(), &mut doubt, |_, outputs| {
            let noise = |k| -> [f64; BLOCK] {
                std::array::from_fn(|lane| outputs.noise(k).map_or(0.0, |noise| noise.lane(lane)))
            };
            seen.push([0, 1, 2].map(|k| (outputs.value(k), noise(k))));
        });
        for (point, outputs) in points.iter().zip(seen) {
            for lane in [0, len / 2, len - 1].into_iter().filter(|lane| doubt[*lane] == 0.0) {
                let Some(precise) =
                    carefully(&tape, [theta[0][lane], theta[1][lane], point[0]], 256)
                else {
                    continue;
                };
                for ((fast, noise), precise) in
                    outputs.iter().zip(precise).filter(|((fast, _), _)| fast[lane].is_finite())
                {
                    let allowed = 1e-9 * precise.abs() + 1e-13 * noise[lane] + 1e-100;
                    assert!(
                        (fast[lane] - precise).abs() <= allowed,
                        "{text}: {} against {precise}",
                        fast[lane]
                    );
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 5000, "{compared}");
}

/// Fast and careful utilities, and the textbook's formulas on the matrix itself.
#[test]
fn long_sums_match_their_plain_meaning() {
    const TERMS: [&str; 9] =
        ["a", "x", "3", "b*x", "a*b", "exp(a*x)", "(a + b)", "(a - x + b)", "-b"];
    for mut rng in seeds(500) {
        let mut sum = || {
            let count = rng.random_range(2..12);
            let term = |_| {
                format!(
                    "{} {}",
                    ["+", "-"].choose(&mut rng).unwrap(),
                    TERMS.choose(&mut rng).unwrap()
                )
            };
            format!("b {}", (0..count).map(term).collect::<Vec<_>>().join(" "))
        };
        let text = format!("({})*({})", sum(), sum());
        let (expr, mut graph) = (formula::parse(&text).unwrap(), Graph::new(0));
        let names = [("a", graph.parameter(0)), ("b", graph.parameter(1)), ("x", graph.factor(0))];
        let value = graph.lower(&expr, &names).unwrap();
        let theta = [(); 2].map(|()| std::array::from_fn(|_| rng.random_range(0.1..0.9)));
        let (tape, points) = (Tape::plain(&graph, &[value], 0b11), [[0.37], [0.0], [0.81]]);
        tape.run(&theta, &points, &mut Registers::default(), &mut [0.0; 7], |point, outputs| {
            for (lane, got) in outputs.value(0).into_iter().take(7).enumerate() {
                let truth = plain(&expr, [theta[0][lane], theta[1][lane], points[point][0]]);
                assert!((got - truth).abs() < 1e-12, "{text}: {got} against {truth}");
            }
        });
    }
}

#[test]
fn every_criterion_matches_its_definition() {
    for mut rng in seeds(120) {
        let (order, kind) =
            (rng.random_range(1..=6), *["D", "A", "E", "trace"].choose(&mut rng).unwrap());
        let targets = rng.random_range(0..=order);
        let mut random =
            |rows: usize| DMatrix::from_fn(rows, order, |_, _| rng.random_range(-1.0..1.0));
        let (root, jacobian): (DMatrix<f64>, _) = (random(order + 3), random(targets));
        let m = root.transpose() * root;
        let covariance = &jacobian * m.clone().try_inverse().unwrap() * jacobian.transpose();
        let i = if targets == 0 { m.clone() } else { covariance.try_inverse().unwrap() };
        let truth = match kind {
            "D" => i.determinant().ln(),
            "A" => -i.try_inverse().unwrap().trace(),
            "E" => i.symmetric_eigenvalues().min(),
            _ => i.trace(),
        };
        let names = ["a", "b", "c", "d", "e", "f"];
        let target = |row: usize| json!({"formula": (0..order).map(|j| format!("{}*{}", jacobian[(row, j)], names[j])).collect::<Vec<_>>().join(" + ")});
        let matrix: Vec<Vec<f64>> = m.row_iter().map(|row| row.iter().copied().collect()).collect();
        let priors: Vec<_> = names[..order].iter().map(|name| (*name, fixed(1.0))).collect();
        let scenario =
            scenario(json!({"kind": "information"}), &priors, vec![json!({"information": matrix})])
                .with(
                    "/criterion",
                    json!({"kind": kind, "targets": (0..targets).map(target).collect::<Vec<_>>()}),
                );

        let problem = Arc::new(Problem::new(&read(&scenario)).unwrap());
        let space = problem.parameters.space(0);
        let mut nodes = space.nodes();
        nodes.len = 1;
        let mut evaluator = Evaluator::new(problem);
        let fast = evaluator.evaluate(0, &space, &nodes, &Default::default(), Care::glance());
        assert_eq!(fast.status[0], Status::Regular);
        let design = compare(&scenario).designs.remove(0);
        let others = [design.at_expected_information, design.local]
            .map(|score| score.unwrap().value().unwrap());
        for value in [fast.utility[0], others[0], others[1]] {
            assert!(
                (value - truth).abs() < 1e-7 * truth.abs().max(1.0),
                "{value}, wanted {truth}: {scenario}"
            );
        }
    }
}

/// The variance function and the link's slope, by differences of the inverse link.
#[test]
fn every_family_and_link_matches_its_definition() {
    let inverse_links = [
        ("identity", "x"),
        ("log", "exp(x)"),
        ("logit", "1/(1 + exp(-x))"),
        ("probit", "pnorm(x)"),
        ("cloglog", "1 - exp(-exp(x))"),
        ("inverse", "1/x"),
    ];
    for (family, (link, inverse)) in ["normal", "binomial", "poisson", "gamma"]
        .into_iter()
        .flat_map(|f| inverse_links.map(|l| (f, l)))
    {
        let eta = match link {
            "inverse" => 2.5,
            "log" => -0.7,
            _ => 0.4,
        };
        let mean = |eta: f64| plain(&formula::parse(inverse).unwrap(), [0.0, 0.0, eta]);
        let (mu, slope) = (mean(eta), (mean(eta + 1e-4) - mean(eta - 1e-4)) / 2e-4);
        let scenario =
            regression("b*x", &format!("{family} {link}"), &[&[2.0]], &[("b", fixed(eta / 2.0))]);
        let (scenario, weight) = match family {
            "normal" => (
                scenario.with("/model/sd", json!("1 + mean/2")),
                (1.0 + 2.0 / 4.0) / (1.0 + mu / 2.0).powi(2),
            ),
            "binomial" => (scenario, 1.0 / (mu * (1.0 - mu))),
            "poisson" => (scenario, 1.0 / mu),
            _ => (scenario.with("/model/shape", json!(3)), 3.0 / (mu * mu)),
        };
        let value = expected(&scenario).value().unwrap();
        assert!((value - (4.0 * slope * slope * weight).ln()).abs() < 1e-5, "{family} {link}");
    }
}

/// Three Emax designs, with doses and ED50 in some unit and the response in another.
fn emax(rng: &mut ChaCha8Rng, dose: f64, response: f64) -> Value {
    let designs = [(); 3].map(|()| {
        (0..rng.random_range(3..7))
            .map(|_| rng.random_range(0.0..100.0) * dose)
            .collect::<Vec<f64>>()
    });
    let priors = [
        ("e0", fixed(0.0)),
        ("m", uniform(response, 2.0 * response)),
        ("k", log_normal((20.0 * dose).ln(), 0.7)),
    ];
    regression("e0 + m*x/(k + x)", "normal", &designs.each_ref().map(|points| &points[..]), &priors)
}

#[test]
fn d_differences_do_not_depend_on_units() {
    for ((mut rng, mut first), mut second) in seeds(25).zip(seeds(25)).zip(seeds(25)) {
        let (dose, response) =
            (10f64.powi(rng.random_range(-60..60)), 10f64.powi(rng.random_range(-60..60)));
        let (plain, scaled) =
            (compare(&emax(&mut first, 1.0, 1.0)), compare(&emax(&mut second, dose, response)));
        assert_eq!((&plain.ranking, &plain.reversals), (&scaled.ranking, &scaled.reversals));
        for (plain, scaled) in plain.differences.iter().zip(&scaled.differences) {
            assert!((plain.value - scaled.value).abs() <= plain.error + scaled.error);
        }
    }
}

#[test]
fn row_order_and_split_groups_change_no_digit() {
    for mut rng in seeds(25) {
        let scenario = emax(&mut rng, 1.0, 1.0);
        let mut shuffled = scenario.clone();
        for design in shuffled["designs"].as_array_mut().unwrap() {
            design["points"].as_array_mut().unwrap().shuffle(&mut rng);
        }
        assert_eq!(compare(&scenario), compare(&shuffled));

        let points = scenario["designs"][0]["points"].as_array().unwrap();
        let twice = json!({"name": "twice", "points": ([&points[..], &points[..]].concat())});
        let pair = json!([scenario["designs"][0], twice]);
        let comparison = compare(&scenario.with("/designs", pair));
        assert_eq!(comparison.ranking.verdict, Verdict::Tie);
        assert_eq!(comparison.sizes.unwrap().as_planned.best.as_deref(), Some("twice"));
    }
}

#[test]
fn jensen_holds_under_every_criterion() {
    for (mut rng, kind) in seeds(20).zip(["D", "A", "E", "trace"].into_iter().cycle()) {
        for gap in compare(&emax(&mut rng, 0.01, 1.0).under(kind))
            .designs
            .iter()
            .map(|design| design.gap.unwrap())
        {
            assert!(
                if kind == "trace" { gap.value == 0.0 } else { gap.value > gap.error },
                "{kind} {gap:?}"
            );
        }
    }
}

#[test]
fn a_seed_fixes_the_draws() {
    let with_seed = |seed: u64| {
        let integration = json!({"method": "monte_carlo", "nodes": 777, "seed": seed});
        compare(
            &emax(&mut ChaCha8Rng::seed_from_u64(0), 1.0, 1.0).with("/integration", integration),
        )
    };
    assert_eq!(with_seed(5), with_seed(5));
    assert_eq!(with_seed(5).integration.nodes, 777);
    assert_ne!(with_seed(5).designs[0].expected_utility, with_seed(6).designs[0].expected_utility);
}

#[test]
fn links_keep_every_digit_and_refuse_to_be_cut() {
    for mut rng in seeds(20) {
        let scenario = read(&emax(&mut rng, 1e-7, 3e9).with("/title", json!("θ & <b>“#s=”")));
        let link = format!("https://example.org/app/{}", link::fragment(&scenario));
        assert_eq!(link::decode(&format!("{link}&tab=checks&unknown")), Ok(scenario));
        let cut = &link[..rng.random_range(30..link.len() - 3)];
        assert!(link::decode(cut).unwrap_err().cause.contains("cut off"));
    }
}
