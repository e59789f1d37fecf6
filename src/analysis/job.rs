//! A request worked through in short steps, so that a newer one can take its place at any time.

use super::{
    Checks, Comparison, Finding, Panel, Request, Response,
    checks::{self, History, Spreads},
    curves::Curves,
    scoring::Scoring,
};
use crate::scenario::{Fault, Scenario};

/// The work of one step: a few milliseconds.
pub(super) const STEP: u64 = 2_000_000;

/// Scores that are not final after this much work are shown as they stand, and again each time the
/// work has grown as much as it was.
const FIRST_SHOWING: u64 = 2_000_000;

/// The work of about a frame. Scores that would be replaced sooner only keep the page from the next.
const FRAME: u64 = 16_000_000;

/// With a prescribed number of nodes the last scores are the ones wanted, so fewer are shown on the way.
const PAUSE: u64 = 500_000_000;

pub struct Job {
    id: u32,
    state: Result<Analysis, Vec<Fault>>,
}

impl Job {
    pub fn new(request: Request) -> Self {
        Self { id: request.id, state: Analysis::new(request) }
    }

    pub fn step(&mut self) -> Response {
        let (findings, last) = match &mut self.state {
            Ok(analysis) => analysis.step(),
            Err(faults) => (vec![Finding::Refused(faults.clone())], true),
        };
        Response { id: self.id, findings, last }
    }
}

/// All that an analysis ends with.
pub struct Findings {
    pub comparison: Comparison,
    pub panels: Vec<Panel>,
    pub checks: Checks,
}

impl Findings {
    pub fn new(scenario: Scenario, effort: u8) -> Result<Self, Vec<Fault>> {
        Ok(Analysis::of(scenario, effort)?.finish())
    }
}

/// The final scores and the checks, without the work of the curves.
pub fn evaluate(scenario: Scenario, effort: u8) -> Result<(Comparison, Checks), Vec<Fault>> {
    let analysis = Analysis { uncertain: Vec::new(), ..Analysis::of(scenario, effort)? };
    let Findings { comparison, checks, .. } = analysis.finish();
    Ok((comparison, checks))
}

struct Analysis {
    request: Request,
    scoring: Scoring,
    history: History,
    shown: Option<Comparison>,
    next_showing: u64,
    /// The parameters that have no panel yet, last first.
    uncertain: Vec<usize>,
    curves: Option<Curves>,
    /// `None` once they have been sent.
    panels: Option<Vec<Panel>>,
    spreads: Option<Spreads>,
}

impl Analysis {
    fn new(request: Request) -> Result<Self, Vec<Fault>> {
        let scoring = Scoring::new(&request.scenario, request.effort)?;
        let marginals = &scoring.problem.parameters.marginals;
        let uncertain =
            (0..marginals.len()).rev().filter(|i| marginals[*i].is_uncertain()).collect();
        let cost = scoring.integrator.integrand.cost();
        let is_brief = scoring.problem.plan.nodes.is_some_and(|nodes| nodes as u64 * cost < FRAME);
        Ok(Self {
            scoring,
            request,
            history: History::default(),
            shown: None,
            next_showing: if is_brief { FRAME } else { FIRST_SHOWING },
            uncertain,
            curves: None,
            panels: Some(Vec::new()),
            spreads: None,
        })
    }

    fn of(scenario: Scenario, effort: u8) -> Result<Self, Vec<Fault>> {
        Self::new(Request { id: 0, scenario, effort, windows: Vec::new(), explain: false })
    }

    fn finish(mut self) -> Findings {
        let mut panels = Vec::new();
        loop {
            for finding in self.step().0 {
                match finding {
                    Finding::Curves(drawn) => panels = drawn,
                    Finding::Checks(checks) => {
                        let comparison = self.shown.expect("scores come before checks");
                        return Findings { comparison, panels, checks };
                    }
                    _ => {}
                }
            }
        }
    }

    /// The findings, and whether they are the last.
    fn step(&mut self) -> (Vec<Finding>, bool) {
        let (until, mut findings) = (self.scoring.work() + STEP, Vec::new());
        while self.scoring.work() < until {
            let finding = if self.shown.is_some() && self.panels.is_some() {
                self.advance_curves()
            } else if !self.scoring.settled {
                self.advance_scores()
            } else if findings.is_empty() {
                self.advance_checks()
            } else {
                // Scores and curves should not wait for the checks.
                break;
            };
            if self.request.explain && matches!(finding, Some(Finding::Scores(_))) {
                findings.extend(finding);
                findings.push(Finding::Explanation(self.scoring.explanation()));
                continue;
            }
            findings.extend(finding);
            if let Some(Finding::Checks(_)) = findings.last() {
                return (findings, true);
            }
        }
        (findings, false)
    }

    fn advance_scores(&mut self) -> Option<Finding> {
        if !self.scoring.advance() {
            return None;
        }
        // Planning takes cells apart, so a provisional result has to be read first.
        self.history.record(&self.scoring);
        let provisional = (self.scoring.work() >= self.next_showing)
            .then(|| self.scoring.comparison(self.request.scenario.scale));
        self.scoring.plan();
        let comparison = if self.scoring.settled {
            self.scoring.comparison(self.request.scenario.scale)
        } else {
            provisional?
        };
        let is_prescribed = self.scoring.problem.plan.nodes.is_some();
        self.next_showing = 2 * self.scoring.work() + if is_prescribed { PAUSE } else { FRAME };
        self.shown = Some(comparison.clone());
        Some(Finding::Scores(comparison))
    }

    fn advance_curves(&mut self) -> Option<Finding> {
        let integrand = &mut self.scoring.integrator.integrand;
        let Some(mut curves) = self.curves.take().or_else(|| {
            let parameter = self.uncertain.pop()?;
            Some(Curves::new(
                integrand,
                parameter,
                self.request.windows.get(parameter).copied().flatten(),
            ))
        }) else {
            return self.panels.take().map(Finding::Curves);
        };
        match curves.advance(integrand) {
            true => self.panels.as_mut()?.push(curves.panel),
            false => self.curves = Some(curves),
        }
        None
    }

    fn advance_checks(&mut self) -> Option<Finding> {
        let integrand = &mut self.scoring.integrator.integrand;
        let spreads = self.spreads.get_or_insert_with(|| Spreads::new(integrand));
        let comparison = self.shown.as_ref().filter(|_| spreads.advance(integrand))?;
        self.history.add_crude_rules(&self.request.scenario, &self.scoring);
        Some(Finding::Checks(checks::run(
            &self.request.scenario,
            &mut self.scoring,
            comparison,
            &self.history,
            spreads,
        )))
    }
}
