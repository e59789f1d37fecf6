//! The course: the list of lessons, or one of them, fetched when it is asked for.

mod lesson;
mod prediction;

use leptos::{prelude::*, task::spawn_local};

use crate::course::Page;
use crate::ui::browser;
use crate::ui::controls::{button, switch};
use crate::ui::state::{App, memo};

pub fn learn(app: App, sandbox: App) -> AnyView {
    let attempts = RwSignal::new(0_u32);
    switch(memo(move || (app.teaching.lesson.get(), attempts.get())), move |(name, _)| {
        let fetched = RwSignal::new(None::<Result<Vec<Page>, &str>>);
        app.teaching.loading.set(true);
        spawn_local(async move {
            // The student may have moved on by now.
            if fetched.try_set(Some(browser::fetch_lesson(&name).await)).is_none() {
                app.teaching.loading.set(false);
            }
        });
        switch(memo(move || fetched.with(Option::is_some)), move |_| {
            match fetched.get() {
            None => view! { <p class="awaited" role="status">"Loading…"</p> }.into_any(),
            Some(Ok(pages)) => dealt(app, sandbox, pages),
            Some(Err(reason)) => view! {
                <div class="prose contents" role="alert">
                    <h1>{reason}</h1>
                    <p><a href="#tab=learn">"See all lessons"</a> " " {button("Try again", move || attempts.update(|it| *it += 1))}</p>
                </div>
            }
            .into_any(),
        }
        })
    })
}

/// The page that the seed picks.
fn dealt(app: App, sandbox: App, pages: Vec<Page>) -> AnyView {
    let (seed, count) = (app.teaching.seed, pages.len() as u32);
    let deal_again = move || {
        let step = 1 + getrandom::u32().unwrap_or(0) % (count - 1);
        seed.update(|seed| *seed = (*seed % count + step) % count);
    };
    switch(memo(move || seed.get() % count), move |deal| {
        let dealer = (count > 1).then(|| button("New numbers", deal_again));
        lesson::lesson(app, sandbox, pages[deal as usize].clone(), dealer)
    })
}
