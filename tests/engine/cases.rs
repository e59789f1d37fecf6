//! The reference cases in `tests/cases`, whose answers come from closed forms or other software.

use std::{
    fs,
    path::{Path, PathBuf},
};

use priorwise::{analysis, scenario::Scenario};
use serde_json::{Value, json};

use crate::scenarios::With;

fn evaluate(scenario: &Value) -> Result<Value, String> {
    let scenario = Scenario::from_json(&scenario.to_string()).map_err(|fault| fault.to_string())?;
    let (comparison, _) =
        analysis::evaluate(scenario, 0).map_err(|faults| faults[0].to_string())?;
    Ok(json!(comparison))
}

fn score_agrees(got: &Value, want: &Value, tolerance: f64) -> bool {
    let number = |key: &str| got[key].as_f64().unwrap_or(f64::NAN);
    match want {
        Value::String(_) => got["status"] == *want,
        Value::Object(_) => {
            let mass = want["prior_mass"].as_f64().unwrap();
            got["status"] == want["status"] && (number("prior_mass") / mass - 1.0).abs() < 0.1
        }
        _ => {
            let want = want.as_f64().unwrap();
            let (miss, allowed) = ((number("value") - want).abs(), tolerance * want.abs().max(1.0));
            // The references are printed to twelve digits.
            miss <= allowed && miss <= number("error") + allowed / 20.0
        }
    }
}

/// What differs from the case's expectations.
fn disagreements(case: &Value, scenario: &Value) -> Vec<String> {
    let (expect, tolerance) = (&case["expect"], case["tolerance"].as_f64().unwrap_or(1e-6));
    let got = match (evaluate(scenario), expect["refused"].as_str()) {
        (Ok(got), None) => got,
        (Err(message), Some(words))
            if words.split('|').any(|word| message.to_lowercase().contains(word)) =>
        {
            return Vec::new();
        }
        (outcome, wanted) => return vec![format!("{outcome:?}, wanted the refusal {wanted:?}")],
    };
    let mut found = Vec::new();
    for (name, scores) in expect["designs"].as_object().into_iter().flatten() {
        let design =
            got["designs"].as_array().unwrap().iter().find(|d| d["name"] == *name).unwrap();
        for (key, want) in scores.as_object().unwrap() {
            let is_vague =
                design[key]["error"].as_f64() > expect["largest_error"].as_f64().or(Some(f64::MAX));
            if is_vague || !score_agrees(&design[key], want, tolerance) {
                found.push(format!("{name} {key}: {}, wanted {want}", design[key]));
            }
        }
    }
    for key in ["verdict", "best", "reversals"] {
        let Some(want) = expect.get(key) else { continue };
        let is_listed =
            key == "verdict" && want.as_array().is_some_and(|options| options.contains(&got[key]));
        if got[key] != *want && !is_listed {
            found.push(format!("{key}: {}, wanted {want}", got[key]));
        }
    }
    found
}

fn check(folder: &str, count: usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(folder);
    let paths: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let read =
        |path: PathBuf| (serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap(), path);
    let mut cases: Vec<(Value, _)> = paths.into_iter().map(read).collect();
    // The search's tests run the others.
    cases.retain(|(case, _)| case["expect"].get("optimum").is_none());
    assert_eq!(cases.len(), count);
    for (case, path) in cases {
        let Some(seeds) = case["seeds"].as_array() else {
            assert_eq!(disagreements(&case, &case["scenario"]), [""; 0], "{}", path.display());
            continue;
        };
        // A 99% bound may miss on one seed, but not on two.
        let seeded = seeds
            .iter()
            .map(|seed| case["scenario"].clone().with("/integration/seed", seed.clone()));
        let misses = seeded.filter(|scenario| !disagreements(&case, scenario).is_empty()).count();
        assert!(misses <= 1, "{}", path.display());
    }
}

#[test]
fn core() {
    check("core", 15);
}

#[test]
fn trust() {
    check("trust", 34);
}

#[test]
fn ordinary() {
    check("ordinary", 7);
}
