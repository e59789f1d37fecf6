//! A run of a rule's nodes, described so briefly that any thread can make them and sum over them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Designs, Integrand, Role, Tally,
    draws::{Draws, Sampler},
    grid::{Grid, Side},
};
use crate::{
    number::column::{BLOCK, Column, dot},
    prior::{Nodes, Space},
};

/// The rim of the prior begins at this share of the squared distance to the horizon: at 5.5 SDs.
const RIM: f64 = 0.84;

/// A numbered sequence of nodes.
#[derive(Clone, Serialize, Deserialize)]
pub enum Sequence {
    Draws(Draws),
    /// A cell's, with a side for each continuous axis.
    Grid(Vec<Side>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    pub sequence: Sequence,
    pub nodes: Range<usize>,
    /// The others get signals of zero.
    pub designs: Designs,
}

pub struct Sums {
    pub tally: Tally,
    /// For a grid, as [`Grid::add_marginals`] lays them out. For widened draws, each signal's sum
    /// over the rim.
    pub marginals: Vec<f64>,
}

impl Sums {
    /// Every sum, in a fixed order.
    pub fn all(&mut self) -> impl Iterator<Item = &mut f64> {
        self.tally.sums().chain(&mut self.marginals)
    }
}

enum Maker {
    Draws(Draws),
    Grid(Grid),
}

/// Nodes with their weights.
pub struct Block {
    pub nodes: Nodes,
    pub weights: Column,
    /// The squared distance into the prior's tails, where that is needed.
    pub depth: Column,
}

/// A batch's nodes, a block at a time.
pub struct Blocks {
    maker: Maker,
    left: Range<usize>,
    pub block: Block,
}

impl Blocks {
    pub fn new(batch: &Batch, space: &Space) -> Self {
        let maker = match &batch.sequence {
            Sequence::Draws(draws) => Maker::Draws(*draws),
            Sequence::Grid(sides) => Maker::Grid(Grid::new(sides, space)),
        };
        let block = Block { nodes: space.nodes(), weights: [1.0; BLOCK], depth: [0.0; BLOCK] };
        Self { maker, left: batch.nodes.clone(), block }
    }

    pub fn is_done(&self) -> bool {
        self.left.is_empty()
    }

    /// Makes the next block, and gives the number of its first node.
    pub fn advance(&mut self, space: &Space) -> usize {
        let first = self.left.start;
        self.block.nodes.len = self.left.len().min(BLOCK - first % BLOCK);
        self.left.start += self.block.nodes.len;
        match &self.maker {
            Maker::Draws(draws) => draws.place(space, first, &mut self.block),
            Maker::Grid(grid) => grid.place(space, first, &mut self.block),
        }
        space.couple(&mut self.block.nodes);
        first
    }
}

/// A batch that is being summed.
pub struct Pass {
    blocks: Blocks,
    designs: Designs,
    pub sums: Sums,
}

impl Pass {
    pub fn new(batch: &Batch, integrand: &Integrand) -> Self {
        let blocks = Blocks::new(batch, &integrand.space);
        let per_signal = match &blocks.maker {
            Maker::Draws(draws) => usize::from(draws.sampler == Sampler::Widened),
            Maker::Grid(grid) => grid.marginals(),
        };
        let marginals = vec![0.0; per_signal * integrand.signals.len()];
        Self { blocks, designs: batch.designs, sums: Sums { tally: integrand.tally(), marginals } }
    }

    /// Does one block. True when the batch is done.
    pub fn advance(&mut self, integrand: &mut Integrand) -> bool {
        let first = self.blocks.advance(&integrand.space);
        let (Blocks { maker, block, .. }, marginals) = (&mut self.blocks, &mut self.sums.marginals);
        if let Maker::Grid(grid) = maker
            && integrand.troubles().any(|trouble| trouble.is_cut.contains(&true))
        {
            grid.fathom(&integrand.space, first, block);
        }
        let Block { nodes, weights, depth } = block;
        let (weights, depth) = (&weights[..nodes.len], &depth[..nodes.len]);
        match maker {
            Maker::Draws(Draws { sampler: Sampler::Widened, .. }) => {
                integrand.evaluate(nodes, Role::Weighted { weights, depth }, self.designs);
                let is_rim = |depth: &f64| f64::from(*depth > RIM * integrand.space.horizon);
                let rim: Vec<f64> = weights.iter().zip(depth).map(|(w, d)| w * is_rim(d)).collect();
                for (sum, signal) in marginals.iter_mut().zip(&integrand.signals) {
                    *sum += dot(&rim, signal);
                }
            }
            Maker::Draws(_) => integrand.evaluate(nodes, Role::Draws, self.designs),
            Maker::Grid(grid) => {
                integrand.evaluate(nodes, Role::Weighted { weights, depth }, self.designs);
                grid.add_marginals(first, weights, &integrand.signals, marginals);
            }
        }
        integrand.accumulate(weights, &mut self.sums.tally);
        self.blocks.is_done()
    }
}
