//! The effects that reach outside the page's own elements.

mod address;
mod canvas;
mod engine;
mod files;
mod lessons;
mod pace;
mod planning;
mod search;
mod sharing;
mod storage;
mod tables;
mod view;
mod worker;

use leptos::prelude::*;
use wasm_bindgen::{convert::FromWasmAbi, prelude::*};

pub use canvas::paint;
pub use files::{Format, chosen_file, fetch, open_file, save_figure, save_file};
pub use lessons::{fetch_lesson, pose, take_out};
pub use pace::rest;
pub use sharing::{copy, link, link_caveat};
pub use storage::Work;
pub use tables::{import_text, pasted};

use super::state::{App, Notice};
use crate::plot::Theme;

pub fn connect(app: App) {
    address::connect(app);
    engine::connect(app);
    pace::connect(app);
    files::connect(app);
    tables::connect(app);
    follow_colour_scheme(app);
    // The loader says when the service worker has a newer release than this tab's.
    window_event_listener_untyped("outdated", move |_| {
        let news =
            "Priorwise has been updated. Reload the page when it suits you; your work stays.";
        app.notice.update(|notice| _ = notice.get_or_insert(Notice::Done(news.into())));
    });
}

/// What the second half of the page needs.
pub fn connect_planner(app: App, sandbox: App) {
    search::connect(app);
    planning::connect(app);
    lessons::connect_sandbox(app, sandbox);
}

fn follow_colour_scheme(app: App) {
    let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") else { return };
    let set = move |dark| app.theme.set(if dark { Theme::Dark } else { Theme::Light });
    set(query.matches());
    query.clone().set_onchange(Some(&callback(move |_: JsValue| set(query.matches()))));
}

/// A Rust closure for JavaScript to own.
pub fn callback<T: FromWasmAbi + 'static>(call: impl Fn(T) + 'static) -> js_sys::Function {
    Closure::<dyn Fn(T)>::new(call).into_js_value().into()
}
