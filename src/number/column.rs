//! Arithmetic over a block of nodes.
//!
//! Each operation is a branch-free loop, which the compiler turns into SIMD128 in the browser and
//! SSE2 or AVX2 natively. Where f64 could give a wrong answer quietly the result is NaN, which
//! sends that node to the careful arithmetic.

use std::f64::consts::{LOG2_E, SQRT_2};

use super::{Binary, Unary, normal, operation::power_sign};

/// Nodes per block: enough to hide the cost of interpreting, few enough to stay in cache.
pub const BLOCK: usize = 128;

pub type Column = [f64; BLOCK];

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Scalar(f64),
    Column(&'a [f64]),
}

#[inline(always)]
pub fn unary(operation: Unary, out: &mut [f64], a: &[f64]) {
    match operation {
        Unary::Negate => map(out, a, |x| -x),
        Unary::Abs => map(out, a, f64::abs),
        Unary::Sign => map(out, a, |x| if x.abs() > 0.0 { 1f64.copysign(x) } else { x }),
        Unary::Sqrt => map(out, a, f64::sqrt),
        Unary::Exp => map(out, a, exp),
        Unary::Expm1 => map(out, a, expm1),
        Unary::Ln => map(out, a, ln),
        Unary::Log1p => map(out, a, libm::log1p),
        Unary::Sin => map(out, a, libm::sin),
        Unary::Cos => map(out, a, libm::cos),
        Unary::Pnorm => map(out, a, normal::cdf),
    }
}

#[inline(always)]
pub fn binary(operation: Binary, out: &mut [f64], a: Operand, b: Operand) {
    match operation {
        Binary::Add => zip(out, a, b, |x, y| x + y),
        Binary::Subtract => zip(out, a, b, |x, y| x - y),
        Binary::Multiply => zip(out, a, b, |x, y| x * y),
        // An ordinary number, such as a dose, can make no 0 × ∞.
        Binary::Chain
            if [a, b].iter().any(|it| matches!(it, Operand::Scalar(x) if x.is_normal())) =>
        {
            zip(out, a, b, |x, y| x * y)
        }
        Binary::Chain => zip(out, a, b, chain),
        Binary::Divide => zip(out, a, b, |x, y| x / y),
        Binary::Power => zip(out, a, b, |x, y| power_sign(x, y) * exp(chain(y, ln(x.abs())))),
        // Unlike `f64::min`, these keep a NaN.
        Binary::Min => zip(out, a, b, |x, y| if x < y || x.is_nan() { x } else { y }),
        Binary::Max => zip(out, a, b, |x, y| if x > y || x.is_nan() { x } else { y }),
    }
}

#[inline(always)]
fn map(out: &mut [f64], a: &[f64], f: impl Fn(f64) -> f64) {
    for (out, x) in out.iter_mut().zip(a) {
        *out = f(*x);
    }
}

#[inline(always)]
fn zip(out: &mut [f64], a: Operand, b: Operand, f: impl Fn(f64, f64) -> f64) {
    match (a, b) {
        (Operand::Scalar(x), Operand::Scalar(y)) => out.fill(f(x, y)),
        (Operand::Scalar(x), Operand::Column(b)) => map(out, b, |y| f(x, y)),
        (Operand::Column(a), Operand::Scalar(y)) => map(out, a, |x| f(x, y)),
        (Operand::Column(a), Operand::Column(b)) => update(out, a, b, |_, x, y| f(x, y)),
    }
}

/// Replaces each `out` by `f(out, a, b)`.
#[inline(always)]
pub fn update(out: &mut [f64], a: &[f64], b: &[f64], f: impl Fn(f64, f64, f64) -> f64) {
    for ((out, x), y) in out.iter_mut().zip(a).zip(b) {
        *out = f(*out, *x, *y);
    }
}

/// Σ a·b, in eight running sums so that it vectorises and is the same on every platform.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        update(&mut sums, a, b, |sum, x, y| sum + x * y);
    }
    update(&mut sums, a_rest, b_rest, |sum, x, y| sum + x * y);
    sums.iter().sum()
}

/// One column to write, and a way to read any other.
#[inline(always)]
pub fn split<'a>(
    columns: &'a mut [Column],
    target: usize,
) -> (&'a mut Column, impl Fn(usize) -> &'a Column) {
    let (before, rest) = columns.split_at_mut(target);
    let (out, after) = rest.split_first_mut().expect("the target is one of the columns");
    let (before, after) = (&*before, &*after);
    (out, move |i| if i < target { &before[i] } else { &after[i - target - 1] })
}

#[inline(always)]
fn chain(x: f64, y: f64) -> f64 {
    let product = x * y;
    if product.is_nan() & !(x.is_nan() | y.is_nan()) { 0.0 } else { product }
}

/// ln 2 in two parts; the first has few enough digits that small multiples of it are exact.
pub(super) const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// Adding this rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Past this, exp gives NaN: an underflow elsewhere in the formula could then matter.
const LARGEST_EXPONENT: f64 = 300.0;

/// `(s, t)` with exp x = s + s·t and s a power of two.
#[inline(always)]
fn exp_parts(x: f64) -> (f64, f64) {
    let rounded = x * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = x - k * LN_2[0] - k * LN_2[1];
    // Taylor's series to r¹², grouped so that the products do not wait for each other.
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (1.0 / 2.0 + r * (1.0 / 6.0)) + r2 * (1.0 / 24.0 + r * (1.0 / 120.0));
    let middle = (1.0 / 720.0 + r * (1.0 / 5040.0)) + r2 * (1.0 / 40320.0 + r * (1.0 / 362880.0));
    let high = (1.0 / 3628800.0 + r * (1.0 / 39916800.0)) + r2 * (1.0 / 479001600.0);
    let scale = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    (scale, r + r2 * (low + r4 * (middle + r4 * high)))
}

#[inline(always)]
fn in_exp_range(x: f64, value: f64, floor: f64) -> f64 {
    let value = if x < -708.0 { floor } else { value };
    if x > LARGEST_EXPONENT { if x == f64::INFINITY { x } else { f64::NAN } } else { value }
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (scale, tail) = exp_parts(x);
    in_exp_range(x, scale + scale * tail, 0.0)
}

#[inline(always)]
fn expm1(x: f64) -> f64 {
    let (scale, tail) = exp_parts(x);
    in_exp_range(x, (scale - 1.0) + scale * tail, -1.0)
}

#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // x = 2^k · m with m within √2 of 1.
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - (SQRT_2 / 2.0).to_bits()) >> 52;
    let k = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    let m = f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits()));
    // ln m = 2 artanh s
    let s = (m - 1.0) / (m + 1.0);
    let (t, t2) = (s * s, (s * s) * (s * s));
    let odd =
        1.0 / 3.0 + t2 * (1.0 / 7.0 + t2 * (1.0 / 11.0 + t2 * (1.0 / 15.0 + t2 * (1.0 / 19.0))));
    let even = 1.0 / 5.0 + t2 * (1.0 / 9.0 + t2 * (1.0 / 13.0 + t2 * (1.0 / 17.0)));
    let value = k * LN_2[0] + (2.0 * s + (2.0 * s * t * (odd + t * even) + k * LN_2[1]));
    let value = if x == f64::INFINITY { x } else { value };
    let low = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x >= f64::MIN_POSITIVE { value } else { low }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn elementary_functions_match_libm() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let close = |got: f64, want: f64| (got - want).abs() <= 6.0 * f64::EPSILON * want.abs();
        for _ in 0..100_000 {
            let x = rng.random_range(-700.0..300.0) * 0.1f64.powi(rng.random_range(0..12));
            assert!(close(exp(x), libm::exp(x)), "exp {x}");
            assert!(close(expm1(x), libm::expm1(x)), "expm1 {x}");
            assert!(close(ln(x.exp()), libm::log(x.exp())), "ln of exp {x}");
        }
    }

    #[test]
    fn limits_are_exact_and_doubtful_results_are_nan() {
        let infinity = f64::INFINITY;
        assert_eq!([exp(0.0), exp(-infinity), exp(infinity)], [1.0, 0.0, infinity]);
        assert_eq!([ln(1.0), ln(0.0), ln(infinity)], [0.0, -infinity, infinity]);
        assert_eq!(chain(0.0, infinity), 0.0);
        let doubtful = [exp(301.0), exp(f64::NAN), ln(-1.0), ln(1e-310), chain(0.0, f64::NAN)];
        assert!(doubtful.iter().all(|x| x.is_nan()));
    }
}
