//! Expressions as a graph of primitive operations in which equal subexpressions are one node.

use std::collections::HashMap;

use crate::number::{Binary, Unary};

/// Bit `i` stands for parameter `i`.
pub type ParameterSet = u32;

/// The bit that stands for the design point in a set of dependencies.
pub(super) const POINT: ParameterSet = 1 << 31;

/// Operands always come before the node that uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// The bits of an f64.
    Constant(u64),
    Parameter(usize),
    Factor(usize),
    Unary(Unary, Node),
    Binary(Binary, Node, Node),
}

impl Step {
    pub(super) fn operands(self) -> impl Iterator<Item = Node> {
        match self {
            Self::Unary(_, a) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }
}

/// A value that must not be negative for the model to be valid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guard {
    pub node: Node,
    /// Zero is invalid too.
    pub strict: bool,
    /// What is wrong when it fails, as a clause.
    pub cause: &'static str,
}

pub struct Graph {
    pub(super) steps: Vec<Step>,
    pub(super) dependencies: Vec<ParameterSet>,
    never_negative: Vec<bool>,
    known: HashMap<Step, Node>,
    pub(super) guards: Vec<Guard>,
    /// The parameters that derivatives are taken in.
    pub(super) estimated: ParameterSet,
    /// Whether a formula has used abs, min or max.
    pub(super) kinked: bool,
}

impl Graph {
    pub const ZERO: Node = Node(0);
    pub const ONE: Node = Node(1);

    pub fn new(estimated: ParameterSet) -> Self {
        let mut graph = Self {
            steps: Vec::new(),
            dependencies: Vec::new(),
            never_negative: Vec::new(),
            known: HashMap::new(),
            guards: Vec::new(),
            estimated,
            kinked: false,
        };
        graph.constant(0.0);
        graph.constant(1.0);
        graph
    }

    fn insert(&mut self, step: Step) -> Node {
        if let Some(node) = self.known.get(&step) {
            return *node;
        }
        let never_negative = match step {
            Step::Constant(bits) => f64::from_bits(bits) >= 0.0,
            Step::Unary(Unary::Abs | Unary::Exp | Unary::Sqrt | Unary::Pnorm | Unary::Sech, _) => {
                true
            }
            Step::Binary(Binary::Multiply, a, b) if a == b => true,
            Step::Binary(Binary::Subtract, ..) => false,
            Step::Binary(Binary::Max, a, b) => self.never_negative(a) || self.never_negative(b),
            Step::Binary(_, a, b) => self.never_negative(a) && self.never_negative(b),
            _ => false,
        };
        let dependencies = match step {
            Step::Parameter(i) => 1 << i,
            Step::Factor(_) => POINT,
            _ => step.operands().fold(0, |set, node| set | self.dependencies[node.0]),
        };
        let node = Node(self.steps.len());
        self.steps.push(step);
        self.dependencies.push(dependencies);
        self.never_negative.push(never_negative);
        self.known.insert(step, node);
        node
    }

    pub(super) fn never_negative(&self, node: Node) -> bool {
        self.never_negative[node.0]
    }

    pub fn constant(&mut self, value: f64) -> Node {
        // Adding zero turns −0 into 0.
        self.insert(Step::Constant((value + 0.0).to_bits()))
    }

    pub fn parameter(&mut self, index: usize) -> Node {
        self.insert(Step::Parameter(index))
    }

    pub fn factor(&mut self, index: usize) -> Node {
        self.insert(Step::Factor(index))
    }

    pub(super) fn value(&self, node: Node) -> Option<f64> {
        match self.steps[node.0] {
            Step::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Only these are folded, since arithmetic on them loses no digits.
    pub(super) fn small_integer(&self, node: Node) -> Option<f64> {
        self.value(node).filter(|x| x.fract() == 0.0 && x.abs() < 1e7)
    }

    pub fn require(&mut self, node: Node, strict: bool, cause: &'static str) {
        let guard = Guard { node, strict, cause };
        let certain =
            self.value(node).is_some_and(|x| x > 0.0) || !strict && self.never_negative(node);
        if !certain && !self.guards.contains(&guard) {
            self.guards.push(guard);
        }
    }

    /// The guards that depend on the design point.
    pub fn guards_on_point(&self) -> Vec<Node> {
        let nodes = self.guards.iter().map(|guard| guard.node);
        nodes.filter(|node| self.dependencies[node.0] & POINT != 0).collect()
    }

    pub fn unary(&mut self, operation: Unary, a: Node) -> Node {
        match (operation, self.steps[a.0], self.value(a)) {
            (Unary::Negate, _, Some(x)) => self.constant(-x),
            (Unary::Abs, _, Some(x)) => self.constant(x.abs()),
            (Unary::Negate, Step::Unary(Unary::Negate, inner), _) => inner,
            (Unary::Abs, Step::Unary(Unary::Negate, inner), _) => self.unary(operation, inner),
            (Unary::Abs, ..) if self.never_negative(a) => a,
            (Unary::Ln, Step::Unary(Unary::Exp, inner), _) => inner,
            _ => self.insert(Step::Unary(operation, a)),
        }
    }

    pub fn binary(&mut self, operation: Binary, a: Node, b: Node) -> Node {
        use Binary::{Add, Chain, Divide, Multiply, Subtract};
        // Ordering the operands finds more equal nodes, and puts 0 and 1 first.
        let commutes = matches!(operation, Add | Multiply | Chain);
        let (a, b) = if commutes { (a.min(b), a.max(b)) } else { (a, b) };
        let integers = self.small_integer(a).zip(self.small_integer(b));
        match (operation, a, b, integers) {
            (Add, .., Some((x, y))) => self.constant(x + y),
            (Subtract, .., Some((x, y))) => self.constant(x - y),
            (Multiply | Chain, .., Some((x, y))) => self.constant(x * y),
            (Add, Self::ZERO, other, _)
            | (Subtract, other, Self::ZERO, _)
            | (Multiply | Chain, Self::ONE, other, _)
            | (Divide, other, Self::ONE, _) => other,
            (Multiply | Chain, Self::ZERO, ..) => Self::ZERO,
            (Subtract, Self::ZERO, ..) => self.negate(b),
            (Subtract, ..) if a == b => Self::ZERO,
            (Chain, ..) if self.value(a).or(self.value(b)).is_some() => self.multiply(a, b),
            _ => self.insert(Step::Binary(operation, a, b)),
        }
    }

    pub fn negate(&mut self, a: Node) -> Node {
        self.unary(Unary::Negate, a)
    }

    pub fn exp(&mut self, a: Node) -> Node {
        self.unary(Unary::Exp, a)
    }

    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Add, a, b)
    }

    pub fn subtract(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn multiply(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Multiply, a, b)
    }

    pub fn chain(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Chain, a, b)
    }

    pub fn divide(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Divide, a, b)
    }

    pub fn scale(&mut self, factor: f64, a: Node) -> Node {
        let factor = self.constant(factor);
        self.multiply(factor, a)
    }

    /// `a / b` as a chain product, so that 0/0 is 0 and one reciprocal serves many numerators.
    pub fn chain_over(&mut self, a: Node, b: Node) -> Node {
        let reciprocal = self.divide(Self::ONE, b);
        self.chain(a, reciprocal)
    }

    /// If `sum` is `part + rest`, the rest.
    pub(super) fn rest_of(&self, sum: Node, part: Node) -> Option<Node> {
        match self.steps[sum.0] {
            Step::Binary(Binary::Add, a, rest) | Step::Binary(Binary::Add, rest, a)
                if a == part =>
            {
                Some(rest)
            }
            _ => None,
        }
    }

    /// The nodes that `roots` need, operands first.
    pub(super) fn needed(&self, roots: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut needed = vec![false; self.steps.len()];
        roots.into_iter().for_each(|root| needed[root.0] = true);
        for i in (0..needed.len()).rev() {
            if needed[i] {
                self.steps[i].operands().for_each(|operand| needed[operand.0] = true);
            }
        }
        (0..needed.len()).filter(|i| needed[*i]).map(Node).collect()
    }
}
