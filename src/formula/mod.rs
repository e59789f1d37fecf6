//! Typed formulas: text, syntax tree, graph with derivatives, tape.

mod parse;
mod syntax;

pub use parse::{is_name, parse};
pub use syntax::{Expr, Function, Operator};
