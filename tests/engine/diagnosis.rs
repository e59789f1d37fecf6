//! Why there is no answer, and the fix that is offered.

use priorwise::{
    analysis::{self, Score, Trouble},
    search::{Answer, Job, Question, Request},
    study::{self, Obstacle},
};
use serde_json::{Value, json};

use crate::scenarios::*;

fn trouble(scenario: &Value) -> Trouble {
    analyse(scenario).1.support.details.remove(0)
}

/// The first design's expected utility, once the offered fix has been made.
fn fixed_score(scenario: &Value) -> Score {
    let (fix, mut scenario) = (trouble(scenario).fix.unwrap(), read(scenario));
    fix.apply(&mut scenario);
    analysis::evaluate(scenario, 0).unwrap().0.designs.remove(0).expected_utility
}

fn search(scenario: &Value) -> Answer {
    let scenario = read(&scenario.clone().with("/model/factors/0/min", json!(0)));
    let question = Question::Optimum { plot: false };
    Job::new(Request { id: 0, scenario, effort: 0, question }).finish(|_| {})
}

fn logistic(doses: &[f64], ed50: Value, slope: Value) -> Value {
    let priors = [("ED50", ed50), ("slope", slope)];
    let targets = json!([{"formula": "ED50"}, {"formula": "ED50/9^(1/slope)", "label": "ED10"}]);
    regression("slope*log(x/ED50)", "binomial logit", &[doses], &priors)
        .with("/criterion", json!({"kind": "D", "targets": targets}))
}

#[test]
fn support_names_the_cause() {
    let priors = [
        ("a", uniform(1.0, 2.0)),
        ("b", uniform(1.0, 2.0)),
        ("c", discrete(&[0.0, 1.0], &[1.0, 9.0])),
    ];
    let three: &[f64] = &[0.0, 1.0, 2.0];
    for (formula, response, points, words) in [
        (
            "a + b*x + c*x^2",
            "normal",
            &[1.0, 2.0, 1.0][..],
            "too few distinct points, 2 for 3 parameters",
        ),
        ("a*b*x + c", "normal", three, "a and b are inseparable"),
        ("a + c*x", "normal", three, "b does not appear in the model"),
        (
            "a + c*x/(b + x)",
            "normal",
            three,
            "10% of the prior, where c = 0: the response at its points does not depend on b",
        ),
        (
            "a - 1.25 + b*x + c*x^2",
            "poisson",
            three,
            "25% of the prior, where a is below 1.25: the Poisson rate is negative at x = 0",
        ),
    ] {
        let summary = analyse(&regression(formula, response, &[points], &priors)).1.support.summary;
        assert!(summary.warning && summary.sentence.contains(words), "{summary:?}");
    }
    assert!(
        !analyse(&information(&["t"], &priors[..1]).with("/parameters/0/name", json!("t")))
            .1
            .support
            .summary
            .warning
    );
}

#[test]
fn targets_do_not_hide_the_cause_and_a_control_does_not_count() {
    let sentence = trouble(&logistic(&[0.0, 30.0], log_normal(3.0, 0.5), fixed(2.0))).sentence;
    for words in
        ["ED50 and ED10", "too few distinct points, 1 for 2", "x = 0 tells this model nothing"]
    {
        assert!(sentence.contains(words), "{sentence}");
    }
}

#[test]
fn an_offered_fix_removes_the_trouble() {
    let (doses, rates) = (&[0.0, 3.0, 30.0, 300.0], [("a", fixed(1.0)), ("b", uniform(1.0, 2.0))]);
    for scenario in [
        information(&["t"], &[("t", normal(2.0, 1.0))]),
        information(&["t"], &[("t", normal(2.0, 1.0))]).under("A"),
        information(&["t^2"], &[("t", normal(4.0, 1.0))]).under("A"),
        information(&["0.0123 - t"], &[("t", log_normal(-6.0, 1.0))]),
        information(&["t - s"], &[("t", uniform(0.0, 10.0)), ("s", uniform(1.0, 2.0))]),
        information(&["7 - t - s"], &[("t", normal(0.0, 1.0)), ("s", normal(0.0, 1.0))]),
        information(&["t"], &[("t", discrete(&[-1.0, 0.0, 1.0, -2.0], &[0.0, 1.0, 1.0, 0.0]))]),
        utility(&["exp(t)"], &[("t", log_normal(0.0, 1.0))]),
        logistic(doses, normal(20.0, 5.0), fixed(2.0)),
        logistic(doses, normal(20.0, 12.0), normal(2.0, 0.7)),
        regression("a*x", "normal", &[doses], &rates),
        regression("a*x/(b + x)", "normal", &[doses], &rates).with("/model/sd", json!("0.1*mean")),
    ] {
        assert!(matches!(fixed_score(&scenario), Score::Ok { .. }), "{scenario}");
    }
}

#[test]
fn a_fix_that_would_not_work_is_not_offered() {
    // Without the point at 0, one point is left for two parameters.
    let priors = [("a", fixed(1.0)), ("b", uniform(1.0, 2.0))];
    let scenario = regression("a*x/(b + x)", "normal", &[&[0.0, 5.0]], &priors);
    assert_eq!(trouble(&scenario.with("/model/sd", json!("0.1*mean"))).fix, None);
}

#[test]
fn precision_and_the_search_give_the_same_diagnosis_as_the_scores() {
    // Five SDs from zero: too little mass for any sample to meet.
    let scenario = logistic(&[3.0, 30.0, 300.0], normal(20.0, 4.0), uniform(1.0, 3.0));
    assert!(trouble(&scenario).sentence.contains("ED50 is below 0"));
    assert_eq!(study::precision(&read(&scenario)), Err(Obstacle::Undefined(trouble(&scenario))));
    assert_eq!(search(&scenario), Answer::Undefined(trouble(&scenario)));
    let Answer::Undefined(alone) = search(&scenario.with("/designs", json!([]))) else { panic!() };
    assert_eq!(alone.fix.unwrap().label, "Truncate the prior of ED50 at 0");

    // The variance goes as 1/b², whatever the design.
    let priors = [("a", fixed(1.0)), ("b", normal(4.0, 1.0))];
    let divergent = regression("a*b*x", "normal", &[&[1.0]], &priors)
        .under("A")
        .with("/parameters/1/known", json!(true));
    let Answer::Optimum(optimum) = search(&divergent) else { panic!() };
    assert_eq!(optimum.trouble, Some(trouble(&divergent)));
    assert!(trouble(&divergent).fix.is_some());
}

#[test]
fn a_score_that_the_far_tails_make_up_says_so() {
    // E exp(4z) is e⁸, and 82% of that lies beyond the 99.9% quantile of z.
    let priors = [("z", normal(0.0, 1.0)), ("idle", normal(5.0, 0.1))];
    let scenario = information(&["idle/5*exp(-4*z)"], &priors).under("A");
    assert!((expected(&scenario).value().unwrap() / 8f64.exp() + 1.0).abs() < 1e-3);
    let Trouble { sentence, fix, .. } = trouble(&scenario);
    assert!(sentence.contains("mostly from the far tails"), "{sentence}");
    assert_eq!(fix.unwrap().label, "Truncate the prior of z at 3");
    // Φ(3 − 4)/Φ(3) of it is left.
    assert!((fixed_score(&scenario).value().unwrap() / 8f64.exp() + 0.158_870).abs() < 1e-3);
    assert!(analyse(&information(&["exp(-z)"], &priors).under("A")).1.support.details.is_empty());
}

#[test]
fn a_formula_that_is_already_the_mean_is_noticed_under_a_link() {
    let priors = [("a", uniform(-5.0, -3.0)), ("b", uniform(1.0, 2.0))];
    let of = |formula: &str, response: &str| {
        regression(formula, response, &[&[0.5, 1.0, 2.5]], &priors)
            .with("/model/factors/0/min", json!(0.1))
    };
    for (formula, response, words) in [
        ("1/(1 + exp(-a - b*log(x)))", "binomial logit", "0.5 to 0.73"),
        ("0.1 + 0.9*pnorm(a + b*x)", "binomial probit", "0.5 to 0.84"),
        ("exp(a + b*x)", "poisson log", "never below 1"),
    ] {
        let scenario = of(formula, response);
        assert!(trouble(&scenario).sentence.contains(words));
        assert_eq!(
            fixed_score(&scenario),
            expected(&scenario.with("/model/link", json!("identity")))
        );
    }
    // This predictor stays between 0 and 1 over its range, but is not a probability.
    let narrow =
        of("0.9 + a/10 + b*x/10", "binomial logit").with("/model/factors/0/max", json!(2.5));
    assert!(analyse(&narrow).1.support.details.is_empty());
}
