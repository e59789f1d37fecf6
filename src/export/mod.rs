//! Files to take away: tables for spreadsheets, and a report for the protocol.
//!
//! Each is worked out afresh from the scenario, so none can hold a stale or unfinished number.

mod csv;
mod designs;
mod html;
mod methods;
mod report;
mod results;

use serde::{Deserialize, Serialize};

use crate::analysis::{self, Findings};
use crate::scenario::{Fault, Scenario};
use crate::study::Wish;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Report,
    /// The index counts designs.
    Design(usize),
    RunSheet(usize),
    Scores,
    Curves,
    Nodes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub kind: Kind,
    pub scenario: Scenario,
    pub effort: u8,
    pub wish: Wish,
    /// `None` if the scenario is too large for one.
    pub link: Option<String>,
}

pub fn export(request: &Request) -> Result<String, Vec<Fault>> {
    let Request { scenario, effort, .. } = request;
    match request.kind {
        Kind::Report => Ok(report::report(request, &Findings::new(scenario.clone(), *effort)?)),
        Kind::Design(design) => designs::design(scenario, design),
        Kind::RunSheet(design) => designs::run_sheet(scenario, design),
        Kind::Scores => {
            Ok(results::scores(scenario, &analysis::evaluate(scenario.clone(), *effort)?.0))
        }
        Kind::Curves => {
            Ok(results::curves(scenario, &Findings::new(scenario.clone(), *effort)?.panels))
        }
        Kind::Nodes => results::nodes(scenario, *effort),
    }
}
