//! A figure that can stand alone in a file: on its own paper, with its titles and its legend.

use super::drawing::{Align, LINE_HEIGHT, shortened};
use super::{Drawing, Ink, Point, with_legend};

/// Fits a slide, with text that can be read from the back once it is stretched across one.
const SIZE: Point = (640.0, 360.0);
const MARGIN: f64 = 16.0;
const TITLES: f64 = 2.0 * LINE_HEIGHT + 12.0;

pub fn poster(titles: [&str; 2], draw: &dyn Fn(Point) -> Option<Drawing>) -> Option<Drawing> {
    let room = (SIZE.0 - 2.0 * MARGIN, SIZE.1 - 2.0 * MARGIN - TITLES);
    let figure = with_legend(room, &draw(room)?.keys, |size| draw(size).unwrap_or_default());
    let mut poster = Drawing::new(SIZE, figure.summary);
    poster.rectangle((0.0, 0.0), SIZE, Ink::Paper, 1.0);
    for (line, (title, ink)) in titles.into_iter().zip([Ink::Text, Ink::Muted]).enumerate() {
        let at = (MARGIN, MARGIN + 6.0 + line as f64 * (LINE_HEIGHT + 2.0));
        poster.label(shortened(title, room.0), at, Align::Left, ink);
    }
    let moved = |(x, y): Point| (x + MARGIN, y + MARGIN + TITLES);
    for mut shape in figure.shapes {
        shape.points.iter_mut().for_each(|point| *point = moved(*point));
        poster.shapes.push(shape);
    }
    for mut label in figure.labels {
        label.at = moved(label.at);
        poster.labels.push(label);
    }
    Some(poster)
}
