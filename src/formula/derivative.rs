//! Exact derivatives, built in the same graph so that they share work with the value.

use super::{Graph, Node, graph::Step};
use crate::number::{Binary, Unary};

impl Graph {
    /// The derivatives of `root` in the estimated parameters, in their order.
    pub fn gradient(&mut self, root: Node) -> Vec<Node> {
        self.gradient_holding(root, Self::ZERO)
    }

    /// The same, with the node `held` treated as a constant.
    pub fn gradient_holding(&mut self, root: Node, held: Node) -> Vec<Node> {
        let (nodes, estimated) = (self.needed([root]), self.estimated);
        let parameters = (0..u32::BITS).map(|i| 1 << i).filter(|bit| estimated & bit != 0);
        parameters
            .map(|bit| {
                let mut slopes = vec![Self::ZERO; root.0 + 1];
                for &node in &nodes {
                    if self.dependencies[node.0] & bit != 0 && node != held {
                        slopes[node.0] = self.slope(node, &slopes);
                    }
                }
                slopes[root.0]
            })
            .collect()
    }

    /// The derivative of each of `roots` in one factor.
    pub fn slopes_in_factor(&mut self, roots: &[Node], factor: usize) -> Vec<Node> {
        let factor = self.factor(factor);
        self.slopes_in(roots, factor)
    }

    /// The derivative of each of `roots` in one node, as if that were a variable of its own.
    pub fn slopes_in(&mut self, roots: &[Node], variable: Node) -> Vec<Node> {
        let mut slopes = vec![Self::ZERO; self.steps.len()];
        for node in self.needed(roots.iter().copied()) {
            if node == variable {
                slopes[node.0] = Self::ONE;
            } else if self.steps[node.0].operands().any(|operand| slopes[operand.0] != Self::ZERO) {
                slopes[node.0] = self.slope(node, &slopes);
            }
        }
        roots.iter().map(|root| slopes[root.0]).collect()
    }

    fn slope(&mut self, node: Node, slopes: &[Node]) -> Node {
        match self.steps[node.0] {
            Step::Constant(_) | Step::Factor(_) => Self::ZERO,
            Step::Parameter(_) => Self::ONE,
            Step::Unary(Unary::Negate, a) => self.negate(slopes[a.0]),
            Step::Unary(operation, a) => {
                let outer = self.unary_slope(operation, a);
                self.chain(outer, slopes[a.0])
            }
            // The slope of c + (1 − c)·p in c is 1 − p, which has a form free of cancellation.
            Step::Binary(Binary::Add, a, b)
                if let (Self::ONE, other) | (other, Self::ONE) = (slopes[a.0], slopes[b.0])
                    && let Some(p) = self.negative_of(other) =>
            {
                self.complement(p)
            }
            Step::Binary(operation @ (Binary::Add | Binary::Subtract), a, b) => {
                self.binary(operation, slopes[a.0], slopes[b.0])
            }
            Step::Binary(Binary::Multiply | Binary::Chain, a, b) => {
                let (left, right) = (self.chain(slopes[a.0], b), self.chain(a, slopes[b.0]));
                self.add(left, right)
            }
            // For u/(u + c) the quotient rule would subtract two nearly equal terms.
            Step::Binary(Binary::Divide, a, b) if let Some(rest) = self.rest_of(b, a) => {
                let complement = self.complement(node);
                let left = self.chain(complement, slopes[a.0]);
                let right = self.chain(node, slopes[rest.0]);
                let difference = self.subtract(left, right);
                self.chain_over(difference, b)
            }
            Step::Binary(Binary::Divide, a, b) => {
                let right = self.chain(node, slopes[b.0]);
                let difference = self.subtract(slopes[a.0], right);
                self.chain_over(difference, b)
            }
            Step::Binary(Binary::Power, a, b) => {
                let lower = self.subtract(b, Self::ONE);
                let power = self.binary(Binary::Power, a, lower);
                let outer = self.chain(b, power);
                let (of_base, ln) = (self.chain(outer, slopes[a.0]), self.unary(Unary::Ln, a));
                let rate = self.chain(ln, slopes[b.0]);
                let of_exponent = self.chain(node, rate);
                self.add(of_base, of_exponent)
            }
            Step::Binary(operation @ (Binary::Min | Binary::Max), a, b) => {
                let (above, below) = (self.step_up(a, b), self.step_up(b, a));
                let (of_a, of_b) =
                    if operation == Binary::Max { (above, below) } else { (below, above) };
                let (left, right) = (self.chain(of_a, slopes[a.0]), self.chain(of_b, slopes[b.0]));
                self.add(left, right)
            }
        }
    }

    fn negative_of(&self, node: Node) -> Option<Node> {
        match self.steps[node.0] {
            Step::Binary(Binary::Multiply, sign, other)
            | Step::Binary(Binary::Multiply, other, sign)
                if self.value(sign) == Some(-1.0) =>
            {
                Some(other)
            }
            _ => None,
        }
    }

    /// 1 where `a` is above `b`, ½ where they meet, and 0 below.
    fn step_up(&mut self, a: Node, b: Node) -> Node {
        let difference = self.subtract(a, b);
        let sign = self.unary(Unary::Sign, difference);
        let shifted = self.add(Self::ONE, sign);
        self.scale(0.5, shifted)
    }

    /// f′(x)
    pub(super) fn unary_slope(&mut self, operation: Unary, x: Node) -> Node {
        match operation {
            Unary::Negate => self.constant(-1.0),
            Unary::Abs => self.unary(Unary::Sign, x),
            Unary::Sign => Self::ZERO,
            Unary::Exp | Unary::Expm1 => self.exp(x),
            Unary::Ln => self.divide(Self::ONE, x),
            Unary::Sin => self.unary(Unary::Cos, x),
            Unary::Pnorm => self.dnorm(x),
            Unary::Sech => {
                // −sech x · tanh x, with tanh |x| = 1 − e^(−|x|) sech x, which cannot overflow.
                let (sech, size) = (self.unary(Unary::Sech, x), self.unary(Unary::Abs, x));
                let exponent = self.negate(size);
                let small = self.exp(exponent);
                let shortfall = self.multiply(small, sech);
                let (tanh, sign) =
                    (self.subtract(shortfall, Self::ONE), self.unary(Unary::Sign, x));
                let tanh = self.multiply(sign, tanh);
                self.multiply(sech, tanh)
            }
            Unary::Sqrt => {
                let (half, root) = (self.constant(0.5), self.unary(Unary::Sqrt, x));
                self.divide(half, root)
            }
            Unary::Log1p => {
                let argument = self.add(Self::ONE, x);
                self.divide(Self::ONE, argument)
            }
            Unary::Cos => {
                let sin = self.unary(Unary::Sin, x);
                self.negate(sin)
            }
        }
    }
}
