//! The two kinds of arithmetic that every formula runs on.
//!
//! [`column`] is fast: f64 over a block of nodes. [`Precision`] is careful: one node, an exponent
//! that cannot overflow, and as many digits as it is given.

pub mod column;
pub mod elementary;
mod lanes;
pub mod normal;
mod operation;
mod order;
mod precise;
mod tracked;
mod wide;

pub use lanes::{Lanes, Mask, WIDTH};
pub use operation::{Binary, Unary};
pub use order::{ascending, sort_by};
pub use precise::{Number, Precision};
pub use tracked::Tracked;
pub use wide::Wide;
