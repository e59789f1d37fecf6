//! Numbers as people write them, with either decimal mark.

use std::borrow::Cow;

const SPACES: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// What a cell means under each convention; at least one gives a number.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    /// What follows the number, such as a unit.
    pub suffix: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

impl<'a> Spelling<'a> {
    /// An `exact` number was written by a program, and is the same under both conventions.
    pub fn of(text: &'a str, exact: bool) -> Option<Self> {
        let text = text.strip_prefix('\'').unwrap_or(text);
        let is_exponent = |i: usize| {
            let rest = text[i + 1..].trim_start_matches(['+', '-', '−']);
            rest.starts_with(|c: char| c.is_ascii_digit())
        };
        let ends = |&(i, c): &(usize, char)| match c {
            '0'..='9' | '.' | ',' | '+' | '-' | '−' | '–' => false,
            'e' | 'E' => !is_exponent(i),
            _ => !SPACES.contains(&c),
        };
        let end = text.char_indices().find(ends).map_or(text.len(), |(i, _)| i);
        let digits = match text[..end].trim_end() {
            digits if digits.is_ascii() => Cow::Borrowed(digits),
            digits => Cow::Owned(digits.replace(['−', '–'], "-")),
        };
        let with_point = parse(&digits, '.', ',');
        let is_same = exact || !digits.contains(['.', ',']);
        let with_comma = if is_same { with_point } else { parse(&digits, ',', '.') };
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, suffix: &text[end..] })
    }

    pub fn is_bare(&self) -> bool {
        matches!(self.suffix, "" | "%")
    }

    /// The number, if the convention makes no difference or only one fits.
    pub fn certain(&self) -> Option<f64> {
        match (self.with_point, self.with_comma) {
            (Some(a), Some(b)) if a != b => None,
            (a, b) => a.or(b),
        }
    }

    pub fn with(&self, mark: Mark) -> Option<f64> {
        if mark == Mark::Point { self.with_point } else { self.with_comma }
    }

    /// The decimal mark that this spelling proves.
    pub fn proof(&self) -> Option<Mark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }
}

fn parse(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let separates = |c: char| c == thousands || SPACES.contains(&c);
    let (whole, fraction) = text.split_at(text.find(decimal).unwrap_or(text.len()));
    let value = if fraction.contains(separates) {
        return None;
    } else if whole.contains(separates) {
        let mut groups = whole.trim_start_matches(['+', '-']).split(separates);
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = |it: &str| (1..=3).contains(&it.len()) && is_digits(it) && !it.starts_with('0');
        if !(groups.next().is_some_and(leads) && groups.all(|it| it.len() == 3 && is_digits(it))) {
            return None;
        }
        (whole.replace(separates, "") + &fraction.replace(decimal, ".")).parse()
    } else if decimal == '.' {
        text.parse()
    } else {
        text.replace(decimal, ".").parse()
    };
    value.ok().filter(|value: &f64| value.is_finite())
}

/// Moves the decimal point, so that 7% is the number written 0.07 and not its neighbour.
pub fn shifted(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}
