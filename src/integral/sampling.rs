//! Scrambled Sobol points and plain Monte Carlo. The nodes fall into independent groups, and the
//! spread of the groups' means gives the error.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{
    Combination, Integrand, Tally,
    batch::{Batch, Sequence, Sums},
    draws::Draws,
};

pub struct Sampling {
    sobol: bool,
    seed: u64,
    groups: Vec<Tally>,
    /// The total that this round brings the nodes to.
    target: usize,
    /// Student's t for a 99% interval.
    critical: f64,
    pub count: usize,
}

impl Sampling {
    pub fn new(integrand: &Integrand, sobol: bool, seed: u64, most: usize) -> Self {
        // Sobol points gain from being in few, long sequences.
        let groups = most.min(if sobol { 16 } else { 64 });
        let t =
            StudentsT::new(0.0, 1.0, groups as f64 - 1.0).expect("there are at least two groups");
        Self {
            sobol,
            seed,
            groups: vec![integrand.tally(); groups],
            target: most.min(if sobol { 1024 } else { 4096 }),
            critical: t.inverse_cdf(0.995),
            count: 0,
        }
    }

    /// The nodes of the coming round.
    pub fn pending(&self) -> Vec<Batch> {
        self.batches(self.count..self.target)
    }

    /// The nodes that have been summed.
    pub fn summed(&self) -> Vec<Batch> {
        self.batches(0..self.count)
    }

    /// The nodes are dealt to the groups in turn.
    fn batches(&self, nodes: std::ops::Range<usize>) -> Vec<Batch> {
        let batch = |group: usize| {
            let share = |total: usize| (total + self.groups.len() - 1 - group) / self.groups.len();
            Batch {
                sequence: Sequence::Draws(Draws { sobol: self.sobol, seed: self.seed, group }),
                nodes: share(nodes.start)..share(nodes.end),
            }
        };
        (0..self.groups.len()).map(batch).collect()
    }

    /// Takes the sums over the pending batch with this index.
    pub fn accept(&mut self, index: usize, sums: &Sums) {
        self.groups[index].add(&sums.tally, 1.0);
        self.count += sums.tally.weight as usize;
    }

    pub fn mean(&self) -> Tally {
        self.groups[0].mean(self.groups.iter())
    }

    pub fn error(&self, of: &Combination) -> f64 {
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
