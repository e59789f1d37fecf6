//! Designs that a search must not lose to: those that the user listed, and the two-level factorial.

use super::{
    group::{self, Group},
    permitted::Permitted,
    rounding::merged,
    starts::Starts,
};
use crate::scenario::Design;

/// A share of the runs counts as a whole number of them if it is this close.
const ROUNDING: f64 = 1e-9;

/// A permitted design.
#[derive(Clone)]
pub struct Rival {
    /// That of a design which the user listed.
    pub name: Option<String>,
    pub groups: Vec<Group>,
}

/// A listed design that is unfinished or not permitted is passed over.
pub fn rivals(listed: &[Design], permitted: &Permitted) -> Vec<Rival> {
    let own = listed.iter().filter_map(|design| {
        Some(Rival { name: Some(design.name.clone()), groups: admitted(design, permitted)? })
    });
    own.chain(factorial(permitted).map(|groups| Rival { name: None, groups })).collect()
}

/// The design's shares of the permitted runs, if those make a permitted design.
fn admitted(design: &Design, permitted: &Permitted) -> Option<Vec<Group>> {
    let (region, mut points) = (&permitted.region, design.shares()?);
    let is_complete = |point: &Vec<f64>| {
        point.len() == region.factors.len() && point.iter().all(|x| x.is_finite())
    };
    points.retain(|(_, share)| *share > 0.0);
    if points.is_empty() || !points.iter().all(|(point, _)| is_complete(point)) {
        return None;
    }
    let mut rows: Vec<_> = points.into_iter().map(|(x, share)| Group::new(x, share)).collect();
    group::sort(&mut rows);
    let mut groups = Vec::new();
    for same in rows.chunk_by(|a, b| a.point == b.point) {
        let mut size = group::total(same);
        if let Some(runs) = permitted.runs {
            let exact = size * runs;
            size = Some(exact.round()).filter(|size| (size - exact).abs() <= ROUNDING * exact)?;
        }
        // Several equal groups may share a point.
        let copies = if permitted.equal { (size / permitted.least).ceil() } else { 1.0 };
        groups.extend(vec![Group::new(same[0].point.clone(), size / copies); copies as usize]);
    }
    for locked in &permitted.locked {
        groups.iter_mut().find(|group| group.point == locked.point)?.locked = locked.locked;
    }
    let is_inside = |group: &Group| group.is_locked() || region.contains(&group.point);
    let is_whole = permitted.runs.is_none_or(|runs| group::total(&groups) == runs);
    (is_whole && groups.iter().all(is_inside) && permitted.admits(&groups)).then_some(groups)
}

/// The largest regular two-level fraction that whole runs have room for, at the factors' ends.
fn factorial(permitted: &Permitted) -> Option<Vec<Group>> {
    let (region, factors) = (&permitted.region, permitted.region.factors.len());
    let bits = permitted.free_groups().checked_ilog2()?.min(factors as u32);
    if permitted.runs.is_none() || factors < 2 || 1 << bits <= factors {
        return None;
    }
    // A factor's level is the parity of some of the bits of the run's number. Single bits come
    // first, then long odd sets, which keep main effects clear of interactions of two factors.
    let mut words: Vec<u32> = (1..1 << bits).collect();
    words.sort_by_key(|word| {
        let length = word.count_ones();
        (length > 1, length % 2 == 0, bits - length)
    });
    let run = |number: u32| {
        let level = |word: &u32| f64::from((number & word).count_ones() % 2);
        let corner = region.factors.iter().zip(&words).map(|(factor, word)| factor.at(level(word)));
        Some(Group::new(region.admitted(corner.collect())?, 1.0))
    };
    let groups = merged(region, &(0..1 << bits).filter_map(run).collect::<Vec<_>>(), 0.0);
    (!groups.is_empty()).then(|| Starts::new(permitted, &groups, 0).rounded())
}
