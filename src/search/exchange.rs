//! The best design with whole runs or a cap on its groups: exchanges and gradient steps from many
//! starts on a coarse rule, and then from the best few on finer ones.

use super::{
    compass::compass,
    group::{self, Group},
    permitted::Permitted,
    polish::{Freedom, polish},
    rounding::{apportion, merged, rounded},
    scout::remote_share,
    searcher::Searcher,
    starts::Starts,
};

/// The designs that are carried from the coarse rule to the next.
const FINALISTS: usize = 6;

/// The most points of the region that are offered to each run in an exchange.
const OFFERS: usize = 48;

/// Values closer than this belong to the same design.
const SAME: f64 = 1e-6;

/// In a model with a kink, points this close on the rulers do the same job.
const NEAR: f64 = 0.5;

/// A design with more settings than this can fit the accidents of a small rule. It gets more nodes in
/// proportion, up to this many times as many, and up to this number.
const ORDINARY_SETTINGS: f64 = 64.0;
const LARGEST_SCALE: f64 = 8.0;
const MOST_LEAST_NODES: f64 = 4096.0;

/// A kink in the model, or a remote tail that counts, takes at least this many times the nodes.
const ROUGH_SCALE: f64 = 4.0;

/// A remote tail counts if it makes up this share of the score.
const REMOTE_SHARE: f64 = 1e-3;

/// A known design with more groups than this is too dear to improve.
const MOST_KNOWN_GROUPS: usize = 1024;

/// A known design whose value is within this of the best on the coarse rule is a finalist.
const WITHIN_REACH: f64 = 0.05;

#[derive(Clone)]
struct Candidate {
    groups: Vec<Group>,
    value: f64,
}

/// `weighted` guides the search, which takes about `milliseconds`. It also starts from the `known` designs.
pub async fn optimise(
    searcher: &mut Searcher,
    permitted: &Permitted,
    weighted: &[Group],
    mut known: Vec<Vec<Group>>,
    milliseconds: f64,
) -> Vec<Group> {
    let (mut starts, is_kinked) =
        (Starts::new(permitted, weighted, searcher.effort as u64), searcher.is_kinked());
    let can_slide = permitted.region.factors.iter().any(|factor| factor.is_continuous())
        || permitted.runs.is_none();
    searcher.utility.ballast.clear();
    searcher.utility.smoothing = if is_kinked { 1e-2 } else { 0.0 };
    // On a coarse rule, a design would look good for ignoring a heavy tail.
    if !searcher.ladder.has_heavy_tails {
        searcher.ladder.descend();
    }
    let first = starts.rounded();
    let settings = (first.len() * permitted.region.factors.len()) as f64;
    let least_scale = if searcher.is_smooth() { 1.0 } else { ROUGH_SCALE };
    let scale = (settings / ORDINARY_SETTINGS).clamp(least_scale, LARGEST_SCALE);
    let milliseconds = milliseconds * scale.sqrt();
    let mut search = Search { searcher, permitted, starts, scale, until: 0 };
    known.retain(|groups| groups.len() <= MOST_KNOWN_GROUPS);
    search.searcher.meter.show(search.searcher.written(&first));
    search.fit(&first, 3e-3, 0.25, 128).await;
    // A design of few groups may suffer in tails that the weighted one covers.
    let Searcher { utility, ladder, .. } = &mut *search.searcher;
    if remote_share(utility, ladder.space(), &first).await > REMOTE_SHARE {
        ladder.include_remote_tails();
        search.scale = search.scale.max(ROUGH_SCALE);
        search.fit(&first, 3e-3, 0.25, 128).await;
    }
    let weighted = group::with_locked(weighted, &permitted.locked_shares());
    let mut finalists = search.explore(first, known, &weighted, milliseconds).await;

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
    search.allow(milliseconds * scale / 8.0);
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
    /// What the nodes of every rule are multiplied by.
    scale: f64,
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
        let least = (least as f64 * self.scale).min(MOST_LEAST_NODES) as usize;
        let most =
            searcher.affordable_nodes(milliseconds / searcher.effort.sqrt(), groups.len(), least);
        searcher
            .ladder
            .fit(&mut searcher.utility, &self.permitted.region, groups, &[], tolerance, most)
            .await;
    }

    /// Only if the best design may be singular can one that cannot estimate have a good value.
    fn can_estimate(&self, groups: &[Group]) -> bool {
        !self.searcher.may_be_singular() || self.searcher.can_estimate(groups)
    }

    fn rank(&self, candidates: &mut [Candidate]) {
        candidates.sort_by(|a, b| b.value.total_cmp(&a.value));
        candidates.sort_by_cached_key(|candidate| !self.can_estimate(&candidate.groups));
    }

    /// Iterated local search, until the time is spent or nothing better has come for a long while.
    async fn explore(
        &mut self,
        first: Vec<Group>,
        known: Vec<Vec<Group>>,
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
            let is_fresh = tries < 8 + known.len() || tries % 4 == 0;
            let groups = match tries {
                0 => Some(rounded.groups.clone()),
                _ if tries <= known.len() => Some(known[tries - 1].clone()),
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
            match finalists.iter_mut().find(|known| self.are_alike(known, &candidate)) {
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
        // These owe nothing to the coarse rule, so they may do better on a finer one.
        finalists.push(rounded);
        for groups in known {
            let value = self.searcher.utility.value(&groups).await;
            if value > finalists[0].value - WITHIN_REACH {
                finalists.push(Candidate { groups, value });
            }
        }
        finalists
    }

    /// Whether two candidates are the same design. On a saw, one design has many tops.
    fn are_alike(&self, a: &Candidate, b: &Candidate) -> bool {
        let runs = |candidate: &Candidate| {
            let mut groups = merged(&self.permitted.region, &candidate.groups, NEAR);
            group::sort(&mut groups);
            groups
        };
        let are_near = |(a, b): (&Group, &Group)| {
            let marks = |group: &Group| self.permitted.region.marks(&group.point);
            a.size == b.size && marks(a).is_within(NEAR, &marks(b))
        };
        (a.value - b.value).abs() < 10.0 * SAME
            || self.searcher.is_saw() && runs(a).iter().zip(&runs(b)).all(are_near)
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
        let (permitted, is_saw) = (self.permitted, self.searcher.is_saw());
        let (utility, groups) = (&mut self.searcher.utility, &mut candidate.groups);
        let limits = permitted.runs.is_none().then(|| permitted.sizes(groups));
        let (sizes, spacing) = (limits.as_deref(), permitted.spacing);
        let freedom = Freedom { sizes, spacing, only_sizes: is_saw, has_slivers: false };
        candidate.value =
            polish(utility, &permitted.region, groups, freedom, tolerance, self.until).await;
        groups.retain(|group| group.size > 0.0);
        if is_saw {
            candidate.value =
                compass(utility, permitted, groups, candidate.value, self.until).await;
        }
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
        let mut best = None::<Candidate>;
        // For D the gains are as good as exact, and for the others only a guide.
        let is_exact = utility.is_determinant() && permitted.spacing.is_none();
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
