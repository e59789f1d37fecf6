//! A lesson's words beside its live scenario.

use leptos::{html, prelude::*};

use super::prediction::prediction;
use crate::course::{Activity, Page};
use crate::scenario::Scenario;
use crate::ui::controls::{button, switch, when};
use crate::ui::state::{App, Mode, memo};
use crate::ui::views::{name_page, stage};
use crate::ui::{browser, editors::givens};

/// An exercise has a `dealer`, which gives it new numbers.
pub fn lesson(app: App, sandbox: App, page: Page, dealer: Option<AnyView>) -> AnyView {
    name_page(&page.title);
    let article = NodeRef::<html::Article>::new();
    Effect::new(move |_| {
        // An embed must not pull the page around it.
        let article = article.get().filter(|_| app.teaching.mode.get_untracked() != Mode::Embed)?;
        article.focus().ok()?;
        article.parent_element()?.set_scroll_top(0);
        window().scroll_to_with_x_and_y(0.0, 0.0);
        Some(())
    });
    let posed = page.activity.and_then(|it| Some((browser::pose(sandbox, &it.link)?, it)));
    let class = if posed.is_some() { "lesson" } else { "contents" };
    let rest = posed.map(|(scenario, it)| activity(sandbox, scenario, it, dealer, page.onward));
    // Escape puts a definition away until the next term is reached.
    let hushed = RwSignal::new(false);
    let wake = move || _ = hushed.try_maybe_update(|it| (std::mem::take(it), ()));
    view! {
        <article
            class=class
            class:hushed=hushed
            tabindex="-1"
            node_ref=article
            on:keydown=move |event| hushed.set(event.key() == "Escape")
            on:pointerover=move |_| wake()
        >
            <div class="prose opening" inner_html=page.opening />
            {rest}
        </article>
    }
    .into_any()
}

fn activity(
    sandbox: App,
    scenario: Scenario,
    activity: Activity,
    dealer: Option<AnyView>,
    onward: String,
) -> AnyView {
    let asking = memo(move || sandbox.teaching.asking.get());
    let revealed = move |html: &String| {
        let html = html.clone();
        when(memo(move || !asking.get()), move || {
            view! { <div class="prose revealed" inner_html=html.clone() /> }.into_any()
        })
    };
    let [explanation, afterword] = [&activity.explanation, &activity.afterword].map(revealed);
    let bench = switch(asking, move |asking| {
        match asking {
        true => view! { {givens(sandbox, false)} <p class="veil">"The scores appear here once you have answered."</p> }.into_any(),
        false => (stage::stage(sandbox), tools(sandbox, scenario.clone())).into_any(),
    }
    });
    view! {
        {prediction(sandbox, activity, dealer.is_some())}
        {explanation}
        <section class="bench" aria-label="Live scenario">{bench}</section>
        <div class="closing">
            {afterword}
            {dealer}
            <nav class="onward" aria-label="Lessons" inner_html=onward />
        </div>
    }
    .into_any()
}

fn tools(sandbox: App, original: Scenario) -> AnyView {
    let reset = move || sandbox.edit(|draft| *draft = original.clone());
    view! {
        <div class="row apart">
            {button("Reset to the lesson’s numbers", reset)}
            <span class="away">{button("Edit a copy", move || browser::take_out(sandbox))}</span>
        </div>
    }
    .into_any()
}
