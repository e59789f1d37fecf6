//! A look at the parts of the prior that a rule's nodes may miss: edges, corners, tails and poles.
//!
//! It walks a line along each axis, and along any slant where a signal grows fast. Flaws go to
//! the integrand's records; what is kept here is which expectations do not exist, and how much of an
//! integral may lie beyond the nodes.

use super::{
    Combination, Integrand,
    slant::{self, Ray},
    walker::{Line, Walker},
};
use crate::{
    analysis::Rule,
    number::{column::BLOCK, normal, sort_by},
    prior::{Axis, Continuous, TAIL},
};

/// The distance along a slant at which the density is about to underflow.
const FURTHEST: f64 = 35.0;

/// The share of its peak below which a weighted size is slight. A slant has less of the prior around
/// it than its density suggests.
const SLIGHT_ON_AXIS: f64 = 1e-4;
const SLIGHT_ON_SLANT: f64 = 1e-2;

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
    /// Per axis, the normal score to which each tail may be followed before it meets remote trouble.
    pub reach: Vec<[f64; 2]>,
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
            reach: vec![[f64::INFINITY; 2]; space.axes.len()],
            rays: Vec::new(),
            edges: Vec::new(),
        };
        if rule == Rule::ExactSum {
            return survey;
        }
        let mut walker = Walker { nodes: space.nodes(), integrand, ray: Ray::default() };
        // A pole may belong to only some of a discrete prior's atoms.
        let stretches = if space.combinations() > 1 { &[1.0, -4.0, 5.0][..] } else { &[1.0] };
        for (axis, stretch) in
            (0..space.axes.len()).flat_map(|axis| stretches.iter().map(move |s| (axis, *s)))
        {
            walker.ray = Ray::along(axis, space.centre().iter().map(|z| z * stretch).collect());
            match &space.axes[axis] {
                Axis::Continuous { parameter, prior, .. } => {
                    survey.walk(&mut walker, axis, *parameter, prior, stretch == 1.0)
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
        for ray in slant::rays(&mut walker) {
            walker.ray = ray;
            survey.follow(&mut walker);
        }
        survey
    }

    fn walk(
        &mut self,
        walker: &mut Walker,
        axis: usize,
        parameter: usize,
        prior: &Continuous,
        is_central: bool,
    ) {
        let tails = walker.integrand.space.axes[axis].tails();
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
                let sizes = line.of(design, signal);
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
                    if let Some(Rise { trough, last_seen }) =
                        diverges(&line, &halves[side], &sizes, SLIGHT_ON_AXIS)
                    {
                        found(
                            [-1.0, 1.0][side],
                            prior.support[side],
                            trough.is_some() && tails[side],
                            Some(last_seen),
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
                self.reach[axis][side] = TAIL;
                walker.integrand.records[design].trouble.is_remote = true;
            }
        }
        if is_central {
            let ray = |(half, reach): (&Vec<usize>, f64)| {
                line.outwards(
                    half.iter().copied().filter(|k| reach > TAIL || !is_remote(scores[*k])),
                )
            };
            self.rays.extend(halves.iter().zip(self.reach[axis]).map(ray));
            self.edges.extend((0..2).filter_map(|side| walker.edge(prior, side)));
        }
    }

    /// Walks out along a slant, until its leading axis is as far out as a line along it goes.
    fn follow(&mut self, walker: &mut Walker) {
        let direction = walker.ray.direction.clone();
        let by_share = |a: &usize, b: &usize| direction[*a].abs().total_cmp(&direction[*b].abs());
        let lead = (0..direction.len()).max_by(by_share).expect("there are axes");
        let Axis::Continuous { parameter, prior, .. } = &walker.integrand.space.axes[lead] else {
            return;
        };
        let (parameter, near) = (*parameter, prior.support[usize::from(direction[lead] > 0.0)]);
        let share = direction[lead].abs();
        let distances = (0..).map(|k| f64::from(k) / 12.0 * (TAIL - 1e-3));
        let distances: Vec<f64> =
            distances.take_while(|it| *it < FURTHEST.min(2.0 * TAIL / share)).collect();
        let (line, all) = (walker.line(&distances, |_| true), Vec::from_iter(0..distances.len()));

        let mut end = f64::INFINITY;
        for (design, divergences) in self.divergences.iter_mut().enumerate() {
            for (signal, found) in divergences.iter_mut().enumerate() {
                match diverges(&line, &all, &line.of(design, signal), SLIGHT_ON_SLANT) {
                    Some(Rise { trough: Some(trough), .. }) => {
                        (end, walker.integrand.records[design].trouble.is_remote) =
                            (end.min(trough), true)
                    }
                    Some(Rise { last_seen, .. }) => {
                        found.push(Divergence { parameter, near, last_seen: Some(last_seen) })
                    }
                    None => {}
                }
            }
        }
        // The corner of a product rule must stop short of what is left out.
        for (reach, slope) in
            self.reach.iter_mut().zip(direction).filter(|(_, it)| it.abs() >= slant::LEAST_SHARE)
        {
            let reach = &mut reach[usize::from(slope > 0.0)];
            *reach = reach.min(end * share);
        }
        self.rays.push(line.outwards(all.into_iter().filter(|k| distances[*k] <= end)));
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

/// A tail whose weighted size is still rising where it was last seen.
struct Rise {
    /// If the weighted size first became slight, beyond the 1e-9 quantile: where it was least.
    trough: Option<f64>,
    /// The weighted signals at the end.
    last_seen: Vec<f64>,
}

/// `tail` has the nodes of a line, outwards.
fn diverges(line: &Line, tail: &[usize], sizes: &[Option<f64>], slight: f64) -> Option<Rise> {
    let distance = |k: usize| line.scores[k].abs();
    let weighted: Vec<(f64, f64)> = tail
        .iter()
        .map_while(|&k| Some((distance(k), sizes[k]? * normal::density(distance(k)))))
        .collect();
    let (last, end) = (weighted.last()?.0, tail[weighted.len() - 1]);
    // A size can grow past the reach of the arithmetic before the tail ends.
    let usual = tail.iter().take(3).filter_map(|k| sizes[*k]).fold(0.0, f64::max);
    let is_vast = weighted.len() < tail.len() && sizes[end]? > 1e9 * usual;
    let at = |distance: f64| {
        weighted.iter().rfind(|(z, _)| *z <= distance).map_or(0.0, |(_, size)| *size)
    };
    let is_rising = match is_vast {
        true => at(last) > 0.1 * at(last - 1.5),
        false => last > TAIL && (!at(last).is_finite() || at(last) > at(last - 1.5)),
    };
    let peak =
        weighted.iter().filter(|(z, _)| *z < 4.0).fold(0.0, |top: f64, (_, size)| top.max(*size));
    let remote = weighted.iter().filter(|(z, size)| *z > TAIL - 0.01 && *size < slight * peak);
    is_rising.then(|| Rise {
        trough: remote.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(z, _)| *z),
        last_seen: line.signals[end].iter().map(|x| x * normal::density(last)).collect(),
    })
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
