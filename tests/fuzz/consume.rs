//! What the page and its workers do with a scenario, cut short after a few steps of each job.

use priorwise::{
    analysis::{self, Finding, explore},
    plot,
    problem::Problem,
    report,
    scenario::{
        Scenario,
        edit::{Terms, Tracks},
        link,
    },
    search, study,
};
use serde::{Serialize, de::DeserializeOwned};

const STEPS: usize = 4;

/// Whether it is valid.
pub fn scenario(scenario: Scenario) -> bool {
    let json = scenario.to_json();
    assert_eq!(link::decode(&link::fragment(&scenario)).unwrap().to_json(), json);
    let is_valid = view(&scenario, &Tracks::default(), Vec::new());
    plan(&scenario);
    search(scenario);
    is_valid
}

/// Whether the scenario is valid.
pub fn view(scenario: &Scenario, tracks: &Tracks, along: Vec<String>) -> bool {
    // The editors show even an invalid draft.
    let tracks = tracks.fitted(scenario);
    tracks
        .sliders(scenario)
        .into_iter()
        .for_each(|it| drop((it.title(scenario), it.read(scenario))));
    drop((scenario.unused_names(), scenario.table_cells(), scenario.prior_table()));
    if let Err(faults) = Problem::new(scenario) {
        assert!(faults.first().is_some_and(|fault| !fault.cause.is_empty()));
        return false;
    }
    compare(scenario, &tracks);
    let (ranges, draws) = (tracks.encode(), Some(explore::Draws { count: 3, seed: 1 }));
    let request = explore::Request { id: 0, scenario: scenario.clone(), ranges, along, draws };
    let mut job = explore::Job::new(request);
    for _ in 0..STEPS {
        let response = job.step();
        posted(response.findings);
        if response.last {
            break;
        }
    }
    true
}

fn compare(scenario: &Scenario, tracks: &Tracks) {
    let window = |i| tracks.axis(i).map(|it| [it.low, it.high]);
    let mut job = analysis::Job::new(analysis::Request {
        id: 0,
        scenario: scenario.clone(),
        effort: 0,
        windows: (0..scenario.parameters.len()).map(window).collect(),
        explain: true,
    });
    let mut scores = None;
    for _ in 0..2 * STEPS {
        let response = job.step();
        for finding in posted(response.findings) {
            match (finding, &scores) {
                (Finding::Scores(comparison), _) => {
                    report::verdict(scenario, &comparison);
                    scores = Some(comparison);
                }
                (Finding::Checks(it), Some(scores)) => drop(report::table(scenario, scores, &it)),
                (Finding::Explanation(it), Some(scores)) => {
                    drop(report::why(scenario, scores, &it))
                }
                _ => {}
            }
        }
        if response.last {
            break;
        }
    }
}

fn plan(scenario: &Scenario) {
    for terms in [Terms::USUAL, Terms::Moments] {
        scenario.clone().state(0, terms, &scenario.statement(0, terms));
    }
    let mut job = study::Job::new(0, scenario.clone());
    if let Some(Ok(precision)) = (0..STEPS).find_map(|_| posted(job.step()).findings.pop()) {
        let goal = study::Wish::default().goal(scenario, &precision).unwrap();
        drop((report::precision::table(&goal, &precision), plot::precision((600.0, 300.0), &goal)));
    }
}

fn search(scenario: Scenario) {
    drop(posted(search::responses(&scenario.covering_designs(), Some(0))));
    let question = search::Question::Optimum { plot: true };
    let request = search::Request { id: 0, scenario: scenario.clone(), effort: 0, question };
    let mut job = search::Job::new(request);
    if let Some(search::Answer::Optimum(it)) = (0..STEPS).find_map(|_| posted(job.step()).answer) {
        report::optimum::table(&scenario, &it);
    }
}

/// As the page gets it from a worker. A NaN or an infinity would be written as null, and not be read.
fn posted<T: Serialize + DeserializeOwned>(answer: T) -> T {
    let json = serde_json::to_string(&answer).unwrap();
    serde_json::from_str(&json).unwrap_or_else(|error| {
        let before = &json.as_bytes()[error.column().saturating_sub(80)..error.column()];
        panic!("{error}: {}", String::from_utf8_lossy(before))
    })
}
