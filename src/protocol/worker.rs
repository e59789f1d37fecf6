//! What the first worker is asked. It is fetched with the page, so it holds little.

use serde::{Deserialize, Serialize};

use super::{Stepper, stepper};
use crate::analysis::{self, explore};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Compare(analysis::Request),
    Explore(explore::Request),
}

impl super::Task for Task {
    const PROGRAM: &str = "worker";

    fn start(self) -> Stepper {
        match self {
            Self::Compare(request) => stepper(analysis::Job::new(request), analysis::Job::step),
            Self::Explore(request) => stepper(explore::Job::new(request), explore::Job::step),
        }
    }
}
