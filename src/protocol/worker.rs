//! What the page's own program is asked. The first result waits for it, so it holds little.

use serde::{Deserialize, Serialize};

use super::{Stepper, stepper};
use crate::{
    analysis::{self, explore},
    scenario::Scenario,
};

#[derive(Serialize, Deserialize)]
pub enum Task {
    Compare(analysis::Request),
    Explore(explore::Request),
}

impl super::Task for Task {
    const PROGRAM: &str = "app";

    fn scenario(&mut self) -> Option<&mut Scenario> {
        match self {
            Self::Compare(request) => Some(&mut request.scenario),
            Self::Explore(request) => Some(&mut request.scenario),
        }
    }

    fn start(self) -> Stepper {
        match self {
            Self::Compare(request) => stepper(analysis::Job::new(request), analysis::Job::step),
            Self::Explore(request) => stepper(explore::Job::new(request), explore::Job::step),
        }
    }
}
