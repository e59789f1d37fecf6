//! How the averages are computed, and the scenario's own words.

use leptos::prelude::*;

use super::{Fold, part, row, titled};
use crate::scenario::Method;
use crate::scenario::edit::Slot;
use crate::ui::controls::{button, choice, labelled};
use crate::ui::state::App;

const METHODS: [(Method, &str); 4] = [
    (Method::Auto, "Automatic"),
    (Method::Quadrature, "Quadrature"),
    (Method::Sobol, "Sobol points"),
    (Method::MonteCarlo, "Monte Carlo"),
];

pub fn integration(app: App) -> AnyView {
    let gist = app.watch(|draft| {
        METHODS
            .iter()
            .filter(|(it, _)| *it == draft.integration.method)
            .map(|(_, it)| *it)
            .collect()
    });
    part(app, "Integration", gist, Fold::Integration)
}

pub fn integration_fields(app: App) -> AnyView {
    let methods = choice(
        app,
        "Method".into(),
        &METHODS,
        |it| Some(it.integration.method),
        |it, method| {
            it.integration.method = method;
        },
    );
    let reseed = move || match getrandom::u32() {
        Ok(seed) => app.edit(|draft| draft.integration.seed = Some(f64::from(seed).into())),
        Err(_) => app.complain("The browser gave no random number. Type a seed instead.".into()),
    };
    let body = (
        row([titled("Method", methods), labelled(app, Slot::Nodes, "Nodes", "as needed")]),
        row([labelled(app, Slot::Seed, "Seed", "default"), button("New seed", reseed)]),
    );
    body.into_any()
}

pub fn description_fields(app: App) -> AnyView {
    (labelled(app, Slot::Title, "Title", ""), labelled(app, Slot::Notes, "Notes", "")).into_any()
}
