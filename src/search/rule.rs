//! The fixed nodes on which designs are compared: a product of Gauss rules, or Sobol points.

use std::{collections::HashMap, rc::Rc};

use crate::{
    integral::{GaussRule, Recurrence, scrambled_sobol},
    number::{
        column::{BLOCK, Column},
        normal,
    },
    prior::{Axis, Latent, Nodes, Space, TAIL},
};

/// The highest order of one Gauss rule. More nodes go into panels of 16.
const HIGHEST: usize = 24;

/// Rules up to this order are cut from a smaller rule than the others, which is quicker to build.
const LOW: usize = 8;

/// A discrete prior with more atoms than this is sampled until the search needs them all.
const FEW_ATOMS: usize = 32;

/// Nodes of a product rule that have less mass than this are left out.
const NEGLIGIBLE: f64 = 1e-13;

/// A far-reaching rule has at least this many nodes, and this many more for each continuous axis.
const FAR_NODES: [usize; 2] = [64, 16];

/// Their normal scores are stretched by this factor, so that the last are about 1e-6 of the prior
/// from its ends.
const STRETCH: f64 = 2.2;

/// The stretch stops short of the tails that scores leave out.
const FURTHEST: f64 = 0.9 * TAIL;

/// The nodes along each tail of a remote rule.
const TAIL_NODES: usize = 32;

/// The normal score at which product rules end, if the remote tails are part of the score.
pub const REMOTE: f64 = 16.0;

#[derive(Clone)]
pub struct Block {
    pub nodes: Nodes,
    /// Each node's share of the prior.
    pub mass: Column,
}

#[derive(Clone)]
pub struct Rule {
    pub blocks: Rc<[Block]>,
    pub count: usize,
    /// The sum of the nodes' masses, which is nearly 1.
    pub mass: f64,
}

impl Rule {
    /// `node(axis, index)` gives a coordinate, and its factor in the node's mass.
    fn new(space: &Space, count: usize, node: impl Fn(usize, usize) -> (f64, f64)) -> Self {
        let block = |first: usize| {
            let len = BLOCK.min(count - first);
            let (mut nodes, mut mass) = (Nodes { len, ..space.nodes() }, [1.0; BLOCK]);
            for (index, axis) in space.axes.iter().enumerate() {
                let coordinates = (0..len).map(|lane| {
                    let (coordinate, share) = node(index, first + lane);
                    mass[lane] *= share;
                    coordinate
                });
                axis.write(&mut nodes, coordinates);
            }
            space.couple(&mut nodes);
            Block { nodes, mass }
        };
        let blocks: Rc<[Block]> = (0..count).step_by(BLOCK).map(block).collect();
        let mass = blocks.iter().flat_map(|block| &block.mass[..block.nodes.len]).sum();
        Self { blocks, count, mass }
    }

    /// The rule with these nodes too, which share a little more mass.
    pub fn with(&self, nodes: &Nodes, mass: f64) -> Self {
        let block = Block { nodes: nodes.clone(), mass: [mass / nodes.len as f64; BLOCK] };
        Self {
            blocks: self.blocks.iter().cloned().chain([block]).collect(),
            count: self.count + nodes.len,
            mass: self.mass + mass,
        }
    }

    pub fn sobol(space: &Space, count: usize, seed: u32) -> Self {
        let count = if space.axes.is_empty() { 1 } else { count };
        let points: Vec<_> = scrambled_sobol(count, space.axes.len(), seed).collect();
        Self::new(space, count, |axis, index| {
            let share = if axis == 0 { 1.0 / count as f64 } else { 1.0 };
            (space.axes[axis].at_probability(points[index][axis]), share)
        })
    }

    /// Sobol points that each have one continuous axis stretched towards its ends, with masses that
    /// make up for it. The space must have such an axis.
    pub fn far_reaching(space: &Space) -> Self {
        let dimension = space.dimension();
        let count = (FAR_NODES[0] + FAR_NODES[1] * dimension).next_power_of_two();
        let stretched = |mut shares: Vec<f64>| {
            let chosen = (shares.pop().expect("there is a spare axis") * dimension as f64) as usize;
            let mut scores: Vec<f64> =
                shares[..dimension].iter().map(|share| normal::quantile(*share)).collect();
            scores[chosen] = (STRETCH * scores[chosen]).clamp(-FURTHEST, FURTHEST);
            shares[chosen] = normal::cdf(scores[chosen]);
            // Each stretched density, against the prior's own.
            let ratio = |z: &f64| libm::exp(0.5 * z * z * (1.0 - STRETCH.powi(-2)));
            (shares, 1.0 / scores.iter().map(ratio).sum::<f64>())
        };
        let nodes: Vec<_> =
            scrambled_sobol(count, space.axes.len() + 1, 0).map(stretched).collect();
        let total: f64 = nodes.iter().map(|(_, mass)| mass).sum();
        Self::new(space, count, |axis, index| {
            let (shares, mass) = &nodes[index];
            (
                space.axes[axis].at_probability(shares[axis]),
                if axis == 0 { mass / total } else { 1.0 },
            )
        })
    }

    /// The part of the prior in which one axis's normal score lies this far out in a fading tail.
    /// The masses sum to that part's share. `None` if no tail fades.
    pub fn remote(space: &Space, [near, far]: [f64; 2]) -> Option<Self> {
        let ends = space.axes.iter().enumerate().flat_map(|(index, axis)| {
            let sides = axis.tails().into_iter().zip([-1.0, 1.0]).filter(|(fades, _)| *fades);
            sides.map(move |(_, side)| (index, side))
        });
        let width = (far - near) / TAIL_NODES as f64;
        let scores = (0..TAIL_NODES).map(|i| near + width * (i as f64 + 0.5));
        let nodes: Vec<(usize, f64)> =
            ends.flat_map(|(axis, side)| scores.clone().map(move |z| (axis, side * z))).collect();
        let others: Vec<_> = scrambled_sobol(nodes.len(), space.axes.len(), 0).collect();
        let node = |axis: usize, index: usize| match (&space.axes[axis], nodes[index]) {
            (own, (chosen, z)) if let Some(latent) = own.latent().filter(|_| chosen == axis) => {
                (own.coordinate(latent.at_score(z)), width * normal::density(z))
            }
            (other, _) => (other.at_probability(others[index][axis]), 1.0),
        };
        (!nodes.is_empty()).then(|| Self::new(space, nodes.len(), node))
    }
}

/// Coordinates on one axis, with their masses.
type Marginal = Rc<[(f64, f64)]>;

/// Builds product rules, and remembers their factors.
pub struct Products {
    pub space: Space,
    /// Whether rules go on past the 1e-9 quantiles.
    pub has_remote_tails: bool,
    marginals: HashMap<(usize, usize), Marginal>,
}

impl Products {
    pub fn new(space: Space) -> Self {
        Self { space, has_remote_tails: false, marginals: HashMap::new() }
    }

    pub fn include_remote_tails(&mut self) {
        self.has_remote_tails = true;
        self.marginals.clear();
    }

    pub fn lowest_orders(&self) -> Vec<usize> {
        let order = |axis: &Axis| match axis {
            Axis::Atoms(atoms) if self.space.combinations() <= FEW_ATOMS => atoms.shares.len(),
            _ => 1,
        };
        self.space.axes.iter().map(order).collect()
    }

    /// The next order of an axis, unless this one is exact.
    pub fn raised(&self, axis: usize, order: usize) -> Option<usize> {
        let next = if order.is_power_of_two() { (3 * order).div_ceil(2) } else { order / 3 * 4 };
        match &self.space.axes[axis] {
            Axis::Atoms(atoms) => {
                let all = atoms.shares.len();
                (order < all).then_some((4 * order).max(FEW_ATOMS).min(all))
            }
            Axis::Continuous { .. } => Some(next),
        }
    }

    pub fn rule(&mut self, orders: &[usize]) -> Rule {
        let marginals: Vec<Marginal> =
            orders.iter().enumerate().map(|(axis, order)| self.marginal(axis, *order)).collect();
        let strides: Vec<usize> =
            (0..=orders.len()).map(|i| orders[..i].iter().product()).collect();
        let node =
            |axis: usize, index: usize| marginals[axis][index / strides[axis] % orders[axis]];
        let mass =
            |index: &usize| (0..orders.len()).map(|axis| node(axis, *index).1).product::<f64>();
        let least = if self.has_remote_tails { normal::cdf(-REMOTE) } else { NEGLIGIBLE };
        let is_kept = |index: &usize| self.space.dimension() == 0 || mass(index) > least;
        let kept: Vec<usize> = (0..strides[orders.len()]).filter(is_kept).collect();
        Rule::new(&self.space, kept.len(), |axis, index| node(axis, kept[index]))
    }

    fn marginal(&mut self, index: usize, order: usize) -> Marginal {
        if let Some(known) = self.marginals.get(&(index, order)) {
            return known.clone();
        }
        let axis = self.space.axes[index].clone();
        let marginal: Marginal = match (&axis, axis.latent()) {
            (Axis::Atoms(atoms), _) if order == atoms.shares.len() => {
                atoms.shares.iter().enumerate().map(|(atom, share)| (atom as f64, *share)).collect()
            }
            (_, Some(latent)) if order > 1 => {
                let nodes = self.gauss(latent, order);
                let mass: f64 = nodes.iter().map(|(_, share)| share).sum();
                nodes.iter().map(|(x, share)| (axis.coordinate(*x), share / mass)).collect()
            }
            // A lone node is off centre, where no symmetry can hide that the axis matters.
            _ => (0..order)
                .map(|i| {
                    (axis.at_probability((i as f64 + 0.41) / order as f64), 1.0 / order as f64)
                })
                .collect(),
        };
        self.marginals.insert((index, order), marginal.clone());
        marginal
    }

    /// Unlike the scorer's, these rules have no nodes on the edge, where a model may be singular.
    fn gauss(&self, latent: Latent, order: usize) -> Vec<(f64, f64)> {
        let reach =
            latent.tails().map(|fades| if fades && self.has_remote_tails { REMOTE } else { TAIL });
        let [low, high] = [-reach[0], reach[1]].map(|z| latent.at_score(z));
        let each = if order <= HIGHEST { order } else { HIGHEST * 2 / 3 };
        let panels = order / each;
        let edge = |panel: usize| low + (high - low) * panel as f64 / panels as f64;
        if latent == Latent::Flat && panels > 1 {
            // Every panel has the whole range's rule, shrunk.
            let (whole, scale) = (self.gauss(latent, each), 1.0 / panels as f64);
            let shrunk =
                |i| whole.iter().map(move |(x, w)| (edge(i) + scale * (x - low), scale * w));
            return (0..panels).flat_map(shrunk).collect();
        }
        let mut nodes = Vec::new();
        for panel in 0..panels {
            let fine = GaussRule::shared(
                latent,
                [edge(panel), edge(panel + 1)],
                if each <= LOW { LOW } else { HIGHEST } + 2,
            );
            let mass: f64 = fine.weights.iter().sum();
            let measure: Vec<_> = fine
                .nodes
                .iter()
                .zip(&fine.weights)
                .map(|(x, w)| (x - edge(panel), w / mass))
                .collect();
            let rule = Recurrence::of(&measure, each).rule();
            nodes.extend(rule.iter().map(|(x, share)| (x + edge(panel), share * mass)));
        }
        nodes
    }
}
