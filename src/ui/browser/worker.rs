//! Keeps a worker busy with the newest draft.

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

use js_sys::Date;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::{MessageEvent, Worker};

use super::callback;
use crate::analysis::{Finding, Request, Response};
use crate::scenario::Scenario;
use crate::ui::state::{App, memo};

/// Milliseconds for which a newer draft waits for the first curves of the one before. During a
/// drag it waits longer, or a slow scenario would show nothing until the slider stopped.
const PATIENCE: f64 = 200.0;
const PATIENCE_WHILE_DRAGGING: f64 = 2000.0;
/// A worker that takes longer than this to acknowledge a request is stuck in an old one.
const STUCK: f64 = 3000.0;

const FAILED: &str = "The engine stopped or could not be downloaded. Your work is safe: change \
                      the scenario or reload the page to try again.";
const OUTDATED: &str = "Priorwise has been updated. Reload the page; your work is safe.";

#[derive(Clone, PartialEq)]
struct Question {
    scenario: Arc<Scenario>,
    effort: u8,
    windows: Vec<Option<[f64; 2]>>,
}

struct Flight {
    question: Question,
    sent: f64,
    acknowledged: bool,
    drawn: bool,
}

#[derive(Default)]
struct Line {
    worker: Option<Worker>,
    greeted: bool,
    /// The id of the request in flight.
    id: u32,
    flight: Option<Flight>,
    waiting: Option<Question>,
    /// Since the last edit.
    crashes: u8,
    timer: Option<TimeoutHandle>,
}

#[derive(Clone)]
struct Engine {
    app: App,
    line: Rc<RefCell<Line>>,
}

pub fn connect(app: App) {
    let question = memo(move || {
        let scenario = app.draft.get();
        let window = |i| app.tracks.with(|tracks| tracks.axis(i)).map(|it| [it.low, it.high]);
        let windows = (0..scenario.parameters.len()).map(window).collect();
        Question { scenario, effort: app.effort.get(), windows }
    });
    let engine = Engine { app, line: Rc::default() };
    Effect::new(move || {
        let line = &mut *engine.line.borrow_mut();
        (line.waiting, line.crashes) = (Some(question.get()), 0);
        app.results.busy.set(true);
        engine.advance(line);
    });
}

impl Engine {
    /// Sends the waiting question if its turn has come, and otherwise looks again shortly.
    fn advance(&self, line: &mut Line) {
        line.timer.take().inspect(TimeoutHandle::clear);
        let Some(worker) = line.worker.clone() else { return self.start(line) };
        let dragging = self.app.dragging.get_untracked();
        let patience = if dragging { PATIENCE_WHILE_DRAGGING } else { PATIENCE };
        let free = match &line.flight {
            Some(it) if !it.acknowledged && Date::now() - it.sent > STUCK => {
                return self.start(line);
            }
            Some(it) => it.acknowledged && (it.drawn || Date::now() - it.sent > patience),
            None => line.greeted,
        };
        if let Some(question) = line.waiting.take_if(|_| free) {
            line.id += 1;
            let Question { scenario, effort, windows } = question.clone();
            let request =
                Request { id: line.id, scenario: Scenario::clone(&scenario), effort, windows };
            let json = serde_json::to_string(&request).expect("a request is plain data");
            worker.post_message(&json.into()).expect("text can be posted");
            line.flight =
                Some(Flight { question, sent: Date::now(), acknowledged: false, drawn: false });
        }
        if line.flight.as_ref().is_some_and(|it| !it.acknowledged || line.waiting.is_some()) {
            let engine = self.clone();
            let look = move || engine.advance(&mut engine.line.borrow_mut());
            line.timer = set_timeout_with_handle(look, Duration::from_millis(100)).ok();
        }
    }

    /// Starts a worker in place of any other, to take up the latest question.
    fn start(&self, line: &mut Line) {
        stop(line);
        // The worker's files have no hash in their names, so they borrow the page's.
        let script = document().query_selector("script[data-wasm]").ok().flatten();
        let build = script.and_then(|script| script.get_attribute("data-wasm")).unwrap_or_default();
        let Ok(worker) = Worker::new(&format!("./worker-loader.js?{build}")) else {
            return self.give_up(line, FAILED);
        };
        let engine = self.clone();
        worker.set_onmessage(Some(&callback(move |event: MessageEvent| {
            engine.receive(&mut engine.line.borrow_mut(), event.data().as_string());
        })));
        let engine = self.clone();
        worker.set_onerror(Some(&callback(move |_: JsValue| {
            let line = &mut *engine.line.borrow_mut();
            line.crashes += 1;
            if line.crashes > 1 { engine.give_up(line, FAILED) } else { engine.start(line) }
        })));
        line.worker = Some(worker);
    }

    fn give_up(&self, line: &mut Line, reason: &'static str) {
        stop(line);
        self.app.results.failure.set(Some(reason));
        self.app.results.busy.set(false);
    }

    fn receive(&self, line: &mut Line, message: Option<String>) {
        match (message, &mut line.flight) {
            (Some(version), _) if !line.greeted && version == env!("CARGO_PKG_VERSION") => {
                line.greeted = true;
            }
            (None, Some(flight)) => flight.acknowledged = true,
            (message, _) => match serde_json::from_str(&message.unwrap_or_default()) {
                Ok(response) => self.accept(line, response),
                Err(_) => return self.give_up(line, OUTDATED),
            },
        }
        self.advance(line);
    }

    fn accept(&self, line: &mut Line, response: Response) {
        let Some(flight) = line.flight.as_mut().filter(|_| response.id == line.id) else { return };
        let results = &self.app.results;
        results.failure.maybe_update(|failure| failure.take().is_some());
        for finding in response.findings {
            flight.drawn |= matches!(finding, Finding::Curves(_));
            results.accept(&flight.question.scenario, finding);
        }
        if response.last {
            line.flight = None;
            results.busy.set(line.waiting.is_some());
        }
    }
}

/// Ends the worker, and puts an unanswered question back in the queue.
fn stop(line: &mut Line) {
    line.timer.take().inspect(TimeoutHandle::clear);
    if let Some(worker) = line.worker.take() {
        worker.set_onmessage(None);
        worker.set_onerror(None);
        worker.terminate();
    }
    line.greeted = false;
    line.waiting = line.waiting.take().or(line.flight.take().map(|flight| flight.question));
}
