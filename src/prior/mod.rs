//! The prior: each parameter's distribution, and the axes along which they are integrated together.

mod axes;
mod continuous;
mod distribution;
mod latent;
mod tabulated;

pub use axes::{Atoms, Axis, Nodes, Space};
pub use continuous::Continuous;
pub use distribution::{Distribution, shares};
pub use latent::{Latent, TAIL};
