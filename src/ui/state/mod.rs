//! Everything that the page knows. Signals hold the inputs, and the rest is derived.

mod exploring;
mod faults;
mod planning;
mod results;
mod searching;
mod teaching;

use std::sync::Arc;

use leptos::prelude::*;

pub use exploring::{Exploring, Found, Section};
pub use faults::{Faults, describe, explain};
pub use planning::{Dialog, Planning, Read, Shelved};
pub use results::{Checked, Explained, Results, Scored};
pub use searching::{Order, Pursuit, Searching};
pub use teaching::{Mode, Teaching};

use super::later::Later;
use crate::plot::Theme;
use crate::scenario::Scenario;
use crate::scenario::edit::{Gesture, History, Tracks};

/// The state lives as long as the page, so every closure can hold it by reference.
pub type App = &'static State;

pub struct State {
    pub history: RwSignal<History>,
    /// The scenario as typed, which may be invalid.
    pub draft: Memo<Arc<Scenario>>,
    /// Counts the scenarios opened, as opposed to edited.
    pub opened: RwSignal<u32>,
    /// Whether the open scenario has the user's own work in it.
    pub edited: StoredValue<bool>,
    /// While a slider is held, ranges and axes keep still.
    pub dragging: RwSignal<bool>,
    /// A figure has been pointed at or focused since the last edit, so its readouts are wanted.
    pub reading: RwSignal<bool>,
    pub tracks: RwSignal<Tracks>,
    pub tab: RwSignal<Tab>,
    pub effort: RwSignal<u8>,
    pub theme: RwSignal<Theme>,
    pub notice: RwSignal<Option<Notice>>,
    pub later: Later,
    pub results: Results,
    pub exploring: Exploring,
    pub searching: Searching,
    pub planning: Planning,
    pub teaching: Teaching,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Compare,
    Find,
    Precision,
    Checks,
    Learn,
}

impl Tab {
    pub const ALL: [Self; 5] =
        [Self::Compare, Self::Find, Self::Precision, Self::Checks, Self::Learn];

    pub fn title(self) -> &'static str {
        match self {
            Self::Compare => "Compare",
            Self::Find => "Find best design",
            Self::Precision => "Precision",
            Self::Checks => "Checks",
            Self::Learn => "Learn",
        }
    }

    /// Its name in links and in the style sheet.
    pub fn key(self) -> &'static str {
        match self {
            Self::Compare => "compare",
            Self::Find => "find",
            Self::Precision => "precision",
            Self::Checks => "checks",
            Self::Learn => "learn",
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Notice {
    Done(String),
    Problem(String),
    /// The scenario does not fit in a link.
    TooLarge,
}

/// A [`Memo`] of a boxed closure, so that its code is compiled once for each type, not each use.
pub fn memo<T: PartialEq + Send + Sync + 'static>(
    compute: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    fn boxed<T: PartialEq + Send + Sync + 'static>(
        compute: Box<dyn Fn() -> T + Send + Sync>,
    ) -> Memo<T> {
        Memo::new(move |_| compute())
    }
    boxed(Box::new(compute))
}

impl State {
    pub fn new(scenario: Scenario) -> App {
        Box::leak(Box::new(Self::holding(scenario)))
    }

    /// A second state for lessons to work in, so that they leave the user's own scenario alone.
    pub fn sandbox(&self, scenario: Scenario) -> App {
        Box::leak(Box::new(Self {
            theme: self.theme,
            notice: self.notice,
            later: self.later,
            ..Self::holding(scenario)
        }))
    }

    fn holding(scenario: Scenario) -> Self {
        let history = RwSignal::new(History::new(Arc::new(scenario)));
        Self {
            history,
            draft: memo(move || history.with(|history| history.present.clone())),
            opened: RwSignal::new(0),
            edited: StoredValue::new(false),
            dragging: RwSignal::new(false),
            reading: RwSignal::new(false),
            tracks: RwSignal::default(),
            tab: RwSignal::new(Tab::Compare),
            effort: RwSignal::new(0),
            theme: RwSignal::new(Theme::Light),
            notice: RwSignal::new(None),
            later: Later::default(),
            results: Results::new(),
            exploring: Exploring::new(),
            searching: Searching::new(),
            planning: Planning::default(),
            teaching: Teaching::new(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.results.busy.get() || self.searching.busy.get() || self.planning.busy.get()
    }

    pub fn is_learning(&self) -> bool {
        self.tab.get() == Tab::Learn
    }

    /// A part of the draft, which notifies only when that part changes.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        &self,
        part: impl Fn(&Scenario) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        let draft = self.draft;
        memo(move || part(&draft.get()))
    }

    /// Makes an edit that is an undo step of its own.
    pub fn edit(&self, edit: impl FnOnce(&mut Scenario)) {
        let mut next = self.draft.get_untracked();
        edit(Arc::make_mut(&mut next));
        self.commit(&next);
    }

    fn commit(&self, next: &Arc<Scenario>) {
        self.edited.set_value(true);
        self.change(&|history| history.replace(next.clone()));
    }

    /// Makes an edit that is part of a gesture.
    pub fn amend(&self, gesture: Gesture, edit: &dyn Fn(&mut Scenario)) {
        self.edited.set_value(true);
        self.change(&|history| history.amend(gesture, edit));
    }

    pub fn is_during(&self, gesture: Gesture) -> bool {
        self.history.with(|history| history.gesture() == Some(gesture))
    }

    pub fn finish(&self, gesture: Gesture) {
        if untrack(|| self.is_during(gesture)) {
            self.history.update(History::finish);
        }
    }

    /// Ends a drag.
    pub fn release(&self) {
        self.history.update(History::finish);
        self.dragging.set(false);
        self.fit_tracks();
    }

    /// Replaces the draft; Undo brings the old one back.
    pub fn open(&self, scenario: Scenario) {
        let scenario = Arc::new(scenario);
        self.tracks.set(Tracks::default());
        // What was found for an equal scenario still holds, and would not be asked for again.
        if scenario != self.draft.get_untracked() {
            self.exploring.clear();
            self.searching.clear();
            self.planning.clear();
        }
        self.teaching.clear();
        if untrack(|| self.is_learning()) {
            self.tab.set(Tab::Compare);
        }
        self.notice.set(None);
        self.edited.set_value(false);
        self.opened.update(|count| *count += 1);
        self.change(&|history| history.replace(scenario.clone()));
    }

    pub fn undo(&self) {
        self.change(&History::undo);
    }

    pub fn redo(&self) {
        self.change(&History::redo);
    }

    pub fn complain(&self, problem: String) {
        self.notice.set(Some(Notice::Problem(problem)));
    }

    fn change(&self, change: &dyn Fn(&mut History)) {
        self.history.update(change);
        self.effort.set(0);
        self.reading.maybe_update(std::mem::take);
        // A question is about one scenario.
        self.teaching.asking.maybe_update(std::mem::take);
        if !self.dragging.get_untracked() {
            self.fit_tracks();
        }
    }

    pub fn fit_tracks(&self) {
        let draft = self.draft.get_untracked();
        self.tracks.update(|tracks| *tracks = tracks.fitted(&draft));
    }
}
