//! A look at the parts of the prior that a rule's nodes may miss: edges, corners, tails and poles.
//!
//! It walks a line along each axis. Flaws go to the integrand's records; what is kept here is which
//! expectations do not exist, and how much of an integral may lie beyond the nodes.

use super::{Combination, Integrand, walker::Walker};
use crate::{
    analysis::Rule,
    number::{column::BLOCK, normal, sort_by},
    prior::{Axis, Continuous, TAIL},
};
/// Why an expectation does not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    pub parameter: usize,
    /// The value near which the integrand is unbounded; infinite for a tail.
    pub near: f64,
    /// For a tail, the signals where it was last seen, times the density there. If they are tiny
    /// beside the integral, the tail was only climbing from nothing towards a distant peak.
    pub last_seen: Option<Vec<f64>>,
}

pub struct Survey {
    /// Per design: of its utility, and of its information.
    pub divergences: Vec<[Vec<Divergence>; 2]>,
    /// Per axis, whether each tail is free of trouble past the 1e-9 quantile.
    pub open_tails: Vec<[bool; 2]>,
    /// The halves of the lines through the centre, outwards, as distances with signals.
    rays: Vec<Vec<(f64, Vec<f64>)>>,
    /// Where a prior has mass closer to an edge than f64 can tell: that mass, and how the signals
    /// change on the way there.
    edges: Vec<(f64, Vec<f64>)>,
}

impl Survey {
    pub fn new(integrand: &mut Integrand, rule: Rule) -> Self {
        let space = integrand.space.clone();
        let mut survey = Self {
            divergences: vec![Default::default(); integrand.records.len()],
            open_tails: vec![[true; 2]; space.axes.len()],
            rays: Vec::new(),
            edges: Vec::new(),
        };
        if rule == Rule::ExactSum {
            return survey;
        }
        let mut walker =
            Walker { nodes: space.nodes(), integrand, through: space.centre(), axis: 0 };
        // A pole may belong to only some of a discrete prior's atoms.
        let stretches = if space.combinations() > 1 { &[1.0, -4.0, 5.0][..] } else { &[1.0] };
        for (axis, stretch) in
            (0..space.axes.len()).flat_map(|axis| stretches.iter().map(move |s| (axis, *s)))
        {
            (walker.axis, walker.through) =
                (axis, space.centre().iter().map(|z| z * stretch).collect());
            match &space.axes[axis] {
                Axis::Continuous { parameter, prior, .. } => {
                    survey.walk(&mut walker, *parameter, prior, stretch == 1.0)
                }
                Axis::Atoms(atoms) if rule != Rule::Quadrature && stretch == 1.0 => {
                    let scores: Vec<f64> = (0..atoms.shares.len())
                        .map(|atom| normal::quantile(atoms.middle(atom)))
                        .collect();
                    scores.chunks(BLOCK).for_each(|scores| walker.visit(scores, true));
                }
                Axis::Atoms(_) => {}
            }
        }
        if rule != Rule::Quadrature && space.axes.len() > 1 {
            walker.corners();
        }
        survey
    }

    fn walk(
        &mut self,
        walker: &mut Walker,
        parameter: usize,
        prior: &Continuous,
        is_central: bool,
    ) {
        let tails = walker.integrand.space.axes[walker.axis]
            .latent()
            .map_or([false; 2], |latent| latent.tails());
        let scores = stations(prior, tails);
        let is_remote = |z: f64| tails[usize::from(z > 0.0)] && z.abs() > TAIL;
        let line = walker.line(&scores, is_remote);

        let middle = scores.partition_point(|z| *z < 0.0);
        let halves: [Vec<usize>; 2] =
            [(0..middle).rev().collect(), (middle..scores.len()).collect()];
        for design in 0..self.divergences.len() {
            let mut remote_sides = [0, 1].map(|side| {
                halves[side]
                    .iter()
                    .any(|&k| is_remote(scores[k]) && line.sizes[k][design].is_none())
                    && walker.is_invalid(
                        design,
                        &halves[side].iter().map(|&k| scores[k]).collect::<Vec<_>>(),
                    )
            });
            for signal in 0..2 {
                let sizes: Vec<Option<f64>> =
                    line.sizes.iter().map(|sizes| Some(sizes[design]?[signal])).collect();
                let mut found =
                    |z: f64, near: f64, is_remote: bool, last_seen: Option<Vec<f64>>| {
                        match is_remote {
                            true => remote_sides[usize::from(z > 0.0)] = true,
                            false => self.divergences[design][signal].push(Divergence {
                                parameter,
                                near,
                                last_seen,
                            }),
                        }
                    };
                for side in 0..2 {
                    if let Some(is_slight) =
                        diverges(halves[side].iter().map(|&k| (scores[k].abs(), sizes[k])))
                    {
                        let end = halves[side].iter().take_while(|k| sizes[**k].is_some()).last();
                        let weighted = |k: &usize| {
                            line.signals[*k]
                                .iter()
                                .map(|x| x * normal::density(scores[*k]))
                                .collect()
                        };
                        found(
                            [-1.0, 1.0][side],
                            prior.support[side],
                            is_slight && tails[side],
                            end.map(weighted),
                        );
                    }
                }
                for peak in peaks(&sizes) {
                    if let Some(z) =
                        walker.pole([scores[peak - 1], scores[peak + 1]], design, signal)
                    {
                        found(z, walker.theta(z)[parameter], is_remote(z), None);
                    }
                }
            }
            for side in (0..2).filter(|side| remote_sides[*side]) {
                self.open_tails[walker.axis][side] = false;
                walker.integrand.records[design].trouble.is_remote = true;
            }
        }
        if is_central {
            let ray = |(half, is_open): (&Vec<usize>, bool)| {
                let counted = half.iter().filter(|k| is_open || !is_remote(scores[**k]));
                counted
                    .map(|&k| (scores[k].abs(), line.signals[k].clone()))
                    .filter(|(_, it)| it.iter().all(|x| x.is_finite()))
                    .collect()
            };
            self.rays.extend(halves.iter().zip(self.open_tails[walker.axis]).map(ray));
            self.edges.extend((0..2).filter_map(|side| walker.edge(prior, side)));
        }
    }

    /// How much of an integral may lie in the tails that `count` draws are unlikely to reach.
    pub fn unseen(&self, of: &Combination, count: usize) -> f64 {
        let reach = -normal::quantile((1.0 / count as f64).min(0.25));
        let beyond = |ray: &Vec<(f64, Vec<f64>)>| {
            let steps = ray.windows(2).filter(|step| step[1].0 > reach);
            // By parts: each change in the signal counts for the mass that lies past it.
            let change = |step: &[(f64, Vec<f64>)]| (of.of(&step[1].1) - of.of(&step[0].1)).abs();
            steps
                .map(|step| change(step) * normal::cdf(-step[0].0.max(reach).midpoint(step[1].0)))
                .sum::<f64>()
        };
        self.rays.iter().map(beyond).sum()
    }

    /// How much of an integral may lie too close to an edge to be represented.
    pub fn unresolved(&self, of: &Combination) -> f64 {
        self.edges.iter().map(|(mass, change)| mass * of.of(change).abs()).sum()
    }
}

/// The normal scores at which a line is sampled, ascending.
fn stations(prior: &Continuous, tails: [bool; 2]) -> Vec<f64> {
    let outwards = |side: usize| {
        let near = (1..=14).map(|k| normal::quantile(0.5 + (f64::from(k) - 0.5) / 29.0));
        let further: Vec<f64> = match tails[side] {
            true => (0..16).map(|k| (2.25 + 0.25 * f64::from(k)).min(TAIL - 1e-3)).collect(),
            false => vec![2.2, 2.7, 3.3, 4.0, 5.5],
        };
        // Near an edge that is not at zero, f64 runs out of values by the 1e-12 quantile.
        let reaches_far =
            tails[side] && (prior.support[side] == 0.0 || prior.support[side].is_infinite());
        let far = (1..=if reaches_far { 12 } else { 2 }).map(|k| 6.0 + 0.5 * f64::from(k));
        near.chain(further).chain(far).map(move |z| [-z, z][side])
    };
    let mut scores: Vec<f64> = outwards(0).chain(outwards(1)).collect();
    sort_by(&mut scores, |z| *z);
    scores
}

/// Given sizes at growing distances along a tail: `Some` if the weighted size is still rising at the
/// end, and then whether it was slight at the 1e-9 quantile.
fn diverges(tail: impl Iterator<Item = (f64, Option<f64>)>) -> Option<bool> {
    let weighted: Vec<(f64, f64)> =
        tail.map_while(|(z, size)| Some((z, size? * normal::density(z)))).collect();
    let (last, _) = *weighted.last().filter(|(z, _)| *z > 6.0)?;
    let at = |distance: f64| {
        weighted.iter().rfind(|(z, _)| *z <= distance).map_or(0.0, |(_, size)| *size)
    };
    let peak =
        weighted.iter().filter(|(z, _)| *z < 4.0).fold(0.0, |top: f64, (_, size)| top.max(*size));
    let is_rising = !at(last).is_finite() || at(last) > at(last - 1.5);
    is_rising.then_some(at(TAIL) < 1e-4 * peak)
}

/// The three highest local maxima.
fn peaks(sizes: &[Option<f64>]) -> Vec<usize> {
    let is_peak = |k: &usize| match sizes[k - 1..=k + 1] {
        [Some(before), Some(size), Some(after)] => {
            size >= before.max(after) && size > before.min(after) * 1.001
        }
        _ => false,
    };
    let mut peaks: Vec<usize> = (1..sizes.len() - 1).filter(is_peak).collect();
    sort_by(&mut peaks, |k| -sizes[*k].unwrap_or(0.0));
    peaks.truncate(3);
    peaks
}
