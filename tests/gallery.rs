//! Every entry of the gallery scores, passes its checks, and can be improved.

use std::{collections::BTreeSet, fs, path::Path};

use priorwise::{
    analysis,
    scenario::Scenario,
    search::{Answer, Job, Question, Request},
};
use rayon::prelude::*;
use serde_json::{Value, json};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/public/gallery");

fn json(file: &str) -> Value {
    serde_json::from_slice(&fs::read(Path::new(FOLDER).join(file)).unwrap()).unwrap()
}

fn index(key: &str) -> Vec<String> {
    let text = |entry: &Value| entry[key].as_str().unwrap().to_string();
    json("index.json").as_array().unwrap().iter().map(text).collect()
}

fn for_each_entry(test: impl Fn(&str, Value) + Sync) {
    index("file").par_iter().for_each(|file| test(file, json(file)));
}

fn scenario(entry: &Value) -> Scenario {
    Scenario::from_json(&entry.to_string()).unwrap()
}

fn list(value: &mut Value) -> &mut Vec<Value> {
    value.as_array_mut().unwrap()
}

/// The expected utility of the one design, which must pass every check.
fn score(file: &str, entry: &Value) -> f64 {
    let (comparison, checks) = analysis::evaluate(scenario(entry), 0).unwrap();
    let remarks = [
        checks.support.summary,
        checks.accuracy.summary,
        checks.spread.summary,
        checks.comparability.summary,
    ];
    for remark in remarks.iter().chain(&checks.jensen) {
        assert!(!remark.warning, "{file}: {}", remark.sentence);
    }
    let design = &comparison.designs[0];
    assert!(checks.jensen.is_some(), "{file}: {:?}", design.at_expected_information);
    design.expected_utility.value().unwrap()
}

#[test]
fn the_index_lists_every_file_once_and_keeps_groups_together() {
    let files = fs::read_dir(FOLDER).unwrap().map(|it| it.unwrap().file_name().into_string());
    let mut files: Vec<_> = files.map(Result::unwrap).filter(|it| it != "index.json").collect();
    let (mut listed, mut groups) = (index("file"), index("group"));
    files.sort();
    listed.sort();
    assert_eq!(listed, files);
    groups.dedup();
    assert_eq!(groups.len(), BTreeSet::from_iter(&groups).len());
}

#[test]
fn entries_are_labelled_and_leave_the_sd_to_the_user() {
    for_each_entry(|file, mut entry| {
        assert!(entry["title"].is_string() && entry["notes"].is_string(), "{file}");
        assert!(entry["model"]["sd"].is_null(), "{file}");
        for place in ["/parameters", "/model/factors", "/criterion/targets"] {
            let items = list(entry.pointer_mut(place).unwrap());
            assert!(items.iter().all(|item| item["label"].is_string()), "{file}: {place}");
        }
        // With as many targets as parameters, a design that scores can estimate them all.
        let estimated = list(&mut entry["parameters"]).iter().filter(|it| it["known"] != true);
        assert_eq!(estimated.count(), list(&mut entry["criterion"]["targets"]).len(), "{file}");
        let runs: u64 = list(&mut entry["designs"][0]["runs"]).iter().flat_map(Value::as_u64).sum();
        assert_eq!(entry["search"]["runs"], runs, "{file}");
    });
}

#[test]
fn one_more_run_at_zero_loses_no_information() {
    for_each_entry(|file, mut entry| {
        entry["scale"] = json!("total");
        let before = score(file, &entry);
        let mut control = entry["designs"][0]["points"][1].clone();
        control[0] = json!(0);
        list(&mut entry["designs"][0]["points"]).push(control);
        list(&mut entry["designs"][0]["runs"]).push(json!(1));
        assert!(score(file, &entry) > before - 1e-4, "{file}");
    });
}

/// Multiplying doses by c divides det I by c² for each target that is a dose.
#[test]
fn doses_may_be_of_any_magnitude() {
    for_each_entry(|file, mut original| {
        let unit = original["model"]["factors"][0]["unit"].clone();
        if original["parameters"][0]["unit"] != unit {
            return assert_eq!(original["model"]["factors"][0]["name"], "t");
        }
        let targets = list(&mut original["criterion"]["targets"]);
        let doses = targets.iter().filter(|target| target["unit"] == unit).count() as f64;
        let before = score(file, &original);
        for c in [1e-9f64, 1e5] {
            let mut entry = original.clone();
            let scale = |value: &mut Value| *value = json!(value.as_f64().unwrap() * c);
            scale(&mut entry["model"]["factors"][0]["max"]);
            list(&mut entry["designs"][0]["points"]).iter_mut().for_each(|it| scale(&mut it[0]));
            let log_mean = &mut entry["parameters"][0]["prior"]["log_mean"];
            *log_mean = json!(log_mean.as_f64().unwrap() + c.ln());
            let expected = before - 2.0 * doses * c.ln();
            assert!((score(file, &entry) - expected).abs() < 1e-3, "{file} at {c}");
        }
    });
}

#[test]
fn the_search_beats_the_customary_design_with_a_good_certificate() {
    for_each_entry(|file, mut entry| {
        let customary = score(file, &entry);
        let question = Question::Optimum { plot: false };
        let request = Request { id: 0, scenario: scenario(&entry), effort: 0, question };
        let Answer::Optimum(optimum) = Job::new(request).finish(|_| {}) else { panic!("{file}") };
        assert!(optimum.efficiency_bound > 0.95, "{file}: {}", optimum.efficiency_bound);
        entry["designs"] = json!([optimum.found.design]);
        assert!(score(file, &entry) > customary + 0.2, "{file}");
    });
}
