//! One round of a rule, cut into pieces that other threads can help with.
//!
//! This thread works from the first piece forwards and its helpers from the last backwards. It never
//! waits: a piece whose sums have not arrived when its turn comes is done here. The cuts do not
//! depend on the helpers, and the pieces are added in order, so neither does any digit of a result.

use std::{collections::VecDeque, sync::Arc};

use super::{
    Integrand,
    batch::{Batch, Pass, Sequence, Sums},
    crew::{self, Order, Report},
    integrand::Trouble,
};
use crate::{number::column::BLOCK, scenario::Scenario};

/// The least work in a piece, unless its batch has less.
const PIECE: u64 = 500_000;

/// Pieces grow so that a round has about this many at most, and memory does not grow with the nodes.
const PIECES: usize = 256;

/// The work that repays calling the helpers, and what is added for each number in a scenario's tables.
const WORTH_SHARING: u64 = 1_500_000;
const PER_CELL: u64 = 300;

struct Piece {
    /// The index of the batch that it was cut from.
    whole: usize,
    batch: Batch,
    report: Option<Report>,
}

pub struct Round {
    /// Those not yet added. Helpers know a piece by how many follow it.
    pieces: VecDeque<Piece>,
    pass: Option<Pass>,
    /// Over the earlier pieces of the batch in hand.
    sums: Option<Sums>,
    /// Only if the round is worth sharing.
    scenario: Option<Arc<Scenario>>,
    /// The helpers' order, and the troubles that their sums assume.
    order: Option<(u32, Vec<Trouble>)>,
}

impl Round {
    /// Helpers are called only if there is a `scenario` for them to make the integrand from.
    pub fn new(batches: Vec<Batch>, work_per_node: u64, scenario: Option<Arc<Scenario>>) -> Self {
        let total: usize = batches.iter().map(|batch| batch.nodes.len()).sum();
        let size = ((PIECE / work_per_node) as usize).max(total / PIECES).max(1);
        let mut pieces = VecDeque::new();
        for (whole, Batch { sequence, nodes, designs }) in batches.into_iter().enumerate() {
            // A piece of a grid has its own marginal sums, which must be few beside its nodes.
            let least = match &sequence {
                Sequence::Grid(sides) if sides.len() > 2 => 4 * BLOCK,
                _ => BLOCK,
            };
            let size = size.max(least).next_multiple_of(BLOCK);
            pieces.extend(nodes.clone().step_by(size).map(|start| {
                let nodes = start..nodes.end.min(start + size);
                let batch = Batch { sequence: sequence.clone(), nodes, designs };
                Piece { whole, batch, report: None }
            }));
        }
        let scenario = scenario.filter(|scenario| {
            let least = WORTH_SHARING + PER_CELL * scenario.table_cells() as u64;
            pieces.len() > 1 && total as u64 * work_per_node > least
        });
        Self { pieces, pass: None, sums: None, scenario, order: None }
    }

    pub fn is_done(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Does one block, or takes one piece from a helper. Gives the index and sums of a batch that is
    /// now complete.
    pub fn advance(&mut self, integrand: &mut Integrand) -> Option<(usize, Sums)> {
        if self.pass.is_none() {
            self.confer(integrand);
        }
        let piece = self.pieces.front_mut()?;
        let pass = self.pass.get_or_insert_with(|| Pass::new(&piece.batch, integrand));
        if let Some(Report { work, sums, .. }) = piece.report.take() {
            integrand.evaluator.work += work;
            pass.sums.all().zip(sums).for_each(|(sum, x)| *sum = x);
        } else if !pass.advance(integrand) {
            return None;
        }
        let (whole, mut sums) = (self.pieces.pop_front()?.whole, self.pass.take()?.sums);
        if let Some(mut earlier) = self.sums.take() {
            sums.all().zip(earlier.all()).for_each(|(sum, x)| *sum += *x);
        }
        if self.pieces.front().is_some_and(|next| next.whole == whole) {
            self.sums = Some(sums);
            return None;
        }
        Some((whole, sums))
    }

    /// Collects what the helpers have done, or gives them an order if they have none that holds.
    fn confer(&mut self, integrand: &Integrand) {
        let Some(scenario) = &self.scenario else { return };
        if let Some((id, troubles)) = &self.order {
            if integrand.troubles().eq(troubles) {
                for report in crew::reports(*id) {
                    if let Some(index) = self.pieces.len().checked_sub(report.piece + 1) {
                        self.pieces[index].report = Some(report);
                    }
                }
                return;
            }
            self.pieces.iter_mut().for_each(|piece| piece.report = None);
        }
        let troubles: Vec<Trouble> = integrand.troubles().cloned().collect();
        let id = crew::brief(&|id, helper, helpers| {
            let numbered = self.pieces.iter().skip(1).rev().enumerate();
            let share = numbered.skip(helper).step_by(helpers);
            Order {
                id,
                scenario: scenario.clone(),
                allowed: integrand.allowed,
                exhaustive: integrand.exhaustive,
                troubles: troubles.clone(),
                pieces: share.map(|(number, piece)| (number, piece.batch.clone())).collect(),
            }
        });
        self.order = Some((id, troubles));
    }
}

impl Drop for Round {
    fn drop(&mut self) {
        self.order.iter().for_each(|(id, _)| crew::dismiss(*id));
    }
}
