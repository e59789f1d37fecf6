//! Why a design has no finite score, and what would give it one.
//!
//! A fix is found by trial: the likeliest change is made and the designs are scored again, until
//! they have scores or there is nothing left to try. Every view takes its cause and fix from here.

mod consultation;
mod fix;
mod inquiry;
mod link;
mod tails;

pub use self::{
    consultation::{Consultation, why_undefined},
    fix::{Change, Fix},
};
use self::{inquiry::Inquiry, tails::trim_tails};
use super::{
    Score, Trouble,
    paired::{Doubt, Paired},
    scoring::Scoring,
};
use crate::{number::normal, prior::Continuous, report, scenario::Scenario};

/// The shares of a prior that are taken off each end, in turn, to tame a tail.
const TRIMS: [f64; 3] = [0.001, 0.01, 0.05];

/// The most changes that are tried one on top of another, and the work allowed for each.
const MOST_TRIALS: usize = 8;
const TRIAL_WORK: u64 = 30_000_000;

/// The far tails make up a score if it is this many times better or worse without them.
const SWAMPED: f64 = 2.0;

pub struct Diagnosis {
    pub troubles: Vec<Trouble>,
    /// Designs with finite scores that the far tails may make up.
    suspects: Vec<usize>,
    /// The scenario with the changes so far, and its scoring.
    trial: Option<(Scenario, Scoring)>,
    changes: Vec<Change>,
    trials: usize,
    /// The designs with finite scores under the best fix so far.
    most_finite: usize,
}

impl Diagnosis {
    /// `typical` gives a design's mean utility over the bulk of the prior.
    pub fn new(scenario: &Scenario, scoring: &mut Scoring, typical: &dyn Fn(usize) -> f64) -> Self {
        let designs = 0..scenario.designs.len();
        let troubles = designs.clone().filter_map(|design| trouble(scenario, scoring, design));
        let mut diagnosis = Self {
            troubles: troubles.collect(),
            suspects: Vec::new(),
            trial: None,
            changes: Vec::new(),
            trials: 0,
            most_finite: finite(scoring),
        };
        let mut changes = diagnosis.proposal(scenario, scoring);
        if changes.is_empty() {
            diagnosis.suspects =
                designs.filter(|it| is_swamped(scoring, *it, typical(*it))).collect();
            for design in &diagnosis.suspects {
                changes.extend(trim_tails(scenario, scoring, *design, TRIMS[0]));
            }
        }
        diagnosis.try_out(scenario.clone(), changes);
        diagnosis.troubles.extend(link::applied_twice(scenario));
        diagnosis
    }

    /// Does one block of a trial. True when there are no more to make.
    pub fn advance(&mut self, scenario: &Scenario, scoring: &mut Scoring) -> bool {
        let Some((_, trial)) = &mut self.trial else { return true };
        let is_round = trial.advance();
        scoring.charge(&mut trial.integrator);
        if !is_round || trial.needs_more() {
            return false;
        }
        let (changed, mut trial) = self.trial.take().expect("there is a trial");
        let fix = Fix::new(scenario, self.changes.clone());
        for design in std::mem::take(&mut self.suspects) {
            self.troubles.extend(swamped(scenario, scoring, &trial, design, &fix));
        }
        if finite(&trial) > self.most_finite {
            self.most_finite = finite(&trial);
            for trouble in &mut self.troubles {
                let is_mended =
                    |design: usize| trial.expected_utility[design].score.value().is_some();
                if trouble.design.is_some_and(is_mended) {
                    trouble.fix = Some(fix.clone());
                }
            }
        }
        let changes = self.proposal(&changed, &mut trial);
        self.try_out(changed, changes);
        false
    }

    fn try_out(&mut self, mut scenario: Scenario, changes: Vec<Change>) {
        if changes.is_empty() || self.trials == MOST_TRIALS {
            return;
        }
        for change in changes {
            change.apply(&mut scenario);
            self.changes.retain(|earlier| !change.replaces(earlier));
            self.changes.push(change);
        }
        scenario.integration = Default::default();
        self.trials += 1;
        self.trial = Scoring::roughly(&scenario).ok().map(|mut scoring| {
            scoring.integrator.limit(TRIAL_WORK);
            (scenario, scoring)
        });
    }

    /// The changes to try next, for the first design without a score that any might help.
    fn proposal(&self, scenario: &Scenario, scoring: &mut Scoring) -> Vec<Change> {
        let mass = TRIMS[(self.trials / 2).min(TRIMS.len() - 1)];
        let propose = |design: usize| {
            let paired = &scoring.expected_utility[design];
            match (&paired.score, paired.doubt) {
                (Score::Ok { .. }, _) => Vec::new(),
                (_, Some(Doubt::Diverges { parameter, near })) => {
                    let prior = scoring.problem.parameters.marginals[parameter].continuous();
                    let trim = |prior: &Continuous| {
                        let z = prior.score(near.clamp(f64::MIN, f64::MAX));
                        let mass = mass + normal::cdf(-z.abs());
                        Change::trim(scenario, parameter, prior, usize::from(z > 0.0), mass)
                    };
                    Vec::from_iter(prior.and_then(trim))
                }
                (Score::Unreliable { .. }, _) => trim_tails(scenario, scoring, design, mass),
                _ => match Inquiry::new(scenario, scoring, design).findings() {
                    findings if findings.is_scattered => {
                        trim_tails(scenario, scoring, design, mass)
                    }
                    findings => Vec::from_iter(findings.change),
                },
            }
        };
        (0..scenario.designs.len()).map(propose).find(|it| !it.is_empty()).unwrap_or_default()
    }
}

impl Scoring {
    /// After a round of a trial: plans another, unless it is already plain which designs have scores.
    fn needs_more(&mut self) -> bool {
        let is_open = |paired: &Paired| {
            let paired = self.concluded(paired.clone());
            paired.doubt.is_some_and(Doubt::is_open)
                || paired.score.estimate().is_some_and(|it| it.error > 0.02 * paired.scale)
        };
        self.expected_utility.iter().any(is_open) && {
            self.plan();
            !self.settled
        }
    }
}

fn finite(scoring: &Scoring) -> usize {
    scoring.expected_utility.iter().filter(|paired| paired.score.value().is_some()).count()
}

fn trouble(scenario: &Scenario, scoring: &mut Scoring, design: usize) -> Option<Trouble> {
    let (name, score) = (&scenario.designs[design].name, &scoring.expected_utility[design].score);
    let sentence = match (score, report::status(score)?) {
        (Score::Unreliable { reason }, _) => format!("{name} has no reliable score: {reason}."),
        (_, status) => {
            let findings = Inquiry::new(scenario, scoring, design).findings();
            format!("{name} is {status}{}: {}.", findings.place, findings.cause)
        }
    };
    Some(Trouble { design: Some(design), sentence, fix: None })
}

/// Whether a design's finite score is far from what it is `without` the tails.
fn is_swamped(scoring: &Scoring, design: usize, without: f64) -> bool {
    let paired = &scoring.expected_utility[design];
    paired.score.value().is_some_and(|value| match scoring.problem.is_direct() {
        true => (value - without).abs() > paired.scale / SWAMPED,
        false => scoring.problem.criterion.efficiency(value, without).ln().abs() > SWAMPED.ln(),
    })
}

fn swamped(
    scenario: &Scenario,
    whole: &Scoring,
    trimmed: &Scoring,
    design: usize,
    fix: &Fix,
) -> Option<Trouble> {
    let [with, without] = [whole, trimmed].map(|it| &it.expected_utility[design].score);
    let sentence = format!(
        "The score of {} comes mostly from the far tails of the prior. With the outermost {} of those tails cut off, it is {} instead of {}.",
        scenario.designs[design].name,
        report::percent(TRIMS[0]),
        report::score(without, scenario.is_loss()),
        report::score(with, scenario.is_loss()),
    );
    let trouble = Trouble { design: Some(design), sentence, fix: Some(fix.clone()) };
    is_swamped(whole, design, without.value()?).then_some(trouble)
}
