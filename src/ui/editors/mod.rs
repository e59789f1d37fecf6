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

use leptos::{html, prelude::*};

use super::controls::{Icon, button, fold, icon_button, message, when};
use super::later::Part;
use super::state::{App, memo};
use crate::scenario::edit::{PriorKind, Slot};
use crate::scenario::{Place, Scenario, limits::Limit};

pub fn editors(app: App) -> AnyView {
    let has_fan = app.watch(|draft| !draft.factors().is_empty());
    let pane = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        app.opened.track();
        // Scrolling now would force a layout of a page that is still changing.
        pane.get_untracked().map(|pane| request_animation_frame(move || pane.set_scroll_top(0)))
    });
    view! {
        <div class="editors" node_ref=pane>
            <section class="priors" aria-label="Prior">{priors::priors(app, Some(when(has_fan, move || fan::fan(app))))}</section>
            <section class="designs" aria-label="Designs">{designs::designs(app)}</section>
            <section class="settings" aria-label="Model and settings">
                {model::model(app)}
                {criterion::criterion(app)}
                {settings::integration(app)}
                {part(app, "Title and notes", memo(String::new), Fold::Description)}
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

/// The editors that are folded away.
#[derive(Clone, Copy)]
pub enum Fold {
    /// Of the parameter with this index.
    Options(usize, PriorKind),
    Correlations,
    Model,
    Criterion,
    Integration,
    Description,
}

impl Fold {
    /// The parts of the scenario whose faults it answers for.
    fn places(self) -> Vec<Place> {
        let keys: &[&str] = match self {
            Self::Correlations => &["correlations"],
            Self::Model => &["model"],
            Self::Criterion => &["criterion", "scale"],
            Self::Integration => &["integration"],
            Self::Options(..) | Self::Description => &[],
        };
        keys.iter().map(|key| Place::of(key)).collect()
    }
}

pub fn unfolded(app: App, fold: Fold) -> AnyView {
    let body = match fold {
        Fold::Options(i, kind) => priors::options(app, i, kind),
        Fold::Correlations => correlations::pairs(app),
        Fold::Model => model::fields(app),
        Fold::Criterion => criterion::fields(app),
        Fold::Integration => settings::integration_fields(app),
        Fold::Description => settings::description_fields(app),
    };
    (body, fold.places().into_iter().map(|place| message(app, place)).collect_view()).into_any()
}

/// A folded part of the scenario, with its gist beside its title.
fn part(app: App, title: &'static str, gist: Memo<String>, body: Fold) -> AnyView {
    let summary = view! { <strong>{title}</strong> <span class="gist">{gist}</span> }.into_any();
    fold(app, "part", summary, body.places(), Part::Fold(body))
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
