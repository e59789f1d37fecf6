//! What the search is asked. It runs only while its view is open, in a worker of its own.

use std::sync::Arc;

use js_sys::Date;
use leptos::prelude::*;

use super::worker::{self, Answer, Question};
use crate::protocol::planner::{SearchNews, Task};
use crate::scenario::{Design, Scenario};
use crate::search;
use crate::ui::state::{App, Order, Pursuit, Section, memo};

/// Milliseconds for which the last answer stays on show, so that a quick search does not flicker.
const QUICK: f64 = 400.0;

#[derive(Clone, PartialEq)]
struct Search {
    order: Order,
    began: f64,
}

pub fn connect(app: App) {
    let searching = &app.searching;
    let scenario = memo(move || {
        let draft = app.draft.get();
        (searching.is_watched() && draft.regression().is_some())
            .then(|| Arc::new(draft.without_designs()))
    });
    // Dragging a design's point starts one search, when the point is let go.
    let designs = Memo::new(move |held: Option<&Arc<Vec<Design>>>| match held {
        Some(held) if app.dragging.get() => held.clone(),
        _ => {
            app.dragging.track();
            Arc::new(app.draft.get().designs.clone())
        }
    });
    let order = memo(move || {
        let (scenario, designs) = (scenario.get()?, designs.get());
        let effort = searching
            .effort
            .get()
            .filter(|(of, _)| *of == scenario)
            .map_or(0, |(_, effort)| effort);
        let shortcut = app.exploring.shows(Section::Shortcut).then_some(search::Question::Shortcut);
        let questions = [search::Question::Optimum { plot: true }].into_iter().chain(shortcut);
        let is_over = |order: &Order| {
            let is_answered = |it: Arc<Pursuit>| it.order == *order && it.answer.is_some();
            searching.latest(order.question).get().is_some_and(is_answered)
                || searching.cancelled.get().as_ref() == Some(order)
        };
        questions
            .map(|question| Order {
                scenario: scenario.clone(),
                designs: designs.clone(),
                effort,
                question,
            })
            .find(|order| !is_over(order))
    });
    Effect::new(move || searching.running.set(order.get()));
    worker::connect(
        app,
        memo(move || Some(Search { order: order.get()?, began: Date::now() })),
        searching.busy,
    );
}

impl Question for Search {
    type Task = Task;

    fn task(&self, id: u32) -> Task {
        let Order { scenario, designs, effort, question } = &self.order;
        Task::Search(search::Request {
            id,
            scenario: Scenario { designs: designs.to_vec(), ..Scenario::clone(scenario) },
            effort: *effort,
            question: *question,
        })
    }

    fn accept(&self, app: App, answer: Answer) -> Option<bool> {
        let SearchNews { progress, answer } = answer.findings()?.pop()?;
        let (latest, is_answered) = (app.searching.latest(self.order.question), answer.is_some());
        if is_answered || Date::now() - self.began > QUICK || latest.with_untracked(Option::is_none)
        {
            latest.set(Some(Arc::new(Pursuit { order: self.order.clone(), progress, answer })));
        }
        Some(is_answered)
    }
}
