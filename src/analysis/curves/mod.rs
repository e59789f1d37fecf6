//! Utility against one parameter, averaged over the others given it.
//!
//! A panel is first sketched from a few points of the other parameters. Each of its values is then
//! integrated as a score is, until its error is too small to see.

mod given;
mod grid;
mod slice;

use self::{
    given::Given,
    slice::{Slice, Tolerance},
};
use super::{CurvePoint, Panel, scoring::Scoring};
use crate::{integral::Integrand, prior::Axis};

/// Values of the parameter, when it is the only one that matters and otherwise.
const GRID: [usize; 2] = [129, 49];

/// Points of the other parameters at each value of a sketch.
const OTHERS: usize = 64;

/// Past this work for one node, both of those are halved.
const DEAR: u64 = 5_000;

/// The work that each rule may spend on one value, at the usual effort.
const WORK: u64 = 8_000_000;

/// A panel in the making, one value of the parameter at a time.
pub struct Curves {
    pub panel: Panel,
    given: Given,
    others: usize,
    /// The values that have been sketched and are still to be refined, last first.
    rough: Vec<usize>,
    slice: Option<Slice>,
    tolerance: Option<Tolerance>,
}

impl Curves {
    pub fn new(integrand: &Integrand, parameter: usize, window: Option<[f64; 2]>) -> Self {
        let problem = &integrand.evaluator.problem;
        let space = problem.parameters.space(problem.relevant() | 1 << parameter);
        let axis = space.axes.iter().position(|axis| axis.columns().contains(&parameter));
        let axis = axis.expect("an uncertain parameter has an axis");
        let thinning = if integrand.cost() > DEAR { 2 } else { 1 };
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
            Axis::Atoms(atoms) => grid::bin(atoms, &mut panel),
            Axis::Continuous { prior, .. } => {
                let count = GRID[usize::from(space.axes.len() > 1)].div_ceil(thinning);
                grid::grid(prior, window, count, &mut panel);
                Vec::new()
            }
        };
        let given = Given::new(space, axis, &panel, bins);
        let (rough, slice, tolerance) = Default::default();
        Self { panel, given, others: OTHERS / thinning, rough, slice, tolerance }
    }

    pub fn is_sketched(&self) -> bool {
        self.panel.leader.len() == self.panel.x.len()
    }

    pub fn is_refined(&self) -> bool {
        self.is_sketched() && self.rough.is_empty()
    }

    /// How many values have been sketched and not yet refined.
    pub fn roughness(&self) -> usize {
        self.rough.len()
    }

    /// Adds the next value to the sketch.
    pub fn sketch(&mut self, integrand: &mut Integrand) {
        let index = self.panel.leader.len();
        let sample = self.given.sample(index, self.others);
        // A window often ends at 0, outside the prior, where many models are singular.
        let (points, leader) = slice::sketch(integrand, sample, self.panel.prior[index] == 0.0);
        if !points.iter().all(CurvePoint::is_settled) {
            self.rough.insert(0, index);
        }
        self.panel.leader.push(leader);
        self.panel.curves.iter_mut().zip(points).for_each(|(curve, point)| curve.push(point));
    }

    /// Does a little more on the next rough value. The scores must be final.
    pub fn refine(&mut self, scoring: &mut Scoring, effort: u8) {
        let Some(&index) = self.rough.last() else { return };
        let tolerance = *self.tolerance.get_or_insert_with(|| Tolerance::new(&self.panel, scoring));
        let mut slice = self.slice.take().unwrap_or_else(|| {
            let points = self.panel.curves.iter().map(|curve| curve[index]).collect();
            let (space, work) = (self.given.space(index), WORK << (3 * effort.min(4)));
            Slice::new(scoring, self.panel.parameter, (index, space), points, work)
        });
        if !slice.advance(scoring, &mut self.given, tolerance) {
            self.slice = Some(slice);
            return;
        }
        self.panel.leader[index] = slice.leader;
        self.panel.curves.iter_mut().zip(slice.points).for_each(|(curve, it)| curve[index] = it);
        self.rough.pop();
    }
}
