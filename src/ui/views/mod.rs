//! The findings, words first.

mod checks;
mod curves;
mod find;
mod guide;
mod learn;
mod precision;
mod question;
mod scores;
mod sections;
mod stage;
mod verdict;

use leptos::{html, prelude::*};

pub use checks::checks;
pub use find::find;
pub use guide::guide;
pub use learn::learn;
pub use precision::{precision, precision_lead};
pub use question::{outcome, question};
pub use sections::body as section;
pub use stage::stage;
pub use verdict::{verdict, warnings};

use super::controls::{Icon, icon, marker, when};
use super::state::{App, memo};
use crate::{analysis::Comparison, report, scenario::edit::Slot};

pub fn introduction(app: App) -> AnyView {
    let title = app.watch(|draft| draft.title.clone().unwrap_or("Untitled scenario".into()));
    Effect::new(move || name_page(&title.get()));
    view! {
        <div class="introduction">
            <h1>{title}</h1>
            <p>{app.watch(|draft| Slot::Notes.read(draft))}</p>
        </div>
    }
    .into_any()
}

fn name_page(title: &str) {
    document().set_title(&format!("{title} · Priorwise"));
}

pub fn compare(app: App) -> AnyView {
    let any_scores = memo(move || {
        app.results
            .scores
            .with(|it| it.as_ref().is_some_and(|it| !it.comparison.designs.is_empty()))
    });
    when(any_scores, move || {
        (scores::scores(app), curves::curves(app), sections::sections(app)).into_any()
    })
}

/// How a prediction, if any, turned out. It takes the focus from the button that it replaces.
fn mark(is_right: Option<bool>, words: AnyView) -> AnyView {
    let element = NodeRef::<html::Div>::new();
    Effect::new(move |_| element.get().map(|it| it.focus().is_ok()));
    let class =
        is_right.map_or("mark", |is_right| if is_right { "mark right" } else { "mark wrong" });
    let picture = is_right.map(|is_right| icon(if is_right { Icon::Pass } else { Icon::Close }));
    view! { <div class=class tabindex="-1" node_ref=element>{picture} <div>{words}</div></div> }
        .into_any()
}

/// Each design that trails the best, with its efficiency as a number and as a clause.
fn shortfalls(comparison: &Comparison) -> impl Iterator<Item = (usize, f64, String)> {
    comparison.designs.iter().enumerate().filter_map(|(d, design)| {
        let efficiency = design.efficiency.filter(|it| *it > 0.0 && *it < 1.0 - 1e-9)?;
        Some((d, efficiency, format!("{} {}", design.name, report::efficiency(efficiency))))
    })
}

/// The head of a design's row in a table.
fn design_heading(app: App, design: usize, name: String) -> AnyView {
    view! { <th scope="row"><span class="design">{marker(app, design)} {name}</span></th> }
        .into_any()
}

/// A table that scrolls by itself on a narrow screen.
fn table(label: &'static str, head: AnyView, rows: AnyView) -> AnyView {
    view! {
        <div class="table" role="region" aria-label=label tabindex="0">
            <table>
                <thead><tr><th scope="col"><span class="unseen">"Design"</span></th> {head}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}
