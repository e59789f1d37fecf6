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
