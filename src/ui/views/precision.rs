//! Standard errors in the user's units, and the runs that reach a wanted one.

use leptos::prelude::*;

use super::{checks::offer, design_heading, find::offered, table};
use crate::plot;
use crate::report::precision as words;
use crate::scenario::edit::{Noise, Slot};
use crate::scenario::{Family, Scenario};
use crate::study::economy::{self, Economy};
use crate::study::{Goal, Obstacle, Precision, Wish};
use crate::ui::controls::{button, field, figure, select, switch, text_box, when};
use crate::ui::state::{App, Dialog, explain, memo};

fn with_goal<T>(app: App, read: impl FnOnce(&Goal, &Precision) -> T) -> Option<T> {
    let found = app.planning.precision.get()?;
    let precision = found.1.as_ref().ok()?;
    Some(read(&app.planning.wish.get().goal(&found.0, precision).ok()?, precision))
}

fn obstacle(app: App) -> Option<Obstacle> {
    app.planning.precision.get()?.1.as_ref().err().cloned()
}

fn fix(app: App) -> Option<AnyView> {
    let found = app.planning.precision.get()?;
    let Err(Obstacle::Undefined(trouble)) = &found.1 else { return None };
    Some(
        view! { <div class="remarks">{offer(app, found.0.clone(), trouble.fix.clone()?)}</div> }
            .into_any(),
    )
}

/// The finding and the questions behind it, which stay bright while the draft is wrong.
pub fn precision_lead(app: App) -> AnyView {
    let sentences = memo(move || {
        let fault =
            || Some(explain(&app.draft.get_untracked(), app.results.faults.all.get().first()?));
        let two = |first: &str, second: &str| [first.to_owned(), second.to_owned()];
        match (app.results.failure.get().map(String::from).or_else(fault), obstacle(app)) {
            (Some(fault), _) => two("There is no sample size yet.", &fault),
            (_, Some(Obstacle::NoSd)) => two(
                "First, how much does one response vary?",
                "Enter the residual SD, or the CV, from earlier work. Every standard error depends on it.",
            ),
            (_, Some(other)) => words::obstacle(&other),
            _ if app.planning.precision.with(Option::is_none) => two("Working it out…", ""),
            _ => with_goal(app, |goal, _| words::sentences(goal))
                .unwrap_or(two("There is no sample size yet.", "Mend the entry below.")),
        }
    });
    let line = move |k: usize| view! { <p>{move || sentences.with(|it| it[k].clone())}</p> };
    let family = app.watch(|draft| draft.regression().map(|model| model.family));
    let questions = move |family: Option<Family>| {
        let titled = |slot: Slot, title: &'static str| {
            view! { <label class="titled"><span>{title}</span> {field(app, slot, title.into(), "")}</label> }.into_any()
        };
        let noise = match family {
            None => return view! { <button class="primary" on:click=move |_| app.planning.dialog.set(Some(Dialog::Gallery))>"Start from a model"</button> }.into_any(),
            Some(Family::Normal) => vec![titled(Slot::Noise(Noise::Sd), "Residual SD"), titled(Slot::Noise(Noise::Cv), "or CV, %")],
            Some(Family::Gamma) => vec![titled(Slot::Shape, "Shape, 1/CV²")],
            Some(_) => Vec::new(),
        };
        (noise, when(has_errors(app), move || wish(app))).into_any()
    };
    view! {
        <div class="verdict finding" class:refused=move || app.results.is_stale()>
            <div role="status" aria-busy=move || (app.planning.busy.get() || app.dragging.get()).to_string()>{[0, 1].map(line)}</div>
            <span class="working" aria-hidden="true">"updating…"</span>
        </div>
        {move || fix(app)}
        <section class="panel questions" aria-label="The precision wanted">{switch(family, questions)}</section>
    }
    .into_any()
}

fn has_errors(app: App) -> Memo<bool> {
    memo(move || app.planning.precision.get().is_some_and(|found| found.1.is_ok()))
}

/// A box for one part of the wish.
fn asked(
    app: App,
    title: Signal<String>,
    placeholder: &'static str,
    part: fn(&mut Wish) -> &mut String,
    fault: fn(&Wish) -> Option<String>,
) -> AnyView {
    let wish = app.planning.wish;
    let write = move |text| wish.update(|wish| *part(wish) = text);
    text_box(
        title,
        placeholder,
        memo(move || part(&mut wish.get()).clone()),
        memo(move || wish.with(fault)),
        Box::new(write),
    )
}

fn wish(app: App) -> AnyView {
    let wish = app.planning.wish;
    let quantities = memo(move || {
        let found = app.planning.precision.get();
        let all = found.iter().flat_map(|found| &found.1).flat_map(|it| &it.quantities);
        all.enumerate().map(|(k, it)| (words::title(it), k == wish.get().quantity)).collect()
    });
    let measures = memo(move || {
        let relative = wish.get().relative;
        vec![("Relative SE".into(), relative), ("Standard error".into(), !relative)]
    });
    // The number means something else in the other measure, so it is asked for again.
    let measure = move |k: usize| {
        wish.update(|it| {
            (it.relative, it.error) =
                (k == 0, if k == 0 { Wish::default().error } else { String::new() })
        })
    };
    let limit =
        Signal::derive(move || if wish.get().relative { "At most, %" } else { "At most" }.into());
    view! {
        <label class="titled broad"><span>"To estimate"</span> {select("To estimate".into(), quantities, Box::new(move |k| wish.update(|it| it.quantity = k)))}</label>
        <label class="titled broad"><span>"Judged by"</span> {select("Judged by".into(), measures, Box::new(measure))}</label>
        {asked(app, limit, "", |it| &mut it.error, |it| it.error().err())}
        {asked(app, "Probability, %".into(), "", |it| &mut it.percent, |it| it.percent().err())}
    }
    .into_any()
}

pub fn precision(app: App) -> AnyView {
    when(has_errors(app), move || {
        let is_stale = move || with_goal(app, |_, _| ()).is_none();
        let fewest = memo(move || {
            with_goal(app, |goal, _| {
                (0..goal.scenario.designs.len()).filter_map(|d| goal.needed(d)).reduce(f64::min)
            })
            .flatten()
        });
        let search = move |runs: f64| {
            button(format!("Find the best design of {} runs", words::runs(runs)), move || {
                let scenario = Scenario::clone(&app.draft.get_untracked());
                let wish = app.planning.wish.get_untracked();
                app.planning.economy.set(Some(economy::Request { scenario, wish, runs }.into()));
            })
        };
        let title = "Precision against the number of runs";
        view! {
            <section class="panel" aria-label=title class:stale=is_stale>
                <div class="heading"><h2>{title}</h2> {move || fewest.get().map(search)}</div>
                <div class="stack" role="status">{move || economical(app)}</div>
                {figure(app, "precision", title.into(), move |size| with_goal(app, |goal, _| plot::precision(size, goal)))}
            </section>
            <section class="panel stack errors" aria-label="Standard errors over the prior">
                <div class="heading">
                    <h2>"Standard errors over the prior"</h2>
                    {asked(app, "Runs".into(), "as planned", |it| &mut it.runs, |it| it.runs().err())}
                </div>
                {move || with_goal(app, |goal, precision| errors(app, goal, precision))}
                <p class="hint">{move || with_goal(app, |_, precision| words::caveat(precision))}</p>
            </section>
        }
        .into_any()
    })
}

/// The design that was searched for to meet the wish.
fn economical(app: App) -> Option<AnyView> {
    let request = app.economy()?;
    let Some((_, found)) = app.planning.economical.get().filter(|(it, _)| *it == request) else {
        return Some(view! { <p>"Searching…"</p> }.into_any());
    };
    let sentence = words::economy(&found, request.runs);
    let table = match found {
        Economy::Found { design, .. } => {
            Some(offered(app, design.name.clone(), &request.scenario, design))
        }
        _ => None,
    };
    Some(view! { <p>{sentence}</p> {table} }.into_any())
}

fn errors(app: App, goal: &Goal, precision: &Precision) -> AnyView {
    let head = ["Runs", "Standard error", "Relative SE"]
        .map(|title| view! { <th scope="col">{title}</th> });
    let mut rows = Vec::new();
    for quantity in &precision.quantities {
        rows.push(view! { <tr class="quantity"><th scope="rowgroup" colspan="4">{words::title(quantity)}</th></tr> }.into_any());
        for (d, design) in goal.scenario.designs.iter().enumerate() {
            let cell = |relative: bool| {
                let [median, range] = words::cell(&quantity.errors[d], goal.size(d), relative);
                view! { <td><span class="value">{median}</span>" "<small>{range}</small></td> }
            };
            let (heading, runs) =
                (design_heading(app, d, design.name.clone()), words::runs(goal.size(d)));
            rows.push(
                view! { <tr>{heading} <td>{runs}</td> {[false, true].map(cell)}</tr> }.into_any(),
            );
        }
    }
    table("Standard errors", head.into_any(), rows.into_any())
}
