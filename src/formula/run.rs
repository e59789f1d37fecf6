//! Running a tape: fast over a block of nodes, or carefully at one.

use super::{Node, Tape, graph::Step, tape::Slot};
use crate::number::{
    Number, Precision, Tracked, Wide,
    column::{self, BLOCK, Column, Operand},
};

/// Working space for [`Tape::run`].
#[derive(Default)]
pub struct Registers {
    columns: Vec<Column>,
    scalars: Vec<f64>,
}

/// A tape's results at one design point, over a block of nodes.
pub struct Outputs<'a> {
    tape: &'a Tape,
    columns: &'a [Column],
}

impl Outputs<'_> {
    #[inline(always)]
    pub fn value(&self, output: usize) -> &Column {
        self.column(self.tape.outputs[output])
    }

    /// The error that cancellation may have left in an output, in units of ε.
    #[inline(always)]
    pub fn noise(&self, output: usize) -> Option<&Column> {
        self.tape.noise[output].map(|node| self.column(node))
    }

    #[inline(always)]
    fn column(&self, Node(step): Node) -> &Column {
        match self.tape.slots[step] {
            Slot::Column(column) | Slot::Both(column) => &self.columns[column],
            Slot::Scalar => unreachable!("every root has a column"),
        }
    }
}

/// A reason why the model is invalid, and the design point at which it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation {
    pub cause: &'static str,
    pub point: Option<usize>,
    /// Rounding may be to blame.
    pub doubtful: bool,
}

impl Tape {
    /// Runs the first `doubt.len()` nodes of `theta` at each point, and hands the results to `use_outputs`.
    /// Where a guard fails, `doubt` becomes NaN.
    #[inline(always)]
    pub fn run(
        &self,
        theta: &[Column],
        points: &[impl AsRef<[f64]>],
        registers: &mut Registers,
        doubt: &mut [f64],
        mut use_outputs: impl FnMut(usize, &Outputs),
    ) {
        registers.columns.resize(self.columns.max(registers.columns.len()), [0.0; BLOCK]);
        registers.scalars.resize(self.steps.len(), 0.0);
        run_steps(self, 0..self.hoisted, theta, &[], doubt.len(), registers);
        for (index, point) in points.iter().enumerate() {
            let point = point.as_ref();
            run_steps(self, self.hoisted..self.steps.len(), theta, point, doubt.len(), registers);
            let outputs = Outputs { tape: self, columns: &registers.columns };
            for guard in self.guards.iter().filter(|g| index == 0 || g.node.0 >= self.hoisted) {
                let least = if guard.strict { f64::MIN_POSITIVE } else { 0.0 };
                let values = outputs.column(guard.node);
                column::update(
                    doubt,
                    values,
                    values,
                    |d, x, _| if x >= least { d } else { f64::NAN },
                );
            }
            use_outputs(index, &outputs);
        }
    }

    /// The outputs at one node, for each point.
    pub fn run_carefully(
        &self,
        theta: &[f64],
        points: &[Vec<f64>],
        precision: &Precision,
    ) -> Result<Vec<Vec<Tracked>>, Violation> {
        let mut values: Vec<Number> = Vec::with_capacity(self.steps.len());
        let mut rows = Vec::with_capacity(points.len());
        for (index, point) in points.iter().enumerate() {
            values.truncate(self.hoisted);
            for step in &self.steps[values.len()..] {
                values.push(match *step {
                    Step::Constant(bits) => precision.input(f64::from_bits(bits)),
                    Step::Parameter(i) => precision.input(theta[i]),
                    Step::Factor(i) => precision.input(point[i]),
                    Step::Unary(operation, a) => precision.unary(operation, &values[a.0]),
                    Step::Binary(operation, a, b) => {
                        precision.binary(operation, &values[a.0], &values[b.0])
                    }
                });
            }
            let violation = |cause, Node(step), doubtful| {
                Err(Violation { cause, point: (step >= self.hoisted).then_some(index), doubtful })
            };
            for guard in &self.guards {
                let value = values[guard.node.0].rounded();
                if !(value > Wide::ZERO || value.is_zero() && !guard.strict) {
                    let doubtful = value.abs() < (precision.epsilon * 1e4.into());
                    return violation(guard.cause, guard.node, doubtful);
                }
            }
            let mut row = Vec::with_capacity(self.outputs.len());
            for (&output, noise) in self.outputs.iter().zip(&self.noise) {
                let value = values[output.0].clone();
                let noise = noise.map_or(Wide::ZERO, |node| values[node.0].rounded());
                let error = (value.rounded().abs() * 3.0.into() + noise) * precision.epsilon;
                let entry = Tracked::new(value, error, precision);
                if !entry.is_finite() {
                    return violation("a formula divides by zero or is infinite", output, true);
                }
                row.push(entry);
            }
            rows.push(row);
        }
        Ok(rows)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn run_steps(
    tape: &Tape,
    steps: std::ops::Range<usize>,
    theta: &[Column],
    point: &[f64],
    len: usize,
    registers: &mut Registers,
) {
    let Registers { columns, scalars } = registers;
    for i in steps {
        if let Slot::Column(target) = tape.slots[i] {
            let (out, other) = column::split(columns, target);
            let operand = |Node(step)| match tape.slots[step] {
                Slot::Column(column) => Operand::Column(other(column)),
                _ => Operand::Scalar(scalars[step]),
            };
            match tape.steps[i] {
                Step::Parameter(parameter) => out[..len].copy_from_slice(&theta[parameter][..len]),
                Step::Unary(operation, a) if let Operand::Column(a) = operand(a) => {
                    column::unary(operation, &mut out[..len], a);
                }
                Step::Binary(operation, a, b) => {
                    column::binary(operation, &mut out[..len], operand(a), operand(b));
                }
                _ => unreachable!("only a parameter, or a function of one, varies"),
            }
        } else {
            scalars[i] = scalar(tape.steps[i], theta, point, scalars);
            if let Slot::Both(target) = tape.slots[i] {
                columns[target][..len].fill(scalars[i]);
            }
        }
    }
}

fn scalar(step: Step, theta: &[Column], point: &[f64], scalars: &[f64]) -> f64 {
    let mut out = [0.0];
    match step {
        Step::Constant(bits) => out[0] = f64::from_bits(bits),
        Step::Parameter(i) => out[0] = theta[i][0],
        Step::Factor(i) => out[0] = point[i],
        Step::Unary(operation, a) => column::unary(operation, &mut out, &[scalars[a.0]]),
        Step::Binary(operation, a, b) => {
            let (a, b) = (Operand::Scalar(scalars[a.0]), Operand::Scalar(scalars[b.0]));
            column::binary(operation, &mut out, a, b);
        }
    }
    out[0]
}
