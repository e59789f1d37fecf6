//! A text box for anything but the draft.

use leptos::prelude::*;

/// `fault` says what is wrong with the `text`, if anything.
pub fn text_box(
    title: Signal<String>,
    placeholder: &'static str,
    text: Memo<String>,
    fault: Memo<Option<String>>,
    write: Box<dyn Fn(String)>,
) -> AnyView {
    view! {
        <label class="titled">
            <span>{title}</span>
            <input
                aria-label=title
                aria-invalid=move || fault.get().map(|_| "true")
                placeholder=placeholder
                autocomplete="off"
                prop:value=text
                on:input=move |event| write(event_target_value(&event))
            />
            <span class="fault" role="alert">{fault}</span>
        </label>
    }
    .into_any()
}
