//! Utility against one parameter, with both averages and the prior beneath.

use super::axis::{extent, padded};
use super::drawing::{Align, Cell, Paint, Table};
use super::frame::{Frame, Layout};
use super::{Drawing, Ink, Point, Readout, per_design, quantity, shown};
use crate::analysis::{Comparison, CurvePoint, Panel};
use crate::report::{number, percent};
use crate::scenario::{Parameter, Scenario};

/// The height of the prior's strip.
const STRIP: f64 = 40.0;

/// Such as "k, decay rate (1/h)".
pub fn parameter_title(parameter: &Parameter) -> String {
    title(&parameter.name, &parameter.label, &parameter.unit)
}

pub(super) fn title(name: &str, label: &Option<String>, unit: &Option<String>) -> String {
    // "dose, Dose" would say nothing more.
    let label = label
        .as_ref()
        .filter(|label| !label.eq_ignore_ascii_case(name))
        .map(|label| format!(", {label}"));
    let unit = unit.as_ref().map(|unit| format!(" ({unit})"));
    [name.into(), label.unwrap_or_default(), unit.unwrap_or_default()].concat()
}
pub struct Curves<'a> {
    pub scenario: &'a Scenario,
    pub comparison: &'a Comparison,
    pub panel: &'a Panel,
}

impl Curves<'_> {
    /// The vertical range: all that is likely, and as much else as will not dwarf it.
    pub fn range(&self, ghost: Option<&Curves>) -> [f64; 2] {
        let means = |k: usize| self.designs().filter_map(move |d| self.mean(d, k));
        let levels = ghost
            .into_iter()
            .chain([self])
            .flat_map(|it| it.designs().flat_map(|d| it.levels(d)))
            .flatten();
        let bands = |k: usize| self.designs().filter_map(move |d| self.band(d, k)).flatten();
        let core = extent(self.panel.likely().flat_map(|k| means(k).chain(bands(k))).chain(levels));
        padded(core.and_then(|[low, high]| {
            let room = 0.2 * (high - low);
            extent(
                self.samples()
                    .flat_map(means)
                    .map(|y| y.max(low - room).min(high + room))
                    .chain([low, high]),
            )
        }))
    }

    pub fn draw(&self, size: Point, y: [f64; 2], ghost: Option<&Curves>) -> Drawing {
        let Self { scenario, panel, .. } = *self;
        let mut drawing = Drawing::new(size, self.summary());
        let ends = extent(panel.x.iter().copied());
        let x = match ends {
            Some([low, high]) if panel.discrete && panel.logarithmic => [low / 1.5, high * 1.5],
            Some(ends) if !panel.discrete => ends,
            _ => padded(Some(padded(ends))),
        };
        let titles = [&*parameter_title(self.parameter()), quantity(scenario)];
        let (logarithmic, named) = (panel.logarithmic, Some(scenario));
        let marks = (panel.discrete && panel.x.len() <= 8).then_some(&panel.x[..]);
        let layout = Layout { x, marks, logarithmic, y, titles, strip: STRIP, named };
        let frame = Frame::draw(&mut drawing, layout);
        self.draw_prior(&mut drawing, &frame, self.peak().max(ghost.map_or(0.0, Curves::peak)));
        ghost.inspect(|ghost| ghost.haunt(self, &mut drawing, &frame));
        self.draw_trouble(&mut drawing, &frame);
        for d in self.designs() {
            self.draw_band(&mut drawing, &frame, d);
            let paints = [Paint::Solid(1.0), Paint::Dashed(1.25)];
            for (level, paint) in self.levels(d).into_iter().zip(paints) {
                level.into_iter().for_each(|y| frame.level(&mut drawing, y, Ink::Design(d), paint));
            }
        }
        self.designs().for_each(|d| self.draw_curve(&mut drawing, &frame, d));
        frame.name(&mut drawing, scenario, |d| self.samples().rev().find_map(|k| self.mean(d, k)));
        let readout = |k: usize| Readout { x: frame.x.at(panel.x[k]), text: String::new() };
        drawing.readouts = self.samples().map(readout).collect();
        drawing.table = self.table();
        drawing
    }

    /// Fills in the readouts' words, which take longer than all the rest of a drawing.
    pub fn read_out(&self, drawing: &mut Drawing) {
        drawing.readouts.iter_mut().enumerate().for_each(|(k, it)| it.text = self.readout(k));
    }

    pub fn parameter(&self) -> &Parameter {
        &self.scenario.parameters[self.panel.parameter]
    }

    fn designs(&self) -> std::ops::Range<usize> {
        0..self.panel.curves.len()
    }

    pub(super) fn samples(&self) -> std::ops::Range<usize> {
        0..self.panel.x.len()
    }

    pub(super) fn supported(&self, k: usize) -> bool {
        self.panel.prior[k] > 0.0
    }

    pub(super) fn mean(&self, design: usize, k: usize) -> Option<f64> {
        Some(shown(self.scenario, self.panel.curves[design][k].mean()?))
    }

    pub(super) fn is_settled(&self, design: usize, k: usize) -> bool {
        self.panel.curves[design][k].is_settled()
    }

    fn band(&self, design: usize, k: usize) -> Option<[f64; 2]> {
        let CurvePoint::Finite { band, .. } = self.panel.curves[design][k] else { return None };
        Some(band.filter(|_| self.supported(k))?.ends.map(|y| shown(self.scenario, y)))
    }

    /// The expected utility, then the score at expected information.
    pub(super) fn levels(&self, design: usize) -> [Option<f64>; 2] {
        let scores = &self.comparison.designs[design];
        [Some(&scores.expected_utility), scores.at_expected_information.as_ref()]
            .map(|score| Some(shown(self.scenario, score?.value()?)))
    }

    /// The runs of supported samples on which `key` stays the same.
    fn runs<K: PartialEq>(&self, key: impl Fn(usize) -> Option<K>) -> Vec<(K, Vec<usize>)> {
        let key = |k: &usize| key(*k).filter(|_| self.supported(*k));
        let samples: Vec<_> = self.samples().collect();
        let runs = samples.chunk_by(|a, b| key(a) == key(b));
        runs.filter_map(|run| Some((key(&run[0])?, run.to_vec()))).collect()
    }

    /// The height of the prior, leaving out the edges, where a density may be unbounded.
    pub(super) fn peak(&self) -> f64 {
        let prior = &self.panel.prior;
        let inner = prior.windows(3).filter(|it| it[0] > 0.0 && it[2] > 0.0).map(|it| it[1]);
        let inner = inner.reduce(f64::max).filter(|peak| !self.panel.discrete && *peak > 0.0);
        inner.unwrap_or(prior.iter().copied().fold(0.0, f64::max))
    }

    /// The top of the prior's strip at a sample.
    pub(super) fn prior_top(&self, frame: &Frame, k: usize, peak: f64) -> Point {
        let panel = self.panel;
        // On a fixed scale, a few bars rise and fall with their sliders.
        let peak = if panel.discrete && panel.x.len() <= 3 { 1.0 } else { peak };
        (frame.x.at(panel.x[k]), frame.baseline - (STRIP - 14.0) * (panel.prior[k] / peak).min(1.0))
    }

    /// The prior, in the colour of the design that leads there.
    fn draw_prior(&self, drawing: &mut Drawing, frame: &Frame, peak: f64) {
        let (panel, floor) = (self.panel, frame.baseline);
        let top = |k: usize| self.prior_top(frame, k, peak);
        let gaps = self.samples().skip(1).map(|k| top(k).0 - top(k - 1).0);
        let half_bar = (0.4 * gaps.fold(f64::INFINITY, f64::min)).clamp(1.0, 9.0);
        drawing.label("prior".into(), (0.0, floor - 10.0), Align::Left, Ink::Muted);
        for (leader, mut run) in self.runs(|k| Some(panel.leader[k])) {
            let ink = leader.map_or(Ink::Muted, Ink::Design);
            if panel.discrete {
                for (x, y) in run.into_iter().map(top) {
                    drawing.rectangle((x - half_bar, y), (x + half_bar, floor), ink, 0.55);
                }
                continue;
            }
            // Reaching on to the next sample closes the gap between two leaders.
            let next = run[run.len() - 1] + 1;
            run.extend(Some(next).filter(|k| *k < panel.x.len() && self.supported(*k)));
            let mut outline: Vec<_> = run.into_iter().map(top).collect();
            let (left, right) = (outline[0].0, outline[outline.len() - 1].0);
            let roomy = extent(outline.iter().filter(|(_, y)| floor - y > 14.0).map(|(x, _)| *x));
            drawing.shape(outline.clone(), ink, 1.0, Paint::Solid(1.25));
            outline.extend([(right, floor), (left, floor)]);
            drawing.shape(outline, ink, 0.22, Paint::Fill);
            if let (Some(design), Some([from, to])) = (leader, roomy)
                && to - from > 14.0
            {
                drawing.marker(design, ((from + to) / 2.0, floor - 8.0), 3.2);
            }
        }
    }

    fn trouble(&self, k: usize) -> Option<&'static str> {
        let any = |kind| self.panel.curves.iter().any(|curve| curve[k] == kind);
        let singular = any(CurvePoint::Singular).then_some("singular");
        any(CurvePoint::Undefined).then_some("undefined").or(singular)
    }

    fn draw_trouble(&self, drawing: &mut Drawing, frame: &Frame) {
        let [bottom, top] = frame.y.pixels;
        for (word, run) in self.runs(|k| self.trouble(k)) {
            let [left, right] = [run[0], run[run.len() - 1]].map(|k| frame.x.at(self.panel.x[k]));
            let reach = if self.panel.discrete { 9.0 } else { 1.5 };
            drawing.rectangle((left - reach, top), (right + reach, bottom), Ink::Warning, 0.1);
            drawing.label(
                word.into(),
                ((left + right) / 2.0, top - 7.0),
                Align::Centre,
                Ink::Warning,
            );
        }
    }

    fn draw_band(&self, drawing: &mut Drawing, frame: &Frame, d: usize) {
        for (is_settled, run) in self.runs(|k| self.band(d, k).map(|_| self.is_settled(d, k))) {
            let edges = run
                .into_iter()
                .filter_map(|k| Some(self.band(d, k)?.map(|y| frame.within((self.panel.x[k], y)))));
            if self.panel.discrete {
                edges.for_each(|it| {
                    drawing.shape(it.into(), Ink::Design(d), 0.25, Paint::Solid(6.0))
                });
            } else {
                let (lower, upper): (Vec<_>, Vec<_>) = edges.map(|[low, high]| (low, high)).unzip();
                let outline = lower.into_iter().chain(upper.into_iter().rev()).collect();
                // Many bands together must not hide the curves.
                let opacity =
                    if is_settled { 0.24 } else { 0.12 } / self.designs().len().max(2) as f64;
                drawing.shape(outline, Ink::Design(d), opacity, Paint::Fill);
            }
        }
    }

    /// Bold where the prior gives it weight, faint elsewhere, and dotted until it has settled.
    fn draw_curve(&self, drawing: &mut Drawing, frame: &Frame, d: usize) {
        let point = |k: usize| Some((self.panel.x[k], self.mean(d, k)?));
        if self.panel.discrete {
            for k in self.samples() {
                if let Some(point) = point(k).filter(|(_, y)| frame.holds(*y)) {
                    let (at, radius) = (frame.at(point), 2.0 + 8.0 * self.panel.prior[k].sqrt());
                    match self.is_settled(d, k) {
                        true => drawing.marker(d, at, radius),
                        false => drawing.ring(d, at, radius, Ink::Design(d)),
                    }
                }
            }
        } else {
            let settled = |k: usize| point(k).filter(|_| self.is_settled(d, k));
            frame.line(drawing, self.samples().map(settled), Ink::Design(d), 0.25);
            let supported = self.samples().map(|k| settled(k).filter(|_| self.supported(k)));
            frame.line(drawing, supported, Ink::Design(d), 1.0);
            let sketched = self.samples().filter(|k| !self.is_settled(d, *k)).filter_map(point);
            for at in sketched.filter(|(_, y)| frame.holds(*y)).map(|point| frame.at(point)) {
                drawing.shape(super::marker(0, at, 1.4), Ink::Design(d), 0.8, Paint::Fill);
            }
        }
    }

    fn cell(&self, design: usize, k: usize) -> Cell {
        match self.panel.curves[design][k] {
            CurvePoint::Finite { error: None, .. } => Cell::Words("not settled".into()),
            CurvePoint::Finite { mean, .. } => shown(self.scenario, mean).into(),
            CurvePoint::Singular => Cell::Words("singular".into()),
            CurvePoint::Undefined => Cell::Words("undefined".into()),
        }
    }

    fn table(&self) -> Table {
        let (mut table, panel) = (Table::default(), self.panel);
        table.column(&self.parameter().name, panel.x.iter().copied());
        let prior = match (panel.discrete, panel.logarithmic) {
            (true, _) => "probability",
            (false, false) => "prior density",
            (false, true) => "prior density of the log",
        };
        table.column(prior, panel.prior.iter().copied());
        for d in self.designs() {
            let name = &self.scenario.designs[d].name;
            table.column(name, self.samples().map(|k| self.cell(d, k)));
            let bands = || {
                self.samples()
                    .map(|k| self.band(d, k).filter(|_| self.is_settled(d, k)).and_then(extent))
            };
            if bands().any(|band| band.is_some()) {
                table.column(&format!("{name}, 10%"), bands().map(|it| it.map(|[low, _]| low)));
                table.column(&format!("{name}, 90%"), bands().map(|it| it.map(|[_, high]| high)));
            }
        }
        table
    }

    fn readout(&self, k: usize) -> String {
        let values = per_design(self.scenario, |d| self.cell(d, k).text());
        let weight = match (self.panel.discrete, self.supported(k)) {
            (true, _) => format!(" (probability {})", percent(self.panel.prior[k])),
            (false, false) => " (outside the prior)".into(),
            (false, true) => String::new(),
        };
        let name = &self.parameter().name;
        format!("{name} = {}{weight} → {values}", number(self.panel.x[k]))
    }

    fn summary(&self) -> String {
        let stretches = self.runs(|k| self.panel.leader[k]).into_iter().take(6).map(|(d, run)| {
            let [from, to] = [run[0], run[run.len() - 1]].map(|k| number(self.panel.x[k]));
            let place =
                if from == to { format!("at {from}") } else { format!("from {from} to {to}") };
            format!(" {} leads {place}.", self.scenario.designs[d].name)
        });
        let (name, what) = (&self.parameter().name, quantity(self.scenario));
        format!("Each design’s {what} against {name}.{}", stretches.collect::<String>())
    }
}
