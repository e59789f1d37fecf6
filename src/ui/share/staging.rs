//! Choosing the figure and the sliders for a presentation or an embed.

use leptos::prelude::*;

use crate::course::Exhibit;
use crate::ui::controls::{select, switch, tick};
use crate::ui::state::{App, memo};

pub fn staging(app: App) -> AnyView {
    let (teaching, sliders) =
        (&app.teaching, app.watch(move |draft| app.tracks.get().sliders(draft)));
    let options = memo(move || {
        let chosen = teaching.exhibits.get().first().copied().unwrap_or(Exhibit::Curves);
        Exhibit::ALL.iter().map(|&(it, _, title)| (title.into(), it == chosen)).collect()
    });
    let choose = move |k: usize| teaching.exhibits.set(vec![Exhibit::ALL[k].0]);
    let toggle = move |key: &str, staged: bool| {
        let keys = sliders.get().into_iter().map(|slot| slot.key());
        let keys: Vec<_> =
            keys.filter(|it| if it == key { staged } else { teaching.stages(it) }).collect();
        teaching.sliders.set(if keys.is_empty() { vec!["none".into()] } else { keys });
    };
    let ticks = switch(sliders, move |sliders| {
        let ticks = sliders.into_iter().map(|slot| {
            let staged = memo(move || teaching.stages(&slot.key()));
            let title = slot.title(&app.draft.get());
            tick(title, staged, Box::new(move |staged| untrack(|| toggle(&slot.key(), staged))))
        });
        ticks.collect_view().into_any()
    });
    view! {
        <p class="hint">"A presentation or an embed shows this figure and these sliders:"</p>
        {select("Figure".into(), options, Box::new(choose))}
        <div class="ticks" role="group" aria-label="Sliders">{ticks}</div>
    }
    .into_any()
}
