//! Tables from users' files: designs, and draws for a joint prior.
//!
//! Bytes become a grid of cells, the grid a table under a header, and the table numbers.
//! Whatever is assumed or left out on the way is a note, and whatever could be read two ways is
//! refused.

mod designs;
mod draws;
mod grid;
mod matching;
mod names;
mod notation;
mod table;
mod text;
mod values;
mod workbook;

use serde::{Deserialize, Serialize};

use crate::scenario::{Design, JointPrior, Scenario, limits};
use names::Names;
use table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Designs,
    Draws,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Ignored,
    /// The index of a factor, or of a parameter for draws.
    Value(usize),
    Runs,
    Weight,
    Design,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The header, or "Column 3" if there is none.
    pub name: String,
    /// What the header gives in brackets.
    pub unit: Option<String>,
    pub role: Role,
    /// The first cells, as in the file.
    pub sample: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Imported {
    Designs(Vec<Design>),
    Draws(JointPrior),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Every column that is not empty.
    pub columns: Vec<Column>,
    /// The rows of data.
    pub rows: usize,
    /// Sentences on what was assumed or left out.
    pub notes: Vec<String>,
    /// At most ten messages, each a clause in lower case that names its place.
    pub result: Result<Imported, Vec<String>>,
}

const SAMPLE: usize = 6;
const MESSAGES: usize = 10;

/// Reads CSV, TSV or xlsx. `roles` is the user's own matching, one for each of the columns that an
/// earlier reading gave; without it, columns are matched by name.
pub fn read(
    bytes: &[u8],
    file_name: &str,
    scenario: &Scenario,
    purpose: Purpose,
    roles: Option<&[Role]>,
) -> Reading {
    let (names, mut notes) = (Names::new(scenario, purpose), Vec::new());
    let mut table = match open(bytes, &names, &mut notes) {
        Ok(table) => table,
        Err(cause) => {
            return Reading { columns: Vec::new(), rows: 0, notes, result: Err(vec![cause]) };
        }
    };
    let mut faults = matching::assign(&mut table, &names, roles, &mut notes);
    if faults.is_empty() {
        table.drop_asides(&names, &mut notes);
        faults = matching::leftovers(&table, &names, &mut notes);
    }
    let result = match purpose {
        _ if !faults.is_empty() => Err(faults),
        Purpose::Designs => designs::read(&table, &names, file_name, scenario.scale, &mut notes)
            .map(Imported::Designs),
        Purpose::Draws => draws::read(&table, &names, &mut notes).map(Imported::Draws),
    };
    let column = |field: &table::Field| Column {
        name: field.name(),
        unit: names::split_unit(&field.header).1.map(String::from),
        role: field.role,
        sample: table.rows.iter().take(SAMPLE).map(|row| row.text(field.column).into()).collect(),
    };
    Reading {
        columns: table.fields.iter().map(column).collect(),
        rows: table.rows.len(),
        notes,
        result: result.map_err(|faults| faults.into_iter().take(MESSAGES).collect()),
    }
}

fn open(bytes: &[u8], names: &Names, notes: &mut Vec<String>) -> Result<Table, String> {
    limits::BYTES.admit(bytes.len()).map_err(|refusal| format!("the table is {refusal}"))?;
    if names.quantities.is_empty() {
        return Err(match names.purpose {
            Purpose::Designs => "a table of designs needs a regression model with factors",
            Purpose::Draws => "the scenario has no parameters for the draws",
        }
        .into());
    }
    let grid = match bytes {
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes, names, notes)?,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            let cause = "this is an old .xls workbook, or has a password; save it as .xlsx or CSV";
            return Err(cause.into());
        }
        _ => text::read(&encoding_rs::UTF_8.decode(bytes).0, names, notes)?,
    };
    Table::new(grid, names, notes)
}

/// "a, b, c and 7 more"
fn listed(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(SHOWN).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// The note for things of one kind that were not read, if there are any.
fn left_out(kind: &str, items: Vec<String>, why: &str) -> Option<String> {
    let plural = if items.len() == 1 { "" } else { "s" };
    (!items.is_empty()).then(|| format!("Left out {kind}{plural} {}{why}.", listed(items)))
}

fn quoted(text: &str) -> String {
    format!("“{text:.40}”")
}
