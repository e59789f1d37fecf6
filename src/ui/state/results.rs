//! The latest findings. Each keeps the scenario that it describes, since the draft moves on.

use std::sync::Arc;

use leptos::prelude::*;

use super::Faults;
use crate::analysis::{Checks, Comparison, Explanation, Finding, Panel};
use crate::scenario::Scenario;

#[derive(PartialEq)]
pub struct Scored {
    pub scenario: Arc<Scenario>,
    pub comparison: Comparison,
}

pub struct Explained {
    pub scored: Arc<Scored>,
    pub explanation: Explanation,
}

pub struct Checked {
    pub scenario: Arc<Scenario>,
    pub checks: Checks,
}

pub struct Results {
    pub scores: RwSignal<Option<Arc<Scored>>>,
    /// The panels, with the scores to draw on them.
    pub curves: RwSignal<Option<(Arc<Scored>, Vec<Panel>)>>,
    pub explanation: RwSignal<Option<Arc<Explained>>>,
    pub checks: RwSignal<Option<Arc<Checked>>>,
    pub faults: Faults,
    /// Findings for the draft are still to come.
    pub busy: RwSignal<bool>,
    /// Why the engine gave no answer.
    pub failure: RwSignal<Option<&'static str>>,
    /// The draft whose scoring the user has stopped; any change starts another.
    pub stopped: RwSignal<Option<Arc<Scenario>>>,
}

impl Results {
    pub fn new() -> Self {
        Self {
            scores: RwSignal::new(None),
            curves: RwSignal::new(None),
            explanation: RwSignal::new(None),
            checks: RwSignal::new(None),
            faults: Faults::new(),
            busy: RwSignal::new(true),
            failure: RwSignal::new(None),
            stopped: RwSignal::new(None),
        }
    }

    pub fn is_stopped(&self, draft: &Arc<Scenario>) -> bool {
        self.stopped.with(|it| it.as_ref().is_some_and(|it| Arc::ptr_eq(it, draft)))
    }

    /// Whether what is shown describes an earlier draft, with nothing newer on the way.
    pub fn is_stale(&self) -> bool {
        self.faults.all.with(|faults| !faults.is_empty())
            || self.failure.get().is_some()
            || self.is_halted()
    }

    /// Whether scoring has been stopped, and no change has started it again.
    pub fn is_halted(&self) -> bool {
        self.stopped.with(Option::is_some) && !self.busy.get()
    }

    pub fn accept(&self, scenario: &Arc<Scenario>, finding: Finding) {
        let scenario = scenario.clone();
        self.stopped.maybe_update(|it| it.take_if(|it| !Arc::ptr_eq(it, &scenario)).is_some());
        match finding {
            Finding::Refused(faults) => {
                self.faults.set(faults.into_iter().map(|it| scenario.restated(it)).collect())
            }
            Finding::Scores(comparison) => {
                let scored = Arc::new(Scored { scenario, comparison });
                self.faults.set(Vec::new());
                self.curves.maybe_update(|curves| {
                    let same = curves
                        .as_mut()
                        .filter(|(old, _)| Arc::ptr_eq(&old.scenario, &scored.scenario));
                    same.map(|(old, _)| *old = scored.clone()).is_some()
                });
                self.scores.set(Some(scored));
            }
            Finding::Explanation(explanation) => {
                self.explanation.set(
                    self.scores
                        .get_untracked()
                        .map(|scored| Arc::new(Explained { scored, explanation })),
                );
            }
            Finding::Curves(panels) => {
                self.curves.set(self.scores.get_untracked().map(|scored| (scored, panels)));
            }
            Finding::Checks(checks) => {
                self.checks.set(Some(Arc::new(Checked { scenario, checks })))
            }
        }
    }
}
