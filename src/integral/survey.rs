//! A look at the parts of the prior that a rule's nodes may miss: edges, corners, tails and poles.
//!
//! It walks a line along each axis. Flaws go to the integrand's records; what is kept here is which
//! expectations do not exist, and how much of an integral may lie beyond the nodes.

use super::{Combination, Integrand, Role, Status, scrambled_sobol};
use crate::{
    analysis::Rule,
    model::packed,
    number::{column::BLOCK, normal},
    prior::{Axis, Continuous, Nodes, TAIL},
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

/// The signals along one axis.
struct Line {
    scores: Vec<f64>,
    signals: Vec<Vec<f64>>,
    /// Per node and design: the sizes of the utility and of the information, if it has them.
    sizes: Vec<Vec<Option<[f64; 2]>>>,
}

struct Walker<'a> {
    integrand: &'a mut Integrand,
    nodes: Nodes,
    through: Vec<f64>,
    axis: usize,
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
        // Near an edge that is not at zero, f64 runs out of values by the 1e-12 quantile.
        let reaches_far = [0, 1].map(|side| {
            tails[side] && (prior.support[side] == 0.0 || prior.support[side].is_infinite())
        });
        let outwards = |side: usize| {
            let near = (1..=14).map(|k| normal::quantile(0.5 + (f64::from(k) - 0.5) / 29.0));
            let further: Vec<f64> = match tails[side] {
                true => (0..16).map(|k| (2.25 + 0.25 * f64::from(k)).min(TAIL - 1e-3)).collect(),
                false => vec![2.2, 2.7, 3.3, 4.0, 5.5],
            };
            let far =
                (1..=if reaches_far[side] { 12 } else { 2 }).map(|k| 6.0 + 0.5 * f64::from(k));
            near.chain(further).chain(far).map(move |z| [-z, z][side])
        };
        let mut scores: Vec<f64> = outwards(0).chain(outwards(1)).collect();
        scores.sort_by(f64::total_cmp);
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
                walker.integrand.records[design].remote_trouble = true;
            }
        }
        if is_central {
            let ray = |half: &Vec<usize>| {
                half.iter().map(|&k| (scores[k].abs(), line.signals[k].clone())).collect()
            };
            self.rays.extend(halves.iter().map(ray));
            self.edges.extend((0..2).filter_map(|side| walker.edge(prior, side)));
        }
    }

    /// How much of an integral may lie in the tails that `count` draws are unlikely to reach.
    pub fn unseen(&self, of: &Combination, count: usize) -> f64 {
        let reach = -normal::quantile((1.0 / count as f64).min(0.25));
        let beyond = |ray: &Vec<(f64, Vec<f64>)>| {
            let steps = ray.windows(2).filter(|step| step[1].0 > reach && step[1].0 < TAIL);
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
    peaks.sort_by(|a, b| sizes[*b].unwrap_or(0.0).total_cmp(&sizes[*a].unwrap_or(0.0)));
    peaks.truncate(3);
    peaks
}

impl Walker<'_> {
    fn point(&self, z: f64) -> Vec<f64> {
        let mut point = self.through.clone();
        point[self.axis] = z;
        point
    }

    fn theta(&self, z: f64) -> Vec<f64> {
        self.integrand.space.theta(&self.point(z))
    }

    fn visit(&mut self, scores: &[f64], in_earnest: bool) {
        let points: Vec<_> = scores.iter().map(|z| self.point(*z)).collect();
        self.integrand.space.place(&mut self.nodes, &points);
        if in_earnest {
            self.integrand.evaluate(&self.nodes, Role::Probes)
        } else {
            self.integrand.glance(&self.nodes)
        }
    }

    /// Remote nodes get only a glance, since they are the dearest and matter least.
    fn line(&mut self, scores: &[f64], is_remote: impl Fn(f64) -> bool) -> Line {
        let mut line = Line { scores: scores.to_vec(), signals: Vec::new(), sizes: Vec::new() };
        for run in line.scores.chunk_by(|a, b| is_remote(*a) == is_remote(*b)) {
            self.visit(run, !is_remote(run[0]));
            for lane in 0..run.len() {
                line.signals
                    .push(self.integrand.signals.iter().map(|signal| signal[lane]).collect());
                line.sizes.push(
                    (0..self.integrand.records.len())
                        .map(|design| self.sizes(design, lane))
                        .collect(),
                );
            }
        }
        line
    }

    fn sizes(&self, design: usize, lane: usize) -> Option<[f64; 2]> {
        let Integrand { signals, records, status, .. } = &*self.integrand;
        let information = &signals[self.integrand.information_signals(design)];
        let diagonal =
            records[design].diagonal.iter().enumerate().filter(|(_, typical)| **typical > 0.0);
        let trace = diagonal.map(|(i, typical)| information[packed(i, i)][lane] / typical).sum();
        (status[design][lane] == Status::Regular)
            .then(|| [signals[self.integrand.utility_signal(design)][lane].abs(), trace])
    }

    /// Whether a flaw that rounding cannot explain lies at any of these scores.
    fn is_invalid(&self, design: usize, scores: &[f64]) -> bool {
        let problem = &self.integrand.evaluator.problem;
        scores.iter().rev().take(12).any(|z| {
            let assessment = problem.criterion.assess(
                &problem.designs[design].source,
                &self.theta(*z),
                1.0,
                true,
            );
            assessment.utility.is_err_and(|flaw| !flaw.is_doubtful())
        })
    }

    /// Closes in on a peak, and gives its score if it grows at least like 1/distance.
    fn pole(&mut self, [mut low, mut high]: [f64; 2], design: usize, signal: usize) -> Option<f64> {
        const STEPS: usize = 16;
        let mut heights: Vec<f64> = Vec::new();
        while heights.len() < 9 {
            let step = (high - low) / STEPS as f64;
            let scores: Vec<f64> = (0..STEPS + 5).map(|k| low + step * (k as f64 - 2.0)).collect();
            self.visit(&scores, false);
            // A node that hits the pole itself is flawed.
            let size =
                |k: usize| self.sizes(design, k).map_or(f64::INFINITY, |sizes| sizes[signal]);
            let top = (2..STEPS + 3).max_by(|a, b| size(*a).total_cmp(&size(*b)))?;
            // The flanks' steepness depends little on just where between the nodes the pole is.
            let height = size(top - 1) - size(top - 2) + size(top + 1) - size(top + 2);
            if !(height > 0.0 && height.is_finite())
                || heights.last().is_some_and(|last| height < 0.7 * last)
            {
                break;
            }
            heights.push(height);
            (low, high) = (scores[top - 1], scores[top + 1]);
        }
        // Each round is eight times closer, so 1/distance gains 8⁶ in six of them.
        let gain = heights.last()? / heights.get(heights.len().checked_sub(7)?)?;
        (heights.len() == 9 && gain > 0.4 * 8f64.powi(6)).then_some(low.midpoint(high))
    }

    /// If a prior has mass that rounds to its edge: that mass, and a bound on how the signals change over it.
    fn edge(&mut self, prior: &Continuous, side: usize) -> Option<(f64, Vec<f64>)> {
        let (sign, edge) = ([-1.0, 1.0][side], prior.support[side]);
        let last = prior.at_score(20.0 * sign);
        if last == edge || prior.at_score(7.0 * sign) != last {
            return None;
        }
        let [outer, inner] = [2.0, 2000.0].map(|gaps| prior.score(edge + gaps * (last - edge)));
        let line = self.line(&[outer, inner], |_| true);
        // Mass that thins slowly towards the edge spreads over as many more decades.
        let masses = [outer, inner].map(|z| normal::cdf(-z * sign));
        let change =
            line.signals[0].iter().zip(&line.signals[1]).map(|(outer, inner)| outer - inner);
        Some((2.0 * masses[0] / (masses[1] / masses[0]).ln().max(1e-9), change.collect()))
    }

    /// Visits corners of the bounded axes, and the rim of the unbounded ones.
    fn corners(&mut self) {
        let axes = &self.integrand.space.axes;
        let tails: Vec<[bool; 2]> =
            axes.iter().map(|axis| axis.latent().map_or([false; 2], |l| l.tails())).collect();
        let rim = (TAIL - 1e-3)
            / (tails.iter().filter(|tails| tails.contains(&true)).count() as f64).sqrt();
        let corner = |(index, point): (usize, Vec<f64>)| {
            let score = |axis: usize| {
                let side =
                    if axis < 7 { index >> axis & 1 } else { usize::from(point[axis] > 0.5) };
                [-1.0, 1.0][side] * if tails[axis][side] { rim } else { TAIL }
            };
            (0..axes.len()).map(score).collect()
        };
        let points: Vec<_> = scrambled_sobol(1 << axes.len().min(7), axes.len(), 0)
            .enumerate()
            .map(corner)
            .collect();
        self.integrand.space.place(&mut self.nodes, &points);
        self.integrand.evaluate(&self.nodes, Role::Probes);
    }
}
