//! The standard error against the number of runs.

use super::axis::extent;
use super::drawing::Paint;
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, Readout, per_design, with_legend};
use crate::report::precision::{measure, runs, sentences, size};
use crate::study::Goal;

pub fn precision(size: Point, goal: &Goal) -> Drawing {
    let keys = [
        (Key::Solid, format!("with prior probability {}%", goal.percent)),
        (Key::Thin, "median".into()),
        (Key::Dashed, "wanted".into()),
    ];
    with_legend(size, &keys, |size| by_runs(size, goal))
}

fn by_runs(area: Point, goal: &Goal) -> Drawing {
    let Goal { scenario, quantity, relative, percent, .. } = *goal;
    let (designs, unit) = (0..scenario.designs.len(), if relative { 100.0 } else { 1.0 });
    let needed: Vec<_> = designs.clone().map(|d| goal.needed(d)).collect();
    let sizes = needed.iter().flatten().copied().chain(designs.clone().map(|d| goal.size(d)));
    let [fewest, most] = extent(sizes).unwrap_or([1.0; 2]);
    let title = match (relative, &quantity.unit) {
        (true, _) => format!("{} of {} (%)", measure(true), quantity.name),
        _ => format!("{} of {}", measure(false), crate::report::precision::title(quantity)),
    };
    let x = [(fewest / 5.0).max(1.0), 8.0 * most];
    let round = (0..16).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10f64.powi(power)));
    let marks: Vec<f64> = round.filter(|runs| (x[0]..=x[1]).contains(runs)).collect();
    let layout = Layout {
        x,
        marks: Some(&marks[..]).filter(|marks| marks.len() <= 10),
        logarithmic: true,
        y: [0.0, 2.6 * unit * goal.error],
        titles: ["runs", &title],
        strip: 0.0,
        named: Some(scenario),
    };
    let mut drawing =
        Drawing::new(area, format!("The {title} as runs are added. {}", sentences(goal).join(" ")));
    let frame = Frame::draw(&mut drawing, layout);
    frame.level(&mut drawing, unit * goal.error, Ink::Text, Paint::Dashed(1.25));
    let along =
        |count: u32| (0..=count).map(move |k| frame.x.along(f64::from(k) / f64::from(count)));
    let at = |d: usize, percent: usize, runs: f64| {
        Some((runs, unit * goal.errors(d).at(percent, runs)?))
    };
    for d in designs.clone() {
        for stretch in frame.clipped(along(80).map(|runs| at(d, 50, runs))) {
            drawing.shape(stretch, Ink::Design(d), 0.6, Paint::Solid(1.0));
        }
        frame.line(&mut drawing, along(80).map(|runs| at(d, percent, runs)), Ink::Design(d), 1.0);
    }
    for d in designs {
        if let Some(point) =
            needed[d].and_then(|runs| at(d, percent, runs)).map(|it| frame.within(it))
        {
            drawing.shape(
                vec![point, (point.0, frame.baseline)],
                Ink::Design(d),
                0.5,
                Paint::Solid(1.0),
            );
            drawing.marker(d, point, 4.5);
        }
    }
    frame.name(&mut drawing, scenario, |d| Some(at(d, percent, frame.x.range[1])?.1));
    let mut counts: Vec<f64> =
        along(40).map(f64::round).chain(needed.into_iter().flatten()).collect();
    counts.sort_by(f64::total_cmp);
    counts.dedup();
    drawing.table.column("runs", counts.iter().copied());
    for (d, design) in scenario.designs.iter().enumerate() {
        drawing.table.column(&design.name, counts.iter().map(|n| Some(at(d, percent, *n)?.1)));
    }
    let readout = |n: f64| {
        let errors = per_design(scenario, |d| size(goal.errors(d).at(percent, n), relative));
        Readout { x: frame.x.at(n), text: format!("{} runs → {errors}", runs(n)) }
    };
    drawing.readouts = counts.into_iter().map(readout).collect();
    drawing
}
