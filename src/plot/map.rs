//! Who wins over two sliders, and where the two averages disagree.

use super::axis::Axis;
use super::drawing::{Align, Paint, Table};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, marker, with_legend};
use crate::analysis::explore::{Map, Outcome};
use crate::report;
use crate::scenario::Scenario;

/// The height of the strips in which the regions are painted.
const STRIP: f64 = 2.0;

pub struct WinnerMap<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a Map,
}

impl WinnerMap<'_> {
    /// `now` is where the sliders stand. Also gives the axes, to turn a pointer into settings.
    pub fn draw(&self, size: Point, now: Option<Point>) -> (Drawing, [Axis; 2]) {
        let Self { scenario, map } = *self;
        let outcomes = || map.outcomes.iter().flatten();
        let wins = |design: &usize| outcomes().any(|it| it.winners[0] == Some(*design));
        let winners = (0..scenario.designs.len()).filter(wins);
        let mut keys: Vec<_> = winners
            .map(|d| (Key::Design(d), format!("{:.24} wins", scenario.designs[d].name)))
            .collect();
        keys.extend(outcomes().any(Outcome::is_reversal).then(|| (Key::Hatch, "reversal".into())));
        keys.extend(
            outcomes().any(|it| it.unsettled[0]).then(|| (Key::Band, "not settled".into())),
        );
        keys.push((Key::Ring, "now".into()));
        let mut axes = None;
        let drawing = with_legend(size, &keys, |size| {
            let (mut drawing, frame) = self.frame(size);
            self.paint(&mut drawing, &frame);
            self.shade_unsettled(&mut drawing, &frame);
            if let Some(at) = now.map(|now| frame.within(now)) {
                drawing.shape(marker(0, at, 8.0), Ink::Paper, 1.0, Paint::Fill);
                drawing.ring(0, at, 6.0, Ink::Text);
            }
            axes = Some([frame.x, frame.y]);
            drawing
        });
        (drawing, axes.expect("the map was drawn"))
    }

    fn frame(&self, size: Point) -> (Drawing, Frame) {
        let Self { scenario, map } = *self;
        let [x, y] = map
            .sliders
            .each_ref()
            .map(|key| scenario.slider(key).map(|it| it.title(scenario)).unwrap_or_default());
        let mut drawing = Drawing::new(
            size,
            format!("The winner against {x} and {y}. {}", report::regions(scenario, map)),
        );
        let layout = Layout {
            x: map.ranges[0],
            marks: None,
            logarithmic: map.logarithmic[0],
            y: map.ranges[1],
            titles: [&x, &y],
            strip: 0.0,
            named: None,
        };
        let frame = Frame::with_vertical_scale(&mut drawing, layout, map.logarithmic[1]);
        drawing.table = self.table(&frame, [&x, &y]);
        (drawing, frame)
    }

    fn table(&self, frame: &Frame, titles: [&str; 2]) -> Table {
        let steps = self.map.outcomes.len() - 1;
        let [across, up] = [frame.x, frame.y].map(|axis| {
            (0..=steps).map(|k| axis.along(k as f64 / steps as f64)).collect::<Vec<_>>()
        });
        Table::grid([(titles[0], &across), (titles[1], &up)], &|column, row| {
            let outcome = &self.map.outcomes[row][column];
            let name = outcome.winners[0]
                .map_or(if outcome.unsettled[0] { "not settled" } else { "none" }, |d| {
                    &self.scenario.designs[d].name
                });
            [name, if outcome.is_reversal() { " (reversal)" } else { "" }].concat().into()
        })
    }

    fn shade_unsettled(&self, drawing: &mut Drawing, frame: &Frame) {
        let steps = (self.map.outcomes.len() - 1) as f64;
        let edge = |axis: Axis, step: usize, side: f64| {
            let [from, to] = axis.pixels;
            (from + (to - from) * ((step as f64 + side) / steps).clamp(0.0, 1.0)).round()
        };
        for (row, outcomes) in self.map.outcomes.iter().enumerate() {
            for (column, _) in outcomes.iter().enumerate().filter(|(_, it)| it.unsettled[0]) {
                let [from, to] =
                    [-0.5, 0.5].map(|side| (edge(frame.x, column, side), edge(frame.y, row, side)));
                drawing.rectangle(from, to, Ink::Muted, 0.2);
            }
        }
    }

    fn paint(&self, drawing: &mut Drawing, frame: &Frame) {
        let ([left, right], [bottom, top]) =
            (frame.x.pixels.map(f64::round), frame.y.pixels.map(f64::round));
        let mut labels: Vec<Option<(f64, Point)>> = vec![None; self.scenario.designs.len()];
        for y in (0..((bottom - top) / STRIP) as u32).map(|row| top + f64::from(row) * STRIP) {
            let up = (bottom - y - STRIP / 2.0) / (bottom - top);
            let pixels: Vec<_> = (left as u32..right as u32)
                .map(|x| {
                    (f64::from(x), self.winners((f64::from(x) + 0.5 - left) / (right - left), up))
                })
                .collect();
            for run in pixels.chunk_by(|a, b| a.1 == b.1) {
                let (corner, end, [winner, shortcut]) =
                    ((run[0].0, y), (run[run.len() - 1].0 + 1.0, y + STRIP), run[0].1);
                let Some(winner) = winner else { continue };
                drawing.rectangle(corner, end, Ink::Design(winner), 0.3);
                if shortcut.is_some_and(|other| other != winner) {
                    drawing.hatch(corner, end);
                }
                // A region's name goes where it has most room, so colour is not the only cue.
                let room = (end.0 - corner.0).min(4.0 * (y - top).min(bottom - y));
                if room > labels[winner].map_or(16.0, |(most, _)| most) {
                    labels[winner] = Some((room, (corner.0.midpoint(end.0), y)));
                }
            }
        }
        for (design, (_, at)) in
            labels.into_iter().enumerate().filter_map(|(design, label)| Some((design, label?)))
        {
            drawing.label(
                format!("{:.24}", self.scenario.designs[design].name),
                at,
                Align::Centre,
                Ink::Text,
            );
        }
    }

    /// The winners at these shares of the two sides. Between clear corners the scores are
    /// interpolated, which makes a boundary smooth.
    fn winners(&self, across: f64, up: f64) -> [Option<usize>; 2] {
        let steps = self.map.outcomes.len() - 1;
        let [(column, x), (row, y)] = [across, up].map(|share| {
            let cell = ((share * steps as f64) as usize).min(steps - 1);
            (cell, share * steps as f64 - cell as f64)
        });
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| {
            (&self.map.outcomes[row + j][column + i], [1.0 - x, x][i] * [1.0 - y, y][j])
        });
        [0, 1].map(|average| {
            let winners = corners.map(|(outcome, _)| outcome.winners[average]);
            let nearest = winners[usize::from(x > 0.5) + 2 * usize::from(y > 0.5)];
            if winners.iter().all(|winner| *winner == nearest) || winners.contains(&None) {
                return nearest;
            }
            let score = |design: usize| {
                corners
                    .iter()
                    .map(|(it, share)| Some(it.scores[average][design]? * share))
                    .sum::<Option<f64>>()
            };
            let scored: Option<Vec<_>> = winners
                .into_iter()
                .flatten()
                .map(|design| Some((design, score(design)?)))
                .collect();
            scored
                .and_then(|scored| scored.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)))
                .map_or(nearest, |(design, _)| Some(design))
        })
    }
}
