//! A continuous prior in miniature, on the scale of its sliders, with its mean and central 95%.

use super::axis::{Axis, padded, tick_text};
use super::drawing::{Align, Paint};
use super::{Drawing, Ink, Point};
use crate::prior::Distribution;
use crate::report::number;
use crate::scenario::edit::Track;

/// Room for the end labels. The style sheet allows for it, so a value lies right above its thumb.
const INSET: f64 = 28.0;

/// The central interval that holds this percentage.
fn interval(prior: &Distribution, percent: u8) -> [f64; 2] {
    [-1.0, 1.0].map(|side| prior.quantile(0.5 + side * f64::from(percent) / 200.0))
}

/// The mean, then the ends of the central interval. One that only rounding keeps from 0 is 0.
pub fn prior_figures(prior: &Distribution, percent: u8) -> [String; 3] {
    let [low, high] = interval(prior, percent);
    let can_be_zero = prior.bulk()[0] < 0.0;
    [prior.mean(), low, high]
        .map(|x| number(if can_be_zero && x.abs() < 1e-9 * (high - low) { 0.0 } else { x }))
}

pub fn prior_summary(prior: &Distribution, percent: u8) -> String {
    let [mean, low, high] = prior_figures(prior, percent);
    format!("mean {mean}, {percent}% from {low} to {high}")
}
/// The central `percent` is shaded.
pub fn density(size: Point, prior: &Distribution, track: Track, percent: u8) -> Drawing {
    let x = Axis {
        range: [track.low, track.high],
        pixels: [INSET, size.0 - INSET],
        logarithmic: track.logarithmic,
    };
    let mut drawing = draw(size, prior, x, percent, &outline(prior, &x, interval(prior, percent)));
    let values = || (0..=40).map(|k| x.along(f64::from(k) / 40.0));
    drawing.table.column("value", values());
    drawing
        .table
        .column("density", values().map(|it| Some(prior.density(it)).filter(|it| it.is_finite())));
    drawing
}

/// The same for draws, in bins.
pub fn histogram(size: Point, prior: &Distribution, percent: u8) -> Drawing {
    const BINS: usize = 36;
    let range = padded(Some([0.002, 0.998].map(|p| prior.quantile(p))));
    let x = Axis { range, pixels: [INSET, size.0 - INSET], logarithmic: false };
    let mut masses = [0.0; BINS];
    for (value, share) in
        prior.atoms().unwrap_or_default().iter().filter(|it| (range[0]..range[1]).contains(&it.0))
    {
        masses[(((value - range[0]) / (range[1] - range[0]) * BINS as f64) as usize)
            .min(BINS - 1)] += share;
    }
    let steps = (0..BINS)
        .flat_map(|k| [k, k + 1].map(|edge| (x.along(edge as f64 / BINS as f64), masses[k])));
    let mut drawing = draw(size, prior, x, percent, &steps.collect::<Vec<_>>());
    drawing.table.column("bin from", (0..BINS).map(|k| x.along(k as f64 / BINS as f64)));
    drawing.table.column("probability", masses);
    drawing
}

fn draw(
    (width, height): Point,
    prior: &Distribution,
    x: Axis,
    percent: u8,
    heights: &[Point],
) -> Drawing {
    let [low, high] = interval(prior, percent);
    let summary = format!("The prior’s density: {}.", prior_summary(prior, percent));
    let mut drawing = Drawing::new((width, height), summary);
    let (floor, tall) = (height - 17.0, height - 20.0);
    // A density that is unbounded at an end must not flatten the rest.
    let central =
        heights.iter().filter(|(at, _)| (low..=high).contains(at) || prior.atoms().is_some());
    let peak = central.map(|(_, it)| *it).fold(f64::MIN_POSITIVE, f64::max);
    let point = |&(at, height): &Point| (x.at(at), floor - tall * (height / peak).min(1.0));
    for ([from, to], opacity) in [(x.range, 0.12), ([low, high], 0.16)] {
        let inside = heights.iter().filter(|(at, _)| (from..=to).contains(at)).map(point);
        let corners = [(x.at(to), floor), (x.at(from), floor)];
        drawing.shape(inside.chain(corners).collect(), Ink::Muted, opacity, Paint::Fill);
    }
    drawing.shape(heights.iter().map(point).collect(), Ink::Muted, 1.0, Paint::Solid(1.25));
    let mean = x.at(prior.mean());
    drawing.shape(vec![(mean, floor), (mean, floor - tall)], Ink::Text, 0.7, Paint::Dashed(1.0));
    drawing.rule((INSET, floor + 0.5), (width - INSET, floor + 0.5), Ink::Muted);
    for tick in x.ticks(36.0) {
        drawing.rule((x.at(tick), floor), (x.at(tick), floor + 3.0), Ink::Muted);
        drawing.label(tick_text(tick), (x.at(tick), floor + 11.0), Align::Centre, Ink::Muted);
    }
    drawing
}

/// The density per unit of the axis, with extra samples so that its edges are upright.
fn outline(prior: &Distribution, x: &Axis, interval: [f64; 2]) -> Vec<Point> {
    let [low, high] = prior.bulk();
    let nudge = |edge: f64| 1e-6 * if x.logarithmic { edge } else { high - low };
    let edges = [low, high].into_iter().flat_map(|edge| [edge - nudge(edge), edge + nudge(edge)]);
    let even = (0..=160).map(|k| x.along(f64::from(k) / 160.0));
    let mut values: Vec<_> = even.chain(edges).chain(interval).collect();
    values.retain(|value| (x.range[0]..=x.range[1]).contains(value));
    values.sort_by(f64::total_cmp);
    let stretch = |value: f64| if x.logarithmic { value } else { 1.0 };
    values.into_iter().map(|value| (value, prior.density(value) * stretch(value))).collect()
}
