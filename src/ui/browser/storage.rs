//! What outlives a visit: this tab's undo steps, and the user's recent work from any tab.
//!
//! A browser may refuse storage. The address bar holds the draft regardless, so that is no error.

use std::sync::Arc;

use js_sys::Date;
use leptos::prelude::window;
use web_sys::Storage;

use crate::scenario::{Scenario, edit::History};

const WORK: &str = "priorwise.work.";
const WORKS_KEPT: usize = 20;
const STEPS_KEPT: usize = 50;
/// A browser allows about five million characters in all.
const MOST_CHARACTERS: usize = 1_000_000;

type Steps = Vec<Arc<Scenario>>;

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

/// Its JSON, unless that would crowd out everything else.
fn json(scenario: &Scenario) -> Option<String> {
    let json = (scenario.table_cells() < MOST_CHARACTERS / 8).then(|| scenario.to_json());
    json.filter(|json| json.len() <= MOST_CHARACTERS)
}

/// The nearest steps that fit, one a line, starting with the nearest.
fn pack<'a>(steps: impl DoubleEndedIterator<Item = &'a Arc<Scenario>>) -> String {
    let lines = steps.rev().take(STEPS_KEPT).filter_map(|step| json(step));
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
    let whole =
        storage.set_item("priorwise.past", &past).is_ok() && json(&history.present).is_some();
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

/// Each opened scenario is kept under a key of its own, so tabs cannot overwrite each other.
pub fn new_work_key() -> String {
    format!("{WORK}{}", getrandom::u64().unwrap_or(Date::now() as u64))
}

pub fn keep_work(key: &str, scenario: &Scenario) {
    let (Some(storage), Some(json)) = (local(), json(scenario)) else { return };
    let _ = storage.set_item(key, &format!("{} {json}", Date::now()));
    let mut length = 0;
    for (rank, (_, key, json)) in works().into_iter().enumerate() {
        length += json.len();
        if rank >= WORKS_KEPT || length > 3 * MOST_CHARACTERS {
            let _ = storage.remove_item(&key);
        }
    }
}

/// Time, key and JSON, newest first.
fn works() -> Vec<(f64, String, String)> {
    let Some(storage) = local() else { return Vec::new() };
    let work = |index| {
        let key = storage.key(index).ok()?.filter(|key| key.starts_with(WORK))?;
        let item = storage.get_item(&key).ok()??;
        let (time, json) = item.split_once(' ')?;
        Some((time.parse().ok()?, key, json.into()))
    };
    let mut works: Vec<(f64, _, _)> = (0..storage.length().unwrap_or(0)).filter_map(work).collect();
    works.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    works
}

/// Edited scenarios with the time of their last edit, newest first.
pub fn recent_work() -> Vec<(f64, Scenario)> {
    let read =
        |(time, _, json): (f64, String, String)| Some((time, Scenario::from_json(&json).ok()?));
    works().into_iter().filter_map(read).collect()
}
