//! Standard errors at points of the prior. Each comes from the information at that point, since
//! the averaged matrix would promise too much.
//!
//! The variance of one quantity is minus the A-criterion with it as the only target, so it has all
//! the care that scores have, even where the information is singular.

use std::sync::Arc;

use super::{Obstacle, Percentiles, Precision, Quantity};
use crate::analysis::{Response, sample};
use crate::integral::{Care, Evaluator, Status};
use crate::number::column::BLOCK;
use crate::prior::{Nodes, Space};
use crate::problem::Problem;
use crate::scenario::edit::Slot;
use crate::scenario::{
    Criterion, CriterionKind, Design, Family, Formula, Model, Scale, Scenario, Target,
};

/// The nodes of a first look, and of a second if the work allows.
const FEW: usize = 256;
const MANY: usize = 16_384;

/// The work of a step, and of the second look: a few milliseconds, and a second or two.
const STEP: u64 = 2_000_000;
const BUDGET: u64 = 1_500_000_000;

pub struct Job {
    id: u32,
    survey: Result<Survey, Obstacle>,
}

impl Job {
    pub fn new(id: u32, scenario: Scenario) -> Self {
        Self { id, survey: Survey::new(scenario) }
    }

    pub fn step(&mut self) -> Response<Result<Precision, Obstacle>> {
        let (finding, last) = match &mut self.survey {
            Ok(survey) => match survey.advance() {
                Ok(Some(precision)) => (Some(Ok(precision)), !survey.look_closer()),
                Ok(None) => (None, false),
                Err(obstacle) => (Some(Err(obstacle)), true),
            },
            Err(obstacle) => (Some(Err(obstacle.clone())), true),
        };
        Response { id: self.id, findings: finding.into_iter().collect(), last }
    }
}

pub fn precision(scenario: &Scenario) -> Result<Precision, Obstacle> {
    let mut job = Job::new(0, scenario.clone());
    let mut last = std::iter::repeat_with(|| job.step()).find(|response| response.last);
    last.as_mut().and_then(|last| last.findings.pop()).expect("the last step has the answer")
}

struct Survey {
    scenario: Scenario,
    targets: Vec<Target>,
    space: Space,
    blocks: Vec<Nodes>,
    weights: Vec<f64>,
    done: Vec<Quantity>,
    current: Option<Pass>,
    work: u64,
}

/// One quantity, design by design.
struct Pass {
    quantity: Quantity,
    evaluator: Evaluator,
    values: Vec<f64>,
    /// The present design's so far.
    variances: Vec<f64>,
}

impl Survey {
    fn new(mut scenario: Scenario) -> Result<Self, Obstacle> {
        let space = Problem::new(&scenario).map_err(Obstacle::Invalid)?.parameters.space(!0);
        match scenario.regression() {
            None => return Err(Obstacle::NoRegression),
            Some(model) if model.family == Family::Normal && model.sd.is_none() => {
                return Err(Obstacle::NoSd);
            }
            _ if scenario.designs.is_empty() => return Err(Obstacle::NoDesigns),
            _ => {}
        }
        (scenario.scale, scenario.integration) = (Scale::PerRun, Default::default());
        let targets = quantities(&scenario);
        let (blocks, weights, done) = Default::default();
        let mut survey =
            Self { scenario, targets, space, blocks, weights, done, current: None, work: 0 };
        survey.place(FEW);
        Ok(survey)
    }

    fn place(&mut self, count: usize) {
        let (points, weights): (Vec<_>, _) =
            sample::points(&self.space, None, count).into_iter().unzip();
        let block = |points: &[Vec<f64>]| {
            let mut nodes = self.space.nodes();
            self.space.place(&mut nodes, points);
            nodes
        };
        (self.blocks, self.weights, self.work) =
            (points.chunks(BLOCK).map(block).collect(), weights, 0);
    }

    /// Starts again on more nodes, if there are more and the work allows.
    fn look_closer(&mut self) -> bool {
        let (seen, atoms) =
            (self.weights.len(), (self.space.dimension() == 0).then(|| self.space.combinations()));
        let affordable =
            (BUDGET.saturating_mul(seen as u64) / self.work.max(1)).clamp(1, 1 << 17) as usize;
        let count =
            atoms.filter(|atoms| *atoms <= affordable).unwrap_or(MANY.min(1 << affordable.ilog2()));
        let is_closer = seen < 2 * FEW && count > seen.max(FEW);
        is_closer.then(|| self.place(count)).is_some()
    }

    /// Does a step's work, and gives the result once every quantity has been seen.
    fn advance(&mut self) -> Result<Option<Precision>, Obstacle> {
        let until = self.work + STEP;
        while self.work < until {
            let Some(target) = self.targets.get(self.done.len()) else {
                let quantities = std::mem::take(&mut self.done);
                return Ok(Some(Precision { quantities, nodes: self.weights.len() }));
            };
            let mut pass = self.current.take().unwrap_or_else(|| self.begin(target));
            let (design, nodes) =
                (pass.quantity.errors.len(), &self.blocks[pass.variances.len() / BLOCK]);
            // Once a flaw has been confirmed a few times, confirming it again only costs time.
            let trust_flaws =
                pass.variances.iter().take(BLOCK).filter(|it| it.is_nan()).count() >= 32;
            let (utilities, is_undefined) =
                evaluate(&mut pass.evaluator, design, &self.space, nodes, trust_flaws);
            if is_undefined {
                let sd_follows_mean = Slot::Sd.read(&self.scenario).contains("mean");
                return Err(Obstacle::Undefined {
                    design: self.scenario.designs[design].name.clone(),
                    sd_follows_mean,
                });
            }
            pass.variances.extend(utilities.into_iter().map(|utility| -utility));
            self.work += std::mem::take(&mut pass.evaluator.work);
            if pass.variances.len() == self.weights.len() {
                let errors: Vec<f64> = pass.variances.drain(..).map(f64::sqrt).collect();
                let relative = errors
                    .iter()
                    .zip(&pass.values)
                    .map(|(error, value)| error / value.abs())
                    .collect();
                pass.quantity
                    .errors
                    .push([errors, relative].map(|it| percentiles(it, &self.weights)));
            }
            match pass.quantity.errors.len() == self.scenario.designs.len() {
                true => self.done.push(pass.quantity),
                false => self.current = Some(pass),
            }
        }
        Ok(None)
    }

    fn begin(&self, target: &Target) -> Pass {
        let evaluator = |scenario: Scenario| {
            Evaluator::new(Arc::new(Problem::new(&scenario).expect("a part of a valid scenario")))
        };
        // A utility entered directly is the engine's way to evaluate a formula in the parameters.
        let itself = Design {
            name: "value".into(),
            utility: Some(target.formula.clone()),
            ..Design::default()
        };
        let mut value = evaluator(Scenario {
            model: Model::Utility { loss: false },
            criterion: Criterion::default(),
            designs: vec![itself],
            ..self.scenario.clone()
        });
        let criterion = Criterion { kind: CriterionKind::A, targets: vec![target.clone()] };

        Pass {
            quantity: Quantity {
                name: name(target),
                unit: target.unit.clone(),
                errors: Vec::new(),
            },
            evaluator: evaluator(Scenario { criterion, ..self.scenario.clone() }),
            values: self
                .blocks
                .iter()
                .flat_map(|nodes| evaluate(&mut value, 0, &self.space, nodes, true).0)
                .collect(),
            variances: Vec::new(),
        }
    }
}

/// The targets, then each estimated parameter that is not one of them.
fn quantities(scenario: &Scenario) -> Vec<Target> {
    let mut targets = scenario.criterion.targets.clone();
    for parameter in scenario.parameters.iter().filter(|parameter| !parameter.known) {
        let (formula, unit) = (Formula(parameter.name.clone()), parameter.unit.clone());
        match targets.iter_mut().find(|target| target.formula.0.trim() == formula.0) {
            Some(target) => target.unit = target.unit.take().or(unit),
            None => targets.push(Target { formula, label: None, unit }),
        }
    }
    targets
}

fn name(target: &Target) -> String {
    target.label.clone().unwrap_or(target.formula.0.clone())
}

/// Of the quantities that have standard errors.
pub fn names(scenario: &Scenario) -> Vec<String> {
    quantities(scenario).iter().map(name).collect()
}

/// The utilities, NaN where there is no finite one, and whether any is undefined.
fn evaluate(
    evaluator: &mut Evaluator,
    design: usize,
    space: &Space,
    nodes: &Nodes,
    trust_flaws: bool,
) -> (Vec<f64>, bool) {
    let care = Care { allowed: 1e-5, trust_flaws, weights: &[] };
    let values = evaluator.evaluate(design, space, nodes, &Default::default(), care);
    let utility = |lane: usize| {
        if values.status[lane] == Status::Regular { values.utility[lane] } else { f64::NAN }
    };
    ((0..nodes.len).map(utility).collect(), values.status[..nodes.len].contains(&Status::Undefined))
}

fn percentiles(mut errors: Vec<f64>, weights: &[f64]) -> Percentiles {
    errors.iter_mut().filter(|error| error.is_nan()).for_each(|error| *error = f64::INFINITY);
    let shares: Vec<f64> = (1..100).map(|percent| f64::from(percent) / 100.0).collect();
    Percentiles(
        sample::quantiles(&errors, weights, &shares)
            .into_iter()
            .filter(|it| it.is_finite())
            .collect(),
    )
}
