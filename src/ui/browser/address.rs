//! The address bar, which holds the draft and the view of it.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::storage::{self, Work};
use super::view;
use crate::scenario::edit::History;
use crate::scenario::{Fault, Scenario, link};
use crate::ui::state::{App, Mode, Notice, Tab};

/// Longer links are cut off by mail programs and course pages.
const LONGEST_LINK: usize = 32_000;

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
    let kept = StoredValue::new(None::<Arc<Scenario>>);
    let (timer, recorded) = (StoredValue::new(None::<TimeoutHandle>), StoredValue::new(0));
    let (last_written, work) = (StoredValue::new(0.0), StoredValue::new(storage::new_work_key()));
    let is_behind = StoredValue::new(false);
    let keep = move || {
        storage::keep_tab(&app.history.get_untracked(), &current());
        let draft = app.draft.get_untracked();
        let is_kept = kept.get_value().is_some_and(|kept| Arc::ptr_eq(&kept, &draft));
        if app.edited.get_value() && !is_kept {
            storage::keep_work(app, work.get_value(), &draft);
            kept.set_value(Some(draft));
        }
    };
    let record = move || {
        // Opening a scenario makes a new entry, so that Back returns to the one before.
        let opened = app.opened.get_untracked();
        write(app, opened != recorded.get_value());
        is_behind.set_value(false);
        recorded.set_value(opened);
        last_written.set_value(js_sys::Date::now());
        keep();
    };
    recorded.set_value(app.opened.get_untracked());
    Effect::new(move || {
        app.opened.track();
        work.set_value(storage::new_work_key());
    });
    Effect::new(move || {
        view::current(app);
        timer.get_value().inspect(TimeoutHandle::clear);
        is_behind.set_value(true);
        // Typing waits for a pause, and browsers refuse more than a few writes a second.
        let settled = app.history.with(|history| history.gesture().is_none());
        let rested = js_sys::Date::now() - last_written.get_value() > 150.0;
        let is_new = app.opened.get() != recorded.get_value();
        if settled && rested || is_new {
            untrack(record);
        } else if !app.dragging.get() {
            let pause = Duration::from_millis(if settled { 150 } else { 400 });
            timer.set_value(set_timeout_with_handle(record, pause).ok());
        }
    });
    window_event_listener(ev::pagehide, move |_| keep());
    // Large work is not written in an instant, so the browser asks before leaving it half done.
    window_event_listener(ev::beforeunload, move |event| {
        if is_behind.get_value() && current().starts_with(TOO_LARGE) {
            record();
        }
        if storage::is_writing() {
            event.prevent_default();
        }
    });
    window_event_listener(ev::popstate, move |_| {
        if is_embed() {
            timer.get_value().inspect(TimeoutHandle::clear);
            return drop(location().reload());
        }
        keep();
        read(app);
        recorded.set_value(app.opened.get_untracked());
        record();
    });
}

fn current() -> String {
    location().hash().unwrap_or_default()
}

/// Takes up where this tab or the last visit left off, with any link opened on top of that.
fn restore(app: App) {
    let (mut past, future, same_address) = storage::tab(&current());
    if past.is_empty() {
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
    if same_address {
        view::read(app, &current())
    } else {
        read(app)
    }
    app.history.update(|history| history.past.retain(|_| has_own));
    app.fit_tracks();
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
    let draft = app.draft.get();
    // Compressing a table that cannot fit would only stall the page.
    let fragment = (draft.table_cells() < 2 * LONGEST_LINK).then(|| link::fragment(&draft));
    Some(fragment.filter(|fragment| fragment.len() <= LONGEST_LINK)? + view)
}

fn write(app: App, new_entry: bool) {
    let view = untrack(|| view::current(app));
    let address = untrack(|| fragment(app, &view)).unwrap_or_else(|| {
        if new_entry || !current().starts_with(TOO_LARGE) {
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
