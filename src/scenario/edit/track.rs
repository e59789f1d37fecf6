//! The ranges of sliders: round at any scale, and changed only when they must be.

use std::collections::BTreeMap;

use super::{PriorKind, Slot, Terms, fit, rounded};
use crate::scenario::{Entry, Scenario, limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Track {
    pub low: f64,
    pub high: f64,
    pub logarithmic: bool,
}

impl Track {
    pub const fn linear(low: f64, high: f64) -> Self {
        Self { low, high, logarithmic: false }
    }

    /// Round ends that leave room on both sides of a range.
    fn around(Need { range: [low, high], room, spacing }: Need) -> Option<Self> {
        let track = if spacing == Spacing::Logarithmic {
            let decade = |exponent: f64| rounded(10f64.powf(exponent), 1);
            let (low, high) = (low.log10() - room / 2.0, high.log10() + room / 2.0);
            Self { low: decade(low.floor()), high: decade(high.ceil()), logarithmic: true }
        } else {
            let single = if high == 0.0 { 1.0 } else { high.abs() };
            let room = if high > low { room * (high - low) } else { 2.0 * room * single };
            let stops = spacing == Spacing::StopsAtZero;
            let from =
                if stops && low >= 0.0 && high > 0.0 { (low - room).max(0.0) } else { low - room };
            let to = if stops && high < 0.0 { (high + room).min(0.0) } else { high + room };
            let unit = 10f64.powf(((to - from) / 5.0).log10().floor());
            let snap = |units: f64| rounded(units * unit, 14) + 0.0;
            Self::linear(snap((from / unit + 1e-9).floor()), snap((to / unit - 1e-9).ceil()))
        };
        track.is_valid().then_some(track)
    }

    fn is_valid(self) -> bool {
        let [low, high] = self.ends();
        low < high && (high - low).is_normal()
    }

    /// Whether the range lies clear of the ends, and is not lost on a track far too wide for it.
    fn suits(self, &Need { range: [low, high], spacing, .. }: &Need) -> bool {
        let clear = (self.low < low || self.low == 0.0 && low == 0.0) && high < self.high;
        let size = if high > low { self.position(high) - self.position(low) } else { high.abs() };
        clear
            && self.logarithmic == (spacing == Spacing::Logarithmic)
            && (size >= 3.0 * self.step() || size == 0.0)
    }

    /// Where a value lies on the slider's own scale.
    pub fn position(self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    pub fn ends(self) -> [f64; 2] {
        [self.position(self.low), self.position(self.high)]
    }

    /// A power of ten that gives from 100 to 1000 positions.
    pub fn step(self) -> f64 {
        let [low, high] = self.ends();
        rounded(10f64.powf((((high - low) / 100.0).log10() + 1e-9).floor()), 1)
    }

    /// The round value at a position.
    pub fn value(self, position: f64) -> f64 {
        if self.logarithmic { rounded(10f64.powf(position), 3) } else { rounded(position, 14) }
    }
}

/// A scenario's sliders, as they are laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    /// By parameter and scale.
    ranges: BTreeMap<(usize, String), Track>,
    /// For the parameters whose priors are not shown by their own settings.
    terms: BTreeMap<usize, Terms>,
}

/// The scale of the parameter itself, which its density and its utility curve share.
const AXIS: &str = "axis";
const CV: &str = "cv";

fn scale_of(setting: &str) -> &str {
    if matches!(setting, "value" | "min" | "mode" | "max" | "mean") { AXIS } else { setting }
}

impl Tracks {
    pub fn terms(&self, scenario: &Scenario, parameter: usize) -> Option<Terms> {
        let unfinished = scenario.misstatement(parameter).map(|(terms, _)| terms);
        unfinished.or(self.terms.get(&parameter).copied())
    }

    pub fn set_terms(&mut self, parameter: usize, terms: Option<Terms>) {
        self.terms.remove(&parameter);
        self.terms.extend(terms.map(|terms| (parameter, terms)));
    }

    pub fn axis(&self, parameter: usize) -> Option<Track> {
        self.ranges.get(&(parameter, AXIS.into())).copied()
    }

    pub fn of(&self, slot: Slot) -> Option<Track> {
        match slot {
            Slot::Setting(i, key) => self.ranges.get(&(i, scale_of(key).into())).copied(),
            Slot::Stated(i, Terms::Moments, 1) => self.ranges.get(&(i, CV.into())).copied(),
            Slot::Stated(i, ..) => self.axis(i),
            Slot::Probability(..) => Some(Track::linear(0.0, 1.0)),
            Slot::Rho(_) => Some(Track::linear(-0.99, 0.99)),
            _ => None,
        }
    }

    /// The value for a slider at `position`, stopped short of any that would break the prior.
    pub fn slide(&self, scenario: &Scenario, slot: Slot, position: f64) -> Option<f64> {
        let track = self.of(slot)?;
        let at = |slot: Slot| slot.number(scenario).map(|value| track.position(value));
        let (step, prior) = (track.step(), |i: usize| Some(&scenario.parameters.get(i)?.prior));
        let (floors, ceilings) = match slot {
            Slot::Setting(i, key) => {
                let at = |key| at(Slot::Setting(i, key));
                let positive = matches!(key, "sd" | "log_sd" | "shape" | "rate" | "alpha" | "beta")
                    || PriorKind::of(prior(i)?) == PriorKind::LogUniform;
                let zero = (positive && !track.logarithmic).then_some(step);
                match key {
                    "min" => ([zero, None], [at("max").map(|max| max - step), at("mode")]),
                    "mode" => ([at("min"), None], [at("max"), None]),
                    "max" => ([at("min").map(|min| min + step), at("mode")], [None, None]),
                    _ => ([zero, None], [None, None]),
                }
            }
            Slot::Stated(_, Terms::Moments, 1) => ([Some(step), None], [None, None]),
            Slot::Stated(i, terms, k) => {
                let [min, max] = fit::limits(prior(i)?).map(|limit| track.position(limit));
                let other = at(Slot::Stated(i, terms, 1 - k)).filter(|_| terms != Terms::Moments);
                (
                    [Some(min + step), other.filter(|_| k == 1).map(|low| low + step)],
                    [Some(max - step), other.filter(|_| k == 0).map(|high| high - step)],
                )
            }
            _ => ([None, None], [None, None]),
        };
        let position = floors.into_iter().flatten().fold(position, f64::max);
        Some(track.value(ceilings.into_iter().flatten().fold(position, f64::min)))
    }

    /// Moves two sliders as near as they go to these values.
    pub fn slide_pair(&self, scenario: &mut Scenario, slots: [Slot; 2], values: [f64; 2]) {
        // The first may be held back by the second, until that has moved.
        for k in [0, 1, 0] {
            let Some(track) = self.of(slots[k]) else { return };
            let position = (track.position(values[k]) / track.step()).round() * track.step();
            if let Some(value) = self.slide(scenario, slots[k], position) {
                slots[k].write(scenario, &value.to_string());
            }
        }
    }

    /// Keeps each track that still suits its prior, or whose prior is invalid for the moment.
    pub fn fitted(&self, scenario: &Scenario) -> Self {
        let mut fitted = BTreeMap::new();
        for (i, parameter) in scenario.parameters.iter().enumerate().take(limits::PARAMETERS.most) {
            let kind = PriorKind::of(&parameter.prior);
            let own = kind.settings().iter().copied().filter(|key| scale_of(key) != AXIS);
            let cv = (self.terms(scenario, i) == Some(Terms::Moments)).then_some(CV);
            for scale in own.chain(cv).chain([AXIS]) {
                let key = (i, String::from(scale));
                let old = self.ranges.get(&key).copied();
                let new = need(scenario, i, scale).and_then(|need| {
                    old.filter(|old| old.suits(&need)).or_else(|| Track::around(need))
                });
                fitted.extend(new.or(old).map(|track| (key, track)));
            }
        }
        Self { ranges: fitted, terms: self.terms.clone() }
    }

    /// For a link: `parameter:scale:low:high`, then `:log` if logarithmic, and
    /// `parameter:as:terms`, all joined by `;`.
    pub fn encode(&self) -> String {
        let tracks = self.ranges.iter().map(|((i, scale), track)| {
            let log = if track.logarithmic { ":log" } else { "" };
            format!("{i}:{scale}:{}:{}{log}", Entry::from(track.low), Entry::from(track.high))
        });
        let terms = self.terms.iter().map(|(i, terms)| format!("{i}:as:{}", terms.key()));
        tracks.chain(terms).collect::<Vec<_>>().join(";")
    }

    /// Leaves out whatever it cannot read.
    pub fn decode(text: &str) -> Self {
        let track = |text: &str| {
            let mut parts = text.split(':');
            let key = (parts.next()?.parse().ok()?, parts.next()?.into());
            let (low, high) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let track = Track { low, high, logarithmic: parts.next() == Some("log") };
            track.is_valid().then_some((key, track))
        };
        let terms = |text: &str| {
            let (i, key) = text.split_once(":as:")?;
            Some((i.parse().ok()?, Terms::ALL.into_iter().find(|terms| terms.key() == key)?))
        };
        Self {
            ranges: text.split(';').filter_map(track).collect(),
            terms: text.split(';').filter_map(terms).collect(),
        }
    }
}

/// What a track must hold.
struct Need {
    range: [f64; 2],
    /// To leave on each side, as a share of the range.
    room: f64,
    spacing: Spacing,
}

#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    Linear,
    /// Linear, but the room is not taken on the far side of zero.
    StopsAtZero,
    Logarithmic,
}

fn need(scenario: &Scenario, i: usize, name: &'static str) -> Option<Need> {
    let distribution = scenario.distribution(i)?;
    let setting = |key| Slot::Setting(i, key).number(scenario);
    Some(match name {
        AXIS => {
            let kind = PriorKind::of(&scenario.parameters[i].prior);
            let hold = |[low, high]: [f64; 2], x: f64| [low.min(x), high.max(x)];
            let range = setting("mean").into_iter().fold(distribution.bulk(), hold);
            let tails = matches!(kind, PriorKind::Normal | PriorKind::LogNormal | PriorKind::Gamma);
            let decades = distribution.logarithmic() && range[0] > 0.0;
            let spacing = if decades { Spacing::Logarithmic } else { Spacing::StopsAtZero };
            Need { range, room: if tails { 0.15 } else { 0.5 }, spacing }
        }
        CV => {
            let cv = Slot::Stated(i, Terms::Moments, 1).number(scenario)?;
            Need { range: [cv; 2], room: 1.0, spacing: Spacing::StopsAtZero }
        }
        "log_mean" => {
            let (mean, sd) = (setting("log_mean")?, setting("log_sd")?);
            Need {
                range: [mean - sd / 10.0, mean + sd / 10.0],
                room: 10.0,
                spacing: Spacing::Linear,
            }
        }
        _ => Need { range: [setting(name)?; 2], room: 1.0, spacing: Spacing::StopsAtZero },
    })
}
