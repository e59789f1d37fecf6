//! The responses that the whole prior implies, in view while its sliders move.

use leptos::prelude::*;

use crate::plot;
use crate::scenario::Scenario;
use crate::ui::controls::{figure, select, when};
use crate::ui::state::{App, memo};

const TITLE: &str = "What the prior implies";

pub fn fan(app: App) -> AnyView {
    let planning = &app.planning;
    let factors =
        app.watch(|draft| draft.factors().iter().map(|it| it.name.clone()).collect::<Vec<_>>());

    // Without the prior, so that a drag redraws it once a frame.
    let designs = app.watch(|draft| Scenario {
        parameters: Vec::new(),
        joint_prior: None,
        correlations: Vec::new(),
        ..draft.clone()
    });
    let range =
        Memo::new(move |held: Option<&Option<[f64; 2]>>| match (app.dragging.get(), held) {
            (true, Some(held @ Some(_))) => *held,
            _ => planning.fan.get().map(|fan| plot::response_range(&fan)),
        });
    let draw = move |size| {
        designs.with(|designs| plot::fan(size, designs, &*planning.fan.get()?, range.get()?))
    };
    let picker = move || {
        let option = move |(j, name)| {
            (format!("{name}, others at their middles"), j == planning.along.get())
        };
        let options = memo(move || factors.get().into_iter().enumerate().map(option).collect());
        select("Factor to draw along".into(), options, Box::new(move |j| planning.along.set(j)))
    };
    view! {
        <div class="card fan" role="group" aria-label=TITLE>
            <div class="row apart"><h3>{TITLE}</h3> <span class="hint">"50% and 90%"</span></div>
            {when(memo(move || factors.with(Vec::len) > 1), picker)}
            {figure(app, "responses", TITLE.into(), draw)}
        </div>
    }
    .into_any()
}
