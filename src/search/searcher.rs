//! A scenario made ready for searching: its utility, its rules and its permitted set.

use std::{rc::Rc, sync::Arc};

use nalgebra::DMatrix;

use super::{
    group::{self, Group},
    ladder::Ladder,
    meter::{MILLISECOND, Meter},
    permitted::{Permitted, place},
    rank,
    region::{Factor, Region},
    rivals::{Rival, rivals},
    rows::{Rows, Shifting},
    rule::Rule,
    ruler::Ruler,
    scores::Scores,
    unscored::NOWHERE_DEFINED,
    utility::Utility,
};
use crate::{
    analysis::Score,
    formula::{Registers, Tape},
    integral::scrambled_sobol,
    model::{Runs, Source},
    number::{Precision, normal},
    prior::{Nodes, Space, TAIL},
    problem::{Inequality, Problem, Surface},
    scenario::{
        self, CriterionKind, Design, Fault, Objective, Place, Regression, Scenario, Search, limits,
    },
};

/// A rule's error in the sensitivities is more than this only if its nodes straddle the model's kink.
const ROUGH: f64 = 1e-3;

pub struct Searcher {
    /// Without designs, and with the default integration, for a second opinion by the scorer.
    pub scenario: Scenario,
    pub problem: Arc<Problem>,
    pub surface: Rc<Surface>,
    /// A typical parameter vector.
    centre: Vec<f64>,
    pub objective: Objective,
    pub utility: Utility,
    pub ladder: Ladder,
    pub permitted: Permitted,
    pub rivals: Vec<Rival>,
    /// The region without the user's levels and inequalities, if there are any.
    pub open_region: Option<Rc<Region>>,
    /// Whether the answer has whole runs.
    pub whole: bool,
    /// What every budget is multiplied by.
    pub effort: f64,
    pub meter: Rc<Meter>,
}

impl Searcher {
    pub async fn new(
        scenario: &Scenario,
        objective: Objective,
        effort: u8,
        meter: &Rc<Meter>,
    ) -> Result<Self, Vec<Fault>> {
        let (listed, scenario) = (&scenario.designs, &scenario.without_designs());
        let problem = Arc::new(Problem::new(scenario)?);
        let (surface, model) = Surface::new(scenario).map_err(|fault| vec![fault])?;
        let (surface, search) = (Rc::new(surface), scenario.search.clone().unwrap_or_default());
        if model.factors.is_empty() {
            return Err(vec![
                Place::of("model.factors").fault("a search needs at least one factor"),
            ]);
        }
        let space = match objective {
            Objective::Local => Space::new(
                Vec::new(),
                [&problem.parameters.nominal[..], &[0.0]].concat(),
                &DMatrix::zeros(0, 0),
            ),
            _ => problem.parameters.space(problem.relevant() | surface.rows.parameters),
        };
        let inequalities = inequalities(&search, model)?;
        let open = open_region(model, &surface, &space, problem.criterion.parameters, meter).await;
        let with_levels = model
            .factors
            .iter()
            .zip(&open.factors)
            .map(|(factor, open)| Factor { ruler: open.ruler.clone(), ..Factor::new(factor) });
        let region =
            open.with(with_levels.collect(), [&inequalities[..], &open.inequalities].concat());
        let region = Rc::new(inhabited(region, inequalities.len()).map_err(|fault| vec![fault])?);
        let is_open = inequalities.is_empty()
            && model.factors.iter().all(|factor| factor.levels.as_ref().is_none_or(Vec::is_empty));

        let (rule, averages_first) =
            (Rule::sobol(&space, 16, 0), objective == Objective::AtExpectedInformation);
        let edges = (!surface.rows.smooth && space.dimension() > 0).then(|| edges(&space));
        let permitted =
            Permitted::new(&search, scenario.scale, region).map_err(|fault| vec![fault])?;
        let searcher = Self {
            rivals: rivals(listed, &permitted),
            centre: space.theta(&space.centre()),
            permitted,
            utility: Utility::new(
                problem.clone(),
                surface.clone(),
                averages_first,
                rule,
                meter.clone(),
            ),
            ladder: Ladder::new(
                space,
                edges,
                problem.criterion.kind == CriterionKind::A && !averages_first,
            ),
            open_region: (!is_open).then(|| open.into()),
            whole: search.runs.is_some(),
            effort: 3f64.powi(effort.into()),
            meter: meter.clone(),
            scenario: Scenario { integration: Default::default(), ..scenario.clone() },
            problem,
            surface,
            objective,
        };
        rank::check_count(&searcher).map_err(|fault| vec![fault])?;
        Ok(searcher)
    }

    /// Whether a design with no finite score at the centre of the prior can have none at all.
    pub fn needs_rank(&self) -> bool {
        let criterion = &self.problem.criterion;
        criterion.targets.is_some()
            || criterion.kind != CriterionKind::Trace
                && self.objective != Objective::AtExpectedInformation
    }

    /// Whether there are fewer targets than parameters, so that the best design may be singular.
    pub fn may_be_singular(&self) -> bool {
        self.problem.criterion.order() < self.problem.criterion.parameters
    }

    /// Whether careful arithmetic finds a design's rank sufficient, at the centre of the prior.
    pub fn can_estimate(&self, groups: &[Group]) -> bool {
        let criterion = &self.problem.criterion;
        let groups = group::with_locked(groups, &self.utility.locked);
        let rows = groups.into_iter().map(|group| (group.point, group.size)).collect();
        let source = Source::Runs(Runs::new(
            self.surface.tracked_rows.clone(),
            criterion.parameters,
            rows,
            1.0,
        ));
        !self.needs_rank() || criterion.assess(&source, &self.centre, 1e-3, false).utility.is_ok()
    }

    /// The largest entry in a run's rows, at the centre of the prior. `None` if the model is invalid.
    pub fn information_at(&self, point: &[f64]) -> Option<f64> {
        Some(self.at_centre(&self.surface.rows, point)?.fold(0.0, |top, x| top.max(x.abs())))
    }

    /// The SD of a response at the centre of the prior, up to a constant factor; 0 if it has none.
    pub fn sd_at(&self, point: &[f64]) -> f64 {
        self.at_centre(&self.surface.sd, point).and_then(|mut sd| sd.next()).unwrap_or(0.0)
    }

    fn at_centre(&self, tape: &Tape, point: &[f64]) -> Option<impl Iterator<Item = f64>> {
        let rows =
            tape.run_carefully(&self.centre, &[point.to_vec()], &Precision::bits(53)).ok()?;
        Some(rows.into_iter().flatten().map(|entry| entry.value.rounded().narrow()))
    }

    /// Whether the scorer finds that a design's average does not settle.
    pub async fn is_unreliable(&self, groups: &[Group]) -> bool {
        let design = group::written(&group::with_locked(groups, &self.utility.locked), "", false);
        let scores = Scores::new(&self.scenario, vec![design], &self.meter).await;
        scores
            .is_ok_and(|it| matches!(it.scored(0).score(self.objective), Score::Unreliable { .. }))
    }

    /// Whether the model is free of abs, min and max.
    pub fn is_smooth(&self) -> bool {
        self.surface.rows.smooth
    }

    /// Whether a kink in the model has left the present rule's values too rough for their gradient.
    pub fn is_saw(&self) -> bool {
        !self.is_smooth() && self.ladder.error > ROUGH
    }

    /// Whether the criterion can lack a gradient at the optimum.
    pub fn is_kinked(&self) -> bool {
        self.problem.criterion.kind == CriterionKind::E && self.problem.criterion.order() > 1
    }

    /// The work that a budget of this many milliseconds allows at this effort.
    pub fn budget(&self, milliseconds: f64) -> u64 {
        (milliseconds * self.effort * MILLISECOND as f64) as u64
    }

    /// The most nodes on which a design of this many points is assessed in these milliseconds.
    pub fn affordable_nodes(&self, milliseconds: f64, points: usize, least: usize) -> usize {
        let order = self.problem.criterion.parameters as u64;
        let per_node = self.utility.cost() * points as u64
            + order.pow(3) * if self.is_kinked() { 20 } else { 1 } / 4;
        (self.budget(milliseconds) / per_node).clamp(least as u64, 1 << 17) as usize
    }

    pub fn written(&self, groups: &[Group]) -> Design {
        let name = match self.objective {
            Objective::ExpectedUtility => "Best design",
            Objective::AtExpectedInformation => "Best at expected information",
            Objective::Local => "Locally best",
        };
        group::written(groups, name, self.whole)
    }
}

fn inequalities(search: &Search, model: &Regression) -> Result<Vec<Inequality>, Vec<Fault>> {
    let count = search.constraints.len();
    place("constraints").admit(&limits::CONSTRAINTS, count).map_err(|fault| vec![fault])?;
    let (mut all, mut faults) = (Vec::new(), Vec::new());
    for (i, text) in search.constraints.iter().enumerate() {
        match Inequality::parse(text, model, &place("constraints").index(i)) {
            Ok(inequalities) => all.extend(inequalities),
            Err(fault) => faults.push(fault),
        }
    }
    if faults.is_empty() { Ok(all) } else { Err(faults) }
}

/// The part of the factors' ranges in which the model is valid, with their rulers.
async fn open_region(
    model: &Regression,
    surface: &Rc<Surface>,
    space: &Space,
    parameters: usize,
    meter: &Meter,
) -> Region {
    let unlevelled =
        |factor| Factor::new(&scenario::Factor { levels: None, ..Clone::clone(factor) });
    let edges = if surface.guards.is_empty() { space.nodes() } else { edges(space) };
    let mut region =
        Region::new(model.factors.iter().map(unlevelled).collect(), Vec::new(), edges.clone());
    let (count, mut registers) = (region.factors.len(), Registers::default());
    for guard in &surface.guards {
        let points = region.sample(32 * count, 0);
        let failures =
            points.iter().filter(|point| guard.at(point, &edges, &mut registers).0 > 0.0).count();
        region
            .inequalities
            .extend((0 < failures && failures < points.len()).then(|| guard.clone()));
    }
    let anchor = |shares: Vec<f64>| {
        region.factors.iter().zip(shares).map(|(factor, share)| factor.range.at(share)).collect()
    };
    let anchors: Vec<Vec<f64>> = scrambled_sobol(count.min(4), count, 0).map(anchor).collect();
    let (rule, mut rows) = (
        Rule::sobol(space, if count == 1 { 32 } else { 16 }, 1),
        Rows::new(surface.clone(), Shifting::Large),
    );
    let least = (parameters as f64 / count as f64).max(2.0);
    for (j, factor) in region.factors.iter_mut().enumerate() {
        factor.ruler = Ruler::measure(factor.range, j, least, &anchors, &mut rows, &rule.blocks[0]);
        meter.spend(3 * rows.take_work()).await;
    }
    region
}

/// Nodes at the corners of the prior's support, and on the rim past which its tails are left out.
fn edges(space: &Space) -> Nodes {
    let is_tail = |axis: usize, z: f64| space.axes[axis].tails()[usize::from(z > 0.0)];
    let pushed = |shares: Vec<f64>| {
        let point = || shares.iter().map(|share| normal::quantile(*share)).enumerate();
        let radius =
            point().filter(|(axis, z)| is_tail(*axis, *z)).map(|(_, z)| z * z).sum::<f64>().sqrt();
        let push = |(axis, z): (usize, f64)| match space.axes[axis].latent() {
            None => z,
            Some(_) if is_tail(axis, z) => 1.03 * TAIL * z / radius,
            Some(_) => 8f64.copysign(z),
        };
        point().map(push).collect()
    };
    let mut nodes = space.nodes();
    space.place(
        &mut nodes,
        &scrambled_sobol(128, space.axes.len(), 0).map(pushed).collect::<Vec<_>>(),
    );
    nodes
}

/// Refuses an empty region. The first `stated` inequalities are the user's.
fn inhabited(region: Region, stated: usize) -> Result<Region, Fault> {
    if region.inequalities.is_empty() {
        return Ok(region);
    }
    if region.points().is_empty() {
        let is_impossible = |count: &usize| {
            region
                .with(region.factors.clone(), region.inequalities[..*count].to_vec())
                .points()
                .is_empty()
        };
        return Err(match (1..=stated).find(is_impossible) {
            Some(1) => region.inequalities[0].place.fault("no point within the factors' ranges and levels satisfies this"),
            Some(count) => region.inequalities[count - 1].place.fault("no point within the factors' ranges and levels satisfies both this and the inequalities before it"),
            None => Place::of("model.factors").fault(NOWHERE_DEFINED),
        });
    }
    Ok(region)
}
