//! The headers that a scenario gives meaning to.

use super::{Purpose, Role, grid::Row, quoted};
use crate::scenario::Scenario;

/// A header is looked for among this many rows.
pub const HEAD: usize = 100;

/// Longer text is no header, and is not worth folding.
const LONGEST: usize = 1000;

/// A factor, or a parameter for draws.
pub struct Quantity<'a> {
    pub name: &'a str,
    pub unit: Option<&'a str>,
    pub range: Option<[f64; 2]>,
    /// Folded: the name, then the label, each also with the unit after it.
    spellings: Vec<String>,
}

pub struct Names<'a> {
    pub purpose: Purpose,
    pub quantities: Vec<Quantity<'a>>,
}

impl<'a> Quantity<'a> {
    fn new(name: &'a str, label: &'a Option<String>, unit: &'a Option<String>) -> Self {
        let (label, labelled) = label.as_deref().map_or(("", None), split_unit);
        let percent = labelled.filter(|unit| is_percent(unit));
        let unit = unit.as_deref().map(str::trim).filter(|unit| !unit.is_empty()).or(percent);
        let words = [name, label].into_iter().filter(|word| !word.is_empty());
        let spellings = words.flat_map(|word| {
            let unit = unit.unwrap_or_default();
            [fold(word), fold(&format!("{word}{unit}")), fold(&format!("{word} in {unit}"))]
        });
        Self { name, unit, range: None, spellings: spellings.collect() }
    }

    pub fn has_unit(&self, unit: &str) -> bool {
        self.unit.is_some_and(|own| same_unit(own, unit))
    }

    /// Why numbers in this unit cannot be taken as they stand.
    pub fn contradiction(&self, unit: &str) -> Option<String> {
        let (name, given) = (self.name, quoted(unit));
        match self.unit {
            _ if self.has_unit(unit) => None,
            _ if unit.contains(char::REPLACEMENT_CHARACTER) => Some(NOT_UTF8.into()),
            Some(own) => Some(format!(
                "the unit is {given}, but the scenario has {name} in {}; convert the numbers, \
                 or change the unit of {name}",
                quoted(own)
            )),
            None if fold(unit).starts_with("log") || fold(unit).starts_with("ln") => {
                Some(format!("{given} marks logarithms; give {name} itself"))
            }
            None if unit.trim_start_matches(['x', '×', '*', ' ']).starts_with("10") => {
                Some(format!("{given} marks a multiple; give {name} itself"))
            }
            None => None,
        }
    }
}

pub const NOT_UTF8: &str = "this text is not UTF-8; save the file as CSV UTF-8 or as .xlsx";

impl<'a> Names<'a> {
    pub fn new(scenario: &'a Scenario, purpose: Purpose) -> Self {
        let factors = scenario.factors().iter().map(|it| Quantity {
            range: it.min.number().ok().zip(it.max.number().ok()).map(Into::into),
            ..Quantity::new(&it.name, &it.label, &it.unit)
        });
        let parameters =
            scenario.parameters.iter().map(|it| Quantity::new(&it.name, &it.label, &it.unit));
        let quantities = match purpose {
            Purpose::Designs => factors.collect(),
            Purpose::Draws => parameters.collect(),
        };
        Self { purpose, quantities }
    }

    pub fn role(&self, header: &str) -> Role {
        if header.len() > LONGEST {
            return Role::Ignored;
        }
        self.quantity(header).map_or_else(|| self.keyword(header), Role::Value)
    }

    /// An exact name comes first, so that `K` and `k` stay apart.
    fn quantity(&self, header: &str) -> Option<usize> {
        // Stan's own columns, such as energy__, are not parameters.
        let is_diagnostic = header.ends_with("__");
        let (name, _) = split_unit(header);
        let (whole, folded) = (fold(header), fold(name));
        let only = |fits: &dyn Fn(&Quantity) -> bool| {
            let mut found = (0..self.quantities.len()).filter(|&i| fits(&self.quantities[i]));
            found.next().filter(|_| found.next().is_none())
        };
        only(&|it| it.name == name)
            .or_else(|| only(&|it| !is_diagnostic && it.spellings.first() == Some(&folded)))
            .or_else(|| {
                only(&|it| {
                    !is_diagnostic && it.spellings.iter().any(|it| *it == whole || *it == folded)
                })
            })
    }

    pub fn keyword(&self, header: &str) -> Role {
        let (name, unit) = split_unit(header);
        match (fold(name).as_str(), self.purpose) {
            // A weight in grams is an animal's.
            ("weight" | "weights", _) if unit.is_none_or(is_percent) => Role::Weight,
            ("runs" | "n", Purpose::Designs) if !unit.is_some_and(is_percent) => Role::Runs,
            ("design" | "designs" | "designname", Purpose::Designs) => Role::Design,
            _ => Role::Ignored,
        }
    }

    /// The row with the most names in it, and how many they are.
    pub fn header(&self, rows: &[Row]) -> Option<(usize, usize)> {
        let score = |row: &Row| {
            let words = row.cells.iter().filter(|cell| !cell.is_number());
            let roles = words.map(|cell| self.role(&cell.text)).filter(|it| *it != Role::Ignored);
            roles.collect::<std::collections::HashSet<_>>().len()
        };
        let scores: Vec<usize> = rows.iter().take(HEAD).map(score).collect();
        let best = *scores.iter().max().filter(|best| **best > 0)?;
        // A title can be a name too; the header is the one that has data under it.
        let has_data = |i: &usize| {
            let under = rows[i + 1..].iter().zip(&scores[i + 1..]);
            let mut under = under.take_while(|(_, score)| **score < best);
            under.any(|(row, _)| row.cells.iter().any(|cell| cell.is_datum()))
        };
        let candidates = || (0..scores.len()).filter(|&i| scores[i] == best);
        Some((candidates().find(has_data).or(candidates().next())?, best))
    }
}

/// Without case, spaces, or the punctuation that programs put in their place.
pub fn fold(text: &str) -> String {
    let counts = |c: &char| !c.is_whitespace() && !"_.,:-[]()/*".contains(*c);
    text.chars().filter(counts).flat_map(char::to_lowercase).collect()
}

/// "Dose (mg/kg)" is a name and a unit; "theta[1]" is all name.
pub fn split_unit(header: &str) -> (&str, Option<&str>) {
    let bracketed = header.strip_suffix([')', ']']).and_then(|it| it.split_once(['(', '[']));
    let percent = || Some((header.strip_suffix('%')?, "%"));
    let is_index = |unit: &str| unit.chars().all(|c| c.is_ascii_digit() || ", ".contains(c));
    match bracketed.or_else(percent) {
        Some((name, unit)) if !is_index(unit) => (name.trim(), Some(unit.trim())),
        _ => (header.trim(), None),
    }
}

pub fn is_percent(unit: &str) -> bool {
    unit.starts_with('%') || fold(unit).starts_with("percent")
}

/// Case is ignored, except where it tells molar from milli: mM, mm and Mm differ.
fn same_unit(a: &str, b: &str) -> bool {
    let spelt = |unit: &str| {
        let unit: String = unit.replace(['µ', 'μ'], "u").split_whitespace().collect();
        match unit.to_lowercase().as_str() {
            "hr" | "hrs" | "hour" | "hours" => "h".into(),
            "mins" | "minute" | "minutes" => "min".into(),
            "sec" | "second" | "seconds" => "s".into(),
            "day" | "days" => "d".into(),
            "percent" => "%".into(),
            lower if lower.len() <= 2 && lower.ends_with('m') => unit,
            lower => lower.replace("mcg", "ug"),
        }
    };
    spelt(a) == spelt(b) || (a == "%" && is_percent(b)) || (b == "%" && is_percent(a))
}
