//! The responses that the prior implies, with one design's points on them as handles.

use super::axis::extent;
use super::drawing::{Paint, Table};
use super::factor::{FactorScale, place_on_plane, radius, shade};
use super::fan::Fan;
use super::{Axis, Drawing, Ink, Key, Point, with_legend};
use crate::report::number;
use crate::search::Responses;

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
            (responses, [scale]) if let Some(fan) = Fan::new(scale, responses) => {
                let keys: Vec<_> = [points].into_iter().chain(Fan::keys()).collect();
                with_legend(size, &keys, |size| self.fan(size, &fan, &mut handles))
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
                    drawing.table = Table::of_map(map, [&across.title, &up.title]);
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

    fn fan(&self, size: Point, fan: &Fan, handles: &mut Handles) -> Drawing {
        let (mut drawing, frame) = fan.draw(size);
        // The pointer drags points here, and reads nothing out.
        drawing.readouts.clear();
        for (point, _) in self.points {
            let at = fan.on_median(&frame, point[0]);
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
