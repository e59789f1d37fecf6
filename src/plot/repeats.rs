//! How Monte Carlo estimates of a difference scatter, with shared draws or with separate ones.

use super::axis::{extent, padded};
use super::drawing::{Align, Paint};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Point, Readout};
use crate::analysis::explore::Repeats;
use crate::report::{percent, rough};
use crate::scenario::Scenario;

const BINS: f64 = 48.0;

/// Both kinds of draw share a horizontal axis.
pub fn repeats(size: Point, scenario: &Scenario, repeats: &Repeats, is_shared: bool) -> Drawing {
    let (kind, scatter) =
        if is_shared { ("Shared", &repeats.shared) } else { ("Separate", &repeats.separate) };
    let wrong =
        scatter.wrong.map(|share| format!(", wrong in {}", percent(share))).unwrap_or_default();
    let heading = format!("{kind} draws: SD {}{wrong}", rough(scatter.sd));
    let mut drawing = Drawing::new(size, format!("{heading}."));
    let all = repeats.shared.estimates.iter().chain(&repeats.separate.estimates).copied();
    let x = padded(extent(all.chain([0.0])));
    // Zero is an edge, so that no bar mixes right answers with wrong ones.
    let width = (x[1] - x[0]) / BINS;
    let mut bins: Vec<f64> =
        scatter.estimates.iter().map(|estimate| (estimate / width).ceil()).collect();
    bins.sort_by(f64::total_cmp);
    let bars: Vec<Point> = bins
        .chunk_by(|a, b| a == b)
        .map(|bin| (bin[0] * width, 100.0 * bin.len() as f64 / bins.len() as f64))
        .collect();
    let tallest = bars.iter().map(|(_, height)| *height).fold(1.0, f64::max);
    let [leader, rival] = repeats.designs.map(|design| &scenario.designs[design].name);
    let title = format!("estimated lead of {leader} over {rival}");
    let layout = Layout {
        x,
        marks: None,
        logarithmic: false,
        y: [0.0, 1.15 * tallest],
        titles: [&title, ""],
        strip: 0.0,
        named: None,
    };
    let frame = Frame::draw(&mut drawing, layout);
    drawing.label(heading, (1.0, 8.0), Align::Left, Ink::Text);
    drawing.table.column(&title, bars.iter().map(|(edge, _)| edge - width / 2.0));
    drawing.table.column("% of repeats", bars.iter().map(|(_, height)| *height));
    for (edge, height) in bars {
        let ink = Ink::Design(repeats.designs[usize::from(edge <= 0.0)]);
        let ((left, top), (right, bottom)) =
            (frame.at((edge - width, height)), frame.at((edge, 0.0)));
        drawing.rectangle((left + 0.5, top), (right - 0.5, bottom), ink, 0.7);
        let text =
            format!("{} of repeats near {}", percent(height / 100.0), rough(edge - width / 2.0));
        drawing.readouts.push(Readout { x: left.midpoint(right), text });
    }
    let ([bottom, top], zero) = (frame.y.pixels, frame.x.at(0.0));
    drawing.shape(vec![(zero, top), (zero, bottom)], Ink::Text, 1.0, Paint::Solid(1.0));
    drawing.label(format!("picks {rival:.16}"), (zero - 6.0, top + 6.0), Align::Right, Ink::Muted);
    drawing.label(format!("picks {leader:.16}"), (zero + 6.0, top + 6.0), Align::Left, Ink::Muted);
    drawing
}
