//! The engine's figures, for placeholders such as `{{expected A}}`.

use super::Result;
use crate::analysis::{self, Checks, Comparison, Score, explore};
use crate::search::{self, Answer, Question};
use crate::{report, scenario::Scenario};

pub struct Figures {
    scenario: Scenario,
    ranges: String,
    comparison: Comparison,
    checks: Checks,
}

impl Figures {
    pub fn new(scenario: Scenario, ranges: &str) -> Result<Self> {
        let (comparison, checks) = analysis::evaluate(scenario.clone(), 0)
            .map_err(|faults| format!("its scenario is invalid: {}", faults[0]))?;
        Ok(Self { scenario, ranges: ranges.into(), comparison, checks })
    }

    pub fn get(&self, placeholder: &str) -> Result<String> {
        let (what, of) = placeholder.split_once(' ').unwrap_or((placeholder, ""));
        let lead = self.comparison.differences.first();
        let figure = match what {
            "lead" => lead.map(|it| report::rough(it.value.abs())),
            "error" => lead.map(|it| report::rough(it.error)),
            "flip" => self.flips(of, 0),
            "averaged-flip" => self.flips(of, 1),
            "best-points" | "best-bound" | "shortcut-efficiency" => self.searched(what),
            _ => self.of_design(what, of),
        };
        figure.ok_or(format!("this scenario gives no value for {{{{{placeholder}}}}}"))
    }

    fn of_design(&self, what: &str, name: &str) -> Option<String> {
        let d = self.comparison.designs.iter().position(|design| design.name == name)?;
        let (design, spread) = (&self.comparison.designs[d], self.checks.spread.details.get(d));
        let is_loss = self.scenario.is_loss();
        let score = |score: &Score| tidy(report::score(score, is_loss), score.value());
        Some(match what {
            "expected" => score(&design.expected_utility),
            "averaged" => score(design.at_expected_information.as_ref()?),
            "local" => score(design.local.as_ref()?),
            "gap" => tidy(report::estimate(design.gap?), Some(design.gap?.value)),
            "efficiency" => report::efficiency(design.efficiency?),
            "chance" => report::percent(spread?.probability_best),
            "worst" => report::rough(spread?.five_percent? * if is_loss { -1.0 } else { 1.0 }),
            "wins" => if self.comparison.ranking.best.as_ref()? == name { "x" } else { " " }.into(),
            _ => return None,
        })
    }

    fn searched(&self, what: &str) -> Option<String> {
        let question = if what.starts_with("best") {
            Question::Optimum { plot: false }
        } else {
            Question::Shortcut
        };
        let request =
            search::Request { id: 0, scenario: self.scenario.clone(), effort: 0, question };
        match search::Job::new(request).finish(|_| {}) {
            Answer::Optimum(best) if what == "best-points" => {
                Some(best.found.design.points?.len().to_string())
            }
            Answer::Optimum(best) => Some(report::optimum::bound(best.efficiency_bound)),
            Answer::Shortcut(shortcut) => {
                shortcut.designs[1].efficiency.map(report::optimum::share)
            }
            Answer::Refused(_) | Answer::Undefined(_) => None,
        }
    }

    /// Where one of the two averages changes its winner along a slider.
    fn flips(&self, slider: &str, average: usize) -> Option<String> {
        let (scenario, ranges) = (self.scenario.clone(), self.ranges.clone());
        let mut job = explore::Job::new(explore::Request {
            id: 0,
            scenario,
            ranges,
            along: vec![slider.into()],
            draws: None,
        });
        let mut is_done = false;
        let responses = std::iter::from_fn(|| {
            let response = (!is_done).then(|| job.step())?;
            is_done = response.last;
            Some(response.findings)
        });
        let sweep = responses.flatten().find_map(|finding| match finding {
            explore::Finding::Sweep(sweep) if sweep.slider == slider => Some(sweep),
            _ => None,
        })?;
        let flips = sweep.flips().into_iter().filter(|flip| flip.average == average);
        let values: Vec<_> = flips.map(|flip| report::setting(flip.at)).collect();
        (!values.is_empty()).then(|| report::list(&values))
    }
}

/// Prose has no column to align with, so an exact 5.0000 is 5.
fn tidy(text: String, value: Option<f64>) -> String {
    let is_exact = value.is_some_and(|value| (value * 1e4 - (value * 1e4).round()).abs() < 1e-6);
    match is_exact && text.contains('.') && !text.contains('e') {
        true => text.trim_end_matches('0').trim_end_matches('.').into(),
        false => text,
    }
}
