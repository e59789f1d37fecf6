//! One box of the prior under a tensor-product rule: its sums, and the evidence of their error.

use std::sync::Arc;

use super::{
    Combination, Integrand, Role, Tally,
    gauss::{self, GaussRule, NULLS},
};
use crate::{
    number::{column::BLOCK, normal},
    prior::{Axis, Latent, Nodes},
};

/// A cell's extent along one continuous axis.
#[derive(Clone, Copy)]
pub struct Span {
    pub axis: usize,
    pub latent: Latent,
    pub ends: [f64; 2],
    pub order: usize,
    /// At an end beyond which the tail goes on, its distance in normal scores.
    pub reach: [Option<f64>; 2],
}

/// For each signal: its highest polynomial coefficients along a span, then its value at each end.
type Probes = [Vec<f64>; NULLS + 2];

pub struct Cell {
    pub spans: Vec<Span>,
    pub tally: Tally,
    /// Per span, its rule's [`GaussRule::coarseness`].
    coarseness: Vec<f64>,
    /// Per span, and per class of the lines along it. A kink on the cell's diagonal makes the
    /// coefficients alternate from line to line, so odd and even lines must not be summed together.
    probes: Vec<Vec<Probes>>,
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
    pub fn read(&self, span: usize, of: &Combination) -> Reading {
        let (mut reading, mut sizes) = (Reading::default(), [0.0; NULLS]);
        let mut faces = [of.of(&self.tally.signals).abs(); 2];
        for probes in &self.probes[span] {
            for (k, coefficient) in probes[..NULLS].iter().map(|probe| of.of(probe)).enumerate() {
                reading.coefficients[k] += coefficient;
                sizes[k] += coefficient.abs();
            }
            faces
                .iter_mut()
                .zip(&probes[NULLS..])
                .for_each(|(face, probe)| *face += of.of(probe).abs());
        }
        (reading.error, reading.fall) = gauss::error(sizes, self.spans[span].order);
        reading.error *= self.coarseness[span].powi(2);

        // Twice the mass beyond, since the signal may still be growing.
        reading.beyond = [0, 1].map(|side| {
            self.spans[span].reach[side].map_or(0.0, |z| 2.0 * normal::cdf(-z) * faces[side])
        });
        reading
    }
}
/// A cell whose nodes are being visited.
pub struct Pass {
    spans: Vec<Span>,
    rules: Vec<Arc<GaussRule>>,
    /// Per axis of the prior, each node's coordinate.
    coordinates: Vec<Vec<f64>>,
    /// The next node's index along each axis; `None` when all are done.
    cursor: Option<Vec<usize>>,
    tally: Tally,
    /// Per span, class of line and node along it: the weighted sum of each signal.
    marginals: Vec<Vec<Vec<Vec<f64>>>>,
}

impl Pass {
    pub fn new(spans: Vec<Span>, rules: Vec<Arc<GaussRule>>, integrand: &Integrand) -> Self {
        let mut continuous = rules.iter();
        let coordinates = integrand.space.axes.iter().map(|axis| match axis {
            Axis::Atoms(atoms) => (0..atoms.shares.len()).map(|atom| atom as f64).collect(),
            _ => continuous
                .next()
                .iter()
                .flat_map(|rule| &rule.nodes)
                .map(|x| axis.coordinate(*x))
                .collect(),
        });
        let (tally, classes) = (integrand.tally(), 1 << spans.len().saturating_sub(1).min(3));
        Self {
            coordinates: coordinates.collect(),
            cursor: Some(vec![0; integrand.space.axes.len()]),
            marginals: spans
                .iter()
                .map(|span| vec![vec![tally.signals.clone(); span.order]; classes])
                .collect(),
            spans,
            rules,
            tally,
        }
    }

    pub fn is_done(&self) -> bool {
        self.cursor.is_none()
    }

    /// Evaluates the next block of nodes.
    pub fn block(&mut self, integrand: &mut Integrand, nodes: &mut Nodes) {
        let indices = self.next_indices(nodes);
        let (weights, mut rules) = (&mut [1.0; BLOCK][..nodes.len], self.rules.iter());
        for ((axis, coordinates), indices) in
            integrand.space.axes.iter().zip(&self.coordinates).zip(&indices)
        {
            axis.write(nodes, indices[..nodes.len].iter().map(|index| coordinates[*index]));
            let shares = match axis {
                Axis::Atoms(atoms) => &atoms.shares,
                Axis::Continuous { .. } => &rules.next().expect("a rule for each span").weights,
            };
            weights.iter_mut().zip(indices).for_each(|(weight, index)| *weight *= shares[*index]);
        }
        integrand.space.couple(nodes);
        integrand.evaluate(nodes, Role::Weighted(weights));
        integrand.accumulate(weights, &mut self.tally);

        let mut weighted = vec![0.0; integrand.signals.len()];
        for (lane, weight) in weights.iter().enumerate().filter(|_| !self.spans.is_empty()) {
            weighted
                .iter_mut()
                .zip(&integrand.signals)
                .for_each(|(out, signal)| *out = weight * signal[lane]);
            for (span, classes) in self.spans.iter().zip(&mut self.marginals) {
                let others = self.spans.iter().filter(|other| other.axis != span.axis).enumerate();
                let class = others.fold(0, |class, (bit, other)| {
                    class ^ (indices[other.axis][lane] & 1) << (bit % 3)
                });
                classes[class][indices[span.axis][lane]]
                    .iter_mut()
                    .zip(&weighted)
                    .for_each(|(sum, x)| *sum += x);
            }
        }
    }

    /// Per axis, the index of each of the block's nodes along it.
    fn next_indices(&mut self, nodes: &mut Nodes) -> Vec<[usize; BLOCK]> {
        let mut indices = vec![[0; BLOCK]; self.coordinates.len()];
        nodes.len = 0;
        while let Some(cursor) = &mut self.cursor
            && nodes.len < BLOCK
        {
            indices.iter_mut().zip(&*cursor).for_each(|(column, index)| column[nodes.len] = *index);
            nodes.len += 1;
            let carries = cursor.iter_mut().zip(&self.coordinates).all(|(index, axis)| {
                *index = if *index + 1 < axis.len() { *index + 1 } else { 0 };
                *index == 0
            });
            if carries {
                self.cursor = None;
            }
        }
        indices
    }

    pub fn finish(self) -> Cell {
        let probe = |rule: &GaussRule, marginals: &[Vec<f64>], k: usize| {
            if let Some(side) = k.checked_sub(NULLS) {
                let end = side * (marginals.len() - 1);
                return marginals[end].iter().map(|sum| sum / rule.weights[end]).collect();
            }
            let mut probe = vec![0.0; marginals[0].len()];
            for (marginal, nulls) in marginals.iter().zip(&rule.nulls) {
                probe.iter_mut().zip(marginal).for_each(|(sum, x)| *sum += nulls[k] * x);
            }
            probe
        };
        let probes = self.rules.iter().zip(&self.marginals).map(|(rule, classes)| {
            classes
                .iter()
                .map(|marginals| std::array::from_fn(|k| probe(rule, marginals, k)))
                .collect()
        });
        let coarseness = self.rules.iter().map(|rule| rule.coarseness()).collect();
        Cell { probes: probes.collect(), coarseness, spans: self.spans, tally: self.tally }
    }
}
