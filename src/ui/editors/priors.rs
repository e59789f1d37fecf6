//! A card for each parameter: the kind of its prior, its density and its sliders.

use leptos::prelude::*;

use super::{Fold, adder, correlations, importing::importer, naming, points, row};
use crate::scenario::edit::{PriorKind, Slot, Terms};
use crate::scenario::{Place, limits};
use crate::ui::browser;
use crate::ui::controls::*;
use crate::ui::later::Part;
use crate::ui::state::{App, memo};
use crate::{import::Purpose, plot, prior::Distribution, report};

const KINDS: [PriorKind; 10] = {
    use PriorKind::*;
    [Fixed, Discrete, Uniform, LogUniform, Normal, LogNormal, Gamma, Beta, Triangular, Joint]
};

/// The interval that is shown of a prior that is not stated as one.
const USUAL_PERCENT: u8 = 95;

/// `fan` goes above the cards.
pub fn priors(app: App, fan: Option<AnyView>) -> AnyView {
    let count = app.watch(|draft| draft.parameters.len());
    let add = adder(app, "Add parameter", count, limits::PARAMETERS, |draft| {
        draft.add_parameter(&draft.free_name("θ"));
    });
    let draws = when(app.watch(|draft| draft.regression().is_some()), move || {
        importer(app, "Import draws", Purpose::Draws)
    });
    view! {
        <div class="heading"><h2>"Prior"</h2> <div class="row">{draws} {add}</div></div>
        {fan}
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
    let terms = app.watch(move |draft| app.tracks.with(|tracks| tracks.terms(draft, i)));
    let titles = memo(move || KINDS.map(|it| (it.title().into(), Some(it) == kind.get())).into());
    let choose =
        move |k: usize| app.edit(|draft| draft.set_stated_kind(i, KINDS[k], terms.get_untracked()));
    let kinds = select(naming(app, name, "Prior of {}"), titles, Box::new(choose));
    view! {
        <div class="card" role="group" aria-label=naming(app, name, "Parameter {}")>
            <div class="row top">
                <span class="symbol">{field(app, name, format!("Name of parameter {}", i + 1).into(), "")}</span>
                <span class="gist">{app.watch(move |draft| Slot::ParameterLabel(i).read(draft))}</span>
                {kinds}
            </div>
            {message(app, name.place())}
            {switch(kind, move |kind| kind.map(|kind| settings(app, i, kind, terms)).into_any())}
            {message(app, Place::of("parameters").index(i))}
        </div>
    }
    .into_any()
}

fn settings(app: App, i: usize, kind: PriorKind, terms: Memo<Option<Terms>>) -> AnyView {
    let name = Slot::ParameterName(i);
    let prior = app.watch(move |draft| {
        // On a slow device the density moves with the answers, not with every frame.
        let scored = (app.dragging.get() && browser::rest() > 0.0)
            .then(|| app.results.scores.get())
            .flatten();
        Some(scored.as_ref().map_or(draft, |it| &it.scenario).parameters.get(i)?.prior.clone())
    });
    let draws = app.watch(move |draft| {
        Some((draft.joint_prior.clone().filter(|_| kind == PriorKind::Joint)?, name.read(draft)))
    });
    let distribution = memo(move || match draws.get() {
        Some((table, name)) => table.marginal(&name),
        None => prior.with(|it| Distribution::new(it.as_ref()?, &Place::default()).ok()),
    });
    let percent = move || {
        if let Some(Terms::Interval(percent)) = terms.get() { percent } else { USUAL_PERCENT }
    };
    let draw = move |size| {
        distribution.with(|prior| match prior.as_ref()? {
            draws if kind == PriorKind::Joint => Some(plot::histogram(size, draws, percent())),
            prior => Some(plot::density(
                size,
                prior,
                app.tracks.with(|tracks| tracks.axis(i))?,
                percent(),
            )),
        })
    };
    let has_density = kind.is_continuous() || kind == PriorKind::Joint;
    let density =
        has_density.then(|| figure(app, "density", naming(app, name, "Prior density of {}"), draw));
    let stated = memo(move || terms.get().filter(|_| kind.is_continuous()));
    let sliders = (
        kind.is_continuous().then(|| statement(app, i, kind, terms)),
        switch(stated, move |terms| sliders(app, i, kind, terms)),
    );
    let gist = memo(move || match kind {
        PriorKind::Fixed => "no uncertainty".into(),
        _ => distribution
            .with(|it| it.as_ref().map(|prior| plot::prior_summary(prior, percent())))
            .unwrap_or_default(),
    });
    let points = (kind == PriorKind::Discrete).then(|| points::discrete(app, i));
    let limits = ["min", "max"].into_iter().filter(|_| kind.takes_bounds());
    let places = limits.map(|key| Slot::Setting(i, key)).chain([Slot::Nominal(i)]).map(Slot::place);
    let summary = view! { <span class="gist">{gist}</span> <span class="more">"Options"</span> };
    let options = fold(
        app,
        "options",
        summary.into_any(),
        places.collect(),
        Part::Fold(Fold::Options(i, kind)),
    );
    (density, sliders, points, options).into_any()
}

/// The choice of the terms in which a prior is given.
fn statement(app: App, i: usize, kind: PriorKind, terms: Memo<Option<Terms>>) -> AnyView {
    let own: Vec<String> =
        kind.settings().iter().map(|key| PriorKind::setting_title(key).into()).collect();
    let (own, all) = (report::list(&own), || [None].into_iter().chain(Terms::ALL.map(Some)));
    let title = move |it: Option<Terms>| match it {
        Some(interval @ Terms::Interval(_)) => interval.words(),
        _ => format!("Given by {}", it.map_or(own.clone(), Terms::words)),
    };
    let titles = memo(move || all().map(|it| (title(it), it == terms.get())).collect());
    let choose = move |k: usize| {
        let (old, new) = (terms.get_untracked(), all().nth(k).flatten());
        app.tracks.update(|tracks| tracks.set_terms(i, new));
        app.edit(|draft| draft.restate(i, old, new));
    };
    let label = naming(app, Slot::ParameterName(i), "How the prior of {} is given");
    view! { <div class="terms">{select(label, titles, Box::new(choose))}</div> }.into_any()
}

fn sliders(app: App, i: usize, kind: PriorKind, terms: Option<Terms>) -> AnyView {
    let slots: Vec<_> = match terms {
        Some(Terms::Moments) => vec![
            (Slot::Stated(i, Terms::Moments, 0), "mean"),
            (Slot::Stated(i, Terms::Moments, 1), "CV, %"),
        ],
        Some(terms) => {
            (0..).zip(terms.names()).map(|(k, name)| (Slot::Stated(i, terms, k), name)).collect()
        }
        None => kind
            .settings()
            .iter()
            .map(|key| (Slot::Setting(i, key), PriorKind::setting_title(key)))
            .collect(),
    };
    let control = |(slot, title): (Slot, &'static str)| {
        let label = naming(app, Slot::ParameterName(i), format!("{{}} {title}"));
        slider(
            app,
            slot,
            view! { <span class:wordy={title.len() > 5}>{title}</span> }.into_any(),
            label,
        )
    };
    slots.into_iter().map(control).collect_view().into_any()
}

pub fn options(app: App, i: usize, kind: PriorKind) -> AnyView {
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
            draft.parameters.get_mut(i).into_iter().for_each(|it| it.known = known);
        }),
        button("Remove parameter", move || app.edit(|draft| draft.remove_parameter(i))),
    );
    body.into_any()
}
