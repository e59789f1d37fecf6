//! Why the two averages part: a chord under a curve, or ellipses that average to a rounder one.

use leptos::prelude::*;

use super::picker;
use crate::plot::{self, Ellipses};
use crate::report;
use crate::ui::controls::{each, figure, switch};
use crate::ui::state::{App, Explained, memo};

pub fn why(app: App) -> AnyView {
    let explained = app.results.explanation;
    let words = move || {
        explained
            .get()
            .map(|it| report::why(&it.scored.scenario, &it.scored.comparison, &it.explanation))
    };
    let order = memo(move || explained.get().map_or(0, |it| it.explanation.order));
    let figures = switch(order, move |order| match order {
        0 => ().into_any(),
        1 => figure(app, "exploration", "Why the averages part".into(), move |size| {
            let Explained { scored, explanation } = &*explained.get()?;
            Some(plot::chord(size, &scored.scenario, &scored.comparison, explanation))
        }),
        _ => ellipses(app, order),
    });
    view! { <p>{words}</p> {figures} }.into_any()
}

fn ellipses(app: App, order: usize) -> AnyView {
    let explained = app.results.explanation;
    let names = memo(move || {
        explained.get().map(|it| it.scored.scenario.estimands(order)).unwrap_or_default()
    });
    let pair = RwSignal::new([0, 1]);
    let side = move |side: usize, label| {
        picker(label, names, Signal::derive(move || pair.get()[side]), move |k| {
            pair.update(|pair| if pair[1 - side] == k { pair.swap(0, 1) } else { pair[side] = k });
        })
    };
    let panel = move |design: usize| {
        figure(app, "exploration", "95% confidence ellipses".into(), move |size| {
            let (found, names) = (explained.get()?, names.get());
            let [x, y] = pair.get().map(|k| Some((k, names.get(k)?.as_str())));
            let ellipses = Ellipses {
                scenario: &found.scored.scenario,
                explanation: &found.explanation,
                pair: [x?, y?],
            };
            (design < found.explanation.averaged.len()).then(|| ellipses.draw(size, design))
        })
    };
    let count = memo(move || explained.get().map_or(0, |it| it.explanation.averaged.len()));
    view! {
        {(order > 2).then(|| view! { <div class="pickers">{side(0, "Across")} {side(1, "Up")}</div> })}
        <div class="figures">{each(count, panel)}</div>
    }
    .into_any()
}
