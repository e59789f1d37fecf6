//! The half of the page that the first screen does not need, which is fetched afterwards.
//!
//! Whatever can be reached only through [`second_half`] is cut out of the page's WebAssembly by
//! `scripts/split-page.sh`.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use super::controls::{button, switch};
use super::state::{App, Section, memo};
use super::{browser, dialogs, editors, share, views};

/// How long the first result has the connection to itself.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Part {
    Find,
    PrecisionLead,
    Precision,
    Checks,
    Section(Section),
    Guide,
    Fold(editors::Fold),
    Dialogs,
    /// With whether the link is to ask a question.
    Sharing(RwSignal<bool>),
    QrCode(Signal<Option<String>>),
    /// With the lessons' sandbox.
    Course(App),
    Question,
    Stage,
}

fn view(app: App, part: Part) -> AnyView {
    match part {
        Part::Find => views::find(app),
        Part::PrecisionLead => views::precision_lead(app),
        Part::Precision => views::precision(app),
        Part::Checks => views::checks(app),
        Part::Section(section) => views::section(app, section),
        Part::Guide => views::guide(app),
        Part::Fold(fold) => editors::unfolded(app, fold),
        Part::Dialogs => dialogs::dialogs(app),
        Part::Sharing(as_question) => share::ways(app, as_question),
        Part::QrCode(link) => share::qr_code(link),
        Part::Course(sandbox) => views::learn(app, sandbox),
        Part::Question => views::question(app),
        Part::Stage => views::stage(app),
    }
}

#[derive(Clone, Copy)]
struct Half {
    view: fn(App, Part) -> AnyView,
    connect: fn(App, App),
}

#[wasm_split(later, fallible)]
fn second_half() -> Result<Half, SplitLoaderError> {
    Ok(Half { view, connect: browser::connect_planner })
}

/// The state of the download.
#[derive(Clone, Copy, Default)]
pub struct Later {
    half: RwSignal<Option<Half>>,
    has_failed: RwSignal<bool>,
    /// The parts on the page that are waiting for it.
    waiting: RwSignal<u32>,
}

impl Later {
    pub fn is_awaited(self) -> bool {
        self.waiting.get() > 0 && self.half.with(Option::is_none) && !self.has_failed.get()
    }

    fn fetch(self) {
        self.has_failed.set(false);
        spawn_local(async move {
            match second_half().await {
                Ok(half) => self.half.maybe_update(|it| it.replace(half).is_none()),
                Err(_) => self.has_failed.set(true),
            }
        });
    }
}

pub fn connect(app: App, sandbox: App) {
    let later = app.later;
    let has_result = Memo::new(move |had: Option<&bool>| had == Some(&true) || !app.is_busy());
    Effect::new(move || {
        if has_result.get() {
            set_timeout(move || later.fetch(), PAUSE);
        }
    });
    Effect::new(move |_| later.half.get().map(|half| untrack(|| (half.connect)(app, sandbox))));
}

/// A part of the second half, once that has come.
pub fn later(app: App, part: Part) -> AnyView {
    let later = app.later;
    if let Some(half) = later.half.get_untracked() {
        return (half.view)(app, part);
    }
    later.fetch();
    later.waiting.update(|count| *count += 1);
    on_cleanup(move || later.waiting.update(|count| *count -= 1));
    let state = memo(move || (later.half.with(Option::is_some), later.has_failed.get()));
    switch(state, move |(_, has_failed)| match later.half.get_untracked() {
        Some(half) => (half.view)(app, part),
        None if has_failed => {
            let words = "This part of Priorwise could not be downloaded. Check the connection.";
            view! { <p class="fault" role="alert">{words} {button("Try again", move || later.fetch())}</p> }.into_any()
        }
        None => ().into_any(),
    })
}
