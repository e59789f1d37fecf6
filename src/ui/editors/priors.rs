//! A card for each parameter: the kind of its prior, its density and its sliders.

use leptos::prelude::*;

use super::{adder, correlations, naming, points, row};
use crate::scenario::edit::{PriorKind, Slot};
use crate::scenario::{Place, limits};
use crate::ui::controls::*;
use crate::ui::state::{App, memo};
use crate::{plot, prior::Distribution};

const KINDS: [(PriorKind, &str); 10] = [
    (PriorKind::Fixed, "Fixed"),
    (PriorKind::Discrete, "Discrete"),
    (PriorKind::Uniform, "Uniform"),
    (PriorKind::LogUniform, "Log-uniform"),
    (PriorKind::Normal, "Normal"),
    (PriorKind::LogNormal, "Log-normal"),
    (PriorKind::Gamma, "Gamma"),
    (PriorKind::Beta, "Beta"),
    (PriorKind::Triangular, "Triangular"),
    (PriorKind::Joint, "Joint table"),
];

pub fn priors(app: App) -> AnyView {
    let count = app.watch(|draft| draft.parameters.len());
    let add = adder(app, "Add parameter", count, limits::PARAMETERS, |draft| {
        draft.add_parameter(&draft.free_name("θ"));
    });
    view! {
        <div class="heading"><h2>"Prior"</h2> {add}</div>
        {each(count, move |i| parameter(app, i))}
        {message(app, Place::of("parameters"))}
        {when(app.watch(|draft| draft.joint_prior.is_some()), move || points::joint(app))}
        {correlations::correlations(app)}
    }
    .into_any()
}

fn parameter(app: App, i: usize) -> AnyView {
    let name = Slot::ParameterName(i);
    let kind = app.watch(move |draft| draft.parameters.get(i).map(|it| PriorKind::of(&it.prior)));
    let kinds = choice(
        app,
        naming(app, name, "Prior of {}"),
        &KINDS,
        move |_| kind.get(),
        move |draft, kind| {
            draft.set_prior_kind(i, kind);
        },
    );
    view! {
        <div class="card" role="group" aria-label=naming(app, name, "Parameter {}")>
            <div class="row top">
                <span class="symbol">{field(app, name, format!("Name of parameter {}", i + 1).into(), "")}</span>
                <span class="gist">{app.watch(move |draft| Slot::ParameterLabel(i).read(draft))}</span>
                {kinds}
            </div>
            {message(app, name.place())}
            {switch(kind, move |kind| kind.map(|kind| settings(app, i, kind)).into_any())}
            {message(app, Place::of("parameters").index(i))}
        </div>
    }
    .into_any()
}

fn settings(app: App, i: usize, kind: PriorKind) -> AnyView {
    let prior = app.watch(move |draft| Some(draft.parameters.get(i)?.prior.clone()));
    let distribution =
        memo(move || prior.with(|it| Distribution::new(it.as_ref()?, &Place::default()).ok()));
    let density = kind.is_continuous().then(|| {
        figure(
            app,
            "density",
            naming(app, Slot::ParameterName(i), "Prior density of {}"),
            move |size| {
                Some(plot::density(
                    size,
                    &distribution.get()?,
                    app.tracks.with(|tracks| tracks.axis(i))?,
                ))
            },
        )
    });
    let sliders = kind.settings().iter().map(|key| {
        let title = match *key {
            "sd" => "SD",
            "log_mean" => "mean of log",
            "log_sd" => "SD of log",
            key => key,
        };
        let label = naming(app, Slot::ParameterName(i), format!("{{}} {title}"));
        slider(
            app,
            Slot::Setting(i, key),
            view! { <span class:wordy={title.len() > 5}>{title}</span> }.into_any(),
            label,
        )
    });
    let gist = memo(move || match kind {
        PriorKind::Fixed => "no uncertainty".into(),
        PriorKind::Joint => "a column of the table below".into(),
        _ => distribution.get().map(|prior| plot::prior_summary(&prior)).unwrap_or_default(),
    });
    let points = (kind == PriorKind::Discrete).then(|| points::discrete(app, i));
    (density, sliders.collect_view(), points, options(app, i, kind, gist)).into_any()
}

fn options(app: App, i: usize, kind: PriorKind, gist: Memo<String>) -> AnyView {
    let [min, max] = ["min", "max"].map(|key| Slot::Setting(i, key));
    let bounds = kind.takes_bounds().then(|| match kind {
        PriorKind::Beta => row([labelled(app, min, "From", "0"), labelled(app, max, "To", "1")]),
        _ => row([
            labelled(app, min, "Truncate below", "none"),
            labelled(app, max, "Truncate above", "none"),
        ]),
    });
    let known = app.watch(move |draft| draft.parameters.get(i).is_some_and(|it| it.known));
    let body = (
        bounds,
        row([
            labelled(app, Slot::ParameterLabel(i), "Label", ""),
            labelled(app, Slot::ParameterUnit(i), "Unit", ""),
        ]),
        labelled(app, Slot::Nominal(i), "Value for the local score", "the prior mean"),
        checkbox(app, "Known: averaged over, but not estimated", known, move |draft, known| {
            draft.parameters[i].known = known;
        }),
        button("Remove parameter", move || app.edit(|draft| draft.remove_parameter(i))),
    );
    let places = [Slot::Nominal(i)]
        .into_iter()
        .chain([min, max].into_iter().filter(|_| kind.takes_bounds()));
    let summary = view! { <span class="gist">{gist}</span> <span class="more">"Options"</span> };
    fold(app, "options", summary.into_any(), places.map(Slot::place).collect(), body.into_any())
}
