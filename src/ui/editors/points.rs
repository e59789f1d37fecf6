//! Priors that are lists of points.

use leptos::prelude::*;

use super::importing::importing;
use super::{naming, remover};
use crate::import::Purpose;
use crate::scenario::edit::{MOST_POINT_SLIDERS, PriorTable, Rows, Sheet, Slot};
use crate::ui::controls::*;
use crate::ui::state::{App, memo};
use crate::{report, scenario::Place};

pub fn discrete(app: App, i: usize) -> AnyView {
    let table = PriorTable::Discrete(i);
    let count = app.watch(move |draft| draft.point_count(table));
    let wants_table = RwSignal::new(false);
    let few = memo(move || count.get() <= MOST_POINT_SLIDERS);
    switch(memo(move || few.get() && !wants_table.get()), move |sliders| {
        if !sliders {
            let back = when(few, move || button("Use sliders", move || wants_table.set(false)));
            return grid(
                app,
                Sheet::Prior(table),
                naming(app, Slot::ParameterName(i), "Points of {}"),
                Some(back),
            );
        }
        let add = move || {
            let change = Rows::Insert { at: count.get_untracked(), count: 1 };
            app.edit(|draft| draft.change_points(table, &change));
        };
        view! {
            <div class="point-titles" aria-hidden="true"><span>"value"</span><span>"probability"</span></div>
            {each(count, move |k| point(app, i, k))}
            <div class="row tools">{button("Add point", add)} {button("Edit as a table", move || wants_table.set(true))}</div>
        }
        .into_any()
    })
}

fn point(app: App, i: usize, k: usize) -> AnyView {
    let label =
        |what: &str| naming(app, Slot::ParameterName(i), format!("{what} point {} of {{}}", k + 1));
    let value = field(app, Slot::PointValue(i, k), label("Value of"), "");
    let remove = remover(app, label("Remove"), move |draft| {
        draft.change_points(PriorTable::Discrete(i), &Rows::Remove(k..k + 1));
    });
    view! {
        <div class="point">
            <div>{slider(app, Slot::Probability(i, k), value, label("Probability of"))}</div>
            {remove}
        </div>
        {message(app, Slot::PointValue(i, k).place())}
    }
    .into_any()
}

pub fn joint(app: App) -> AnyView {
    let weighted =
        app.watch(|draft| draft.joint_prior.as_ref().is_some_and(|it| it.weights.is_some()));
    let weights =
        checkbox(app, "Weights", weighted, |draft, weighted| draft.set_joint_weighted(weighted));
    let sheet = Sheet::Prior(PriorTable::Joint);
    let rows = app.watch(|draft| draft.point_count(PriorTable::Joint));
    view! {
        <div class="card" role="group" aria-label="Joint prior">
            <div class="row top">
                <strong>"Joint table"</strong>
                <span class="gist">{move || format!("{} rows; paste draws here", report::count(rows.get()))}</span>
            </div>
            {importing(app, sheet, Purpose::Draws, grid(app, sheet, "Joint prior".into(), Some(weights)))}
            {message(app, Place::of("joint_prior"))}
        </div>
    }
    .into_any()
}
