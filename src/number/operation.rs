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
    /// 1/cosh. A logistic response needs it at every point, so it is worth one pass.
    Sech,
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
