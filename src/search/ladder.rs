//! Choosing a rule: the smallest that gets a design's sensitivity function right. That means its
//! heights and slopes at the design's own points, and its heights wherever else it comes near 1.
//!
//! Only those matter to a search, so a parameter that just adds a constant to the criterion gets a
//! single node.

use std::collections::HashMap;

use super::{
    group::{self, Group},
    region::Region,
    rule::{Products, Rule},
    utility::Utility,
};
use crate::prior::{Nodes, Space};

/// The most points in one scramble of Sobol's sequence.
const MOST_SOBOL: usize = 1 << 16;

/// Seeds that the scorer, which draws its own, has no reason to use. A rule's size is added, so
/// that a design is never judged on the nodes that it was fitted to.
const SEEDS: [u32; 2] = [0x5ea2c4, 0x5ea2c5];

/// Away from the design, the sensitivity may be wrong by this share of its distance from 1.
const SLACK: f64 = 0.1;

/// An axis whose refinement changes the signals by less than this is not tried again in the same fit.
const NO_EFFECT: f64 = 1e-12;

/// Sobol points are tried on more axes than the first of these. They miss a heavy tail, and the
/// error that this causes, so where there may be one they are tried only on more than the second.
const PRODUCT_AXES: [usize; 2] = [2, 4];

/// Enough that a design which is singular at the prior's edges loses, and too little to bias it.
const EDGE_MASS: f64 = 3e-5;

pub struct Ladder {
    /// A model with a kink can be singular near the edges, where a rule has no nodes.
    edges: Option<Nodes>,
    products: Products,
    orders: Vec<usize>,
    /// Product rules have lost to Sobol points by too much to be tried again.
    prefers_sobol: bool,
    /// Whether the rule last chosen is of Sobol points.
    is_sobol: bool,
    /// Whether variances are averaged over a prior with an open end, where they may be enormous.
    pub has_heavy_tails: bool,
    /// The estimated error of the sensitivities on the rule last chosen.
    pub error: f64,
}

impl Ladder {
    pub fn new(space: Space, edges: Option<Nodes>, averages_variances: bool) -> Self {
        let has_tails = space.axes.iter().any(|axis| axis.tails().contains(&true));
        let products = Products::new(space);
        Self {
            edges,
            has_heavy_tails: has_tails && averages_variances,
            orders: products.lowest_orders(),
            products,
            prefers_sobol: false,
            is_sobol: false,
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

    /// Makes product rules reach the remote tails. False if they already do.
    pub fn include_remote_tails(&mut self) -> bool {
        let is_new = !self.products.has_remote_tails;
        if is_new {
            self.products.include_remote_tails();
        }
        is_new
    }

    /// Whether the rule last chosen is one that reaches the remote tails.
    pub fn covers_remote_tails(&self) -> bool {
        self.products.has_remote_tails && !self.is_sobol
    }

    /// Makes the next product rule finer on every axis. False if it would have over `most` nodes.
    pub fn refine(&mut self, most: usize) -> bool {
        let raised = |axis, order| self.products.raised(axis, order).unwrap_or(order);
        let twice = |(axis, order): (usize, &usize)| raised(axis, raised(axis, *order));
        let orders: Vec<usize> = self.orders.iter().enumerate().map(twice).collect();
        let count = orders.iter().fold(1, |count: usize, order| count.saturating_mul(*order));
        if count <= most {
            self.orders = orders;
        }
        count <= most
    }

    /// Gives `utility` a rule of at most `most` nodes, with an error within `tolerance` if it can.
    /// The error is measured at the design's own points and at the `probes`.
    pub async fn fit(
        &mut self,
        utility: &mut Utility,
        region: &Region,
        groups: &[Group],
        probes: &[Vec<f64>],
        tolerance: f64,
        most: usize,
    ) {
        let mut signals = async |rule: Rule| {
            utility.rule = rule;
            signals(utility, region, groups, probes).await
        };
        (self.error, self.is_sobol) = (f64::INFINITY, false);
        // The signals of the finer rules, one of which is often the next to be tried.
        let mut known: HashMap<Vec<usize>, Option<Signals>> = HashMap::new();
        let mut axes: Vec<usize> = (0..self.orders.len()).collect();
        while !self.prefers_sobol {
            let base = match known.remove(&self.orders) {
                Some(base) => base,
                None => signals(self.products.rule(&self.orders)).await,
            };
            let mut errors = Vec::new();
            for &axis in &axes {
                let Some(raised) = self.products.raised(axis, self.orders[axis]) else { continue };
                let mut orders = self.orders.clone();
                orders[axis] = raised;
                let finer = signals(self.products.rule(&orders)).await;
                errors.push((difference(&base, &finer), axis, raised));
                known.insert(orders, finer);
            }
            axes = errors.iter().filter(|it| it.0 > NO_EFFECT).map(|it| it.1).collect();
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
        let is_rough = self.error > tolerance;
        // A kink leaves a step at each value that a node gives its parameter, and a product rule
        // has few such values.
        self.prefers_sobol |= is_rough && self.edges.is_some() && self.orders.len() > 1;
        let most_axes = PRODUCT_AXES[usize::from(self.has_heavy_tails)];
        if self.prefers_sobol || is_rough && self.orders.len() > most_axes {
            let count = (1 << most.ilog2()).min(MOST_SOBOL);
            let [sobol, rival] =
                SEEDS.map(|seed| Rule::sobol(self.space(), count, seed + count as u32));
            let error = difference(&signals(rival).await, &signals(sobol.clone()).await);
            if self.prefers_sobol || error < self.error {
                self.prefers_sobol |= count >= 512 && 2.0 * error < self.error;
                (rule, self.error, self.is_sobol) = (sobol, error, true);
            }
        }
        utility.rule = self.edges.as_ref().map(|edges| rule.with(edges, EDGE_MASS)).unwrap_or(rule);
    }
}

/// What a rule must get right.
struct Signals {
    /// The sensitivities at the design's points, and their slopes.
    own: Vec<f64>,
    /// The sensitivities at the probes.
    probes: Vec<f64>,
}

/// `None` if the design has no finite value.
async fn signals(
    utility: &mut Utility,
    region: &Region,
    groups: &[Group],
    probes: &[Vec<f64>],
) -> Option<Signals> {
    let (assessment, total) = (utility.assess(groups, true).await, group::total(groups));
    if !assessment.value.is_finite() {
        return None;
    }
    let scales = groups.iter().flat_map(|group| {
        region
            .units(&group.point)
            .into_iter()
            .map(move |unit| if group.is_locked() { 0.0 } else { unit * total / group.size })
    });
    let slopes = assessment.slopes.iter().zip(scales).map(|(slope, scale)| 0.3 * slope * scale);
    let own = assessment.sensitivity.iter().copied().chain(slopes).collect();
    Some(Signals { own, probes: utility.scan(probes, 0.0).await })
}

fn difference(a: &Option<Signals>, b: &Option<Signals>) -> f64 {
    let (Some(a), Some(b)) = (a, b) else { return 1.0 };
    let own = a.own.iter().zip(&b.own).map(|(a, b)| (a - b).abs());
    let probes = a.probes.iter().zip(&b.probes).filter(|(a, b)| a.is_finite() && b.is_finite());
    let probes =
        probes.map(|(a, b)| ((a - b).abs() - SLACK * (1.0 - a.max(*b)).abs()) / a.max(*b).max(1.0));
    own.chain(probes).fold(0.0, f64::max)
}
