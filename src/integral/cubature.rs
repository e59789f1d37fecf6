//! Adaptive tensor-product Gauss rules. With no continuous axis, this is the exact sum.
//!
//! The prior is cut into cells. Each round takes the cells with the largest errors and raises the
//! order of an axis that is converging, halves one that is not, or reaches further into a tail.

use std::sync::Arc;

use super::{
    Bound, Combination, Designs, Goal, Integrand, Tally,
    batch::{Batch, Sequence, Sums},
    cell::{Cell, Reading, Span},
    grid::{Grid, Side},
};
use crate::{
    number::sort_by,
    prior::{Axis, Space, TAIL},
};

/// The orders that an axis steps through.
const ORDERS: [usize; 4] = [8, 12, 17, 24];

/// How much further a tail is followed each time, and at most, in normal scores.
const REACH_STEP: f64 = 2.5;
const FURTHEST: f64 = 20.0;

/// Where a span is halved: a model is less likely to be singular there than in the very middle.
const OFF_CENTRE: f64 = 0.487_129;

#[derive(Clone, Copy, PartialEq)]
enum Move {
    Raise,
    /// At this share of the span.
    Split(f64),
    Extend(usize),
    /// The error is there, but nothing can be done about it.
    Stuck,
    /// The same, of a tail that cannot be followed.
    Barred,
}

/// The cell that another has replaced.
type Origin = Arc<Cell>;

#[derive(Clone)]
pub struct Cubature {
    cells: Vec<(Arc<Cell>, Option<Origin>)>,
    pending: Vec<(Vec<Span>, Option<Origin>)>,
    /// The signals per design.
    stride: usize,
    combinations: usize,
    /// The largest size that each signal has shown.
    heights: Vec<f64>,
    /// Per signal, whether it has shown a ridge that other cells may hide.
    is_ridged: Vec<bool>,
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

    /// `pieces` cuts the first continuous axis at the start, so that a narrow peak is not missed.
    /// `barred` is the survey's.
    pub fn new(
        integrand: &Integrand,
        order: usize,
        pieces: usize,
        barred: &[[Designs; 2]],
    ) -> Self {
        let span = |axis: &Axis| {
            let (latent, tails) = (axis.latent()?, axis.tails());
            let end = |side: usize| match tails[side] {
                true => latent.at_score([-TAIL, TAIL][side]),
                false => latent.bounds()[side],
            };
            Some(Span {
                latent,
                ends: [end(0), end(1)],
                order,
                reach: tails.map(|is_tail| is_tail.then_some(TAIL)),
                barred: barred[axis.columns()[0]],
                absent: 0,
            })
        };
        let space = &integrand.space;
        let whole: Vec<Span> = space.axes.iter().filter_map(span).collect();
        let mut pending = vec![whole];
        for left in (2..=pieces).rev() {
            let mut rest = pending.pop().expect("there is a cell");
            let mut first = rest.clone();
            [first[0], rest[0]] = rest[0].split(2.0 * OFF_CENTRE / left as f64);
            pending.extend([first, rest]);
        }
        Self {
            cells: Vec::new(),
            pending: pending.into_iter().map(|spans| (spans, None)).collect(),
            stride: integrand.stride,
            combinations: space.combinations(),
            heights: Vec::new(),
            is_ridged: vec![false; integrand.signals.len()],
            count: 0,
        }
    }

    /// The nodes of the coming round, in the order in which their sums must be given.
    pub fn pending(&self, designs: Designs) -> Vec<Batch> {
        self.pending.iter().rev().map(|(spans, _)| self.batch(spans, designs)).collect()
    }

    /// The nodes of the cells as they stand.
    pub fn summed(&self, designs: Designs) -> Vec<Batch> {
        self.cells.iter().map(|(cell, _)| self.batch(&cell.spans, designs)).collect()
    }

    fn batch(&self, spans: &[Span], designs: Designs) -> Batch {
        let designs = spans.iter().fold(designs, |designs, span| designs & !span.absent);
        Batch { sequence: Sequence::Grid(sides(spans)), nodes: 0..self.size(spans), designs }
    }

    /// Takes the sums over the next pending cell.
    pub fn accept(&mut self, sums: Sums, integrand: &Integrand) {
        let (spans, origin) = self.pending.pop().expect("the sums are of a pending cell");
        let grid = Grid::new(&sides(&spans), &integrand.space);
        self.count += self.size(&spans);
        self.heights.resize(integrand.signals.len(), 0.0);
        let cell = Cell::new(spans, &grid, sums, integrand, &mut self.heights);
        cell.narrow_ridges().for_each(|signal| self.is_ridged[signal] = true);
        self.cells.push((cell.into(), origin));
    }

    pub fn tallies(&self) -> Vec<&Tally> {
        self.cells.iter().map(|(cell, _)| &cell.tally).collect()
    }

    fn errors<'a>(
        &'a self,
        (cell, origin): &'a (Arc<Cell>, Option<Origin>),
        of: &'a Combination,
    ) -> impl Iterator<Item = (usize, Move, f64)> {
        cell.spans.iter().enumerate().flat_map(move |(index, span)| {
            let reading = cell.read(index, of, &self.heights);
            let mut error = reading.error;
            // A peak that the parent saw may have slipped between these nodes.
            if let Some(parent) = origin.as_ref().filter(|_| reading.fall >= 0.5) {
                error = error.max(parent.read(index, of, &self.heights).error / 16.0);
            }
            let tail = |side: usize| {
                let is_barred = |(signal, _): &(usize, f64)| {
                    span.barred[side] >> (signal / self.stride) & 1 == 1
                };
                let can_extend =
                    span.reach[side].is_some_and(|z| z < FURTHEST) && !of.0.iter().any(is_barred);
                let remedy = if can_extend { Move::Extend(side) } else { Move::Barred };
                (index, remedy, reading.beyond[side])
            };
            [(index, span.remedy(&reading), error), tail(0), tail(1)]
        })
    }

    pub fn bound(&self, of: &Combination) -> Bound {
        let is_blind = of.0.iter().any(|(signal, _)| self.is_ridged[*signal]);
        let mut bound = Bound { is_blind, ..Bound::default() };
        for (_, remedy, error) in self.cells.iter().flat_map(|cell| self.errors(cell, of)) {
            bound.error += error;
            if let Move::Stuck | Move::Barred = remedy {
                bound.floor += error;
            }
            if let Move::Extend(_) | Move::Barred = remedy {
                bound.beyond += error;
            }
        }
        bound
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
                    .filter(|(_, remedy, error)| {
                        !matches!(remedy, Move::Stuck | Move::Barred) && *error > 0.0
                    })
                    .collect();
                sort_by(&mut moves, |(.., error)| -error);
                (!moves.is_empty()).then_some((index, moves))
            })
            .collect();
        sort_by(&mut candidates, |(_, moves)| -moves[0].2);
        let total: f64 = candidates.iter().map(|(_, moves)| moves[0].2).sum();
        if total < 0.02 {
            return false;
        }
        let (mut treated, mut replaced) = (0.0, Vec::new());
        for (index, moves) in candidates {
            let children = children(&self.cells[index].0.spans, &moves);
            let size: usize = children.iter().map(|spans| self.size(spans)).sum();
            if treated > 0.7 * total || size > most {
                break;
            }
            (treated, most) = (treated + moves[0].2, most - size);
            match moves[0] {
                (span, Move::Extend(side), _) => {
                    Arc::make_mut(&mut self.cells[index].0).spans[span].reach[side] = None;
                    self.pending.extend(children.into_iter().map(|spans| (spans, None)));
                }
                _ => replaced.push((index, children)),
            }
        }
        sort_by(&mut replaced, |(index, _)| *index as f64);
        for (index, children) in replaced.into_iter().rev() {
            let origin = self.cells.swap_remove(index).0;
            self.pending.extend(children.into_iter().map(|spans| (spans, Some(origin.clone()))));
        }
        !self.pending.is_empty()
    }

    fn size(&self, spans: &[Span]) -> usize {
        spans.iter().fold(self.combinations, |size, span| size.saturating_mul(span.order))
    }
}

fn sides(spans: &[Span]) -> Vec<Side> {
    spans.iter().map(|span| Side { ends: span.ends, order: span.order }).collect()
}

/// The cells that carry out the first of these moves.
fn children(spans: &[Span], moves: &[(usize, Move, f64)]) -> Vec<Vec<Span>> {
    let (worst, remedy, error) = moves[0];
    let with = |span: Span| [&spans[..worst], &[span], &spans[worst + 1..]].concat();
    let span = spans[worst];
    let order = span.order.min(if spans.len() <= 2 { 12 } else { 8 }).max(8);
    match remedy {
        Move::Extend(side) => {
            let z = span.reach[side].unwrap_or(TAIL) + REACH_STEP;
            let (mut ends, mut reach) = ([span.ends[side]; 2], [None; 2]);
            (ends[side], reach[side]) = (span.latent.at_score([-z, z][side]), Some(z));
            let is_empty = ends[1] - ends[0] < 1e-9;
            let absent = span.barred[side];
            Vec::from_iter((!is_empty).then(|| with(Span { ends, order, reach, absent, ..span })))
        }
        Move::Split(share) => Span { order, ..span }.split(share).map(with).to_vec(),
        Move::Raise | Move::Stuck | Move::Barred => {
            let mut raised = spans.to_vec();
            // An axis whose turn would come next is raised now, to save a pass.
            for (index, ..) in moves
                .iter()
                .filter(|m| m.1 == Move::Raise && m.2 >= (error / 100.0).max(0.2).min(error))
            {
                raised[*index].order =
                    ORDERS.into_iter().find(|n| *n > spans[*index].order).unwrap_or(ORDERS[3]);
            }
            vec![raised]
        }
    }
}

impl Span {
    fn split(self, share: f64) -> [Self; 2] {
        let cut = self.ends[0] + share * (self.ends[1] - self.ends[0]);
        [
            Self { ends: [self.ends[0], cut], reach: [self.reach[0], None], ..self },
            Self { ends: [cut, self.ends[1]], reach: [None, self.reach[1]], ..self },
        ]
    }

    fn remedy(&self, reading: &Reading) -> Move {
        let ([low, high], fall) = (self.ends, reading.fall);
        let signs_agree = |agree: bool| {
            reading.coefficients.windows(2).all(|pair| (pair[0] * pair[1] > 0.0) == agree)
        };
        // Under a whole bell curve, coefficients fall slowly even when all is well.
        let converging = if self.reach.iter().all(Option::is_some) { 0.7 } else { 0.5 };
        if fall < converging && self.order < ORDERS[3] {
            Move::Raise
        } else if high - low < 1e-12 * low.abs().max(high.abs()).max(1e-250) {
            Move::Stuck
        } else if self.reach == [None; 2] && fall > 0.6 && signs_agree(false) {
            // Coefficients that alternate, or all agree, point to trouble at one end.
            Move::Split(0.2)
        } else if self.reach == [None; 2] && fall > 0.6 && signs_agree(true) {
            Move::Split(0.8)
        } else {
            Move::Split(OFF_CENTRE)
        }
    }
}
