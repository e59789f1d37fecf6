//! The second worker, which is fetched when it is first asked something.

use priorwise::protocol::{planner::Task, serve};

fn main() -> Result<(), wasm_bindgen::JsValue> {
    serve::<Task>()
}
