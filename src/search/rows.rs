//! The model's rows at a list of points, over a block of nodes.
//!
//! At a node where the rows leave the range of f64, each parameter's entries are divided by a power
//! of two, its *shift*. That only changes the parameter's unit, so under D no sensitivity changes.

use std::rc::Rc;

use super::{group::Group, rule::Block};
use crate::{
    formula::{Outputs, Registers, Tape},
    number::{
        Precision, Wide,
        column::{BLOCK, Column, any, dot, sweep, update},
    },
    problem::Surface,
};

/// A group of no size is given this much, so that its sensitivity can be read from its rows.
const LEAST_SIZE: f64 = 1e-60;

/// An entry is too large unless it can grow this many times, as it may at a point nearby.
const HEADROOM: f64 = 1e100;

/// A node's entries are too small if all are below this, which is well above the ridge that keeps
/// a singular design finite. With few targets the ridge is higher, and the second applies.
const FAINT: [f64; 2] = [1e-200, 1e-80];

/// A shift brings the largest entry to this power of two. Its square is still finite, and its
/// inverse is as good as 0 in a sum of variances.
const SHIFTED_EXPONENT: f64 = 400.0;

/// The work of one step of a tape in careful arithmetic.
const CAREFUL_COST: u64 = 80;

/// The work of this many operations on columns of `len` nodes.
pub fn work(operations: usize, len: usize) -> u64 {
    operations as u64 * (len as u64 + 16) / 4
}

pub fn root_size(group: &Group) -> f64 {
    group.size.max(LEAST_SIZE).sqrt()
}

/// Which shifts a criterion can make up for.
#[derive(Clone, Copy, PartialEq)]
pub enum Shifting {
    /// None. But a shifted entry that is still very large does as well as the true one.
    Large,
    /// Any, as log det M can.
    Any,
    /// Those that are the same for every parameter, as D with targets can.
    Alike,
}

pub struct Rows {
    surface: Rc<Surface>,
    shifting: Shifting,
    registers: Registers,
    /// Point by point and row by row, times the root of the point's size.
    pub entries: Vec<Column>,
    /// Per point, whether the model is valid at every node.
    pub valid: Vec<bool>,
    /// A column for each parameter, or none if no node has a shift.
    pub shifts: Vec<Column>,
    /// The points and nodes at which the slopes need careful arithmetic too.
    extreme: Vec<(usize, usize)>,
    /// All the work so far, in f64 and in careful arithmetic, and how much of it has been taken.
    fast_work: u64,
    careful_work: u64,
    taken_work: u64,
}

impl Rows {
    pub fn new(surface: Rc<Surface>, shifting: Shifting) -> Self {
        let registers = Registers::default();
        Self {
            surface,
            shifting,
            registers,
            entries: Vec::new(),
            valid: Vec::new(),
            shifts: Vec::new(),
            extreme: Vec::new(),
            fast_work: 0,
            careful_work: 0,
            taken_work: 0,
        }
    }

    /// The work done since this was last asked.
    pub fn take_work(&mut self) -> u64 {
        let all = self.fast_work + self.careful_work;
        all - std::mem::replace(&mut self.taken_work, all)
    }

    /// The entries that one point has.
    pub fn width(&self) -> usize {
        self.surface.rows.width()
    }

    /// The operations that a point's rows and slopes take, with as much care as they have needed so far.
    pub fn cost(&self) -> usize {
        let slowdown = 1 + (self.careful_work / self.fast_work.max(1)) as usize;
        2 * slowdown * (self.surface.rows.cost(1) + self.surface.slopes.cost(1))
    }

    /// Fills the entries, with whatever shifts they need.
    pub fn fill(&mut self, block: &Block, groups: &[Group]) {
        let mut extremes = self.evaluate(block, groups);
        if self.shifting != Shifting::Large {
            extremes.extend(self.redo(block, groups, &self.faint_lanes(block, groups.len())));
        }
        let parameters = if extremes.is_empty() { 0 } else { self.surface.parameters };
        self.shifts.clear();
        self.shifts.resize_with(parameters, || [f64::NEG_INFINITY; BLOCK]);
        for Extreme { entry, lane, value } in &extremes {
            for (parameter, shift) in self.shifts.iter_mut().enumerate() {
                if self.shifting == Shifting::Alike || parameter == entry % parameters {
                    shift[*lane] = shift[*lane].max(value.parts().1 - SHIFTED_EXPONENT);
                }
            }
        }
        self.shifts
            .as_flattened_mut()
            .iter_mut()
            .filter(|it| it.is_infinite())
            .for_each(|it| *it = 0.0);
        self.shift(groups.len(), &extremes);
    }

    /// Fills the entries in the units of an earlier fill. Some may then be infinite.
    pub fn fill_with(&mut self, block: &Block, groups: &[Group], shifts: &[Column]) {
        let mut extremes = self.evaluate(block, groups);
        shifts.clone_into(&mut self.shifts);
        extremes.extend(self.redo(block, groups, &self.shifted_lanes(|shift| shift < 0.0)));
        self.shift(groups.len(), &extremes);
    }

    /// Fills the entries without shifts, and returns those that are too large.
    fn evaluate(&mut self, block: &Block, groups: &[Group]) -> Vec<Extreme> {
        let (count, mut large) = (groups.len() * self.width(), Vec::new());
        if self.entries.len() < count {
            self.entries.resize(count, [0.0; BLOCK]);
        }
        self.extreme.clear();
        self.valid.clear();
        self.valid.resize(groups.len(), true);
        if any(&self.run(block, groups, 0)[..block.nodes.len], |doubt| doubt.is_nan()) {
            for (index, group) in groups.iter().enumerate() {
                self.valid[index] = self.repair(block, group, index, &mut large);
            }
        }
        large
    }

    /// The nodes at which every entry of these first points is too small.
    fn faint_lanes(&self, block: &Block, points: usize) -> Vec<usize> {
        let faint = FAINT[usize::from(self.shifting == Shifting::Alike)];
        let tops = &mut [0.0; BLOCK][..block.nodes.len];
        for entry in &self.entries[..points * self.width()] {
            update(tops, entry, entry, |top, x, _| top.max(x.abs()));
            if !any(tops, |top| top.below(faint)) {
                return Vec::new();
            }
        }
        (0..tops.len()).filter(|lane| tops[*lane] < faint).collect()
    }

    fn shifted_lanes(&self, test: fn(f64) -> bool) -> Vec<usize> {
        let lanes = 0..if self.shifts.is_empty() { 0 } else { BLOCK };
        lanes.filter(|lane| self.shifts.iter().any(|shift| test(shift[*lane]))).collect()
    }

    /// The entries at these nodes in careful arithmetic, except those that are 0.
    fn redo(&mut self, block: &Block, groups: &[Group], lanes: &[usize]) -> Vec<Extreme> {
        let (tape, mut extremes) = (&self.surface.rows, Vec::new());
        for &lane in lanes {
            self.careful_work += CAREFUL_COST * tape.cost(groups.len()) as u64;
            for (index, group) in groups.iter().enumerate() {
                let values = carefully(tape, block, lane, group).unwrap_or_default();
                let values = (index * tape.width()..).zip(values).filter(|(_, it)| !it.is_zero());
                extremes.extend(values.map(|(entry, value)| Extreme { entry, lane, value }));
            }
        }
        extremes
    }

    fn shift(&mut self, points: usize, extremes: &[Extreme]) {
        if self.shifts.is_empty() {
            return;
        }
        let lanes = self.shifted_lanes(|shift| shift != 0.0);
        self.extreme.extend((0..points).flat_map(|i| lanes.iter().map(move |lane| (i, *lane))));
        let entries = &mut self.entries[..points * self.surface.rows.width()];
        for (entry, shifts) in entries.iter_mut().zip(self.shifts.iter().cycle()) {
            for (x, shift) in entry.iter_mut().zip(shifts).filter(|(_, shift)| **shift != 0.0) {
                *x = shifted((*x).into(), *shift);
            }
        }
        for Extreme { entry, lane, value } in extremes {
            entries[*entry][*lane] = shifted(*value, self.shifts[entry % self.shifts.len()][*lane]);
        }
    }

    /// Fills the entries from the point `first` on. The result is NaN at nodes that are in doubt.
    fn run(&mut self, block: &Block, groups: &[Group], first: usize) -> Column {
        let (tape, len) = (&self.surface.rows, block.nodes.len);
        let (mut doubt, mut overflow) = ([0.0; BLOCK], [0.0; BLOCK]);
        tape.run(
            &block.nodes.theta,
            groups,
            &mut self.registers,
            &mut doubt[..len],
            |i, outputs| {
                let entries = &mut self.entries[(first + i) * tape.width()..][..tape.width()];
                copy(outputs, root_size(&groups[i]), entries, &mut overflow[..len]);
            },
        );
        self.fast_work += work(2 * tape.cost(groups.len()), len);
        update(&mut doubt[..len], &overflow, &overflow, |doubt, x, _| doubt + x);
        doubt
    }

    /// Redoes a point's doubtful nodes in careful arithmetic. False if the model is invalid there.
    fn repair(
        &mut self,
        block: &Block,
        group: &Group,
        index: usize,
        large: &mut Vec<Extreme>,
    ) -> bool {
        let doubt = self.run(block, std::slice::from_ref(group), index);
        for lane in (0..block.nodes.len).filter(|lane| doubt[*lane].is_nan()) {
            self.careful_work += CAREFUL_COST * self.surface.rows.cost(1) as u64;
            let Some(values) = carefully(&self.surface.rows, block, lane, group) else {
                return false;
            };
            // An overflow on the way to small entries leaves slopes that hardly matter.
            let is_large = values.iter().any(|value| value.abs() > Wide::ONE);
            self.extreme.extend(is_large.then_some((index, lane)));
            for (entry, value) in (index * self.width()..).zip(values) {
                self.entries[entry][lane] = value.narrow();
                large.extend((HEADROOM * value.narrow()).is_infinite().then_some(Extreme {
                    entry,
                    lane,
                    value,
                }));
            }
        }
        true
    }

    /// With the derivatives of some sum in place of the entries, adds its derivatives in each
    /// point's factors to `slopes`.
    pub fn add_slopes(&mut self, block: &Block, groups: &[Group], slopes: &mut [f64]) {
        self.add_careful_slopes(block, groups, slopes);
        let (tape, len, width) = (&self.surface.slopes, block.nodes.len, self.width());
        let (factors, doubt) = (tape.width() / width, &mut [0.0; BLOCK][..len]);
        let sums = &mut [0.0; BLOCK][..len];
        tape.run(&block.nodes.theta, groups, &mut self.registers, doubt, |i, outputs| {
            for factor in 0..factors {
                let outer = &self.entries[i * width..][..width];
                slopes[i * factors + factor] +=
                    root_size(&groups[i]) * chained(outer, outputs, factor * width, sums);
            }
        });
        self.fast_work += work(2 * tape.cost(groups.len()), len);
    }

    /// Does the slopes that f64 cannot, and clears their entries.
    fn add_careful_slopes(&mut self, block: &Block, groups: &[Group], slopes: &mut [f64]) {
        let (tape, width) = (&self.surface.slopes, self.width());
        for &(i, lane) in &self.extreme {
            let outer = &mut self.entries[i * width..][..width];
            if outer.iter().all(|entry| entry[lane] == 0.0) {
                continue;
            }
            self.careful_work += CAREFUL_COST * tape.cost(1) as u64;
            let inner = carefully(tape, block, lane, &groups[i]).unwrap_or_default();
            for (k, value) in inner.into_iter().enumerate() {
                let shift = self.shifts.get(k % self.surface.parameters).map_or(0.0, |it| it[lane]);
                slopes[i * groups[i].point.len() + k / width] +=
                    outer[k % width][lane] * shifted(value, shift);
            }
            outer.iter_mut().for_each(|entry| entry[lane] = 0.0);
        }
    }
}

/// An entry that is too large or too small for f64.
struct Extreme {
    entry: usize,
    lane: usize,
    value: Wide,
}

fn shifted(value: Wide, shift: f64) -> f64 {
    (value * Wide::new(1.0, -shift)).narrow()
}

/// A tape's outputs at one node, times the root of the group's size. `None` if the model is invalid.
fn carefully(tape: &Tape, block: &Block, lane: usize, group: &Group) -> Option<Vec<Wide>> {
    let points = std::slice::from_ref(&group.point);
    let rows = tape.run_carefully(&block.nodes.node(lane), points, &Precision::bits(53)).ok()?;
    Some(rows[0].iter().map(|entry| entry.value.rounded() * root_size(group).into()).collect())
}

#[multiversion::multiversion(targets = "simd")]
fn copy(outputs: &Outputs, scale: f64, entries: &mut [Column], overflow: &mut [f64]) {
    for (i, entry) in entries.iter_mut().enumerate() {
        let output = outputs.scaled(i);
        sweep!(at in overflow.len() => {
            at.set(entry, scale * output.at(at));
            at.add(overflow, 0.0 * (HEADROOM * output.at(at)))
        });
    }
}

/// A node at which the slope is infinite, as that of √x is at 0, is left out.
#[multiversion::multiversion(targets = "simd")]
fn chained(outer: &[Column], inner: &Outputs, first: usize, sums: &mut [f64]) -> f64 {
    let len = sums.len();
    sums.fill(0.0);
    for (i, outer) in outer.iter().enumerate() {
        let slope = inner.scaled(first + i);
        if slope.scale != 0.0 {
            update(sums, outer, slope.column, |sum, a, b| sum + a * (slope.scale * b));
        }
    }
    sweep!(at in len => at.set(sums, at.of(sums).is_finite().select(at.of(sums), 0.0)));
    dot(sums, &[1.0; BLOCK])
}
