//! A slider's track, coloured by the winner along it, with a mark wherever the winner flips.

use leptos::prelude::*;

use crate::analysis::explore::{Flip, Stretch, Sweep};
use crate::plot::Ink;
use crate::report;
use crate::scenario::edit::Slot;
use crate::ui::state::{App, Found, memo};

pub fn sweep_of(app: App, slot: Slot) -> Memo<Option<Found<Sweep>>> {
    let has_rivals = app.watch(|draft| draft.designs.len() > 1);
    memo(move || {
        app.exploring
            .sweeps
            .with(|sweeps| sweeps.get(&slot.key()).cloned())
            .filter(|_| has_rivals.get() && !app.teaching.asking.get())
    })
}

pub fn go_to(app: App, slot: Slot, value: f64) {
    app.edit(|draft| slot.write(draft, &value.to_string()));
}

/// `id` names the words that say the same for a screen reader.
pub fn track(app: App, slot: Slot, id: String) -> AnyView {
    let (sweep, track) =
        (sweep_of(app, slot), memo(move || app.tracks.with(|tracks| tracks.of(slot))));
    let is_stale = memo(move || {
        sweep.get().is_some_and(|it| !it.0.differs_only_in(&app.draft.get(), &[slot.key()]))
    });
    let parts = move || {
        let (found, track, theme) = (sweep.get()?, track.get()?, app.theme.get());
        let ((scenario, sweep), [low, high]) = (&*found, track.ends());
        let share = move |value: f64| {
            (100.0 * (track.position(value) - low) / (high - low)).clamp(0.0, 100.0)
        };
        let part = |class: &'static str, [from, to]: [f64; 2], colour: Option<String>| {
            let (left, width) =
                (format!("{}%", share(from)), format!("{}%", share(to) - share(from)));
            view! { <span class=class style:left=left style:width=width style:background=colour /> }
        };
        let winner = |it: &Stretch| {
            Some(part(
                "winner",
                [it.from, it.to],
                Some(format!("#{:06x}", theme.colour(Ink::Design(it.winner?)))),
            ))
        };
        let reversals = sweep.reversals().into_iter().map(|ends| part("disagreement", ends, None));
        let mark = |flip: Flip| {
            let (class, left) =
                (["flip", "flip shortcut"][flip.average], format!("{}%", share(flip.at)));
            view! { <span class=class style:left=left title=report::flip(scenario, &flip) on:click=move |_| go_to(app, slot, flip.at) /> }
        };
        // The winner's marker says in shape what its stretch says in colour.
        let badge = |it: &Stretch| {
            let (from, to) = (share(it.from), share(it.to));
            let badge = super::marker(app, it.winner.filter(|_| to - from > 4.0)?);
            Some(
                view! { <span class="badge" style:left=format!("{}%", from.midpoint(to))>{badge}</span> },
            )
        };
        let badges: Vec<_> = sweep.stretches[0].iter().filter_map(badge).collect();
        let stretches: Vec<_> =
            reversals.chain(sweep.stretches[0].iter().filter_map(winner)).collect();
        Some((stretches, badges, sweep.flips().into_iter().map(mark).collect_view()))
    };
    view! {
        <div class="track" class:outdated=is_stale aria-hidden="true">{parts}</div>
        <span id=id hidden>{move || sweep.get().map(|it| report::flips(&it.0, &it.1))}</span>
    }
    .into_any()
}
