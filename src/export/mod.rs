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

use crate::analysis::{self, Checks, Comparison, Finding, Panel};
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
        Kind::Report => Ok(report::report(request, &Findings::new(scenario, *effort)?)),
        Kind::Design(design) => designs::design(scenario, design),
        Kind::RunSheet(design) => designs::run_sheet(scenario, design),
        Kind::Scores => {
            Ok(results::scores(scenario, &analysis::evaluate(scenario.clone(), *effort)?.0))
        }
        Kind::Curves => Ok(results::curves(scenario, &Findings::new(scenario, *effort)?.panels)),
        Kind::Nodes => results::nodes(scenario, *effort),
    }
}

/// All that the Compare and Checks tabs show.
struct Findings {
    comparison: Comparison,
    panels: Vec<Panel>,
    checks: Checks,
}

impl Findings {
    fn new(scenario: &Scenario, effort: u8) -> Result<Self, Vec<Fault>> {
        let (scenario, windows) = (scenario.clone(), Vec::new());
        let mut job = analysis::Job::new(analysis::Request {
            id: 0,
            scenario,
            effort,
            windows,
            explain: false,
        });
        let (mut scores, mut panels) = (None, Vec::new());
        for finding in std::iter::repeat_with(|| job.step().findings).flatten() {
            match finding {
                Finding::Refused(faults) => return Err(faults),
                Finding::Scores(latest) => scores = Some(latest),
                Finding::Curves(latest) => panels = latest,
                Finding::Explanation(_) => {}
                Finding::Checks(checks) => {
                    return Ok(Self {
                        comparison: scores.expect("scores come before checks"),
                        panels,
                        checks,
                    });
                }
            }
        }
        unreachable!("an analysis ends with its checks")
    }
}
