//! Careful arithmetic on one number at a time, with as many digits as cancellation demands.
//!
//! Arithmetic, exp and log keep all the digits asked for; other functions keep 53 bits. A *shaken*
//! run disturbs every value that was rounded to 53 bits, the scenario's own numbers included: a
//! result that then moves is an artefact of rounding.
use std::{borrow::Cow, cmp::Ordering};

use num_bigint::{BigInt, Sign};

use super::{Binary, Unary, Wide, elementary::power_sign};

/// Past this, an exponent is not worth more than 53 bits.
const MODERATE: f64 = 1e6;

#[derive(Clone, Debug)]
pub enum Number {
    Short(Wide),
    /// `mantissa · 2^exponent`, never zero.
    Long(Box<(BigInt, f64)>),
}

/// A mantissa and an exponent.
type Parts<'a> = (Cow<'a, BigInt>, f64);

impl Number {
    pub const ZERO: Self = Self::Short(Wide::ZERO);
    pub const ONE: Self = Self::Short(Wide::ONE);

    #[inline]
    pub fn rounded(&self) -> Wide {
        match self {
            Self::Short(value) => *value,
            Self::Long(long) => {
                // The top two words hold at least 65 bits.
                let mut words = long.0.iter_u64_digits();
                let below = words.len() as f64 - 1.0;
                let (high, next) = (words.next_back().unwrap_or(0), words.next_back().unwrap_or(0));
                let size = high as f64 + next as f64 / 2f64.powi(64);
                Wide::new(
                    if long.0.sign() == Sign::Minus { -size } else { size },
                    long.1 + 64.0 * below,
                )
            }
        }
    }
    #[inline]
    pub fn negated(&self) -> Self {
        match self {
            Self::Short(value) => Self::Short(-*value),
            Self::Long(long) => Self::Long(Box::new((-&long.0, long.1))),
        }
    }

    /// `None` for zero, ∞ and NaN.
    fn long(&self) -> Option<Parts<'_>> {
        match self {
            Self::Long(long) => Some((Cow::Borrowed(&long.0), long.1)),
            Self::Short(value) if value.is_zero() || !value.is_finite() => None,
            Self::Short(value) => {
                let (mantissa, exponent) = value.parts();
                let whole = libm::scalbn(mantissa, 53) as i64;
                let zeros = whole.trailing_zeros();
                Some((Cow::Owned((whole >> zeros).into()), exponent - 53.0 + f64::from(zeros)))
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Precision {
    bits: u64,
    /// The relative error assumed of each operation.
    pub epsilon: Wide,
    shaken: bool,
}

impl Precision {
    /// How many times larger than rounding the disturbance of a shaken run is, at the least.
    pub const SHAKE: f64 = 128.0;

    pub fn bits(bits: u64) -> Self {
        Self { bits, epsilon: Wide::new(2.0, -(bits as f64)), shaken: false }
    }

    pub fn shaken(self) -> Self {
        Self { shaken: true, ..self }
    }

    /// A number from the scenario, which was rounded unless it is a short binary fraction.
    #[inline]
    pub fn input(&self, value: f64) -> Number {
        let exact = value.to_bits().trailing_zeros() >= 24;
        if exact { Number::Short(value.into()) } else { self.disturbed(value.into()) }
    }

    /// The disturbance depends on the size alone, so equal values stay equal.
    #[inline]
    fn disturbed(&self, value: Wide) -> Number {
        if !self.shaken || value == Wide::ONE {
            return Number::Short(value);
        }
        let hash = value.abs().parts().0.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64;
        let share = hash as f64 / i64::MAX as f64;
        let change = (share + share.signum()) * Self::SHAKE * f64::EPSILON;
        Number::Short(value * (1.0 + change).into())
    }

    #[inline]
    pub fn add(&self, a: &Number, b: &Number) -> Number {
        match (a, b) {
            (Number::Short(a), Number::Short(b)) if self.bits <= 53 => Number::Short(*a + *b),
            _ => self.long_sum(a, b),
        }
    }

    fn long_sum(&self, a: &Number, b: &Number) -> Number {
        let (x, y) = match (a.long(), b.long()) {
            (Some(x), Some(y)) => (x, y),
            (Some(_), None) if b.rounded().is_zero() => return a.clone(),
            (None, Some(_)) if a.rounded().is_zero() => return b.clone(),
            _ => return Number::Short(a.rounded() + b.rounded()),
        };
        let (high, low) = if x.1 > y.1 { (x, y) } else { (y, x) };
        match high.1 - low.1 {
            gap if gap > 2.0 * self.bits as f64 => self.truncated(high.0.into_owned(), high.1),
            gap => self.truncated((&*high.0 << gap as u64) + &*low.0, low.1),
        }
    }

    #[inline]
    pub fn subtract(&self, a: &Number, b: &Number) -> Number {
        self.add(a, &b.negated())
    }

    #[inline]
    pub fn multiply(&self, a: &Number, b: &Number) -> Number {
        match self.operands(a, b) {
            Some((x, y)) => self.truncated(&*x.0 * &*y.0, x.1 + y.1),
            None => Number::Short(a.rounded() * b.rounded()),
        }
    }

    #[inline]
    pub fn divide(&self, a: &Number, b: &Number) -> Number {
        match self.operands(a, b) {
            Some((x, y)) => {
                let shift = (self.bits + y.0.bits() + 1).saturating_sub(x.0.bits());
                self.truncated((&*x.0 << shift) / &*y.0, x.1 - y.1 - shift as f64)
            }
            None => Number::Short(a.rounded() / b.rounded()),
        }
    }

    #[inline]
    fn operands<'a>(&self, a: &'a Number, b: &'a Number) -> Option<(Parts<'a>, Parts<'a>)> {
        if self.bits <= 53 { None } else { a.long().zip(b.long()) }
    }

    fn truncated(&self, mantissa: BigInt, exponent: f64) -> Number {
        let Some(zeros) = mantissa.trailing_zeros() else { return Number::ZERO };
        let excess = mantissa.bits().saturating_sub(self.bits).max(zeros);
        Number::Long(Box::new((mantissa >> excess, exponent + excess as f64)))
    }

    pub fn binary(&self, operation: Binary, a: &Number, b: &Number) -> Number {
        match operation {
            Binary::Add => self.add(a, b),
            Binary::Subtract => self.subtract(a, b),
            Binary::Multiply => self.multiply(a, b),
            Binary::Divide => self.divide(a, b),
            Binary::Chain => match self.multiply(a, b) {
                Number::Short(x)
                    if x.is_nan() && !a.rounded().is_nan() && !b.rounded().is_nan() =>
                {
                    Number::ZERO
                }
                product => product,
            },
            Binary::Power => {
                let sign = a.rounded().apply(Unary::Sign).narrow();
                let sign = power_sign(sign.into(), b.rounded().narrow().into()).first();
                let sign = Number::Short(sign.into());
                let ln = self.unary(Unary::Ln, &self.unary(Unary::Abs, a));
                self.multiply(&sign, &self.unary(Unary::Exp, &self.binary(Binary::Chain, b, &ln)))
            }
            Binary::Min | Binary::Max => {
                let order = self.subtract(a, b).rounded().partial_cmp(&Wide::ZERO);
                match order.or_else(|| a.rounded().partial_cmp(&b.rounded())) {
                    None => Number::Short(f64::NAN.into()),
                    Some(order) if (order == Ordering::Less) == (operation == Binary::Min) => {
                        a.clone()
                    }
                    Some(_) => b.clone(),
                }
            }
        }
    }

    pub fn unary(&self, operation: Unary, a: &Number) -> Number {
        let x = a.rounded();
        if self.bits <= 53 {
            return Number::Short(x.apply(operation));
        }
        let (small, is_moderate) = (|x: Wide| x.abs() < 1e-3.into(), x.abs() < MODERATE.into());
        match operation {
            Unary::Negate => a.negated(),
            Unary::Abs if x < Wide::ZERO => a.negated(),
            Unary::Abs => a.clone(),
            Unary::Sign => Number::Short(x.apply(operation)),
            Unary::Exp if is_moderate => self.exp(a),
            Unary::Expm1 if small(x) => self.series(a, |k| (1.0, k)),
            Unary::Expm1 => self.subtract(&self.unary(Unary::Exp, a), &Number::ONE),
            Unary::Log1p if small(x) => self.series(a, |k| (1.0 - k, k)),
            Unary::Log1p => self.unary(Unary::Ln, &self.add(&Number::ONE, a)),
            Unary::Ln if x.ln().abs() < MODERATE => {
                // ln a = y + log1p(a·exp(−y) − 1), whose series is short if y is nearly right.
                let guess = Number::Short(x.ln().into());
                let ratio = self.multiply(a, &self.exp(&guess.negated()));
                self.add(&guess, &self.unary(Unary::Log1p, &self.subtract(&ratio, &Number::ONE)))
            }
            Unary::Sech => {
                let small = self.unary(Unary::Exp, &self.unary(Unary::Abs, a).negated());
                let total = self.add(&Number::ONE, &self.multiply(&small, &small));
                self.divide(&self.add(&small, &small), &total)
            }
            Unary::Pnorm if x > Wide::ZERO => {
                self.subtract(&Number::ONE, &self.unary(operation, &a.negated()))
            }
            _ => self.disturbed(self.disturbed(x).rounded().apply(operation)),
        }
    }

    /// Halves the argument until the series is short, then squares the result back.
    fn exp(&self, a: &Number) -> Number {
        let halvings = (a.rounded().parts().1 + (self.bits as f64).sqrt()).max(0.0).ceil();
        let guarded = Self::bits(self.bits + halvings as u64 + 8);
        let halved = guarded.multiply(a, &Number::Short(Wide::new(1.0, -halvings)));
        let start = guarded.add(&Number::ONE, &guarded.series(&halved, |k| (1.0, k)));
        let result = (0..halvings as u32).fold(start, |power, _| guarded.multiply(&power, &power));
        self.multiply(&result, &Number::ONE)
    }

    /// x + …, where the kth term is the one before times x and the fraction `ratio(k)`.
    fn series(&self, x: &Number, ratio: impl Fn(f64) -> (f64, f64)) -> Number {
        let negligible = x.rounded().abs() * self.epsilon;
        let (mut sum, mut term, mut k) = (x.clone(), x.clone(), 1.0);
        while term.rounded().abs() > negligible {
            k += 1.0;
            let (above, below) = ratio(k);
            term = self.divide(&self.multiply(&term, x), &Number::Short(below.into()));
            if above != 1.0 {
                term = self.multiply(&term, &Number::Short(above.into()));
            }
            sum = self.add(&sum, &term);
        }
        sum
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saturated_curve_keeps_its_distance_from_one() {
        let p = Precision::bits(256);
        let tiny = p.unary(Unary::Exp, &p.input(-100.0));
        let logistic = p.divide(&Number::ONE, &p.add(&Number::ONE, &tiny));
        assert!((p.subtract(&Number::ONE, &logistic).rounded().ln() + 100.0).abs() < 1e-13);
    }

    #[test]
    fn exp_and_log_keep_every_digit() {
        let p = Precision::bits(256);
        // e, to the digits that two f64 hold.
        let e = p.subtract(&p.unary(Unary::Exp, &Number::ONE), &p.input(std::f64::consts::E));
        assert!((e.rounded().narrow() / 1.445_646_891_729_250_2e-16 - 1.0).abs() < 1e-14);
        for x in [-700.3, -0.4, 1e-5, 37.0].map(|x| p.input(x)) {
            let back = p.unary(Unary::Ln, &p.unary(Unary::Exp, &x));
            assert!(p.subtract(&back, &x).rounded().abs() < 1e-72.into());
        }
    }

    #[test]
    fn sech_keeps_its_distance_from_one_and_from_zero() {
        let p = Precision::bits(256);
        let drop = p.subtract(&Number::ONE, &p.unary(Unary::Sech, &p.input(-1e-20)));
        assert!((drop.rounded().narrow() / 5e-41 - 1.0).abs() < 1e-14);
        for p in [p, Precision::bits(53)] {
            let far = p.unary(Unary::Sech, &p.input(5000.0)).rounded();
            assert!((far.ln() - (2f64.ln() - 5000.0)).abs() < 1e-11);
        }
    }

    #[test]
    fn exp_keeps_its_second_order_term() {
        let (p, x) = (Precision::bits(256), 1e-25);
        let linear = p.add(&Number::ONE, &p.input(x));
        let rest = p.subtract(&p.unary(Unary::Exp, &p.input(x)), &linear);
        assert!((rest.rounded().narrow() / (x * x / 2.0) - 1.0).abs() < 1e-14);
    }
}
