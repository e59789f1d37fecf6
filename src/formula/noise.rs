//! How much of a value cancellation may have destroyed.
//!
//! A node's error is about ε·(|value| + noise). The noise is itself an expression in the graph, and
//! is zero, at no cost, for the many formulas that never subtract rounded values.

use super::{Graph, Node, graph::Step};
use crate::number::{Binary, Unary};

impl Graph {
    pub(super) fn noise(&mut self, roots: &[Node]) -> Vec<Node> {
        let mut noise = vec![Self::ZERO; self.steps.len()];
        for node in self.needed(roots.iter().copied()) {
            noise[node.0] = self.noise_of(node, &noise);
        }
        roots.iter().map(|root| noise[root.0]).collect()
    }

    fn noise_of(&mut self, node: Node, noise: &[Node]) -> Node {
        match self.steps[node.0] {
            Step::Constant(_) | Step::Parameter(_) | Step::Factor(_) => Self::ZERO,
            Step::Unary(Unary::Negate | Unary::Abs, a) => noise[a.0],
            // These turn an absolute error into a relative one, which cannot fake a rank.
            Step::Unary(Unary::Exp | Unary::Pnorm | Unary::Sech, _) => Self::ZERO,
            Step::Unary(Unary::Ln, a) => {
                let own = if self.is_exact(a) { Self::ZERO } else { Self::ONE };
                let slope = self.unary_slope(Unary::Ln, a);
                let inherited = self.spread(slope, noise[a.0]);
                self.add(own, inherited)
            }
            // Near a zero of the function, the rounding of its argument is all that is left.
            Step::Unary(Unary::Sin | Unary::Cos, a) => {
                let size = self.unary(Unary::Abs, a);
                self.add(size, noise[a.0])
            }
            Step::Unary(operation, a) => {
                let slope = self.unary_slope(operation, a);
                self.spread(slope, noise[a.0])
            }
            Step::Binary(operation @ (Binary::Add | Binary::Subtract), a, b) => {
                let inherited = self.add(noise[a.0], noise[b.0]);
                let same_sign = operation == Binary::Add && self.never_negative(node);
                if same_sign || self.is_exact(a) && self.is_exact(b) {
                    return inherited;
                }
                // Where they cancel the two operands are of one size, so either will do.
                let size = self.unary(Unary::Abs, a.min(b));
                let own = self.scale(2.0, size);
                self.add(own, inherited)
            }
            Step::Binary(Binary::Multiply | Binary::Chain, a, b) => {
                let (left, right) = (self.spread(b, noise[a.0]), self.spread(a, noise[b.0]));
                self.add(left, right)
            }
            Step::Binary(Binary::Divide, a, b) => {
                let from_divisor = self.spread(node, noise[b.0]);
                let total = self.add(noise[a.0], from_divisor);
                let reciprocal = self.divide(Self::ONE, b);
                self.spread(reciprocal, total)
            }
            Step::Binary(Binary::Power, a, _) => {
                let slope = self.chain_over(node, a);
                self.spread(slope, noise[a.0])
            }
            Step::Binary(Binary::Min | Binary::Max, a, b) => {
                // Only the operand that was chosen brings its noise.
                let [left, right] = [(a, b), (b, a)].map(|(operand, other)| {
                    let change = self.subtract(node, other);
                    let chosen = self.unary(Unary::Sign, change);
                    self.spread(chosen, noise[operand.0])
                });
                self.add(left, right)
            }
        }
    }

    fn spread(&mut self, slope: Node, noise: Node) -> Node {
        let size = self.unary(Unary::Abs, slope);
        self.chain(size, noise)
    }

    fn is_exact(&self, node: Node) -> bool {
        match self.steps[node.0] {
            Step::Unary(Unary::Negate | Unary::Abs, a) => self.steps[a.0].operands().count() == 0,
            Step::Unary(operation, _) => operation == Unary::Sign,
            step => step.operands().count() == 0,
        }
    }
}
