//! What is taught with.

mod exhibit;

pub use exhibit::Exhibit;
