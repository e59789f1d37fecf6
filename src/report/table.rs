//! The whole result as plain text, for a terminal.

use super::{columns, efficiency, error, estimate, score, verdict, work};
use crate::{
    analysis::{Checks, Comparison, Ranking, Remark, Score},
    scenario::{Model, Scenario},
};

pub fn table(scenario: &Scenario, comparison: &Comparison, checks: &Checks) -> String {
    let mut lines: Vec<String> =
        scenario.title.iter().flat_map(|title| [title.clone(), String::new()]).collect();
    lines.extend(verdict(scenario, comparison));
    if !comparison.designs.is_empty() {
        lines.push(String::new());
        lines.extend(aligned(&score_cells(scenario, comparison)));
        lines.extend([String::new(), score_legend(scenario, comparison), String::new()]);
        lines.extend(aligned(&check_cells(checks)));
    }
    printable(&lines)
}

/// A name from a stranger's link must not steer the terminal.
pub(super) fn printable(lines: &[String]) -> String {
    lines
        .iter()
        .map(|line| {
            line.replace(['\t', '\n', '\r'], " ").replace(char::is_control, "\u{fffd}") + "\n"
        })
        .collect()
}

pub fn score_legend(scenario: &Scenario, comparison: &Comparison) -> String {
    let better = if scenario.is_loss() { "Smaller" } else { "Larger" };
    format!(
        "{better} is better; * marks a clear winner. Method: {}.",
        work(&comparison.integration)
    )
}

/// Titles, formulas, and then a row for each design.
pub fn score_cells(scenario: &Scenario, comparison: &Comparison) -> Vec<Vec<String>> {
    let [expected, averaged, local] = columns(scenario);
    let mut rows = vec![
        ["Design", expected.title, "Error", averaged.title, "Gap", local.title, ""]
            .map(String::from)
            .to_vec(),
        ["", &expected.formula, "", &averaged.formula, "", &local.formula, ""]
            .map(String::from)
            .to_vec(),
    ];
    for design in &comparison.designs {
        let cell = |value: Option<&Score>, ranking: &Ranking| {
            let wins = comparison.designs.len() > 1 && ranking.best.as_ref() == Some(&design.name);
            value.map_or("–".into(), |value| {
                score(value, scenario.is_loss()) + if wins { " *" } else { "" }
            })
        };
        let is_behind = !comparison.ranking.leaders.contains(&design.name);
        rows.push(vec![
            design.name.clone(),
            cell(Some(&design.expected_utility), &comparison.ranking),
            design
                .expected_utility
                .estimate()
                .map_or(String::new(), |estimate| error(estimate.error)),
            cell(design.at_expected_information.as_ref(), &comparison.at_expected_information),
            design.gap.map_or("–".into(), estimate),
            cell(design.local.as_ref(), &comparison.local),
            design.efficiency.filter(|_| is_behind).map_or(String::new(), efficiency),
        ]);
    }
    if let Model::Utility { .. } = scenario.model {
        rows.iter_mut().for_each(|row| drop(row.drain(3..5)));
    }
    rows
}

pub fn check_cells(checks: &Checks) -> Vec<Vec<String>> {
    let row = |name: &str, remark: &Remark| {
        vec![
            name.into(),
            if remark.warning { "warning" } else { "pass" }.into(),
            remark.sentence.clone(),
        ]
    };
    let more = |sentence: &str| vec![String::new(), String::new(), sentence.into()];
    let mut rows = vec![row("Support", &checks.support.summary)];
    rows.extend(checks.support.details.iter().skip(1).map(|trouble| more(&trouble.sentence)));
    let mut fixes: Vec<String> = checks
        .support
        .details
        .iter()
        .filter_map(|t| Some(format!("Fix: {}.", t.fix.as_ref()?.label)))
        .collect();
    fixes.dedup();
    rows.extend(fixes.iter().map(|fix| more(fix)));
    rows.extend([row("Accuracy", &checks.accuracy.summary), row("Spread", &checks.spread.summary)]);
    rows.push(row("Comparability", &checks.comparability.summary));
    rows.extend(
        checks
            .comparability
            .details
            .iter()
            .filter(|remark| remark.warning)
            .skip(1)
            .map(|remark| more(&remark.sentence)),
    );
    rows.extend(checks.jensen.iter().map(|remark| row("Jensen", remark)));
    rows
}

pub(super) fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let padded: String = row
            .iter()
            .enumerate()
            .map(|(column, cell)| {
                cell.clone() + &" ".repeat(width(column) + 2 - cell.chars().count())
            })
            .collect();
        padded.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
