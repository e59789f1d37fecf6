//! What outlives a visit: this tab's undo steps, and the user's recent work from any tab.
//!
//! A browser may refuse storage. That is no error while the address bar holds the draft.

mod shelf;
mod tab;
mod work;

use std::{cell::RefCell, sync::Arc};

use js_sys::JsString;

pub use tab::{Tab, keep_tab, tab};
pub use work::{Work, is_writing, work_keeper};

use crate::scenario::{Scenario, Table};

pub const REFUSED: &str = "The browser would not keep this scenario. Save it as a file.";

/// Its JSON, unless that would crowd out everything else.
fn json_within(scenario: &Scenario, characters: usize) -> Option<String> {
    let json = (scenario.table_cells() < characters / 16).then(|| scenario.to_json());
    json.filter(|json| json.len() <= characters)
}

/// Its JSON for the browser. The joint prior's rows may be nearly all of it, and most edits leave
/// them alone, so their text is made once.
pub fn text(scenario: &Scenario) -> JsString {
    thread_local! {
        static ROWS: RefCell<Option<(Arc<Table>, JsString)>> = const { RefCell::new(None) };
    }
    let mut rest = scenario.clone();
    let rows = rest.joint_prior.as_mut().map(|joint| std::mem::take(&mut joint.rows));
    let json = rest.to_json();
    // No text can look like this, since its quotes would be escaped.
    let (Some(rows), Some((before, after))) = (rows, json.split_once(r#""rows":[]"#)) else {
        return json.into();
    };
    let known = ROWS.take().filter(|(known, _)| Arc::ptr_eq(known, &rows));
    let middle = known.map_or_else(
        || serde_json::to_string(&rows).expect("rows are plain data").into(),
        |(_, text)| text,
    );
    ROWS.set(Some((rows, middle.clone())));
    JsString::from(format!(r#"{before}"rows":"#)).concat(&middle).concat(&after.into())
}
