//! The address bar, which holds the draft and the view of it.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::storage::{self, Work};
use super::view;
use crate::scenario::edit::History;
use crate::scenario::{Fault, Scenario, link};
use crate::ui::state::{App, Mode, Notice, Tab};

/// Stands in for a scenario too large for a link, which the history entry holds instead.
const TOO_LARGE: &str = "#large=1";

pub fn connect(app: App) {
    // An embed is a guest on someone's page: it neither reads nor writes the visitor's own work.
    let is_embed = || view::mode(&current()) == Mode::Embed;
    if is_embed() {
        app.teaching.mode.set(Mode::Embed);
        window_event_listener(ev::hashchange, |_| drop(location().reload()));
        return read(app);
    }
    restore(app);
    let keep_work = storage::work_keeper(app);
    let keep_tab = move || storage::keep_tab(app, &current());
    let [pause, long_pause] = [(); 2].map(|()| Pause(StoredValue::new(None)));
    let (recorded, last_written) =
        (StoredValue::new(app.opened.get_untracked()), StoredValue::new(0.0));
    let record = move || {
        // Opening a scenario makes a new entry, so that Back returns to the one before.
        let opened = app.opened.get_untracked();
        let is_new = opened != recorded.get_value();
        if long_pause.cancel() && is_new {
            hold(app.history.get_untracked().past.last());
        }
        write(app, is_new);
        recorded.set_value(opened);
        last_written.set_value(js_sys::Date::now());
        keep_work();
        keep_tab();
    };
    Effect::new(move || {
        view::current(app);
        pause.cancel();
        // Typing waits for a pause, and browsers refuse more than a few writes a second.
        let settled = app.history.with(|history| history.gesture().is_none());
        let rested = js_sys::Date::now() - last_written.get_value() > 150.0;
        let wait = if settled { 150 } else { 400 };
        if app.opened.get() != recorded.get_value() {
            untrack(record);
        } else if is_large() {
            // A history entry of megabytes is slow to write, so a run of edits shares one write.
            pause.then(wait, keep_work);
            long_pause.then(1500, record);
        } else if settled && rested {
            untrack(record);
        } else if !app.dragging.get() {
            pause.then(wait, record);
        }
    });
    let flush = move || {
        if long_pause.cancel() {
            record();
        }
        keep_work();
        keep_tab();
    };
    window_event_listener(ev::pagehide, move |_| flush());
    // Large work is not stored in an instant, so the browser asks before leaving that half done.
    window_event_listener(ev::beforeunload, move |event| {
        flush();
        if storage::is_writing() {
            event.prevent_default();
        }
    });
    window_event_listener(ev::popstate, move |_| {
        for it in [pause, long_pause] {
            it.cancel();
        }
        if is_embed() {
            return drop(location().reload());
        }
        keep_work();
        // A dialog is about the scenario that is being left.
        app.planning.close_dialog();
        read(app);
        recorded.set_value(app.opened.get_untracked());
        record();
    });
}

/// Something put off until the edits stop for a while.
#[derive(Clone, Copy)]
struct Pause(StoredValue<Option<TimeoutHandle>>);

impl Pause {
    fn then(self, milliseconds: u64, act: impl FnOnce() + 'static) {
        self.cancel();
        let act = move || {
            self.cancel();
            act();
        };
        self.0.set_value(set_timeout_with_handle(act, Duration::from_millis(milliseconds)).ok());
    }

    /// Whether anything was waiting.
    fn cancel(self) -> bool {
        self.0.write_value().take().inspect(TimeoutHandle::clear).is_some()
    }
}

fn is_large() -> bool {
    current().starts_with(TOO_LARGE)
}

/// Brings the history entry that is about to be left up to date.
fn hold(scenario: Option<&Arc<Scenario>>) -> Option<()> {
    window().history().ok()?.replace_state(&storage::text(scenario?), "").ok()
}

fn current() -> String {
    location().hash().unwrap_or_default()
}

/// Takes up where this tab or the last visit left off, with any link opened on top of that.
fn restore(app: App) {
    let storage::Tab { mut past, future, is_resumed, work } = storage::tab(&current());
    if past.is_empty() && work.is_none() {
        let latest = Work::recent().into_iter().next();
        match latest.as_ref().and_then(Work::at_hand) {
            Some(scenario) => past.push(Arc::new(scenario)),
            None => latest.into_iter().for_each(|work| spawn_local(resume(app, work))),
        }
    }
    let own = past.pop().map(History::new);
    let has_own = own.is_some();
    app.history.update(|history| {
        *history = own.unwrap_or(history.clone());
        (history.past, history.future) = (past, future);
    });
    if is_resumed && has_own {
        view::read(app, &current())
    } else {
        read(app)
    }
    app.history.update(|history| history.past.retain(|_| has_own));
    app.fit_tracks();
    work.into_iter().for_each(|work| spawn_local(catch_up(app, work)));
}

/// Applies the edits to large work that its history entry had missed.
async fn catch_up(app: App, work: Work) {
    let shown = app.draft.get_untracked();
    let newer = work.fetch().await.filter(|kept| *kept != *shown);
    if let Some(newer) = newer.filter(|_| Arc::ptr_eq(&shown, &app.draft.get_untracked())) {
        app.edit(|draft| *draft = newer);
    }
}

/// Large work arrives a moment later. It goes beneath anything opened or edited by then.
async fn resume(app: App, work: Work) {
    let Some(scenario) = work.fetch().await.map(Arc::new) else { return };
    let is_untouched = app.opened.get_untracked() == 0 && !app.edited.get_value();
    app.history.update(|history| match is_untouched {
        true => *history = History::new(scenario),
        false if history.present != scenario => history.past.insert(0, scenario),
        false => {}
    });
    app.fit_tracks();
}

/// Opens what the address holds; if it cannot, says so and keeps the draft.
fn read(app: App) {
    let (address, state) = (current(), window().history().and_then(|it| it.state()).ok());
    let scenario = match state.and_then(|state| state.as_string()) {
        _ if link::value(&address, "s").is_some() => link::decode(&address),
        Some(json) => Scenario::from_json(&json),
        None if address.starts_with(TOO_LARGE) => {
            Err(Fault::whole("its scenario was too large for a link; ask for the file instead"))
        }
        None => return view::read(app, &current()),
    };
    match scenario {
        // Moving between lessons does not reopen the draft.
        Ok(scenario)
            if view::tab(&address) == Tab::Learn && scenario == *app.draft.get_untracked() =>
        {
            view::read(app, &address)
        }
        Ok(scenario) => {
            app.open(scenario);
            view::read(app, &current());
        }
        Err(fault) => app.complain(format!("This link could not be opened: {fault}.")),
    }
}

/// The fragment for the draft and a `view` of it, if they fit in a link. A lesson needs no draft.
pub fn fragment(app: App, view: &str) -> Option<String> {
    if app.is_learning() {
        return Some(view.replacen('&', "#", 1));
    }
    Some(link::short_fragment(&app.draft.get())? + view)
}
fn write(app: App, new_entry: bool) {
    let view = untrack(|| view::current(app));
    let address = untrack(|| fragment(app, &view)).unwrap_or_else(|| {
        if new_entry || !is_large() {
            app.notice.set(Some(Notice::TooLarge));
        }
        format!("{TOO_LARGE}{view}")
    });
    // The history entry holds the draft whenever the address does not.
    let state = match link::value(&address, "s") {
        Some(_) => JsValue::NULL,
        None => storage::text(&app.draft.get_untracked()).into(),
    };
    let written = window().history().and_then(|history| match new_entry {
        true => history.push_state_with_url(&state, "", Some(&address)),
        false => history.replace_state_with_url(&state, "", Some(&address)),
    });
    if written.is_err() {
        app.complain(storage::REFUSED.into());
    }
}
