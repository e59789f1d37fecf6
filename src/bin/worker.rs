//! Runs the engine off the page's thread.
//!
//! It greets with its version, acknowledges each request with `null`, and answers in JSON.

use std::{cell::RefCell, rc::Rc};

use priorwise::analysis::Job;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

fn main() -> Result<(), JsValue> {
    let job = Rc::new(RefCell::new(None::<Job>));
    // A message to itself ends each step, which lets a newer request in; timers are throttled.
    let channel = MessageChannel::new()?;

    let (current, next) = (job.clone(), channel.port2());
    let accept = handler(move |event| {
        scope().post_message(&JsValue::NULL)?;
        let request = serde_json::from_str(&event.data().as_string().unwrap_or_default());
        match current.replace(Some(Job::new(request.map_err(JsError::from)?))) {
            Some(_) => Ok(()),
            None => next.post_message(&JsValue::NULL),
        }
    });

    let next = channel.port2();
    let step = handler(move |_| {
        let Some(response) = job.borrow_mut().as_mut().map(Job::step) else { return Ok(()) };
        if response.last || !response.findings.is_empty() {
            scope()
                .post_message(&serde_json::to_string(&response).map_err(JsError::from)?.into())?;
        }
        if response.last {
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
