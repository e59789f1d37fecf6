//! Ranking the designs under a prior whose sliders have been moved.

use super::Outcome;
use crate::{
    analysis::{
        Ranking, Verdict,
        paired::{Doubt, Paired},
        scoring::Scoring,
    },
    scenario::{
        Method, Scenario,
        edit::{Slot, Track, Tracks},
    },
};

/// The work allowed for each of the hundreds of rankings, and for a second look at one that it has
/// not settled.
const WORK: [u64; 2] = [3_000_000, 150_000_000];

/// The most nodes, where the user has prescribed them.
const NODES: f64 = 20_000.0;

/// The relative error in the information that a picture can show.
const ROUGH: f64 = 0.02;

/// The work of checking a scenario and setting out.
const SETTING_OUT: u64 = 100_000;

/// A slider, and how far it can go.
#[derive(Clone, Copy)]
pub struct Dial {
    pub slot: Slot,
    pub track: Track,
    /// The part of the track on which the prior is valid, on the track's own scale.
    pub reach: [f64; 2],
}

impl Dial {
    pub fn new(scenario: &Scenario, tracks: &Tracks, slot: Slot) -> Option<Self> {
        let track = tracks.of(slot)?;
        let [low, high] = track.ends().map(|end| tracks.slide(scenario, slot, end));
        Some(Self { slot, track, reach: [low?, high?].map(|value| track.position(value)) })
            .filter(|dial| dial.reach[0] < dial.reach[1])
    }

    /// Unlike the slider's own values, these are not rounded.
    pub fn value(&self, position: f64) -> f64 {
        if self.track.logarithmic { 10f64.powf(position) } else { position }
    }
}

/// One ranking in progress; `None` if the prior is invalid.
pub struct Probe(Option<Scoring>);

impl Probe {
    /// A first look is by the quickest rule. A closer one is by the verdict's own.
    pub fn new(
        scenario: &Scenario,
        settings: &[(Slot, f64)],
        is_closer: bool,
        work: &mut u64,
    ) -> Self {
        let mut scenario = scenario.clone();
        settings.iter().for_each(|(slot, value)| slot.write(&mut scenario, &value.to_string()));
        let integration = &mut scenario.integration;
        let nodes = integration.nodes.as_ref().and_then(|nodes| nodes.number().ok());
        if nodes.map_or(integration.method == Method::MonteCarlo, |nodes| nodes > NODES) {
            integration.nodes = Some(NODES.into());
        }
        let scoring = if is_closer {
            Scoring::of_averages(&scenario, 0)
        } else {
            Scoring::roughly(&scenario)
        };
        let mut scoring = scoring.ok();
        scoring.iter_mut().for_each(|it| it.integrator.limit(WORK[usize::from(is_closer)]));
        *work += SETTING_OUT + scoring.as_ref().map_or(0, Scoring::work);
        Self(scoring)
    }

    /// Does one block, and gives the outcome once there is one.
    pub fn advance(&mut self, work: &mut u64) -> Option<Outcome> {
        let Some(scoring) = &mut self.0 else { return Some(Outcome::default()) };
        let before = scoring.work();
        let is_round = scoring.advance();
        *work += scoring.work() - before;
        if !is_round {
            return None;
        }
        // Two settled verdicts and a few digits are all that a picture needs.
        let is_rough = |paired: &Paired| {
            let (criterion, is_direct) = (&scoring.problem.criterion, scoring.problem.is_direct());
            let unit =
                if is_direct { paired.scale } else { criterion.uncertainty(paired.scale, 1.0) };
            paired.score.estimate().is_some_and(|it| it.error > ROUGH * unit)
        };
        let mut all = scoring.expected_utility.iter().chain(&scoring.at_expected_information);
        let early = outcome(scoring);
        if early.unsettled == [false; 2] && !all.any(is_rough) {
            return Some(early);
        }
        scoring.plan();
        scoring.settled.then(|| outcome(scoring))
    }
}

/// What the verdict would be if the work stopped here.
fn outcome(scoring: &Scoring) -> Outcome {
    let averages = [&scoring.expected_utility, &scoring.at_expected_information]
        .map(|scores| scores.iter().map(|it| scoring.concluded(it.clone())).collect::<Vec<_>>());
    let rankings = averages.each_ref().map(|scores| scoring.rank(scores));
    let winner = |ranking: &Ranking| {
        scoring
            .problem
            .designs
            .iter()
            .position(|design| Some(&design.name) == ranking.best.as_ref())
    };
    let is_open = |paired: &Paired| paired.doubt.is_some_and(Doubt::is_open);
    let is_barrier = |paired: &Paired| paired.score.is_unknown() && !is_open(paired);
    let is_unsettled = |average: usize| {
        let scores = &averages[average];
        rankings[average].verdict == Verdict::TooClose
            || scores.iter().any(is_open) && !scores.iter().any(is_barrier)
    };
    Outcome {
        scores: averages.each_ref().map(|all| all.iter().map(|it| it.score.value()).collect()),
        winners: rankings.each_ref().map(winner),
        unsettled: [0, 1].map(is_unsettled),
    }
}

/// Second looks, which go on while they are of use.
#[derive(Default)]
pub struct SecondLooks {
    work: u64,
    /// The latest looks in a row that settled nothing.
    failures: u32,
}

impl SecondLooks {
    const WORK: u64 = 2_000_000_000;
    const FAILURES: u32 = 4;

    pub fn may_go_on(&self) -> bool {
        self.work < Self::WORK && self.failures < Self::FAILURES
    }

    pub fn note(&mut self, work: u64, outcome: Option<&Outcome>) {
        self.work += work;
        if let Some(outcome) = outcome {
            self.failures = if outcome.unsettled.contains(&true) { self.failures + 1 } else { 0 };
        }
    }
}
