//! Axes that are factors. A log-scale factor that starts at 0 has its control past a break.

use super::axis::{extent, tick_text};
use super::drawing::{Align, Paint};
use super::frame::{Frame, Layout};
use super::{Axis, Drawing, Ink, Point};
use crate::scenario::Factor;
use crate::search::Map;

#[derive(Clone, Debug, PartialEq)]
pub struct FactorScale {
    pub(super) title: String,
    range: [f64; 2],
    logarithmic: bool,
    /// The least setting before the break, if there is one.
    least: Option<f64>,
}

impl FactorScale {
    /// `settings` must be visible, even outside the factor's range.
    pub fn new(factor: &Factor, settings: impl Iterator<Item = f64> + Clone) -> Self {
        let ends = [&factor.min, &factor.max].into_iter().filter_map(|end| end.number().ok());
        let [low, high] = extent(ends.chain(settings.clone())).unwrap_or([0.0, 1.0]);
        let logarithmic = factor.log_scale && low >= 0.0 && high > 0.0;
        let decades = settings.filter(|it| *it > 0.0).map(|it| 10f64.powf(it.log10().floor()));
        let least =
            (logarithmic && low == 0.0).then(|| decades.fold(high / 1e3, f64::min).max(high / 1e9));
        let range = [least.map_or(low, |least| least / (high / least).powf(0.1)), high];
        Self {
            title: super::curves::title(&factor.name, &factor.label, &factor.unit),
            range,
            logarithmic,
            least,
        }
    }

    /// An axis for this scale between two pixels.
    pub(super) fn axis(&self, pixels: [f64; 2]) -> Axis {
        Axis { range: self.range, pixels, logarithmic: self.logarithmic }
    }

    /// Where a setting is plotted.
    pub(super) fn place(&self, setting: f64) -> f64 {
        if self.least.is_some_and(|least| setting < 0.999 * least) {
            self.range[0]
        } else {
            setting
        }
    }

    /// As [`Self::place`], but a line is not drawn across the break.
    pub(super) fn on_line(&self, setting: f64) -> Option<f64> {
        Some(setting)
            .filter(|it| self.place(*it) == *it && (self.range[0]..=self.range[1]).contains(it))
    }

    /// The setting at a pixel of an axis drawn for this scale.
    pub fn setting(&self, axis: &Axis, pixel: f64) -> f64 {
        let value = axis.value(pixel);
        self.least.map_or(value, |least| {
            if value * value < least * self.range[0] { 0.0 } else { value.max(least) }
        })
    }

    /// A frame with this factor across and a quantity up.
    pub(super) fn frame(&self, drawing: &mut Drawing, y: [f64; 2], title: &str) -> Frame {
        self.framed(drawing, y, title, false)
    }

    /// A frame with another factor up.
    pub(super) fn plane(&self, drawing: &mut Drawing, up: &Self) -> Frame {
        let frame = self.framed(drawing, up.range, &up.title, up.logarithmic);
        if up.least.is_some() {
            drawing.label(
                "0".into(),
                (frame.x.pixels[0] - 7.0, frame.baseline),
                Align::Right,
                Ink::Muted,
            );
        }
        frame
    }

    fn framed(&self, drawing: &mut Drawing, y: [f64; 2], title: &str, logarithmic: bool) -> Frame {
        let ticks = self.axis([0.0, drawing.size.0]).ticks(64.0);
        let marks: Vec<f64> = ticks.into_iter().filter(|tick| self.place(*tick) == *tick).collect();
        let layout = Layout {
            x: self.range,
            marks: Some(&marks),
            logarithmic: self.logarithmic,
            y,
            titles: [&self.title, title],
            strip: 0.0,
            named: None,
        };
        let frame = Frame::with_vertical_scale(drawing, layout, logarithmic);
        if let Some(least) = self.least {
            let (zero, y) = (frame.x.pixels[0], frame.baseline);
            let cut = zero.midpoint(frame.x.at(least));
            drawing.label(tick_text(0.0), (zero, y + 13.0), Align::Centre, Ink::Muted);
            drawing.rectangle((cut - 2.0, y - 2.0), (cut + 2.0, y + 2.0), Ink::Paper, 1.0);
            for x in [cut - 2.0, cut + 2.0] {
                drawing.shape(
                    vec![(x - 2.0, y + 4.0), (x + 2.0, y - 4.0)],
                    Ink::Muted,
                    1.0,
                    Paint::Solid(1.0),
                );
            }
        }
        frame
    }
}

/// Shades each cell of a map by `depth`, from 0 to 1.
pub(super) fn shade(
    drawing: &mut Drawing,
    frame: &Frame,
    scales: &[FactorScale; 2],
    map: &Map,
    depth: impl Fn(f64) -> f64,
) {
    let [columns, rows] = [(0, frame.x), (1, frame.y)].map(|(k, axis)| {
        let centres: Vec<f64> =
            map.axes[k].settings.iter().map(|it| axis.at(scales[k].place(*it))).collect();
        let edges = centres.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        [axis.pixels[0]]
            .into_iter()
            .chain(edges)
            .chain([axis.pixels[1]])
            .map(f64::round)
            .collect::<Vec<_>>()
    });
    for (values, y) in map.values.iter().zip(rows.windows(2)) {
        for (value, x) in values.iter().zip(columns.windows(2)) {
            if let Some(value) = value {
                drawing.rectangle(
                    (x[0], y[0]),
                    (x[1], y[1]),
                    Ink::Muted,
                    0.06 + 0.6 * depth(*value).clamp(0.0, 1.0),
                );
            }
        }
    }
}

/// The radius of the marker for a point with this share of the effort.
pub(super) fn radius(share: f64) -> f64 {
    3.0 + 7.0 * share.sqrt()
}

pub(super) fn place_on_plane(frame: &Frame, scales: &[FactorScale; 2], point: &[f64]) -> Point {
    frame.at((scales[0].place(point[0]), scales[1].place(point[1])))
}
