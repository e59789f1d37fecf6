//! A continuous prior: a latent variable and an increasing map from it to the parameter.

use std::sync::Arc;

use super::{Latent, tabulated::Tabulated};
use crate::number::{column::sweep, normal};

#[derive(Clone, Debug, PartialEq)]
pub struct Continuous {
    pub latent: Latent,
    map: Map,
    pub support: [f64; 2],
}

#[derive(Clone, Debug, PartialEq)]
enum Map {
    /// θ, or with `log` its logarithm, is `offset + slope · latent`.
    Affine {
        offset: f64,
        slope: f64,
        log: bool,
    },
    Gamma {
        shape: f64,
        rate: f64,
        table: Arc<Tabulated>,
    },
    Beta {
        alpha: f64,
        beta: f64,
        table: Arc<Tabulated>,
    },
}

impl Continuous {
    pub(super) fn bounded(latent: Latent, support: [f64; 2], log: bool) -> Self {
        let [low, high] = if log { support.map(libm::log) } else { support };
        Self { latent, map: Map::Affine { offset: low, slope: high - low, log }, support }
    }

    /// `None` if the truncation leaves no mass to speak of.
    pub(super) fn normal(mean: f64, sd: f64, support: [f64; 2], log: bool) -> Option<Self> {
        let [low, high] = support.map(|end| (if log { libm::log(end) } else { end } - mean) / sd);
        if (high - low) * low.abs().max(1.0) < 1e-7 {
            // So thin a slice of the bell is flat, and its mass would be lost in rounding.
            return Some(Self::bounded(Latent::Flat, support, log));
        }
        let mass = normal::mass(low, high);
        let (latent, map) =
            (Latent::Normal { low, high, mass }, Map::Affine { offset: mean, slope: sd, log });
        (mass > 1e-200).then_some(Self { latent, map, support })
    }

    pub(super) fn gamma(shape: f64, rate: f64) -> Self {
        let map = Map::Gamma { shape, rate, table: Tabulated::gamma(shape) };
        Self { latent: Latent::STANDARD, map, support: [0.0, f64::INFINITY] }
    }

    pub(super) fn beta(alpha: f64, beta: f64, support: [f64; 2]) -> Self {
        let map = Map::Beta { alpha, beta, table: Tabulated::beta(alpha, beta) };
        Self { latent: Latent::STANDARD, map, support }
    }

    #[inline]
    pub fn at_latent(&self, x: f64) -> f64 {
        let [low, high] = self.support;
        // Rounding must not put mass on an edge, where a model is often singular.
        let inside = |theta: f64| {
            theta.clamp(low.next_up().max(low + 1e-300), high.next_down().max(low.next_up()))
        };
        match &self.map {
            Map::Affine { offset, slope, log: false } => {
                // A sum that rounds to an edge stands for the values that are too close to tell from it.
                let step =
                    |edge: f64| (1e-13 * offset.abs().max(edge.abs())).min((high - low) / 4.0);
                match offset + slope * x {
                    theta if theta <= low && low.is_finite() => low + step(low),
                    theta if theta >= high && high.is_finite() => high - step(high),
                    theta => theta,
                }
            }
            Map::Affine { offset, slope, log: true } => inside(libm::exp(offset + slope * x)),
            Map::Gamma { shape, rate, table } => {
                inside(shape / rate * libm::exp(table.at_score(x)))
            }
            Map::Beta { table, .. } => {
                let logit = table.at_score(x);
                let from_edge = (high - low) / (1.0 + libm::exp(logit.abs()));
                inside(if logit < 0.0 { low + from_edge } else { high - from_edge })
            }
        }
    }

    #[inline]
    pub fn quantile(&self, p: f64) -> f64 {
        self.at_latent(self.latent.quantile(p, 1.0 - p))
    }

    pub fn quantiles(&self, probabilities: &[f64], out: &mut [f64]) {
        let out = &mut out[..probabilities.len()];
        match (self.latent, &self.map) {
            // The commonest prior gets a loop that vectorises.
            (Latent::Flat, &Map::Affine { offset, slope, log: false }) => {
                let top = self.support[1];
                sweep!(at in out.len() => at.set(out, (offset + slope * at.of(probabilities)).min(top)));
            }
            _ => out.iter_mut().zip(probabilities).for_each(|(x, p)| *x = self.quantile(*p)),
        }
    }

    /// The value that sits where `z` does in the standard normal.
    pub fn at_score(&self, z: f64) -> f64 {
        self.at_latent(self.latent.at_score(z))
    }

    /// The inverse of [`Self::at_score`], to within ±20.
    pub fn score(&self, theta: f64) -> f64 {
        (1..=44).fold(0.0, |z: f64, halving| {
            z + (20.0 * 0.5f64.powi(halving)).copysign(theta - self.at_score(z))
        })
    }

    pub fn mean(&self) -> f64 {
        let [min, max] = self.support;
        match (&self.map, self.latent) {
            (Map::Gamma { shape, rate, .. }, _) => shape / rate,
            (Map::Beta { alpha, beta, .. }, _) => min + (max - min) * alpha / (alpha + beta),
            (Map::Affine { log: false, .. }, Latent::Flat) => min.midpoint(max),
            (Map::Affine { slope, log: true, .. }, Latent::Flat) => (max - min) / slope,
            (Map::Affine { .. }, Latent::Triangle(mode)) => self.at_latent((1.0 + mode) / 3.0),
            (Map::Affine { log: false, .. }, Latent::Normal { low, high, mass }) => {
                self.at_latent((normal::density(low) - normal::density(high)) / mass)
            }
            (Map::Affine { offset, slope, log: true }, Latent::Normal { low, high, mass }) => {
                let tilt = normal::mass(low - slope, high - slope) / mass;
                libm::exp(offset + slope * slope / 2.0 + libm::log(tilt)).clamp(min, max)
            }
        }
    }

    pub fn density(&self, theta: f64) -> f64 {
        let [min, max] = self.support;
        if !(min..=max).contains(&theta) {
            return 0.0;
        }
        let power = |x: f64, exponent: f64| if exponent == 0.0 { 0.0 } else { exponent * x.ln() };
        match self.map {
            Map::Affine { offset, slope, log: false } => {
                self.latent.density((theta - offset) / slope) / slope
            }
            Map::Affine { .. } if theta == 0.0 => 0.0,
            Map::Affine { offset, slope, .. } => {
                self.latent.density((theta.ln() - offset) / slope) / (slope * theta)
            }
            Map::Gamma { shape, rate, .. } => {
                rate * (power(rate * theta, shape - 1.0) - rate * theta - libm::lgamma(shape)).exp()
            }
            Map::Beta { alpha, beta, .. } => {
                let x = (theta - min) / (max - min);
                let norm = libm::lgamma(alpha + beta) - libm::lgamma(alpha) - libm::lgamma(beta);
                (norm + power(x, alpha - 1.0) + power(1.0 - x, beta - 1.0)).exp() / (max - min)
            }
        }
    }

    /// The range worth drawing: up to each edge, or to the 0.1% quantile of a tail.
    pub fn bulk(&self) -> [f64; 2] {
        let [low, high] = [0.001, 0.999].map(|p| self.quantile(p));
        let near = |edge: f64, end: f64| {
            let visible = !self.logarithmic() || edge > 0.0;
            if visible && (edge - end).abs() < 0.1 * (high - low) { edge } else { end }
        };
        [near(self.support[0], low), near(self.support[1], high)]
    }

    /// Whether the prior spans so many decades that it is best drawn on a log axis.
    pub fn logarithmic(&self) -> bool {
        matches!(self.map, Map::Affine { log: true, .. })
            && self.quantile(0.975) > 20.0 * self.quantile(0.025)
    }
}
