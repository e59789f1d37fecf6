//! The verdict, and whatever qualifies it: faults in the draft, and checks that warn.

use leptos::prelude::*;

use super::checks::{offer, overall, remark, summaries};
use crate::analysis::{Remark, Rule, Verdict};
use crate::report;
use crate::scenario::limits;
use crate::ui::controls::{Icon, button, each, icon, when};
use crate::ui::state::{App, Tab, explain, memo};

/// Each step multiplies the work, so there must be a last one.
const MOST_EFFORT: u8 = 4;

/// `more` follows the verdict's own remarks.
pub fn verdict(app: App, more: Option<AnyView>) -> AnyView {
    let results = &app.results;
    let sentences = memo(move || match results.scores.get() {
        Some(scored) => report::verdict(&scored.scenario, &scored.comparison),
        None if results.is_stale() => vec!["There is no result yet.".into()],
        None => vec!["Working it out…".into()],
    });
    let sentence = move |index: usize| sentences.with(|it| it.get(index).cloned());
    let is_reversal = move |index| sentence(index).is_some_and(|it| it.starts_with("Reversal"));
    let line = move |index: usize| {
        view! { <p class:reversal=move || is_reversal(index)>{move || sentence(index)}</p> }
            .into_any()
    };
    let rest = each(memo(move || sentences.with(Vec::len).saturating_sub(2)), move |k| line(k + 2));
    view! {
        <div class="verdict" class:blocked=move || results.is_stale()>
            <div role="status" aria-busy=move || (results.busy.get() || app.dragging.get()).to_string()>
                {[0, 1].map(line)}
            </div>
            {working(app)}
            <div class="obstacle" role="alert">{move || obstacle(app)}</div>
        </div>
        <div class="remarks" class:stale=move || results.is_stale()>
            {rest}
            {when(memo(move || can_refine(app)), move || button("Spend more effort", move || refine(app)))}
            {more}
        </div>
    }
    .into_any()
}

/// The sign that the designs are being scored and, if that goes on, the way to stop it.
pub fn working(app: App) -> AnyView {
    let results = &app.results;
    let toggle = move |_| {
        results.stopped.set(untrack(|| (!results.is_halted()).then(|| app.draft.get())));
    };
    view! {
        <div class="working" class:busy=results.busy class:halted=move || results.is_halted()>
            <span aria-hidden="true">"updating…"</span>
            <button class="plain" on:click=toggle>{move || if results.is_halted() { "Resume" } else { "Stop" }}</button>
        </div>
    }
    .into_any()
}

/// Why the result is not that of the draft.
fn obstacle(app: App) -> Option<AnyView> {
    let halt = app.results.is_halted().then_some("Scoring was stopped, so nothing here is final.");
    let text = halt.or(app.results.failure.get()).map(String::from).or_else(|| {
        let faults = app.results.faults.all.get();
        let first = explain(&app.draft.get_untracked(), faults.first()?);
        let more = if faults.len() > 1 {
            format!(" ({} more to mend.)", faults.len() - 1)
        } else {
            String::new()
        };
        Some(first + &more)
    })?;
    Some(view! { <p class="warning">{icon(Icon::Warning)} <span>{text}</span></p> }.into_any())
}

fn fixed_nodes(app: App) -> Option<f64> {
    app.draft.get().integration.nodes.as_ref()?.number().ok()
}

fn can_refine(app: App) -> bool {
    let undecided = app.results.scores.get().is_some_and(|it| {
        it.comparison.ranking.verdict == Verdict::TooClose
            && it.comparison.integration.rule != Rule::ExactSum
    });
    let has_room = match fixed_nodes(app) {
        Some(nodes) => nodes < limits::NODES.most as f64,
        None => app.effort.get() < MOST_EFFORT,
    };
    undecided && has_room
}

fn refine(app: App) {
    match untrack(|| fixed_nodes(app)) {
        Some(nodes) => app.edit(|draft| {
            draft.integration.nodes = Some((10.0 * nodes).min(limits::NODES.most as f64).into());
        }),
        None => app.effort.update(|effort| *effort += 1),
    }
}

/// There is a line even when all is well, so that the page does not jump as warnings come and go.
pub fn warnings(app: App) -> AnyView {
    let remarks = memo(move || {
        let checked = app.results.checks.get()?;
        let warnings = summaries(&checked.checks).into_iter().filter(|it| it.warning).cloned();
        Some(
            Some(warnings.collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
                .unwrap_or(vec![overall(&checked.checks)]),
        )
    });
    let fix = move |remark: &Remark| {
        let checked = app.results.checks.get()?;
        let trouble =
            checked.checks.support.details.iter().find(|it| it.sentence == remark.sentence);
        Some(offer(app, checked.scenario.clone(), trouble?.fix.clone()?))
    };
    let line = move |it: Remark| {
        let more = button("See checks", move || app.tab.set(Tab::Checks));
        remark(&it, Some((fix(&it), " ", more).into_any()))
    };
    let lines = move || remarks.get().into_iter().flatten().map(line).collect_view();
    when(memo(move || app.tab.get() != Tab::Checks), move || lines.into_any())
}
