//! A look at the parts of the prior that a rule's nodes may miss: edges, corners, tails and poles.
//!
//! It walks a line along each axis, and along any slant where a signal grows fast. Flaws go to
//! the integrand's records; what is kept here is which expectations do not exist, and how much of an
//! integral may lie beyond the nodes.

use super::{
    Combination, Designs, Integrand,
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
    /// It takes several extreme parameters at once. A line shows little of how much that weighs, so
    /// the trouble may yet prove to be remote.
    pub is_joint: bool,
}

pub struct Survey {
    /// Per design: of its utility, and of its information.
    pub divergences: Vec<[Vec<Divergence>; 2]>,
    /// Per parameter and side, the designs that have trouble in the remote part of that tail.
    pub barred: Vec<[Designs; 2]>,
    /// The halves of the lines through the centre, outwards, as distances with signals.
    rays: Vec<Vec<(f64, Vec<f64>)>>,
    /// Where a prior has mass closer to an edge than f64 can tell: that mass, and how the signals
    /// change on the way there.
    edges: Vec<(f64, Vec<f64>)>,
}

impl Survey {
    /// For the prior given one parameter. Only the tails that are left out carry over.
    pub fn inherited(&self) -> Self {
        let (divergences, rays, edges) = Default::default();
        Self { divergences, barred: self.barred.clone(), rays, edges }
    }

    pub fn new(integrand: &mut Integrand, rule: Rule) -> Self {
        let space = integrand.space.clone();
        let mut survey = Self {
            divergences: vec![Default::default(); integrand.records.len()],
            barred: vec![[0; 2]; integrand.evaluator.problem.parameters.marginals.len()],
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
        for (design, [_, divergences]) in survey.divergences.iter().enumerate() {
            // In its basis, the information is near the identity on average.
            let is_plain = |signals: &Vec<f64>| {
                signals[integrand.information_signals(design)].iter().any(|x| x.abs() > 1e-6)
            };
            if divergences.iter().any(|it| it.last_seen.as_ref().is_none_or(is_plain)) {
                integrand.records[design].forgo_basis();
            }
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
                let level = [walker.integrand.records[design].reference, 0.0][signal];
                let mut found =
                    |z: f64, near: f64, is_remote: bool, last_seen: Option<Vec<f64>>| {
                        match is_remote {
                            true => remote_sides[usize::from(z > 0.0)] = true,
                            false => self.divergences[design][signal].push(Divergence {
                                parameter,
                                near,
                                last_seen,
                                is_joint: false,
                            }),
                        }
                    };
                for side in 0..2 {
                    if let Some(Rise { is_remote, last_seen }) =
                        diverges(&line, &halves[side], &sizes, SLIGHT_ON_AXIS, level)
                    {
                        found(
                            [-1.0, 1.0][side],
                            prior.support[side],
                            is_remote && tails[side],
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
                self.barred[parameter][side] |= 1 << design;
                walker.integrand.records[design].trouble.is_remote = true;
            }
        }
        if is_central {
            for (half, barred) in halves.iter().zip(self.barred[parameter]) {
                let end = |design: usize| if barred >> design & 1 == 1 { TAIL } else { FURTHEST };
                let ends: Vec<f64> = (0..self.divergences.len()).map(end).collect();
                self.rays.push(line.outwards(half, &ends));
            }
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

        let mut ends = vec![FURTHEST; self.divergences.len()];
        for (design, divergences) in self.divergences.iter_mut().enumerate() {
            // The slant ends where it enters a tail that is left out anyway.
            let exit = |(axis, slope): (&Axis, &f64)| {
                let barred = self.barred.get(axis.columns()[0])?[usize::from(*slope > 0.0)];
                (barred >> design & 1 == 1).then(|| TAIL / slope.abs())
            };
            let axes = walker.integrand.space.axes.iter().zip(&direction);
            ends[design] = axes.filter_map(exit).fold(FURTHEST, f64::min);
            let all = &all[..distances.partition_point(|it| *it <= ends[design])];
            for (signal, found) in divergences.iter_mut().enumerate() {
                let sizes = line.of(design, signal);
                let Some(Rise { is_remote, last_seen }) =
                    diverges(&line, all, &sizes, SLIGHT_ON_SLANT, 0.0)
                else {
                    continue;
                };
                let trouble = &mut walker.integrand.records[design].trouble;
                if is_remote || signal == 0 {
                    (ends[design], trouble.is_remote, trouble.is_cut[signal]) = (TAIL, true, true);
                }
                if !is_remote {
                    let last_seen = Some(last_seen);
                    found.push(Divergence { parameter, near, last_seen, is_joint: true });
                }
            }
        }
        self.rays.push(line.outwards(&all, &ends));
    }

    /// How much of an integral may lie in the tails past the normal score `reach`.
    pub fn unseen(&self, of: &Combination, reach: f64) -> f64 {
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
    /// Whether the weighted size first became slight, beyond the 1e-9 quantile.
    is_remote: bool,
    /// The weighted signals at the end.
    last_seen: Vec<f64>,
}

/// `tail` has the nodes of a line, outwards. The sizes are departures from `level`.
fn diverges(
    line: &Line,
    tail: &[usize],
    sizes: &[Option<f64>],
    slight: f64,
    level: f64,
) -> Option<Rise> {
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
    let peak = weighted
        .iter()
        .filter(|(z, _)| *z < 4.0)
        .fold(0.01 * level.abs(), |top: f64, (_, size)| top.max(*size));
    is_rising.then(|| Rise {
        is_remote: weighted.iter().any(|(z, size)| *z > TAIL - 0.01 && *size < slight * peak),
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
