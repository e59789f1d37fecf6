//! The kind of model and, for a regression, its formula, family and factors.

use leptos::prelude::*;

use super::formula::{formula, leftovers};
use super::{Fold, adder, naming, part, remover, row, titled};
use crate::scenario::edit::{ModelKind, Slot};
use crate::scenario::{Design, Family, Link, Place, Scenario, limits};
use crate::ui::controls::*;
use crate::ui::state::App;

const KINDS: [(ModelKind, &str); 4] = [
    (ModelKind::Regression, "Regression from a formula"),
    (ModelKind::Information, "Information entered directly"),
    (ModelKind::Utility, "Utility entered directly"),
    (ModelKind::Loss, "Loss entered directly"),
];
const FAMILIES: [(Family, &str); 4] = [
    (Family::Normal, "Normal"),
    (Family::Binomial, "Binomial (yes or no)"),
    (Family::Poisson, "Poisson (counts)"),
    (Family::Gamma, "Gamma"),
];
const LINKS: [(Link, &str); 6] = [
    (Link::Identity, "Identity"),
    (Link::Log, "Log"),
    (Link::Logit, "Logit"),
    (Link::Probit, "Probit"),
    (Link::Cloglog, "Complementary log-log"),
    (Link::Inverse, "Inverse"),
];

pub fn model(app: App) -> AnyView {
    let kind = app.watch(|draft| ModelKind::of(&draft.model));
    let gist = app.watch(move |draft| match draft.regression() {
        Some(regression) => regression.formula.0.clone(),
        None => KINDS
            .iter()
            .filter(|(it, _)| *it == kind.get())
            .map(|(_, it)| it.to_lowercase())
            .collect(),
    });
    part(app, "Model", gist, Fold::Model)
}

pub fn fields(app: App) -> AnyView {
    let kind = app.watch(|draft| ModelKind::of(&draft.model));
    let kinds = choice(
        app,
        "Kind of model".into(),
        &KINDS,
        move |_| Some(kind.get()),
        Scenario::set_model_kind,
    );
    let details = switch(kind, move |kind| match kind {
        ModelKind::Regression => regression(app),
        ModelKind::Information => order(app),
        ModelKind::Utility | ModelKind::Loss => ().into_any(),
    });
    (titled("Kind of model", kinds), details).into_any()
}

fn order(app: App) -> AnyView {
    let options = app.watch(|draft| {
        let order = draft.designs.iter().find_map(Design::order).unwrap_or(1);
        let orders = 1..=order.max(limits::PARAMETERS.most);
        orders.map(|size| (format!("{size} × {size}"), size == order)).collect()
    });
    let choose = move |index: usize| app.edit(|draft| draft.set_order(index + 1));
    titled("Size of the matrices", select("Size of the matrices".into(), options, Box::new(choose)))
}

fn regression(app: App) -> AnyView {
    let family = app.watch(|draft| draft.regression().map(|regression| regression.family));
    let families = choice(
        app,
        "Response".into(),
        &FAMILIES,
        move |_| family.get(),
        |draft, family| {
            draft.regression_mut().into_iter().for_each(|it| it.set_family(family));
        },
    );
    let link = |draft: &Scenario| Some(draft.regression()?.link.unwrap_or(Link::Identity));
    let links = choice(app, "Link".into(), &LINKS, link, |draft, link| {
        draft.regression_mut().into_iter().for_each(|it| it.link = Some(link));
    });
    let dispersion = switch(family, move |family| match family {
        Some(Family::Normal) => {
            formula(app, Slot::Sd, "SD of one response (may use mean)", "any, for ranking")
        }
        Some(Family::Gamma) => labelled(app, Slot::Shape, "Shape", ""),
        _ => ().into_any(),
    });
    let count = app.watch(|draft| draft.factors().len());
    view! {
        {formula(app, Slot::Formula, "Predictor", "")}
        {leftovers(app)}
        {row([titled("Response", families), titled("Link", links)])}
        {dispersion}
        <div class="heading">
            <h3>"Factors"</h3>
            {adder(app, "Add factor", count, limits::FACTORS, |draft| draft.add_factor(&draft.free_name("x")))}
        </div>
        {each(count, move |j| factor(app, j))}
    }
    .into_any()
}

fn factor(app: App, j: usize) -> AnyView {
    let name = Slot::FactorName(j);
    let logarithmic = app.watch(move |draft| draft.factors().get(j).is_some_and(|it| it.log_scale));
    view! {
        <div class="card" role="group" aria-label=naming(app, name, "Factor {}")>
            {row([labelled(app, name, "Name", ""), labelled(app, Slot::FactorMin(j), "From", ""), labelled(app, Slot::FactorMax(j), "To", "")])}
            {row([labelled(app, Slot::FactorLabel(j), "Label", ""), labelled(app, Slot::FactorUnit(j), "Unit", "")])}
            <div class="row apart">
                {checkbox(app, "Log scale", logarithmic, move |draft, logarithmic| {
                    let factor = draft.regression_mut().and_then(|it| it.factors.get_mut(j));
                    factor.into_iter().for_each(|it| it.log_scale = logarithmic);
                })}
                {remover(app, naming(app, name, "Remove factor {}"), move |draft| draft.remove_factor(j))}
            </div>
            {message(app, Place::of("model.factors").index(j))}
        </div>
    }
    .into_any()
}
