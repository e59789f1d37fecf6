//! The page. `editors` change the draft in `state`; `browser` carries it to the worker, the
//! address bar and storage; `views` show the findings that come back.

mod browser;
mod controls;
mod dialogs;
mod editors;
mod examples;
mod header;
mod later;
mod share;
mod state;
mod views;

use leptos::{ev, prelude::*};

use later::{Part, later};
use state::{App, Mode, State, Tab, memo};

pub fn mount() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        let message = "Priorwise has stopped. Reload the page to carry on from the last edit.";
        document().body().inspect(|body| body.set_text_content(Some(message)));
    }));
    mount_to_body(|| {
        let app = State::new(examples::first());
        browser::connect(app);
        listen_for_shortcuts(app);
        controls::listen_for_release(app);
        let sandbox = app.sandbox(examples::first());
        later::connect(app, sandbox);
        controls::listen_for_release(sandbox);
        page(app, sandbox)
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Workbench,
    Question,
    Stage,
    Course,
}

fn page(app: App, sandbox: App) -> impl IntoView {
    let teaching = &app.teaching;
    let layout = memo(move || match teaching.mode.get() {
        _ if app.is_learning() => Layout::Course,
        _ if teaching.asking.get() => Layout::Question,
        Mode::Full => Layout::Workbench,
        Mode::Present | Mode::Embed => Layout::Stage,
    });
    let class = move || match layout.get() {
        Layout::Workbench => app.tab.get().key().into(),
        _ => format!("teaching {}", teaching.mode.get().key()),
    };
    let busy = move || {
        app.later.is_awaited()
            || match app.is_learning() {
                true => teaching.loading.get() || sandbox.is_busy(),
                false => app.is_busy(),
            }
    };
    let has_dialogs = Memo::new(move |had: Option<&bool>| {
        had == Some(&true) || app.planning.dialog.get().is_some()
    });
    view! {
        {header::header(app)}
        <main class=class aria-busy=move || busy().to_string()>
            {controls::switch(layout, move |layout| match layout {
                Layout::Workbench => workbench(app),
                Layout::Course => later(app, Part::Course(sandbox)),
                Layout::Question => later(app, Part::Question),
                Layout::Stage => (views::introduction(app), views::outcome(app), later(app, Part::Stage)).into_any(),
            })}
        </main>
        {controls::when(has_dialogs, move || later(app, Part::Dialogs))}
    }
}

fn workbench(app: App) -> AnyView {
    // The search leads with a finding of its own, but faults are always shown.
    let has_verdict = memo(move || match app.tab.get() {
        Tab::Find => app.results.is_stale(),
        tab => tab != Tab::Precision,
    });
    view! {
        <div class="findings">
            {views::introduction(app)}
            {controls::when(memo(move || app.planning.guided.get()), move || later(app, Part::Guide))}
            {views::outcome(app)}
            {controls::when(memo(move || app.tab.get() == Tab::Precision), move || later(app, Part::PrecisionLead))}
            {controls::when(has_verdict, move || views::verdict(app, Some(views::warnings(app))))}
            <div class="view" class:stale=move || app.results.is_stale()>
                {controls::switch(memo(move || app.tab.get()), move |tab| match tab {
                    Tab::Compare => views::compare(app),
                    Tab::Find => later(app, Part::Find),
                    Tab::Precision => later(app, Part::Precision),
                    Tab::Checks => later(app, Part::Checks),
                    Tab::Learn => ().into_any(),
                })}
            </div>
        </div>
        {editors::editors(app)}
    }
    .into_any()
}

/// The page's history replaces the fields' own, which would fall out of step with it.
fn listen_for_shortcuts(app: App) {
    window_event_listener(ev::keydown, move |event| {
        // Escape first closes whatever is open over a presentation.
        let is_covered = || matches!(document().query_selector(":popover-open"), Ok(Some(_)));
        if event.key() == "Escape"
            && app.teaching.mode.get_untracked() == Mode::Present
            && !is_covered()
        {
            app.teaching.mode.set(Mode::Full);
        }
        let is_own_work = untrack(|| {
            app.teaching.mode.get() != Mode::Embed
                && !app.is_learning()
                && app.planning.dialog.get().is_none()
        });
        if !is_own_work || !(event.ctrl_key() || event.meta_key()) || event.alt_key() {
            return;
        }
        match (event.key().as_str(), event.shift_key()) {
            ("z" | "Z", false) => app.undo(),
            ("z" | "Z", true) | ("y", false) => app.redo(),
            ("s", false) => browser::save_file(app),
            _ => return,
        }
        event.prevent_default();
    });
}
