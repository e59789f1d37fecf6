//! What makes a design good: the criterion, its targets and its scale.

use leptos::prelude::*;

use super::formula::formula;
use super::{Fold, adder, part, remover, row, titled};
use crate::scenario::edit::{Slot, remove};
use crate::scenario::{Criterion, CriterionKind, Model, Scale, Scenario, limits};
use crate::ui::controls::*;
use crate::ui::state::App;

const KINDS: [(CriterionKind, &str); 4] = [
    (CriterionKind::D, "D: log determinant"),
    (CriterionKind::A, "A: total variance"),
    (CriterionKind::E, "E: worst direction"),
    (CriterionKind::Trace, "Trace: total information"),
];
const SCALES: [(Scale, &str); 2] =
    [(Scale::PerRun, "Per run"), (Scale::Total, "As planned, all runs")];

pub fn criterion(app: App) -> AnyView {
    // A setting that does not apply stays in view until it is put right.
    let applies = app.watch(|it| {
        !matches!(it.model, Model::Utility { .. }) || it.criterion != Criterion::default()
    });
    when(applies, move || {
        let gist = app.watch(|draft| {
            let kind = KINDS.iter().filter(|(kind, _)| *kind == draft.criterion.kind);
            let targets = (!draft.criterion.targets.is_empty()).then_some(", for targets");
            kind.map(|(_, title)| *title).chain(targets).collect()
        });
        part(app, "Criterion", gist, Fold::Criterion)
    })
}

pub fn fields(app: App) -> AnyView {
    let count = app.watch(|draft| draft.criterion.targets.len());
    let kinds = choice(
        app,
        "Criterion".into(),
        &KINDS,
        |it| Some(it.criterion.kind),
        |it, kind| it.criterion.kind = kind,
    );
    let has_scale = app.watch(|it| it.regression().is_some() || it.scale != Scale::default());
    let scales = when(has_scale, move || {
        titled(
            "Compare",
            choice(
                app,
                "Compare".into(),
                &SCALES,
                |it| Some(it.scale),
                |it, scale| it.scale = scale,
            ),
        )
    });
    view! {
        {row([titled("Criterion", kinds), scales])}
        <div class="heading">
            <h3>"Targets"</h3>
            {adder(app, "Add target", count, limits::ORDER, Scenario::add_target)}
        </div>
        <p class="hint">"Functions of the parameters to estimate, such as a half-life. With none, all parameters count."</p>
        {each(count, move |t| target(app, t))}
    }
    .into_any()
}
fn target(app: App, t: usize) -> AnyView {
    let name = format!("Target {}", t + 1);
    let remover = remover(app, format!("Remove {name}").into(), move |it| {
        remove(&mut it.criterion.targets, t)
    });
    view! {
        <div class="card" role="group" aria-label=name>
            {formula(app, Slot::Target(t), "Formula", "")}
            {row([labelled(app, Slot::TargetLabel(t), "Label", ""), labelled(app, Slot::TargetUnit(t), "Unit", ""), remover])}
        </div>
    }
    .into_any()
}
