//! Choosing a rule, and deciding when it has done enough.

use std::sync::Arc;

use super::{
    Combination, Integrand, Survey, Tally, batch::Blocks, cubature::Cubature, round::Round,
    sampling::Sampling,
};
use crate::{
    analysis::Rule,
    prior::Nodes,
    problem::Problem,
    scenario::{Method, Scenario, limits},
};

/// The work that `auto` may spend on two designs: a second or two.
const BUDGET: u64 = 1_200_000_000;

/// What one step of effort multiplies the budget by, and divides the tolerance by.
const EFFORT_STEP: [f64; 2] = [8.0, 100.0];

const MONTE_CARLO_NODES: f64 = 100_000.0;

/// A combination whose error should come down to a tolerance.
pub struct Goal {
    pub of: Combination,
    pub tolerance: f64,
    /// The size of the score.
    pub scale: f64,
}

enum Scheme {
    Cubature(Box<Cubature>),
    Sampling(Box<Sampling>),
}

pub struct Integrator {
    pub integrand: Integrand,
    pub survey: Survey,
    pub rule: Rule,
    /// The error to aim for, relative to a score's scale.
    pub tolerance: f64,
    scheme: Scheme,
    /// Sobol points on trial, where quadrature has run out of budget. They do better along a
    /// slanting singularity.
    rival: Option<Box<Sampling>>,
    /// The total nodes, if they are prescribed.
    nodes: Option<usize>,
    budget: u64,
    /// The work that had been done when the latest rule began.
    began: u64,
    round: Option<Round>,
    /// What the problem was made from, if helpers may be called.
    scenario: Option<Arc<Scenario>>,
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
                let is_cheap =
                    dimension == 1 && nodes.is_none() && integrand.space.combinations() < 1000;
                let (pieces, reach) = (if is_cheap { 8 } else { 1 }, survey.reach.clone());
                Scheme::Cubature(Cubature::new(&integrand.space, order, pieces, reach).into())
            }
            _ => Scheme::Sampling(Box::new(Sampling::new(
                &integrand,
                rule == Rule::Sobol,
                plan.seed,
                nodes.unwrap_or(usize::MAX),
            ))),
        };
        let shares = (integrand.records.len() as f64 / 2.0).clamp(1.0, 3.0);
        let budget = integrand.evaluator.work + (BUDGET as f64 * shares * more_work) as u64;
        let tolerance = if nodes.is_some() { 1e-12 } else { tolerance.max(1e-12) };
        Self {
            began: integrand.evaluator.work,
            integrand,
            survey,
            rule,
            tolerance,
            scheme,
            rival: None,
            nodes,
            budget,
            round: None,
            scenario: None,
        }
    }

    /// Allows only this much work, though the first round is always finished.
    pub fn limit(&mut self, work: u64) {
        self.budget = self.integrand.evaluator.work + work;
    }

    /// Lets helpers share the work. The problem must have been made from this scenario.
    pub fn share(&mut self, scenario: &Scenario) {
        self.scenario = Some(Arc::new(scenario.clone()));
    }

    /// Does one block. True when a round is complete, and so the results can be read.
    pub fn advance(&mut self) -> bool {
        let round = self.round.get_or_insert_with(|| {
            let (batches, count) = match (&self.rival, &self.scheme) {
                (Some(sampling), _) | (_, Scheme::Sampling(sampling)) => {
                    (sampling.pending(), sampling.count)
                }
                (_, Scheme::Cubature(cubature)) => (cubature.pending(), cubature.count),
            };
            let so_far = (self.integrand.evaluator.work - self.began).checked_div(count as u64);
            Round::new(
                batches,
                so_far.unwrap_or(0).max(self.integrand.cost()),
                self.scenario.clone(),
            )
        });
        if let Some((index, sums)) = round.advance(&mut self.integrand) {
            match (&mut self.rival, &mut self.scheme) {
                (Some(sampling), _) | (_, Scheme::Sampling(sampling)) => {
                    sampling.accept(index, &sums)
                }
                (_, Scheme::Cubature(cubature)) => cubature.accept(sums, &self.integrand),
            }
        }
        self.round.take_if(|round| round.is_done()).is_some()
    }

    /// The nodes behind [`Self::mean`], made again a block at a time, with weights that sum to 1.
    pub fn rule_nodes(&self) -> impl Iterator<Item = (Nodes, Vec<f64>)> + use<> {
        let (mut batches, total) = match &self.scheme {
            Scheme::Cubature(cubature) => (cubature.summed().into_iter(), cubature.mass()),
            Scheme::Sampling(sampling) => (sampling.summed().into_iter(), sampling.count as f64),
        };
        let (space, mut blocks) = (self.integrand.space.clone(), None);
        std::iter::from_fn(move || {
            while blocks.as_ref().is_none_or(Blocks::is_done) {
                blocks = Some(Blocks::new(&batches.next()?, &space));
            }
            let blocks = blocks.as_mut()?;
            blocks.advance(&space);
            let weights = blocks.weights[..blocks.nodes.len].iter().map(|weight| weight / total);
            Some((blocks.nodes.clone(), weights.collect()))
        })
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

    /// What a tail that has not been followed to its end shows of a combination.
    pub fn beyond(&self, of: &Combination) -> f64 {
        match &self.scheme {
            Scheme::Cubature(cubature) => cubature.beyond(of),
            Scheme::Sampling(_) => 0.0,
        }
    }

    /// Plans the next round, given the goals not yet met. False if there is to be none.
    pub fn refine(&mut self, goals: &[Goal]) -> bool {
        if let Some(rival) = self.rival.take() {
            return self.try_rival(rival, goals);
        }
        let count = self.count();
        let left = self.nodes.unwrap_or(limits::NODES.most).saturating_sub(count);
        let affordable =
            left.min(self.affordable((self.integrand.evaluator.work - self.began) / count as u64));
        match (&mut self.scheme, self.nodes) {
            (Scheme::Cubature(cubature), Some(_)) => cubature.refine(goals, left),
            (Scheme::Cubature(cubature), None) => {
                cubature.refine(goals, affordable) || self.call_rival(goals)
            }
            (Scheme::Sampling(sampling), Some(_)) => sampling.refine(left),
            // Sobol points are only balanced in powers of two.
            (Scheme::Sampling(sampling), None) => {
                !goals.is_empty() && affordable >= count && sampling.refine(count)
            }
        }
    }

    /// The nodes that the rest of the budget buys.
    fn affordable(&self, work_per_node: u64) -> usize {
        let left = self.budget.saturating_sub(self.integrand.evaluator.work);
        (left / work_per_node.max(self.integrand.cost())).min(u32::MAX.into()) as usize
    }

    fn worst(&self, goals: &[Goal], error: impl Fn(&Combination) -> f64) -> f64 {
        goals.iter().map(|goal| error(&goal.of) / goal.scale).fold(0.0, f64::max)
    }

    fn call_rival(&mut self, goals: &[Goal]) -> bool {
        let plan = self.integrand.evaluator.problem.plan;
        // An integral that quadrature has no grip on may not exist, and sampling would hide that.
        let is_worthwhile =
            (10.0 * self.tolerance..0.05).contains(&self.worst(goals, |of| self.error(of).0));
        if is_worthwhile && plan.method == Method::Auto {
            self.began = self.integrand.evaluator.work;
            self.budget = self.began + self.budget / 2;
            self.rival = Some(Sampling::new(&self.integrand, true, plan.seed, usize::MAX).into());
        }
        self.rival.is_some()
    }

    fn try_rival(&mut self, mut rival: Box<Sampling>, goals: &[Goal]) -> bool {
        let (count, spent) = (rival.count, self.integrand.evaluator.work - self.began);
        let most = self.affordable(spent / count as u64).min(limits::NODES.most - count);
        let error = self.worst(goals, |of| rival.error(of) + self.survey.unseen(of, count));
        let ratio = error / self.worst(goals, |of| self.error(of).0);
        // Draws that miss what quadrature found, far in a tail, only look accurate.
        let means = [rival.mean(), self.mean()];
        let misses = |goal: &Goal| {
            let gap = (goal.of.of(&means[0].signals) - goal.of.of(&means[1].signals)).abs();
            gap > 3.0 * (rival.error(&goal.of) + self.error(&goal.of).0)
        };
        if most < count || ratio > (most / count) as f64 || goals.iter().any(misses) {
            return false;
        }
        rival.refine(count);
        match ratio < 0.5 {
            true => (self.scheme, self.rule) = (Scheme::Sampling(rival), Rule::Sobol),
            false => self.rival = Some(rival),
        }
        true
    }
}
