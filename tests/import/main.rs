//! Tables as people and their programs write them: each gives the right numbers, or says why not.

mod designs;
mod draws;
mod limits;
mod workbook;

use priorwise::{
    import::{Imported, Purpose, Reading, Role, read},
    problem::Problem,
    scenario::{Entry, JointPrior, Scale, Scenario},
};
use serde_json::{Value, json};

fn model(factors: Value) -> Scenario {
    let prior = json!({"kind": "fixed", "value": 1});
    let parameters = ["a", "K", "k", "theta1"].map(|name| json!({"name": name, "prior": prior}));
    let formula = format!("a + K*{}", factors[0]["name"].as_str().unwrap());
    let model =
        json!({"kind": "regression", "formula": formula, "family": "normal", "factors": factors});
    serde_json::from_value(json!({"version": 1, "model": model, "parameters": parameters})).unwrap()
}

fn doses() -> Scenario {
    model(json!([{"name": "dose", "min": 0, "max": 5000, "label": "Daily dose", "unit": "mg/kg"}]))
}

fn two() -> Scenario {
    model(json!([{"name": "x", "min": -9, "max": 9}, {"name": "y", "min": -9, "max": 9}]))
}

fn reading(table: impl AsRef<[u8]>, scenario: &Scenario) -> Reading {
    read(table.as_ref(), "tables/plan.csv", scenario, Purpose::Designs, None)
}

fn joined(entries: &[Entry]) -> String {
    entries.iter().map(Entry::to_string).collect::<Vec<_>>().join("/")
}

/// Such as "A: 0×2 5×3; B: 0@0.5 5@0.5", with runs after × and weights after @; or the messages.
fn summary(reading: &Reading, scenario: &Scenario) -> String {
    let designs = match &reading.result {
        Ok(Imported::Designs(designs)) => designs,
        Ok(draws) => panic!("{draws:?}"),
        Err(messages) => return format!("refused: {}", messages.join("\n")),
    };
    assert!(Problem::new(&Scenario { designs: designs.clone(), ..scenario.clone() }).is_ok());
    let designs = designs.iter().map(|design| {
        let (sign, amounts) = match (&design.runs, &design.weights) {
            (Some(runs), None) => ('×', runs),
            (None, Some(weights)) => ('@', weights),
            _ => panic!("{design:?}"),
        };
        let points = design.points.as_ref().unwrap().iter().zip(amounts);
        let points: Vec<_> = points.map(|(x, n)| format!("{}{sign}{n}", joined(x))).collect();
        format!("{}: {}", design.name, points.join(" "))
    });
    designs.collect::<Vec<_>>().join("; ")
}

/// Reports every table that is misread, not just the first.
#[track_caller]
fn assert_reads(scenario: &Scenario, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(table, expected)| {
        let found = summary(&reading(table, scenario), scenario);
        (found != *expected).then(|| format!("{table:?}\n  gave {found}\n  not  {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn assert_all_read(scenario: &Scenario, tables: &[&str], expected: &str) {
    assert_reads(scenario, &tables.iter().map(|table| (*table, expected)).collect::<Vec<_>>());
}

#[track_caller]
fn assert_refused<T: AsRef<[u8]>>(scenario: &Scenario, cases: &[(T, &str)]) {
    let wrong = cases.iter().filter_map(|(table, words)| {
        let found = summary(&reading(table, scenario), scenario);
        let is_right = found.starts_with("refused") && found.contains(words);
        (!is_right).then(|| format!("gave {found:.400}\n  not {words}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn assert_noted(reading: &Reading, words: &str) {
    assert!(reading.result.is_ok(), "{reading:?}");
    assert!(reading.notes.iter().any(|note| note.contains(words)), "{:?}", reading.notes);
}

const CLEAN: &str = "plan: 0×4 2.5×3 10×5";
