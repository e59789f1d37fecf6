//! What the page asks of a worker. Each answer is a [`Response`] in JSON.

use serde::{Deserialize, Serialize};

use crate::{
    analysis::{self, Response, explore},
    scenario::Scenario,
    search,
};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Compare(analysis::Request),
    Explore(explore::Request),
    Search(search::Request),
    Responses {
        id: u32,
        scenario: Scenario,
    },
    /// Drop whatever is in hand.
    Rest,
}

/// The one kind of finding that a search has.
#[derive(Serialize, Deserialize)]
pub struct SearchNews {
    pub progress: search::Progress,
    pub answer: Option<search::Answer>,
}

/// Does a few milliseconds of work. Gives any answer, and whether the task is done.
pub type Stepper = Box<dyn FnMut() -> (Option<String>, bool)>;

impl Task {
    pub fn start(self) -> Stepper {
        match self {
            Self::Compare(request) => stepper(analysis::Job::new(request), analysis::Job::step),
            Self::Explore(request) => stepper(explore::Job::new(request), explore::Job::step),
            Self::Search(request) => stepper((search::Job::new(request), None), search_step),
            Self::Responses { id, scenario } => {
                stepper((id, scenario), |(id, scenario)| Response {
                    id: *id,
                    findings: search::responses(scenario).into_iter().collect(),
                    last: true,
                })
            }
            Self::Rest => Box::new(|| (None, true)),
        }
    }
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

fn stepper<J: 'static, F: Serialize + 'static>(
    mut job: J,
    step: fn(&mut J) -> Response<F>,
) -> Stepper {
    Box::new(move || {
        let response = step(&mut job);
        let is_news = response.last || !response.findings.is_empty();
        (
            is_news.then(|| serde_json::to_string(&response).expect("findings are plain data")),
            response.last,
        )
    })
}
