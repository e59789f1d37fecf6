//! Standard errors at points of the prior. Each comes from the information at that point, since
//! the averaged matrix would promise too much.
//!
//! The variance of one quantity is minus the A-criterion with it as the only target, so it has all
//! the care that scores have, even where the information is singular.

use std::sync::Arc;

use super::{Obstacle, Percentiles, Precision, Quantity};
use crate::analysis::sample::{Sample, Sorted};
use crate::analysis::{Estimate, Response, Trouble, why_undefined};
use crate::integral::{Care, Evaluator, Status};
use crate::prior::{Nodes, Space};
use crate::problem::Problem;
use crate::scenario::{
    Criterion, CriterionKind, Design, Family, Formula, Model, Scale, Scenario, Target,
};

/// The nodes of a first look, of a second, and of a third if the second leaves too much doubt.
const NODES: [usize; 3] = [256, 16_384, 131_072];

/// The relative error that the percentiles from 5 to 95 should come down to.
const TOLERANCE: f64 = 0.002;

/// The work of a step: a few milliseconds.
const STEP: u64 = 2_000_000;

/// The work of a second and a third look at one design. Only a design that could afford the whole
/// of its second look gets a third.
const BUDGET: [u64; 2] = [2_000_000_000, 16_000_000_000];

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
                Ok(true) => (Some(Ok(survey.precision.clone())), !survey.look_closer()),
                Ok(false) => (None, false),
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
    space: Space,
    /// Per quantity: of its variance under each design, and of its own value.
    evaluators: Vec<[Evaluator; 2]>,
    precision: Precision,
    /// Per design, the work of its last look.
    works: Vec<u64>,
    /// The designs to look at, last first, each with its nodes.
    pending: Vec<(usize, usize)>,
    look: Option<Look>,
}

/// One design's errors over a sample of the prior, a quantity at a time.
struct Look {
    design: usize,
    sample: Sample,
    quantity: usize,
    /// The present quantity's so far: its standard errors, and the same relative to it.
    errors: [Vec<f64>; 2],
    blocks: usize,
    /// The quantity cannot be estimated at the centre, so a node that agrees is not looked into.
    trust_flaws: bool,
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
        if let Some(trouble) = why_undefined(&scenario) {
            return Err(Obstacle::Undefined(trouble));
        }
        (scenario.scale, scenario.integration) = (Scale::PerRun, Default::default());
        let (targets, designs) = (quantities(&scenario), scenario.designs.len());
        let quantity = |target: &Target| Quantity {
            name: name(target),
            unit: target.unit.clone(),
            errors: vec![Default::default(); designs],
        };
        let quantities = targets.iter().map(quantity).collect();
        Ok(Self {
            evaluators: targets.iter().map(|target| evaluators(&scenario, target)).collect(),
            precision: Precision { quantities, nodes: vec![0; designs] },
            works: vec![0; designs],
            pending: (0..designs).rev().map(|design| (design, NODES[0])).collect(),
            look: None,
            scenario,
            space,
        })
    }

    /// Plans another look at each design that needs one and can afford it. False if none does.
    fn look_closer(&mut self) -> bool {
        let atoms = (self.space.dimension() == 0).then(|| self.space.combinations());
        let count = |design: usize| {
            let seen = self.precision.nodes[design];
            let all = self.precision.quantities.iter().flat_map(|it| &it.errors[design]);
            let doubt =
                all.flat_map(|it| [5, 50, 95].map(|percent| it.doubt(percent))).fold(0.0, f64::max);
            let (wanted, budget) = match seen < NODES[1] {
                true => (NODES[1], BUDGET[0]),
                false if doubt > TOLERANCE => (NODES[2], BUDGET[1]),
                false => return None,
            };
            let affordable = (budget.saturating_mul(seen as u64) / self.works[design].max(1))
                .clamp(1, NODES[2] as u64) as usize;
            let count =
                atoms.filter(|it| *it <= affordable).unwrap_or(wanted.min(1 << affordable.ilog2()));
            (count > 2 * seen || count > seen && Some(count) == atoms).then_some((design, count))
        };
        self.pending = (0..self.works.len()).rev().filter_map(count).collect();
        !self.pending.is_empty()
    }

    /// Does a step's work. True once every look that was planned has been taken.
    fn advance(&mut self) -> Result<bool, Obstacle> {
        let mut work = 0;
        while work < STEP {
            let Some(mut look) = self.look.take().or_else(|| self.begin()) else { return Ok(true) };
            let (design, space) = (look.design, &look.sample.space);
            let [variance, value] = &mut self.evaluators[look.quantity];
            if look.blocks == 0 {
                let mut centre = space.nodes();
                space.place(&mut centre, &[space.centre()]);
                let is_lost = evaluate(variance, design, space, &centre, false).0[0].is_nan();
                look.trust_flaws = is_lost && look.sample.weights.len() > 32;
            }
            let nodes = &look.sample.blocks[look.blocks];
            let (utilities, is_undefined) =
                evaluate(variance, design, space, nodes, look.trust_flaws);
            if is_undefined {
                let (name, quantity) = (
                    &self.scenario.designs[design].name,
                    &self.precision.quantities[look.quantity].name,
                );
                let sentence = format!(
                    "For {name}, the error of {quantity} is undefined on part of the prior."
                );
                return Err(Obstacle::Undefined(Trouble {
                    design: Some(design),
                    sentence,
                    fix: None,
                }));
            }
            for (utility, value) in utilities.iter().zip(evaluate(value, 0, space, nodes, true).0) {
                look.errors[0].push((-utility).sqrt());
                look.errors[1].push((-utility).sqrt() / value.abs());
            }
            let spent = std::mem::take(&mut variance.work);
            (work, self.works[design], look.blocks) =
                (work + spent, self.works[design] + spent, look.blocks + 1);
            if look.blocks == look.sample.blocks.len() {
                self.precision.quantities[look.quantity].errors[design] =
                    std::mem::take(&mut look.errors)
                        .map(|errors| percentiles(errors, &look.sample));
                (look.quantity, look.blocks) = (look.quantity + 1, 0);
            }
            self.look = Some(look).filter(|look| look.quantity < self.evaluators.len());
        }
        Ok(false)
    }

    fn begin(&mut self) -> Option<Look> {
        let (design, count) = self.pending.pop()?;
        let sample = Sample::new(self.space.clone(), count);
        (self.precision.nodes[design], self.works[design]) = (sample.weights.len(), 0);
        let errors = Default::default();
        Some(Look { design, sample, quantity: 0, errors, blocks: 0, trust_flaws: false })
    }
}

/// Of a quantity's variance under each design, and of its own value.
fn evaluators(scenario: &Scenario, target: &Target) -> [Evaluator; 2] {
    let criterion = Criterion { kind: CriterionKind::A, targets: vec![target.clone()] };
    // A utility entered directly is the engine's way to evaluate a formula in the parameters.
    let itself =
        Design { name: "value".into(), utility: Some(target.formula.clone()), ..Design::default() };
    let value = Scenario {
        model: Model::Utility { loss: false },
        criterion: Criterion::default(),
        designs: vec![itself],
        ..scenario.clone()
    };
    [Scenario { criterion, ..scenario.clone() }, value].map(|scenario| {
        Evaluator::new(Arc::new(Problem::new(&scenario).expect("a part of a valid scenario")))
    })
}

/// The targets, then each estimated parameter that is not one of them.
pub(super) fn quantities(scenario: &Scenario) -> Vec<Target> {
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

pub(super) fn name(target: &Target) -> String {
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

fn percentiles(mut errors: Vec<f64>, sample: &Sample) -> Percentiles {
    errors.iter_mut().filter(|error| error.is_nan()).for_each(|error| *error = f64::INFINITY);
    let shares: Vec<f64> = (1..100).map(|percent| f64::from(percent) / 100.0).collect();
    let found = Sorted::new(&errors).estimates(sample, &shares).into_iter();
    let bounded = |Estimate { value, error }| Estimate { value, error: error.min(value) };
    Percentiles(found.filter(|it| it.value.is_finite()).map(bounded).collect())
}
