//! Correlations between continuous priors.

use leptos::prelude::*;

use super::{Fold, part, remover, row};
use crate::scenario::Place;
use crate::scenario::edit::{Slot, remove};
use crate::ui::controls::*;
use crate::ui::state::{App, memo};

pub fn correlations(app: App) -> AnyView {
    let count = app.watch(|draft| draft.correlations.len());
    let can_add = app.watch(|draft| draft.uncorrelated_pair().is_some());
    when(memo(move || count.get() > 0 || can_add.get()), move || {
        let gist = memo(move || match count.get() {
            0 => "none".into(),
            count => format!("{count}, as a Gaussian copula"),
        });
        part(app, "Correlations", gist, Fold::Correlations)
    })
}

pub fn pairs(app: App) -> AnyView {
    let add = move || button("Add correlation", move || app.edit(|it| it.add_correlation()));
    let can_add = app.watch(|draft| draft.uncorrelated_pair().is_some());
    (each(app.watch(|draft| draft.correlations.len()), move |i| pair(app, i)), when(can_add, add))
        .into_any()
}
fn pair(app: App, i: usize) -> AnyView {
    let side = move |side: usize| {
        let options = app.watch(move |draft| {
            let chosen = draft.correlations.get(i).map(|pair| &pair.between[side]);
            let mut names = draft.continuous_names();
            names.extend(chosen.filter(|name| !names.contains(name)).cloned());
            names.into_iter().map(|name| (name.clone(), Some(&name) == chosen)).collect::<Vec<_>>()
        });
        let label = format!("{} parameter of correlation {}", ["First", "Second"][side], i + 1);
        let choose = move |index: usize| {
            let (name, _) = options.get_untracked().swap_remove(index);
            app.edit(|draft| {
                if let Some(pair) = draft.correlations.get_mut(i) {
                    pair.between[side] = name;
                }
            });
        };
        select(label.into(), options, Box::new(choose))
    };
    let label = format!("Remove correlation {}", i + 1).into();
    let remover = remover(app, label, move |draft| remove(&mut draft.correlations, i));
    (
        row([side(0), side(1), remover]),
        slider(app, Slot::Rho(i), "ρ".into_any(), format!("Correlation {}", i + 1).into()),
        message(app, Place::of("correlations").index(i)),
    )
        .into_any()
}
