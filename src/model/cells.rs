//! Values entered directly: formulas in the parameters, or a table with a row per prior point.

use super::{Information, packed, triangle};
use crate::{
    formula::{ParameterSet, Registers, Tape, Violation},
    number::{Precision, Tracked, Wide, column::sweep},
    prior::Nodes,
};

#[derive(Debug, PartialEq)]
pub enum Cells {
    Formulas(Tape),
    /// `column` is the column of θ that holds the index of the row.
    Table {
        rows: Vec<Vec<f64>>,
        column: usize,
    },
}

impl Cells {
    pub(super) fn parameters(&self) -> ParameterSet {
        match self {
            Self::Formulas(tape) => tape.parameters,
            Self::Table { column, .. } => 1 << column,
        }
    }

    pub(super) fn is_smooth(&self) -> bool {
        !matches!(self, Self::Formulas(tape) if !tape.smooth)
    }

    pub(super) fn cost(&self) -> usize {
        match self {
            Self::Formulas(tape) => tape.cost(1),
            Self::Table { rows, .. } => rows[0].len(),
        }
    }

    /// Fills `out` with the cells as a lower triangle. A utility is a matrix of order 1.
    pub fn information(&self, nodes: &Nodes, registers: &mut Registers, out: &mut Information) {
        let len = nodes.len;
        out.clear(len);
        let Information { order, matrix, noise, doubt } = out;
        match self {
            Self::Table { rows, column } => {
                for (lane, row) in nodes.theta[*column][..len].iter().enumerate() {
                    matrix
                        .iter_mut()
                        .zip(&rows[*row as usize])
                        .for_each(|(cell, x)| cell[lane] = *x);
                }
            }
            Self::Formulas(tape) => {
                tape.run(
                    &nodes.theta,
                    &[Vec::new()],
                    registers,
                    &mut doubt[..len],
                    |_, outputs| {
                        for (i, j) in triangle(*order) {
                            let cell = outputs.scaled(packed(i, j));
                            cell.write(&mut matrix[packed(i, j)][..len]);
                            if let Some(e) = outputs.noise(packed(i, j)) {
                                let (diagonal, noise) =
                                    (outputs.scaled(packed(j, j)), &mut noise[i]);
                                sweep!(at in len => {
                                    let share = e.at(at) * e.at(at) / diagonal.at(at).abs();
                                    at.add(noise, share)
                                });
                            }
                        }
                    },
                );
            }
        }
    }

    pub fn values(&self, theta: &[f64], precision: &Precision) -> Result<Vec<Tracked>, Violation> {
        match self {
            Self::Formulas(tape) => {
                Ok(tape.run_carefully(theta, &[Vec::new()], precision)?.remove(0))
            }
            Self::Table { rows, column } => {
                let entry = |x: &f64| Tracked::new(precision.input(*x), Wide::ZERO, precision);
                Ok(rows[theta[*column] as usize].iter().map(entry).collect())
            }
        }
    }
}
