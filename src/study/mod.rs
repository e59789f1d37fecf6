//! What a design means for a real study: standard errors in the user's units, and sample sizes.

pub mod economy;
mod errors;
mod goal;
mod precision;

pub use errors::{Job, names, precision};
pub use goal::{Goal, Wish};
pub use precision::{Obstacle, Percentiles, Precision, Quantity};
