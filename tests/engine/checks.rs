//! The curves, the checks and the words that go with the scores.

use priorwise::{
    analysis::{self, CurvePoint, Finding, Job, Panel, Request, Verdict},
    report,
};
use serde_json::{Value, json};

use crate::scenarios::*;

fn uniform_reversal() -> Value {
    information(&["t", "1.95"], &[("t", uniform(1.0, 3.0))])
}

fn findings(scenario: &Value) -> Vec<Finding> {
    let (mut job, mut all) = (
        Job::new(Request {
            id: 7,
            scenario: read(scenario),
            effort: 0,
            windows: Vec::new(),
            explain: true,
        }),
        Vec::new(),
    );
    loop {
        let response = job.step();
        // The page receives them as JSON, which has no NaN.
        all.extend(
            serde_json::from_str::<Vec<Finding>>(&json!(response.findings).to_string()).unwrap(),
        );
        if response.last {
            return all;
        }
    }
}

fn panels(scenario: &Value) -> Vec<Panel> {
    findings(scenario)
        .into_iter()
        .rev()
        .find_map(|finding| if let Finding::Curves(panels) = finding { Some(panels) } else { None })
        .unwrap()
}

/// The first design's curve, as x, mean and band.
fn curve(panel: &Panel) -> Vec<(f64, f64, Option<[f64; 2]>)> {
    let point = |(x, point): (&f64, &CurvePoint)| match *point {
        CurvePoint::Finite { mean, error: Some(_), band } => (*x, mean, band.map(|it| it.ends)),
        _ => panic!("{point:?} at {x}"),
    };
    panel.x.iter().zip(&panel.curves[0]).map(point).collect()
}

#[test]
fn a_long_job_shows_rough_scores_then_curves_then_final_scores() {
    let scenario = information(&["t"; 12], &[("t", uniform(1.0, 3.0))])
        .with("/integration", json!({"method": "monte_carlo", "nodes": 8_000_000}));
    let kind = |finding: &Finding| match finding {
        Finding::Scores(comparison) => {
            if comparison.integration.settled {
                "final"
            } else {
                "rough"
            }
        }
        Finding::Curves(_) => "curves",
        _ => "checks",
    };
    let mut kinds: Vec<&str> = findings(&scenario)
        .iter()
        .filter(|it| !matches!(it, Finding::Explanation(_)))
        .map(kind)
        .collect();
    kinds.dedup();
    assert_eq!(kinds, ["rough", "curves", "rough", "final", "checks"]);
}

#[test]
fn a_curve_averages_over_the_other_parameters() {
    let panels = panels(&utility(
        &["a^2 + 10*b", "0"],
        &[("a", uniform(0.0, 2.0)), ("b", uniform(0.0, 1.0)), ("c", fixed(1.0))],
    ));
    assert_eq!(panels.iter().map(|panel| panel.parameter).collect::<Vec<_>>(), [0, 1]);
    for (a, mean, band) in curve(&panels[0]) {
        let [low, high] = band.unwrap();
        assert!(
            (mean - a * a - 5.0).abs() < 1e-6
                && (low - a * a - 1.0).abs() < 0.1
                && (high - a * a - 9.0).abs() < 0.1
        );
    }
    assert!(panels[0].prior.iter().all(|density| *density == 0.5));
    assert!(panels[0].leader.iter().all(|leader| *leader == Some(0)));
}

#[test]
fn a_curve_conditions_on_correlated_and_joint_parameters() {
    let correlated = utility(&["a"], &[("a", normal(0.0, 1.0)), ("b", normal(0.0, 2.0))])
        .with("/correlations", json!([{"between": ["a", "b"], "rho": 0.6}]));
    assert!(
        curve(&panels(&correlated)[1]).iter().all(|(b, mean, _)| (mean - 0.3 * b).abs() < 1e-6)
    );

    let table = json!({"parameters": ["a", "b"], "rows": [[1, 10], [2, 50], [1, 20]], "weights": [1, 4, 3]});
    let joint =
        utility(&["b"], &[("a", json!({"kind": "joint"})), ("b", json!({"kind": "joint"}))]);
    let panel = panels(&joint.with("/joint_prior", table)).remove(0);
    assert_eq!(curve(&panel), [(1.0, 17.5, Some([10.0, 20.0])), (2.0, 50.0, None)]);
    assert_eq!((panel.discrete, panel.prior), (true, vec![0.5, 0.5]));
}

#[test]
fn a_curve_marks_where_the_design_fails() {
    let panel = panels(&information(&["max(t, 0)", "t"], &[("t", uniform(-1.0, 3.0))])).remove(0);
    for (k, t) in panel.x.iter().enumerate().filter(|(_, t)| t.abs() > 1e-6) {
        assert_eq!(panel.curves[0][k] == CurvePoint::Singular, *t < 0.0);
        assert_eq!(panel.curves[1][k] == CurvePoint::Undefined, *t < 0.0);
    }
}

#[test]
fn a_curve_includes_the_heavy_tail_of_another_parameter() {
    // E exp(2z) is e², of which 64 evenly spread values of z see only four fifths.
    let priors = [("a", uniform(1.0, 2.0)), ("z", normal(0.0, 1.0))];
    let panel = panels(&utility(&["a*exp(2*z)", "7*a"], &priors)).remove(0);
    for (a, mean, band) in curve(&panel) {
        assert!((mean / a - 2f64.exp()).abs() < 0.05, "{mean} at {a}");
        assert!((band.unwrap()[1] / a - f64::exp(2.0 * 1.281_552)).abs() < 0.5);
    }
    assert!(panel.leader.iter().all(|leader| *leader == Some(0)));
}

#[test]
fn a_curve_follows_a_tail_that_is_small_beside_the_panel_until_far_out() {
    // E exp(bz) is exp(b²/2), which for the largest b lies 9 SDs out.
    let priors = [("b", uniform(0.0, 9.0)), ("z", normal(0.0, 1.0))];
    for (b, mean, _) in curve(&panels(&utility(&["exp(b*z)"], &priors))[0]) {
        assert!(b < 8.5 || (mean / (b * b / 2.0).exp() - 1.0).abs() < 0.02, "{mean} at {b}");
    }
}

#[test]
fn a_curve_that_has_no_value_is_never_settled() {
    let priors = [("a", uniform(1.0, 2.0)), ("b", uniform(0.0, 1.0))];
    let panels = panels(&utility(&["a/b", "a"], &priors));
    assert!(panels[0].curves[0].iter().all(|point| !point.is_settled()));
    assert!(panels[0].leader.iter().all(Option::is_none));
    assert!(panels[0].curves[1].iter().all(CurvePoint::is_settled));
    // Given b, the average over a does exist.
    assert!(curve(&panels[1]).iter().all(|(b, mean, _)| (mean * b - 1.5).abs() < 1e-6));
}

#[test]
fn accuracy_warns_until_the_lead_is_outside_its_error() {
    let draws = |nodes: usize| {
        analyse(
            &uniform_reversal()
                .with("/integration", json!({"method": "monte_carlo", "nodes": nodes})),
        )
    };
    let ((few, few_checks), (many, many_checks)) = (draws(100), draws(100_000));
    assert_eq!(
        (few.ranking.verdict, few.ranking.best, few_checks.accuracy.summary.warning),
        (Verdict::TooClose, None, true)
    );
    assert_eq!(
        (many.ranking.verdict, many_checks.accuracy.summary.warning),
        (Verdict::Clear, false)
    );
    let stages = many_checks.accuracy.details;
    assert!(stages.len() > 3 && stages.is_sorted_by_key(|stage| stage.nodes));
    assert!(stages[0].lead.unwrap().error > 3.0 * stages.last().unwrap().lead.unwrap().error);
}

#[test]
fn accuracy_has_stages_to_show_even_when_the_first_rule_is_enough() {
    let stages = analyse(&uniform_reversal()).1.accuracy.details;
    let truth = 1.95f64.ln() - (3.0 * 3f64.ln() - 2.0) / 2.0;
    assert!(stages.len() > 2 && stages.is_sorted_by_key(|stage| stage.nodes));
    assert!(
        stages
            .iter()
            .map(|stage| stage.lead.unwrap())
            .all(|lead| (lead.value - truth).abs() <= lead.error)
    );
}

#[test]
fn a_curve_outside_the_prior_borrows_nothing_from_inside() {
    let windows = vec![Some([0.0, 4.0])];
    let request =
        Request { id: 0, scenario: read(&uniform_reversal()), effort: 0, windows, explain: false };
    let Finding::Curves(panels) = &Job::new(request).step().findings[1] else { panic!() };
    assert_eq!((panels[0].x[0], panels[0].curves[0][0]), (0.0, CurvePoint::Singular));
}

#[test]
fn effort_settles_a_close_call() {
    let priors = [("a", uniform(0.0, 1.0)), ("b", uniform(0.0, 1.0))];
    let scenario = read(&utility(&["abs(a - 0.3)*b", "0.145 + 2e-9"], &priors));
    let verdict = |effort| analysis::evaluate(scenario.clone(), effort).unwrap().0.ranking;
    assert_eq!(verdict(0).verdict, Verdict::TooClose);
    assert_eq!(verdict(2).best.as_deref(), Some("B"));
}

#[test]
fn spread_shows_what_the_average_hides() {
    let spread = analyse(&uniform_reversal()).1.spread;
    // A is the better design wherever t > 1.95.
    assert!((spread.details[0].probability_best - 0.525).abs() < 1e-3);
    assert!((spread.details[0].five_percent.unwrap() - 1.1f64.ln()).abs() < 1e-3);
    assert_eq!(
        [&spread.details[0].worst_region, &spread.details[1].worst_region],
        [&Some("t below 1.1".into()), &None]
    );
    assert!(
        spread.summary.warning
            && spread.summary.sentence.contains("B wins on average but loses on 5")
    );
}

#[test]
fn spread_warns_of_a_rare_disaster() {
    let summary = |rare: f64| {
        analyse(&utility(&["t", "6"], &[("t", discrete(&[rare, 9.0], &[1.0, 9.0]))]))
            .1
            .spread
            .summary
    };
    assert!(summary(-5.0).warning && summary(-5.0).sentence.contains("far worse than those of B"));
    assert!(!summary(5.0).warning);
}

#[test]
fn comparability_warns_of_sizes_ranges_and_units() {
    let line = |designs: &[&[f64]]| {
        regression("a + b*x", "normal", designs, &[("a", fixed(0.0)), ("b", fixed(0.0))])
    };
    for (scenario, warning) in [
        (line(&[&[0.0, 1.0], &[0.0, 2.0]]).under("A"), None),
        (line(&[&[0.0, 1.0], &[0.0, 1.0, 2.0]]), Some("differ in size (2 and 3 runs)")),
        (line(&[&[0.0, 2e4]]), Some("A has a point at x = 20000, outside the range")),
        (line(&[&[-1e3, 1e3]]).under("E"), Some("The standard error of a is 1000 times that of b")),
    ] {
        let summary = analyse(&scenario).1.comparability.summary;
        assert_eq!(summary.warning, warning.is_some(), "{summary:?}");
        assert!(summary.sentence.contains(warning.unwrap_or("larger is better")), "{summary:?}");
    }
}

#[test]
fn efficiency_is_the_share_of_runs_that_would_match() {
    for kind in ["D", "A", "E", "trace"] {
        let scenario = uniform_reversal()
            .under(kind)
            .with("/designs/0/information", json!([["t", 0], [0, 2]]));
        let comparison =
            compare(&scenario.with("/designs/1/information", json!([["1.38*t", 0], [0, 2.76]])));
        assert_eq!(
            report::efficiency(comparison.designs[0].efficiency.unwrap()),
            "needs 38% more runs to match",
            "{kind}"
        );
    }
}

#[test]
fn the_verdict_gives_both_winners_when_sizes_differ() {
    let scenario = regression("b*x", "normal", &[&[2.0], &[1.5, 1.5]], &[("b", fixed(1.0))]);
    let sentences = report::verdict(&read(&scenario), &compare(&scenario));
    assert!(sentences[0].starts_with("A is the better design per run"));
    assert_eq!(sentences[1], "The designs differ in size: per run A wins, but as planned B wins.");
}

#[test]
fn a_table_has_a_local_score_only_at_one_of_its_points() {
    let table = scenario(
        json!({"kind": "utility"}),
        &[("t", discrete(&[1.0, 2.0], &[1.0, 3.0]))],
        vec![json!({"utility_table": [2, "3*t"]})],
    );
    assert_eq!(compare(&table).designs[0].local, None);
    let design = compare(&table.with("/parameters/0/nominal", json!(2))).designs.remove(0);
    assert_scores(&design.local.unwrap(), 6.0, 1e-12);
    assert_scores(&design.expected_utility, 5.0, 1e-12);
}
