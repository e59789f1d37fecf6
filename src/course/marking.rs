//! Marking a typed answer.

use super::{Activity, Choice};
use crate::scenario::Entry;

/// Two decimals are enough, whether they were rounded or cut off.
const TOLERANCE: f64 = 0.0099;

impl Activity {
    pub fn is_typed(&self) -> bool {
        self.choices.iter().all(|choice| choice.number.is_some())
    }

    /// The right answer or the foreseen mistake that `text` matches, or why it is not a number.
    pub fn mark(&self, text: &str) -> Result<Option<&Choice>, String> {
        let typed = number(text)?;
        let is_near =
            |choice: &&Choice| choice.number.is_some_and(|it| (it - typed).abs() < TOLERANCE);
        Ok(self.choices.iter().filter(is_near).max_by_key(|choice| choice.is_right))
    }
}

/// A number as anywhere else on the page, or a fraction, or a percentage.
fn number(text: &str) -> Result<f64, String> {
    let bare = text.trim().trim_start_matches(['=', '≈', '~']).trim_end_matches('.');
    let plain =
        |text: &str| Entry::typed(text.replace('–', "-").replace("- ", "-").trim()).number();
    match (bare.split_once('/'), bare.strip_suffix('%')) {
        (Some((top, bottom)), _) => Ok(plain(top)? / plain(bottom)?),
        (_, Some(percent)) => Ok(plain(percent)? / 100.0),
        _ => plain(bare),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_students_type_them() {
        for text in
            ["-0.75", " −0,75 ", "–.75", "- 0.75", "= -3/4", "-75 %", "≈ -0.750.", "-7.5e-1"]
        {
            assert_eq!(number(text), Ok(-0.75), "{text}");
        }
        for text in ["", "five", "1/", "1,500"] {
            assert!(number(text).is_err(), "{text}");
        }
    }
}
