//! What the page asks of its workers. Each answer is a [`Response`] in JSON.

mod kept;
pub mod planner;
#[cfg(feature = "browser")]
mod pool;
#[cfg(feature = "browser")]
mod serve;
pub mod worker;

use serde::{Serialize, de::DeserializeOwned};

use crate::{analysis::Response, scenario::Scenario};
pub use kept::Kept;
#[cfg(feature = "browser")]
pub use serve::serve;

/// Milliseconds. A worker that takes longer to acknowledge a request is stuck in an old one.
pub const STUCK: f64 = 3000.0;

pub trait Task: Serialize + DeserializeOwned {
    /// The binary that does these tasks.
    const PROGRAM: &str;

    /// The scenario, if its tables are worth keeping for the next task.
    fn scenario(&mut self) -> Option<&mut Scenario> {
        None
    }

    fn start(self) -> Stepper;
}

/// Does a few milliseconds of work. Gives any answer, and whether the task is done.
pub type Stepper = Box<dyn FnMut() -> (Option<String>, bool)>;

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
