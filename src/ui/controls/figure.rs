//! A drawing on a canvas, sharp at any pixel density, with values read out by pointer or keys.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::ResizeObserver;

use crate::plot::{self, Drawing, Point};
use crate::scenario::edit::Slot;
use crate::ui::browser::{Format, callback, paint, save_figure};
use crate::ui::state::App;

type Draw = Arc<dyn Fn(Point) -> Option<Drawing> + Send + Sync>;

/// The style sheet sizes the figure by its `class`, and `title` heads it when it is saved.
/// When `draw` gives nothing, the last drawing stays.
pub fn figure(
    app: App,
    class: &'static str,
    title: Signal<String>,
    draw: impl Fn(Point) -> Option<Drawing> + Send + Sync + 'static,
) -> AnyView {
    erased(app, class, title, Arc::new(draw))
}

fn erased(app: App, class: &'static str, title: Signal<String>, draw: Draw) -> AnyView {
    let canvas = NodeRef::<html::Canvas>::new();
    let size = size_of(canvas);
    let saver = |format: Format| {
        let draw = draw.clone();
        let save = move |_| {
            let (scenario, title) =
                (Slot::Title.read(&app.draft.get_untracked()), title.get_untracked());
            if let Some(poster) = untrack(|| plot::poster([&title, &scenario], &*draw)) {
                save_figure(app, &format!("{title} {scenario}"), &poster, format);
            }
            // A figure may remember its last layout, which must be the one on screen.
            size.notify();
        };
        let label = move || format!("Save as {}: {}", format.name(), title.get());
        view! { <button class="plain" aria-label=label title=label on:click=save>{format.name()}</button> }
    };
    let savers = [Format::Svg, Format::Png].map(saver);
    let drawing = Memo::new(move |last: Option<&Drawing>| {
        let drawing = Some(size.get()).filter(|(width, _)| *width > 0.0).and_then(&*draw);
        drawing.or_else(|| last.cloned()).unwrap_or_default()
    });
    // A presentation magnifies the page. Measuring that at every paint would force a layout.
    let zoom = Memo::new(move |_| {
        let width = canvas.get().map_or(0.0, |canvas| canvas.get_bounding_client_rect().width());
        ((20.0 * width / size.get().0.max(1.0)).round() / 20.0).clamp(1.0, 4.0)
    });
    Effect::new(move |_| {
        let (canvas, ratio) = (canvas.get()?, window().device_pixel_ratio() * zoom.get());
        drawing.with(|drawing| paint(canvas, drawing, app.theme.get(), ratio))
    });
    let chosen = RwSignal::new(None::<usize>);

    Effect::new(move |_| {
        // An edit ends the reading, unless it goes on here.
        if chosen.get().is_some() && !app.reading.get() {
            app.reading.set(true);
        }
    });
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
    // Whatever holds the figure may take presses and arrows for its own.
    let keep_arrows = |event: ev::KeyboardEvent| {
        if event.key().starts_with("Arrow") {
            event.stop_propagation();
        }
    };
    view! {
        <div class=format!("figure {class}")>
            <canvas
                node_ref=canvas
                role="img"
                aria-label=move || drawing.with(|it| if it.summary.is_empty() { title.get() } else { it.summary.clone() })
                tabindex=move || if count() == 0 { "-1" } else { "0" }
                on:pointermove=point
                on:pointerdown=point
                on:pointerleave=move |event| if event.pointer_type() != "touch" { chosen.set(None) }
                on:focus=move |_| chosen.update(|it| *it = it.or(Some(untrack(count) / 2)))
                on:blur=move |_| _ = chosen.try_set(None)
                on:keydown=step
            />
            {move || readout().map(|it| view! { <div class="hairline" style:left=format!("{}px", it.x) /> })}
            <p class="readout" aria-live="polite">{move || readout().map(|it| view! { <span>{it.text}</span> })}</p>
            <div class="savers" on:pointerdown=|event| event.stop_propagation() on:keydown=keep_arrows>
                {super::data::data(title, drawing)}
                {savers}
            </div>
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
