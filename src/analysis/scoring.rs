//! The three scores of each design, refined round by round.

use std::sync::Arc;

use super::{
    Estimate, Score, Work,
    paired::{Doubt, Paired, local},
    ranking::descending,
};
use crate::{
    integral::{Attempt, Goal, Integrator},
    problem::Problem,
    scenario::{Fault, Scenario},
};

/// A second rule is tried where the first misses its tolerance by this factor.
const FAR_SHORT: f64 = 10.0;

/// The second rule's estimate is taken if its error is under this share of the first's.
const IMPROVEMENT: f64 = 0.5;

/// An error that cannot be brought under this share of its score is not worth working on.
const USEFUL: f64 = 0.02;

/// Without an expected utility to set it against, the other average gets this share of the work.
const SIDE_SHARE: f64 = 0.1;

pub struct Scoring {
    pub problem: Arc<Problem>,
    pub integrator: Integrator,
    pub expected_utility: Vec<Paired>,
    /// Empty for utilities entered directly.
    pub at_expected_information: Vec<Paired>,
    /// Without the designs that have no local score.
    pub local: Vec<Paired>,
    /// Whether the last round was the final one.
    pub settled: bool,
    /// Per attempt, the mean of each signal.
    pub(super) means: Vec<Vec<f64>>,
    /// Per design and average: the score from the rule in progress, and from the rule before it.
    latest: Vec<Vec<Paired>>,
    earlier: Vec<Vec<Paired>>,
    /// The parameters'.
    pub(super) names: Vec<String>,
    /// By design and kind of trouble.
    pub(super) masses: Option<Vec<[Option<f64>; 4]>>,
}

impl Scoring {
    pub fn new(scenario: &Scenario, effort: u8) -> Result<Self, Vec<Fault>> {
        let mut scoring = Self::of_averages(scenario, effort)?;
        let designs = 0..scoring.problem.designs.len();
        scoring.local = designs.filter_map(|design| local(&scoring.problem, design)).collect();
        scoring.masses = Some(vec![[None; 4]; scoring.problem.designs.len()]);
        scoring.integrator.share(scenario);
        Ok(scoring)
    }

    /// Enough to rank by the two averages: no local scores, and no measuring of troubled regions.
    pub fn of_averages(scenario: &Scenario, effort: u8) -> Result<Self, Vec<Fault>> {
        Self::start(scenario, effort, false)
    }

    /// As [`Self::of_averages`], by the rule that is first to give two or three digits.
    pub fn roughly(scenario: &Scenario) -> Result<Self, Vec<Fault>> {
        Self::start(scenario, 0, true)
    }

    fn start(scenario: &Scenario, effort: u8, is_rough: bool) -> Result<Self, Vec<Fault>> {
        let problem = Arc::new(Problem::new(scenario)?);
        Ok(Self {
            integrator: Integrator::new(problem.clone(), effort, is_rough),
            expected_utility: Vec::new(),
            at_expected_information: Vec::new(),
            local: Vec::new(),
            means: Vec::new(),
            latest: vec![Vec::new(); problem.designs.len()],
            earlier: vec![Vec::new(); problem.designs.len()],
            settled: false,
            masses: None,
            names: scenario.parameters.iter().map(|parameter| parameter.name.clone()).collect(),
            problem,
        })
    }

    pub fn work(&self) -> u64 {
        self.integrator.integrand.evaluator.work
    }

    /// Takes over another integrator's count of work, since a job paces itself by the scores' count.
    pub(super) fn charge(&mut self, other: &mut Integrator) {
        self.integrator.integrand.evaluator.work +=
            std::mem::take(&mut other.integrand.evaluator.work);
    }

    /// The attempt that the leader's expected utility comes from.
    pub fn attempt(&self) -> &Attempt {
        let leader = descending(&self.expected_utility).first().map(|paired| paired.attempt);
        &self.integrator.attempts[leader.unwrap_or(0)]
    }

    pub fn integration(&self) -> Work {
        Work { rule: self.attempt().rule, nodes: self.attempt().count(), settled: self.settled }
    }

    /// Does one block, and plans the next round when one is complete. True once settled.
    pub fn proceed(&mut self) -> bool {
        if self.advance() {
            self.plan();
        }
        self.settled
    }

    /// Does one block. True when that completes a round and brings the scores up to date; the
    /// caller then reads what it wants and calls [`Self::plan`].
    pub fn advance(&mut self) -> bool {
        if !self.integrator.advance() {
            return false;
        }
        let mean = self.integrator.current().mean();
        for design in 0..self.latest.len() {
            if self.integrator.current().holds(design) {
                let utility = self.expected(design, &mean);
                let averaged = (!self.problem.is_direct()).then(|| self.averaged(design, &mean));
                self.latest[design] = [utility].into_iter().chain(averaged).collect();
            }
        }
        self.means.resize(self.integrator.attempts.len() - 1, Vec::new());
        self.means.push(mean.signals);
        self.choose();
        true
    }

    /// Plans the next round, or settles.
    pub fn plan(&mut self) {
        let held = (0..self.latest.len()).filter(|it| self.integrator.current().holds(*it));
        let scores =
            held.flat_map(|design| (0..self.latest[design].len()).map(move |k| (design, k)));
        let goals = scores.filter_map(|(design, average)| self.goal(design, average)).collect();
        let is_planned = self.integrator.refine(goals);
        // Leaving a design behind copies the attempt.
        self.means.resize(self.integrator.attempts.len(), self.means[self.means.len() - 1].clone());
        for design in 0..self.latest.len() {
            if !is_planned || !self.integrator.current().holds(design) {
                let scores = std::mem::take(&mut self.latest[design]).into_iter();
                self.latest[design] = scores.map(|paired| self.concluded(paired)).collect();
            }
        }
        self.choose();
        let falls_short = |paired: &Paired| match paired.score.estimate() {
            Some(estimate) => estimate.error > FAR_SHORT * self.integrator.tolerance * paired.scale,
            None => paired.doubt.is_some_and(Doubt::is_open),
        };
        if !is_planned
            && self.integrator.has_rival()
            && self.latest.iter().flatten().any(falls_short)
        {
            self.earlier.clone_from(&self.latest);
            self.integrator.call_rival();
        } else {
            self.settled = !is_planned;
        }
    }

    /// What the rule in progress should still aim for in one score.
    fn goal(&self, design: usize, average: usize) -> Option<Goal> {
        let (integrator, paired) = (&self.integrator, &self.latest[design][average]);
        let Estimate { value, error } = paired.score.estimate()?;
        if self.latest[design][0].score.is_unknown() && integrator.used(design) > SIDE_SHARE {
            return None;
        }
        let tolerance = integrator.tolerance * paired.scale.min(value.abs().max(1.0));
        let bound = (error > tolerance).then(|| integrator.bound(paired.attempt, &paired.of))?;
        let floor = paired.rounding + bound.floor;
        // The scatter of Sobol points falls about as fast as their number grows.
        let growth = integrator.affordable(design) / integrator.current().count() + 1;
        let final_error = (error - bound.beyond) / growth as f64;
        let is_promising = match self.earlier[design].get(average) {
            None => true,
            Some(Paired { score: Score::Ok { error: known, .. }, .. }) => {
                *known > FAR_SHORT * tolerance && final_error < IMPROVEMENT * known
            }
            Some(earlier) => {
                earlier.doubt.is_some_and(Doubt::is_open) && final_error < USEFUL * paired.scale
            }
        };
        // A hopeless goal must not take all the work from the others.
        (is_promising && error > 1.5 * floor).then(|| Goal {
            design,
            of: paired.of.clone(),
            tolerance: tolerance.max(floor).max(error / 1e3),
        })
    }

    /// Takes each score from the rule that has done better with it.
    fn choose(&mut self) {
        let mut chosen = [Vec::new(), Vec::new()];
        for (design, scores) in self.latest.iter().enumerate() {
            for (average, latest) in scores.iter().enumerate() {
                let earlier = self.earlier[design].get(average);
                chosen[average].push(earlier.map_or(latest, |it| better(it, latest)).clone());
            }
        }
        [self.expected_utility, self.at_expected_information] = chosen;
    }

    /// Whether a design's expected utility leaves out trouble in the remote tails.
    pub fn is_cut(&self, design: usize) -> bool {
        let had_heavy_tail =
            self.earlier[design].first().is_some_and(|it| it.doubt == Some(Doubt::Tail));
        self.expected_utility[design].score.value().is_some()
            && (had_heavy_tail || self.integrator.integrand.records[design].trouble.is_remote)
    }

    /// `a` less `b`, if both are finite.
    pub fn difference(&self, a: &Paired, b: &Paired) -> Option<Estimate> {
        let (first, second) = (a.score.estimate()?, b.score.estimate()?);
        let value = first.value - second.value;
        let source = |paired: &Paired| &self.problem.designs[paired.design].source;
        if value == 0.0 && source(a) == source(b) {
            return Some(Estimate { value, error: 0.0 });
        }
        // A rule that has both designs on the same nodes bounds its own difference, and so this one.
        let paired_error = |attempt: usize| {
            let shift =
                |it: &Paired| it.of.of(&self.means[it.attempt]) - it.of.of(&self.means[attempt]);
            self.integrator.bound(attempt, &a.of.minus(&b.of)).error
                + (shift(a) - shift(b)).abs()
                + (a.rounding + b.rounding)
        };
        let error = match a.attempt == b.attempt {
            true => paired_error(a.attempt),
            false => [a.attempt, b.attempt]
                .into_iter()
                .filter(|k| [a, b].iter().all(|it| self.integrator.attempts[*k].holds(it.design)))
                .map(paired_error)
                .fold(first.error + second.error, f64::min),
        };
        Some(Estimate { value, error })
    }
}

/// Quadrature's score, or that of the Sobol points which followed it.
fn better<'a>(earlier: &'a Paired, later: &'a Paired) -> &'a Paired {
    let is_superseded = match (&earlier.score, &later.score) {
        (_, Score::Singular { .. } | Score::Undefined { .. }) => true,
        // Draws that miss what quadrature found, far in a tail, only look accurate.
        (&Score::Ok { value, error }, &Score::Ok { value: new, error: less }) => {
            less < IMPROVEMENT * error && (value - new).abs() <= 3.0 * (error + less)
        }
        (_, Score::Ok { .. }) => earlier.doubt.is_some_and(Doubt::is_open),
        _ => earlier.doubt == Some(Doubt::Unsettled),
    };
    if is_superseded { later } else { earlier }
}
