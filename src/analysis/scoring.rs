//! The three scores of each design, refined round by round.

use std::sync::Arc;

use super::{
    Estimate, Rule, Score,
    paired::{LEAST_ERROR, Paired, local, unreliable},
};
use crate::{
    criterion::Linearised,
    integral::{Combination, Divergence, Goal, Integrator, Status, Tally, troubled_mass},
    problem::Problem,
    report,
    scenario::{CriterionKind, Fault, Method, Scenario},
};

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
    /// The mean of each signal.
    pub signals: Vec<f64>,
    /// The parameters'.
    names: Vec<String>,
    /// By design and kind of trouble.
    masses: Option<Vec<[Option<f64>; 4]>>,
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
        Ok(Self::of_problem(Problem::new(scenario)?, scenario, effort))
    }

    /// As [`Self::of_averages`], by the rule that is first to give two or three digits.
    pub fn roughly(scenario: &Scenario) -> Result<Self, Vec<Fault>> {
        let mut problem = Problem::new(scenario)?;
        // A product rule on three axes starts out dear and vague. But draws would hide a heavy tail.
        let dimension = problem.parameters.space(problem.relevant()).dimension();
        if problem.plan.method == Method::Auto && is_tame(&problem) && dimension > 2 {
            problem.plan.method = Method::Sobol;
        }
        Ok(Self::of_problem(problem, scenario, 0))
    }

    fn of_problem(problem: Problem, scenario: &Scenario, effort: u8) -> Self {
        let problem = Arc::new(problem);
        Self {
            integrator: Integrator::new(problem.clone(), effort),
            expected_utility: Vec::new(),
            at_expected_information: Vec::new(),
            local: Vec::new(),
            signals: Vec::new(),
            settled: false,
            masses: None,
            names: scenario.parameters.iter().map(|parameter| parameter.name.clone()).collect(),
            problem,
        }
    }

    pub fn work(&self) -> u64 {
        self.integrator.integrand.evaluator.work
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
        let is_complete = self.integrator.advance();
        if is_complete {
            let (mean, designs) = (self.integrator.mean(), 0..self.problem.designs.len());
            self.expected_utility =
                designs.clone().map(|design| self.expected(design, &mean)).collect();
            let with_information =
                designs.filter(|_| !self.problem.is_direct()).collect::<Vec<_>>();
            self.at_expected_information =
                with_information.into_iter().map(|design| self.averaged(design, &mean)).collect();
            self.signals = mean.signals;
        }
        is_complete
    }

    /// Plans the next round, or settles.
    pub fn plan(&mut self) {
        let goal = |paired: &Paired| {
            let estimate = paired.score.estimate()?;
            let tolerance =
                self.integrator.tolerance * paired.scale.min(estimate.value.abs().max(1.0));
            let floor = (estimate.error > tolerance)
                .then(|| paired.rounding + self.integrator.error(&paired.of).1)?;
            // A hopeless goal must not take all the work from the others.
            (estimate.error > 2.0 * floor).then(|| Goal {
                of: paired.of.clone(),
                scale: paired.scale,
                tolerance: tolerance.max(floor).max(estimate.error / 1e3),
            })
        };
        let goals: Vec<Goal> = self
            .expected_utility
            .iter()
            .chain(&self.at_expected_information)
            .filter_map(goal)
            .collect();
        self.settled = !self.integrator.refine(&goals);
        if self.settled {
            for paired in self.expected_utility.iter_mut().chain(&mut self.at_expected_information)
            {
                if let Some(reason) = doubt(&self.problem, &self.integrator, paired) {
                    paired.score = unreliable(reason);
                }
            }
        }
    }

    /// `a` less `b`, if both are finite.
    pub fn difference(&self, a: &Paired, b: &Paired) -> Option<Estimate> {
        let value = a.score.value()? - b.score.value()?;
        let source = |paired: &Paired| &self.problem.designs[paired.design].source;
        if value == 0.0 && source(a) == source(b) {
            return Some(Estimate { value, error: 0.0 });
        }
        Some(Estimate {
            value,
            error: self.integrator.error(&a.of.minus(&b.of)).0 + a.rounding + b.rounding,
        })
    }

    fn expected(&mut self, design: usize, mean: &Tally) -> Paired {
        if let Some(score) = self.trouble(design, mean, true) {
            return Paired::alone(design, score);
        }
        let (integrand, ledger) = (&self.integrator.integrand, mean.ledgers[design]);
        let of = Combination(vec![(integrand.utility_signal(design), 1.0)]);
        let value = integrand.records[design].reference + of.of(&mean.signals);
        let scale = if self.problem.is_direct() {
            ledger.size
        } else {
            self.problem.criterion.scale(value)
        };
        // Nothing is known of a lost node, except that its utility is extreme.
        let lost = ledger.mass[Status::Lost as usize];
        if lost > 1e-6 {
            let share = report::percent(lost);
            return Paired::alone(
                design,
                unreliable(&format!(
                    "on {share} of the prior the design is too nearly singular to score"
                )),
            );
        }
        let summing =
            8.0 * f64::EPSILON * (ledger.size + integrand.records[design].reference.abs());
        self.unless_divergent(
            self.finite(design, value, scale, of, ledger.rounding + summing + 1e3 * lost * scale),
            0,
        )
    }

    fn averaged(&mut self, design: usize, mean: &Tally) -> Paired {
        let problem = self.problem.clone();
        let space = &self.integrator.integrand.space;
        let is_certain = space.dimension() == 0 && space.combinations() == 1;
        if problem.criterion.kind == CriterionKind::Trace || is_certain {
            return self.expected_utility[design].clone();
        }
        // Without targets, a singular matrix still takes part in the average.
        if let Some(score) = self.trouble(design, mean, problem.criterion.targets.is_some()) {
            return Paired::alone(design, score);
        }
        let integrand = &self.integrator.integrand;
        let (signals, record) = (integrand.information_signals(design), &integrand.records[design]);
        let average = &mean.signals[signals.clone()];
        // The rounding of a long sum must not lend a singular average a pivot.
        let is_beyond_doubt = |linear: &Linearised| {
            !record.seems_singular
                || linear.rounding < 1e-7 * problem.criterion.uncertainty(linear.value, 1.0)
        };
        let paired =
            match problem.criterion.of_average(average, record.basis()).filter(is_beyond_doubt) {
                Some(linear) => {
                    let of = Combination(signals.zip(linear.slopes).collect());
                    let scale = problem.criterion.scale(linear.value);
                    // The average is no less accurate than the nodes' utilities.
                    let ledger = mean.ledgers[design];
                    let relative =
                        ledger.rounding / problem.criterion.uncertainty(ledger.size, 1.0);
                    let inherited = if record.is_troubled() || relative.is_nan() {
                        0.0
                    } else {
                        relative.min(1e-6)
                    };
                    self.finite(
                        design,
                        linear.value,
                        scale,
                        of,
                        linear.rounding + problem.criterion.uncertainty(linear.value, inherited),
                    )
                }
                None if record.is_troubled() && average.iter().all(|entry| entry.is_finite()) => {
                    Paired::alone(design, Score::Singular { prior_mass: 1.0 })
                }
                None => Paired::alone(
                    design,
                    unreliable("a sliver of the prior swamps the averaged information"),
                ),
            };
        self.unless_divergent(paired, 1)
    }

    fn finite(
        &self,
        design: usize,
        value: f64,
        scale: f64,
        of: Combination,
        rounding: f64,
    ) -> Paired {
        let rounding = rounding + LEAST_ERROR * scale;
        let error = self.integrator.error(&of).0 + rounding;
        if !(0.0..1e300).contains(&(value.abs() + error)) {
            return Paired::alone(design, unreliable("the average is too large to represent"));
        }
        // Adding zero turns −0 into 0.
        Paired { design, score: Score::Ok { value: value + 0.0, error }, scale, of, rounding }
    }

    fn trouble(&mut self, design: usize, mean: &Tally, singular_counts: bool) -> Option<Score> {
        let trouble = &self.integrator.integrand.records[design].trouble;
        let (status, witnesses) = match (&trouble.undefined[..], &trouble.singular[..]) {
            ([_, ..], _) => (Status::Undefined, trouble.undefined.clone()),
            (_, [_, ..]) if singular_counts => (Status::Singular, trouble.singular.clone()),
            _ => return None,
        };
        let prior_mass = match &mut self.masses {
            Some(masses) if self.integrator.rule != Rule::ExactSum => {
                *masses[design][status as usize].get_or_insert_with(|| {
                    troubled_mass(&mut self.integrator.integrand, design, status, &witnesses)
                })
            }
            _ => mean.ledgers[design].mass[status as usize].min(1.0),
        };
        Some(if status == Status::Singular {
            Score::Singular { prior_mass }
        } else {
            Score::Undefined { prior_mass }
        })
    }

    /// `signal` is 0 for the utility and 1 for the information.
    fn unless_divergent(&self, paired: Paired, signal: usize) -> Paired {
        let is_harmless = |divergence: &&Divergence| {
            divergence
                .last_seen
                .as_ref()
                .is_some_and(|signals| paired.of.of(signals).abs() < 1e-12 * paired.scale)
        };
        let mut divergences = self.integrator.survey.divergences[paired.design][signal].iter();
        let Some(&Divergence { parameter, near, .. }) =
            divergences.find(|divergence| !is_harmless(divergence))
        else {
            return paired;
        };
        let (what, name) = (["utility", "information"][signal], &self.names[parameter]);
        let [low, high] = self.problem.parameters.marginals[parameter].bulk();
        let place = match near {
            f64::INFINITY => format!("too fast in the upper tail of {name}"),
            f64::NEG_INFINITY => format!("too fast in the lower tail of {name}"),
            _ => format!(
                "too fast near {name} = {}",
                report::number(if near.abs() < 1e-7 * (high - low) { 0.0 } else { near })
            ),
        };
        Paired::alone(
            paired.design,
            unreliable(&format!("the {what} grows {place} for its average to settle")),
        )
    }
}

/// A logarithm tames any tail, and its scale is no measure of its spread.
fn is_tame(problem: &Problem) -> bool {
    problem.criterion.kind == CriterionKind::D && !problem.is_direct()
}

/// Why a finite estimate, refined as far as it will be, cannot be trusted even to its bound.
fn doubt(problem: &Problem, integrator: &Integrator, paired: &Paired) -> Option<&'static str> {
    let (_, (error, stuck)) = (paired.score.estimate()?, integrator.error(&paired.of));
    let (is_adaptive, is_large) =
        (problem.plan.nodes.is_none(), |part: f64| part > 1e-3 * paired.scale);
    let is_wild = match integrator.rule {
        Rule::Quadrature => is_adaptive && error > 0.2 * paired.scale,
        // A few of the draws then make up the whole sum.
        _ => !is_tame(problem) && integrator.count() >= 500 && error > paired.scale,
    };
    if is_large(integrator.survey.unresolved(&paired.of)) {
        Some("much of the prior lies too close to its edge to be told from it")
    } else if is_large(integrator.beyond(&paired.of)) {
        Some("a far tail of the prior swamps the average; truncating the prior would settle it")
    } else {
        (is_large(stuck) || is_wild).then_some("the average does not settle as it is refined")
    }
}
