//! Choosing a rule, and deciding when it has done enough.

use std::sync::Arc;

use super::{Combination, Integrand, Survey, Tally, cubature::Cubature, sampling::Sampling};
use crate::{
    analysis::Rule,
    problem::Problem,
    scenario::{Method, limits},
};

/// The work that `auto` may spend: a second or two.
const BUDGET: u64 = 1_500_000_000;

/// What one step of effort multiplies the budget by, and divides the tolerance by.
const EFFORT_STEP: [f64; 2] = [8.0, 100.0];

const MONTE_CARLO_NODES: f64 = 100_000.0;

/// A combination whose error should come down to a tolerance.
pub struct Goal {
    pub of: Combination,
    pub tolerance: f64,
}

enum Scheme {
    Cubature(Cubature),
    Sampling(Sampling),
}

pub struct Integrator {
    pub integrand: Integrand,
    pub survey: Survey,
    pub rule: Rule,
    /// The error to aim for, relative to a score's scale.
    pub tolerance: f64,
    scheme: Scheme,
    /// The total nodes, if they are prescribed.
    nodes: Option<usize>,
    budget: u64,
}

impl Integrator {
    pub fn new(problem: Arc<Problem>, effort: u8) -> Self {
        let (space, plan) = (problem.parameters.space(problem.relevant()), problem.plan);
        let [more_work, less_error] = EFFORT_STEP.map(|step| step.powi(effort.min(4).into()));
        let (dimension, order) = (space.dimension(), Cubature::first_order(&space, plan.nodes));
        let rule = match plan.method {
            _ if space.axes.is_empty() => Rule::ExactSum,
            Method::MonteCarlo => Rule::MonteCarlo,
            Method::Sobol => Rule::Sobol,
            _ if dimension == 0 && space.combinations() <= limits::NODES.most => Rule::ExactSum,
            Method::Quadrature => Rule::Quadrature,
            Method::Auto if (1..=4).contains(&dimension) && order >= 8 => Rule::Quadrature,
            Method::Auto => Rule::Sobol,
        };
        let tolerance = if dimension <= 4 { 1e-6 } else { 1e-4 } / less_error;
        let rows = problem.designs.iter().map(|design| design.source.cost()).sum::<usize>();
        let allowed = match rule {
            Rule::ExactSum if space.combinations().saturating_mul(rows) < 20_000 => 2e-13,
            Rule::ExactSum => 1e-10,
            Rule::Quadrature => (tolerance / 10.0).clamp(1e-12, 1e-7),
            Rule::Sobol | Rule::MonteCarlo => 1e-6,
        };
        let by_default = (MONTE_CARLO_NODES * more_work).min(limits::NODES.most as f64) as usize;
        let nodes = plan.nodes.or((rule == Rule::MonteCarlo).then_some(by_default));
        let mut integrand = Integrand::new(problem, space, allowed, rule == Rule::ExactSum);
        let survey = Survey::new(&mut integrand, rule);
        let scheme = match rule {
            Rule::ExactSum | Rule::Quadrature => {
                let mut cubature = Cubature::new(&integrand.space, order);
                cubature.open_tails.clone_from(&survey.open_tails);
                Scheme::Cubature(cubature)
            }
            _ => Scheme::Sampling(Sampling::new(
                &integrand,
                rule == Rule::Sobol,
                plan.seed,
                nodes.unwrap_or(usize::MAX),
            )),
        };
        let budget = integrand.evaluator.work + (BUDGET as f64 * more_work) as u64;
        let tolerance = if nodes.is_some() { 1e-12 } else { tolerance.max(1e-12) };
        Self { integrand, survey, rule, tolerance, scheme, nodes, budget }
    }

    /// Does one block. True when a round is complete, and so the results can be read.
    pub fn advance(&mut self) -> bool {
        match &mut self.scheme {
            Scheme::Cubature(cubature) => cubature.advance(&mut self.integrand),
            Scheme::Sampling(sampling) => sampling.advance(&mut self.integrand),
        }
    }

    /// The nodes evaluated so far.
    pub fn count(&self) -> usize {
        match &self.scheme {
            Scheme::Cubature(cubature) => cubature.count,
            Scheme::Sampling(sampling) => sampling.count,
        }
    }

    pub fn mean(&self) -> Tally {
        match &self.scheme {
            Scheme::Cubature(cubature) => cubature.mean(),
            Scheme::Sampling(sampling) => sampling.mean(),
        }
    }

    /// The bound on the error, and the part of it that no refinement can remove.
    pub fn error(&self, of: &Combination) -> (f64, f64) {
        let unresolved = self.survey.unresolved(of);
        let (error, stuck) = match &self.scheme {
            Scheme::Cubature(cubature) => cubature.error(of),
            Scheme::Sampling(sampling) => {
                (sampling.error(of) + self.survey.unseen(of, sampling.count), 0.0)
            }
        };
        (error + unresolved, stuck + unresolved)
    }

    /// Plans the next round, given the goals not yet met. False if there is to be none.
    pub fn refine(&mut self, goals: &[Goal]) -> bool {
        let (count, work) = (self.count(), self.integrand.evaluator.work);
        let left = self.nodes.unwrap_or(limits::NODES.most).saturating_sub(count);
        let per_node = self.integrand.cost().max(work / count as u64);
        let affordable =
            left.min((self.budget.saturating_sub(work) / per_node).min(u32::MAX.into()) as usize);
        match (&mut self.scheme, self.nodes) {
            (Scheme::Cubature(cubature), Some(_)) => cubature.refine(goals, left),
            (Scheme::Cubature(cubature), None) => cubature.refine(goals, affordable),
            (Scheme::Sampling(sampling), Some(_)) => sampling.refine(left),
            // Sobol points are only balanced in powers of two.
            (Scheme::Sampling(sampling), None) => {
                !goals.is_empty() && affordable >= count && sampling.refine(count)
            }
        }
    }
}
