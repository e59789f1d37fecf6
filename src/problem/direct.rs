//! Designs whose information or utility is entered directly, checked.

use super::{
    Parameters,
    scope::{Compiler, Scope},
};
use crate::{
    formula::{Node, Tape},
    model::{Cells, Source, triangle},
    number::Precision,
    scenario::{Design, Entry, Fault, Place, Table, limits},
};

pub struct Direct<'a> {
    pub scope: &'a Scope<'a>,
    pub parameters: &'a Parameters,
    /// Set by the first matrix, and required of the rest.
    pub order: Option<usize>,
}

impl Direct<'_> {
    pub fn utility(&mut self, design: &Design, loss: bool, place: &Place) -> Result<Source, Fault> {
        self.order = Some(1);
        let sign = if loss { -1.0 } else { 1.0 };
        Ok(Source::Utility(match (&design.utility, &design.utility_table) {
            (Some(formula), None) => {
                let mut compiler = self.scope.compiler(false);
                let entered = compiler.formula(&formula.0, &place.key("utility"))?;
                let utility = compiler.graph.scale(sign, entered);
                Cells::Formulas(compiler.finish(&[utility]))
            }
            (None, Some(table)) => {
                let place = place.key("utility_table");
                self.table(table, &place, |direct, row, entry| {
                    Ok(vec![sign * direct.constant(entry, row, || place.index(row))?])
                })?
            }
            _ => return Err(place.fault("give either utility or utility_table")),
        }))
    }

    pub fn information(&mut self, design: &Design, place: &Place) -> Result<Source, Fault> {
        Ok(Source::Matrix(match (&design.information, &design.information_table) {
            (Some(matrix), None) => {
                Cells::Formulas(self.formulas(matrix, &place.key("information"))?)
            }
            (None, Some(table)) => {
                let place = place.key("information_table");
                self.table(table, &place, |direct, row, matrix| {
                    let place = place.index(row);
                    let order = direct.square(matrix, &place)?;
                    let cell = |k: usize| {
                        let (i, j) = (k / order, k % order);
                        direct.constant(&matrix[i][j], row, || place.index(i).index(j))
                    };
                    let values: Vec<f64> =
                        (0..order * order).map(cell).collect::<Result<_, _>>()?;
                    symmetric(&values, order, &place)?;
                    Ok(triangle(order).map(|(i, j)| values[i * order + j]).collect())
                })?
            }
            _ => return Err(place.fault("give either information or information_table")),
        }))
    }

    fn table<T>(
        &mut self,
        table: &[T],
        place: &Place,
        read: impl Fn(&mut Self, usize, &T) -> Result<Vec<f64>, Fault>,
    ) -> Result<Cells, Fault> {
        let points = self.parameters.table_rows();
        let points = points
            .ok_or_else(|| place.fault("a table needs exactly one discrete or joint prior"))?;
        if table.len() != points {
            return Err(
                place.fault(format!("give one entry a prior point: {points}, not {}", table.len()))
            );
        }
        let rows = table
            .iter()
            .enumerate()
            .map(|(row, item)| read(self, row, item))
            .collect::<Result<_, _>>()?;
        Ok(Cells::Table { rows, column: self.parameters.row_column() })
    }

    /// A cell of a table: a number, or a formula that is one at that prior point.
    fn constant(&self, entry: &Entry, row: usize, place: impl Fn() -> Place) -> Result<f64, Fault> {
        if let Entry::Number(value) = entry {
            return Ok(*value);
        }
        let (mut compiler, place) = (self.scope.compiler(false), place());
        let node = cell(&mut compiler, entry, &place)?;
        let tabled: u32 = self.parameters.tabled.iter().flatten().map(|i| 1 << i).sum();
        let (varying, tape) = (compiler.varying, compiler.finish(&[node]));
        if tape.parameters & varying & !tabled != 0 {
            return Err(place.fault("a table's entry cannot depend on a continuous parameter"));
        }
        let value = evaluate(&tape, &self.parameters.at_row(row)).map(|values| values[0]);
        value
            .filter(|value| value.is_finite())
            .ok_or_else(|| place.fault("this has no finite value at its prior point"))
    }

    fn formulas(&mut self, matrix: &Table, place: &Place) -> Result<Tape, Fault> {
        let order = self.square(matrix, place)?;
        let compile = |entries: &mut dyn Iterator<Item = (usize, usize)>| {
            let mut compiler = self.scope.compiler(false);
            let nodes =
                entries.map(|(i, j)| cell(&mut compiler, &matrix[i][j], &place.index(i).index(j)));
            let nodes: Vec<Node> = nodes.collect::<Result<_, _>>()?;
            Ok(compiler.finish(&nodes))
        };
        // Two ways of writing an entry can only be compared by their values.
        let whole = compile(&mut (0..order * order).map(|k| (k / order, k % order)))?;
        let space = self.parameters.space(whole.parameters);
        for stretch in [1.0, -5.0, 7.0, -11.0] {
            let point: Vec<f64> = space.centre().iter().map(|z| z * stretch).collect();
            evaluate(&whole, &space.theta(&point))
                .map_or(Ok(()), |values| symmetric(&values, order, place))?;
        }
        compile(&mut triangle(order))
    }

    fn square(&mut self, matrix: &Table, place: &Place) -> Result<usize, Fault> {
        let order = matrix.len();
        place.admit(&limits::ORDER, order)?;
        if order == 0 || matrix.iter().any(|row| row.len() != order) {
            return Err(place.fault("the matrix must be square"));
        }
        match *self.order.get_or_insert(order) {
            shared if shared == order => Ok(order),
            shared => {
                Err(place
                    .fault(format!("all matrices must share one order: {shared}, not {order}")))
            }
        }
    }
}

fn cell(compiler: &mut Compiler, entry: &Entry, place: &Place) -> Result<Node, Fault> {
    match entry {
        Entry::Number(value) => Ok(compiler.graph.constant(*value)),
        Entry::Text(text) if text.trim().is_empty() => {
            Err(place.fault("enter a number or a formula"))
        }
        Entry::Text(text) => compiler.formula(text, place),
    }
}

fn evaluate(tape: &Tape, theta: &[f64]) -> Option<Vec<f64>> {
    let outputs = tape.run_carefully(theta, &[Vec::new()], &Precision::bits(53)).ok()?;
    Some(outputs[0].iter().map(|entry| entry.value.rounded().narrow()).collect())
}

fn symmetric(values: &[f64], order: usize, place: &Place) -> Result<(), Fault> {
    let at = |i: usize, j: usize| values[i * order + j];
    let differs = |&(i, j): &(usize, usize)| {
        let scale = (at(i, i).abs().sqrt() * at(j, j).abs().sqrt()).max(at(i, j).abs());
        (at(i, j) - at(j, i)).abs() > 1e-9 * scale
    };
    triangle(order).find(differs).map_or(Ok(()), |(i, j)| {
        let (row, column) = (i + 1, j + 1);
        Err(place.index(i).index(j).fault(format!(
            "the matrix must be symmetric, but row {row}, column {column} differs from row {column}, column {row}"
        )))
    })
}
