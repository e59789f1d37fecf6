//! Planning a real study: the dialogs, the fan of responses, and standard errors.

use std::sync::Arc;

use leptos::prelude::*;

use super::Found;
use crate::export;
use crate::import::{Purpose, Reading};
use crate::protocol::planner::Table;
use crate::scenario::{Fault, Scenario};
use crate::search::Responses;
use crate::study::economy::{self, Economy};
use crate::study::{Obstacle, Precision, Wish};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Gallery,
    /// Without a purpose, the table decides.
    Import(Option<Purpose>),
    Export,
}

/// A model of the gallery, under the title of its group.
pub type Shelved = (String, Scenario);

/// What the planner made of a table.
pub struct Read {
    pub table: Table,
    pub purpose: Purpose,
    pub reading: Reading,
}

#[derive(Default)]
pub struct Planning {
    pub dialog: RwSignal<Option<Dialog>>,
    /// The steps from a model to a protocol are on show.
    pub guided: RwSignal<bool>,
    /// The user's own designs have come in since then.
    pub imported: RwSignal<bool>,
    pub gallery: RwSignal<Arc<Vec<Shelved>>>,
    pub thumbnails: RwSignal<Vec<String>>,
    pub table: RwSignal<Option<Table>>,
    pub read: RwSignal<Option<Arc<Read>>>,
    /// The file being made.
    pub export: RwSignal<Option<export::Kind>>,
    /// Why the last file could not be made.
    pub refusal: RwSignal<Option<Fault>>,
    /// The factor along which the fan is drawn.
    pub along: RwSignal<usize>,
    pub fan: RwSignal<Option<Arc<Responses>>>,
    pub wish: RwSignal<Wish>,
    pub precision: RwSignal<Option<Found<Result<Precision, Obstacle>>>>,
    /// The search for a design that meets the wish, and what it has found.
    pub economy: RwSignal<Option<Arc<economy::Request>>>,
    pub economical: RwSignal<Option<(Arc<economy::Request>, Economy)>>,
    /// Standard errors are still to come.
    pub busy: RwSignal<bool>,
}

impl Planning {
    pub fn clear(&self) {
        self.guided.set(false);
        self.imported.set(false);
        self.wish.set(Wish::default());
        self.precision.set(None);
        self.economy.set(None);
    }

    pub fn close_dialog(&self) {
        self.dialog.set(None);
        self.table.set(None);
        self.read.set(None);
        self.export.set(None);
        self.refusal.set(None);
    }
}

impl super::State {
    /// The search for a design that meets the wish, unless the wish or the draft has changed since.
    pub fn economy(&self) -> Option<Arc<economy::Request>> {
        let (draft, wish) = (self.draft.get(), self.planning.wish.get());
        self.planning.economy.get().filter(|it| it.wish == wish && it.scenario == *draft)
    }
}
