//! The four checks on a ranking, each with its evidence.

use std::sync::Arc;

use leptos::prelude::*;

use super::{design_heading, shortfalls, table};
use crate::analysis::{Checks, Fix, Remark, Rule, Spread, Trouble};
use crate::plot::{self, Drawing, Point};
use crate::report;
use crate::scenario::Scenario;
use crate::ui::controls::{Icon, button, figure, icon, marker, when};
use crate::ui::state::{App, Checked, memo};

const TITLES: [&str; 4] = ["Support", "Accuracy", "Spread", "Comparability"];
const QUESTIONS: [&str; 4] = [
    "Is every design defined wherever the prior gives weight?",
    "Would more nodes change the ranking?",
    "What does the average hide?",
    "Are like things being compared?",
];

/// In the order of [`TITLES`].
pub fn summaries(checks: &Checks) -> [&Remark; 4] {
    [
        &checks.support.summary,
        &checks.accuracy.summary,
        &checks.spread.summary,
        &checks.comparability.summary,
    ]
}

pub fn checks(app: App) -> AnyView {
    let checked = app.results.checks;
    when(memo(move || checked.with(Option::is_some)), move || {
        view! {
            <p class="lead">{move || checked.get().map(|it| overall(&it.checks).sentence)}</p>
            {[0, 1, 2, 3].map(|k| card(app, k))}
            {margins(app)}
        }
        .into_any()
    })
}

pub fn overall(checks: &Checks) -> Remark {
    let warned = TITLES.iter().zip(summaries(checks)).filter(|(_, remark)| remark.warning);
    let titles: Vec<_> = warned.map(|(title, _)| title.to_lowercase()).collect();
    let sentence = match titles.len() {
        0 => "All four checks pass.".into(),
        1 => format!("The check on {} gives a warning.", titles[0]),
        _ => format!("The checks on {} give warnings.", report::list(&titles)),
    };
    Remark { warning: !titles.is_empty(), sentence }
}

pub fn remark(remark: &Remark, action: Option<AnyView>) -> AnyView {
    let (class, picture, word) = match remark.warning {
        true => ("warning", Icon::Warning, "Warning: "),
        false => ("pass", Icon::Pass, "Pass: "),
    };
    view! {
        <p class=class>
            {icon(picture)}
            <span><span class="unseen">{word}</span> {remark.sentence.clone()} " " {action}</span>
        </p>
    }
    .into_any()
}

/// One check, by its place in [`TITLES`].
pub fn card(app: App, k: usize) -> AnyView {
    // Each trouble is listed with its fix, so the first need not be said twice.
    let is_listed = move |it: &Arc<Checked>| k == 0 && !it.checks.support.details.is_empty();
    let summary = move || {
        app.results
            .checks
            .get()
            .filter(|it| !is_listed(it))
            .map(|it| remark(summaries(&it.checks)[k], None))
    };
    let evidence = [support, accuracy, spread, comparability][k](app);
    view! {
        <section class="panel stack" aria-label=TITLES[k]>
            <div class="heading"><h2>{TITLES[k]}</h2> <span class="hint">{QUESTIONS[k]}</span></div>
            {summary}
            {evidence}
        </section>
    }
    .into_any()
}

fn chart(app: App, title: &'static str, draw: fn(Point, &Checked) -> Drawing) -> AnyView {
    figure(app, "evidence", title.into(), move |size| Some(draw(size, &*app.results.checks.get()?)))
}

/// The button that makes a fix which was found for `scenario`.
pub fn offer(app: App, scenario: Arc<Scenario>, fix: Fix) -> AnyView {
    button(fix.label.clone(), move || {
        // A fix for an earlier draft might land on the wrong parameter.
        if app.draft.get_untracked() == scenario {
            app.edit(|draft| fix.apply(draft));
        }
    })
}

fn support(app: App) -> AnyView {
    let trouble = move |checked: &Arc<Checked>, Trouble { design, sentence, fix }: Trouble| {
        let fix = fix.map(|fix| offer(app, checked.scenario.clone(), fix));
        view! { <div class="about-design">{design.map(|design| marker(app, design))} {remark(&Remark { warning: true, sentence }, fix)}</div> }
    };
    let troubles = move || {
        let checked = app.results.checks.get()?;
        Some(
            checked
                .checks
                .support
                .details
                .iter()
                .map(|it| trouble(&checked, it.clone()))
                .collect_view(),
        )
    };
    troubles.into_any()
}

fn accuracy(app: App) -> AnyView {
    let any = move |test: fn(&Checks) -> bool| {
        memo(move || app.results.checks.get().is_some_and(|it| test(&it.checks)))
    };
    let finite = any(|it| {
        it.accuracy.details.iter().any(|stage| stage.expected_utility.iter().any(Option::is_some))
    });
    let exact = move || {
        app.results.scores.get().is_some_and(|it| it.comparison.integration.rule == Rule::ExactSum)
    };
    let has_scores = memo(move || finite.get() && !exact());
    let has_lead = any(|it| it.accuracy.details.iter().any(|stage| stage.lead.is_some()));
    when(has_scores, move || {
        let scores = chart(app, "Scores as nodes are added", |size, it| {
            plot::scores_by_nodes(size, &it.scenario, &it.checks.accuracy.details)
        });
        let lead = when(has_lead, move || {
            chart(app, "The lead as nodes are added", |size, it| {
                plot::lead_by_nodes(size, &it.checks.accuracy.details)
            })
        });
        view! { <div class="figures">{scores} {lead}</div> }.into_any()
    })
}

fn spread(app: App) -> AnyView {
    let checked = app.results.checks;
    let row = move |checked: &Checked, d: usize, spread: &Spread| {
        let value = |it: Option<f64>| {
            it.map_or("not finite".into(), |it| report::number(plot::shown(&checked.scenario, it)))
        };
        let cells = [
            value(spread.five_percent),
            value(spread.median),
            report::percent(spread.probability_best),
        ];
        view! {
            <tr>
                {design_heading(app, d, checked.scenario.designs[d].name.clone())}
                {cells.map(|text| view! { <td>{text}</td> })}
                <td class="words">{spread.worst_region.clone().unwrap_or("the same everywhere".into())}</td>
            </tr>
        }
    };
    let rows = move || {
        let checked = checked.get()?;
        Some(
            checked
                .checks
                .spread
                .details
                .iter()
                .enumerate()
                .map(|(d, it)| row(&checked, d, it))
                .collect_view(),
        )
    };
    when(
        memo(move || checked.get().is_some_and(|it| !it.checks.spread.details.is_empty())),
        move || {
            let titles = ["5% worst case", "Median", "Chance best", "Worst region"];
            let head = titles.map(|title| view! { <th scope="col">{title}</th> });
            let chart = chart(app, "What the average hides", |size, it| {
                plot::spread(size, &it.scenario, &it.checks.spread.details)
            });
            view! { <div class="figures">{chart} {table("Spread of each design", head.into_any(), rows.into_any())}</div> }.into_any()
        },
    )
}

fn comparability(app: App) -> AnyView {
    let remarks = move || {
        let checked = app.results.checks.get()?;
        let check = &checked.checks.comparability;
        Some(
            check
                .details
                .iter()
                .filter(|it| **it != check.summary)
                .map(|it| remark(it, None))
                .collect_view(),
        )
    };
    remarks.into_any()
}

/// Jensen's inequality, and how far each design is from the best.
fn margins(app: App) -> AnyView {
    let panel = move || {
        let jensen = app.results.checks.get()?.checks.jensen.as_ref().map(|it| remark(it, None));
        let line = |(d, efficiency, clause)| {
            let text =
                format!("{clause} the best: it is {} efficient.", report::percent(efficiency));
            view! { <p class="about-design">{marker(app, d)} <span>{text}</span></p> }
        };
        let lines: Vec<_> = shortfalls(&app.results.scores.get()?.comparison).map(line).collect();
        (jensen.is_some() || !lines.is_empty()).then(|| view! {
            <section class="panel stack" aria-label="Gaps"><h2>"Gaps"</h2> {jensen} {lines}</section>
        })
    };
    panel.into_any()
}
