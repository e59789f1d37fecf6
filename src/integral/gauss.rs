//! Gauss–Lobatto rules for a latent density on an interval, with null rules that estimate the error.
//!
//! The recurrence of the orthogonal polynomials comes from Stieltjes's procedure, and the nodes from
//! the eigenvalues of its Jacobi matrix (Golub–Welsch). Having nodes at both ends, a rule cannot
//! miss a kink or an invalid region that begins at the edge of a cell.

use std::{cell::RefCell, rc::Rc, sync::LazyLock};

use nalgebra::DMatrix;

use crate::{number::sort_by, prior::Latent};

/// How many of the highest polynomial coefficients the error estimate reads.
pub const NULLS: usize = 6;

/// Below this order, end nodes cost too much accuracy.
const LEAST_CLOSED: usize = 8;

/// End nodes sit this far inside, so that a model may be singular on the very edge.
const INSET: f64 = 1e-11;

pub struct GaussRule {
    pub nodes: Vec<f64>,
    pub weights: Vec<f64>,
    /// Per node, the orthonormal polynomials of the highest degrees, highest first.
    pub nulls: Vec<[f64; NULLS]>,
}

/// `b[k+1] p[k+1] = (t − a[k]) p[k] − b[k] p[k−1]`, with `p[0] = 1`.
pub struct Recurrence {
    a: Vec<f64>,
    b: Vec<f64>,
}

impl Recurrence {
    /// For a discrete probability measure.
    pub fn of(measure: &[(f64, f64)], order: usize) -> Self {
        let (mut a, mut b) = (Vec::new(), vec![0.0]);
        let (mut previous, mut current) = (vec![0.0; measure.len()], vec![1.0; measure.len()]);
        for k in 0..order {
            a.push(measure.iter().zip(&current).map(|((t, w), p)| w * t * p * p).sum());
            for ((next, p), (t, _)) in previous.iter_mut().zip(&current).zip(measure) {
                *next = (t - a[k]) * p - b[k] * *next;
            }
            b.push(measure.iter().zip(&previous).map(|((_, w), p)| w * p * p).sum::<f64>().sqrt());
            previous.iter_mut().for_each(|next| *next /= b[k + 1]);
            std::mem::swap(&mut previous, &mut current);
        }
        Self { a, b }
    }

    fn polynomials(&self, t: f64) -> Vec<f64> {
        let mut p = Vec::with_capacity(self.a.len());
        p.push(1.0);
        for k in 0..self.a.len() - 1 {
            p.push(((t - self.a[k]) * p[k] - self.b[k] * p[k.saturating_sub(1)]) / self.b[k + 1]);
        }
        p
    }

    /// Changes the last coefficients so that ±1 are nodes (Golub, 1973).
    fn close(&mut self) {
        let last = self.a.len() - 1;
        let [low, high] = [-1.0, 1.0].map(|t| {
            let p = self.polynomials(t);
            p[last - 1] / (self.b[last] * p[last])
        });
        let square = 2.0 / (high - low);
        (self.a[last], self.b[last]) = (1.0 - square * high, square.sqrt());
    }

    /// Nodes, ascending, each with its weight.
    pub fn rule(&self) -> Vec<(f64, f64)> {
        let entry = |i: usize, j: usize| match i.abs_diff(j) {
            0 => self.a[i],
            1 => self.b[i.max(j)],
            _ => 0.0,
        };
        let jacobi = DMatrix::from_fn(self.a.len(), self.a.len(), entry);
        let mut nodes: Vec<f64> = jacobi.symmetric_eigenvalues().iter().copied().collect();
        sort_by(&mut nodes, |t| *t);
        // Unlike the eigenvectors, this keeps the digits of a tiny weight.
        nodes
            .iter()
            .map(|t| (*t, 1.0 / self.polynomials(*t).iter().map(|p| p * p).sum::<f64>()))
            .collect()
    }
}

/// Fine enough to stand for any of the latent densities on a piece where it is smooth.
static LEGENDRE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    let b = (0..64).map(|k| f64::from(k) / f64::from(4 * k * k - 1).abs().sqrt()).collect();
    Recurrence { a: vec![0.0; 64], b }.rule()
});

/// A rule, with what it was made for.
type Remembered = ((Latent, [f64; 2], usize), Rc<GaussRule>);

thread_local! {
    /// A hash names each rule's only place, so the latest are kept and memory does not grow.
    static RULES: RefCell<Vec<Option<Remembered>>> = RefCell::new(vec![None; 512]);
}

impl GaussRule {
    /// Cells share sides, and moving a slider seldom changes the rules of the latent variables.
    pub fn shared(latent: Latent, ends: [f64; 2], order: usize) -> Rc<Self> {
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let words = [ends[0].to_bits(), ends[1].to_bits(), latent.density(0.3).to_bits()];
        let (hash, key) = (words.into_iter().fold(order as u64, mix), (latent, ends, order));
        RULES.with_borrow_mut(|rules| {
            let place = &mut rules[(hash >> 55) as usize];
            place.take_if(|(known, _)| *known != key);
            place.get_or_insert_with(|| (key, Self::new(latent, ends, order).into())).1.clone()
        })
    }

    fn new(latent: Latent, [low, high]: [f64; 2], order: usize) -> Self {
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        let place = |t: f64| if t < 0.0 { low + half * (1.0 + t) } else { high - half * (1.0 - t) };
        let pieces = match latent {
            Latent::Triangle(mode) if low < mode && mode < high => {
                vec![-1.0, (mode - middle) / half, 1.0]
            }
            _ => vec![-1.0, 1.0],
        };
        let mut measure = Vec::new();
        for ends in pieces.windows(2) {
            let width = ends[1] - ends[0];
            let nodes =
                LEGENDRE.iter().map(|(t, w)| (ends[0] + width * (t + 1.0) / 2.0, w * width * half));
            measure.extend(nodes.map(|(t, w)| (t, w * latent.density(place(t)))));
        }
        let mass: f64 = measure.iter().map(|(_, w)| w).sum();
        measure.iter_mut().for_each(|(_, w)| *w /= mass);

        let mut recurrence = Recurrence::of(&measure, order);
        if order >= LEAST_CLOSED {
            recurrence.close();
        }
        let rule = recurrence.rule();
        let nulls = |(t, _): &(f64, f64)| {
            let p = recurrence.polynomials(*t);
            std::array::from_fn(|k| if k + 1 < order { p[order - 1 - k] } else { 0.0 })
        };
        Self {
            nodes: rule.iter().map(|(t, _)| place(t.clamp(INSET - 1.0, 1.0 - INSET))).collect(),
            weights: rule.iter().map(|(_, w)| w * mass).collect(),
            nulls: rule.iter().map(nulls).collect(),
        }
    }

    /// How much wider the gaps are, where the mass is, than under a flat density. More can hide
    /// between the nodes, and the error is larger by as much.
    pub fn coarseness(&self) -> f64 {
        let largest =
            self.weights.iter().copied().fold(0.0, f64::max) / self.weights.iter().sum::<f64>();
        (largest * self.weights.len() as f64 / 1.6).max(1.0)
    }
}

/// The error of a rule, and the ratio by which the coefficients fall every two degrees.
///
/// The rule is exact to about twice the degree that its nodes can show, so a steady fall is carried
/// on for part of that way. Coefficients go in pairs, since symmetry can silence every other one.
pub fn error(coefficients: [f64; NULLS], order: usize) -> (f64, f64) {
    let [top, next, third] = [0, 2, 4].map(|k| length(coefficients[k], coefficients[k + 1]));
    let fall = (top / next).max(next / third);
    let error = match order {
        ..LEAST_CLOSED => 2.0 * top.max(next * fall.min(1.0)),
        _ if fall < 1.0 => 2.0 * fall * next * (fall / 0.45).min(1.0).powi(order as i32 / 4),
        _ => 2.0 * top.max(next).max(third),
    };
    (error, fall)
}

/// Quicker than `hypot`, for sizes.
fn length(a: f64, b: f64) -> f64 {
    let (large, small) = if a < b { (b, a) } else { (a, b) };
    if small > 0.0 {
        large * (1.0 + (small / large) * (small / large)).sqrt()
    } else {
        large + small
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moment(rule: &GaussRule, power: i32) -> f64 {
        rule.nodes.iter().zip(&rule.weights).map(|(x, w)| w * x.powi(power)).sum()
    }

    #[test]
    fn rules_are_exact_for_polynomials() {
        for order in [3, 7, 8, 13, 24] {
            let degree = 2 * order as i32 - 4;
            let flat = GaussRule::new(Latent::Flat, [0.0, 1.0], order);
            assert!((moment(&flat, degree) * f64::from(degree + 1) - 1.0).abs() < 1e-9);
            let peak = GaussRule::new(Latent::Triangle(0.25), [0.0, 1.0], order);
            assert!((moment(&peak, 1) - 1.25 / 3.0).abs() < 1e-11);
            let bell = GaussRule::new(Latent::STANDARD, [-8.0, 8.0], order);
            assert!((moment(&bell, 4) - 3.0).abs() < 1e-9);
        }
    }
}
