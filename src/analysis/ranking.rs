//! Who beats whom. A design beats another only by more than the error of their paired difference.

use super::{Ranking, Score, Verdict, paired::Paired, scoring::Scoring};
use crate::number::sort_by;

/// A lead or an error this small, relative to the scale, is rounding.
const ROUNDING: f64 = 1e-12;

impl Scoring {
    /// How `a` stands against `b`, which is no better: clear, a tie or too close.
    fn contest(&self, a: &Paired, b: &Paired) -> Option<Verdict> {
        if let (Score::Ok { .. }, Score::Singular { .. }) = (&a.score, &b.score) {
            return Some(Verdict::Clear);
        }
        let lead = self.difference(a, b)?;
        Some(match lead.value.abs().max(lead.error) <= ROUNDING * a.scale.max(b.scale) {
            true => Verdict::Tie,
            false if lead.value > lead.error => Verdict::Clear,
            false => Verdict::TooClose,
        })
    }

    pub fn beats(&self, a: &Paired, b: &Paired) -> bool {
        self.contest(a, b) == Some(Verdict::Clear)
    }

    /// Ranks one score of every design; a design missing from `scores` might be the best.
    pub fn rank(&self, scores: &[Paired]) -> Ranking {
        let order = descending(scores);
        let Some((leader, rest)) = order.split_first() else {
            return Ranking { verdict: Verdict::None, best: None, leaders: Vec::new() };
        };
        let rivals: Vec<_> = rest.iter().filter(|rival| !self.beats(leader, rival)).collect();
        let is_unknown = |paired: &Paired| paired.score.is_unknown();
        let verdict = if scores.len() < self.problem.designs.len() || scores.iter().any(is_unknown)
        {
            Verdict::Incomplete
        } else if rivals.is_empty() {
            Verdict::Clear
        } else if rivals.iter().all(|rival| self.contest(leader, rival) == Some(Verdict::Tie)) {
            Verdict::Tie
        } else {
            Verdict::TooClose
        };
        let name = |paired: &&Paired| self.problem.designs[paired.design].name.clone();
        let leaders: Vec<String> = std::iter::once(leader).chain(rivals).map(name).collect();
        Ranking { verdict, best: (verdict == Verdict::Clear).then(|| leaders[0].clone()), leaders }
    }
}

/// The finite scores, highest first.
pub fn descending(scores: &[Paired]) -> Vec<&Paired> {
    let mut finite: Vec<_> =
        scores.iter().filter_map(|paired| Some((paired.score.value()?, paired))).collect();
    sort_by(&mut finite, |(value, _)| -value);
    finite.into_iter().map(|(_, paired)| paired).collect()
}
