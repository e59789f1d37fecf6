//! From a checked problem to findings: scores, a verdict, curves and checks.

mod findings;

pub use findings::*;
