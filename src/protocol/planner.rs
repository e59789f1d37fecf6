//! What the planner is asked: all that the first result does not need.

use serde::{Deserialize, Serialize};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Stepper, stepper};
use crate::import::{self, Purpose, Reading, Role};
use crate::{analysis::Response, export, plot, scenario::Scenario, search, study};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Search(search::Request),
    /// A finding for each view: along a factor, or else as a map.
    Responses {
        id: u32,
        scenario: Scenario,
        views: Vec<Option<usize>>,
    },
    Precision {
        id: u32,
        scenario: Scenario,
    },
    Economy {
        id: u32,
        request: study::economy::Request,
    },
    /// A picture in SVG for each scenario.
    Thumbnails {
        id: u32,
        scenarios: Vec<Scenario>,
        dark: bool,
    },
    Import {
        id: u32,
        scenario: Scenario,
        table: Table,
    },
    Export {
        id: u32,
        request: export::Request,
    },
}

/// A user's table, and what has been said of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub base64: std::sync::Arc<str>,
    pub purpose: Option<Purpose>,
    pub roles: Option<Vec<Role>>,
}

impl Table {
    /// A table of no stated purpose holds draws if it names more parameters than factors.
    fn read(&self, scenario: &Scenario) -> (Purpose, Reading) {
        let bytes = BASE64_STANDARD.decode(&*self.base64).expect("the browser encoded it");
        let read = |purpose| {
            (purpose, import::read(&bytes, &self.name, scenario, purpose, self.roles.as_deref()))
        };
        let matches = |(_, it): &(_, Reading)| {
            it.columns.iter().filter(|it| matches!(it.role, Role::Value(_))).count()
        };
        let first = read(self.purpose.unwrap_or(Purpose::Designs));
        let other =
            (self.purpose.is_none() && first.1.result.is_err()).then(|| read(Purpose::Draws));
        other
            .filter(|other| other.1.result.is_ok() && matches(other) > matches(&first))
            .unwrap_or(first)
    }
}
/// The one kind of finding that a search has.
#[derive(Serialize, Deserialize)]
pub struct SearchNews {
    pub progress: search::Progress,
    pub answer: Option<search::Answer>,
}

impl super::Task for Task {
    const PROGRAM: &str = "planner";

    fn start(self) -> Stepper {
        match self {
            Self::Search(request) => stepper((search::Job::new(request), None), search_step),
            Self::Precision { id, scenario } => {
                stepper(study::Job::new(id, scenario), study::Job::step)
            }
            Self::Economy { id, request } => {
                stepper(study::economy::Job::new(id, request), study::economy::Job::step)
            }
            Self::Responses { id, scenario, views } => at_once(id, move || {
                views.iter().filter_map(|along| search::responses(&scenario, *along).ok()).collect()
            }),
            Self::Thumbnails { id, scenarios, dark } => at_once(id, move || {
                scenarios.iter().map(|it| thumbnail(it, dark).unwrap_or_default()).collect()
            }),
            Self::Import { id, scenario, table } => {
                at_once(id, move || vec![table.read(&scenario)])
            }
            Self::Export { id, request } => at_once(id, move || vec![export::export(&request)]),
        }
    }
}

fn at_once<F: Serialize + 'static>(id: u32, find: impl Fn() -> Vec<F> + 'static) -> Stepper {
    stepper((id, find), |(id, find)| Response { id: *id, findings: find(), last: true })
}

fn thumbnail(scenario: &Scenario, dark: bool) -> Option<String> {
    let responses = search::responses(scenario, Some(0)).ok()?;
    plot::thumbnail((96.0, 64.0), scenario, &responses)?.to_svg(if dark {
        plot::Theme::Dark
    } else {
        plot::Theme::Light
    })
}
/// Progress is news only when it would look different from what was `told`.
fn search_step((job, told): &mut (search::Job, Option<search::Progress>)) -> Response<SearchNews> {
    let search::Response { id, progress, answer } = job.step();
    let is_told = told
        .as_ref()
        .is_some_and(|told| told.best == progress.best && progress.share < told.share + 0.01);
    let last = answer.is_some();
    let news =
        (last || !is_told).then(|| SearchNews { progress: told.insert(progress).clone(), answer });
    Response { id, findings: news.into_iter().collect(), last }
}
