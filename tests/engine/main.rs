//! The engine, held to answers that were obtained without it.

mod cases;
mod checks;
mod coverage;
mod crew;
mod explore;
mod extremes;
mod hard;
mod properties;
mod refusals;
mod scenarios;
mod slants;
