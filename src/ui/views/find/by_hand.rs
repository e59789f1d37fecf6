//! A design's points as handles on the responses that the prior implies.

use leptos::{ev, prelude::*};

use crate::plot::{FactorScale, Handled, Handles};
use crate::report;
use crate::scenario::edit::{Sheet, Track};
use crate::ui::controls::{each, figure, new_gesture, switch};
use crate::ui::state::{App, memo};
use crate::ui::views::sections::picker;

/// How near, in pixels, a press must be to take hold of a point.
const REACH: f64 = 28.0;

/// More points than this are a job for the table.
const MOST_POINTS: usize = 200;

pub fn by_hand(app: App) -> AnyView {
    let obstacle = app.watch(|draft| match (draft.factors().len(), draft.designs.len()) {
        (1 | 2, 1..) => None,
        (1 | 2, _) => Some("Add a design to the comparison, and its points can be dragged here."),
        _ => Some("Points can be dragged for a model with one or two factors."),
    });
    switch(obstacle, move |obstacle| {
        obstacle.map_or_else(|| board(app), |words| view! { <p>{words}</p> }.into_any())
    })
}

fn board(app: App) -> AnyView {
    let (wanted, point) = (RwSignal::new(0), RwSignal::new(0));
    let names =
        app.watch(|draft| draft.designs.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
    let design = memo(move || wanted.get().min(names.with(Vec::len).saturating_sub(1)));
    let points = app.watch(move |draft| {
        draft.designs.get(design.get())?.shares().filter(|it| {
            it.len() <= MOST_POINTS
                && it.iter().all(|(point, _)| point.len() == draft.factors().len())
        })
    });
    let scales = Memo::new(move |held: Option<&Vec<FactorScale>>| match held {
        Some(held) if app.dragging.get() => held.clone(),
        _ => {
            let (draft, points, _) =
                (app.draft.get(), points.get().unwrap_or_default(), app.dragging.get());
            draft
                .factors()
                .iter()
                .enumerate()
                .map(|(j, factor)| FactorScale::new(factor, points.iter().map(|(it, _)| it[j])))
                .collect()
        }
    });
    let handles = StoredValue::new(Handles::default());
    let plot = figure(
        app,
        "exploration handles",
        String::from("The responses that the prior implies").into(),
        move |size| {
            let (found, points, scales) =
                (app.searching.responses.get()?, points.get().unwrap_or_default(), scales.get());
            let (drawing, drawn) = Handled {
                responses: &found.1,
                scales: &scales,
                design: design.get(),
                points: &points,
            }
            .draw(size);
            handles.set_value(drawn);
            Some(drawing)
        },
    );

    let (gesture, is_held) = (new_gesture(), StoredValue::new(false));
    let pixel = |event: &ev::PointerEvent| [event.offset_x(), event.offset_y()].map(f64::from);
    let press = move |event: ev::PointerEvent| {
        let ([x, y], Handles { places, axes }) = (pixel(&event), handles.get_value());
        // With one factor, anywhere on a point's upright will do.
        let distances = places
            .iter()
            .map(|at| (at.0 - x).hypot((at.1 - y) * if axes.len() == 1 { 0.05 } else { 1.0 }));
        let nearest = distances
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|(_, distance)| *distance < REACH);
        is_held.set_value(nearest.is_some() && event.button() == 0);
        if let Some((index, _)) = nearest.filter(|_| is_held.get_value()) {
            let _ =
                event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            point.set(index);
            app.dragging.set(true);
        }
    };
    let drag = move |event: ev::PointerEvent| {
        is_held.update_value(|held| *held &= app.dragging.get_untracked());
        if is_held.get_value() {
            let (scales, axes) = (scales.get_untracked(), handles.get_value().axes);
            let settings: Vec<f64> = scales
                .iter()
                .zip(&axes)
                .zip(pixel(&event))
                .map(|((scale, axis), at)| scale.setting(axis, at))
                .collect();
            let (design, point) = (design.get_untracked(), point.get_untracked());
            app.amend(gesture, &|draft| {
                settings
                    .iter()
                    .enumerate()
                    .for_each(|(j, value)| _ = draft.move_point(design, (point, j), *value))
            });
        }
    };

    let numbers = memo(move || {
        (1..=points.with(|it| it.as_ref().map_or(0, Vec::len)))
            .map(|k| k.to_string())
            .collect::<Vec<_>>()
    });
    let chosen = memo(move || point.get().min(numbers.with(Vec::len).saturating_sub(1)));
    let standing = move || {
        app.results.scores.get().map(|it| report::verdict(&it.scenario, &it.comparison).remove(0))
    };
    view! {
        <p role="status">{standing}</p>
        <div class="pickers">
            {picker("Design", names, design.into(), move |k| wanted.set(k))}
            {picker("Point", numbers, chosen.into(), move |k| point.set(k))}
            {each(memo(move || scales.with(Vec::len)), move |j| nudger(app, design, chosen, j))}
        </div>
        <div on:pointerdown=press on:pointermove=drag>{plot}</div>
    }
    .into_any()
}

/// The keyboard's way to move the chosen point along one factor.
fn nudger(app: App, design: Memo<usize>, point: Memo<usize>, j: usize) -> AnyView {
    let factor = app.watch(move |draft| draft.factors().get(j).cloned());
    let track = memo(move || {
        factor
            .get()
            .and_then(|it| Some(Track::linear(it.min.number().ok()?, it.max.number().ok()?)))
            .unwrap_or(Track::linear(0.0, 1.0))
    });
    let (text, gesture) = (
        app.watch(move |draft| Sheet::Points(design.get()).read(draft, (point.get(), j))),
        new_gesture(),
    );
    let slide = move |event: ev::Event| {
        let Ok(value) = event_target_value(&event).parse() else { return };
        let (design, point) = (design.get_untracked(), point.get_untracked());
        app.amend(gesture, &|draft| _ = draft.move_point(design, (point, j), value));
    };
    view! {
        <label class="row hint">
            {move || factor.get().map(|it| it.name)}
            <input
                type="range"
                min=move || track.get().low
                max=move || track.get().high
                step=move || track.get().step()
                prop:value=text
                on:input=slide
                on:blur=move |_| app.finish(gesture)
                on:pointerup=move |_| app.finish(gesture)
            />
            <span aria-hidden="true">{text}</span>
        </label>
    }
    .into_any()
}
