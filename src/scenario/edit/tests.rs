use std::sync::Arc;

use super::*;
use crate::problem::Problem;
use crate::scenario::{Family, Scenario};

fn example(name: &str) -> Scenario {
    let path = format!("{}/public/examples/{name}.json", env!("CARGO_MANIFEST_DIR"));
    Scenario::from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

fn examples() -> [Scenario; 6] {
    ["uniform", "two-point", "matrix", "decay", "logistic", "sampling-times"].map(example)
}

#[track_caller]
fn assert_valid(scenario: &Scenario) {
    assert_eq!(Problem::new(scenario).err(), None, "{}", scenario.to_json());
}

#[test]
fn every_kind_of_model_starts_valid_and_takes_more_designs() {
    use ModelKind::*;
    for mut scenario in examples() {
        for kind in [Regression, Information, Utility, Loss, Regression] {
            scenario.add_design();
            scenario.copy_design(0);
            assert_valid(&scenario);
            scenario.set_model_kind(kind);
            assert_valid(&scenario);
        }
        for family in [Family::Gamma, Family::Binomial, Family::Poisson, Family::Normal] {
            scenario.regression_mut().unwrap().set_family(family);
            if family == Family::Gamma {
                assert_eq!(Slot::Shape.read(&scenario), "");
                Slot::Shape.write(&mut scenario, "4");
            }
            assert_valid(&scenario);
        }
    }
}

#[test]
fn every_kind_of_prior_follows_from_every_other_at_any_scale() {
    use PriorKind::*;
    let kinds =
        [Fixed, Discrete, Uniform, LogUniform, Normal, LogNormal, Gamma, Beta, Triangular, Joint];
    for [min, max] in [["1", "3"], ["1e-9", "4e-9"], ["2020", "2025"], ["-6", "-2"], ["-1", "1"]] {
        for (from, to) in kinds.into_iter().flat_map(|from| kinds.map(|to| (from, to))) {
            let mut scenario = example("uniform");
            Slot::Setting(0, "min").write(&mut scenario, min);
            Slot::Setting(0, "max").write(&mut scenario, max);
            scenario.set_prior_kind(0, from);
            scenario.set_prior_kind(0, to);
            assert_valid(&scenario);
            let tracks = Tracks::default().fitted(&scenario);
            assert_eq!(tracks.fitted(&scenario), tracks, "{}", scenario.to_json());
            assert_eq!(Tracks::decode(&tracks.encode()), tracks);
            assert!(to.settings().iter().all(|key| tracks.of(Slot::Setting(0, key)).is_some()));
        }
    }
}

#[test]
fn a_wrong_entry_is_reported_at_its_own_place() {
    let slots =
        [Slot::Setting(1, "max"), Slot::Nominal(0), Slot::Formula, Slot::FactorMin(0), Slot::Nodes];
    for slot in slots {
        let mut scenario = example("logistic");
        slot.write(&mut scenario, "1e+");
        assert_eq!(slot.read(&scenario), "1e+");
        assert_eq!(Problem::new(&scenario).err().unwrap()[0].place, slot.place());
    }
    for (name, sheet) in [("logistic", Sheet::Points(1)), ("matrix", Sheet::Matrices(0))] {
        let mut scenario = example(name);
        sheet.write(&mut scenario, (1, 1), "?");
        let place = Problem::new(&scenario).err().unwrap()[0].place.clone();
        assert_eq!(Some(place), sheet.place(&scenario, (1, 1)));
    }
}

#[test]
fn a_rename_follows_through_without_touching_lookalikes() {
    let mut scenario = example("logistic");
    Slot::ParameterName(0).write(&mut scenario, "e");
    Slot::Formula.write(&mut scenario, "e + b1*exp(e*x) + 1e-3*e");
    scenario.add_correlation();
    let mut history = History::new(Arc::new(scenario));
    for typed in ["", "b", "b1", "b12"] {
        history.amend(1, |draft| Slot::ParameterName(0).write(draft, typed));
    }
    assert_eq!(Slot::Formula.read(&history.present), "b12 + b1*exp(b12*x) + 1e-3*b12");
    assert_eq!(history.present.correlations[0].between, ["b12", "b1"]);
    assert_eq!(history.past.len(), 1);
}

#[test]
fn a_probability_rescales_the_others_and_points_edit_every_table() {
    let mut scenario = example("two-point");
    scenario.change_points(PriorTable::Discrete(0), &Rows::Insert { at: 2, count: 1 });
    assert_valid(&scenario);
    Slot::Probability(0, 0).write(&mut scenario, "0.6");
    assert_eq!([0, 1, 2].map(|k| Slot::Probability(0, k).read(&scenario)), ["0.6", "0.2", "0.2"]);
    scenario.change_points(PriorTable::Discrete(0), &Rows::Remove(0..1));
    assert_valid(&scenario);
    assert_eq!(Sheet::Matrices(0).copy(&scenario, [(0, 0), (1, 0)]), "16\n16");
}

#[test]
fn a_paste_adds_rows_skips_its_header_and_is_never_cut_down() {
    let (mut scenario, sheet) = (example("logistic"), Sheet::Points(1));
    assert_eq!(sheet.paste(&mut scenario, (1, 0), "X\truns\r\n3\t5\r\n4,5\t6\r\n"), Ok((2, 1)));
    assert_eq!(sheet.copy(&scenario, [(0, 0), (2, 1)]), "2\t15\n3\t5\n4.5\t6");
    assert!(sheet.paste(&mut scenario, (0, 1), "1\t2").unwrap_err().contains("room for 1"));
    assert!(sheet.paste(&mut scenario, (0, 0), &"1\n".repeat(10_001)).is_err());
}

#[test]
fn factors_come_and_go_with_their_columns_and_locked_runs() {
    let mut scenario = example("decay");
    let search = r#"{"locked": {"points": [[0]], "runs": [1]}, "constraints": ["t < 9"]}"#;
    scenario.search = Some(serde_json::from_str(search).unwrap());
    let before = scenario.clone();
    scenario.add_factor("z");
    assert_valid(&scenario);
    scenario.remove_factor(1);
    assert_eq!(scenario, before);
    Slot::FactorName(0).write(&mut scenario, "time");
    assert_eq!(scenario.search.unwrap().constraints, ["time < 9"]);
}

#[test]
fn a_track_holds_until_its_prior_reaches_an_end() {
    let (mut scenario, max) = (example("uniform"), Slot::Setting(0, "max"));
    let tracks = Tracks::default().fitted(&scenario);
    assert_eq!(tracks.axis(0), Some(Track::linear(0.0, 4.0)));
    assert_eq!(tracks.slide(&scenario, max, 0.5), Some(1.01));
    max.write(&mut scenario, "3.9");
    assert_eq!(tracks.fitted(&scenario), tracks);
    max.write(&mut scenario, "4");
    assert_eq!(tracks.fitted(&scenario).axis(0), Some(Track::linear(0.0, 6.0)));
}

#[test]
fn undo_and_redo_walk_the_steps() {
    let [first, second, ..] = examples().map(Arc::new);
    let mut history = History::new(first.clone());
    history.replace(second.clone());
    history.amend(1, |draft| Slot::Title.write(draft, "mine"));
    history.undo();
    assert_eq!(history.present, second);
    history.undo();
    history.undo();
    assert_eq!(history.present, first);
    history.redo();
    history.redo();
    assert_eq!(Slot::Title.read(&history.present), "mine");
}
