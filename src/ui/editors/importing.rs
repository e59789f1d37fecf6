//! The ways from the editors to the import dialog.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;

use crate::import::Purpose;
use crate::scenario::edit::Sheet;
use crate::ui::browser;
use crate::ui::controls::button;
use crate::ui::state::{App, Dialog};

pub fn importer(app: App, label: &'static str, purpose: Purpose) -> AnyView {
    button(label, move || app.planning.dialog.set(Some(Dialog::Import(Some(purpose)))))
}

/// A paste that is a file's text, rather than cells, goes to the dialog instead of the `grid`.
pub fn importing(app: App, sheet: Sheet, purpose: Purpose, grid: AnyView) -> AnyView {
    let paste = move |event: ev::ClipboardEvent| {
        let is_file = |text: &String| sheet.needs_reading(&app.draft.get_untracked(), text);
        if let Some(text) = browser::pasted(event.unchecked_ref()).filter(is_file) {
            event.prevent_default();
            event.stop_propagation();
            app.planning.dialog.set(Some(Dialog::Import(Some(purpose))));
            browser::import_text(app, &text);
        }
    };
    html::div().class("importing").on(ev::capture(ev::paste), paste).child(grid).into_any()
}
