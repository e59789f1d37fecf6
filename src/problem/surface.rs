//! A regression as a function of its factors, and the inequalities between them.

use std::sync::Arc;

use super::{
    Faults,
    regression::compile,
    scope::{Compiler, Scope},
};
use crate::{
    formula::{Graph, Node, Registers, Tape},
    number::{Unary, column::BLOCK},
    prior::Nodes,
    scenario::{Family, Fault, Model, Place, Regression, Scenario},
};

pub struct Surface {
    /// The number of estimated parameters, which is the length of a row.
    pub parameters: usize,
    pub mean: Tape,
    /// The SD of one response, up to a constant factor.
    pub sd: Tape,
    /// One run's rows, end to end.
    pub rows: Tape,
    /// The same with their rounding errors, for scoring.
    pub tracked_rows: Arc<Tape>,
    /// The derivatives of `rows`, factor by factor.
    pub slopes: Tape,
    /// What must hold of a point for the model to be valid there.
    pub guards: Vec<Inequality>,
}

impl Surface {
    /// For a scenario that [`super::Problem::new`] has accepted.
    pub fn new(scenario: &Scenario) -> Result<(Self, &Regression), Fault> {
        let Model::Regression(model) = &scenario.model else {
            let cause = "only a regression model has design points to choose";
            return Err(Place::of("model.kind").fault(cause));
        };
        let scope = Scope::new(scenario, &mut Faults::default());
        let (mut compiler, mean, rows) = compile(model, &scope)?;
        let slopes = slopes(&mut compiler.graph, &rows, model.factors.len());
        let guarded = compiler.graph.guards_on_point();
        let guard = |node| {
            let excess = compiler.graph.negate(node);
            Inequality::new(&mut compiler, excess, model, true, Place::of("model"))
        };
        let guards = guarded.into_iter().map(guard).collect();
        let sd = sd(&mut compiler, model, mean)?;
        let tape = |outputs: &[Node]| Tape::plain(&compiler.graph, outputs, compiler.varying);
        let [mean, sd, plain_rows, slopes] = [&[mean][..], &[sd], &rows, &slopes].map(tape);
        Ok((
            Self {
                parameters: scope.estimated(),
                mean,
                sd,
                rows: plain_rows,
                tracked_rows: compiler.finish(&rows).into(),
                slopes,
                guards,
            },
            model,
        ))
    }
}

fn sd(compiler: &mut Compiler, model: &Regression, mean: Node) -> Result<Node, Fault> {
    let graph = &mut compiler.graph;
    Ok(match (model.family, &model.sd) {
        (Family::Normal, Some(sd)) => compiler.formula(&sd.0, &Place::of("model.sd"))?,
        (Family::Normal, None) => Graph::ONE,
        (Family::Gamma, _) => mean,
        (Family::Poisson, _) => graph.unary(Unary::Sqrt, mean),
        (Family::Binomial, _) => {
            let complement = graph.complement(mean);
            let variance = graph.multiply(mean, complement);
            graph.unary(Unary::Sqrt, variance)
        }
    })
}

fn slopes(graph: &mut Graph, of: &[Node], factors: usize) -> Vec<Node> {
    (0..factors).flat_map(|factor| graph.slopes_in_factor(of, factor)).collect()
}

/// Holds where its excess, the lesser side minus the greater, is not above zero.
#[derive(Clone)]
pub struct Inequality {
    tape: Tape,
    pub strict: bool,
    pub place: Place,
}

impl Inequality {
    fn new(
        compiler: &mut Compiler,
        excess: Node,
        model: &Regression,
        strict: bool,
        place: Place,
    ) -> Self {
        let outputs =
            [vec![excess], slopes(&mut compiler.graph, &[excess], model.factors.len())].concat();
        Self { tape: Tape::plain(&compiler.graph, &outputs, compiler.varying), strict, place }
    }

    /// A chain such as `0 <= x - y <= 1` gives one for each sign.
    pub fn parse(text: &str, model: &Regression, place: &Place) -> Result<Vec<Self>, Fault> {
        let text = text.replace("<=", "≤").replace(">=", "≥");
        let is_sign = |c| "<>≤≥".contains(c);
        if text.contains('=') || !text.contains(is_sign) {
            return Err(place.fault("write an inequality with <= or >=, such as x1 + x2 <= 1"));
        }
        let sides: Vec<&str> = text.split(is_sign).collect();
        let inequality = |(sign, pair): (&str, &[&str])| {
            let mut compiler = Compiler::of_factors(model);
            let (left, right) =
                (compiler.formula(pair[0], place)?, compiler.formula(pair[1], place)?);
            let (lesser, greater) =
                if "<≤".contains(sign) { (left, right) } else { (right, left) };
            let excess = compiler.graph.subtract(lesser, greater);
            Ok(Self::new(&mut compiler, excess, model, "<>".contains(sign), place.clone()))
        };
        text.matches(is_sign).zip(sides.windows(2)).map(inequality).collect()
    }

    /// The greatest excess over `nodes`, and its gradient. It is NaN where a side is undefined.
    pub fn at(&self, point: &[f64], nodes: &Nodes, registers: &mut Registers) -> (f64, Vec<f64>) {
        let len = if self.tape.parameters == 0 { 1 } else { nodes.len };
        let mut result = (f64::NAN, Vec::new());
        self.tape.run(&nodes.theta, &[point], registers, &mut [0.0; BLOCK][..len], |_, outputs| {
            let excess = |lane: usize| outputs.scaled(0).lane(lane);
            let worst = (0..len)
                .fold(0, |worst, lane| if excess(lane) > excess(worst) { lane } else { worst });
            let slope =
                |j: usize| Some(outputs.scaled(1 + j).lane(worst)).filter(|x| x.is_finite());
            result = (excess(worst), (0..point.len()).map(|j| slope(j).unwrap_or(0.0)).collect());
        });
        result
    }
}
