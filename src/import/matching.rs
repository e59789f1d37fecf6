//! Which column is which, and whether those left over can safely be ignored.

use std::collections::{HashMap, HashSet};

use super::{
    Purpose, Role,
    grid::{Cell, Row, TOO_MANY_ROWS},
    left_out, listed,
    names::{Names, fold, split_unit},
    quoted,
    table::{Field, Table},
};
use crate::scenario::limits;

/// Gives every column its role, and says what is wrong with the matching.
pub fn assign(
    table: &mut Table,
    names: &Names,
    chosen: Option<&[Role]>,
    notes: &mut Vec<String>,
) -> Vec<String> {
    table.is_confirmed = chosen.is_some();
    let roles = match chosen {
        Some(roles) if roles.len() == table.fields.len() => Some(roles.to_vec()),
        Some(_) => return vec!["give one role for each column of the table".into()],
        None if table.header.is_some() => Some(by_name(table, names)),
        None => by_position(table, names),
    };
    let wanted = listed(names.quantities.iter().map(|it| it.name.to_string()));
    let Some(roles) = roles else {
        let cause = "there is no header, and the columns could be read in more than one way";
        return vec![format!("row {}: {cause}; name those for {wanted}", table.rows[0].number)];
    };
    table.fields.iter_mut().zip(roles).for_each(|(field, role)| field.role = role);
    let title = |role| match (role, names.purpose) {
        (Role::Value(i), _) => names.quantities.get(i).map(|it| it.name),
        (Role::Weight, _) => Some("weight"),
        (Role::Runs, Purpose::Designs) => Some("runs"),
        (Role::Design, Purpose::Designs) => Some("design"),
        _ => None,
    };
    let (mut faults, mut taken) = (Vec::new(), HashMap::new());
    for field in table.fields.iter().filter(|field| field.role != Role::Ignored) {
        let cause = match (title(field.role), taken.insert(field.role, field.column)) {
            (None, _) => "the scenario has no use for this role".into(),
            (Some(it), Some(first)) => format!("column {first} is also {it}; keep one of them"),
            _ => continue,
        };
        faults.push(table.column_fault(field, &cause));
    }
    let missing: Vec<String> = (names.quantities.iter().enumerate())
        .filter(|(i, _)| !taken.contains_key(&Role::Value(*i)))
        .map(|(_, it)| it.name.into())
        .collect();
    let is_needed = names.purpose == Purpose::Designs || missing.len() == names.quantities.len();
    if is_needed && !missing.is_empty() {
        let row = table.header.as_ref().unwrap_or(&table.rows[0]).number;
        let found = listed(table.fields.iter().map(|field| quoted(&field.name())));
        faults.push(format!("row {row}: no column for {}; the table has {found}", listed(missing)));
    } else if chosen.is_none() && table.form.has_doubtful_commas {
        let (row, field) = (&table.rows[0], &table.fields[0]);
        let cause = format!(
            "{} could be one number, or a setting and its runs; add a header, “{wanted}” or \
             “{wanted},runs”",
            quoted(row.text(field.column))
        );
        faults.push(table.fault(row.number, field, &cause));
    } else if chosen.is_none() && table.header.is_none() {
        let order = table.fields.iter().filter_map(|field| title(field.role)).map(String::from);
        notes.push(format!("There is no header, so the numbers were read as {}.", listed(order)));
    }
    faults
}

fn by_name(table: &Table, names: &Names) -> Vec<Role> {
    let mut roles: Vec<Role> = table.fields.iter().map(|it| names.role(&it.header)).collect();
    // Beside a factor called N or weight, another such header has its usual meaning.
    for (i, quantity) in names.quantities.iter().enumerate() {
        let claims: Vec<usize> = (0..roles.len()).filter(|&j| roles[j] == Role::Value(i)).collect();
        let exact = claims.iter().find(|&&j| table.fields[j].header == quantity.name);
        for &j in claims.iter().filter(|&j| Some(j) != exact.or(claims.first())) {
            match names.keyword(&table.fields[j].header) {
                Role::Ignored => {}
                role => roles[j] = role,
            }
        }
    }
    roles
}

/// Without a header: the factors in their order, and perhaps runs or weights after them. Words
/// that differ from row to row are labels.
fn by_position(table: &Table, names: &Names) -> Option<Vec<Role>> {
    let is_label = |field: &Field| {
        table.fields.len() > names.quantities.len()
            && table
                .rows
                .iter()
                .all(|row| row.cell(field.column).is_some_and(|it| it.spelling().is_none()))
            && !repeats(table, [field].into_iter())
    };
    let labels: Vec<bool> = table.fields.iter().map(is_label).collect();
    let others = table.fields.iter().zip(&labels).filter(|it| !it.1).map(|it| it.0);
    let mut roles = in_order(table, &others.collect::<Vec<_>>(), names)?.into_iter();
    labels
        .into_iter()
        .map(|is_label| if is_label { Some(Role::Ignored) } else { roles.next() })
        .collect()
}

fn in_order(table: &Table, fields: &[&Field], names: &Names) -> Option<Vec<Role>> {
    let count = names.quantities.len();
    let mut roles: Vec<Role> = (0..count).map(Role::Value).collect();
    if fields.len() == count {
        return Some(roles);
    } else if fields.len() != count + 1 || names.purpose == Purpose::Draws {
        return None;
    }
    let (settings, last) = fields.split_at(count);
    let amounts = numbers(table, last[0])?;
    if repeats(table, settings.iter().copied()) || is_numbering(&numbers(table, settings[0])?) {
        return None;
    }
    let is_percent = table.rows[0].text(last[0].column).ends_with('%');
    roles.push(match () {
        _ if is_percent || are_shares(&amounts) => Role::Weight,
        _ if amounts.iter().all(|it| it.fract() == 0.0 && *it >= 1.0) => Role::Runs,
        _ => return None,
    });
    Some(roles)
}

/// Notes the columns that are not read. Unless the user chose so, one that may change the
/// answer is a fault.
pub fn leftovers(table: &Table, names: &Names, notes: &mut Vec<String>) -> Vec<String> {
    match table.rows.len() {
        0 => return vec!["the table has no rows of data".into()],
        rows if rows > limits::JOINT_ROWS.most => return vec![TOO_MANY_ROWS.into()],
        _ => {}
    }
    let ignored: Vec<&Field> = table.fields.iter().filter(|it| it.role == Role::Ignored).collect();
    notes.extend(left_out("column", ignored.iter().map(|it| quoted(&it.name())).collect(), ""));
    if table.is_confirmed {
        return Vec::new();
    }
    let mut faults = overflow(table, names);
    if !faults.is_empty() || table.field(Role::Runs).or(table.field(Role::Weight)).is_some() {
        return faults;
    }
    let is_designs = names.purpose == Purpose::Designs;
    let used = table.fields.iter().filter(|field| field.role != Role::Ignored);
    let has_repeats = is_designs && !ignored.is_empty() && repeats(table, used);
    let cells = table.rows.iter().flat_map(|row| &row.cells).filter(|_| is_designs);
    let numeric: HashSet<u32> = cells.filter(|it| it.is_number()).map(|it| it.column).collect();
    for field in ignored {
        let cause = if is_designs {
            (numeric.contains(&field.column) && may_be_amounts(table, field, has_repeats)).then_some(
                "this may be the runs or weight of each point; if so name it “runs” or “weight”, \
                 and if not leave it out",
            )
        } else {
            matches!(fold(&field.header).as_str(), "logweight" | "logweights" | "lw").then_some(
                "these may be logarithms of weights; give the weights themselves as “weight”, or \
                 leave the column out",
            )
        };
        faults.extend(cause.map(|cause| table.column_fault(field, cause)));
    }
    faults
}

/// Numbers beyond the header of a text file mean that a row was split in the wrong places.
fn overflow(table: &Table, names: &Names) -> Vec<String> {
    let Some(header) = table.header.as_ref().filter(|_| table.form.separator.is_some()) else {
        return Vec::new();
    };
    let cause = match table.form.separator {
        Some(b',') => "the row has more cells than the header; a comma in a number needs quotes",
        _ => "the row has more cells than the header",
    };
    let fault = |row: &Row| {
        let cell = row.cells.iter().find(|it| it.column > header.width())?;
        // A remark may run over, unless a number has pushed it out of its column.
        let is_pushed = row.cell(header.width()).is_some_and(Cell::is_number)
            && names.role(header.text(header.width())) == Role::Ignored;
        let mut beyond = row.cells.iter().filter(|it| it.column >= cell.column);
        (is_pushed || beyond.any(Cell::is_number)).then_some(())?;
        let field = Field { column: cell.column, header: String::new(), role: Role::Ignored };
        Some(table.fault(row.number, &field, cause))
    };
    table.rows.iter().filter_map(fault).take(super::MESSAGES).collect()
}

/// Whether a leftover column of numbers could say how often each point is run.
fn may_be_amounts(table: &Table, field: &Field, has_repeats: bool) -> bool {
    const AMOUNTS: &str = "n runs nruns reps nrep nreps replicates replications repeats repetitions \
        animals mice rats fish subjects patients participants samples wells plants units trials \
        count counts freq frequency samplesize groupsize allocation share proportion w";
    const LABELS: &str = "id row order index point group block batch plate cage well day date \
        response y result outcome note notes comment comments";
    let (name, _) = split_unit(&field.header);
    let mentions = |list: &str| {
        let mut words = name.split(|c: char| !c.is_alphabetic()).chain([name]).map(fold);
        words.any(|word| list.split(' ').any(|it| it == word))
    };
    if mentions(AMOUNTS) || fold(name).contains("numberof") || fold(name).contains("pergroup") {
        return true;
    } else if mentions(LABELS) || has_repeats {
        return false;
    }
    let Some(values) = numbers(table, field) else { return false };
    // R keeps a subset's row numbers, and a run sheet may be a part of one.
    let is_order = matches!(fold(name).as_str(), "run" | "" | "x" | "unnamed0")
        && field.column == table.fields[0].column
        && values.windows(2).all(|pair| pair[0] != pair[1]);
    let are_counts = values.iter().all(|it| it.fract() == 0.0 && *it >= 0.0);
    let is_percent = table.rows[0].text(field.column).ends_with('%');
    !is_order && !is_numbering(&values) && (are_counts || is_percent || are_shares(&values))
}

/// The column, if every cell is a number under some convention.
fn numbers(table: &Table, field: &Field) -> Option<Vec<f64>> {
    let number = |cell: &Cell| cell.spelling().and_then(|it| it.with_point.or(it.with_comma));
    table.rows.iter().map(|row| number(row.cell(field.column)?)).collect()
}

/// 1 to n, or 0 to n − 1, in any order.
fn is_numbering(values: &[f64]) -> bool {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    matches!(sorted.first(), Some(0.0 | 1.0)) && sorted.windows(2).all(|it| it[1] == it[0] + 1.0)
}

fn are_shares(values: &[f64]) -> bool {
    values.iter().all(|it| (0.0..1.0).contains(it))
        && (values.iter().sum::<f64>() - 1.0).abs() < 0.02
}

/// Whether two rows agree in all these columns.
fn repeats<'a>(table: &Table, fields: impl Iterator<Item = &'a Field>) -> bool {
    let (columns, mut seen): (Vec<u32>, _) = (fields.map(|it| it.column).collect(), HashSet::new());
    !(table.rows.iter())
        .all(|row| seen.insert(columns.iter().map(|it| row.text(*it)).collect::<Vec<_>>()))
}
