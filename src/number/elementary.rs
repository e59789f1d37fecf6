//! Elementary functions without branches between lanes, right to a few units in the last place.
//!
//! Where f64 could give a wrong answer quietly the result is NaN, which sends that node to the
//! careful arithmetic.

use std::{
    f64::consts::{self, LOG2_E, SQRT_2},
    hint::black_box,
    sync::LazyLock,
};

use super::{Lanes, WIDTH};

/// ln 2 in two parts; the first has few enough digits that small multiples of it are exact.
pub(super) const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// Adding this rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Past this, exp gives NaN: an underflow elsewhere in the formula could then matter.
const LARGEST_EXPONENT: f64 = 300.0;

/// Where k, shifted, puts k/256 in the exponent of an f64.
const SHIFT: u32 = 52 - 8;

/// 2^(j/256), less the bits that shifting j adds to it.
static POWERS: LazyLock<[f64; 256]> = LazyLock::new(|| {
    std::array::from_fn(|j| {
        let power = libm::exp(j as f64 / 256.0 * consts::LN_2);
        f64::from_bits(power.to_bits() - ((j as u64) << SHIFT))
    })
});

/// The exponential function, made ready before a loop.
pub struct Exp {
    powers: &'static [f64; 256],
    constants: [f64; 8],
}

impl Default for Exp {
    #[inline(always)]
    fn default() -> Self {
        let (high, low, per_step) = (LN_2[0] / 256.0, LN_2[1] / 256.0, 256.0 * LOG2_E);
        // Browsers keep a variable in a register, but build a vector constant anew in each turn.
        let constants =
            black_box([per_step, ROUNDER, high, low, 0.5, 1.0 / 6.0, 1.0 / 24.0, LARGEST_EXPONENT]);
        Self { powers: &POWERS, constants }
    }
}

impl Exp {
    #[inline(always)]
    pub fn of(&self, x: Lanes) -> Lanes {
        let [per_step, rounder, high, low, half, sixth, last, largest] = self.constants;
        // exp x = 2^(k/256) exp r, and r is so small that Taylor's series can end at r⁴.
        let rounded = x * per_step + rounder;
        let k = rounded - rounder;
        let r = x - k * high - k * low;
        let (power, r2) = (rounded.look_up(self.powers).add_bits(rounded.shift_left(SHIFT)), r * r);
        let value = power + power * (r + r2 * (half + r * sixth + r2 * last));
        // A loop that the compiler has yet to vectorise must have no branch.
        if WIDTH > 1 && !x.abs().above(largest).any() {
            return value;
        }
        let beyond = x.is_finite().select(f64::NAN, x);
        x.above(largest).select(beyond, x.below(-708.0).select(0.0, value))
    }

    #[inline(always)]
    pub fn less_one(&self, x: Lanes) -> Lanes {
        const TAYLOR: [f64; 14] = {
            let (mut terms, mut k, mut factorial) = ([0.0; 14], 0, 1.0);
            while k < terms.len() {
                factorial *= (k + 2) as f64;
                terms[k] = 1.0 / factorial;
                k += 1;
            }
            terms
        };
        x.abs().below(0.5).select(x + x * x * polynomial(x, &TAYLOR), self.of(x) - 1.0)
    }

    #[inline(always)]
    pub fn sech(&self, x: Lanes) -> Lanes {
        let small = self.of(-x.abs());
        (small + small) / (1.0 + small * small)
    }

    /// The standard normal distribution function, accurate in the lower tail.
    #[inline(always)]
    pub fn pnorm(&self, x: Lanes) -> Lanes {
        /// The Chebyshev interpolant of (a + 5) exp(a²/2) Φ(−a) in (a − 5)/(a + 5), for a up to 38.
        const MILLS: [f64; 22] = [
            0.769193049750063,
            -0.6653825028900568,
            0.4953056159699744,
            -0.313533156671295,
            0.1650203661704895,
            -0.06911863870654726,
            0.020795066797741506,
            -0.0029933767681178934,
            -0.0007978693760496965,
            0.0005448990551012208,
            -5.937586319369767e-5,
            -4.9762818944859676e-5,
            1.66817080194477e-5,
            3.9810916716527455e-6,
            -2.770367409722471e-6,
            -3.3735897515446004e-7,
            4.3455551452017027e-7,
            4.3658784470803284e-8,
            -6.68060839493076e-8,
            -1.0608696930107922e-8,
            7.687142926942085e-9,
            2.2432847650742764e-9,
        ];
        let a = x.abs().min(38.0);
        let reciprocal = 1.0 / (a + 5.0);
        let tail = self.of(-0.5 * a * a) * reciprocal * polynomial((a - 5.0) * reciprocal, &MILLS);
        x.above(0.0).select(1.0 - tail, tail)
    }
}

/// An even number of coefficients, lowest first. The two halves do not wait for each other.
#[inline(always)]
fn polynomial<const N: usize>(x: Lanes, coefficients: &[f64; N]) -> Lanes {
    let (mut even, mut odd) = (Lanes::from(coefficients[N - 2]), Lanes::from(coefficients[N - 1]));
    let square = x * x;
    for pair in coefficients[..N - 2].as_chunks::<2>().0.iter().rev() {
        (even, odd) = (even * square + pair[0], odd * square + pair[1]);
    }
    even + x * odd
}

#[inline(always)]
pub fn ln(x: Lanes) -> Lanes {
    // x = 2^k · m with m within √2 of 1.
    let offset = f64::from_bits(1f64.to_bits() - (SQRT_2 / 2.0).to_bits());
    let biased = x.add_bits(offset).shift_right(52);
    let k = biased.add_bits(ROUNDER) - (ROUNDER + 1023.0);
    let m = x.subtract_bits(biased.shift_left(52)).add_bits(1.0);
    // ln m = 2 artanh s
    let s = (m - 1.0) / (m + 1.0);
    let (t, t2) = (s * s, (s * s) * (s * s));
    let odd =
        1.0 / 3.0 + t2 * (1.0 / 7.0 + t2 * (1.0 / 11.0 + t2 * (1.0 / 15.0 + t2 * (1.0 / 19.0))));
    let even = 1.0 / 5.0 + t2 * (1.0 / 9.0 + t2 * (1.0 / 13.0 + t2 * (1.0 / 17.0)));
    let value = k * LN_2[0] + (2.0 * s + (2.0 * s * t * (odd + t * even) + k * LN_2[1]));
    let low = x.equals(0.0).select(f64::NEG_INFINITY, f64::NAN);
    x.at_least(f64::MIN_POSITIVE).select(x.equals(f64::INFINITY).select(x, value), low)
}

#[inline(always)]
pub fn log1p(x: Lanes) -> Lanes {
    // The quotient undoes the rounding of the sum.
    let sum = 1.0 + x;
    (sum.equals(1.0) | sum.equals(f64::INFINITY)).select(x, ln(sum) * (x / (sum - 1.0)))
}

/// A product in which 0 × ∞ is 0.
#[inline(always)]
pub fn chain(x: Lanes, y: Lanes) -> Lanes {
    let product = x * y;
    (product.is_nan() & !(x.is_nan() | y.is_nan())).select(0.0, product)
}

/// The sign of `base^exponent`; NaN where the power is not real.
#[inline(always)]
pub(super) fn power_sign(base: Lanes, exponent: Lanes) -> Lanes {
    let remainder = exponent - 2.0 * (0.5 * exponent).floor();
    let odd = remainder.equals(1.0).select(-1.0, f64::NAN);
    (base.at_least(0.0) | remainder.equals(0.0)).select(1.0, odd)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::number::normal;

    fn exp(x: f64) -> f64 {
        Exp::default().of(x.into()).first()
    }

    #[test]
    fn elementary_functions_match_libm() {
        let (mut rng, exp) = (ChaCha8Rng::seed_from_u64(1), Exp::default());
        let close = |got: Lanes, want: f64, units: f64| {
            (got.first() - want).abs() <= units * f64::EPSILON * want.abs()
        };
        for _ in 0..100_000 {
            let x = rng.random_range(-700.0..300.0) * 0.1f64.powi(rng.random_range(0..12));
            assert!(close(exp.of(x.into()), libm::exp(x), 2.0), "exp {x}");
            assert!(close(exp.less_one(x.into()), libm::expm1(x), 6.0), "expm1 {x}");
            assert!(close(ln(x.exp().into()), libm::log(x.exp()), 6.0), "ln of exp {x}");
            assert!(close(exp.sech(x.into()), 1.0 / libm::cosh(x), 4.0), "sech {x}");
            let y = libm::expm1(x.max(-30.0));
            assert!(close(log1p(y.into()), libm::log1p(y), 6.0), "log1p {y}");
            // In both, the tail magnifies the rounding of the argument.
            let z = x / 19.0;
            assert!(close(exp.pnorm(z.into()), normal::cdf(z), 6.0 + 2.0 * z * z), "pnorm {z}");
        }
    }

    #[test]
    fn limits_are_exact_and_doubtful_results_are_nan() {
        let (infinity, ln) = (f64::INFINITY, |x: f64| ln(x.into()).first());
        let chain = |x: f64, y: f64| chain(x.into(), y.into()).first();
        let pnorm = |x: f64| Exp::default().pnorm(x.into()).first();
        assert_eq!([exp(0.0), exp(-infinity), exp(infinity)], [1.0, 0.0, infinity]);
        assert_eq!([ln(1.0), ln(0.0), ln(infinity)], [0.0, -infinity, infinity]);
        assert_eq!([pnorm(-infinity), pnorm(0.0), pnorm(infinity)], [0.0, 0.5, 1.0]);
        assert_eq!(chain(0.0, infinity), 0.0);
        let doubtful = [
            exp(301.0),
            exp(f64::NAN),
            ln(-1.0),
            ln(1e-310),
            chain(0.0, f64::NAN),
            pnorm(f64::NAN),
        ];
        assert!(doubtful.iter().all(|x| x.is_nan()));
    }
}
