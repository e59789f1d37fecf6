//! The criterion at one node, with as many digits as it takes.

use nalgebra::DMatrix;

use super::{
    Criterion,
    elimination::{Row, divide, eliminate, identity, root},
};
use crate::{
    formula::Violation,
    model::Source,
    number::{Precision, Tracked, Wide},
    scenario::CriterionKind,
};

/// The precisions tried after f64's own, each with its cost relative to that. The last resolves a
/// curve within 1e-600 of its plateau.
const MORE_BITS: [(u64, u64); 2] = [(256, 30), (2048, 200)];
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// `doubtful` if more digits might show that it is not.
    Singular {
        doubtful: bool,
    },
    Undefined(Violation),
}

impl Flaw {
    pub fn is_doubtful(self) -> bool {
        matches!(
            self,
            Self::Singular { doubtful: true } | Self::Undefined(Violation { doubtful: true, .. })
        )
    }
}

pub struct Assessment {
    pub utility: Result<f64, Flaw>,
    /// A bound on the relative error of the information, or of a utility entered directly.
    pub error: f64,
    /// Rows whose outer products sum to I; none where it does not exist.
    pub rows: Vec<Row>,
    pub precision: Precision,
    /// The work done, in passes of 53 bits.
    pub passes: u64,
    /// A log determinant of whatever rank was found, which a shaken run must reproduce.
    fingerprint: f64,
}

impl Assessment {
    fn new(utility: Result<f64, Flaw>, error: f64, rows: Vec<Row>, precision: &Precision) -> Self {
        Self { utility, error, rows, precision: *precision, passes: 1, fingerprint: 0.0 }
    }

    fn flawed(flaw: Flaw, precision: &Precision) -> Self {
        Self::new(Err(flaw), 0.0, Vec::new(), precision)
    }

    /// Whether more digits could not help.
    fn is_settled(&self, allowed: f64, trust_flaws: bool) -> bool {
        match self.utility {
            Ok(_) => self.error <= allowed,
            Err(flaw) => trust_flaws || !flaw.is_doubtful(),
        }
    }
}

impl Criterion {
    /// Adds digits until the relative error is within `allowed`, or a flaw is beyond doubt.
    /// With `trust_flaws`, a flaw seen in 53 bits is taken as it stands.
    pub fn assess(
        &self,
        source: &Source,
        theta: &[f64],
        allowed: f64,
        trust_flaws: bool,
    ) -> Assessment {
        refine(allowed, trust_flaws, |precision| self.assess_at(source, theta, precision))
    }

    /// The sum of I over several nodes, as a design for [`Self::assess`] would give it under D.
    pub(super) fn assess_sum(&self, source: &Source, nodes: &[(Vec<f64>, f64)]) -> Assessment {
        let determinant = Self { kind: CriterionKind::D, parameters: self.order(), targets: None };
        // Few digits would do for the determinant, but not for the basis that is made from it.
        refine(0.0, false, |precision| {
            let mut rows = Vec::new();
            for (theta, weight) in nodes {
                let root = Tracked::exact(Wide::from(*weight).sqrt());
                let weighted = |row: Row| row.iter().map(|x| x.times(&root, precision)).collect();
                rows.extend(
                    self.assess_at(source, theta, precision).rows.into_iter().map(weighted),
                );
            }
            determinant.judge(rows, precision)
        })
    }

    fn assess_at(&self, source: &Source, theta: &[f64], precision: &Precision) -> Assessment {
        let assessed = match source {
            Source::Utility(cells) => cells.values(theta, precision).map(|cells| {
                let error = (cells[0].error / cells[0].size.max(Wide::ONE)).narrow();
                Assessment::new(Ok(cells[0].value.rounded().narrow()), error, Vec::new(), precision)
            }),
            _ => self.rows(source, theta, precision).and_then(|(rows, error, doubtful)| {
                let mut assessment = match self.jacobian(theta, precision)? {
                    Some(targets) => self.judge_targets(rows, targets, precision),
                    None => self.judge(rows, precision),
                };
                assessment.error += error;
                if let Err(Flaw::Singular { doubtful: own }) = &mut assessment.utility {
                    *own |= doubtful;
                }
                Ok(assessment)
            }),
        };
        assessed
            .unwrap_or_else(|violation| Assessment::flawed(Flaw::Undefined(violation), precision))
    }

    /// The rows of M, the error of finding them, and whether rounding may have hidden one.
    fn rows(
        &self,
        source: &Source,
        theta: &[f64],
        precision: &Precision,
    ) -> Result<(Vec<Row>, f64, bool), Violation> {
        match source {
            Source::Runs(runs) => Ok((runs.rows(theta, precision)?, 0.0, false)),
            Source::Matrix(cells) | Source::Utility(cells) => {
                let root = root(cells.values(theta, precision)?, self.parameters, precision);
                root.violation.map_or(Ok((root.rows, root.error, root.doubtful)), Err)
            }
        }
    }

    fn jacobian(
        &self,
        theta: &[f64],
        precision: &Precision,
    ) -> Result<Option<Vec<Row>>, Violation> {
        let Some(tape) = &self.targets else { return Ok(None) };
        let cause = "a target cannot be evaluated";
        let entries = tape
            .run_carefully(theta, &[Vec::new()], precision)
            .map_err(|v| Violation { cause, ..v })?;
        Ok(Some(entries[0].chunks(self.parameters).map(<[_]>::to_vec).collect()))
    }

    fn judge(&self, rows: Vec<Row>, precision: &Precision) -> Assessment {
        let order = self.parameters;
        if self.kind == CriterionKind::Trace {
            return Assessment::new(Ok(sum_of_squares(&rows)), 4.0 * f64::EPSILON, rows, precision);
        }
        let targets = if self.kind == CriterionKind::D { Vec::new() } else { identity(order) };
        let m = eliminate(rows.clone(), targets, order, precision);
        let utility = match self.kind {
            _ if m.rank < order => {
                Err(Flaw::Singular { doubtful: m.doubtful && rows.len() >= order })
            }
            CriterionKind::D => Ok(m.ln_determinant),
            _ => Ok(self.of_covariance(&m.covariance)),
        };
        let error = m.error + relative_error(&m.covariance);
        Assessment {
            fingerprint: m.ln_determinant,
            ..Assessment::new(utility, error, rows, precision)
        }
    }

    fn judge_targets(
        &self,
        rows: Vec<Row>,
        targets: Vec<Row>,
        precision: &Precision,
    ) -> Assessment {
        let order = targets.len();
        let m = eliminate(rows.clone(), targets.clone(), self.parameters, precision);
        if !m.inestimable.is_empty() {
            return Assessment::flawed(Flaw::Singular { doubtful: m.doubtful }, precision);
        }
        let g = eliminate(targets.clone(), Vec::new(), self.parameters, precision);
        if g.rank < order {
            let cause = "a target is constant, or follows from the other targets";
            let violation = Violation { cause, point: None, doubtful: g.doubtful };
            return Assessment::flawed(Flaw::Undefined(violation), precision);
        }
        // In the targets' covariance, one vast variance can hide the rest. A full set of targets is
        // only a change of parameters, which has no need of that.
        let (ln_determinant, error, rows) = if order == self.parameters {
            (m.ln_determinant - g.ln_determinant, g.error, divide(rows, targets, precision))
        } else {
            let v = eliminate(m.covariance.clone(), identity(order), order, precision);
            if v.rank < order {
                return Assessment::flawed(Flaw::Singular { doubtful: true }, precision);
            }
            (-v.ln_determinant, v.error, v.covariance)
        };
        let utility = Ok(match self.kind {
            CriterionKind::D => ln_determinant,
            CriterionKind::Trace => sum_of_squares(&rows),
            CriterionKind::A | CriterionKind::E => self.of_covariance(&m.covariance),
        });
        let assessment = Assessment::new(utility, m.error + error, rows, precision);
        Assessment { fingerprint: ln_determinant, ..assessment }
    }

    /// A or E, from rows whose outer products sum to I⁻¹.
    fn of_covariance(&self, rows: &[Row]) -> f64 {
        if self.kind == CriterionKind::A {
            return -sum_of_squares(rows);
        }
        let unit = largest(rows);
        let entry = |i: usize, j: usize| (rows[i][j].value.rounded() / unit).narrow();
        let root = DMatrix::from_fn(rows.len(), rows[0].len(), entry);
        let top = Wide::from(root.tr_mul(&root).symmetric_eigenvalues().max());
        (Wide::ONE / (top * unit * unit)).narrow()
    }

    /// The diagonal of I⁻¹, if it exists.
    pub fn variances(&self, source: &Source, theta: &[f64]) -> Option<Vec<f64>> {
        let (Assessment { rows, precision, .. }, order) =
            (self.assess(source, theta, 1e-3, false), self.order());
        let inverse = eliminate(rows, identity(order), order, &precision);
        let variance = |j: usize| {
            inverse.covariance.iter().map(|row| (row[j].size * row[j].size).narrow()).sum()
        };
        (inverse.rank == order).then(|| (0..order).map(variance).collect())
    }

    /// For a singular node: the parameters, or else the targets, that cannot be estimated, each
    /// with whether the design carries no information on it at all.
    pub fn inestimable(&self, source: &Source, theta: &[f64]) -> Vec<(usize, bool)> {
        let precision = self.assess(source, theta, 1.0, false).precision;
        let (Ok((rows, ..)), Ok(targets)) =
            (self.rows(source, theta, &precision), self.jacobian(theta, &precision))
        else {
            return Vec::new();
        };
        let absent = |j: usize| targets.is_none() && rows.iter().all(|row| row[j].is_noise());
        let targets = targets.clone().unwrap_or_else(|| identity(self.parameters));
        let found = eliminate(rows.clone(), targets, self.parameters, &precision).inestimable;
        found.into_iter().map(|j| (j, absent(j))).collect()
    }
}

fn refine(
    allowed: f64,
    trust_flaws: bool,
    assess: impl Fn(&Precision) -> Assessment,
) -> Assessment {
    let mut first = assess(&Precision::bits(53));
    if first.utility.is_ok() && first.error > 1e-2 {
        // A pivot that is no larger than the noise around it proves nothing.
        first.utility = Err(Flaw::Singular { doubtful: true });
    }
    if first.is_settled(allowed, trust_flaws) {
        return first;
    }
    for (bits, cost) in MORE_BITS {
        let precision = Precision::bits(bits);
        let mut assessment = assess(&precision);
        // An invalid node is found before the dear steps.
        first.passes += if assessment.rows.is_empty() { cost / 8 } else { cost };
        // However many digits are added, the error of f64's own steps remains.
        if !assessment.is_settled(allowed.max(1e-13), false) {
            continue;
        }
        if assessment.utility.is_err() && first.utility.is_err() {
            break;
        }
        first.passes += cost;
        let shaken = assess(&precision.shaken());
        let change = (shaken.fingerprint - assessment.fingerprint).abs();
        if assessment.utility.is_ok()
            && shaken.utility.is_ok()
            && change < 0.05 + 1e-12 * shaken.fingerprint.abs()
        {
            assessment.error += change / Precision::SHAKE;
            return Assessment { passes: first.passes, ..assessment };
        }
        break;
    }
    // The extra digits showed only the rounding of the inputs, or were still too few.
    first
}
fn largest(rows: &[Row]) -> Wide {
    rows.iter().flatten().fold(Wide::ZERO, |top, entry| top.max(entry.size))
}

fn relative_error(rows: &[Row]) -> f64 {
    let error = rows.iter().flatten().fold(Wide::ZERO, |top, entry| top.max(entry.error));
    if error.is_zero() { 0.0 } else { 2.0 * (error / largest(rows)).narrow() }
}

fn sum_of_squares(rows: &[Row]) -> f64 {
    rows.iter().flatten().fold(Wide::ZERO, |sum, entry| sum + entry.size * entry.size).narrow()
}
