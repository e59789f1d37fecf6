//! The criterion and its gradient in M, over a block of nodes.
//!
//! The gradient is kept as RᵀF FᵀR, with M⁻¹ = RᵀR. A run with the row f then adds |FᵀR f|² to the
//! criterion, to first order.

use super::whiten::{Whitener, apply, apply_transpose};
use crate::{
    criterion::{rotate, rotation},
    model::{packed, triangle},
    number::{
        column::{BLOCK, Column, sweep, update},
        elementary::{Exp, ln},
    },
    scenario::CriterionKind,
};

/// Either factor is left empty if it is the identity.
#[derive(Clone, Default)]
pub struct Gradient {
    /// R, a packed lower triangle.
    pub root: Vec<Column>,
    /// F: a row for each parameter and a column for each target.
    pub focus: Vec<Column>,
    /// Those of the rows from which it was found.
    pub shifts: Vec<Column>,
}

impl Gradient {
    pub fn whiten(&self, order: usize, rows: &mut [Column], len: usize) {
        if !self.root.is_empty() {
            apply(&self.root, order, rows, len);
        }
    }

    /// Fᵀ u, for a whitened row u.
    #[inline(always)]
    pub fn focused<'a>(
        &self,
        row: &'a [Column],
        out: &'a mut Vec<Column>,
        len: usize,
    ) -> &'a [Column] {
        if self.focus.is_empty() {
            return row;
        }
        let targets = self.focus.len() / row.len();
        out.resize(targets, [0.0; BLOCK]);
        for (a, out) in out.iter_mut().enumerate() {
            out[..len].fill(0.0);
            for (k, u) in row.iter().enumerate() {
                update(&mut out[..len], &self.focus[k * targets + a], u, |sum, f, u| sum + f * u);
            }
        }
        out
    }

    /// Adds each whitened row's |Fᵀu|² to `gain`. Given the nodes' `mass`, replaces the row by the
    /// derivative of the average gain in the row as it was before whitening.
    pub fn weigh(
        &self,
        order: usize,
        rows: &mut [Column],
        mass: Option<&Column>,
        gain: &mut [f64],
        scratch: &mut Vec<Column>,
    ) {
        weigh(self, order, rows, mass, gain, scratch);
    }
}

#[multiversion::multiversion(targets = "simd")]
fn weigh(
    gradient: &Gradient,
    order: usize,
    rows: &mut [Column],
    mass: Option<&Column>,
    gain: &mut [f64],
    scratch: &mut Vec<Column>,
) {
    let len = gain.len();
    for row in rows.chunks_mut(order) {
        add_squares(gradient.focused(row, scratch, len), gain);
        let Some(mass) = mass else { continue };
        for (k, entry) in row.iter_mut().enumerate() {
            if !gradient.focus.is_empty() {
                entry[..len].fill(0.0);
                for (f, z) in gradient.focus[k * scratch.len()..].iter().zip(&*scratch) {
                    update(&mut entry[..len], f, z, |sum, f, z| sum + f * z);
                }
            }
            update(&mut entry[..len], mass, mass, |x, mass, _| 2.0 * mass * x);
        }
        if !gradient.root.is_empty() {
            apply_transpose(&gradient.root, order, row, len);
        }
    }
}

#[inline(always)]
pub fn add_squares(columns: &[Column], sum: &mut [f64]) {
    columns.iter().for_each(|x| update(sum, x, x, |sum, x, _| sum + x * x));
}

pub struct Differentiator {
    order: usize,
    parameters: Whitener,
    targets: Whitener,
    /// log det I for D, trace I⁻¹ for A, and otherwise the criterion itself.
    pub measure: Column,
    /// Operations on columns, not yet charged to the meter.
    pub operations: usize,
}

impl Differentiator {
    /// `may_be_singular` says that a singular M can have a finite value.
    pub fn new(order: usize, targets: Option<usize>, may_be_singular: bool) -> Self {
        // Rounding must not then pass for information, and no variance may overflow.
        let ridge = if may_be_singular { 1e-10 } else { 0.0 };
        Self {
            order,
            parameters: Whitener::new(order, ridge),
            targets: Whitener::new(targets.unwrap_or(0), 0.0),
            measure: [0.0; BLOCK],
            operations: 0,
        }
    }

    /// Whitens `rows`. `jacobian` is the targets', row by row, or empty. Under E, `smoothing` is
    /// 1/r in Kiefer's criterion (Σ λ⁻ʳ)^(−1/r).
    pub fn run(
        &mut self,
        kind: CriterionKind,
        smoothing: f64,
        rows: &mut [Column],
        jacobian: &[Column],
        len: usize,
        out: &mut Gradient,
    ) {
        let (order, measure) = (self.order, &mut self.measure[..len]);
        measure.fill(0.0);
        if kind == CriterionKind::Trace && jacobian.is_empty() {
            *out = Gradient::default();
            return add_squares(rows, measure);
        }
        self.operations += self.parameters.run(rows, len);
        out.root.resize_with(self.parameters.root.len(), || [0.0; BLOCK]);
        std::mem::swap(&mut out.root, &mut self.parameters.root);
        if kind == CriterionKind::D && jacobian.is_empty() {
            return measure.copy_from_slice(&self.parameters.ln_determinant[..len]);
        }
        // With F = R Gᵀ, the targets' covariance is FᵀF.
        let targets = if jacobian.is_empty() { order } else { jacobian.len() / order };
        let focus = &mut out.focus;
        focus.resize(order * targets, [0.0; BLOCK]);
        focus.iter_mut().for_each(|entry| entry[..len].fill(0.0));
        for (k, j) in triangle(order) {
            let root = &out.root[packed(k, j)];
            if jacobian.is_empty() {
                focus[k * order + j][..len].copy_from_slice(&root[..len]);
            }
            for (a, target) in jacobian.chunks(order).enumerate() {
                update(&mut focus[k * targets + a][..len], root, &target[j], |sum, r, g| {
                    sum + r * g
                });
            }
        }
        self.operations += focus.len() * order;
        match kind {
            CriterionKind::A => add_squares(focus, measure),
            CriterionKind::D => {
                self.operations += self.targets.run(focus, len);
                update(
                    measure,
                    &self.targets.ln_determinant,
                    &self.targets.ln_determinant,
                    |_, x, _| -x,
                );
            }
            // F becomes Lᵀ, where the rows L u have outer products that sum to I.
            CriterionKind::Trace => {
                self.operations += self.targets.run(focus, len);
                apply_transpose(&self.targets.root, targets, focus, len);
                add_squares(focus, measure);
            }
            CriterionKind::E => {
                self.operations += orthogonalise(focus, targets, len);
                mix_eigenvectors(focus, targets, smoothing, measure);
            }
        }
    }
}

/// Rotates pairs of columns until all are orthogonal (Hestenes). Their squared lengths are then the
/// eigenvalues of FᵀF. Returns the number of operations.
#[multiversion::multiversion(targets = "simd")]
fn orthogonalise(matrix: &mut [Column], width: usize, len: usize) -> usize {
    let mut operations = 0;
    for _ in 0..30 {
        let mut has_rotated = false;
        for (a, b) in triangle(width).filter(|(a, b)| a != b) {
            let [mut aa, mut bb, mut ab, mut cos, mut sin] = [[0.0; BLOCK]; 5];
            for row in matrix.chunks(width) {
                update(&mut aa[..len], &row[a], &row[a], |sum, x, y| sum + x * y);
                update(&mut bb[..len], &row[b], &row[b], |sum, x, y| sum + x * y);
                update(&mut ab[..len], &row[a], &row[b], |sum, x, y| sum + x * y);
            }
            operations += 8 + 6 * matrix.len() / width;
            if !(0..len).any(|lane| ab[lane].abs() > 1e-13 * (aa[lane] + bb[lane])) {
                continue;
            }
            has_rotated = true;
            sweep!(at in len => {
                let trace = at.of(&aa) + at.of(&bb);
                let (tan, cosine) = rotation((at.of(&bb) - at.of(&aa)) / trace, at.of(&ab) / trace);
                at.set(&mut cos, cosine);
                at.set(&mut sin, tan * cosine)
            });
            for row in matrix.chunks_mut(width) {
                let [x, y] = row.get_disjoint_mut([a, b]).expect("the columns differ");
                rotate(&mut x[..len], y, &cos, &sin);
            }
        }
        if !has_rotated {
            break;
        }
    }
    operations
}

/// Scales the orthogonal columns so that each eigenvalue has its share in the smoothed minimum.
fn mix_eigenvectors(focus: &mut [Column], width: usize, smoothing: f64, smallest: &mut [f64]) {
    let (len, smoothing) = (smallest.len(), smoothing.max(1e-14));
    let (mut variances, mut top, mut sum) = (vec![[0.0; BLOCK]; width], [0.0; BLOCK], [0.0; BLOCK]);
    for (a, variance) in variances.iter_mut().enumerate() {
        focus.chunks(width).for_each(|row| add_squares(&row[a..=a], &mut variance[..len]));
        update(&mut top[..len], variance, variance, |top, v, _| top.max(v));
    }
    let (mut shares, exp) = (variances.clone(), Exp::default());
    for share in &mut shares {
        update(&mut share[..len], &top, &top, |v, top, _| exp.of(ln(v / top) / smoothing));
        update(&mut sum[..len], share, share, |sum, share, _| sum + share);
    }
    update(smallest, &sum, &top, |_, sum, top| exp.of(-smoothing * ln(sum)) / top);
    for (a, share) in shares.iter_mut().enumerate() {
        update(&mut share[..len], smallest, &sum, |share, smallest, sum| {
            (share * smallest / sum).sqrt()
        });
        for row in focus.chunks_mut(width) {
            update(&mut row[a][..len], share, &variances[a], |f, share, v| {
                f * share / (v + f64::MIN_POSITIVE).sqrt()
            });
        }
    }
}
