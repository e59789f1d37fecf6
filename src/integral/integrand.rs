//! Every design's signals at a block of nodes, and a record of the trouble met on the way.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    ALL, Care, Designs, Evaluator, Ledger, Status, Tally, evaluator::Treatment, scrambled_sobol,
};
use crate::{
    criterion::{Basis, conditioning},
    model::{Source, packed},
    number::{
        column::{BLOCK, Column, dot, update},
        normal,
    },
    prior::{Axis, Nodes, Space},
    problem::Problem,
    scenario::CriterionKind,
};

/// What is known of one design so far.
#[derive(Default)]
pub struct Record {
    treatment: Treatment,
    /// A typical utility. The signal is the utility less this, so that a constant sums exactly.
    pub reference: f64,
    /// Typical diagonal entries of the information.
    pub diagonal: Vec<f64>,
    pub trouble: Trouble,
    /// Even the sum of the information over a few nodes is singular.
    pub seems_singular: bool,
}

impl Record {
    pub fn basis(&self) -> Option<&Basis> {
        self.treatment.basis.as_ref()
    }

    pub(super) fn forgo_basis(&mut self) {
        self.trouble.forgoes_basis |= self.treatment.basis.take().is_some();
    }

    pub fn is_troubled(&self) -> bool {
        !self.trouble.singular.is_empty() || !self.trouble.undefined.is_empty()
    }
}

/// All that one block of nodes can change for the next. It soon stops changing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    /// Points of the prior, each with mass around it, where the design is singular.
    pub singular: Vec<Vec<f64>>,
    pub undefined: Vec<Vec<f64>>,
    /// Trouble was seen, and left out, beyond the 1e-9 quantile of a tail.
    pub is_remote: bool,
    /// Whether the utility, and whether the information, is left out beyond the horizon. That is
    /// done where it diverges only when several parameters are extreme together.
    pub is_cut: [bool; 2],
    /// The information has no average, so it is not worth the digits that its basis would take.
    pub forgoes_basis: bool,
    /// Counted only until there are enough to trust.
    flaws: usize,
}

/// What a block of nodes is for.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// With each node's squared distance into the tails.
    Weighted {
        weights: &'a [f64],
        depth: &'a [f64],
    },
    Draws,
    Probes,
}

pub struct Integrand {
    pub evaluator: Evaluator,
    pub space: Space,
    pub records: Vec<Record>,
    /// Design by design: the utility, then the information's entries. Zero where there are none.
    pub signals: Vec<Column>,
    pub status: Vec<[Status; BLOCK]>,
    is_irregular: Vec<bool>,
    rounding: Vec<Column>,
    /// The work that each design took in the last block.
    spent: Vec<u64>,
    /// The signals per design.
    pub(super) stride: usize,
    pub(super) allowed: f64,
    /// An exact sum visits every node, to add up the mass of the troubled ones.
    pub(super) exhaustive: bool,
}

impl Integrand {
    pub fn new(problem: Arc<Problem>, space: Space, allowed: f64, exhaustive: bool) -> Self {
        let entries = if problem.is_direct() { 0 } else { packed(problem.criterion.order(), 0) };
        let mut integrand = Self::unprepared(problem, space, allowed, exhaustive, 1 + entries);
        integrand.pilot();
        integrand
    }

    /// The utilities alone, under the prior given one parameter. What the `whole` prior's integrand
    /// leaves out is left out here too.
    pub fn conditional(whole: &Self, space: Space, allowed: f64, exhaustive: bool) -> Self {
        let problem = whole.evaluator.problem.clone();
        let mut integrand = Self::unprepared(problem, space, allowed, exhaustive, 1);
        for (record, whole) in integrand.records.iter_mut().zip(&whole.records) {
            let Trouble { is_cut: [is_cut, _], flaws, .. } = whole.trouble;
            record.trouble = Trouble { is_cut: [is_cut; 2], flaws, ..Trouble::default() };
            record.reference = whole.reference;
        }
        integrand
    }

    fn unprepared(
        problem: Arc<Problem>,
        space: Space,
        allowed: f64,
        exhaustive: bool,
        stride: usize,
    ) -> Self {
        let designs = problem.designs.len();
        Self {
            evaluator: Evaluator::new(problem),
            space,
            records: (0..designs).map(|_| Record::default()).collect(),
            signals: vec![[0.0; BLOCK]; designs * stride],
            status: vec![[Status::Regular; BLOCK]; designs],
            is_irregular: vec![false; designs],
            rounding: vec![[0.0; BLOCK]; designs],
            spent: vec![0; designs],
            stride,
            allowed,
            exhaustive,
        }
    }

    pub fn utility_signal(&self, design: usize) -> usize {
        design * self.stride
    }

    pub fn information_signals(&self, design: usize) -> Range<usize> {
        design * self.stride + 1..(design + 1) * self.stride
    }

    /// The signals that are linear in a design's information.
    pub(super) fn linear_signals(&self, design: usize) -> Range<usize> {
        let is_trace = self.evaluator.problem.criterion.kind == CriterionKind::Trace;
        let information = self.information_signals(design);
        information.start - usize::from(is_trace)..information.end
    }

    pub fn tally(&self) -> Tally {
        Tally {
            weight: 0.0,
            signals: vec![0.0; self.signals.len()],
            ledgers: vec![Ledger::default(); self.records.len()],
        }
    }

    /// The work of one node on the fast path.
    pub fn cost(&self) -> u64 {
        (0..self.records.len()).map(|design| self.evaluator.cost(design)).sum::<u64>() + 1
    }

    /// Once a flaw has been confirmed a few times, confirming it again only costs time.
    fn enough_flaws(&self) -> usize {
        if self.exhaustive { 32 } else { 2 }
    }

    pub(super) fn troubles(&self) -> impl Iterator<Item = &Trouble> {
        self.records.iter().map(|record| &record.trouble)
    }

    /// Takes up where another integrand of the same problem has got to.
    pub(super) fn assume(&mut self, troubles: &[Trouble]) {
        for (record, trouble) in self.records.iter_mut().zip(troubles) {
            record.trouble.clone_from(trouble);
            if trouble.forgoes_basis {
                record.forgo_basis();
            }
            record.treatment.information_only = !trouble.singular.is_empty() && !self.exhaustive;
        }
    }

    pub fn care(&self, design: usize) -> Care<'static> {
        let trust_flaws = self.records[design].trouble.flaws >= self.enough_flaws();
        Care { allowed: self.allowed, trust_flaws, weights: &[] }
    }

    /// Looks at a few nodes, to choose each design's reference and basis.
    fn pilot(&mut self) {
        let (points, weights) = pilot_points(&self.space);
        let mut nodes = self.space.nodes();
        self.space.place(&mut nodes, &points[..1]);
        // The first node shows a design that is flawed everywhere before much is spent on it.
        self.evaluate(&nodes, Role::Probes, ALL);
        self.evaluate(&nodes, Role::Probes, ALL);
        self.records.iter_mut().for_each(|record| record.treatment.information_only = false);
        self.space.place(&mut nodes, &points);
        self.evaluate(&nodes, Role::Probes, ALL);

        let problem = self.evaluator.problem.clone();
        let order = problem.criterion.order();
        for (design, source) in problem.designs.iter().map(|design| &design.source).enumerate() {
            let first = self.signals[self.utility_signal(design)][0];
            let average: Vec<f64> = self.signals[self.information_signals(design)]
                .iter()
                .map(|c| dot(&weights, c))
                .collect();
            let record = &mut self.records[design];
            record.reference = if first.is_finite() { first } else { 0.0 };
            if matches!(source, Source::Utility(_)) || !record.trouble.undefined.is_empty() {
                continue;
            }
            record.diagonal = (0..order).map(|i| average[packed(i, i)]).collect();
            let is_linear = problem.criterion.kind == CriterionKind::Trace;
            if !is_linear && 8.0 * f64::EPSILON * conditioning(&average, order) > self.allowed {
                let nodes: Vec<_> =
                    weights.iter().enumerate().map(|(lane, w)| (nodes.node(lane), *w)).collect();
                record.treatment.basis = problem.criterion.basis(source, &nodes);
                record.seems_singular = record.basis().is_none();
                if record.basis().is_some() {
                    record.diagonal.fill(1.0);
                }
            }
        }
    }

    /// Fills the signals of these designs, and records any trouble.
    pub fn evaluate(&mut self, nodes: &Nodes, role: Role, designs: Designs) {
        let (weights, depth) = match role {
            Role::Weighted { weights, depth } if !self.exhaustive => (weights, depth),
            _ => (&[][..], &[][..]),
        };
        for design in 0..self.records.len() {
            let (before, is_cut) = (self.evaluator.work, self.records[design].trouble.is_cut);
            if designs >> design & 1 == 0 {
                self.clear(design, nodes.len);
            } else if is_cut == [false; 2] {
                self.evaluate_design(design, nodes, Care { weights, ..self.care(design) });
            } else {
                self.evaluate_within_horizon(design, nodes, weights, depth);
            }
            // A draw that meets trouble shows that it has mass, however far out it lies.
            self.note_trouble(design, nodes, !matches!(role, Role::Draws));
            self.spent[design] = self.evaluator.work - before;
        }
    }

    fn evaluate_within_horizon(
        &mut self,
        design: usize,
        nodes: &Nodes,
        weights: &[f64],
        depth: &[f64],
    ) {
        let (is_cut, horizon) = (self.records[design].trouble.is_cut, self.space.horizon);
        let remote = || (0..depth.len()).filter(|lane| depth[*lane] > horizon);
        let mut weights = weights.to_vec();
        remote().filter(|_| is_cut == [true; 2]).for_each(|lane| weights[lane] = 0.0);
        self.evaluate_design(design, nodes, Care { weights: &weights, ..self.care(design) });
        let signals = self.signals[design * self.stride..][..self.stride].iter_mut().enumerate();
        for (_, signal) in signals.filter(|(k, _)| is_cut[usize::from(*k > 0)]) {
            remote().for_each(|lane| signal[lane] = 0.0);
        }
        for lane in remote().filter(|_| is_cut[0]) {
            (self.rounding[design][lane], self.status[design][lane]) = (0.0, Status::Regular);
        }
    }

    fn clear(&mut self, design: usize, len: usize) {
        let signals = &mut self.signals[design * self.stride..][..self.stride];
        signals.iter_mut().for_each(|column| column[..len].fill(0.0));
        self.rounding[design].fill(0.0);
        self.is_irregular[design] = false;
        self.status[design].fill(Status::Regular);
    }

    /// Fills the signals cheaply and records nothing: a node marked as flawed may not be.
    pub fn glance(&mut self, nodes: &Nodes) {
        (0..self.records.len()).for_each(|design| {
            self.evaluate_design(design, nodes, Care::glance());
        });
    }

    fn evaluate_design(&mut self, design: usize, nodes: &Nodes, care: Care) {
        let (record, len) = (&self.records[design], nodes.len);
        let is_decided = !record.trouble.undefined.is_empty();
        if is_decided && !self.exhaustive {
            return self.clear(design, len);
        }
        let signals = &mut self.signals[design * self.stride..][..self.stride];
        let values = self.evaluator.evaluate(design, &self.space, nodes, &record.treatment, care);
        (self.status[design], self.rounding[design]) = (values.status, values.rounding);
        self.is_irregular[design] = values.is_irregular;
        let (utility, information) = signals.split_first_mut().expect("there is always a utility");
        update(&mut utility[..len], &values.utility, &values.utility, |_, u, _| {
            u - record.reference
        });
        if record.treatment.information_only {
            utility.fill(0.0);
        } else if values.is_irregular {
            let flawed =
                |(_, status): &(_, Status)| matches!(status, Status::Singular | Status::Undefined);
            utility
                .iter_mut()
                .zip(values.status)
                .filter(flawed)
                .for_each(|(signal, _)| *signal = 0.0);
        }
        information
            .iter_mut()
            .zip(&values.information)
            .for_each(|(out, entry)| out[..len].copy_from_slice(&entry[..len]));
        for lane in (0..care.weights.len()).filter(|lane| care.weights[*lane] == 0.0) {
            signals.iter_mut().for_each(|signal| signal[lane] = 0.0);
            self.rounding[design][lane] = 0.0;
        }
    }

    fn note_trouble(&mut self, design: usize, nodes: &Nodes, remote_is_left_out: bool) {
        const WITNESSES: usize = 6;
        let enough = self.enough_flaws();
        let Record { trouble, treatment, .. } = &mut self.records[design];
        let kinds = [
            (Status::Singular, &mut trouble.singular),
            (Status::Undefined, &mut trouble.undefined),
        ];
        for (status, witnesses) in kinds.into_iter().filter(|_| self.is_irregular[design]) {
            let lanes = (0..nodes.len).filter(|lane| self.status[design][*lane] == status);
            if witnesses.len() >= WITNESSES || lanes.clone().next().is_none() {
                trouble.flaws += lanes.count();
                continue;
            }
            let mut points =
                lanes.map(|lane| self.space.point(&nodes.node(lane))).filter(|point| {
                    let is_left_out = remote_is_left_out && self.space.is_remote(point);
                    trouble.is_remote |= is_left_out;
                    !is_left_out
                });
            // The first and last are the likeliest to lie in separate regions.
            for point in [points.next(), points.next_back()].into_iter().flatten() {
                trouble.flaws += 1;
                witnesses.push(point);
            }
        }
        trouble.flaws = trouble.flaws.min(enough);
        treatment.information_only = !trouble.singular.is_empty() && !self.exhaustive;
    }

    /// Adds the last block's nodes to `tally`.
    pub fn accumulate(&self, weights: &[f64], tally: &mut Tally) {
        tally.weight += dot(weights, &[1.0; BLOCK]);
        tally
            .signals
            .iter_mut()
            .zip(&self.signals)
            .for_each(|(sum, signal)| *sum += dot(weights, signal));
        for (design, ledger) in tally.ledgers.iter_mut().enumerate() {
            let (reference, mut sizes) = (self.records[design].reference, [0.0; BLOCK]);
            let utility = &self.signals[self.utility_signal(design)];
            update(&mut sizes[..weights.len()], utility, utility, |_, u, _| (u + reference).abs());
            ledger.work += self.spent[design] as f64;
            ledger.size += dot(weights, &sizes);
            ledger.rounding += dot(weights, &self.rounding[design]);
            if self.is_irregular[design] {
                self.status[design]
                    .iter()
                    .zip(weights)
                    .for_each(|(status, w)| ledger.mass[*status as usize] += w);
            }
        }
    }
}

/// The atoms of a small discrete prior, or else the centre and a spread of points.
fn pilot_points(space: &Space) -> (Vec<Vec<f64>>, Vec<f64>) {
    const COUNT: usize = 24;
    if space.dimension() > 0 || space.combinations() > BLOCK {
        let mut points = vec![space.centre()];
        points.extend(
            scrambled_sobol(COUNT - 1, space.axes.len(), 0)
                .map(|p| p.into_iter().map(normal::quantile).collect()),
        );
        return (points, vec![1.0 / COUNT as f64; COUNT]);
    }
    let mut nodes = vec![(Vec::new(), 1.0)];
    for axis in &space.axes {
        let Axis::Atoms(atoms) = axis else { continue };
        let extend = |(point, weight): &(Vec<f64>, f64), atom: usize| {
            (
                [point, &[normal::quantile(atoms.middle(atom))][..]].concat(),
                weight * atoms.shares[atom],
            )
        };
        nodes = nodes
            .iter()
            .flat_map(|node| (0..atoms.shares.len()).map(move |atom| extend(node, atom)))
            .collect();
    }
    nodes.into_iter().unzip()
}
