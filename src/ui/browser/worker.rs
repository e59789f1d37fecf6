//! Keeps a worker busy with the newest question.

use std::{cell::RefCell, rc::Rc, time::Duration};

use js_sys::{Date, Map, WebAssembly::Module};
use leptos::prelude::*;
use serde::de::{DeserializeOwned, IgnoredAny};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

use super::{callback, pace};
use crate::analysis::Response;
use crate::protocol::{Kept, STUCK, Task, worker};
use crate::ui::state::App;

/// Milliseconds for which a newer draft waits for the first curves of the one before. During a
/// drag it waits longer, or a slow scenario would show nothing until the slider stopped.
const PATIENCE: f64 = 200.0;
const PATIENCE_WHILE_DRAGGING: f64 = 2000.0;

const FAILED: &str = "The engine stopped or could not be downloaded. Your work is safe: change \
                      the scenario or reload the page to try again.";
const OUTDATED: &str = "Priorwise has been updated. Reload the page; your work is safe.";

thread_local! {
    /// Each program that has been compiled, by name.
    static MODULES: Map = Map::new().set(&worker::Task::PROGRAM.into(), &wasm_bindgen::module());
}

pub trait Question {
    /// This decides which program the worker runs.
    type Task: Task;

    fn task(&self, id: u32) -> Self::Task;

    /// Takes in an answer. True if it gave enough to show; `None` if it cannot be read.
    fn accept(&self, app: App, answer: Answer) -> Option<bool>;
}

/// A question for either program.
trait Posed {
    fn json(&self, id: u32, kept: &mut Kept) -> String;

    fn accept(&self, app: App, answer: Answer) -> Option<bool>;
}

impl<Q: Question> Posed for Q {
    fn json(&self, id: u32, kept: &mut Kept) -> String {
        kept.write(self.task(id))
    }

    fn accept(&self, app: App, answer: Answer) -> Option<bool> {
        Question::accept(self, app, answer)
    }
}

pub struct Answer<'a>(&'a str);

impl Answer<'_> {
    pub fn findings<F: DeserializeOwned>(&self) -> Option<Vec<F>> {
        Some(serde_json::from_str::<Response<F>>(self.0).ok()?.findings)
    }
}

struct Flight {
    question: Rc<dyn Posed>,
    sent: f64,
    drawn: bool,
}

#[derive(Default)]
struct Line {
    worker: Option<Worker>,
    greeted: bool,
    kept: Kept,
    /// Tasks that the worker has yet to say it has received.
    unacknowledged: u32,
    /// When the first of those was posted.
    posted: f64,
    /// The id of the request in flight.
    id: u32,
    flight: Option<Flight>,
    waiting: Option<Rc<dyn Posed>>,
    /// Since the last edit.
    crashes: u8,
    timer: Option<TimeoutHandle>,
}

#[derive(Clone)]
struct Engine {
    app: App,
    program: &'static str,
    busy: RwSignal<bool>,
    line: Rc<RefCell<Line>>,
}

/// With no question the worker rests. It is not started until there is one.
pub fn connect<Q: Question + Clone + Send + Sync + 'static>(
    app: App,
    question: Memo<Option<Q>>,
    busy: RwSignal<bool>,
) {
    let engine = Engine { app, program: Q::Task::PROGRAM, busy, line: Rc::default() };
    Effect::new(move || engine.ask(question.get().map(|it| Rc::new(it) as _)));
}

impl Engine {
    fn ask(&self, question: Option<Rc<dyn Posed>>) {
        let line = &mut *self.line.borrow_mut();
        self.busy.set(question.is_some());
        (line.waiting, line.crashes) = (question, 0);
        if line.waiting.is_none() && line.flight.take().is_some() {
            post(line, "null");
        }
        self.advance(line);
    }

    /// Sends the waiting question if its turn has come, and otherwise looks again shortly.
    fn advance(&self, line: &mut Line) {
        line.timer.take().inspect(TimeoutHandle::clear);
        if line.worker.is_none() || line.unacknowledged > 0 && Date::now() - line.posted > STUCK {
            return self.restart(line);
        }
        let dragging = self.app.dragging.get_untracked();
        let patience = if dragging { PATIENCE_WHILE_DRAGGING } else { PATIENCE };
        let free = match &line.flight {
            Some(it) => line.unacknowledged == 0 && (it.drawn || Date::now() - it.sent > patience),
            None => line.greeted,
        };
        let is_resting = dragging && Date::now() - line.posted < pace::rest();
        if let Some(question) = line.waiting.take_if(|_| free && !is_resting) {
            line.id += 1;
            let json = question.json(line.id, &mut line.kept);
            post(line, &json);
            line.flight = Some(Flight { question, sent: Date::now(), drawn: false });
        }
        if line.unacknowledged > 0
            || line.waiting.is_some() && (is_resting || line.flight.is_some())
        {
            let engine = self.clone();
            let look = move || engine.advance(&mut engine.line.borrow_mut());
            line.timer = set_timeout_with_handle(look, Duration::from_millis(100)).ok();
        }
    }

    /// Ends any worker, and starts another if there is a question to take up.
    fn restart(&self, line: &mut Line) {
        stop(line);
        if line.waiting.is_none() {
            return;
        }
        // The worker's files have no hash in their names, so they borrow the page's.
        let script = document().query_selector("script[data-wasm]").ok().flatten();
        let build = script.and_then(|script| script.get_attribute("data-js")).unwrap_or_default();
        let url = format!("./worker-loader.js?program={}&build={build}", self.program);
        let Ok(worker) = Worker::new(&url) else {
            return self.give_up(line, FAILED);
        };
        let (engine, program) = (self.clone(), JsValue::from(self.program));
        let module = MODULES.with(|modules| modules.get(&program));
        worker.post_message(&module).expect("a module can be posted");
        worker.set_onmessage(Some(&callback(move |event: MessageEvent| {
            match event.data().dyn_into::<Module>() {
                Ok(module) => drop(MODULES.with(|modules| modules.set(&program, &module))),
                Err(data) => engine.receive(&mut engine.line.borrow_mut(), data.as_string()),
            }
        })));
        let engine = self.clone();
        worker.set_onerror(Some(&callback(move |_: JsValue| {
            let line = &mut *engine.line.borrow_mut();
            line.crashes += 1;
            if line.crashes > 1 { engine.give_up(line, FAILED) } else { engine.restart(line) }
        })));
        line.worker = Some(worker);
    }

    fn give_up(&self, line: &mut Line, reason: &'static str) {
        stop(line);
        self.app.results.failure.set(Some(reason));
        self.busy.set(false);
    }

    fn receive(&self, line: &mut Line, message: Option<String>) {
        match message {
            Some(version) if !line.greeted && version == env!("CARGO_PKG_VERSION") => {
                line.greeted = true
            }
            None => line.unacknowledged = line.unacknowledged.saturating_sub(1),
            Some(json) if self.accept(line, &json).is_none() => {
                return self.give_up(line, OUTDATED);
            }
            Some(_) => {}
        }
        self.advance(line);
    }

    /// `None` if the answer cannot be read.
    fn accept(&self, line: &mut Line, json: &str) -> Option<()> {
        let Response::<IgnoredAny> { id, last, .. } = serde_json::from_str(json).ok()?;
        if let Some(flight) = line.flight.as_mut().filter(|_| id == line.id) {
            self.app.results.failure.maybe_update(|failure| failure.take().is_some());
            flight.drawn |= flight.question.accept(self.app, Answer(json))?;
            if last {
                line.flight = None;
                self.busy.set(line.waiting.is_some());
            }
        }
        Some(())
    }
}

fn post(line: &mut Line, json: &str) {
    let Some(worker) = &line.worker else { return };
    worker.post_message(&json.into()).expect("text can be posted");
    if line.unacknowledged == 0 {
        line.posted = Date::now();
    }
    line.unacknowledged += 1;
}

/// Ends the worker, and puts an unanswered question back in the queue.
fn stop(line: &mut Line) {
    line.timer.take().inspect(TimeoutHandle::clear);
    if let Some(worker) = line.worker.take() {
        worker.set_onmessage(None);
        worker.set_onerror(None);
        worker.terminate();
    }
    (line.greeted, line.unacknowledged, line.kept) = (false, 0, Kept::default());
    line.waiting = line.waiting.take().or(line.flight.take().map(|flight| flight.question));
}
