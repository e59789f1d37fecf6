//! Both calculations for one design, with the current numbers.

use leptos::prelude::*;

use super::picker;
use crate::report::{self, Arithmetic, Step};
use crate::ui::state::{App, Explained, memo};

pub fn arithmetic(app: App) -> AnyView {
    let (explained, chosen) = (app.results.explanation, RwSignal::new(0));
    let names = memo(move || {
        explained
            .get()
            .iter()
            .flat_map(|it| &it.scored.comparison.designs)
            .map(|it| it.name.clone())
            .collect::<Vec<_>>()
    });
    let calculations = memo(move || {
        let Explained { scored, explanation } = &*explained.get()?;
        let (scenario, comparison) = (&*scored.scenario, &scored.comparison);
        let design = chosen.get().min(comparison.designs.len().checked_sub(1)?);
        let (arithmetic, [first, second, _]) =
            (Arithmetic { scenario, comparison, explanation, design }, report::columns(scenario));
        Some([
            (format!("{}: score, then average", first.title), arithmetic.expected_utility()),
            (
                format!("{}: average, then score", second.title),
                arithmetic.at_expected_information(),
            ),
        ])
    });
    let shown = move || {
        calculations
            .get()
            .into_iter()
            .flatten()
            .filter(|(_, steps)| !steps.is_empty())
            .map(calculation)
            .collect_view()
    };
    view! {
        <div class="pickers">{picker("For design", names, chosen.into(), move |k| chosen.set(k))}</div>
        <div class="figures">{shown}</div>
    }
    .into_any()
}

fn calculation((title, steps): (String, Vec<Step>)) -> AnyView {
    let line = |(caption, maths): (String, String)| {
        view! { <div class="working-line"><small>{caption}</small> <div class="sum" inner_html=maths /></div> }
    };
    let step = |step: Step| view! { <li>{step.words} {step.lines.into_iter().map(line).collect_view()}</li> };
    view! {
        <div class="calculation" role="group" aria-label=title.clone() tabindex="0">
            <h3>{title.clone()}</h3>
            <ol>{steps.into_iter().map(step).collect_view()}</ol>
        </div>
    }
    .into_any()
}
