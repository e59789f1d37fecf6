//! A panel of utility curves for each uncertain parameter.

use leptos::prelude::*;

use crate::analysis::CurvePoint;
use crate::plot::{self, Curves, Key};
use crate::ui::controls::{each, figure, when};
use crate::ui::state::{App, memo};

pub fn curves(app: App) -> AnyView {
    let count = memo(move || app.results.curves.with(|it| it.as_ref().map_or(0, |it| it.1.len())));
    // A panel that has not settled has the longest legend.
    let legends = move || (0..count.get()).filter_map(move |k| with_curves(app, k, legend));
    let legend = memo(move || legends().max_by_key(Vec::len).unwrap_or_default());
    let keys = move || {
        let class = |key| match key {
            Key::Dashed => "key dashed",
            Key::Band => "key band",
            Key::Dotted => "key dotted",
            _ => "key",
        };
        let key = |(key, text)| view! { <li><span class=class(key) /> {text}</li> };
        legend.get().into_iter().map(key).collect_view()
    };
    let title = memo(move || {
        with_curves(app, 0, |it| format!("The {} across the prior", plot::quantity(it.scenario)))
            .unwrap_or_default()
    });
    when(memo(move || count.get() > 0), move || {
        view! {
            <section class="panel" aria-label="Curves">
                <div class="heading">
                    <div class="row"><h2>{title}</h2> {pin(app)}</div>
                    <ul class="legend">{keys}</ul>
                </div>
                <div class="figures">{each(count, move |k| panel(app, k, title))}</div>
            </section>
        }
        .into_any()
    })
}

fn pin(app: App) -> AnyView {
    let pinned = app.exploring.pinned;
    let toggle = move |_| {
        pinned
            .update(|it| *it = if it.is_some() { None } else { app.results.curves.get_untracked() })
    };
    view! {
        <button class="plain" title="Keep these curves and scores as ghosts while the prior changes" on:click=toggle>
            {move || if pinned.with(Option::is_some) { "Unpin" } else { "Pin" }}
        </button>
    }
    .into_any()
}

/// The pinned curves of the same parameter, if they can share its axes.
fn with_ghost<T>(app: App, current: &Curves, read: impl FnOnce(Option<&Curves>) -> T) -> T {
    app.exploring.pinned.with(|pinned| {
        let ghost = pinned.as_ref().and_then(|(scored, panels)| {
            let ghosts = panels.iter().map(|panel| Curves {
                scenario: &scored.scenario,
                comparison: &scored.comparison,
                panel,
            });
            ghosts.into_iter().find(|ghost| ghost.parameter().name == current.parameter().name)
        });
        read(ghost.as_ref())
    })
}

fn with_curves<T>(app: App, k: usize, read: impl Fn(Curves) -> T) -> Option<T> {
    app.results.curves.with(|curves| {
        let (scored, panels) = curves.as_ref()?;
        Some(read(Curves {
            scenario: &scored.scenario,
            comparison: &scored.comparison,
            panel: panels.get(k)?,
        }))
    })
}

fn legend(Curves { scenario, comparison, panel }: Curves) -> Vec<(Key, String)> {
    let averaged = comparison.designs.iter().any(|it| it.at_expected_information.is_some());
    let banded = panel
        .curves
        .iter()
        .flatten()
        .any(|it| matches!(it, CurvePoint::Finite { band: Some(_), .. }));
    let keys = [
        Some((Key::Thin, format!("expected {}", plot::quantity(scenario)))),
        averaged.then(|| (Key::Dashed, "at expected information".into())),
        banded.then(|| (Key::Band, "10–90% range as the others vary".into())),
        (!panel.is_settled()).then(|| (Key::Dotted, "not settled".into())),
    ];
    keys.into_iter().flatten().collect()
}

fn panel(app: App, k: usize, title: Memo<String>) -> AnyView {
    let range = Memo::new(move |last: Option<&Option<[f64; 2]>>| match last {
        Some(held @ Some(_)) if app.dragging.get() => *held,
        _ => {
            app.dragging.track();
            with_curves(app, k, |curves| with_ghost(app, &curves, |ghost| curves.range(ghost)))
        }
    });
    figure(app, "curves", title.into(), move |size| {
        let range = range.get()?;
        with_curves(app, k, |curves| {
            let mut drawing = with_ghost(app, &curves, |ghost| curves.draw(size, range, ghost));
            if app.reading.get() {
                curves.read_out(&mut drawing);
            }
            drawing.keys = legend(curves);
            drawing
        })
    })
}
