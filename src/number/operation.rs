//! The primitive operations that all formulas reduce to.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Sign,
    Sqrt,
    Exp,
    Expm1,
    Ln,
    Log1p,
    Sin,
    Cos,
    Pnorm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// A product in which 0 × ∞ is 0. That is the limit wherever the chain rule meets a dose of
    /// zero, as in x^h log x.
    Chain,
    Divide,
    Power,
    Min,
    Max,
}

/// The sign of `base^exponent`; NaN where the power is not real.
#[inline(always)]
pub(super) fn power_sign(base: f64, exponent: f64) -> f64 {
    match exponent.abs() % 2.0 {
        _ if base >= 0.0 => 1.0,
        0.0 => 1.0,
        1.0 => -1.0,
        _ => f64::NAN,
    }
}
