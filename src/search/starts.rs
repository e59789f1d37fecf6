//! Permitted designs to start from: the weighted optimum rounded, and seeded variations.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{
    group::{self, Group},
    permitted::Permitted,
    rounding::{apportion, merged},
};

pub struct Starts<'a> {
    permitted: &'a Permitted,
    /// The weighted optimum, heaviest point first.
    pub guide: Vec<Group>,
    /// Points from all over the region.
    pub anywhere: Vec<Vec<f64>>,
    rng: ChaCha8Rng,
}

impl<'a> Starts<'a> {
    pub fn new(permitted: &'a Permitted, weighted: &[Group], seed: u64) -> Self {
        let (mut guide, region) = (weighted.to_vec(), &permitted.region);
        guide.sort_by(|a, b| b.size.total_cmp(&a.size));
        group::normalise(&mut guide);
        let mut anywhere =
            region.enumerated(4096).unwrap_or_else(|| region.sample(128 * region.factors.len(), 0));
        anywhere.extend(guide.iter().map(|group| group.point.clone()));
        Self { permitted, guide, anywhere, rng: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// A whole number below `count`, the same on every platform.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count as u32) as usize
    }

    /// The weighted optimum, as nearly as is permitted.
    pub fn rounded(&mut self) -> Vec<Group> {
        let (permitted, room) = (self.permitted, self.permitted.free_groups());
        let mut guide: Vec<Group> = self.guide.iter().take(room).cloned().collect();
        if permitted.equal && room > 0 {
            let limits = vec![[1.0, f64::INFINITY]; guide.len()];
            apportion(&mut guide, room as f64, &limits);
            let copies =
                |group: &Group| vec![Group::new(group.point.clone(), 1.0); group.size as usize];
            guide = guide.iter().flat_map(copies).collect();
        }
        let found = self.completed(guide).or_else(|| (0..20).find_map(|_| self.random()));
        found.unwrap_or_else(|| permitted.packed())
    }

    pub fn random(&mut self) -> Option<Vec<Group>> {
        let room = self.permitted.free_groups();
        let count = if self.permitted.equal { room } else { room.min(2 * self.guide.len()) };
        let groups = (0..count).map(|_| Group::new(self.point(), 1.0 / count as f64)).collect();
        self.completed(groups)
    }

    /// The design with a few of its runs or groups moved at random.
    pub fn shaken(&mut self, groups: &[Group]) -> Option<Vec<Group>> {
        let (mut groups, mut left) = (groups.to_vec(), 1 + self.below(3));
        let wanted = left;
        for _ in 0..20 {
            let from = self.below(groups.len());
            let amounts = self.permitted.amounts(&groups[from]);
            if left > 0 && !amounts.is_empty() {
                let amount = amounts[self.below(amounts.len())];
                if let Some(moved) = self.permitted.moved(&groups, from, amount, &self.point()) {
                    (groups, left) = (moved, left - 1);
                }
            }
        }
        (left < wanted).then_some(groups)
    }

    /// Most often, a point near one of the weighted optimum's.
    fn point(&mut self) -> Vec<f64> {
        let (region, index) = (&self.permitted.region, self.below(self.anywhere.len()));
        if self.below(4) == 0 {
            return self.anywhere[index].clone();
        }
        let mut left: f64 = self.rng.random();
        let is_drawn = |group: &&Group| {
            left -= group.size;
            left < 0.0
        };
        let centre = &self.guide.iter().find(is_drawn).unwrap_or(&self.guide[0]).point;
        let units = region.units(centre);
        let mut point: Vec<f64> = centre
            .iter()
            .zip(&units)
            .map(|(x, unit)| x + unit * self.rng.random_range(-0.3..0.3))
            .collect();
        if region.project(&mut point, &units) { point } else { centre.clone() }
    }

    /// These groups, whose sizes are shares, together with the locked ones and at permitted sizes.
    fn completed(&mut self, free: Vec<Group>) -> Option<Vec<Group>> {
        let (permitted, mut groups) = (self.permitted, self.permitted.locked.clone());
        let Some(runs) = permitted.runs else { return Some(merged(&permitted.region, &free, 0.0)) };
        let spare = runs - group::total(&groups);
        for mut group in free {
            let can_slide = !permitted.equal || permitted.region.is_continuous();
            if !can_slide && !permitted.has_room(&groups, &group.point) {
                let (first, count) = (self.below(self.anywhere.len()), self.anywhere.len());
                let mut points = self.anywhere.iter().cycle().skip(first).take(count);
                group.point.clone_from(points.find(|point| permitted.has_room(&groups, point))?);
            }
            groups.push(Group { size: group.size * spare, ..group });
        }
        if !permitted.equal {
            groups = merged(&permitted.region, &groups, 0.0);
        }
        let limits = permitted.sizes(&groups);
        apportion(&mut groups, runs, &limits);
        (group::total(&groups) == runs && permitted.repair(&mut groups)).then_some(groups)
    }
}
