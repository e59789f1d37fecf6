//! One box of the prior under a tensor-product rule: its sums, and the evidence of their error.

use std::ops::Range;

use super::{
    Combination, Designs, Integrand, Tally,
    batch::Sums,
    gauss::{self, GaussRule, NULLS},
    grid::Grid,
};
use crate::{
    model::packed,
    number::{column::update, normal},
    prior::{Latent, TAIL},
};

/// A cell's extent along one continuous axis.
#[derive(Clone, Copy)]
pub struct Span {
    pub latent: Latent,
    pub ends: [f64; 2],
    pub order: usize,
    /// At an end beyond which the tail goes on, its distance in normal scores.
    pub reach: [Option<f64>; 2],
    /// The designs for which each tail is not followed.
    pub barred: [Designs; 2],
    /// The designs for which this span lies in such a tail.
    pub absent: Designs,
}

/// A signal's highest polynomial coefficients along a span, then its value at each end.
type Probes = [f64; NULLS + 2];

/// A peak between nodes that is this many times the highest of them has not been seen.
const UNSEEN: f64 = 10.0;

/// A ridge that falls by this factor from one node to the next can leave no trace at all.
const NARROW: f64 = 1e-100;

/// A span narrower than this share of its axis resolves any ridge that a first rule could hint at.
const FINEST: f64 = 1.0 / 400.0;

#[derive(Clone)]
pub struct Cell {
    pub spans: Vec<Span>,
    pub tally: Tally,
    /// Per span, its rule's [`GaussRule::coarseness`].
    coarseness: Vec<f64>,
    /// Per span, class of the lines along it, and signal. A kink on the cell's diagonal makes the
    /// coefficients alternate from line to line, so odd and even lines must not be summed together.
    probes: Vec<Vec<Vec<Probes>>>,
    ridges: Vec<Ridge>,
}

/// A design's information rises so steeply from both sides that its peak must lie between the nodes.
#[derive(Clone)]
struct Ridge {
    span: usize,
    signals: Range<usize>,
    /// The prior mass of the nodes beside it.
    mass: f64,
    /// It falls to nothing by the next node. If it runs at a slant, it can cross a cell unseen.
    is_narrow: bool,
}

/// What a cell shows of one combination of signals along one span.
#[derive(Default)]
pub struct Reading {
    pub coefficients: [f64; NULLS],
    pub error: f64,
    /// The ratio by which the coefficients fall every two degrees.
    pub fall: f64,
    /// A bound on the integral beyond each end.
    pub beyond: [f64; 2],
}

impl Cell {
    /// `heights` has the largest size that each signal has shown, and is brought up to date.
    pub fn new(
        spans: Vec<Span>,
        grid: &Grid,
        Sums { tally, marginals }: Sums,
        integrand: &Integrand,
        heights: &mut [f64],
    ) -> Self {
        let mut cell =
            Self { spans, tally, coarseness: Vec::new(), probes: Vec::new(), ridges: Vec::new() };
        for span in 0..cell.spans.len() {
            let (rule, signals) = (grid.rule(span), marginals.chunks_exact(grid.marginals()));
            let class = |class: usize| {
                let start = grid.marginal(span, class);
                signals.clone().map(|sums| probes(rule, &sums[start..])).collect()
            };
            cell.coarseness.push(rule.coarseness());
            cell.probes.push((0..grid.classes()).map(class).collect());

            // The mass of a node together with all those across from it.
            let across = cell.tally.weight / rule.weights.iter().sum::<f64>();
            let profile = |(sums, height): (&[f64], &mut f64)| {
                let mut means = vec![0.0; rule.weights.len()];
                for class in 0..grid.classes() {
                    let sums = sums[grid.marginal(span, class)..].iter().zip(&rule.weights);
                    means
                        .iter_mut()
                        .zip(sums)
                        .for_each(|(mean, (sum, w))| *mean += sum / (w * across));
                }
                *height = means.iter().fold(*height, |top, mean| top.max(mean.abs()));
                means
            };
            let profiles: Vec<Vec<f64>> = signals.zip(&mut *heights).map(profile).collect();
            let Span { latent, ends, .. } = cell.spans[span];
            if ends[1] - ends[0] < FINEST * (latent.at_score(TAIL) - latent.at_score(-TAIL)) {
                continue;
            }
            for (design, record) in integrand.records.iter().enumerate() {
                let (information, mut trace) =
                    (&profiles[integrand.information_signals(design)], vec![0.0; rule.nodes.len()]);
                for (i, typical) in record.diagonal.iter().enumerate().filter(|(_, d)| **d > 0.0) {
                    trace
                        .iter_mut()
                        .zip(&information[packed(i, i)])
                        .for_each(|(sum, x)| *sum += x / typical);
                }
                cell.ridges.extend(unseen_peak(&rule.nodes, &trace).map(|node| {
                    let mass = across * rule.weights[node];
                    let beside = &trace[node.saturating_sub(1)..trace.len().min(node + 2)];
                    let is_narrow = beside.iter().any(|value| *value < NARROW * trace[node]);
                    Ridge { span, signals: integrand.linear_signals(design), mass, is_narrow }
                }));
            }
        }
        cell
    }

    /// The signals that have a narrow ridge here, which may run at a slant.
    pub fn narrow_ridges(&self) -> impl Iterator<Item = usize> {
        let ridges = self.ridges.iter().filter(|ridge| ridge.is_narrow && self.spans.len() > 1);
        ridges.flat_map(|ridge| ridge.signals.clone())
    }

    pub fn read(&self, span: usize, of: &Combination, heights: &[f64]) -> Reading {
        let (mut reading, mut sizes) = (Reading::default(), [0.0; NULLS]);
        let mut faces = [of.of(&self.tally.signals).abs(); 2];
        for class in &self.probes[span] {
            let mut probes: Probes = Default::default();
            for &(signal, coefficient) in &of.0 {
                update(&mut probes, &class[signal], &class[signal], |sum, x, _| {
                    sum + coefficient * x
                });
            }
            for k in 0..NULLS {
                reading.coefficients[k] += probes[k];
                sizes[k] += probes[k].abs();
            }
            faces = [faces[0] + probes[NULLS].abs(), faces[1] + probes[NULLS + 1].abs()];
        }
        (reading.error, reading.fall) = gauss::error(sizes, self.spans[span].order);
        reading.error *= self.coarseness[span] * self.coarseness[span];

        // An unseen ridge may be as high as any that has been seen.
        for ridge in self.ridges.iter().filter(|ridge| ridge.span == span) {
            let terms = of.0.iter().filter(|(signal, _)| ridge.signals.contains(signal));
            let height: f64 = terms.map(|(signal, factor)| factor.abs() * heights[*signal]).sum();
            if ridge.mass * height > reading.error {
                (reading.error, reading.fall) = (ridge.mass * height, 1.0);
            }
        }
        // Twice the mass beyond, since the signal may still be growing.
        for (side, z) in self.spans[span].reach.iter().enumerate() {
            reading.beyond[side] = z.map_or(0.0, |z| 2.0 * normal::cdf(-z) * faces[side]);
        }
        reading
    }
}

fn probes(rule: &GaussRule, sums: &[f64]) -> Probes {
    let (mut probes, last): (Probes, _) = (Default::default(), rule.weights.len() - 1);
    for (nulls, &sum) in rule.nulls.iter().zip(sums) {
        update(&mut probes[..NULLS], nulls, nulls, |probe, null, _| probe + null * sum);
    }
    (probes[NULLS], probes[NULLS + 1]) =
        (sums[0] / rule.weights[0], sums[last] / rule.weights[last]);
    probes
}

/// A node that is a local maximum, where the parabola through the logarithms peaks far higher still.
fn unseen_peak(nodes: &[f64], values: &[f64]) -> Option<usize> {
    (0..nodes.len()).find(|&top| {
        let first = top.clamp(1, nodes.len() - 2) - 1;
        let (x, y) = (&nodes[first..][..3], &values[first..][..3]);
        let is_steep = y.iter().any(|value| UNSEEN * value < values[top]);
        if !is_steep || y.iter().any(|value| *value > values[top]) {
            return false;
        }
        // Zero stands for underflow.
        let ln = |k: usize| libm::log(y[k].max(f64::MIN_POSITIVE));
        let slopes = [0, 1].map(|k| (ln(k + 1) - ln(k)) / (x[k + 1] - x[k]));
        let bend = (slopes[1] - slopes[0]) / (x[2] - x[0]);
        let peak = x[0].midpoint(x[1]) - slopes[0] / (2.0 * bend);
        let gain = -bend * (peak - nodes[top]) * (peak - nodes[top]);
        x[0] < peak && peak < x[2] && gain > libm::log(UNSEEN)
    })
}
