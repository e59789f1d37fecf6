//! A table's columns as they were read, for the user to match.

use leptos::prelude::*;

use super::{intake::intake, part, value_names};
use crate::import::{Column, Imported, Purpose, Role};
use crate::report;
use crate::scenario::{Design, edit::Slot};
use crate::ui::controls::{button, each, select, switch, when};
use crate::ui::state::{App, memo};

/// A table with more columns than this has its matched ones listed first.
const FEW_COLUMNS: usize = 8;
const MOST_COLUMNS: usize = 100;

pub fn preview(app: App) -> AnyView {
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
        {switch(outcome, move |outcome| outcome.map(|purpose| intake(app, purpose)).into_any())}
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
