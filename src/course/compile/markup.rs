//! Markdown to HTML, with TeX as MathML and `[[terms]]` defined from the glossary.

use std::{cell::Cell, collections::BTreeMap};

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, html};

use super::Result;
use crate::course::INDEX;

pub struct Markup {
    glossary: BTreeMap<String, String>,
    maths: LatexToMathML,
    /// Numbers the definitions, whose ids must differ within a page.
    terms: Cell<usize>,
}

impl Markup {
    /// The glossary has a `- term: definition` line for each term.
    pub fn new(glossary: &str) -> Self {
        let entries = glossary.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
        Self {
            glossary: entries.map(|(term, words)| (term.to_lowercase(), words.into())).collect(),
            maths: LatexToMathML::new(MathCoreConfig::default()).expect("there are no macros"),
            terms: Cell::new(0),
        }
    }

    pub fn html(&self, markdown: &str) -> Result<String> {
        let options = Options::ENABLE_MATH
            | Options::ENABLE_TABLES
            | Options::ENABLE_WIKILINKS
            | Options::ENABLE_SMART_PUNCTUATION;
        // What closes the term that is open.
        let mut definition: Option<String> = None;
        let convert = |event| {
            let html = match event {
                Event::InlineMath(tex) => self.mathml(&tex, MathDisplay::Inline)?,
                Event::DisplayMath(tex) => {
                    format!(
                        r#"<span class="display">{}</span>"#,
                        self.mathml(&tex, MathDisplay::Block)?
                    )
                }
                Event::Start(Tag::Link {
                    link_type: LinkType::WikiLink { .. }, dest_url, ..
                }) => {
                    let [open, close] = self.term(&dest_url)?;
                    definition = Some(close);
                    open
                }
                Event::End(TagEnd::Link) if let Some(close) = definition.take() => close,
                Event::Start(Tag::Link { ref dest_url, .. })
                    if let Some(name) = lesson_in(dest_url) =>
                {
                    match name {
                        INDEX => r##"<a href="#tab=learn">"##.into(),
                        name => format!(r##"<a href="#lesson={name}">"##),
                    }
                }
                event => return Ok(event),
            };
            Ok(Event::InlineHtml(html.into()))
        };
        let events: Vec<_> =
            Parser::new_ext(markdown, options).map(convert).collect::<Result<_>>()?;
        let mut text = String::new();
        html::push_html(&mut text, events.into_iter());
        Ok(without_styles(&text))
    }

    /// One paragraph, without its tags.
    pub fn inline(&self, markdown: &str) -> Result<String> {
        Ok(self.html(markdown)?.trim().trim_start_matches("<p>").trim_end_matches("</p>").into())
    }

    fn mathml(&self, tex: &str, display: MathDisplay) -> Result<String> {
        let converted = self.maths.convert_with_local_state(tex, display);
        let mathml = converted.map_err(|error| format!("in ${tex}$: {error}"))?.mathml;
        // Brackets stretch only in a maths font, which phones lack, so the style sheet draws them.
        let opened = mathml.replace("<mo>(</mo><mtable", r#"<mtable class="round""#);
        Ok(opened.replace("</mtable><mo>)</mo>", "</mtable>"))
    }

    /// The HTML before and after a term.
    fn term(&self, term: &str) -> Result<[String; 2]> {
        let key = term.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let words = self.glossary.get(&key).ok_or(format!("“{term}” is not in glossary.md"))?;
        let id = format!("term-{}", self.terms.replace(self.terms.get() + 1));
        Ok([
            format!(r#"<span class="term"><dfn tabindex="0" aria-describedby="{id}">"#),
            format!(
                r#"</dfn><span role="tooltip" id="{id}">{}</span></span>"#,
                self.inline(words)?
            ),
        ])
    }
}

fn lesson_in(address: &str) -> Option<&str> {
    address.strip_suffix(".md").filter(|name| crate::course::is_lesson_name(name))
}

/// Both converters align cells with style attributes, which the content security policy forbids.
fn without_styles(html: &str) -> String {
    let mut parts = html.split(r#" style=""#);
    let first = parts.next();
    first
        .into_iter()
        .chain(parts.map(|part| part.split_once('"').map_or(part, |it| it.1)))
        .collect()
}
