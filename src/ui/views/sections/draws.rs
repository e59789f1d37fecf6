//! A Monte Carlo comparison, repeated with shared draws and with separate ones.

use leptos::prelude::*;

use super::picker;
use crate::ui::controls::{button, figure, when};
use crate::ui::state::{App, memo};
use crate::{plot, report};

const COUNTS: [usize; 6] = [3, 10, 30, 100, 300, 1000];

pub fn draws(app: App) -> AnyView {
    let (draws, found) = (app.exploring.draws, app.exploring.repeats);
    let has_rivals = app.watch(|draft| draft.designs.len() > 1);
    let words = move || match found.get().as_deref() {
        Some((scenario, Some(repeats))) if has_rivals.get() => report::repeats(scenario, repeats),
        None if has_rivals.get() => "Drawing…".into(),
        _ => "This needs two designs with finite scores.".into(),
    };
    let histogram = move |is_shared: bool| {
        figure(app, "evidence", "A Monte Carlo comparison, repeated".into(), move |size| {
            let (scenario, repeats) = &*found.get()?;
            Some(plot::repeats(size, scenario, repeats.as_ref()?, is_shared))
        })
    };
    let has_figures =
        memo(move || has_rivals.get() && found.get().is_some_and(|it| it.1.is_some()));
    let titles = memo(|| COUNTS.map(report::count).to_vec());
    let chosen = Signal::derive(move || {
        COUNTS.iter().position(|count| *count == draws.get().count).unwrap_or(0)
    });
    view! {
        <div class="pickers">
            {picker("Draws in each comparison", titles, chosen, move |k| draws.update(|it| it.count = COUNTS[k]))}
            {button("Draw again", move || draws.update(|it| it.seed = it.seed.wrapping_add(1)))}
        </div>
        <p>{words}</p>
        {when(has_figures, move || view! { <div class="figures">{[true, false].map(histogram)}</div> }.into_any())}
    }
    .into_any()
}
