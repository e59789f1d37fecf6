//! The files that can be taken away, read back as their users would read them.

use priorwise::analysis::evaluate;
use priorwise::export::{Kind, Request, export};
use priorwise::import::{Imported, Purpose, read};
use priorwise::scenario::edit::{Noise, Slot};
use priorwise::scenario::{Method, Scenario};

fn example(name: &str) -> Scenario {
    let path = format!("{}/public/examples/{name}.json", env!("CARGO_MANIFEST_DIR"));
    Scenario::from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

const EXAMPLES: [&str; 7] =
    ["uniform", "two-point", "matrix", "decay", "logistic", "sampling-times", "doses"];

fn attempt(scenario: &Scenario, kind: Kind) -> Result<String, String> {
    let link = Some("https://example.org/#s=abc&\"><i>".into());
    let request =
        Request { kind, scenario: scenario.clone(), effort: 0, wish: Default::default(), link };
    export(&request).map_err(|faults| faults[0].to_string())
}

/// The heading, then the rows.
fn table(scenario: &Scenario, kind: Kind) -> Vec<Vec<String>> {
    let text = attempt(scenario, kind).unwrap();
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

fn column(table: &[Vec<String>], title: &str) -> Vec<f64> {
    let index = table[0]
        .iter()
        .position(|it| it == title)
        .unwrap_or_else(|| panic!("{title} in {:?}", table[0]));
    table[1..].iter().map(|row| row[index].parse().unwrap()).collect()
}

fn with_runs() -> Scenario {
    let mut scenario = example("decay");
    scenario.designs[0].runs = Some([3.0, 0.0, 10.0, 7.0].map(Into::into).into());
    scenario
}

#[test]
fn the_weighted_nodes_give_the_scores() {
    let sampled = [Method::Sobol, Method::MonteCarlo].map(|method| {
        let mut scenario = example("logistic");
        (scenario.integration.method, scenario.integration.nodes) = (method, Some(5000.0.into()));
        scenario
    });
    for scenario in EXAMPLES.map(example).into_iter().chain(sampled) {
        let (nodes, (comparison, _)) =
            (table(&scenario, Kind::Nodes), evaluate(scenario.clone(), 0).unwrap());
        let weights = column(&nodes, "weight");
        assert!((weights.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        for design in comparison.designs {
            let utilities = column(&nodes, &format!("utility of {}", design.name));
            let average: f64 = weights.iter().zip(utilities).map(|(w, u)| w * u).sum();
            assert!(
                (average - design.expected_utility.value().unwrap()).abs() < 1e-6,
                "{:?}",
                scenario.title
            );
        }
    }
}

#[test]
fn scores_curves_and_nodes_match_the_closed_form() {
    let scenario = example("uniform");
    let scores = table(&scenario, Kind::Scores);
    assert!((column(&scores, "expected_utility")[0] - (1.5 * 3f64.ln() - 1.0)).abs() < 1e-9);
    assert!((column(&scores, "at_expected_information")[0] - 2f64.ln()).abs() < 1e-9);
    let is_log = |x: Vec<f64>, y: Vec<f64>| {
        x.len() > 10 && x.iter().zip(y).all(|(x, y)| (x.ln() - y).abs() < 1e-9)
    };
    let nodes = table(&scenario, Kind::Nodes);
    assert!(is_log(column(&nodes, "θ"), column(&nodes, "utility of A")));
    let mut curves = table(&scenario, Kind::Curves);
    curves.retain(|row| row[3] != "B");
    assert!(is_log(column(&curves, "value"), column(&curves, "utility")));
}

#[test]
fn a_curve_on_a_log_axis_has_the_density_of_the_parameter() {
    let mut scenario = example("uniform");
    scenario.parameters[0].prior =
        serde_json::from_str(r#"{"kind": "log_uniform", "min": 1, "max": 1000}"#).unwrap();
    let curves = table(&scenario, Kind::Curves);
    let (x, density) = (column(&curves, "value")[9], column(&curves, "prior")[9]);
    assert!((density * x * 1000f64.ln() - 1.0).abs() < 1e-9);
}

#[test]
fn a_run_sheet_is_the_design_in_an_order_that_the_seed_fixes() {
    let mut scenario = with_runs();
    let sheet = table(&scenario, Kind::RunSheet(0));
    assert_eq!(column(&sheet, "run"), (1..=20).map(f64::from).collect::<Vec<_>>());
    let mut times = column(&sheet, &sheet[0][1]);
    assert!(!times.is_sorted());
    times.sort_by(f64::total_cmp);
    assert_eq!(times, [vec![0.0; 3], vec![2.0; 10], vec![4.0; 7]].concat());
    assert_eq!(table(&scenario, Kind::RunSheet(0)), sheet);
    Slot::Seed.write(&mut scenario, "2");
    assert_ne!(table(&scenario, Kind::RunSheet(0)), sheet);
}

#[test]
fn a_run_sheet_refuses_weights_and_enormous_designs() {
    let mut scenario = with_runs();
    scenario.designs[0].runs.as_mut().unwrap()[0] = 1e12.into();
    assert!(attempt(&scenario, Kind::RunSheet(0)).unwrap_err().contains("1,000,000 runs"));
    scenario.designs[0].weights = scenario.designs[0].runs.take();
    assert!(attempt(&scenario, Kind::RunSheet(0)).unwrap_err().contains("whole runs"));
}

#[test]
fn a_design_and_its_run_sheet_can_be_imported_again() {
    let scenario = with_runs();
    let score = |scenario: &Scenario| evaluate(scenario.clone(), 0).unwrap().0.designs[0].clone();
    for kind in [Kind::Design(0), Kind::RunSheet(0)] {
        let reading = read(
            attempt(&scenario, kind).unwrap().as_bytes(),
            "a.csv",
            &scenario,
            Purpose::Designs,
            None,
        );
        let Ok(Imported::Designs(designs)) = reading.result else { panic!("{reading:?}") };
        let (before, after) = (score(&scenario), score(&Scenario { designs, ..scenario.clone() }));
        assert_eq!(after.runs, Some(20));
        assert!(
            (before.expected_utility.value().unwrap() - after.expected_utility.value().unwrap())
                .abs()
                < 1e-6
        );
    }
}

fn with_names(name: &str) -> Scenario {
    let mut scenario = with_runs();
    scenario.add_target();
    let slots = [
        Slot::Title,
        Slot::Notes,
        Slot::DesignName(0),
        Slot::ParameterLabel(1),
        Slot::ParameterUnit(1),
    ];
    for slot in slots.into_iter().chain([
        Slot::FactorLabel(0),
        Slot::FactorUnit(0),
        Slot::TargetLabel(0),
        Slot::TargetUnit(0),
    ]) {
        slot.write(&mut scenario, name);
    }
    Slot::Noise(Noise::Sd).write(&mut scenario, "0.1");
    scenario
}

#[test]
fn no_name_becomes_a_spreadsheet_formula() {
    for name in ["=1+x", "+x", "-x", "@x", " =x", "\t=x", "a;=x", "a\r=x", "a\",=x"] {
        for kind in [Kind::Design(0), Kind::RunSheet(0), Kind::Scores, Kind::Curves, Kind::Nodes] {
            for cell in table(&with_names(name), kind)
                .into_iter()
                .flatten()
                .filter(|cell| cell.contains('x'))
            {
                let starts_formula =
                    |part: &str| part.trim_start().starts_with(['=', '+', '-', '@']);
                assert!(!cell.split([';', '\r']).any(starts_formula), "{kind:?}: {cell:?}");
            }
        }
    }
}

#[test]
fn no_name_becomes_markup() {
    let report = attempt(&with_names("<i>\"' onx=&amp;"), Kind::Report).unwrap();
    assert!(!report.contains("<i>") && !report.contains("\"' onx"));
    assert!(report.contains("<h1>&lt;i&gt;&quot;' onx=&amp;amp;</h1>"));
}

#[test]
fn a_report_has_every_part_and_no_sample_size_without_an_sd() {
    for name in EXAMPLES {
        let report = attempt(&example(name), Kind::Report).unwrap();
        for part in
            ["Methods", "Designs", "Scores", "Model and criterion", "Prior", "Checks", "Link"]
        {
            assert!(report.contains(&format!("<h2>{part}</h2>")), "{name}: {part}");
        }
        assert!(report.contains("<svg") && !report.contains("src="), "{name}");
    }
    let report = attempt(&example("uniform"), Kind::Report).unwrap();
    assert!(report.contains("θ, uniform (min 1, max 3)") && report.contains(">0.6479</td>"));
    let report = attempt(&with_runs(), Kind::Report).unwrap();
    assert!(report.contains("need the residual SD") && !report.contains("with prior probability"));
    assert!(
        attempt(&with_names("mine"), Kind::Report).unwrap().contains("with prior probability 80%")
    );
}
