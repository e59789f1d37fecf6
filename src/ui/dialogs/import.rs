//! A table's columns as they were read, to be matched and taken in. Until then nothing changes.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;

use crate::import::{Column, Imported, Purpose, Role};
use crate::report;
use crate::scenario::edit::{Intake, Slot};
use crate::scenario::{Design, Entry, Place, Scenario, limits};
use crate::ui::browser;
use crate::ui::controls::{button, each, select, switch, text_box, tick, when};
use crate::ui::state::{App, Dialog, Read, memo};

/// A longer paste is not shown in the box, which would be slow to lay it out.
const LONGEST_SHOWN: usize = 20_000;

/// A table with more columns than this has its matched ones listed first.
const FEW_COLUMNS: usize = 8;
const MOST_COLUMNS: usize = 100;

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
        false => (source(app, purpose), when(memo(move || planning.read.with(Option::is_some)), move || preview(app))).into_any(),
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

fn preview(app: App) -> AnyView {
    let columns = part(app, |read| read.reading.columns.clone());
    let order = memo(move || {
        let mut order: Vec<_> =
            columns.get().iter().map(|it| it.role == Role::Ignored).zip(0..).collect();
        if order.len() > FEW_COLUMNS {
            order.sort_unstable();
            order.truncate(MOST_COLUMNS);
        }
        order
    });
    let row = move |k: usize| {
        column(app, columns, memo(move || order.with(|it| it.get(k).map_or(0, |it| it.1))))
    };
    let remarks = part(app, |read| {
        let faults = read
            .reading
            .result
            .as_ref()
            .err()
            .into_iter()
            .flatten()
            .map(|it| ("fault", report::sentence(it)));
        faults.chain(read.reading.notes.iter().map(|it| ("hint", it.clone()))).collect::<Vec<_>>()
    });
    let remarks = move || {
        remarks
            .get()
            .into_iter()
            .map(|(class, text)| view! { <p class=class>{text}</p> })
            .collect_view()
    };
    let found = part(app, |read| match &read.reading.result {
        Ok(Imported::Designs(designs)) => designs.iter().map(summary).collect::<Vec<_>>().join(" "),
        Ok(Imported::Draws(draws)) => format!(
            "{} draws of {}.",
            report::count(draws.rows.len()),
            report::list(&draws.parameters)
        ),
        Err(_) => "The table cannot be imported yet.".into(),
    });
    // Some doubts, such as a column that might hold counts, are for the user to settle.
    let is_in_doubt = part(app, |read| {
        read.reading.result.is_err()
            && read.table.roles.is_none()
            && read.reading.columns.iter().any(|it| it.role != Role::Ignored)
    });
    let outcome = part(app, |read| read.reading.result.is_ok().then_some(read.purpose));
    view! {
        <div class="columns" role="group" aria-label="Columns">{each(memo(move || order.with(Vec::len)), row)}</div>
        <div role="status"><p><strong>{found}</strong></p> {remarks}</div>
        {when(is_in_doubt, move || button("Use the columns as shown", move || assign(app, columns.get_untracked().iter().map(|it| it.role).collect())))}
        {switch(outcome, move |outcome| outcome.map(|purpose| finish(app, purpose)).into_any())}
    }
    .into_any()
}

fn summary(design: &Design) -> String {
    let points = design.points.as_ref().map_or(0, |points| points.len());
    let size = match design.total_runs() {
        None => ", with weights".into(),
        Some(runs) if runs == points as f64 => String::new(),
        Some(runs) => format!(", {} runs", report::precision::runs(runs)),
    };
    format!("{}: {} points{size}.", design.name, report::count(points))
}

fn assign(app: App, roles: Vec<Role>) {
    let purpose = app.planning.read.get_untracked().map(|read| read.purpose);
    app.planning.table.update(|table| {
        if let Some(table) = table {
            (table.roles, table.purpose) = (Some(roles), purpose);
        }
    });
}

fn column(app: App, columns: Memo<Vec<Column>>, index: Memo<usize>) -> AnyView {
    let column = memo(move || columns.with(|all| all.get(index.get()).cloned()));
    let purpose = part(app, |read| Some(read.purpose));
    let roles = app.watch(move |draft| {
        let purpose = purpose.get().unwrap_or(Purpose::Designs);
        let values = value_names(draft, purpose)
            .into_iter()
            .enumerate()
            .map(|(k, name)| (Role::Value(k), name));
        let others = [
            (Role::Ignored, "leave out"),
            (Role::Weight, "weight"),
            (Role::Runs, "runs"),
            (Role::Design, "design name"),
        ];
        let others = others.into_iter().take(if purpose == Purpose::Draws { 2 } else { 4 });
        values.chain(others.map(|(role, title)| (role, title.into())).rev()).collect::<Vec<_>>()
    });
    let options = memo(move || {
        let chosen = column.get().map(|it| it.role);
        roles.get().into_iter().map(|(role, title)| (title, Some(role) == chosen)).collect()
    });
    let choose = move |k: usize| {
        let (role, index) = (roles.get_untracked()[k].0, index.get_untracked());
        let reassign = |(c, column): (usize, Column)| match column.role {
            _ if c == index => role,
            held if held == role => Role::Ignored,
            held => held,
        };
        assign(app, columns.get_untracked().into_iter().enumerate().map(reassign).collect());
    };
    let unit = app.watch(move |draft| match column.get()? {
        Column { role: Role::Value(j), unit: Some(unit), .. }
            if purpose.get() == Some(Purpose::Designs) =>
        {
            (Slot::FactorUnit(j).read(draft) != unit).then_some((j, unit))
        }
        _ => None,
    });
    let adopt = move |(j, unit): (usize, String)| {
        button(format!("Work in {unit}"), move || {
            app.edit(|draft| Slot::FactorUnit(j).write(draft, &unit))
        })
    };
    let name = memo(move || column.get().map(|it| it.name).unwrap_or_default());
    view! {
        <div class="row">
            <span class="gist"><strong>{name}</strong>" "{move || column.get().map(|it| it.sample.join(" · "))}</span>
            {move || unit.get().map(adopt)}
            {select(Signal::derive(move || format!("Column {}", name.get())), options, Box::new(choose))}
        </div>
    }
    .into_any()
}

/// The choices of how the table joins the scenario, and the button that makes it so.
fn finish(app: App, purpose: Purpose) -> AnyView {
    let planning = &app.planning;
    // A model from the gallery has only stand-ins for the user's design and ranges.
    let is_new = planning.guided.get_untracked() && !planning.imported.get_untracked();
    let (replaces, sets_ranges, repeats) =
        (RwSignal::new(is_new), RwSignal::new(is_new), RwSignal::new(String::new()));
    let keeps_control = RwSignal::new(is_new);
    let lacks_counts = part(app, |read| {
        read.reading.columns.iter().all(|it| !matches!(it.role, Role::Runs | Role::Weight))
    });
    let count = memo(move || {
        let text = Some(repeats.get()).filter(|text| lacks_counts.get() && !text.trim().is_empty());
        text.map(|text| Place::default().whole(&Entry::typed(&text), 1.0).map_err(|it| it.cause))
            .transpose()
    });
    let joined = move |sets_ranges: bool, keeps_control: bool| {
        let read = planning
            .read
            .get()
            .filter(|read| planning.table.with(|it| it.as_ref() == Some(&read.table)))?;
        let mut next = Scenario::clone(&app.draft.get());
        match read.reading.result.as_ref().ok()? {
            Imported::Draws(draws) => next.take_draws(draws.clone()),
            Imported::Designs(designs) => next.take_designs(
                designs,
                &Intake {
                    replaces: replaces.get(),
                    sets_ranges,
                    keeps_control,
                    repeats: count.get().ok()?,
                },
            ),
        }
        Some(Arc::new(next))
    };
    let next = memo(move || joined(sets_ranges.get(), keeps_control.get()));
    let excess = memo(move || limits::DESIGNS.admit(next.get()?.designs.len()).err());
    let take = move |_| {
        let Some(next) = next.get_untracked() else { return };
        app.edit(|draft| *draft = Scenario::clone(&next));
        planning.imported.update(|it| *it |= purpose == Purpose::Designs);
        planning.close_dialog();
    };
    let choices = (purpose == Purpose::Designs).then(|| {
        let ranges = move || {
            let fitted = joined(true, false)?;
            let ranges = fitted.factors().iter().map(|it| format!("{} from {} to {}", it.name, it.min, it.max));
            let runs = fitted.search.iter().flat_map(|it| &it.runs).map(|runs| format!("{runs} runs"));
            Some(ranges.chain(runs).collect::<Vec<_>>().join(", "))
        };
        let flag = |label: &str, flag: RwSignal<bool>| tick(label.into(), memo(move || flag.get()), Box::new(move |it| flag.set(it)));
        let has_control = memo(move || joined(false, false).is_some_and(|it| it.control_runs().is_some()));
let counter = move || {
            let (text, fault) = (memo(move || repeats.get()), memo(move || count.get().err()));
            text_box("Runs for each row, such as animals per dose".into(), "1", text, fault, Box::new(move |it| repeats.set(it)))
        };
        view! {
            {when(lacks_counts, counter)}
            {flag("Replace the present designs", replaces)}
            <div class="row wrapping">{flag("Fit the search to the designs", sets_ranges)} <span class="hint">{ranges}</span></div>
            {when(has_control, move || flag("Keep its control group in any better plan", keeps_control))}
        }
    });
    view! {
        {choices}
        <p class="fault" role="alert">{move || excess.get().map(|cause| format!("That would be {cause}."))}</p>
        <button class="primary" disabled=move || next.with(Option::is_none) || excess.get().is_some() on:click=take>"Import"</button>
    }
    .into_any()
}
