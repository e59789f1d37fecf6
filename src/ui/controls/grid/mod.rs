//! A table that acts like a spreadsheet.
//!
//! Only the rows in view exist, as plain text. One text box moves over them, so the focus survives
//! any scrolling or edit.

mod commands;
mod rows;

use leptos::{html, prelude::*};

use super::button;
use crate::scenario::edit::{Cell, Gesture, Sheet};
use crate::ui::state::{App, memo};

/// In pixels, as in the style sheet.
const ROW_HEIGHT: i32 = 30;

#[derive(Clone, Copy)]
struct Grid {
    app: App,
    sheet: Sheet,
    gesture: Gesture,
    columns: Memo<Vec<String>>,
    rows: Memo<usize>,
    /// The cell being edited, then the far corner of the selection. Rows may since have gone.
    corners: RwSignal<[Cell; 2]>,
    /// Why a paste was refused.
    refusal: RwSignal<String>,
    /// After Escape, Tab leaves the table.
    leaving: StoredValue<bool>,
    input: NodeRef<html::Input>,
    scroller: NodeRef<html::Div>,
}

impl Grid {
    fn last(self) -> Cell {
        (self.rows.get().saturating_sub(1), self.columns.with(Vec::len).saturating_sub(1))
    }

    fn corners(self) -> [Cell; 2] {
        let last = self.last();
        self.corners.get().map(|(row, column)| (row.min(last.0), column.min(last.1)))
    }

    fn cursor(self) -> Cell {
        self.corners()[0]
    }

    /// Its first and last cells.
    fn selection(self) -> [Cell; 2] {
        let [a, b] = self.corners();
        [(a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1))]
    }
}

/// `extras` go beside the buttons for rows.
pub fn grid(app: App, sheet: Sheet, label: Signal<String>, extras: Option<AnyView>) -> AnyView {
    let grid = Grid {
        app,
        sheet,
        gesture: super::new_gesture(),
        columns: app.watch(move |draft| sheet.columns(draft)),
        rows: app.watch(move |draft| sheet.rows(draft)),
        corners: RwSignal::default(),
        refusal: RwSignal::default(),
        leaving: StoredValue::new(false),
        input: NodeRef::new(),
        scroller: NodeRef::new(),
    };
    let first_visible = RwSignal::new(0);
    let scroll = move |_| {
        let top = grid.scroller.get_untracked().map_or(0, |scroller| scroller.scroll_top());
        first_visible.set((top / ROW_HEIGHT) as usize);
    };
    let shares = app.watch(move |draft| sheet.shares(draft));
    let buttons = sheet.row_limit().map(|_| {
        [
            button("Add row", move || untrack(|| grid.add_row(grid.rows.get()))),
            button("Delete row", move || untrack(|| grid.delete_rows())),
        ]
    });
    view! {
        <div
            class="grid"
            class:headless=!matches!(sheet, Sheet::Points(_) | Sheet::Prior(_))
            class:by-point=matches!(sheet, Sheet::Matrices(_) | Sheet::Utilities(_))
            class:with-shares=move || shares.with(Option::is_some)
            style=("--columns", move || grid.columns.with(|it| it.len().max(1).to_string()))
            node_ref=grid.scroller
            on:scroll=scroll
        >
            <div class="sheet">{rows::table(grid, label, first_visible, shares)} {editor(grid, label)}</div>
        </div>
        <span class="fault" role="alert" hidden=move || grid.refusal.with(String::is_empty)>{grid.refusal}</span>
        <div class="row tools">{buttons} {extras}</div>
    }
    .into_any()
}

fn editor(grid: Grid, label: Signal<String>) -> AnyView {
    let Grid { app, sheet, gesture, .. } = grid;
    let cursor = memo(move || grid.cursor());
    let text = app.watch(move |draft| sheet.read(draft, cursor.get()));
    Effect::new(move || {
        if let Some(input) =
            grid.input.get().filter(|it| !app.is_during(gesture) && it.value() != text.get())
        {
            input.set_value(&text.get());
        }
    });
    let name = move || {
        let (row, column) = cursor.get();
        let title = grid.columns.with(|columns| columns.get(column).cloned()).unwrap_or_default();
        format!("{}: row {}, {title}", label.get(), row + 1)
    };
    view! {
        <div class="line editor" style:top=move || rows::offset(cursor.get().0) hidden=move || grid.rows.get() == 0>
            <input
                node_ref=grid.input
                aria-label=name
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                style:grid-column=move || (cursor.get().1 + 2).to_string()
                on:input=move |event| {
                    let (cell, text) = (cursor.get_untracked(), event_target_value(&event));
                    app.amend(gesture, &|draft| sheet.write(draft, cell, &text));
                }
                on:blur=move |_| app.finish(gesture)
                on:keydown=move |event| untrack(|| grid.press(&event))
                on:copy=move |event| _ = untrack(|| grid.copy(&event, false))
                on:cut=move |event| _ = untrack(|| grid.copy(&event, true))
                on:paste=move |event| _ = untrack(|| grid.paste(&event))
            />
        </div>
    }
    .into_any()
}
