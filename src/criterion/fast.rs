//! The criterion over a block of nodes, by Cholesky in f64, with a bound on each node's error.

use super::{Criterion, eigenvalue};
use crate::{
    formula::Registers,
    model::{Information, packed, triangle},
    number::{
        column::{BLOCK, Column, any, split, sweep, update},
        elementary::ln,
    },
    prior::Nodes,
    scenario::CriterionKind,
};

/// A diagonal in this range is too large for underflow to have mattered, and squares safely.
const SAFE: [f64; 2] = [1e-100, 1e100];

/// Working space and results.
pub struct Factoriser {
    parameters: Inverse,
    targets: Inverse,
    /// G M⁻¹ Gᵀ, and its inverse I.
    covariance: Information,
    information: Vec<Column>,
    scratch: Vec<Column>,
    pub utility: Column,
    /// A bound on the relative error of the information; NaN where nothing is known.
    pub error: Column,
}

impl Factoriser {
    pub fn new(criterion: &Criterion) -> Self {
        let order = if criterion.targets.is_some() { criterion.order() } else { 0 };
        Self {
            parameters: Inverse::new(criterion.parameters),
            targets: Inverse::new(order),
            covariance: Information::new(order),
            information: vec![[0.0; BLOCK]; packed(order, 0)],
            scratch: Vec::new(),
            utility: [0.0; BLOCK],
            error: [0.0; BLOCK],
        }
    }

    /// The matrix I that the last [`Self::run`] on `m` gave to the criterion.
    pub fn information<'a>(&'a mut self, m: &'a mut Information) -> &'a mut Vec<Column> {
        if self.information.is_empty() { &mut m.matrix } else { &mut self.information }
    }

    pub fn run(
        &mut self,
        criterion: &Criterion,
        m: &Information,
        nodes: &Nodes,
        registers: &mut Registers,
    ) {
        let len = nodes.len;
        factorise(&mut self.parameters, m, len);
        self.error = self.parameters.error;
        if criterion.targets.is_some() {
            self.project(criterion, nodes, registers);
        }
        let (order, utility) = (criterion.order(), &mut self.utility[..len]);
        let trace = |matrix: &[Column], sign: f64, out: &mut [f64]| {
            out.fill(0.0);
            (0..order)
                .map(|i| &matrix[packed(i, i)])
                .for_each(|d| update(out, d, d, |t, d, _| t + sign * d));
        };
        match (criterion.kind, criterion.targets.is_some()) {
            (CriterionKind::D, false) => ln_determinant(&self.parameters, 1.0, utility),
            (CriterionKind::D, true) => ln_determinant(&self.targets, -1.0, utility),
            (CriterionKind::Trace, false) => trace(&m.matrix, 1.0, utility),
            (CriterionKind::Trace, true) => trace(&self.information, 1.0, utility),
            (kind, targeted) => {
                let covariance = if targeted {
                    &mut self.covariance.matrix
                } else {
                    self.scratch.resize(packed(order, 0), [0.0; BLOCK]);
                    invert(&self.parameters, &mut self.scratch, len);
                    &mut self.scratch
                };
                if kind == CriterionKind::A {
                    trace(covariance, -1.0, utility);
                } else {
                    // The largest eigenvalue of the inverse is accurate where the smallest of I is not.
                    eigenvalue::largest(covariance, order, utility);
                    sweep!(at in len => at.set(utility, 1.0 / at.of(utility)));
                }
            }
        }
    }

    /// Forms the targets' covariance and information.
    fn project(&mut self, criterion: &Criterion, nodes: &Nodes, registers: &mut Registers) {
        let (tape, len) = (criterion.targets.as_ref().expect("there are targets"), nodes.len);
        let (p, order) = (criterion.parameters, criterion.order());
        let Self { parameters, covariance, scratch, .. } = self;
        covariance.clear(len);
        scratch.resize(order, [0.0; BLOCK]);
        let Information { matrix, noise, doubt, .. } = covariance;
        tape.run(&nodes.theta, &[Vec::new()], registers, &mut doubt[..len], |_, jacobian| {
            for k in 0..p {
                for (a, row) in scratch.iter_mut().enumerate() {
                    row[..len].fill(0.0);
                    for j in 0..=k {
                        let root = &parameters.root[packed(k, j)];
                        let slope = jacobian.scaled(a * p + j);
                        update(&mut row[..len], root, slope.column, |sum, r, g| {
                            sum + r * (slope.scale * g)
                        });
                        if let Some(e) = jacobian.noise(a * p + j) {
                            let noise = &mut noise[a];
                            sweep!(at in len => {
                                let term = at.of(root) * e.at(at);
                                at.add(noise, term * term)
                            });
                        }
                    }
                }
                for (a, b) in triangle(order) {
                    update(
                        &mut matrix[packed(a, b)][..len],
                        &scratch[a],
                        &scratch[b],
                        |v, x, y| v + x * y,
                    );
                }
            }
        });
        factorise(&mut self.targets, &self.covariance, len);
        invert(&self.targets, &mut self.information, len);
        // An error in M is a like relative error in I, and the second factorisation adds its own.
        update(&mut self.error[..len], &self.targets.error, &self.targets.error, |e, own, _| {
            e + own
        });
    }
}

/// For a matrix M, the lower triangle R with M⁻¹ = RᵀR.
pub struct Inverse {
    order: usize,
    /// Cholesky's factor, with the reciprocals of its diagonal.
    factor: Vec<Column>,
    pub root: Vec<Column>,
    /// A bound on the relative error; NaN where nothing is known.
    pub error: Column,
}

impl Inverse {
    pub fn new(order: usize) -> Self {
        let triangle = vec![[0.0; BLOCK]; packed(order, 0)];
        Self { order, factor: triangle.clone(), root: triangle, error: [0.0; BLOCK] }
    }
}

#[multiversion::multiversion(targets = "simd")]
pub fn factorise(out: &mut Inverse, m: &Information, len: usize) {
    let Inverse { order, factor, root, error } = out;
    for i in 0..*order {
        for j in 0..i + 1 {
            let (entry, other) = split(factor, packed(i, j));
            let cell = &m.matrix[packed(i, j)];
            if j == 0 {
                sweep!(at in len => at.set(entry, at.of(cell)));
            }
            for k in 0..j {
                let (a, b) = (other(packed(i, k)), other(packed(j, k)));
                match k {
                    0 => sweep!(at in len => at.set(entry, at.of(cell) - at.of(a) * at.of(b))),
                    _ => sweep!(at in len => at.add(entry, -(at.of(a) * at.of(b)))),
                }
            }
            if i == j {
                update(&mut entry[..len], cell, cell, |pivot, _, _| 1.0 / pivot.sqrt());
            } else {
                let reciprocal = other(packed(j, j));
                update(&mut entry[..len], reciprocal, reciprocal, |rest, r, _| rest * r);
            }
        }
    }
    // Rounding moves entry (i, j) by about ε√(MᵢᵢMⱼⱼ), so the error is ε Σ Mⱼⱼ (M⁻¹)ⱼⱼ.
    *error = m.doubt;
    let variance = &mut [0.0; BLOCK];
    for j in 0..*order {
        let pivot = &factor[packed(j, j)];
        let first = &mut root[packed(j, j)];
        sweep!(at in len => {
            at.set(first, at.of(pivot));
            at.set(variance, at.of(pivot) * at.of(pivot))
        });
        for i in j + 1..*order {
            let (entry, other) = split(root, packed(i, j));
            update(&mut entry[..len], &factor[packed(i, j)], pivot, |_, l, r| l * r);
            for k in j + 1..i {
                let (l, r) = (&factor[packed(i, k)], other(packed(k, j)));
                update(&mut entry[..len], l, r, |sum, l, r| sum + l * r);
            }
            let reciprocal = &factor[packed(i, i)];
            sweep!(at in len => {
                let r = -(at.of(entry) * at.of(reciprocal));
                at.set(entry, r);
                at.add(variance, r * r)
            });
        }
        let diagonal = &m.matrix[packed(j, j)];
        sweep!(at in len => {
            let (variance, diagonal) = (at.of(variance), at.of(diagonal));
            let sum = at.of(error) + 4.0 * f64::EPSILON * variance * diagonal;
            at.set(error, (diagonal.above(SAFE[0]) & diagonal.below(SAFE[1])).select(sum, f64::NAN))
        });
        if any(&m.noise[j][..len], |noise| !noise.equals(0.0)) {
            update(&mut error[..len], variance, &m.noise[j], |sum, v, noise| {
                sum + 2.0 * f64::EPSILON * (v * noise).sqrt()
            });
        }
    }
}

#[multiversion::multiversion(targets = "simd")]
fn invert(inverse: &Inverse, out: &mut [Column], len: usize) {
    for (i, j) in triangle(inverse.order) {
        let entry = &mut out[packed(i, j)][..len];
        entry.fill(0.0);
        for k in i..inverse.order {
            update(entry, &inverse.root[packed(k, i)], &inverse.root[packed(k, j)], |sum, a, b| {
                sum + a * b
            });
        }
    }
}

#[multiversion::multiversion(targets = "simd")]
pub fn ln_determinant(inverse: &Inverse, sign: f64, out: &mut [f64]) {
    out.fill(0.0);
    // Five safe reciprocal pivots cannot overflow, so they share a logarithm.
    for first in (0..inverse.order).step_by(5) {
        let product = &mut [1.0; BLOCK][..out.len()];
        for i in first..inverse.order.min(first + 5) {
            let reciprocal = &inverse.factor[packed(i, i)];
            update(product, reciprocal, reciprocal, |product, r, _| product * r);
        }
        sweep!(at in out.len() => at.set(out, at.of(out) - 2.0 * sign * ln(at.of(product))));
    }
}
