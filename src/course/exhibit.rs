//! The findings that a lesson, a presentation or an embed can put on show.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhibit {
    Curves,
    Scores,
    Flips,
    Why,
    Arithmetic,
    Draws,
    Support,
    Accuracy,
    Spread,
    Comparability,
    Optimum,
    Shortcut,
}

impl Exhibit {
    /// Each with its name in links, and its title.
    pub const ALL: [(Self, &str, &str); 12] = [
        (Self::Curves, "curves", "Curves across the prior"),
        (Self::Scores, "scores", "Table of scores"),
        (Self::Flips, "flips", "Where it flips"),
        (Self::Why, "why", "Why the averages part"),
        (Self::Arithmetic, "arithmetic", "Show the arithmetic"),
        (Self::Draws, "draws", "Shared draws"),
        (Self::Support, "support", "Check on support"),
        (Self::Accuracy, "accuracy", "Check on accuracy"),
        (Self::Spread, "spread", "Check on spread"),
        (Self::Comparability, "comparability", "Check on comparability"),
        (Self::Optimum, "optimum", "The best design"),
        (Self::Shortcut, "shortcut", "What the wrong average costs"),
    ];

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.iter().find(|it| it.1 == key).map(|it| it.0)
    }

    pub fn key(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn title(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}
