//! A design as the search holds it: a list of groups.

use std::sync::Arc;

use crate::scenario::{Design, Entry};

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub point: Vec<f64>,
    /// A count of runs, or a relative weight.
    pub size: f64,
    /// The runs that must stay. A group with any cannot move.
    pub locked: f64,
}

impl Group {
    pub fn new(point: Vec<f64>, size: f64) -> Self {
        Self { point, size, locked: 0.0 }
    }

    pub fn is_locked(&self) -> bool {
        self.locked > 0.0
    }
}

impl AsRef<[f64]> for Group {
    fn as_ref(&self) -> &[f64] {
        &self.point
    }
}

pub fn total(groups: &[Group]) -> f64 {
    groups.iter().map(|group| group.size).sum()
}

pub fn normalise(groups: &mut [Group]) {
    let total = total(groups);
    groups.iter_mut().for_each(|group| group.size /= total);
}

/// The `free` groups and then the `locked` ones, whose sizes are shares, at sizes that sum to 1.
pub fn with_locked(free: &[Group], locked: &[Group]) -> Vec<Group> {
    let (mut groups, scale) = (free.to_vec(), (1.0 - total(locked)).max(0.0) / total(free));
    groups.iter_mut().for_each(|group| group.size *= scale);
    groups.extend_from_slice(locked);
    groups
}

pub fn sort(groups: &mut [Group]) {
    groups.sort_by(|a, b| a.point.partial_cmp(&b.point).expect("settings are finite"));
}

/// In the scenario's format, with whole runs or else weights.
pub fn written(groups: &[Group], name: &str, whole: bool) -> Design {
    let mut groups = groups.to_vec();
    sort(&mut groups);
    if !whole {
        normalise(&mut groups);
    }
    // Adding zero turns −0 into 0.
    let row = |group: &Group| group.point.iter().map(|x| Entry::from(x + 0.0)).collect();
    let sizes = || groups.iter().map(|group| group.size.into()).collect();
    Design {
        name: name.into(),
        points: Some(Arc::new(groups.iter().map(row).collect())),
        runs: whole.then(sizes),
        weights: (!whole).then(sizes),
        ..Design::default()
    }
}
