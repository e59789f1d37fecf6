//! A drawing on a canvas, sharp at any pixel density, with values read out by pointer or keys.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ResizeObserver};

use crate::plot::{Drawing, OVERSAMPLING, Point, Theme};
use crate::ui::{browser::callback, state::App};

type Draw = Arc<dyn Fn(Point) -> Option<Drawing> + Send + Sync>;

/// The style sheet sizes the figure by its `class`. When `draw` gives nothing, the last drawing stays.
pub fn figure(
    app: App,
    class: &'static str,
    draw: impl Fn(Point) -> Option<Drawing> + Send + Sync + 'static,
) -> AnyView {
    erased(app, class, Arc::new(draw))
}

fn erased(app: App, class: &'static str, draw: Draw) -> AnyView {
    let canvas = NodeRef::<html::Canvas>::new();
    let size = size_of(canvas);
    let drawing = Memo::new(move |last: Option<&Drawing>| {
        let drawing = Some(size.get()).filter(|(width, _)| *width > 0.0).and_then(&*draw);
        drawing.or_else(|| last.cloned()).unwrap_or_default()
    });
    Effect::new(move |_| drawing.with(|drawing| paint(canvas.get()?, drawing, app.theme.get())));

    let chosen = RwSignal::new(None::<usize>);
    let count = move || drawing.with(|drawing| drawing.readouts.len());
    let readout = move || drawing.with(|drawing| drawing.readouts.get(chosen.get()?).cloned());
    let point = move |event: ev::PointerEvent| {
        let distances = |drawing: &Drawing| {
            let distances =
                drawing.readouts.iter().map(|it| (it.x - f64::from(event.offset_x())).abs());
            distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        };
        chosen.set(drawing.with_untracked(distances));
    };
    let step = move |event: ev::KeyboardEvent| {
        let (at, last) = (chosen.get_untracked().unwrap_or(0), untrack(count).saturating_sub(1));
        chosen.set(match event.key().as_str() {
            "ArrowLeft" => Some(at.saturating_sub(1)),
            "ArrowRight" => Some(last.min(at + 1)),
            "Home" => Some(0),
            "End" => Some(last),
            "Escape" => None,
            _ => return,
        });
        event.prevent_default();
    };
    view! {
        <div class=format!("figure {class}")>
            <canvas
                node_ref=canvas
                role="img"
                aria-label=move || drawing.with(|drawing| drawing.summary.clone())
                tabindex=move || (count() > 0).then_some("0")
                on:pointermove=point
                on:pointerdown=point
                on:pointerleave=move |event| if event.pointer_type() != "touch" { chosen.set(None) }
                on:focus=move |_| chosen.update(|it| *it = it.or(Some(untrack(count) / 2)))
                on:blur=move |_| _ = chosen.try_set(None)
                on:keydown=step
            />
            {move || readout().map(|it| view! { <div class="hairline" style:left=format!("{}px", it.x) /> })}
            <p class="readout" aria-live="polite">{move || readout().map(|it| view! { <span>{it.text}</span> })}</p>
        </div>
    }
    .into_any()
}

/// The canvas's size in CSS pixels.
fn size_of(canvas: NodeRef<html::Canvas>) -> RwSignal<Point> {
    let size = RwSignal::new((0.0, 0.0));
    Effect::new(move |_| {
        let canvas = canvas.get()?;
        let measured = canvas.clone();
        let measure = callback(move |_: JsValue| {
            size.try_set((measured.client_width().into(), measured.client_height().into()));
        });
        let observer = ResizeObserver::new(&measure).ok()?;
        observer.observe(&canvas);
        let observer = StoredValue::new_local(observer);
        on_cleanup(move || observer.with_value(ResizeObserver::disconnect));
        Some(())
    });
    size
}

fn paint(canvas: HtmlCanvasElement, drawing: &Drawing, theme: Theme) -> Option<()> {
    let ratio = window().device_pixel_ratio();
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
    drawing.render(CanvasBackend::with_canvas_object(canvas)?, theme).ok()
}
