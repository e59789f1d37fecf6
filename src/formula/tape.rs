//! Graph to tape: the needed steps in order, each with a register.
//!
//! What does not depend on the design point comes first and runs once a block. What does not vary
//! over the prior is a scalar and runs once for all the block's nodes. A scalar times a column is not
//! run at all, but kept as a multiple of that column, and a sum of several terms takes one pass.

use super::{
    Graph, Guard, Node, ParameterSet,
    graph::{POINT, Step},
};
use crate::number::{Binary, Unary, column::TERMS};

#[derive(Clone, Debug, PartialEq)]
pub struct Tape {
    /// Operands are indices into this list.
    pub(super) steps: Vec<Step>,
    /// How each step runs over a block of nodes.
    pub(super) passes: Vec<Pass>,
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

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Pass {
    Scalar,
    /// With the column that it may write.
    Column(usize),
    /// The terms with their signs, in the order of the steps that this stands for.
    Sum(usize, Vec<(f64, Node)>),
    /// A later sum does its work.
    Absorbed,
}

/// The column of ones, of which every scalar is a multiple.
pub(super) const ONES: usize = 0;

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
        let (mut order, per_point): (Vec<Node>, Vec<Node>) = (graph.needed(roots.iter().copied()))
            .into_iter()
            .partition(|node| graph.dependencies[node.0] & POINT == 0);
        let hoisted = order.len();
        order.extend(per_point);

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
        let varies: Vec<bool> =
            order.iter().map(|node| graph.dependencies[node.0] & varying != 0).collect();
        let roots_moved: Vec<Node> = roots.iter().copied().map(moved).collect();
        let mut passes = passes(&steps, &varies, hoisted, &roots_moved);
        let columns = allocate(&mut passes, &steps, &varies, hoisted, &roots_moved);
        Self {
            smooth: !graph.kinked,
            parameters: roots.iter().fold(0, |set, root| set | graph.dependencies[root.0]) & !POINT,
            outputs: outputs.iter().copied().map(moved).collect(),
            noise: noise.iter().map(|node| (*node != Graph::ZERO).then(|| moved(*node))).collect(),
            guards: graph.guards.iter().map(|g| Guard { node: moved(g.node), ..*g }).collect(),
            steps,
            passes,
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

/// Joins each sum to the one that follows on from it, where nothing else needs its value.
fn passes(steps: &[Step], varies: &[bool], hoisted: usize, roots: &[Node]) -> Vec<Pass> {
    let mut uses = vec![0; steps.len()];
    let operands = steps.iter().flat_map(|step| step.operands());
    operands.chain(roots.iter().copied()).for_each(|Node(used)| uses[used] += 1);
    let terms = |step: Step| match step {
        Step::Binary(Binary::Add, a, b) => Some(vec![(1.0, a), (1.0, b)]),
        Step::Binary(Binary::Subtract, a, b) => Some(vec![(1.0, a), (-1.0, b)]),
        _ => None,
    };
    let mut passes = Vec::with_capacity(steps.len());
    for (i, step) in steps.iter().enumerate() {
        let longer = || {
            let [(_, Node(first)), last] = terms(*step)?[..] else { return None };
            let earlier = match &passes[first] {
                _ if uses[first] > 1 || (first < hoisted) != (i < hoisted) => return None,
                Pass::Sum(_, terms) if terms.len() < TERMS => terms.clone(),
                Pass::Column(_) => terms(steps[first])?,
                _ => return None,
            };
            Some((first, [earlier, vec![last]].concat()))
        };
        let pass = match longer() {
            Some((first, terms)) => {
                passes[first] = Pass::Absorbed;
                Pass::Sum(ONES, terms)
            }
            None if varies[i] => Pass::Column(ONES),
            None => Pass::Scalar,
        };
        passes.push(pass);
    }
    passes
}

/// Gives each pass a column, reusing those whose values are no longer needed. Returns their number.
fn allocate(
    passes: &mut [Pass],
    steps: &[Step],
    varies: &[bool],
    hoisted: usize,
    roots: &[Node],
) -> usize {
    let kept = steps.len();
    let mut last_use = vec![0; steps.len()];
    roots.iter().for_each(|Node(root)| last_use[*root] = kept);
    for (i, step) in steps.iter().enumerate().rev() {
        let until = match *step {
            // A multiple of a column needs that column for as long as it is itself needed, and so
            // does a sum that is put off.
            _ if passes[i] == Pass::Absorbed => last_use[i],
            Step::Unary(Unary::Negate, _) => last_use[i],
            Step::Binary(Binary::Multiply | Binary::Chain, a, b) if varies[a.0] != varies[b.0] => {
                last_use[i]
            }
            _ => i,
        };
        for Node(operand) in step.operands() {
            let until = if operand < hoisted && until >= hoisted { kept } else { until };
            last_use[operand] = last_use[operand].max(until);
        }
    }

    let (mut free, mut columns) = (Vec::new(), ONES + 1);
    let mut freed_after = vec![Vec::new(); kept + 1];
    for (i, pass) in passes.iter_mut().enumerate() {
        if let Pass::Column(column) | Pass::Sum(column, _) = pass {
            *column = free.pop().unwrap_or(columns);
            columns += usize::from(*column == columns);
            freed_after[last_use[i]].push(*column);
        }
        free.append(&mut freed_after[i]);
    }
    columns
}
