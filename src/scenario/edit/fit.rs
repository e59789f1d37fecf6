//! The prior of a given family that has a given interval, or a given mean and SD.

use super::{PriorKind, Terms, rounded};
use crate::number::normal;
use crate::prior::{Continuous, Distribution};
use crate::scenario::{Entry, Place, Prior};

impl Terms {
    /// The ends of the interval, or the mean and SD.
    pub(super) fn measure(self, prior: &Prior) -> Option<[f64; 2]> {
        let prior = Distribution::new(prior, &Place::default()).ok()?;
        let prior = prior.continuous()?;
        Some(match self {
            Self::Interval(percent) => {
                [-1.0, 1.0].map(|side| prior.at_score(side * score(percent)))
            }
            Self::Moments => [prior.mean(), sd(prior)],
        })
    }

    /// A prior that [measures](Self::measure) `wanted`, with the family and limits of `like`.
    pub(super) fn fit(self, like: &Prior, wanted: [f64; 2]) -> Option<Prior> {
        let scale = Scale::of(like);
        let [centre, spread] = self.summary(scale, wanted);
        let prior = |[shift, stretch]: [f64; 2], digits: usize| {
            member(like, scale, centre + spread * shift, spread * stretch.exp(), digits)
        };
        let miss = |prior: &Prior| {
            let found = self.summary(scale, self.measure(prior)?);
            Some([(found[0] - centre) / spread, (found[1] / spread).ln()])
                .filter(|miss| size(*miss).is_finite())
        };
        let (root, left) = newton(|at| miss(&prior(at, 17)))?;
        // Settings such as 2.5 should not come out as 2.4999999999998.
        let tidy = Some(prior(root, 8)).filter(|it| miss(it).is_some_and(|it| size(it) < 1e-10));
        (left < 1e-7).then(|| tidy.unwrap_or(prior(root, 17)))
    }

    /// A centre and a spread on `scale`, which are the settings themselves of a normal prior.
    fn summary(self, scale: Scale, [first, second]: [f64; 2]) -> [f64; 2] {
        let at = scale.at(first);
        match (self, scale) {
            (Self::Interval(percent), _) => {
                let top = scale.at(second);
                [at.midpoint(top), (top - at) / (2.0 * score(percent))]
            }
            (Self::Moments, Scale::Linear) => [first, second],
            (Self::Moments, _) => [at, (second * scale.slope(first)).powi(2).ln_1p().sqrt()],
        }
    }
}

/// The normal score of the upper end of a central interval.
fn score(percent: u8) -> f64 {
    normal::quantile(0.5 + f64::from(percent) / 200.0)
}

/// By the trapezium rule over normal scores, far enough up for a log-normal's square.
fn sd(prior: &Continuous) -> f64 {
    const STEP: f64 = 1.0 / 16.0;
    let (mean, unit) = (prior.mean(), prior.at_score(4.0) - prior.at_score(-4.0));
    let term = |z: f64| ((prior.at_score(z) - mean) / unit).powi(2) * normal::density(z);
    unit * (STEP * (-144..320).map(|k| term(f64::from(k) * STEP)).sum::<f64>()).sqrt()
}

/// The scale on which a family looks most like a normal.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Linear,
    Log,
    Logit([f64; 2]),
}

impl Scale {
    pub fn of(prior: &Prior) -> Self {
        match PriorKind::of(prior) {
            PriorKind::LogUniform | PriorKind::LogNormal | PriorKind::Gamma => Self::Log,
            PriorKind::Beta => Self::Logit(limits(prior)),
            _ => Self::Linear,
        }
    }

    fn at(self, x: f64) -> f64 {
        match self {
            Self::Linear => x,
            Self::Log => x.ln(),
            Self::Logit([min, max]) => ((x - min) / (max - x)).ln(),
        }
    }

    pub fn slope(self, x: f64) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Log => 1.0 / x,
            Self::Logit([min, max]) => 1.0 / (x - min) + 1.0 / (max - x),
        }
    }
}

/// The range that no choice of a prior's settings can leave.
pub(super) fn limits(prior: &Prior) -> [f64; 2] {
    let given = |min: &Option<Entry>, max: &Option<Entry>, [low, high]: [f64; 2]| {
        let or = |end: &Option<Entry>, other| {
            end.as_ref().and_then(|it| it.number().ok()).unwrap_or(other)
        };
        [or(min, low), or(max, high)]
    };
    let (positive, all) = ([0.0, f64::INFINITY], [f64::NEG_INFINITY, f64::INFINITY]);
    match prior {
        Prior::Normal { min, max, .. } => given(min, max, all),
        Prior::LogNormal { min, max, .. } => given(min, max, positive).map(|end| end.max(0.0)),
        Prior::Beta { min, max, .. } => given(min, max, [0.0, 1.0]),
        Prior::LogUniform { .. } | Prior::Gamma { .. } => positive,
        _ => all,
    }
}

/// The member of the family of `like` that has about this centre and spread on its scale.
fn member(like: &Prior, scale: Scale, centre: f64, spread: f64, digits: usize) -> Prior {
    let entry = |value: f64| Entry::from(if digits < 17 { rounded(value, digits) } else { value });
    let ends = [-2.0, 2.0].map(|side| centre + side * spread);
    let [low, high] = if scale == Scale::Log { ends.map(f64::exp) } else { ends };
    let (precision, mut prior) = (spread.powi(-2), like.clone());
    match &mut prior {
        Prior::Uniform { min, max } | Prior::LogUniform { min, max } => {
            (*min, *max) = (entry(low), entry(high));
        }
        Prior::Triangular { min, mode, max } => {
            // The peak keeps its place between the ends.
            let share = super::numbers(&[min.clone(), mode.clone(), max.clone()])
                .map(|old| (old[1] - old[0]) / (old[2] - old[0]))
                .filter(|share| (0.0..=1.0).contains(share));
            let peak = (low + share.unwrap_or(0.5) * (high - low)).min(high);
            (*min, *mode, *max) = (entry(low), entry(peak), entry(high));
        }
        Prior::Normal { mean, sd, .. } | Prior::LogNormal { log_mean: mean, log_sd: sd, .. } => {
            (*mean, *sd) = (entry(centre), entry(spread));
        }
        Prior::Gamma { shape, rate } => {
            (*shape, *rate) = (entry(precision), entry(precision / centre.exp()));
        }
        Prior::Beta { alpha, beta, .. } => {
            [*alpha, *beta] = [centre, -centre].map(|logit| entry(precision * (1.0 + logit.exp())));
        }
        Prior::Fixed { .. } | Prior::Discrete { .. } | Prior::Joint {} => {}
    }
    prior
}

fn size([a, b]: [f64; 2]) -> f64 {
    a.hypot(b)
}

/// Damped Newton steps from the origin. Gives the best point, and the size of the miss there.
fn newton(miss: impl Fn([f64; 2]) -> Option<[f64; 2]>) -> Option<([f64; 2], f64)> {
    const NUDGE: f64 = 1e-5;
    let improve = |[x, y]: [f64; 2], here: [f64; 2]| {
        let slope = |to| Some(miss(to)?).map(|there| [0, 1].map(|k| (there[k] - here[k]) / NUDGE));
        let ([a, c], [b, d]) = (slope([x + NUDGE, y])?, slope([x, y + NUDGE])?);
        let step =
            [b * here[1] - d * here[0], c * here[0] - a * here[1]].map(|it| it / (a * d - b * c));
        (0..8).map(|halvings| 0.5f64.powi(halvings)).find_map(|share| {
            let next = [x + share * step[0], y + share * step[1]];
            Some((next, miss(next).filter(|there| size(*there) < size(here))?))
        })
    };
    let (mut at, mut here) = ([0.0; 2], miss([0.0; 2])?);
    for _ in 0..40 {
        let Some(better) = (size(here) > 1e-11).then(|| improve(at, here)).flatten() else { break };
        (at, here) = better;
    }
    Some((at, size(here)))
}
