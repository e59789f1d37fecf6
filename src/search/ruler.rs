//! Distance along a factor, measured by how much the model changes.
//!
//! Grids, steps and "too close to tell apart" all use it, and so do not depend on the factor's
//! units or on how little of its range matters.

use super::{group::Group, region::replaced, rows::Rows, rule::Block};

/// Knots are added until the rows change by no more than this between neighbours.
const RESOLUTION: f64 = 0.4;
const MOST_KNOTS: usize = 500;

/// The range of a factor, on the scale that the user chose for it.
#[derive(Clone, Copy)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub logarithmic: bool,
}

impl Range {
    /// A log scale that starts at 0 is linear below this.
    fn offset(&self) -> f64 {
        if self.min > 0.0 { 0.0 } else { 1e-4 * self.max }
    }

    /// The setting at this share of the way along.
    pub fn at(&self, share: f64) -> f64 {
        let (low, high) = (self.min + self.offset(), self.max + self.offset());
        let x = match share {
            ..=0.0 => self.min,
            1.0.. => self.max,
            _ if self.logarithmic && low > 0.0 => {
                low * libm::pow(high / low, share) - self.offset()
            }
            _ => self.min + share * (self.max - self.min),
        };
        x.clamp(self.min, self.max)
    }

    fn share(&self, x: f64) -> f64 {
        let low = self.min + self.offset();
        match self.logarithmic {
            true => {
                libm::log((x + self.offset()) / low) / libm::log((self.max + self.offset()) / low)
            }
            false => (x - self.min) / (self.max - self.min),
        }
    }
}

#[derive(Clone)]
pub struct Ruler {
    /// Ascending settings.
    knots: Vec<f64>,
    /// The distance of each from the first.
    marks: Vec<f64>,
}

impl Ruler {
    pub fn plain(range: Range) -> Self {
        Self { knots: vec![range.min, range.max], marks: vec![0.0, 1.0] }
    }

    /// Follows the rows along lines through `anchors`. The range as it stands counts for `least`.
    pub fn measure(
        range: Range,
        factor: usize,
        least: f64,
        anchors: &[Vec<f64>],
        rows: &mut Rows,
        block: &Block,
    ) -> Self {
        let span = range.max - range.min;
        if span == 0.0 {
            return Self::plain(range);
        }
        let mut features = |x: f64| {
            let moved = |anchor: &Vec<f64>| Group::new(replaced(anchor, factor, x), 1.0);
            rows.fill(block, &anchors.iter().map(moved).collect::<Vec<_>>());
            let mut features = Vec::new();
            for (entries, valid) in rows.entries.chunks(rows.width()).zip(&rows.valid) {
                let values = entries.iter().flat_map(|entry| &entry[..block.nodes.len]);
                features.extend(values.map(|x| if *valid { *x } else { 0.0 }));
            }
            (x, features)
        };
        // Whatever happens quickly tends to happen near the start, or near zero.
        let mut settings: Vec<f64> = (0..=16).map(|i| range.at(f64::from(i) / 16.0)).collect();
        for gap in (2..14).map(|power| span * 0.125f64.powi(power)) {
            settings.push(range.min + gap);
            settings.extend(
                [-gap, gap]
                    .into_iter()
                    .filter(|x| range.min < 0.0 && (range.min..range.max).contains(x)),
            );
        }
        settings.sort_by(f64::total_cmp);
        settings.dedup();
        let mut knots: Vec<(f64, Vec<f64>)> = settings.into_iter().map(&mut features).collect();
        let mut changes = changes_between(&knots);
        for _ in 0..24 {
            let middles: Vec<f64> = (knots.windows(2).zip(&changes))
                .filter(|(pair, change)| {
                    **change > RESOLUTION && pair[1].0 - pair[0].0 > 1e-9 * pair[0].0.abs()
                })
                .map(|(pair, _)| pair[0].0.midpoint(pair[1].0))
                .collect();
            if middles.is_empty() || knots.len() > MOST_KNOTS {
                break;
            }
            knots.extend(middles.into_iter().map(&mut features));
            knots.sort_by(|a, b| a.0.total_cmp(&b.0));
            changes = changes_between(&knots);
        }
        let knots: Vec<f64> = knots.into_iter().map(|(x, _)| x).collect();
        let mut marks = vec![0.0];
        for (i, change) in changes.iter().enumerate() {
            marks.push(
                marks[i] + change + least * (range.share(knots[i + 1]) - range.share(knots[i])),
            );
        }
        Self { knots, marks }
    }

    pub fn total(&self) -> f64 {
        self.marks[self.marks.len() - 1]
    }

    /// The distance of a setting from the start.
    pub fn mark(&self, x: f64) -> f64 {
        interpolate(&self.knots, &self.marks, x)
    }

    /// The setting at this share of the total distance.
    pub fn at(&self, share: f64) -> f64 {
        interpolate(&self.marks, &self.knots, share * self.total())
    }

    /// The change of setting that one unit of distance is worth near `x`.
    pub fn unit(&self, x: f64) -> f64 {
        let mark = self.mark(x);
        let [low, high] = [(mark - 0.1).max(0.0), (mark + 0.1).min(self.total())];
        (self.at(high / self.total()) - self.at(low / self.total())) / (high - low)
    }
}

/// The largest change in any feature between neighbours, as a share of that feature's largest size.
fn changes_between(knots: &[(f64, Vec<f64>)]) -> Vec<f64> {
    let mut sizes = vec![f64::MIN_POSITIVE; knots[0].1.len()];
    for (_, features) in knots {
        sizes.iter_mut().zip(features).for_each(|(size, x)| *size = size.max(x.abs()));
    }
    let change = |pair: &[(f64, Vec<f64>)]| {
        let changes = pair[0].1.iter().zip(&pair[1].1).zip(&sizes);
        changes.map(|((a, b), size)| (a - b).abs() / size).fold(0.0, f64::max)
    };
    knots.windows(2).map(change).collect()
}

fn interpolate(from: &[f64], to: &[f64], x: f64) -> f64 {
    match from.partition_point(|knot| *knot <= x) {
        0 => to[0],
        i if i == from.len() => to[i - 1],
        i => (to[i - 1] + (x - from[i - 1]) / (from[i] - from[i - 1]) * (to[i] - to[i - 1]))
            .min(to[i]),
    }
}
