//! Gamma and beta quantiles from a table, which is quick and holds far into both tails.
//!
//! The logarithm of a gamma variable and the logit of a beta variable have smooth, log-concave
//! densities. Integrating one gives its normal score at a few hundred knots, between which a
//! quintic is right to about ten digits.

use std::{cell::RefCell, collections::VecDeque, sync::Arc};

use crate::{number::normal, scenario::limits};

#[derive(Clone, Debug, PartialEq)]
pub struct Tabulated(Vec<Knot>);

/// A value `y` at the score `z`, with dy/dz and d²y/dz².
#[derive(Clone, Copy, Debug, PartialEq)]
struct Knot {
    z: f64,
    y: [f64; 3],
}

/// The five-point Gauss–Legendre rule on [0, 1].
const RULE: [(f64, f64); 5] = [
    (0.046_910_077_030_668, 0.118_463_442_528_094_54),
    (0.230_765_344_947_158_45, 0.239_314_335_249_683_24),
    (0.5, 0.284_444_444_444_444_44),
    (0.769_234_655_052_841_5, 0.239_314_335_249_683_24),
    (0.953_089_922_969_332, 0.118_463_442_528_094_54),
];

/// A table, with a beta's two shapes or a gamma's one and 0.
type Remembered = ([f64; 2], Arc<Tabulated>);

thread_local! {
    /// The latest made, since most edits and most sliders leave a shape alone.
    static TABLES: RefCell<VecDeque<Remembered>> = RefCell::default();
}

fn remembered(shapes: [f64; 2], make: &dyn Fn() -> Tabulated) -> Arc<Tabulated> {
    TABLES.with_borrow_mut(|tables| {
        if let Some((_, table)) = tables.iter().find(|(known, _)| *known == shapes) {
            return table.clone();
        }
        tables.truncate(limits::PARAMETERS.most);
        tables.push_front((shapes, make().into()));
        tables[0].1.clone()
    })
}

impl Tabulated {
    /// ln(X/shape), for X of rate 1.
    pub fn gamma(shape: f64) -> Arc<Self> {
        let ln_density = |y| {
            let growth = libm::expm1(y);
            [shape * (y - growth), -shape * growth, -shape * (growth + 1.0)]
        };
        remembered([shape, 0.0], &|| Self::new(0.0, &ln_density))
    }

    /// logit X
    pub fn beta(alpha: f64, beta: f64) -> Arc<Self> {
        let ln_density = |y: f64| {
            let odds = libm::exp(-y.abs());
            let (small, large, shared) =
                (odds / (1.0 + odds), 1.0 / (1.0 + odds), libm::log1p(odds));
            let (x, rest) = if y < 0.0 { (small, large) } else { (large, small) };
            let ln_density = alpha * (y.min(0.0) - shared) - beta * (y.max(0.0) + shared);
            [ln_density, alpha * rest - beta * x, -(alpha + beta) * x * rest]
        };
        remembered([alpha, beta], &|| Self::new(libm::log(alpha / beta), &ln_density))
    }

    /// `ln_density` gives the log density, up to a constant, and its first two derivatives.
    fn new(mode: f64, ln_density: &dyn Fn(f64) -> [f64; 3]) -> Self {
        let peak = ln_density(mode)[0];
        let march = |direction: f64| {
            std::iter::successors(Some(mode), move |&y| {
                let [level, slope, curvature] = ln_density(y);
                let fall = (peak - level).max(0.0);
                let by_slope = (0.06 * (1.0 + 2.0 * fall).sqrt()).min(1.5) / slope.abs();
                let by_distance = 0.05 + 0.04 * y.abs().min((y - mode).abs());
                let step = by_slope.min(0.08 * (1.0 + fall).sqrt() / curvature.abs().sqrt());
                (fall < 330.0).then_some(y + direction * step.min(by_distance))
            })
        };
        let mut ys: Vec<f64> = march(-1.0).collect();
        ys.reverse();
        ys.extend(march(1.0).skip(1));

        let density = |y| libm::exp(ln_density(y)[0] - peak);
        let panel = |ends: &[f64]| {
            let width = ends[1] - ends[0];
            RULE.iter().map(|(x, w)| w * width * density(ends[0] + x * width)).sum::<f64>()
        };
        let panels: Vec<f64> = ys.windows(2).map(panel).collect();
        let running = |sum: &mut f64, mass: &f64| {
            *sum += mass;
            Some(*sum)
        };
        let mut above: Vec<f64> = panels.iter().rev().scan(0.0, running).collect();
        let total = above.pop().expect("there are many panels");
        let knots = (ys[1..].iter().zip(panels.iter().scan(0.0, running)).zip(above.iter().rev()))
            .map(|((&y, below), above)| {
                let z = normal::score(below / total, above / total);
                let slope = normal::density(z) * total / density(y);
                Knot { z, y: [y, slope, -slope * (z + slope * ln_density(y)[1])] }
            })
            // The outermost scores lack the mass beyond the table.
            .filter(|knot| knot.z.abs() < 24.0);
        Self(knots.collect())
    }

    pub fn at_score(&self, z: f64) -> f64 {
        let i = self.0.partition_point(|knot| knot.z < z).clamp(1, self.0.len() - 1);
        let (left, right) = (self.0[i - 1], self.0[i]);
        let width = right.z - left.z;
        let t = ((z - left.z) / width).clamp(0.0, 1.0);
        // Hermite's quintic is a sum of two mirrored halves.
        let half = |[y, slope, curvature]: [f64; 3], t: f64, width: f64| {
            let (reach, rest) = (t * width, 1.0 - t);
            let near = y * (1.0 + 3.0 * t + 6.0 * t * t) + slope * reach * (1.0 + 3.0 * t);
            rest * rest * rest * (near + 0.5 * curvature * reach * reach)
        };
        half(left.y, t, width) + half(right.y, 1.0 - t, -width)
    }
}
