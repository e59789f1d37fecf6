//! Scores and explores a scenario off the page's thread.

use priorwise::protocol::{serve, worker::Task};

fn main() -> Result<(), wasm_bindgen::JsValue> {
    serve::<Task>()
}
