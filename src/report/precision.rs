//! Standard errors and sample sizes in words and tables.

use super::table::{aligned, printable};
use super::{count, digits, list, number, percent};
use crate::study::economy::Economy;
use crate::study::{Goal, Obstacle, Percentiles, Precision, Quantity};

/// A number of runs that is less certain than this share is called rough.
const ROUGH: f64 = 0.03;

pub fn caveat(precision: &Precision) -> String {
    let (fewest, most) = (precision.nodes.iter().min(), precision.nodes.iter().max());
    let mut counts: Vec<String> = fewest.into_iter().chain(most).map(|it| count(*it)).collect();
    counts.dedup();
    format!(
        "These are large-sample approximations for independent runs, with each design keeping its \
         proportions. Ranges hold the middle 90% of the prior, judged from {} of its points.",
        counts.join(" to ")
    )
}

/// What stands in the way, and what to do about it.
pub fn obstacle(obstacle: &Obstacle) -> [String; 2] {
    let (need, remedy) = match obstacle {
        Obstacle::Invalid(_) => ("a valid scenario", ""),
        Obstacle::NoRegression => ("a regression model, whose runs can be counted", ""),
        Obstacle::NoDesigns => ("a design", "Add or import one."),
        Obstacle::NoSd => ("the residual SD or CV of one response", ""),
        Obstacle::Undefined(trouble) => {
            let headline =
                "There are no standard errors, since the model is undefined on part of the prior.";
            return [headline.into(), trouble.sentence.clone()];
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
    if goal.is_meaningless() {
        return [
            format!(
                "A relative error has no meaning for {}, because its prior puts it at 0.",
                goal.quantity.name
            ),
            "Ask for a standard error in its own units instead.".into(),
        ];
    }
    let mut needs: Vec<_> = (0..goal.scenario.designs.len()).map(|d| (goal.needed(d), d)).collect();
    needs.sort_by(|a, b| a.0.unwrap_or(f64::MAX).total_cmp(&b.0.unwrap_or(f64::MAX)));
    let clause = |(k, (needed, d)): (usize, (Option<f64>, usize))| {
        let name = &goal.scenario.designs[d].name;
        let Some(needed) = needed else {
            return format!("{name} cannot get there with any number of runs");
        };
        let unit = if k > 0 {
            ""
        } else if needed == 1.0 {
            " run"
        } else {
            " runs"
        };
        // The runs go as the square of the error.
        match 2.0 * goal.errors(d).doubt(goal.percent) {
            doubt if doubt > ROUGH && doubt * needed > 1.0 => {
                format!(
                    "{name} needs about {}{unit} (give or take {})",
                    runs(needed),
                    percent(doubt)
                )
            }
            _ => format!("{name} needs {}{unit}", runs(needed)),
        }
    };
    let clauses: Vec<String> = needs.into_iter().enumerate().map(clause).collect();
    let Goal { quantity, relative, percent: sure, .. } = goal;
    let error = match (relative, &quantity.unit) {
        (true, _) => number(100.0 * goal.error) + "%",
        (_, Some(unit)) => format!("{} {unit}", number(goal.error)),
        _ => number(goal.error),
    };
    [
        list(&clauses) + ".",
        format!(
            "That is for {} to have a {} of at most {error}, with prior probability {sure}%.",
            quantity.name,
            measure(*relative)
        ),
    ]
}

/// What a search for a design of `size` runs has found.
pub fn economy(economy: &Economy, size: f64) -> String {
    match economy {
        Economy::Found { needed, .. } if *needed < size => format!(
            "This design of {} runs meets the goal. In the same proportions, {} runs would be enough.",
            runs(size),
            runs(*needed)
        ),
        Economy::Found { .. } => format!("This design of {} runs just meets the goal.", runs(size)),
        Economy::Short => format!(
            "The search found no design of {} runs that meets the goal within the limits set under Find best design. Keep your own, or relax those limits.",
            runs(size)
        ),
        Economy::Refused(fault) => format!("The search cannot start: {}.", fault.cause),
    }
}

/// The median, and the range over the prior. `errors` has the absolute and the relative ones.
pub fn cell(errors: &[Percentiles; 2], runs: f64, relative: bool) -> [String; 2] {
    let own = &errors[usize::from(relative)];
    let [low, median, high] = [5, 50, 95].map(|percent| size(own.at(percent, runs), relative));
    match () {
        _ if errors[0].0.is_empty() => ["∞".into(), "cannot be estimated".into()],
        _ if own.0.len() < errors[0].0.len().min(95) => ["–".into(), "has no meaning at 0".into()],
        _ if own.doubt(50) > ROUGH / 2.0 => [format!("about {median}"), format!("{low} to {high}")],
        _ => [median, format!("{low} to {high}")],
    }
}

/// A heading, then a row for each quantity and design.
pub fn rows(goal: &Goal, precision: &Precision) -> Vec<Vec<String>> {
    let heading =
        ["Quantity", "Design", "Runs", "SE, median", "Range", "Relative SE, median", "Range"];
    let mut rows = vec![heading.map(String::from).to_vec()];
    for quantity in &precision.quantities {
        for (d, design) in goal.scenario.designs.iter().enumerate() {
            let cells =
                [false, true].map(|relative| cell(&quantity.errors[d], goal.size(d), relative));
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
