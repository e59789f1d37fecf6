//! What does the average hide?

use crate::{
    analysis::{
        Check, Comparison, Remark, Spread,
        sample::{self, LOST, Sample, Sorted},
    },
    integral::Integrand,
    number::{column::BLOCK, sort_by},
    report,
    scenario::{Model, Scenario},
};

/// The winner on average draws a warning if another design beats it on this much of the prior.
const MUCH: f64 = 1.0 / 3.0;

/// Every design's utility over a sample of the prior, gathered a block at a time.
pub struct Spreads {
    sample: Sample,
    /// Per column of θ.
    theta: Vec<Vec<f64>>,
    /// Per design.
    utilities: Vec<Vec<f64>>,
}

impl Spreads {
    pub fn new(integrand: &Integrand) -> Self {
        // Enough for probabilities to a percent, or fewer if each node is dear.
        let count = ((50_000_000 / integrand.cost()) as usize).clamp(256, 4096).next_power_of_two();
        let sample = Sample::new(integrand.space.clone(), count);
        let theta = vec![Vec::new(); sample.blocks[0].theta.len()];
        Self { sample, theta, utilities: vec![Vec::new(); integrand.records.len()] }
    }

    /// Does one block, unless all are done. True once they are.
    pub fn advance(&mut self, integrand: &mut Integrand) -> bool {
        let Some(nodes) = self.sample.blocks.get(self.theta[0].len().div_ceil(BLOCK)) else {
            return true;
        };
        for (design, all) in self.utilities.iter_mut().enumerate() {
            all.extend(sample::utility(integrand, design, &self.sample.space, nodes, false));
        }
        self.theta
            .iter_mut()
            .zip(&nodes.theta)
            .for_each(|(all, new)| all.extend(&new[..nodes.len]));
        false
    }

    /// A design's mean utility over the sample, which does not reach far into the tails.
    pub fn mean(&self, design: usize) -> f64 {
        self.utilities[design].iter().zip(&self.sample.weights).map(|(u, w)| u * w).sum()
    }

    pub fn check(&self, scenario: &Scenario, comparison: &Comparison) -> Check<Spread> {
        let utilities = &self.utilities;
        // Per design: the mass where it is the best, ties shared, and where it is beaten.
        let (mut wins, mut losses) = (vec![0.0; utilities.len()], vec![0.0; utilities.len()]);
        for (node, weight) in self.sample.weights.iter().enumerate() {
            let best = sample::best(utilities.iter().map(|values| values[node]));
            for design in (0..utilities.len()).filter(|_| !best.is_empty()) {
                match best.contains(&design) {
                    true => wins[design] += weight / best.len() as f64,
                    false => losses[design] += weight,
                }
            }
        }
        let theta: Vec<Sorted> = self.theta.iter().map(|column| Sorted::new(column)).collect();
        let details: Vec<Spread> = utilities
            .iter()
            .zip(wins)
            .map(|(values, wins)| self.spread(scenario, &theta, values, wins))
            .collect();
        let winner = comparison
            .designs
            .iter()
            .position(|design| Some(&design.name) == comparison.ranking.best.as_ref());
        let summary = match winner {
            _ if self.sample.weights.len() == 1 => Remark::pass(
                "The utilities do not depend on anything uncertain, so the averages hide nothing.",
            ),
            Some(winner) if utilities.len() > 1 => {
                let name = &comparison.designs[winner].name;
                match losses[winner] {
                    0.0 => Remark::pass(format!(
                        "{name} wins on average, and was beaten at none of the prior’s points that were tried."
                    )),
                    lost if lost >= MUCH => Remark::warning(format!(
                        "{name} wins on average but loses on {} of the prior.",
                        report::percent(lost)
                    )),
                    lost if let Some(safer) = safer_rival(comparison, &details, winner) => {
                        Remark::warning(format!(
                            "{name} wins on average, but it loses on {} of the prior and its worst cases are far worse than those of {safer}.",
                            report::percent(lost)
                        ))
                    }
                    lost => Remark::pass(format!(
                        "{name} wins on average, and loses on only {} of the prior.",
                        report::percent(lost)
                    )),
                }
            }
            _ => Remark::pass(without_a_contest(scenario, comparison, &details)),
        };
        Check { summary, details }
    }

    fn spread(
        &self,
        scenario: &Scenario,
        theta: &[Sorted],
        values: &[f64],
        probability_best: f64,
    ) -> Spread {
        let finite = |values: Vec<f64>| {
            values.into_iter().map(|x| (x > LOST).then_some(x)).collect::<Vec<_>>()
        };
        let grid: Vec<f64> = (0..100).map(|k| (f64::from(k) + 0.5) / 100.0).collect();
        let sorted = Sorted::new(values);
        let marks = sorted.quantiles(&self.sample.weights, &[0.05, 0.5]);
        let [five_percent, median] = finite(marks.clone())[..] else {
            unreachable!("two were asked for")
        };
        Spread {
            quantiles: finite(sorted.quantiles(&self.sample.weights, &grid)),
            five_percent,
            median,
            probability_best: probability_best.min(1.0),
            worst_region: self.worst_region(scenario, theta, values, marks[0]),
        }
    }

    /// Names the one or two parameters whose range is most narrowed among the worst nodes.
    fn worst_region(
        &self,
        scenario: &Scenario,
        theta: &[Sorted],
        values: &[f64],
        threshold: f64,
    ) -> Option<String> {
        let is_worst =
            |value: f64| value.is_nan() || value <= threshold + 1e-9 * threshold.abs().min(1e300);
        let weights: Vec<f64> = values
            .iter()
            .zip(&self.sample.weights)
            .map(|(x, w)| if is_worst(*x) { *w } else { 0.0 })
            .collect();
        let mass = |theta: &[f64], inside: &dyn Fn(f64) -> bool| {
            theta
                .iter()
                .zip(&self.sample.weights)
                .filter(|(x, _)| inside(**x))
                .map(|(_, w)| w)
                .sum::<f64>()
        };
        let mut clauses: Vec<(f64, String)> = Vec::new();
        for ((parameter, sorted), theta) in scenario.parameters.iter().zip(theta).zip(&self.theta) {
            let [low, high] = sorted.quantiles(&weights, &[0.03, 0.97])[..] else {
                unreachable!("two were asked for")
            };
            let (below, above) = (mass(theta, &|x| x < low), mass(theta, &|x| x > high));
            let (name, from, to) = (&parameter.name, report::rough(low), report::rough(high));
            let middle = sorted.quantiles(&self.sample.weights, &[0.25, 0.75]);
            let central: f64 = theta
                .iter()
                .zip(&weights)
                .filter(|(x, _)| (middle[0]..=middle[1]).contains(x))
                .map(|(_, w)| w)
                .sum();
            clauses.push(match () {
                _ if low == high => (below + above, format!("{name} = {}", report::number(low))),
                _ if below + above < 0.3 && central == 0.0 => {
                    (0.5, format!("{name} at either extreme"))
                }
                _ if below < 0.05 => (above, format!("{name} below {to}")),
                _ if above < 0.05 => (below, format!("{name} above {from}")),
                _ => (below + above, format!("{name} from {from} to {to}")),
            });
        }
        clauses.retain(|(excluded, _)| {
            *excluded > 0.3 || *excluded > 0.0 && self.sample.weights.len() < 64
        });
        sort_by(&mut clauses, |(excluded, _)| -excluded);
        let clauses: Vec<String> = clauses.into_iter().take(2).map(|(_, clause)| clause).collect();
        (!clauses.is_empty()).then(|| clauses.join(" and "))
    }
}

/// A design whose 5% quantile is above the winner's by several times the winner's lead over it.
fn safer_rival<'a>(
    comparison: &'a Comparison,
    details: &[Spread],
    winner: usize,
) -> Option<&'a str> {
    let marks = |design: usize| {
        comparison.designs[design].expected_utility.value().zip(details[design].five_percent)
    };
    let (best, worst) = marks(winner)?;
    let is_safer = |design: &usize| {
        marks(*design).is_some_and(|(mean, low)| low - worst > 3.0 * (best - mean))
    };
    (0..details.len()).find(is_safer).map(|design| comparison.designs[design].name.as_str())
}

fn without_a_contest(scenario: &Scenario, comparison: &Comparison, details: &[Spread]) -> String {
    let leader = comparison
        .designs
        .iter()
        .position(|design| comparison.ranking.leaders.first() == Some(&design.name));
    let Some((leader, worst)) =
        leader.and_then(|leader| Some((leader, details[leader].five_percent?)))
    else {
        return "No design has a finite average for the spread to be set against.".into();
    };
    let (name, chance) =
        (&comparison.designs[leader].name, report::percent(details[leader].probability_best));
    match scenario.model {
        _ if details.len() > 1 => format!(
            "No design is a clear winner; the leader, {name}, is the best with prior probability {chance}."
        ),
        Model::Utility { loss: true } => format!(
            "On its worst 5% of the prior, the loss of {name} is {} or more.",
            report::number(-worst)
        ),
        _ => format!(
            "On its worst 5% of the prior, the utility of {name} is {} or less.",
            report::number(worst)
        ),
    }
}
