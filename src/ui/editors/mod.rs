//! The editors of the scenario, from the most often used to the least.

mod correlations;
mod criterion;
mod designs;
mod fan;
mod formula;
mod importing;
mod model;
mod points;
mod priors;
mod settings;

use leptos::prelude::*;

pub use fan::fan;

use super::controls::{Icon, button, fold, icon_button, message, when};
use super::later::{Part, later};
use super::state::{App, memo};
use crate::scenario::edit::Slot;
use crate::scenario::{Place, Scenario, limits::Limit};

pub fn editors(app: App) -> AnyView {
    // The first result does not wait for the fan, or for the planner that works it out.
    let has_fan = app.watch(move |draft| {
        !draft.factors().is_empty() && app.results.scores.with(Option::is_some)
    });
    view! {
        <div class="editors">
            <section class="priors" aria-label="Prior">{priors::priors(app, Some(when(has_fan, move || later(app, Part::Fan))))}</section>
            <section class="designs" aria-label="Designs">{designs::designs(app)}</section>
            <section class="settings" aria-label="Model and settings">
                {model::model(app)}
                {criterion::criterion(app)}
                {settings::integration(app)}
                {settings::description(app)}
            </section>
        </div>
    }
    .into_any()
}

/// The scenario to be read but not changed, while a prediction is awaited. A lesson's own words
/// stand in for its settings.
pub fn givens(app: App, with_settings: bool) -> AnyView {
    let settings = with_settings.then(|| {
        view! { <section class="settings">{model::model(app)} {criterion::criterion(app)}</section> }
    });
    view! {
        <fieldset class="givens" disabled aria-label="The scenario">
            <section>{priors::priors(app, None)}</section>
            <section>{designs::designs(app)}</section>
            {settings}
        </fieldset>
    }
    .into_any()
}

/// A folded part of the scenario, with its gist beside its title, which answers for `keys`.
fn part(
    app: App,
    title: &'static str,
    gist: Memo<String>,
    keys: &[&str],
    body: AnyView,
) -> AnyView {
    let summary = view! { <strong>{title}</strong> <span class="gist">{gist}</span> }.into_any();
    let places: Vec<_> = keys.iter().map(|key| Place::of(key)).collect();
    let messages = places.iter().map(|place| message(app, place.clone())).collect_view();
    fold(app, "part", summary, places, (body, messages).into_any())
}

fn titled(title: &'static str, control: AnyView) -> AnyView {
    view! { <label class="titled"><span>{title}</span> {control}</label> }.into_any()
}

fn row(children: impl Into<Vec<AnyView>>) -> AnyView {
    view! { <div class="row">{children.into()}</div> }.into_any()
}

/// A label that follows the name in `slot`, which takes the place of `{}`.
fn naming(app: App, slot: Slot, pattern: impl Into<String>) -> Signal<String> {
    let pattern = pattern.into();
    app.watch(move |draft| pattern.replace("{}", &slot.read(draft))).into()
}

/// A button that adds to a list, offered until the list reaches its limit.
fn adder(
    app: App,
    label: &'static str,
    count: Memo<usize>,
    limit: Limit,
    add: fn(&mut Scenario),
) -> AnyView {
    when(memo(move || count.get() < limit.most), move || button(label, move || app.edit(add)))
}

fn remover(app: App, label: Signal<String>, remove: impl Fn(&mut Scenario) + 'static) -> AnyView {
    icon_button(Icon::Close, label, true.into(), move || app.edit(&remove))
}
