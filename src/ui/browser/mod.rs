//! The effects that reach outside the page's own elements.

mod address;
mod canvas;
mod engine;
mod files;
mod lessons;
mod search;
mod sharing;
mod storage;
mod view;
mod worker;

use leptos::prelude::*;
use wasm_bindgen::{convert::FromWasmAbi, prelude::*};

pub use canvas::paint;
pub use files::{Format, open_file, save_figure, save_file};
pub use lessons::{connect_sandbox, fetch_lesson, pose, take_out};
pub use sharing::{copy, link, link_caveat};
pub use storage::recent_work;

use super::state::App;
use crate::plot::Theme;

pub fn connect(app: App) {
    address::connect(app);
    engine::connect(app);
    files::connect(app);
    follow_colour_scheme(app);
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
