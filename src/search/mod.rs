//! The search for the best design, and the proof of how good it is.
//!
//! [`Job`] is the way in. It checks the permitted set, finds the weighted optimum with its
//! certificate, derives whole runs from that, and hands the result to the ordinary scorer.

mod climb;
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
mod region;
mod responses;
mod rounding;
mod rows;
mod rule;
mod ruler;
mod scores;
mod searcher;
mod spacing;
mod starts;
mod utility;
mod weighted;
mod whiten;

pub use findings::*;
pub use job::Job;
pub use responses::responses;
