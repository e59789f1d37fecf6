//! The design of a given size that does best on a precision goal.
//!
//! The scenario's own criterion may care about other things, so the search is for the goal's
//! quantity alone. What it finds is then measured against the goal, as the user's designs are.

use serde::{Deserialize, Serialize};

use super::{Precision, Wish, errors};
use crate::{
    analysis::Response,
    scenario::{Criterion, CriterionKind, Design, Fault, Scenario, Target},
    search::{self, Answer, Question},
};

/// The goal is a quantile of the variance, which the search cannot aim at. The mean of its logarithm
/// usually serves, and otherwise its plain mean, which cares more for the bad cases.
const AIMS: [CriterionKind; 2] = [CriterionKind::D, CriterionKind::A];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub scenario: Scenario,
    pub wish: Wish,
    pub runs: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Economy {
    /// With the runs that would be enough in its proportions.
    Found {
        design: Design,
        needed: f64,
    },
    /// No design that was found meets the goal with these runs.
    Short,
    Refused(Fault),
}

enum Stage {
    Searching(search::Job),
    Measuring(Box<Scenario>, Box<errors::Job>),
}

pub struct Job {
    id: u32,
    request: Request,
    target: Target,
    aim: usize,
    stage: Stage,
}

impl Job {
    pub fn new(id: u32, mut request: Request) -> Self {
        let mut targets = errors::quantities(&request.scenario);
        let target = targets
            .swap_remove(Some(request.wish.quantity).filter(|k| *k < targets.len()).unwrap_or(0));
        request.scenario.edit_search(|search| {
            (search.runs, search.objective) = (Some(request.runs.into()), None)
        });
        Self { id, stage: search(&request.scenario, &target, AIMS[0]), request, target, aim: 0 }
    }

    pub fn step(&mut self) -> Response<Economy> {
        let finding = self.advance();
        Response { id: self.id, last: finding.is_some(), findings: finding.into_iter().collect() }
    }

    fn advance(&mut self) -> Option<Economy> {
        let found = match &mut self.stage {
            Stage::Searching(job) => match job.step().answer? {
                Answer::Refused(mut faults) => {
                    return Some(Economy::Refused(faults.swap_remove(0)));
                }
                Answer::Optimum(optimum) if optimum.warning.is_none() => {
                    let name = format!("Best for {}", errors::name(&self.target));
                    let designs = vec![Design { name, ..optimum.found.design }];
                    let scenario = Scenario { designs, ..self.request.scenario.clone() };
                    self.stage = Stage::Measuring(
                        scenario.clone().into(),
                        errors::Job::new(0, scenario).into(),
                    );
                    return None;
                }
                _ => None,
            },
            Stage::Measuring(scenario, job) => {
                let precision =
                    Some(job.step()).filter(|response| response.last)?.findings.pop()?;
                precision.ok().and_then(|it| self.request.verdict(scenario, &it))
            }
        };
        self.aim += 1;
        match (found, AIMS.get(self.aim)) {
            (None, Some(kind)) => {
                self.stage = search(&self.request.scenario, &self.target, *kind);
                None
            }
            (found, _) => Some(found.unwrap_or(Economy::Short)),
        }
    }
}

impl Request {
    /// The scenario's one design, if it meets the goal.
    fn verdict(&self, scenario: &Scenario, precision: &Precision) -> Option<Economy> {
        let needed = self.wish.goal(scenario, precision).ok()?.needed(0)?;
        (needed <= self.runs)
            .then(|| Economy::Found { design: scenario.designs[0].clone(), needed })
    }
}

fn search(scenario: &Scenario, target: &Target, kind: CriterionKind) -> Stage {
    let criterion = Criterion { kind, targets: vec![target.clone()] };
    let (scenario, question) =
        (Scenario { criterion, ..scenario.clone() }, Question::Optimum { plot: false });
    Stage::Searching(search::Job::new(search::Request { id: 0, scenario, effort: 0, question }))
}
