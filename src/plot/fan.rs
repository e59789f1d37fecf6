//! The fan of mean responses that the whole prior implies, along one factor.

use super::axis::{extent, padded};
use super::drawing::Paint;
use super::factor::FactorScale;
use super::frame::Frame;
use super::{Axis, Drawing, Ink, Key, Point, Readout};
use crate::report::number;
use crate::scenario::Scenario;
use crate::search::{self, Responses};

/// More of a design's points than this would only hide the curve.
const MOST_MARKERS: usize = 60;

#[derive(Clone, Copy)]
pub(super) struct Fan<'a> {
    scale: &'a FactorScale,
    axis: &'a search::Axis,
    quantiles: &'a [Option<[f64; 5]>],
    draws: &'a [Vec<Option<f64>>],
    range: [f64; 2],
}

/// A vertical range that holds the whole fan.
pub fn response_range(responses: &Responses) -> [f64; 2] {
    let Responses::Curves { quantiles, .. } = responses else { return padded(None) };
    padded(extent(quantiles.iter().flatten().flatten().copied()))
}

/// With every design's settings on the median.
pub fn fan(
    size: Point,
    scenario: &Scenario,
    responses: &Responses,
    range: [f64; 2],
) -> Option<Drawing> {
    with_fan(scenario, responses, |fan, settings| {
        let (mut drawing, frame) = Fan { range, ..fan }.draw(size);
        fan.mark(&mut drawing, &frame, settings, 4.5);
        drawing.keys = Fan::keys().into();
        drawing.keys.extend(
            scenario.designs.iter().enumerate().map(|(d, it)| (Key::Design(d), it.name.clone())),
        );
        drawing
    })
}

/// The same without axes or words.
pub fn thumbnail(size: Point, scenario: &Scenario, responses: &Responses) -> Option<Drawing> {
    with_fan(scenario, responses, |fan, settings| {
        let y = Axis { range: fan.range, pixels: [size.1, 0.0], logarithmic: false };
        let frame = Frame { x: fan.scale.axis([6.0, size.0 - 6.0]), y, baseline: size.1 };
        let mut drawing = Drawing::new(size, String::new());
        Fan { draws: &[], ..fan }.paint(&mut drawing, &frame);
        fan.mark(&mut drawing, &frame, settings, 2.8);
        drawing
    })
}

/// `draw` also gets each design's distinct settings of the fan's factor.
fn with_fan(
    scenario: &Scenario,
    responses: &Responses,
    draw: impl Fn(Fan, &[Vec<f64>]) -> Drawing,
) -> Option<Drawing> {
    let Responses::Curves { axis, .. } = responses else { return None };
    let settings = scenario.designs.iter().map(|design| {
        let used = design.shares().into_iter().flatten().filter(|(_, share)| *share > 0.0);
        let mut settings: Vec<f64> =
            used.filter_map(|(point, _)| point.get(axis.factor).copied()).collect();
        settings.sort_by(f64::total_cmp);
        settings.dedup();
        let stride = settings.len().div_ceil(MOST_MARKERS).max(1);
        settings.into_iter().step_by(stride).collect()
    });
    let settings: Vec<Vec<f64>> = settings.collect();
    let scale =
        FactorScale::new(scenario.factors().get(axis.factor)?, settings.iter().flatten().copied());
    Some(draw(Fan::new(&scale, responses)?, &settings))
}

impl<'a> Fan<'a> {
    pub fn new(scale: &'a FactorScale, responses: &'a Responses) -> Option<Self> {
        let Responses::Curves { axis, quantiles, draws } = responses else { return None };
        Some(Self { scale, axis, quantiles, draws, range: response_range(responses) })
    }

    pub fn keys() -> [(Key, String); 3] {
        [
            (Key::Solid, "median".into()),
            (Key::Band, "50% and 90%".into()),
            (Key::Thin, "draws".into()),
        ]
    }

    pub fn draw(&self, size: Point) -> (Drawing, Frame) {
        let readout = |(setting, quantiles): (&f64, &Option<[f64; 5]>)| {
            let [low, _, median, _, high] = (*quantiles)?.map(number);
            Some((
                *setting,
                format!("{} → median {median}, 90% from {low} to {high}", number(*setting)),
            ))
        };
        let stride = self.quantiles.len().div_ceil(24);
        let readouts: Vec<_> = self
            .axis
            .settings
            .iter()
            .zip(self.quantiles)
            .step_by(stride)
            .filter_map(readout)
            .collect();
        let ends = [readouts.first(), readouts.last()]
            .into_iter()
            .flatten()
            .map(|(_, text)| format!(" At {text}."));
        let summary =
            "The mean responses that the prior implies, with design points on the median.";
        let mut drawing = Drawing::new(size, summary.to_owned() + &ends.collect::<String>());
        drawing.table.column(&self.scale.title, self.axis.settings.iter().copied());
        for (k, title) in ["5%", "25%", "median", "75%", "95%"].into_iter().enumerate() {
            drawing.table.column(title, self.quantiles.iter().map(|it| it.map(|it| it[k])));
        }
        let frame = self.scale.frame(&mut drawing, self.range, "mean response");
        self.paint(&mut drawing, &frame);
        let placed = readouts
            .into_iter()
            .map(|(x, text)| Readout { x: frame.x.at(self.scale.place(x)), text });
        drawing.readouts = placed.collect();
        (drawing, frame)
    }

    fn paint(&self, drawing: &mut Drawing, frame: &Frame) {
        let xs = || self.axis.settings.iter().map(|setting| self.scale.on_line(*setting));
        let quantile = |k: usize| xs().zip(self.quantiles).map(move |(x, y)| Some((x?, (*y)?[k])));
        for (low, high) in [(0, 4), (1, 3)] {
            let mut outline: Vec<Point> =
                quantile(high).flatten().map(|point| frame.within(point)).collect();
            outline.reverse();
            outline.extend(quantile(low).flatten().map(|point| frame.within(point)));
            drawing.shape(outline, Ink::Muted, 0.14, Paint::Fill);
        }
        for stretch in
            self.draws.iter().flat_map(|draw| frame.clipped(xs().zip(draw).map(|(x, y)| x.zip(*y))))
        {
            drawing.shape(stretch, Ink::Muted, 0.45, Paint::Solid(1.0));
        }
        frame.line(drawing, quantile(2), Ink::Text, 0.85);
    }

    /// Each design's markers are smaller than the last's, so that a shared setting shows both.
    fn mark(&self, drawing: &mut Drawing, frame: &Frame, settings: &[Vec<f64>], radius: f64) {
        for (d, settings) in settings.iter().enumerate() {
            let radius = radius * 0.8f64.powi(d.min(2) as i32);
            settings.iter().for_each(|x| drawing.marker(d, self.on_median(frame, *x), radius));
        }
    }

    /// Between the two nearest settings.
    pub fn on_median(&self, frame: &Frame, setting: f64) -> Point {
        let settings = &self.axis.settings;
        let next = settings.partition_point(|it| *it < setting).min(settings.len() - 1);
        let last = next.saturating_sub(1);
        let share = if last < next {
            (setting - settings[last]) / (settings[next] - settings[last])
        } else {
            0.0
        };
        let ends = self.quantiles[last].zip(self.quantiles[next]);
        let median =
            ends.map_or(frame.y.range[0], |(a, b)| a[2] + share.clamp(0.0, 1.0) * (b[2] - a[2]));
        frame.within((self.scale.place(setting), median))
    }
}
