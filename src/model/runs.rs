//! A design of weighted points.

use std::sync::Arc;

use super::{Information, outer::OuterProducts, packed};
use crate::{
    formula::{Registers, Tape, Violation},
    number::{Precision, Tracked, Wide, sort_by},
    prior::Nodes,
};

#[derive(Debug, PartialEq)]
pub struct Runs {
    /// Its outputs are one run's rows, end to end.
    pub tape: Arc<Tape>,
    order: usize,
    pub points: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

impl Runs {
    /// Sorts the points and merges repeats, so that the order of a table's rows changes no digit.
    /// The weights are rescaled to sum to `total`.
    pub fn new(tape: Arc<Tape>, order: usize, mut rows: Vec<(Vec<f64>, f64)>, total: f64) -> Self {
        rows.retain(|(_, weight)| *weight > 0.0);
        sort_by(&mut rows, |(_, weight)| *weight);
        for factor in (0..rows.first().map_or(0, |(point, _)| point.len())).rev() {
            // Adding zero turns −0 into 0.
            sort_by(&mut rows, |(point, _)| point[factor] + 0.0);
        }
        rows.dedup_by(|repeat, first| {
            let same = repeat.0 == first.0;
            first.1 += if same { repeat.1 } else { 0.0 };
            same
        });
        let sum: f64 = rows.iter().map(|(_, weight)| weight).sum();
        let (points, weights) =
            rows.into_iter().map(|(point, weight)| (point, weight / sum * total)).unzip();
        Self { tape, order, points, weights }
    }

    /// An upper bound on the rank of the information.
    pub fn row_count(&self) -> usize {
        self.points.len() * self.tape.width() / self.order
    }

    /// Whether the formulas leave out this estimated parameter altogether.
    pub fn never_informs(&self, parameter: usize) -> bool {
        (parameter..self.tape.width()).step_by(self.order).all(|output| self.tape.is_zero(output))
    }

    pub(super) fn cost(&self) -> usize {
        self.tape.cost(self.points.len()) + self.row_count() * packed(self.order, 0)
    }

    pub fn information(&self, nodes: &Nodes, registers: &mut Registers, out: &mut Information) {
        out.clear(nodes.len);
        let Information { matrix, noise, doubt, .. } = out;
        let mut sum = OuterProducts::new(matrix, noise, nodes.len);
        let doubt = &mut doubt[..nodes.len];
        self.tape.run(&nodes.theta, &self.points, registers, doubt, |point, outputs| {
            for first in (0..self.tape.width()).step_by(self.order) {
                sum.add(outputs, first, self.weights[point]);
            }
        });
        sum.finish();
    }

    pub fn rows(
        &self,
        theta: &[f64],
        precision: &Precision,
    ) -> Result<Vec<Vec<Tracked>>, Violation> {
        let outputs = self.tape.run_carefully(theta, &self.points, precision)?;
        let mut rows = Vec::with_capacity(self.row_count());
        for (outputs, weight) in outputs.iter().zip(&self.weights) {
            let root = Tracked::exact(Wide::from(*weight).sqrt());
            let weighted =
                |row: &[Tracked]| row.iter().map(|x| x.times(&root, precision)).collect();
            rows.extend(outputs.chunks(self.order).map(weighted));
        }
        Ok(rows)
    }
}
