//! The peaks of the sensitivity function: where to add a point, and what the certificate rests on.

use super::{group::Group, meter::MILLISECOND, polish::ascend, region::Region, utility::Utility};

/// Regions of levels with no more points than this are searched in full.
const ENUMERATED: usize = 20_000;

/// Grid points per unit of a lone factor's ruler.
const DENSITY: f64 = 6.0;

/// Peaks closer than this on the rulers are one.
const DISTINCT: f64 = 0.05;

/// The most peaks at which a rule's accuracy is checked.
const MOST_PROBES: usize = 16;

pub struct Peak {
    pub point: Vec<f64>,
    pub height: f64,
}

/// Remembers the peaks that it has found, since they move little from one design to the next.
#[derive(Default)]
pub struct Lookout {
    known: Vec<Vec<f64>>,
    looks: u32,
}

impl Lookout {
    /// The peaks last found, other than at the design's own points.
    pub fn others(&self, region: &Region, groups: &[Group]) -> Vec<Vec<f64>> {
        let known = self.known.iter().map(|point| Peak { point: point.clone(), height: 0.0 });
        let others = apart(region, known.collect(), groups, DISTINCT, MOST_PROBES);
        others.into_iter().map(|peak| peak.point).collect()
    }

    /// Highest first, for the design last assessed, which is `groups`. Heights are found to within
    /// `precision`. `breadth` multiplies the number of places looked at.
    pub async fn peaks(
        &mut self,
        utility: &mut Utility,
        region: &Region,
        groups: &[Group],
        precision: f64,
        breadth: usize,
    ) -> Vec<Peak> {
        let own = groups.iter().map(|group| group.point.clone());
        let affordable =
            (20 * MILLISECOND / (utility.cost() * (utility.rule.count as u64 + 16) / 2)) as usize;
        if let Some(points) = region.enumerated(ENUMERATED.min(affordable.max(64) * 16 * breadth)) {
            let peaks = descending(scanned(utility, points).await);
            let highest = peaks.iter().take(groups.len() + MOST_PROBES);
            self.known = highest.map(|peak| peak.point.clone()).collect();
            return peaks;
        }
        let mut unclimbed = Vec::new();
        let starts = if let [factor] = &region.factors[..] {
            let grid = factor.grid((DENSITY * factor.ruler.total()) as usize * breadth.min(2));
            let mut points: Vec<_> =
                grid.into_iter().filter_map(|x| region.admitted(vec![x])).chain(own).collect();
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            points.dedup();
            crests(scanned(utility, points).await)
        } else {
            self.looks += 1;
            let (count, size) =
                (region.factors.len(), affordable.clamp(128, 256 * region.factors.len()));
            let mut points = region.sample(size * breadth, self.looks);
            let neighbours = groups
                .iter()
                .cycle()
                .skip(self.looks as usize * size)
                .take(groups.len().min(size * breadth / count / 4));
            points.extend(neighbours.flat_map(|group| region.lines(&group.point, 3)));
            points.extend(region.corners());

            let own = scanned(utility, own.collect()).await;
            let others = descending(scanned(utility, points).await);
            let known = descending(scanned(utility, std::mem::take(&mut self.known)).await);
            let most = (affordable / 30).clamp(3 * count, 10 * count) * breadth;
            let mut starts = apart(region, others, groups, 0.4, most + groups.len());
            // A large design needs more new points than there is time to climb from.
            unclimbed = starts.split_off(most.min(starts.len()));
            starts.extend(apart(region, known, groups, DISTINCT, most));
            starts.extend(own);
            starts
        };
        let mut peaks = unclimbed;
        peaks.retain(|peak| peak.height > 1.0);
        for mut peak in starts.into_iter().filter(|peak| peak.height > 0.0) {
            summit(utility, region, &mut peak, precision).await;
            peaks.push(peak);
        }
        let peaks = apart(region, descending(peaks), &[], DISTINCT, usize::MAX);
        self.known = peaks.iter().map(|peak| peak.point.clone()).collect();
        peaks
    }
}

/// Gradient steps on the continuous factors, in turn with the best change of one level.
async fn summit(utility: &mut Utility, region: &Region, peak: &mut Peak, precision: f64) {
    loop {
        if region.factors.iter().any(|factor| factor.is_continuous()) {
            let tolerance = 0.05 * precision.max(0.01 * (peak.height - 1.0)) * peak.height.max(1.0);
            peak.height =
                peak.height.max(ascend(utility, region, &mut peak.point, tolerance).await);
        }
        let neighbours = descending(scanned(utility, region.lines(&peak.point, 0)).await);
        match neighbours.into_iter().next().filter(|next| next.height > peak.height) {
            Some(next) => *peak = next,
            None => return,
        }
    }
}

async fn scanned(utility: &mut Utility, points: Vec<Vec<f64>>) -> Vec<Peak> {
    let heights = utility.scan(&points, 0.0).await;
    points.into_iter().zip(heights).map(|(point, height)| Peak { point, height }).collect()
}

fn descending(mut peaks: Vec<Peak>) -> Vec<Peak> {
    peaks.sort_by(|a, b| b.height.total_cmp(&a.height));
    peaks
}

/// The points of a curve that are above their neighbours, and high enough to matter.
fn crests(curve: Vec<Peak>) -> Vec<Peak> {
    let heights: Vec<f64> = curve.iter().map(|peak| peak.height).collect();
    let is_crest = |i: usize| {
        heights[i] > 0.5
            && (i == 0 || heights[i] > heights[i - 1])
            && heights.get(i + 1).is_none_or(|next| heights[i] >= *next)
    };
    curve.into_iter().enumerate().filter_map(|(i, peak)| is_crest(i).then_some(peak)).collect()
}

/// The first `most` peaks that are this far from the groups and from all those kept before.
fn apart(
    region: &Region,
    peaks: Vec<Peak>,
    groups: &[Group],
    distance: f64,
    most: usize,
) -> Vec<Peak> {
    let mut taken: Vec<_> = groups.iter().map(|group| region.marks(&group.point)).collect();
    let is_new = |peak: &Peak| {
        let marks = region.marks(&peak.point);
        let is_new = !taken.iter().any(|other| other.is_within(distance, &marks));
        taken.extend(is_new.then_some(marks));
        is_new
    };
    peaks.into_iter().filter(is_new).take(most).collect()
}
