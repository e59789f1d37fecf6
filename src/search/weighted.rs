//! The best weighted design, and the equivalence theorem's bound on its efficiency.
//!
//! Since the worth is concave and homogeneous, no design is worth more than this one times the peak
//! of its sensitivity. That holds under smoothing too, which is what supplies the mixture of
//! eigenvectors for E and the generalised inverse for a singular optimum.

use std::rc::Rc;

use super::{
    group::{self, Group},
    peaks::{Lookout, Peak},
    permitted::Permitted,
    polish::{Freedom, polish},
    region::Region,
    rounding::{merged, rounded},
    searcher::Searcher,
};

/// How far above 1 the sensitivity may peak: on the first rule, on a dear one, and at best.
const GAPS: [f64; 3] = [3e-3, 2e-4, 2e-5];

/// The error allowed in the sensitivities, on the first rule and on the later ones.
const TOLERANCES: [f64; 2] = [5e-3, 3e-5];

/// For each rule in turn, the milliseconds that one assessment may take, and the nodes it may always have.
const RUNGS: [(f64, usize); 5] = [(0.1, 64), (0.6, 256), (3.6, 1024), (15.0, 2048), (50.0, 4096)];

/// A peak this high joins the ballast at once.
const SPIKE: f64 = 5.0;

/// The weight of ballast that is there only for spikes, and the most points that they may add to it.
const SPIKE_BALLAST: f64 = 1e-4;
const MOST_BALLAST: usize = 32;

/// Smoothing starts at the first of these and ends at the last.
const SMOOTHINGS: [f64; 5] = [1e-2, 1e-3, 1e-4, 1e-5, 1e-6];

/// An error in the sensitivities up to this is charged to the bound in full, although the loss that
/// it causes is of second order.
const CAUTION: f64 = 6e-4;

/// An error this large on the third rule may mean that the expectation does not exist.
const SUSPECT: f64 = 3e-3;

/// The value that may be given up for a simpler design.
const SACRIFICE: f64 = 2e-6;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The design is the answer.
    Answer,
    /// It is a start and a yardstick for another, and is given less work.
    Yardstick,
}

pub struct Weighted {
    pub groups: Vec<Group>,
    /// 0 if the design has no finite value.
    pub bound: f64,
    /// The part of the bound's shortfall that allows for the rule's error.
    pub allowance: f64,
    pub certificate: Option<Certificate>,
    /// Some weights are there only to keep the design from being singular.
    pub has_ballast: bool,
}

/// The design whose sensitivity function proves the bound.
#[derive(Clone)]
pub struct Certificate {
    pub groups: Vec<Group>,
    pub smoothing: f64,
    pub peak: f64,
    /// No design has a higher value on the rule.
    ceiling: f64,
}

pub async fn optimise(searcher: &mut Searcher, region: &Rc<Region>, purpose: Purpose) -> Weighted {
    let (groups, can_estimate) = spread(searcher, region).await;
    if !can_estimate {
        return Weighted {
            groups,
            bound: 0.0,
            allowance: 0.0,
            certificate: None,
            has_ballast: false,
        };
    }
    let has_targets = searcher.problem.criterion.targets.is_some();
    let is_smoothed = has_targets || searcher.is_kinked();
    searcher.utility.ballast = if has_targets { groups.clone() } else { Vec::new() };
    searcher.utility.smoothing = if is_smoothed { SMOOTHINGS[0] } else { 0.0 };
    let permitted = Permitted::any(region.clone(), None);
    let (lookout, spread) = (Lookout::default(), groups.clone());
    let mut search =
        Search { searcher, region, purpose, groups, spread, lookout, certificate: None };
    let allowance = search.ascend_rules().await;
    if is_smoothed {
        search.sharpen().await;
    }
    search.simplify().await;
    let (value, has_ballast) = search.settle(&permitted).await;
    let Search { groups, certificate, .. } = search;
    let bound =
        certificate.as_ref().map(|certificate| libm::exp(value - certificate.ceiling - allowance));
    let bound = bound.filter(|bound| bound.is_finite()).map_or(0.0, |bound| bound.min(1.0));
    Weighted { groups, bound, allowance, certificate, has_ballast }
}

/// Equal weights on points all over the region, and whether they can estimate what is asked.
async fn spread(searcher: &mut Searcher, region: &Region) -> (Vec<Group>, bool) {
    let parameters = searcher.problem.criterion.parameters;
    let mut first = None;
    for more in [1, 4, 16] {
        let points = match &region.factors[..] {
            [factor] if factor.is_continuous() => {
                let count = more * (parameters + 1).max((0.5 * factor.ruler.total()) as usize);
                factor.grid(count).into_iter().filter_map(|x| region.admitted(vec![x])).collect()
            }
            _ => region
                .enumerated(more * 4 * parameters)
                .unwrap_or_else(|| region.sample(more * (2 * parameters + 8), 0)),
        };
        let groups = merged(region, &searcher.utility.valid(points).await, 0.0);
        if !groups.is_empty()
            && searcher.can_estimate(&groups)
            && searcher.utility.value(&groups).await.is_finite()
        {
            return (groups, true);
        }
        first = first.or((!groups.is_empty()).then_some(groups));
    }
    let anywhere = || {
        region
            .points()
            .into_iter()
            .take(parameters + 1)
            .map(|point| Group::new(point, 1.0))
            .collect()
    };
    (first.unwrap_or_else(anywhere), false)
}

struct Search<'a> {
    searcher: &'a mut Searcher,
    region: &'a Region,
    purpose: Purpose,
    groups: Vec<Group>,
    spread: Vec<Group>,
    lookout: Lookout,
    /// The tightest on the present rule.
    certificate: Option<Certificate>,
}

impl Search<'_> {
    /// Solves the problem on finer and finer rules. Returns an allowance for the last one's error:
    /// its error in the sensitivities or, if less, what still finer rules could be expected to gain.
    async fn ascend_rules(&mut self) -> f64 {
        // Across a kink the rules converge too slowly to repay the dearest ones.
        let is_thorough = self.purpose == Purpose::Answer && self.searcher.is_smooth();
        let (mut drift, top) = (f64::INFINITY, if is_thorough { 3 } else { 2 });
        let until = self.searcher.meter.work()
            + self.searcher.budget(if self.purpose == Purpose::Answer { 4000.0 } else { 400.0 });
        self.searcher.ladder.descend();
        for round in 0..8 {
            // Only a certificate that is at risk is worth the dearest rule.
            let rung = round.min(if is_thorough && drift > 4e-4 { top + 1 } else { top });
            let (before, searcher) = (self.searcher.utility.rule.count, &mut *self.searcher);
            let (milliseconds, least) = RUNGS[rung as usize];
            let most = searcher.affordable_nodes(milliseconds, self.groups.len(), least);
            let tolerance = TOLERANCES[usize::from(round > 0)];
            searcher
                .ladder
                .fit(&mut searcher.utility, self.region, &self.groups, tolerance, most)
                .await;
            let (error, growth) =
                (searcher.ladder.error, searcher.utility.rule.count as f64 / before as f64);
            let is_accurate = error <= TOLERANCES[1];

            if round < 2 || growth != 1.0 || self.certificate.is_none() {
                self.certificate = None;
                let start = self.searcher.utility.value(&self.groups).await;
                let gap = if round == 0 { GAPS[0] } else { self.gap() };
                let gain = self
                    .solve(
                        gap,
                        if self.purpose == Purpose::Answer { 300.0 } else { 80.0 }
                            * f64::from(1 + rung * rung),
                        round > 0,
                    )
                    .await
                    - start;
                // At worst the loss falls as 1/nodes, which leaves gain/(growth − 1); twice that is allowed.
                drift = if round > 0 && growth > 1.0 {
                    gain.abs() * (2.0 / (growth - 1.0)).min(2.0)
                } else {
                    drift
                };
                self.searcher.meter.reach(f64::from(round + 1) / f64::from(top + 2));
                if gain > 1e-3 && is_accurate || round == 0 {
                    continue;
                }
            }
            let is_capped = rung > top
                || self.searcher.meter.work() > until
                || rung == top && (!is_thorough || drift <= 4e-4);
            if is_accurate || is_capped {
                return error.min(drift.max(CAUTION));
            }
            // Finer rules only chase a tail that has no average, if covering the whole region
            // does not tame it.
            if round == 2 && error > SUSPECT {
                let covering = [&self.groups[..], &self.spread].concat();
                if self.searcher.is_unreliable(&covering).await {
                    return error.min(1.0);
                }
            }
        }
        drift.min(1.0)
    }

    /// Takes the smoothing down in steps, passing over those that would change nothing.
    async fn sharpen(&mut self) {
        let mut milliseconds = 0.0;
        for (i, smoothing) in SMOOTHINGS.into_iter().enumerate().skip(1) {
            milliseconds += if self.purpose == Purpose::Answer { 600.0 } else { 100.0 };
            let utility = &mut self.searcher.utility;
            let before = utility.value(&self.groups).await;
            utility.smoothing = smoothing;
            let is_felt = (utility.value(&self.groups).await - before).abs() > SACRIFICE;
            if is_felt || i + 1 == SMOOTHINGS.len() {
                self.solve(self.gap().max(1e-4), std::mem::take(&mut milliseconds), true).await;
            }
        }
    }

    /// The gap that the present rule deserves.
    fn gap(&self) -> f64 {
        let least = if self.purpose == Purpose::Answer { GAPS[2] } else { GAPS[1] };
        let most = if self.purpose == Purpose::Answer { GAPS[1] } else { 5.0 * GAPS[1] };
        (0.1 * self.searcher.ladder.error).clamp(least, most)
    }

    async fn polish(&mut self, groups: &mut Vec<Group>, gap: f64, until: u64) -> f64 {
        let (limits, mut value) = (vec![[0.0, f64::INFINITY]; groups.len()], f64::NEG_INFINITY);
        let tolerance = 0.1 * gap * gap / groups.len() as f64;
        // A kink in the model makes cliffs, which stop the points before the weights are right.
        for only_sizes in
            [false, true].into_iter().take(if self.searcher.is_smooth() { 1 } else { 2 })
        {
            let freedom = Freedom { sizes: Some(&limits), spacing: None, only_sizes };
            value =
                polish(&mut self.searcher.utility, self.region, groups, freedom, tolerance, until)
                    .await;
        }
        groups.retain(|group| group.size > 0.0);
        group::normalise(groups);
        value
    }

    /// Polishes the design and adds the peaks of its sensitivity, until none is more than `gap`
    /// above its own points or the milliseconds are spent. Returns its value.
    async fn solve(&mut self, gap: f64, milliseconds: f64, is_thorough: bool) -> f64 {
        let until = self.searcher.meter.work() + self.searcher.budget(milliseconds);
        let (mut groups, mut best, mut stalls, mut excess) =
            (self.groups.clone(), f64::NEG_INFINITY, 0, 0.0f64);
        // Points on the two sides of a kink differ however close they are.
        let near = if self.searcher.is_smooth() { 0.02 } else { 1e-9 };
        loop {
            group::normalise(&mut groups);
            self.polish(&mut groups, gap.max(0.1 * excess.min(0.1)), until).await;
            let joined = merged(self.region, &groups, near);
            if joined.len() < groups.len() {
                groups = joined;
                self.polish(&mut groups, gap, until).await;
            }
            let utility = &mut self.searcher.utility;
            let assessment = utility.assess(&groups, false).await;
            let value = assessment.value;
            let gain = value - best;
            stalls = if gain > 1e-3 * gap * gap { 0 } else { stalls + 1 };
            let is_over = stalls > 2 || utility.meter.work() > until;
            if !value.is_finite() {
                if is_over {
                    return best;
                }
                // A finer rule has nodes that the design says nothing about.
                groups.extend(self.spread.iter().cloned());
                groups = utility.valid(groups.into_iter().map(|group| group.point).collect()).await;
                if groups.is_empty() {
                    return best;
                }
                continue;
            }
            let level: f64 =
                groups.iter().zip(&assessment.sensitivity).map(|(group, d)| group.size * d).sum();
            let mut peaks = self.lookout.peaks(utility, self.region, &groups, gap, 1).await;
            let top = |peaks: &[Peak]| {
                assessment
                    .sensitivity
                    .iter()
                    .chain(peaks.first().map(|peak| &peak.height))
                    .fold(level, |top, d| top.max(*d))
            };
            if is_thorough
                && self.region.factors.len() > 1
                && (is_over || top(&peaks) <= level * (1.0 + gap))
            {
                peaks = self.lookout.peaks(utility, self.region, &groups, gap, 4).await;
            }
            let (peak, smoothing) = (top(&peaks), utility.smoothing);
            let ceiling = value + libm::log(peak) + utility.smoothing_loss() + 0.1 * gap;
            excess = peak / level - 1.0;
            let is_last = is_over || excess <= gap;
            // A quick look may have missed a peak, so only the last one counts.
            if is_last && self.certificate.as_ref().is_none_or(|known| ceiling < known.ceiling) {
                self.certificate =
                    Some(Certificate { groups: groups.clone(), smoothing, peak, ceiling });
            }
            if value > best || excess <= gap {
                best = value;
                self.groups.clone_from(&groups);
                if self.purpose == Purpose::Answer {
                    self.searcher.meter.show(self.searcher.written(&groups));
                }
            }
            if is_last {
                return best;
            }
            let own: Vec<_> = groups.iter().map(|group| self.region.marks(&group.point)).collect();
            peaks.retain(|peak| peak.height > level * (1.0 + gap / 2.0));
            let is_stuck = gain < 1e-3 * excess * excess;
            if self.add_ballast(peaks.iter().filter(|peak| is_stuck || peak.height > SPIKE)) {
                (best, stalls) = (f64::NEG_INFINITY, 0);
            }
            let is_new = |peak: &Peak| {
                let marks = self.region.marks(&peak.point);
                !own.iter().any(|other| other.is_within(near, &marks))
            };
            let size = |height: f64| 0.2 * (height / level - 1.0).min(1.0) / own.len() as f64;
            let rising = peaks.into_iter().filter(is_new).take(own.len().max(4));
            groups.extend(rising.map(|peak| Group::new(peak.point, size(peak.height))));
        }
    }

    /// Some peaks come from a sliver of the prior on which the design is nearly singular, and want
    /// weights too small to optimise. Says whether any of them joined the ballast.
    fn add_ballast<'p>(&mut self, peaks: impl Iterator<Item = &'p Peak>) -> bool {
        let (utility, mut added) = (&mut self.searcher.utility, false);
        if utility.rule.count > 1 && utility.ballast.len() < MOST_BALLAST {
            for peak in peaks.take(4) {
                utility.ballast.push(Group::new(peak.point.clone(), 1.0));
                utility.smoothing =
                    if utility.smoothing > 0.0 { utility.smoothing } else { SPIKE_BALLAST };
                added = true;
            }
        }
        added
    }

    /// Merges near-duplicates and drops light points, wherever polishing makes up for it.
    async fn simplify(&mut self) {
        let (until, gap) = (self.searcher.meter.work() + self.searcher.budget(300.0), self.gap());
        let least = self.searcher.utility.value(&self.groups).await - SACRIFICE;
        let attempt = async |search: &mut Self, mut trial: Vec<Group>| {
            let is_simpler = (1..search.groups.len()).contains(&trial.len())
                && search.searcher.meter.work() < until;
            let is_good = is_simpler && search.polish(&mut trial, gap, until).await >= least;
            if is_good {
                search.groups = trial;
            }
            is_good
        };
        for (within, lightest) in [(0.3, 2e-3), (0.1, 1e-4), (0.0, 1e-4)] {
            let mut trial = merged(self.region, &self.groups, within);
            trial.retain(|group| group.size > lightest);
            attempt(self, trial).await;
        }
        // Where many designs are optimal, as in a factorial, one with fewer points will do.
        let is_cheap = self.searcher.utility.rule.count <= 64 && self.purpose == Purpose::Answer;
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
    async fn settle(&mut self, permitted: &Permitted) -> (f64, bool) {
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
        let slack = if ballast.is_empty() { 1e-8 } else { SACRIFICE.max(0.1 * smoothing) };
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
