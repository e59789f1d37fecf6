//! The prior mass of the region where a design is singular or undefined.
//!
//! Plain Sobol points measure a large region. A small one takes importance sampling around the
//! witnesses that showed it: first at all distances, then at the distances where it was found.

use super::{Care, Integrand, Status, evaluator::Treatment, scrambled_sobol};
use crate::number::{column::BLOCK, normal};

const POINTS: usize = 2048;

/// The scale, in probability, below which points are drawn no closer to a witness.
const NEAREST: f64 = 1e-10;

/// Whether the design has this status at each point.
pub fn flagged(
    integrand: &mut Integrand,
    design: usize,
    status: Status,
    points: &[Vec<f64>],
) -> Vec<bool> {
    let Integrand { evaluator, space, .. } = integrand;
    let (mut nodes, care) = (space.nodes(), Care::glance());
    let treatment =
        Treatment { information_only: status == Status::Undefined, ..Treatment::default() };
    let block = |points: &[Vec<f64>]| {
        space.place(&mut nodes, points);
        let values = evaluator.evaluate(design, space, &nodes, &treatment, care);
        values.status[..points.len()].iter().map(|found| *found == status).collect::<Vec<_>>()
    };
    points.chunks(BLOCK).flat_map(block).collect()
}

/// Moves a witness to the centre along every axis where that keeps the flaw. Gives the moved
/// witness and the other axes, which are the ones to blame.
pub fn critical_axes(
    integrand: &mut Integrand,
    design: usize,
    status: Status,
    witness: &[f64],
) -> (Vec<f64>, Vec<usize>) {
    let (centre, mut witness) = (integrand.space.centre(), witness.to_vec());
    let mut critical = Vec::new();
    for axis in 0..witness.len() {
        let at = |z: f64| [&witness[..axis], &[z], &witness[axis + 1..]].concat();
        match flagged(integrand, design, status, &[at(centre[axis])])[0] {
            true => witness[axis] = centre[axis],
            false => critical.push(axis),
        }
    }
    (witness, critical)
}

pub fn troubled_mass(
    integrand: &mut Integrand,
    design: usize,
    status: Status,
    witnesses: &[Vec<f64>],
) -> f64 {
    let dimension = integrand.space.axes.len();
    let hits = |integrand: &mut Integrand, points: Vec<Vec<f64>>| -> Vec<Vec<f64>> {
        let scores: Vec<Vec<f64>> =
            points.iter().map(|p| p.iter().copied().map(normal::quantile).collect()).collect();
        let flags = flagged(integrand, design, status, &scores);
        points.into_iter().zip(flags).filter_map(|(point, hit)| hit.then_some(point)).collect()
    };
    let plain = hits(integrand, scrambled_sobol(POINTS, dimension, 1).collect());
    if plain.len() > POINTS / 10 {
        return plain.len() as f64 / POINTS as f64;
    }

    let foci = witnesses.iter().map(|witness| {
        let (witness, axes) = critical_axes(integrand, design, status, witness);
        axes.into_iter().map(|axis| Focus::wide(axis, normal::cdf(witness[axis]))).collect()
    });
    let mut foci: Vec<Vec<Focus>> = foci.collect();
    let most_axes = foci.iter().map(Vec::len).max().unwrap_or(0);
    let (each, mut mass) = (POINTS * (1 + most_axes.min(7)) / foci.len(), 0.0);
    for pass in 0..if most_axes > 1 { 3 } else { 1 } {
        let near = foci.iter().enumerate().map(|(index, axes)| {
            let points = scrambled_sobol(each, dimension, 2 + (pass * foci.len() + index) as u32)
                .map(|mut point| {
                    axes.iter().for_each(|focus| point[focus.axis] = focus.draw(point[focus.axis]));
                    point
                });
            hits(integrand, points.collect())
        });
        let near: Vec<Vec<Vec<f64>>> = near.collect();
        let weight = |point: &Vec<f64>| {
            let density = |axes: &Vec<Focus>| {
                axes.iter().map(|focus| focus.density(point[focus.axis])).product::<f64>()
            };
            1.0 / (POINTS as f64 + each as f64 * foci.iter().map(density).sum::<f64>())
        };
        mass = near.iter().flatten().chain(&plain).map(weight).sum();
        let narrowed = |(axes, hits): (&Vec<Focus>, &Vec<Vec<f64>>)| {
            let total: f64 = hits.iter().map(weight).sum();
            let reach = |focus: &Focus| {
                hits.iter().map(|hit| weight(hit) * (hit[focus.axis] - focus.at).abs()).sum::<f64>()
                    / total
            };
            axes.iter()
                .map(|focus| if hits.is_empty() { *focus } else { focus.narrowed(reach(focus)) })
                .collect()
        };
        foci = foci.iter().zip(&near).map(narrowed).collect();
    }
    mass.clamp(1e-15, 1.0)
}

/// A distribution on [0, 1] with density proportional to (`reach` + the distance from `at`)^−`power`.
#[derive(Clone, Copy)]
struct Focus {
    axis: usize,
    at: f64,
    reach: f64,
    power: f64,
}

impl Focus {
    /// Nearly as likely to fall at any order of magnitude of distance.
    fn wide(axis: usize, at: f64) -> Self {
        Self { axis, at, reach: (1e-3 * at.min(1.0 - at)).clamp(NEAREST, 1e-6), power: 0.99 }
    }

    fn narrowed(self, typical_distance: f64) -> Self {
        Self { reach: 3.0 * typical_distance.max(NEAREST), power: 4.0, ..self }
    }

    /// The unnormalised masses below and above `at`.
    fn masses(&self) -> [f64; 2] {
        [self.at, 1.0 - self.at].map(|room| {
            ((1.0 + room / self.reach).powf(1.0 - self.power) - 1.0) / (1.0 - self.power)
        })
    }

    fn draw(&self, p: f64) -> f64 {
        let [below, above] = self.masses();
        let signed = p * (below + above) - below;
        let distance = self.reach
            * ((1.0 + signed.abs() * (1.0 - self.power)).powf(1.0 / (1.0 - self.power)) - 1.0);
        (self.at + distance.copysign(signed)).clamp(1e-16, 1.0 - 1e-16)
    }

    fn density(&self, p: f64) -> f64 {
        let [below, above] = self.masses();
        (1.0 + (p - self.at).abs() / self.reach).powf(-self.power) / (self.reach * (below + above))
    }
}
