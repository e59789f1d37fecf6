//! Which ends of which priors make up an average, or hold its trouble.

use super::Change;
use crate::{
    analysis::{sample, scoring::Scoring},
    integral::scrambled_sobol,
    number::{column::BLOCK, normal, sort_by},
    prior::{Axis, TAIL},
    scenario::{Prior, Scenario},
};

/// How many points are looked at, and how many of those that weigh most are taken to show the way.
const POINTS: usize = 512;
const HEAVIEST: usize = 6;

/// An axis is to blame if those points lie at least this share as far out on it as on any other.
const BLAME: f64 = 0.4;

/// Takes `mass` off the ends of the priors that weigh most in a design's expected utility.
pub fn trim_tails(
    scenario: &Scenario,
    scoring: &mut Scoring,
    design: usize,
    mass: f64,
) -> Vec<Change> {
    let integrand = &mut scoring.integrator.integrand;
    let (space, reference) = (integrand.space.clone(), integrand.records[design].reference);
    // Points all over the prior but its centre, and as far out as is not remote.
    let outwards = |shares: Vec<f64>| {
        let point: Vec<f64> = shares[1..].iter().map(|p| normal::quantile(*p)).collect();
        let distance = TAIL * (0.5 + 0.5 * shares[0]);
        let stretch = distance / point.iter().map(|z| z * z).sum::<f64>().sqrt();
        (point.iter().map(|z| z * stretch).collect(), normal::density(distance))
    };
    let (points, densities): (Vec<Vec<f64>>, Vec<f64>) =
        scrambled_sobol(POINTS, 1 + space.axes.len(), 0).map(outwards).unzip();
    let (mut nodes, mut utilities) = (space.nodes(), Vec::new());
    for block in points.chunks(BLOCK) {
        space.place(&mut nodes, block);
        utilities.extend(sample::utility(integrand, design, &space, &nodes, true));
    }
    // A flaw counts as the greatest departure, so the likeliest flawed points come first.
    let share = |k: &usize| densities[*k] * (utilities[*k] - reference).abs().min(1e300);
    let mut heaviest: Vec<usize> = (0..POINTS).collect();
    sort_by(&mut heaviest, |k| -share(k));
    let leaning = |axis: usize| heaviest[..HEAVIEST].iter().map(|k| points[*k][axis]).sum::<f64>();
    let furthest = (0..space.axes.len()).map(|axis| leaning(axis).abs()).fold(0.0, f64::max);
    let trim = |(index, axis): (usize, &Axis)| {
        let Axis::Continuous { parameter, prior, .. } = axis else { return None };
        // Bounds would stretch a beta prior, and not truncate it.
        let is_beta = matches!(scenario.parameters[*parameter].prior, Prior::Beta { .. });
        let change =
            Change::trim(scenario, *parameter, prior, usize::from(leaning(index) > 0.0), mass);
        change.filter(|_| !is_beta && leaning(index).abs() >= BLAME * furthest)
    };
    space.axes.iter().enumerate().filter_map(trim).collect()
}
