//! Bayesian expected-utility design of experiments.

pub mod analysis;
pub mod course;
pub mod criterion;
pub mod export;
pub mod formula;
pub mod import;
pub mod integral;
pub mod model;
pub mod number;
pub mod plot;
pub mod prior;
pub mod problem;
pub mod protocol;
pub mod report;
pub mod scenario;
pub mod search;
pub mod study;
#[cfg(feature = "page")]
pub mod ui;
