//! The rows of a grid that are in view.

use leptos::{ev, prelude::*};

use super::{Grid, ROW_HEIGHT};
use crate::report::percent;
use crate::scenario::edit::Cell;
use crate::ui::{
    controls::{each, structure::MOST_PARTS},
    state::memo,
};

/// More than the style sheet lets show, so that scrolling has rows in hand.
const WINDOW: usize = 24;
const ABOVE: usize = 6;

pub fn offset(rows: usize) -> String {
    format!("{}px", rows * ROW_HEIGHT as usize)
}

pub fn table(
    grid: Grid,
    label: Signal<String>,
    first_visible: RwSignal<usize>,
    shares: Memo<Option<Vec<f64>>>,
) -> AnyView {
    let count = memo(move || grid.rows.get().min(WINDOW));
    let first = memo(move || {
        first_visible.get().saturating_sub(ABOVE).min(grid.rows.get().saturating_sub(WINDOW))
    });
    let headers = move || {
        let share = shares.with(Option::is_some).then(|| "share".into());
        let titles = grid.columns.get().into_iter().take(MOST_PARTS).chain(share);
        titles.map(|title| view! { <span role="columnheader">{title}</span> }).collect_view()
    };
    view! {
        <div role="table" aria-label=label aria-rowcount=move || grid.rows.get() + 1>
            <div class="line head" role="row" aria-rowindex="1">
                <span role="columnheader"><span class="unseen">"row"</span></span>
                {headers}
            </div>
            <div role="rowgroup" style:height=move || offset(grid.rows.get()) style:padding-top=move || offset(first.get())>
                {each(count, move |k| line(grid, memo(move || first.get() + k), shares))}
            </div>
        </div>
    }
    .into_any()
}

fn line(grid: Grid, row: Memo<usize>, shares: Memo<Option<Vec<f64>>>) -> AnyView {
    let label = grid.app.watch(move |draft| grid.sheet.row_label(draft, row.get()));
    let continues = grid.app.watch(move |draft| grid.sheet.continues(draft, row.get()));
    let share = move || shares.with(|shares| shares.as_ref()?.get(row.get()).copied().map(percent));
    let width = memo(move || grid.columns.with(Vec::len));
    view! {
        <div class="line" class:continued=continues role="row" aria-rowindex=move || row.get() + 2>
            <span role="rowheader"><span class:unseen=continues>{label}</span></span>
            {each(width, move |column| cell(grid, move || (row.get(), column)))}
            {move || share().map(|share| view! { <span role="cell" class="share">{share}</span> })}
        </div>
    }
    .into_any()
}

fn cell(grid: Grid, cell: impl Fn() -> Cell + Copy + Send + Sync + 'static) -> AnyView {
    let Grid { app, sheet, .. } = grid;
    let place = app.watch(move |draft| sheet.place(draft, cell()));
    let selected = move || {
        let ([first, last], (row, column)) = (grid.selection(), cell());
        (first.0..=last.0).contains(&row) && (first.1..=last.1).contains(&column)
    };
    let press = move |event: ev::MouseEvent| {
        // The press would otherwise take the focus back from the text box.
        event.prevent_default();
        untrack(|| grid.go(cell(), event.shift_key()));
    };
    view! {
        <span
            role="cell"
            class:selected=selected
            class:invalid=move || place.with(|it| it.as_ref().is_some_and(|it| app.results.faults.any_within(it)))
            on:mousedown=press
            on:mouseenter=move |event| if event.buttons() == 1 { untrack(|| grid.drag_to(cell())) }
        >
            {app.watch(move |draft| sheet.read(draft, cell()))}
        </span>
    }
    .into_any()
}
