//! The engine, held to answers that were obtained without it.

mod cases;
mod checks;
mod consistency;
mod coverage;
mod crew;
mod diagnosis;
mod explore;
mod extremes;
mod hard;
mod ordinary;
mod properties;
mod refusals;
mod scenarios;
mod slants;
