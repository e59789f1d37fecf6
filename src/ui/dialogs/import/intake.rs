//! The choices of how a table joins the scenario, and the button that makes it so.

use std::sync::Arc;

use leptos::prelude::*;

use super::part;
use crate::import::{Imported, Purpose, Role};
use crate::scenario::{Entry, Place, Scenario, edit::Intake, limits};
use crate::ui::controls::{text_box, tick, when};
use crate::ui::state::{App, memo};

pub fn intake(app: App, purpose: Purpose) -> AnyView {
    let planning = &app.planning;
    // A model from the gallery has only stand-ins for the user's design and ranges.
    let is_new = planning.guided.get_untracked() && !planning.imported.get_untracked();
    let (replaces, sets_ranges, repeats) =
        (RwSignal::new(is_new), RwSignal::new(is_new), RwSignal::new(String::new()));
    let keeps_control = RwSignal::new(is_new);
    let lacks_counts = part(app, |read| {
        read.reading.columns.iter().all(|it| !matches!(it.role, Role::Runs | Role::Weight))
    });
    let count = memo(move || {
        let text = Some(repeats.get()).filter(|text| lacks_counts.get() && !text.trim().is_empty());
        text.map(|text| Place::default().whole(&Entry::typed(&text), 1.0).map_err(|it| it.cause))
            .transpose()
    });
    let joined = move |sets_ranges: bool, keeps_control: bool| {
        let read = planning
            .read
            .get()
            .filter(|read| planning.table.with(|it| it.as_ref() == Some(&read.table)))?;
        let mut next = Scenario::clone(&app.draft.get());
        match read.reading.result.as_ref().ok()? {
            Imported::Draws(draws) => next.take_draws(draws.clone()),
            Imported::Designs(designs) => next.take_designs(
                designs,
                &Intake {
                    replaces: replaces.get(),
                    sets_ranges,
                    keeps_control,
                    repeats: count.get().ok()?,
                },
            ),
        }
        Some(Arc::new(next))
    };
    let next = memo(move || joined(sets_ranges.get(), keeps_control.get()));
    let excess = memo(move || limits::DESIGNS.admit(next.get()?.designs.len()).err());
    let take = move |_| {
        let Some(next) = next.get_untracked() else { return };
        app.edit(|draft| *draft = Scenario::clone(&next));
        planning.imported.update(|it| *it |= purpose == Purpose::Designs);
        planning.close_dialog();
    };
    let choices = (purpose == Purpose::Designs).then(|| {
        let ranges = move || {
            let fitted = joined(true, false)?;
            let ranges = fitted.factors().iter().map(|it| format!("{} from {} to {}", it.name, it.min, it.max));
            let runs = fitted.search.iter().flat_map(|it| &it.runs).map(|runs| format!("{runs} runs"));
            Some(ranges.chain(runs).collect::<Vec<_>>().join(", "))
        };
        let flag = |label: &str, flag: RwSignal<bool>| tick(label.into(), memo(move || flag.get()), Box::new(move |it| flag.set(it)));
        let has_control = memo(move || joined(false, false).is_some_and(|it| it.control_runs().is_some()));
let counter = move || {
            let (text, fault) = (memo(move || repeats.get()), memo(move || count.get().err()));
            text_box("Runs for each row, such as animals per dose".into(), "1", text, fault, Box::new(move |it| repeats.set(it)))
        };
        view! {
            {when(lacks_counts, counter)}
            {flag("Replace the present designs", replaces)}
            <div class="row wrapping">{flag("Fit the search to the designs", sets_ranges)} <span class="hint">{ranges}</span></div>
            {when(has_control, move || flag("Keep its control group in any better plan", keeps_control))}
        }
    });
    view! {
        {choices}
        <p class="fault" role="alert">{move || excess.get().map(|cause| format!("That would be {cause}."))}</p>
        <button class="primary" disabled=move || next.with(Option::is_none) || excess.get().is_some() on:click=take>"Import"</button>
    }
    .into_any()
}
