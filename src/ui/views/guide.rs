//! The steps from a model of the gallery to a protocol.

use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::import::Purpose;
use crate::ui::controls::{Icon, button, icon_button};
use crate::ui::state::{App, Dialog, Tab};

pub fn guide(app: App) -> AnyView {
    let planning = &app.planning;
    let steps = [
        button("Import your plan", move || {
            planning.dialog.set(Some(Dialog::Import(Some(Purpose::Designs))))
        }),
        button("State your priors", || _ = focus_first_prior()),
        button("Find a better plan", move || app.tab.set(Tab::Find)),
        button("Size it", move || app.tab.set(Tab::Precision)),
        button("Take the report", move || planning.dialog.set(Some(Dialog::Export))),
    ];
    view! {
        <div class="guide">
            <ol aria-label="Steps">{steps.map(|step| view! { <li>{step}</li> })}</ol>
            {icon_button(Icon::Close, "Hide the steps".into(), true.into(), move || planning.guided.set(false))}
        </div>
    }
.into_any()
}

fn focus_first_prior() -> Option<()> {
    let input = document().query_selector(".priors .slider > input").ok()??;
    let input: web_sys::HtmlInputElement = input.unchecked_into();
    input.focus().ok().map(|()| input.select())
}
