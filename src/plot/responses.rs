//! The responses that the prior implies, with one design's points on them as handles.

use super::axis::{extent, padded};
use super::drawing::Paint;
use super::factor::{FactorScale, place_on_plane, radius, shade};
use super::{Axis, Drawing, Ink, Key, Point, with_legend};
use crate::report::number;
use crate::search::{self, Responses};

pub struct Handled<'a> {
    pub responses: &'a Responses,
    /// One a factor.
    pub scales: &'a [FactorScale],
    pub design: usize,
    pub points: &'a [(Vec<f64>, f64)],
}

/// Where things were drawn, for a pointer to find them.
#[derive(Clone, Default)]
pub struct Handles {
    pub places: Vec<Point>,
    /// One a factor.
    pub axes: Vec<Axis>,
}

impl Handled<'_> {
    pub fn draw(&self, size: Point) -> (Drawing, Handles) {
        let (mut handles, points) =
            (Handles::default(), (Key::Design(self.design), "points to drag".into()));
        let mut drawing = match (self.responses, self.scales) {
            (Responses::Curves { axis, quantiles, draws }, [scale]) => {
                let keys = [
                    points,
                    (Key::Solid, "median".into()),
                    (Key::Band, "50% and 90%".into()),
                    (Key::Thin, "draws".into()),
                ];
                with_legend(size, &keys, |size| {
                    self.fan(size, scale, (axis, quantiles, draws), &mut handles)
                })
            }
            (Responses::Map(map), [across, up]) => {
                let [low, high] =
                    extent(map.values.iter().flatten().flatten().copied()).unwrap_or([0.0; 2]);
                let words = format!("median response, {} to {}", number(low), number(high));
                with_legend(size, &[points, (Key::Band, words.clone())], |size| {
                    let (mut drawing, scales) = (
                        Drawing::new(size, format!("A map of the {words}.")),
                        [across.clone(), up.clone()],
                    );
                    let frame = across.plane(&mut drawing, up);
                    shade(&mut drawing, &frame, &scales, map, |value| {
                        if high > low { (value - low) / (high - low) } else { 0.5 }
                    });
                    handles.places = self
                        .points
                        .iter()
                        .map(|(point, _)| place_on_plane(&frame, &scales, point))
                        .collect();
                    handles.axes = vec![frame.x, frame.y];
                    drawing
                })
            }
            _ => Drawing::new(size, String::new()),
        };
        for (at, (_, share)) in handles.places.iter().zip(self.points) {
            drawing.marker(self.design, *at, radius(*share));
        }
        (drawing, handles)
    }

    fn fan(
        &self,
        size: Point,
        scale: &FactorScale,
        (axis, quantiles, draws): Fan,
        handles: &mut Handles,
    ) -> Drawing {
        let y = padded(extent(quantiles.iter().flatten().flatten().copied()));
        let mut drawing = Drawing::new(
            size,
            "The mean responses that the prior implies, with the design’s points on the median."
                .into(),
        );
        let frame = scale.frame(&mut drawing, y, "mean response");
        let xs = || axis.settings.iter().map(|setting| scale.on_line(*setting));
        let quantile = |k: usize| xs().zip(quantiles).map(move |(x, y)| Some((x?, (*y)?[k])));
        for (low, high) in [(0, 4), (1, 3)] {
            let mut outline: Vec<Point> =
                quantile(high).flatten().map(|point| frame.within(point)).collect();
            outline.reverse();
            outline.extend(quantile(low).flatten().map(|point| frame.within(point)));
            drawing.shape(outline, Ink::Muted, 0.14, Paint::Fill);
        }
        for stretch in
            draws.iter().flat_map(|draw| frame.clipped(xs().zip(draw).map(|(x, y)| x.zip(*y))))
        {
            drawing.shape(stretch, Ink::Muted, 0.45, Paint::Solid(1.0));
        }
        frame.line(&mut drawing, quantile(2), Ink::Text, 0.85);
        for (point, _) in self.points {
            // The median between the two nearest settings.
            let next = axis
                .settings
                .partition_point(|it| *it < point[0])
                .clamp(1, axis.settings.len() - 1);
            let share = ((point[0] - axis.settings[next - 1])
                / (axis.settings[next] - axis.settings[next - 1]))
                .clamp(0.0, 1.0);
            let median = quantiles[next - 1]
                .zip(quantiles[next])
                .map_or(y[0], |(a, b)| a[2] + share * (b[2] - a[2]));
            let at = frame.within((scale.place(point[0]), median));
            drawing.shape(
                vec![at, (at.0, frame.baseline)],
                Ink::Design(self.design),
                0.4,
                Paint::Solid(1.0),
            );
            handles.places.push(at);
        }
        handles.axes = vec![frame.x];
        drawing
    }
}

type Fan<'a> = (&'a search::Axis, &'a [Option<[f64; 5]>], &'a [Vec<Option<f64>>]);
