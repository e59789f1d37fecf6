//! A card for each design, in the form that the model calls for.

use leptos::prelude::*;

use super::importing::{importer, importing};
use super::{adder, formula::offers, naming, remover};
use crate::import::Purpose;
use crate::scenario::edit::{Allocation, Form, ModelKind, Sheet, Slot, remove};
use crate::scenario::{Design, Entry, Place, Scenario, limits};
use crate::ui::controls::*;
use crate::ui::state::App;

const ALLOCATIONS: [(Allocation, &str); 3] = [
    (Allocation::OneRunEach, "One run each"),
    (Allocation::Runs, "Runs"),
    (Allocation::Weights, "Weights"),
];
const FORMS: [(Form, &str); 2] =
    [(Form::Formula, "Numbers or formulas"), (Form::Table, "A table by prior point")];

#[derive(Clone, Copy, PartialEq)]
enum Body {
    /// One formula, after the symbol for what it gives.
    Formula(&'static str, Slot),
    Sheet(Sheet),
}

fn body(draft: &Scenario, d: usize) -> Option<Body> {
    let design = draft.designs.get(d)?;
    Some(match (ModelKind::of(&draft.model), design.form()) {
        (ModelKind::Regression, _) => Body::Sheet(Sheet::Points(d)),
        (ModelKind::Information, Form::Table) => Body::Sheet(Sheet::Matrices(d)),
        (ModelKind::Information, _) if design.order() > Some(1) => Body::Sheet(Sheet::Matrix(d)),
        (ModelKind::Information, _) => Body::Formula("I", Slot::Information(d)),
        (_, Form::Table) => Body::Sheet(Sheet::Utilities(d)),
        (ModelKind::Utility, _) => Body::Formula("U", Slot::Utility(d)),
        (ModelKind::Loss, _) => Body::Formula("L", Slot::Utility(d)),
    })
}

pub fn designs(app: App) -> AnyView {
    let count = app.watch(|draft| draft.designs.len());
    view! {
        <div class="heading">
            <h2>"Designs"</h2>
            <div class="row">
                {when(app.watch(|draft| draft.regression().is_some()), move || importer(app, "Import designs", Purpose::Designs))}
                {adder(app, "Add design", count, limits::DESIGNS, Scenario::add_design)}
            </div>
        </div>
        {each(count, move |d| design(app, d, count))}
        {message(app, Place::of("designs"))}
    }
    .into_any()
}

fn design(app: App, d: usize, count: Memo<usize>) -> AnyView {
    let name = Slot::DesignName(d);
    let body = app.watch(move |draft| body(draft, d));
    let has_room = Signal::derive(move || count.get() < limits::DESIGNS.most);
    let formulas = app.watch(move |draft| draft.designs.get(d).map(formulas).unwrap_or_default());
    view! {
        <div class="card" role="group" aria-label=naming(app, name, "Design {}")>
            <div class="row top">
                {marker(app, d)}
                <span class="name">{field(app, name, format!("Name of design {}", d + 1).into(), "")}</span>
                {icon_button(Icon::Copy, naming(app, name, "Copy {}"), has_room, move || app.edit(|it| it.copy_design(d)))}
                {remover(app, naming(app, name, "Remove {}"), move |draft| remove(&mut draft.designs, d))}
            </div>
            {message(app, name.place())}
            {switch(body, move |body| body.map(|body| entry(app, d, body)).into_any())}
            {message(app, Place::of("designs").index(d))}
            {offers(app, formulas, false)}
        </div>
    }
    .into_any()
}

fn formulas(design: &Design) -> Vec<String> {
    let entries = design.information.iter().flatten().flatten();
    let texts = entries.filter(|entry| matches!(entry, Entry::Text(_))).map(Entry::to_string);
    texts.chain(design.utility.iter().map(|formula| formula.0.clone())).collect()
}

fn entry(app: App, d: usize, body: Body) -> AnyView {
    let label = move |pattern: &str| naming(app, Slot::DesignName(d), pattern);
    let has_forms = app.watch(move |draft| {
        draft.prior_table().is_some()
            || draft.designs.get(d).is_some_and(|it| it.form() == Form::Table)
    });
    let forms = || {
        when(has_forms, move || {
            let read = move |draft: &Scenario| draft.designs.get(d).map(Design::form);
            choice(app, label("Form of {}"), &FORMS, read, move |draft, form| {
                draft.set_form(d, form)
            })
        })
    };
    match body {
        Body::Formula(symbol, slot) => view! {
            <div class="row formula">
                <span class="maths"><var>{symbol}</var>" ="</span>
                {field(app, slot, label("Formula of {}"), "")}
            </div>
            {message(app, slot.place())}
            <div class="row tools">{forms()}</div>
        }
        .into_any(),
        Body::Sheet(sheet @ Sheet::Points(_)) => {
            let read = move |draft: &Scenario| draft.designs.get(d).map(Design::allocation);
            let allocation =
                choice(app, label("Allocation of {}"), &ALLOCATIONS, read, move |draft, it| {
                    draft
                        .designs
                        .get_mut(d)
                        .into_iter()
                        .for_each(|design| design.set_allocation(it));
                });
            importing(
                app,
                sheet,
                Purpose::Designs,
                grid(app, sheet, label("Points of {}"), Some(allocation)),
            )
        }
        Body::Sheet(sheet) => grid(app, sheet, label("Values of {}"), Some(forms())),
    }
}
