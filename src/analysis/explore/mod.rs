//! The neighbourhood of a scenario: who wins as the prior's sliders move, and how Monte Carlo
//! comparisons scatter. It is slow beside scoring, so the page runs it in a worker of its own.

mod draws;
mod findings;
mod map;
mod probe;
mod sweep;

use std::collections::VecDeque;

pub use findings::*;

use super::{Response, job::STEP};
use crate::{number::sort_by, scenario::edit::Tracks};

/// Work that goes forward a little at a time.
trait Task {
    /// Adds to `work` what it does, and gives any finding.
    fn advance(&mut self, work: &mut u64) -> (Option<Finding>, Next);
}

enum Next {
    Continue,
    /// What is left can wait until the other tasks have shown something.
    Later,
    Done,
}

pub struct Job {
    id: u32,
    tasks: VecDeque<Box<dyn Task>>,
}

impl Job {
    pub fn new(Request { id, scenario, ranges, along, draws }: Request) -> Self {
        let tracks = Tracks::decode(&ranges).fitted(&scenario);
        let dial = |slot| probe::Dial::new(&scenario, &tracks, slot);
        let chosen: Vec<_> = along.iter().filter_map(|key| scenario.slider(key)).collect();
        let mut sliders = tracks.sliders(&scenario);
        sort_by(&mut sliders, |slot| f64::from(!chosen.contains(slot)));
        let sweeps = sliders
            .into_iter()
            .filter_map(dial)
            .map(|dial| Box::new(sweep::Sweeper::new(&scenario, dial)) as _);
        let mut tasks: VecDeque<Box<dyn Task>> = sweeps.collect();
        // What the user has asked to see goes before the other sliders' tracks.
        if let [Some(x), Some(y)] = [0, 1].map(|k| dial(*chosen.get(k)?)) {
            tasks.push_front(Box::new(map::Mapper::new(&scenario, [x, y])));
        }
        if let Some(repeater) = draws.and_then(|draws| draws::Repeater::new(&scenario, draws)) {
            tasks.push_front(Box::new(repeater));
        }
        Self { id, tasks }
    }

    pub fn step(&mut self) -> Response<Finding> {
        let (mut work, mut findings) = (0, Vec::new());
        while let Some(task) = self.tasks.front_mut().filter(|_| work < STEP) {
            let (finding, next) = task.advance(&mut work);
            findings.extend(finding);
            match next {
                Next::Continue => {}
                Next::Later => self.tasks.rotate_left(1),
                Next::Done => drop(self.tasks.pop_front()),
            }
        }
        Response { id: self.id, findings, last: self.tasks.is_empty() }
    }
}
