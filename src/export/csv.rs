//! CSV in which no text can become a spreadsheet's formula.

use std::borrow::Cow;

use crate::scenario::Entry;

#[derive(Clone)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
    Empty,
}

impl<'a, T: Into<Cow<'a, str>>> From<T> for Cell<'a> {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Cell<'_> {
    pub fn maybe(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }

    fn written(&self) -> String {
        match self {
            Self::Text(text) => inert(text),
            // As R and pandas read them.
            Self::Number(x) if x.is_infinite() => if *x < 0.0 { "-Inf" } else { "Inf" }.into(),
            Self::Number(x) => Entry::from(x + 0.0).to_string(),
            Self::Empty => String::new(),
        }
    }
}

/// An apostrophe goes wherever a formula could start, even for a spreadsheet that splits cells at
/// semicolons.
fn inert(text: &str) -> String {
    let guarded = text.split_inclusive([';', '\t', '\r', '\n']).map(|part| {
        let starts_formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        [if starts_formula { "'" } else { "" }, part].concat()
    });
    guarded.collect()
}

pub fn write<'a>(heading: Vec<Cell<'a>>, rows: impl Iterator<Item = Vec<Cell<'a>>>) -> String {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    for row in [heading].into_iter().chain(rows) {
        writer
            .write_record(row.iter().map(Cell::written))
            .expect("rows are as wide as their heading");
    }
    let text = String::from_utf8(writer.into_inner().expect("memory takes any write"))
        .expect("cells are text");
    // Without the mark Excel garbles Greek names, and with it older R garbles the first heading.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}
