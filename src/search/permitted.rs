//! The permitted set of designs: a scenario's `search` key, checked.

use std::rc::Rc;

use super::{
    group::{self, Group},
    region::Region,
    spacing::{self, are_apart},
};
use crate::{
    report::number,
    scenario::{Entry, Fault, Place, Scale, Search, limits},
};

/// Counts up to this are exact, and so is their rounding from weights.
const MOST_RUNS: f64 = 1e12;

#[derive(Clone)]
pub struct Permitted {
    pub region: Rc<Region>,
    /// The sum of the sizes, if they are whole.
    pub runs: Option<f64>,
    /// The most groups.
    pub groups: usize,
    /// The least size of a group.
    pub least: f64,
    /// Every group has just the least size.
    pub equal: bool,
    /// At their least sizes.
    pub locked: Vec<Group>,
    pub spacing: Option<f64>,
}

impl Permitted {
    /// Any design of this size in the region.
    pub fn any(region: Rc<Region>, runs: Option<f64>) -> Self {
        let least = if runs.is_some() { 1.0 } else { 0.0 };
        Self {
            region,
            runs,
            groups: usize::MAX,
            least,
            equal: false,
            locked: Vec::new(),
            spacing: None,
        }
    }

    pub fn new(search: &Search, scale: Scale, region: Rc<Region>) -> Result<Self, Fault> {
        let whole = |key: &str, entry: &Option<Entry>| {
            entry.as_ref().map(|entry| place(key).whole(entry, 1.0)).transpose()
        };
        let (runs, groups) = (whole("runs", &search.runs)?, whole("groups", &search.groups)?);
        let least = whole("min_runs", &search.min_runs)?;
        let spacing = search
            .min_spacing
            .as_ref()
            .map(|entry| place("min_spacing").number(entry))
            .transpose()?;
        let locked = locked(search, &region)?;
        let needing_runs = [
            (least.is_some(), "a least group size"),
            (!locked.is_empty(), "a design with locked runs"),
            (spacing.is_some(), "a least spacing"),
            (scale == Scale::Total, "the total scale"),
        ];
        if let Some((_, what)) = needing_runs.iter().find(|(given, _)| *given && runs.is_none()) {
            return Err(place("runs").fault(format!("{what} needs the total number of runs")));
        } else if runs.is_some_and(|runs| runs > MOST_RUNS) {
            return Err(place("runs").fault("past the limit of 1e12 runs"));
        }
        // Equal weights are found as one run a group.
        let mut permitted =
            Self { locked, ..Self::any(region, runs.or(groups.filter(|_| search.equal_runs))) };
        permitted.groups = groups.map_or(usize::MAX, |groups| groups as usize);
        permitted.least = least.unwrap_or(permitted.least);
        if search.equal_runs {
            permitted.make_equal(groups)?;
        }
        if let Some(spacing) = spacing.filter(|spacing| *spacing != 0.0) {
            permitted.space_out(spacing)?;
        }
        permitted.make_room()?;
        Ok(permitted)
    }

    fn make_equal(&mut self, groups: Option<f64>) -> Result<(), Fault> {
        let (runs, groups) = self
            .runs
            .zip(groups)
            .ok_or_else(|| place("groups").fault("equal_runs needs the number of groups"))?;
        place("groups").admit(&limits::POINTS, self.groups)?;
        if runs % groups != 0.0 {
            return Err(place("equal_runs")
                .fault(format!("{runs} runs cannot be split into {groups} equal groups")));
        }
        let size = runs / groups;
        if size < self.least {
            let cause = format!(
                "{groups} equal groups of {runs} runs have {size} each, fewer than min_runs ({})",
                self.least
            );
            return Err(place("min_runs").fault(cause));
        } else if let Some(group) = self.locked.iter().find(|group| group.locked > size) {
            let cause = format!(
                "{} runs are locked at one point, but equal groups have only {size}",
                group.locked
            );
            return Err(place("locked").fault(cause));
        }
        (self.least, self.equal) = (size, true);
        Ok(())
    }

    fn space_out(&mut self, spacing: f64) -> Result<(), Fault> {
        let (runs, refuse) =
            (self.runs.unwrap_or(0.0), |cause: &str| Err(place("min_spacing").fault(cause)));
        let is_crowded = |a: &Group| {
            a.locked > 1.0
                || self.locked.iter().any(|b| a != b && !are_apart(a.point[0], b.point[0], spacing))
        };
        if spacing < 0.0 {
            return refuse("the spacing cannot be negative");
        } else if self.region.factors.len() != 1 {
            return refuse("a least spacing needs a model with just one factor");
        } else if self.least > 1.0 || (self.groups as f64) < runs {
            return refuse(
                "it separates every two runs, so groups, equal_runs and min_runs cannot put several together",
            );
        } else if self.locked.iter().any(is_crowded) {
            return refuse("the locked runs are closer together than this");
        }
        place("runs").admit(&limits::POINTS, runs as usize)?;
        (self.spacing, self.equal, self.groups) = (Some(spacing), true, runs as usize);
        Ok(())
    }

    /// Checks that the runs and groups left by the locked ones can be placed.
    fn make_room(&mut self) -> Result<(), Fault> {
        let Some(runs) = self.runs else { return Ok(()) };
        self.locked.iter_mut().for_each(|group| group.size = group.locked.max(self.least));
        let (taken, count) = (group::total(&self.locked), self.locked.len());
        if self.least > runs {
            return Err(
                place("min_runs").fault(format!("a group cannot have more than all {runs} runs"))
            );
        } else if count > self.groups {
            return Err(
                place("groups").fault(format!("the locked runs already make {count} groups"))
            );
        } else if taken > runs {
            return Err(place("locked").fault(format!(
                "the locked groups need {taken} runs, but there are only {runs} in all"
            )));
        }
        let can_grow = self.locked.iter().any(|group| self.region.contains(&group.point));
        if taken < runs && self.free_groups() == 0 && !can_grow {
            let cause = "no new group is possible, and the locked points are not ones at which runs may be added";
            return Err(place("locked").fault(cause));
        }
        let room = if self.equal { self.packed().len() } else { self.groups };
        match self.spacing {
            _ if room >= self.groups => Ok(()),
            Some(spacing) => Err(place("min_spacing")
                .fault(format!("only {room} runs fit {} apart, not {runs}", number(spacing)))),
            None => Err(place("groups").fault(format!(
                "there are only {room} permitted points for {} equal groups",
                self.groups
            ))),
        }
    }

    /// The locked runs, as shares of all the runs.
    pub fn locked_shares(&self) -> Vec<Group> {
        let share = |group: &Group| Group {
            size: group.locked / self.runs.unwrap_or(1.0),
            ..group.clone()
        };
        self.locked.iter().map(share).collect()
    }

    /// The most groups that can be added to the locked ones.
    pub fn free_groups(&self) -> usize {
        let by_runs = self
            .runs
            .map_or(f64::INFINITY, |runs| (runs - group::total(&self.locked)) / self.least);
        (self.groups - self.locked.len()).min(by_runs as usize)
    }

    /// Equal groups, each at the first point left for it; too few if they cannot all be placed.
    pub fn packed(&self) -> Vec<Group> {
        let (region, mut groups) = (&self.region, self.locked.clone());
        let mut points =
            region.enumerated(100_000).unwrap_or_else(|| region.sample(4 * self.groups + 256, 0));
        let step = self.spacing.filter(|_| region.is_continuous());
        let after = |group: &Group| {
            Some(vec![group.point[0] + step?]).filter(|point| region.contains(point))
        };
        points.extend(self.locked.iter().filter_map(after));
        points.sort_by(|a, b| b.partial_cmp(a).expect("settings are finite"));
        while let Some(point) = points.pop().filter(|_| groups.len() < self.groups) {
            if self.has_room(&groups, &point) {
                groups.push(Group::new(point, self.least));
                if let Some(next) = groups.last().and_then(after) {
                    points.retain(|point| *point > next);
                    points.push(next);
                }
            }
        }
        groups
    }

    /// Whether a new group at `point` would be far enough from the others. Groups on a continuous
    /// factor may coincide, since they could otherwise come as close as they liked.
    pub fn has_room(&self, others: &[Group], point: &[f64]) -> bool {
        match self.spacing {
            Some(spacing) => {
                others.iter().all(|other| are_apart(other.point[0], point[0], spacing))
            }
            None if self.equal
                && self.region.factors.iter().any(|factor| factor.is_continuous()) =>
            {
                true
            }
            None => others.iter().all(|other| other.point != point),
        }
    }

    /// The least and the most size of each group.
    pub fn sizes(&self, groups: &[Group]) -> Vec<[f64; 2]> {
        let limits = |group: &Group| {
            let least = group.locked.max(self.least);
            let is_closed = self.equal || group.is_locked() && !self.region.contains(&group.point);
            [least, if is_closed { least } else { f64::INFINITY }]
        };
        groups.iter().map(limits).collect()
    }

    /// The sizes that can be taken from a group: one run, the least group, or all of it.
    pub fn amounts(&self, group: &Group) -> Vec<f64> {
        let spare = group.size - group.locked.max(self.least);
        let parts =
            [1.0, self.least].into_iter().filter(|part| self.runs.is_some() && *part <= spare);
        let mut amounts: Vec<f64> =
            parts.chain((!group.is_locked()).then_some(group.size)).collect();
        amounts.dedup();
        amounts
    }

    /// The design with this amount moved from one group to a point of the region, if permitted.
    pub fn moved(
        &self,
        groups: &[Group],
        from: usize,
        amount: f64,
        to: &[f64],
    ) -> Option<Vec<Group>> {
        let mut groups = groups.to_vec();
        groups[from].size -= amount;
        groups.retain(|group| group.size > 0.0);
        match groups.iter_mut().find(|group| !self.equal && group.point == to) {
            Some(group) => group.size += amount,
            None => groups.push(Group::new(to.to_vec(), amount)),
        }
        self.repair(&mut groups).then_some(groups)
    }

    /// Spaces out runs that are too close, and says whether the design is then permitted. Its total
    /// size and its locked groups are taken on trust.
    pub fn repair(&self, groups: &mut [Group]) -> bool {
        if let Some(spacing) = self.spacing.filter(|_| self.region.is_continuous()) {
            group::sort(groups);
            let has_room =
                spacing::spread(groups, &vec![1.0; groups.len()], spacing, self.region.span());
            return has_room
                && groups
                    .iter()
                    .all(|group| group.is_locked() || self.region.contains(&group.point));
        }
        self.admits(groups)
    }

    /// Whether the groups' number, sizes and distances are permitted.
    pub fn admits(&self, groups: &[Group]) -> bool {
        let is_sized =
            |(group, [least, most]): (&Group, [f64; 2])| (least..=most).contains(&group.size);
        groups.len() <= self.groups
            && groups.iter().zip(self.sizes(groups)).all(is_sized)
            && (!self.equal
                || groups.len() == self.groups
                    && (0..groups.len()).all(|i| self.has_room(&groups[..i], &groups[i].point)))
    }
}

pub fn place(key: &str) -> Place {
    Place::of("search").key(key)
}

/// Earlier runs need not be at a level or obey the inequalities.
fn locked(search: &Search, region: &Region) -> Result<Vec<Group>, Fault> {
    let Some(locked) = &search.locked else { return Ok(Vec::new()) };
    let (points, runs) = (place("locked.points"), place("locked.runs"));
    points.admit(&limits::POINTS, locked.points.len())?;
    let table = points.table(&locked.points, region.factors.len(), "factor")?;
    if locked.runs.len() != table.len() {
        return Err(runs.fault(format!(
            "give one count of runs a point: {}, not {}",
            table.len(),
            locked.runs.len()
        )));
    }
    let mut groups: Vec<Group> = Vec::new();
    for (i, point) in table.into_iter().enumerate() {
        let count = runs.index(i).whole(&locked.runs[i], 0.0)?;
        let ranges = region.factors.iter().map(|factor| factor.range.min..=factor.range.max);
        if let Some(j) = ranges.zip(&point).position(|(range, x)| !range.contains(x)) {
            let cause = "this is outside the factor's range; widen the range, and keep new runs in with an inequality";
            return Err(points.index(i).index(j).fault(cause));
        }
        match groups.iter_mut().find(|group| group.point == point) {
            Some(group) => group.locked += count,
            None => {
                groups.extend((count > 0.0).then_some(Group { point, size: count, locked: count }))
            }
        }
    }
    Ok(groups)
}
