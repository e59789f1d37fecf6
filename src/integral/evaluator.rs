//! A design's utility and information at a block of nodes: fast where that is provably safe, and
//! careful elsewhere.

use std::sync::Arc;

use crate::{
    criterion::{Assessment, Basis, Factoriser, Flaw},
    formula::Registers,
    model::{Information, Source, packed},
    number::{
        Wide,
        column::{BLOCK, Column, any, sweep, update},
    },
    prior::{Nodes, Space},
    problem::Problem,
    scenario::CriterionKind,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Regular,
    /// Regular for all that is known, but past the reach of the arithmetic.
    Lost,
    Singular,
    Undefined,
}

/// How hard to work at a node that the fast path cannot vouch for.
#[derive(Clone, Copy, Debug)]
pub struct Care<'a> {
    /// The relative error that the information may have.
    pub allowed: f64,
    /// Take a singular or invalid node as it first appears.
    pub trust_flaws: bool,
    /// Each node's share of an average, if it has one. A node of no weight is not looked into.
    pub weights: &'a [f64],
}

impl Care<'_> {
    pub const fn glance() -> Self {
        Self { allowed: 1e-2, trust_flaws: true, weights: &[] }
    }

    /// A node may err the more, the less it weighs.
    fn allowed_at(&self, lane: usize) -> f64 {
        let slack = self.weights.get(lane).map_or(1.0, |weight| (LIGHT / weight).max(1.0));
        (self.allowed * slack).min(1e-2)
    }
}

/// The weight below which a node is allowed more error.
const LIGHT: f64 = 1e-6;

/// The weight below which a nearly singular node cannot matter, so that doubts about it are left
/// open. That does not hold for A, which grows like a power there.
const WEIGHTLESS: f64 = 1e-13;

/// One design's results over a block.
pub struct Values {
    pub status: [Status; BLOCK],
    /// Whether any status is other than regular.
    pub is_irregular: bool,
    pub utility: Column,
    /// A bound on the rounding error of the utility.
    pub rounding: Column,
    /// I, in the design's basis if it has one.
    pub information: Vec<Column>,
}

/// How a design is evaluated.
#[derive(Clone, Default)]
pub struct Treatment {
    pub basis: Option<Basis>,
    /// The expected utility is known to be −∞, so only the information is wanted.
    pub information_only: bool,
}

pub struct Evaluator {
    pub problem: Arc<Problem>,
    /// Operations so far, roughly in nanoseconds. Budgets use this, not a clock, so results repeat.
    pub work: u64,
    registers: Registers,
    m: Information,
    factoriser: Factoriser,
    values: Values,
}

impl Evaluator {
    pub fn new(problem: Arc<Problem>) -> Self {
        let criterion = &problem.criterion;
        let entries = if problem.is_direct() { 0 } else { packed(criterion.order(), 0) };
        Self {
            work: 0,
            registers: Registers::default(),
            m: Information::new(criterion.parameters),
            factoriser: Factoriser::new(criterion),
            values: Values {
                status: [Status::Regular; BLOCK],
                is_irregular: false,
                utility: [0.0; BLOCK],
                rounding: [0.0; BLOCK],
                information: vec![[0.0; BLOCK]; entries],
            },
            problem,
        }
    }

    /// The work of one node of a design on the fast path.
    pub fn cost(&self, design: usize) -> u64 {
        let order = self.problem.criterion.parameters;
        (20 + self.problem.designs[design].source.cost() + order.pow(3) / 2 + 8 * order * order)
            as u64
            / 2
    }

    pub fn evaluate(
        &mut self,
        design: usize,
        space: &Space,
        nodes: &Nodes,
        treatment: &Treatment,
        care: Care,
    ) -> &Values {
        (self.values.status, self.values.is_irregular) = ([Status::Regular; BLOCK], false);
        self.work += self.cost(design) * nodes.len as u64;
        let mut error = [f64::NAN; BLOCK];
        // Only the careful path can change the basis without losing digits.
        if treatment.basis.is_none() {
            self.run_fast(design, nodes, treatment.information_only, &mut error[..nodes.len]);
        }
        let kind = Some(self.problem.criterion.kind).filter(|_| !self.problem.is_direct());
        let is_in_doubt = |lane: &usize| {
            let error = error[*lane];
            (error.is_nan() || error > care.allowed && error > care.allowed_at(*lane))
                && care.weights.get(*lane) != Some(&0.0)
        };
        let has_doubts =
            any(&error[..nodes.len], |error| error.is_nan() | error.above(care.allowed));
        for lane in (0..if has_doubts { nodes.len } else { 0 }).filter(is_in_doubt) {
            let is_weightless = matches!(kind, Some(CriterionKind::D | CriterionKind::E))
                && care.weights.get(lane).is_some_and(|weight| *weight < WEIGHTLESS);
            // Asking for no error at all brings in the digits that a change of basis will use up.
            let gain = treatment.basis.as_ref().map_or(0.0, |basis| basis.gain);
            let allowed =
                Some(care.allowed_at(lane)).filter(|allowed| gain * f64::EPSILON < *allowed);
            let care = Care { allowed: allowed.unwrap_or(0.0), ..care };
            let (assessment, moved_far) =
                self.assess_nearby(design, space, &nodes.node(lane), care, is_weightless);
            let lost =
                moved_far || is_weightless && assessment.utility.is_err_and(Flaw::is_doubtful);
            let (criterion, values) = (&self.problem.criterion, &mut self.values);
            // Where a design is too nearly singular to score, its smallest eigenvalue is as good as 0.
            let vanishes = lost && kind == Some(CriterionKind::E);
            let utility = assessment.utility.ok().filter(|_| !vanishes).unwrap_or(0.0);
            let is_vast = kind == Some(CriterionKind::D) && utility.abs() > Wide::VAST;
            values.status[lane] = match assessment.utility {
                _ if vanishes => Status::Regular,
                _ if lost || is_vast => Status::Lost,
                Ok(_) => Status::Regular,
                Err(Flaw::Singular { .. }) => Status::Singular,
                Err(Flaw::Undefined(_)) => Status::Undefined,
            };
            values.is_irregular |= values.status[lane] != Status::Regular;
            values.utility[lane] = utility;
            values.rounding[lane] = match self.problem.is_direct() {
                _ if assessment.utility.is_err() => 0.0,
                true => assessment.error * utility.abs().max(1.0),
                _ if is_vast => utility.abs(),
                false => criterion.uncertainty(utility, assessment.error),
            };
            let information = assessment.information(criterion.order(), treatment.basis.as_ref());
            for (column, entry) in values.information.iter_mut().zip(information) {
                column[lane] = if moved_far { 0.0 } else { entry };
            }
        }
        &self.values
    }

    /// Leaves in `error` what [`Care::allowed`] is compared with.
    fn run_fast(
        &mut self,
        design: usize,
        nodes: &Nodes,
        information_only: bool,
        error: &mut [f64],
    ) {
        let Self { problem, registers, m, factoriser, values, .. } = self;
        let (source, criterion, len) =
            (&problem.designs[design].source, &problem.criterion, nodes.len);
        match source {
            Source::Runs(runs) => runs.information(nodes, registers, m),
            Source::Matrix(cells) | Source::Utility(cells) => {
                cells.information(nodes, registers, m)
            }
        }
        if let Source::Utility(_) = source {
            sweep!(at in len => {
                let (utility, size) = (at.of(&m.matrix[0]), at.of(&m.matrix[0]).abs());
                let rounding = f64::EPSILON * (4.0 * size + (at.of(&m.noise[0]) * size).sqrt());
                at.set(&mut values.utility, utility);
                at.set(&mut values.rounding, rounding);
                at.set(error, at.of(&m.doubt) + rounding / size.max(1.0))
            });
            return;
        }
        factoriser.run(criterion, m, nodes, registers);
        error.copy_from_slice(&factoriser.error[..len]);
        let rank_is_moot = information_only || criterion.kind == CriterionKind::Trace;
        if rank_is_moot && criterion.targets.is_none() && matches!(source, Source::Runs(_)) {
            let (mut trace, mut noisiness) = ([0.0; BLOCK], [0.0; BLOCK]);
            for (i, noise) in m.noise.iter().enumerate() {
                let diagonal = &m.matrix[packed(i, i)];
                sweep!(at in len => {
                    at.add(&mut trace, at.of(diagonal));
                    at.add(&mut noisiness, at.of(noise) / (at.of(diagonal) + f64::MIN_POSITIVE))
                });
            }
            sweep!(at in len => {
                let relative = f64::EPSILON * (4.0 + 2.0 * at.of(&noisiness).sqrt());
                at.set(error, at.of(&m.doubt) + at.of(&trace).is_finite().select(relative, f64::NAN))
            });
        }
        values.utility = factoriser.utility;
        update(&mut values.rounding[..len], &values.utility, error, |_, utility, error| {
            if criterion.kind == CriterionKind::D { error } else { error * utility.abs() }
        });
        std::mem::swap(&mut values.information, factoriser.information(m));
    }

    /// A flaw at one node of a continuous prior may have no mass, so the node is moved a little. In
    /// an analytic model, a flaw that hinges on rounding has mass only if the centre has it too.
    /// The flag is set if the node had to move so far that its value is only a stand-in.
    fn assess_nearby(
        &mut self,
        design: usize,
        space: &Space,
        theta: &[f64],
        care: Care,
        is_weightless: bool,
    ) -> (Assessment, bool) {
        let (source, criterion, cost) =
            (&self.problem.designs[design].source, &self.problem.criterion, self.cost(design));
        let mut assess = |theta: &[f64], is_quick: bool| {
            let trust_flaws = care.trust_flaws || is_weightless || is_quick;
            let assessment = criterion.assess(source, theta, care.allowed, trust_flaws);
            self.work += 50 * cost * assessment.passes;
            assessment
        };
        let first = assess(theta, false);
        if first.utility.is_err_and(|flaw| !(is_weightless && flaw.is_doubtful()))
            && !care.trust_flaws
            && space.dimension() > 0
            && space.supports(theta)
        {
            // Digits that failed here will fail close by, so the first moves do without them.
            for (share, is_quick) in [(1e-9, true), (1e-6, true), (1e-4, false), (1.0, false)] {
                let moved = assess(&space.towards_centre(theta, share), is_quick);
                match moved.utility {
                    Ok(_) => return (moved, share > 1e-3),
                    Err(flaw) if flaw.is_doubtful() && (is_quick || source.is_smooth()) => {}
                    Err(_) => break,
                }
            }
        }
        (first, false)
    }
}
