//! Figures. Each lays findings out as a [`Drawing`], which renders on any plotters backend.

mod accuracy;
mod axis;
mod chord;
mod crossing;
mod curves;
mod density;
mod drawing;
mod ellipses;
mod factor;
mod fan;
mod frame;
mod ghost;
mod legend;
mod map;
mod optimum;
mod poster;
mod precision;
mod render;
mod repeats;
mod responses;
mod spread;
mod style;
mod sweep;

pub use accuracy::{lead_by_nodes, scores_by_nodes};
pub use axis::Axis;
pub use chord::chord;
pub use crossing::{can_draw_crossing, crossing};
pub use curves::{Curves, parameter_title};
pub use density::{density, histogram, prior_figures, prior_summary};
pub use drawing::{Drawing, Point, Readout};
pub use ellipses::Ellipses;
pub use factor::FactorScale;
pub use fan::{fan, response_range, thumbnail};
pub use legend::{Key, with_legend};
pub use map::WinnerMap;
pub use optimum::Found;
pub use poster::poster;
pub use precision::precision;
pub use render::OVERSAMPLING;
pub use repeats::repeats;
pub use responses::{Handled, Handles};
pub use spread::spread;
pub use style::{Ink, Theme, marker};
pub use sweep::sweep;

use crate::scenario::Scenario;

/// The word for what is plotted.
pub fn quantity(scenario: &Scenario) -> &'static str {
    if scenario.is_loss() { "loss" } else { "utility" }
}

/// A utility as the user entered it: findings negate a loss.
pub fn shown(scenario: &Scenario, utility: f64) -> f64 {
    if scenario.is_loss() { 0.0 - utility } else { utility }
}

/// Such as "A: 0.65, B: 0.67".
fn per_design(scenario: &Scenario, text: impl Fn(usize) -> String) -> String {
    let parts =
        scenario.designs.iter().enumerate().map(|(d, it)| format!("{}: {}", it.name, text(d)));
    parts.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests;
