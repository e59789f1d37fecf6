//! The parts of a lesson's file.

use super::Result;
use crate::{course::Exhibit, scenario::Scenario};

/// The `key: value` lines between two `---` at the top.
#[derive(Default)]
pub struct Header<'a> {
    pub scenario: Option<&'a str>,
    /// The names and the values of each `deal` line.
    pub decks: Vec<(&'a str, &'a str)>,
    /// The keys that links have too, as in a link.
    pub view: String,
    sliders: Vec<&'a str>,
}

impl<'a> Header<'a> {
    /// The header, if there is one, and the text after it.
    pub fn split(text: &'a str) -> Result<(Self, &'a str)> {
        let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
        let ((lines, body), mut header) = (parts.unwrap_or(("", text)), Self::default());
        for line in lines.lines().filter(|line| !line.trim().is_empty()) {
            let (key, value) = line.split_once(':').ok_or(format!("“{line}” needs a colon"))?;
            header.read(key.trim(), value.trim())?;
        }
        Ok((header, body))
    }

    fn read(&mut self, key: &'a str, value: &'a str) -> Result<()> {
        let items: Vec<_> = value.split(',').map(str::trim).collect();
        match key {
            "scenario" => self.scenario = Some(value),
            _ if let Some(names) = key.strip_prefix("deal ") => self.decks.push((names, value)),
            "figure" if let Some(item) = items.iter().find(|it| Exhibit::named(it).is_none()) => {
                let known = Exhibit::ALL.map(|it| it.1).join(", ");
                return Err(format!("there is no figure “{item}”; choose from {known}"));
            }
            "sliders" | "along" | "figure" | "ranges" | "tab" => {
                self.view += &format!("&{key}={}", items.join(","));
                self.sliders.extend(items.iter().filter(|_| matches!(key, "sliders" | "along")));
            }
            _ => return Err(format!("the header has an unknown key, “{key}”")),
        }
        Ok(())
    }

    pub fn check_sliders(&self, scenario: &Scenario) -> Result<()> {
        let known: Vec<_> = scenario.sliders().into_iter().map(|slot| slot.key()).collect();
        match self.sliders.iter().find(|key| **key != "none" && scenario.slider(key).is_none()) {
            Some(key) => {
                Err(format!("there is no slider “{key}”; choose from {}", known.join(", ")))
            }
            None => Ok(()),
        }
    }
}

/// Replaces each `{{name}}`.
pub fn fill(text: &str, value: &dyn Fn(&str) -> Result<String>) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("{{") {
        // In TeX a placeholder may come straight after a brace.
        let inner = after.trim_start_matches('{');
        let (name, tail) = inner.split_once("}}").ok_or("a {{ is never closed")?;
        filled.extend([before, &after[..after.len() - inner.len()], &value(name.trim())?]);
        rest = tail;
    }
    Ok(filled + rest)
}

/// A lesson's Markdown, split at its task list.
pub struct Parts<'a> {
    pub opening: &'a str,
    /// The paragraph just above the list.
    pub question: &'a str,
    pub choices: Vec<Choice<'a>>,
    pub explanation: &'a str,
}

pub struct Choice<'a> {
    pub label: &'a str,
    pub is_right: bool,
    /// The indented lines beneath it.
    pub feedback: String,
}

impl<'a> Parts<'a> {
    pub fn split(body: &'a str) -> Result<Self> {
        let starts = ["\n- [ ]", "\n- [x]"].into_iter().filter_map(|mark| body.find(mark));
        let (before, rest) =
            body.split_at(starts.min().ok_or("a lesson needs choices, as “- [ ] …” lines")?);
        let (opening, question) = before.trim_end().rsplit_once("\n\n").unwrap_or(("", before));
        let (list, explanation) = rest.trim_start().split_once("\n\n").unwrap_or((rest, ""));
        let mut choices: Vec<Choice> = Vec::new();
        for line in list.trim().lines() {
            let right = line.strip_prefix("- [x]");
            match (right.or(line.strip_prefix("- [ ]")), choices.last_mut()) {
                (Some(label), _) => choices.push(Choice {
                    label: label.trim(),
                    is_right: right.is_some(),
                    feedback: String::new(),
                }),
                (None, Some(choice)) => choice.feedback.extend([line.trim(), "\n"]),
                (None, None) => {}
            }
        }
        if choices.iter().filter(|choice| choice.is_right).count() != 1 {
            return Err(
                "exactly one choice must be marked [x], with no blank line between choices".into(),
            );
        }
        Ok(Self { opening, question, choices, explanation })
    }
}
