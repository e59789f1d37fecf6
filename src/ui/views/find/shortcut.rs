//! The best design under each of the three scores, all judged by expected utility.

use leptos::prelude::*;

use super::{offered, progress, refusal_text};
use crate::report::{self, optimum};
use crate::search::{Answer, Contender, Question};
use crate::ui::state::App;

pub fn shortcut(app: App) -> AnyView {
    let result = move || {
        let pursuit = app.searching.shortcut.get()?;
        let Some(Answer::Shortcut(shortcut)) = &pursuit.answer else {
            return Some(view! { <p>{refusal_text(&pursuit)}</p> }.into_any());
        };
        let contender = |it: &Contender| {
            let (title, utility) = (
                format!("Best {}", optimum::objective(it.objective)),
                report::score(&it.found.expected_utility, false),
            );
            view! {
                <div class="stack">
                    <p>
                        <span class="lead">{it.efficiency.map_or("No efficiency".into(), |it| optimum::share(it) + " efficient")}</span>
                        <small>"expected utility " {utility}</small>
                    </p>
                    {offered(app, title, &pursuit.order.scenario, it.found.design.clone())}
                </div>
            }
        };
        let (words, designs) = (
            optimum::shortcut_sentences(shortcut).join(" "),
            shortcut.designs.iter().map(contender).collect_view(),
        );
        Some(view! { <p>{words}</p> <div class="contenders">{designs}</div> }.into_any())
    };
    (result, progress(app, Question::Shortcut)).into_any()
}
