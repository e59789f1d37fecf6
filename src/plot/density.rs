//! A continuous prior in miniature, on the scale of its sliders, with its mean and central 95%.

use super::axis::{Axis, tick_text};
use super::drawing::{Align, Paint};
use super::{Drawing, Ink, Point};
use crate::prior::Distribution;
use crate::report::number;
use crate::scenario::edit::Track;

/// Room for the end labels. The style sheet allows for it, so a value lies right above its thumb.
const INSET: f64 = 28.0;

pub fn prior_summary(prior: &Distribution) -> String {
    let [mean, low, high] =
        [prior.mean(), prior.quantile(0.025), prior.quantile(0.975)].map(number);
    format!("mean {mean}, 95% from {low} to {high}")
}

pub fn density((width, height): Point, prior: &Distribution, track: Track) -> Drawing {
    let [low, high] = [0.025, 0.975].map(|p| prior.quantile(p));
    let summary = format!("The prior’s density: {}.", prior_summary(prior));
    let mut drawing = Drawing::new((width, height), summary);
    let Track { logarithmic, .. } = track;
    let x = Axis { range: [track.low, track.high], pixels: [INSET, width - INSET], logarithmic };
    let (floor, tall) = (height - 17.0, height - 20.0);

    let heights = outline(prior, &x, [low, high]);
    // A density that is unbounded at an end must not flatten the rest.
    let central = heights.iter().filter(|(at, _)| (low..=high).contains(at));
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
