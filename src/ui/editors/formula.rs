//! A formula's box, how it was read, and what to do about its new names.

use leptos::prelude::*;

use crate::formula::parse;
use crate::scenario::Scenario;
use crate::scenario::edit::Slot;
use crate::ui::controls::{button, labelled};
use crate::ui::state::{App, memo};

/// A long formula, pasted by mistake, could have hundreds of new names.
const MOST_OFFERS: usize = 8;

pub fn formula(app: App, slot: Slot, title: &'static str, placeholder: &'static str) -> AnyView {
    let text = app.watch(move |draft| slot.read(draft));
    let typeset =
        move || text.with(|text| parse(text).map(|expr| expr.to_mathml()).unwrap_or_default());
    view! {
        <div class="formula">{labelled(app, slot, title, placeholder)}</div>
        {offers(app, memo(move || vec![text.get()]), matches!(slot, Slot::Formula | Slot::Sd))}
        <div class="typeset" inner_html=typeset />
    }
    .into_any()
}

/// Offers each undeclared name in `formulas` as a parameter, and perhaps as a factor.
pub fn offers(app: App, formulas: Memo<Vec<String>>, factors: bool) -> AnyView {
    let names = app.watch(move |draft| formulas.with(|formulas| draft.undeclared_names(formulas)));
    let offer = move |name: String| {
        let add = |kind: &str, add: fn(&mut Scenario, &str)| {
            let name = name.clone();
            button(format!("Add {name} as a {kind}"), move || app.edit(|draft| add(draft, &name)))
        };
        let factor = factors.then(|| add("factor", Scenario::add_factor));
        view! { <div class="row offer">{add("parameter", Scenario::add_parameter)} {factor}</div> }
    };
    (move || names.get().into_iter().take(MOST_OFFERS).map(offer).collect_view()).into_any()
}

/// Offers to remove what a regression no longer mentions, which no design could inform.
pub fn leftovers(app: App) -> AnyView {
    let names = app.watch(Scenario::unused_names);
    let offer = move |name: String| {
        let label = format!("Remove unused {name}");
        view! { <div class="row offer">{button(label, move || app.edit(|draft| draft.remove_named(&name)))}</div> }
    };
    (move || names.get().into_iter().take(MOST_OFFERS).map(offer).collect_view()).into_any()
}
