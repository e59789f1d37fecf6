//! The best design so far or at the end, in words, a figure and tables.

use leptos::prelude::*;

use super::{is_running, offered, progress, refusal_text};
use crate::plot::Found;
use crate::report;
use crate::scenario::Design;
use crate::search::{Answer, Fix, Optimum, Question};
use crate::ui::controls::{button, each, figure, when};
use crate::ui::state::{App, Pursuit, memo};
use crate::ui::views::{checks, verdict::working};

const QUESTION: Question = Question::Optimum { plot: true };
const MOST_EFFORT: u8 = 4;

fn answer(pursuit: &Pursuit) -> Option<&Optimum> {
    if let Some(Answer::Optimum(optimum)) = &pursuit.answer { Some(optimum) } else { None }
}

fn design(pursuit: &Pursuit) -> Option<&Design> {
    answer(pursuit).map(|it| &it.found.design).or(pursuit.progress.best.as_ref())
}

fn sentences(app: App) -> Memo<Vec<String>> {
    let is_running = is_running(app, QUESTION);
    memo(move || {
        let pursuit = app.searching.optimum.get();
        let (found, refusal) =
            (pursuit.as_deref().and_then(answer), pursuit.as_ref().and_then(refusal_text));
        let has_design = pursuit.as_deref().and_then(design).is_some();
        let two = |first: &str, second: &str| vec![first.to_owned(), second.to_owned()];
        match (found, refusal) {
            (Some(optimum), _) => report::optimum::sentences(optimum),
            (_, Some(refusal)) => two("The search cannot start.", &refusal),
            _ if is_running.get() => {
                two("Searching…", if has_design { "This is the best design so far." } else { "" })
            }
            _ if has_design => two(
                "The search was stopped.",
                "This is the best design that it had found. How efficient it is has not been worked out.",
            ),
            _ => two("The search was stopped before it found a design.", ""),
        }
    })
}

pub fn lead(app: App) -> AnyView {
    let sentences = sentences(app);
    let line =
        move |index: usize| view! { <p>{move || sentences.with(|it| it.get(index).cloned())}</p> };
    let is_refused = move || app.searching.optimum.get().as_ref().and_then(refusal_text).is_some();
    let is_running = is_running(app, QUESTION);
    view! {
        <div class="verdict finding" class:refused=is_refused>
            <div role="status" aria-busy=move || (is_running.get() || app.dragging.get()).to_string()>{[0, 1].map(line)}</div>
            {fixes(app)}
            {progress(app, QUESTION)}
            {when(memo(move || !app.results.is_stale()), move || working(app))}
        </div>
    }
    .into_any()
}

/// A button for each change that the search has tried on the present model.
fn fixes(app: App) -> AnyView {
    let fixes = memo(move || {
        let pursuit = app.searching.optimum.get()?;
        let fixes = answer(&pursuit)?.warning.as_ref()?.fixes.clone();
        (!fixes.is_empty() && pursuit.order.is_for(&app.draft.get())).then_some(fixes)
    });
    let offer = move |Fix { label, model }| {
        button(label, move || app.edit(|draft| draft.model = model.clone()))
    };
    let offers = move || {
        let buttons = fixes.get()?.into_iter().map(offer).collect_view();
        Some(view! { <div class="pickers offers">{buttons}</div> })
    };
    let cure = move || {
        let pursuit = app.searching.optimum.get().filter(|it| it.order.is_for(&app.draft.get()))?;
        let trouble = match pursuit.answer.as_ref()? {
            Answer::Undefined(trouble) => trouble,
            _ => answer(&pursuit)?.trouble.as_ref()?,
        };
        let button = checks::offer(app, app.draft.get(), trouble.fix.clone()?);
        Some(view! { <div class="pickers offers">{button}</div> })
    };
    (offers, cure).into_any()
}

/// The design and its sensitivity function.
pub fn certificate(app: App) -> AnyView {
    app.searching.watch();
    let latest = app.searching.optimum;
    let shown = Memo::new(move |last: Option<&Option<usize>>| {
        let factors = latest
            .get()
            .filter(|it| design(it).is_some())
            .map(|it| it.order.scenario.factors().len());
        factors.or(last.copied().flatten())
    });
    let panel = move |index: usize| {
        figure(
            app,
            "certificate",
            String::from("The best design and its sensitivity").into(),
            move |size| {
                let pursuit = latest.get()?;
                let (factors, points) =
                    (pursuit.order.scenario.factors(), design(&pursuit)?.shares()?);
                let sensitivity =
                    answer(&pursuit).and_then(|it| it.sensitivity.as_ref()).map(|it| &it.plot);
                let is_weighted_optimum = answer(&pursuit).is_none_or(|it| it.weighted.is_none());
                (index < Found::figures(factors.len())).then(|| {
                    Found { factors, points: &points, sensitivity, is_weighted_optimum }
                        .draw(size, index)
                })
            },
        )
    };
    view! { <div class="figures">{each(memo(move || shown.get().map_or(0, Found::figures)), panel)}</div> }.into_any()
}

pub fn optimum(app: App) -> AnyView {
    let (searching, sentences) = (&app.searching, sentences(app));
    let tables = move || {
        let pursuit = searching.optimum.get()?;
        let found = answer(&pursuit);
        let others = [
            ("With round settings", found.and_then(|it| Some(&it.practical.as_ref()?.design))),
            ("The weighted optimum", found.and_then(|it| Some(&it.weighted.as_ref()?.design))),
        ];
        let all = [(
            if found.is_some() { "The best design" } else { "The best so far" },
            design(&pursuit),
        )]
        .into_iter()
        .chain(others);
        let table = |(title, design): (&str, Option<&Design>)| {
            Some(offered(app, title.into(), &pursuit.order.scenario, design?.clone()))
        };
        Some(all.filter_map(table).collect_view())
    };
    // More effort cannot better a design with a tight bound, or mend a model.
    let improvable = memo(move || {
        let pursuit = searching.optimum.get().filter(|it| it.order.effort < MOST_EFFORT)?;
        let optimum = answer(&pursuit)?;
        (optimum.efficiency_bound < 0.999 && optimum.warning.is_none())
            .then(|| (pursuit.order.scenario.clone(), pursuit.order.effort + 1))
    });
    let harder =
        move || button("Search harder", move || searching.effort.set(improvable.get_untracked()));
    let is_stale = move || searching.optimum.get().is_none_or(|it| design(&it).is_none());
    view! {
        <section class="panel stack" aria-label="The best design found" class:stale=is_stale>
            <h2 class="unseen">"The design and its certificate"</h2>
            <div class="result">
                <div class="stack">
                    {certificate(app)}
                    <p class="hint">
                        "The sensitivity is what a run at each setting would add, against the design’s average run. \
                         If it never rises above 1, no design with any weights is better."
                    </p>
                    <p>
                        {move || sentences.get().into_iter().skip(2).map(|it| it + " ").collect::<String>()}
                        {when(memo(move || improvable.get().is_some()), harder)}
                    </p>
                </div>
                <div class="tables">{tables}</div>
            </div>
        </section>
    }
    .into_any()
}
