//! Scrambled Sobol points and plain Monte Carlo. The nodes fall into independent groups, and the
//! spread of the groups' means gives the error.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{
    Bound, Combination, Designs, Integrand, Survey, Tally,
    batch::{Batch, Sequence, Sums},
    draws::{Draws, Sampler, WIDENING},
};
use crate::{number::normal, prior::TAIL};

/// What is allowed for the tails past the rim of widened draws, as a multiple of the rim's own share.
/// Where they hold more than that, the rim itself is too large to pass.
const PAST_THE_RIM: f64 = 3.0;

#[derive(Clone)]
pub struct Sampling {
    pub sampler: Sampler,
    seed: u64,
    pub groups: Vec<Tally>,
    /// Each signal's sum over the rim of the prior, if the draws are widened.
    rim: Vec<f64>,
    /// The total that this round brings the nodes to.
    target: usize,
    /// Student's t for a 99% interval.
    critical: f64,
    pub count: usize,
}

impl Sampling {
    pub fn new(integrand: &Integrand, sampler: Sampler, seed: u64, most: usize) -> Self {
        let sobol = sampler != Sampler::Random;
        // Sobol points gain from being in few, long sequences.
        let groups = most.min(if sobol { 16 } else { 64 });
        let t =
            StudentsT::new(0.0, 1.0, groups as f64 - 1.0).expect("there are at least two groups");
        Self {
            sampler,
            rim: vec![0.0; integrand.signals.len()],
            seed,
            groups: vec![integrand.tally(); groups],
            target: most.min(if sobol { 1024 } else { 4096 }),
            critical: t.inverse_cdf(0.995),
            count: 0,
        }
    }

    /// The nodes of the coming round.
    pub fn pending(&self, designs: Designs) -> Vec<Batch> {
        self.batches(self.count..self.target, designs)
    }

    /// The nodes that have been summed.
    pub fn summed(&self, designs: Designs) -> Vec<Batch> {
        self.batches(0..self.count, designs)
    }

    /// The nodes are dealt to the groups in turn.
    fn batches(&self, nodes: std::ops::Range<usize>, designs: Designs) -> Vec<Batch> {
        let batch = |group: usize| {
            let share = |total: usize| (total + self.groups.len() - 1 - group) / self.groups.len();
            Batch {
                sequence: Sequence::Draws(Draws { sampler: self.sampler, seed: self.seed, group }),
                nodes: share(nodes.start)..share(nodes.end),
                designs,
            }
        };
        (0..self.groups.len()).map(batch).collect()
    }

    /// Takes the sums over the pending batch with this index.
    pub fn accept(&mut self, index: usize, sums: &Sums) {
        self.groups[index].add(&sums.tally, 1.0);
        self.rim.iter_mut().zip(&sums.marginals).for_each(|(sum, x)| *sum += x);
        if index + 1 == self.groups.len() {
            self.count = self.target;
        }
    }

    pub fn bound(&self, of: &Combination, survey: &Survey) -> Bound {
        let scatter = self.scatter(of);
        let reach = -normal::quantile((1.0 / self.count as f64).min(0.25));
        if self.sampler != Sampler::Widened {
            return Bound { error: scatter + survey.unseen(of, reach), ..Bound::default() };
        }
        let weight: f64 = self.groups.iter().map(|group| group.weight).sum();
        let (reach, is_there) = (TAIL.min(WIDENING * reach), WIDENING * reach > TAIL);
        let beyond = PAST_THE_RIM * (of.of(&self.rim) / weight).abs() + survey.unseen(of, reach);
        Bound {
            error: scatter + beyond,
            floor: if is_there { beyond } else { 0.0 },
            beyond,
            is_blind: false,
        }
    }

    fn scatter(&self, of: &Combination) -> f64 {
        let means: Vec<f64> =
            self.groups.iter().map(|group| of.of(&group.signals) / group.weight).collect();
        let (count, unit) =
            (means.len() as f64, means.iter().fold(f64::MIN_POSITIVE, |top, x| top.max(x.abs())));
        let mean = means.iter().sum::<f64>() / count;
        let moment =
            |power: i32| means.iter().map(|x| ((x - mean) / unit).powi(power)).sum::<f64>();
        self.critical * unit * (moment(2) / (count * (count - 1.0))).sqrt()
    }

    /// Plans a round that doubles the nodes, or adds `most`. False if that is none.
    pub fn refine(&mut self, most: usize) -> bool {
        self.target += self.target.min(most);
        most > 0
    }
}
