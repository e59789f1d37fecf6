//! The scenario file: what the user wrote, before any of it is checked.

pub mod edit;
mod entry;
mod fault;
mod file;
mod format;
pub mod limits;
pub mod link;
#[cfg(feature = "cli")]
mod schema;

pub use entry::{Entry, Formula};
pub use fault::{Fault, Place};
pub use format::*;
