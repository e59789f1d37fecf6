//! The order of the course, which is the order of the links in `index.md`.

use super::Result;
use crate::course::{INDEX, is_lesson_name};

/// A lesson's place in the course. The heading and the links are Markdown.
pub struct Listing {
    pub name: String,
    pub title: String,
    pub heading: String,
    pub onward: String,
}

pub fn listings(index: &str) -> Result<Vec<Listing>> {
    let (mut part, mut entries) = ("Contents", Vec::new());
    for line in index.lines() {
        part = line.strip_prefix("## ").unwrap_or(part);
        entries.extend(entry(line).map(|(title, name)| (part, title, name)));
    }
    let listing = |(k, &(part, title, name)): (usize, &(&str, &str, &str))| {
        if !is_lesson_name(name) || name == INDEX {
            return Err(format!(
                "index.md: name “{name}.md” with letters, digits and hyphens only"
            ));
        }
        let count = |end: usize| entries[..end].iter().filter(|it| it.0 == part).count();
        let place =
            format!("[Contents](index.md) · {part}, {} of {}", count(k + 1), count(entries.len()));
        let link = |word: &str, k: usize| {
            entries
                .get(k)
                .map(|(_, title, name)| format!("[<small>{word}</small> {title}]({name}.md)"))
        };
        let next =
            link("Next", k + 1).unwrap_or("[<small>The end</small> Contents](index.md)".into());
        let previous = k.checked_sub(1).and_then(|k| link("Back", k)).unwrap_or_default();
        let (heading, onward) = (format!("{place}\n\n# {title}"), format!("{previous} {next}"));
        Ok(Listing { name: name.into(), title: title.into(), heading, onward })
    };
    entries.iter().enumerate().map(listing).collect()
}

/// The title and the name in a list item that starts with a link to a lesson.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (bullet, link) = line.split_once(" [")?;
    let (title, rest) = link.split_once("](")?;
    let is_item = bullet.chars().all(|c| c.is_ascii_digit() || "-*. ".contains(c));
    Some((title, rest.split_once(".md)")?.0)).filter(|_| is_item)
}
