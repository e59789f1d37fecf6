//! A figure after layout: shapes and labels in CSS pixels, and the same content in words.

mod table;

pub use table::{Cell, Table};

use super::{Ink, Key, marker};

pub type Point = (f64, f64);

pub const FONT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 15.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub size: Point,
    pub(super) shapes: Vec<Shape>,
    pub(super) labels: Vec<Label>,
    /// What the figure shows, for those who cannot see it.
    pub summary: String,
    /// A legend that the page leaves out or shows elsewhere, and a saved figure must carry.
    pub keys: Vec<(Key, String)>,
    /// From left to right.
    pub readouts: Vec<Readout>,
    pub table: Table,
}

/// The values at one place along the horizontal axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Readout {
    pub x: f64,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shape {
    pub points: Vec<Point>,
    pub ink: Ink,
    pub opacity: f64,
    pub paint: Paint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Paint {
    Fill,
    /// Lines have a width.
    Solid(f64),
    Dashed(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Label {
    pub text: String,
    pub at: Point,
    pub align: Align,
    pub ink: Ink,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

impl Label {
    pub fn span(&self) -> [f64; 2] {
        let width = text_width(&self.text);
        let left = self.at.0 - width * f64::from(self.align as u8) / 2.0;
        [left, left + width]
    }

    pub fn touches(&self, other: &Self) -> bool {
        let ([left, right], [other_left, other_right]) = (self.span(), other.span());
        (self.at.1 - other.at.1).abs() < FONT_SIZE && left < other_right && other_left < right
    }
}

impl Drawing {
    pub(super) fn new(size: Point, summary: String) -> Self {
        Self { size, summary, ..Self::default() }
    }

    pub(super) fn shape(&mut self, points: Vec<Point>, ink: Ink, opacity: f64, paint: Paint) {
        if points.len() > 1 && points.iter().all(|(x, y)| x.is_finite() && y.is_finite()) {
            self.shapes.push(Shape { points, ink, opacity, paint });
        }
    }

    pub(super) fn rule(&mut self, from: Point, to: Point, ink: Ink) {
        self.shape(vec![from, to], ink, 1.0, Paint::Solid(1.0));
    }

    pub(super) fn rectangle(&mut self, (x0, y0): Point, (x1, y1): Point, ink: Ink, opacity: f64) {
        self.shape(vec![(x0, y0), (x1, y0), (x1, y1), (x0, y1)], ink, opacity, Paint::Fill);
    }

    pub(super) fn marker(&mut self, design: usize, at: Point, radius: f64) {
        self.shape(marker(design, at, radius + 1.2), Ink::Paper, 1.0, Paint::Fill);
        self.shape(marker(design, at, radius), Ink::Design(design), 1.0, Paint::Fill);
    }

    /// A label that would touch an earlier one or leave the figure is left out.
    pub(super) fn label(&mut self, text: String, at: Point, align: Align, ink: Ink) {
        let label = Label { text, at, align, ink };
        let [left, right] = label.span();
        let inside = left >= 0.0 && right <= self.size.0 && (0.0..self.size.1).contains(&at.1);
        if inside && !self.labels.iter().any(|other| other.touches(&label)) {
            self.labels.push(label);
        }
    }
}

/// The designs that fit between `top` and `bottom`, moved from the heights that they want so
/// that each can have a line of text.
pub(super) fn apart(
    wanted: impl Iterator<Item = (usize, f64)>,
    [top, bottom]: [f64; 2],
) -> Vec<(usize, f64)> {
    let mut heights: Vec<_> = wanted.collect();
    heights.sort_by(|a, b| a.1.total_cmp(&b.1));
    heights.truncate(((bottom - top) / LINE_HEIGHT) as usize + 1);
    let (mut floor, mut ceiling) = (top, bottom);
    for (_, y) in &mut heights {
        *y = y.max(floor);
        floor = *y + LINE_HEIGHT;
    }
    for (_, y) in heights.iter_mut().rev() {
        *y = y.min(ceiling);
        ceiling = *y - LINE_HEIGHT;
    }
    heights
}

/// A generous estimate; measuring would tie layout to one backend's fonts.
pub(super) fn text_width(text: &str) -> f64 {
    let ems = text.chars().map(|c| match c {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' | '(' | ')' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' | '…' | '\u{2e80}'.. => 1.0,
        'A'..='Z' | '−' | '∞' => 0.8,
        _ => 0.64,
    });
    FONT_SIZE * ems.sum::<f64>()
}

pub(super) fn shortened(text: &str, room: f64) -> String {
    if text_width(text) <= room {
        return text.into();
    }
    let ends = text.char_indices().map(|(end, _)| format!("{}…", &text[..end]));
    ends.take_while(|short| text_width(short) <= room).last().unwrap_or_default()
}
