//! A second look at the sensitivity, on nodes that reach far into the prior's tails.
//!
//! Successive Gauss rules can agree with each other and still all miss a thin part of the prior,
//! such as the slowest rates of a decay, for which a run far from the design is worth a great deal.

use super::{
    group::Group,
    region::Region,
    rule::{REMOTE, Rule},
    utility::Utility,
};
use crate::prior::{Space, TAIL};

/// The scout's sensitivities are good to a few per cent, so only a rise of this much is a finding.
const SURPRISE: f64 = 0.2;

/// Points per unit of a lone factor's ruler, and for each factor of several.
const DENSITY: f64 = 1.5;
const POINTS: usize = 24;

/// A tail converges if what lies beyond the remote rule is less than this share of what lies on it.
const FADED: f64 = 0.01;

pub struct Scout {
    /// `None` if the prior has no continuous axis, and so no tails.
    rule: Option<Rule>,
    points: Vec<Vec<f64>>,
}

#[derive(Default)]
pub struct Sighting {
    /// The point at which the search's rule most understates a high sensitivity, and by how much.
    pub overlooked: Option<(Vec<f64>, f64)>,
    /// The price of the cap on the scout's nodes.
    pub cap_price: f64,
}

impl Scout {
    pub fn new(space: &Space, region: &Region) -> Self {
        let rule = (space.dimension() > 0).then(|| Rule::far_reaching(space));
        let points = match &region.factors[..] {
            _ if rule.is_none() => Vec::new(),
            [factor] => {
                let grid = factor.grid(2 + (DENSITY * factor.ruler.total()) as usize);
                grid.into_iter().filter_map(|x| region.admitted(vec![x])).collect()
            }
            factors => region.sample(POINTS * factors.len(), 0),
        };
        Self { rule, points }
    }

    pub async fn look(&self, utility: &mut Utility, groups: &[Group]) -> Sighting {
        let Some(rule) = &self.rule else { return Sighting::default() };
        let own_rule = std::mem::replace(&mut utility.rule, rule.clone());
        let is_finite = utility.value(groups).await.is_finite();
        let heights = if is_finite { utility.scan(&self.points, 0.0).await } else { Vec::new() };
        let cap_price = utility.cap_price();
        utility.rule = own_rule;

        // Only a point that is near 1 on the scout's nodes can threaten the bound.
        let (points, heights): (Vec<_>, Vec<f64>) = (self.points.iter().cloned().zip(heights))
            .filter(|(_, height)| *height > 1.0 - SURPRISE)
            .unzip();
        utility.assess(groups, false).await;
        let known = utility.scan(&points, 0.0).await;
        let rises = heights.iter().zip(known).map(|(height, known)| height - known);
        let overlooked = (points.into_iter().zip(rises))
            .filter(|(_, rise)| rise.is_finite() && *rise > SURPRISE)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        Sighting { overlooked, cap_price }
    }
}

/// The share of a design's score that comes from beyond the 1e-9 quantiles, where rules end. It is 0
/// under D, whose logarithm tames the tails, and where the scorer leaves them out as invalid or divergent.
pub async fn remote_share(utility: &mut Utility, space: &Space, groups: &[Group]) -> f64 {
    if utility.is_logarithmic() {
        return 0.0;
    }
    let (own_rule, mut parts) = (utility.rule.clone(), [0.0; 3]);
    let tails = [[TAIL, REMOTE], [REMOTE, REMOTE + 1.0]].map(|scores| Rule::remote(space, scores));
    for (part, rule) in parts.iter_mut().zip(tails.into_iter().flatten().chain([own_rule.clone()]))
    {
        utility.rule = rule;
        let value = utility.value(groups).await;
        *part = utility.average(value).unwrap_or(f64::NAN);
    }
    utility.rule = own_rule;
    let [remote, beyond, bulk] = parts;
    if bulk > 0.0 && beyond < FADED * remote { remote / (remote + bulk) } else { 0.0 }
}
