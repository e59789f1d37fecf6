//! Estimates and their error bounds against the number of nodes.

use super::axis::{extent, padded};
use super::drawing::Paint;
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, Readout, per_design, quantity, shown};
use crate::analysis::{Estimate, Stage};
use crate::report;
use crate::scenario::Scenario;

pub fn scores_by_nodes(size: Point, scenario: &Scenario, stages: &[Stage]) -> Drawing {
    let score = |stage: &Stage, d: usize| {
        stage.expected_utility[d].map(|it| Estimate { value: shown(scenario, it.value), ..it })
    };
    let series = (0..scenario.designs.len())
        .map(|d| (Ink::Design(d), stages.iter().map(|stage| score(stage, d)).collect()));
    let text = |stage: &Stage| per_design(scenario, |d| words(score(stage, d)));
    let title = format!("expected {}", quantity(scenario));
    by_nodes(size, stages, &title, &series.collect::<Vec<_>>(), Some(scenario), &text)
}

pub fn lead_by_nodes(size: Point, stages: &[Stage]) -> Drawing {
    let series = [(Ink::Text, stages.iter().map(|stage| stage.lead).collect())];
    by_nodes(size, stages, "lead over the runner-up", &series, None, &|stage| words(stage.lead))
}

fn words(estimate: Option<Estimate>) -> String {
    let words = |it: Estimate| format!("{} ({})", report::estimate(it), report::error(it.error));
    estimate.map_or("not finite".into(), words)
}

/// Without `named` designs the series is a difference, and zero is marked.
fn by_nodes(
    size: Point,
    stages: &[Stage],
    title: &str,
    series: &[(Ink, Vec<Option<Estimate>>)],
    named: Option<&Scenario>,
    text: &dyn Fn(&Stage) -> String,
) -> Drawing {
    let readout = |stage: &Stage| format!("{} nodes → {}", report::count(stage.nodes), text(stage));
    let last = stages.last().map(readout).unwrap_or_default();
    let mut drawing = Drawing::new(size, format!("The {title} as nodes are added. At {last}."));
    drawing.keys = vec![(Key::Dot, "estimate".into()), (Key::Band, "99% error bound".into())];
    let nodes: Vec<_> = stages.iter().map(|stage| stage.nodes.max(1) as f64).collect();
    let [fewest, most] = extent(nodes.iter().copied()).unwrap_or([1.0; 2]);
    let bounds = |it: &Estimate| [it.value - it.error, it.value + it.error];
    // Early bounds can be vast, so only the last ones set the scale.
    let values = series.iter().flat_map(|(_, estimates)| {
        let last = estimates.last().into_iter().flatten().flat_map(bounds);
        estimates.iter().flatten().map(|it| it.value).chain(last)
    });
    let zero = named.is_none().then_some(0.0);
    let (x, y) = ([fewest / 1.3, most * 1.3], padded(extent(values.chain(zero))));
    let layout = Layout {
        x,
        marks: Some(&nodes[..]).filter(|nodes| nodes.len() <= 6),
        logarithmic: true,
        y,
        titles: ["nodes", title],
        strip: 0.0,
        named,
    };
    let frame = Frame::draw(&mut drawing, layout);
    zero.into_iter().for_each(|y| frame.level(&mut drawing, y, Ink::Muted, Paint::Dashed(1.0)));
    drawing.table.column("nodes", stages.iter().map(|stage| report::count(stage.nodes)));
    for (d, (ink, estimates)) in series.iter().enumerate() {
        let name = named.map_or(title, |scenario| &scenario.designs[d].name);
        drawing.table.column(name, estimates.iter().copied().map(words));
        let points = || nodes.iter().zip(estimates).map(|(x, it)| Some((*x, (*it)?)));
        frame.line(&mut drawing, points().map(|it| it.map(|(x, it)| (x, it.value))), *ink, 1.0);
        for (x, estimate) in points().flatten() {
            let bar = bounds(&estimate).map(|y| frame.within((x, y)));
            drawing.shape(bar.into(), *ink, 0.3, Paint::Solid(6.0));
            drawing.shape(
                super::marker(d, frame.at((x, estimate.value)), 3.5),
                *ink,
                1.0,
                Paint::Fill,
            );
        }
    }
    if let Some(scenario) = named {
        frame.name(&mut drawing, scenario, |d| Some((*series[d].1.last()?)?.value));
    }
    let readouts = nodes.iter().zip(stages);
    drawing.readouts =
        readouts.map(|(x, it)| Readout { x: frame.x.at(*x), text: readout(it) }).collect();
    drawing
}
