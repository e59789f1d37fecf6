//! Each design's utility over the prior, sorted from its worst cases to its best.

use super::axis::{extent, padded};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, Readout, per_design, quantity, shown};
use crate::analysis::Spread;
use crate::report::number;
use crate::scenario::Scenario;

pub fn spread(size: Point, scenario: &Scenario, spreads: &[Spread]) -> Drawing {
    let count = spreads.first().map_or(0, |spread| spread.quantiles.len());
    let percent = |k: usize| 100.0 * (k as f64 + 0.5) / count as f64;
    let value = |d: usize, k: usize| Some(shown(scenario, (*spreads.get(d)?.quantiles.get(k)?)?));
    let values = |k| per_design(scenario, |d| value(d, k).map_or("not finite".into(), number));

    let what = quantity(scenario);
    let summary = format!("Each design’s {what}, worst to best. Midway, {}.", values(count / 2));
    let mut drawing = Drawing::new(size, summary);
    drawing.keys.push((Key::Band, "the worst 5% of cases".into()));
    let all = (0..spreads.len()).flat_map(|d| (0..count).filter_map(move |k| value(d, k)));
    let layout = Layout {
        x: [0.0, 100.0],
        marks: None,
        logarithmic: false,
        y: padded(extent(all)),
        titles: ["% of the prior, worst cases first", what],
        strip: 0.0,
        named: Some(scenario),
    };
    let frame = Frame::draw(&mut drawing, layout);
    let [bottom, top] = frame.y.pixels;
    drawing.rectangle((frame.x.at(0.0), top), (frame.x.at(5.0), bottom), Ink::Muted, 0.1);
    drawing.table.column("% of the prior", (0..count).map(percent));
    for d in 0..spreads.len() {
        drawing.table.column(&scenario.designs[d].name, (0..count).map(|k| value(d, k)));
        let points = (0..count).map(|k| Some((percent(k), value(d, k)?)));
        frame.line(&mut drawing, points, Ink::Design(d), 1.0);
    }
    frame.name(&mut drawing, scenario, |d| value(d, count.checked_sub(1)?));
    let readout = |k| Readout {
        x: frame.x.at(percent(k)),
        text: format!("{}% → {}", percent(k), values(k)),
    };
    drawing.readouts = (0..count).map(readout).collect();
    drawing
}
