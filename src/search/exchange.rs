//! The best design with whole runs or a cap on its groups: exchanges and gradient steps from many
//! starts on a coarse rule, and then from the best few on finer ones.

use super::{
    group::{self, Group},
    permitted::Permitted,
    polish::{Freedom, polish},
    rounding::{apportion, merged, rounded},
    searcher::Searcher,
    starts::Starts,
};
use crate::scenario::CriterionKind;

/// The designs that are carried from the coarse rule to the next.
const FINALISTS: usize = 6;

/// The most points of the region that are offered to each run in an exchange.
const OFFERS: usize = 48;

/// Values closer than this belong to the same design.
const SAME: f64 = 1e-6;

#[derive(Clone)]
struct Candidate {
    groups: Vec<Group>,
    value: f64,
}

/// `weighted` guides the search, which takes about `milliseconds`. It does no worse than `known`.
pub async fn optimise(
    searcher: &mut Searcher,
    permitted: &Permitted,
    weighted: &[Group],
    known: Option<Vec<Group>>,
    milliseconds: f64,
) -> Vec<Group> {
    let (starts, is_kinked) =
        (Starts::new(permitted, weighted, searcher.effort as u64), searcher.is_kinked());
    let can_slide = permitted.region.factors.iter().any(|factor| factor.is_continuous())
        || permitted.runs.is_none();
    searcher.utility.ballast.clear();
    searcher.utility.smoothing = if is_kinked { 1e-2 } else { 0.0 };
    searcher.ladder.descend();
    let mut search = Search { searcher, permitted, starts, until: 0 };
    let first = search.starts.rounded();
    search.searcher.meter.show(search.searcher.written(&first));
    search.fit(&first, 3e-3, 0.25, 128).await;
    let mut finalists = search.explore(first, weighted, milliseconds).await;
    finalists.extend(known.map(|groups| Candidate { groups, value: f64::NEG_INFINITY }));

    for (tolerance, step, least, kept) in [(3e-4, 1.5, 512, 2), (3e-5, 6.0, 2048, 1)] {
        search.fit(&finalists[0].groups, tolerance, step, least).await;
        let share = milliseconds / 4.0 / finalists.len() as f64;
        search.searcher.utility.smoothing *= if can_slide { 0.1 } else { 0.0 };
        for finalist in &mut finalists {
            search.allow(share);
            search.polish(finalist, 10.0 * tolerance * tolerance).await;
        }
        search.rank(&mut finalists);
        finalists.truncate(kept);
    }
    let mut best = finalists.swap_remove(0);
    search.allow(milliseconds / 8.0);
    let polished = best.clone();
    search.improve(&mut best, 1e-8, f64::NEG_INFINITY).await;
    while search.searcher.utility.smoothing > 2e-7 {
        search.searcher.utility.smoothing *= 0.1;
        search.allow(milliseconds / 16.0);
        search.polish(&mut best, 1e-10).await;
    }
    search.searcher.utility.smoothing = 0.0;
    let best = search.tidied(best.groups).await;
    if search.can_estimate(&best) { best } else { polished.groups }
}

struct Search<'a> {
    searcher: &'a mut Searcher,
    permitted: &'a Permitted,
    starts: Starts<'a>,
    /// The work at which the present stage is cut short.
    until: u64,
}

impl Search<'_> {
    fn allow(&mut self, milliseconds: f64) {
        self.until = self.searcher.meter.work() + self.searcher.budget(milliseconds);
    }

    fn has_time(&self) -> bool {
        self.searcher.meter.work() < self.until
    }

    /// Chooses a rule on which one assessment takes about `milliseconds`, or has `least` nodes.
    async fn fit(&mut self, groups: &[Group], tolerance: f64, milliseconds: f64, least: usize) {
        let searcher = &mut *self.searcher;
        let most =
            searcher.affordable_nodes(milliseconds / searcher.effort.sqrt(), groups.len(), least);
        searcher
            .ladder
            .fit(&mut searcher.utility, &self.permitted.region, groups, tolerance, most)
            .await;
    }

    /// Only with targets can a design that cannot estimate have a good value.
    fn can_estimate(&self, groups: &[Group]) -> bool {
        self.searcher.problem.criterion.targets.is_none() || self.searcher.can_estimate(groups)
    }

    fn rank(&self, candidates: &mut [Candidate]) {
        candidates.sort_by(|a, b| b.value.total_cmp(&a.value));
        candidates.sort_by_cached_key(|candidate| !self.can_estimate(&candidate.groups));
    }

    /// Iterated local search, until the time is spent or nothing better has come for a long while.
    async fn explore(
        &mut self,
        first: Vec<Group>,
        weighted: &[Group],
        milliseconds: f64,
    ) -> Vec<Candidate> {
        let (start, budget) = (self.searcher.meter.work(), self.searcher.budget(milliseconds));
        self.until = start + budget;
        let rounded = Candidate { value: self.searcher.utility.value(&first).await, groups: first };
        let (mut finalists, mut tries, mut last_gain) = (vec![rounded.clone()], 0, 0);
        let ceiling = self.searcher.utility.value(weighted).await;
        let factors = self.permitted.region.factors.len();
        let patience = (self.searcher.effort
            * (20 + 4 * rounded.groups.len() * factors * factors) as f64)
            as usize;
        while tries == 0 || self.has_time() && tries < last_gain + patience {
            let is_fresh = tries < 8 || tries % 4 == 0;
            let groups = match tries {
                0 => Some(rounded.groups.clone()),
                _ if is_fresh => self.starts.random(),
                _ => {
                    let parent =
                        self.starts.below(finalists.len()).min(self.starts.below(finalists.len()));
                    self.starts.shaken(&finalists[parent].groups)
                }
            };
            tries += 1;
            self.searcher.meter.spend(2000 * rounded.groups.len() as u64).await;
            let Some(groups) = groups else { continue };
            let (mut candidate, best) =
                (Candidate { groups, value: f64::NEG_INFINITY }, finalists[0].value);
            self.resize(&mut candidate).await;
            self.improve(
                &mut candidate,
                1e-6,
                if is_fresh { f64::NEG_INFINITY } else { best - 0.02 },
            )
            .await;
            if candidate.value > best + SAME {
                last_gain = tries;
                self.searcher.meter.show(self.searcher.written(&candidate.groups));
            }
            match finalists
                .iter_mut()
                .find(|known| (known.value - candidate.value).abs() < 10.0 * SAME)
            {
                Some(known) if known.value < candidate.value => *known = candidate,
                Some(_) => {}
                None => finalists.push(candidate),
            }
            finalists.sort_by(|a, b| b.value.total_cmp(&a.value));
            finalists.truncate(FINALISTS);
            self.searcher
                .meter
                .reach(0.8 * (self.searcher.meter.work() - start) as f64 / budget as f64);
            // Nothing beats the weighted optimum, but on a coarse rule a design may seem to.
            if self.searcher.ladder.error < 1e-4 && (finalists[0].value - ceiling).abs() < SAME {
                break;
            }
        }
        finalists.push(rounded);
        finalists
    }

    /// Large groups find their sizes as weights, which is quicker than a run at a time.
    async fn resize(&mut self, candidate: &mut Candidate) {
        let (permitted, groups) = (self.permitted, &mut candidate.groups);
        let Some(runs) =
            permitted.runs.filter(|runs| !permitted.equal && *runs >= 3.0 * groups.len() as f64)
        else {
            return;
        };
        for _ in 0..2 {
            let (limits, count) = (permitted.sizes(groups), groups.len());
            let freedom = Freedom { sizes: Some(&limits), ..Freedom::default() };
            polish(
                &mut self.searcher.utility,
                &permitted.region,
                groups,
                freedom,
                1e-7,
                self.until,
            )
            .await;
            *groups = merged(&permitted.region, groups, 0.02);
            if groups.len() == count {
                break;
            }
        }
        let limits = permitted.sizes(groups);
        apportion(groups, runs, &limits);
    }

    async fn polish(&mut self, candidate: &mut Candidate, tolerance: f64) {
        let permitted = self.permitted;
        let (utility, groups) = (&mut self.searcher.utility, &mut candidate.groups);
        let limits = permitted.runs.is_none().then(|| permitted.sizes(groups));
        let freedom =
            Freedom { sizes: limits.as_deref(), spacing: permitted.spacing, only_sizes: false };
        candidate.value =
            polish(utility, &permitted.region, groups, freedom, tolerance, self.until).await;
        groups.retain(|group| group.size > 0.0);
        let joined = merged(&permitted.region, groups, 0.02);
        if !permitted.equal && joined.len() < groups.len() {
            let value = utility.value(&joined).await;
            if value > candidate.value - SAME {
                *candidate = Candidate { groups: joined, value };
            }
        }
    }

    /// Gradient steps and exchanges in turn. A design that polishing leaves below `bar` is abandoned.
    async fn improve(&mut self, candidate: &mut Candidate, tolerance: f64, bar: f64) {
        let is_discrete = !self.permitted.region.is_continuous();
        loop {
            self.polish(candidate, tolerance).await;
            if candidate.value < bar && !is_discrete || !self.exchange(candidate).await {
                return;
            }
        }
    }

    /// Offers each group's runs other places, and says whether any gained by moving.
    async fn exchange(&mut self, candidate: &mut Candidate) -> bool {
        let (start, mut from) = (candidate.value, 0);
        for _ in 0..candidate.groups.len() {
            let Some(group) = candidate.groups.get(from).filter(|_| self.has_time()).cloned()
            else {
                break;
            };
            let is_full = candidate.groups.len() == self.permitted.groups;
            // A large group is seldom better off elsewhere, unless there can be no other.
            let amounts = self
                .permitted
                .amounts(&group)
                .into_iter()
                .filter(|amount| is_full || *amount <= 3.0 * self.permitted.least.max(1.0));
            for amount in amounts {
                if let Some(better) = self.best_move(candidate, from, amount).await {
                    *candidate = better;
                    break;
                }
            }
            from +=
                usize::from(candidate.groups.get(from).is_some_and(|now| now.point == group.point));
        }
        candidate.value > start + 1e-10
    }

    /// Takes the amount out, and tries it at the places where the rest of the design wants it most.
    async fn best_move(
        &mut self,
        candidate: &Candidate,
        from: usize,
        amount: f64,
    ) -> Option<Candidate> {
        let (permitted, groups) = (self.permitted, &candidate.groups);
        let (region, own) = (&permitted.region, &groups[from].point);
        let open = groups.iter().filter(|group| {
            !permitted.equal && (!group.is_locked() || region.contains(&group.point))
        });
        let mut places: Vec<Vec<f64>> = open.map(|group| group.point.clone()).collect();
        let is_whole = amount == groups[from].size;
        if is_whole || groups.len() < permitted.groups && amount >= permitted.least {
            let (all, starts) = (OFFERS.min(self.starts.anywhere.len()), &mut self.starts);
            let first = starts.below(starts.guide.len());
            places.extend(
                starts
                    .guide
                    .iter()
                    .cycle()
                    .skip(first)
                    .take(starts.guide.len().min(OFFERS))
                    .map(|group| group.point.clone()),
            );
            let (count, first) = (starts.anywhere.len(), starts.below(starts.anywhere.len()));
            let offers = if region.is_continuous() { all / 4 } else { all };
            places.extend(
                (0..offers).map(|i| starts.anywhere[(first + i * count / offers) % count].clone()),
            );
            places.extend(region.lines(own, 3));
        }
        places.sort_by(|a, b| a.partial_cmp(b).expect("settings are finite"));
        places.dedup();
        let mut rest = groups.clone();
        rest.remove(from);
        places.retain(|place| {
            place != own
                && (!permitted.equal || region.is_continuous() || permitted.has_room(&rest, place))
        });

        // A little stays behind, in case the rest is singular.
        rest.push(Group { size: groups[from].size - 0.999 * amount, ..groups[from].clone() });
        let utility = &mut self.searcher.utility;
        let step = amount / group::total(&rest);
        places.push(own.clone());
        let gains = match utility.value(&rest).await.is_finite() {
            true => utility.scan(&places, step).await,
            false => (0..places.len()).map(|_| self.starts.below(1000) as f64).collect(),
        };
        let staying = gains[places.len() - 1];
        let mut offers: Vec<_> = gains
            .into_iter()
            .zip(places)
            .filter(|(gain, place)| *gain > 0.9 * staying && place != own)
            .collect();
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut best, criterion) = (None::<Candidate>, &self.searcher.problem.criterion);
        // For D the gains are as good as exact, and for the others only a guide.
        let is_exact = criterion.kind == CriterionKind::D
            && criterion.targets.is_none()
            && permitted.spacing.is_none();
        for (_, place) in offers
            .iter()
            .filter(|(gain, _)| !is_exact || *gain > 0.999 * staying)
            .take(if is_exact { 1 } else { 3 })
        {
            let Some(groups) = permitted.moved(groups, from, amount, place) else { continue };
            let value = utility.value(&groups).await;
            if value > best.as_ref().unwrap_or(candidate).value + 1e-12 {
                best = Some(Candidate { groups, value });
            }
        }
        best
    }

    /// Without near-duplicates or digits that mean nothing.
    async fn tidied(&mut self, mut groups: Vec<Group>) -> Vec<Group> {
        let mut joined =
            Candidate { groups: merged(&self.permitted.region, &groups, 0.15), value: 0.0 };
        let mut value = self.searcher.utility.value(&groups).await;
        if !self.permitted.equal && joined.groups.len() < groups.len() && !self.searcher.is_kinked()
        {
            self.polish(&mut joined, 1e-10).await;
            if joined.value > value - SAME && self.can_estimate(&joined.groups) {
                (groups, value) = (joined.groups, joined.value);
            }
        }
        for trial in [1e-2, 1e-3, 1e-4, 1e-5, 1e-7]
            .into_iter()
            .filter_map(|fineness| rounded(self.permitted, &groups, fineness))
        {
            if self.searcher.utility.value(&trial).await > value - 2e-8 && self.can_estimate(&trial)
            {
                return trial;
            }
        }
        groups
    }
}
