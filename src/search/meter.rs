//! Counts work, and pauses the search when a step's share is spent.
//!
//! The search is written as `async` functions only so that it can stop anywhere and carry on.

use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    task::Poll,
};

use super::Progress;
use crate::scenario::Design;

/// Work is counted in operations of roughly a nanosecond, not by a clock, so that results repeat.
pub const MILLISECOND: u64 = 1_000_000;

#[derive(Default)]
pub struct Meter {
    work: Cell<u64>,
    pause_at: Cell<u64>,
    progress: RefCell<Progress>,
    /// The shares at which the current part of the job starts and ends.
    part: Cell<[f64; 2]>,
    /// While set, designs are found only for comparison, and are not shown.
    pub aside: Cell<bool>,
}

impl Meter {
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    pub fn allow(&self, work: u64) {
        self.pause_at.set(self.work() + work);
    }

    pub async fn spend(&self, work: u64) {
        self.work.set(self.work() + work);
        let has_time = || self.work() < self.pause_at.get();
        poll_fn(|_| if has_time() { Poll::Ready(()) } else { Poll::Pending }).await;
    }

    /// Starts a part of the job that takes this share of what is left.
    pub fn begin(&self, stage: &str, share: f64) {
        let start = self.part.get()[1];
        self.part.set([start, start + share * (1.0 - start)]);
        self.progress.borrow_mut().stage = stage.into();
        self.reach(0.0);
    }

    /// This share of the current part is done.
    pub fn reach(&self, share: f64) {
        let ([start, end], done) = (self.part.get(), &mut self.progress.borrow_mut().share);
        *done = done.max(start + share.min(1.0) * (end - start));
    }

    pub fn show(&self, design: Design) {
        if !self.aside.get() {
            self.progress.borrow_mut().best = Some(design);
        }
    }

    pub fn progress(&self) -> Progress {
        self.progress.borrow().clone()
    }
}
