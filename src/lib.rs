//! Bayesian expected-utility design of experiments.

pub mod analysis;
pub mod formula;
pub mod scenario;
