//! Weighted points that stand for the prior, and each design's utility at them, for pictures and
//! summaries that need a few digits only.

use crate::{
    integral::{Care, Integrand, Status, scrambled_sobol},
    number::{ascending, column::BLOCK, normal},
    prior::{Axis, Nodes, Space},
};

/// Points as normal scores, with weights that sum to 1. They are the atoms themselves if the prior
/// is discrete and has at most `count`. The axis `held`, if any, is left at 0.
pub fn points(space: &Space, held: Option<usize>, count: usize) -> Vec<(Vec<f64>, f64)> {
    let free: Vec<usize> = (0..space.axes.len()).filter(|axis| Some(*axis) != held).collect();
    let atoms = |axis: &usize| match &space.axes[*axis] {
        Axis::Atoms(atoms) => Some((*axis, atoms)),
        Axis::Continuous { .. } => None,
    };
    let discrete: Vec<_> = free.iter().filter_map(atoms).collect();
    let combinations =
        discrete.iter().fold(1usize, |n, (_, atoms)| n.saturating_mul(atoms.shares.len()));
    let is_discrete = discrete.len() == free.len();
    let enumerated = if combinations <= if is_discrete { count } else { count / 16 } {
        discrete
    } else {
        Vec::new()
    };
    let drawn: Vec<usize> =
        free.into_iter().filter(|axis| enumerated.iter().all(|(other, _)| other != axis)).collect();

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

/// Each design's utility at some nodes: −∞ where singular, and NaN where undefined.
pub struct Utilities(pub Vec<Vec<f64>>);

impl Utilities {
    pub fn new(designs: usize) -> Self {
        Self(vec![Vec::new(); designs])
    }

    /// With `trust_flaws`, a node that seems singular is not looked into, which can take thousands of
    /// times as long.
    pub fn extend(
        &mut self,
        integrand: &mut Integrand,
        space: &Space,
        nodes: &Nodes,
        trust_flaws: bool,
    ) {
        debug_assert!(nodes.len <= BLOCK);
        for (design, utilities) in self.0.iter_mut().enumerate() {
            let trust_flaws = trust_flaws || integrand.care(design).trust_flaws;
            let care = Care { allowed: 1e-4, trust_flaws, weights: &[] };
            let values =
                integrand.evaluator.evaluate(design, space, nodes, &Default::default(), care);
            utilities.extend((0..nodes.len).map(|lane| match values.status[lane] {
                Status::Regular => values.utility[lane].clamp(-1e300, 1e300),
                Status::Lost | Status::Singular => f64::NEG_INFINITY,
                Status::Undefined => f64::NAN,
            }));
        }
    }
}

/// Weighted quantiles, at ascending probabilities. NaN counts as the worst value.
pub fn quantiles(values: &[f64], weights: &[f64], probabilities: &[f64]) -> Vec<f64> {
    Sorted::new(values).quantiles(weights, probabilities)
}

/// Values in order, for quantiles under several sets of weights.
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
