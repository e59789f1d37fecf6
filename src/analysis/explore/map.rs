//! The winners over two sliders, on a grid that is halved until it is fine enough to draw.

use super::{
    Finding, Map, Outcome, Task,
    probe::{Dial, Probe},
};
use crate::scenario::{Scenario, edit::Slot};

/// Steps along each side of the finest grid, and between the points of the first.
const STEPS: usize = 32;
const FIRST_STRIDE: usize = 4;

pub struct Mapper {
    scenario: Scenario,
    dials: [Dial; 2],
    stride: usize,
    /// By y and x.
    outcomes: Vec<Vec<Option<Outcome>>>,
    /// The points of this grid that are still to do.
    pending: Vec<[usize; 2]>,
    probe: Option<Probe>,
}

impl Mapper {
    pub fn new(scenario: &Scenario, mut dials: [Dial; 2]) -> Self {
        // Within one prior, moving a slider changes how far the other can go.
        if matches!(dials.map(|dial| dial.slot), [Slot::Setting(i, _), Slot::Setting(j, _)] if i == j)
        {
            dials.iter_mut().for_each(|dial| dial.reach = dial.track.ends());
        }
        let (scenario, outcomes) = (scenario.clone(), vec![vec![None; STEPS + 1]; STEPS + 1]);
        let mut mapper = Self {
            scenario,
            dials,
            stride: FIRST_STRIDE,
            outcomes,
            pending: Vec::new(),
            probe: None,
        };
        mapper.plan();
        mapper
    }

    fn side(&self) -> impl Iterator<Item = usize> + use<> {
        (0..=STEPS).step_by(self.stride)
    }

    fn plan(&mut self) {
        let grid = self.side().flat_map(|y| self.side().map(move |x| [x, y]));
        self.pending = grid.filter(|[x, y]| self.outcomes[*y][*x].is_none()).collect();
        // The finest grid, which has most of the points, only sharpens the boundaries.
        if self.stride == 1 {
            for [x, y] in std::mem::take(&mut self.pending) {
                self.outcomes[y][x] = self.interpolated([x, y]);
                self.pending.extend(self.outcomes[y][x].is_none().then_some([x, y]));
            }
        }
    }

    /// From the nearest points of the grid before, if they agree on both winners.
    fn interpolated(&self, point: [usize; 2]) -> Option<Outcome> {
        let [xs, ys] = point.map(|step| [step - step % 2, step + step % 2]);
        let corners = (0..4).map(|k| self.outcomes[ys[k / 2]][xs[k % 2]].as_ref());
        let corners: Vec<&Outcome> = corners.collect::<Option<_>>()?;
        let Outcome { scores, winners } = corners[0];
        let mean = |average: usize, design: usize| {
            corners.iter().map(|it| Some(it.scores[average][design]? / 4.0)).sum()
        };
        let means = |average: usize| {
            (0..scores[average].len()).map(|design| mean(average, design)).collect()
        };
        (winners[0].is_some() && corners.iter().all(|it| it.winners == *winners))
            .then(|| Outcome { scores: [0, 1].map(means), winners: *winners })
    }

    fn value(&self, axis: usize, step: usize) -> f64 {
        let [low, high] = self.dials[axis].reach;
        self.dials[axis].value(low + (high - low) * step as f64 / STEPS as f64)
    }

    fn map(&self) -> Map {
        Map {
            sliders: self.dials.map(|dial| dial.slot.key()),
            ranges: self.dials.map(|dial| dial.reach.map(|end| dial.value(end))),
            logarithmic: self.dials.map(|dial| dial.track.logarithmic),
            outcomes: self
                .side()
                .map(|y| self.side().filter_map(|x| self.outcomes[y][x].clone()).collect())
                .collect(),
        }
    }
}

impl Task for Mapper {
    fn advance(&mut self, work: &mut u64) -> (Option<Finding>, bool) {
        let Some(&point) = self.pending.last() else {
            let (map, is_finest) = (self.map(), self.stride == 1);
            self.stride = self.stride.div_ceil(2);
            self.plan();
            return (Some(Finding::Map(map)), is_finest);
        };
        let settings = [0, 1].map(|axis| (self.dials[axis].slot, self.value(axis, point[axis])));
        let probe = self.probe.get_or_insert_with(|| Probe::new(&self.scenario, &settings, work));
        if let Some(outcome) = probe.advance(work) {
            self.outcomes[point[1]][point[0]] = Some(outcome);
            (self.probe, _) = (None, self.pending.pop());
        }
        (None, false)
    }
}
