//! Both averages of every design against one slider.

use super::axis::{extent, padded};
use super::drawing::{Align, Paint};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, Readout, per_design, quantity, shown, with_legend};
use crate::analysis::explore::{Outcome, Stretch, Sweep};
use crate::report::{self, number};
use crate::scenario::Scenario;

/// `now` is where the slider stands.
pub fn sweep(size: Point, scenario: &Scenario, sweep: &Sweep, now: Option<f64>) -> Drawing {
    let has_both = sweep.samples.iter().any(|(_, outcome)| !outcome.scores[1].is_empty());
    let keys = [
        Some((Key::Solid, format!("expected {}", quantity(scenario)))),
        has_both.then(|| (Key::Dashed, "at expected information".into())),
        (!sweep.reversals().is_empty()).then(|| (Key::Hatch, "reversal".into())),
        unsettled(sweep).next().map(|_| (Key::Band, "not settled".into())),
        Some((Key::Pointer, "now".into())),
    ];
    let keys: Vec<_> = keys.into_iter().flatten().collect();
    with_legend(size, &keys, |size| draw(size, scenario, sweep, now))
}

fn unsettled(sweep: &Sweep) -> impl Iterator<Item = &Stretch> {
    sweep.stretches.iter().flatten().filter(|stretch| stretch.unsettled)
}

fn draw(size: Point, scenario: &Scenario, sweep: &Sweep, now: Option<f64>) -> Drawing {
    let title = scenario.slider(&sweep.slider).map(|slot| slot.title(scenario)).unwrap_or_default();
    let summary =
        format!("Each design’s averages against {title}. {}", report::flips(scenario, sweep));
    let mut drawing = Drawing::new(size, summary);
    let score = |outcome: &Outcome, average: usize, design: usize| {
        Some(shown(scenario, (*outcome.scores[average].get(design)?)?))
    };
    let designs = 0..scenario.designs.len();
    // Scores can plunge at the very ends of a track, where the prior becomes extreme.
    let inner = sweep.samples.iter().skip(2).rev().skip(2);
    let values = inner
        .flat_map(|(_, it)| it.scores.iter().flatten().flatten())
        .map(|it| shown(scenario, *it));
    let layout = Layout {
        x: extent(sweep.samples.iter().map(|(x, _)| *x)).unwrap_or([0.0, 1.0]),
        marks: None,
        logarithmic: sweep.logarithmic,
        y: padded(extent(values)),
        titles: [&title, "score"],
        strip: 0.0,
        named: Some(scenario),
    };
    let frame = Frame::draw(&mut drawing, layout);
    let [bottom, top] = frame.y.pixels;
    for Stretch { from, to, .. } in unsettled(sweep) {
        drawing.rectangle((frame.x.at(*from), top), (frame.x.at(*to), bottom), Ink::Muted, 0.12);
    }
    for [from, to] in sweep.reversals() {
        drawing.hatch((frame.x.at(from), top), (frame.x.at(to), bottom));
    }
    for flip in sweep.flips() {
        let (x, paint) =
            (frame.x.at(flip.at), [Paint::Solid(1.0), Paint::Dashed(1.0)][flip.average]);
        drawing.shape(vec![(x, top), (x, bottom)], Ink::Muted, 1.0, paint);
        // Two flips close together are labelled on opposite sides.
        let crowds_right =
            sweep.flips().iter().any(|other| (0.1..70.0).contains(&(frame.x.at(other.at) - x)));
        let (shift, align) = if crowds_right { (-3.0, Align::Right) } else { (3.0, Align::Left) };
        drawing.label(report::setting(flip.at), (x + shift, top - 5.0), align, Ink::Text);
    }
    drawing.table.column(&title, sweep.samples.iter().map(|(x, _)| *x));
    for design in designs.clone() {
        let name = &scenario.designs[design].name;
        let titles = [name.clone(), format!("{name} at expected information")];
        for (average, title) in titles.iter().enumerate() {
            let scores = || sweep.samples.iter().map(|(_, it)| score(it, average, design));
            if average == 0 || scores().any(|score| score.is_some()) {
                drawing.table.column(title, scores());
            }
        }
        let points = |average| {
            sweep.samples.iter().map(move |(x, it)| Some((*x, score(it, average, design)?)))
        };
        for stretch in frame.clipped(points(1)) {
            drawing.shape(stretch, Ink::Design(design), 1.0, Paint::Dashed(1.5));
        }
        frame.line(&mut drawing, points(0), Ink::Design(design), 1.0);
    }
    if let Some(x) = now
        .filter(|now| (frame.x.range[0]..=frame.x.range[1]).contains(now))
        .map(|now| frame.x.at(now))
    {
        drawing.pointer((x, bottom));
    }
    frame.name(&mut drawing, scenario, |design| {
        sweep.samples.iter().rev().find_map(|(_, it)| score(it, 0, design))
    });
    let readout = |(x, outcome): &(f64, Outcome)| {
        let both = |design| {
            let averages = (0..2).filter(|average| !outcome.scores[*average].is_empty());
            let texts = averages
                .map(|average| score(outcome, average, design).map_or("none".into(), number));
            texts.collect::<Vec<_>>().join(" / ")
        };
        Readout {
            x: frame.x.at(*x),
            text: format!("{} → {}", number(*x), per_design(scenario, both)),
        }
    };
    drawing.readouts = sweep.samples.iter().map(readout).collect();
    drawing
}
