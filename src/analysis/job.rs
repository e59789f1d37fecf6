//! A request worked through in short steps, so that a newer one can take its place at any time.

use super::{
    Checks, Comparison, Finding, Panel, Request, Response,
    checks::{Checker, History},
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

/// Curves that are on course to settle within this work are never shown as a sketch.
const BRIEF: u64 = 8_000_000;

/// The work between two showings of curves that are being refined.
const REDRAWING: u64 = 100_000_000;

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
    curves: Vec<Curves>,
    /// The work done, and the values left rough, when the curves had all been sketched.
    sketched: Option<(u64, usize)>,
    /// The work at which curves that have been drawn are next sent.
    next_drawing: u64,
    is_drawn: bool,
    checker: Option<Checker>,
    is_checked: bool,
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
            curves: Vec::new(),
            sketched: None,
            next_drawing: 0,
            is_drawn: false,
            checker: None,
            is_checked: false,
        })
    }

    fn of(scenario: Scenario, effort: u8) -> Result<Self, Vec<Fault>> {
        Self::new(Request { id: 0, scenario, effort, windows: Vec::new(), explain: false })
    }

    fn finish(mut self) -> Findings {
        let (mut panels, mut checks, mut is_last) = (Vec::new(), None, false);
        while !is_last {
            let findings;
            (findings, is_last) = self.step();
            for finding in findings {
                match finding {
                    Finding::Curves(drawn) => panels = drawn,
                    Finding::Checks(found) => checks = Some(found),
                    _ => {}
                }
            }
        }
        let (comparison, checks) = self.shown.zip(checks).expect("there are scores and checks");
        Findings { comparison, panels, checks }
    }

    /// The findings, and whether they are the last.
    fn step(&mut self) -> (Vec<Finding>, bool) {
        let (until, mut findings) = (self.scoring.work() + STEP, Vec::new());
        while self.scoring.work() < until {
            let finding = if self.shown.is_some() && !self.is_drawn || self.is_checked {
                self.advance_curves()
            } else if !self.scoring.settled {
                self.advance_scores()
            } else if findings.is_empty() {
                self.advance_checks()
            } else {
                // Scores and curves should not wait for the checks.
                break;
            };
            let explains = self.request.explain && matches!(finding, Some(Finding::Scores(_)));
            findings.extend(finding);
            findings.extend(explains.then(|| Finding::Explanation(self.scoring.explanation())));
            if self.is_checked && self.curves.iter().all(Curves::is_refined) {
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
        let (work, integrand) = (self.scoring.work(), &mut self.scoring.integrator.integrand);
        if let Some(curves) = self.curves.last_mut().filter(|curves| !curves.is_sketched()) {
            curves.sketch(integrand);
            return None;
        } else if let Some(parameter) = self.uncertain.pop() {
            let window = self.request.windows.get(parameter).copied().flatten();
            self.curves.push(Curves::new(integrand, parameter, window));
            return None;
        }
        let left: usize = self.curves.iter().map(Curves::roughness).sum();
        let (start, all) = *self.sketched.get_or_insert((work, left));
        let due = match (self.is_drawn, self.scoring.settled) {
            (true, _) => self.next_drawing,
            // A quarter of the work is allowed at once, and the rest as values settle.
            (false, true) => start + BRIEF - BRIEF * 3 / 4 * left as u64 / all.max(1) as u64,
            // Scores that are still being refined come first.
            (false, false) => start,
        };
        if work < due
            && let Some(curves) = self.curves.iter_mut().find(|curves| !curves.is_refined())
        {
            curves.refine(&mut self.scoring, self.request.effort);
            if !self.curves.iter().all(Curves::is_refined) {
                return None;
            }
        }
        (self.is_drawn, self.next_drawing) = (true, work + REDRAWING);
        Some(Finding::Curves(self.curves.iter().map(|curves| curves.panel.clone()).collect()))
    }

    fn advance_checks(&mut self) -> Option<Finding> {
        let (scenario, comparison) = (&self.request.scenario, self.shown.as_ref()?);
        let checker = self.checker.get_or_insert_with(|| Checker::new(&self.scoring));
        let checks = checker.advance(scenario, &mut self.scoring, comparison, &mut self.history)?;
        (self.is_checked, self.next_drawing) = (true, self.scoring.work() + REDRAWING);
        Some(Finding::Checks(checks))
    }
}
