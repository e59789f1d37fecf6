//! Text boxes bound to the draft, and the messages beside them.

use leptos::{ev, html, prelude::*};

use crate::scenario::Place;
use crate::scenario::edit::Slot;
use crate::ui::state::{App, describe, memo};

/// Every keystroke reaches the draft, and one visit to the box is one undo step.
pub fn field(app: App, slot: Slot, label: Signal<String>, placeholder: &'static str) -> AnyView {
    let gesture = super::new_gesture();
    let text = app.watch(move |draft| slot.read(draft));
    // While the user types, "1." must not be tidied to "1".
    let typed = StoredValue::new(String::new());
    let typing = memo(move || app.is_during(gesture));
    let value = move || if typing.get() { typed.get_value() } else { text.get() };
    let input = move |event: ev::Event| {
        let text = event_target_value(&event);
        typed.set_value(text.clone());
        app.amend(gesture, &|draft| slot.write(draft, &text));
    };
    let finish = move |_| app.finish(gesture);
    if slot == Slot::Notes {
        return view! { <textarea aria-label=label rows="4" prop:value=value on:input=input on:blur=finish /> }
            .into_any();
    }
    let invalid = move || app.results.faults.any_within(&slot.place());
    html::input()
        .prop("value", value)
        .on(ev::input, input)
        .on(ev::blur, finish)
        .on(ev::keydown, move |event| {
            if event.key() == "Enter" {
                app.finish(gesture);
            }
        })
        .attr("aria-label", label)
        .attr("aria-invalid", move || invalid().then_some("true"))
        .attr("aria-describedby", move || invalid().then(|| slot.place().0))
        .placeholder(placeholder)
        .spellcheck("false")
        .autocomplete("off")
        .attr("autocapitalize", "off")
        .into_any()
}

/// A box under its title, with its message.
pub fn labelled(app: App, slot: Slot, title: &'static str, placeholder: &'static str) -> AnyView {
    view! {
        <label class="titled">
            <span>{title}</span>
            {field(app, slot, title.into(), placeholder)}
            {message(app, slot.place())}
        </label>
    }
    .into_any()
}

/// The faults at `place`, and any within it that have no nearer message.
pub fn message(app: App, place: Place) -> AnyView {
    let (id, faults) = (place.0.clone(), app.results.faults.claim(place.clone()));
    let text = move || {
        let (faults, draft) = (faults.get(), app.draft.get_untracked());
        let lines = faults.iter().take(3).map(|fault| describe(&draft, fault, &place));
        let more = (faults.len() > 3).then(|| "…and more".into());
        lines.chain(more).collect::<Vec<_>>().join("\n")
    };
    view! { <span class="fault" id=id hidden=move || faults.with(Vec::is_empty)>{text}</span> }
        .into_any()
}
