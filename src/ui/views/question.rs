//! A scenario put as a question: which design will win?

use leptos::prelude::*;

use super::{checks::remark, introduction, verdict::working};
use crate::analysis::{Remark, Verdict};
use crate::report;
use crate::ui::controls::{button, marker, switch, when};
use crate::ui::editors::givens;
use crate::ui::state::{App, Scored, memo};

pub fn question(app: App) -> AnyView {
    let (results, teaching) = (&app.results, &app.teaching);
    let option = move |guess: Option<String>, label: AnyView| {
        let predict = move |_| {
            teaching
                .outcome
                .set(results.scores.get_untracked().map(|it| judge(&it, guess.as_ref())));
            teaching.asking.set(false);
        };
        // A prediction is marked once, so it must wait for the final scores.
        view! { <button disabled=move || results.busy.get() || results.is_stale() on:click=predict>{label}</button> }
    };
    let names =
        app.watch(|draft| draft.designs.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
    let options = switch(names, move |names| {
        let designs = names
            .into_iter()
            .enumerate()
            .map(|(d, name)| option(Some(name.clone()), (marker(app, d), name).into_any()));
        designs.chain([option(None, "No clear winner".into_any())]).collect_view().into_any()
    });
    let ask = app.watch(|draft| match draft.is_loss() {
        true => "Which design has the lowest expected loss?",
        false => "Which design has the highest expected utility?",
    });
    let broken = move || {
        let words = "This scenario could not be scored, so there is nothing to predict.".into();
        remark(
            &Remark { warning: true, sentence: words },
            Some(button("See why", move || teaching.asking.set(false))),
        )
    };
    view! {
        <div class="question">
            {introduction(app)}
            {givens(app, true)}
            <section class="predict" aria-label="Your prediction">
                <h2>{ask}</h2>
                <div class="options-list">{options}</div>
                {when(memo(move || results.is_stale()), broken)}
                {working(app)}
            </section>
        </div>
    }
    .into_any()
}

fn judge(Scored { scenario, comparison }: &Scored, guess: Option<&String>) -> Remark {
    let is_right = guess == comparison.ranking.best.as_ref();
    let said = guess.map_or("no clear winner", String::as_str);
    let was_misled = comparison.ranking.verdict == Verdict::Clear
        && guess.is_some()
        && guess == comparison.at_expected_information.best.as_ref();
    let sentence = match is_right {
        true => format!("You predicted {said}, and you were right."),
        false if was_misled => format!(
            "You predicted {said}. Not so, but it is what averaging the information first would pick."
        ),
        false => {
            format!("You predicted {said}. Not so: {}", report::verdict(scenario, comparison)[0])
        }
    };
    Remark { warning: !is_right, sentence }
}

pub fn outcome(app: App) -> AnyView {
    let shown = move || {
        app.teaching.outcome.get().map(|it| super::mark(Some(!it.warning), it.sentence.into_any()))
    };
    shown.into_any()
}
