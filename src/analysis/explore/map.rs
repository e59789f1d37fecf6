//! The winners over two sliders, on a grid that is halved until it is fine enough to draw.

use super::{
    Finding, Map, Next, Outcome, Task,
    probe::{Dial, Probe, SecondLooks},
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
    /// Once the finest grid has been shown, for the points that it left unsettled.
    looks: Option<SecondLooks>,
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
            looks: None,
        };
        mapper.plan();
        mapper
    }

    fn side(&self) -> impl Iterator<Item = usize> + use<> {
        (0..=STEPS).step_by(self.stride)
    }

    fn grid(&self) -> impl Iterator<Item = [usize; 2]> {
        self.side().flat_map(|y| self.side().map(move |x| [x, y]))
    }

    fn plan(&mut self) {
        self.pending = self.grid().filter(|[x, y]| self.outcomes[*y][*x].is_none()).collect();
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
        let Outcome { scores, winners, unsettled } = corners[0];
        let mean = |average: usize, design: usize| {
            corners.iter().map(|it| Some(it.scores[average][design]? / 4.0)).sum()
        };
        let means = |average: usize| {
            (0..scores[average].len()).map(|design| mean(average, design)).collect()
        };
        (winners[0].is_some()
            && corners.iter().all(|it| (it.winners, it.unsettled) == (*winners, *unsettled)))
        .then(|| Outcome { scores: [0, 1].map(means), winners: *winners, unsettled: *unsettled })
    }

    /// To a finer grid, and after the finest to its unsettled points.
    fn move_on(&mut self) -> Next {
        if self.stride > 1 {
            self.stride /= 2;
            self.plan();
            return Next::Continue;
        } else if self.looks.replace(SecondLooks::default()).is_some() {
            return Next::Done;
        }
        // The last come first, and expected utility matters most.
        for average in [1, 0] {
            let first = |[x, y]: &[usize; 2]| {
                self.outcomes[*y][*x].as_ref().and_then(|it| it.unsettled.iter().position(|it| *it))
            };
            let points = self.grid().filter(|point| first(point) == Some(average));
            self.pending.extend(points.collect::<Vec<_>>());
        }
        if self.pending.is_empty() { Next::Done } else { Next::Later }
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
    fn advance(&mut self, work: &mut u64) -> (Option<Finding>, Next) {
        let may_go_on = self.looks.as_ref().is_none_or(SecondLooks::may_go_on);
        let Some(&[x, y]) = self.pending.last().filter(|_| may_go_on) else {
            return (Some(Finding::Map(self.map())), self.move_on());
        };
        let (before, is_closer) = (*work, self.looks.is_some());
        let settings =
            [(0, x), (1, y)].map(|(axis, step)| (self.dials[axis].slot, self.value(axis, step)));
        let probe = self
            .probe
            .get_or_insert_with(|| Probe::new(&self.scenario, &settings, is_closer, work));
        let outcome = probe.advance(work);
        self.looks.iter_mut().for_each(|looks| looks.note(*work - before, outcome.as_ref()));
        if let Some(outcome) = outcome {
            (self.outcomes[y][x], self.probe, _) = (Some(outcome), None, self.pending.pop());
        }
        (None, Next::Continue)
    }
}
