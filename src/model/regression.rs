//! The Fisher information of one run of a regression, as rows in the formula graph.

use crate::{
    formula::{Graph, Node},
    number::Unary,
    scenario::{Family, Link},
};

/// The mean response as a function of the predictor η.
pub struct Response {
    link: Link,
    predictor: Node,
    pub mean: Node,
    /// dμ/dη
    slope: Node,
}

impl Response {
    pub fn new(graph: &mut Graph, link: Link, predictor: Node) -> Self {
        let (mean, slope) = match link {
            Link::Identity => (predictor, Graph::ONE),
            Link::Log => (graph.exp(predictor), graph.exp(predictor)),
            Link::Logit => {
                let root = logistic_root(graph, predictor);
                (graph.logistic(predictor), graph.multiply(root, root))
            }
            Link::Probit => (graph.unary(Unary::Pnorm, predictor), graph.dnorm(predictor)),
            Link::Cloglog => {
                let hazard = graph.exp(predictor);
                let exponent = graph.negate(hazard);
                let survival = graph.exp(exponent);
                (graph.complement(survival), graph.chain(hazard, survival))
            }
            Link::Inverse => {
                let mean = graph.divide(Graph::ONE, predictor);
                let square = graph.multiply(mean, mean);
                (mean, graph.negate(square))
            }
        };
        Self { link, predictor, mean, slope }
    }

    /// One row, ∇μ over the response's standard deviation, and a second if `dispersion` itself
    /// informs. That is the `sd` of a normal response, or the shape of a gamma one.
    pub fn rows(&self, graph: &mut Graph, family: Family, dispersion: Node) -> Vec<Node> {
        let scale = self.slope_over_sd(graph, family, dispersion);
        let (predictor, own) =
            (graph.gradient(self.predictor), graph.gradient_holding(dispersion, self.mean));
        // With ∇sd = g ∇μ + h, the rows ∇μ/sd and √2 ∇sd/sd are rotated until the second has no ∇μ
        // in it. Left parallel, their rounding would swamp the rows of less informative points.
        let g = graph.slopes_in(&[dispersion], self.mean)[0];
        let (square, twice) = (graph.multiply(g, g), graph.scale(2.0, g));
        let doubled = graph.scale(2.0, square);
        let sum = graph.add(Graph::ONE, doubled);
        let length = if g == Graph::ZERO { Graph::ONE } else { graph.unary(Unary::Sqrt, sum) };
        let scale = graph.multiply(scale, length);
        let mut rows = scaled(graph, &predictor, scale);
        if own.iter().any(|entry| *entry != Graph::ZERO) {
            let (divisor, root_two) =
                (graph.multiply(length, dispersion), graph.constant(std::f64::consts::SQRT_2));
            let [shared, apart] = [twice, root_two].map(|factor| {
                let scale = graph.chain_over(factor, divisor);
                scaled(graph, &own, scale)
            });
            rows =
                rows.into_iter().zip(shared).map(|(a, b)| graph.add(a, b)).chain(apart).collect();
        }
        rows
    }

    fn slope_over_sd(&self, graph: &mut Graph, family: Family, dispersion: Node) -> Node {
        let Self { link, predictor, mean, slope } = *self;
        match (family, link) {
            (Family::Normal, _) => {
                graph.require(dispersion, true, "the sd is not above zero");
                graph.chain_over(slope, dispersion)
            }
            (Family::Binomial, Link::Logit) => logistic_root(graph, predictor),
            (Family::Binomial, Link::Probit) => probit_root(graph, predictor),
            (Family::Binomial, _) => {
                let complement = graph.complement(mean);
                if link != Link::Cloglog {
                    graph.require(mean, false, "the probability is below 0");
                }
                graph.require(complement, false, "the probability is above 1");
                let variance = graph.multiply(mean, complement);
                let sd = graph.unary(Unary::Sqrt, variance);
                graph.chain_over(slope, sd)
            }
            (Family::Poisson, Link::Log) => {
                let half = graph.scale(0.5, predictor);
                graph.exp(half)
            }
            (Family::Poisson, _) => {
                graph.require(mean, false, "the Poisson rate is negative");
                let sd = graph.unary(Unary::Sqrt, mean);
                graph.chain_over(slope, sd)
            }
            (Family::Gamma, Link::Log) => graph.unary(Unary::Sqrt, dispersion),
            (Family::Gamma, _) => {
                graph.require(mean, true, "the gamma mean is not above zero");
                let (root, relative) =
                    (graph.unary(Unary::Sqrt, dispersion), graph.divide(slope, mean));
                graph.multiply(root, relative)
            }
        }
    }
}

fn scaled(graph: &mut Graph, row: &[Node], scale: Node) -> Vec<Node> {
    row.iter().map(|entry| graph.chain(scale, *entry)).collect()
}

/// φ/√(Φ(1 − Φ)), which is even, and so needs only the lower tail.
fn probit_root(graph: &mut Graph, predictor: Node) -> Node {
    let size = graph.unary(Unary::Abs, predictor);
    let lower = graph.negate(size);
    let (density, tail) = (graph.dnorm(lower), graph.unary(Unary::Pnorm, lower));
    let rest = graph.subtract(Graph::ONE, tail);
    let variance = graph.multiply(tail, rest);
    let sd = graph.unary(Unary::Sqrt, variance);
    graph.chain_over(density, sd)
}

/// √(μ(1 − μ)) for the logistic curve, which is ½ sech(η/2).
fn logistic_root(graph: &mut Graph, predictor: Node) -> Node {
    let half = graph.scale(0.5, predictor);
    let sech = graph.unary(Unary::Sech, half);
    graph.scale(0.5, sech)
}
