//! Models to start from. They are scenario files, listed in `gallery/index.json`.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use serde::Deserialize;

use super::tile;
use crate::scenario::Scenario;
use crate::scenario::edit::{Slot, Terms};
use crate::ui::browser::fetch;
use crate::ui::state::{App, Dialog, Shelved, Tab};

pub fn gallery(app: App) -> AnyView {
    let (gallery, status) = (app.planning.gallery, RwSignal::new("Loading the models…"));
    if gallery.get_untracked().is_empty() {
        spawn_local(async move {
            match download().await {
                Some(models) => gallery.set(Arc::new(models)),
                None => {
                    _ = status.try_set("The models could not be downloaded. Check the connection.")
                }
            }
        });
    }
    let groups = move || {
        let models: Vec<_> = gallery.get().iter().cloned().enumerate().collect();
        let group = |models: &[(usize, Shelved)]| {
            let tiles: Vec<_> =
                models.iter().map(|(k, (_, scenario))| model(app, *k, scenario.clone())).collect();
            view! { <h3>{models[0].1.0.clone()}</h3> <div class="tiles">{tiles}</div> }.into_any()
        };
        models.chunk_by(|a, b| a.1.0 == b.1.0).map(group).collect::<Vec<_>>()
    };
    let lead = move || match gallery.get().is_empty() {
        true => status.get(),
        false => {
            "Each comes with priors, targets and a customary design, all of which you can change."
        }
    };
    view! { <p class="hint" role="status">{lead}</p> {groups} }.into_any()
}

async fn download() -> Option<Vec<Shelved>> {
    #[derive(Deserialize)]
    struct Listed {
        file: String,
        group: String,
    }
    let index: Vec<Listed> =
        serde_json::from_str(&fetch("./gallery/index.json").await.ok()?).ok()?;
    let downloads: Vec<_> =
        index.iter().map(|it| fetch(&format!("./gallery/{}", it.file))).collect();
    let mut models = Vec::new();
    for (listed, download) in index.into_iter().zip(downloads) {
        models.push((listed.group, Scenario::from_json(&download.await.ok()?).ok()?));
    }
    Some(models)
}

fn model(app: App, index: usize, scenario: Scenario) -> AnyView {
    let planning = &app.planning;
    let svg = move || planning.thumbnails.with(|all| all.get(index).cloned().unwrap_or_default());
    let picture = view! { <span class="thumbnail" aria-hidden="true" inner_html=svg /> }.into_any();
    let (title, notes) = (Slot::Title.read(&scenario), Slot::Notes.read(&scenario));
    let purpose = notes.split_inclusive(". ").next().unwrap_or_default().to_owned();
    let start = move || {
        app.open(scenario.clone());
        app.tracks.update(|tracks| {
            (0..scenario.parameters.len()).for_each(|i| tracks.set_terms(i, Some(Terms::USUAL)))
        });
        app.tab.set(Tab::Compare);
        planning.guided.set(true);
        // A table that was waiting for a model is taken up again.
        planning.dialog.set(planning.table.get_untracked().map(|_| Dialog::Import(None)));
    };
    tile(Some(picture), title, purpose.into(), Box::new(start))
}
