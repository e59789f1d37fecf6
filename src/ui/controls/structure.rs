//! Parts that come and go. What stays is never rebuilt, so it keeps its focus.

use std::{ops::Range, sync::Arc};

use leptos::{html, prelude::*};

use crate::scenario::Place;
use crate::ui::later::{Part, later};
use crate::ui::state::{App, memo};

/// More than any valid scenario needs. An invalid one from a link must not stall the page.
pub const MOST_PARTS: usize = 200;

type Keys = Box<dyn Fn() -> Range<usize> + Send + Sync>;

fn keyed(keys: Keys, child: Arc<dyn Fn(usize) -> AnyView + Send + Sync>) -> AnyView {
    let children = move |key| untrack(|| child(key));
    view! { <For each=move || keys().take(MOST_PARTS) key=|key| *key children=children /> }
        .into_any()
}

/// A view for each index below `count`.
pub fn each(
    count: Memo<usize>,
    child: impl Fn(usize) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    keyed(Box::new(move || 0..count.get()), Arc::new(child))
}

pub fn when(shown: Memo<bool>, child: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    keyed(Box::new(move || 0..shown.get().into()), Arc::new(move |_| child()))
}

/// A view that is built afresh when `key` changes.
pub fn switch<K: Clone + Send + Sync + 'static>(
    key: Memo<K>,
    child: impl Fn(K) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let changes =
        Memo::new(move |count: Option<&usize>| key.with(|_| count.map_or(0, |it| it + 1)));
    keyed(Box::new(move || changes.get()..changes.get() + 1), Arc::new(move |_| child(key.get())))
}

/// Folded away until asked for, or until a fault appears in one of `places`. Nor is it built before.
pub fn fold(
    app: App,
    class: &'static str,
    summary: AnyView,
    places: Vec<Place>,
    body: Part,
) -> AnyView {
    let (details, was_opened) = (NodeRef::<html::Details>::new(), RwSignal::new(false));
    let faulty = memo(move || places.iter().any(|place| app.results.faults.any_within(place)));
    Effect::new(move || {
        details.get().filter(|_| faulty.get()).iter().for_each(|it| it.set_open(true))
    });
    view! {
        <details class=class node_ref=details on:toggle=move |_| was_opened.set(true)>
            <summary>{summary}</summary>
            <div class="stack">{when(memo(move || was_opened.get()), move || later(app, body))}</div>
        </details>
    }
    .into_any()
}
