//! Graph to tape: the needed steps in order, each with a register.
//!
//! What does not depend on the design point comes first and runs once a block. What does not vary
//! over the prior is a scalar and runs once for all the block's nodes.

use super::{
    Graph, Guard, Node, ParameterSet,
    graph::{POINT, Step},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Tape {
    /// Operands are indices into this list.
    pub(super) steps: Vec<Step>,
    pub(super) slots: Vec<Slot>,
    /// The steps before this one do not depend on the design point.
    pub(super) hoisted: usize,
    pub(super) columns: usize,
    pub(super) outputs: Vec<Node>,
    /// Per output, unless it is free of cancellation.
    pub(super) noise: Vec<Option<Node>>,
    pub(super) guards: Vec<Guard>,
    /// The parameters that the outputs or their validity depend on.
    pub parameters: ParameterSet,
    /// With no kink, the outputs are analytic: what vanishes on a region vanishes everywhere.
    pub smooth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    Scalar,
    Column(usize),
    /// A scalar that is also an output, and so is copied along a column.
    Both(usize),
}

impl Tape {
    pub fn new(mut graph: Graph, outputs: &[Node], varying: ParameterSet) -> Self {
        let noise = graph.noise(outputs);
        Self::with_noise(&graph, outputs, noise, varying)
    }

    /// A faster tape, which does not track cancellation.
    pub fn plain(graph: &Graph, outputs: &[Node], varying: ParameterSet) -> Self {
        Self::with_noise(graph, outputs, vec![Graph::ZERO; outputs.len()], varying)
    }

    fn with_noise(
        graph: &Graph,
        outputs: &[Node],
        noise: Vec<Node>,
        varying: ParameterSet,
    ) -> Self {
        let guarded = graph.guards.iter().map(|guard| guard.node);
        let roots: Vec<Node> = outputs.iter().chain(&noise).copied().chain(guarded).collect();
        let mut order = graph.needed(roots.iter().copied());
        let per_point = |node: &Node| graph.dependencies[node.0] & POINT != 0;
        order.sort_by_key(per_point);
        let hoisted = order.partition_point(|node| !per_point(node));

        let mut position = vec![Node(0); graph.steps.len()];
        order.iter().enumerate().for_each(|(i, node)| position[node.0] = Node(i));
        let moved = |node: Node| position[node.0];
        let steps: Vec<Step> = (order.iter())
            .map(|node| match graph.steps[node.0] {
                Step::Unary(operation, a) => Step::Unary(operation, moved(a)),
                Step::Binary(operation, a, b) => Step::Binary(operation, moved(a), moved(b)),
                leaf => leaf,
            })
            .collect();
        let varies = order.iter().map(|node| graph.dependencies[node.0] & varying != 0);
        let (slots, columns) = allocate(&steps, varies, hoisted, roots.iter().copied().map(moved));
        Self {
            smooth: !graph.kinked,
            parameters: roots.iter().fold(0, |set, root| set | graph.dependencies[root.0]) & !POINT,
            outputs: outputs.iter().copied().map(moved).collect(),
            noise: noise.iter().map(|node| (*node != Graph::ZERO).then(|| moved(*node))).collect(),
            guards: graph.guards.iter().map(|g| Guard { node: moved(g.node), ..*g }).collect(),
            steps,
            slots,
            hoisted,
            columns,
        }
    }

    /// The number of outputs.
    pub fn width(&self) -> usize {
        self.outputs.len()
    }

    pub fn is_zero(&self, output: usize) -> bool {
        self.steps[self.outputs[output].0] == Step::Constant(0)
    }

    /// The number of steps run for a design of this many points.
    pub fn cost(&self, points: usize) -> usize {
        self.hoisted + points * (self.steps.len() - self.hoisted)
    }
}

/// Gives each varying step a column, reusing those whose values are no longer needed.
fn allocate(
    steps: &[Step],
    varies: impl Iterator<Item = bool>,
    hoisted: usize,
    roots: impl Iterator<Item = Node>,
) -> (Vec<Slot>, usize) {
    const KEPT: usize = usize::MAX;
    let mut last_use = vec![0; steps.len()];
    for (i, step) in steps.iter().enumerate() {
        for Node(operand) in step.operands() {
            last_use[operand] = if operand < hoisted && i >= hoisted { KEPT } else { i };
        }
    }
    let mut is_root = vec![false; steps.len()];
    roots.for_each(|Node(root)| (last_use[root], is_root[root]) = (KEPT, true));

    let (mut slots, mut free, mut columns) = (Vec::new(), Vec::new(), 0);
    for (i, varies) in varies.enumerate() {
        let mut column = || {
            free.pop().unwrap_or_else(|| {
                columns += 1;
                columns - 1
            })
        };
        slots.push(match (varies, is_root[i]) {
            (true, _) => Slot::Column(column()),
            (false, true) => Slot::Both(column()),
            (false, false) => Slot::Scalar,
        });
        for Node(operand) in steps[i].operands() {
            if let Slot::Column(column) = slots[operand]
                && last_use[operand] == i
            {
                free.push(column);
                last_use[operand] = KEPT;
            }
        }
    }
    (slots, columns)
}
