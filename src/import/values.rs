//! The numbers in a table's columns, and the messages for cells that hold none.

use super::{
    MESSAGES, Role,
    grid::{Cell, Kind, Row},
    names::{NOT_UTF8, Quantity, is_percent, split_unit},
    notation::{Mark, Spelling, shifted},
    quoted,
    table::{Field, Table},
};
use crate::scenario::Entry;

pub struct Values<'a> {
    table: &'a Table,
    notes: &'a mut Vec<String>,
    /// The decimal mark that the file proves, found when a cell first needs it.
    proven: Option<Option<Mark>>,
    /// Each with its row, so that the first in the file are the ones shown.
    faults: Vec<(u32, String)>,
}

/// A cell's number, and whether it is a percentage.
type Written = Option<(f64, bool)>;

impl<'a> Values<'a> {
    pub fn new(table: &'a Table, notes: &'a mut Vec<String>) -> Self {
        Self { table, notes, proven: None, faults: Vec::new() }
    }

    /// Records a fault in the row with this index, unless its column has enough already.
    pub fn refuse(&mut self, row: usize, field: &Field, cause: &str) {
        let number = self.table.rows[row].number;
        let place = self.faults.partition_point(|(other, _)| *other <= number);
        if place < MESSAGES {
            self.faults.insert(place, (number, self.table.fault(number, field, cause)));
            self.faults.truncate(MESSAGES);
        }
    }

    pub fn finish(self) -> Result<(), Vec<String>> {
        match self.faults.is_empty() {
            true => Ok(()),
            false => Err(self.faults.into_iter().map(|(_, message)| message).collect()),
        }
    }

    /// A factor or parameter, in the scenario's unit; `None` where a cell is empty or at fault.
    pub fn quantity(&mut self, field: &Field, quantity: &Quantity) -> Vec<Option<f64>> {
        let (name, (_, unit)) = (quantity.name, split_unit(&field.header));
        // A header such as log(dose), matched by hand, has no unit in its brackets.
        let unit = unit.filter(|unit| *unit != name);
        if let Some(cause) = unit.and_then(|unit| quantity.contradiction(unit)) {
            if !self.table.is_confirmed {
                self.faults.insert(0, (0, self.table.column_fault(field, &cause)));
                return vec![None; self.table.rows.len()];
            }
            let (header, own) = (quoted(&field.header), quantity.unit);
            let own = own.map(|unit| format!(" in {unit}")).unwrap_or_default();
            self.notes.push(format!("Took {header} as {name}{own}, without converting it."));
        }
        let all_percent = unit.is_some_and(is_percent);
        if let Some(unit) = unit.filter(|_| quantity.unit.is_none() && !all_percent) {
            let unit = quoted(unit);
            self.notes.push(format!("Took {name} to be in {unit}; the scenario gives no unit."));
        }
        let written = self.written(field, |suffix| match suffix {
            "" => Ok(all_percent),
            "%" if quantity.unit.is_none() => Ok(true),
            _ if quantity.has_unit(suffix) => Ok(is_percent(suffix)),
            _ if unit == Some(suffix) => Ok(all_percent),
            "%" => Err(quantity.contradiction(suffix)),
            _ => Err(quantity.unit.map(|unit| format!("give a number in {}", quoted(unit)))),
        });
        let places = self.percent_places(field, quantity, &written);
        let value = |written: Written| {
            let (value, is_percent) = written?;
            // Adding zero turns −0 into 0, which is the same point.
            Some(if is_percent { shifted(value, places?) } else { value } + 0.0)
        };
        let values: Vec<_> = written.into_iter().map(value).collect();
        self.notes.extend(outside(self.table, field, quantity, &values));
        values
    }

    /// Whether 5% is 5 or 0.05, as places to shift it by: the unit decides, or else the range.
    fn percent_places(&mut self, field: &Field, it: &Quantity, written: &[Written]) -> Option<i32> {
        let percentages = || written.iter().flatten().filter(|it| it.1).map(|it| it.0);
        let first = written.iter().position(|it| it.is_some_and(|it| it.1 && it.0 != 0.0));
        let Some(first) = first.filter(|_| it.unit.is_none()) else { return Some(0) };
        let fits = |places| {
            it.range
                .is_some_and(|range| percentages().all(|it| lies_in(range, shifted(it, places))))
        };
        let (name, value) = (it.name, written[first]?.0);
        let places = match (fits(0), fits(-2), it.range) {
            (true, false, _) | (_, _, Some([_, 100.0])) => 0,
            (false, true, Some([_, ..=2.0])) | (false, false, Some([_, ..=1.0])) => -2,
            _ => {
                let cause = format!(
                    "{value}% could mean {value} or {}; write plain numbers, or give {name} the \
                     unit %",
                    shifted(value, -2)
                );
                self.refuse(first, field, &cause);
                return None;
            }
        };
        let read = shifted(value, places);
        self.notes.push(format!("Read {value}% as {read}, which suits the range of {name}."));
        Some(places)
    }

    pub fn runs(&mut self, field: &Field) -> Vec<Option<f64>> {
        if split_unit(&field.header).1.is_some() {
            self.notes.push(format!("Took {} as all the runs of a row.", quoted(&field.header)));
        }
        let written = self.written(field, |suffix| match suffix {
            "" => Ok(false),
            "%" => Err(Some("shares belong in a column named “weight”".into())),
            _ => Err(None),
        });
        let count = |(i, written): (usize, Written)| {
            let (value, _) = written?;
            // A spreadsheet's 0.1 * 3 * 100 is 30 to the eye only.
            if value < 0.0 || (value - value.round()).abs() > 1e-13 * value {
                self.refuse(i, field, &format!("runs are whole numbers, 0 or more, not {value}"));
            } else if value >= 1e10 {
                self.refuse(i, field, "past the limit of 1e10 runs a row");
            }
            Some(value.round())
        };
        written.into_iter().enumerate().map(count).collect()
    }

    pub fn weights(&mut self, field: &Field) -> Vec<Option<f64>> {
        let all_percent = split_unit(&field.header).1.is_some_and(is_percent);
        let written = self.written(field, |suffix| match suffix {
            "" | "%" => Ok(all_percent || suffix == "%"),
            _ => Err(None),
        });
        let has_percent = written.iter().flatten().any(|it| it.1);
        let weight = |(i, written): (usize, Written)| {
            let (value, is_percent) = written?;
            if value < 0.0 {
                self.refuse(i, field, "a weight cannot be negative");
            } else if has_percent && !is_percent && value >= 1.0 {
                let cause = format!("{value} stands among percentages; write them all one way");
                self.refuse(i, field, &cause);
            }
            Some(if is_percent { shifted(value, -2) } else { value })
        };
        written.into_iter().enumerate().map(weight).collect()
    }

    /// Refuses the empty cells of a column among the rows with these indices.
    pub fn require(&mut self, field: &Field, rows: impl IntoIterator<Item = usize>) {
        for i in rows {
            if self.table.rows[i].cell(field.column).is_none() {
                self.refuse(i, field, "the cell is empty; enter a number, or remove the row");
            }
        }
    }

    /// `suffix` says whether what follows a number makes it a percentage, or refuses it with a hint.
    fn written(
        &mut self,
        field: &Field,
        suffix: impl Fn(&str) -> Result<bool, Option<String>>,
    ) -> Vec<Written> {
        let table = self.table;
        let read = |(i, row): (usize, &Row)| {
            let cell = row.cell(field.column)?;
            let written = cell.spelling().ok_or_else(|| no_number(cell, field)).and_then(|it| {
                let is_percent = suffix(it.suffix).map_err(|hint| match hint {
                    Some(hint) => format!("{} cannot be read: {hint}", quoted(&cell.text)),
                    None => no_number(cell, field),
                })?;
                Ok((it.certain().map_or_else(|| self.decide(cell, it, field), Ok)?, is_percent))
            });
            written.map_err(|cause| self.refuse(i, field, &cause)).ok()
        };
        table.rows.iter().enumerate().map(read).collect()
    }

    /// Reads 1,500 or 1.500 by the convention of the rest of the file.
    fn decide(&mut self, cell: &Cell, spelling: Spelling, field: &Field) -> Result<f64, String> {
        let is_first = self.proven.is_none();
        let proven = *self.proven.get_or_insert_with(|| proven_mark(self.table));
        // Commas separate cells where the point is the decimal mark, and semicolons where it is not.
        let implied = match self.table.form.separator {
            _ if field.role == Role::Runs => None,
            Some(b',') if cell.text.contains('.') => Some(Mark::Point),
            Some(b';') if cell.text.contains(',') => Some(Mark::Comma),
            _ => None,
        };
        let text = quoted(&cell.text);
        let Some(value) = proven.or(implied).and_then(|mark| spelling.with(mark)) else {
            let [a, b] = [spelling.with_point, spelling.with_comma].map(Option::unwrap_or_default);
            let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
            let zero = if Spelling::of(&small.to_string(), false)
                .is_some_and(|it| it.certain().is_none())
            {
                "0"
            } else {
                ""
            };
            return Err(format!(
                "{text} could mean {large} or {small}, and the rest of the table does not say \
                 which; write {large} or {small}{zero}"
            ));
        };
        if is_first && cell.text.parse() != Ok(value) {
            self.notes.push(format!("Read {text} as {value}, going by the rest of the table."));
        }
        Ok(value)
    }
}

/// The note for settings outside a factor's range. They are scored, as they are in a scenario.
fn outside(table: &Table, field: &Field, it: &Quantity, values: &[Option<f64>]) -> Option<String> {
    let range = it.range?;
    let rows = table.rows.iter().zip(values).filter_map(|(row, value)| Some((row, (*value)?)));
    let mut strays = rows.filter(|(_, value)| !lies_in(range, *value));
    let (row, value) = strays.next()?;
    let others = match strays.count() {
        0 => String::new(),
        1 => ", as is 1 more".into(),
        more => format!(", as are {more} more"),
    };
    let (name, [value, min, max]) = (it.name, [value, range[0], range[1]].map(Entry::from));
    let cause = format!("{value} is outside the range of {name}, {min} to {max}{others}.");
    Some(format!("In {}", table.fault(row.number, field, &cause)))
}

/// The one decimal mark in the columns that are read, or else in the others.
fn proven_mark(table: &Table) -> Option<Mark> {
    let used = table.fields.iter().filter(|it| !matches!(it.role, Role::Ignored | Role::Design));
    let used: Vec<u32> = used.map(|field| field.column).collect();
    let proofs = |is_used: bool| {
        let cells = table.rows.iter().flat_map(|row| &row.cells);
        let spellings = cells.filter(|it| used.contains(&it.column) == is_used);
        let spellings = spellings.filter_map(Cell::spelling).filter(|it| is_used || it.is_bare());
        let marks: Vec<Mark> = spellings.filter_map(|it| it.proof()).collect();
        marks.first().map(|first| marks.iter().all(|mark| mark == first).then_some(*first))
    };
    proofs(true).or_else(|| proofs(false))?
}

fn no_number(cell: &Cell, field: &Field) -> String {
    let text = quoted(&cell.text);
    match () {
        _ if cell.kind == Kind::Date => format!("{text} is a date or a time; enter a plain number"),
        _ if cell.text.starts_with('#') => format!("{text} is a spreadsheet error, not a number"),
        _ if cell.is_control() => {
            format!("{text} is not a number; write 0 if that is what it means")
        }
        _ if *cell.text == field.header => {
            "the header is repeated; for several designs, add a column named “design”".into()
        }
        _ if cell.text.contains(char::REPLACEMENT_CHARACTER) => NOT_UTF8.into(),
        _ => format!("{text} is not a number"),
    }
}

/// Allows for the rounding in a spreadsheet's arithmetic.
fn lies_in([min, max]: [f64; 2], value: f64) -> bool {
    (min - 1e-12 * min.abs()..=max + 1e-12 * max.abs()).contains(&value)
}
