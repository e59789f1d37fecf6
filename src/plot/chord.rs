//! Jensen's inequality for information that is one number: the chord lies under the curve.

use super::axis::{extent, padded};
use super::drawing::{Align, Paint};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, Readout, marker, per_design, with_legend};
use crate::analysis::{Comparison, Explanation, Working};
use crate::report::{self, number};
use crate::scenario::Scenario;

pub fn chord(
    size: Point,
    scenario: &Scenario,
    comparison: &Comparison,
    explanation: &Explanation,
) -> Drawing {
    let keys = [
        (Key::Band, "the prior’s points and chord"),
        (Key::Dot, "expected utility"),
        (Key::Ring, "at expected information"),
    ];
    with_legend(size, &keys.map(|(key, text)| (key, text.into())), |size| {
        draw(size, scenario, comparison, explanation)
    })
}

fn draw(
    size: Point,
    scenario: &Scenario,
    comparison: &Comparison,
    explanation: &Explanation,
) -> Drawing {
    let gap = |d: usize| comparison.designs[d].gap.map_or("none".into(), report::estimate);
    let summary = format!(
        "The criterion against the information. Jensen’s gaps are {}.",
        per_design(scenario, gap)
    );
    let (mut drawing, curve) = (Drawing::new(size, summary), &explanation.criterion);
    let x = extent(curve.iter().map(|(x, _)| *x)).unwrap_or([0.0, 1.0]);
    let expected = |d: usize| comparison.designs[d].expected_utility.value();
    let y = padded(extent(
        curve.iter().map(|(_, y)| *y).chain((0..comparison.designs.len()).filter_map(expected)),
    ));
    let layout = Layout {
        x,
        marks: None,
        logarithmic: false,
        y,
        titles: ["information, I", "utility"],
        strip: 0.0,
        named: Some(scenario),
    };
    let frame = Frame::draw(&mut drawing, layout);
    frame.line(&mut drawing, curve.iter().copied().map(Some), Ink::Muted, 0.7);

    let on_curve = |working: &Working| {
        Some((working.information.as_ref()?[0][0], working.utility?))
            .filter(|(i, _)| (x[0]..=x[1]).contains(i))
    };
    for d in 0..explanation.averaged.len() {
        let ink = Ink::Design(d);
        let masses = explanation
            .shown
            .iter()
            .filter_map(|point| Some((frame.at(on_curve(&point.designs[d])?), point.weight)));
        let mut masses: Vec<(Point, f64)> = masses.collect();
        masses.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        // A design whose information does not vary has nothing but its average to show.
        if let [(first, _), .., (last, _)] = masses[..]
            && last.0 - first.0 > 1.0
        {
            drawing.shape(masses.iter().map(|(at, _)| *at).collect(), ink, 0.12, Paint::Fill);
            drawing.shape(vec![first, last], ink, 0.7, Paint::Solid(1.25));
            for (at, weight) in &masses {
                drawing.shape(marker(d, *at, 1.0 + 7.0 * weight.sqrt()), ink, 0.45, Paint::Fill);
            }
        }
    }
    for (d, average) in explanation.averaged.iter().enumerate() {
        let Some((mean, shortcut)) = on_curve(average) else { continue };
        let (ink, above, right) = (Ink::Design(d), frame.at((mean, shortcut)), frame.x.pixels[1]);
        drawing.shape(vec![above, (right, above.1)], ink, 0.8, Paint::Dashed(1.0));
        drawing.ring(d, above, 4.5, ink);
        if let Some(below) = expected(d).map(|utility| frame.at((mean, utility))) {
            drawing.shape(
                vec![(above.0, (above.1 + 5.0).min(below.1)), below],
                ink,
                1.0,
                Paint::Solid(2.5),
            );
            drawing.shape(vec![below, (right, below.1)], ink, 0.8, Paint::Solid(1.0));
            drawing.shape(marker(d, below, 3.6), ink, 1.0, Paint::Fill);
            if below.1 - above.1 > 1.0 {
                drawing.label(
                    format!("gap {}", gap(d)),
                    (above.0 - 10.0, above.1 - 10.0),
                    Align::Right,
                    Ink::Text,
                );
            }
        }
        let text = format!("{}: E[I] = {}, gap {}", scenario.designs[d].name, number(mean), gap(d));
        drawing.readouts.push(Readout { x: above.0, text });
    }
    let averages = || explanation.averaged.iter().map(on_curve);
    let designs = || 0..explanation.averaged.len();
    let table = &mut drawing.table;
    table.column("design", designs().map(|d| scenario.designs[d].name.clone()));
    table.column("E[I]", averages().map(|it| it.map(|(mean, _)| mean)));
    table.column("at expected information", averages().map(|it| it.map(|(_, score)| score)));
    table.column("expected utility", designs().map(expected));
    table.column("gap", designs().map(gap));
    for (k, point) in explanation.shown.iter().enumerate() {
        let which = format!("at point {} ({})", k + 1, report::percent(point.weight));
        let points = || point.designs.iter().map(on_curve);
        table.column(&format!("I {which}"), points().map(|it| it.map(|(x, _)| x)));
        table.column(&format!("utility {which}"), points().map(|it| it.map(|(_, y)| y)));
    }
    drawing.readouts.sort_by(|a, b| a.x.total_cmp(&b.x));
    frame.name(&mut drawing, scenario, expected);
    drawing
}
