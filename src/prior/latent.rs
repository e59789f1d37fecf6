//! The three standard distributions of which every continuous prior is a smooth transform.

use crate::number::normal;

/// The normal score of the 1e-9 quantile, beyond which trouble is left out of the averages.
pub const TAIL: f64 = 5.997_807;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Latent {
    /// Uniform on [0, 1].
    Flat,
    /// Triangular on [0, 1], with this mode.
    Triangle(f64),
    /// Standard normal, truncated to these bounds, which leave this mass.
    Normal { low: f64, high: f64, mass: f64 },
}

impl Latent {
    pub const STANDARD: Self =
        Self::Normal { low: f64::NEG_INFINITY, high: f64::INFINITY, mass: 1.0 };

    pub fn bounds(self) -> [f64; 2] {
        match self {
            Self::Normal { low, high, .. } => [low, high],
            _ => [0.0, 1.0],
        }
    }

    /// For each end, whether the density fades away there instead of stopping.
    pub fn tails(self) -> [bool; 2] {
        self.bounds().map(|end| matches!(self, Self::Normal { .. }) && self.density(end) < 1e-8)
    }

    pub fn density(self, x: f64) -> f64 {
        match self {
            Self::Flat => 1.0,
            Self::Triangle(mode) if x < mode || mode == 1.0 => 2.0 * x / mode,
            Self::Triangle(mode) => 2.0 * (1.0 - x) / (1.0 - mode),
            Self::Normal { mass, .. } => normal::density(x) / mass,
        }
    }

    /// The value with masses `below` and `above` on its two sides. Both are given, since the
    /// smaller cannot be recovered from the larger.
    #[inline]
    pub fn quantile(self, below: f64, above: f64) -> f64 {
        match self {
            Self::Flat => below,
            Self::Triangle(mode) if below < mode => (below * mode).sqrt(),
            Self::Triangle(mode) => 1.0 - (above * (1.0 - mode)).sqrt(),
            Self::STANDARD => normal::score(below, above),
            Self::Normal { low, high, mass } => {
                let (below, above) =
                    (normal::cdf(low) + below * mass, normal::cdf(-high) + above * mass);
                normal::score(below, above).clamp(low, high)
            }
        }
    }

    /// The value that sits where `z` does in the standard normal.
    #[inline]
    pub fn at_score(self, z: f64) -> f64 {
        if self == Self::STANDARD { z } else { self.quantile(normal::cdf(z), normal::cdf(-z)) }
    }
}
