//! Where a run may be: the factors' ranges and levels, and the inequalities between them.

use std::cell::RefCell;

use super::ruler::{Range, Ruler};
use crate::{
    formula::Registers,
    integral::scrambled_sobol,
    number::column::dot,
    prior::Nodes,
    problem::Inequality,
    scenario::{self, Place},
};

/// An inequality may fail by this share of its terms, so that 0.1 + 0.2 ≤ 0.3.
const ROUNDING: f64 = 1e-14;

/// A strict inequality must hold by this share of its terms.
const MARGIN: f64 = 1e-7;

#[derive(Clone)]
pub struct Factor {
    pub range: Range,
    /// Ascending; empty if any setting in the range will do.
    pub levels: Vec<f64>,
    pub ruler: Ruler,
}

impl Factor {
    /// For a factor that has been checked.
    pub fn new(factor: &scenario::Factor) -> Self {
        let number = |entry: &scenario::Entry| entry.number().expect("the factor has been checked");
        let range = Range {
            min: number(&factor.min),
            max: number(&factor.max),
            logarithmic: factor.log_scale,
        };
        let mut levels: Vec<f64> = factor.levels.iter().flatten().map(number).collect();
        levels.extend((range.min == range.max).then_some(range.min));
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        Self { range, levels, ruler: Ruler::plain(range) }
    }

    pub fn is_continuous(&self) -> bool {
        self.levels.is_empty()
    }

    /// The setting at this share of the ruler, or of the levels.
    pub fn at(&self, share: f64) -> f64 {
        match self.levels.len() {
            0 => self.ruler.at(share),
            count => self.levels[((share * count as f64) as usize).min(count - 1)],
        }
    }

    /// The levels, or else this many settings evenly spaced on the ruler.
    pub fn grid(&self, count: usize) -> Vec<f64> {
        match self.is_continuous() {
            true => (0..count).map(|i| self.at(i as f64 / (count - 1) as f64)).collect(),
            false => self.levels.clone(),
        }
    }

    /// How far a setting can move before the model changes much; 0 if it cannot slide at all.
    pub fn unit(&self, x: f64) -> f64 {
        if self.is_continuous() { self.ruler.unit(x) } else { 0.0 }
    }
}

/// An inequality, linearised at a point.
pub struct Wall {
    pub excess: f64,
    pub normal: Vec<f64>,
    /// The size of its terms.
    size: f64,
}

impl Wall {
    fn holds(&self) -> bool {
        self.excess <= ROUNDING * self.size
    }

    pub fn is_touched(&self) -> bool {
        self.excess >= -1e3 * ROUNDING * self.size
    }
}

pub struct Marks(Vec<f64>);

impl Marks {
    pub fn is_within(&self, distance: f64, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| (a - b).abs() <= distance)
    }
}

pub struct Region {
    pub factors: Vec<Factor>,
    pub inequalities: Vec<Inequality>,
    /// The edges of the prior, at all of which the model must be valid.
    edges: Nodes,
    registers: RefCell<Registers>,
}

impl Region {
    pub fn new(factors: Vec<Factor>, inequalities: Vec<Inequality>, edges: Nodes) -> Self {
        Self { factors, inequalities, edges, registers: RefCell::default() }
    }

    pub fn with(&self, factors: Vec<Factor>, inequalities: Vec<Inequality>) -> Self {
        Self::new(factors, inequalities, self.edges.clone())
    }

    pub fn is_continuous(&self) -> bool {
        self.factors.iter().all(Factor::is_continuous)
    }

    pub fn wall(&self, inequality: &Inequality, point: &[f64]) -> Wall {
        let (excess, normal) = inequality.at(point, &self.edges, &mut self.registers.borrow_mut());
        let terms = normal.iter().zip(point).zip(&self.factors);
        let size: f64 =
            terms.map(|((n, x), factor)| n.abs() * (x.abs() + factor.ruler.unit(*x))).sum();
        let margin = if inequality.strict { MARGIN * size + f64::MIN_POSITIVE } else { 0.0 };
        Wall { excess: excess + margin, normal, size }
    }

    pub fn walls(&self, point: &[f64]) -> Vec<Wall> {
        self.inequalities.iter().map(|inequality| self.wall(inequality, point)).collect()
    }

    pub fn contains(&self, point: &[f64]) -> bool {
        let allows = |(factor, x): (&Factor, &f64)| {
            (factor.range.min..=factor.range.max).contains(x)
                && (factor.is_continuous() || factor.levels.contains(x))
        };
        self.factors.iter().zip(point).all(allows) && self.walls(point).iter().all(Wall::holds)
    }

    /// Whether a point obeys the user's inequalities, even if the model is invalid there.
    pub fn obeys_constraints(&self, point: &[f64]) -> bool {
        let mut stated =
            self.inequalities.iter().filter(|it| Place::of("search").contains(&it.place));
        stated.all(|inequality| self.wall(inequality, point).holds())
    }

    pub fn units(&self, point: &[f64]) -> Vec<f64> {
        self.factors.iter().zip(point).map(|(factor, x)| factor.unit(*x)).collect()
    }

    /// Where a point is on the factors' rulers. Different levels are far apart.
    pub fn marks(&self, point: &[f64]) -> Marks {
        let mark = |(factor, x): (&Factor, &f64)| match factor.is_continuous() {
            true => factor.ruler.mark(*x),
            false => {
                1e3 * factor.levels.partition_point(|level| level < x) as f64
                    - if factor.levels.contains(x) { 0.0 } else { 500.0 }
            }
        };
        Marks(self.factors.iter().zip(point).map(mark).collect())
    }

    /// Moves a point to about the nearest in the region, with each factor measured in `units`.
    /// False if none is found.
    pub fn project(&self, point: &mut [f64], units: &[f64]) -> bool {
        let mut target = point.to_vec();
        self.clamp(point);
        for _ in 0..20 {
            let walls = self.walls(point);
            if walls.iter().all(Wall::holds) {
                return true;
            } else if walls.iter().any(|wall| !wall.excess.is_finite()) {
                break;
            }
            let origin = point.to_vec();
            self.project_linear(&mut target, &origin, &walls, units);
            if target == origin {
                break;
            }
            point.copy_from_slice(&target);
        }
        false
    }

    /// Hildreth's method: each wall in turn pushes as hard as it must, and never pulls.
    fn project_linear(&self, point: &mut [f64], origin: &[f64], walls: &[Wall], units: &[f64]) {
        let (mut free, mut pushes) = (point.to_vec(), vec![0.0; walls.len()]);
        self.clamp(point);
        for _ in 0..200 {
            let mut is_settled = true;
            for (wall, push) in walls.iter().zip(&mut pushes) {
                let moved: Vec<f64> =
                    point.iter().zip(origin).map(|(x, origin)| x - origin).collect();
                let excess = wall.excess + dot(&wall.normal, &moved);
                let stiffness: f64 =
                    wall.normal.iter().zip(units).map(|(n, unit)| (n * unit).powi(2)).sum();
                let change = (excess / stiffness).max(-*push);
                if change.is_finite() && change.abs() * stiffness > 0.25 * ROUNDING * wall.size {
                    (*push, is_settled) = (*push + change, false);
                    for ((x, n), unit) in free.iter_mut().zip(&wall.normal).zip(units) {
                        *x -= change * n * unit * unit;
                    }
                    point.copy_from_slice(&free);
                    self.clamp(point);
                }
            }
            if is_settled {
                break;
            }
        }
    }

    fn clamp(&self, point: &mut [f64]) {
        for (x, factor) in point.iter_mut().zip(&self.factors) {
            *x = x.clamp(factor.range.min, factor.range.max);
        }
    }

    /// The range of a lone factor, less what the inequalities cut from its ends.
    pub fn span(&self) -> Range {
        let range = self.factors[0].range;
        let [min, max] = [range.min, range.max]
            .map(|end| self.admitted(vec![end]).map_or(end, |point| point[0]));
        Range { min: min.min(max), max, ..range }
    }

    /// The point moved into the region, if it can be.
    pub fn admitted(&self, mut point: Vec<f64>) -> Option<Vec<f64>> {
        let is_inside = self.inequalities.is_empty() || {
            let units = self.units(&point);
            self.project(&mut point, &units)
        };
        is_inside.then_some(point)
    }

    /// Every point, if all factors have levels and there are no more than `most` combinations.
    pub fn enumerated(&self, most: usize) -> Option<Vec<Vec<f64>>> {
        let count = self
            .factors
            .iter()
            .fold(1, |count: usize, factor| count.saturating_mul(factor.levels.len()));
        let levels: Vec<Vec<f64>> =
            self.factors.iter().map(|factor| factor.levels.clone()).collect();
        (1..=most)
            .contains(&count)
            .then(|| product(&levels).into_iter().filter(|point| self.contains(point)).collect())
    }

    /// Some points, unless the region seems to have none.
    pub fn points(&self) -> Vec<Vec<f64>> {
        let sampled = || {
            [64, 1024]
                .into_iter()
                .map(|count| self.sample(count, 0))
                .find(|points| !points.is_empty())
        };
        self.enumerated(100_000).or_else(sampled).unwrap_or_default()
    }

    /// Up to `count` well-spread points. Many are on faces, edges and corners, as optimal ones are.
    pub fn sample(&self, count: usize, seed: u32) -> Vec<Vec<f64>> {
        let place = |(index, shares): (usize, Vec<f64>)| {
            let stretch = [1.1, 2.0, 5.0][index % self.factors.len().clamp(1, 3)];
            let setting = |(factor, share): (&Factor, f64)| {
                factor.at(if factor.is_continuous() {
                    0.5 + stretch * (share - 0.5)
                } else {
                    share
                })
            };
            self.admitted(self.factors.iter().zip(shares).map(setting).collect())
        };
        let mut points: Vec<_> = scrambled_sobol(count, self.factors.len(), seed)
            .enumerate()
            .filter_map(place)
            .collect();
        points.sort_by(|a, b| a.partial_cmp(b).expect("settings are finite"));
        points.dedup();
        points
    }

    /// The corners of the factors' ranges, moved into the region. There are at most 1,024.
    pub fn corners(&self) -> impl Iterator<Item = Vec<f64>> {
        let ends: Vec<_> = self.factors.iter().map(|it| vec![it.at(0.0), it.at(1.0)]).collect();
        product(&ends).into_iter().filter_map(|corner| self.admitted(corner))
    }

    /// The points that differ from this one in one factor, with `count` settings of a continuous one.
    pub fn lines(&self, point: &[f64], count: usize) -> Vec<Vec<f64>> {
        let line = |(j, factor): (usize, &Factor)| {
            let others = factor.grid(count).into_iter().filter(move |x| *x != point[j]);
            others.filter_map(move |x| self.admitted(replaced(point, j, x)))
        };
        self.factors.iter().enumerate().flat_map(line).collect()
    }
}

pub fn replaced(point: &[f64], factor: usize, setting: f64) -> Vec<f64> {
    let mut point = point.to_vec();
    point[factor] = setting;
    point
}

/// Every combination of settings, with the first factor varying fastest.
pub fn product(settings: &[Vec<f64>]) -> Vec<Vec<f64>> {
    settings.iter().fold(vec![Vec::new()], |points, settings| {
        settings
            .iter()
            .flat_map(|x| points.iter().map(|point| [&point[..], &[*x]].concat()))
            .collect()
    })
}
