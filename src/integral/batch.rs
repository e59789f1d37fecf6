//! A run of a rule's nodes, described so briefly that any thread can make them and sum over them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Integrand, Role, Tally,
    draws::Draws,
    grid::{Grid, Side},
};
use crate::{
    number::column::{BLOCK, Column},
    prior::{Nodes, Space},
};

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
}

pub struct Sums {
    pub tally: Tally,
    /// For a grid, as [`Grid::add_marginals`] lays them out.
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

/// A batch's nodes, a block at a time.
pub struct Blocks {
    maker: Maker,
    left: Range<usize>,
    pub nodes: Nodes,
    pub weights: Column,
}

impl Blocks {
    pub fn new(batch: &Batch, space: &Space) -> Self {
        let maker = match &batch.sequence {
            Sequence::Draws(draws) => Maker::Draws(*draws),
            Sequence::Grid(sides) => Maker::Grid(Grid::new(sides, space)),
        };
        Self { maker, left: batch.nodes.clone(), nodes: space.nodes(), weights: [1.0; BLOCK] }
    }

    pub fn is_done(&self) -> bool {
        self.left.is_empty()
    }

    /// Makes the next block, and gives the number of its first node.
    pub fn advance(&mut self, space: &Space) -> usize {
        let first = self.left.start;
        self.nodes.len = self.left.len().min(BLOCK - first % BLOCK);
        self.left.start += self.nodes.len;
        match &self.maker {
            Maker::Draws(draws) => draws.place(space, first, &mut self.nodes),
            Maker::Grid(grid) => grid.place(space, first, &mut self.nodes, &mut self.weights),
        }
        space.couple(&mut self.nodes);
        first
    }
}

/// A batch that is being summed.
pub struct Pass {
    blocks: Blocks,
    pub sums: Sums,
}

impl Pass {
    pub fn new(batch: &Batch, integrand: &Integrand) -> Self {
        let blocks = Blocks::new(batch, &integrand.space);
        let per_signal = match &blocks.maker {
            Maker::Draws(_) => 0,
            Maker::Grid(grid) => grid.marginals(),
        };
        let marginals = vec![0.0; per_signal * integrand.signals.len()];
        Self { blocks, sums: Sums { tally: integrand.tally(), marginals } }
    }

    /// Does one block. True when the batch is done.
    pub fn advance(&mut self, integrand: &mut Integrand) -> bool {
        let first = self.blocks.advance(&integrand.space);
        let Blocks { maker, nodes, weights, .. } = &self.blocks;
        let weights = &weights[..nodes.len];
        match maker {
            Maker::Draws(_) => integrand.evaluate(nodes, Role::Draws),
            Maker::Grid(grid) => {
                integrand.evaluate(nodes, Role::Weighted(weights));
                grid.add_marginals(first, weights, &integrand.signals, &mut self.sums.marginals);
            }
        }
        integrand.accumulate(weights, &mut self.sums.tally);
        self.blocks.is_done()
    }
}
