//! A lesson as the page receives it. A lesson's file holds a list of these, one for each deal.

use serde::{Deserialize, Serialize};

/// The name of the page that lists the lessons.
pub const INDEX: &str = "index";

/// Whether it can stand as it is in a link and in a file's name.
pub fn is_lesson_name(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// All text but the title is HTML.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
    pub title: String,
    pub opening: String,
    pub activity: Option<Activity>,
    /// Links to the lessons before and after.
    pub onward: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activity {
    /// The scenario and the view of it, as the fragment of a link.
    pub link: String,
    pub question: String,
    pub choices: Vec<Choice>,
    /// Shown once the question is answered. It ends with something to try, so that on a phone the
    /// sliders come straight after that.
    pub explanation: String,
    pub afterword: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    /// Where the answer is typed, the number that this choice stands for.
    pub number: Option<f64>,
    pub is_right: bool,
    pub feedback: String,
}
