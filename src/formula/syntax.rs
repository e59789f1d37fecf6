//! The syntax tree of a formula.

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(f64),
    Pi,
    Name(String),
    Negative(Box<Expr>),
    /// Operands of one precedence, grouped to the left. Being flat, a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Power(Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Exp,
    Expm1,
    Log,
    Log10,
    Log2,
    Log1p,
    Sqrt,
    Abs,
    Min,
    Max,
    Sin,
    Cos,
    Tan,
    Tanh,
    Logit,
    Logistic,
    Pnorm,
}

impl Function {
    /// Every spelling; the first one of a function is its usual name.
    pub const NAMES: [(&str, Self); 18] = [
        ("exp", Self::Exp),
        ("expm1", Self::Expm1),
        ("log", Self::Log),
        ("ln", Self::Log),
        ("log10", Self::Log10),
        ("log2", Self::Log2),
        ("log1p", Self::Log1p),
        ("sqrt", Self::Sqrt),
        ("abs", Self::Abs),
        ("min", Self::Min),
        ("max", Self::Max),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("tan", Self::Tan),
        ("tanh", Self::Tanh),
        ("logit", Self::Logit),
        ("logistic", Self::Logistic),
        ("pnorm", Self::Pnorm),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|(_, function)| *function)
    }
}

impl Expr {
    /// The variables, each once, in order of appearance.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            match expr {
                Self::Name(name) if !names.contains(&name.as_str()) => names.push(name.as_str()),
                Self::Number(_) | Self::Pi | Self::Name(_) => {}
                Self::Negative(operand) => pending.push(operand),
                Self::Chain(first, rest) => {
                    pending.extend(rest.iter().rev().map(|(_, operand)| operand));
                    pending.push(first);
                }
                Self::Power(base, exponent) => pending.extend([&**exponent, &**base]),
                Self::Call(_, arguments) => pending.extend(arguments.iter().rev()),
            }
        }
        names
    }
}
