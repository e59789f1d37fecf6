//! This tab's undo steps, which survive a reload.

use std::sync::Arc;

use leptos::prelude::window;
use web_sys::Storage;

use super::json_within;
use crate::scenario::{Scenario, edit::History};

const STEPS_KEPT: usize = 50;
/// A browser allows about five million characters in all.
const MOST_CHARACTERS: usize = 1_000_000;

type Steps = Vec<Arc<Scenario>>;

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

/// The nearest steps that fit, one a line, starting with the nearest.
fn pack<'a>(steps: impl DoubleEndedIterator<Item = &'a Arc<Scenario>>) -> String {
    let lines = steps.rev().take(STEPS_KEPT).filter_map(|step| json_within(step, MOST_CHARACTERS));
    let mut length = 0;
    let fitting = lines.take_while(|line| {
        length += line.len();
        length <= MOST_CHARACTERS
    });
    fitting.collect::<Vec<_>>().join("\n")
}

pub fn keep_tab(history: &History, address: &str) {
    let Some(storage) = session() else { return };
    let past = pack(history.past.iter().chain([&history.present]));
    let whole = storage.set_item("priorwise.past", &past).is_ok()
        && json_within(&history.present, MOST_CHARACTERS).is_some();
    let _ = storage.set_item("priorwise.future", &pack(history.future.iter()));
    let _ = storage.set_item("priorwise.address", if whole { address } else { "none" });
}

/// The steps up to the draft, those undone, and whether the draft is the one for `address`.
pub fn tab(address: &str) -> (Steps, Steps, bool) {
    let item = |key| session()?.get_item(key).ok()?;
    let steps = |key| {
        let lines = item(key).unwrap_or_default();
        lines
            .lines()
            .rev()
            .filter_map(|line| Scenario::from_json(line).ok())
            .map(Arc::new)
            .collect()
    };
    let same = item("priorwise.address").is_some_and(|kept| kept == address);
    (steps("priorwise.past"), steps("priorwise.future"), same)
}
