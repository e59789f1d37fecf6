//! Choosing a rule, and deciding when it has done enough.
//!
//! All designs start on the same nodes, and each has its own allowance of work. One that uses its
//! allowance up keeps the result that it has, and the others go on without it. Where quadrature
//! ends far from its tolerance, widened Sobol points make a second attempt.

use std::sync::Arc;

use super::{
    ALL, Attempt, Bound, Combination, Designs, Integrand, Survey, attempt::Scheme,
    cubature::Cubature, draws::Sampler, round::Round, sampling::Sampling,
};
use crate::{
    analysis::Rule,
    prior::Space,
    problem::Problem,
    scenario::{CriterionKind, Method, Scenario, limits},
};

/// The work that one rule may spend on one design: about half a second.
const ALLOWANCE: f64 = 6e8;

/// More designs than this share the allowances of this many.
const FULL_SHARES: f64 = 6.0;

/// What one step of effort multiplies the allowance by, and divides the tolerance by.
const EFFORT_STEP: [f64; 2] = [8.0, 100.0];

const MONTE_CARLO_NODES: f64 = 100_000.0;

/// Beyond this many continuous axes a product rule is too dear, and much of the prior is remote.
const MOST_AXES: usize = 4;

/// A design is left behind when another can afford this many times its nodes.
const DEARER: usize = 4;

/// A combination of one design's signals, whose error should come down to a tolerance.
pub struct Goal {
    pub design: usize,
    pub of: Combination,
    pub tolerance: f64,
}

pub struct Integrator {
    pub integrand: Integrand,
    pub survey: Arc<Survey>,
    /// The error to aim for, relative to a score's scale.
    pub tolerance: f64,
    /// The last is the one in progress.
    pub attempts: Vec<Attempt>,
    /// Those that each rule starts with.
    designs: Designs,
    /// The total nodes, if they are prescribed.
    nodes: Option<usize>,
    allowance: f64,
    /// Whether Sobol points may follow quadrature.
    is_automatic: bool,
    round: Option<Round>,
    /// What the problem was made from, if helpers may be called.
    scenario: Option<Arc<Scenario>>,
}

impl Integrator {
    /// If `is_rough`, two or three digits are all that is wanted, and soon.
    pub fn new(problem: Arc<Problem>, effort: u8, is_rough: bool) -> Self {
        let (space, plan) = (problem.parameters.space(problem.relevant()), problem.plan);
        let [more_work, less_error] = EFFORT_STEP.map(|step| step.powi(effort.min(4).into()));
        let (dimension, order) = (space.dimension(), Cubature::first_order(&space, plan.nodes));
        // A product rule on three axes starts out dear and vague.
        let rule = rule(plan.method, &space, order, if is_rough { 2 } else { MOST_AXES });
        let tolerance = if dimension <= MOST_AXES { 1e-6 } else { 1e-4 } / less_error;
        let rows = problem.designs.iter().map(|design| design.source.cost()).sum::<usize>();
        let allowed = match rule {
            Rule::ExactSum if space.combinations().saturating_mul(rows) < 20_000 => 2e-13,
            Rule::ExactSum => 1e-10,
            Rule::Quadrature => (tolerance / 10.0).clamp(1e-12, 1e-7),
            Rule::Sobol | Rule::MonteCarlo => 1e-6,
        };
        let by_default = (MONTE_CARLO_NODES * more_work).min(limits::NODES.most as f64) as usize;
        let nodes = plan.nodes.or((rule == Rule::MonteCarlo).then_some(by_default));
        let is_automatic = plan.method == Method::Auto && nodes.is_none();
        let is_cheap = dimension == 1 && nodes.is_none() && space.combinations() < 1000;
        let mut integrand = Integrand::new(problem, space, allowed, rule == Rule::ExactSum);
        let survey = Survey::new(&mut integrand, rule);
        let share = (FULL_SHARES / integrand.records.len() as f64).min(1.0);
        let mut integrator = Self {
            integrand,
            survey: survey.into(),
            tolerance: if nodes.is_some() { 1e-12 } else { tolerance.max(1e-12) },
            attempts: Vec::new(),
            designs: ALL,
            nodes,
            allowance: ALLOWANCE * share * more_work,
            is_automatic,
            round: None,
            scenario: None,
        };
        integrator.begin(rule, order, if is_cheap { 8 } else { 1 });
        integrator
    }

    /// For some designs' utilities under the prior given one parameter, to the few digits of a picture.
    pub fn conditional(&self, space: Space, designs: Designs, work: u64) -> Self {
        let order: usize = if space.dimension() == 1 { 17 } else { 12 };
        let first =
            order.saturating_pow(space.dimension() as u32).saturating_mul(space.combinations());
        let is_affordable =
            (first as u64).saturating_mul(self.integrand.cost()) < work.max(1 << 25);
        let rule = if is_affordable { rule(Method::Auto, &space, order, 2) } else { Rule::Sobol };
        let mut integrator = Self {
            integrand: Integrand::conditional(&self.integrand, space, 1e-5, rule == Rule::ExactSum),
            survey: self.survey.inherited().into(),
            attempts: Vec::new(),
            designs,
            nodes: None,
            is_automatic: true,
            round: None,
            scenario: None,
            ..*self
        };
        integrator.limit(work);
        integrator.begin(rule, order, 1);
        integrator
    }

    /// Starts an attempt. `order` and `pieces` are for quadrature.
    fn begin(&mut self, rule: Rule, order: usize, pieces: usize) {
        let (integrand, is_narrow) =
            (&self.integrand, self.integrand.space.dimension() <= MOST_AXES);
        let sampling = |sampler: Sampler| {
            let (seed, most) = (integrand.evaluator.problem.plan.seed, self.nodes);
            Scheme::Sampling(Sampling::new(integrand, sampler, seed, most.unwrap_or(usize::MAX)))
        };
        let scheme = match rule {
            Rule::ExactSum | Rule::Quadrature => {
                Scheme::Cubature(Cubature::new(integrand, order, pieces, &self.survey.barred))
            }
            Rule::Sobol if self.is_automatic && is_narrow => sampling(Sampler::Widened),
            Rule::Sobol => sampling(Sampler::Sobol),
            Rule::MonteCarlo => sampling(Sampler::Random),
        };
        let spent = vec![0.0; integrand.records.len()];
        self.attempts.push(Attempt { scheme, rule, designs: self.designs, spent });
    }

    /// Allows each rule only this much work in all, though its first round is always finished.
    pub fn limit(&mut self, work: u64) {
        self.allowance = work as f64 / self.integrand.records.len() as f64;
    }

    /// Lets helpers share the work. The problem must have been made from this scenario.
    pub fn share(&mut self, scenario: &Scenario) {
        self.scenario = Some(Arc::new(scenario.clone()));
    }

    /// The attempt in progress.
    pub fn current(&self) -> &Attempt {
        self.attempts.last().expect("there is a first attempt")
    }

    pub fn bound(&self, attempt: usize, of: &Combination) -> Bound {
        self.attempts[attempt].bound(of, &self.survey)
    }

    /// Does one block. True when a round is complete, and so the results can be read.
    pub fn advance(&mut self) -> bool {
        let attempt = self.attempts.last_mut().expect("there is a first attempt");
        let round = self.round.get_or_insert_with(|| {
            let held =
                attempt.spent.iter().enumerate().filter(|(design, _)| attempt.holds(*design));
            let spent = held.map(|(_, spent)| *spent as u64).sum::<u64>();
            let per_node = spent.checked_div(attempt.count() as u64).unwrap_or(0);
            Round::new(
                attempt.pending(),
                per_node.max(self.integrand.cost()),
                self.scenario.clone(),
            )
        });
        if let Some((index, sums)) = round.advance(&mut self.integrand) {
            attempt.accept(index, sums, &self.integrand);
        }
        self.round.take_if(|round| round.is_done()).is_some()
    }

    /// The share of its allowance that a design has used in the attempt in progress.
    pub fn used(&self, design: usize) -> f64 {
        self.current().spent[design] / self.allowance
    }

    /// The further nodes that a design's allowance buys in the attempt in progress.
    pub fn affordable(&self, design: usize) -> usize {
        let (attempt, least) = (self.current(), self.integrand.evaluator.cost(design) + 1);
        // Under A, far tails often make up the average, and only quadrature can follow them.
        let is_heavy = self.integrand.evaluator.problem.criterion.kind == CriterionKind::A;
        let allowance = self.allowance * if is_heavy && self.has_rival() { 2.0 } else { 1.0 };
        let spent = attempt.spent[design];
        let nodes = (allowance - spent) / (spent / attempt.count() as f64).max(least as f64);
        (nodes as usize).min(limits::NODES.most.saturating_sub(attempt.count()))
    }

    /// Plans the next round of the rule in progress, given the goals that it has not met. False if
    /// there is to be none.
    pub fn refine(&mut self, mut goals: Vec<Goal>) -> bool {
        let designs = 0..self.integrand.records.len();
        let affordable: Vec<usize> = designs.clone().map(|it| self.affordable(it)).collect();
        let mut attempt = self.attempts.pop().expect("there is a first attempt");
        loop {
            goals.retain(|goal| attempt.holds(goal.design));
            let held: Vec<usize> = designs.clone().filter(|it| attempt.holds(*it)).collect();
            let most = held.iter().map(|design| affordable[*design]).min().unwrap_or(0);
            let count = attempt.count();
            let is_planned =
                match (&mut attempt.scheme, self.nodes.map(|it| it.saturating_sub(count))) {
                    (Scheme::Cubature(cubature), left) => {
                        cubature.refine(&goals, left.unwrap_or(most))
                    }
                    (Scheme::Sampling(sampling), Some(left)) => sampling.refine(left),
                    // Sobol points are only balanced in powers of two.
                    (Scheme::Sampling(sampling), None) => {
                        !goals.is_empty() && most >= count && sampling.refine(count)
                    }
                };
            let richest = goals.iter().map(|goal| affordable[goal.design]).max().unwrap_or(0);
            let dear = held
                .into_iter()
                .filter(|design| DEARER * affordable[*design] < richest && richest > count / 4);
            let dear: Designs = dear.map(|design| 1 << design).sum();
            if is_planned || dear == 0 || self.nodes.is_some() {
                self.attempts.push(attempt);
                return is_planned;
            }
            self.attempts.push(attempt.clone());
            attempt.designs &= !dear;
        }
    }

    /// Whether widened Sobol points could follow the rule in progress. They do better than
    /// quadrature along a slanting singularity, and where a tail grows very fast.
    pub fn has_rival(&self) -> bool {
        self.is_automatic && self.current().rule == Rule::Quadrature
    }

    pub fn call_rival(&mut self) {
        self.begin(Rule::Sobol, 0, 0);
    }
}

/// `auto` takes quadrature up to `most_axes`, if a first rule of a useful `order` can be afforded.
fn rule(method: Method, space: &Space, order: usize, most_axes: usize) -> Rule {
    let dimension = space.dimension();
    match method {
        _ if space.axes.is_empty() => Rule::ExactSum,
        Method::MonteCarlo => Rule::MonteCarlo,
        Method::Sobol => Rule::Sobol,
        _ if dimension == 0 && space.combinations() <= limits::NODES.most => Rule::ExactSum,
        Method::Quadrature => Rule::Quadrature,
        Method::Auto if (1..=most_axes).contains(&dimension) && order >= 8 => Rule::Quadrature,
        Method::Auto => Rule::Sobol,
    }
}
