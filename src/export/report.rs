//! One printable page, with all that a protocol or its reviewer needs.

use super::html::Html;
use super::{Request, methods};
use crate::analysis::Findings;
use crate::plot::{self, Curves};
use crate::problem::Problem;
use crate::report;
use crate::scenario::edit::Sheet;
use crate::scenario::{Model, Scenario};
use crate::{search, study};

/// The rows of a table that are printed.
const MOST_ROWS: usize = 200;

pub fn report(request: &Request, findings: &Findings) -> String {
    let (scenario, Findings { comparison, checks, .. }) = (&request.scenario, findings);
    let problem = Problem::new(scenario).expect("it has been scored");
    let (title, mut html) =
        (scenario.title.as_deref().unwrap_or("Design of the study"), Html::default());
    html.text("h1", title);
    scenario.notes.iter().for_each(|notes| html.text("p", notes));
    for (k, sentence) in report::verdict(scenario, comparison).iter().enumerate() {
        html.text(if k == 0 { "strong" } else { "p" }, sentence);
    }
    html.text("h2", "Methods");
    html.text("p", &methods::methods(scenario, &problem, comparison));
    designs(&mut html, scenario);
    html.text("h2", "Scores");
    let mut scores = report::score_cells(scenario, comparison);
    let formulas = scores.remove(1);
    scores[0]
        .iter_mut()
        .zip(formulas)
        .filter(|(_, it)| !it.is_empty())
        .for_each(|(title, it)| *title += &format!(", {it}"));
    html.table("", &scores);
    html.text("small", &report::score_legend(scenario, comparison));
    precision(&mut html, request);
    model(&mut html, scenario);
    prior(&mut html, scenario, &problem);
    html.text("h2", "Checks");
    html.table(
        "",
        &[
            vec![["Check", "Result", "Finding"].map(String::from).to_vec()],
            report::check_cells(checks),
        ]
        .concat(),
    );
    curves(&mut html, scenario, findings);
    html.text("h2", "Link");
    match &request.link {
        Some(link) => html.link(link),
        None => {
            html.text("p", "This scenario is too large for a link. Keep its file with this report.")
        }
    }
    html.document(title, include_str!("report.css"))
}

fn designs(html: &mut Html, scenario: &Scenario) {
    html.text("h2", "Designs");
    for (d, design) in scenario.designs.iter().enumerate() {
        let sheet = match (&scenario.model, &design.utility) {
            (_, Some(formula)) => {
                html.formula(
                    &format!("{} of {}", plot::quantity(scenario), design.name),
                    &formula.0,
                );
                continue;
            }
            (Model::Regression(_), _) => Sheet::Points(d),
            (Model::Utility { .. }, _) => Sheet::Utilities(d),
            _ if design.information.is_some() => Sheet::Matrix(d),
            _ => Sheet::Matrices(d),
        };
        let (mut heading, count) = (sheet.columns(scenario), sheet.rows(scenario));
        let width = heading.len();
        for (title, factor) in heading.iter_mut().zip(scenario.factors()) {
            title.extend(factor.unit.iter().map(|unit| format!(" ({unit})")));
        }
        heading.insert(0, String::new());
        let row = |row: usize| {
            let cells = (0..width).map(|column| sheet.read(scenario, (row, column)));
            [sheet.row_label(scenario, row)].into_iter().chain(cells).collect()
        };
        let rows: Vec<_> =
            [heading].into_iter().chain((0..count.min(MOST_ROWS)).map(row)).collect();
        let runs = design.total_runs().filter(|_| design.points.is_some());
        let runs = runs
            .map(|runs| format!(", {} runs", report::precision::runs(runs)))
            .unwrap_or_default();
        let cut = if count > MOST_ROWS {
            format!(" (the first {MOST_ROWS} of {} rows)", report::count(count))
        } else {
            String::new()
        };
        html.table(&format!("{}{runs}{cut}", design.name), &rows);
    }
}

fn precision(html: &mut Html, Request { scenario, wish, .. }: &Request) {
    if scenario.regression().is_none() {
        return;
    }
    html.text("h2", "Precision and sample size");
    let precision = match study::precision(scenario) {
        Ok(precision) => precision,
        Err(obstacle) => {
            return html.text("p", report::precision::obstacle(&obstacle).join(" ").trim_end());
        }
    };
    match wish.goal(scenario, &precision) {
        Ok(goal) => {
            html.text("p", &report::precision::sentences(&goal).join(" "));
            html.table("", &report::precision::rows(&goal, &precision));
            html.text("small", &report::precision::caveat(&precision));
            html.figure(
                ["Precision against the number of runs", "Markers show the runs needed."],
                &|size| Some(plot::precision(size, &goal)),
            );
        }
        Err(cause) => html.text("p", &format!("No sample size is given: {cause}.")),
    }
}

fn model(html: &mut Html, scenario: &Scenario) {
    html.text("h2", "Model and criterion");
    if let Some(model) = scenario.regression() {
        html.text("p", &format!("The response is {}.", methods::response(model)));
        html.formula(methods::linked_mean(model), &model.formula.0);
        let ranges = model.factors.iter().map(|it| {
            let unit = it.unit.iter().map(|unit| format!(" {unit}"));
            format!("{} runs from {} to {}{}. ", it.name, it.min, it.max, unit.collect::<String>())
        });
        html.text("p", &ranges.map(|it| format!("The factor {it}")).collect::<String>());
    }
    html.text("p", &format!("Designs are scored by {}.", methods::criterion(scenario)));
    for target in &scenario.criterion.targets {
        if let Some(label) = target.label.as_ref().filter(|label| **label != target.formula.0) {
            html.formula(label, &target.formula.0);
        }
    }
}

fn prior(html: &mut Html, scenario: &Scenario, problem: &Problem) {
    html.text("h2", "Prior");
    let rows = scenario.parameters.iter().zip(&problem.parameters.marginals).enumerate().map(
        |(i, (parameter, prior))| {
            let [mean, low, high] = plot::prior_figures(prior, 90);
            vec![
                plot::parameter_title(parameter),
                methods::prior(scenario, i),
                mean,
                format!("{low} to {high}"),
            ]
        },
    );
    let heading = ["Parameter", "Prior", "Mean", "90% interval"].map(String::from).to_vec();
    html.table("", &[heading].into_iter().chain(rows).collect::<Vec<_>>());
    let others = if scenario.factors().len() > 1 {
        "Other factors are at the middle of their ranges."
    } else {
        ""
    };
    for j in 0..scenario.factors().len() {
        if let Ok(responses) = search::responses(&scenario.covering_designs(), Some(j)) {
            html.figure(["The responses that the prior implies", others], &|size| {
                plot::fan(size, scenario, &responses, plot::response_range(&responses))
            });
        }
    }
}

fn curves(html: &mut Html, scenario: &Scenario, Findings { comparison, panels, .. }: &Findings) {
    let quantity = plot::quantity(scenario);
    if panels.is_empty() || scenario.designs.is_empty() {
        return;
    }
    html.text("h2", &format!("The {quantity} across the prior"));
    for panel in panels {
        let dots = if panel.is_settled() { "" } else { " Dotted parts have not settled." };
        let key = format!(
            "Solid level lines show the expected {quantity}, and dashed ones the score at expected information. \
             Bands show the 10–90% range as the other parameters vary.{dots}"
        );
        let curves = Curves { scenario, comparison, panel };
        let title = format!("The {quantity} against {}", curves.parameter().name);
        html.figure([&title, &key], &|size| Some(curves.draw(size, curves.range(None), None)));
    }
}
