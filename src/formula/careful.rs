//! Running a tape at one node, with a wide exponent and as many digits as are asked for.

use super::{Node, Tape, graph::Step};
use crate::number::{Number, Precision, Tracked, Wide};

/// Two settings, as powers of 2, that are so near zero that any power of them has reached its limit.
const NEAR_ZERO: [f64; 2] = [-1e7, -2e7];

/// A reason why the model is invalid, and the design point at which it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation {
    pub cause: &'static str,
    pub point: Option<usize>,
    /// Rounding may be to blame.
    pub doubtful: bool,
}

impl Tape {
    /// The outputs at one node, for each point.
    pub fn run_carefully(
        &self,
        theta: &[f64],
        points: &[Vec<f64>],
        precision: &Precision,
    ) -> Result<Vec<Vec<Tracked>>, Violation> {
        let mut run = Run { tape: self, theta, precision, values: Vec::new() };
        let row = |(index, point): (usize, &Vec<f64>)| {
            let violation = |cause, Node(step), doubtful| {
                Err(Violation { cause, point: (step >= self.hoisted).then_some(index), doubtful })
            };
            let row = run.outputs(point, Wide::ZERO);
            for guard in &self.guards {
                let value = run.values[guard.node.0].rounded();
                if !(value > Wide::ZERO || value.is_zero() && !guard.strict) {
                    let doubtful = value.abs() < (precision.epsilon * 1e4.into());
                    return violation(guard.cause, guard.node, doubtful);
                }
            }
            let Some(wrong) = row.iter().position(|entry| !entry.is_finite()) else {
                return Ok(row);
            };
            let cause = "a formula divides by zero or is infinite";
            run.limit(point).map_or_else(|| violation(cause, self.outputs[wrong], true), Ok)
        };
        points.iter().enumerate().map(row).collect()
    }
}

struct Run<'a> {
    tape: &'a Tape,
    theta: &'a [f64],
    precision: &'a Precision,
    /// Per step, at the last point.
    values: Vec<Number>,
}

impl Run<'_> {
    /// A setting of 0 is replaced by `zero`.
    fn outputs(&mut self, point: &[f64], zero: Wide) -> Vec<Tracked> {
        let Self { tape, theta, precision, values } = self;
        values.truncate(tape.hoisted);
        for step in &tape.steps[values.len()..] {
            values.push(match *step {
                Step::Constant(bits) => precision.input(f64::from_bits(bits)),
                Step::Parameter(i) => precision.input(theta[i]),
                Step::Factor(i) if point[i] == 0.0 => Number::Short(zero),
                Step::Factor(i) => precision.input(point[i]),
                Step::Unary(operation, a) => precision.unary(operation, &values[a.0]),
                Step::Binary(operation, a, b) => {
                    precision.binary(operation, &values[a.0], &values[b.0])
                }
            });
        }
        let tracked = |(output, noise): (&Node, &Option<Node>)| {
            let value = values[output.0].clone();
            let noise = noise.map_or(Wide::ZERO, |node| values[node.0].rounded());
            let error = (value.rounded().abs() * 3.0.into() + noise) * precision.epsilon;
            Tracked::new(value, error, precision)
        };
        tape.outputs.iter().zip(&tape.noise).map(tracked).collect()
    }

    /// The outputs as the point's zero settings are approached from above, if they converge. A
    /// formula is often 0/0 or ∞/∞ at a control, where the response is still well defined.
    fn limit(&mut self, point: &[f64]) -> Option<Vec<Tracked>> {
        if !point.contains(&0.0) {
            return None;
        }
        let [near, nearer] = NEAR_ZERO.map(|power| self.outputs(point, Wide::new(1.0, power)));
        let limit = |(near, nearer): (Tracked, Tracked)| {
            let change = (near.value.rounded() - nearer.value.rounded()).abs();
            match () {
                _ if !near.is_finite() || !nearer.is_finite() => None,
                _ if nearer.size + nearer.error < (near.size + near.error) * 1e-6.into() => {
                    Some(Tracked::ZERO)
                }
                _ => (change + nearer.error <= nearer.size * 1e-7.into()
                    || nearer.is_noise() && nearer.error <= near.error * 4.0.into())
                .then_some(Tracked { error: nearer.error + change, ..nearer }),
            }
        };
        near.into_iter().zip(nearer).map(limit).collect()
    }
}
