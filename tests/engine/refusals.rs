//! Bad input names its place and cause, and every limit names itself.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use priorwise::{
    problem::Problem,
    scenario::{Scenario, link},
};
use serde_json::{Value, json};

use crate::scenarios::*;

fn refusal(scenario: &Value) -> Option<String> {
    let problem = Scenario::from_json(&scenario.to_string())
        .map_err(|fault| vec![fault])
        .and_then(|s| Problem::new(&s));
    problem.err().map(|faults| faults.iter().map(|fault| format!("{fault}\n")).collect())
}

fn doses() -> Value {
    regression(
        "b*(x - a)",
        "binomial logit",
        &[&[-1.0, 1.0], &[0.0, 2.0]],
        &[("a", uniform(0.0, 1.0)), ("b", normal(5.0, 1.0))],
    )
}

#[test]
fn faults_name_their_place_and_cause() {
    for (pointer, value, message) in [
        ("/parameters/0/prior/max", json!(0), "parameters[0].prior.max: max must be above min (0)"),
        ("/parameters/0/prior/max", json!("one"), "parameters[0].prior.max: “one” is not a number"),
        ("/parameters/1/prior/sd", json!(-1), "parameters[1].prior.sd: sd must be above zero"),
        ("/parameters/1/prior/min", json!(1e3), "parameters[1].prior: min and max cut away all"),
        ("/parameters/1/prior/variance", json!(1), "parameters[1].prior: unknown field `variance`"),
        (
            "/parameters/1/prior",
            discrete(&[1.0], &[0.0]),
            "parameters[1].prior.weights: at least one weight",
        ),
        (
            "/parameters/1/prior",
            json!({"kind": "joint"}),
            "parameters[1].prior: joint_prior must list",
        ),
        ("/parameters/1/name", json!("x"), "model.factors[0].name: the name “x” is used twice"),
        ("/model/formula", json!("B*(x - a)"), "model.formula: unknown name “B”; did you mean b?"),
        ("/model/link", json!(null), "model.link: only the normal family may omit"),
        ("/model/sd", json!("2"), "model.sd: only the normal family has an sd"),
        ("/model/family", json!("gamma"), "model.shape: the gamma family needs a shape"),
        ("/model/loss", json!(true), "model: unknown field `loss`"),
        ("/designs/1/name", json!("A"), "designs[1].name: two designs are named “A”"),
        (
            "/designs/1/points/1",
            json!([1, 2]),
            "designs[1].points[1]: give one value a factor: 1, not 2",
        ),
        ("/designs/1/runs", json!([1, 2.5]), "designs[1].runs[1]: must be a whole number"),
        ("/designs/1/runs", json!([0, 0]), "designs[1].runs: a design needs at least one run"),
        (
            "/designs/1/utility",
            json!("a"),
            "designs[1].utility: utility belongs to a model of kind “utility”",
        ),
        (
            "/criterion",
            json!({"targets": [{"formula": "x"}]}),
            "criterion.targets[0].formula: unknown name “x”",
        ),
        (
            "/correlations",
            json!([{"between": ["a", "a"], "rho": 0}]),
            "correlations[0].between: a correlation is between two",
        ),
        (
            "/integration",
            json!({"nodes": 0}),
            "integration.nodes: must be a whole number, 2 or more",
        ),
    ] {
        let got = refusal(&doses().with(pointer, value)).unwrap_or_default();
        assert!(got.contains(message), "{got:?} lacks {message:?}");
    }
}

#[test]
fn faults_that_involve_two_places() {
    let three: Vec<_> = ["a", "b", "c"].map(|name| (name, normal(0.0, 1.0))).into();
    let pairs = [["a", "b"], ["b", "c"], ["a", "c"]]
        .map(|between| json!({"between": between, "rho": -0.6}));
    let scalar = || information(&["a", "b"], &three);
    let tabled = json!({"name": "A", "information_table": [[[1]], [[2]]]});
    for (scenario, message) in [
        (
            doses().with("/scale", json!("total")).with("/designs/0/weights", json!([1, 1])),
            "needs whole runs",
        ),
        (scalar().with("/correlations", json!(pairs)), "not positive definite"),
        (scalar().with("/designs/1/information", json!([[1, 0], [0, 1]])), "share one order"),
        (scalar().with("/designs/0/information", json!([[9, "a*b"], ["a + b", 9]])), "symmetric"),
        (
            scalar().with("/criterion", json!({"targets": [{"formula": "a"}]})),
            "a row for each estimated",
        ),
        (scalar().with("/designs/0", tabled), "exactly one discrete or joint prior"),
    ] {
        assert!(refusal(&scenario).unwrap_or_default().contains(message), "{message}");
    }
    let reordered = json!([{"name": "A", "information": [[9, "a*(b + 1)"], ["a + b*a", 9]]}]);
    assert_eq!(refusal(&scalar().with("/designs", reordered)), None);
}

#[test]
fn separate_faults_are_all_reported() {
    let scenario = doses()
        .with("/parameters/0/prior/min", json!(""))
        .with("/designs/1/points/0/0", json!("-"));
    assert_eq!(refusal(&scenario.with("/model/formula", json!("b*("))).unwrap().lines().count(), 3);
}

#[test]
fn each_limit_admits_its_size_and_names_itself_past_it() {
    let many =
        |count: usize, item: &dyn Fn(usize) -> Value| Value::Array((0..count).map(item).collect());
    let simple = || utility(&["1"], &[]);
    type OfSize<'a> = &'a dyn Fn(usize) -> Value;
    let sized: [(usize, &str, OfSize); 8] = [
        (20, "20 parameters", &|n| {
            simple().with(
                "/parameters",
                many(n, &|i| json!({"name": format!("p{i}"), "prior": fixed(1.0)})),
            )
        }),
        (20, "20 designs", &|n| {
            simple().with("/designs", many(n, &|i| json!({"name": i.to_string(), "utility": "1"})))
        }),
        (10, "10 factors", &|n| {
            let factors = many(n, &|i| json!({"name": format!("x{i}"), "min": 0, "max": 1}));
            doses()
                .with("/model/factors", factors)
                .with("/model/formula", json!("a"))
                .with("/designs", json!([]))
        }),
        (10_000, "10,000 points", &|n| doses().with("/designs/0/points", many(n, &|i| json!([i])))),
        (100_000, "100,000 joint-prior rows", &|n| {
            let table = json!({"parameters": ["a"], "rows": many(n, &|i| json!([i]))});
            doses()
                .with("/parameters/0/prior", json!({"kind": "joint"}))
                .with("/joint_prior", table)
        }),
        (10_000_000, "10,000,000 nodes", &|n| doses().with("/integration", json!({"nodes": n}))),
        (10_000, "10,000 characters", &|n| {
            doses().with("/model/formula", json!(format!("{:n$}", "a*b+x-".repeat(1600) + "a")))
        }),
        (200, "200 levels", &|n| {
            doses().with("/model/formula", json!(format!("{}a{}", "sin(".repeat(n), ")".repeat(n))))
        }),
    ];
    for (most, name, scenario) in sized {
        assert_eq!(refusal(&scenario(most)), None, "{name}");
        assert!(refusal(&scenario(most + 1)).unwrap().contains(name), "{name}");
    }
}

#[test]
fn files_and_inflated_links_stop_at_twenty_megabytes() {
    let padded = doses().to_string() + &" ".repeat(20_000_000);
    assert!(Scenario::from_bytes(&padded.as_bytes()[..20_000_000]).is_ok());
    assert!(Scenario::from_bytes(padded.as_bytes()).unwrap_err().cause.contains("20 MB"));
    let packed =
        URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(padded.as_bytes(), 1));
    assert!(link::decode(&format!("#s={packed}")).unwrap_err().cause.contains("20 MB"));
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let clean = read(&doses().with("/title", json!("θ")));
    let text = clean.to_pretty_json().replace('\n', "\r\n").replacen(": 1,", ": 1.0,", 1);
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(Scenario::from_bytes(&bytes).as_ref(), Ok(&clean));
    }
}
