//! A legend beneath a figure, and the hatching that means a reversal wherever it appears.

use super::drawing::{Align, LINE_HEIGHT, Paint, text_width};
use super::{Drawing, Ink, Point, marker};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Solid,
    Dashed,
    Dotted,
    Thin,
    Band,
    Hatch,
    Dot,
    Ring,
    Pointer,
    Found,
    Design(usize),
}

const SWATCH: f64 = 20.0;

/// Pixels between the lines of a hatch, along either axis.
pub(super) const HATCH: f64 = 7.0;

/// Gives `draw` what is left of `size` above the keys, which wrap to fit.
pub fn with_legend(
    size: Point,
    keys: &[(Key, String)],
    draw: impl FnOnce(Point) -> Drawing,
) -> Drawing {
    let (mut x, mut row) = (0.0, 0.0);
    let place = |(_, text): &(Key, String)| {
        let width = SWATCH + 6.0 + text_width(text);
        if x > 0.0 && x + width > size.0 {
            (x, row) = (0.0, row + 1.0);
        }
        x += width + 8.0;
        (x - width - 8.0, row)
    };
    let places: Vec<Point> = keys.iter().map(place).collect();
    let top =
        size.1 - places.last().map_or(0.0, |(_, row)| (row + 1.0) * (LINE_HEIGHT + 2.0) + 4.0);
    let mut drawing = draw((size.0, top));
    drawing.size = size;
    for ((key, text), (x, row)) in keys.iter().zip(places) {
        let y = top + 12.0 + row * (LINE_HEIGHT + 2.0);
        drawing.swatch(*key, x, y);
        drawing.label(text.clone(), (x + SWATCH + 6.0, y), Align::Left, Ink::Muted);
    }
    drawing
}

impl Drawing {
    fn swatch(&mut self, key: Key, x: f64, y: f64) {
        let (line, middle) = (vec![(x, y), (x + SWATCH, y)], (x + SWATCH / 2.0, y));
        let corners = [(x, y - 5.0), (x + SWATCH, y + 5.0)];
        match key {
            Key::Solid => self.shape(line, Ink::Text, 1.0, Paint::Solid(2.0)),
            Key::Dashed => self.shape(line, Ink::Text, 1.0, Paint::Dashed(1.5)),
            Key::Dotted => [2.0, 10.0, 18.0].into_iter().for_each(|along| {
                self.shape(marker(0, (x + along, y), 1.4), Ink::Text, 1.0, Paint::Fill)
            }),
            Key::Thin => self.shape(line, Ink::Text, 0.6, Paint::Solid(1.0)),
            Key::Band => self.rectangle(corners[0], corners[1], Ink::Text, 0.18),
            Key::Hatch => self.hatch(corners[0], corners[1]),
            Key::Dot => self.shape(marker(0, middle, 4.5), Ink::Text, 1.0, Paint::Fill),
            Key::Ring => self.ring(0, middle, 4.5, Ink::Text),
            Key::Pointer => self.pointer((middle.0, y + 4.0)),
            Key::Found => self.shape(marker(0, middle, 5.0), Ink::Found, 1.0, Paint::Fill),
            Key::Design(design) => self.marker(design, middle, 4.5),
        }
    }

    /// A triangle that stands on an axis.
    pub(super) fn pointer(&mut self, (x, y): Point) {
        self.shape(vec![(x, y - 9.0), (x - 6.0, y), (x + 6.0, y)], Ink::Text, 1.0, Paint::Fill);
    }

    /// A design's marker, hollow.
    pub(super) fn ring(&mut self, design: usize, at: Point, radius: f64, ink: Ink) {
        self.shape(marker(design, at, radius + 0.5), ink, 1.0, Paint::Fill);
        self.shape(marker(design, at, radius - 1.2), Ink::Paper, 1.0, Paint::Fill);
    }

    /// Neighbouring rectangles share their lines, so a region can be hatched in pieces.
    pub(super) fn hatch(&mut self, (left, top): Point, (right, bottom): Point) {
        let lines =
            ((left + top) / HATCH).ceil() as i32..=((right + bottom) / HATCH).floor() as i32;
        for sum in lines.map(|line| f64::from(line) * HATCH) {
            let ends = [left.max(sum - bottom), right.min(sum - top)].map(|x| (x, sum - x));
            self.shape(ends.into(), Ink::Text, 0.3, Paint::Solid(1.0));
        }
    }
}
