//! The points of discrete and joint priors, and the design tables that have a row for each.

use std::sync::Arc;

use super::{Rows, blank, numbers, rounded, shares};
use crate::scenario::{Entry, Prior, Scenario};

/// A prior that is a list of points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriorTable {
    Discrete(usize),
    Joint,
}

impl Scenario {
    /// The single discrete or joint prior, to whose points the designs' tables refer.
    pub fn prior_table(&self) -> Option<PriorTable> {
        let discrete = (0..self.parameters.len()).filter(|i| self.discrete(*i).is_some());
        let joint = self.joint_prior.as_ref().map(|_| PriorTable::Joint);
        let mut tables = discrete.map(PriorTable::Discrete).chain(joint);
        tables.next().filter(|_| tables.next().is_none())
    }

    /// The values and weights of a discrete prior.
    pub(super) fn discrete(&self, index: usize) -> Option<(&[Entry], &[Entry])> {
        match &self.parameters.get(index)?.prior {
            Prior::Discrete { values, weights } => Some((values, weights)),
            _ => None,
        }
    }

    pub(super) fn discrete_mut(&mut self, index: usize) -> Option<[&mut Vec<Entry>; 2]> {
        match &mut self.parameters.get_mut(index)?.prior {
            Prior::Discrete { values, weights } => Some([values, weights]),
            _ => None,
        }
    }

    pub fn point_count(&self, table: PriorTable) -> usize {
        match table {
            PriorTable::Discrete(i) => self.discrete(i).map_or(0, |(values, _)| values.len()),
            PriorTable::Joint => self.joint_prior.as_ref().map_or(0, |joint| joint.rows.len()),
        }
    }

    /// The names and values that make up one point of the prior table.
    fn point(&self, k: usize) -> Option<Vec<(String, Entry)>> {
        Some(match self.prior_table()? {
            PriorTable::Discrete(i) => {
                vec![(self.parameters[i].name.clone(), self.discrete(i)?.0.get(k)?.clone())]
            }
            PriorTable::Joint => {
                let joint = self.joint_prior.as_ref()?;
                joint.parameters.iter().cloned().zip(joint.rows.get(k)?.iter().cloned()).collect()
            }
        })
    }

    /// Such as "θ = 2", or "point 2" where the values would be too long.
    pub fn point_label(&self, k: usize) -> String {
        match self.point(k).as_deref() {
            Some([(name, value)]) => format!("{name} = {value}"),
            _ => format!("point {}", k + 1),
        }
    }

    /// Takes the local score at one point of the prior table, or else at its mean.
    pub fn set_nominal_point(&mut self, k: Option<usize>) {
        for (name, value) in self.point(k.unwrap_or(0)).unwrap_or_default() {
            if let Some(parameter) = self.parameters.iter_mut().find(|it| it.name == name) {
                parameter.nominal = k.and(Some(value));
            }
        }
    }

    pub fn is_nominal_point(&self, k: usize) -> bool {
        let is_nominal = |(name, value): &(String, Entry)| {
            self.parameters.iter().any(|it| it.name == *name && it.nominal.as_ref() == Some(value))
        };
        self.point(k).is_some_and(|point| point.iter().all(is_nominal))
    }

    pub(super) fn probability(&self, index: usize, k: usize) -> Option<f64> {
        shares(self.discrete(index)?.1)?.get(k).copied()
    }

    /// Gives one point the typed probability, and the others the rest in their old proportions.
    pub(super) fn set_probability(&mut self, index: usize, k: usize, text: &str) {
        let Some([_, weights]) = self.discrete_mut(index).filter(|[_, it]| k < it.len()) else {
            return;
        };
        let typed = Entry::typed(text);
        weights[k] = 0.0.into();
        if let (Ok(probability @ 0.0..=1.0), Some(others)) = (typed.number(), numbers(weights)) {
            let even = vec![1.0 / (others.len() - 1).max(1) as f64; others.len()];
            let rest = |share: &f64| Entry::from(rounded(share * (1.0 - probability), 12));
            *weights = shares(weights).unwrap_or(even).iter().map(rest).collect();
        }
        weights[k] = typed;
    }

    /// Adds or deletes points of a prior, and the matching rows of every design's table.
    pub fn change_points(&mut self, table: PriorTable, change: &Rows) {
        if self.prior_table() == Some(table) {
            for design in &mut self.designs {
                if let Some(matrices) = &mut design.information_table {
                    let like = |above: Option<&_>| above.cloned().unwrap_or(vec![vec![blank()]]);
                    change.apply(Arc::make_mut(matrices), like);
                }
                if let Some(utilities) = &mut design.utility_table {
                    change.apply(utilities, like_above);
                }
            }
        }
        match table {
            PriorTable::Discrete(index) => {
                let Some([values, weights]) = self.discrete_mut(index) else { return };
                let value = next_value(values);
                change.apply(values, |_| value);
                // The mean weight gives a new point an even share.
                let mean = numbers(weights).map(|it| it.iter().sum::<f64>() / it.len() as f64);
                change.apply(weights, |_| mean.filter(|it| *it > 0.0).unwrap_or(1.0).into());
            }
            PriorTable::Joint => {
                let Some(joint) = &mut self.joint_prior else { return };
                let row = vec![blank(); joint.parameters.len()];
                change.apply(Arc::make_mut(&mut joint.rows), |_| row);
                if let Some(weights) = &mut joint.weights {
                    change.apply(Arc::make_mut(weights), like_above);
                }
            }
        }
    }

    pub fn set_joint_weighted(&mut self, weighted: bool) {
        if let Some(joint) = &mut self.joint_prior {
            joint.weights = weighted.then(|| Arc::new(vec![1.0.into(); joint.rows.len()]));
        }
    }
}

pub(super) fn like_above(above: Option<&Entry>) -> Entry {
    above.cloned().unwrap_or(1.0.into())
}

/// One average step past the largest value.
fn next_value(values: &[Entry]) -> Entry {
    let Some(values) = numbers(values).filter(|it| !it.is_empty()) else { return blank() };
    let low = values.iter().copied().fold(f64::INFINITY, f64::min);
    let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let step = if high > low { (high - low) / (values.len() - 1) as f64 } else { high.abs() };
    rounded(high + if step > 0.0 { rounded(step, 2) } else { 1.0 }, 12).into()
}
