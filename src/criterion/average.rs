//! The criterion at the averaged information, C(E[I]).

use nalgebra::DMatrix;

use super::{
    Assessment, Criterion,
    elimination::{eliminate, identity},
};
use crate::{
    model::{Source, packed, triangle},
    number::{Number, Wide},
    scenario::CriterionKind,
};

/// A matrix T with T I Tᵀ near the identity on average. Where E[I] is ill-conditioned or outside
/// the range of f64, it is T I Tᵀ that is averaged.
#[derive(Clone, Debug)]
pub struct Basis {
    rows: Vec<Vec<Number>>,
    /// How much T magnifies the rounding of a row.
    pub gain: f64,
    /// −log det TᵀT
    ln_determinant: f64,
}

/// A score, its derivative in each [`packed`] entry of the average, and its rounding error.
pub struct Linearised {
    pub value: f64,
    pub slopes: Vec<f64>,
    pub rounding: f64,
}

impl Criterion {
    /// The basis for these weighted nodes; `None` if even their sum is singular.
    pub fn basis(&self, source: &Source, nodes: &[(Vec<f64>, f64)]) -> Option<Basis> {
        let sum = self.assess_sum(source, nodes);
        let (order, ln_determinant) = (self.order(), sum.utility.ok()?);
        let reach = |j: usize| sum.rows.iter().fold(Wide::ZERO, |top, row| top.max(row[j].size));
        let reaches: Vec<Wide> = (0..order).map(reach).collect();
        let rows = eliminate(sum.rows, identity(order), order, &sum.precision).covariance;
        let gains = rows.iter().flat_map(|row| {
            row.iter().zip(&reaches).map(|(entry, reach)| (entry.size * *reach).narrow())
        });
        let gain = gains.fold(1.0, f64::max);
        let rows = rows.into_iter().map(|row| row.into_iter().map(|entry| entry.value).collect());
        Some(Basis { rows: rows.collect(), gain, ln_determinant })
    }
    /// `None` if the average is singular. The trace, being linear, has no need of this.
    pub fn of_average(&self, average: &[f64], basis: Option<&Basis>) -> Option<Linearised> {
        let order = self.order();
        let (inverse, ln_determinant, condition) = invert(average, order)?;
        // With W the average, I⁻¹ = Tᵀ W⁻¹ T.
        let transform = match basis {
            Some(basis) => {
                DMatrix::from_fn(order, order, |i, j| basis.rows[i][j].rounded().narrow())
            }
            None => DMatrix::identity(order, order),
        };
        let solved = inverse.tr_mul(&transform).transpose();
        let covariance = transform.tr_mul(&solved.transpose());
        let (value, gradient) = match self.kind {
            CriterionKind::A => (-covariance.trace(), solved.tr_mul(&solved)),
            CriterionKind::E if covariance.iter().all(|entry| entry.is_finite()) => {
                let eigen = covariance.symmetric_eigen();
                let (index, top) = eigen.eigenvalues.argmax();
                let direction = DMatrix::from_fn(1, order, |_, j| {
                    solved.column(j).dot(&eigen.eigenvectors.column(index)) / top
                });
                (1.0 / top, direction.tr_mul(&direction))
            }
            CriterionKind::E => (0.0, DMatrix::zeros(order, order)),
            _ => (ln_determinant + basis.map_or(0.0, |basis| basis.ln_determinant), inverse),
        };
        let entries = triangle(order);
        let slopes =
            entries.map(|(i, j)| gradient[(i, j)] * if i == j { 1.0 } else { 2.0 }).collect();
        Some(Linearised {
            value,
            slopes,
            rounding: self.uncertainty(value, 8.0 * f64::EPSILON * condition),
        })
    }
}

/// The trace of the inverse of a matrix's correlation form; ∞ if it is singular or out of range.
pub fn conditioning(matrix: &[f64], order: usize) -> f64 {
    let in_range = (0..order).all(|i| (1e-100..1e100).contains(&matrix[packed(i, i)]));
    invert(matrix, order).filter(|_| in_range).map_or(f64::INFINITY, |(.., condition)| condition)
}

/// The inverse, the log determinant and the conditioning.
fn invert(matrix: &[f64], order: usize) -> Option<(DMatrix<f64>, f64, f64)> {
    let unit = |i: usize| matrix[packed(i, i)].sqrt();
    let scaled = DMatrix::from_fn(order, order, |i, j| {
        matrix[packed(i.max(j), i.min(j))] / unit(i) / unit(j)
    });
    let cholesky = scaled.cholesky()?;
    let ln_determinant =
        (0..order).map(|i| 2.0 * libm::log(cholesky.l_dirty()[(i, i)] * unit(i))).sum();
    let inverse = cholesky.inverse();
    let condition = inverse.trace();
    let inverse = DMatrix::from_fn(order, order, |i, j| inverse[(i, j)] / unit(i) / unit(j));
    (condition < 1e13).then_some((inverse, ln_determinant, condition))
}

impl Assessment {
    /// I, or T I Tᵀ, as [`packed`].
    pub fn information(&self, order: usize, basis: Option<&Basis>) -> Vec<f64> {
        let (precision, mut matrix) = (&self.precision, vec![0.0; packed(order, 0)]);
        for row in &self.rows {
            let entry =
                |j: usize| if row[j].is_noise() { Number::ZERO } else { row[j].value.clone() };
            let coordinate = |i: usize| match basis {
                None => entry(i),
                Some(basis) => (0..order).fold(Number::ZERO, |sum, j| {
                    precision.add(&sum, &precision.multiply(&basis.rows[i][j], &entry(j)))
                }),
            };
            let row: Vec<f64> = (0..order).map(|i| coordinate(i).rounded().narrow()).collect();
            for (i, j) in triangle(order) {
                matrix[packed(i, j)] += row[i] * row[j];
            }
        }
        matrix
    }
}
