//! What a design yields at a parameter value: an information matrix, or a utility directly.

mod cells;
mod information;
mod outer;
mod regression;
mod runs;

pub use cells::Cells;
pub use information::{Information, packed, triangle};
pub use regression::Response;
pub use runs::Runs;

use crate::formula::ParameterSet;

#[derive(Debug, PartialEq)]
pub enum Source {
    /// Rows whose outer products sum to the information.
    Runs(Runs),
    /// The lower triangle of an information matrix, row by row.
    Matrix(Cells),
    /// One cell, signed so that larger is better.
    Utility(Cells),
}

impl Source {
    /// The columns of θ that the design's utility can depend on.
    pub fn parameters(&self) -> ParameterSet {
        match self {
            Self::Runs(runs) => runs.tape.parameters,
            Self::Matrix(cells) | Self::Utility(cells) => cells.parameters(),
        }
    }

    pub fn is_smooth(&self) -> bool {
        match self {
            Self::Runs(runs) => runs.tape.smooth,
            Self::Matrix(cells) | Self::Utility(cells) => cells.is_smooth(),
        }
    }

    /// Roughly, the operations that one node takes.
    pub fn cost(&self) -> usize {
        match self {
            Self::Runs(runs) => runs.cost(),
            Self::Matrix(cells) | Self::Utility(cells) => cells.cost(),
        }
    }
}
