//! On a slow device, answers come less often during a drag, so that the slider itself keeps up.

use std::cell::Cell;

use js_sys::Date;
use leptos::prelude::*;

use crate::ui::state::App;

const FRAME: f64 = 1000.0 / 60.0;

/// Milliseconds of strain: what a dropped frame adds, what is overlooked, and the most there can be.
const PER_DROP: f64 = 20.0;
const OVERLOOKED: f64 = 80.0;
const MOST: f64 = 330.0;

/// The share of the strain that is left after each frame.
const DECAY: f64 = 0.99;

thread_local! {
    static STRAIN: Cell<f64> = const { Cell::new(0.0) };
}

pub fn connect(app: App) {
    Effect::new(move || {
        if app.dragging.get() {
            watch(app, Date::now());
        }
    });
}

/// The least time between two questions during a drag, in milliseconds.
pub fn rest() -> f64 {
    STRAIN.get() - OVERLOOKED
}

fn watch(app: App, last: f64) {
    request_animation_frame(move || {
        let now = Date::now();
        let dropped = (((now - last) / FRAME).round() - 1.0).clamp(0.0, 3.0);
        STRAIN.set((DECAY * STRAIN.get() + PER_DROP * dropped).min(MOST));
        if app.dragging.get_untracked() {
            watch(app, now);
        }
    });
}
