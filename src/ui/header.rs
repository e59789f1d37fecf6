//! The tabs, the menus and the notice beneath them.

use std::time::Duration;

use leptos::{html, prelude::*};

use super::controls::{Icon, button, icon, icon_button, switch};
use super::later::{Part, later};
use super::state::{App, Dialog, Mode, Notice, Tab, memo};
use super::{browser, examples, share};
use crate::{course::INDEX, scenario::Scenario};

pub fn header(app: App) -> AnyView {
    let mode = memo(move || app.teaching.mode.get());
    view! {
        <header class=move || mode.get().key()>
            <span class="brand"><img src="./icon.svg" alt="" width="22" height="22" />"Priorwise"</span>
            {switch(mode, move |mode| match mode {
                Mode::Full => tools(app),
                Mode::Present | Mode::Embed => way_out(app, mode),
            })}
            <div class="notices" aria-live="polite">{move || app.notice.get().map(|it| notice(app, it))}</div>
        </header>
    }
    .into_any()
}

fn way_out(app: App, mode: Mode) -> AnyView {
    let link = Signal::derive(move || browser::link(app, Mode::Full, app.teaching.asking.get()));
    if mode == Mode::Embed {
        return view! { <a href=link target="_blank" rel="noopener">"Open in the full app"</a> }
            .into_any();
    }
    (
        later(app, Part::QrCode(link)),
        button("Leave (Esc)", move || app.teaching.mode.set(Mode::Full)),
    )
        .into_any()
}

fn tools(app: App) -> AnyView {
    let tab = move |tab: Tab| {
        let current = move || (app.tab.get() == tab).then_some("page");
        let choose = move |_| {
            // Learn returns to the open lesson, and from there to the list.
            if tab == Tab::Learn && untrack(|| app.is_learning()) {
                app.teaching.lesson.set(INDEX.into());
                app.teaching.seed.set(0);
            }
            app.tab.set(tab)
        };
        // A phone has room for one word a tab.
        let (first, rest) =
            tab.title().split_at(tab.title().find(' ').unwrap_or(tab.title().len()));
        view! { <button aria-label=tab.title() aria-current=current on:click=choose><span>{first} <span class="rest">{rest}</span></span></button> }
    };
    let can_undo = Signal::derive(move || {
        !app.is_learning() && app.history.with(|history| !history.past.is_empty())
    });
    let can_redo = Signal::derive(move || {
        !app.is_learning() && app.history.with(|history| !history.future.is_empty())
    });
    let shortcut = move |title: &'static str, dialog| {
        view! { <button class="shortcut" on:click=move |_| show(app, dialog)>{title}</button> }
    };
    view! {
        <nav aria-label="Views">{Tab::ALL.map(tab)}</nav>
        <div class="menus">
            {shortcut("Plan a study", Dialog::Gallery)}
            {examples_menu(app)}
            {file_menu(app)}
            {shortcut("Export", Dialog::Export)}
        </div>
        <div class="actions">
            {icon_button(Icon::Undo, "Undo".into(), can_undo, move || app.undo())}
            {icon_button(Icon::Redo, "Redo".into(), can_redo, move || app.redo())}
            {share::share(app)}
        </div>
    }
    .into_any()
}

/// A dialog is about the user's own scenario, which a lesson would hide.
fn show(app: App, dialog: Dialog) {
    if untrack(|| app.is_learning()) {
        app.tab.set(Tab::Compare);
    }
    app.planning.dialog.set(Some(dialog));
}

/// `items` is called afresh each time that the menu opens.
fn menu(title: &'static str, items: impl Fn(&'static str) -> AnyView + Send + 'static) -> AnyView {
    let openings = Trigger::new();
    view! {
        <button popovertarget=title on:click=move |_| openings.notify()>{title} {icon(Icon::Down)}</button>
        <div id=title class="menu" popover="auto">
            {move || {
                openings.track();
                items(title)
            }}
        </div>
    }
    .into_any()
}

fn item(menu: &'static str, title: String, detail: String, act: Box<dyn Fn()>) -> AnyView {
    view! {
        <button popovertarget=menu popovertargetaction="hide" on:click=move |_| act()>
            <span>{title}</span>
            <small>{detail}</small>
        </button>
    }
    .into_any()
}

fn opener(app: App, menu: &'static str, scenario: Scenario, detail: String) -> AnyView {
    let title = scenario.title.clone().unwrap_or("Untitled".into());
    item(menu, title, detail, Box::new(move || app.open(scenario.clone())))
}

fn examples_menu(app: App) -> AnyView {
    menu("Examples", move |menu| {
        let example = |scenario: Scenario| {
            let formula = scenario.regression().map(|regression| regression.formula.0.clone());
            opener(app, menu, scenario, formula.unwrap_or("information entered directly".into()))
        };
        examples::all().map(example).collect_view().into_any()
    })
}

fn file_menu(app: App) -> AnyView {
    let chooser = NodeRef::<html::Input>::new();
    let chosen = move |_| {
        if let Some(file) = chooser.get_untracked().and_then(|input| browser::chosen_file(&input)) {
            browser::open_file(app, file);
        }
    };
    let menu = menu("File", move |menu| {
        let choose = move || chooser.get_untracked().into_iter().for_each(|input| input.click());
        let recent = browser::Work::recent().into_iter().map(|work| {
            let time = js_sys::Date::new(&work.time.into());
            let time = time.to_locale_string("default", &wasm_bindgen::JsValue::UNDEFINED);
            let title = work.title().unwrap_or("Untitled".into());
            item(menu, title, time.into(), Box::new(move || work.open(app)))
        });
        let recent: Vec<_> = recent.collect();
        let dialog = |title: &str, detail: &str, dialog| {
            item(menu, title.into(), detail.into(), Box::new(move || show(app, dialog)))
        };
        view! {
            {dialog("Plan a study…", "starting from a model", Dialog::Gallery)}
            {item(menu, "Open…".into(), "a scenario file".into(), Box::new(choose))}
            {dialog("Import…", "designs or draws, from a spreadsheet", Dialog::Import(None))}
            {item(menu, "Save".into(), "as a scenario file".into(), Box::new(move || browser::save_file(app)))}
            {dialog("Export…", "a report, a run sheet or CSV", Dialog::Export)}
            {(!recent.is_empty()).then(|| view! { <p>"Your recent work in this browser"</p> })}
            {recent}
        }
        .into_any()
    });
    view! {
        {menu}
        <input type="file" accept=".json,application/json" hidden node_ref=chooser on:change=chosen />
    }
    .into_any()
}

fn notice(app: App, notice: Notice) -> AnyView {
    let dismiss = move || app.notice.set(None);
    let (class, text, action) = match notice.clone() {
        Notice::Done(text) => {
            let expire = move || app.notice.update(|shown| drop(shown.take_if(|it| *it == notice)));
            set_timeout(expire, Duration::from_secs(8));
            ("notice", text, None)
        }
        Notice::Problem(text) => ("notice problem", text, None),
        Notice::TooLarge => (
            "notice problem",
            "This scenario is too large for a link. To share it, save it as a file.".into(),
            Some(button("Save file", move || browser::save_file(app))),
        ),
    };
    let close = icon_button(Icon::Close, "Dismiss".into(), true.into(), dismiss);
    view! { <div class=class><p>{text}</p> {action} {close}</div> }.into_any()
}
