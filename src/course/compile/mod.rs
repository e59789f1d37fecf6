//! From the files in `public/lessons` to pages: deal the numbers, have the engine fill in its
//! figures, split the lesson at its question, and typeset the parts.

mod deals;
mod figures;
mod index;
mod markup;
mod source;

use std::io;

use self::{
    figures::Figures,
    index::Listing,
    markup::Markup,
    source::{Header, Parts},
};
use super::{Activity, Choice, INDEX, Page};
use crate::scenario::{Entry, Scenario, link};

/// Whatever goes wrong is reported to the lesson's author, in words.
type Result<T> = std::result::Result<T, String>;

/// Each lesson's name and pages, and the index's. `read` gives the text of a file in the folder.
pub fn compile(read: &dyn Fn(&str) -> io::Result<String>) -> Result<Vec<(String, Vec<Page>)>> {
    let read = |file: &str| match read(file) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
        Err(error) => Err(format!("cannot read {file}: {error}")),
    };
    let (index, markup) = (read("index.md")?, Markup::new(&read("glossary.md")?));
    let listings = index::listings(&index)?;
    let opening = markup.html(&index).map_err(|fault| format!("index.md: {fault}"))?;
    let contents = Page { title: "Learn".into(), opening, activity: None, onward: String::new() };
    let lessons = listings.iter().map(|listing| match lesson(listing, &read, &markup) {
        Ok(pages) => Ok((listing.name.clone(), pages)),
        Err(fault) => Err(format!("{}.md: {fault}", listing.name)),
    });
    lessons.chain([Ok((INDEX.into(), vec![contents]))]).collect()
}

fn lesson(
    listing: &Listing,
    read: &dyn Fn(&str) -> Result<String>,
    markup: &Markup,
) -> Result<Vec<Page>> {
    let text = read(&format!("{}.md", listing.name))?;
    let (header, body) = Header::split(&text)?;
    let file = header.scenario.map_or(format!("{}.json", listing.name), String::from);
    let json = read(&file)?;
    let page = |deal: deals::Deal| {
        let dealt = |name: &str| deal.get(name).map(|value| value.to_string());
        let json = source::fill(&json, &|name| dealt(name).ok_or(format!("{name} is not dealt")))?;
        let mut scenario =
            Scenario::from_json(&json).map_err(|fault| format!("{file}: {fault}"))?;
        // The lesson's words take the place of the scenario's own.
        (scenario.title, scenario.notes) = (Some(listing.title.clone()), None);
        header.check_sliders(&scenario)?;
        let link = link::fragment(&scenario) + &header.view;
        let figures = Figures::new(scenario, link::value(&link, "ranges").unwrap_or_default())?;
        let body = source::fill(body, &|name| dealt(name).map_or_else(|| figures.get(name), Ok))?;
        let parts = Parts::split(&body)?;
        Ok(Page {
            title: listing.title.clone(),
            opening: markup.html(&format!("{}\n\n{}", listing.heading, parts.opening))?,
            activity: Some(activity(link, &parts, markup)?),
            onward: markup.html(&listing.onward)?,
        })
    };
    deals::deal(&header.decks)?.into_iter().map(page).collect()
}

fn activity(link: String, parts: &Parts, markup: &Markup) -> Result<Activity> {
    let choice = |choice: &source::Choice| {
        let number = choice.label.strip_prefix('=');
        Ok(Choice {
            label: markup.inline(number.unwrap_or(choice.label))?,
            number: number.map(|text| Entry::typed(text).number()).transpose()?,
            is_right: choice.is_right,
            feedback: markup.inline(&choice.feedback)?,
        })
    };
    let html = markup.html(parts.explanation)?;
    let mut halves = html.split_inclusive("</blockquote>");
    Ok(Activity {
        link,
        question: markup.inline(parts.question)?,
        choices: parts.choices.iter().map(choice).collect::<Result<_>>()?,
        explanation: halves.next().unwrap_or_default().into(),
        afterword: halves.collect(),
    })
}
