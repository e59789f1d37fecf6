//! Bayesian expected-utility design of experiments.

pub mod analysis;
pub mod criterion;
pub mod formula;
pub mod model;
pub mod number;
pub mod prior;
pub mod problem;
pub mod scenario;
