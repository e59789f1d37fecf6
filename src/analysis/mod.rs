//! From a checked problem to findings: scores, a verdict, curves and checks.

mod checks;
mod comparison;
mod curves;
mod findings;
mod job;
mod ranking;
mod sample;
mod scoring;

pub use findings::*;
pub use job::{Job, evaluate};
