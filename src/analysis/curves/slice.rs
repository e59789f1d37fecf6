//! Every design's mean utility and 10–90% band, at one value of a parameter.

use super::given::Given;
use crate::{
    analysis::{
        Band, CurvePoint, Panel, Rule,
        paired::Doubt,
        sample::{self, LOST, Sample, Sorted},
        scoring::Scoring,
    },
    integral::{Bound, Combination, Designs, Goal, Integrand, Integrator, Status},
    prior::Space,
};

/// The errors that a mean and a band may have, as shares of the panel's height: about one pixel and
/// four.
const MEAN_ERROR: f64 = 0.005;
const BAND_ERROR: f64 = 0.02;

/// The share of a mean that may lie beyond the nodes of quadrature, and of widened draws.
const SLIGHT: [f64; 2] = [1e-4, 2e-2];

/// The points that a band is found from, in turn, until its ends are known well enough.
const BAND_POINTS: [usize; 3] = [256, 1024, 4096];

/// The work of setting up an integral, which the nodes do not account for.
const SETTING_OUT: u64 = 15_000;

/// The work of putting one value in order, for a band.
const SORTING: u64 = 60;

/// The part of a panel's vertical axis that matters.
#[derive(Clone, Copy)]
pub struct Tolerance([f64; 2]);

impl Tolerance {
    pub fn new(sketch: &Panel, scoring: &Scoring) -> Self {
        let points = sketch.curves.iter().flat_map(|curve| sketch.likely().map(|k| curve[k]));
        let ends = points.filter_map(|point| match point {
            CurvePoint::Finite { mean, band, .. } => Some(band.map_or([mean; 2], |it| it.ends)),
            _ => None,
        });
        let levels = scoring.expected_utility.iter().filter_map(|paired| paired.score.value());
        let widen = |[low, high]: [f64; 2], y: f64| [low.min(y), high.max(y)];
        Self(ends.flatten().chain(levels).fold([f64::MAX, f64::MIN], widen))
    }

    /// A value far off the panel needs only to be known to be there.
    fn at(self, value: f64, share: f64) -> f64 {
        let [low, high] = self.0;
        share * (high.max(value) - low.min(value)) + 1e-9 * value.abs() + f64::MIN_POSITIVE
    }
}

/// The points that a sample gives, and their leader. They are settled only if it is the whole prior.
pub fn sketch(
    integrand: &mut Integrand,
    sample: &Sample,
    trust_flaws: bool,
) -> (Vec<CurvePoint>, Option<usize>) {
    let utilities = sample.utilities(integrand, trust_flaws);
    let point = |values: &Vec<f64>| {
        let known = || values.iter().zip(&sample.weights).filter(|(value, _)| **value != LOST);
        let (sum, mass) = known().fold((0.0, 0.0), |(sum, mass), (u, w)| (sum + u * w, mass + w));
        match sum {
            f64::NEG_INFINITY => CurvePoint::Singular,
            _ if sum.is_nan() => CurvePoint::Undefined,
            _ => CurvePoint::Finite {
                mean: sum / f64::max(mass, f64::MIN_POSITIVE),
                error: (sample.is_whole() && known().count() == values.len()).then_some(0.0),
                band: band(values, sample),
            },
        }
    };
    let points: Vec<CurvePoint> = utilities.iter().map(point).collect();
    let best = sample::best(points.iter().map(|point| point.mean().unwrap_or(f64::NAN)));
    let is_decided = best.len() == 1 && points.iter().all(CurvePoint::is_settled);
    (points, is_decided.then(|| best[0]))
}

fn band(values: &[f64], sample: &Sample) -> Option<Band> {
    if values.len() == 1 {
        return None;
    }
    let [low, high] = Sorted::new(values).estimates(sample, &[0.1, 0.9])[..] else {
        unreachable!("two were asked for")
    };
    let is_wide = high.value - low.value > 1e-9 * high.value.abs() && low.value > LOST;
    is_wide.then(|| Band {
        ends: [low.value, high.value],
        error: low.error.max(high.error).min(f64::MAX),
    })
}

/// A sketched value that is being refined: first its means, and then its bands.
pub struct Slice {
    pub points: Vec<CurvePoint>,
    pub leader: Option<usize>,
    /// Its place among the panel's values.
    index: usize,
    /// `None` once the means are done.
    integrator: Option<Integrator>,
    /// How many of [`BAND_POINTS`] have been tried.
    bands: usize,
    work: u64,
}

impl Slice {
    pub fn new(
        scoring: &mut Scoring,
        parameter: usize,
        (index, space): (usize, Space),
        points: Vec<CurvePoint>,
        work: u64,
    ) -> Self {
        // An average that does not exist because of another parameter does not exist here either.
        let exists = |design: &usize| match scoring.expected_utility[*design].doubt {
            Some(Doubt::Diverges { parameter: blamed, .. }) => blamed == parameter,
            _ => true,
        };
        let open = (0..points.len()).filter(|design| !points[*design].is_settled()).filter(exists);
        let open: Designs = open.map(|design| 1 << design).sum();
        let integrator = (open != 0).then(|| scoring.integrator.conditional(space, open, work));
        scoring.integrator.integrand.evaluator.work += SETTING_OUT;
        Self { points, leader: None, index, integrator, bands: 0, work }
    }

    /// Does a block or a band. True when there is no more to do.
    pub fn advance(
        &mut self,
        scoring: &mut Scoring,
        given: &mut Given,
        tolerance: Tolerance,
    ) -> bool {
        let Some(mut integrator) = self.integrator.take() else {
            return self.refine_bands(&mut scoring.integrator.integrand, given, tolerance);
        };
        let is_round = integrator.advance();
        scoring.charge(&mut integrator);
        if is_round {
            let goals = self.read(&integrator, scoring, tolerance);
            match (goals.is_empty(), integrator.refine(goals)) {
                (_, true) => {}
                (false, false) if integrator.has_rival() => integrator.call_rival(),
                _ => return false,
            }
        }
        self.integrator = Some(integrator);
        false
    }

    /// Takes the means that have settled, and gives the goals of those that have not.
    fn read(
        &mut self,
        integrator: &Integrator,
        whole: &Scoring,
        tolerance: Tolerance,
    ) -> Vec<Goal> {
        let (attempt, tally) = (integrator.current(), integrator.current().mean());
        let signal = |design: usize| Combination(vec![(design, 1.0)]);
        let bound = |of: &Combination| attempt.bound(of, &integrator.survey);
        let mut goals = Vec::new();
        for (design, point) in self.points.iter_mut().enumerate() {
            let (record, ledger) = (&integrator.integrand.records[design], tally.ledgers[design]);
            let value = record.reference + tally.signals[design];
            match point {
                _ if !attempt.holds(design) || point.is_settled() => {}
                _ if !record.trouble.undefined.is_empty() => *point = CurvePoint::Undefined,
                _ if !record.trouble.singular.is_empty() => *point = CurvePoint::Singular,
                CurvePoint::Finite { mean, error, .. } if value.is_finite() => {
                    let (of, mut tolerance) = (signal(design), tolerance.at(value, MEAN_ERROR));
                    let Bound { error: found, beyond, .. } = bound(&of);
                    let mut found = found + ledger.rounding;
                    // A tail that is not slight beside the value may grow to any size further out.
                    let slight = SLIGHT[usize::from(attempt.is_widened())]
                        * whole.problem.criterion.scale(ledger.size);
                    if beyond > slight {
                        tolerance = tolerance.min(slight);
                    }
                    // Plain draws miss a heavy tail, which the score's own error allows for.
                    if attempt.rule == Rule::Sobol && !attempt.is_widened() {
                        let score = whole.expected_utility[design].score.estimate();
                        found += score.map_or(f64::INFINITY, |score| score.error);
                    }
                    let is_known = ledger.mass[Status::Lost as usize] < 1e-6;
                    (*mean, *error) = (value, (found <= tolerance && is_known).then_some(found));
                    if error.is_none() && is_known && found.is_finite() {
                        let tolerance = (tolerance / 2.0).max(found / 1e3);
                        goals.push(Goal { design, of, tolerance });
                    }
                }
                _ => {}
            }
        }
        let beats = |a: usize, b: usize| match (self.points[a], self.points[b]) {
            (
                CurvePoint::Finite { mean, error: Some(error), .. },
                CurvePoint::Finite { mean: less, error: Some(other), .. },
            ) => {
                let of = signal(a).minus(&signal(b));
                let reference = |design: usize| integrator.integrand.records[design].reference;
                let lead = of.of(&tally.signals) + reference(a) - reference(b);
                let is_paired = attempt.holds(a) && attempt.holds(b);
                mean - less > error + other + 1e-9 * mean.abs()
                    || is_paired && lead > bound(&of).error + 1e-9 * mean.abs()
            }
            (CurvePoint::Finite { error: Some(_), .. }, rival) => rival.is_settled(),
            _ => false,
        };
        let designs = 0..self.points.len();
        self.leader = designs.clone().find(|a| designs.clone().all(|b| *a == b || beats(*a, b)));
        self.leader.take_if(|leader| self.points[*leader].mean().is_none());
        goals
    }

    fn refine_bands(
        &mut self,
        integrand: &mut Integrand,
        given: &mut Given,
        tolerance: Tolerance,
    ) -> bool {
        let is_rough = |point: &CurvePoint| match point {
            CurvePoint::Finite { band: Some(band), .. } => {
                band.ends.iter().all(|end| band.error > tolerance.at(*end, BAND_ERROR))
            }
            _ => false,
        };
        let count = BAND_POINTS.get(self.bands).filter(|count| {
            self.points.iter().any(is_rough) && **count as u64 * integrand.cost() < self.work
        });
        let Some(&count) = count else {
            for point in self.points.iter_mut().filter(|point| is_rough(point)) {
                if let CurvePoint::Finite { band, .. } = point {
                    *band = None;
                }
            }
            return true;
        };
        let (sample, before) = (given.sample(self.index, count), integrand.evaluator.work);
        for (design, point) in self.points.iter_mut().enumerate().filter(|(_, it)| is_rough(it)) {
            if let CurvePoint::Finite { band: found, .. } = point {
                // A node too nearly singular for a quick look lies below the band either way.
                *found = band(&sample.utility(integrand, design, true), sample);
                integrand.evaluator.work += SORTING * count as u64;
            }
        }
        self.work = self.work.saturating_sub(integrand.evaluator.work - before);
        self.bands += 1;
        false
    }
}
