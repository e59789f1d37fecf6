//! A least distance between the runs of one factor.

use super::{group::Group, ruler::Range};

/// Runs may be closer than the spacing by this share of it and of their settings.
const ROUNDING: f64 = 1e-13;

pub fn are_apart(a: f64, b: f64, spacing: f64) -> bool {
    (a - b).abs() >= spacing - ROUNDING * (spacing + a.abs())
}

pub fn are_touching(a: f64, b: f64, spacing: f64) -> bool {
    (a - b).abs() <= spacing + 1e2 * ROUNDING * (spacing + a.abs())
}

/// Moves runs as little as will space them out in their present order, with each measured in its
/// own unit. Locked runs stay put. False if there is no room.
pub fn spread(groups: &mut [Group], units: &[f64], spacing: f64, range: Range) -> bool {
    // Less its place in the order times the spacing, a setting must only not decrease, so
    // neighbours that do are pooled.
    let mut pools: Vec<Pool> = Vec::new();
    let count = groups.len();
    let last = range.max - spacing * (count - 1) as f64;
    for (i, (group, unit)) in groups.iter().zip(units).enumerate() {
        let start = group.point[0] - spacing * i as f64;
        let (weight, bounds) = match group.is_locked() {
            true => (1.0, [start, start]),
            false => (unit.powi(-2), [range.min, last]),
        };
        let mut pool = Pool { count: 1, weight, sum: weight * start, bounds };
        while let Some(before) = pools.pop_if(|before| before.start() > pool.start()) {
            pool = before.joined(&pool);
        }
        pools.push(pool);
    }
    let starts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.start(), pool.count));
    for (i, (group, start)) in groups.iter_mut().zip(starts).enumerate() {
        if !group.is_locked() {
            let is_at_end = start >= last && i + 1 == count;
            group.point[0] = if is_at_end {
                range.max
            } else {
                (start + spacing * i as f64).clamp(range.min, range.max)
            };
        }
    }
    groups.windows(2).all(|pair| {
        pair[0].point < pair[1].point && are_apart(pair[0].point[0], pair[1].point[0], spacing)
    })
}

/// Runs that move as one.
struct Pool {
    count: usize,
    weight: f64,
    sum: f64,
    bounds: [f64; 2],
}

impl Pool {
    fn start(&self) -> f64 {
        (self.sum / self.weight).max(self.bounds[0]).min(self.bounds[1])
    }

    fn joined(&self, next: &Self) -> Self {
        Self {
            count: self.count + next.count,
            weight: self.weight + next.weight,
            sum: self.sum + next.sum,
            bounds: [self.bounds[0].max(next.bounds[0]), self.bounds[1].min(next.bounds[1])],
        }
    }
}
