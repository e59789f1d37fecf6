//! A lesson's question, answered by a choice or a typed number, and its marking.

use leptos::{ev, prelude::*};

use crate::course::{Activity, Choice};
use crate::ui::controls::{button, switch};
use crate::ui::state::{App, memo};
use crate::ui::views::mark;

#[derive(Clone, PartialEq)]
struct Answer {
    /// HTML of the choice taken, or else what was typed.
    chosen: String,
    typed: String,
    is_right: bool,
    feedback: String,
}

pub fn prediction(sandbox: App, activity: Activity, is_exercise: bool) -> AnyView {
    let (answer, question) = (RwSignal::new(None), activity.question.clone());
    let give = move |given: Answer| {
        answer.set(Some(given));
        sandbox.teaching.asking.set(false);
    };
    let body = switch(memo(move || answer.get()), move |answer| match answer {
        Some(answer) => marked(&activity, answer),
        None if activity.is_typed() => typed(activity.clone(), give),
        None => chosen(&activity, give),
    });
    view! {
        <section class="predict prose" aria-label="Question">
            <h2>{if is_exercise { "Question" } else { "Predict" }}</h2>
            <p inner_html=question />
            {body}
        </section>
    }
    .into_any()
}

fn answer(choice: Option<&Choice>, chosen: &str, typed: &str) -> Answer {
    Answer {
        chosen: chosen.into(),
        typed: typed.into(),
        is_right: choice.is_some_and(|it| it.is_right),
        feedback: choice.map(|it| it.feedback.clone()).unwrap_or_default(),
    }
}

fn chosen(activity: &Activity, give: impl Fn(Answer) + Copy + 'static) -> AnyView {
    let option = |choice: &Choice| {
        let answer = answer(Some(choice), &choice.label, "");
        view! { <button on:click=move |_| give(answer.clone())><span inner_html=choice.label.clone() /></button> }
    };
    view! { <div class="options-list">{activity.choices.iter().map(option).collect_view()}</div> }
        .into_any()
}

fn typed(activity: Activity, give: impl Fn(Answer) + Copy + 'static) -> AnyView {
    let (text, fault) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let check = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let text = text.get_untracked();
        match activity.mark(&text) {
            Ok(choice) => give(answer(choice, "", text.trim())),
            Err(reason) => fault.set(format!("Not marked yet: {reason}.")),
        }
    };
    view! {
        <form class="row" on:submit=check>
            <input aria-label="Your answer" placeholder="to two decimals" autocomplete="off" on:input=move |event| text.set(event_target_value(&event)) />
            <button class="primary">"Check"</button>
        </form>
        <span class="fault" role="alert">{move || fault.get()}</span>
        {button("Show me the answer", move || give(answer(None, "", "")))}
    }
    .into_any()
}

fn marked(activity: &Activity, Answer { chosen, typed, is_right, feedback }: Answer) -> AnyView {
    let right = activity.choices.iter().find(|it| it.is_right).map_or("", |it| &it.label);
    let right = format!("<span><strong>The answer:</strong> {right}</span>");
    let is_right = Some(is_right).filter(|_| !(chosen.is_empty() && typed.is_empty()));
    let (opening, closing) = match is_right {
        None => ("", right),
        Some(true) => ("Right: ", format!("{chosen}<span>{feedback}</span>")),
        Some(false) => ("You said: ", format!("{chosen}<span>{feedback}</span>{right}")),
    };
    mark(
        is_right,
        view! { <strong>{opening}</strong> {typed} <span class="reply" inner_html=closing /> }
            .into_any(),
    )
}
