//! An f64 with an exponent of its own, so that underflow is never mistaken for zero.

use std::{
    cmp::Ordering,
    f64::consts::{LN_2, LOG2_E, PI},
    ops::{Add, Div, Mul, Neg, Sub},
};

use super::{Unary, elementary, normal};

/// `mantissa · 2^exponent`. The exponent is a whole number, and 0 for values of ordinary size.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    mantissa: f64,
    exponent: f64,
}

impl Wide {
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: 0.0 };
    pub const ONE: Self = Self { mantissa: 1.0, exponent: 0.0 };

    /// Logarithms past this size are understated, so that sums of exponents stay exact.
    pub const VAST: f64 = 1e12;

    #[inline]
    pub fn new(mantissa: f64, exponent: f64) -> Self {
        // The product or quotient of two mantissas in this range is a normal f64.
        if exponent == 0.0 && (1e-150..1e150).contains(&mantissa.abs()) {
            Self { mantissa, exponent }
        } else if mantissa == 0.0 || !mantissa.is_finite() {
            Self { mantissa, exponent: 0.0 }
        } else {
            Self { mantissa, exponent }.normalised()
        }
    }

    fn normalised(self) -> Self {
        match self.parts() {
            (mantissa, exponent) if exponent.abs() < 490.0 => {
                Self { mantissa: libm::scalbn(mantissa, exponent as i32), exponent: 0.0 }
            }
            (mantissa, exponent) => Self { mantissa, exponent },
        }
    }

    /// A mantissa of size in [½, 1), and its exponent.
    pub fn parts(self) -> (f64, f64) {
        let (mantissa, shift) = libm::frexp(self.mantissa);
        (mantissa, self.exponent + f64::from(shift))
    }

    /// The nearest f64, which may be 0 or infinite.
    #[inline]
    pub fn narrow(self) -> f64 {
        match self.exponent {
            0.0 => self.mantissa,
            exponent => libm::scalbn(self.mantissa, exponent.clamp(-4000.0, 4000.0) as i32),
        }
    }

    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub fn is_finite(self) -> bool {
        self.mantissa.is_finite()
    }

    pub fn is_nan(self) -> bool {
        self.mantissa.is_nan()
    }

    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    pub fn ln(self) -> f64 {
        libm::log(self.mantissa) + self.exponent * LN_2
    }

    pub fn exp(x: f64) -> Self {
        if x.abs() < 300.0 || !x.is_finite() {
            return libm::exp(x).into();
        }
        // A double exponential outgrows even the exponent. Compressed, such values keep their order,
        // and still cancel exactly.
        let excess = x.abs() / Self::VAST;
        let x = if excess > 1.0 { (Self::VAST * (1.0 + libm::log(excess))).copysign(x) } else { x };
        let k = (x * LOG2_E).round();
        let rest = x - k * elementary::LN_2[0] - k * elementary::LN_2[1];
        Self::new(libm::exp(rest.clamp(-1.0, 1.0)), k)
    }

    pub fn sqrt(self) -> Self {
        let half = (self.exponent / 2.0).floor();
        Self::new((self.mantissa * (1.0 + (self.exponent - 2.0 * half))).sqrt(), half)
    }

    pub fn apply(self, operation: Unary) -> Self {
        // An argument that is too large for f64 must not pass for an infinite one.
        let x = if self.is_finite() { self.narrow().clamp(-1e150, 1e150) } else { self.narrow() };
        match operation {
            Unary::Negate => -self,
            Unary::Abs => self.abs(),
            Unary::Sign if self.is_zero() => self,
            Unary::Sign => self.mantissa.signum().into(),
            Unary::Sqrt => self.sqrt(),
            Unary::Expm1 | Unary::Log1p | Unary::Sin if x.abs() < 1e-100 => self,
            Unary::Expm1 if x < 300.0 => libm::expm1(x).into(),
            Unary::Exp | Unary::Expm1 => Self::exp(x),
            Unary::Log1p if x < 1e100 => libm::log1p(x).into(),
            Unary::Ln | Unary::Log1p => self.ln().into(),
            Unary::Sin => libm::sin(self.narrow()).into(),
            Unary::Cos => libm::cos(self.narrow()).into(),
            Unary::Sech => {
                let small = Self::exp(-x.abs());
                (small + small) / (Self::ONE + small * small)
            }
            Unary::Pnorm if x < -30.0 => {
                // Laplace's continued fraction for Mills's ratio.
                let ratio = (1..=12).rev().fold(-x, |tail, k| -x + f64::from(k) / tail);
                Self::exp(-0.5 * x * x) / (ratio * (2.0 * PI).sqrt()).into()
            }
            Unary::Pnorm => normal::cdf(x).into(),
        }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0.0)
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self.exponent == other.exponent {
            return Self::new(self.mantissa + other.mantissa, self.exponent);
        }
        let (high, low) =
            if self.exponent > other.exponent { (self, other) } else { (other, self) };
        if high.is_zero() {
            return low;
        }
        let aligned = Self { exponent: low.exponent - high.exponent, ..low }.narrow();
        Self::new(high.mantissa + aligned, high.exponent)
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl Neg for Wide {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl PartialEq for Wide {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Wide {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self.exponent == other.exponent {
            self.mantissa.partial_cmp(&other.mantissa)
        } else {
            (*self - *other).mantissa.partial_cmp(&0.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_far_outside_f64_keep_their_digits() {
        let (tiny, tinier) = (Wide::exp(-5000.0), Wide::exp(-5001.0));
        assert!(Wide::ZERO < tinier && tinier < tiny && tiny < Wide::ONE);
        assert!(((tiny - tinier).ln() - (-5000.0 + (1.0 - (-1f64).exp()).ln())).abs() < 1e-11);
        assert!(((tiny.sqrt() * Wide::exp(2501.0)).narrow() - 1f64.exp()).abs() < 1e-14);
    }

    #[test]
    fn the_normal_tail_continues_past_underflow() {
        let ln_tail = |x: f64| Wide::from(x).apply(Unary::Pnorm).ln();
        assert!((ln_tail(-31.0) - normal::cdf(-31.0).ln()).abs() < 1e-11);
        // The asymptotic series: φ(x)/x · (1 − 1/x² + 3/x⁴).
        let series = -5000.0 - (100.0 * (2.0 * PI).sqrt()).ln() + (1.0 - 1e-4 + 3e-8f64).ln();
        assert!((ln_tail(-100.0) - series).abs() < 1e-10);
    }
}
