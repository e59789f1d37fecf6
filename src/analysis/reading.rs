//! A design's two averages as the rule in progress has them, or the reason why it has none.

use super::{
    Rule, Score,
    paired::{Doubt, LEAST_ERROR, Paired},
    scoring::Scoring,
};
use crate::{
    criterion::Linearised,
    integral::{Bound, Combination, Divergence, Status, Tally, troubled_mass},
    report,
    scenario::CriterionKind,
};

impl Scoring {
    pub(super) fn expected(&mut self, design: usize, mean: &Tally) -> Paired {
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
            let reason =
                format!("on {share} of the prior the design is too nearly singular to score");
            return self.unless_divergent(Paired::doubted(design, Doubt::Unsettled, &reason), 0);
        }
        let summing =
            8.0 * f64::EPSILON * (ledger.size + integrand.records[design].reference.abs());
        self.unless_divergent(
            self.finite(design, value, scale, of, ledger.rounding + summing + 1e3 * lost * scale),
            0,
        )
    }

    pub(super) fn averaged(&mut self, design: usize, mean: &Tally) -> Paired {
        let problem = self.problem.clone();
        let space = &self.integrator.integrand.space;
        let is_certain = space.dimension() == 0 && space.combinations() == 1;
        if problem.criterion.kind == CriterionKind::Trace || is_certain {
            return self.expected(design, mean);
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
        let linear = problem.criterion.of_average(average, record.basis());
        let paired = match linear
            .filter(|linear| is_beyond_doubt(linear) && !record.trouble.forgoes_basis)
        {
            Some(linear) => {
                let of = Combination(signals.zip(linear.slopes).collect());
                let scale = problem.criterion.scale(linear.value);
                // The average is no less accurate than the nodes' utilities.
                let ledger = mean.ledgers[design];
                let relative = ledger.rounding / problem.criterion.uncertainty(ledger.size, 1.0);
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
            None => {
                let reason = "a tiny part of the prior makes up the whole averaged information";
                Paired::doubted(design, Doubt::Unsettled, reason)
            }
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
        let attempt = self.integrator.attempts.len() - 1;
        let error = self.integrator.bound(attempt, &of).error + rounding;
        if !(0.0..1e300).contains(&(value.abs() + error)) {
            return Paired::doubted(design, Doubt::Tail, "the average is too large to represent");
        }
        // Adding zero turns −0 into 0.
        let score = Score::Ok { value: value + 0.0, error };
        Paired { design, score, scale, of, rounding, attempt, doubt: None }
    }

    fn trouble(&mut self, design: usize, mean: &Tally, singular_counts: bool) -> Option<Score> {
        let trouble = &self.integrator.integrand.records[design].trouble;
        let (status, witnesses) = match (&trouble.undefined[..], &trouble.singular[..]) {
            ([_, ..], _) => (Status::Undefined, trouble.undefined.clone()),
            (_, [_, ..]) if singular_counts => (Status::Singular, trouble.singular.clone()),
            _ => return None,
        };
        let prior_mass = match &mut self.masses {
            Some(masses) if self.integrator.current().rule != Rule::ExactSum => {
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
        // The rim of widened draws shows whether the utility's joint tail is only remote trouble.
        let is_open = |divergence: &Divergence| divergence.is_joint && signal == 0;
        let is_harmless = |divergence: &Divergence| {
            let is_slight = |signals: &Vec<f64>| paired.of.of(signals).abs() < 1e-12 * paired.scale;
            divergence.last_seen.as_ref().is_some_and(is_slight)
                || is_open(divergence) && self.integrator.current().is_widened()
        };
        let mut divergences = self.integrator.survey.divergences[paired.design][signal].iter();
        let Some(divergence @ &Divergence { parameter, near, .. }) =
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
        let reason = format!("the {what} grows {place} for its average to settle");
        let doubt =
            if is_open(divergence) { Doubt::Tail } else { Doubt::Diverges { parameter, near } };
        Paired::doubted(paired.design, doubt, &reason)
    }

    /// A score that its rule will not refine any further, unless even its bound cannot be trusted.
    pub(super) fn concluded(&self, paired: Paired) -> Paired {
        let (problem, attempt) = (&self.problem, &self.integrator.attempts[paired.attempt]);
        let Bound { error, floor, beyond, is_blind } =
            self.integrator.bound(paired.attempt, &paired.of);
        // A logarithm tames any tail, and its scale is no measure of its spread.
        let is_tame = problem.criterion.kind == CriterionKind::D && !problem.is_direct();
        let size = match is_tame && attempt.is_widened() {
            true => (problem.criterion.order() as f64).max(paired.scale / 10.0),
            false => paired.scale,
        };
        let exceeds = |part: f64, share: f64| part > share * size;
        // The bound on C(E[I]) is linear in the information, and so holds only while it is small.
        let is_averaged =
            paired.of.0.iter().any(|(signal, _)| {
                *signal != self.integrator.integrand.utility_signal(paired.design)
            });
        let is_wild = match attempt.rule {
            _ if is_tame && is_averaged && problem.plan.nodes.is_none() => {
                error > 0.2 * problem.criterion.order() as f64
            }
            Rule::Quadrature => problem.plan.nodes.is_none() && exceeds(error, 0.2),
            _ if attempt.is_widened() => exceeds(error, 0.08),
            // A few of the draws then make up the whole sum.
            _ => !is_tame && attempt.count() >= 500 && exceeds(error, 1.0),
        };
        let (doubt, reason) = match () {
            _ if paired.score.value().is_none() => return paired,
            _ if exceeds(self.integrator.survey.unresolved(&paired.of), 1e-3) => {
                (Doubt::Edge, "much of the prior lies too close to its edge to be told from it")
            }
            _ if exceeds(beyond, if attempt.is_widened() { 0.04 } else { 1e-3 }) => {
                (Doubt::Tail, "the far tails of the prior make up too much of the average")
            }
            _ if is_wild
                || is_blind
                || exceeds(floor - beyond, 1e-3)
                || exceeds(paired.rounding, 0.05) =>
            {
                (Doubt::Unsettled, "the average does not settle as it is refined")
            }
            _ => return paired,
        };
        Paired::doubted(paired.design, doubt, reason)
    }
}
