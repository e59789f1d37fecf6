//! The user's recent work, from any tab. `localStorage` lists it all and holds what is small; the
//! rest is on the shelf.

use std::{cell::Cell, sync::Arc};

use js_sys::Date;
use leptos::{prelude::*, task::spawn_local};
use web_sys::Storage;

use super::{json_within, shelf, text};
use crate::scenario::Scenario;
use crate::ui::state::App;

const PREFIX: &str = "priorwise.work.";
const KEPT: usize = 20;
/// So that all of them fit in the five million characters that a browser allows.
const MOST_CHARACTERS: usize = 100_000;
/// Stands before the title of work that is on the shelf, in place of its JSON.
const SHELVED: &str = "shelved ";

thread_local! {
    static VISIT: u64 = getrandom::u64().unwrap_or(Date::now() as u64);
    static WRITES_UNDER_WAY: Cell<u32> = const { Cell::new(0) };
    static WAS_REFUSED: Cell<bool> = const { Cell::new(false) };
}

/// An edited scenario.
#[derive(Clone)]
pub struct Work {
    /// Of its last edit.
    pub time: f64,
    pub(super) key: String,
    entry: String,
}

impl Work {
    /// Newest first.
    pub fn recent() -> Vec<Self> {
        let Some(storage) = local() else { return Vec::new() };
        let work = |index| {
            let key = storage.key(index).ok()?.filter(|key| key.starts_with(PREFIX))?;
            let item = storage.get_item(&key).ok()??;
            let (time, entry) = item.split_once(' ')?;
            Some(Self { time: time.parse().ok()?, key, entry: entry.into() })
        };
        let mut works: Vec<_> = (0..storage.length().unwrap_or(0)).filter_map(work).collect();
        works.sort_unstable_by(|a, b| b.time.total_cmp(&a.time));
        works
    }

    pub fn title(&self) -> Option<String> {
        let shelved = self.entry.strip_prefix(SHELVED).map(String::from);
        shelved.or_else(|| self.at_hand()?.title).filter(|title| !title.is_empty())
    }

    /// The scenario, unless it has to be fetched.
    pub fn at_hand(&self) -> Option<Scenario> {
        Scenario::from_json(&self.entry).ok()
    }

    pub async fn fetch(&self) -> Option<Scenario> {
        match self.entry.starts_with(SHELVED) {
            true => Scenario::from_json(&shelf::get(&self.key).await?).ok(),
            false => self.at_hand(),
        }
    }

    pub fn open(&self, app: App) {
        let work = self.clone();
        spawn_local(async move {
            match work.fetch().await {
                Some(scenario) => app.open(scenario),
                None => app.complain("The browser no longer has this scenario.".into()),
            }
        });
    }
}

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

/// Each scenario that is opened and edited has its own, so tabs cannot overwrite each other.
fn key(app: App) -> Option<String> {
    let key = VISIT.with(|visit| format!("{PREFIX}{visit}.{}", app.opened.get_untracked()));
    app.edited.get_value().then_some(key)
}

/// The key, if what it holds has the last edit.
pub fn settled_key(app: App) -> Option<String> {
    key(app).filter(|_| !is_writing() && !WAS_REFUSED.get())
}

/// Gives a function that stores the draft, if it has edits that are not yet stored.
pub fn work_keeper(app: App) -> impl Fn() + Copy {
    let kept = StoredValue::new(None::<Arc<Scenario>>);
    move || {
        let draft = app.draft.get_untracked();
        let is_new = kept.get_value().is_none_or(|kept| !Arc::ptr_eq(&kept, &draft));
        if let Some(key) = key(app).filter(|_| is_new) {
            keep(app, key, &draft);
            kept.set_value(Some(draft));
        }
    }
}

fn keep(app: App, key: String, scenario: &Scenario) {
    let json = json_within(scenario, MOST_CHARACTERS);
    let is_large = json.is_none();
    let title = scenario.title.as_deref().unwrap_or_default();
    let entry = format!("{} {}", Date::now(), json.unwrap_or(format!("{SHELVED}{title:.200}")));
    let is_listed = local().is_some_and(|storage| storage.set_item(&key, &entry).is_ok());
    if is_large {
        let text = text(scenario);
        WRITES_UNDER_WAY.set(WRITES_UNDER_WAY.get() + 1);
        spawn_local(async move {
            WAS_REFUSED.set(!is_listed || shelf::put(&key, &text).await.is_err());
            if WAS_REFUSED.get() {
                app.complain(super::REFUSED.into());
            }
            WRITES_UNDER_WAY.set(WRITES_UNDER_WAY.get() - 1);
        });
    }
    for Work { key, .. } in Work::recent().into_iter().skip(KEPT) {
        local().map(|storage| storage.remove_item(&key));
        spawn_local(shelf::remove(key));
    }
}

/// Whether closing the tab now might lose an edit.
pub fn is_writing() -> bool {
    WRITES_UNDER_WAY.get() > 0
}
