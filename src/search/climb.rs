//! Limited-memory BFGS on the face of the constraints that bind, with steps projected back.

use std::collections::VecDeque;

use crate::number::column::dot;

const MEMORY: usize = 24;

/// The furthest that one step moves a variable, in its own unit.
const LONGEST_STEP: f64 = 0.5;

pub trait Landscape {
    /// Per variable, a move over which the height has a curvature of about 1; 0 if it is fixed.
    fn units(&self) -> &[f64];

    /// Whether there is work left for a step, after this many.
    fn allows(&self, steps: usize) -> bool;

    /// The height and its gradient.
    async fn at(&mut self, z: &[f64]) -> (f64, Vec<f64>);

    /// Moves `z` to the nearest feasible point. False if none is found.
    fn project(&self, z: &mut [f64]) -> bool;

    /// The constraints that both points touch.
    fn face(&self, z: &[f64], other: &[f64]) -> Face;
}

/// The directions along a set of constraints, in the variables' units.
#[derive(Default)]
pub struct Face {
    /// The variables that are at a bound.
    pub held: Vec<usize>,
    /// Orthonormal, each over a run of variables that starts at its index.
    normals: Vec<(usize, Vec<f64>)>,
}

impl Face {
    /// Normals must be added after the bounds, in order of their variables.
    pub fn add_normal(&mut self, mut first: usize, mut normal: Vec<f64>) {
        let length = dot(&normal, &normal).sqrt();
        let overlaps = |(start, other): &&(usize, Vec<f64>)| start + other.len() > first;
        let earlier: Vec<_> = self.normals.iter().rev().take_while(overlaps).collect();
        if let Some(start) = earlier.iter().map(|(start, _)| *start).min() {
            normal.splice(0..0, vec![0.0; first - start]);
            first = start;
        }
        for held in self
            .held
            .iter()
            .filter(|held| (first..first + normal.len()).contains(held))
            .collect::<Vec<_>>()
        {
            normal[held - first] = 0.0;
        }
        earlier.iter().for_each(|(start, other)| remove(other, &mut normal[start - first..]));
        let left = dot(&normal, &normal).sqrt();
        if left > 1e-8 * length {
            self.normals.push((first, normal.iter().map(|x| x / left).collect()));
        }
    }

    fn flatten(&self, v: &mut [f64]) {
        self.held.iter().for_each(|held| v[*held] = 0.0);
        self.normals.iter().for_each(|(first, normal)| remove(normal, &mut v[*first..]));
    }
}

fn remove(unit: &[f64], v: &mut [f64]) {
    add(-dot(unit, v), unit, v);
}

fn add(factor: f64, x: &[f64], sum: &mut [f64]) {
    sum.iter_mut().zip(x).for_each(|(sum, x)| *sum += factor * x);
}

/// A step, and the fall in the gradient along it.
struct Secant {
    step: Vec<f64>,
    fall: Vec<f64>,
    curvature: f64,
}

impl Secant {
    fn on(face: &Face, mut step: Vec<f64>, mut fall: Vec<f64>) -> Option<Self> {
        face.flatten(&mut step);
        face.flatten(&mut fall);
        let curvature = dot(&step, &fall);
        let is_concave = curvature > 1e-10 * (dot(&step, &step) * dot(&fall, &fall)).sqrt();
        is_concave.then_some(Self { step, fall, curvature })
    }
}

/// Climbs from a feasible `z` until the squared slope is below `tolerance`, and returns the height.
pub async fn climb(landscape: &mut impl Landscape, z: &mut Vec<f64>, tolerance: f64) -> f64 {
    let units = landscape.units().to_vec();
    let in_units = |gradient: Vec<f64>| {
        gradient.iter().zip(&units).map(|(g, unit)| g * unit).collect::<Vec<_>>()
    };
    let (mut height, gradient) = landscape.at(z).await;
    let (mut gradient, mut secants) = (in_units(gradient), VecDeque::<Secant>::new());
    let (mut last, mut bound, mut reach): (Option<(Vec<f64>, Vec<f64>)>, _, _) =
        (None, (Vec::new(), 0), 1.0);
    for steps in 0.. {
        if !height.is_finite() || !landscape.allows(steps) {
            break;
        }
        // What binds is what a short step uphill still touches.
        let mut probe = moved(z, &gradient, &units, 1e-4 / largest(&gradient));
        landscape.project(&mut probe);
        let (face, mut slope) = (landscape.face(z, &probe), gradient.clone());
        face.flatten(&mut slope);
        if dot(&slope, &slope) <= tolerance {
            break;
        }
        if (&face.held, face.normals.len()) != (&bound.0, bound.1) {
            secants = secants
                .into_iter()
                .filter_map(|old| Secant::on(&face, old.step, old.fall))
                .collect();
            bound = (face.held.clone(), face.normals.len());
        }
        if let Some((step, mut fall)) = last.take() {
            add(-1.0, &slope, &mut fall);
            match Secant::on(&face, step, fall) {
                Some(secant) => {
                    reach = secant.curvature / dot(&secant.fall, &secant.fall);
                    secants.push_front(secant);
                    secants.truncate(MEMORY);
                }
                None => (reach, secants) = (3.0 * reach, VecDeque::new()),
            }
        }
        let mut direction = newton_direction(&slope, &secants, reach);
        face.flatten(&mut direction);

        let (mut length, mut found) = ((LONGEST_STEP / largest(&direction)).min(1.0), None);
        let (rate, noise) = (dot(&slope, &direction), 4.0 * f64::EPSILON * (1.0 + height.abs()));
        for _ in 0..25 {
            if length * rate <= noise {
                break;
            }
            let mut trial = moved(z, &direction, &units, length);
            let (reached, gradient) = match landscape.project(&mut trial) {
                true => landscape.at(&trial).await,
                false => (f64::NEG_INFINITY, Vec::new()),
            };
            if reached > height {
                found = Some((trial, reached, gradient));
                break;
            }
            // The top of the parabola through what is known.
            length *= (0.5 * length * rate / (length * rate + height - reached)).clamp(0.1, 0.5);
        }
        match found {
            Some((trial, reached, new_gradient)) => {
                let step = (0..z.len())
                    .map(|i| if units[i] > 0.0 { (trial[i] - z[i]) / units[i] } else { 0.0 });
                last = Some((step.collect(), slope));
                (*z, height, gradient) = (trial, reached, in_units(new_gradient));
            }
            None if secants.is_empty() => break,
            None => secants.clear(),
        }
    }
    height
}

/// The two-loop recursion, with the newest secant first.
fn newton_direction(slope: &[f64], secants: &VecDeque<Secant>, reach: f64) -> Vec<f64> {
    let (mut direction, mut shares) = (slope.to_vec(), Vec::with_capacity(secants.len()));
    for secant in secants {
        let share = dot(&secant.step, &direction) / secant.curvature;
        add(-share, &secant.fall, &mut direction);
        shares.push(share);
    }
    direction.iter_mut().for_each(|x| *x *= reach);
    for (secant, share) in secants.iter().zip(shares).rev() {
        add(share - dot(&secant.fall, &direction) / secant.curvature, &secant.step, &mut direction);
    }
    direction
}

fn moved(z: &[f64], direction: &[f64], units: &[f64], length: f64) -> Vec<f64> {
    z.iter().zip(direction).zip(units).map(|((z, d), unit)| z + length * d * unit).collect()
}

fn largest(v: &[f64]) -> f64 {
    v.iter().fold(1e-300, |top, x| top.max(x.abs()))
}
