//! The page, and the workers that score for it. They are one program, since they share much code.

use priorwise::protocol::{serve, worker::Task};

fn main() -> Result<(), wasm_bindgen::JsValue> {
    if web_sys::window().is_none() {
        return serve::<Task>();
    }
    priorwise::ui::mount();
    Ok(())
}
