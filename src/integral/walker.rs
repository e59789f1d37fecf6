//! Evaluating every design along a line through the prior, and closing in on what stands out.

use super::{ALL, Integrand, Role, Status, scrambled_sobol, slant::Ray};
use crate::{
    model::packed,
    number::normal,
    prior::{Axis, Continuous, Nodes, TAIL},
};

/// The signals along a line.
pub struct Line {
    pub scores: Vec<f64>,
    pub signals: Vec<Vec<f64>>,
    /// Per node and design: the sizes of the utility and of the information, if it has them.
    pub sizes: Vec<Vec<Option<[f64; 2]>>>,
}

impl Line {
    /// The sizes of a design's utility (`signal` 0) or information (1).
    pub fn of(&self, design: usize, signal: usize) -> Vec<Option<f64>> {
        self.sizes.iter().map(|sizes| Some(sizes[design]?[signal])).collect()
    }

    /// The distances and signals of these nodes. A design's signals stop changing past its entry in
    /// `ends`, and where they are not finite.
    pub fn outwards(&self, nodes: &[usize], ends: &[f64]) -> Vec<(f64, Vec<f64>)> {
        let mut signals = vec![0.0; self.signals[0].len()];
        let stride = signals.len() / ends.len().max(1);
        let step = |k: &usize| {
            let distance = self.scores[*k].abs();
            for (i, (kept, new)) in signals.iter_mut().zip(&self.signals[*k]).enumerate() {
                if new.is_finite() && distance <= ends[i / stride] {
                    *kept = *new;
                }
            }
            (distance, signals.clone())
        };
        nodes.iter().map(step).collect()
    }
}

pub struct Walker<'a> {
    pub integrand: &'a mut Integrand,
    pub nodes: Nodes,
    pub ray: Ray,
}

impl Walker<'_> {
    pub fn theta(&self, z: f64) -> Vec<f64> {
        self.integrand.space.theta(&self.ray.at(z))
    }

    pub fn visit(&mut self, scores: &[f64], in_earnest: bool) {
        let points: Vec<_> = scores.iter().map(|z| self.ray.at(*z)).collect();
        if in_earnest { self.probe(&points) } else { self.glance(&points) }
    }

    fn probe(&mut self, points: &[Vec<f64>]) {
        self.integrand.space.place(&mut self.nodes, points);
        self.integrand.evaluate(&self.nodes, Role::Probes, ALL);
    }

    pub fn glance(&mut self, points: &[Vec<f64>]) {
        self.integrand.space.place(&mut self.nodes, points);
        self.integrand.glance(&self.nodes);
    }

    /// Remote nodes get only a glance, since they are the dearest and matter least.
    pub fn line(&mut self, scores: &[f64], is_remote: impl Fn(f64) -> bool) -> Line {
        let mut line = Line { scores: scores.to_vec(), signals: Vec::new(), sizes: Vec::new() };
        for run in scores.chunk_by(|a, b| is_remote(*a) == is_remote(*b)) {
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

    /// Of the utility and the information at a node last visited, if it is regular.
    pub fn sizes(&self, design: usize, lane: usize) -> Option<[f64; 2]> {
        let Integrand { signals, records, status, .. } = &*self.integrand;
        let information = &signals[self.integrand.information_signals(design)];
        let diagonal =
            records[design].diagonal.iter().enumerate().filter(|(_, typical)| **typical > 0.0);
        let trace = diagonal.map(|(i, typical)| information[packed(i, i)][lane] / typical).sum();
        (status[design][lane] == Status::Regular)
            .then(|| [signals[self.integrand.utility_signal(design)][lane].abs(), trace])
    }

    /// Whether a flaw that rounding cannot explain lies at any of these scores.
    pub fn is_invalid(&self, design: usize, scores: &[f64]) -> bool {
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
    pub fn pole(
        &mut self,
        [mut low, mut high]: [f64; 2],
        design: usize,
        signal: usize,
    ) -> Option<f64> {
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
    pub fn edge(&mut self, prior: &Continuous, side: usize) -> Option<(f64, Vec<f64>)> {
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
    pub fn corners(&mut self) {
        let tails: Vec<[bool; 2]> = self.integrand.space.axes.iter().map(Axis::tails).collect();
        let rim = (TAIL - 1e-3)
            / (tails.iter().filter(|tails| tails.contains(&true)).count() as f64).sqrt();
        let score = |(side, tails): (&usize, &[bool; 2])| {
            [-1.0, 1.0][*side] * if tails[*side] { rim } else { TAIL }
        };
        let corner = |sides: &Vec<usize>| sides.iter().zip(&tails).map(score).collect();
        self.probe(&sides(tails.len(), 7).iter().map(corner).collect::<Vec<_>>());
    }
}

/// Corners, as a side of each axis: every combination of the first `varied`, and a spread of the rest.
pub fn sides(axes: usize, varied: usize) -> Vec<Vec<usize>> {
    let corner = |(index, point): (usize, Vec<f64>)| {
        let side = |axis: usize| {
            if axis < varied { index >> axis & 1 } else { usize::from(point[axis] > 0.5) }
        };
        (0..axes).map(side).collect()
    };
    scrambled_sobol(1 << axes.min(varied), axes, 0).enumerate().map(corner).collect()
}
