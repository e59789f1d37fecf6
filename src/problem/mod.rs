//! A scenario that has been checked and compiled. Every refusal of a value starts here.

mod designs;
mod direct;
mod parameters;
mod plan;
mod regression;
mod scope;
mod surface;

pub use parameters::Parameters;
pub use plan::{DEFAULT_SEED, Plan};
pub use surface::{Inequality, Surface};

use self::scope::Scope;
use crate::{
    criterion::Criterion,
    formula::ParameterSet,
    model::Source,
    scenario::{Fault, Model, Place, Scenario, limits},
};

#[derive(Debug)]
pub struct Problem {
    pub parameters: Parameters,
    pub designs: Vec<Design>,
    pub criterion: Criterion,
    pub plan: Plan,
}

#[derive(Debug)]
pub struct Design {
    pub name: String,
    pub source: Source,
    /// The total, for a design in whole runs.
    pub runs: Option<u64>,
}

/// Gathers faults, so that the page can mark several fields at once.
#[derive(Default)]
struct Faults(Vec<Fault>);

impl Faults {
    fn keep<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.0.push(fault)).ok()
    }

    /// Checks every item, even after one has failed.
    fn keep_all<T>(&mut self, results: impl Iterator<Item = Result<T, Fault>>) -> Option<Vec<T>> {
        results.map(|result| self.keep(result)).collect::<Vec<_>>().into_iter().collect()
    }
}

impl Problem {
    pub fn new(scenario: &Scenario) -> Result<Self, Vec<Fault>> {
        let mut faults = Faults::default();
        Self::check(scenario, &mut faults).filter(|_| faults.0.is_empty()).ok_or(faults.0)
    }

    fn check(scenario: &Scenario, faults: &mut Faults) -> Option<Self> {
        faults
            .keep(Place::of("parameters").admit(&limits::PARAMETERS, scenario.parameters.len()))?;
        faults.keep(Place::of("designs").admit(&limits::DESIGNS, scenario.designs.len()))?;
        let scope = Scope::new(scenario, faults);
        let parameters = Parameters::new(scenario, faults);
        let plan = faults.keep(Plan::new(&scenario.integration));
        let designs = designs::check(scenario, &scope, parameters.as_ref(), faults);
        let order = designs.as_ref().map(|(_, order)| *order);
        let criterion =
            faults.keep(criterion(scenario, &scope, order.unwrap_or(scope.estimated())));
        let problem = Self {
            parameters: parameters?,
            designs: designs?.0,
            criterion: criterion?,
            plan: plan?,
        };
        faults.keep(problem.plan.admits(&problem.parameters.space(problem.relevant())))?;
        Some(problem)
    }

    /// The columns of θ that some design's utility depends on. The rest need no axis.
    pub fn relevant(&self) -> ParameterSet {
        let targets = self.criterion.targets.as_ref().map_or(0, |tape| tape.parameters);
        self.designs.iter().fold(targets, |set, design| set | design.source.parameters())
    }

    /// Whether the designs give their utilities directly, so that there is no information.
    pub fn is_direct(&self) -> bool {
        matches!(self.designs.first(), Some(Design { source: Source::Utility(_), .. }))
    }
}

fn criterion(scenario: &Scenario, scope: &Scope, order: usize) -> Result<Criterion, Fault> {
    let (kind, targets) = (scenario.criterion.kind, &scenario.criterion.targets);
    if targets.is_empty() || matches!(scenario.model, Model::Utility { .. }) {
        return Ok(Criterion { kind, parameters: order, targets: None });
    }
    let (place, estimated) = (Place::of("criterion.targets"), scope.estimated());
    if order != estimated {
        return Err(place.fault(format!(
            "targets need matrices with a row for each estimated parameter: {estimated}, not {order}"
        )));
    }
    if targets.len() > estimated {
        return Err(place.fault(format!(
            "there cannot be more targets ({}) than estimated parameters ({estimated})",
            targets.len()
        )));
    }
    let (mut compiler, mut jacobian) = (scope.compiler(true), Vec::new());
    for (i, target) in targets.iter().enumerate() {
        let place = place.index(i).key("formula");
        let node = compiler.formula(&target.formula.0, &place)?;
        let gradient = compiler.graph.gradient(node);
        if gradient.iter().all(|slope| *slope == crate::formula::Graph::ZERO) {
            return Err(place.fault("a target must depend on an estimated parameter"));
        }
        jacobian.extend(gradient);
    }
    Ok(Criterion { kind, parameters: order, targets: Some(compiler.finish(&jacobian)) })
}
