//! This tab's undo steps, which survive a reload.

use std::sync::Arc;

use js_sys::{Array, Reflect};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Storage;

use super::{Work, json_within, work};
use crate::scenario::Scenario;
use crate::ui::state::App;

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

pub fn keep_tab(app: App, address: &str) {
    let (Some(storage), history) = (session(), app.history.get_untracked()) else { return };
    let past = pack(history.past.iter().chain([&history.present]));
    let whole = storage.set_item("priorwise.past", &past).is_ok()
        && json_within(&history.present, MOST_CHARACTERS).is_some();
    let _ = storage.set_item("priorwise.future", &pack(history.future.iter()));
    // Failing the draft's address, where to find it.
    let work = || work::settled_key(app).unwrap_or_default();
    let _ = storage.set_item("priorwise.address", &if whole { address.into() } else { work() });
}

/// What this tab held before the page was loaded.
pub struct Tab {
    /// It ends with the draft, if that fitted.
    pub past: Steps,
    pub future: Steps,
    /// Whether that draft is the one to show.
    pub is_resumed: bool,
    /// The draft to show, if it did not fit.
    pub work: Option<Work>,
}

pub fn tab(address: &str) -> Tab {
    let item = |key| session().and_then(|it| it.get_item(key).ok()?).unwrap_or_default();
    let steps = |key| {
        let steps = item(key);
        steps
            .lines()
            .rev()
            .filter_map(|line| Scenario::from_json(line).ok())
            .map(Arc::new)
            .collect()
    };
    // A reload gives the history entry as it was when the reload began, without the last edits.
    let (kept, is_reload) = (item("priorwise.address"), is_reload());
    Tab {
        past: steps("priorwise.past"),
        future: steps("priorwise.future"),
        is_resumed: kept.starts_with('#') && (is_reload || kept == address),
        work: Work::recent().into_iter().find(|work| is_reload && work.key == kept),
    }
}

fn is_reload() -> bool {
    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = performance, js_name = getEntriesByType)]
        fn entries(kind: &str) -> Array;
    }
    Reflect::get(&entries("navigation").get(0), &"type".into()).is_ok_and(|it| it == "reload")
}
