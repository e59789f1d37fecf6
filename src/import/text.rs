//! Delimited text to a grid.

use super::{
    Purpose, Role,
    grid::{Cell, Grid, Kind, Row},
    left_out,
    names::{HEAD, Names},
    notation::Spelling,
};

/// In order of preference: a file that has tabs or semicolons may have decimal commas too.
const SEPARATORS: [u8; 4] = *b"\t;,|";

pub fn read(text: &str, names: &Names, notes: &mut Vec<String>) -> Result<Grid, String> {
    if text.contains('\0') {
        return Err("this is not UTF-8 text or a workbook; save it as CSV UTF-8 or .xlsx".into());
    }
    let text = uncommented(&text.replace("\r\n", "\n").replace('\r', "\n"), names, notes);
    let head = |separator| split(&text, separator, HEAD);
    let merit = |grid: &Grid| {
        let numbers = grid.rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.is_number());
        (names.header(&grid.rows).map_or(0, |(_, score)| score), numbers.count())
    };
    let (whole, spaced) = (head(None)?, head(Some(b' '))?);
    let heads = SEPARATORS.into_iter().rev().map(|separator| head(Some(separator)));
    let heads: Vec<Grid> = heads.collect::<Result<_, _>>()?;
    let mut best = (heads.into_iter())
        .max_by_key(merit)
        .filter(|best| merit(best).0 > merit(&whole).0 || merit(best).1 > merit(&whole).1);
    // Spaces also stand within names and numbers, so they separate only where nothing else does.
    let (rival, by_spaces) = (merit(best.as_ref().unwrap_or(&whole)), merit(&spaced));
    if by_spaces.1 > 2 * rival.1 && (by_spaces.0 > rival.0 || rival.0 == 0) {
        let is_grouped = |row: &Row| row.cells.iter().all(|cell| cell.spelling().is_some());
        let is_column = names.quantities.len() == 1 && whole.rows.iter().all(is_grouped);
        best = (!is_column).then_some(spaced);
    }
    let (separator, is_doubtful) = match best {
        Some(best) if best.form.separator == Some(b',') && !text.contains("\",") => {
            match commas(&whole, &best, names) {
                Commas::Separate => (Some(b','), false),
                commas => (None, commas == Commas::Doubtful),
            }
        }
        best => (best.and_then(|best| best.form.separator), false),
    };
    let mut grid = split(&text, separator, usize::MAX)?;
    grid.form.has_doubtful_commas = is_doubtful;
    Ok(grid)
}

#[derive(PartialEq)]
enum Commas {
    Separate,
    InNumbers,
    Doubtful,
}

/// Tells a single column of decimal commas from two columns, given the lines `whole` and `parted`.
fn commas(whole: &Grid, parted: &Grid, names: &Names) -> Commas {
    let score = names.header(&parted.rows).map_or(0, |(_, score)| score);
    if let Some((i, _)) = names.header(&whole.rows) {
        // The comma in "Dose, mg/kg" has words on both sides; that in ",dose" has not.
        let is_one_name = whole.rows[i].cells[0].text.split(',').all(|it| !it.trim().is_empty());
        return if is_one_name && score <= 1 { Commas::InNumbers } else { Commas::Separate };
    }
    let start = whole.rows.iter().position(|row| row.cells[0].is_datum()).unwrap_or(0);
    let above = start.checked_sub(1).map(|i| &whole.rows[i].cells[0].text);
    let lines: Vec<&Cell> = whole.rows[start..].iter().map(|row| &row.cells[0]).collect();
    if !lines.iter().all(|line| line.is_number()) {
        return Commas::Separate;
    } else if let Some((_, after)) = above.and_then(|header| header.split_once(',')) {
        // "Dose, µg/L" in a unit that is not the scenario's.
        let is_unit = after.contains('/') || lines.iter().any(|line| !line.text.contains(','));
        return if is_unit && score <= 1 { Commas::InNumbers } else { Commas::Separate };
    } else if score > 0 {
        return Commas::Separate;
    }
    let pairs: Option<Vec<_>> = lines.iter().map(|line| line.text.split_once(',')).collect();
    let Some(pairs) = pairs else { return Commas::InNumbers };
    let settings: std::collections::HashSet<_> = pairs.iter().map(|pair| pair.0).collect();
    match names.quantities.len() {
        1 if settings.len() < pairs.len() || pairs.iter().any(|it| it.1.starts_with('0')) => {
            Commas::InNumbers
        }
        1 => Commas::Doubtful,
        _ => Commas::Separate,
    }
}

/// Empties the comment lines, and Stan's warm-up draws, so that the others keep their numbers.
fn uncommented(text: &str, names: &Names, notes: &mut Vec<String>) -> String {
    let is_draws = names.purpose == Purpose::Draws;
    let starts_with_number = |line: &str| {
        let first = line.trim_start().split([',', ';', '\t', ' ']).next();
        first.is_some_and(|first| Spelling::of(first, false).is_some())
    };
    let mut kept = String::with_capacity(text.len());
    let (mut comments, mut warm_up, mut has_begun) = (Vec::new(), 0, false);
    // Where the text stood after the last header, and the draws since.
    let (mut mark, mut marked_line, mut draws) = (0, 0, 0);
    let mut lines = text.split('\n').enumerate().peekable();
    while let Some((i, line)) = lines.next() {
        let rest = line.trim_start_matches('#');
        // "#1" is a name and "#N/A" a cell.
        let is_word = is_draws && rest.chars().nth(1).is_some_and(char::is_lowercase);
        let is_comment = line.starts_with('#')
            && (rest.starts_with(' ') || is_word || line.trim_end_matches([',', ';']) == "#");
        // NumPy writes its header as a comment.
        let is_header = is_comment
            && !has_begun
            && lines.peek().is_some_and(|(_, next)| starts_with_number(next))
            && rest.split([',', ';', '\t', ' ']).any(|it| names.role(it) != Role::Ignored);
        if is_header {
            kept.push_str(rest.trim_start());
        } else if is_comment && rest.trim_start().starts_with("Adaptation terminated") {
            kept.truncate(mark);
            kept.extend(std::iter::repeat_n('\n', i - marked_line));
            warm_up += std::mem::take(&mut draws);
            (mark, marked_line) = (kept.len(), i);
        } else if is_comment {
            comments.extend((!is_draws && has_begun && comments.len() < 1000).then_some(i + 1));
        } else if !is_markup(line) {
            kept.push_str(line);
            has_begun = true;
            if is_draws && starts_with_number(line) {
                draws += 1;
            } else {
                (mark, marked_line, draws) = (kept.len(), i, 0);
            }
        }
        kept.push('\n');
    }
    notes.extend(left_out("row", comments.iter().map(usize::to_string).collect(), ", after a #"));
    notes.extend((warm_up > 0).then(|| format!("Left out the warm-up draws: {warm_up}.")));
    kept
}

/// An empty line, Excel's hint of the separator, or a fence or rule of Markdown.
fn is_markup(line: &str) -> bool {
    let is_rule = line.contains('|') && line.chars().all(|c| "|-: ".contains(c));
    line.is_empty() || line.starts_with("sep=") || line.starts_with("```") || is_rule
}

/// The first `most` rows. Without a separator each line is a cell.
fn split(text: &str, separator: Option<u8>, most: usize) -> Result<Grid, String> {
    let delimiter = separator.unwrap_or(0);
    let mut reader = (csv::ReaderBuilder::new().has_headers(false).flexible(true))
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let (mut grid, mut record) = (Grid::default(), csv::StringRecord::new());
    (grid.form.separator, grid.form.has_quotes) = (separator, text.contains('"'));
    while grid.rows.len() < most && reader.read_record(&mut record).map_err(|it| it.to_string())? {
        let start = record.position().expect("a record that was read");
        let blank = text.as_bytes()[start.byte() as usize..].iter().take_while(|it| **it == b'\n');
        let row = (start.line() as usize + blank.count()) as u32;
        let fields = record.iter().filter(|field| delimiter != b' ' || !field.is_empty());
        for (i, field) in fields.enumerate() {
            if most == usize::MAX && has_swallowed_rows(field, delimiter, record.len()) {
                let place = format!("row {row}, column {}", i + 1);
                return Err(format!("{place}: a quotation mark opens here and is not closed"));
            }
            grid.push(row, i + 1, field, Kind::Text)?;
        }
    }
    Ok(grid)
}

/// A stray quote makes one cell of the rows after it, which a column of remarks would hide.
fn has_swallowed_rows(field: &str, delimiter: u8, width: usize) -> bool {
    field.split('\n').skip(1).any(|line| {
        let cells = || line.split(char::from(delimiter));
        let is_number =
            |cell: &str| Spelling::of(cell.trim(), false).is_some_and(|it| it.is_bare());
        cells().count() + 1 >= width && cells().any(is_number)
    })
}
