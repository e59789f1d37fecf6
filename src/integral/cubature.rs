//! Adaptive tensor-product Gauss rules. With no continuous axis, this is the exact sum.
//!
//! The prior is cut into cells. Each round takes the cells with the largest errors and raises the
//! order of an axis that is converging, halves one that is not, or reaches further into a tail.

use std::{collections::HashMap, sync::Arc};

use super::{
    Combination, Goal, Integrand, Tally,
    gauss::{self, GaussRule, NULLS},
};
use crate::{
    number::{column::BLOCK, normal},
    prior::{Axis, Latent, Nodes, Space, TAIL},
};

/// The orders that an axis steps through.
const ORDERS: [usize; 4] = [8, 12, 17, 24];

/// How much further a tail is followed each time, and at most, in normal scores.
const REACH_STEP: f64 = 2.5;
const FURTHEST: f64 = 20.0;

/// A cell's extent along one continuous axis.
#[derive(Clone, Copy)]
struct Span {
    axis: usize,
    latent: Latent,
    ends: [f64; 2],
    order: usize,
    /// At an end beyond which the tail goes on, its distance in normal scores.
    reach: [Option<f64>; 2],
}

struct Cell {
    spans: Vec<Span>,
    tally: Tally,
    /// Per span, of each signal: the highest coefficients, then what lies beyond each end.
    probes: Vec<[Vec<f64>; NULLS + 2]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Move {
    Raise,
    /// At this share of the span.
    Split(f64),
    Extend(usize),
    /// The error is there, but nothing can be done about it.
    Stuck,
}

/// A cell whose nodes are being visited.
struct Pass {
    spans: Vec<Span>,
    rules: Vec<Arc<GaussRule>>,
    /// Per axis of the prior, each node's coordinate.
    coordinates: Vec<Vec<f64>>,
    /// The next node's index along each axis; `None` when all are done.
    cursor: Option<Vec<usize>>,
    tally: Tally,
    /// Per span and node along it, the weighted sum of each signal over the other axes.
    marginals: Vec<Vec<Vec<f64>>>,
}

pub struct Cubature {
    cells: Vec<Cell>,
    pending: Vec<Vec<Span>>,
    pass: Option<Pass>,
    rules: HashMap<(usize, [u64; 2], usize), Arc<GaussRule>>,
    /// Per axis, whether each tail may be followed past the 1e-9 quantile.
    pub open_tails: Vec<[bool; 2]>,
    combinations: usize,
    nodes: Nodes,
    pub count: usize,
}

impl Cubature {
    /// The order of the first rule, or of the only one if `nodes` is small.
    pub fn first_order(space: &Space, nodes: Option<usize>) -> usize {
        let (dimension, usual) =
            (space.dimension() as u32, [24, 24, 17, 12].get(space.dimension()).map_or(8, |n| *n));
        let (most, nodes) = nodes.map_or((usual, 2_000_000), |nodes| (24, nodes));
        let fits = |order: &usize| {
            order.saturating_pow(dimension).saturating_mul(space.combinations()) <= nodes
        };
        (3..=most).rev().find(fits).unwrap_or(3)
    }

    pub fn new(space: &Space, order: usize) -> Self {
        let span = |(axis, latent): (usize, Option<Latent>)| {
            let (latent, tails) = (latent?, latent?.tails());
            let end = |side: usize| {
                if tails[side] {
                    latent.at_score([-TAIL, TAIL][side])
                } else {
                    latent.bounds()[side]
                }
            };
            Some(Span {
                axis,
                latent,
                ends: [end(0), end(1)],
                order,
                reach: tails.map(|tail| tail.then_some(TAIL)),
            })
        };
        Self {
            cells: Vec::new(),
            pending: vec![
                space.axes.iter().map(Axis::latent).enumerate().filter_map(span).collect(),
            ],
            pass: None,
            rules: HashMap::new(),
            open_tails: vec![[true; 2]; space.axes.len()],
            combinations: space.combinations(),
            nodes: space.nodes(),
            count: 0,
        }
    }

    /// Does one block. True when the round is complete.
    pub fn advance(&mut self, integrand: &mut Integrand) -> bool {
        let Some(mut pass) = self.pass.take().or_else(|| self.begin(integrand)) else {
            return true;
        };
        pass.block(integrand, &mut self.nodes);
        self.count += self.nodes.len;
        match pass.cursor {
            Some(_) => self.pass = Some(pass),
            None => self.cells.push(pass.finish()),
        }
        self.pass.is_none() && self.pending.is_empty()
    }

    fn begin(&mut self, integrand: &Integrand) -> Option<Pass> {
        let spans = self.pending.pop()?;
        let rule = |span: &Span| {
            let key = (span.axis, span.ends.map(f64::to_bits), span.order);
            self.rules
                .entry(key)
                .or_insert_with(|| GaussRule::new(span.latent, span.ends, span.order).into())
                .clone()
        };
        let rules: Vec<_> = spans.iter().map(rule).collect();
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
        let tally = integrand.tally();
        Some(Pass {
            coordinates: coordinates.collect(),
            cursor: Some(vec![0; integrand.space.axes.len()]),
            marginals: spans.iter().map(|span| vec![tally.signals.clone(); span.order]).collect(),
            spans,
            rules,
            tally,
        })
    }

    pub fn mean(&self) -> Tally {
        self.cells[0].tally.mean(self.cells.iter().map(|cell| &cell.tally))
    }

    fn errors<'a>(
        &'a self,
        cell: &'a Cell,
        of: &'a Combination,
    ) -> impl Iterator<Item = (usize, Move, f64)> {
        cell.spans.iter().zip(&cell.probes).enumerate().flat_map(move |(index, (span, probes))| {
            let coefficients: [f64; NULLS] = std::array::from_fn(|k| of.of(&probes[k]));
            let (error, fall) = gauss::error(coefficients, span.order);
            let tail = |side: usize| {
                let can_extend = self.open_tails[span.axis][side]
                    && span.reach[side].is_some_and(|z| z < FURTHEST);
                (
                    index,
                    if can_extend { Move::Extend(side) } else { Move::Stuck },
                    of.of(&probes[NULLS + side]).abs(),
                )
            };
            [(index, span.remedy(coefficients, fall), error), tail(0), tail(1)]
        })
    }

    /// The bound on the error, and the part of it that no refinement can remove.
    pub fn error(&self, of: &Combination) -> (f64, f64) {
        let errors = self.cells.iter().flat_map(|cell| self.errors(cell, of));
        errors.fold((0.0, 0.0), |(all, stuck), (_, remedy, error)| {
            (all + error, stuck + if remedy == Move::Stuck { error } else { 0.0 })
        })
    }

    /// Plans a round of at most `most` nodes. False if there is nothing worth doing.
    pub fn refine(&mut self, goals: &[Goal], mut most: usize) -> bool {
        // Per cell, its moves, each with its error as a multiple of the tolerance, worst first.
        let mut candidates: Vec<_> = (self.cells.iter().enumerate())
            .filter_map(|(index, cell)| {
                let weighed = goals.iter().flat_map(|goal| {
                    self.errors(cell, &goal.of)
                        .map(|(span, remedy, error)| (span, remedy, error / goal.tolerance))
                });
                let mut moves: Vec<_> = weighed
                    .filter(|(_, remedy, error)| *remedy != Move::Stuck && *error > 0.0)
                    .collect();
                moves.sort_by(|a, b| b.2.total_cmp(&a.2));
                (!moves.is_empty()).then_some((index, moves))
            })
            .collect();
        candidates.sort_by(|a, b| b.1[0].2.total_cmp(&a.1[0].2));
        let total: f64 = candidates.iter().map(|(_, moves)| moves[0].2).sum();
        if total < 0.02 {
            return false;
        }
        let (mut treated, mut replaced) = (0.0, Vec::new());
        for (index, moves) in candidates {
            let (children, keeps_cell) = self.children(index, &moves);
            let size: usize = children.iter().map(|spans| self.size(spans)).sum();
            if treated > 0.7 * total || size > most {
                break;
            }
            (treated, most) = (treated + moves[0].2, most - size);
            self.pending.extend(children);
            match keeps_cell {
                Some((span, side)) => {
                    self.cells[index].spans[span].reach[side] = None;
                    self.cells[index].probes[span][NULLS + side].fill(0.0);
                }
                None => replaced.push(index),
            }
        }
        replaced.sort_unstable();
        replaced.into_iter().rev().for_each(|index| drop(self.cells.swap_remove(index)));
        !self.pending.is_empty()
    }

    /// The cells to evaluate, and the end that they extend if the old cell stays.
    fn children(
        &self,
        cell: usize,
        moves: &[(usize, Move, f64)],
    ) -> (Vec<Vec<Span>>, Option<(usize, usize)>) {
        let (spans, (worst, remedy, error)) = (&self.cells[cell].spans, moves[0]);
        let with = |span: Span| [&spans[..worst], &[span], &spans[worst + 1..]].concat();
        let span = spans[worst];
        let order = span.order.min(if spans.len() <= 2 { 12 } else { 8 }).max(8);
        match remedy {
            Move::Extend(side) => {
                let z = span.reach[side].unwrap_or(TAIL) + REACH_STEP;
                let (mut ends, mut reach) = ([span.ends[side]; 2], [None; 2]);
                (ends[side], reach[side]) = (span.latent.at_score([-z, z][side]), Some(z));
                let is_empty = ends[1] - ends[0] < 1e-9;
                (
                    Vec::from_iter((!is_empty).then(|| with(Span { ends, order, reach, ..span }))),
                    Some((worst, side)),
                )
            }
            Move::Split(share) => {
                let cut = span.ends[0] + share * (span.ends[1] - span.ends[0]);
                let low =
                    Span { ends: [span.ends[0], cut], order, reach: [span.reach[0], None], ..span };
                let high =
                    Span { ends: [cut, span.ends[1]], order, reach: [None, span.reach[1]], ..span };
                (vec![with(low), with(high)], None)
            }
            Move::Raise | Move::Stuck => {
                let mut raised = spans.clone();
                // An axis whose turn would come next is raised now, to save a pass.
                for (index, ..) in moves
                    .iter()
                    .filter(|m| m.1 == Move::Raise && m.2 >= (error / 100.0).max(0.2).min(error))
                {
                    raised[*index].order =
                        ORDERS.into_iter().find(|n| *n > spans[*index].order).unwrap_or(ORDERS[3]);
                }
                (vec![raised], None)
            }
        }
    }

    fn size(&self, spans: &[Span]) -> usize {
        spans.iter().fold(self.combinations, |size, span| size.saturating_mul(span.order))
    }
}

impl Span {
    fn remedy(&self, coefficients: [f64; NULLS], fall: f64) -> Move {
        let [low, high] = self.ends;
        let signs_agree =
            |agree: bool| coefficients.windows(2).all(|pair| (pair[0] * pair[1] > 0.0) == agree);
        if fall < 0.5 && self.order < ORDERS[3] {
            Move::Raise
        } else if high - low < 1e-12 * low.abs().max(high.abs()).max(1e-60) {
            Move::Stuck
        } else if self.reach == [None; 2] && fall > 0.6 && signs_agree(false) {
            // Coefficients that alternate, or all agree, point to trouble at one end.
            Move::Split(0.2)
        } else if self.reach == [None; 2] && fall > 0.6 && signs_agree(true) {
            Move::Split(0.8)
        } else {
            // Off centre, where a model is less likely to be singular.
            Move::Split(0.487_129)
        }
    }
}

impl Pass {
    fn block(&mut self, integrand: &mut Integrand, nodes: &mut Nodes) {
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
        integrand.evaluate(nodes, true);
        integrand.accumulate(weights, &mut self.tally);

        let mut weighted = vec![0.0; integrand.signals.len()];
        for (lane, weight) in weights.iter().enumerate().filter(|_| !self.spans.is_empty()) {
            weighted
                .iter_mut()
                .zip(&integrand.signals)
                .for_each(|(out, signal)| *out = weight * signal[lane]);
            for (span, marginals) in self.spans.iter().zip(&mut self.marginals) {
                marginals[indices[span.axis][lane]]
                    .iter_mut()
                    .zip(&weighted)
                    .for_each(|(sum, x)| *sum += x);
            }
        }
    }

    fn finish(self) -> Cell {
        let probes = (self.spans.iter().zip(&self.rules).zip(&self.marginals)).map(
            |((span, rule), marginals)| {
                std::array::from_fn(|k| {
                    let factor = |node: usize| match k.checked_sub(NULLS) {
                        None => rule.nulls[node][k],
                        // The signal at the end, times twice the mass beyond, since it may still grow.
                        Some(side) if node == side * (span.order - 1) => span.reach[side]
                            .map_or(0.0, |z| 2.0 * normal::cdf(-z) / rule.weights[node]),
                        Some(_) => 0.0,
                    };
                    let mut probe = vec![0.0; self.tally.signals.len()];
                    for (marginal, factor) in
                        marginals.iter().zip((0..span.order).map(factor)).filter(|(_, f)| *f != 0.0)
                    {
                        probe.iter_mut().zip(marginal).for_each(|(sum, x)| *sum += factor * x);
                    }
                    probe
                })
            },
        );
        Cell { probes: probes.collect(), spans: self.spans, tally: self.tally }
    }
}
