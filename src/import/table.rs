//! The header and the rows of data, found among titles, totals and footnotes.

use std::collections::BTreeSet;

use super::{
    Purpose, Role,
    grid::{self, Cell, Form, Grid, Row},
    left_out,
    names::{HEAD, Names, fold},
};

/// A column that is not empty.
pub struct Field {
    pub column: u32,
    /// Empty if there is none.
    pub header: String,
    pub role: Role,
}

impl Field {
    pub fn name(&self) -> String {
        match self.header.as_str() {
            "" => format!("Column {}", self.column),
            header => header.into(),
        }
    }
}

pub struct Table {
    pub header: Option<Row>,
    pub fields: Vec<Field>,
    pub rows: Vec<Row>,
    pub form: Form,
    /// The user gave the roles, and so has answered the doubts about the columns.
    pub is_confirmed: bool,
}

impl Table {
    pub fn new(grid: Grid, names: &Names, notes: &mut Vec<String>) -> Result<Self, String> {
        let (mut rows, mut form) = (grid.rows, grid.form);
        if let Some(start) = sideways(&rows, names) {
            notes.extend(left_out("row", numbers(rows.drain(..start)), ", above the table"));
            notes.push("Read the table across: each column of the file is a point.".into());
            (rows, form.is_turned) = (grid::turned(rows), true);
        }
        let (titles, has_header) = top(&rows, names);
        notes.extend(left_out("row", numbers(rows.drain(..titles)), ", above the table"));
        let mut header = has_header.then(|| rows.remove(0));
        if rows.is_empty() {
            return Err("the table has no rows of data".into());
        }
        // R's write.table gives its row numbers no header cell. Unquoted, 1,5 may be a decimal.
        if let Some(header) = &mut header
            && form.separator.is_some_and(|it| it != b',' || form.has_quotes)
            && header.cell(1).is_some()
            && (1..).zip(&rows).all(|(i, row): (u32, _)| {
                row.width() == header.width() + 1 && row.text(1).parse() == Ok(i)
            })
        {
            header.cells.iter_mut().for_each(|cell| cell.column += 1);
            notes.push("Took the first column for row numbers, as the header is one short.".into());
        }
        let cells = header.iter().chain(&rows).flat_map(|row| &row.cells);
        let mut columns = BTreeSet::new();
        columns.extend(cells.map(|cell| cell.column));
        let field = |column| Field {
            column,
            header: header.as_ref().map_or("", |header| header.text(column)).into(),
            role: Role::Ignored,
        };
        let fields = columns.into_iter().map(field).collect();
        Ok(Self { header, fields, rows, form, is_confirmed: false })
    }

    pub fn field(&self, role: Role) -> Option<&Field> {
        self.fields.iter().find(|field| field.role == role)
    }

    /// The columns of factors or parameters, with their indices and in the order of those.
    pub fn values(&self) -> Vec<(usize, &Field)> {
        let index = |field| match field {
            &Field { role: Role::Value(i), .. } => Some((i, field)),
            _ => None,
        };
        let mut values: Vec<_> = self.fields.iter().filter_map(index).collect();
        values.sort_by_key(|(i, _)| *i);
        values
    }

    /// A message about the cell in this row of the file.
    pub fn fault(&self, row: u32, field: &Field, cause: &str) -> String {
        let [row, column] =
            if self.form.is_turned { [field.column, row] } else { [row, field.column] };
        match field.header.as_str() {
            "" => format!("row {row}, column {column}: {cause}"),
            name => format!("row {row}, column {column} ({name:.40}): {cause}"),
        }
    }

    /// A message about a whole column, placed at its top.
    pub fn column_fault(&self, field: &Field, cause: &str) -> String {
        let top = self.header.iter().chain(&self.rows).next();
        self.fault(top.map_or(1, |row| row.number), field, cause)
    }

    /// Takes out the rows that are no data: units, repeated headers, totals and footnotes.
    pub fn drop_asides(&mut self, names: &Names, notes: &mut Vec<String>) {
        let values: Vec<_> = self.values().into_iter().map(|(i, it)| (i, it.column)).collect();
        let has_setting =
            |row: &Row| values.iter().any(|(_, it)| row.cell(*it).is_some_and(Cell::is_datum));
        let is_units = |row: &Row| {
            let cells = values.iter().map(|(i, column)| (&names.quantities[*i], row.text(*column)));
            let units = cells.map(|(it, text)| (it, text.trim_matches(['(', ')', '[', ']', '-'])));
            let mut units = units.filter(|(_, unit)| !unit.is_empty()).peekable();
            !row.cells.iter().any(Cell::is_number)
                && units.peek().is_some()
                && units.all(|(it, unit)| it.has_unit(unit))
        };
        // Under a repeated header stands another chain, but perhaps another design.
        let may_repeat = names.purpose == Purpose::Draws || self.field(Role::Design).is_some();
        let is_header = |row: &Row| {
            let same = |a: &Cell, b: &Cell| (a.column, &a.text) == (b.column, &b.text);
            self.header.as_ref().is_some_and(|header| {
                row.cells.len() == header.cells.len()
                    && row.cells.iter().zip(&header.cells).all(|(a, b)| same(a, b))
            })
        };
        let is_outside = |row: &Row| {
            let beyond = |header: &Row| row.cells[0].column > header.width();
            self.header.as_ref().is_some_and(beyond) && !has_setting(row)
        };
        let last = self.rows.iter().rposition(has_setting);
        let (mut totals, mut remarks) = (Vec::new(), Vec::new());
        let mut keeps = Vec::with_capacity(self.rows.len());
        for (i, row) in self.rows.iter().enumerate() {
            let above = i.checked_sub(1).map(|i| &self.rows[i]);
            let is_foot = last.is_some_and(|last| i > last);
            let is_lone = Some(i) == last && above.is_some_and(|above| !is_total(above));
            let aside = if (is_lone || !has_setting(row)) && is_total(row) {
                Some(&mut totals)
            } else if is_outside(row) || (is_foot && is_remark(row, above)) {
                Some(&mut remarks)
            } else {
                None
            };
            let is_aside = aside.map(|rows| rows.push(row.number.to_string())).is_some();
            keeps.push(!(is_aside || (i == 0 && is_units(row)) || (may_repeat && is_header(row))));
        }
        let mut keeps = keeps.into_iter();
        self.rows.retain(|_| keeps.next() == Some(true));
        let kind = if self.form.is_turned { "column" } else { "row" };
        notes.extend(left_out(kind, totals, ", with totals"));
        notes.extend(left_out(kind, remarks, ", outside the table"));
    }
}

fn numbers(rows: impl Iterator<Item = Row>) -> Vec<String> {
    rows.map(|row| row.number.to_string()).collect()
}

/// How many rows stand above the table, and whether it has a header.
fn top(rows: &[Row], names: &Names) -> (usize, bool) {
    if let Some((header, _)) = names.header(rows) {
        return (header, true);
    }
    let data = rows.iter().take(HEAD).position(|row| row.cells.iter().any(Cell::is_datum));
    match data {
        Some(0) => (0, false),
        Some(i) if rows[i - 1].cells.len() == 1 && rows[i].cells.len() > 2 => (i, false),
        Some(i) => (i - 1, true),
        None => (0, !rows.is_empty()),
    }
}

/// Where a design starts that runs across the page: a lone row of doses, or rows led by names.
fn sideways(rows: &[Row], names: &Names) -> Option<usize> {
    let start = rows.iter().take(HEAD).position(|row| row.cells.len() > 1)?;
    let is_series = |row: &Row| row.cells.len() > 2 && row.cells[1..].iter().all(Cell::is_datum);
    let is_named = |row: &Row| matches!(names.role(&row.cells[0].text), Role::Value(_));
    let is_sideways = match &rows[start..] {
        _ if names.purpose == Purpose::Draws || rows.len() > HEAD => false,
        _ if rows[..start].iter().any(|row| is_named(row) || row.cells[0].is_number()) => false,
        [row] if row.cells[0].is_datum() => names.quantities.len() == 1 && is_series(row),
        rows => {
            rows.iter().any(|row| is_named(row) && is_series(row))
                && rows.iter().all(|row| !row.cells[0].is_datum())
                && names.header(rows).is_some_and(|(_, score)| score == 1)
        }
    };
    is_sideways.then_some(start)
}

fn is_total(row: &Row) -> bool {
    const WORDS: [&str; 8] =
        ["total", "totals", "sum", "subtotal", "grandtotal", "totaln", "totalruns", "σ"];
    row.cells.iter().any(|cell| cell.text.len() < 20 && WORDS.contains(&fold(&cell.text).as_str()))
}

/// Prose, or text set apart by an empty row. One word under the doses is more likely a bad dose.
fn is_remark(row: &Row, above: Option<&Row>) -> bool {
    let is_apart = above.is_some_and(|above| row.number > above.number + 1);
    let first = &row.cells[0].text;
    let is_prose = first.contains(':') || first.split_whitespace().count() > 4;
    !row.cells.iter().any(Cell::is_number)
        && !first.starts_with('#')
        && (is_prose || (is_apart && first.contains(' ')))
}
