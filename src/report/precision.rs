//! Standard errors and sample sizes in words and tables.

use super::table::{aligned, printable};
use super::{count, digits, list, number};
use crate::study::{Goal, Obstacle, Percentiles, Precision, Quantity};

pub fn caveat(precision: &Precision) -> String {
    format!(
        "These are large-sample approximations for independent runs, with each design keeping its \
         proportions. Ranges hold the middle 90% of the prior, judged from {} of its points.",
        count(precision.nodes)
    )
}

/// What stands in the way, and what to do about it.
pub fn obstacle(obstacle: &Obstacle) -> [String; 2] {
    let (need, remedy) = match obstacle {
        Obstacle::Invalid(_) => ("a valid scenario", ""),
        Obstacle::NoRegression => ("a regression model, whose runs can be counted", ""),
        Obstacle::NoDesigns => ("a design", "Add or import one."),
        Obstacle::NoSd => ("the residual SD or CV of one response", ""),
        Obstacle::Undefined { design, sd_follows_mean } => {
            let remedy = match sd_follows_mean {
                true => {
                    "A CV needs a mean above zero. Remove any point where it is not, such as time 0, or give an SD."
                }
                false => "The Support check says where, and why.",
            };
            return [
                format!("There are no standard errors, since the model is undefined for {design}."),
                remedy.into(),
            ];
        }
    };
    [format!("Standard errors need {need}."), remedy.into()]
}

pub fn measure(relative: bool) -> &'static str {
    if relative { "relative standard error" } else { "standard error" }
}

/// Such as "ED50 (mg/kg)".
pub fn title(quantity: &Quantity) -> String {
    match (&quantity.name, &quantity.unit) {
        (name, Some(unit)) if name.ends_with(')') => format!("{name}, {unit}"),
        (name, Some(unit)) => format!("{name} ({unit})"),
        (name, None) => name.clone(),
    }
}

/// A standard error to three digits; a relative one as a percentage.
pub fn size(error: Option<f64>, relative: bool) -> String {
    match error {
        None => "∞".into(),
        Some(error) if relative => digits(100.0 * error, 3) + "%",
        Some(error) => digits(error, 3),
    }
}

pub fn runs(runs: f64) -> String {
    if runs < 1e9 { count(runs as usize) } else { number(runs) }
}

/// The runs that each design needs, fewest first, and then what they are needed for.
pub fn sentences(goal: &Goal) -> [String; 2] {
    let designs = goal.scenario.designs.iter().enumerate();
    let mut needs: Vec<_> = designs.map(|(d, design)| (goal.needed(d), &design.name)).collect();
    needs.sort_by(|a, b| a.0.unwrap_or(f64::MAX).total_cmp(&b.0.unwrap_or(f64::MAX)));
    let clause = |(k, (needed, name)): (usize, (Option<f64>, &String))| match needed {
        Some(needed) if k == 0 => {
            format!("{name} needs {} run{}", runs(needed), if needed == 1.0 { "" } else { "s" })
        }
        Some(needed) => format!("{name} needs {}", runs(needed)),
        None => format!("{name} cannot get there with any number of runs"),
    };
    let clauses: Vec<String> = needs.into_iter().enumerate().take(3).map(clause).collect();
    let Goal { quantity, relative, percent, .. } = goal;
    let error = match (relative, &quantity.unit) {
        (true, _) => number(100.0 * goal.error) + "%",
        (_, Some(unit)) => format!("{} {unit}", number(goal.error)),
        _ => number(goal.error),
    };
    [
        list(&clauses) + ".",
        format!(
            "That is for {} to have a {} of at most {error}, with prior probability {percent}%.",
            quantity.name,
            measure(*relative)
        ),
    ]
}

/// The median, and the range over the prior.
pub fn cell(errors: &Percentiles, runs: f64, relative: bool) -> [String; 2] {
    let [low, median, high] = [5, 50, 95].map(|percent| size(errors.at(percent, runs), relative));
    match errors.0.is_empty() {
        true => ["∞".into(), "cannot be estimated".into()],
        false => [median, format!("{low} to {high}")],
    }
}

/// A heading, then a row for each quantity and design.
pub fn rows(goal: &Goal, precision: &Precision) -> Vec<Vec<String>> {
    let heading =
        ["Quantity", "Design", "Runs", "SE, median", "Range", "Relative SE, median", "Range"];
    let mut rows = vec![heading.map(String::from).to_vec()];
    for quantity in &precision.quantities {
        for (d, design) in goal.scenario.designs.iter().enumerate() {
            let cells = [false, true].map(|relative| {
                cell(&quantity.errors[d][usize::from(relative)], goal.size(d), relative)
            });
            let labels = [
                if d == 0 { title(quantity) } else { String::new() },
                design.name.clone(),
                runs(goal.size(d)),
            ];
            rows.push(labels.into_iter().chain(cells.into_iter().flatten()).collect());
        }
    }
    rows
}

pub fn table(goal: &Goal, precision: &Precision) -> String {
    let parts =
        [sentences(goal).to_vec(), aligned(&rows(goal, precision)), vec![caveat(precision)]];
    printable(&parts.join(&String::new()))
}
