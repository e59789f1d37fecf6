//! The search for the best design: what it has found, its bound, and what is permitted.

mod by_hand;
mod optimum;
mod restrictions;
mod shortcut;

use std::sync::Arc;

use leptos::prelude::*;

use super::sections::folded;
use crate::report;
use crate::scenario::{Design, Fault, Scenario, limits};
use crate::search::{Answer, Question};
use crate::ui::controls::{button, switch, when};
use crate::ui::examples;
use crate::ui::state::{App, Pursuit, Section, Tab, explain, memo};

pub use by_hand::by_hand;
pub use optimum::{certificate, lead};
pub use shortcut::shortcut;

pub fn find(app: App) -> AnyView {
    switch(
        app.watch(|draft| draft.regression().is_some()),
        move |is_regression| match is_regression {
            true => (
                lead(app),
                restrictions::restrictions(app),
                optimum::optimum(app),
                folded(app, Section::Shortcut),
                folded(app, Section::ByHand),
            )
                .into_any(),
            false => {
                let examples = examples::all().filter(|it| it.regression().is_some());
                let opener = |it: Scenario| {
                    button(it.title.clone().unwrap_or_default(), move || app.open(it.clone()))
                };
                view! {
                <section class="panel stack">
                    <p class="lead">"A search needs a regression model, whose factors can be set."</p>
                    <p>"These designs are entered directly, so there is nothing to move. Change the kind of model, or open one of these."</p>
                    <div class="pickers offers">{examples.map(opener).collect_view()}</div>
                </section>
            }
            .into_any()
            }
        },
    )
}

fn is_running(app: App, question: Question) -> Memo<bool> {
    memo(move || {
        app.searching.running.with(|order| order.as_ref().is_some_and(|it| it.question == question))
    })
}

/// The bar and the stage of a search under way, with the way to stop it.
fn progress(app: App, question: Question) -> AnyView {
    let searching = &app.searching;
    searching.watch();
    let current = move || {
        searching
            .latest(question)
            .get()
            .filter(|it| Some(&it.order) == searching.running.get().as_ref())
    };
    let is_cancelled = memo(move || {
        let cancelled = searching.cancelled.get();
        cancelled.is_some_and(|it| it.question == question && it.is_for(&app.draft.get()))
    });
    let running = move || {
        view! {
            <div class="row progress">
                <progress aria-label="Search" max="1" value=move || current().map_or(0.0, |it| it.progress.share) />
                <span class="hint">{move || current().map(|it| it.progress.stage.clone())}</span>
                {button("Cancel", move || searching.cancelled.set(searching.running.get_untracked()))}
            </div>
        }
        .into_any()
    };
    let again = move || button("Search again", move || searching.cancelled.set(None));
    (when(is_running(app, question), running), when(is_cancelled, again)).into_any()
}

fn refusal(pursuit: &Pursuit) -> Option<&Fault> {
    if let Some(Answer::Refused(faults)) = &pursuit.answer { faults.first() } else { None }
}

fn refusal_text(pursuit: &Arc<Pursuit>) -> Option<String> {
    match &pursuit.answer {
        Some(Answer::Undefined(trouble)) => Some(trouble.sentence.clone()),
        _ => Some(explain(&pursuit.order.scenario, refusal(pursuit)?)),
    }
}

/// A design's points under `title`, and the button that adds it to the comparison.
pub fn offered(app: App, title: String, scenario: &Scenario, design: Design) -> AnyView {
    let mut rows = report::optimum::points(scenario, &design).into_iter();
    let head = rows.next().into_iter().flatten().map(|text| view! { <th scope="col">{text}</th> });
    let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|text| view! { <td>{text}</td> }).collect_view()}</tr> };
    let add = move |_| match limits::DESIGNS.admit(app.draft.get_untracked().designs.len() + 1) {
        Ok(()) => {
            app.edit(|draft| draft.adopt(&design));
            app.tab.set(Tab::Compare);
        }
        Err(cause) => app.complain(format!("One more design would be {cause}. Remove one first.")),
    };
    view! {
        <div class="offered" role="group" aria-label=title.clone()>
            <div class="heading"><h3>{title.clone()}</h3> <button class="plain" on:click=add>"Add to comparison"</button></div>
            <div class="table" tabindex="0">
                <table><thead><tr>{head.collect_view()}</tr></thead> <tbody>{rows.map(row).collect_view()}</tbody></table>
            </div>
        </div>
    }
    .into_any()
}
