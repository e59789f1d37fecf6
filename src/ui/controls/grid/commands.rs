//! What keys, the pointer and the clipboard do to a grid.

use leptos::{ev, prelude::*};

use super::{Grid, ROW_HEIGHT};
use crate::scenario::edit::{Cell, Rows};

/// Rows that Page Up and Page Down move by.
const PAGE: usize = 9;

impl Grid {
    /// Moves the cursor, or with `extend` the far corner of the selection.
    pub fn go(self, cell: Cell, extend: bool) {
        self.select([if extend { self.cursor() } else { cell }, cell]);
    }

    pub fn drag_to(self, cell: Cell) {
        if self.input.get().is_some_and(|input| input.matches(":focus").unwrap_or(false)) {
            self.go(cell, true);
        }
    }

    /// The cell's text is selected too, so that typing replaces it.
    fn select(self, corners: [Cell; 2]) {
        self.app.finish(self.gesture);
        self.corners.set(corners);
        self.refusal.set(String::new());
        let (Some(input), Some(scroller)) = (self.input.get(), self.scroller.get()) else { return };
        input.set_value(&self.sheet.read(&self.app.draft.get(), self.cursor()));
        let (row, column) = self.corners()[1];
        // Once the box has moved, and any new rows exist.
        queue_microtask(move || {
            // Only a box that takes the focus afresh is scrolled into the window.
            if corners[0] == corners[1] {
                let _ = input.blur();
            }
            let _ = input.focus();
            input.select();
            let top = row as i32 * ROW_HEIGHT;
            let lowest = top + 2 * ROW_HEIGHT - scroller.client_height();
            scroller.set_scroll_top(scroller.scroll_top().max(lowest).min(top));
            let right = input.offset_left() + input.offset_width() - scroller.client_width();
            let left = if column == 0 { 0 } else { input.offset_left() };
            scroller.set_scroll_left(scroller.scroll_left().max(right).min(left));
        });
    }

    /// Whether the text box's selection reaches the start of its text, and the end.
    fn reaches(self) -> [bool; 2] {
        let Some(input) = self.input.get() else { return [true; 2] };
        let length = input.value().encode_utf16().count() as u32;
        [input.selection_start() == Ok(Some(0)), input.selection_end() == Ok(Some(length))]
    }

    pub fn press(self, event: &ev::KeyboardEvent) {
        let (key, shift) = (event.key(), event.shift_key());
        let (command, last) = (event.ctrl_key() || event.meta_key(), self.last());
        let extend = shift && !matches!(key.as_str(), "Tab" | "Enter");
        let (row, column) = self.corners()[usize::from(extend)];
        let (stride, [at_start, at_end]) = (if command { usize::MAX } else { 1 }, self.reaches());
        let [first_selected, last_selected] = self.selection();
        let leaving = self.leaving.get_value();
        self.leaving.set_value(key == "Escape" || leaving && key == "Shift");
        let go = |cell| self.go(cell, extend);
        match key.as_str() {
            _ if event.is_composing() || event.alt_key() => return,
            "Enter" if command => self.add_row(row + 1),
            "Delete" | "Backspace" if command => self.delete_rows(),
            "Delete" | "Backspace" if first_selected != last_selected => self.clear(),
            "a" if command => self.select([(0, 0), last]),
            "ArrowUp" => go((row.saturating_sub(stride), column)),
            "ArrowDown" => go((row.saturating_add(stride), column)),
            "ArrowLeft" if at_start => go((row, column.saturating_sub(stride))),
            "ArrowRight" if at_end => go((row, column.saturating_add(stride))),
            "Enter" => go((if shift { row.saturating_sub(1) } else { row + 1 }, column)),
            "PageUp" => go((row.saturating_sub(PAGE), column)),
            "PageDown" => go((row + PAGE, column)),
            "Home" if command => go((0, 0)),
            "End" if command => go(last),
            "Tab" if leaving || (row, column) == if shift { (0, 0) } else { last } => return,
            "Tab" if shift => go(if column > 0 { (row, column - 1) } else { (row - 1, last.1) }),
            "Tab" => go(if column < last.1 { (row, column + 1) } else { (row + 1, 0) }),
            "F2" => {
                self.input.get().iter().for_each(|it| _ = it.set_selection_start(Some(u32::MAX)))
            }
            "Escape" => {
                if self.app.is_during(self.gesture) {
                    self.app.amend(self.gesture, &|_| {});
                }
                go((row, column));
            }
            _ => return,
        }
        event.prevent_default();
    }

    pub fn add_row(self, at: usize) {
        let Some(limit) = self.sheet.row_limit() else { return };
        if let Err(refusal) = limit.admit(self.rows.get() + 1) {
            return self.refusal.set(format!("Another row would be {refusal}."));
        }
        self.app.edit(|draft| self.sheet.change_rows(draft, &Rows::Insert { at, count: 1 }));
        self.go((at, 0), false);
    }

    pub fn delete_rows(self) {
        let [first, last] = self.selection();
        self.app.edit(|draft| self.sheet.change_rows(draft, &Rows::Remove(first.0..last.0 + 1)));
        self.go(first, false);
    }

    fn clear(self) {
        self.app.edit(|draft| self.sheet.fill(draft, self.selection(), ""));
    }

    /// Within one cell the browser's own copying serves.
    pub fn copy(self, event: &ev::ClipboardEvent, cut: bool) -> Option<()> {
        let selection = Some(self.selection()).filter(|[first, last]| first != last)?;
        let text = self.sheet.copy(&self.app.draft.get(), selection);
        event.clipboard_data()?.set_data("text/plain", &text).ok()?;
        event.prevent_default();
        cut.then(|| self.clear())
    }

    /// A block lands at the selection's first cell, and a single value fills the selection.
    pub fn paste(self, event: &ev::ClipboardEvent) -> Option<()> {
        let text = event.clipboard_data()?.get_data("text/plain").ok()?;
        let [first, last] = self.selection();
        let is_block = text.trim_end_matches(['\r', '\n']).contains(['\t', '\r', '\n']);
        (is_block || first != last).then(|| event.prevent_default())?;
        let mut end = Ok(last);
        self.app.edit(|draft| match is_block {
            true => end = self.sheet.paste(draft, first, &text),
            false => self.sheet.fill(draft, [first, last], text.trim()),
        });
        match end {
            Ok(end) => self.select([first, end]),
            Err(refusal) => self.refusal.set(format!("Nothing was pasted: {refusal}.")),
        }
        Some(())
    }
}
