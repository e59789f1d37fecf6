//! A pair of axes with their grid and titles, and lines clipped to them.

use super::axis::{Axis, tick_text};
use super::drawing::{Align, Paint, apart, shortened, text_width};
use super::{Drawing, Ink, Point};
use crate::scenario::Scenario;

pub struct Frame {
    pub x: Axis,
    pub y: Axis,
    /// The height of the horizontal axis, below any strip.
    pub baseline: f64,
}

pub struct Layout<'a> {
    pub x: [f64; 2],
    /// Values to mark on the horizontal axis, in place of round ones.
    pub marks: Option<&'a [f64]>,
    pub logarithmic: bool,
    pub y: [f64; 2],
    pub titles: [&'a str; 2],
    /// Room between the plot and its horizontal axis.
    pub strip: f64,
    /// The scenario whose designs will be named on the right.
    pub named: Option<&'a Scenario>,
}

impl Frame {
    pub fn draw(drawing: &mut Drawing, layout: Layout) -> Self {
        Self::with_vertical_scale(drawing, layout, false)
    }

    pub fn with_vertical_scale(drawing: &mut Drawing, layout: Layout, logarithmic: bool) -> Self {
        let (width, height) = drawing.size;
        let baseline = height - 38.0;
        let y = Axis { range: layout.y, pixels: [baseline - layout.strip, 26.0], logarithmic };
        let rows = y.ticks(24.0);
        let widest = |texts: Vec<String>| texts.iter().map(|it| text_width(it)).fold(0.0, f64::max);
        let left = widest(rows.iter().copied().map(tick_text).collect()).max(26.0) + 8.0;
        let names = layout.named.iter().flat_map(|it| &it.designs).map(|it| it.name.clone());
        let right = width - (widest(names.collect()) + 22.0).min(0.27 * width);
        let x = Axis { range: layout.x, pixels: [left, right], logarithmic: layout.logarithmic };

        let [across, up] = layout.titles.map(|title| shortened(title, right - left));
        drawing.label(up, (0.0, 8.0), Align::Left, Ink::Muted);
        drawing.label(across, ((left + right) / 2.0, height - 8.0), Align::Centre, Ink::Text);
        for tick in rows {
            let at = y.at(tick).floor() + 0.5;
            drawing.rule((left, at), (right, at), Ink::Grid);
            drawing.label(tick_text(tick), (left - 7.0, at), Align::Right, Ink::Muted);
        }
        drawing.rule((left, baseline + 0.5), (right, baseline + 0.5), Ink::Muted);
        for tick in
            layout.marks.map_or_else(|| x.ticks((width / 11.0).clamp(44.0, 90.0)), Vec::from)
        {
            let at = x.at(tick).floor() + 0.5;
            drawing.rule((at, baseline), (at, baseline + 4.0), Ink::Muted);
            drawing.label(tick_text(tick), (at, baseline + 13.0), Align::Centre, Ink::Muted);
        }
        Self { x, y, baseline }
    }

    pub fn at(&self, (x, y): Point) -> Point {
        (self.x.at(x), self.y.at(y))
    }

    /// As [`Self::at`], but pulled in to the top or bottom edge.
    pub fn within(&self, (x, y): Point) -> Point {
        self.at((x, y.max(self.y.range[0]).min(self.y.range[1])))
    }

    pub fn holds(&self, y: f64) -> bool {
        (self.y.range[0]..=self.y.range[1]).contains(&y)
    }

    /// The visible stretches of a line that breaks at each `None`.
    pub fn clipped(&self, points: impl IntoIterator<Item = Option<Point>>) -> Vec<Vec<Point>> {
        let [bottom, top] = self.y.pixels;
        let points: Vec<_> = points.into_iter().map(|point| Some(self.at(point?))).collect();
        let mut stretches: Vec<Vec<Point>> = Vec::new();
        for pair in points.windows(2) {
            let [Some(from), Some(to)] = *pair else { continue };
            if from.1.max(to.1) < top || from.1.min(to.1) > bottom {
                continue;
            }
            let cut = |(x, y): Point| match y.max(top).min(bottom) {
                edge if edge == y => (x, y),
                edge => (from.0 + (to.0 - from.0) * (edge - from.1) / (to.1 - from.1), edge),
            };
            match stretches.last_mut() {
                Some(stretch) if stretch.last() == Some(&cut(from)) => stretch.push(cut(to)),
                _ => stretches.push(vec![cut(from), cut(to)]),
            }
        }
        stretches
    }

    pub fn line(
        &self,
        drawing: &mut Drawing,
        points: impl IntoIterator<Item = Option<Point>>,
        ink: Ink,
        opacity: f64,
    ) {
        for stretch in self.clipped(points) {
            drawing.shape(stretch, ink, opacity, Paint::Solid(2.25));
        }
    }

    pub fn level(&self, drawing: &mut Drawing, y: f64, ink: Ink, paint: Paint) {
        if self.holds(y) {
            drawing.shape(self.x.pixels.map(|x| (x, self.y.at(y))).into(), ink, 0.9, paint);
        }
    }

    /// Names each design at the height where its line ends.
    pub fn name(
        &self,
        drawing: &mut Drawing,
        scenario: &Scenario,
        end: impl Fn(usize) -> Option<f64>,
    ) {
        let [bottom, top] = self.y.pixels;
        let wanted =
            (0..scenario.designs.len()).map(|d| (d, end(d).map_or(bottom, |y| self.y.at(y))));
        let x = self.x.pixels[1] + 19.0;
        for (d, y) in apart(wanted, [top, bottom]) {
            let name = shortened(&scenario.designs[d].name, drawing.size.0 - x);
            drawing.marker(d, (x - 10.0, y), 3.8);
            drawing.label(name, (x, y), Align::Left, Ink::Text);
        }
    }
}
