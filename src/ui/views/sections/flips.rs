//! Both averages against one slider, or a map of the winner over two.

use leptos::{ev, prelude::*};

use super::picker;
use crate::analysis::explore::Flip;
use crate::plot::{self, Axis, WinnerMap};
use crate::report;
use crate::scenario::edit::Slot;
use crate::ui::controls::{button, figure, go_to, new_gesture, sweep_of, switch};
use crate::ui::state::{App, memo};

/// Presses of an arrow key that cross the map.
const KEY_STEPS: f64 = 40.0;

pub fn flips(app: App) -> AnyView {
    let (exploring, sliders) =
        (&app.exploring, app.watch(move |draft| app.tracks.get().sliders(draft)));
    let has_rivals = app.watch(|draft| draft.designs.len() > 1);
    let chosen = memo(move || {
        let along = exploring.along.get();
        let [first, second] = [0, 1]
            .map(|k| sliders.get().into_iter().find(|slot| Some(&slot.key()) == along.get(k)));
        // Until one is chosen, the first slider on show along which the winner flips.
        let flips = |slot: &Slot| {
            exploring
                .sweeps
                .with(|it| it.get(&slot.key()).is_some_and(|it| !it.1.flips().is_empty()))
        };
        let staged = || sliders.get().into_iter().filter(|slot| app.teaching.stages(&slot.key()));
        let first = first
            .or_else(|| staged().find(flips))
            .or(staged().next())
            .or(sliders.get().first().copied())?;
        has_rivals.get().then_some((first, second.filter(|second| *second != first)))
    });
    let titles = app.watch(move |draft| {
        app.tracks.get().sliders(draft).iter().map(|slot| slot.title(draft)).collect::<Vec<_>>()
    });
    let index = move |slot: Option<Slot>| sliders.get().iter().position(|it| Some(*it) == slot);
    let choose = move |first: Option<Slot>, second: Option<Slot>| {
        exploring.along.set(first.into_iter().chain(second).map(Slot::key).collect())
    };
    let nth = move |k: usize| sliders.get_untracked().get(k).copied();
    let first = picker(
        "Move",
        titles,
        Signal::derive(move || index(chosen.get().map(|it| it.0)).unwrap_or(0)),
        move |k| {
            choose(nth(k), chosen.get_untracked().and_then(|it| it.1));
        },
    );
    let second = picker(
        "together with",
        memo(move || [vec!["nothing else".into()], titles.get()].concat()),
        Signal::derive(move || index(chosen.get().and_then(|it| it.1)).map_or(0, |k| k + 1)),
        move |k| choose(chosen.get_untracked().map(|it| it.0), k.checked_sub(1).and_then(nth)),
    );
    let content = switch(chosen, move |chosen| match chosen {
        Some((slot, None)) => along_one(app, slot),
        Some((x, Some(y))) => over_two(app, [x, y]),
        None => view! { <p>"A flip needs two designs, and a prior with a slider."</p> }.into_any(),
    });
    view! { <div class="pickers" hidden=move || chosen.get().is_none()>{first} {second}</div> {content} }.into_any()
}

fn along_one(app: App, slot: Slot) -> AnyView {
    let sweep = sweep_of(app, slot);
    let words = move || {
        sweep
            .get()
            .map_or("Trying the slider’s whole range…".into(), |it| report::flips(&it.0, &it.1))
    };
    let jump = move |flip: Flip| {
        button(format!("Go to {}", report::setting(flip.at)), move || go_to(app, slot, flip.at))
    };
    let flips = memo(move || sweep.get().map(|it| it.1.flips()).unwrap_or_default());
    let plot = figure(app, "exploration", "Where the winner flips".into(), move |size| {
        let found = sweep.get()?;
        Some(plot::sweep(size, &found.0, &found.1, slot.number(&app.draft.get())))
    });
    view! { <p>{words} " " {move || flips.get().into_iter().map(jump).collect_view()}</p> {plot} }
        .into_any()
}

fn over_two(app: App, slots: [Slot; 2]) -> AnyView {
    let map =
        memo(move || app.exploring.map.get().filter(|it| it.1.sliders == slots.map(Slot::key)));
    let words = move || {
        map.get()
            .map_or("Trying every pair of settings…".into(), |it| report::regions(&it.0, &it.1))
    };
    let (axes, gesture) = (StoredValue::new(None::<[Axis; 2]>), new_gesture());
    let plot =
        figure(app, "exploration map", "Which design wins under which prior".into(), move |size| {
            let (found, [x, y]) = (map.get()?, slots.map(|slot| slot.number(&app.draft.get())));
            let (drawing, drawn_axes) =
                WinnerMap { scenario: &found.0, map: &found.1 }.draw(size, x.zip(y));
            axes.set_value(Some(drawn_axes));
            Some(drawing)
        });
    let go = move |pixel: [f64; 2]| {
        let Some([across, up]) = axes.get_value() else { return };
        let (values, tracks) =
            ([across.value(pixel[0]), up.value(pixel[1])], app.tracks.get_untracked());
        app.amend(gesture, &|draft| tracks.slide_pair(draft, slots, values));
    };
    let set =
        move |event: &ev::PointerEvent| go([event.offset_x(), event.offset_y()].map(f64::from));
    let step = move |event: ev::KeyboardEvent| {
        let steps = match event.key().as_str() {
            "ArrowLeft" => [-1.0, 0.0],
            "ArrowRight" => [1.0, 0.0],
            "ArrowDown" => [0.0, -1.0],
            "ArrowUp" => [0.0, 1.0],
            _ => return,
        };
        event.prevent_default();
        let (Some(axes), draft) = (axes.get_value(), app.draft.get_untracked()) else { return };
        let pixel = |k: usize| {
            let [from, to] = axes[k].pixels;
            Some(axes[k].at(slots[k].number(&draft)?) + steps[k] * (to - from) / KEY_STEPS)
        };
        if let (Some(x), Some(y)) = (pixel(0), pixel(1)) {
            app.dragging.set(true);
            go([x, y]);
        }
    };
    let release = move || {
        if app.dragging.get_untracked() && untrack(|| app.is_during(gesture)) {
            app.release();
        }
    };
    let press = move |event: ev::PointerEvent| {
        if event.button() == 0
            && event_target::<web_sys::Element>(&event)
                .set_pointer_capture(event.pointer_id())
                .is_ok()
        {
            app.dragging.set(true);
            set(&event);
        }
    };
    let drag = move |event: ev::PointerEvent| {
        if event.buttons() == 1 && app.dragging.get_untracked() {
            set(&event);
        }
    };
    view! {
        <p>{words} " " <span class="hint">"Click, drag or use the arrow keys on the map to set the prior."</span></p>
        <div
            class="steered"
            role="application"
            aria-label="Map: the arrow keys set the prior"
            tabindex="0"
            on:pointerdown=press
            on:pointermove=drag
            on:keydown=step
            on:keyup=move |_| release()
            on:blur=move |_| release()
        >
            {plot}
        </div>
    }
    .into_any()
}
