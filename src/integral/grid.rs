//! A cell's nodes: a Gauss rule along each continuous axis, times every atom of the others.

use std::{ops::Range, rc::Rc};

use serde::{Deserialize, Serialize};

use super::{batch::Block, gauss::GaussRule};
use crate::{
    number::column::Column,
    prior::{Axis, Space},
};

/// A cell's extent and order along one continuous axis.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Side {
    pub ends: [f64; 2],
    pub order: usize,
}

/// Nodes are numbered with the first axis running fastest. The continuous axes come first.
pub struct Grid {
    /// Each side's rule, and the coordinate of each of its nodes.
    sides: Vec<(Rc<GaussRule>, Vec<f64>)>,
    /// The nodes along each axis.
    lengths: Vec<usize>,
}

impl Grid {
    pub fn new(sides: &[Side], space: &Space) -> Self {
        let ruled = |(index, &Side { ends, order }): (usize, &Side)| {
            let axis = &space.axes[index];
            let rule = GaussRule::shared(axis.latent().expect("it is continuous"), ends, order);
            let coordinates = rule.nodes.iter().map(|x| axis.coordinate(*x)).collect();
            (rule, coordinates)
        };
        let length = |(index, axis): (usize, &Axis)| match axis {
            Axis::Atoms(atoms) => atoms.shares.len(),
            Axis::Continuous { .. } => sides[index].order,
        };
        Self {
            sides: sides.iter().enumerate().map(ruled).collect(),
            lengths: space.axes.iter().enumerate().map(length).collect(),
        }
    }

    pub fn rule(&self, side: usize) -> &GaussRule {
        &self.sides[side].0
    }

    /// Cuts a block into lines along the first axis, and gives each one's lanes and first indices.
    fn lines(&self, first: usize, len: usize, visit: &mut dyn FnMut(Range<usize>, &[usize])) {
        let (mut indices, mut lane) = (self.lengths.clone(), 0);
        while lane < len && !indices.is_empty() {
            let mut rest = first + lane;
            for (index, length) in indices.iter_mut().zip(&self.lengths) {
                (*index, rest) = (rest % length, rest / length);
            }
            let end = len.min(lane + self.lengths[0] - indices[0]);
            visit(lane..end, &indices);
            lane = end;
        }
    }

    /// Writes the depth of each node of a block that starts with the node `first`.
    pub fn fathom(&self, space: &Space, first: usize, block: &mut Block) {
        self.lines(first, block.nodes.len, &mut |lanes, indices| {
            for (k, depth) in block.depth[lanes].iter_mut().enumerate() {
                let square = |(side, (rule, _)): (usize, &(Rc<GaussRule>, _))| {
                    // In a tail, the latent variable is the normal score.
                    let z = rule.nodes[indices[side] + if side == 0 { k } else { 0 }];
                    if space.axes[side].tails()[usize::from(z > 0.0)] { z * z } else { 0.0 }
                };
                *depth = self.sides.iter().enumerate().map(square).sum();
            }
        });
    }

    /// Writes every axis of a block that starts with the node `first`, and the nodes' weights.
    pub fn place(&self, space: &Space, first: usize, block: &mut Block) {
        let Block { nodes, weights, .. } = block;
        weights.fill(1.0);
        self.lines(first, nodes.len, &mut |lanes, indices| {
            for (number, (axis, start)) in space.axes.iter().zip(indices).enumerate() {
                let index = |k: usize| if number == 0 { start + k } else { *start };
                let weights = weights[lanes.clone()].iter_mut().enumerate();
                match axis {
                    Axis::Atoms(atoms) => weights.for_each(|(k, weight)| {
                        atoms.write(index(k), nodes, lanes.start + k);
                        *weight *= atoms.shares[index(k)];
                    }),
                    Axis::Continuous { parameter, .. } => {
                        let (rule, coordinates) = &self.sides[number];
                        for ((k, weight), x) in
                            weights.zip(&mut nodes.theta[*parameter][lanes.clone()])
                        {
                            (*x, *weight) =
                                (coordinates[index(k)], *weight * rule.weights[index(k)]);
                        }
                    }
                }
            }
        });
    }

    /// The classes of the lines along a side, by whether they are odd or even along the others.
    pub fn classes(&self) -> usize {
        1 << self.sides.len().saturating_sub(1).min(3)
    }

    /// The number of marginal sums that one signal has.
    pub fn marginals(&self) -> usize {
        self.marginal(self.sides.len(), 0)
    }

    /// Where a signal's sums for one class of the lines along a side begin. There is one a node.
    pub fn marginal(&self, side: usize, class: usize) -> usize {
        let before: usize = self.lengths[..side].iter().sum();
        self.classes() * before + class * self.lengths.get(side).unwrap_or(&0)
    }

    /// Adds a block to the weighted sums, which go by signal, side, class and node along the side.
    pub fn add_marginals(
        &self,
        first: usize,
        weights: &[f64],
        signals: &[Column],
        sums: &mut [f64],
    ) {
        let (sides, mut crossings) = (self.sides.len(), Vec::new());
        if sides == 0 {
            return;
        }
        self.lines(first, weights.len(), &mut |lanes, indices| {
            let place = |side: usize, along_first: usize| {
                let others = (0..sides).filter(|other| *other != side).enumerate();
                let class = others.fold(0, |class, (bit, other)| {
                    class ^ (if other == 0 { along_first } else { indices[other] } & 1) << (bit % 3)
                });
                self.marginal(side, class) + indices[side]
            };
            // For each other side, the line's even and odd nodes fall in two sums.
            crossings.clear();
            crossings.extend((1..sides).map(|side| [0, 1].map(|k| place(side, indices[0] + k))));
            let (own, weights) = (place(0, 0), &weights[lanes.clone()]);
            for (signal, sums) in signals.iter().zip(sums.chunks_exact_mut(self.marginals())) {
                let (mut next, mut last) = (0.0, 0.0);
                for ((sum, x), weight) in
                    sums[own..].iter_mut().zip(&signal[lanes.clone()]).zip(weights)
                {
                    *sum += weight * x;
                    (next, last) = (last, next + weight * x);
                }
                let (even, odd) = if weights.len() % 2 == 0 { (next, last) } else { (last, next) };
                for places in &crossings {
                    sums[places[0]] += even;
                    sums[places[1]] += odd;
                }
            }
        });
    }
}
