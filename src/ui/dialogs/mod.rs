//! The ways into and out of a study: the gallery of models, tables in, and files out.

mod export;
mod gallery;
mod import;

use leptos::{html, prelude::*};

use super::controls::{Icon, icon_button, switch};
use super::state::{App, Dialog, memo};

pub fn dialogs(app: App) -> AnyView {
    let (element, open) = (NodeRef::<html::Dialog>::new(), memo(move || app.planning.dialog.get()));
    Effect::new(move |_| {
        let element = element.get()?;
        match (open.get(), element.open()) {
            (Some(_), false) => element.show_modal().ok(),
            (None, true) => {
                element.close();
                None
            }
            _ => None,
        }
    });
    let title = memo(move || {
        open.get().map(|dialog| match dialog {
            Dialog::Gallery => "Start from a model",
            Dialog::Import(_) => "Import a table",
            Dialog::Export => "Export",
        })
    });
    let body = move |_| match open.get_untracked() {
        Some(Dialog::Gallery) => gallery::gallery(app),
        Some(Dialog::Import(_)) => import::import(app),
        Some(Dialog::Export) => export::export(app),
        None => ().into_any(),
    };
    // The event comes late, and another dialog may have opened by then.
    let closed = move |_| {
        if element.get_untracked().is_some_and(|element| !element.open()) {
            app.planning.close_dialog();
        }
    };
    view! {
        <dialog node_ref=element aria-label=title class:wide=move || open.get() == Some(Dialog::Gallery) on:close=closed>
            <div class="heading">
                <h2>{title}</h2>
                {icon_button(Icon::Close, "Close".into(), true.into(), move || app.planning.close_dialog())}
            </div>
            <p class="fault" role="alert">{move || open.get().and(app.results.failure.get())}</p>
            {switch(title, body)}
        </dialog>
    }
    .into_any()
}

/// A large button with a line of detail.
fn tile(
    picture: Option<AnyView>,
    title: String,
    detail: Signal<String>,
    act: Box<dyn Fn()>,
) -> AnyView {
    view! {
        <button class="tile" on:click=move |_| act()>
            {picture}
            <span><strong>{title}</strong> <small>{detail}</small></span>
        </button>
    }
    .into_any()
}
