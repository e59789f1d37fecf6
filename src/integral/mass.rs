//! The prior mass of the region where a design is singular or undefined.
//!
//! Plain Sobol points measure a large region. For a small one, half of the points are drawn at all
//! distances from the witnesses that showed it, and weighted back.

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
    let (mut nodes, care) = (space.nodes(), Care { allowed: 1e-2, trust_flaws: true });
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
    let uniforms: Vec<Vec<f64>> = scrambled_sobol(POINTS, integrand.space.axes.len(), 1).collect();
    let mut hits = |points: &[Vec<f64>]| {
        let scores: Vec<Vec<f64>> =
            points.iter().map(|p| p.iter().copied().map(normal::quantile).collect()).collect();
        flagged(integrand, design, status, &scores)
    };
    let plain = hits(&uniforms);
    let count = plain.iter().filter(|hit| **hit).count();
    if count > POINTS / 10 {
        return count as f64 / POINTS as f64;
    }

    let focus = |witness: &Vec<f64>| {
        let (witness, axes) = critical_axes(integrand, design, status, witness);
        axes.into_iter().map(|axis| Focus::new(axis, normal::cdf(witness[axis]))).collect()
    };
    let foci: Vec<Vec<Focus>> = witnesses.iter().map(focus).collect();
    let (each, mut focused) = (2 * POINTS / foci.len(), Vec::new());
    for (seed, axes) in foci.iter().enumerate() {
        focused.extend(scrambled_sobol(each, uniforms[0].len(), 2 + seed as u32).map(
            |mut point| {
                axes.iter().for_each(|focus| point[focus.axis] = focus.draw(point[focus.axis]));
                point
            },
        ));
    }
    let scores: Vec<Vec<f64>> =
        focused.iter().map(|p| p.iter().copied().map(normal::quantile).collect()).collect();
    let near = flagged(integrand, design, status, &scores);
    let expected_points = |point: &Vec<f64>| {
        let density = |axes: &Vec<Focus>| {
            axes.iter().map(|focus| focus.density(point[focus.axis])).product::<f64>()
        };
        POINTS as f64 + each as f64 * foci.iter().map(density).sum::<f64>()
    };
    let all = uniforms.iter().zip(plain).chain(focused.iter().zip(near));
    all.filter(|(_, hit)| *hit)
        .map(|(point, _)| 1.0 / expected_points(point))
        .sum::<f64>()
        .clamp(1e-15, 1.0)
}

/// A distribution on [0, 1] with density proportional to 1/(distance from `at` + `floor`).
struct Focus {
    axis: usize,
    at: f64,
    floor: f64,
    /// The unnormalised masses below and above `at`.
    masses: [f64; 2],
}

impl Focus {
    fn new(axis: usize, at: f64) -> Self {
        let floor = (1e-3 * at.min(1.0 - at)).clamp(NEAREST, 1e-6);
        Self { axis, at, floor, masses: [at, 1.0 - at].map(|room| (room / floor).ln_1p()) }
    }

    fn draw(&self, p: f64) -> f64 {
        let signed = p * (self.masses[0] + self.masses[1]) - self.masses[0];
        (self.at + (self.floor * signed.abs().exp_m1()).copysign(signed)).clamp(1e-16, 1.0 - 1e-16)
    }

    fn density(&self, p: f64) -> f64 {
        1.0 / (((p - self.at).abs() + self.floor) * (self.masses[0] + self.masses[1]))
    }
}
