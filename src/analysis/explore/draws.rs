//! A Monte Carlo comparison repeated many times, with shared draws and with separate ones.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng, distr::Open01};

use super::{Draws, Finding, Next, Repeats, Scatter, Task};
use crate::{
    analysis::{ranking::descending, sample, scoring::Scoring},
    number::column::BLOCK,
    scenario::Scenario,
};

const REPEATS: usize = 400;
const MOST_DRAWS: usize = 10_000;

/// The work allowed for the true difference, against which the estimates are judged.
const TRUTH: u64 = 100_000_000;

pub struct Repeater {
    scoring: Scoring,
    draws: usize,
    rng: Xoshiro256PlusPlus,
    /// Per sample, each design's mean utility. A repeat is two samples.
    means: Vec<Vec<f64>>,
}

impl Repeater {
    pub fn new(scenario: &Scenario, Draws { count, seed }: Draws) -> Option<Self> {
        let scenario = Scenario { integration: Default::default(), ..scenario.clone() };
        let mut scoring = Scoring::of_averages(&scenario, 0).ok()?;
        scoring.integrator.limit(TRUTH);
        Some(Self {
            scoring,
            draws: count.clamp(1, MOST_DRAWS),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed.into()),
            means: Vec::new(),
        })
    }

    fn sample(&mut self) -> Vec<f64> {
        let integrand = &mut self.scoring.integrator.integrand;
        let (space, mut sums) = (integrand.space.clone(), vec![0.0; integrand.records.len()]);
        let mut nodes = space.nodes();
        for first in (0..self.draws).step_by(BLOCK) {
            nodes.len = BLOCK.min(self.draws - first);
            for axis in &space.axes {
                let coordinates =
                    (0..nodes.len).map(|_| axis.at_probability(self.rng.sample(Open01)));
                axis.write(&mut nodes, coordinates);
            }
            space.couple(&mut nodes);
            for (design, sum) in sums.iter_mut().enumerate() {
                *sum +=
                    sample::utility(integrand, design, &space, &nodes, false).iter().sum::<f64>();
            }
        }
        sums.iter().map(|sum| sum / self.draws as f64).collect()
    }

    fn repeats(&self) -> Option<Repeats> {
        let [leader, rival, ..] = descending(&self.scoring.expected_utility)[..] else {
            return None;
        };
        let is_clear = self.scoring.beats(leader, rival);
        // The rival is scored on the leader's own sample, or on the other one.
        let [shared, separate] = [0, 1].map(|sample| {
            let estimates = self
                .means
                .chunks(2)
                .map(|pair| pair[0][leader.design] - pair[sample][rival.design]);
            let estimates: Vec<f64> = estimates.filter(|estimate| estimate.abs() < 1e150).collect();
            let count = estimates.len().max(2) as f64;
            let mean = estimates.iter().sum::<f64>() / count;
            let variance =
                estimates.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0);
            let wrong =
                estimates.iter().filter(|estimate| **estimate <= 0.0).count() as f64 / count;
            Scatter { estimates, sd: variance.sqrt(), wrong: is_clear.then_some(wrong) }
        });
        let difference = self.scoring.difference(leader, rival)?.value;
        Some(Repeats {
            designs: [leader.design, rival.design],
            draws: self.draws,
            difference,
            shared,
            separate,
        })
    }
}

impl Task for Repeater {
    fn advance(&mut self, work: &mut u64) -> (Option<Finding>, Next) {
        let before = self.scoring.work();
        if !self.scoring.settled {
            self.scoring.proceed();
        } else if self.means.len() < 2 * REPEATS
            && descending(&self.scoring.expected_utility).len() > 1
        {
            let means = self.sample();
            self.means.push(means);
        } else {
            return (Some(Finding::Repeats(self.repeats())), Next::Done);
        }
        *work += self.scoring.work() - before;
        (None, Next::Continue)
    }
}
