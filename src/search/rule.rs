//! The fixed nodes on which designs are compared: a product of Gauss rules, or Sobol points.

use std::{collections::HashMap, rc::Rc};

use crate::{
    integral::{GaussRule, Recurrence, scrambled_sobol},
    number::column::{BLOCK, Column},
    prior::{Axis, Latent, Nodes, Space, TAIL},
};

/// The highest order of one Gauss rule. More nodes go into panels of 16.
const HIGHEST: usize = 24;

/// A discrete prior with more atoms than this is sampled until the search needs them all.
const FEW_ATOMS: usize = 32;

/// Nodes of a product rule that have less mass than this are left out.
const NEGLIGIBLE: f64 = 1e-13;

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
        Self { blocks: (0..count).step_by(BLOCK).map(block).collect(), count }
    }

    /// The rule with these nodes too, which share a little more mass.
    pub fn with(&self, nodes: &Nodes, mass: f64) -> Self {
        let block = Block { nodes: nodes.clone(), mass: [mass / nodes.len as f64; BLOCK] };
        Self {
            blocks: self.blocks.iter().cloned().chain([block]).collect(),
            count: self.count + nodes.len,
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
}

/// Coordinates on one axis, with their masses.
type Marginal = Rc<[(f64, f64)]>;

/// Builds product rules, and remembers their factors.
pub struct Products {
    pub space: Space,
    marginals: HashMap<(usize, usize), Marginal>,
}

impl Products {
    pub fn new(space: Space) -> Self {
        Self { space, marginals: HashMap::new() }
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
        let is_kept = |index: &usize| self.space.dimension() == 0 || mass(index) > NEGLIGIBLE;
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
                let nodes = Self::gauss(latent, order);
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
    fn gauss(latent: Latent, order: usize) -> Vec<(f64, f64)> {
        let [low, high] = [-TAIL, TAIL].map(|z| latent.at_score(z));
        let each = if order <= HIGHEST { order } else { HIGHEST * 2 / 3 };
        let panels = order / each;
        let edge = |panel: usize| low + (high - low) * panel as f64 / panels as f64;
        let mut nodes = Vec::new();
        for panel in 0..panels {
            let fine = GaussRule::shared(latent, [edge(panel), edge(panel + 1)], HIGHEST + 2);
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
