//! The sections folded away beneath the curves. Nothing is computed for one until it is open.

mod arithmetic;
mod draws;
mod flips;
mod why;

use leptos::{html, prelude::*};

use super::find;
use crate::ui::controls::{select, when};
use crate::ui::later::{Part, later};
use crate::ui::state::{App, Section, memo};

pub fn sections(app: App) -> AnyView {
    [Section::Flips, Section::Why, Section::Arithmetic, Section::Draws]
        .map(|section| folded(app, section))
        .into_any()
}

pub fn folded(app: App, section: Section) -> AnyView {
    let (is_open, details) =
        (memo(move || app.exploring.shows(section)), NodeRef::<html::Details>::new());
    let toggled = move |_| {
        let now = details.get_untracked().is_some_and(|details| details.open());
        if now != is_open.get_untracked() {
            app.exploring.show(section, now);
        }
    };
    view! {
        <details class="panel section" node_ref=details prop:open=is_open on:toggle=toggled>
            <summary><h2>{section.title()}</h2></summary>
            {when(is_open, move || later(app, Part::Section(section)))}
        </details>
    }
    .into_any()
}

/// It is filled only while the section counts as open.
pub fn body(app: App, section: Section) -> AnyView {
    let is_explored = matches!(section, Section::Flips | Section::Draws);
    let busy =
        move || (app.results.busy.get() || is_explored && app.exploring.busy.get()).to_string();
    let content = match section {
        Section::Flips => flips::flips(app),
        Section::Why => why::why(app),
        Section::Arithmetic => arithmetic::arithmetic(app),
        Section::Draws => draws::draws(app),
        Section::Shortcut => find::shortcut(app),
        Section::ByHand => find::by_hand(app),
    };
    view! { <div class="stack" role="group" aria-label=section.title() aria-busy=busy>{content}</div> }.into_any()
}

/// A list of `titles` with its label before it.
pub fn picker(
    label: &'static str,
    titles: Memo<Vec<String>>,
    chosen: Signal<usize>,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let options = memo(move || {
        titles.get().into_iter().enumerate().map(|(k, title)| (title, k == chosen.get())).collect()
    });
    view! { <label class="row hint">{label} {select(label.into(), options, Box::new(choose))}</label> }.into_any()
}
