//! The winners along one slider: an even grid, then bisection wherever they change.

use super::{
    Finding, Outcome, Stretch, Sweep, Task,
    probe::{Dial, Probe},
};
use crate::scenario::Scenario;

const STEPS: u32 = 40;

/// A change is pinned down to this share of the track.
const RESOLUTION: f64 = 2e-7;

/// An undecided stretch shorter than this share, between two winners, is just their flip.
const SLIVER: f64 = 2e-3;

/// Noise could make the winner flicker without end.
const MOST_SAMPLES: usize = 400;

/// The work that bisection may take: this much, or that of so many ordinary samples if more. It
/// may close in on an edge at which every node needs careful arithmetic.
const BISECTION_WORK: u64 = 300_000_000;
const BISECTION_SAMPLES: u64 = 100;

pub struct Sweeper {
    scenario: Scenario,
    dial: Dial,
    /// By position, ascending.
    samples: Vec<(f64, Outcome)>,
    probe: Option<(f64, Probe)>,
    /// The work of each sample in the order taken, and of the one in hand.
    works: Vec<u64>,
}

impl Sweeper {
    pub fn new(scenario: &Scenario, dial: Dial) -> Self {
        Self {
            scenario: scenario.clone(),
            dial,
            samples: Vec::new(),
            probe: None,
            works: Vec::new(),
        }
    }

    fn length(&self) -> f64 {
        self.dial.reach[1] - self.dial.reach[0]
    }

    fn next_position(&self) -> Option<f64> {
        let ([low, high], done) = (self.dial.reach, self.samples.len() as u32);
        if done <= STEPS {
            return Some((low + self.length() * f64::from(done) / f64::from(STEPS)).min(high));
        }
        let (grid, bisection) = self.works.split_at(STEPS as usize + 1);
        let ordinary = grid[grid.len() / 2];
        if bisection.iter().sum::<u64>() > BISECTION_WORK.max(BISECTION_SAMPLES * ordinary) {
            return None;
        }
        let changes = self.samples.windows(2).filter(|pair| pair[0].1.winners != pair[1].1.winners);
        let widest = changes
            .map(|pair| [pair[0].0, pair[1].0])
            .max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        (widest[1] - widest[0] > RESOLUTION * self.length() && self.samples.len() < MOST_SAMPLES)
            .then(|| widest[0].midpoint(widest[1]))
    }

    fn stretches(&self, average: usize) -> Vec<Stretch> {
        let runs = self.samples.chunk_by(|a, b| a.1.winners[average] == b.1.winners[average]);
        let mut runs: Vec<_> =
            runs.map(|run| (run[0].0, run[run.len() - 1].0, run[0].1.winners[average])).collect();
        let is_real = |(from, to, winner): &(f64, f64, Option<usize>)| {
            winner.is_some() || to - from > SLIVER * self.length()
        };
        runs.retain(is_real);
        runs.dedup_by(|next, run| {
            let same = next.2 == run.2;
            run.1 = if same { next.1 } else { run.1 };
            same
        });
        let [low, high] = self.dial.reach;
        let end = |position: f64| self.rounded([position; 2]);
        let cuts = runs.windows(2).map(|pair| self.rounded([pair[0].1, pair[1].0]));
        let ends: Vec<f64> = [end(low)].into_iter().chain(cuts).chain([end(high)]).collect();
        runs.iter()
            .zip(ends.windows(2))
            .map(|(run, ends)| Stretch { from: ends[0], to: ends[1], winner: run.2 })
            .collect()
    }

    /// The value within a bracket, to five digits of the track or as few as the bracket allows.
    fn rounded(&self, [low, high]: [f64; 2]) -> f64 {
        let value = self.dial.value(low.midpoint(high));
        let finest =
            0.99e-5 * if self.dial.track.logarithmic { 2.0 * value } else { 2.0 * self.length() };
        let decimals = -(self.dial.value(high) - self.dial.value(low)).max(finest).log10().ceil();
        format!("{}e{}", (value * 10f64.powf(decimals)).round(), -decimals)
            .parse::<f64>()
            .map_or(value, |value| value + 0.0)
    }
}

impl Task for Sweeper {
    fn advance(&mut self, work: &mut u64) -> (Option<Finding>, bool) {
        let before = *work;
        if let Some((position, probe)) = &mut self.probe {
            if let Some(outcome) = probe.advance(work) {
                let index = self.samples.partition_point(|sample| sample.0 < *position);
                self.samples.insert(index, (*position, outcome));
                self.probe = None;
            }
        } else if let Some(position) = self.next_position() {
            self.works.push(0);
            let setting = (self.dial.slot, self.dial.value(position));
            self.probe = Some((position, Probe::new(&self.scenario, &[setting], work)));
        } else {
            let stretches = [0, 1].map(|average| self.stretches(average));
            // The bisection's samples are too close together to draw.
            let (gap, mut samples) = (self.length() / 200.0, std::mem::take(&mut self.samples));
            samples.dedup_by(|next, kept| next.0 - kept.0 < gap);
            let samples = samples
                .into_iter()
                .map(|(position, outcome)| (self.dial.value(position), outcome))
                .collect();
            let sweep = Sweep {
                slider: self.dial.slot.key(),
                logarithmic: self.dial.track.logarithmic,
                samples,
                stretches,
            };
            return (Some(Finding::Sweep(sweep)), true);
        }
        if let Some(latest) = self.works.last_mut() {
            *latest += *work - before;
        }
        (None, false)
    }
}
