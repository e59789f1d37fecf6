//! How the page is put before a class: the mode, what is on stage, and any question or lesson.

use leptos::prelude::*;

use crate::analysis::Remark;
use crate::course::{Exhibit, INDEX};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Full,
    Present,
    Embed,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Full, Self::Present, Self::Embed];

    /// Its name in links and in the style sheet.
    pub fn key(self) -> &'static str {
        ["", "present", "embed"][self as usize]
    }
}

pub struct Teaching {
    pub mode: RwSignal<Mode>,
    /// The keys of the sliders on stage; none stands for all.
    pub sliders: RwSignal<Vec<String>>,
    /// None stands for the curves.
    pub exhibits: RwSignal<Vec<Exhibit>>,
    /// No result may show until the student has made a prediction.
    pub asking: RwSignal<bool>,
    /// How the prediction turned out.
    pub outcome: RwSignal<Option<Remark>>,
    pub lesson: RwSignal<String>,
    /// Picks an exercise's numbers.
    pub seed: RwSignal<u32>,
    /// The lesson is still being fetched.
    pub loading: RwSignal<bool>,
}

impl Teaching {
    pub fn new() -> Self {
        Self {
            mode: RwSignal::new(Mode::Full),
            sliders: RwSignal::default(),
            exhibits: RwSignal::default(),
            asking: RwSignal::default(),
            outcome: RwSignal::default(),
            lesson: RwSignal::new(INDEX.into()),
            seed: RwSignal::default(),
            loading: RwSignal::default(),
        }
    }

    pub fn stages(&self, slider: &str) -> bool {
        self.sliders.with(|keys| keys.is_empty() || keys.iter().any(|key| key == slider))
    }

    /// Forgets what belonged to the scenario before.
    pub fn clear(&self) {
        self.sliders.set(Vec::new());
        self.outcome.set(None);
    }
}
