//! Users' tables, on their way to the planner.

use js_sys::Array;
use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, ClipboardEvent, Element, FileReader};

use crate::protocol::planner::Table;
use crate::scenario::limits;
use crate::ui::state::{App, Dialog, Mode};

/// A table pasted anywhere but in a box is imported.
pub fn connect(app: App) {
    window_event_listener(ev::paste, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_in_box = target.is_some_and(|target| target.matches("input, textarea") == Ok(true));
        let is_own_work = untrack(|| app.teaching.mode.get() == Mode::Full && !app.is_learning());
        if let Some(text) =
            pasted(event.unchecked_ref()).filter(|text| text.trim().contains(['\n', '\r']))
            && is_own_work
            && !is_in_box
        {
            import_text(app, &text);
        }
    });
}

pub fn pasted(event: &ClipboardEvent) -> Option<String> {
    event.clipboard_data()?.get_data("text/plain").ok()
}

pub fn import_text(app: App, text: &str) {
    if let Ok(blob) = Blob::new_with_str_sequence(&Array::of1(&text.into())) {
        import(app, "My plan".into(), blob);
    }
}

/// Opens the import dialog on these bytes.
pub fn import(app: App, name: String, bytes: Blob) {
    let planning = &app.planning;
    let purpose = if let Some(Dialog::Import(purpose)) = planning.dialog.get_untracked() {
        purpose
    } else {
        None
    };
    let refuse = move |name: &str, cause: &str| {
        planning.close_dialog();
        app.complain(format!("“{name}” could not be imported: it is {cause}."));
    };
    if let Err(refusal) = limits::BYTES.admit(bytes.size() as usize) {
        return refuse(&name, &refusal);
    }
    // Were it to open once the bytes are read, it could cover whatever the user had moved on to.
    planning.dialog.set(Some(Dialog::Import(purpose)));
    spawn_local(async move {
        match base64(&bytes).await {
            _ if planning.dialog.get_untracked().is_none() => {}
            Ok(base64) => planning.table.set(Some(Table {
                name,
                base64: base64.into(),
                purpose,
                roles: None,
            })),
            Err(_) => refuse(&name, "unreadable"),
        }
    });
}

async fn base64(bytes: &Blob) -> Result<String, JsValue> {
    // A slice has no media type, in which there could be a comma.
    let address = super::files::read_with(&bytes.slice()?, FileReader::read_as_data_url).await?;
    Ok(address.split_once(',').map_or("", |(_, base64)| base64).into())
}
