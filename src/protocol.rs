//! What the page asks of a worker. Each answer is a [`Response`] in JSON.

use serde::{Deserialize, Serialize};

use crate::analysis::{self, Response, explore};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Compare(analysis::Request),
    Explore(explore::Request),
    /// Drop whatever is in hand.
    Rest,
}

/// Does a few milliseconds of work. Gives any answer, and whether the task is done.
pub type Stepper = Box<dyn FnMut() -> (Option<String>, bool)>;

impl Task {
    pub fn start(self) -> Stepper {
        match self {
            Self::Compare(request) => stepper(analysis::Job::new(request), analysis::Job::step),
            Self::Explore(request) => stepper(explore::Job::new(request), explore::Job::step),
            Self::Rest => Box::new(|| (None, true)),
        }
    }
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
