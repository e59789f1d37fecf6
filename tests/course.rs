//! The course compiles, and the engine bears out what its words claim.

use std::{collections::BTreeMap, fs, io, sync::LazyLock};

use priorwise::analysis::{self, Comparison, Score, Verdict, explore};
use priorwise::course::{self, Activity, Page};
use priorwise::scenario::{CriterionKind, Scenario, edit::Slot, link};

fn file(name: &str) -> io::Result<String> {
    fs::read_to_string(format!("{}/public/lessons/{name}", env!("CARGO_MANIFEST_DIR")))
}

static COURSE: LazyLock<BTreeMap<String, Vec<Page>>> =
    LazyLock::new(|| course::compile(&file).unwrap().into_iter().collect());

fn deals(name: &str) -> impl Iterator<Item = (&'static Activity, Scenario)> {
    let activities = COURSE[name].iter().flat_map(|page| &page.activity);
    activities.map(|activity| (activity, link::decode(&activity.link).unwrap()))
}

fn scenario(name: &str) -> Scenario {
    deals(name).next().unwrap().1
}

fn scores(scenario: &Scenario) -> Comparison {
    analysis::evaluate(scenario.clone(), 0).unwrap().0
}

fn best(scenario: &Scenario) -> String {
    scores(scenario).ranking.best.unwrap_or_default()
}

fn with(mut scenario: Scenario, slot: Slot, value: &str) -> Scenario {
    slot.write(&mut scenario, value);
    scenario
}

fn answer(activity: &Activity) -> &course::Choice {
    activity.choices.iter().find(|choice| choice.is_right).unwrap()
}

#[test]
fn every_lesson_is_listed_and_every_link_leads_somewhere() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/public/lessons")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let lesson = name.strip_suffix(".md").filter(|name| *name != "glossary");
        assert!(lesson.is_none_or(|it| COURSE.contains_key(it)), "{name} is not in index.md");
    }
    for (name, pages) in &*COURSE {
        let text = serde_json::to_string(&pages[0]).unwrap();
        for link in text.split("#lesson=").skip(1) {
            assert!(COURSE.contains_key(link.split('\\').next().unwrap()), "{name}: {link:.30}");
        }
        assert!(["{{", "[[", "$", " style="].iter().all(|raw| !text.contains(raw)), "{name}");
    }
}

#[test]
fn where_the_answer_is_a_design_it_is_the_engines_winner() {
    let mut asked = 0;
    for (activity, scenario) in COURSE.keys().flat_map(|name| deals(name)) {
        if scenario.designs.iter().any(|design| design.name == answer(activity).label) {
            assert_eq!(best(&scenario), answer(activity).label, "{:?}", scenario.title);
            asked += 1;
        }
    }
    assert!(asked > 8);
}

#[test]
fn the_worked_examples_show_their_closed_forms() {
    let (ln, p) = (f64::ln, 3.0_f64.ln() / 16.0_f64.ln());
    for (name, values) in [
        ("two-point", vec![ln(4.0), ln(3.0), 1.0 - p]),
        ("matrix", vec![ln(9.0), ln(16.0), ln(25.0)]),
        ("continuous", vec![1.5 * ln(3.0) - 1.0, ln(1.95), ln(2.0)]),
    ] {
        let (activity, scenario) = deals(name).next().unwrap();
        assert!(
            values.iter().all(|it| activity.explanation.contains(&format!("{it:.4}"))),
            "{name}"
        );
        assert_eq!(scores(&scenario).reversals.is_empty(), name == "two-point");
    }
}

#[test]
fn the_first_table_is_the_log_information_of_one_measurement_of_a_decay() {
    let scenario = scenario("local");
    for (design, t) in scenario.designs.iter().zip([4.0_f64, 1.0]) {
        for (utility, k) in design.utility_table.iter().flatten().zip([0.25, 2.0]) {
            assert!((utility.number().unwrap() - (2.0 * t.ln() - 2.0 * k * t)).abs() < 0.05);
        }
    }
    assert_eq!(scores(&scenario).local.best.unwrap(), "late");
}

#[test]
fn the_lessons_claims_hold() {
    assert_eq!([best(&scenario("expected-utility")), best(&scenario("loss"))], ["A", "B"]);
    assert_eq!(scores(&scenario("jensen")).at_expected_information.verdict, Verdict::Tie);
    assert_eq!(scenario("linear").criterion.kind, CriterionKind::Trace);
    let support = scenario("support");
    assert!(matches!(scores(&support).designs[0].expected_utility, Score::Singular { .. }));
    assert_eq!(best(&with(support, Slot::Probability(0, 1), "0")), "A");
    assert_eq!(best(&scenario("spread")), "bold");
    let sizes = scores(&scenario("comparability")).sizes.unwrap();
    assert_eq!([sizes.per_run.best.unwrap(), sizes.as_planned.best.unwrap()], ["small", "large"]);
    let slow = with(scenario("comparability"), Slot::Setting(1, "max"), "0.5");
    assert_eq!(scores(&slow).sizes.unwrap().per_run.best.unwrap(), "large");
    assert_eq!(best(&with(scenario("prior"), Slot::Setting(1, "max"), "1")), "early");
    assert_eq!(scores(&scenario("sampling-times")).reversals, [["A", "B"]]);
    assert_eq!(best(&with(scenario("sampling-times"), Slot::Setting(0, "max"), "1")), "B");
}

#[test]
fn the_small_sample_has_the_order_wrong_and_more_draws_mend_it() {
    let few = scores(&scenario("accuracy"));
    assert_eq!((few.ranking.verdict, &*few.ranking.leaders[0]), (Verdict::TooClose, "A"));
    assert_eq!(best(&with(scenario("accuracy"), Slot::Nodes, "100000")), "B");
}

#[test]
fn shared_draws_pick_the_wrong_design_far_less_often() {
    let (scenario, draws) = (scenario("draws"), Some(explore::Draws { count: 30, seed: 1 }));
    let mut job = explore::Job::new(explore::Request {
        id: 0,
        scenario,
        ranges: String::new(),
        along: Vec::new(),
        draws,
    });
    let repeats =
        std::iter::repeat_with(|| job.step().findings).flatten().find_map(|it| match it {
            explore::Finding::Repeats(repeats) => Some(repeats.unwrap()),
            _ => None,
        });
    let explore::Repeats { shared, separate, .. } = repeats.unwrap();
    assert!(shared.wrong.unwrap() < 0.03 && separate.wrong.unwrap() > 0.2);
}

#[test]
fn every_deal_of_an_exercise_has_the_answer_that_it_claims() {
    for (activity, scenario) in deals("exercise-finite") {
        let edge = answer(activity).number.unwrap();
        let is_finite_from = |min: f64| {
            let scenario = with(scenario.clone(), Slot::Setting(0, "min"), &min.to_string());
            scores(&scenario).designs[0].expected_utility.value().is_some()
        };
        assert!(is_finite_from(edge + 0.01) && !is_finite_from(edge - 0.01));
    }
    assert!(
        deals("exercise-inequality").all(|it| scores(&it.1).designs[0].gap.unwrap().value > 1e-3)
    );
    assert!(deals("exercise-reversal").all(|it| scores(&it.1).reversals == [["B", "A"]]));
    for (_, scenario) in deals("exercise-close") {
        assert_eq!(scores(&scenario).ranking.verdict, Verdict::TooClose);
        assert!(!best(&with(scenario, Slot::Nodes, "1000000")).is_empty());
    }
}

#[test]
fn deals_differ_and_typed_answers_are_marked() {
    let mut links: Vec<_> = deals("exercise-average").map(|it| &it.0.link).collect();
    links.sort();
    links.dedup();
    assert_eq!(links.len(), 60);
    let is_right =
        |name, text| deals(name).next().unwrap().0.mark(text).map(|it| it.map(|it| it.is_right));
    assert_eq!(is_right("exercise-average", "20/4"), Ok(Some(true)));
    assert_eq!(is_right("exercise-average", "5.01"), Ok(None));
    assert_eq!(is_right("exercise-gap", "0,51"), Ok(Some(true)));
    assert_eq!(is_right("exercise-gap", "−0.51"), Ok(Some(false)));
    assert!(is_right("exercise-gap", "half").is_err());
}

/// A course of one lesson, on the two-point example.
fn compiled(lesson: &str) -> Result<Page, String> {
    let course = course::compile(&|name| match name {
        "index.md" => Ok("1. [Mine](mine.md)".into()),
        "mine.md" => Ok(lesson.into()),
        "mine.json" => file("../examples/two-point.json"),
        other => file(other),
    });
    Ok(course?.remove(0).1.remove(0))
}

#[test]
fn the_lesson_in_the_guide_compiles_even_from_windows() {
    let guide = include_str!("../docs/teaching.md");
    let lesson = guide.split("```markdown\n").nth(1).unwrap().split("```").next().unwrap();
    let page = compiled(&format!("\u{feff}{}", lesson.replace('\n', "\r\n"))).unwrap();
    assert!(page.opening.contains("<math") && page.opening.contains("tooltip"));
    assert!(page.activity.unwrap().explanation.contains("1.3863"));
}

#[test]
fn an_authors_mistake_is_named() {
    let question = "Who wins?\n\n- [x] A\n- [ ] B\n\n";
    for (lesson, words) in [
        ("Only words.".into(), "needs choices"),
        (question.replace("[x]", "[ ]"), "exactly one choice"),
        (format!("{question}{{{{expected C}}}}"), "no value for {{expected C}}"),
        (format!("{question}[[entropy]]"), "“entropy” is not in glossary.md"),
        (format!("{question}$\\nonsense$"), "in $\\nonsense$"),
        (format!("---\nfigure: pie\n---\n{question}"), "no figure “pie”"),
        (format!("---\nsliders: max\n---\n{question}"), "choose from 0.p0, 0.p1"),
        (format!("---\nscenario: lost.json\n---\n{question}"), "cannot read lost.json"),
        (format!("---\ndeal a b: 1 2, 3\n---\n{question}"), "one value for each"),
    ] {
        let fault = compiled(&lesson).unwrap_err();
        assert!(fault.starts_with("mine.md: ") && fault.contains(words), "{fault}");
    }
}
