//! What the planner is asked, apart from the search.

use std::sync::Arc;

use leptos::prelude::*;

use super::worker::{self, Answer, Question};
use super::{files, link};
use crate::export::{self, Kind};
use crate::plot::Theme;
use crate::protocol::planner::{Table, Task};
use crate::scenario::edit::Slot;
use crate::scenario::{Fault, Scenario};
use crate::study::{Obstacle, economy};
use crate::ui::state::{App, Dialog, Mode, Read, Section, Shelved, Tab, memo};

/// Each has a worker of its own, so that none waits for another.
#[derive(Clone, PartialEq)]
enum Errand {
    Responses(Arc<Scenario>, Vec<Option<usize>>),
    Precision(Arc<Scenario>),
    Economy(Arc<economy::Request>),
    Thumbnails(Arc<Vec<Shelved>>, bool),
    Import(Arc<Scenario>, Table),
    Export(Arc<export::Request>),
}

pub fn connect(app: App) {
    let planning = &app.planning;

    let responses = memo(move || {
        // The scores come first.
        let draft = app.results.scores.get()?.scenario.clone();
        let last = draft.factors().len().checked_sub(1)?;
        let has_map = last == 1 && app.exploring.shows(Section::ByHand);
        let views =
            [Some(planning.along.get().min(last))].into_iter().chain(has_map.then_some(None));
        (app.teaching.mode.get() == Mode::Full)
            .then(|| Errand::Responses(Arc::new(draft.covering_designs()), views.collect()))
    });
    worker::connect(app, responses, RwSignal::new(false));

    let precision =
        memo(move || (app.tab.get() == Tab::Precision).then(|| Errand::Precision(app.draft.get())));
    worker::connect(app, precision, planning.busy);

    worker::connect(app, memo(move || app.economy().map(Errand::Economy)), RwSignal::new(false));

    let dialog = memo(move || match planning.dialog.get()? {
        Dialog::Gallery => {
            Some(Errand::Thumbnails(planning.gallery.get(), app.theme.get() == Theme::Dark))
        }
        Dialog::Import(_) => {
            let names = Scenario { joint_prior: None, ..app.draft.get().without_designs() };
            Some(Errand::Import(Arc::new(names), planning.table.get()?))
        }
        Dialog::Export => Some(Errand::Export(Arc::new(export::Request {
            kind: planning.export.get()?,
            scenario: Scenario::clone(&app.draft.get()),
            effort: app.effort.get(),
            wish: planning.wish.get(),
            link: link(app, Mode::Full, false),
        }))),
    });
    worker::connect(app, dialog, RwSignal::new(false));
}

impl Question for Errand {
    type Task = Task;

    fn task(&self, id: u32) -> Task {
        let own = |scenario: &Arc<Scenario>| Scenario::clone(scenario);
        match self {
            Self::Responses(scenario, views) => {
                Task::Responses { id, scenario: own(scenario), views: views.clone() }
            }
            Self::Precision(scenario) => Task::Precision { id, scenario: own(scenario) },
            Self::Economy(request) => {
                Task::Economy { id, request: economy::Request::clone(request) }
            }
            Self::Thumbnails(gallery, dark) => Task::Thumbnails {
                id,
                scenarios: gallery.iter().map(|(_, it)| it.clone()).collect(),
                dark: *dark,
            },
            Self::Import(scenario, table) => {
                Task::Import { id, scenario: own(scenario), table: table.clone() }
            }
            Self::Export(request) => Task::Export { id, request: export::Request::clone(request) },
        }
    }

    fn accept(&self, app: App, answer: Answer) -> Option<bool> {
        let planning = &app.planning;
        match self {
            // An invalid draft has no responses, and the last ones stay.
            Self::Responses(scenario, _) => {
                let views: Vec<crate::search::Responses> = answer.findings()?;
                if let (Some(fan), Some(last)) = (views.first(), views.last()) {
                    planning.fan.set(Some(Arc::new(fan.clone())));
                    app.searching.responses.set(Some(Arc::new((scenario.clone(), last.clone()))));
                }
            }
            Self::Precision(scenario) => match answer.findings()?.pop()? {
                Err(Obstacle::Invalid(_)) => {}
                found => planning.precision.set(Some(Arc::new((scenario.clone(), found)))),
            },
            Self::Economy(request) => {
                let Some(found) = answer.findings()?.pop() else { return Some(false) };
                planning.economical.set(Some((request.clone(), found)));
            }
            Self::Thumbnails(..) => planning.thumbnails.set(answer.findings()?),
            Self::Import(_, table) => {
                let (purpose, reading) = answer.findings()?.pop()?;
                planning.read.set(Some(Arc::new(Read { table: table.clone(), purpose, reading })));
            }
            Self::Export(request) => {
                match answer.findings::<Result<String, Vec<Fault>>>()?.pop()? {
                    Ok(text) => save(app, request, &text),
                    Err(faults) => planning
                        .refusal
                        .set(faults.into_iter().next().map(|it| request.scenario.restated(it))),
                }
                planning.export.set(None);
            }
        }
        Some(true)
    }
}

fn save(app: App, export::Request { kind, scenario, .. }: &export::Request, text: &str) {
    let (title, design) = (Slot::Title.read(scenario), |d| Slot::DesignName(d).read(scenario));
    let name = match *kind {
        Kind::Report => format!("report {title}"),
        Kind::Design(d) => format!("design {}", design(d)),
        Kind::RunSheet(d) => format!("run sheet {}", design(d)),
        Kind::Scores => format!("scores {title}"),
        Kind::Curves => format!("curves {title}"),
        Kind::Nodes => format!("nodes {title}"),
    };
    files::save_text(app, &name, if *kind == Kind::Report { "html" } else { "csv" }, text);
}
