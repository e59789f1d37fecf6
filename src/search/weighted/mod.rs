//! The best weighted design, and the equivalence theorem's bound on its efficiency.
//!
//! Since the worth is concave and homogeneous, no design is worth more than this one times the peak
//! of its sensitivity. That holds under smoothing too, which is what supplies the mixture of
//! eigenvectors for E and the generalised inverse for a singular optimum. The theorem is exact on a
//! rule, so the bound also allows for the rule's error.

mod simplify;
mod solve;

use std::rc::Rc;

use super::{
    group::Group,
    peaks::Lookout,
    permitted::Permitted,
    region::Region,
    rounding::merged,
    scout::{Scout, remote_share},
    searcher::Searcher,
};

/// How far above 1 the sensitivity may peak: on the first rule, on a dear one, and at best.
const GAPS: [f64; 3] = [3e-3, 2e-4, 2e-5];

/// The error allowed in the sensitivities, on the first rule and on the later ones.
const TOLERANCES: [f64; 2] = [5e-3, 3e-5];

/// For each rule in turn, the milliseconds that one assessment may take, and the nodes it may always have.
const RUNGS: [(f64, usize); 5] = [(0.1, 64), (0.6, 256), (3.6, 1024), (15.0, 2048), (50.0, 4096)];

/// The most times that a rule is chosen and the problem solved on it.
const ROUNDS: usize = 12;

/// Smoothing starts at the first of these and ends at the last.
const SMOOTHINGS: [f64; 5] = [1e-2, 1e-3, 1e-4, 1e-5, 1e-6];

/// An error in the sensitivities up to this is charged to the bound in full, although the loss that
/// it causes is of second order.
const CAUTION: f64 = 6e-4;

/// An error this large on the third rule may mean that the expectation does not exist.
const SUSPECT: f64 = 3e-3;

/// A design that gains this much has changed enough to need its rule checked again.
const CHANGED: f64 = 1e-3;

/// A difference in value that is not worth any work.
const NEGLIGIBLE: f64 = 2e-6;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The design is the answer.
    Answer,
    /// It is a start and a yardstick for another, and is given less work.
    Yardstick,
}

pub struct Weighted {
    /// Without the utility's locked groups.
    pub groups: Vec<Group>,
    /// 0 if the design has no finite value.
    pub bound: f64,
    /// The part of the bound's shortfall that allows for the rule's error.
    pub allowance: f64,
    pub certificate: Option<Certificate>,
    /// Some weights are there only to keep the design from being singular.
    pub has_ballast: bool,
}

/// The design whose sensitivity function gives the bound.
#[derive(Clone)]
pub struct Certificate {
    pub groups: Vec<Group>,
    pub smoothing: f64,
    /// The most that one node's sensitivity counts for.
    pub cap: f64,
    pub peak: f64,
    /// The part of the ceiling that pays for the cap.
    cap_price: f64,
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
    let may_be_singular = searcher.may_be_singular();
    let is_smoothed = may_be_singular || searcher.is_kinked();
    searcher.utility.ballast = if may_be_singular { groups.clone() } else { Vec::new() };
    searcher.utility.smoothing = if is_smoothed { SMOOTHINGS[0] } else { 0.0 };
    searcher.ladder.descend();
    let mut search = Search {
        scout: Scout::new(searcher.ladder.space(), region),
        probes: groups.iter().map(|group| group.point.clone()).collect(),
        spread: groups.clone(),
        lookout: Lookout::default(),
        certificate: None,
        round: 0,
        drift: f64::INFINITY,
        has_slivers: false,
        searcher,
        region,
        purpose,
        groups,
    };
    let mut allowance = search.ascend_rules().await;
    if is_smoothed {
        search.sharpen().await;
    }
    // Heavy ballast hides the parts of the prior on which the design alone does badly.
    if may_be_singular {
        allowance = search.ascend_rules().await;
    }
    search.simplify(allowance).await;
    let (value, has_ballast) = search.settle(&Permitted::any(region.clone(), None)).await;
    let Search { groups, certificate, searcher, .. } = search;
    searcher.utility.cap_at(f64::INFINITY);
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
    scout: Scout,
    /// Where every rule must get the sensitivity right, besides at its peaks.
    probes: Vec<Vec<f64>>,
    /// The tightest on the present rule.
    certificate: Option<Certificate>,
    /// The number of rules chosen before the present one.
    round: usize,
    /// What finer rules could still gain, to judge by what the last one gained.
    drift: f64,
    /// Whether some points have been added for slivers of the prior.
    has_slivers: bool,
}

impl Search<'_> {
    /// Solves the problem on finer and finer rules. Returns an allowance for the last one's error:
    /// its error in the sensitivities or, if less, what still finer rules could be expected to gain.
    async fn ascend_rules(&mut self) -> f64 {
        // Across a kink the rules converge too slowly to repay the dearest ones.
        let is_thorough = self.purpose == Purpose::Answer && self.searcher.is_smooth();
        let top = if is_thorough { 3 } else { 2 };
        let until = self.searcher.meter.work() + self.searcher.budget(self.allowed(4000.0, 400.0));
        loop {
            // Only a certificate that is at risk is worth the dearest rule.
            let is_at_risk = |drift: f64| is_thorough && drift > 4e-4;
            let rung = self.round.min(top + usize::from(is_at_risk(self.drift)));
            let (milliseconds, least) = RUNGS[rung];
            let most = self.searcher.affordable_nodes(milliseconds, self.groups.len(), least);
            let has_changed = self.solve_on_rule(rung, most).await;
            self.searcher.meter.reach((self.round + 1) as f64 / (top + 2) as f64);

            let mut error = self.searcher.ladder.error;
            let is_accurate = error <= TOLERANCES[1];
            let is_last = self.round + 1 >= ROUNDS;
            let mut is_over = match is_accurate {
                _ if self.round == 0 => false,
                true => !has_changed || is_last,
                false => {
                    rung > top
                        || rung == top && !is_at_risk(self.drift)
                        || self.round >= 2 && self.searcher.meter.work() > until
                }
            };
            // Finer rules only chase a tail that has no average, if covering the whole region
            // does not tame it.
            if !is_over
                && self.round == 2
                && error > SUSPECT
                && !self.searcher.utility.is_logarithmic()
            {
                let covering = [&self.groups[..], &self.spread].concat();
                if self.searcher.is_unreliable(&covering).await {
                    return error.min(1.0);
                }
            }
            let Searcher { utility, ladder, .. } = &mut *self.searcher;
            let is_unseen = (is_over || self.round == 1) && !ladder.covers_remote_tails();
            let remote = if is_unseen {
                remote_share(utility, ladder.space(), &self.groups).await
            } else {
                0.0
            };
            if remote > TOLERANCES[1] && !is_last && ladder.include_remote_tails() {
                // The problem has changed, so the rules start again.
                (self.round, self.drift) = (1, f64::INFINITY);
                continue;
            }
            if is_over {
                let sighting = self.scout.look(&mut self.searcher.utility, &self.groups).await;
                if let Some((point, rise)) = sighting.overlooked.filter(|_| is_accurate) {
                    self.probes.push(point);
                    is_over = is_last || !self.searcher.ladder.refine(most.max(RUNGS[top].1));
                    error = rise;
                }
                if is_over {
                    let paid = self.certificate.as_ref().map_or(0.0, |it| it.cap_price);
                    let unseen = (sighting.cap_price - paid).max(0.0) - libm::log1p(-remote);
                    return error.min(self.drift.max(CAUTION)) + unseen;
                }
            }
            self.round += 1;
        }
    }

    /// Chooses a rule of at most `most` nodes, and solves the problem on it if it is a new one. Says
    /// whether the design or its peaks have changed since the rule's error was measured.
    async fn solve_on_rule(&mut self, rung: usize, most: usize) -> bool {
        let (is_first, points) = (self.round == 0, self.groups.len());
        let peaks = self.lookout.others(self.region, &self.groups);
        let probes = if is_first { Vec::new() } else { [&self.probes[..], &peaks].concat() };
        let Searcher { ladder, utility, .. } = &mut *self.searcher;
        let (before, tolerance) = (utility.rule.count, TOLERANCES[usize::from(!is_first)]);
        ladder.fit(utility, self.region, &self.groups, &probes, tolerance, most).await;
        let growth = utility.rule.count as f64 / before as f64;
        if self.round >= 2 && growth == 1.0 && self.certificate.is_some() {
            return false;
        }
        self.certificate = None;
        let start = utility.value(&self.groups).await;
        let gap = if is_first { GAPS[0] } else { self.gap() };
        let milliseconds = self.allowed(300.0, 80.0) * (1 + rung * rung) as f64;
        let gain = self.solve(gap, milliseconds, !is_first).await - start;
        // The gain is what the last rule's error had cost. At worst the loss falls as 1/nodes, which
        // leaves gain/(growth − 1). Twice that is allowed, and never less than the gain itself.
        if !is_first && growth > 1.0 {
            self.drift = gain.abs() * (2.0 / (growth - 1.0)).clamp(1.0, 2.0);
        }
        gain > CHANGED
            || self.groups.len() > points
            || self.lookout.others(self.region, &self.groups).len() > peaks.len()
    }

    /// Takes the smoothing down in steps, passing over those that would change nothing.
    async fn sharpen(&mut self) {
        let mut milliseconds = 0.0;
        for (i, smoothing) in SMOOTHINGS.into_iter().enumerate().skip(1) {
            milliseconds += self.allowed(600.0, 100.0);
            let utility = &mut self.searcher.utility;
            let before = utility.value(&self.groups).await;
            utility.smoothing = smoothing;
            let is_felt = (utility.value(&self.groups).await - before).abs() > NEGLIGIBLE;
            if is_felt || i + 1 == SMOOTHINGS.len() {
                self.solve(self.gap().max(1e-4), std::mem::take(&mut milliseconds), true).await;
            }
        }
    }

    /// The milliseconds for a stage, given those for an answer and for a yardstick. A yardstick in
    /// many factors needs more, since it has many points to find.
    fn allowed(&self, answer: f64, yardstick: f64) -> f64 {
        let scale = (self.region.factors.len() as f64 / 4.0).powi(2).max(1.0);
        if self.purpose == Purpose::Answer { answer } else { answer.min(scale * yardstick) }
    }

    /// The gap that the present rule deserves.
    fn gap(&self) -> f64 {
        let least = if self.purpose == Purpose::Answer { GAPS[2] } else { GAPS[1] };
        let most = if self.purpose == Purpose::Answer { GAPS[1] } else { 5.0 * GAPS[1] };
        (0.1 * self.searcher.ladder.error).clamp(least, most)
    }
}
