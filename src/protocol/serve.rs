//! A worker's message loop.
//!
//! It greets with its version, acknowledges each request with `null`, and answers in JSON. A
//! request is a task, which replaces whatever is in hand, or the JSON `null`, which only drops it.
//! A worker of the pool is sent orders instead, each in an array, and answers with numbers.

use std::{cell::RefCell, rc::Rc};

use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

use super::{Kept, Task, kept::parse, pool::Pool};
use crate::integral::crew::{self, Helper};

/// Does a step. Gives any message, and whether the job is done.
type Job = Box<dyn FnMut() -> (Option<JsValue>, bool)>;

pub fn serve<T: Task>() -> Result<(), JsValue> {
    crew::employ(Pool::new());
    let job = Rc::new(RefCell::new(None::<Job>));
    let (helper, kept) = (Rc::default(), RefCell::default());
    // A message to itself ends each step, which lets a newer request in; timers are throttled.
    let channel = MessageChannel::new()?;

    let (current, next) = (job.clone(), channel.port2());
    let accept = handler(move |event| {
        scope().post_message(&JsValue::NULL)?;
        let was_idle = current.take().is_none();
        current.replace(Some(
            begin::<T>(&event.data(), &helper, &mut kept.borrow_mut()).map_err(JsError::from)?,
        ));
        if was_idle { next.post_message(&JsValue::NULL) } else { Ok(()) }
    });

    let next = channel.port2();
    let step = handler(move |_| {
        let Some((answer, is_done)) = job.borrow_mut().as_mut().map(|step| step()) else {
            return Ok(());
        };
        if let Some(answer) = answer {
            scope().post_message(&answer)?;
        }
        if is_done {
            job.take();
            return Ok(());
        }
        next.post_message(&JsValue::NULL)
    });

    scope().set_onmessage(Some(&accept));
    channel.port1().set_onmessage(Some(&step));
    scope().post_message(&env!("CARGO_PKG_VERSION").into())?;
    // The page hands this to its next worker, which then has nothing to fetch or compile.
    scope().post_message(&wasm_bindgen::module())
}

fn begin<T: Task>(
    request: &JsValue,
    helper: &Rc<RefCell<Helper>>,
    kept: &mut Kept,
) -> serde_json::Result<Job> {
    let text = |value: &JsValue| value.as_string().unwrap_or_default();
    if let Some(order) = request.dyn_ref::<Array>() {
        let helper = helper.clone();
        helper.borrow_mut().take(parse(&text(&order.get(0)))?);
        return Ok(Box::new(move || {
            let (message, is_done) = helper.borrow_mut().step();
            ((!message.is_empty()).then(|| Float64Array::from(&message[..]).into()), is_done)
        }));
    }
    let mut stepper = kept.read::<T>(&text(request))?.map(T::start);
    Ok(Box::new(move || {
        let (answer, is_done) = stepper.as_mut().map_or((None, true), |step| step());
        (answer.map(JsValue::from), is_done)
    }))
}

pub(super) fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub(super) fn handler(
    handle: impl Fn(MessageEvent) -> Result<(), JsValue> + 'static,
) -> js_sys::Function {
    Closure::<dyn Fn(MessageEvent) -> Result<(), JsValue>>::new(handle).into_js_value().into()
}
