//! The joint prior as independent axes: tables of atoms, and continuous variables under a copula.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::{Continuous, Latent, TAIL};
use crate::number::{
    column::{BLOCK, Column},
    normal,
};

/// A block of parameter vectors, a column for each parameter. One more column at the end holds the
/// prior point's row in any `information_table` or `utility_table`.
#[derive(Clone)]
pub struct Nodes {
    pub theta: Vec<Column>,
    pub len: usize,
}

impl Nodes {
    pub fn node(&self, lane: usize) -> Vec<f64> {
        self.theta.iter().map(|column| column[lane]).collect()
    }
}

/// A discrete prior on one or more columns of θ. Points of zero weight are left out.
#[derive(Debug)]
pub struct Atoms {
    pub columns: Vec<usize>,
    /// Row by row.
    values: Vec<f64>,
    pub shares: Vec<f64>,
    cumulative: Vec<f64>,
}

impl Atoms {
    pub fn new(columns: Vec<usize>, rows: impl Iterator<Item = (Vec<f64>, f64)>) -> Self {
        let mut atoms =
            Self { columns, values: Vec::new(), shares: Vec::new(), cumulative: Vec::new() };
        for (row, share) in rows.filter(|(_, share)| *share > 0.0) {
            atoms.values.extend(row);
            atoms.shares.push(share);
            atoms.cumulative.push(atoms.cumulative.last().unwrap_or(&0.0) + share);
        }
        atoms
    }

    pub fn row(&self, atom: usize) -> &[f64] {
        &self.values[atom * self.columns.len()..][..self.columns.len()]
    }

    #[inline]
    pub fn write(&self, atom: usize, nodes: &mut Nodes, lane: usize) {
        for (column, value) in self.columns.iter().zip(self.row(atom)) {
            nodes.theta[*column][lane] = *value;
        }
    }

    /// The prior given that it falls on one of these atoms.
    fn among(&self, atoms: &[usize]) -> Self {
        let mass: f64 = atoms.iter().map(|atom| self.shares[*atom]).sum();
        let rows = atoms.iter().map(|atom| (self.row(*atom).to_vec(), self.shares[*atom] / mass));
        Self::new(self.columns.clone(), rows)
    }

    /// The cumulative probability halfway through an atom.
    pub fn middle(&self, atom: usize) -> f64 {
        self.cumulative[atom] - self.shares[atom] / 2.0
    }

    fn at_probability(&self, p: f64) -> usize {
        self.cumulative.partition_point(|mass| *mass < p).min(self.shares.len() - 1)
    }
}

#[derive(Clone, Debug)]
pub enum Axis {
    Atoms(Arc<Atoms>),
    /// If `coupled`, the axis is one of the copula's independent normal variables.
    Continuous {
        parameter: usize,
        prior: Continuous,
        coupled: bool,
    },
}

impl Axis {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Atoms(atoms) => &atoms.columns,
            Self::Continuous { parameter, .. } => std::slice::from_ref(parameter),
        }
    }

    pub fn latent(&self) -> Option<Latent> {
        match self {
            Self::Atoms(_) => None,
            Self::Continuous { coupled: true, .. } => Some(Latent::STANDARD),
            Self::Continuous { prior, .. } => Some(prior.latent),
        }
    }

    /// For each end, whether the density fades away there.
    pub fn tails(&self) -> [bool; 2] {
        self.latent().map_or([false; 2], Latent::tails)
    }

    /// What [`Self::write`] takes for a latent value, or for the index of an atom.
    #[inline]
    pub fn coordinate(&self, latent: f64) -> f64 {
        match self {
            Self::Continuous { prior, coupled: false, .. } => prior.at_latent(latent),
            _ => latent,
        }
    }

    #[inline]
    pub fn at_probability(&self, p: f64) -> f64 {
        match self {
            Self::Atoms(atoms) => atoms.at_probability(p) as f64,
            Self::Continuous { coupled: true, .. } => normal::score(p, 1.0 - p),
            Self::Continuous { prior, .. } => prior.quantile(p),
        }
    }

    /// What [`Self::write`] takes for a normal score.
    pub fn at_score(&self, z: f64) -> f64 {
        match self.latent() {
            Some(latent) => self.coordinate(latent.at_score(z)),
            None => self.at_probability(normal::cdf(z)),
        }
    }

    /// Fills this axis's columns from a probability for each node.
    pub fn draw(&self, nodes: &mut Nodes, probabilities: &[f64]) {
        match self {
            Self::Continuous { parameter, prior, coupled: false } => {
                prior.quantiles(probabilities, &mut nodes.theta[*parameter]);
            }
            _ => self.write(nodes, probabilities.iter().map(|p| self.at_probability(*p))),
        }
    }

    /// Fills this axis's columns from a coordinate for each node.
    #[inline]
    pub fn write(&self, nodes: &mut Nodes, coordinates: impl Iterator<Item = f64>) {
        match self {
            Self::Continuous { parameter, .. } => {
                nodes.theta[*parameter].iter_mut().zip(coordinates).for_each(|(out, x)| *out = x);
            }
            Self::Atoms(atoms) => {
                coordinates
                    .enumerate()
                    .for_each(|(lane, atom)| atoms.write(atom as usize, nodes, lane));
            }
        }
    }
}

/// The part of the prior that is integrated over. A point in it is a normal score for each axis.
#[derive(Clone, Debug)]
pub struct Space {
    /// The continuous ones come first.
    pub axes: Vec<Axis>,
    /// The values of the columns that no axis sets.
    base: Vec<f64>,
    /// The Cholesky factor of the correlations between the coupled axes.
    copula: DMatrix<f64>,
    /// The means of the coupled parameters' normal scores, which are 0 until a parameter is given.
    shift: DVector<f64>,
    /// The squared distance into the tails beyond which a point is remote.
    pub horizon: f64,
}

impl Space {
    /// `correlation` is between all the parameters, and positive definite.
    pub fn new(mut axes: Vec<Axis>, base: Vec<f64>, correlation: &DMatrix<f64>) -> Self {
        let continuous: Vec<usize> = axes
            .iter()
            .filter(|axis| axis.latent().is_some())
            .map(|axis| axis.columns()[0])
            .collect();
        let is_coupled =
            |i: usize| continuous.iter().any(|&j| i != j && correlation[(i, j)] != 0.0);
        let mut members = Vec::new();
        for axis in &mut axes {
            if let Axis::Continuous { parameter, coupled, .. } = axis {
                *coupled = is_coupled(*parameter);
                members.extend(coupled.then_some(*parameter));
            }
        }
        let among = correlation.select_rows(&members).select_columns(&members);
        let copula = among.cholesky().expect("part of a positive definite matrix").unpack();
        Self { axes, base, copula, shift: DVector::zeros(members.len()), horizon: TAIL * TAIL }
    }

    /// The prior of the other parameters, given the value of the one on this continuous axis.
    pub fn given(&self, axis: usize, value: f64) -> Self {
        let mut space = self.clone();
        let Axis::Continuous { parameter, prior, .. } = space.axes.remove(axis) else {
            unreachable!("the axis is continuous")
        };
        space.base[parameter] = value;
        let z = prior.score(value).clamp(-7.0, 7.0);
        if prior.latent.tails()[usize::from(z > 0.0)] {
            // A curve may be drawn far outside its prior, where the others still need some room.
            space.horizon -= (z * z).min(TAIL * TAIL / 3.0);
        }
        if let Some(k) = self.coupled().position(|(index, ..)| index == axis) {
            let all = &self.copula * self.copula.transpose();
            let with = all.column(k).remove_row(k);
            let left = all.clone().remove_row(k).remove_column(k) - &with * with.transpose();
            space.copula = left.cholesky().expect("it is positive definite").unpack();
            space.shift = with * z;
        }
        space
    }

    /// The prior given that this discrete axis falls on one of these atoms.
    pub fn given_atoms(&self, axis: usize, among: &[usize]) -> Self {
        let mut space = self.clone();
        if let Axis::Atoms(atoms) = &mut space.axes[axis] {
            *atoms = atoms.among(among).into();
        }
        space
    }

    /// The number of continuous axes.
    pub fn dimension(&self) -> usize {
        self.axes.iter().filter_map(Axis::latent).count()
    }

    /// The number of combinations of the discrete axes' atoms.
    pub fn combinations(&self) -> usize {
        self.axes.iter().fold(1, |count, axis| match axis {
            Axis::Atoms(atoms) => count.saturating_mul(atoms.shares.len()),
            Axis::Continuous { .. } => count,
        })
    }

    pub fn nodes(&self) -> Nodes {
        Nodes { theta: self.base.iter().map(|value| [*value; BLOCK]).collect(), len: 0 }
    }

    fn coupled(&self) -> impl Iterator<Item = (usize, usize, &Continuous)> {
        self.axes.iter().enumerate().filter_map(|(index, axis)| match axis {
            Axis::Continuous { parameter, prior, coupled: true } => {
                Some((index, *parameter, prior))
            }
            _ => None,
        })
    }

    /// Turns the coupled axes' variables into parameters, once every axis has been written.
    pub fn couple(&self, nodes: &mut Nodes) {
        let coupled: Vec<_> = self.coupled().collect();
        for (i, (_, parameter, prior)) in coupled.iter().enumerate().rev() {
            for lane in 0..nodes.len {
                let terms = (0..=i).map(|j| self.copula[(i, j)] * nodes.theta[coupled[j].1][lane]);
                nodes.theta[*parameter][lane] = prior.at_score(self.shift[i] + terms.sum::<f64>());
            }
        }
    }

    /// Fills `nodes` from at most a block of points.
    pub fn place(&self, nodes: &mut Nodes, points: &[Vec<f64>]) {
        nodes.len = points.len();
        for (i, axis) in self.axes.iter().enumerate() {
            axis.write(nodes, points.iter().map(|point| axis.at_score(point[i])));
        }
        self.couple(nodes);
    }

    pub fn theta(&self, point: &[f64]) -> Vec<f64> {
        let mut nodes = self.nodes();
        self.place(&mut nodes, &[point.to_vec()]);
        nodes.node(0)
    }

    /// The point that gives `theta`.
    pub fn point(&self, theta: &[f64]) -> Vec<f64> {
        let score = |axis: &Axis| match axis {
            Axis::Continuous { parameter, prior, .. } => prior.score(theta[*parameter]),
            Axis::Atoms(atoms) => {
                let matches =
                    |atom: &usize| atoms.columns.iter().map(|c| &theta[*c]).eq(atoms.row(*atom));
                normal::quantile(atoms.middle((0..atoms.shares.len()).find(matches).unwrap_or(0)))
            }
        };
        let mut point: Vec<f64> = self.axes.iter().map(score).collect();
        let scores =
            DVector::from_iterator(self.copula.nrows(), self.coupled().map(|(i, ..)| point[i]));
        let independent = self.copula.solve_lower_triangular_unchecked(&(scores - &self.shift));
        self.coupled().zip(&independent).for_each(|((i, ..), z)| point[i] = *z);
        point
    }

    /// Turns a draw from the prior into one given that the coupled `axis`'s parameter has this score.
    pub fn conditioned(&self, point: &[f64], axis: usize, score: f64) -> Vec<f64> {
        let axes: Vec<usize> = self.coupled().map(|(index, ..)| index).collect();
        let row = self
            .copula
            .row(axes.iter().position(|index| *index == axis).expect("the axis is coupled"));
        let shortfall =
            score - axes.iter().zip(&row).map(|(index, l)| l * point[*index]).sum::<f64>();
        let mut point = point.to_vec();
        axes.iter().zip(&row).for_each(|(index, l)| point[*index] += l * shortfall);
        point
    }

    /// A point near the middle that has no symmetry for a model to be singular on.
    pub fn centre(&self) -> Vec<f64> {
        (1..=self.axes.len()).map(|i| 0.6 * (i as f64 * 0.618_033_988_75).fract() - 0.27).collect()
    }

    /// Whether each continuous parameter lies within its prior's range.
    pub fn supports(&self, theta: &[f64]) -> bool {
        self.axes.iter().all(|axis| match axis {
            Axis::Continuous { parameter, prior, .. } => {
                (prior.support[0]..=prior.support[1]).contains(&theta[*parameter])
            }
            Axis::Atoms(_) => true,
        })
    }

    /// `theta`, with each continuous parameter moved this share of the way to the centre.
    pub fn towards_centre(&self, theta: &[f64], share: f64) -> Vec<f64> {
        let mut moved = theta.to_vec();
        for (axis, centre) in self.axes.iter().zip(self.centre()) {
            if let Axis::Continuous { parameter, prior, .. } = axis {
                let z = prior.score(theta[*parameter]);
                moved[*parameter] = if prior.latent.tails()[usize::from(z > 0.0)] {
                    prior.at_score(z + share * (centre - z))
                } else {
                    prior.quantile(normal::cdf(z) + share * (normal::cdf(centre) - normal::cdf(z)))
                };
            }
        }
        moved
    }

    /// Whether `point` lies beyond the 1e-9 quantile of the prior's fading tails.
    pub fn is_remote(&self, point: &[f64]) -> bool {
        let in_tail = |(axis, z): &(&Axis, &f64)| axis.tails()[usize::from(**z > 0.0)];
        self.axes.iter().zip(point).filter(in_tail).map(|(_, z)| z * z).sum::<f64>()
            > self.horizon - 1e-6
    }
}
