//! A figure in words and numbers, over the page.

use leptos::prelude::*;

use super::when;
use crate::plot::Drawing;
use crate::ui::state::memo;

/// The button, and the table that it opens. Nothing is built until then.
pub fn data(title: Signal<String>, drawing: Memo<Drawing>) -> AnyView {
    let (id, is_open) = (format!("data-{}", super::new_gesture()), RwSignal::new(false));
    let toggled = move |event| {
        is_open
            .set(event_target::<web_sys::Element>(&event).matches(":popover-open").unwrap_or(false))
    };
    let label = move || format!("Data: {}", title.get());
    let body = move || {
        view! {
            <p>{move || drawing.with(|drawing| drawing.summary.clone())}</p>
            <div class="table" role="group" aria-label="Values" tabindex="0">{move || table(drawing.with(Drawing::data))}</div>
        }
        .into_any()
    };
    view! {
        <button class="plain" aria-label=label title=label popovertarget=id.clone()>"Data"</button>
        <div id=id.clone() class="data" popover="auto" role="dialog" aria-label=label on:toggle=toggled>
            <div class="row apart">
                <strong>{move || is_open.get().then(|| title.get())}</strong>
                <button class="plain" popovertarget=id.clone() popovertargetaction="hide" autofocus>"Close"</button>
            </div>
            {when(memo(move || is_open.get()), body)}
        </div>
    }
    .into_any()
}

fn table(rows: Vec<Vec<String>>) -> AnyView {
    let mut rows = rows.into_iter();
    let head = rows.next().into_iter().flatten().map(|text| view! { <th scope="col">{text}</th> });
    let row = |cells: Vec<String>| {
        let mut cells = cells.into_iter();
        let name = cells.next().unwrap_or_default();
        view! { <tr><th scope="row">{name}</th> {cells.map(|text| view! { <td>{text}</td> }).collect_view()}</tr> }
    };
    view! { <table><thead><tr>{head.collect_view()}</tr></thead> <tbody>{rows.map(row).collect_view()}</tbody></table> }
        .into_any()
}
