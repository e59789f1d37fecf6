//! Text too long for `localStorage`, in IndexedDB. Requests take effect in the order made.

use js_sys::{Array, Promise};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode};

use crate::ui::browser::callback;

const STORE: &str = "work";

thread_local! {
    static OPENING: Result<(IdbRequest, Promise), JsValue> = open();
}

fn open() -> Result<(IdbRequest, Promise), JsValue> {
    let request = window().indexed_db()?.ok_or(JsValue::NULL)?.open("priorwise")?;
    let first = request.clone();
    request.set_onupgradeneeded(Some(&callback(move |_: JsValue| {
        let _ = database(&first).and_then(|database| database.create_object_store(STORE));
    })));
    let opened = outcome(&request);
    Ok((request.into(), opened))
}

fn outcome(request: &IdbRequest) -> Promise {
    Promise::new(&mut |succeed, fail| {
        request.set_onsuccess(Some(&succeed));
        request.set_onerror(Some(&fail));
    })
}

fn database(request: &IdbRequest) -> Result<IdbDatabase, JsValue> {
    request.result().map(JsCast::unchecked_into)
}

async fn store() -> Result<IdbObjectStore, JsValue> {
    let (request, opened) = OPENING.with(Clone::clone)?;
    opened.await?;
    database(&request)?
        .transaction_with_str_and_mode(STORE, IdbTransactionMode::Readwrite)?
        .object_store(STORE)
}

/// Done once the text is on disk.
pub async fn put(key: &str, text: &JsValue) -> Result<(), JsValue> {
    let store = store().await?;
    // The browser writes a blob in the background, and a string while the page waits.
    store.put_with_key(&Blob::new_with_str_sequence(&Array::of1(text))?.into(), &key.into())?;
    let stored = Promise::new(&mut |succeed, fail| {
        store.transaction().set_oncomplete(Some(&succeed));
        store.transaction().set_onabort(Some(&fail));
    });
    stored.await.map(drop)
}

pub async fn get(key: &str) -> Option<String> {
    let request = store().await.ok()?.get(&key.into()).ok()?;
    outcome(&request).await.ok()?;
    request.result().ok()?.dyn_into::<Blob>().ok()?.text().await.ok()?.as_string()
}

pub async fn remove(key: String) {
    let _ = store().await.and_then(|store| store.delete(&key.into()));
}
