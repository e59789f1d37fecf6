//! A slider with its number box.

use leptos::{ev, html, prelude::*};

use super::{field, message};
use crate::scenario::edit::{Slot, Track};
use crate::ui::state::{App, memo};

/// `title` is what is shown before it, and `label` its full name.
pub fn slider(app: App, slot: Slot, title: AnyView, label: Signal<String>) -> AnyView {
    let (gesture, range) = (super::new_gesture(), NodeRef::<html::Input>::new());
    let track = memo(move || app.tracks.with(|tracks| tracks.of(slot)));
    let text = app.watch(move |draft| slot.read(draft));
    let place_thumb = move || {
        let Some(range) = range.get() else { return };
        let track = track.get().unwrap_or(Track::linear(0.0, 1.0));
        // The ends come first, since the browser holds the value within them.
        let [low, high] = track.ends();
        range.set_min(&low.to_string());
        range.set_max(&high.to_string());
        range.set_step(&track.step().to_string());
        if let Ok(value) = text.get().parse() {
            range.set_value(&track.position(value).to_string());
        }
    };
    Effect::new(place_thumb);
    let slide = move |event: ev::Event| {
        let Ok(position) = event_target_value(&event).parse() else { return };
        let draft = app.draft.get_untracked();
        if let Some(value) = app.tracks.with_untracked(|it| it.slide(&draft, slot, position)) {
            app.amend(gesture, &|draft| slot.write(draft, &value.to_string()));
        }
        untrack(place_thumb);
    };
    let words = format!("flips-{gesture}");
    view! {
        <div class="slider">
            <span>{title}</span>
            <div class="range">
                {super::track::track(app, slot, words.clone())}
                <input
                    type="range"
                    node_ref=range
                    aria-label=label
                    aria-valuetext=text
                    aria-describedby=words.clone()
                    disabled=move || track.get().is_none()
                    on:pointerdown=move |_| app.dragging.set(true)
                    on:keydown=move |event| app.dragging.set(moves_thumb(&event.key()))
                    on:input=slide
                    on:change=move |_| if !app.dragging.get_untracked() { app.release() }
                    on:keyup=move |_| if app.dragging.get_untracked() { app.release() }
                    on:blur=move |_| if untrack(|| app.is_during(gesture)) { app.release() }
                />
            </div>
            {field(app, slot, label, "")}
        </div>
        {message(app, slot.place())}
    }
    .into_any()
}

fn moves_thumb(key: &str) -> bool {
    key.starts_with("Arrow") || key.starts_with("Page") || matches!(key, "Home" | "End")
}

/// A drag may end anywhere on the page.
pub fn listen_for_release(app: App) {
    let release = move |_| {
        if app.dragging.get_untracked() {
            app.release();
        }
    };
    window_event_listener(ev::pointerup, release);
    window_event_listener(ev::pointercancel, release);
}
