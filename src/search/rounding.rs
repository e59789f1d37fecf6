//! Simpler designs: near-duplicates merged, weights as whole runs, settings with few digits.

use super::{
    group::{self, Group},
    permitted::Permitted,
    region::{Marks, Region, replaced},
};

/// Joins groups that are `within` this distance on the rulers, and drops empty ones.
pub fn merged(region: &Region, groups: &[Group], within: f64) -> Vec<Group> {
    let mut kept: Vec<(Group, Marks)> = Vec::new();
    let (locked, free): (Vec<_>, Vec<_>) = groups.iter().partition(|group| group.is_locked());
    for group in locked.into_iter().chain(free).filter(|group| group.size > 0.0) {
        let marks = region.marks(&group.point);
        let joined = |(other, other_marks): &mut (Group, Marks)| {
            if group.is_locked() || !marks.is_within(within, other_marks) {
                return false;
            }
            let share =
                if other.is_locked() { 0.0 } else { group.size / (group.size + other.size) };
            let point: Vec<f64> =
                other.point.iter().zip(&group.point).map(|(a, b)| a + share * (b - a)).collect();
            if region.contains(&point) {
                other.point = point;
            } else if other.is_locked() {
                return false;
            }
            other.size += group.size;
            true
        };
        if !kept.iter_mut().any(joined) {
            kept.push((group.clone(), marks));
        }
    }
    kept.into_iter().map(|(group, _)| group).collect()
}

/// A weighted design cut down to `count` points. In one factor, the neighbours that are lightest and
/// closest are joined (Ward's rule). In several, the lightest points are dropped.
pub fn thinned(region: &Region, groups: &[Group], count: usize) -> Vec<Group> {
    let (mut groups, ruler) = (groups.to_vec(), &region.factors[0].ruler);
    if region.factors.len() > 1 {
        groups.sort_by(|a, b| b.size.total_cmp(&a.size));
        groups.truncate(count);
    }
    group::sort(&mut groups);
    while groups.len() > count.max(1) {
        let cost = |i: &usize| {
            let [a, b] = [&groups[*i], &groups[i + 1]];
            let distance = ruler.mark(b.point[0]) - ruler.mark(a.point[0]);
            distance * distance * a.size * b.size / (a.size + b.size)
        };
        let first = (0..groups.len() - 1).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        let joined = merged(region, &groups[first..first + 2], f64::INFINITY);
        groups.splice(first..first + 2, joined);
    }
    groups
}

/// Efficient rounding (Pukelsheim and Rieder) of the sizes to whole `runs`, within their `limits`.
pub fn apportion(groups: &mut [Group], runs: f64, limits: &[[f64; 2]]) {
    let total: f64 = groups.iter().map(|group| group.size).sum();
    let weights: Vec<f64> = groups.iter().map(|group| group.size / total).collect();
    let count = |multiplier: f64, i: usize| {
        (multiplier * weights[i]).ceil().clamp(limits[i][0], limits[i][1])
    };
    let sum = |multiplier: f64| (0..weights.len()).map(|i| count(multiplier, i)).sum::<f64>();
    // The largest multiplier that does not give too many runs; ties then go to the first.
    let mut ends = [0.0, 1e6 * runs];
    for _ in 0..80 {
        let middle = f64::midpoint(ends[0], ends[1]);
        ends[usize::from(sum(middle) > runs)] = middle;
    }
    let mut left = runs - sum(ends[0]);
    for (i, group) in groups.iter_mut().enumerate() {
        let extra = (count(ends[1], i) - count(ends[0], i)).min(left);
        (group.size, left) = (count(ends[0], i) + extra, left - extra);
    }
}

/// The design with each setting rounded to about `fineness` on its ruler, if that is permitted.
pub fn rounded(permitted: &Permitted, groups: &[Group], fineness: f64) -> Option<Vec<Group>> {
    let round = |group: &Group| match group.is_locked() {
        true => group.clone(),
        false => Group::new(rounded_point(permitted, &group.point, fineness), group.size),
    };
    let groups: Vec<Group> = groups.iter().map(round).collect();
    let groups = if permitted.equal { groups } else { merged(&permitted.region, &groups, 0.0) };
    permitted.admits(&groups).then_some(groups)
}

/// The nearest round point, or one beside it, or else a less round one that is in the region.
fn rounded_point(permitted: &Permitted, point: &[f64], fineness: f64) -> Vec<f64> {
    let region = &permitted.region;
    for fineness in (0..4).map(|finer| fineness / 10f64.powi(finer)) {
        let setting = |j: usize, to_whole: fn(f64) -> f64| {
            let (factor, x) = (&region.factors[j], point[j]);
            if !factor.is_continuous() || x == factor.range.min || x == factor.range.max {
                return x;
            }
            // Spaced runs share one step, so that they stay spaced.
            let step = fineness * permitted.spacing.map_or(factor.unit(x), |spacing| 5.0 * spacing);
            multiple(x, step, to_whole).clamp(factor.range.min, factor.range.max)
        };
        let all = |to_whole| (0..point.len()).map(|j| setting(j, to_whole)).collect::<Vec<_>>();
        let (nearest, ways) = (all(f64::round), [f64::floor, f64::ceil]);
        let beside =
            (0..point.len()).flat_map(|j| ways.map(|way| replaced(&nearest, j, setting(j, way))));
        let mut options = [nearest.clone()].into_iter().chain(beside).chain(ways.map(all));
        if let Some(found) = options.find(|option| region.contains(option)) {
            return found;
        }
    }
    point.to_vec()
}

/// A multiple of the largest step within `most` that is 1 or 5 times a power of ten.
pub fn multiple(x: f64, most: f64, to_whole: fn(f64) -> f64) -> f64 {
    let exponent = libm::log10(most).floor();
    let power = libm::pow(10.0, exponent);
    let digit = if most >= 5.0 * power { 5.0 } else { 1.0 };
    // Going through text gives the very number that a person would type.
    format!("{}e{exponent}", to_whole(x / (digit * power)) * digit).parse().unwrap_or(x)
}
