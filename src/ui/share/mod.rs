//! Share copies the link at once, and offers the other ways to put a scenario before a class.

mod qr;
mod staging;

use leptos::prelude::*;

pub use qr::qr_code;

use super::browser;
use super::controls::{button, field, tick, when};
use super::later::{Part, later};
use super::state::{App, Mode, memo};
use crate::scenario::edit::Slot;

pub fn share(app: App) -> AnyView {
    let (is_open, as_question) = (RwSignal::new(false), RwSignal::new(false));
    let open = move |_| {
        if !is_open.get_untracked() {
            as_question.set(app.teaching.asking.get_untracked());
            browser::copy(
                app,
                "Link",
                untrack(|| browser::link(app, Mode::Full, as_question.get())),
            );
        }
    };
    let toggled = move |event| {
        is_open
            .set(event_target::<web_sys::Element>(&event).matches(":popover-open").unwrap_or(false))
    };
    view! {
        <button class="primary" popovertarget="share" on:click=open>"Share"</button>
        <div id="share" class="share-panel" popover="auto" role="dialog" aria-label="Ways to share" on:toggle=toggled>
            {when(memo(move || is_open.get()), move || later(app, Part::Sharing(as_question)))}
        </div>
    }
    .into_any()
}

pub fn ways(app: App, as_question: RwSignal<bool>) -> AnyView {
    let link = memo(move || browser::link(app, Mode::Full, as_question.get()));
    let code = memo(move || {
        let link = browser::link(app, Mode::Embed, as_question.get())?;
        Some(iframe(&link, &document().title()))
    });
    let present = move || {
        app.teaching.asking.set(as_question.get_untracked());
        app.teaching.mode.set(Mode::Present);
        app.notice.set(None);
    };
    // A lesson brings its own question, figure and sliders.
    let is_scenario = untrack(|| !app.is_learning());
    view! {
        <section>
            {copier(app, "Link", link)}
            {is_scenario.then(|| question(app, as_question))}
            <div class="row">{qr_code(link.into())} {button("Present", present)}</div>
        </section>
        <section>{is_scenario.then(|| staging::staging(app))} {copier(app, "Embed code", code)}</section>
    }
    .into_any()
}

fn question(app: App, as_question: RwSignal<bool>) -> AnyView {
    let prompt = move || {
        view! {
            <p class="hint">"Results stay hidden until the student predicts the winner. The title and these notes are the prompt: do they give the answer away?"</p>
            {field(app, Slot::Notes, "Prompt".into(), "")}
        }
        .into_any()
    };
    let checked = memo(move || as_question.get());
    // Editing the prompt would end a question that is being asked.
    let editable = memo(move || as_question.get() && !app.teaching.asking.get());
    (
        tick("Ask as a question".into(), checked, Box::new(move |it| as_question.set(it))),
        when(editable, prompt),
    )
        .into_any()
}

fn copier(app: App, what: &'static str, text: Memo<Option<String>>) -> AnyView {
    let copy = move || browser::copy(app, what, text.get_untracked());
    view! {
        <div class="row">
            <input readonly aria-label=what prop:value=move || text.get().unwrap_or("Too large for a link".into()) />
            {button(format!("Copy {}", what.to_ascii_lowercase()), copy)}
        </div>
    }
    .into_any()
}

fn iframe(link: &str, title: &str) -> String {
    let escape = |c| match c {
        '&' | '"' | '\'' | '<' | '>' | '\n' => format!("&#{};", u32::from(c)),
        c => c.into(),
    };
    let [link, title]: [String; 2] = [link, title].map(|text| text.chars().map(escape).collect());
    format!(
        r#"<iframe src="{link}" title="{title}" width="100%" height="640" loading="lazy" style="border:0"></iframe>"#
    )
}
