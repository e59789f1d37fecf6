//! The files that can be taken away.

use leptos::prelude::*;

use super::tile;
use crate::export::Kind;
use crate::scenario::edit::Slot;
use crate::ui::controls::{field, select, when};
use crate::ui::state::{App, explain, memo};

pub fn export(app: App) -> AnyView {
    let planning = &app.planning;
    let names =
        app.watch(|draft| draft.designs.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
    let best = app
        .results
        .scores
        .get_untracked()
        .and_then(|it| it.comparison.ranking.leaders.first().cloned());
    let design = RwSignal::new(
        names.get_untracked().iter().position(|it| Some(it) == best.as_ref()).unwrap_or(0),
    );
    let file = move |title: &str, detail: &'static str, kind: Signal<Kind>| {
        let detail = Signal::derive(move || {
            if planning.export.get() == Some(kind.get()) { "Working…" } else { detail }.into()
        });
        let ask = move || {
            planning.refusal.set(None);
            planning.export.set(Some(kind.get_untracked()));
        };
        tile(None, title.into(), detail, Box::new(ask))
    };
    let bench = move || {
        let options = memo(move || {
            names.get().into_iter().enumerate().map(|(d, name)| (name, d == design.get())).collect()
        });
        let of = move |kind: fn(usize) -> Kind| Signal::derive(move || kind(design.get()));
        view! {
            <h3>"For the bench"</h3>
            <div class="row">
                <label class="titled"><span>"Design"</span> {select("Design to export".into(), options, Box::new(move |d| design.set(d)))}</label>
                <label class="titled"><span>"Seed"</span> {field(app, Slot::Seed, "Seed of the run sheet".into(), "1")}</label>
            </div>
            <div class="tiles">
                {file("Design", "Its points and runs, as CSV", of(Kind::Design))}
                {file("Run sheet", "A row for each run, shuffled by the seed", of(Kind::RunSheet))}
            </div>
        }
        .into_any()
    };
    let refusal = move || planning.refusal.get().map(|fault| explain(&app.draft.get(), &fault));
    view! {
        <h3>"For the protocol"</h3>
        {file("Report", "A page to print: methods, designs, scores, sample sizes, checks, figures and the link", Kind::Report.into())}
        {when(app.watch(|draft| draft.regression().is_some() && !draft.designs.is_empty()), bench)}
        <h3>"For a reviewer, as CSV"</h3>
        <div class="tiles">
            {file("Scores", "Each design’s, with their errors", Kind::Scores.into())}
            {file("Curves", "Utility against each parameter", Kind::Curves.into())}
            {file("Prior nodes", "Weights and utilities, to check the average", Kind::Nodes.into())}
        </div>
        <p class="fault" role="alert">{refusal}</p>
    }
    .into_any()
}
