//! The address bar, which holds the draft and the view of it.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::storage;
use crate::scenario::edit::{History, Tracks};
use crate::scenario::{Fault, Scenario, link};
use crate::ui::state::{App, Notice, Section, Tab};

/// Longer links are cut off by mail programs and course pages.
const LONGEST_LINK: usize = 32_000;

/// Stands in for a scenario too large for a link, which the history entry holds instead.
const TOO_LARGE: &str = "#large=1";

/// Where shared links point, if not at this page.
const PUBLIC_URL: Option<&str> = option_env!("PRIORWISE_PUBLIC_URL");

pub fn connect(app: App) {
    restore(app);
    let (timer, recorded) = (StoredValue::new(None::<TimeoutHandle>), StoredValue::new(0));
    let (last_written, work) = (StoredValue::new(0.0), StoredValue::new(storage::new_work_key()));
    let keep = move || {
        storage::keep_tab(&app.history.get_untracked(), &current());
        if app.edited.get_value() {
            storage::keep_work(&work.get_value(), &app.draft.get_untracked());
        }
    };
    let record = move || {
        // Opening a scenario makes a new entry, so that Back returns to the one before.
        let opened = app.opened.get_untracked();
        write(app, opened != recorded.get_value());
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
        view_state(app);
        timer.get_value().inspect(TimeoutHandle::clear);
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
    window_event_listener(ev::popstate, move |_| {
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
        past.extend(storage::recent_work().into_iter().take(1).map(|(_, it)| Arc::new(it)));
    }
    let own = past.pop().map(History::new);
    let has_own = own.is_some();
    app.history.update(|history| {
        *history = own.unwrap_or(history.clone());
        (history.past, history.future) = (past, future);
    });
    if same_address {
        read_view(app)
    } else {
        read(app)
    }
    app.history.update(|history| history.past.retain(|_| has_own));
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
        None => return read_view(app),
    };
    match scenario {
        Ok(scenario) => {
            app.open(scenario);
            read_view(app);
        }
        Err(fault) => app.complain(format!("This link could not be opened: {fault}.")),
    }
}

fn read_view(app: App) {
    let address = current();
    let value = |key| link::value(&address, key).unwrap_or_default();
    app.tab.set(Tab::ALL.into_iter().find(|tab| tab.key() == value("tab")).unwrap_or(Tab::Compare));
    app.effort.set(value("effort").parse().unwrap_or(0));
    let listed = |key| value(key).split(',').filter(|item| !item.is_empty());
    let is_shown = |section: &Section| listed("show").any(|key| key == section.key());
    app.exploring.open.set(Section::ALL.into_iter().filter(is_shown).collect());
    app.exploring.along.set(listed("along").take(2).map(String::from).collect());
    app.tracks.set(Tracks::decode(value("ranges")));
    app.fit_tracks();
}

fn view_state(app: App) -> String {
    let pairs = [
        ("tab", Some(app.tab.get()).filter(|tab| *tab != Tab::Compare).map(Tab::key)),
        ("effort", Some(app.effort.get()).filter(|effort| *effort > 0).map(|it| it.to_string())),
        (
            "show",
            Some(app.exploring.open.get().iter().map(|it| it.key()).collect::<Vec<_>>().join(",")),
        ),
        ("along", Some(app.exploring.along.get().join(","))),
        ("ranges", Some(app.tracks.with(Tracks::encode))),
    ];
    let pair = |(key, value): (_, Option<String>)| {
        Some(format!("&{key}={}", value.filter(|it| !it.is_empty())?))
    };
    pairs.into_iter().filter_map(pair).collect()
}

/// The fragment for the draft, if it fits in a link.
fn fragment(scenario: &Scenario) -> Option<String> {
    // Compressing a table that cannot fit would only stall the page.
    let fragment = (scenario.table_cells() < 2 * LONGEST_LINK).then(|| link::fragment(scenario));
    fragment.filter(|fragment| fragment.len() <= LONGEST_LINK)
}

fn write(app: App, new_entry: bool) {
    let draft = app.draft.get_untracked();
    let (fragment, state) = match fragment(&draft) {
        Some(fragment) => (fragment, JsValue::NULL),
        None => (TOO_LARGE.into(), draft.to_json().into()),
    };
    if !state.is_null() && (new_entry || !current().starts_with(TOO_LARGE)) {
        app.notice.set(Some(Notice::TooLarge));
    }
    let address = fragment + &untrack(|| view_state(app));
    let written = window().history().and_then(|history| match new_entry {
        true => history.push_state_with_url(&state, "", Some(&address)),
        false => history.replace_state_with_url(&state, "", Some(&address)),
    });
    if written.is_err() {
        app.complain("The browser would not keep this scenario. Save it as a file.".into());
    }
}

/// Copies a link to the page as it stands.
pub fn share(app: App) {
    let Some(fragment) = fragment(&app.draft.get_untracked()) else {
        return app.notice.set(Some(Notice::TooLarge));
    };
    let (here, host) =
        (location().href().unwrap_or_default(), location().hostname().unwrap_or_default());
    let public = PUBLIC_URL.filter(|url| !url.is_empty());
    let base = public.unwrap_or(here.split('#').next().unwrap_or_default());
    let link = format!("{base}{fragment}{}", untrack(|| view_state(app)));
    let notice = match host.as_str() {
        "localhost" | "127.0.0.1" | "[::1]" if public.is_none() => {
            "Link copied. It works only on this computer: others need a hosted copy of Priorwise."
        }
        _ => "Link copied.",
    };
    spawn_local(async move {
        // A page served over plain HTTP has no clipboard.
        let clipboard = || window().navigator().clipboard();
        if window().is_secure_context() && clipboard().write_text(&link).await.is_ok() {
            app.notice.set(Some(Notice::Done(notice.into())));
        } else {
            app.complain(
                "The browser would not copy the link. Copy it from the address bar.".into(),
            );
        }
    });
}
