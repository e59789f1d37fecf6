//! The best weighted design on one rule: gradient steps, in turn with new points at the peaks.

use super::{Certificate, Purpose, Search};
use crate::search::{
    group::{self, Group},
    peaks::Peak,
    polish::{Freedom, polish},
    rounding::merged,
    utility::Assessment,
};

/// A peak this high comes from a sliver of the prior on which the design is nearly singular.
const SPIKE: f64 = 5.0;

/// The weight of ballast that is there only for spikes, and the most points that they may add to it.
const SPIKE_BALLAST: f64 = 1e-4;
const MOST_BALLAST: usize = 32;

/// One polish may take this share of the work, so that there is some left to add points.
const POLISH_SHARE: f64 = 0.15;

/// A design of more points than this is reweighted before it is polished, and this many times.
const MANY_POINTS: usize = 24;
const REWEIGHTINGS: usize = 4;

/// If the work ends with the sensitivity this far above 1, a lower cap may give a better bound.
const UNFINISHED: f64 = 0.01;

impl Search<'_> {
    /// Polishes the design and adds the peaks of its sensitivity, until none is more than `gap`
    /// above its own points or the milliseconds are spent. Returns its value.
    pub(super) async fn solve(&mut self, gap: f64, milliseconds: f64, is_thorough: bool) -> f64 {
        let (meter, budget) = (self.searcher.meter.clone(), self.searcher.budget(milliseconds));
        let until = meter.work() + budget;
        let soon = || until.min(meter.work() + (POLISH_SHARE * budget as f64) as u64);
        let (mut groups, mut best, mut stalls, mut excess) =
            (self.groups.clone(), f64::NEG_INFINITY, 0, 0.0f64);
        // Points on the two sides of a kink differ however close they are.
        let near = if self.searcher.is_smooth() { 0.02 } else { 1e-9 };
        // A sliver of the prior whose mass is less than the gap is not worth a point.
        let cap = 1.0 / gap;
        self.searcher.utility.cap_at(cap);
        loop {
            group::normalise(&mut groups);
            if self.has_slivers || groups.len() > MANY_POINTS {
                self.reweigh(&mut groups).await;
            }
            self.polish(&mut groups, gap.max(0.1 * excess.min(0.1)), soon()).await;
            let joined = merged(self.region, &groups, near);
            if joined.len() < groups.len() {
                groups = joined;
                self.polish(&mut groups, gap, soon()).await;
            }
            let utility = &mut self.searcher.utility;
            let assessment = utility.assess(&groups, false).await;
            let value = assessment.value;
            let gain = value - best;
            stalls = if gain > 1e-3 * gap * gap { 0 } else { stalls + 1 };
            let is_over = stalls > 2 || meter.work() > until;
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
            let level = level(&groups, &assessment);
            let (mut peaks, mut found) = self.look(&groups, &assessment, gap, cap, 1).await;
            let breadth = if is_thorough && self.region.factors.len() > 1 { 4 } else { 1 };
            if breadth > 1 && (is_over || found.peak <= level * (1.0 + gap)) {
                (peaks, found) = self.look(&groups, &assessment, gap, cap, breadth).await;
            }
            excess = found.peak / level - 1.0;
            let is_last = is_over || excess <= gap;
            if value > best || excess <= gap {
                best = value;
                self.groups.clone_from(&groups);
                if self.purpose == Purpose::Answer {
                    meter.show(self.searcher.written(&groups));
                }
            }
            // A quick look may have missed a peak, so only the last one counts.
            if is_last {
                self.certify(found, &assessment, gap, breadth).await;
                return best;
            }
            peaks.retain(|peak| peak.height > level * (1.0 + gap / 2.0));
            let is_stuck = gain < 1e-3 * excess * excess;
            // A spike gets a point of its own, unless that has been tried in vain.
            if !(is_stuck && self.has_slivers) {
                self.has_slivers |=
                    (is_stuck || excess > SPIKE) && self.searcher.utility.rule.count > 1;
            } else if self.add_ballast(&peaks) {
                (best, stalls) = (f64::NEG_INFINITY, 0);
            }
            let own: Vec<_> = groups.iter().map(|group| self.region.marks(&group.point)).collect();
            let is_new = |peak: &Peak| {
                let marks = self.region.marks(&peak.point);
                !own.iter().any(|other| other.is_within(near, &marks))
            };
            let size = |height: f64| 0.2 * (height / level - 1.0).min(1.0) / own.len() as f64;
            let rising = peaks.into_iter().filter(is_new).take(own.len().max(4));
            groups.extend(rising.map(|peak| Group::new(peak.point, size(peak.height))));
        }
    }

    /// The peaks of the design last assessed, and the certificate that they give.
    async fn look(
        &mut self,
        groups: &[Group],
        assessment: &Assessment,
        gap: f64,
        cap: f64,
        breadth: usize,
    ) -> (Vec<Peak>, Certificate) {
        let utility = &mut self.searcher.utility;
        let peaks = self.lookout.peaks(utility, self.region, groups, gap, breadth).await;
        let heights = assessment.sensitivity.iter().chain(peaks.first().map(|peak| &peak.height));
        let peak = heights.fold(0.0, |top: f64, height| top.max(*height));
        let (smoothing, cap_price) = (utility.smoothing, utility.cap_price());
        // The peak's height is known to a tenth of the gap.
        let ceiling =
            assessment.value + libm::log(peak) + cap_price + utility.smoothing_loss() + 0.1 * gap;
        (peaks, Certificate { groups: groups.to_vec(), smoothing, cap, peak, cap_price, ceiling })
    }

    /// Keeps the tightest certificate, after trying lower caps on one that spikes have spoilt.
    async fn certify(
        &mut self,
        mut found: Certificate,
        assessment: &Assessment,
        gap: f64,
        breadth: usize,
    ) {
        while found.peak > 1.0 + UNFINISHED
            && self.has_slivers
            && self.searcher.utility.is_logarithmic()
            && found.cap > 10.0 * SPIKE
        {
            let cap = found.cap / 10.0;
            self.searcher.utility.cap_at(cap);
            let (_, lower) = self.look(&found.groups, assessment, gap, cap, breadth).await;
            if lower.ceiling >= found.ceiling {
                break;
            }
            found = lower;
        }
        self.searcher.utility.cap_at(found.cap);
        if self.certificate.as_ref().is_none_or(|known| found.ceiling < known.ceiling) {
            self.certificate = Some(found);
        }
    }

    /// Steps of the multiplicative algorithm, which multiplies each weight by its sensitivity. They
    /// bring weights of very different sizes to the right scale, which gradient steps do slowly.
    async fn reweigh(&mut self, groups: &mut Vec<Group>) {
        let utility = &mut self.searcher.utility;
        let mut assessment = utility.assess(groups, false).await;
        for _ in 0..REWEIGHTINGS {
            if !assessment.value.is_finite() {
                return;
            }
            let mut trial = groups.clone();
            for (group, sensitivity) in trial.iter_mut().zip(&assessment.sensitivity) {
                group.size *=
                    if utility.is_logarithmic() { *sensitivity } else { sensitivity.sqrt() };
            }
            group::normalise(&mut trial);
            let reached = utility.assess(&trial, false).await;
            if reached.value <= assessment.value {
                return;
            }
            (*groups, assessment) = (trial, reached);
        }
    }

    pub(super) async fn polish(&mut self, groups: &mut Vec<Group>, gap: f64, until: u64) -> f64 {
        let (limits, mut value) = (vec![[0.0, f64::INFINITY]; groups.len()], f64::NEG_INFINITY);
        let tolerance = 0.1 * gap * gap / groups.len() as f64;
        // A kink in the model makes cliffs, which stop the points before the weights are right. Among
        // many cliffs the points stay put, and the peaks supply better ones.
        let passes: &[bool] = match (self.searcher.is_smooth(), self.searcher.is_saw()) {
            (true, _) => &[false],
            (false, false) => &[false, true],
            (false, true) => &[true],
        };
        for &only_sizes in passes {
            let has_slivers = self.has_slivers;
            let freedom = Freedom { sizes: Some(&limits), spacing: None, only_sizes, has_slivers };
            value =
                polish(&mut self.searcher.utility, self.region, groups, freedom, tolerance, until)
                    .await;
        }
        groups.retain(|group| group.size > 0.0);
        group::normalise(groups);
        value
    }

    /// Spikes that want weights too small to optimise get a fixed weight instead.
    /// Says whether any of the peaks joined the ballast.
    fn add_ballast(&mut self, peaks: &[Peak]) -> bool {
        let (utility, mut added) = (&mut self.searcher.utility, false);
        if utility.rule.count > 1 && utility.ballast.len() < MOST_BALLAST {
            for peak in peaks.iter().take(4) {
                utility.ballast.push(Group::new(peak.point.clone(), 1.0));
                utility.smoothing =
                    if utility.smoothing > 0.0 { utility.smoothing } else { SPIKE_BALLAST };
                added = true;
            }
        }
        added
    }
}

/// The average sensitivity at a design's own points. It is 1, less the ballast's share.
fn level(groups: &[Group], assessment: &Assessment) -> f64 {
    groups.iter().zip(&assessment.sensitivity).map(|(group, height)| group.size * height).sum()
}
