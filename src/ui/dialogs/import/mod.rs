//! A table is chosen, previewed and then taken in. Until then nothing changes.

mod intake;
mod preview;

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;

use crate::import::Purpose;
use crate::scenario::Scenario;
use crate::ui::browser;
use crate::ui::controls::{button, select, switch, when};
use crate::ui::state::{App, Dialog, Read, memo};

/// A longer paste is not shown in the box, which would be slow to lay it out.
const LONGEST_SHOWN: usize = 20_000;

pub fn import(app: App) -> AnyView {
    let planning = &app.planning;
    let purpose = memo(move || match planning.dialog.get() {
        Some(Dialog::Import(Some(purpose))) => purpose,
        _ => planning.read.get().map_or(Purpose::Designs, |read| read.purpose),
    });
    let purposes = [(Purpose::Designs, "Designs"), (Purpose::Draws, "Draws for the prior")];
    let options =
        memo(move || purposes.map(|(it, title)| (title.into(), it == purpose.get())).into());
    let choose = move |k: usize| {
        let purpose = Some(purposes[k].0);
        planning.dialog.set(Some(Dialog::Import(purpose)));
        planning.table.update(|table| {
            table.iter_mut().for_each(|it| (it.purpose, it.roles) = (purpose, None))
        });
    };
    let lacks_model =
        app.watch(move |draft| purpose.get() == Purpose::Designs && draft.regression().is_none());
    let rest = move |lacks_model: bool| {
        match lacks_model {
        true => view! {
            <p>"A table of designs needs a regression model, whose factors its columns can be."</p>
            <button class="primary" on:click=move |_| planning.dialog.set(Some(Dialog::Gallery))>"Choose a model"</button>
        }
        .into_any(),
        false => (source(app, purpose), when(memo(move || planning.read.with(Option::is_some)), move || preview::preview(app))).into_any(),
    }
    };
    view! {
        <label class="row hint">"The table holds" {select("The table holds".into(), options, Box::new(choose))}</label>
        {switch(lacks_model, rest)}
    }
    .into_any()
}

/// What a table's columns can be values of.
fn value_names(draft: &Scenario, purpose: Purpose) -> Vec<String> {
    match purpose {
        Purpose::Designs => draft.factors().iter().map(|it| it.name.clone()).collect(),
        Purpose::Draws => draft.parameters.iter().map(|it| it.name.clone()).collect(),
    }
}

fn source(app: App, purpose: Memo<Purpose>) -> AnyView {
    let (chooser, text) = (NodeRef::<html::Input>::new(), NodeRef::<html::Textarea>::new());
    Effect::new(move |_| text.get().map(|it| it.focus().is_ok()));
    let empty = move || text.get_untracked().into_iter().for_each(|it| it.set_value(""));
    let chosen = move |_| {
        if let Some(file) = chooser.get_untracked().and_then(|input| browser::chosen_file(&input)) {
            empty();
            browser::open_file(app, file);
        }
    };
    let paste = move |event: ev::ClipboardEvent| {
        if let Some(text) =
            browser::pasted(event.unchecked_ref()).filter(|text| text.len() > LONGEST_SHOWN)
        {
            event.prevent_default();
            empty();
            browser::import_text(app, &text);
        }
    };
    let hint = app.watch(move |draft| {
        let more = match purpose.get() {
            Purpose::Designs => "; optionally runs or weight, and design",
            Purpose::Draws => ", or some of them. Stan’s CSV will do as it is",
        };
        format!(
            "CSV, TSV or xlsx. Columns: {}{more}.",
            value_names(draft, purpose.get()).join(", ")
        )
    });
    view! {
        <textarea
            node_ref=text
            aria-label="Table"
            rows="4"
            spellcheck="false"
            placeholder="Paste cells from a spreadsheet here, or drop a file"
            on:paste=paste
            on:input=move |event| browser::import_text(app, &event_target_value(&event))
        />
        <div class="row apart">
            <span class="hint">{hint}</span>
            {button("Choose a file…", move || chooser.get_untracked().into_iter().for_each(|input| input.click()))}
        </div>
        <input type="file" accept=".csv,.tsv,.txt,.xlsx" hidden node_ref=chooser on:change=chosen />
    }
    .into_any()
}

/// A part of the latest reading.
fn part<T: Default + PartialEq + Send + Sync + 'static>(app: App, of: fn(&Read) -> T) -> Memo<T> {
    memo(move || app.planning.read.get().map(|read| of(&read)).unwrap_or_default())
}
