//! A found design, with the sensitivity function that certifies it.

use super::drawing::{Paint, Table};
use super::factor::{FactorScale, place_on_plane, radius, shade};
use super::{Drawing, Ink, Key, Point, Readout, marker, with_legend};
use crate::report::{number, percent};
use crate::scenario::Factor;
use crate::search::{Curve, Map, Plot};

pub struct Found<'a> {
    pub factors: &'a [Factor],
    /// Each point's settings and share.
    pub points: &'a [(Vec<f64>, f64)],
    /// None while the search goes on.
    pub sensitivity: Option<&'a Plot>,
    /// Otherwise the sensitivity is that of another design.
    pub is_weighted_optimum: bool,
}

impl Found<'_> {
    /// Two factors share one figure; otherwise each has its own.
    pub fn figures(factors: usize) -> usize {
        if factors == 2 { 1 } else { factors }
    }

    pub fn draw(&self, size: Point, figure: usize) -> Drawing {
        let whose = if self.is_weighted_optimum { "" } else { " of the weighted optimum" };
        let (design, sensitivity) = (String::from("the design"), format!("sensitivity{whose}"));
        match (self.factors.len(), self.sensitivity) {
            (2, plot) => {
                let map =
                    plot.and_then(|plot| if let Plot::Map(map) = plot { Some(map) } else { None });
                let keys =
                    [(Key::Found, design), (Key::Band, format!("{sensitivity}: strongest at 1"))];
                with_legend(size, &keys, |size| self.on_plane(size, map))
            }
            (_, plot) => {
                let curve = match plot {
                    Some(Plot::Curve(curve)) => Some(curve),
                    Some(Plot::Profiles(curves)) => curves.get(figure),
                    _ => None,
                };
                let keys = [
                    (Key::Found, format!("{design}’s shares")),
                    (Key::Solid, sensitivity),
                    (Key::Dashed, "its ceiling, 1".into()),
                ];
                with_legend(size, &keys, |size| self.along(size, figure, curve))
            }
        }
    }

    fn scale(&self, factor: usize) -> FactorScale {
        FactorScale::new(&self.factors[factor], self.points.iter().map(|(point, _)| point[factor]))
    }

    fn summary(&self, values: &mut dyn Iterator<Item = &Option<f64>>) -> String {
        let peak = values.flatten().copied().reduce(f64::max);
        let peak = peak.map(|peak| format!(" The sensitivity peaks at {}.", number(peak)));
        format!("A design of {} points.{}", self.points.len(), peak.unwrap_or_default())
    }

    /// All that there is to tabulate until the sensitivity is known.
    fn table_of_points(&self) -> Table {
        let mut table = Table::default();
        for (j, factor) in self.factors.iter().enumerate() {
            table.column(&factor.name, self.points.iter().map(|(point, _)| point[j]));
        }
        table.column("share", self.points.iter().map(|(_, share)| *share));
        table
    }

    fn along(&self, size: Point, factor: usize, curve: Option<&Curve>) -> Drawing {
        let mut drawing =
            Drawing::new(size, self.summary(&mut curve.into_iter().flat_map(|it| &it.values)));
        let scale = self.scale(factor);
        let frame = scale.frame(&mut drawing, [0.0, 1.12], "share, and sensitivity");
        let mut shares: Vec<Point> = self
            .points
            .iter()
            .map(|(point, share)| (frame.x.at(scale.place(point[factor])), *share))
            .collect();
        shares.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Points that would overlap share a bar.
        for bar in shares.chunk_by(|a, b| (a.0 / 3.0).round() == (b.0 / 3.0).round()) {
            let (x, top) = (bar[0].0, frame.y.at(bar.iter().map(|(_, share)| share).sum()));
            drawing.shape(vec![(x, top), (x, frame.y.at(1.0))], Ink::Muted, 0.3, Paint::Solid(1.0));
            drawing.rectangle(
                (x - 4.0, top.min(frame.baseline - 1.5)),
                (x + 4.0, frame.baseline),
                Ink::Found,
                0.75,
            );
        }
        frame.level(&mut drawing, 1.0, Ink::Text, Paint::Dashed(1.0));
        let Some(Curve { axis, values }) = curve else {
            drawing.table = self.table_of_points();
            return drawing;
        };
        let share_at = |x: f64| -> f64 {
            self.points.iter().filter(|(point, _)| point[factor] == x).map(|(_, share)| share).sum()
        };
        drawing.table.column(&scale.title, axis.settings.iter().copied());
        drawing.table.column("sensitivity", values.iter().copied());
        drawing.table.column("share", axis.settings.iter().map(|x| share_at(*x)));
        let samples = || axis.settings.iter().copied().zip(values.iter().copied());
        if !axis.discrete {
            frame.line(
                &mut drawing,
                samples().map(|(x, y)| scale.on_line(x).zip(y)),
                Ink::Text,
                0.85,
            );
        }
        for (x, y) in samples().filter_map(|(x, y)| Some((x, y?))) {
            let at = frame.within((scale.place(x), y));
            if axis.discrete || x == 0.0 && scale.on_line(x).is_none() {
                drawing.shape(marker(0, at, 3.5), Ink::Text, 1.0, Paint::Fill);
            }
            let share = share_at(x);
            let used = if share > 0.0 {
                format!(", {} of the runs", percent(share))
            } else {
                String::new()
            };
            let text = format!(
                "{} = {} → sensitivity {}{used}",
                self.factors[factor].name,
                number(x),
                number(y)
            );
            drawing.readouts.push(Readout { x: at.0, text });
        }
        drawing
    }

    fn on_plane(&self, size: Point, map: Option<&Map>) -> Drawing {
        let mut drawing = Drawing::new(
            size,
            self.summary(&mut map.into_iter().flat_map(|it| it.values.iter().flatten())),
        );
        let scales = [0, 1].map(|factor| self.scale(factor));
        let titles = scales.each_ref().map(|scale| &*scale.title);
        drawing.table =
            map.map_or_else(|| self.table_of_points(), |map| Table::of_map(map, titles));
        let frame = scales[0].plane(&mut drawing, &scales[1]);
        map.inspect(|map| shade(&mut drawing, &frame, &scales, map, |value| value.powi(3)));
        for (point, share) in self.points {
            let at = place_on_plane(&frame, &scales, point);
            drawing.shape(marker(0, at, radius(*share) + 1.2), Ink::Paper, 1.0, Paint::Fill);
            drawing.shape(marker(0, at, radius(*share)), Ink::Found, 1.0, Paint::Fill);
        }
        drawing
    }
}
