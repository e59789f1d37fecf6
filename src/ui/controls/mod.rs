//! The parts from which editors and views are built.

mod buttons;
mod choice;
mod data;
mod field;
mod figure;
mod grid;
mod slider;
mod structure;
mod text_box;
mod track;

use std::sync::atomic::{AtomicU32, Ordering};

pub use buttons::{Icon, button, icon, icon_button, marker};
pub use choice::{checkbox, choice, select, tick};
pub use field::{field, labelled, message};
pub use figure::figure;
pub use grid::grid;
pub use slider::{listen_for_release, slider};
pub use structure::{each, fold, switch, when};
pub use text_box::text_box;
pub use track::{go_to, sweep_of};

use crate::scenario::edit::Gesture;

pub fn new_gesture() -> Gesture {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}
