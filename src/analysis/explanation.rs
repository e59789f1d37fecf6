//! The pieces from which the two averages are built, for showing why they differ.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::{sample, scoring::Scoring};
use crate::{criterion::Flaw, model::packed, number::sort_by, scenario::CriterionKind};

/// How many points stand for a prior in a figure, and in a sum written out.
const SHOWN: usize = 16;
const WRITTEN: usize = 4;

/// Row by row.
pub type Matrix = Vec<Vec<f64>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// Of the information; 0 if there is none.
    pub order: usize,
    /// For figures, and for arithmetic.
    pub shown: Vec<PriorPoint>,
    pub written: Vec<PriorPoint>,
    /// Whether `written` is the whole prior rather than a stand-in.
    pub is_exact: bool,
    /// Per design, at the average of the information.
    pub averaged: Vec<Working>,
    /// For information that is one number: the criterion along its range, as (I, C).
    pub criterion: Vec<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PriorPoint {
    /// The uncertain parameters that matter, by index.
    pub theta: Vec<(usize, f64)>,
    pub weight: f64,
    pub designs: Vec<Working>,
}

/// Each part is missing where it does not exist or cannot be held in f64.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Working {
    pub information: Option<Matrix>,
    /// I⁻¹, whose 2 × 2 blocks are the confidence ellipses.
    pub covariance: Option<Matrix>,
    pub utility: Option<f64>,
    /// The utility is −∞.
    pub singular: bool,
}

impl Scoring {
    pub fn explanation(&self) -> Explanation {
        let space = &self.integrator.integrand.space;
        let is_exact = space.dimension() == 0 && space.combinations() <= 2 * WRITTEN;
        let written = self.prior_points(if is_exact { 2 * WRITTEN } else { WRITTEN });
        let shown = if is_exact { written.clone() } else { self.prior_points(SHOWN) };
        let averaged: Vec<Working> =
            (0..self.at_expected_information.len()).map(|design| self.average(design)).collect();
        let workings = shown.iter().flat_map(|point| &point.designs).chain(&averaged);
        let criterion = self.criterion_curve(
            workings.filter_map(|working| Some(working.information.as_ref()?[0][0])).collect(),
        );
        let order = if averaged.is_empty() { 0 } else { self.problem.criterion.order() };
        Explanation { order, shown, written, is_exact, averaged, criterion }
    }

    fn prior_points(&self, count: usize) -> Vec<PriorPoint> {
        let (problem, space) = (&self.problem, &self.integrator.integrand.space);
        let marginals = &problem.parameters.marginals;
        let mut columns: Vec<usize> =
            space.axes.iter().flat_map(|axis| axis.columns()).copied().collect();
        columns.retain(|i| *i < marginals.len());
        sort_by(&mut columns, |column| *column as f64);
        let point = |(point, weight): (Vec<f64>, f64)| {
            let theta = space.theta(&point);
            let designs = problem.designs.iter().map(|design| {
                let assessment = problem.criterion.assess(&design.source, &theta, 1e-6, true);
                let singular = matches!(assessment.utility, Err(Flaw::Singular { .. }));
                // No rows at all is an information of zero, unless it is that of targets.
                let exists = !problem.is_direct()
                    && (assessment.utility.is_ok()
                        || singular && problem.criterion.targets.is_none());
                let matrix =
                    exists.then(|| assessment.information(problem.criterion.order(), None));
                Working { singular, ..self.working(matrix.as_deref(), assessment.utility.ok()) }
            });
            PriorPoint {
                theta: columns.iter().map(|i| (*i, theta[*i])).collect(),
                weight,
                designs: designs.collect(),
            }
        };
        let mut points: Vec<PriorPoint> =
            sample::points(space, count).into_iter().map(point).collect();
        if space.dimension() > 0 {
            sort_by(&mut points, |point| point.theta[0].1);
        }
        points
    }

    fn average(&self, design: usize) -> Working {
        let integrand = &self.integrator.integrand;
        let paired = &self.at_expected_information[design];
        let utility = paired.score.value();
        let is_plain = utility.is_some() && integrand.records[design].basis().is_none();
        self.working(
            is_plain.then(|| &self.means[paired.attempt][integrand.information_signals(design)]),
            utility,
        )
    }

    fn working(&self, matrix: Option<&[f64]>, utility: Option<f64>) -> Working {
        let (order, utility) =
            (self.problem.criterion.order(), utility.filter(|utility| utility.is_finite()));
        let matrix = matrix.map(|entries| {
            DMatrix::from_fn(order, order, |i, j| entries[packed(i.max(j), i.min(j))])
        });
        let inverse = matrix
            .clone()
            .filter(|_| utility.is_some())
            .and_then(|matrix| Some(matrix.cholesky()?.inverse()));
        let rows = |matrix: DMatrix<f64>| {
            let rows = (0..order).map(|i| (0..order).map(|j| matrix[(i, j)]).collect());
            matrix.iter().all(|entry| entry.is_finite()).then(|| rows.collect())
        };
        Working {
            information: matrix.and_then(rows),
            covariance: inverse.and_then(rows),
            utility,
            singular: false,
        }
    }

    fn criterion_curve(&self, mut values: Vec<f64>) -> Vec<(f64, f64)> {
        values.retain(|value| (1e-290..1e290).contains(value));
        sort_by(&mut values, |value| *value);
        let (Some(least), Some(most), 1) =
            (values.first(), values.last(), self.problem.criterion.order())
        else {
            return Vec::new();
        };
        let (low, high) = (0.88 * least, 1.05 * most);
        // Even in the logarithm, the points crowd where the curve bends.
        let point = |k: i32| {
            let information = low * (high / low).powf(f64::from(k) / 96.0);
            let at_one = match self.problem.criterion.kind {
                CriterionKind::D => 0.0,
                CriterionKind::A => -1.0,
                CriterionKind::E | CriterionKind::Trace => 1.0,
            };
            (information, self.problem.criterion.rescaled(at_one, information).0)
        };
        (0..=96).map(point).filter(|(_, utility)| utility.is_finite()).collect()
    }
}
