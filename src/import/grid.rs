//! The cells of a file that are not empty. Memory follows their number, not their position.

use std::collections::BTreeMap;

use super::notation::Spelling;
use crate::scenario::limits;

/// The limit of 100,000 rows of data, with room for titles, headers and notes.
const ROWS: usize = limits::JOINT_ROWS.most + 1000;
pub const TOO_MANY_ROWS: &str = "the table is past the limit of 100,000 rows";
const COLUMNS: usize = 16_384;
const CELLS: usize = 4_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// A workbook's number, in which a point can only be a decimal point.
    Number,
    Date,
}

#[derive(Clone)]
pub struct Cell {
    /// Counted from 1.
    pub column: u32,
    pub text: Box<str>,
    pub kind: Kind,
}

impl Cell {
    pub fn spelling(&self) -> Option<Spelling<'_>> {
        (self.kind != Kind::Date).then(|| Spelling::of(&self.text, self.kind == Kind::Number))?
    }

    /// Whether the cell holds a number and nothing else, but for a percent sign.
    pub fn is_number(&self) -> bool {
        self.spelling().is_some_and(|it| it.is_bare())
    }

    /// Whether the cell stands for a setting, readable or not, and so is no header or title.
    pub fn is_datum(&self) -> bool {
        let signless = self.text.trim_start_matches(['-', '−', '+', '.', ',', '<', '>', '~', '\'']);
        self.is_number()
            || signless.starts_with(|c: char| c.is_ascii_digit())
            || ["NA", "NaN", "#N/A"].contains(&&*self.text)
            || self.is_control()
    }

    pub fn is_control(&self) -> bool {
        const WORDS: [&str; 7] =
            ["control", "ctrl", "vehicle", "placebo", "untreated", "blank", "baseline"];
        (self.text.split(|c: char| !c.is_alphabetic()))
            .any(|word| WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }
}

#[derive(Clone, Default)]
pub struct Row {
    /// Counted from 1, as in an editor or a spreadsheet.
    pub number: u32,
    /// In order of column.
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn cell(&self, column: u32) -> Option<&Cell> {
        Some(&self.cells[self.cells.binary_search_by_key(&column, |cell| cell.column).ok()?])
    }

    pub fn text(&self, column: u32) -> &str {
        self.cell(column).map_or("", |cell| &cell.text)
    }

    pub fn width(&self) -> u32 {
        self.cells.last().map_or(0, |cell| cell.column)
    }
}

/// What a file shows of itself, apart from its cells.
#[derive(Clone, Copy, Default)]
pub struct Form {
    /// `None` for a workbook, or for text of one column.
    pub separator: Option<u8>,
    pub has_quotes: bool,
    /// The lines are like `1,5`, and nothing says whether that is one cell or two.
    pub has_doubtful_commas: bool,
    /// Rows and columns have changed places.
    pub is_turned: bool,
}

#[derive(Default)]
pub struct Grid {
    pub rows: Vec<Row>,
    pub form: Form,
    cells: usize,
    bytes: usize,
}

impl Grid {
    /// Cells must come in reading order.
    pub fn push(&mut self, row: u32, column: usize, text: &str, kind: Kind) -> Result<(), String> {
        let text = plain(text);
        if text.is_empty() {
            return Ok(());
        }
        (self.cells, self.bytes) = (self.cells + 1, self.bytes + text.len());
        if self.rows.last().is_none_or(|last| last.number != row) {
            let cells = Vec::with_capacity(self.rows.last().map_or(0, |last| last.cells.len()));
            self.rows.push(Row { number: row, cells });
        }
        let refusal = match () {
            _ if self.rows.len() > ROWS => return Err(TOO_MANY_ROWS.into()),
            _ if column > COLUMNS => "16,384 columns",
            _ if self.cells > CELLS => "4,000,000 cells",
            _ if self.bytes > 3 * limits::BYTES.most => "60 MB of text",
            _ => {
                let last = self.rows.last_mut().expect("a row was pushed");
                last.cells.push(Cell { column: column as u32, text: text.into(), kind });
                return Ok(());
            }
        };
        Err(format!("the table is past the limit of {refusal}"))
    }
}

pub fn turned(rows: Vec<Row>) -> Vec<Row> {
    let mut columns: BTreeMap<u32, Vec<Cell>> = BTreeMap::new();
    for row in rows {
        for cell in row.cells {
            columns.entry(cell.column).or_default().push(Cell { column: row.number, ..cell });
        }
    }
    columns.into_iter().map(|(number, cells)| Row { number, cells }).collect()
}

/// Without stray spaces, or the marks that keep a spreadsheet from taking text for a formula.
fn plain(text: &str) -> &str {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}');
    let text = text.trim_matches(|c| is_blank(c) || c == '\u{1a}');
    // A space before an opening quote hides it from the CSV reader.
    let inner = text.strip_prefix('=').unwrap_or(text).strip_prefix('"');
    let inner = inner.and_then(|it| it.strip_suffix('"')).filter(|it| !it.contains('"'));
    let text = inner.map_or(text, str::trim);
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
}
