//! A weighted design with fewer points and fewer digits, where that costs next to nothing.

use super::{NEGLIGIBLE, Purpose, Search};
use crate::search::{
    group::Group,
    permitted::Permitted,
    rounding::{merged, rounded, thinned},
};

/// A design of more points than this is thinned, a fifth at a time and then a tenth.
const FEW_POINTS: usize = 12;

/// Thinning may give up this much value for each point that it saves.
const POINT_PRICE: f64 = 1e-4;

/// In all it may give up this share of what the bound leaves in doubt, or 0.002% if that is more.
const SACRIFICE_SHARE: f64 = 0.3;
const LEAST_SACRIFICE: f64 = 2e-5;

/// A design of more points than this is hard to run, and may give up more, but never over 0.2%.
const MANY_POINTS: usize = 30;
const MOST_SACRIFICE: f64 = 2e-3;

impl Search<'_> {
    /// Merges near-duplicates and drops light points, wherever polishing makes up for it.
    /// `allowance` is that for the rule's error.
    pub(super) async fn simplify(&mut self, allowance: f64) {
        let (meter, gap) = (self.searcher.meter.clone(), self.gap());
        let budget = self.searcher.budget(self.allowed(1500.0, 300.0));
        let until = meter.work() + budget;
        let best = self.searcher.utility.value(&self.groups).await;
        let doubt = allowance + self.certificate.as_ref().map_or(0.0, |it| it.ceiling - best);
        let mut value = best;
        let mut attempt = async |search: &mut Self, mut trial: Vec<Group>| {
            let count = search.groups.len();
            if !(1..count).contains(&trial.len()) || meter.work() > until {
                return false;
            }
            let sacrifice = match count {
                _ if search.purpose == Purpose::Yardstick => 0.0,
                _ if count > MANY_POINTS => MOST_SACRIFICE,
                _ if count > FEW_POINTS => {
                    (SACRIFICE_SHARE * doubt).clamp(LEAST_SACRIFICE, MOST_SACRIFICE)
                }
                _ => 0.0,
            };
            let least = (best - sacrifice).max(value - POINT_PRICE * (count - trial.len()) as f64);
            let reached = search.polish(&mut trial, gap, meter.work() + budget / 16).await;
            let is_good = reached >= least - NEGLIGIBLE;
            if is_good {
                (search.groups, value) = (trial, reached);
            }
            is_good
        };
        for (within, lightest) in [(0.3, 2e-3), (0.1, 1e-4), (0.0, 1e-4)] {
            let mut trial = merged(self.region, &self.groups, within);
            trial.retain(|group| group.size > lightest);
            attempt(self, trial).await;
        }
        for tenths in [8, 9] {
            while self.purpose == Purpose::Answer && self.groups.len() > FEW_POINTS {
                let trial = thinned(self.region, &self.groups, self.groups.len() * tenths / 10);
                if !attempt(self, trial).await {
                    break;
                }
            }
        }
        // Where many designs are optimal, as in a factorial, one with fewer points will do.
        let most_nodes = if self.region.factors.len() > 1 { 64 } else { 1 };
        let is_cheap =
            self.searcher.utility.rule.count <= most_nodes && self.purpose == Purpose::Answer;
        while is_cheap && self.groups.len() > self.searcher.problem.criterion.parameters {
            let mut trial = self.groups.clone();
            trial.sort_by(|a, b| b.size.total_cmp(&a.size));
            trial.pop();
            if !attempt(self, trial).await {
                break;
            }
        }
    }

    /// Ends the smoothing and drops digits that mean nothing, which may also put a point exactly
    /// where a singular optimum needs it. Returns the value, and whether any ballast had to stay.
    pub(super) async fn settle(&mut self, permitted: &Permitted) -> (f64, bool) {
        let searcher = &mut *self.searcher;
        let (ballast, smoothing) = (searcher.utility.ballast.clone(), searcher.utility.smoothing);
        searcher.utility.smoothing = 0.0;
        let mut ballasted = self.groups.clone();
        ballasted.extend(
            ballast
                .iter()
                .map(|group| Group::new(group.point.clone(), smoothing / ballast.len() as f64)),
        );
        let value = searcher.utility.value(&ballasted).await;
        let mut good = async |groups: &[Group], loss: f64| {
            let reached = searcher.utility.value(groups).await;
            (reached >= value - loss && (ballast.is_empty() || searcher.can_estimate(groups)))
                .then_some(reached)
        };
        let slack = if ballast.is_empty() { 1e-8 } else { NEGLIGIBLE.max(0.1 * smoothing) };
        let trials = [1e-3, 1e-4, 1e-5, 1e-7]
            .into_iter()
            .filter_map(|fineness| rounded(permitted, &self.groups, fineness));
        for trial in trials.chain([self.groups.clone()]).collect::<Vec<_>>() {
            if let Some(reached) = good(&trial, slack).await {
                self.groups = trial;
                return (reached, false);
            }
        }
        let mut value = value;
        for i in (self.groups.len()..ballasted.len()).rev() {
            let mut trial = ballasted.clone();
            trial.remove(i);
            if let Some(reached) = good(&trial, slack).await {
                (ballasted, value) = (trial, reached);
            }
        }
        self.groups = merged(self.region, &ballasted, 0.0);
        (value, !ballast.is_empty())
    }
}
