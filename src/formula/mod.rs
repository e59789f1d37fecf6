//! Typed formulas: text, syntax tree, a graph that holds the derivatives too, and a tape to run.

mod careful;
mod derivative;
mod graph;
mod lower;
mod mathml;
mod noise;
mod parse;
mod run;
mod syntax;
mod tape;

pub use careful::Violation;
pub use graph::{Graph, Guard, Node, ParameterSet};
pub use parse::{is_name, parse};
pub use run::{Outputs, Registers};
pub use syntax::{Expr, Function, Operator};
pub use tape::Tape;
