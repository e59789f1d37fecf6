//! Tails that are heavy only where several parameters are extreme together, as that of
//! exp(rate × time) is. A line along one axis misses them.

use super::walker::{Walker, sides};
use crate::{number::column::dot, prior::Axis};

/// The normal scores of the corners that are tried. Arithmetic may fail at the further ones.
const CORNERS: [f64; 4] = [2.5, 3.5, 5.0, 8.0];

/// An axis with no tail on a corner's side stays at this score, so that it has mass to spare.
const EDGE: f64 = 2.0;

/// A signal that is this many times its usual size at some corner may outgrow the tail.
const SUSPECT: f64 = 1e4;

/// An axis with less than this share of a direction plays no part in it.
const LEAST_SHARE: f64 = 0.1;

/// The most corners that are looked into.
const MOST: usize = 4;

#[derive(Default)]
pub struct Ray {
    pub from: Vec<f64>,
    pub direction: Vec<f64>,
}

/// The rays along which the designs' signals grow fastest, if they grow fast at all.
pub fn rays(walker: &mut Walker) -> Vec<Ray> {
    let tails: Vec<[bool; 2]> = walker.integrand.space.axes.iter().map(Axis::tails).collect();
    if tails.len() < 2 || !tails.as_flattened().contains(&true) {
        return Vec::new();
    }
    let corner = |sides: &Vec<usize>| {
        let sign =
            |(side, tails): (&usize, &[bool; 2])| ([-1.0, 1.0][*side], f64::from(tails[*side]));
        let signs = sides.iter().zip(&tails).map(sign);
        let (from, direction) =
            signs.map(|(sign, tail)| (sign * EDGE * (1.0 - tail), sign * tail)).unzip();
        Ray { from, direction }
    };
    let corners: Vec<Ray> = sides(tails.len(), 5).iter().map(corner).collect();
    let points: Vec<_> = corners.iter().flat_map(|ray| CORNERS.map(|z| ray.at(z))).collect();
    walker.glance(&points);

    let mut suspects: Vec<(usize, [usize; 2])> = Vec::new();
    for (design, record) in walker.integrand.records.iter().enumerate() {
        let usual = [walker.integrand.evaluator.problem.criterion.scale(record.reference), 1.0];
        for (signal, usual) in usual.into_iter().enumerate() {
            let sizes = (0..points.len())
                .filter_map(|lane| Some((lane, walker.sizes(design, lane)?[signal])));
            if let Some((lane, size)) = sizes.max_by(|a, b| a.1.total_cmp(&b.1))
                && size > SUSPECT * usual
                && suspects.iter().all(|(known, _)| known / CORNERS.len() != lane / CORNERS.len())
            {
                suspects.push((lane, [design, signal]));
            }
        }
    }
    let mut rays = Vec::new();
    for (lane, of) in suspects.into_iter().take(MOST) {
        let corner = &corners[lane / CORNERS.len()];
        let distance =
            CORNERS[lane % CORNERS.len()] * dot(&corner.direction, &corner.direction).sqrt();
        if let Some(ray) = corner.steepest(walker, of, distance) {
            // The rules reach furthest into the corner between the axes that matter.
            let signs =
                ray.direction.iter().map(|x| if x.abs() < LEAST_SHARE { 0.0 } else { x.signum() });
            let diagonal = unit(signs.collect()).filter(|it| dot(it, &ray.direction) < 0.999);
            rays.extend(diagonal.map(|direction| Ray { from: ray.from.clone(), direction }));
            rays.push(ray);
        }
    }
    rays
}

impl Ray {
    /// The line along an axis through a point, on which distance is that axis's score.
    pub fn along(axis: usize, mut from: Vec<f64>) -> Self {
        let mut direction = vec![0.0; from.len()];
        (from[axis], direction[axis]) = (0.0, 1.0);
        Self { from, direction }
    }

    pub fn at(&self, distance: f64) -> Vec<f64> {
        self.from.iter().zip(&self.direction).map(|(z, slope)| z + distance * slope).collect()
    }

    /// Hasofer and Lind's iteration, within this ray's corner: on a sphere, a signal is largest where
    /// its gradient points outwards.
    fn steepest(
        &self,
        walker: &mut Walker,
        [design, signal]: [usize; 2],
        distance: f64,
    ) -> Option<Self> {
        let mut ray = Self { from: self.from.clone(), direction: unit(self.direction.clone())? };
        for _ in 0..3 {
            let mut points = vec![ray.at(distance); self.direction.len() + 1];
            self.direction
                .iter()
                .enumerate()
                .for_each(|(axis, sign)| points[axis][axis] += 0.01 * sign);
            walker.glance(&points);
            let size = |lane: usize| Some(walker.sizes(design, lane)?[signal]);
            let slope = |(axis, sign): (usize, &f64)| {
                Some(sign * libm::log(size(axis)? / size(points.len() - 1)?).max(0.0))
            };
            let gradient = self.direction.iter().enumerate().map(slope).collect::<Option<_>>();
            let Some(direction) = gradient.and_then(unit) else { break };
            ray.direction = direction;
        }
        Some(ray)
    }
}

fn unit(vector: Vec<f64>) -> Option<Vec<f64>> {
    let length = dot(&vector, &vector).sqrt();
    length.is_normal().then(|| vector.iter().map(|x| x / length).collect())
}
