//! One rule's attempt at the averages of some designs, and the bound on its error.

use super::{
    Combination, Designs, Integrand, Survey, Tally,
    batch::{Batch, Blocks, Sums},
    cubature::Cubature,
    draws::Sampler,
    sampling::Sampling,
};
use crate::{
    analysis::Rule,
    prior::{Nodes, Space},
};

/// A bound on the error of an average, and two parts of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bound {
    pub error: f64,
    /// What no refinement can remove.
    pub floor: f64,
    /// What lies further out in the tails than the nodes. If it is large it bounds nothing, since
    /// the integrand may go on growing there.
    pub beyond: f64,
    /// Part of the integral may lie on a ridge that no node has seen.
    pub is_blind: bool,
}

#[derive(Clone)]
pub(super) enum Scheme {
    Cubature(Cubature),
    Sampling(Sampling),
}

#[derive(Clone)]
pub struct Attempt {
    pub(super) scheme: Scheme,
    pub rule: Rule,
    /// The designs whose averages it holds.
    pub(super) designs: Designs,
    /// The work done on each design.
    pub(super) spent: Vec<f64>,
}

impl Attempt {
    pub fn holds(&self, design: usize) -> bool {
        self.designs >> design & 1 == 1
    }

    /// Whether the nodes stop at the horizon, so that remote tails are left out.
    pub fn is_widened(&self) -> bool {
        matches!(&self.scheme, Scheme::Sampling(it) if it.sampler == Sampler::Widened)
    }

    /// The nodes evaluated so far.
    pub fn count(&self) -> usize {
        match &self.scheme {
            Scheme::Cubature(cubature) => cubature.count,
            Scheme::Sampling(sampling) => sampling.count,
        }
    }

    /// The nodes of the coming round, in the order in which their sums must be given.
    pub(super) fn pending(&self) -> Vec<Batch> {
        match &self.scheme {
            Scheme::Cubature(cubature) => cubature.pending(self.designs),
            Scheme::Sampling(sampling) => sampling.pending(self.designs),
        }
    }

    /// Takes the sums over the pending batch with this index.
    pub(super) fn accept(&mut self, index: usize, sums: Sums, integrand: &Integrand) {
        self.spent.iter_mut().zip(&sums.tally.ledgers).for_each(|(spent, it)| *spent += it.work);
        match &mut self.scheme {
            Scheme::Cubature(cubature) => cubature.accept(sums, integrand),
            Scheme::Sampling(sampling) => sampling.accept(index, &sums),
        }
    }

    fn tallies(&self) -> Vec<&Tally> {
        match &self.scheme {
            Scheme::Cubature(cubature) => cubature.tallies(),
            Scheme::Sampling(sampling) => sampling.groups.iter().collect(),
        }
    }

    pub fn mean(&self) -> Tally {
        let tallies = self.tallies();
        tallies[0].mean(tallies.into_iter())
    }

    pub fn bound(&self, of: &Combination, survey: &Survey) -> Bound {
        let unresolved = survey.unresolved(of);
        let bound = match &self.scheme {
            Scheme::Cubature(cubature) => cubature.bound(of),
            Scheme::Sampling(sampling) => sampling.bound(of, survey),
        };
        Bound { error: bound.error + unresolved, floor: bound.floor + unresolved, ..bound }
    }

    /// The nodes behind [`Self::mean`], made again a block at a time, with weights that sum to 1.
    pub fn nodes(&self, space: &Space) -> impl Iterator<Item = (Nodes, Vec<f64>)> + use<> {
        let mut batches = match &self.scheme {
            Scheme::Cubature(cubature) => cubature.summed(self.designs).into_iter(),
            Scheme::Sampling(sampling) => sampling.summed(self.designs).into_iter(),
        };
        let total: f64 = self.tallies().iter().map(|tally| tally.weight).sum();
        let (space, mut blocks) = (space.clone(), None);
        std::iter::from_fn(move || {
            while blocks.as_ref().is_none_or(Blocks::is_done) {
                blocks = Some(Blocks::new(&batches.next()?, &space));
            }
            let blocks = blocks.as_mut()?;
            blocks.advance(&space);
            let (nodes, weights) = (&blocks.block.nodes, &blocks.block.weights);
            Some((nodes.clone(), weights[..nodes.len].iter().map(|it| it / total).collect()))
        })
    }
}
