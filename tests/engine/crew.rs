//! Helpers change no digit of a result, however many they are and however they behave.

use std::{cell::Cell, collections::VecDeque, rc::Rc, sync::Arc};

use priorwise::{
    integral::{
        Integrator,
        crew::{self, Crew, Helper, Order, Threads},
    },
    problem::Problem,
};
use serde_json::{Value, json};

use crate::scenarios::*;

/// Helpers that take their orders as JSON, as a browser's do, and do a step whenever they are heard.
struct Relay {
    helpers: Vec<Helper>,
    /// This many of them never answer.
    silent: usize,
    messages: VecDeque<Vec<f64>>,
    numbers_sent: Rc<Cell<usize>>,
}

impl Crew for Relay {
    fn size(&self) -> usize {
        self.helpers.len()
    }

    fn send(&mut self, helper: usize, order: Option<Order>) {
        let json = serde_json::to_string(&order).unwrap();
        self.helpers[helper].take(serde_json::from_str(&json).unwrap());
    }

    fn receive(&mut self) -> Option<Vec<f64>> {
        let message = self.messages.pop_front();
        match &message {
            Some(message) => self.numbers_sent.update(|count| count + message.len()),
            None => {
                self.messages.extend(self.helpers[self.silent..].iter_mut().map(|it| it.step().0))
            }
        }
        message
    }
}

fn sampled(scenario: Value, method: &str) -> Value {
    scenario.with("/integration", json!({"method": method, "nodes": 150_001, "seed": 7}))
}

fn scenarios() -> Vec<Value> {
    let doses: &[&[f64]] = &[&[-1.0, 0.0, 1.0, 2.0, 3.0], &[0.0, 2.0, 4.0]];
    let priors = [("a", normal(1.0, 0.5)), ("b", gamma(4.0, 2.0)), ("c", uniform(0.0, 0.3))];
    let logistic = regression("b*(x - a) + c*x^2", "binomial logit", doses, &priors);
    let values: Vec<f64> = (0..40).map(|k| 0.1 + f64::from(k) / 50.0).collect();
    let tabled = |names: [&'static str; 3]| names.map(|name| (name, discrete(&values, &[1.0; 40])));
    // The second design fails in a small patch, which only a late draw is likely to meet.
    let patch = ["a + b", "sqrt((a - 0.3)^2 + (b - 0.8)^2 - 1e-5)"];
    vec![
        sampled(logistic.clone(), "monte_carlo"),
        sampled(logistic.clone().under("E"), "sobol"),
        sampled(logistic.under("A").with("/parameters/1/prior", uniform(1.0, 3.0)), "quadrature"),
        regression("a*exp(-b*x + c*x^2/9)", "normal", doses, &tabled(["a", "b", "c"])),
        sampled(
            utility(&patch, &[("a", uniform(0.0, 1.0)), ("b", uniform(0.0, 1.0))]),
            "monte_carlo",
        ),
    ]
}

#[test]
fn results_do_not_depend_on_the_helpers() {
    for scenario in scenarios() {
        crew::employ(Threads::new(0));
        let alone = analyse(&scenario);
        crew::employ(Threads::new(3));
        assert_eq!(analyse(&scenario), alone, "{scenario}");
        for (size, silent) in [(1, 0), (5, 2)] {
            let (helpers, numbers_sent) =
                ((0..size).map(|_| Helper::default()).collect(), Rc::default());
            let messages = VecDeque::new();
            crew::employ(Relay {
                helpers,
                silent,
                messages,
                numbers_sent: Rc::clone(&numbers_sent),
            });
            assert_eq!(analyse(&scenario), alone, "{scenario}");
            assert!(numbers_sent.get() > 0, "nobody helped with {scenario}");
        }
    }
}

#[test]
fn a_rule_gives_its_own_nodes_again() {
    let smooth = utility(
        &["a*exp(b)"],
        &[("a", discrete(&[1.0, 3.0], &[1.0, 2.0])), ("b", normal(0.0, 1.0))],
    );
    for scenario in
        [smooth.clone(), sampled(smooth.clone(), "sobol"), sampled(smooth, "monte_carlo")]
    {
        let mut integrator =
            Integrator::new(Arc::new(Problem::new(&read(&scenario)).unwrap()), 0, false);
        while !integrator.advance() || integrator.refine(Vec::new()) {}
        let terms =
            integrator.current().nodes(&integrator.integrand.space).flat_map(|(nodes, weights)| {
                (0..nodes.len)
                    .map(move |k| weights[k] * nodes.theta[0][k] * nodes.theta[1][k].exp())
            });
        let mean =
            integrator.integrand.records[0].reference + integrator.current().mean().signals[0];
        assert!((terms.sum::<f64>() / mean - 1.0).abs() < 1e-11, "{scenario}");
    }
}
