//! Drawings onto canvases.

use js_sys::Array;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use crate::plot::{Drawing, OVERSAMPLING, Theme};

/// `ratio` is the number of the canvas's pixels to one of the drawing's.
pub fn paint(canvas: HtmlCanvasElement, drawing: &Drawing, theme: Theme, ratio: f64) -> Option<()> {
    let size = [drawing.size.0, drawing.size.1].map(|side| (side * ratio).round() as u32);
    if [canvas.width(), canvas.height()] != size {
        canvas.set_width(size[0]);
        canvas.set_height(size[1]);
    }
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.reset_transform().ok()?;
    context.clear_rect(0.0, 0.0, size[0].into(), size[1].into());
    context.scale(ratio / OVERSAMPLING, ratio / OVERSAMPLING).ok()?;
    context.set_line_join("round");
    let set_dashes = |pattern: &[i32]| {
        let _ =
            context.set_line_dash(&pattern.iter().map(|it| JsValue::from(*it)).collect::<Array>());
    };
    drawing.render(CanvasBackend::with_canvas_object(canvas)?, theme, &set_dashes).ok()
}
