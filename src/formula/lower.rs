//! Syntax tree to graph: each function in terms of the primitives, with the guards that it needs.

use std::f64::consts::{LOG2_E, LOG10_E, PI};

use super::{Expr, Function, Graph, Node, Operator, graph::Step};
use crate::number::{Binary, Unary};

const NEGATIVE_LOG: &str = "a logarithm has a negative argument";
const NEGATIVE_BASE: &str = "a negative number is raised to a fractional power";

impl Graph {
    /// `scope` gives the node for each name; the error is the first name that it lacks.
    pub fn lower<'a>(&mut self, expr: &'a Expr, scope: &[(&str, Node)]) -> Result<Node, &'a str> {
        Ok(match expr {
            Expr::Number(value) => self.constant(*value),
            Expr::Pi => self.constant(PI),
            Expr::Name(name) => scope.iter().find(|(known, _)| known == name).ok_or(&**name)?.1,
            Expr::Negative(operand) => {
                let operand = self.lower(operand, scope)?;
                self.negate(operand)
            }
            Expr::Chain(first, rest) => {
                let mut left = self.lower(first, scope)?;
                for (operator, operand) in rest {
                    let right = self.lower(operand, scope)?;
                    left = match operator {
                        Operator::Add => self.add(left, right),
                        Operator::Subtract if left == Self::ONE => self.complement(right),
                        Operator::Subtract => self.subtract(left, right),
                        Operator::Multiply => self.multiply(left, right),
                        Operator::Divide => self.quotient(left, right),
                    };
                }
                left
            }
            Expr::Power(base, exponent) => {
                let (base, exponent) = (self.lower(base, scope)?, self.lower(exponent, scope)?);
                self.power(base, exponent)
            }
            Expr::Call(function, arguments) => {
                let first = self.lower(&arguments[0], scope)?;
                let mut result = self.call(*function, first);
                for argument in &arguments[1..] {
                    let other = self.lower(argument, scope)?;
                    let extreme =
                        if *function == Function::Min { Binary::Min } else { Binary::Max };
                    result = self.binary(extreme, result, other);
                }
                result
            }
        })
    }

    fn call(&mut self, function: Function, x: Node) -> Node {
        self.kinked |= matches!(function, Function::Abs | Function::Min | Function::Max);
        match function {
            Function::Min | Function::Max => x,
            Function::Exp => self.exp(x),
            Function::Expm1 => self.unary(Unary::Expm1, x),
            Function::Abs => self.unary(Unary::Abs, x),
            Function::Sin => self.unary(Unary::Sin, x),
            Function::Cos => self.unary(Unary::Cos, x),
            Function::Pnorm => self.unary(Unary::Pnorm, x),
            Function::Logistic => self.logistic(x),
            Function::Log => self.ln(x, NEGATIVE_LOG),
            Function::Log10 | Function::Log2 => {
                let ln = self.ln(x, NEGATIVE_LOG);
                self.scale(if function == Function::Log2 { LOG2_E } else { LOG10_E }, ln)
            }
            Function::Log1p => {
                let argument = self.add(Self::ONE, x);
                self.require(argument, false, NEGATIVE_LOG);
                self.unary(Unary::Log1p, x)
            }
            Function::Sqrt => {
                self.require(x, false, "a square root has a negative argument");
                self.unary(Unary::Sqrt, x)
            }
            Function::Tan => {
                let (sin, cos) = (self.unary(Unary::Sin, x), self.unary(Unary::Cos, x));
                self.divide(sin, cos)
            }
            Function::Tanh => {
                let doubled = self.scale(2.0, x);
                let share = self.logistic(doubled);
                let range = self.scale(2.0, share);
                self.subtract(range, Self::ONE)
            }
            Function::Logit => {
                let cause = "the argument of logit is outside 0 to 1";
                let complement = self.complement(x);
                let (up, down) = (self.ln(x, cause), self.ln(complement, cause));
                self.subtract(up, down)
            }
        }
    }

    fn ln(&mut self, x: Node, cause: &'static str) -> Node {
        self.require(x, false, cause);
        self.unary(Unary::Ln, x)
    }

    pub fn logistic(&mut self, x: Node) -> Node {
        let negative = self.negate(x);
        let odds = self.exp(negative);
        let total = self.add(Self::ONE, odds);
        self.divide(Self::ONE, total)
    }

    /// The standard normal density.
    pub fn dnorm(&mut self, x: Node) -> Node {
        let square = self.multiply(x, x);
        let exponent = self.scale(-0.5, square);
        let kernel = self.exp(exponent);
        self.scale(1.0 / (2.0 * PI).sqrt(), kernel)
    }

    /// `1 − x`, in a form that keeps its digits as `x` nears 1 where there is one.
    pub fn complement(&mut self, x: Node) -> Node {
        match self.steps[x.0] {
            Step::Binary(Binary::Subtract, Self::ONE, inner) => inner,
            Step::Binary(Binary::Divide, part, sum) if let Some(rest) = self.rest_of(sum, part) => {
                self.share_by_odds(rest, part)
            }
            Step::Unary(Unary::Exp, inner) => {
                let less_one = self.unary(Unary::Expm1, inner);
                self.negate(less_one)
            }
            Step::Unary(Unary::Negate, inner)
                if let Step::Unary(Unary::Expm1, y) = self.steps[inner.0] =>
            {
                self.exp(y)
            }
            Step::Unary(Unary::Pnorm, inner) => {
                let negative = self.negate(inner);
                self.unary(Unary::Pnorm, negative)
            }
            _ => match self.above_a_floor(x) {
                Some((range, share)) => {
                    let rest = self.complement(share);
                    self.multiply(range, rest)
                }
                None => self.subtract(Self::ONE, x),
            },
        }
    }

    /// If `x` is `c + (1 − c)·share`, as in Abbott's formula, the two factors of that product.
    fn above_a_floor(&mut self, x: Node) -> Option<(Node, Node)> {
        let Step::Binary(Binary::Add, a, b) = self.steps[x.0] else { return None };
        [(a, b), (b, a)].into_iter().find_map(|(floor, term)| {
            let is_range = |node: Node| {
                let sum = self.value(node).zip(self.value(floor)).map(|(x, y)| x + y);
                sum == Some(1.0)
                    || self.steps[node.0] == Step::Binary(Binary::Subtract, Self::ONE, floor)
            };
            match self.steps[term.0] {
                Step::Binary(Binary::Multiply, range, share)
                | Step::Binary(Binary::Multiply, share, range)
                    if is_range(range) =>
                {
                    Some((range, share))
                }
                Step::Binary(Binary::Divide, range, sum) if is_range(range) => {
                    Some((range, self.divide(Self::ONE, sum)))
                }
                _ => None,
            }
        })
    }

    /// Reads `m·u/(u + c)` as `m · u/(u + c)`, since a share has a derivative free of cancellation.
    fn quotient(&mut self, numerator: Node, sum: Node) -> Node {
        match self.steps[numerator.0] {
            Step::Binary(Binary::Multiply, scale, part)
            | Step::Binary(Binary::Multiply, part, scale)
                if self.rest_of(sum, part).is_some() =>
            {
                let share = self.share(part, sum);
                self.multiply(scale, share)
            }
            _ => self.share(numerator, sum),
        }
    }

    /// `part / sum`. A negative power of a zero dose is infinite, and so has the whole of its sum.
    fn share(&mut self, part: Node, sum: Node) -> Node {
        match (self.steps[part.0], self.rest_of(sum, part)) {
            (Step::Unary(Unary::Exp, _), Some(rest)) => self.share_by_odds(part, rest),
            _ => self.divide(part, sum),
        }
    }

    /// `part / (part + rest)`, in a form that has a value where either term is infinite.
    fn share_by_odds(&mut self, part: Node, rest: Node) -> Node {
        let odds = self.divide(rest, part);
        let total = self.add(Self::ONE, odds);
        self.divide(Self::ONE, total)
    }

    fn power(&mut self, base: Node, exponent: Node) -> Node {
        if let Some(n) = self.small_integer(exponent) {
            let (mut product, mut square, mut rest) = (Self::ONE, base, n.abs() as u32);
            while rest > 0 {
                if rest % 2 == 1 {
                    product = self.multiply(product, square);
                }
                (square, rest) = (self.multiply(square, square), rest / 2);
            }
            if n < 0.0 { self.divide(Self::ONE, product) } else { product }
        } else if self.dependencies[exponent.0] & self.estimated != 0
            || self.value(exponent).is_some()
        {
            // In this form the logarithm is taken once, outside the loop over nodes or points.
            let ln = self.ln(base, NEGATIVE_BASE);
            let product = self.chain(exponent, ln);
            self.exp(product)
        } else {
            // The exponent may turn out to be whole, as in ρ^t, and then the base may be negative.
            let power = self.binary(Binary::Power, base, exponent);
            let square = self.chain(power, power);
            self.require(square, false, NEGATIVE_BASE);
            power
        }
    }
}
