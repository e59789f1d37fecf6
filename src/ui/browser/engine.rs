//! What the engine is asked. One worker scores the draft; a second explores around it, but only
//! while the first is idle and no slider is held.

use std::sync::Arc;

use leptos::prelude::*;

use super::worker::{self, Answer, Question};
use crate::analysis::{self, Finding, explore};
use crate::protocol::worker::Task;
use crate::scenario::{Scenario, edit::Tracks};
use crate::ui::state::{App, Section, memo};

#[derive(Clone, PartialEq)]
struct Comparison {
    scenario: Arc<Scenario>,
    effort: u8,
    windows: Vec<Option<[f64; 2]>>,
    explain: bool,
}

#[derive(Clone, PartialEq)]
struct Exploration {
    scenario: Arc<Scenario>,
    ranges: String,
    along: Vec<String>,
    draws: Option<explore::Draws>,
}

pub fn connect(app: App) {
    let (results, exploring) = (&app.results, &app.exploring);
    let comparison = memo(move || {
        let scenario = app.draft.get();
        if results.is_stopped(&scenario) {
            return None;
        }
        let window = |i| app.tracks.with(|tracks| tracks.axis(i)).map(|it| [it.low, it.high]);
        let windows = (0..scenario.parameters.len()).map(window).collect();
        let explain = exploring.shows(Section::Why) || exploring.shows(Section::Arithmetic);
        Some(Comparison { scenario, effort: app.effort.get(), windows, explain })
    });
    worker::connect(app, comparison, results.busy);

    let exploration = memo(move || {
        // Only a draft that has been scored is known to be valid.
        let scored = results.checks.with(|checked| Some(checked.as_ref()?.scenario.clone()))?;
        let is_idle = Arc::ptr_eq(&scored, &app.draft.get())
            && !app.dragging.get()
            && !app.searching.busy.get();
        (is_idle && scored.designs.len() > 1).then(|| Exploration {
            ranges: app.tracks.with(Tracks::encode),
            along: if exploring.shows(Section::Flips) { exploring.along.get() } else { Vec::new() },
            draws: exploring.shows(Section::Draws).then(|| exploring.draws.get()),
            scenario: scored,
        })
    });
    worker::connect(app, exploration, exploring.busy);
}

impl Question for Comparison {
    type Task = Task;

    fn task(&self, id: u32) -> Task {
        let Self { scenario, effort, windows, explain } = self.clone();
        Task::Compare(analysis::Request {
            id,
            scenario: Scenario::clone(&scenario),
            effort,
            windows,
            explain,
        })
    }

    fn accept(&self, app: App, answer: Answer) -> Option<bool> {
        let findings: Vec<Finding> = answer.findings()?;
        let is_drawn = findings.iter().any(|finding| matches!(finding, Finding::Curves(_)));
        findings.into_iter().for_each(|finding| app.results.accept(&self.scenario, finding));
        Some(is_drawn)
    }
}

impl Question for Exploration {
    type Task = Task;

    fn task(&self, id: u32) -> Task {
        let Self { scenario, ranges, along, draws } = self.clone();
        Task::Explore(explore::Request {
            id,
            scenario: Scenario::clone(&scenario),
            ranges,
            along,
            draws,
        })
    }

    fn accept(&self, app: App, answer: Answer) -> Option<bool> {
        answer
            .findings()?
            .into_iter()
            .for_each(|finding| app.exploring.accept(&self.scenario, finding));
        Some(true)
    }
}
