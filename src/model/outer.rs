//! The sum of the outer products of a design's rows, over a block of nodes.

use super::packed;
use crate::{
    formula::Outputs,
    number::column::{BLOCK, Column, sweep, update},
    scenario::limits,
};

/// The rows that share a pass over the matrix.
const BATCH: usize = 4;

pub struct OuterProducts<'a> {
    matrix: &'a mut [Column],
    noise: &'a mut [Column],
    len: usize,
    /// Where the predictor is linear in θ, a row is one column times a vector. Such rows wait here,
    /// as the column's weighted square and the vector.
    squares: [Column; BATCH],
    vectors: [[f64; BATCH]; limits::PARAMETERS.most],
    waiting: usize,
}

impl<'a> OuterProducts<'a> {
    #[inline(always)]
    pub fn new(matrix: &'a mut [Column], noise: &'a mut [Column], len: usize) -> Self {
        let (squares, vectors) = ([[0.0; BLOCK]; BATCH], [[0.0; BATCH]; _]);
        Self { matrix, noise, len, squares, vectors, waiting: 0 }
    }

    /// Adds the row that starts at the output `first`.
    pub fn add(&mut self, outputs: &Outputs, first: usize, weight: f64) {
        add(self, outputs, first, weight);
        if self.waiting == BATCH {
            add_waiting(self);
        }
    }

    pub fn finish(&mut self) {
        if self.waiting > 0 {
            self.vectors.iter_mut().for_each(|entries| entries[self.waiting..].fill(0.0));
            add_waiting(self);
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add(sum: &mut OuterProducts, outputs: &Outputs, first: usize, weight: f64) {
    let (order, len, entry) = (sum.noise.len(), sum.len, |i: usize| outputs.scaled(first + i));
    for (i, noise) in sum.noise.iter_mut().enumerate() {
        if let Some(e) = outputs.noise(first + i) {
            let factor = weight * e.scale * e.scale;
            update(&mut noise[..len], e.column, e.column, |sum, x, _| sum + factor * x * x);
        }
    }
    let shared = entry(0).column;
    if order > 1 && (1..order).all(|i| std::ptr::eq(entry(i).column, shared)) {
        update(&mut sum.squares[sum.waiting][..len], shared, shared, |_, x, _| weight * x * x);
        (0..order).for_each(|i| sum.vectors[i][sum.waiting] = entry(i).scale);
        sum.waiting += 1;
        return;
    }
    for i in 0..order {
        for j in 0..=i {
            let (a, b, cell) = (entry(i), entry(j), &mut sum.matrix[packed(i, j)][..len]);
            let factor = weight * a.scale * b.scale;
            update(cell, a.column, b.column, |m, x, y| m + factor * x * y);
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_waiting(sum: &mut OuterProducts) {
    for i in 0..sum.noise.len() {
        for j in 0..=i {
            let (u, v) = (&sum.vectors[i], &sum.vectors[j]);
            let factors = [u[0] * v[0], u[1] * v[1], u[2] * v[2], u[3] * v[3]];
            add_multiples(&mut sum.matrix[packed(i, j)], factors, &sum.squares, sum.len);
        }
    }
    sum.waiting = 0;
}

#[inline(always)]
fn add_multiples(out: &mut Column, factors: [f64; BATCH], columns: &[Column; BATCH], len: usize) {
    let ([p, q, r, s], [a, b, c, d]) = (factors, columns);
    sweep!(at in len => {
        let terms = (p * at.of(a) + q * at.of(b)) + (r * at.of(c) + s * at.of(d));
        at.add(out, terms)
    });
}
