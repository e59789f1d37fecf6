//! One design's confidence ellipses at the prior's points, beside that of its averaged information.

use std::f64::consts::TAU;

use super::drawing::{Align, Paint, Table, shortened};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Key, Point, with_legend};
use crate::analysis::{Explanation, Working};
use crate::report::{number, percent};
use crate::scenario::Scenario;

/// Standard errors to the rim of a 95% ellipse: √(−2 ln 0.05).
const RADIUS: f64 = 2.447_746_830_680_816;

pub struct Ellipses<'a> {
    pub scenario: &'a Scenario,
    pub explanation: &'a Explanation,
    /// Indices into the information matrix, with their names.
    pub pair: [(usize, &'a str); 2],
}

impl Ellipses<'_> {
    pub fn draw(&self, size: Point, design: usize) -> Drawing {
        let keys = [
            (Key::Thin, "at the prior’s points".into()),
            (Key::Dashed, "of the averaged matrix".into()),
        ];
        with_legend(size, &keys, |size| self.draw_design(size, design))
    }

    /// The two standard errors and their correlation.
    fn spread(&self, working: &Working) -> Option<([f64; 2], f64)> {
        let (covariance, [(i, _), (j, _)]) = (working.covariance.as_ref()?, self.pair);
        let errors = [covariance.get(i)?[i].sqrt(), covariance.get(j)?[j].sqrt()];
        Some((errors, (covariance[i][j] / errors[0] / errors[1]).clamp(-1.0, 1.0)))
    }

    /// Half the range of each axis, the same for every design. The averaged ellipses set the
    /// proportions, and no single point's may shrink them to a dot.
    fn reach(&self, aspect: f64) -> [f64; 2] {
        let points = || {
            self.explanation
                .shown
                .iter()
                .flat_map(|point| &point.designs)
                .filter_map(|it| self.spread(it))
        };
        let mut averages: Vec<_> =
            self.explanation.averaged.iter().filter_map(|it| self.spread(it)).collect();
        if averages.is_empty() {
            averages.extend(points().next());
        }
        let units = [0, 1].map(|axis| {
            averages.iter().map(|(errors, _)| errors[axis]).reduce(f64::max).unwrap_or(1.0)
        });
        let longest = points()
            .map(|(errors, _)| (errors[0] / units[0] / aspect).max(errors[1] / units[1]))
            .fold(1.0, f64::max);
        let stretch = 1.1 * RADIUS * longest.max(1.0 / aspect).min(2.6);
        [units[0] * stretch * aspect, units[1] * stretch]
    }

    fn table(&self, design: usize) -> Table {
        let Explanation { shown, averaged, .. } = self.explanation;
        let workings = shown.iter().map(|point| &point.designs[design]).chain(averaged.get(design));
        let spreads: Vec<_> = workings.map(|working| self.spread(working)).collect();
        let names = shown.iter().enumerate();
        let names = names.map(|(k, point)| format!("point {} ({})", k + 1, percent(point.weight)));
        let mut table = Table::default();
        table.column("information", names.chain(["averaged".into()]));
        for (axis, (_, name)) in self.pair.into_iter().enumerate() {
            let errors = spreads.iter().map(|it| it.map(|(errors, _)| errors[axis]));
            table.column(&format!("standard error of {name}"), errors);
        }
        table
            .column("correlation", spreads.iter().map(|it| it.map(|(_, correlation)| correlation)));
        table
    }

    fn draw_design(&self, size: Point, design: usize) -> Drawing {
        let (name, average) =
            (&self.scenario.designs[design].name, self.explanation.averaged.get(design));
        let averaged = average.and_then(|it| self.spread(it));
        let points: Vec<_> = self
            .explanation
            .shown
            .iter()
            .filter_map(|it| Some((self.spread(&it.designs[design])?, it.weight)))
            .collect();
        let range = |axis: usize| {
            let [least, most] =
                super::axis::extent(points.iter().map(|((errors, _), _)| errors[axis]))?
                    .map(number);
            let average = averaged.map_or("none".into(), |(errors, _)| number(errors[axis]));
            Some(format!(
                " The standard error of {} runs from {least} to {most}, against {average} from the averaged matrix.",
                self.pair[axis].1
            ))
        };
        let summary = format!(
            "Confidence ellipses of {name}.{}",
            (0..2).filter_map(range).collect::<String>()
        );
        let mut drawing = Drawing::new(size, summary);
        drawing.table = self.table(design);
        let [x, y] =
            self.reach(((size.0 - 56.0) / (size.1 - 64.0)).max(0.1)).map(|reach| [-reach, reach]);
        let [across, up] = self.pair.map(|(_, name)| format!("error in {name}"));
        let layout = Layout {
            x,
            marks: None,
            logarithmic: false,
            y,
            titles: [&across, &up],
            strip: 0.0,
            named: None,
        };
        let frame = Frame::draw(&mut drawing, layout);
        let (ink, right) = (Ink::Design(design), frame.x.pixels[1]);
        drawing.marker(design, (right - 5.0, 8.0), 4.0);
        drawing.label(shortened(name, size.0 / 2.5), (right - 16.0, 8.0), Align::Right, Ink::Text);

        let heaviest = points.iter().map(|(_, weight)| *weight).fold(0.0, f64::max);
        for (spread, weight) in &points {
            let opacity =
                (0.25 + 0.75 * weight / heaviest) * if points.len() > 4 { 0.5 } else { 1.0 };
            outline(&frame, *spread)
                .into_iter()
                .for_each(|arc| drawing.shape(arc, ink, opacity, Paint::Solid(1.25)));
        }
        for arc in averaged.into_iter().flat_map(|spread| outline(&frame, spread)) {
            drawing.shape(arc.clone(), ink, 0.14, Paint::Fill);
            drawing.shape(arc, Ink::Text, 1.0, Paint::Dashed(1.75));
        }
        let missing = self.explanation.shown.len() - points.len();
        if missing > 0 {
            let text =
                format!("no ellipse at {missing} of {} points", self.explanation.shown.len());
            drawing.label(text, (right, frame.baseline - 10.0), Align::Right, Ink::Warning);
        }
        drawing
    }
}

/// The arcs of an ellipse that lie within the frame.
fn outline(frame: &Frame, ([x, y], correlation): ([f64; 2], f64)) -> Vec<Vec<Point>> {
    let point = |step: i32| {
        let angle = TAU * f64::from(step) / 120.0;
        frame.at((RADIUS * x * angle.cos(), RADIUS * y * (angle - correlation.acos()).cos()))
    };
    let ([left, right], [bottom, top]) = (frame.x.pixels, frame.y.pixels);
    let mut arcs: Vec<Vec<Point>> = Vec::new();
    for (from, to) in (0..120).map(|step| (point(step), point(step + 1))) {
        // The shares of the segment between which it is inside each pair of edges.
        let inside = |from: f64, to: f64, edges: [f64; 2]| {
            let [a, b] = edges.map(|edge| (edge - from) / (to - from));
            (a.min(b), a.max(b))
        };
        let (across, up) =
            (inside(from.0, to.0, [left, right]), inside(from.1, to.1, [top, bottom]));
        let (enter, leave) = (across.0.max(up.0).max(0.0), across.1.min(up.1).min(1.0));
        let at = |share: f64| (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1));
        match arcs.last_mut() {
            _ if enter >= leave => {}
            Some(arc) if enter == 0.0 => arc.push(at(leave)),
            _ => arcs.push(vec![at(enter), at(leave)]),
        }
    }
    arcs
}
