//! The model's rows at a list of points, over a block of nodes.

use std::rc::Rc;

use super::{group::Group, rule::Block};
use crate::{
    formula::{Outputs, Registers},
    number::{
        Precision,
        column::{BLOCK, Column, any, dot, sweep, update},
    },
    problem::Surface,
};

/// A group of no size is given this much, so that its sensitivity can be read from its rows.
const LEAST_SIZE: f64 = 1e-60;

/// The work of this many operations on columns of `len` nodes.
pub fn work(operations: usize, len: usize) -> u64 {
    operations as u64 * (len as u64 + 16) / 4
}

pub fn root_size(group: &Group) -> f64 {
    group.size.max(LEAST_SIZE).sqrt()
}

pub struct Rows {
    surface: Rc<Surface>,
    registers: Registers,
    /// Point by point and row by row, times the root of the point's size.
    pub entries: Vec<Column>,
    /// Per point, whether the model is valid at every node.
    pub valid: Vec<bool>,
    /// Not yet charged to the meter.
    pub work: u64,
}

impl Rows {
    pub fn new(surface: Rc<Surface>) -> Self {
        let registers = Registers::default();
        Self { surface, registers, entries: Vec::new(), valid: Vec::new(), work: 0 }
    }

    /// The entries that one point has.
    pub fn width(&self) -> usize {
        self.surface.rows.width()
    }

    /// The operations that a point's rows and slopes take.
    pub fn cost(&self) -> usize {
        2 * (self.surface.rows.cost(1) + self.surface.slopes.cost(1))
    }

    pub fn fill(&mut self, block: &Block, groups: &[Group]) {
        let count = groups.len() * self.width();
        if self.entries.len() < count {
            self.entries.resize(count, [0.0; BLOCK]);
        }
        self.valid.clear();
        self.valid.resize(groups.len(), true);
        if any(&self.run(block, groups, 0)[..block.nodes.len], |doubt| doubt.is_nan()) {
            for (index, group) in groups.iter().enumerate() {
                self.valid[index] = self.repair(block, group, index);
            }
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
        self.work += work(2 * tape.cost(groups.len()), len);
        update(&mut doubt[..len], &overflow, &overflow, |doubt, x, _| doubt + x);
        doubt
    }

    /// Redoes a point's doubtful nodes in careful arithmetic. False if the model is invalid there.
    fn repair(&mut self, block: &Block, group: &Group, index: usize) -> bool {
        let doubt = self.run(block, std::slice::from_ref(group), index);
        let (tape, points) = (&self.surface.rows, [group.point.clone()]);
        let entries = &mut self.entries[index * tape.width()..][..tape.width()];
        (0..block.nodes.len).filter(|lane| doubt[*lane].is_nan()).all(|lane| {
            self.work += 80 * tape.cost(1) as u64;
            let Ok(rows) =
                tape.run_carefully(&block.nodes.node(lane), &points, &Precision::bits(53))
            else {
                return false;
            };
            entries.iter_mut().zip(&rows[0]).all(|(column, entry)| {
                column[lane] = entry.value.rounded().narrow() * root_size(group);
                column[lane].is_finite()
            })
        })
    }

    /// With the derivatives of some sum in place of the entries, adds its derivatives in each
    /// point's factors to `slopes`.
    pub fn add_slopes(&mut self, block: &Block, groups: &[Group], slopes: &mut [f64]) {
        let (tape, len, width) = (&self.surface.slopes, block.nodes.len, self.width());
        let (factors, doubt) = (tape.width() / width, &mut [0.0; BLOCK][..len]);
        tape.run(&block.nodes.theta, groups, &mut self.registers, doubt, |i, outputs| {
            for factor in 0..factors {
                let outer = &self.entries[i * width..][..width];
                slopes[i * factors + factor] +=
                    root_size(&groups[i]) * chained(outer, outputs, factor * width, len);
            }
        });
        self.work += work(2 * tape.cost(groups.len()), len);
    }
}

#[multiversion::multiversion(targets = "simd")]
fn copy(outputs: &Outputs, scale: f64, entries: &mut [Column], overflow: &mut [f64]) {
    for (i, entry) in entries.iter_mut().enumerate() {
        let output = outputs.scaled(i);
        sweep!(at in overflow.len() => {
            at.set(entry, scale * output.at(at));
            at.add(overflow, 0.0 * output.at(at))
        });
    }
}

/// A node at which the slope is infinite, as that of √x is at 0, is left out.
#[multiversion::multiversion(targets = "simd")]
fn chained(outer: &[Column], inner: &Outputs, first: usize, len: usize) -> f64 {
    let sums = &mut [0.0; BLOCK][..len];
    for (i, outer) in outer.iter().enumerate() {
        let slope = inner.scaled(first + i);
        if slope.scale != 0.0 {
            update(sums, outer, slope.column, |sum, a, b| sum + a * (slope.scale * b));
        }
    }
    sweep!(at in len => at.set(sums, at.of(sums).is_finite().select(at.of(sums), 0.0)));
    dot(sums, &[1.0; BLOCK])
}
