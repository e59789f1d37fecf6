//! Running a tape over a block of nodes, in f64.

use std::ops::Range;

use super::{
    Node, Tape,
    graph::Step,
    tape::{ONES, Pass},
};
use crate::number::{
    Binary, Unary,
    column::{self, BLOCK, Column, Scaled, TERMS, sweep},
};

/// A scale within this range can be applied late without overflow or underflow that matters.
const MODERATE: Range<f64> = 1e-50..1e50;

/// A scale, and the column that it multiplies.
type Value = (f64, usize);

/// Working space for [`Tape::run`].
#[derive(Default)]
pub struct Registers {
    columns: Vec<Column>,
    /// Per step.
    values: Vec<Value>,
}

/// A tape's results at one design point, over a block of nodes.
pub struct Outputs<'a> {
    tape: &'a Tape,
    registers: &'a Registers,
}

impl Outputs<'_> {
    #[inline(always)]
    pub fn scaled(&self, output: usize) -> Scaled<'_> {
        self.step(self.tape.outputs[output])
    }

    pub fn value(&self, output: usize) -> Column {
        let mut value = [0.0; BLOCK];
        self.scaled(output).write(&mut value);
        value
    }

    /// The error that cancellation may have left in an output, in units of ε.
    #[inline(always)]
    pub fn noise(&self, output: usize) -> Option<Scaled<'_>> {
        self.tape.noise[output].map(|node| self.step(node))
    }

    #[inline(always)]
    fn step(&self, Node(step): Node) -> Scaled<'_> {
        let (scale, column) = self.registers.values[step];
        Scaled { scale, column: &self.registers.columns[column] }
    }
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
        registers.columns.resize(self.columns.max(registers.columns.len()), [1.0; BLOCK]);
        registers.values.resize(self.steps.len(), (0.0, ONES));
        registers.run(self, 0..self.hoisted, theta, &[], doubt.len());
        for (index, point) in points.iter().enumerate() {
            registers.run(self, self.hoisted..self.steps.len(), theta, point.as_ref(), doubt.len());
            let outputs = Outputs { tape: self, registers };
            for guard in self.guards.iter().filter(|g| index == 0 || g.node.0 >= self.hoisted) {
                let least = if guard.strict { f64::MIN_POSITIVE } else { 0.0 };
                require(outputs.step(guard.node), least, doubt);
            }
            use_outputs(index, &outputs);
        }
    }
}

#[multiversion::multiversion(targets = "simd")]
fn require(value: Scaled, least: f64, doubt: &mut [f64]) {
    sweep!(at in doubt.len() => {
        at.set(doubt, value.at(at).at_least(least).select(at.of(doubt), f64::NAN))
    });
}

impl Registers {
    fn run(
        &mut self,
        tape: &Tape,
        steps: Range<usize>,
        theta: &[Column],
        point: &[f64],
        len: usize,
    ) {
        let (columns, values) = (&mut self.columns[..], &mut self.values[..]);
        let (passes, all) = (&tape.passes[..], &tape.steps[..]);
        for i in steps {
            let step = all[i];
            values[i] = match passes[i] {
                Pass::Absorbed => continue,
                Pass::Scalar => (scalar(step, theta, point, values, &columns[ONES]), ONES),
                Pass::Column(_) if let Some(multiple) = multiple(step, values, columns, len) => {
                    multiple
                }
                Pass::Column(target) => {
                    let (out, other) = column::split(columns, target);
                    apply(
                        step,
                        &mut out[..len],
                        theta,
                        #[inline(always)]
                        |Node(step)| Scaled {
                            scale: values[step].0,
                            column: other(values[step].1),
                        },
                    );
                    (1.0, target)
                }
                Pass::Sum(target, ref terms) => {
                    let (out, other) = column::split(columns, target);
                    let mut scaled = [Scaled { scale: 0.0, column: other(ONES) }; TERMS];
                    for k in 0..terms.len() {
                        let (sign, Node(step)) = terms[k];
                        scaled[k] =
                            Scaled { scale: sign * values[step].0, column: other(values[step].1) };
                    }
                    column::sum(&mut out[..len], &scaled[..terms.len()]);
                    (1.0, target)
                }
            };
        }
    }
}

#[inline(always)]
fn scalar(step: Step, theta: &[Column], point: &[f64], values: &[Value], ones: &Column) -> f64 {
    match step {
        Step::Constant(bits) => f64::from_bits(bits),
        Step::Factor(i) => point[i],
        Step::Unary(Unary::Negate, a) => -values[a.0].0,
        Step::Binary(Binary::Multiply, a, b) => values[a.0].0 * values[b.0].0,
        _ => {
            let mut out = [0.0];
            apply(step, &mut out, theta, |a| Scaled { scale: values[a.0].0, column: ones });
            out[0]
        }
    }
}

/// The step as a multiple of its operand's column, if it is one.
#[inline(always)]
fn multiple(step: Step, values: &[Value], columns: &[Column], len: usize) -> Option<Value> {
    let (factor, (scale, column)) = match step {
        Step::Unary(Unary::Negate, a) => (-1.0, values[a.0]),
        Step::Binary(Binary::Multiply | Binary::Chain, a, b) => match (values[a.0], values[b.0]) {
            ((factor, ONES), other) | (other, (factor, ONES)) => (factor, other),
            _ => return None,
        },
        _ => return None,
    };
    let is_zero = || {
        factor * scale == 0.0
            && (factor == 0.0 || scale == 0.0)
            && !column::any(&columns[column][..len], |x| !x.is_finite())
    };
    (MODERATE.contains(&(factor * scale).abs()) || is_zero()).then_some((factor * scale, column))
}

#[inline(always)]
fn apply<'a>(step: Step, out: &mut [f64], theta: &[Column], operand: impl Fn(Node) -> Scaled<'a>) {
    match step {
        Step::Parameter(i) => out.copy_from_slice(&theta[i][..out.len()]),
        Step::Unary(operation, a) => column::unary(operation, out, operand(a)),
        Step::Binary(operation, a, b) => column::binary(operation, out, operand(a), operand(b)),
        Step::Constant(_) | Step::Factor(_) => unreachable!("these are scalars"),
    }
}
