//! What has been asked of the search for the best design, and what it has found.

use std::sync::Arc;

use leptos::prelude::*;

use super::Found;
use crate::scenario::{Design, Scenario};
use crate::search::{Answer, Progress, Question, Responses};

/// One search.
#[derive(Clone, PartialEq)]
pub struct Order {
    /// Without its designs, title and notes.
    pub scenario: Arc<Scenario>,
    /// The user's designs, which the answer must be no worse than.
    pub designs: Arc<Vec<Design>>,
    pub effort: u8,
    pub question: Question,
}

impl Order {
    /// Whether this is the search that the draft asks for.
    pub fn is_for(&self, draft: &Scenario) -> bool {
        *self.scenario == draft.without_designs() && *self.designs == draft.designs
    }
}

/// The latest news of a search.
pub struct Pursuit {
    pub order: Order,
    pub progress: Progress,
    pub answer: Option<Answer>,
}

pub struct Searching {
    pub optimum: RwSignal<Option<Arc<Pursuit>>>,
    pub shortcut: RwSignal<Option<Arc<Pursuit>>>,
    /// The search that the user has cancelled; any change starts another.
    pub cancelled: RwSignal<Option<Order>>,
    /// The scenario on which more effort is being spent, and how much.
    pub effort: RwSignal<Option<(Arc<Scenario>, u8)>>,
    /// The search under way.
    pub running: RwSignal<Option<Order>>,
    pub responses: RwSignal<Option<Found<Responses>>>,
    pub busy: RwSignal<bool>,
    /// How many views of the search are on the page.
    viewers: RwSignal<u32>,
}

impl Searching {
    pub fn new() -> Self {
        Self {
            optimum: RwSignal::default(),
            shortcut: RwSignal::default(),
            cancelled: RwSignal::default(),
            effort: RwSignal::default(),
            running: RwSignal::default(),
            responses: RwSignal::default(),
            busy: RwSignal::new(false),
            viewers: RwSignal::new(0),
        }
    }

    /// The search runs for as long as the calling view lasts.
    pub fn watch(&self) {
        let viewers = self.viewers;
        viewers.update(|count| *count += 1);
        on_cleanup(move || viewers.update(|count| *count -= 1));
    }

    pub fn is_watched(&self) -> bool {
        self.viewers.get() > 0
    }

    pub fn clear(&self) {
        self.optimum.set(None);
        self.shortcut.set(None);
        self.cancelled.set(None);
        self.responses.set(None);
    }

    pub fn latest(&self, question: Question) -> RwSignal<Option<Arc<Pursuit>>> {
        if question == Question::Shortcut { self.shortcut } else { self.optimum }
    }
}
