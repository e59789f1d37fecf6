//! The page. `editors` change the draft in `state`; `browser` carries it to the worker, the
//! address bar and storage; `views` show the findings that come back.

mod browser;
mod controls;
mod editors;
mod examples;
mod header;
mod state;
mod views;

use leptos::{ev, prelude::*};

use state::{App, State, Tab, memo};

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
        page(app)
    });
}

fn page(app: App) -> impl IntoView {
    let results = &app.results;
    view! {
        {header::header(app)}
        <main
            class=move || app.tab.get().key()
            aria-busy=move || results.busy.get().to_string()
        >
            <div class="findings">
                {views::introduction(app)}
                {views::verdict(app)}
                <div class="view" class:stale=move || results.is_stale()>
                    {controls::switch(memo(move || app.tab.get()), move |tab| match tab {
                        Tab::Compare => views::compare(app),
                        Tab::Checks => views::checks(app),
                    })}
                </div>
            </div>
            {editors::editors(app)}
        </main>
    }
}

/// The page's history replaces the fields' own, which would fall out of step with it.
fn listen_for_shortcuts(app: App) {
    window_event_listener(ev::keydown, move |event| {
        if !(event.ctrl_key() || event.meta_key()) || event.alt_key() {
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
