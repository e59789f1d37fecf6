//! The manual's examples run, and its links lead somewhere.

use std::{fs, path::PathBuf, process::Command};

use priorwise::{analysis::evaluate, scenario::Scenario};

fn root() -> PathBuf {
    env!("CARGO_MANIFEST_DIR").into()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain([root().join("README.md")]).filter(|it| it.extension().unwrap() == "md");
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn every_scenario_scores() {
    let pages = pages();
    let scenarios: Vec<_> = pages
        .iter()
        .flat_map(|(_, text)| blocks(text, "json\n"))
        .filter(|it| it.contains("\"version\""))
        .collect();
    assert!(!scenarios.is_empty());
    for json in scenarios {
        let (comparison, _) = evaluate(Scenario::from_json(json).unwrap(), 0).unwrap();
        assert!(comparison.ranking.best.is_some(), "{json}");
    }
}

#[test]
fn every_command_succeeds() {
    let (table, mut count) = (PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("plan.csv"), 0);
    for (_, text) in pages() {
        blocks(&text, "csv\n").for_each(|csv| fs::write(&table, csv).unwrap());
        // A synopsis has placeholders in place of a file.
        let commands = text.lines().filter_map(|line| line.strip_prefix("    priorwise "));
        for command in commands.filter(|command| !command.contains("SCENARIO")) {
            let words = command.split_whitespace().take_while(|word| !matches!(*word, ">" | "#"));
            let arguments =
                words.map(|word| if word == "plan.csv" { table.clone() } else { word.into() });
            let output = Command::new(env!("CARGO_BIN_EXE_priorwise"))
                .args(arguments)
                .current_dir(root())
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{command}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count >= 5);
}

#[test]
fn every_link_has_its_file_and_heading() {
    for (page, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        for target in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .filter(|it| !it.contains("://"))
        {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let bytes = fs::read(&path).unwrap_or_else(|_| panic!("{page:?} links to {target}"));
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace([',', ':'], "")
                    .replace(' ', "-")
            };
            let has_heading = String::from_utf8_lossy(&bytes)
                .lines()
                .any(|line| line.starts_with('#') && slug(line) == anchor);
            assert!(anchor.is_empty() || has_heading, "{page:?} links to {target}");
        }
    }
}
