//! Fetching lessons, and moving their scenarios in and out of the sandbox.

use leptos::prelude::*;

use super::{address, engine, pace, search, view};
use crate::course::{Page, is_lesson_name};
use crate::scenario::{Scenario, link};
use crate::ui::state::App;

const MISSING: &str = "There is no lesson at this link.";
const FAILED: &str = "This lesson could not be downloaded. Check the connection.";

/// The sandbox gets its workers on the first visit to Learn.
pub fn connect_sandbox(app: App, sandbox: App) {
    let visited =
        Memo::new(move |visited: Option<&bool>| visited == Some(&true) || app.is_learning());
    Effect::new(move |_| {
        visited.get().then(|| {
            untrack(|| {
                [engine::connect, search::connect, pace::connect].map(|connect| connect(sandbox))
            })
        })
    });
}

pub async fn fetch_lesson(name: &str) -> Result<Vec<Page>, &'static str> {
    if !is_lesson_name(name) {
        return Err(MISSING);
    }
    let text = super::fetch(&format!("./lessons/{name}.json")).await;
    let text = text.map_err(|status| if status == Some(404) { MISSING } else { FAILED })?;
    let pages: Option<Vec<Page>> = serde_json::from_str(&text).ok();
    pages.filter(|pages| !pages.is_empty()).ok_or(FAILED)
}

/// Opens a lesson's scenario, with its results hidden.
pub fn pose(sandbox: App, link: &str) -> Option<Scenario> {
    let scenario = link::decode(link).ok()?;
    sandbox.open(scenario.clone());
    view::read(sandbox, link);
    sandbox.teaching.asking.set(true);
    Some(scenario)
}

/// Follows a link to the sandbox's scenario, so that Back and Undo both lead home.
pub fn take_out(sandbox: App) {
    if let Some(fragment) = untrack(|| address::fragment(sandbox, &view::current(sandbox))) {
        let _ = location().set_hash(&fragment);
    }
}
