//! Turns rows f, whose outer products sum to M, into rows R f whose outer products sum to 1.

use crate::{
    criterion::{Inverse, factorise, ln_determinant},
    model::{Information, packed, triangle},
    number::{
        column::{BLOCK, Column, any, split, sweep, update},
        elementary::ln,
    },
};

/// The relative error past which forming M has lost too many digits.
const ALLOWED: f64 = 1e-10;

pub struct Whitener {
    m: Information,
    inverse: Inverse,
    /// What is added to M's diagonal, as the root of a share of its largest term.
    ridge: f64,
    /// The lower triangle R, with M⁻¹ = RᵀR.
    pub root: Vec<Column>,
    pub ln_determinant: Column,
}

impl Whitener {
    pub fn new(order: usize, ridge: f64) -> Self {
        let (m, inverse) = (Information::new(order), Inverse::new(order));
        Self { root: m.matrix.clone(), m, inverse, ridge, ln_determinant: [0.0; BLOCK] }
    }

    /// Returns roughly the number of operations on columns.
    pub fn run(&mut self, rows: &mut [Column], len: usize) -> usize {
        let order = self.m.order;
        let pass = (rows.len() + order * order) * (order + 1) / 2;
        self.factorise(rows.chunks(order), len);
        if !any(&self.inverse.error[..len], |error| !error.below(ALLOWED)) {
            self.root
                .iter_mut()
                .zip(&self.inverse.root)
                .for_each(|(to, from)| to[..len].copy_from_slice(&from[..len]));
            apply(&self.root, order, rows, len);
            return 2 * pass;
        }
        // Peters and Wilkinson: elimination with pivoting leaves rows whose sum is well conditioned.
        let mut ridge = self.ridge_rows(rows, len);
        let mut basis = vec![[0.0; BLOCK]; order * order];
        basis.iter_mut().step_by(order + 1).for_each(|one| one.fill(1.0));
        let ln_pivots = eliminate(rows, &mut ridge, &mut basis, order, len);
        self.factorise(rows.chunks(order).chain(ridge.chunks(order)), len);
        update(&mut self.ln_determinant[..len], &ln_pivots, &ln_pivots, |sum, x, _| sum + 2.0 * x);
        apply(&self.inverse.root, order, rows, len);
        apply(&self.inverse.root, order, &mut basis, len);
        triangle(order).for_each(|(i, j)| self.root[packed(i, j)] = basis[j * order + i]);
        6 * pass
    }

    fn factorise<'a>(&mut self, rows: impl Iterator<Item = &'a [Column]>, len: usize) {
        self.m.clear(len);
        rows.for_each(|row| add_outer_product(row, &mut self.m.matrix, len));
        factorise(&mut self.inverse, &self.m, len);
        ln_determinant(&self.inverse, 1.0, &mut self.ln_determinant[..len]);
    }

    /// Rows that keep every pivot above zero, so that a singular design is merely very poor.
    fn ridge_rows(&self, rows: &[Column], len: usize) -> Vec<Column> {
        let order = self.m.order;
        let mut ridge = vec![[0.0; BLOCK]; order * order];
        for (k, diagonal) in ridge.iter_mut().step_by(order + 1).enumerate() {
            diagonal.fill(if self.ridge > 0.0 { 1e-100 } else { 1e-280 });
            for row in rows.chunks(order) {
                update(&mut diagonal[..len], &row[k], &row[k], |top, x, _| {
                    top.max(self.ridge * x.abs())
                });
            }
        }
        ridge
    }
}

#[multiversion::multiversion(targets = "simd")]
fn add_outer_product(row: &[Column], matrix: &mut [Column], len: usize) {
    for i in 0..row.len() {
        for j in 0..=i {
            update(&mut matrix[packed(i, j)][..len], &row[i], &row[j], |m, a, b| m + a * b);
        }
    }
}

/// Eliminates column by column on the largest of `rows` and `ridge`; `basis` undergoes the same
/// steps. Returns the sum of the logarithms of the pivots.
#[multiversion::multiversion(targets = "simd")]
fn eliminate(
    rows: &mut [Column],
    ridge: &mut [Column],
    basis: &mut [Column],
    order: usize,
    len: usize,
) -> Column {
    let (mut ln_pivots, mut pivot) = ([0.0; BLOCK], vec![[0f64; BLOCK]; order]);
    for k in 0..order {
        pivot[k].fill(0.0);
        for row in rows.chunks(order).chain(ridge.chunks(order)) {
            let (top, others) = pivot[k..].split_first_mut().expect("k is below the order");
            for (entry, other) in others.iter_mut().zip(&row[k + 1..]) {
                sweep!(at in len => {
                    let is_larger = at.of(&row[k]).abs().above(at.of(top).abs());
                    let chosen = is_larger.select(at.of(other), at.of(entry));
                    at.set(entry, chosen)
                });
            }
            update(&mut top[..len], &row[k], &row[k], |top, x, _| {
                x.abs().above(top.abs()).select(x, top)
            });
        }
        sweep!(at in len => at.add(&mut ln_pivots, ln(at.of(&pivot[k]).abs())));
        for row in
            rows.chunks_mut(order).chain(ridge.chunks_mut(order)).chain(basis.chunks_mut(order))
        {
            update(&mut row[k][..len], &pivot[k], &pivot[k], |x, pivot, _| x / pivot);
            for (j, pivot) in pivot.iter().enumerate().skip(k + 1) {
                let (entry, other) = split(row, j);
                update(&mut entry[..len], other(k), pivot, |x, l, u| x - l * u);
            }
        }
    }
    ln_pivots
}

/// Replaces each row f by R f.
#[multiversion::multiversion(targets = "simd")]
pub fn apply(root: &[Column], order: usize, rows: &mut [Column], len: usize) {
    for row in rows.chunks_mut(order) {
        for i in (0..order).rev() {
            let (entry, other) = split(row, i);
            let (entry, diagonal) = (&mut entry[..len], &root[packed(i, i)]);
            update(entry, diagonal, diagonal, |x, r, _| x * r);
            (0..i).for_each(|j| {
                update(entry, &root[packed(i, j)], other(j), |sum, r, x| sum + r * x)
            });
        }
    }
}

/// Replaces each row u by Rᵀ u.
#[multiversion::multiversion(targets = "simd")]
pub fn apply_transpose(root: &[Column], order: usize, rows: &mut [Column], len: usize) {
    for row in rows.chunks_mut(order) {
        for j in 0..order {
            let (entry, other) = split(row, j);
            let (entry, diagonal) = (&mut entry[..len], &root[packed(j, j)]);
            update(entry, diagonal, diagonal, |x, r, _| x * r);
            (j + 1..order).for_each(|i| {
                update(entry, &root[packed(i, j)], other(i), |sum, r, x| sum + r * x)
            });
        }
    }
}
