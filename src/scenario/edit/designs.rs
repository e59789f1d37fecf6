//! Adding, copying and removing designs, and changing the way in which one is entered.

use std::sync::Arc;

use super::{ModelKind, blank, names::first_free, numbers, rounded};
use crate::scenario::{Design, Entry, Formula, Scenario, Table};

/// How a directly entered design is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Formula,
    /// A value for each point of the prior.
    Table,
}

/// How a regression design shares its effort among its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    OneRunEach,
    Runs,
    Weights,
}

impl Design {
    pub fn form(&self) -> Form {
        if self.table_length().is_some() { Form::Table } else { Form::Formula }
    }

    pub(super) fn table_length(&self) -> Option<usize> {
        let matrices = self.information_table.as_ref().map(|table| table.len());
        matrices.or(self.utility_table.as_ref().map(Vec::len))
    }

    /// The number of rows of its information matrix.
    pub fn order(&self) -> Option<usize> {
        let first = self.information_table.as_ref().and_then(|table| table.first());
        first.or(self.information.as_ref()).map(Vec::len)
    }

    pub fn allocation(&self) -> Allocation {
        match (&self.runs, &self.weights) {
            (Some(_), _) => Allocation::Runs,
            (None, Some(_)) => Allocation::Weights,
            (None, None) => Allocation::OneRunEach,
        }
    }

    /// The runs or the weights.
    pub(super) fn amounts(&self) -> Option<&Vec<Entry>> {
        self.runs.as_ref().or(self.weights.as_ref())
    }

    pub(super) fn amounts_mut(&mut self) -> Option<&mut Vec<Entry>> {
        self.runs.as_mut().or(self.weights.as_mut())
    }

    pub fn set_allocation(&mut self, allocation: Allocation) {
        let ones = vec![1.0.into(); self.points.as_ref().map_or(0, |points| points.len())];
        let (runs, weights) = (self.runs.take(), self.weights.take());
        let amounts = runs.or(weights).unwrap_or(ones);
        match allocation {
            Allocation::OneRunEach => {}
            Allocation::Weights => self.weights = Some(amounts),
            Allocation::Runs => self.runs = Some(whole_runs(&amounts).unwrap_or(amounts)),
        }
    }
}

/// Fractional weights as about 100 runs.
fn whole_runs(weights: &[Entry]) -> Option<Vec<Entry>> {
    numbers(weights).filter(|weights| weights.iter().any(|weight| weight.fract() != 0.0))?;
    let runs = |share: f64| if share > 0.0 { (100.0 * share).round().max(1.0) } else { 0.0 };
    Some(super::shares(weights)?.into_iter().map(|share| runs(share).into()).collect())
}

impl Scenario {
    pub fn add_design(&mut self) {
        let taken = |name: &str| self.designs.iter().any(|design| design.name == name);
        let mut letters = ('A'..='Z').map(String::from);
        let name = letters.find(|name| !taken(name)).unwrap_or_default();
        let mut design = self.starting_design(name, self.designs.len());
        if let Some(last) = self.designs.last() {
            design.weights = last.weights.as_ref().and(design.runs.clone());
            design.runs.take_if(|_| last.runs.is_none());
        }
        let form = self.designs.last().map_or(Form::Formula, Design::form);
        self.designs.push(design);
        self.set_form(self.designs.len() - 1, form);
    }

    /// A valid design for the model; each `variant` is a different one.
    pub(super) fn starting_design(&self, name: String, variant: usize) -> Design {
        let mut design = Design { name, ..Design::default() };
        let level = Entry::from(variant as f64 + 1.0);
        match ModelKind::of(&self.model) {
            ModelKind::Information => {
                let per_parameter = self.parameters.iter().filter(|it| !it.known).count().max(1);
                let order = self.designs.iter().find_map(Design::order).unwrap_or(per_parameter);
                design.information = Some(resized(&Vec::new(), order, &level));
            }
            ModelKind::Utility | ModelKind::Loss => {
                design.utility = Some(Formula(level.to_string()));
            }
            ModelKind::Regression => {
                let count = self.parameters.len().max(self.factors().len()) + 1 + variant;
                design.points = Some(Arc::new((0..count).map(|k| self.spaced(k, count)).collect()));
                design.runs = Some(vec![1.0.into(); count]);
            }
        }
        design
    }

    /// Point `k` of `count`, evenly spaced in each factor but starting at a different place.
    fn spaced(&self, k: usize, count: usize) -> Vec<Entry> {
        let settings = self.factors().iter().enumerate().map(|(j, factor)| {
            let along = ((k + j) % count) as f64 / (count - 1) as f64;
            match (factor.min.number(), factor.max.number()) {
                (Ok(min), Ok(max)) => {
                    rounded(min + rounded((max - min) * along, 3), 12).min(max).into()
                }
                _ => blank(),
            }
        });
        settings.collect()
    }

    /// The copy goes last, so that every other design keeps its colour.
    pub fn copy_design(&mut self, index: usize) {
        let Some(design) = self.designs.get(index) else { return };
        let name =
            first_free(&design.name, " ", |name| self.designs.iter().any(|d| d.name == name));
        self.designs.push(Design { name, ..design.clone() });
    }

    pub fn set_form(&mut self, index: usize, form: Form) {
        let points = self.prior_table().map_or(1, |table| self.point_count(table));
        let Some(design) = self.designs.get_mut(index) else { return };
        let number = |entry: &Entry| entry.number().map_or(blank(), Entry::from);
        match form {
            Form::Table => {
                if let Some(matrix) = design.information.take() {
                    let matrix = matrix.iter().map(|row| row.iter().map(number).collect());
                    design.information_table = Some(Arc::new(vec![matrix.collect(); points]));
                }
                if let Some(formula) = design.utility.take() {
                    design.utility_table = Some(vec![number(&Entry::typed(&formula.0)); points]);
                }
            }
            Form::Formula => {
                if let Some(table) = design.information_table.take() {
                    design.information = table.first().cloned().or(Some(vec![vec![blank()]]));
                }
                if let Some(table) = design.utility_table.take() {
                    design.utility = Some(Formula(table.first().unwrap_or(&blank()).to_string()));
                }
            }
        }
    }

    /// Resizes every design's matrices, which share one order.
    pub fn set_order(&mut self, order: usize) {
        for design in &mut self.designs {
            let table = design.information_table.iter_mut().flat_map(Arc::make_mut);
            for matrix in table.chain(&mut design.information) {
                *matrix = resized(matrix, order, &1.0.into());
            }
        }
    }
}

/// `matrix` cut down, or continued as a diagonal one.
fn resized(matrix: &Table, order: usize, diagonal: &Entry) -> Table {
    let entry = |i: usize, j: usize| match matrix.get(i).and_then(|row| row.get(j)) {
        Some(entry) => entry.clone(),
        None if i == j => diagonal.clone(),
        None => 0.0.into(),
    };
    (0..order).map(|i| (0..order).map(|j| entry(i, j)).collect()).collect()
}
