//! The sum of the outer products of a design's rows, over a block of nodes.

use super::packed;
use crate::{
    formula::Outputs,
    number::column::{BLOCK, Column, Scaled, sweep},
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

#[multiversion::multiversion(targets = "simd")]
fn add(sum: &mut OuterProducts, outputs: &Outputs, first: usize, weight: f64) {
    let OuterProducts { matrix, noise, len, squares, vectors, waiting } = sum;
    let (order, len, shared) = (noise.len(), *len, outputs.scaled(first));
    let (row, mut is_shared) = (&mut [shared; limits::PARAMETERS.most][..order], order > 1);
    for i in 0..order {
        if let Some(Scaled { scale, column }) = outputs.noise(first + i) {
            let (factor, noise) = (weight * scale * scale, &mut noise[i]);
            sweep!(at in len => at.add(noise, factor * at.of(column) * at.of(column)));
        }
        row[i] = outputs.scaled(first + i);
        is_shared &= std::ptr::eq(row[i].column, shared.column);
    }
    if is_shared {
        let square = &mut squares[*waiting];
        sweep!(at in len => at.set(square, weight * at.of(shared.column) * at.of(shared.column)));
        for i in 0..order {
            vectors[i][*waiting] = row[i].scale;
        }
        *waiting += 1;
        return;
    }
    for i in 0..order {
        let a = row[i];
        // Two cells a pass share the loading of `a`.
        for j in (0..i).step_by(2) {
            let ([b, c], cells) = ([row[j], row[j + 1]], &mut matrix[packed(i, j)..]);
            let [left, right, ..] = cells else { unreachable!("the diagonal comes later") };
            let [p, q] = [weight * a.scale * b.scale, weight * a.scale * c.scale];
            sweep!(at in len => {
                let (a, b, c) = (at.of(a.column), at.of(b.column), at.of(c.column));
                at.add(left, p * a * b);
                at.add(right, q * a * c)
            });
        }
        if i % 2 == 0 {
            let (factor, cell) = (weight * a.scale * a.scale, &mut matrix[packed(i, i)]);
            sweep!(at in len => at.add(cell, factor * at.of(a.column) * at.of(a.column)));
        }
    }
}

#[multiversion::multiversion(targets = "simd")]
fn add_waiting(sum: &mut OuterProducts) {
    for i in 0..sum.noise.len() {
        for j in 0..i + 1 {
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
