//! The winners along one slider: an even grid, bisection wherever they change, and then a second
//! look at whatever is still unsettled.

use super::{
    Finding, Next, Outcome, Stretch, Sweep, Task,
    probe::{Dial, Probe, SecondLooks},
};
use crate::scenario::Scenario;

const STEPS: u32 = 40;

/// A change is pinned down to this share of the track.
const RESOLUTION: f64 = 2e-7;

/// Two winners that are closer than this share meet in a flip, which has as many digits as the gap
/// between them allows.
const GAP: f64 = 0.01;

/// An unsettled gap narrower than this share is not worth a second look.
const SLIVER: f64 = 1e-3;

/// Noise could make the winner flicker without end.
const MOST_SAMPLES: usize = 400;

/// The work that bisection may take: this much, or that of so many ordinary samples if more. It
/// may close in on an edge at which every node needs careful arithmetic.
const BISECTION_WORK: u64 = 300_000_000;
const BISECTION_SAMPLES: u64 = 100;

struct Sample {
    position: f64,
    outcome: Outcome,
    had_second_look: bool,
}

/// Neighbouring samples with one outcome.
struct Run {
    /// The positions of its first and last samples, and of the samples on either side of them.
    ends: [f64; 2],
    bracket: [f64; 2],
    winner: Option<usize>,
    unsettled: bool,
}

pub struct Sweeper {
    scenario: Scenario,
    dial: Dial,
    /// By position, ascending.
    samples: Vec<Sample>,
    probe: Option<(f64, Probe)>,
    /// The work of each sample in the order taken, and of the one in hand.
    works: Vec<u64>,
    /// Once the first looks have been shown.
    looks: Option<SecondLooks>,
}

impl Sweeper {
    pub fn new(scenario: &Scenario, dial: Dial) -> Self {
        let (samples, probe, works, looks) = Default::default();
        Self { scenario: scenario.clone(), dial, samples, probe, works, looks }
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
        let allowed = BISECTION_WORK.max(BISECTION_SAMPLES * grid[grid.len() / 2]);
        match &self.looks {
            None if bisection.iter().sum::<u64>() <= allowed => self.widest_change(),
            Some(looks) if looks.may_go_on() => self.doubtful().or_else(|| self.widest_change()),
            _ => None,
        }
    }

    /// The middle of the widest gap across which the outcome changes, if it is worth narrowing.
    fn widest_change(&self) -> Option<f64> {
        let gaps = (0..2).flat_map(|average| {
            let runs = self.runs(average);
            // Where the work runs out is of no interest, so such an edge is found only roughly.
            let blur =
                |run: &Run| if run.unsettled { (run.ends[1] - run.ends[0]) / 2.0 } else { 0.0 };
            let gap = |pair: &[Run]| {
                let least = (RESOLUTION * self.length()).max(blur(&pair[0])).max(blur(&pair[1]));
                Some([pair[0].ends[1], pair[1].ends[0]]).filter(|[low, high]| high - low > least)
            };
            runs.windows(2).filter_map(gap).chain(self.dips(average)).collect::<Vec<_>>()
        });
        let [low, high] = gaps.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        (self.samples.len() < MOST_SAMPLES).then(|| low.midpoint(high))
    }

    /// The gaps beside a sample at which the winner's lead dips so sharply that another design may
    /// win in between.
    fn dips(&self, average: usize) -> impl Iterator<Item = [f64; 2]> {
        let gaps = move |three: &[Sample]| {
            let winner = three[1].outcome.winners[average]?;
            let lead = |sample: &Sample| {
                let scores = &sample.outcome.scores[average];
                let rivals = scores.iter().enumerate().filter(|(design, _)| *design != winner);
                Some((*scores.get(winner)?)? - rivals.filter_map(|(_, it)| *it).reduce(f64::max)?)
            };
            let [before, least, after] = [lead(&three[0])?, lead(&three[1])?, lead(&three[2])?];
            let is_dip = least <= before.min(after) && 2.0 * least < before.max(after);
            is_dip.then(|| [0, 1].map(|k| [three[k].position, three[k + 1].position]))
        };
        let gaps = self.samples.windows(3).filter_map(gaps).flatten();
        gaps.filter(|[low, high]| high - low > SLIVER * self.length())
    }

    /// An unsettled sample that deserves a second look. Those beside a settled one are the likeliest
    /// to repay it, so each run is worn down from its two ends in turn.
    fn doubtful(&self) -> Option<f64> {
        let is_wide = |run: &Run| run.bracket[1] - run.bracket[0] > SLIVER * self.length();
        let runs = (0..2).flat_map(|average| self.runs(average));
        runs.filter(|run| run.unsettled && is_wide(run)).find_map(
            |Run { ends: [low, high], .. }| {
                let inside = self.samples.iter().filter(|it| (low..=high).contains(&it.position));
                let depth = |position: &f64| (position - low).min(high - position);
                let untried = inside.filter(|it| !it.had_second_look).map(|it| it.position);
                untried.min_by(|a, b| depth(a).total_cmp(&depth(b)))
            },
        )
    }

    fn runs(&self, average: usize) -> Vec<Run> {
        let key = |it: &Sample| (it.outcome.winners[average], it.outcome.unsettled[average]);
        let (position, mut first) =
            (|k: usize| self.samples[k.min(self.samples.len() - 1)].position, 0);
        let run = |samples: &[Sample]| {
            let (start, (winner, unsettled)) = (first, key(&samples[0]));
            first += samples.len();
            let ends = [start, first - 1].map(position);
            Run { ends, bracket: [start.saturating_sub(1), first].map(position), winner, unsettled }
        };
        self.samples.chunk_by(|a, b| key(a) == key(b)).map(run).collect()
    }

    fn stretches(&self, average: usize) -> Vec<Stretch> {
        let (mut runs, most) = (self.runs(average), GAP * self.length());
        runs.retain(|run| run.winner.is_some() || run.bracket[1] - run.bracket[0] > most);
        runs.dedup_by(|next, run| {
            let is_same = (next.winner, next.unsettled) == (run.winner, run.unsettled);
            run.ends[1] = if is_same { next.ends[1] } else { run.ends[1] };
            is_same
        });
        // Where each stretch begins. What has not been settled reaches right up to what has.
        let exactly = |position: f64| self.rounded([position; 2]);
        let first = |run: &Run| (exactly(self.dial.reach[0]), run.winner, run.unsettled);
        let mut starts = Vec::from_iter(runs.first().map(first));
        for pair in runs.windows(2) {
            let (gap, Run { winner, unsettled, .. }) =
                ([pair[0].ends[1], pair[1].ends[0]], &pair[1]);
            let from = match () {
                _ if pair[0].unsettled => exactly(gap[1]),
                _ if *unsettled => exactly(gap[0]),
                _ if gap[1] - gap[0] <= most => self.rounded(gap),
                _ => {
                    starts.push((exactly(gap[0]), None, true));
                    exactly(gap[1])
                }
            };
            starts.push((from, *winner, *unsettled));
        }
        let ends = starts.iter().skip(1).map(|start| start.0).chain([exactly(self.dial.reach[1])]);
        let stretch = |(&(from, winner, unsettled), to)| Stretch { from, to, winner, unsettled };
        starts.iter().zip(ends).map(stretch).collect()
    }

    fn sweep(&self) -> Sweep {
        let mut samples: Vec<&Sample> = self.samples.iter().collect();
        // The bisection's samples are too close together to draw.
        samples.dedup_by(|next, kept| next.position - kept.position < self.length() / 200.0);
        Sweep {
            slider: self.dial.slot.key(),
            logarithmic: self.dial.track.logarithmic,
            samples: samples
                .iter()
                .map(|it| (self.dial.value(it.position), it.outcome.clone()))
                .collect(),
            stretches: [0, 1].map(|average| self.stretches(average)),
        }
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
    fn advance(&mut self, work: &mut u64) -> (Option<Finding>, Next) {
        let (before, had_second_look) = (*work, self.looks.is_some());
        if self.probe.is_none() {
            let Some(position) = self.next_position() else {
                let is_done = had_second_look || self.doubtful().is_none();
                self.looks = Some(SecondLooks::default());
                let next = if is_done { Next::Done } else { Next::Later };
                return (Some(Finding::Sweep(self.sweep())), next);
            };
            let setting = (self.dial.slot, self.dial.value(position));
            self.probe =
                Some((position, Probe::new(&self.scenario, &[setting], had_second_look, work)));
            self.works.push(0);
        }
        let (position, probe) = self.probe.as_mut().expect("there is one in hand");
        let (position, outcome) = (*position, probe.advance(work));
        *self.works.last_mut().expect("it has an entry") += *work - before;
        self.looks.iter_mut().for_each(|looks| looks.note(*work - before, outcome.as_ref()));
        if let Some(outcome) = outcome {
            self.samples.retain(|sample| sample.position != position);
            let index = self.samples.partition_point(|sample| sample.position < position);
            self.samples.insert(index, Sample { position, outcome, had_second_look });
            self.probe = None;
        }
        (None, Next::Continue)
    }
}
