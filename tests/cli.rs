//! The command line, run as a process.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use serde_json::Value;

const SCENARIO: &str = r#"{
    "version": 1,
    "model": {"kind": "information"},
    "parameters": [{"name": "θ", "prior": {"kind": "uniform", "min": 1, "max": 3}}],
    "designs": [{"name": "A", "information": [["θ"]]}, {"name": "B", "information": [[1.95]]}]
}"#;

/// The exit code, standard output and standard error.
fn run(arguments: &[&str], input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_priorwise"));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_table_leads_with_the_verdict() {
    let (code, table, _) = run(&["evaluate", "-"], SCENARIO);
    assert_eq!(code, 0);
    assert!(
        table.starts_with(
            "B is the better design: expected utility 0.6678 against 0.6479.\nReversal"
        )
    );
    assert!(table.contains("0.6931 *") && table.contains("Spread"));
}

#[test]
fn a_link_a_file_and_a_pipe_give_one_answer() {
    let (_, link, _) = run(&["link", "-", "--base", "https://example.org/app/#old"], SCENARIO);
    assert!(link.starts_with("https://example.org/app/#s="));
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("scenario.json");
    std::fs::write(&file, SCENARIO).unwrap();
    let answers = [("-", SCENARIO), ("-", &link), (link.trim(), ""), (file.to_str().unwrap(), "")]
        .map(|(argument, input)| run(&["evaluate", argument, "--json"], input).1);
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    let answer: Value = serde_json::from_str(&answers[0]).unwrap();
    assert_eq!((&answer["verdict"], &answer["best"]), (&"clear".into(), &"B".into()));
    assert_eq!(answer["reversals"].to_string(), r#"[["B","A"]]"#);
}

#[test]
fn a_singular_design_is_an_answer() {
    let (code, output, _) = run(&["evaluate", "-", "--json"], &SCENARIO.replace("1.95", "0"));
    assert_eq!(code, 0);
    assert!(output.contains(r#""expected_utility":{"status":"singular","prior_mass":1.0}"#));
}

#[test]
fn invalid_input_exits_with_two_and_names_the_cause() {
    for (arguments, input, words) in [
        (["evaluate", "no-such-file.json"], "", "cannot read no-such-file.json"),
        (["evaluate", "https://example.org/#s=q1YqSy0qzszP"], "", "cut off or damaged"),
        (["evaluate", "-"], &SCENARIO[..40], "not valid JSON"),
        (["link", "-"], &SCENARIO.replace("\"max\": 3", "\"max\": 0"), "parameters[0].prior.max"),
    ] {
        let (code, output, message) = run(&arguments, input);
        assert_eq!((code, output.as_str()), (2, ""));
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn names_cannot_steer_the_terminal() {
    let (_, table, _) = run(&["evaluate", "-"], &SCENARIO.replace("\"B\"", r#""B\u001b[2J""#));
    assert!(table.contains("[2J") && !table.contains('\u{1b}'));
}

/// A straight line, for which log det M is the log of the variance of x.
const LINE: &str = r#"{
    "version": 1,
    "model": {
        "kind": "regression", "formula": "a + b*x", "family": "normal",
        "factors": [{"name": "x", "min": 0, "max": 4}]
    },
    "parameters": [
        {"name": "a", "prior": {"kind": "fixed", "value": 1}},
        {"name": "b", "prior": {"kind": "fixed", "value": 1}}
    ]
}"#;

fn with_table(name: &str, table: &str, scenario: &str) -> (i32, String, String) {
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&file, table).unwrap();
    run(&["evaluate", "-", "--json", "--designs", file.to_str().unwrap()], scenario)
}

#[test]
fn a_table_replaces_the_designs_and_its_notes_go_to_standard_error() {
    let own = LINE.replace("\"version\": 1", r#""version": 1, "designs": [{"name": "own"}]"#);
    for scenario in [LINE, &own] {
        let (code, output, notes) =
            with_table("ends.csv", "X;N;cage\n0,5;3;a\n3,5;3;b\n", scenario);
        let designs = &serde_json::from_str::<Value>(&output).unwrap()["designs"];
        assert_eq!((code, designs.as_array().unwrap().len()), (0, 1));
        assert_eq!((&designs[0]["name"], &designs[0]["runs"]), (&"ends".into(), &6.into()));
        let value = designs[0]["expected_utility"]["value"].as_f64().unwrap();
        assert!((value - 2.25f64.ln()).abs() < 1e-12);
        assert!(notes.contains("ends.csv: Left out column “cage”."), "{notes}");
    }
}

#[test]
fn a_bad_table_exits_with_two_and_names_the_cell() {
    for ((code, output, message), words) in [
        (with_table("bad.csv", "x,n\n0,3\nhigh,3\n", LINE), "bad.csv: row 3, column 1 (x): “high”"),
        (with_table("counts.csv", "x,animals\n0,3\n4,3\n", LINE), "may be the runs"),
        (with_table("any.csv", "x\n0\n", SCENARIO), "needs a regression model"),
        (run(&["evaluate", "-", "--designs", "none.csv"], LINE), "cannot read none.csv"),
        (run(&["evaluate", "-", "--designs", "-"], ""), "not both"),
    ] {
        assert_eq!((code, output.as_str()), (2, ""));
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn the_schema_describes_a_scenario() {
    let (code, output, _) = run(&["schema"], "");
    let schema: Value = serde_json::from_str(&output).unwrap();
    assert!(code == 0 && schema["properties"]["parameters"].is_object());
}

const TWO_LINES: &str = r#"{
    "version": 1,
    "model": {"kind": "regression", "formula": "a + b*x", "family": "normal", "sd": 3,
              "factors": [{"name": "x", "min": 0, "max": 2}]},
    "parameters": [{"name": "a", "prior": {"kind": "fixed", "value": 4}},
                   {"name": "b", "prior": {"kind": "uniform", "min": 1, "max": 3}}],
    "designs": [{"name": "Ends", "points": [[0], [2]], "runs": [6, 6]},
                {"name": "Near", "points": [[0], [1]], "runs": [2, 2]}]
}"#;

#[test]
fn precision_gives_sample_sizes_only_with_an_sd() {
    // From one run, the slope's standard errors are 3 and 6.
    let (code, table, _) = run(&["precision", "-", "--of", "b", "--se", "0.3"], TWO_LINES);
    assert!(code == 0 && table.starts_with("Ends needs 100 runs and Near needs 400."), "{table}");
    for (options, input, cause) in [
        (["--of", "b"], &*TWO_LINES.replace(r#""sd": 3,"#, ""), "model.sd"),
        (["--of", "c"], TWO_LINES, "--of: name one of a, b"),
        (["--sure", "100"], TWO_LINES, "--sure: "),
    ] {
        let (code, _, error) = run(&[&["precision", "-"], &options[..]].concat(), input);
        assert!(code == 2 && error.contains(cause), "{error}");
    }
}

#[test]
fn export_lists_the_design_that_is_named() {
    assert_eq!(
        run(&["export", "design", "-", "--design", "Near"], TWO_LINES).1,
        "design,x,runs\nNear,0,2\nNear,1,2\n"
    );
    assert!(
        run(&["export", "run-sheet", "-"], TWO_LINES)
            .2
            .contains("--design: name one of Ends, Near")
    );
    let report = run(&["export", "report", "-", "--base", "https://example.org/"], TWO_LINES).1;
    assert!(report.contains(r#"href="https://example.org/#s="#));
}
