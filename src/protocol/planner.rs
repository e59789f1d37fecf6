//! What the planner is asked: all that the first result does not need.

use serde::{Deserialize, Serialize};

use super::{Stepper, stepper};
use crate::{analysis::Response, scenario::Scenario, search};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Search(search::Request),
    Responses { id: u32, scenario: Scenario },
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
            Self::Responses { id, scenario } => {
                stepper((id, scenario), |(id, scenario)| Response {
                    id: *id,
                    findings: search::responses(scenario).into_iter().collect(),
                    last: true,
                })
            }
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
