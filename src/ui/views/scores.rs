//! The table of scores, beside the chart in which a reversal is a crossing.

use leptos::prelude::*;

use super::{design_heading, shortfalls, table};
use crate::analysis::{DesignScores, Estimate, Ranking, Score, Verdict};
use crate::scenario::{Design, edit::Form};
use crate::ui::controls::{each, figure, select, when};
use crate::ui::state::{App, Scored, memo};
use crate::{plot, report};

/// A joint prior may have thousands of points; any other can be typed as nominal values.
const MOST_POINTS_OFFERED: usize = 100;

#[derive(Clone, Default, PartialEq)]
struct Cell {
    value: String,
    detail: String,
    error: Option<String>,
    best: bool,
    /// Its value when the scores were pinned.
    pinned: Option<String>,
}

pub fn scores(app: App) -> AnyView {
    let scores = app.results.scores;
    let has_lines =
        memo(move || scores.get().is_some_and(|it| plot::can_draw_crossing(&it.comparison)));
    let titles = memo(move || scores.get().map(|it| titles(&it)).unwrap_or_default());
    let head = move || {
        let title = |(title, formula): (String, String)| view! { <th scope="col">{title} {typeset(&formula)}</th> };
        titles.get().into_iter().map(title).collect_view()
    };
    let count = memo(move || scores.get().map_or(0, |it| it.comparison.designs.len()));
    let chart = move || {
        figure(
            app,
            "crossing",
            "The two averages: lines that cross are a reversal".into(),
            move |size| Some(plot::crossing(size, &scores.get()?.comparison)),
        )
    };
    view! {
        <section class="panel scores" aria-label="Comparison">
            <div class="numbers">
                {table("Scores", head.into_any(), each(count, move |d| row(app, d)))}
                <p class="hint">{move || scores.get().map(|it| footnote(&it))}</p>
                {nominal_point(app)}
            </div>
            {when(has_lines, chart)}
        </section>
    }
    .into_any()
}

fn has_both_averages(scored: &Scored) -> bool {
    scored.comparison.designs.iter().any(|design| design.at_expected_information.is_some())
}

/// The titles and formulas of the columns, in the order of [`cells`].
fn titles(scored: &Scored) -> Vec<(String, String)> {
    let [expected, averaged, local] =
        report::columns(&scored.scenario).map(|it| (it.title.to_string(), it.formula));
    let both =
        has_both_averages(scored).then(|| [averaged, ("Jensen’s gap".into(), String::new())]);
    [expected].into_iter().chain(both.into_iter().flatten()).chain([local]).collect()
}

fn cells(scored: &Scored, design: &DesignScores) -> Vec<Cell> {
    let (comparison, loss) = (&scored.comparison, scored.scenario.is_loss());
    let absent = || Cell { value: "—".into(), ..Cell::default() };
    let cell = |score: Option<&Score>, ranking: &Ranking| {
        let Some(score) = score else { return absent() };
        // An error that cannot reach the digits shown is left to the tooltip and the footnote.
        let blurs = |it: &Estimate| {
            report::estimate(*it) != report::estimate(Estimate { error: 0.0, ..*it })
        };
        let error = |it: Estimate| report::error(it.error);
        let value = report::score(score, loss);
        let status = report::status(score)
            .map(|it| it.trim_start_matches(&value).trim_start_matches([':', ' ']).into());
        let detail = status.or(score.estimate().filter(blurs).map(error));
        let best = ranking.verdict == Verdict::Clear && ranking.best.as_ref() == Some(&design.name);
        Cell {
            value,
            detail: detail.unwrap_or_default(),
            error: score.estimate().map(error),
            best: best && comparison.designs.len() > 1,
            pinned: None,
        }
    };
    let gap = design.gap.map_or(absent(), |gap| Cell { value: report::estimate(gap), ..absent() });
    let averaged =
        cell(design.at_expected_information.as_ref(), &comparison.at_expected_information);
    let both = has_both_averages(scored).then_some([averaged, gap]);
    let (expected, local) = (
        cell(Some(&design.expected_utility), &comparison.ranking),
        cell(design.local.as_ref(), &comparison.local),
    );
    [expected].into_iter().chain(both.into_iter().flatten()).chain([local]).collect()
}

fn row(app: App, d: usize) -> AnyView {
    let row = memo(move || {
        let scored = app.results.scores.get()?;
        let design = scored.comparison.designs.get(d)?;
        let mut shown = cells(&scored, design);
        app.exploring.pinned.with(|pinned| {
            let pinned = &pinned.as_ref()?.0;
            let before =
                cells(pinned, pinned.comparison.designs.iter().find(|it| it.name == design.name)?);
            let is_alike = titles(pinned) == titles(&scored);
            shown
                .iter_mut()
                .zip(before)
                .filter(|_| is_alike)
                .for_each(|(cell, before)| cell.pinned = Some(before.value));
            Some(())
        });
        Some((design.name.clone(), shown))
    });
    let cell = |Cell { value, detail, error, best, pinned }| {
        view! {
            <td class:best=best title=error>
                {best.then(|| view! { <span class="star" role="img" aria-label="best">"★ "</span> })}
                <span class="value">{value}</span>
                <small>{detail}</small>
                {pinned.map(|value| view! { <small>"was " {value}</small> })}
            </td>
        }
    };
    let name = memo(move || row.with(|row| row.as_ref().map(|(name, _)| name.clone())));
    view! {
        <tr>
            {move || name.get().map(|name| design_heading(app, d, name))}
            {move || row.get().map(|(_, cells)| cells.into_iter().map(cell).collect_view())}
        </tr>
    }
    .into_any()
}

fn footnote(scored: &Scored) -> String {
    let better = if scored.scenario.is_loss() { "Smaller" } else { "Larger" };
    let designs = &scored.comparison.designs;
    let runner_up = shortfalls(&scored.comparison).max_by(|a, b| a.1.total_cmp(&b.1));
    let behind = runner_up.map(|(_, _, clause)| format!("; {clause}"));
    let scores = designs
        .iter()
        .flat_map(|it| [Some(&it.expected_utility), it.at_expected_information.as_ref()]);
    let error = scores.filter_map(|score| Some(score?.estimate()?.error)).reduce(f64::max);
    let work = report::work(&scored.comparison.integration);
    let accuracy = error.map(|error| format!("\nAccuracy: {} ({work}).", report::error(error)));
    format!(
        "{better} is better, and the first column decides{}.{}",
        behind.unwrap_or_default(),
        accuracy.unwrap_or_default()
    )
}

/// A formula with its variables in italics.
fn typeset(formula: &str) -> AnyView {
    let is_variable = |c: char| "IULθλ".contains(c);
    let parts = formula.split_inclusive(is_variable).map(|part| {
        let upright = part.trim_end_matches(is_variable);
        view! { {upright.to_owned()} <var>{part[upright.len()..].to_owned()}</var> }
    });
    view! { <span class="maths">{parts.collect_view()}</span> }.into_any()
}

/// A design given as a table has a local score only at one of the prior's points.
fn nominal_point(app: App) -> AnyView {
    let options = app.watch(|draft| {
        let tabled = draft.designs.iter().map(Design::form).any(|it| it == Form::Table);
        let count = draft.prior_table().filter(|_| tabled).map_or(0, |it| draft.point_count(it));
        let points = (0..count.min(MOST_POINTS_OFFERED))
            .map(|k| (draft.point_label(k), draft.is_nominal_point(k)));
        let points: Vec<_> = points.collect();
        let mean = ("the prior mean".to_owned(), !points.iter().any(|(_, chosen)| *chosen));
        [mean].into_iter().chain(points).collect::<Vec<_>>()
    });
    when(memo(move || options.with(|it| it.len() > 1)), move || {
        let choose =
            move |index: usize| app.edit(|draft| draft.set_nominal_point(index.checked_sub(1)));
        let points = select("Take the local score at".into(), options, Box::new(choose));
        view! { <label class="row hint">"Take the local score at" {points}</label> }.into_any()
    })
}
