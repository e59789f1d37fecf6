//! Priors stated as people think of them: "90% sure between 5 and 50", or a mean and a CV.
//!
//! A scenario holds only the family's own settings, from which the two numbers are read back. A
//! statement that no prior fits takes the place of the settings, as typed, until it is mended.

use super::fit::{Scale, limits};
use super::{PriorKind, Slot, rounded};
use crate::scenario::{Entry, Fault, Prior, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terms {
    /// The central interval that holds this percentage of the prior.
    Interval(u8),
    /// The mean, and the SD as a percentage of it.
    Moments,
}

impl Terms {
    pub const USUAL: Self = Self::Interval(90);
    pub const ALL: [Self; 5] =
        [Self::Interval(50), Self::Interval(80), Self::USUAL, Self::Interval(95), Self::Moments];

    /// Its name in links.
    pub fn key(self) -> String {
        match self {
            Self::Interval(percent) => percent.to_string(),
            Self::Moments => "cv".into(),
        }
    }

    pub fn words(self) -> String {
        match self {
            Self::Interval(percent) => format!("{percent}% sure between"),
            Self::Moments => "mean and CV".into(),
        }
    }

    /// The names of its two numbers.
    pub fn names(self) -> [&'static str; 2] {
        if self == Self::Moments { ["mean", "CV"] } else { ["low", "high"] }
    }

    /// With no more digits than were typed, or four for numbers that nobody typed.
    fn read(self, prior: &Prior) -> Option<[String; 2]> {
        let [first, second] = self.measure(prior)?;
        let width = if self == Self::Moments { second } else { second - first };
        let tidy = |x: f64, unit: f64| {
            let usual = 4 + (x.abs() / unit).log10().clamp(0.0, 11.0) as usize;
            let shorter = [0.0].into_iter().chain((1..usual + 3).map(|digits| rounded(x, digits)));
            let typed = shorter.into_iter().find(|it| (it - x).abs() <= 2e-8 * unit);
            typed.unwrap_or(rounded(x, usual))
        };
        let value = |x: f64| match Scale::of(prior) {
            Scale::Linear => tidy(x, width),
            scale => tidy(x, width.min(1.0 / scale.slope(x))),
        };
        let text = |x: f64| Entry::from(x).to_string();
        let cv = 100.0 * second / first.abs();
        Some(match self {
            Self::Interval(_) => [first, second].map(value).map(text),
            Self::Moments if value(first) == 0.0 => [text(0.0), String::new()],
            Self::Moments => [value(first), tidy(cv, cv)].map(text),
        })
    }

    /// The prior that fits, or which of the two numbers is at fault, and why.
    fn prior(self, like: &Prior, texts: &[String; 2]) -> Result<Prior, (usize, String)> {
        let is_cv = |k: usize| (self, k) == (Self::Moments, 1);
        let [min, max] = limits(like);
        let number = |k: usize| {
            let text = if is_cv(k) { texts[k].trim_end().trim_end_matches('%') } else { &texts[k] };
            let beyond = |side: &str, limit: f64| {
                format!(
                    "this prior lies {side} {}; change the number, the family or its limits",
                    Entry::from(limit)
                )
            };
            match Entry::typed(text).number().map_err(|cause| (k, cause))? {
                x if is_cv(k) && x <= 0.0 => Err((k, "a CV must be above zero".into())),
                x if !is_cv(k) && x <= min => Err((k, beyond("above", min))),
                x if !is_cv(k) && x >= max => Err((k, beyond("below", max))),
                x => Ok(x),
            }
        };
        let wanted = match (self, number(0)?, number(1)?) {
            (Self::Interval(_), low, high) if high <= low => {
                return Err((
                    1,
                    format!("the high end must be above the low one ({})", Entry::from(low)),
                ));
            }
            (Self::Interval(_), low, high) => [low, high],
            (Self::Moments, 0.0, _) => {
                return Err((0, "a mean of zero has no CV; give an interval".into()));
            }
            (Self::Moments, mean, cv) => [mean, mean.abs() * cv / 100.0],
        };
        let cause =
            "no prior of this family, within its limits, has these numbers; try a log-normal";
        self.fit(like, wanted).ok_or_else(|| (1, cause.into()))
    }
}

impl Scenario {
    /// The statement that stands in for a parameter's settings, if there is one.
    pub(super) fn misstatement(&self, i: usize) -> Option<(Terms, [String; 2])> {
        let key = PriorKind::of(&self.parameters.get(i)?.prior).settings().first()?;
        let text = Slot::Setting(i, key).read(self);
        Terms::ALL.into_iter().find_map(|terms| {
            let (first, second) =
                text.strip_prefix(&terms.words())?.strip_prefix(' ')?.split_once(" & ")?;
            Some((terms, [first.into(), second.into()]))
        })
    }

    /// A prior's two numbers in these terms; empty if the prior is invalid.
    pub fn statement(&self, i: usize, terms: Terms) -> [String; 2] {
        let typed = self.misstatement(i).filter(|(stated, _)| stated.names() == terms.names());
        let read = || terms.read(&self.parameters.get(i)?.prior);
        typed.map(|(_, texts)| texts).or_else(read).unwrap_or_default()
    }

    pub fn state(&mut self, i: usize, terms: Terms, texts: &[String; 2]) {
        let Some(prior) = self.parameters.get_mut(i).map(|it| &mut it.prior) else { return };
        let kind = PriorKind::of(prior);
        match terms.prior(prior, texts) {
            _ if !kind.is_continuous() => {}
            Ok(fitted) => *prior = fitted,
            Err(_) => {
                let mut typed = Some(format!("{} {}", terms.words(), texts.join(" & ")));
                for key in kind.settings() {
                    Slot::Setting(i, key).store(self, &typed.take().unwrap_or_default());
                }
            }
        }
    }

    /// A change in how sure the user is keeps the numbers. Any other change of terms keeps the
    /// prior, and gives up a statement that had none.
    pub fn restate(&mut self, i: usize, old: Option<Terms>, new: Option<Terms>) {
        match (old, new) {
            (Some(old @ Terms::Interval(_)), Some(new @ Terms::Interval(_))) => {
                self.state(i, new, &self.statement(i, old))
            }
            _ if self.misstatement(i).is_some() => {
                self.set_prior_kind(i, PriorKind::of(&self.parameters[i].prior))
            }
            _ => {}
        }
    }

    /// Changes a prior's family, and keeps what was stated about it.
    pub fn set_stated_kind(&mut self, i: usize, kind: PriorKind, terms: Option<Terms>) {
        let was_continuous =
            self.parameters.get(i).is_some_and(|it| PriorKind::of(&it.prior).is_continuous());
        let stated =
            terms.filter(|_| was_continuous).map(|terms| (terms, self.statement(i, terms)));
        self.set_prior_kind(i, kind);
        let Some((terms, texts)) = stated else { return };
        if let Prior::Beta { min, max, .. } = &mut self.parameters[i].prior {
            // A beta prior for a probability has its usual range, and any other needs room to move.
            let [low, high] = [&*min, &*max]
                .map(|end| end.as_ref().and_then(|it| it.number().ok()).unwrap_or(0.0));
            let is_probability = texts
                .iter()
                .take(if terms == Terms::Moments { 1 } else { 2 })
                .all(|text| Entry::typed(text).number().is_ok_and(|x| 0.0 < x && x < 1.0));
            let floor = if low > 0.0 { (2.0 * low - high).max(0.0) } else { 2.0 * low - high };
            [*min, *max] = [floor, 2.0 * high - low]
                .map(|end| (!is_probability).then(|| rounded(end, 12).into()));
        }
        self.state(i, terms, &texts);
    }

    /// A fault in a prior's settings, moved to the stated number that caused it.
    pub fn restated(&self, fault: Fault) -> Fault {
        let restated = self.parameters.iter().enumerate().find_map(|(i, parameter)| {
            let key = PriorKind::of(&parameter.prior).settings().first()?;
            let (terms, texts) =
                (Slot::Setting(i, key).place() == fault.place).then(|| self.misstatement(i))??;
            let (k, cause) = terms.prior(&parameter.prior, &texts).err()?;
            Some(Slot::Stated(i, terms, k).place().fault(cause))
        });
        restated.unwrap_or(fault)
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Beta, ContinuousCDF, Gamma, Normal};

    use super::*;
    use crate::problem::Problem;

    fn with_prior(json: &str) -> Scenario {
        let mut scenario =
            Scenario::from_json(include_str!("../../../public/examples/uniform.json")).unwrap();
        scenario.parameters[0].prior = serde_json::from_str(json).unwrap();
        scenario
    }

    fn stated(json: &str, terms: Terms, texts: [&str; 2]) -> impl Fn(&'static str) -> f64 + use<> {
        let mut scenario = with_prior(json);
        scenario.state(0, terms, &texts.map(String::from));
        assert_eq!(scenario.misstatement(0), None, "{json} {texts:?}");
        assert_eq!(scenario.statement(0, terms), texts, "{json}");
        move |key| Slot::Setting(0, key).number(&scenario).unwrap()
    }

    fn assert_near(found: [f64; 2], expected: [f64; 2]) {
        assert!(
            (0..2).all(|k| (found[k] / expected[k] - 1.0).abs() < 1e-5),
            "{found:?} {expected:?}"
        );
    }

    const UNIFORM: &str = r#"{"kind": "uniform", "min": 1, "max": 3}"#;
    const LOG_UNIFORM: &str = r#"{"kind": "log_uniform", "min": 1, "max": 3}"#;
    const NORMAL: &str = r#"{"kind": "normal", "mean": 1, "sd": 3}"#;
    const TRUNCATED: &str = r#"{"kind": "normal", "mean": 1, "sd": 3, "min": 0}"#;
    const LOG_NORMAL: &str = r#"{"kind": "log_normal", "log_mean": 1, "log_sd": 1}"#;
    const GAMMA: &str = r#"{"kind": "gamma", "shape": 1, "rate": 3}"#;
    const BETA: &str = r#"{"kind": "beta", "alpha": 2, "beta": 2, "max": 100}"#;
    const TRIANGULAR: &str = r#"{"kind": "triangular", "min": 0, "mode": 0, "max": 3}"#;

    #[test]
    fn an_interval_leaves_five_percent_in_each_tail_of_every_family() {
        let fitted = |json| stated(json, Terms::USUAL, ["5", "50"]);
        let check = |cdf: &dyn Fn(f64) -> f64| assert_near([cdf(5.0), cdf(50.0)], [0.05, 0.95]);
        let normal = |mean, sd, x| Normal::new(mean, sd).unwrap().cdf(x);
        let it = fitted(UNIFORM);
        assert_eq!([it("min"), it("max")], [2.5, 52.5]);
        let it = fitted(LOG_UNIFORM);
        check(&|x| (x / it("min")).ln() / (it("max") / it("min")).ln());
        let it = fitted(NORMAL);
        check(&|x| normal(it("mean"), it("sd"), x));
        let it = fitted(TRUNCATED);
        check(&|x| {
            1.0 - (1.0 - normal(it("mean"), it("sd"), x))
                / (1.0 - normal(it("mean"), it("sd"), 0.0))
        });
        let it = fitted(LOG_NORMAL);
        check(&|x| normal(it("log_mean"), it("log_sd"), x.ln()));
        let it = fitted(GAMMA);
        check(&|x| Gamma::new(it("shape"), it("rate")).unwrap().cdf(x));
        let it = fitted(BETA);
        check(&|x| Beta::new(it("alpha"), it("beta")).unwrap().cdf(x / 100.0));
        let it = fitted(TRIANGULAR);
        check(&|x| 1.0 - ((it("max") - x) / (it("max") - it("min"))).powi(2));
    }

    #[test]
    fn a_mean_and_cv_give_the_textbook_settings() {
        let fitted =
            |json, keys: [&'static str; 2]| keys.map(stated(json, Terms::Moments, ["20", "50"]));
        let (root, variance) = (300f64.sqrt(), 1.25f64.ln());
        assert_near(fitted(UNIFORM, ["min", "max"]), [20.0 - root, 20.0 + root]);
        assert_near(fitted(NORMAL, ["mean", "sd"]), [20.0, 10.0]);
        assert_near(
            fitted(LOG_NORMAL, ["log_mean", "log_sd"]),
            [20f64.ln() - variance / 2.0, variance.sqrt()],
        );
        assert_near(fitted(GAMMA, ["shape", "rate"]), [4.0, 0.2]);
        assert_near(fitted(BETA, ["alpha", "beta"]), [3.0, 12.0]);
        assert_near(
            fitted(TRIANGULAR, ["min", "max"]),
            [20.0 - 200f64.sqrt(), 20.0 + 800f64.sqrt()],
        );
    }

    #[test]
    fn numbers_of_any_size_read_back_as_typed() {
        for json in [UNIFORM, LOG_UNIFORM, NORMAL, LOG_NORMAL, GAMMA, TRIANGULAR] {
            for texts in
                [["1e-9", "2.5e-7"], ["0.001", "1000"], ["1000.5", "1002"], ["12.3456", "99"]]
            {
                Terms::ALL[..4].iter().for_each(|terms| _ = stated(json, *terms, texts));
            }
            [["3e-8", "1"], ["7", "300"]]
                .into_iter()
                .for_each(|texts| _ = stated(json, Terms::Moments, texts));
        }
        [["0", "4"], ["-7", "-0.5"]]
            .into_iter()
            .for_each(|texts| _ = stated(NORMAL, Terms::USUAL, texts));
        [["0.01", "99"], ["97", "99.9"]]
            .into_iter()
            .for_each(|texts| _ = stated(BETA, Terms::USUAL, texts));
    }

    #[test]
    fn a_wrong_statement_stays_as_typed_and_names_its_cause() {
        for (json, texts, place, cause) in [
            (LOG_NORMAL, ["60", "50"], "high", "above the low one (60)"),
            (LOG_NORMAL, ["0", "50"], "low", "lies above 0"),
            (BETA, ["5", "500"], "high", "lies below 100"),
            (UNIFORM, ["5e", "50"], "low", "not a number"),
            (TRUNCATED, ["0.01", "50"], "high", "no prior of this family"),
        ] {
            let mut scenario = with_prior(json);
            scenario.state(0, Terms::USUAL, &texts.map(String::from));
            assert_eq!(scenario.statement(0, Terms::USUAL), texts);
            let fault = scenario.restated(Problem::new(&scenario).unwrap_err().remove(0));
            assert!(fault.place.0.ends_with(place) && fault.cause.contains(cause), "{fault}");
            scenario.state(0, Terms::USUAL, &["5".into(), "50".into()]);
            assert!(Problem::new(&scenario).is_ok());
        }
    }

    #[test]
    fn a_change_of_family_keeps_the_statement() {
        use PriorKind::*;
        for texts in [["5", "50"], ["0.02", "0.2"]] {
            let mut scenario = with_prior(UNIFORM);
            scenario.state(0, Terms::USUAL, &texts.map(String::from));
            for kind in [LogNormal, Beta, Normal, Gamma, Triangular, LogUniform, Uniform] {
                scenario.set_stated_kind(0, kind, Some(Terms::USUAL));
                assert_eq!(
                    (scenario.misstatement(0), scenario.statement(0, Terms::USUAL)),
                    (None, texts.map(String::from)),
                    "{kind:?}"
                );
            }
        }
    }
}
