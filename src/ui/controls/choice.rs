//! Drop-down lists and check boxes.

use leptos::prelude::*;

use crate::scenario::Scenario;
use crate::ui::state::{App, memo};

/// A list whose `options` are titles, with the chosen one marked.
pub fn select(
    label: Signal<String>,
    options: Memo<Vec<(String, bool)>>,
    choose: Box<dyn Fn(usize)>,
) -> AnyView {
    let option = move |index: usize| {
        let option =
            move || options.with(|options| options.get(index).cloned().unwrap_or_default());
        view! { <option prop:selected=move || option().1>{move || option().0}</option> }.into_any()
    };
    // The list on screen may be a moment behind the options.
    let chosen = move |index: usize| {
        if options.try_with_untracked(|options| index < options.len()) == Some(true) {
            choose(index);
        }
    };
    view! {
        <select aria-label=label on:change:target=move |event| chosen(event.target().selected_index() as usize)>
            {super::each(memo(move || options.with(Vec::len)), option)}
        </select>
    }
    .into_any()
}

/// A choice among fixed values of some part of the draft.
pub fn choice<T: Copy + PartialEq + Send + Sync>(
    app: App,
    label: Signal<String>,
    options: &'static [(T, &'static str)],
    read: impl Fn(&Scenario) -> Option<T> + Send + Sync + 'static,
    write: impl Fn(&mut Scenario, T) + 'static,
) -> AnyView {
    let titles = app.watch(move |draft| {
        options
            .iter()
            .map(|(value, title)| (title.to_string(), read(draft) == Some(*value)))
            .collect()
    });
    select(label, titles, Box::new(move |index| app.edit(|draft| write(draft, options[index].0))))
}

pub fn checkbox(
    app: App,
    label: &'static str,
    checked: Memo<bool>,
    write: impl Fn(&mut Scenario, bool) + 'static,
) -> AnyView {
    tick(label.into(), checked, Box::new(move |checked| app.edit(|draft| write(draft, checked))))
}

/// A check box for anything but the draft.
pub fn tick(label: String, checked: Memo<bool>, toggle: Box<dyn Fn(bool)>) -> AnyView {
    view! {
        <label class="check">
            <input type="checkbox" prop:checked=checked on:change=move |event| toggle(event_target_checked(&event)) />
            {label}
        </label>
    }
    .into_any()
}
