//! The view of a scenario, as the `&key=value` pairs of a link.

use leptos::prelude::*;

use crate::course::{Exhibit, INDEX};
use crate::scenario::{Entry, edit::Tracks, link};
use crate::study::Wish;
use crate::ui::state::{App, Mode, Section, Tab};

pub fn mode(address: &str) -> Mode {
    let key = link::value(address, "mode");
    Mode::ALL.into_iter().find(|mode| Some(mode.key()) == key).unwrap_or(Mode::Full)
}

pub fn tab(address: &str) -> Tab {
    let key =
        link::value(address, "lesson").map(|_| Tab::Learn.key()).or(link::value(address, "tab"));
    Tab::ALL.into_iter().find(|tab| Some(tab.key()) == key).unwrap_or(Tab::Compare)
}

pub fn read(app: App, address: &str) {
    let (teaching, value) = (&app.teaching, |key| link::value(address, key).unwrap_or_default());
    let listed = |key| value(key).split(',').filter(|item| !item.is_empty());
    teaching.mode.set(mode(address));
    app.tab.set(tab(address));
    if tab(address) == Tab::Learn {
        // The user's own view is left as it was, for their return.
        teaching.lesson.set(link::value(address, "lesson").unwrap_or(INDEX).into());
        return teaching.seed.set(value("seed").parse().unwrap_or(0));
    }
    app.effort.set(value("effort").parse().unwrap_or(0));
    let is_shown = |section: &Section| listed("show").any(|key| key == section.key());
    app.exploring.open.set(Section::ALL.into_iter().filter(is_shown).collect());
    app.exploring.along.set(listed("along").take(2).map(String::from).collect());
    teaching.asking.set(value("ask") == "1");
    teaching.sliders.set(listed("sliders").map(String::from).collect());
    teaching
        .exhibits
        .set(listed("figure").filter_map(Exhibit::named).take(Exhibit::ALL.len()).collect());
    let (usual, or) =
        (Wish::default(), |key, usual| link::value(address, key).map_or(usual, String::from));
    app.planning.wish.set(Wish {
        quantity: value("of").parse().unwrap_or(0),
        relative: value("se").is_empty(),
        error: or("se", or("rse", usual.error)),
        percent: or("sure", usual.percent),
        runs: value("n").into(),
    });
    app.tracks.set(Tracks::decode(value("ranges")));
    app.fit_tracks();
}

pub fn current(app: App) -> String {
    write(app, app.teaching.mode.get(), app.teaching.asking.get())
}

/// The view as it would be in `mode`, and as a question or not.
pub fn write(app: App, mode: Mode, asking: bool) -> String {
    let (teaching, tab, effort) = (&app.teaching, app.tab.get(), app.effort.get());
    let unless =
        |is_default: bool, value: &str| if is_default { String::new() } else { value.into() };
    if tab == Tab::Learn {
        let (lesson, seed) = (teaching.lesson.get(), teaching.seed.get());
        return pairs(&[
            ("tab", unless(lesson != INDEX, tab.key())),
            ("lesson", unless(lesson == INDEX, &lesson)),
            ("seed", unless(seed == 0, &seed.to_string())),
            ("mode", mode.key().into()),
        ]);
    }
    let sections: Vec<_> = app.exploring.open.get().iter().map(|it| it.key()).collect();
    let exhibits: Vec<_> = teaching.exhibits.get().iter().map(|it| it.key()).collect();
    let (wish, usual) = (app.planning.wish.get(), Wish::default());
    let number = |text: &str| {
        Entry::typed(text.trim_end_matches(['%', ' ']))
            .number()
            .map(|it| it.to_string())
            .unwrap_or_default()
    };
    pairs(&[
        ("tab", unless(tab == Tab::Compare, tab.key())),
        ("effort", unless(effort == 0, &effort.to_string())),
        ("show", sections.join(",")),
        ("along", app.exploring.along.get().join(",")),
        ("ranges", app.tracks.with(Tracks::encode)),
        ("of", unless(wish.quantity == 0, &wish.quantity.to_string())),
        ("rse", unless(!wish.relative || wish.error == usual.error, &number(&wish.error))),
        ("se", unless(wish.relative, &number(&wish.error))),
        ("sure", unless(wish.percent == usual.percent, &number(&wish.percent))),
        ("n", number(&wish.runs)),
        ("sliders", teaching.sliders.get().join(",")),
        ("figure", exhibits.join(",")),
        ("ask", unless(!asking, "1")),
        ("mode", mode.key().into()),
    ])
}

fn pairs(pairs: &[(&str, String)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    given.map(|(key, value)| format!("&{key}={value}")).collect()
}
