//! Each design as a line between its two averages. Lines that cross are a reversal.

use super::axis::{Axis, extent};
use super::drawing::{Align, Cell, Paint, apart, shortened, text_width};
use super::{Drawing, Ink, Key, Point};
use crate::analysis::{Comparison, DesignScores, Score};

/// Its two averages, if it has both; a singular one is −∞.
fn ends(design: &DesignScores) -> Option<[f64; 2]> {
    let height = |score: &Score| match score {
        Score::Singular { .. } => Some(f64::NEG_INFINITY),
        score => score.value(),
    };
    Some([height(&design.expected_utility)?, height(design.at_expected_information.as_ref()?)?])
}

pub fn can_draw_crossing(comparison: &Comparison) -> bool {
    comparison.designs.iter().any(|design| ends(design).is_some())
}

pub fn crossing((width, height): Point, comparison: &Comparison) -> Drawing {
    let lines: Vec<_> =
        comparison.designs.iter().enumerate().filter_map(|(d, it)| Some((d, ends(it)?))).collect();
    let mut drawing = Drawing::new((width, height), summary(comparison));
    drawing.keys =
        lines.iter().map(|&(d, _)| (Key::Design(d), comparison.designs[d].name.clone())).collect();
    drawing.table.column("design", lines.iter().map(|(d, _)| comparison.designs[*d].name.clone()));
    for (side, title) in ["expected utility", "at expected information"].into_iter().enumerate() {
        let cell = |value: f64| {
            if value.is_finite() { value.into() } else { Cell::Words("−∞".into()) }
        };
        drawing.table.column(title, lines.iter().map(|(_, ends)| cell(ends[side])));
    }
    let values = || lines.iter().flat_map(|(_, ends)| *ends);
    let (top, bottom) = (44.0, height - 10.0);
    let singular = values().any(f64::is_infinite);
    let pixels = [bottom - if singular { 28.0 } else { 0.0 }, top];
    let y = Axis { range: extent(values()).unwrap_or([0.0; 2]), pixels, logarithmic: false };
    let at = |value: f64| if value.is_finite() { y.at(value) } else { bottom };

    let names = comparison.designs.iter().map(|design| text_width(&design.name));
    let margin = (names.fold(0.0, f64::max) + 12.0).min(0.42 * width).max(44.0);
    let sides = [margin, width - 44.0];
    for (x, title) in
        sides.into_iter().zip([["expected", "utility"], ["at expected", "information"]])
    {
        for (line, y) in title.into_iter().zip([8.0, 22.0]) {
            drawing.label(line.into(), (x, y), Align::Centre, Ink::Muted);
        }
        drawing.rule((x, top - 8.0), (x, bottom + 8.0), Ink::Grid);
    }
    if singular {
        drawing.shape(sides.map(|x| (x, bottom)).into(), Ink::Muted, 0.6, Paint::Dashed(1.0));
        drawing.label("−∞".into(), (sides[1] + 10.0, bottom), Align::Left, Ink::Muted);
    }
    for (d, ends) in &lines {
        let reversed =
            comparison.reversals.iter().flatten().any(|it| *it == comparison.designs[*d].name);
        let opacity = if reversed || comparison.reversals.is_empty() { 1.0 } else { 0.35 };
        let points = sides.into_iter().zip(ends.map(at)).collect();
        drawing.shape(points, Ink::Design(*d), opacity, Paint::Solid(2.25));
    }
    for (d, ends) in &lines {
        sides.into_iter().zip(ends.map(at)).for_each(|end| drawing.marker(*d, end, 3.8));
    }
    for (d, y) in apart(lines.iter().map(|&(d, [left, _])| (d, at(left))), [top, bottom]) {
        let name = shortened(&comparison.designs[d].name, margin - 10.0);
        drawing.label(name, (margin - 10.0, y), Align::Right, Ink::Design(d));
    }
    drawing
}

fn summary(comparison: &Comparison) -> String {
    let crossings = comparison.reversals.iter().map(|[a, b]| format!(" {a} and {b} cross."));
    let crossings = Some(crossings.collect::<String>()).filter(|text| !text.is_empty());
    "A line for each design, from its expected utility to its score at expected information."
        .to_owned()
        + crossings.as_deref().unwrap_or(" No lines cross.")
}
