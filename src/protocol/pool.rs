//! A worker's helpers: one more worker for each other core, started when there is work to share.
//!
//! They run the module that this worker has already compiled, and end when it does.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use js_sys::{Array, Date, Float64Array};
use wasm_bindgen::prelude::*;
use web_sys::Worker;

use super::{
    STUCK,
    serve::{handler, scope},
};
use crate::integral::crew::{Crew, MOST_HELPERS, Order};

type Messages = Rc<RefCell<VecDeque<Vec<f64>>>>;

pub struct Pool {
    hands: Vec<Option<Hand>>,
    messages: Messages,
}

struct Hand {
    worker: Worker,
    /// Since when it has owed a sign of life.
    silent_since: Rc<Cell<Option<f64>>>,
}

impl Pool {
    pub fn new() -> Self {
        let size = (scope().navigator().hardware_concurrency() as usize).saturating_sub(1);
        Self { hands: (0..size.min(MOST_HELPERS)).map(|_| None).collect(), messages: Rc::default() }
    }
}

impl Hand {
    fn hire(messages: Messages) -> Result<Self, JsValue> {
        let worker = Worker::new(&scope().location().href())?;
        let silent_since = Rc::<Cell<_>>::default();
        let heard = silent_since.clone();
        worker.set_onmessage(Some(&handler(move |event| {
            heard.set(None);
            let numbers = event.data().dyn_into::<Float64Array>();
            messages.borrow_mut().extend(numbers.map(|numbers| numbers.to_vec()));
            Ok(())
        })));
        // Its failure is no failure of this worker, which does the pieces itself.
        let failed = silent_since.clone();
        worker.set_onerror(Some(&handler(move |event| {
            event.prevent_default();
            failed.set(Some(Date::now()));
            Ok(())
        })));
        worker.post_message(&wasm_bindgen::module())?;
        Ok(Self { worker, silent_since })
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Crew for Pool {
    fn size(&self) -> usize {
        self.hands.len()
    }

    fn send(&mut self, helper: usize, order: Option<Order>) {
        let hand = &mut self.hands[helper];
        hand.take_if(|hand| hand.silent_since.get().is_some_and(|time| Date::now() - time > STUCK));
        if hand.is_none() && order.is_some() {
            *hand = Hand::hire(self.messages.clone()).ok();
        }
        if let Some(Hand { worker, silent_since }) = hand {
            let json = serde_json::to_string(&order).expect("an order is plain data");
            worker.post_message(&Array::of1(&json.into())).expect("text can be posted");
            silent_since.set(silent_since.get().or(Some(Date::now())));
        }
    }

    fn receive(&mut self) -> Option<Vec<f64>> {
        self.messages.borrow_mut().pop_front()
    }
}
