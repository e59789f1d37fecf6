//! From a checked problem to findings: scores, a verdict, curves and checks.

mod checks;
mod comparison;
mod curves;
mod diagnosis;
mod explanation;
pub mod explore;
mod findings;
mod job;
mod paired;
mod ranking;
mod reading;
pub(crate) mod sample;
mod scoring;

pub use diagnosis::{Change, Consultation, Fix, why_undefined};
pub use explanation::{Explanation, Matrix, PriorPoint, Working};
pub use findings::*;
pub use job::{Findings, Job, evaluate};
pub(crate) use paired::Paired;
pub(crate) use scoring::Scoring;
