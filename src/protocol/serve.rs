//! A worker's message loop.
//!
//! It greets with its version, acknowledges each request with `null`, and answers in JSON. A
//! request is a task, which replaces whatever is in hand, or the JSON `null`, which only drops it.

use std::{cell::RefCell, rc::Rc};

use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

use super::{Stepper, Task};

pub fn serve<T: Task>() -> Result<(), JsValue> {
    let job = Rc::new(RefCell::new(None::<Stepper>));
    // A message to itself ends each step, which lets a newer request in; timers are throttled.
    let channel = MessageChannel::new()?;

    let (current, next) = (job.clone(), channel.port2());
    let accept = handler(move |event| {
        scope().post_message(&JsValue::NULL)?;
        let task = serde_json::from_str::<Option<T>>(&event.data().as_string().unwrap_or_default());
        let rest = || Box::new(|| (None, true)) as Stepper;
        match current.replace(Some(task.map_err(JsError::from)?.map_or_else(rest, T::start))) {
            Some(_) => Ok(()),
            None => next.post_message(&JsValue::NULL),
        }
    });

    let next = channel.port2();
    let step = handler(move |_| {
        let Some((answer, is_done)) = job.borrow_mut().as_mut().map(|step| step()) else {
            return Ok(());
        };
        if let Some(answer) = answer {
            scope().post_message(&answer.into())?;
        }
        if is_done {
            job.take();
            return Ok(());
        }
        next.post_message(&JsValue::NULL)
    });

    scope().set_onmessage(Some(&accept));
    channel.port1().set_onmessage(Some(&step));
    scope().post_message(&env!("CARGO_PKG_VERSION").into())
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn handler(handle: impl Fn(MessageEvent) -> Result<(), JsValue> + 'static) -> js_sys::Function {
    Closure::<dyn Fn(MessageEvent) -> Result<(), JsValue>>::new(handle).into_js_value().into()
}
