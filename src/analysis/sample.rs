//! Weighted points that stand for the prior, each design's utility at them, and quantiles.

use super::Estimate;
use crate::{
    integral::{Care, Integrand, SCRAMBLE, Status, scrambled_sobol},
    number::{ascending, column::BLOCK, normal},
    prior::{Axis, Nodes, Space},
};

/// Stands for a utility that is finite, but too low for the arithmetic to find.
pub const LOST: f64 = f64::MIN;

/// Nodes spread evenly over a prior, or all of its atoms.
pub struct Sample {
    pub space: Space,
    pub blocks: Vec<Nodes>,
    pub weights: Vec<f64>,
    /// A bound on the error of the mass that the sample gives to a region of the prior.
    pub rank_error: f64,
}

impl Sample {
    pub fn new(space: Space, count: usize) -> Self {
        let (points, weights): (Vec<_>, _) = points(&space, count).into_iter().unzip();
        let block = |points: &[Vec<f64>]| {
            let mut nodes = space.nodes();
            space.place(&mut nodes, points);
            nodes
        };
        let is_whole = space.dimension() == 0 && space.combinations() <= count;
        // Only the boxes on a region's boundary are in doubt, which gives this rate for Sobol points.
        // The factor makes it a 99% bound for a half-space, in simulations on 2 to 11 axes.
        let rate = 0.5 + 0.5 / space.axes.len().max(1) as f64;
        // Further scrambles are independent of the first, so they help only as random draws do.
        let (each, all) = (count.min(SCRAMBLE) as f64, count as f64);
        let bound = 1.6 * libm::pow(each, -rate) * (each / all).sqrt();
        let rank_error = if is_whole { 0.0 } else { bound };
        Self { blocks: points.chunks(BLOCK).map(block).collect(), weights, rank_error, space }
    }

    pub fn is_whole(&self) -> bool {
        self.rank_error == 0.0
    }

    /// Gives a parameter that has no axis another value.
    pub fn set(&mut self, parameter: usize, value: f64) {
        self.blocks.iter_mut().for_each(|nodes| nodes.theta[parameter][..nodes.len].fill(value));
    }

    /// One design's utility at every node, as [`utility`] gives it.
    pub fn utility(&self, integrand: &mut Integrand, design: usize, trust_flaws: bool) -> Vec<f64> {
        let block = |nodes| utility(integrand, design, &self.space, nodes, trust_flaws);
        self.blocks.iter().flat_map(block).collect()
    }

    pub fn utilities(&self, integrand: &mut Integrand, trust_flaws: bool) -> Vec<Vec<f64>> {
        let designs = 0..integrand.records.len();
        designs.map(|design| self.utility(integrand, design, trust_flaws)).collect()
    }
}

/// Points as normal scores, with weights that sum to 1. They are the atoms themselves if the prior
/// is discrete and has at most `count`.
pub fn points(space: &Space, count: usize) -> Vec<(Vec<f64>, f64)> {
    let axes = 0..space.axes.len();
    let atoms = |axis: usize| match &space.axes[axis] {
        Axis::Atoms(atoms) => Some((axis, atoms)),
        Axis::Continuous { .. } => None,
    };
    let discrete: Vec<_> = axes.clone().filter_map(atoms).collect();
    let combinations =
        discrete.iter().fold(1usize, |n, (_, atoms)| n.saturating_mul(atoms.shares.len()));
    let is_discrete = discrete.len() == axes.len();
    let enumerated = if combinations <= if is_discrete { count } else { count / 16 } {
        discrete
    } else {
        Vec::new()
    };
    let drawn: Vec<usize> =
        axes.filter(|axis| enumerated.iter().all(|(other, _)| other != axis)).collect();

    let draws = if drawn.is_empty() {
        1
    } else if enumerated.is_empty() {
        count
    } else {
        (count / combinations).next_power_of_two()
    };
    // Moving each draw to the middle of its stratum makes the margins exact.
    let middles: Vec<f64> =
        (0..draws).map(|stratum| normal::quantile((stratum as f64 + 0.5) / draws as f64)).collect();
    let mut points: Vec<(Vec<f64>, f64)> = (scrambled_sobol(draws, drawn.len(), 0))
        .map(|uniforms| {
            let mut point = vec![0.0; space.axes.len()];
            for (axis, p) in drawn.iter().zip(uniforms) {
                point[*axis] = middles[(p * draws as f64) as usize];
            }
            (point, 1.0 / draws as f64)
        })
        .collect();
    for (axis, atoms) in enumerated {
        let at_atom = |(point, weight): &(Vec<f64>, f64), atom: usize| {
            let mut point = point.clone();
            point[axis] = normal::quantile(atoms.middle(atom));
            (point, weight * atoms.shares[atom])
        };
        points = (0..atoms.shares.len())
            .flat_map(|atom| points.iter().map(move |p| at_atom(p, atom)))
            .collect();
    }
    points
}

/// A design's utility at some nodes: −∞ where singular, and NaN where undefined. With `trust_flaws`,
/// a node that seems singular is not looked into, which can take thousands of times as long.
pub fn utility(
    integrand: &mut Integrand,
    design: usize,
    space: &Space,
    nodes: &Nodes,
    trust_flaws: bool,
) -> Vec<f64> {
    let trust_flaws = trust_flaws || integrand.care(design).trust_flaws;
    let care = Care { allowed: 1e-4, trust_flaws, weights: &[] };
    let values = integrand.evaluator.evaluate(design, space, nodes, &Default::default(), care);
    let utility = |lane: usize| match values.status[lane] {
        Status::Regular => values.utility[lane].clamp(-1e300, 1e300),
        Status::Lost => LOST,
        Status::Singular => f64::NEG_INFINITY,
        Status::Undefined => f64::NAN,
    };
    (0..nodes.len).map(utility).collect()
}

/// Values in order, for quantiles under several sets of weights. NaN counts as the lowest.
pub struct Sorted {
    values: Vec<f64>,
    order: Vec<usize>,
}

impl Sorted {
    pub fn new(values: &[f64]) -> Self {
        let worst_first = |value: &f64| if value.is_nan() { f64::NEG_INFINITY } else { *value };
        let values: Vec<f64> = values.iter().map(worst_first).collect();
        Self { order: ascending(&values), values }
    }

    /// The quantiles of a sample's values, each with as much error as its rank may have.
    pub fn estimates(&self, sample: &Sample, probabilities: &[f64]) -> Vec<Estimate> {
        let [below, at, above] = [-1.0, 0.0, 1.0].map(|side| {
            let moved = |p: &f64| p + side * sample.rank_error * 2.0 * (p * (1.0 - p)).sqrt();
            self.quantiles(&sample.weights, &probabilities.iter().map(moved).collect::<Vec<_>>())
        });
        let estimate = |k: usize| {
            let error = (above[k] - at[k]).max(at[k] - below[k]);
            Estimate { value: at[k], error: if above[k] == below[k] { 0.0 } else { error } }
        };
        (0..at.len()).map(estimate).collect()
    }

    /// At ascending probabilities.
    pub fn quantiles(&self, weights: &[f64], probabilities: &[f64]) -> Vec<f64> {
        let Self { values, order } = self;
        let (total, mut mass, mut rank) = (weights.iter().sum::<f64>(), weights[order[0]], 0);
        let quantile = |p: &f64| {
            while mass < p * total * (1.0 - 1e-12) && rank + 1 < order.len() {
                rank += 1;
                mass += weights[order[rank]];
            }
            values[order[rank]]
        };
        probabilities.iter().map(quantile).collect()
    }
}

/// The designs that share the highest utility; none if no utility is finite.
pub fn best(utilities: impl Iterator<Item = f64> + Clone) -> Vec<usize> {
    let top = utilities.clone().fold(f64::NEG_INFINITY, f64::max);
    let is_top = |(_, utility): &(usize, f64)| top.is_finite() && top - utility <= 1e-9 * top.abs();
    utilities.enumerate().filter(is_top).map(|(design, _)| design).collect()
}
