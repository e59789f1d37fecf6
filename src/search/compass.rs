//! Steps that need no gradient, for a model with a kink.
//!
//! The information jumps as a run passes a lag time or a change point. On a rule the value is then a
//! saw, with a tooth for each node. Its gradient describes one tooth, and not the trend.

use super::{group::Group, permitted::Permitted, utility::Utility};

/// The first step on a factor's ruler. Each later one is half as long.
const FIRST_STEP: f64 = 0.5;

/// The last step is this many times the mass of a node, which is about the width of a tooth.
const LAST_STEP: f64 = 4.0;

/// Moves one setting at a time for as long as that raises the design's `value`, which it returns.
/// It stops when the meter reads `until`.
pub async fn compass(
    utility: &mut Utility,
    permitted: &Permitted,
    groups: &mut Vec<Group>,
    mut value: f64,
    until: u64,
) -> f64 {
    let (region, mut step) = (&permitted.region, FIRST_STEP);
    while step * (utility.rule.count as f64) >= LAST_STEP && utility.meter.work() < until {
        let start = value;
        for (i, j) in (0..groups.len()).flat_map(|i| (0..region.factors.len()).map(move |j| (i, j)))
        {
            let units = region.units(&groups[i].point);
            if groups[i].is_locked() || units[j] == 0.0 || utility.meter.work() > until {
                continue;
            }
            for direction in [-step, step] {
                let mut trial = groups.clone();
                trial[i].point[j] += direction * units[j];
                let has_moved = region.project(&mut trial[i].point, &units) && trial != *groups;
                if has_moved && permitted.repair(&mut trial) {
                    let reached = utility.value(&trial).await;
                    if reached > value {
                        (*groups, value) = (trial, reached);
                        break;
                    }
                }
            }
        }
        step *= if value > start { 1.0 } else { 0.5 };
    }
    value
}
