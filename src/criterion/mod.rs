//! From information to utility.
//!
//! [`Factoriser`] does a block of nodes in f64 and bounds its own error. Nodes where that bound is
//! too large go to [`Criterion::assess`], which never forms the matrix and adds digits as needed.

mod average;
mod careful;
mod eigenvalue;
mod elimination;
mod fast;

pub use average::{Basis, Linearised, conditioning};
pub use careful::{Assessment, Flaw};
pub(crate) use eigenvalue::{rotate, rotation};
pub use fast::Factoriser;
pub(crate) use fast::{Inverse, factorise, ln_determinant};

use crate::{formula::Tape, scenario::CriterionKind};

#[derive(Debug)]
pub struct Criterion {
    pub kind: CriterionKind,
    /// The order of M.
    pub parameters: usize,
    /// The targets' Jacobian G, row by row.
    pub targets: Option<Tape>,
}

impl Criterion {
    /// The order of I.
    pub fn order(&self) -> usize {
        self.targets.as_ref().map_or(self.parameters, |tape| tape.width() / self.parameters)
    }

    /// How far a utility moves when the information has this relative error.
    pub fn uncertainty(&self, utility: f64, relative: f64) -> f64 {
        if self.kind == CriterionKind::D { relative } else { relative * utility.abs() }
    }

    /// The size that errors and leads are judged against. Only D is free of the user's units.
    pub fn scale(&self, utility: f64) -> f64 {
        if self.kind == CriterionKind::D { utility.abs().max(1.0) } else { utility.abs() }
    }

    /// The utility after the information is multiplied by `factor`, and its slope in the old one.
    pub fn rescaled(&self, utility: f64, factor: f64) -> (f64, f64) {
        match self.kind {
            CriterionKind::D => (utility + self.order() as f64 * factor.ln(), 1.0),
            CriterionKind::A => (utility / factor, 1.0 / factor),
            CriterionKind::E | CriterionKind::Trace => (utility * factor, factor),
        }
    }

    pub fn efficiency(&self, utility: f64, best: f64) -> f64 {
        match self.kind {
            CriterionKind::D => ((utility - best) / self.order() as f64).exp(),
            CriterionKind::A => best / utility,
            CriterionKind::E | CriterionKind::Trace => utility / best,
        }
    }
}
