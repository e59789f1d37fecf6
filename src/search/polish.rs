//! Gradient steps on a design's points and sizes, or on one point of the sensitivity function.

use super::{
    climb::{Face, Landscape, climb},
    group::{self, Group},
    region::Region,
    spacing,
    utility::Utility,
};

/// What may change.
#[derive(Clone, Copy, Default)]
pub struct Freedom<'a> {
    /// Per group, the least and the most size, if sizes may change. The most is the least, or ∞.
    pub sizes: Option<&'a [[f64; 2]]>,
    /// The least distance between runs.
    pub spacing: Option<f64>,
    /// The points stay where they are.
    pub only_sizes: bool,
    /// Light points may each serve a sliver of the prior, so their weights must take small steps.
    pub has_slivers: bool,
}

/// Improves a design until the squared slope is below `tolerance`, or the meter reads `until`.
/// Returns its value.
pub async fn polish(
    utility: &mut Utility,
    region: &Region,
    groups: &mut Vec<Group>,
    freedom: Freedom<'_>,
    tolerance: f64,
    until: u64,
) -> f64 {
    if freedom.spacing.is_some() {
        group::sort(groups);
    }
    let (total, count) = (group::total(groups), groups.len() as f64);
    let (mut z, mut units) = (Vec::new(), Vec::new());
    for group in &*groups {
        let scale = if group.is_locked() || freedom.only_sizes {
            0.0
        } else {
            (group.size / total).max(0.05 / count).powf(-0.5)
        };
        z.extend(&group.point);
        units.extend(region.units(&group.point).iter().map(|unit| unit * scale));
    }
    let spare =
        total - freedom.sizes.iter().copied().flatten().map(|[least, _]| least).sum::<f64>();
    let sizes = freedom.sizes.filter(|_| spare > 0.0);
    for (group, [least, most]) in groups.iter().zip(sizes.into_iter().flatten()) {
        let share = (group.size - least) / spare;
        z.push(share);
        // The curvature in a weight is about 1 over that weight, and a weight of 0 needs room to grow.
        let room = (0.2 / count).min(if freedom.has_slivers { 4.0 * share + 1e-7 } else { 1.0 });
        units.push(if most > least { (0.7 * (share + room)).sqrt() } else { 0.0 });
    }
    let freedom = Freedom { sizes, ..freedom };
    let mut landscape =
        Designs { utility, region, groups, freedom, spare, units, until, is_probe: false };
    let value = climb(&mut landscape, &mut z, tolerance).await;
    *groups = landscape.design(&z);
    value
}

/// Climbs the sensitivity function of the design last assessed, and returns its height.
pub async fn ascend(
    utility: &mut Utility,
    region: &Region,
    point: &mut Vec<f64>,
    tolerance: f64,
) -> f64 {
    let (groups, units) = (&[Group::new(point.clone(), 1.0)], region.units(point));
    let mut landscape = Designs {
        utility,
        region,
        groups,
        freedom: Freedom::default(),
        spare: 0.0,
        units,
        until: u64::MAX,
        is_probe: true,
    };
    climb(&mut landscape, point, tolerance).await
}

/// The variables are each group's settings, then any shares of the `spare` size.
struct Designs<'a> {
    utility: &'a mut Utility,
    region: &'a Region,
    groups: &'a [Group],
    freedom: Freedom<'a>,
    spare: f64,
    units: Vec<f64>,
    until: u64,
    is_probe: bool,
}

impl Designs<'_> {
    fn settings(&self) -> usize {
        self.groups.len() * self.region.factors.len()
    }

    /// The variables of each group that may move.
    fn free(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let factors = self.region.factors.len();
        let free = self.groups.iter().enumerate().filter(|(_, group)| !group.is_locked());
        free.map(move |(i, _)| i * factors..(i + 1) * factors)
    }

    fn design(&self, z: &[f64]) -> Vec<Group> {
        let ((settings, shares), factors) =
            (z.split_at(self.settings()), self.region.factors.len());
        let sum: f64 = shares.iter().sum();
        let group = |(i, group): (usize, &Group)| Group {
            point: settings[i * factors..][..factors].to_vec(),
            size: self
                .freedom
                .sizes
                .map_or(group.size, |sizes| sizes[i][0] + self.spare * shares[i] / sum),
            locked: group.locked,
        };
        self.groups.iter().enumerate().map(group).collect()
    }
}

impl Landscape for Designs<'_> {
    fn units(&self) -> &[f64] {
        &self.units
    }

    fn allows(&self, steps: usize) -> bool {
        steps < 6
            || steps < if self.is_probe { 40 } else { 200 }
                && self.utility.meter.work() < self.until
    }

    async fn at(&mut self, z: &[f64]) -> (f64, Vec<f64>) {
        // The steps between two evaluations take time too.
        self.utility
            .meter
            .spend((1000 + 60 * z.len() * (1 + 10 * self.region.inequalities.len())) as u64)
            .await;
        if self.is_probe {
            return self.utility.probe(z).await;
        }
        let design = self.design(z);
        let mut assessment = self.utility.assess(&design, true).await;
        let (shares, sensitivity) = (&z[self.settings()..], &assessment.sensitivity);
        let sum: f64 = shares.iter().sum();
        let mean = shares.iter().zip(sensitivity).map(|(share, d)| share * d).sum::<f64>() / sum;
        let scale = self.spare / group::total(&design) / sum;
        assessment.slopes.extend(sensitivity.iter().take(shares.len()).map(|d| scale * (d - mean)));
        (assessment.value, assessment.slopes)
    }

    fn project(&self, z: &mut [f64]) -> bool {
        let shares = &mut z[self.settings()..];
        shares.iter_mut().for_each(|share| *share = share.max(0.0));
        if !shares.is_empty() && shares.iter().all(|share| *share == 0.0) {
            return false;
        }
        let Some(gap) = self.freedom.spacing.filter(|_| self.region.is_continuous()) else {
            return self
                .free()
                .all(|own| self.region.project(&mut z[own.clone()], &self.units[own]));
        };
        let mut groups = self.design(z);
        let has_room = spacing::spread(&mut groups, &self.units, gap, self.region.span());
        z.iter_mut().zip(&groups).for_each(|(x, group)| *x = group.point[0]);
        has_room && self.free().all(|own| self.region.contains(&z[own]))
    }

    fn face(&self, z: &[f64], other: &[f64]) -> Face {
        let (mut face, factors) = (Face::default(), &self.region.factors);
        let span = self.freedom.spacing.map(|_| self.region.span());
        let is_bound = |i: usize, x: f64| {
            let range = span.unwrap_or(factors[i % factors.len()].range);
            if i < self.settings() { x == range.min || x == range.max } else { x == 0.0 }
        };
        face.held.extend((0..z.len()).filter(|i| z[*i] == other[*i] && is_bound(*i, z[*i])));
        if let Some(gap) = self.freedom.spacing {
            for i in 1..self.groups.len() {
                if [z, other].iter().all(|z| spacing::are_touching(z[i - 1], z[i], gap)) {
                    face.add_normal(i - 1, vec![self.units[i - 1], -self.units[i]]);
                }
            }
            return face;
        }
        for own in self.free() {
            let walls = self
                .region
                .walls(&z[own.clone()])
                .into_iter()
                .zip(self.region.walls(&other[own.clone()]));
            for (wall, _) in walls.filter(|(a, b)| a.is_touched() && b.is_touched()) {
                face.add_normal(
                    own.start,
                    wall.normal
                        .iter()
                        .zip(&self.units[own.clone()])
                        .map(|(n, unit)| n * unit)
                        .collect(),
                );
            }
        }
        face
    }
}
