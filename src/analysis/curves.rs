//! Utility against one parameter, averaged over the others given it.

use super::{
    CurvePoint, Panel,
    sample::{self, Utilities},
};
use crate::{
    integral::Integrand,
    number::{column::BLOCK, normal, sort_by},
    prior::{Atoms, Axis, Continuous, Nodes, Space},
};

/// Values of the parameter, when it is the only one that matters and otherwise.
const GRID: [usize; 2] = [129, 49];

/// Points of the other parameters at each value.
const OTHERS: usize = 64;

/// Past this work for one node, both of those are halved.
const DEAR: u64 = 5_000;

/// The work allowed for one bin of a large discrete prior.
const BIN_WORK: u64 = 400_000;

/// A discrete prior with more distinct values than this is drawn as a curve through bins.
const MOST_POINTS: usize = 40;

/// A panel in the making, one value of the parameter at a time.
pub struct Curves {
    pub panel: Panel,
    space: Space,
    axis: usize,
    /// For each `x` of a discrete prior, the atoms that it stands for.
    bins: Vec<Vec<usize>>,
    others: Vec<(Vec<f64>, f64)>,
    /// The other parameters at `others`, which serve for every `x` unless they are correlated with it.
    nodes: Nodes,
}

impl Curves {
    pub fn new(integrand: &Integrand, parameter: usize, window: Option<[f64; 2]>) -> Self {
        let problem = &integrand.evaluator.problem;
        let space = problem.parameters.space(problem.relevant() | 1 << parameter);
        let axis = space
            .axes
            .iter()
            .position(|axis| axis.columns().contains(&parameter))
            .expect("an uncertain parameter has an axis");
        let is_coupled = matches!(space.axes[axis], Axis::Continuous { coupled: true, .. });
        let thinning = if integrand.cost() > DEAR { 2 } else { 1 };
        let others = sample::points(&space, (!is_coupled).then_some(axis), OTHERS / thinning);
        let mut panel = Panel {
            parameter,
            discrete: false,
            logarithmic: false,
            x: Vec::new(),
            prior: Vec::new(),
            curves: vec![Vec::new(); problem.designs.len()],
            leader: Vec::new(),
        };
        let bins = match &space.axes[axis] {
            Axis::Atoms(atoms) => bin(atoms, &mut panel),
            Axis::Continuous { prior, .. } => {
                grid(
                    prior,
                    window,
                    GRID[usize::from(others.len() > 1)].div_ceil(thinning),
                    &mut panel,
                );
                Vec::new()
            }
        };
        let mut nodes = space.nodes();
        space.place(&mut nodes, &others.iter().map(|(point, _)| point.clone()).collect::<Vec<_>>());
        Self { panel, space, axis, bins, others, nodes }
    }

    /// Adds the next value. True when the panel is complete.
    pub fn advance(&mut self, integrand: &mut Integrand) -> bool {
        let (index, parameter) = (self.panel.leader.len(), self.panel.parameter);
        let mut utilities = Utilities::new(self.panel.curves.len());
        let mut weights: Vec<f64> = self.others.iter().map(|(_, weight)| *weight).collect();
        let most = (BIN_WORK / integrand.cost()).clamp(256, 1024) as usize;
        let mut scratch = self.space.nodes();
        let mut evaluate = |points: Vec<Vec<f64>>| {
            for block in points.chunks(BLOCK) {
                self.space.place(&mut scratch, block);
                utilities.extend(integrand, &self.space, &scratch, false);
            }
        };
        match &self.space.axes[self.axis] {
            Axis::Atoms(atoms) => {
                let points;
                (points, weights) =
                    within_bin(atoms, &self.bins[index], self.axis, &self.others, most)
                        .into_iter()
                        .unzip();
                evaluate(points);
            }
            Axis::Continuous { prior, coupled: true, .. } => {
                let score = prior.score(self.panel.x[index]).clamp(-7.0, 7.0);
                evaluate(
                    self.others
                        .iter()
                        .map(|(point, _)| self.space.conditioned(point, self.axis, score))
                        .collect(),
                );
            }
            Axis::Continuous { .. } => {
                self.nodes.theta[parameter].fill(self.panel.x[index]);
                // A window often ends at 0, outside the prior, where many models are singular.
                let is_outside = self.panel.prior[index] == 0.0;
                utilities.extend(integrand, &self.space, &self.nodes, is_outside);
            }
        }
        let points: Vec<CurvePoint> =
            utilities.0.iter().map(|values| summarise(values, &weights)).collect();
        let mean = |point: &CurvePoint| {
            if let CurvePoint::Finite { mean, .. } = point { *mean } else { f64::NAN }
        };
        let best = sample::best(points.iter().map(mean));
        self.panel.leader.push((best.len() == 1).then(|| best[0]));
        self.panel.curves.iter_mut().zip(points).for_each(|(curve, point)| curve.push(point));
        self.panel.leader.len() == self.panel.x.len()
    }
}

fn summarise(values: &[f64], weights: &[f64]) -> CurvePoint {
    let mean = values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>()
        / weights.iter().sum::<f64>();
    if mean.is_nan() {
        return CurvePoint::Undefined;
    } else if mean.is_infinite() {
        return CurvePoint::Singular;
    }
    let band = sample::quantiles(values, weights, &[0.1, 0.9]);
    CurvePoint::Finite {
        mean,
        band: (band[1] - band[0] > 1e-9 * mean.abs()).then(|| [band[0], band[1]]),
    }
}

fn grid(prior: &Continuous, window: Option<[f64; 2]>, count: usize, panel: &mut Panel) {
    let [low, high] = window
        .filter(|[low, high]| low < high && (high - low).is_finite())
        .unwrap_or_else(|| prior.bulk());
    panel.logarithmic = prior.logarithmic() && low > 0.0;
    let between = |share: f64| {
        if panel.logarithmic {
            (low.ln() + share * (high.ln() - low.ln())).exp().clamp(low, high)
        } else {
            low + share * (high - low)
        }
    };
    panel.x = (0..count).map(|k| between(k as f64 / (count - 1) as f64)).collect();
    // Points on both sides of an edge let the density drop straight down.
    let hair = |x: f64| 1e-7 * if panel.logarithmic { x } else { high - low };
    let edges = prior.support.into_iter().filter(|edge| (low..=high).contains(edge));
    for edge in edges {
        panel.x.retain(|x| (x - edge).abs() > 2.0 * hair(edge));
        panel.x.extend(
            [edge - hair(edge), edge + hair(edge)].into_iter().filter(|x| (low..=high).contains(x)),
        );
    }
    // A prior much narrower than the window would fall between the points.
    let inside = |x: &&f64| (prior.bulk()[0]..=prior.bulk()[1]).contains(*x);
    if window.is_some() && panel.x.iter().filter(inside).count() < 16 {
        panel.x.extend(
            (-9..=9)
                .map(|k| prior.at_score(f64::from(k) / 3.0))
                .filter(|x| (low..=high).contains(x)),
        );
    }
    sort_by(&mut panel.x, |x| *x);
    let density = |x: &f64| prior.density(*x) * if panel.logarithmic { *x } else { 1.0 };
    panel.prior = panel.x.iter().map(|x| density(x).min(1e300)).collect();
}

/// Groups the atoms by the parameter's value: one group a value, or bins of equal mass.
fn bin(atoms: &Atoms, panel: &mut Panel) -> Vec<Vec<usize>> {
    let column = atoms
        .columns
        .iter()
        .position(|column| *column == panel.parameter)
        .expect("the axis holds the parameter");
    let value = |atom: usize| atoms.row(atom)[column];
    let mut order: Vec<usize> = (0..atoms.shares.len()).collect();
    sort_by(&mut order, |atom| value(*atom));
    let mut bins: Vec<Vec<usize>> =
        order.chunk_by(|a, b| value(*a) == value(*b)).map(<[_]>::to_vec).collect();
    let mass = |bin: &[usize]| bin.iter().map(|atom| atoms.shares[*atom]).sum::<f64>();
    panel.discrete = bins.len() <= MOST_POINTS;
    if !panel.discrete {
        let (count, mut below) = ((bins.len() / 8).clamp(8, 32), 0.0);
        let mut merged = vec![Vec::new(); count];
        for bin in bins {
            let share = mass(&bin);
            merged[(((below + share / 2.0) * count as f64) as usize).min(count - 1)].extend(bin);
            below += share;
        }
        bins = merged.into_iter().filter(|bin| !bin.is_empty()).collect();
    }
    let centre = |bin: &Vec<usize>| {
        let offset = |atom: &usize| (value(*atom) - value(bin[0])) * atoms.shares[*atom];
        value(bin[0]) + bin.iter().map(offset).sum::<f64>() / mass(bin)
    };
    panel.x = bins.iter().map(centre).collect();
    let width = |k: usize| {
        let (before, after) = (k.saturating_sub(1), (k + 1).min(bins.len() - 1));
        if panel.discrete || before == after {
            1.0
        } else {
            (panel.x[after] - panel.x[before]) / (after - before) as f64
        }
    };
    panel.prior = bins.iter().enumerate().map(|(k, bin)| mass(bin) / width(k)).collect();
    bins
}

/// Pairs the atoms of a bin with the other parameters' points: every pair, or a spread of them.
fn within_bin(
    atoms: &Atoms,
    bin: &[usize],
    axis: usize,
    others: &[(Vec<f64>, f64)],
    most: usize,
) -> Vec<(Vec<f64>, f64)> {
    let pair = |atom: usize, (point, weight): &(Vec<f64>, f64)| {
        let mut point = point.clone();
        point[axis] = normal::quantile(atoms.middle(atom));
        (point, weight * atoms.shares[atom])
    };
    if bin.len() * others.len() <= most {
        return bin.iter().flat_map(|atom| others.iter().map(|other| pair(*atom, other))).collect();
    }
    (0..most).map(|k| pair(bin[k * bin.len() / most], &others[k % others.len()])).collect()
}
