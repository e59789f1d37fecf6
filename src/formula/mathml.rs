//! Syntax tree to MathML, so that a user sees how a formula was read.

use super::{Expr, Function, Operator};
use crate::scenario::Entry;

#[rustfmt::skip]
const GREEK: [(&str, &str); 22] = [
    ("alpha", "α"), ("beta", "β"), ("gamma", "γ"), ("delta", "δ"), ("epsilon", "ε"), ("zeta", "ζ"),
    ("eta", "η"), ("theta", "θ"), ("iota", "ι"), ("kappa", "κ"), ("lambda", "λ"), ("mu", "μ"),
    ("nu", "ν"), ("xi", "ξ"), ("rho", "ρ"), ("sigma", "σ"), ("tau", "τ"), ("upsilon", "υ"),
    ("phi", "φ"), ("chi", "χ"), ("psi", "ψ"), ("omega", "ω"),
];

impl Expr {
    /// A `<math>` element. Names are escaped, so it is safe to insert as markup.
    pub fn to_mathml(&self) -> String {
        format!("<math displaystyle=\"true\">{}</math>", node(self))
    }
}

fn node(expr: &Expr) -> String {
    match expr {
        Expr::Number(value) => tag("mn", &Entry::from(*value).to_string()),
        Expr::Pi => tag("mi", "π"),
        Expr::Name(text) => name(text),
        Expr::Negative(operand) => tag("mrow", &(tag("mo", "−") + &factor(operand))),
        Expr::Chain(first, rest) if is_sum(expr) => {
            let terms = rest.iter().map(|(operator, term)| {
                tag("mo", if *operator == Operator::Add { "+" } else { "−" }) + &factor(term)
            });
            tag("mrow", &(node(first) + &terms.collect::<String>()))
        }
        Expr::Chain(first, rest) => {
            let side = |side| rest.iter().filter(move |(it, _)| *it == side).map(|(_, it)| it);
            let above: Vec<_> = [&**first].into_iter().chain(side(Operator::Multiply)).collect();
            match side(Operator::Divide).collect::<Vec<_>>() {
                below if below.is_empty() => product(&above),
                below => tag("mfrac", &(product(&above) + &product(&below))),
            }
        }
        Expr::Power(base, exponent) => {
            let plain = matches!(**base, Expr::Number(_) | Expr::Pi | Expr::Name(_));
            let base = if plain { node(base) } else { fenced("(", &node(base), ")") };
            tag("msup", &(base + &node(exponent)))
        }
        Expr::Call(function, arguments) => {
            let arguments = arguments.iter().map(node).collect::<Vec<_>>().join("<mo>,</mo>");
            let spelling = Function::NAMES.iter().find(|(_, known)| known == function);
            match function {
                Function::Sqrt => tag("msqrt", &arguments),
                Function::Abs => fenced("|", &arguments, "|"),
                _ => {
                    let name = tag("mi", spelling.map_or("", |(name, _)| name));
                    tag("mrow", &(name + &fenced("(", &arguments, ")")))
                }
            }
        }
    }
}

fn is_sum(expr: &Expr) -> bool {
    matches!(expr, Expr::Chain(_, rest) if matches!(rest[..], [(Operator::Add | Operator::Subtract, _), ..]))
}

/// In brackets where it would otherwise run into a sign before it.
fn factor(expr: &Expr) -> String {
    let loose = is_sum(expr) || matches!(expr, Expr::Negative(_));
    if loose { fenced("(", &node(expr), ")") } else { node(expr) }
}

fn product(factors: &[&Expr]) -> String {
    let factors = factors.iter().enumerate().map(|(i, expr)| {
        let bare = factors.len() == 1 || i == 0 && !is_sum(expr);
        if bare { node(expr) } else { factor(expr) }
    });
    tag("mrow", &factors.collect::<Vec<_>>().join("<mo>⋅</mo>"))
}

/// `theta_1` and `theta1` both become θ₁.
fn name(text: &str) -> String {
    let identifier = |text: &str| {
        let letter = GREEK.iter().find(|(spelt, _)| *spelt == text).map_or(text, |(_, it)| it);
        tag("mi", &letter.replace('&', "&amp;").replace('<', "&lt;"))
    };
    let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
    match text.split_once('_').unwrap_or((stem, &text[stem.len()..])) {
        ("", _) | (_, "") => identifier(text),
        (stem, index) if index.bytes().all(|byte| byte.is_ascii_digit()) => {
            tag("msub", &(identifier(stem) + &tag("mn", index)))
        }
        (stem, index) => tag("msub", &(identifier(stem) + &identifier(index))),
    }
}

/// Fences stretch only about something tall; most fonts set stretchy ones too loosely.
fn fenced(open: &str, inner: &str, close: &str) -> String {
    let mo = format!("<mo stretchy=\"{}\">", inner.contains("<mfrac>"));
    format!("<mrow>{mo}{open}</mo>{inner}{mo}{close}</mo></mrow>")
}

fn tag(name: &str, inner: &str) -> String {
    format!("<{name}>{inner}</{name}>")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formula::parse;

    /// The markup with its tags removed.
    fn read(formula: &str) -> String {
        let markup = parse(formula).unwrap().to_mathml();
        markup.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
    }

    #[test]
    fn brackets_appear_exactly_where_they_matter() {
        assert_eq!(read("a - (b - c) + (d*e)"), "a−(b−c)+d⋅e");
        assert_eq!(read("(a + b)*-c*exp(-k*t)"), "(a+b)⋅(−c)⋅exp(−k⋅t)");
        assert_eq!(read("(-theta)^2"), "(−θ)2");
    }

    #[test]
    fn quotients_and_indices_are_typeset() {
        let markup = parse("b1/(K + x)").unwrap().to_mathml();
        assert!(markup.contains("<mfrac><mrow><msub><mi>b</mi><mn>1</mn></msub></mrow>"));
    }

    #[test]
    fn a_name_is_never_markup() {
        assert!(Expr::Name("<img>".into()).to_mathml().contains("<mi>&lt;img></mi>"));
    }
}
