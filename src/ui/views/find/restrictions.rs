//! The number of runs, with the other limits on the design folded away.

use leptos::{html, prelude::*};

use super::refusal;
use crate::scenario::edit::{Restriction, Sheet, Slot};
use crate::scenario::{Objective, Scenario, Search};
use crate::ui::controls::{
    button, checkbox, choice, each, field, grid, labelled, message, switch, when,
};
use crate::ui::state::{App, describe, memo};

const OBJECTIVES: [(Objective, &str); 3] = [
    (Objective::ExpectedUtility, "Expected utility"),
    (Objective::AtExpectedInformation, "At expected information"),
    (Objective::Local, "Local score"),
];

fn search(draft: &Scenario) -> Search {
    draft.search.clone().unwrap_or_default()
}

/// The limits in force, in a few words each.
fn gist(draft: &Scenario) -> String {
    let (search, has_levels) =
        (search(draft), draft.factors().iter().any(|it| it.levels.is_some()));
    let parts = [
        has_levels.then(|| "allowed levels".into()),
        search.groups.map(|count| {
            format!("{count} {}groups", if search.equal_runs { "equal " } else { "" })
        }),
        search.min_runs.map(|count| format!("groups of {count} or more")),
        search.min_spacing.map(|gap| format!("{gap} apart")),
        search.locked.map(|_| "locked runs".into()),
        search
            .objective
            .filter(|it| *it != Objective::ExpectedUtility)
            .map(|_| "another score".into()),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().chain(search.constraints).collect();
    if parts.is_empty() { "only the factors’ ranges".into() } else { parts.join(", ") }
}

pub fn restrictions(app: App) -> AnyView {
    let details = NodeRef::<html::Details>::new();
    let fault = memo(move || {
        let pursuit = app.searching.optimum.get()?;
        let fault = refusal(&pursuit)
            .filter(|it| it.place.0.starts_with("search") && it.place.0 != "search.runs")?;
        Some(describe(&pursuit.order.scenario, fault, &Default::default()))
    });
    Effect::new(move || {
        details.get().filter(|_| fault.get().is_some()).iter().for_each(|it| it.set_open(true))
    });
    let input = move |restriction, title, placeholder| {
        labelled(app, Slot::Search(restriction), title, placeholder)
    };
    let equal = checkbox(
        app,
        "Equal groups",
        app.watch(|draft| search(draft).equal_runs),
        |draft, equal| {
            draft.edit_search(|search| search.equal_runs = equal);
        },
    );
    let objective = choice(
        app,
        "Maximise".into(),
        &OBJECTIVES,
        |draft| search(draft).objective.or(Some(OBJECTIVES[0].0)),
        |draft, objective| {
            draft.edit_search(|search| {
                search.objective = Some(objective).filter(|it| *it != OBJECTIVES[0].0)
            });
        },
    );
    let factors = app.watch(|draft| draft.factors().len());
    view! {
        <section class="panel restrictions" aria-label="What is permitted">
            <label class="row">"Total runs" {field(app, Slot::Search(Restriction::Runs), "Total runs".into(), "any: give weights")}</label>
            <details node_ref=details>
                <summary><strong>"Constraints"</strong> <span class="gist">{app.watch(gist)}</span></summary>
                <div class="stack">
                    <div class="fields">
                        {each(factors, move |j| levels(app, j))}
                        {input(Restriction::Groups, "Most groups", "any")}
                        {input(Restriction::MinRuns, "Smallest group", "1")}
                        {when(memo(move || factors.get() == 1), move || input(Restriction::MinSpacing, "Least spacing", "none"))}
                        {input(Restriction::Constraints, "Inequalities", "x + y <= 1; …")}
                        <label class="titled"><span>"Maximise"</span> {objective}</label>
                    </div>
                    {equal}
                    {locked(app)}
                    <span class="fault">{fault}</span>
                </div>
            </details>
        </section>
    }
    .into_any()
}

fn levels(app: App, factor: usize) -> AnyView {
    let (slot, title) = (
        Slot::Search(Restriction::Levels(factor)),
        app.watch(move |draft| format!("Levels of {}", Slot::FactorName(factor).read(draft))),
    );
    view! { <label class="titled"><span>{title}</span> {field(app, slot, title.into(), "any in range")} {message(app, slot.place())}</label> }.into_any()
}

fn locked(app: App) -> AnyView {
    switch(app.watch(|draft| draft.locked().is_some()), move |is_locked| match is_locked {
        true => {
            let unlock = button("Unlock all", move || {
                app.edit(|draft| draft.edit_search(|search| search.locked = None))
            });
            view! { <div class="locked"><h3>"Locked runs, counted in the total"</h3> {grid(app, Sheet::Locked, "Locked runs".into(), Some(unlock))}</div> }.into_any()
        }
        false => {
            let names = app.watch(|draft| {
                draft
                    .designs
                    .iter()
                    .map(|it| it.weights.is_none().then(|| it.name.clone()))
                    .collect::<Vec<_>>()
            });
            let locker = move |(d, name): (usize, Option<String>)| {
                Some(button(format!("Lock the runs of {}", name?), move || {
                    app.edit(|draft| draft.lock(Some(d)))
                }))
            };
            view! {
                <div class="pickers offers">
                    {button("Lock a control or earlier runs", move || app.edit(|draft| draft.lock(None)))}
                    {move || names.get().into_iter().enumerate().filter_map(locker).take(3).collect_view()}
                </div>
            }
            .into_any()
        }
    })
}
