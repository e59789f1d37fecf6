//! What the search maximises: the logarithm of a design's worth on a fixed rule.
//!
//! The worth is exp(U/p) for D, −1/U for A, and U for E and the trace. It is concave in the design
//! and doubles with the runs, so a ratio of worths is an efficiency. The derivative of its logarithm
//! in the weight of a point is the *sensitivity*, which averages 1 over the design's own points.
//!
//! With locked runs, a design is the free part alone. A "point" then stands for the locked runs
//! with all the others at that point, so the sensitivity still averages 1 and bounds the worth.

use std::{f64::consts::LN_2, mem::take, rc::Rc, sync::Arc};

use nalgebra::DMatrix;

use super::{
    cap::{Cap, LARGEST_LOG},
    gradient::{Differentiator, Gradient, add_squares},
    group::{self, Group},
    meter::Meter,
    rows::{self, Rows, Shifting, root_size},
    rule::{Block, Rule},
};
use crate::{
    formula::Registers,
    number::{
        column::{BLOCK, Column, dot, sweep, update},
        elementary::ln,
    },
    problem::{Problem, Surface},
    scenario::CriterionKind,
};

/// Points are scanned this many at a time, to stay in cache.
const BATCH: usize = 16;

pub struct Assessment {
    /// −∞ if the model is invalid at a point.
    pub value: f64,
    pub sensitivity: Vec<f64>,
    /// The derivatives of the value in each point's factors, if they were asked for.
    pub slopes: Vec<f64>,
}

pub struct Utility {
    pub meter: Rc<Meter>,
    pub rule: Rule,
    /// How far the criterion is rounded off where it has no gradient; 0 for not at all.
    pub smoothing: f64,
    /// Points that share the weight `smoothing` in every design, so that M is never singular.
    pub ballast: Vec<Group>,
    /// Groups that are part of every design. Their sizes are shares of the whole.
    pub locked: Vec<Group>,
    problem: Arc<Problem>,
    /// Whether the targets make a difference. Under D, a full set only adds a constant.
    has_targets: bool,
    cap: Cap,
    /// Whether the information is averaged before the criterion is taken.
    averages_first: bool,
    rows: Rows,
    at_nodes: Differentiator,
    at_average: Differentiator,
    /// By block, for the design last assessed.
    gradients: Vec<Gradient>,
    /// The gain of that design's own points, which turns gains into sensitivities.
    own_gain: f64,
    /// The share of that gain which the locked groups make.
    locked_gain: f64,
    registers: Registers,
    jacobian: Vec<Column>,
    scratch: Vec<Column>,
}

impl Utility {
    pub fn new(
        problem: Arc<Problem>,
        surface: Rc<Surface>,
        averages_first: bool,
        rule: Rule,
        meter: Rc<Meter>,
    ) -> Self {
        let criterion = &problem.criterion;
        let is_logarithmic = criterion.kind == CriterionKind::D && !averages_first;
        let is_constant = is_logarithmic && criterion.order() == criterion.parameters;
        let targets =
            criterion.targets.as_ref().filter(|_| !is_constant).map(|_| criterion.order());
        let may_be_singular = criterion.order() < criterion.parameters
            || averages_first
            || matches!(criterion.kind, CriterionKind::E | CriterionKind::Trace);
        let shifting = match (is_logarithmic, targets) {
            (false, _) => Shifting::Large,
            (true, None) => Shifting::Any,
            (true, Some(_)) => Shifting::Alike,
        };
        Self {
            meter,
            rule,
            smoothing: 0.0,
            ballast: Vec::new(),
            locked: Vec::new(),
            has_targets: targets.is_some(),
            cap: Cap::new(f64::INFINITY),
            averages_first: averages_first && criterion.kind != CriterionKind::Trace,
            rows: Rows::new(surface, shifting),
            at_nodes: Differentiator::new(criterion.parameters, targets, may_be_singular),
            at_average: Differentiator::new(criterion.order(), None, false),
            gradients: Vec::new(),
            own_gain: 1.0,
            locked_gain: 0.0,
            registers: Registers::default(),
            jacobian: Vec::new(),
            scratch: Vec::new(),
            problem,
        }
    }

    /// Whether the value is the average of log det M, but for a constant.
    pub fn is_determinant(&self) -> bool {
        self.is_logarithmic() && !self.has_targets
    }

    /// Whether the value is the average of a logarithm, so that sensitivities can be capped.
    pub fn is_logarithmic(&self) -> bool {
        self.problem.criterion.kind == CriterionKind::D && !self.averages_first
    }

    /// If the utility is a plain average, its size for a design of this value.
    pub fn average(&self, value: f64) -> Option<f64> {
        match self.problem.criterion.kind {
            _ if self.averages_first || !value.is_finite() => None,
            CriterionKind::D => None,
            CriterionKind::A => Some(libm::exp(-value)),
            CriterionKind::E | CriterionKind::Trace => Some(libm::exp(value)),
        }
    }

    /// From now on, scans count no node's sensitivity as more than this, if the criterion allows.
    pub fn cap_at(&mut self, most: f64) {
        let order = self.problem.criterion.order() as f64;
        self.cap = Cap::new(if self.is_logarithmic() { most * order } else { f64::INFINITY });
    }

    /// What the cap adds to the ceiling, for the points scanned since the last assessment. Nodes at
    /// which the design is too nearly singular to assess are charged the most.
    pub fn cap_price(&self) -> f64 {
        // Each node's own gain is the order, less the directions in which only the ridge holds it up.
        let order = self.problem.criterion.order() as f64;
        let on_ridge =
            if self.is_determinant() { 1.0 - self.own_gain / order / self.rule.mass } else { 0.0 };
        self.cap.price(&self.rule.blocks) + LARGEST_LOG * on_ridge.max(0.0)
    }

    /// The share of a design that is not locked.
    fn free_share(&self) -> f64 {
        (1.0 - group::total(&self.locked)).max(0.0)
    }

    /// The most by which smoothing can have lowered a value.
    pub fn smoothing_loss(&self) -> f64 {
        let criterion = &self.problem.criterion;
        if criterion.kind == CriterionKind::E {
            self.smoothing * libm::log(criterion.order() as f64)
        } else {
            0.0
        }
    }

    /// Roughly, the work that one point takes at one node.
    pub fn cost(&self) -> u64 {
        let criterion = &self.problem.criterion;
        let extra = if criterion.kind == CriterionKind::D && !self.has_targets {
            0
        } else {
            2 * criterion.order()
        };
        (self.rows.cost() + self.rows.width() * (4 + 3 * criterion.parameters / 2 + extra)) as u64
            / 4
    }

    /// The points at which the model is valid on the whole rule.
    pub async fn valid(&mut self, points: Vec<Vec<f64>>) -> Vec<Group> {
        let mut groups: Vec<Group> =
            points.into_iter().map(|point| Group::new(point, 1.0)).collect();
        for block in self.rule.blocks.clone().iter() {
            self.rows.fill(block, &groups);
            let mut valid = self.rows.valid.iter();
            groups.retain(|_| valid.next() == Some(&true));
            self.charge(block).await;
        }
        groups
    }

    pub async fn value(&mut self, groups: &[Group]) -> f64 {
        self.assess(groups, false).await.value
    }

    pub async fn assess(&mut self, groups: &[Group], with_slopes: bool) -> Assessment {
        let (own, factors) = (groups.len(), groups[0].point.len());
        let mut groups = group::with_locked(groups, &self.locked);
        self.cap = Cap::new(self.cap.limit);
        let share = self.smoothing / self.ballast.len() as f64;
        let ballast = self.ballast.iter().filter(|_| share > 0.0);
        groups.extend(ballast.map(|group| Group::new(group.point.clone(), share)));

        let (blocks, mut sums) = (self.rule.blocks.clone(), Sums::new(&groups, with_slopes));
        self.gradients.resize_with(blocks.len(), Gradient::default);
        let (mut measure, mut pool) = (0.0, Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            self.rows.fill(block, &groups);
            if self.rows.valid.contains(&false) {
                measure = f64::NAN;
                break;
            }
            self.differentiate(index, block, groups.len());
            if self.averages_first {
                pool.extend(self.pooled(index, block, groups.len()));
            } else {
                measure += dot(&self.at_nodes.measure[..block.nodes.len], &block.mass);
                self.accumulate(index, block, &groups, &mut sums);
            }
            self.charge(block).await;
        }
        if self.averages_first && !measure.is_nan() {
            measure = self.differentiate_average(&mut pool);
            self.add_sums(&groups, &mut sums).await;
        }
        self.own_gain = sums.gains.iter().sum();
        self.locked_gain =
            sums.gains[own..][..self.locked.len()].iter().sum::<f64>() / self.own_gain;
        let value = match self.problem.criterion.kind {
            CriterionKind::D => measure / self.problem.criterion.order() as f64,
            CriterionKind::A => -libm::log(measure),
            CriterionKind::E | CriterionKind::Trace => libm::log(measure),
        };
        let (sensitivity, mut slopes) = self.relative(sums, &groups[..own]);
        slopes.truncate(own * factors);
        let is_finite =
            value.is_finite() && sensitivity.iter().chain(&slopes).all(|x| x.is_finite());
        self.meter.spend(200 * own as u64).await;
        Assessment { value: if is_finite { value } else { f64::NEG_INFINITY }, sensitivity, slopes }
    }

    /// The sensitivity of the design last assessed at a point, and its gradient there.
    pub async fn probe(&mut self, point: &[f64]) -> (f64, Vec<f64>) {
        let group = [Group::new(point.to_vec(), 1.0)];
        let mut sums = Sums { is_capped: true, ..Sums::new(&group, true) };
        self.add_sums(&group, &mut sums).await;
        let (sensitivity, slopes) = self.relative(sums, &group);
        (sensitivity[0], slopes.iter().map(|slope| slope * self.free_share()).collect())
    }

    /// The sensitivity of the design last assessed at each point, or −∞ where the model is invalid.
    /// With a `step`, it is a guide to the gain from adding that much weight, not a vanishing amount,
    /// or to the loss from taking it away if the step is negative.
    pub async fn scan(&mut self, points: &[Vec<f64>], step: f64) -> Vec<f64> {
        let groups: Vec<Group> =
            points.iter().map(|point| Group::new(point.clone(), 1.0)).collect();
        let mut found = Vec::with_capacity(points.len());
        for batch in groups.chunks(BATCH) {
            let mut sums = Sums { step, is_capped: true, ..Sums::new(batch, false) };
            self.add_sums(batch, &mut sums).await;
            found.extend(self.relative(sums, batch).0);
        }
        found
    }

    async fn add_sums(&mut self, groups: &[Group], sums: &mut Sums) {
        let (order, count) = (self.problem.criterion.parameters, groups.len() * self.rows.width());
        for (index, block) in self.rule.blocks.clone().iter().enumerate() {
            self.rows.fill_with(block, groups, &self.gradients[index].shifts);
            self.gradients[index].whiten(order, &mut self.rows.entries[..count], block.nodes.len);
            self.accumulate(index, block, groups, sums);
            self.charge(block).await;
        }
    }

    fn relative(&self, sums: Sums, groups: &[Group]) -> (Vec<f64>, Vec<f64>) {
        let scale = self.free_share() / self.own_gain;
        let sensitivity = sums.gains.iter().zip(groups).map(|(gain, group)| {
            let sensitivity = self.locked_gain + scale * gain / root_size(group).powi(2);
            if sensitivity.is_nan() { f64::NEG_INFINITY } else { sensitivity }
        });
        (sensitivity.collect(), sums.slopes.iter().map(|slope| slope / self.own_gain).collect())
    }

    async fn charge(&mut self, block: &Block) {
        let operations = take(&mut self.at_nodes.operations);
        self.meter.spend(self.rows.take_work() + rows::work(operations, block.nodes.len)).await;
    }

    /// Finds a block's gradient, and whitens its rows.
    fn differentiate(&mut self, index: usize, block: &Block, points: usize) {
        let (criterion, len) = (&self.problem.criterion, block.nodes.len);
        if let Some(tape) = criterion.targets.as_ref().filter(|_| self.has_targets) {
            self.jacobian.resize(tape.width(), [0.0; BLOCK]);
            tape.run(
                &block.nodes.theta,
                &[[]],
                &mut self.registers,
                &mut [0.0; BLOCK][..len],
                |_, outputs| {
                    self.jacobian
                        .iter_mut()
                        .enumerate()
                        .for_each(|(i, entry)| outputs.scaled(i).write(&mut entry[..len]));
                },
            );
        }
        // The trace's gradient gives the rows of I, which are what is averaged.
        let kind = if self.averages_first { CriterionKind::Trace } else { criterion.kind };
        let count = points * self.rows.width();
        let rows = &mut self.rows.entries[..count];
        self.at_nodes.run(
            kind,
            self.smoothing,
            rows,
            &self.jacobian,
            len,
            &mut self.gradients[index],
        );
        self.gradients[index].shifts.clone_from(&self.rows.shifts);
        if kind == CriterionKind::D {
            let scale = 2.0 * LN_2 * criterion.order() as f64 / criterion.parameters as f64;
            for shift in &self.rows.shifts {
                update(&mut self.at_nodes.measure[..len], shift, shift, |x, shift, _| {
                    x + scale * shift
                });
            }
        }
    }

    /// Adds a block's share to the sums, from its whitened rows.
    fn accumulate(&mut self, index: usize, block: &Block, groups: &[Group], sums: &mut Sums) {
        let (gradient, len, width) = (&self.gradients[index], block.nodes.len, self.rows.width());
        let (order, mass) =
            (self.problem.criterion.parameters, (!sums.slopes.is_empty()).then_some(&block.mass));
        let step = if self.averages_first || gradient.root.is_empty() { 0.0 } else { sums.step };
        let gain = &mut [0.0; BLOCK][..len];
        for (i, rows) in self.rows.entries.chunks_mut(width).take(groups.len()).enumerate() {
            gain.fill(0.0);
            gradient.weigh(order, rows, mass, gain, &mut self.scratch);
            // The determinant lemma for D; Sherman and Morrison's formula otherwise.
            if step != 0.0 && gradient.focus.is_empty() {
                sweep!(at in len => at.set(gain, ln(1.0 + step * at.of(gain)) / step));
            } else if step != 0.0 {
                let leverage = &mut [0.0; BLOCK][..len];
                add_squares(rows, leverage);
                update(gain, leverage, leverage, |gain, leverage, _| {
                    gain / (1.0 + step * leverage)
                });
            } else if sums.is_capped && self.rows.valid[i] {
                self.cap.apply(index, gain, rows);
            }
            sums.gains[i] += match dot(gain, &block.mass) {
                _ if !self.rows.valid[i] => f64::NAN,
                // The gain has overflowed, or the step has left the design singular.
                gain if gain.is_nan() && step <= 0.0 => f64::INFINITY,
                gain => gain,
            };
        }
        let per_entry =
            2 + order / 2 + gradient.focus.len() / order * (1 + usize::from(mass.is_some()));
        self.at_nodes.operations += groups.len() * width * per_entry;
        if mass.is_some() {
            self.rows.add_slopes(block, groups, &mut sums.slopes);
        }
    }

    /// A few rows, in lane 0, whose outer products sum to a block's share of the average of I.
    fn pooled(&mut self, index: usize, block: &Block, points: usize) -> Vec<Column> {
        let (criterion, len) = (&self.problem.criterion, block.nodes.len);
        let rows = self.rows.entries[..points * self.rows.width()].chunks(criterion.parameters);
        let (mut stack, roots) =
            (DMatrix::zeros(rows.len() * len, criterion.order()), block.mass.map(f64::sqrt));
        for (i, row) in rows.enumerate() {
            for (j, entry) in
                self.gradients[index].focused(row, &mut self.scratch, len).iter().enumerate()
            {
                update(
                    &mut stack.column_mut(j).as_mut_slice()[i * len..][..len],
                    entry,
                    &roots,
                    |_, x, root| x * root,
                );
            }
        }
        self.at_nodes.operations += 4 * stack.len() / len * (2 + criterion.order());
        stack.qr().r().transpose().iter().map(|entry| [*entry; BLOCK]).collect()
    }

    /// The criterion at the average. Its gradient is chained onto each block's.
    fn differentiate_average(&mut self, pool: &mut [Column]) -> f64 {
        let (criterion, mut outer) = (&self.problem.criterion, Gradient::default());
        let order = criterion.order();
        self.at_average.run(criterion.kind, self.smoothing, pool, &[], 1, &mut outer);
        let mut units = vec![[0.0; BLOCK]; order * order];
        units.iter_mut().step_by(order + 1).for_each(|one| one[0] = 1.0);
        outer.whiten(order, &mut units, 1);
        let mut focus = Vec::new();
        for unit in units.chunks(order) {
            focus.extend(
                outer.focused(unit, &mut self.scratch, 1).iter().map(|entry| [entry[0]; BLOCK]),
            );
        }
        let outer = Gradient { focus, ..Gradient::default() };
        for gradient in &mut self.gradients {
            let rows = gradient.focus.chunks(order);
            let chained: Vec<Column> = rows
                .flat_map(|row| outer.focused(row, &mut self.scratch, BLOCK).to_vec())
                .collect();
            gradient.focus = if chained.is_empty() { outer.focus.clone() } else { chained };
        }
        self.at_average.measure[0]
    }
}

/// Averages over the nodes, for each of a list of points.
struct Sums {
    gains: Vec<f64>,
    /// Empty unless wanted.
    slopes: Vec<f64>,
    step: f64,
    is_capped: bool,
}

impl Sums {
    fn new(groups: &[Group], with_slopes: bool) -> Self {
        let slopes = if with_slopes { groups.len() * groups[0].point.len() } else { 0 };
        Self {
            gains: vec![0.0; groups.len()],
            slopes: vec![0.0; slopes],
            step: 0.0,
            is_capped: false,
        }
    }
}
