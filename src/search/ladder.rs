//! Choosing a rule: the smallest that gets a design's sensitivities and slopes right.
//!
//! Only those matter to a search, so a parameter that just adds a constant to the criterion gets a
//! single node.

use super::{
    group::{self, Group},
    region::Region,
    rule::{Products, Rule},
    utility::Utility,
};
use crate::prior::{Nodes, Space};

/// The most points in one scramble of Sobol's sequence.
const MOST_SOBOL: usize = 1 << 16;

/// Seeds that the scorer, which draws its own, has no reason to use.
const SEEDS: [u32; 2] = [0x5ea2c4, 0x5ea2c5];

/// Enough that a design which is singular at the prior's edges loses, and too little to bias it.
const EDGE_MASS: f64 = 3e-5;

pub struct Ladder {
    /// A model with a kink can be singular near the edges, where a rule has no nodes.
    edges: Option<Nodes>,
    products: Products,
    orders: Vec<usize>,
    /// Product rules have lost to Sobol points by too much to be tried again.
    prefers_sobol: bool,
    /// The estimated error of the sensitivities on the rule last chosen.
    pub error: f64,
}

impl Ladder {
    pub fn new(space: Space, edges: Option<Nodes>) -> Self {
        let products = Products::new(space);
        Self {
            edges,
            orders: products.lowest_orders(),
            products,
            prefers_sobol: false,
            error: f64::INFINITY,
        }
    }

    pub fn space(&self) -> &Space {
        &self.products.space
    }

    /// Lets the next rule be smaller than the last.
    pub fn descend(&mut self) {
        self.orders = self.products.lowest_orders();
    }

    /// Gives `utility` a rule of at most `most` nodes, with an error within `tolerance` if it can.
    pub async fn fit(
        &mut self,
        utility: &mut Utility,
        region: &Region,
        groups: &[Group],
        tolerance: f64,
        most: usize,
    ) {
        let mut signals = async |rule: Rule| {
            utility.rule = rule;
            signals(utility, region, groups).await
        };
        self.error = f64::INFINITY;
        while !self.prefers_sobol {
            let (base, mut errors) = (signals(self.products.rule(&self.orders)).await, Vec::new());
            for (axis, order) in self.orders.iter().enumerate() {
                let Some(raised) = self.products.raised(axis, *order) else { continue };
                let mut orders = self.orders.clone();
                orders[axis] = raised;
                errors.push((
                    difference(&base, &signals(self.products.rule(&orders)).await),
                    axis,
                    raised,
                ));
            }
            self.error = errors.iter().map(|(error, ..)| error).sum();
            errors.sort_by(|a, b| b.0.total_cmp(&a.0));
            let before = self.orders.clone();
            for (error, axis, raised) in errors.iter().filter(|_| self.error > tolerance) {
                let count = self.orders.iter().product::<usize>() / self.orders[*axis] * raised;
                if *error >= 0.1 * errors[0].0 && count <= most {
                    self.orders[*axis] = *raised;
                }
            }
            if self.orders == before {
                break;
            }
        }
        let mut rule = self.products.rule(&self.orders);
        if self.prefers_sobol || self.error > tolerance && self.orders.len() > 2 {
            let count = (1 << most.ilog2()).min(MOST_SOBOL);
            let [sobol, rival] = SEEDS.map(|seed| Rule::sobol(self.space(), count, seed));
            let error = difference(&signals(rival).await, &signals(sobol.clone()).await);
            if self.prefers_sobol || error < self.error {
                self.prefers_sobol |= count >= 512 && 2.0 * error < self.error;
                (rule, self.error) = (sobol, error);
            }
        }
        utility.rule = self.edges.as_ref().map(|edges| rule.with(edges, EDGE_MASS)).unwrap_or(rule);
    }
}

/// Empty if the design has no finite value.
async fn signals(utility: &mut Utility, region: &Region, groups: &[Group]) -> Vec<f64> {
    let (assessment, total) = (utility.assess(groups, true).await, group::total(groups));
    let scales = groups.iter().flat_map(|group| {
        region
            .units(&group.point)
            .into_iter()
            .map(move |unit| if group.is_locked() { 0.0 } else { unit * total / group.size })
    });
    let slopes = assessment.slopes.iter().zip(scales).map(|(slope, scale)| 0.3 * slope * scale);
    assessment
        .sensitivity
        .iter()
        .copied()
        .chain(slopes)
        .filter(|_| assessment.value.is_finite())
        .collect()
}

fn difference(a: &[f64], b: &[f64]) -> f64 {
    let start = if a.is_empty() || b.is_empty() { 1.0 } else { 0.0 };
    a.iter().zip(b).fold(start, |top, (a, b)| top.max((a - b).abs()))
}
