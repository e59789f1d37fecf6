//! The standard normal distribution, accurate in the lower tail.

use std::f64::consts::{PI, SQRT_2};

pub fn density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / (2.0 * PI).sqrt()
}

pub fn cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

pub fn quantile(p: f64) -> f64 {
    -SQRT_2 * statrs::function::erf::erfc_inv(2.0 * p)
}

/// The mass of an interval, without cancellation in either tail.
pub fn mass(low: f64, high: f64) -> f64 {
    if low > 0.0 { cdf(-low) - cdf(-high) } else { cdf(high) - cdf(low) }
}

/// The score that has masses `below` and `above` on its two sides, from the smaller of them.
pub fn score(below: f64, above: f64) -> f64 {
    if below < above { quantile(below) } else { -quantile(above) }
}
