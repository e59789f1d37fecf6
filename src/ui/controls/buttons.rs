//! Buttons, icons and the designs' markers.

use leptos::prelude::*;

use crate::plot::{self, Ink};
use crate::ui::state::App;

#[derive(Clone, Copy)]
pub enum Icon {
    Undo,
    Redo,
    Copy,
    Close,
    Down,
    Pass,
    Warning,
}

pub fn icon(icon: Icon) -> AnyView {
    let path = match icon {
        Icon::Undo => "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H6",
        Icon::Redo => "m10.5 3 3 3-3 3m3-3h-7a3.5 3.5 0 0 0 0 7H10",
        Icon::Copy => "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
        Icon::Close => "m4 4 8 8m0-8-8 8",
        Icon::Down => "m4.5 6.5 3.5 3.5 3.5-3.5",
        Icon::Pass => "m3 8.5 3.5 3.5L13 4.5",
        Icon::Warning => "M8 2 1.5 13.5h13zM8 6.5v3m0 2v.01",
    };
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
        .into_any()
}

pub fn marker(app: App, design: usize) -> AnyView {
    let corners = plot::marker(design, (8.0, 8.0), 5.0).into_iter();
    let points: String = corners.map(|(x, y)| format!("{x:.2},{y:.2} ")).collect();
    let fill = move || format!("#{:06x}", app.theme.get().colour(Ink::Design(design)));
    view! {
        <svg class="marker" viewBox="0 0 16 16" aria-hidden="true"><polygon points=points fill=fill /></svg>
    }
    .into_any()
}

pub fn button(label: impl Into<String>, act: impl Fn() + 'static) -> AnyView {
    fn erased(label: String, act: Box<dyn Fn()>) -> AnyView {
        view! { <button class="plain" on:click=move |_| act()>{label}</button> }.into_any()
    }
    erased(label.into(), Box::new(act))
}

pub fn icon_button(
    picture: Icon,
    label: Signal<String>,
    enabled: Signal<bool>,
    act: impl Fn() + 'static,
) -> AnyView {
    fn erased(
        picture: Icon,
        label: Signal<String>,
        enabled: Signal<bool>,
        act: Box<dyn Fn()>,
    ) -> AnyView {
        view! {
            <button class="square" aria-label=label title=label disabled=move || !enabled.get() on:click=move |_| act()>
                {icon(picture)}
            </button>
        }
        .into_any()
    }
    erased(picture, label, enabled, Box::new(act))
}
