//! The course. `compile` turns Markdown into pages at build time; the page fetches and marks them.

#[cfg(feature = "lessons")]
mod compile;
mod exhibit;
mod marking;
mod page;

#[cfg(feature = "lessons")]
pub use compile::compile;
pub use exhibit::Exhibit;
pub use page::{Activity, Choice, INDEX, Page, is_lesson_name};
