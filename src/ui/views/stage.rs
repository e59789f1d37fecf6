//! A scenario cut down for teaching: the verdict, the chosen sliders and the chosen figures.

use leptos::prelude::*;

use super::{checks, curves, find, scores, sections, verdict};
use crate::course::Exhibit;
use crate::scenario::edit::Slot;
use crate::ui::controls::{slider, switch};
use crate::ui::state::{App, Section, memo};

pub fn stage(app: App) -> AnyView {
    let slots = app.watch(move |draft| {
        app.tracks
            .get()
            .sliders(draft)
            .into_iter()
            .filter(|it| app.teaching.stages(&it.key()))
            .collect::<Vec<_>>()
    });
    let control = move |slot: Slot| {
        let title = app.watch(move |draft| slot.title(draft));
        slider(app, slot, title.into_any(), title.into())
    };
    let sliders =
        switch(slots, move |slots| slots.into_iter().map(control).collect_view().into_any());
    let chosen = memo(move || app.teaching.exhibits.get());
    let leads_with_search =
        memo(move || matches!(chosen.get().first(), Some(Exhibit::Optimum | Exhibit::Shortcut)));
    let exhibits = switch(chosen, move |chosen| {
        let chosen = if chosen.is_empty() { vec![Exhibit::Curves] } else { chosen };
        chosen.into_iter().map(|it| exhibit(app, it)).collect_view().into_any()
    });
    view! {
        <div class="stage">
            {switch(leads_with_search, move |search| if search { find::lead(app) } else { verdict(app, None) })}
            <div class="card sliders" role="group" aria-label="Prior" hidden=move || slots.with(Vec::is_empty)>{sliders}</div>
            <div class="view" class:stale=move || app.results.is_stale()>{exhibits}</div>
        </div>
    }
    .into_any()
}

fn exhibit(app: App, exhibit: Exhibit) -> AnyView {
    let section = |section| {
        app.exploring.stage(section);
        view! { <div class="panel section"><h2>{exhibit.title()}</h2> {sections::body(app, section)}</div> }.into_any()
    };
    match exhibit {
        Exhibit::Curves => curves::curves(app),
        Exhibit::Scores => scores::scores(app),
        Exhibit::Flips => section(Section::Flips),
        Exhibit::Why => section(Section::Why),
        Exhibit::Arithmetic => section(Section::Arithmetic),
        Exhibit::Draws => section(Section::Draws),
        Exhibit::Shortcut => section(Section::Shortcut),
        Exhibit::Optimum => {
            view! { <div class="panel stack">{find::certificate(app)}</div> }.into_any()
        }
        Exhibit::Support => checks::card(app, 0),
        Exhibit::Accuracy => checks::card(app, 1),
        Exhibit::Spread => checks::card(app, 2),
        Exhibit::Comparability => checks::card(app, 3),
    }
}
