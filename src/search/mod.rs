//! The search for the best design, and a bound on how good it is.
//!
//! [`Job`] is the way in. It checks the permitted set, finds the weighted optimum with its
//! certificate, derives whole runs from that, and hands the result to the ordinary scorer.

mod answer;
mod cap;
mod climb;
mod compass;
mod exchange;
mod findings;
mod gradient;
mod group;
mod job;
mod ladder;
mod meter;
mod optimum;
mod peaks;
mod permitted;
mod plot;
mod polish;
mod rank;
mod region;
mod responses;
mod rivals;
mod rounding;
mod rows;
mod rule;
mod ruler;
mod scores;
mod scout;
mod searcher;
mod spacing;
mod starts;
#[cfg(test)]
mod tests;
mod unscored;
mod utility;
mod vanishing;
mod weighted;
mod whiten;

pub use findings::*;
pub use job::Job;
pub use responses::responses;
pub(crate) use vanishing::Vanishing;
