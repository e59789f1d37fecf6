//! An xlsx workbook to a grid.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxError};

use super::{
    grid::{Grid, Kind},
    left_out, listed,
    names::Names,
    notation::shifted,
    quoted,
};
use crate::scenario::Entry;

/// Enough for 100,000 rows of 20 numbers.
const UNPACKED: u64 = 100_000_000;
const SHEETS: usize = 100;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The visible sheet whose header fits best.
pub fn read(bytes: &[u8], names: &Names, notes: &mut Vec<String>) -> Result<Grid, String> {
    if !unpacks_within_limit(bytes).map_err(damaged)? {
        return Err("the workbook is past the limit of 100 MB when unpacked".into());
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets: Vec<String> = (workbook.sheets_metadata().iter())
        .filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible)
        .map(|it| it.name.clone())
        .collect();
    match sheets.len() {
        0 => return Err(damaged("it has no sheets")),
        1..=SHEETS => {}
        _ => return Err("the workbook is past the limit of 100 sheets".into()),
    }
    let (mut best, mut filled) = (Grid::default(), Vec::new());
    for name in &sheets {
        let grid =
            sheet(&mut workbook, name).map_err(|it| format!("sheet {}: {it}", quoted(name)))?;
        if !grid.rows.is_empty() {
            let has_numbers = grid.rows.iter().flat_map(|row| &row.cells).any(|it| it.is_number());
            let merit = (has_numbers, names.header(&grid.rows).map_or(0, |(_, score)| score));
            if filled.iter().all(|(_, other)| merit > *other) {
                best = grid;
            }
            filled.push((quoted(name), merit));
        }
    }
    let top = filled.iter().map(|(_, merit)| *merit).max();
    let (chosen, others): (Vec<_>, Vec<_>) = filled.into_iter().partition(|it| Some(it.1) == top);
    let chosen: Vec<String> = chosen.into_iter().map(|(name, _)| name).collect();
    if chosen.len() > 1 {
        return Err(format!(
            "sheets {} could each be the table; save or paste the one that you mean",
            listed(chosen)
        ));
    }
    let others = others.into_iter().map(|(name, _)| name).collect();
    notes.extend(left_out("sheet", others, &format!(", and read {}", listed(chosen))));
    Ok(best)
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("this cannot be read as an .xlsx workbook ({error}); save it as .xlsx or CSV")
}

/// The sizes that an archive declares may be false, so its parts are unpacked and counted.
fn unpacks_within_limit(bytes: &[u8]) -> io::Result<bool> {
    let (mut archive, mut left) = (zip::ZipArchive::new(Cursor::new(bytes))?, UNPACKED);
    for i in 0..archive.len() {
        let part = archive.by_index(i)?;
        if part.size() > left {
            return Ok(false);
        }
        match left.checked_sub(io::copy(&mut part.take(left + 1), &mut io::sink())?) {
            Some(rest) => left = rest,
            None => return Ok(false),
        }
    }
    Ok(true)
}

fn sheet(workbook: &mut Workbook, name: &str) -> Result<Grid, String> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let percent: Vec<bool> = reader.styles().iter().map(shows_percent).collect();
    let (mut grid, mut last, mut empty) = (Grid::default(), None, Vec::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let (row, column) = cell.get_position();
        if last.replace((row, column)) >= Some((row, column)) {
            return Err(damaged("its cells are out of order"));
        }
        let number = |value: f64| match percent.get(style) {
            Some(true) => (format!("{}%", Entry::from(shifted(value, 2))), Kind::Number),
            _ => (Entry::from(value).to_string(), Kind::Number),
        };
        let (text, kind) = match cell.get_value() {
            DataRef::Int(value) => number(*value as f64),
            DataRef::Float(value) => number(*value),
            DataRef::String(text) => (text.clone(), Kind::Text),
            DataRef::SharedString(text) => (text.to_string(), Kind::Text),
            DataRef::Bool(value) => (value.to_string().to_uppercase(), Kind::Text),
            DataRef::Error(error) => (error.to_string(), Kind::Text),
            DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => (text.clone(), Kind::Date),
            DataRef::DateTime(it) if it.is_duration() || it.as_f64() < 1.0 => {
                let minutes = (it.as_f64() * 1440.0).round() as i64;
                (format!("{}:{:02}", minutes / 60, minutes % 60), Kind::Date)
            }
            DataRef::DateTime(it) => {
                let (year, month, day, ..) = it.to_ymd_hms_milli();
                (format!("{year}-{month:02}-{day:02}"), Kind::Date)
            }
            DataRef::Empty => {
                empty.push((row, column));
                continue;
            }
        };
        grid.push(row.saturating_add(1), column as usize + 1, &text, kind)?;
    }
    drop(reader);
    match uncalculated(workbook, name, &empty).map_err(damaged)? {
        Some((row, column)) => Err(format!(
            "row {}, column {}: the formula has no saved value; open the workbook and save it",
            row + 1,
            column + 1
        )),
        None => Ok(grid),
    }
}

/// The first of these empty cells that has a formula, as programs that cannot calculate leave it.
fn uncalculated(
    workbook: &mut Workbook,
    name: &str,
    empty: &[(u32, u32)],
) -> Result<Option<(u32, u32)>, XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    while !empty.is_empty()
        && let Some(cell) = reader.next_formula()?
    {
        if !cell.get_value().is_empty() && empty.binary_search(&cell.get_position()).is_ok() {
            return Ok(Some(cell.get_position()));
        }
    }
    Ok(None)
}

/// A quoted or escaped percent sign is only a label, and does not scale the number.
fn shows_percent(style: &Style) -> bool {
    style.number_format.as_ref().is_some_and(|format| {
        let code = format.format_code.replace("\\%", "").replace("_%", "");
        code.split('"').step_by(2).any(|unquoted| unquoted.contains('%'))
    })
}
