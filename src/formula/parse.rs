//! Text to syntax tree, by recursive descent.

use super::{Expr, Function, Operator};
use crate::scenario::limits;

const MINUS: [&str; 3] = ["-", "−", "–"];
const TIMES: [&str; 4] = ["*", "×", "·", "⋅"];

/// The error is a clause that gives the cause and its position.
pub fn parse(text: &str) -> Result<Expr, String> {
    limits::FORMULA_LENGTH.admit(text.chars().count())?;
    if text.trim().is_empty() {
        return Err("enter a formula".into());
    }
    let mut parser = Parser { text, rest: text.trim_start(), depth: 0 };
    let expr = parser.sum()?;
    if parser.rest.is_empty() { Ok(expr) } else { Err(parser.no_operator()) }
}

/// Whether a formula would read `text` as one variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name) && text != "pi"
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_name(c: char) -> bool {
    starts_name(c) || c.is_ascii_digit() || ('₀'..='₉').contains(&c)
}

struct Parser<'a> {
    text: &'a str,
    /// What is left to read, with no leading space.
    rest: &'a str,
    depth: usize,
}

type Parsed = Result<Expr, String>;

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Parsed {
        self.chain([(&["+"], Operator::Add), (&MINUS, Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([(&TIMES, Operator::Multiply), (&["/", "÷"], Operator::Divide)], Self::signed)
    }

    fn chain(
        &mut self,
        operators: [(&[&str], Operator); 2],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some((_, operator)) = operators.iter().find(|(signs, _)| self.eat(signs)) {
            rest.push((*operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Chain(first.into(), rest) })
    }

    /// A sign binds less tightly than a power, so `-x^2` is `-(x^2)`.
    fn signed(&mut self) -> Parsed {
        let mut negative = false;
        loop {
            if self.eat(&MINUS) {
                negative = !negative;
            } else if !self.eat(&["+"]) {
                break;
            }
        }
        let mut expr = self.atom()?;
        if self.eat(&["^", "**"]) {
            let bracketed = self.rest.starts_with('(');
            let exponent =
                if bracketed { self.bracketed_exponent() } else { self.nested(Self::signed) };
            expr = Expr::Power(expr.into(), exponent?.into());
        }
        Ok(if negative { Expr::Negative(expr.into()) } else { expr })
    }

    /// `^(…)` is one level of nesting, not two.
    fn bracketed_exponent(&mut self) -> Parsed {
        let base = self.atom()?;
        if self.eat(&["^", "**"]) {
            return Ok(Expr::Power(base.into(), self.nested(Self::signed)?.into()));
        }
        Ok(base)
    }

    fn atom(&mut self) -> Parsed {
        let start = self.rest;
        if self.eat(&["("]) {
            let inner = self.nested(Self::sum)?;
            self.close(start)?;
            Ok(inner)
        } else if start.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()
        } else if start.starts_with(starts_name) {
            match self.take(start.find(|c| !continues_name(c)).unwrap_or(start.len())) {
                name if self.rest.starts_with('(') => self.call(name, start),
                "pi" => Ok(Expr::Pi),
                name => Ok(Expr::Name(name.into())),
            }
        } else if let Some(c) = start.chars().next() {
            Err(self.at(start, &format!("expected a number, a name or “(” but found “{c}”")))
        } else {
            Err("the formula ends too soon".into())
        }
    }

    fn number(&mut self) -> Parsed {
        let start = self.rest;
        let past_digits =
            |s: &'a str| s.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let mut end = past_digits(start);
        // `e` is an ordinary name unless digits follow it.
        if let Some(exponent) = end.strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-', '−']).unwrap_or(exponent);
            if digits.starts_with(|c: char| c.is_ascii_digit()) {
                end = past_digits(digits);
            }
        }
        let text = self.take(start.len() - end.len());
        match text.replace('−', "-").parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(Expr::Number(value)),
            _ => Err(self.at(start, &format!("“{text:.40}” is not a number"))),
        }
    }

    fn call(&mut self, name: &str, start: &str) -> Parsed {
        let Some(function) = Function::named(name) else {
            let hint = match name.to_ascii_lowercase() {
                lower if Function::named(&lower).is_some() => format!("write {lower}"),
                _ => format!("to multiply, write {name}*(…)"),
            };
            return Err(format!(
                "{}; {hint}",
                self.at(start, &format!("unknown function “{name}”"))
            ));
        };
        let bracket = self.rest;
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { &["("] } else { &[","] }) {
            arguments.push(self.nested(Self::sum)?);
        }
        self.close(bracket)?;
        match (matches!(function, Function::Min | Function::Max), arguments.len()) {
            (true, 1) => Err(self.at(start, &format!("{name} takes two or more arguments"))),
            (false, 2..) => Err(self.at(start, &format!("{name} takes one argument"))),
            _ => Ok(Expr::Call(function, arguments)),
        }
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        limits::NESTING.admit(self.depth).map_err(|cause| format!("nested too deep: {cause}"))?;
        let expr = rule(self);
        self.depth -= 1;
        expr
    }

    fn close(&mut self, bracket: &str) -> Result<(), String> {
        if self.eat(&[")"]) {
            Ok(())
        } else if self.rest.is_empty() {
            Err(format!("{} is never closed", self.at(bracket, "the bracket")))
        } else {
            Err(self.no_operator())
        }
    }

    fn no_operator(&self) -> String {
        let c = self.rest.chars().next().unwrap_or_default();
        let hint = match c {
            ')' => "; it closes no bracket",
            ',' => "; write decimals with a point",
            '=' | '~' => "; give only the right-hand side",
            '²' | '³' => "; write powers with ^",
            c if continues_name(c) || c == '(' => "; to multiply, write *",
            _ => "",
        };
        self.at(self.rest, &format!("unexpected “{c}”")) + hint
    }

    fn at(&self, rest: &str, cause: &str) -> String {
        let position = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        format!("{cause} at character {position}")
    }

    fn eat(&mut self, signs: &[&str]) -> bool {
        let sign = signs.iter().find(|sign| self.rest.starts_with(**sign));
        sign.map(|sign| self.take(sign.len())).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precedence_and_pasted_signs() {
        for (text, plain) in [
            ("-x^2", "-(x^2)"),
            ("2**3^2", "2^(3^2)"),
            ("2^(3)^2", "2^(3^2)"),
            ("a^-b*c", "(a^(-b))*c"),
            ("θ₁ − 2×e·1e−3", "θ₁ - 2*e*0.001"),
        ] {
            assert_eq!(parse(text).unwrap(), parse(plain).unwrap(), "{text}");
        }
    }

    #[test]
    fn errors_give_cause_and_position() {
        for (text, message) in [
            ("2x", "unexpected “x” at character 2; to multiply, write *"),
            ("θ*(1+x", "the bracket at character 3 is never closed"),
            ("Exp(x)", "unknown function “Exp” at character 1; write exp"),
            ("a +", "the formula ends too soon"),
            ("1.2.3", "“1.2.3” is not a number at character 1"),
            ("log(x, 10)", "log takes one argument at character 1"),
        ] {
            assert_eq!(parse(text).unwrap_err(), message);
        }
    }

    #[test]
    fn nesting_stops_exactly_at_the_limit() {
        for open in ["(", "-(", "exp(", "x^("] {
            let nest = |depth| format!("{}x{}", open.repeat(depth), ")".repeat(depth));
            assert!(parse(&nest(200)).is_ok());
            assert!(parse(&nest(201)).unwrap_err().contains("200 levels"));
        }
        assert!(parse(&("(x)^".repeat(2000) + "x")).unwrap_err().contains("200 levels"));
    }
}
