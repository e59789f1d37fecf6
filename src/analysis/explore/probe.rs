//! Ranking the designs under a prior whose sliders have been moved.

use super::Outcome;
use crate::{
    analysis::{paired::Paired, scoring::Scoring},
    scenario::{
        Method, Scenario,
        edit::{Slot, Track, Tracks},
    },
};

/// Limits on each of the hundreds of rankings. Past them, a close call is left undecided.
const WORK: u64 = 3_000_000;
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
    pub fn new(scenario: &Scenario, settings: &[(Slot, f64)], work: &mut u64) -> Self {
        let mut scenario = scenario.clone();
        settings.iter().for_each(|(slot, value)| slot.write(&mut scenario, &value.to_string()));
        let integration = &mut scenario.integration;
        let nodes = integration.nodes.as_ref().and_then(|nodes| nodes.number().ok());
        if nodes.map_or(integration.method == Method::MonteCarlo, |nodes| nodes > NODES) {
            integration.nodes = Some(NODES.into());
        }
        let mut scoring = Scoring::roughly(&scenario).ok();
        scoring.iter_mut().for_each(|scoring| scoring.integrator.limit(WORK));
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
        // Two clear winners and a few digits are all that a picture needs.
        let is_rough = |paired: &Paired| {
            let (criterion, is_direct) = (&scoring.problem.criterion, scoring.problem.is_direct());
            let unit =
                if is_direct { paired.scale } else { criterion.uncertainty(paired.scale, 1.0) };
            paired.score.estimate().is_some_and(|it| it.error > ROUGH * unit)
        };
        let mut all = scoring.expected_utility.iter().chain(&scoring.at_expected_information);
        let early = outcome(scoring);
        if early.winners[0].is_some()
            && (early.winners[1].is_some() || early.scores[1].is_empty())
            && !all.any(is_rough)
        {
            return Some(early);
        }
        scoring.plan();
        scoring.settled.then(|| outcome(scoring))
    }
}

fn outcome(scoring: &Scoring) -> Outcome {
    let averages = [&scoring.expected_utility, &scoring.at_expected_information];
    let index =
        |name: String| scoring.problem.designs.iter().position(|design| design.name == name);
    Outcome {
        scores: averages.map(|scores| scores.iter().map(|paired| paired.score.value()).collect()),
        winners: averages.map(|scores| scoring.rank(scores).best.and_then(index)),
    }
}
