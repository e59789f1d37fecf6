//! One box of the prior under a tensor-product rule: its sums, and the evidence of their error.

use super::{
    Combination, Tally,
    batch::Sums,
    gauss::{self, NULLS},
    grid::Grid,
};
use crate::{number::normal, prior::Latent};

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
    /// Per span, its rule's [`gauss::GaussRule::coarseness`].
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
    pub fn new(spans: Vec<Span>, grid: &Grid, Sums { tally, marginals }: Sums) -> Self {
        let probe = |span: usize, class: usize, k: usize| {
            let (rule, start) = (grid.rule(span), grid.marginal(span, class));
            let of_signal = |sums: &[f64]| match k.checked_sub(NULLS) {
                Some(side) => {
                    let end = side * (rule.weights.len() - 1);
                    sums[start + end] / rule.weights[end]
                }
                None => rule.nulls.iter().zip(&sums[start..]).map(|(nulls, x)| nulls[k] * x).sum(),
            };
            marginals.chunks_exact(grid.marginals()).map(of_signal).collect()
        };
        let classes = |span: usize| {
            (0..grid.classes())
                .map(|class| std::array::from_fn(|k| probe(span, class, k)))
                .collect()
        };
        Self {
            probes: (0..spans.len()).map(classes).collect(),
            coarseness: (0..spans.len()).map(|span| grid.rule(span).coarseness()).collect(),
            spans,
            tally,
        }
    }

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
