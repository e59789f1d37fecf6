//! Files and links as people have saved them, which every later release must open.
//!
//! `tests/saved` has a folder for each version of the format. Add to it, but never edit it. No
//! score there came from Priorwise: each names its `source`.

use std::{collections::BTreeSet, fs, path::PathBuf, process::Command};

use priorwise::scenario::{Scenario, link};
use serde_json::Value;

/// Each file, with its link and scores.
fn saved() -> Vec<(PathBuf, Value)> {
    let mut all = Vec::new();
    for folder in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved")).unwrap() {
        let folder = folder.unwrap().path();
        let scores = read(&folder.join("scores.json"));
        for file in fs::read_dir(folder.join("files")).unwrap() {
            let file = file.unwrap().path();
            let record = scores[file.file_stem().unwrap().to_str().unwrap()].clone();
            all.push((file, record));
        }
    }
    all
}

fn read(path: &std::path::Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn run(command: &str, scenario: &str) -> Value {
    let mut program = Command::new(env!("CARGO_BIN_EXE_priorwise"));
    let output = program.args([command, scenario, "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn each_link_holds_its_file() {
    for (file, record) in saved() {
        let scenario = Scenario::from_bytes(&fs::read(&file).unwrap()).unwrap();
        assert_eq!(link::decode(record["link"].as_str().unwrap()), Ok(scenario), "{file:?}");
    }
}

#[test]
fn each_file_has_its_scores() {
    for (file, record) in saved() {
        let check = |score: &Value, want: &Value| match want.as_f64() {
            Some(want) => {
                let miss = (score["value"].as_f64().unwrap_or(f64::NAN) - want).abs();
                let allowed = record["tolerance"].as_f64().unwrap() * want.abs().max(1.0);
                assert!(miss <= allowed, "{file:?}: {score}, wanted {want}");
            }
            None => assert_eq!(score["status"], *want, "{file:?}"),
        };
        if let Some(want) = record.get("optimum") {
            check(&run("optimize", file.to_str().unwrap())["expected_utility"], want);
            continue;
        }
        let answer = run("evaluate", file.to_str().unwrap());
        for (name, scores) in record["designs"].as_object().unwrap() {
            let mut designs = answer["designs"].as_array().unwrap().iter();
            let design = designs.find(|design| design["name"] == *name).unwrap();
            scores.as_object().unwrap().iter().for_each(|(key, want)| check(&design[key], want));
        }
    }
}

/// Calls `visit` with every key and its value, at any depth.
fn walk(value: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    value.as_array().into_iter().flatten().for_each(|item| walk(item, visit));
    for (key, inner) in value.as_object().into_iter().flatten() {
        visit(key, inner);
        walk(inner, visit);
    }
}

#[test]
fn the_files_use_every_key_and_keyword_of_the_format() {
    let mut unused = BTreeSet::new();
    walk(&serde_json::from_str(&Scenario::schema()).unwrap(), &mut |key, value| match key {
        "properties" => unused.extend(value.as_object().unwrap().keys().cloned()),
        "const" => unused.extend(value.as_str().map(String::from)),
        "enum" => unused.extend(serde_json::from_value::<Vec<String>>(value.clone()).unwrap()),
        _ => {}
    });
    assert!(unused.contains("min_spacing") && unused.contains("cloglog"));
    for (file, _) in saved() {
        walk(&read(&file), &mut |key, value| {
            unused.retain(|word| word != key && value != word);
        });
    }
    assert_eq!(unused, BTreeSet::new());
}
