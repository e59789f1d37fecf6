//! The parameters' priors, joint table and correlations, checked.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::Faults;
use crate::{
    formula::ParameterSet,
    prior::{Atoms, Axis, Distribution, Space, shares},
    scenario::{Fault, JointPrior, Place, Prior, Scenario, limits},
};

#[derive(Debug)]
pub struct Parameters {
    /// For a parameter of the joint table, its column.
    pub marginals: Vec<Distribution>,
    /// θ₀, where the local score is taken.
    pub nominal: Vec<f64>,
    /// The parameters of the single discrete or joint prior, whose points index the designs' tables.
    pub tabled: Option<Vec<usize>>,
    axes: Vec<Axis>,
    correlation: DMatrix<f64>,
}

impl Parameters {
    pub(super) fn new(scenario: &Scenario, faults: &mut Faults) -> Option<Self> {
        let place = |i: usize| Place::of("parameters").index(i);
        let joint = faults
            .keep(scenario.joint_prior.as_ref().map(|table| joint(scenario, table)).transpose())?;
        let mut joint = joint.unwrap_or_default();
        let joint_columns: Vec<usize> = joint.iter().map(|(i, _)| *i).collect();
        let marginals =
            faults.keep_all(scenario.parameters.iter().enumerate().map(|(i, parameter)| {
                match joint.iter_mut().find(|(column, _)| *column == i) {
                    Some((_, atoms)) => Ok(Distribution::Atoms(std::mem::take(atoms))),
                    None => Distribution::new(&parameter.prior, &place(i).key("prior")),
                }
            }))?;
        let nominal =
            faults.keep_all(scenario.parameters.iter().enumerate().map(|(i, parameter)| {
                parameter
                    .nominal
                    .as_ref()
                    .map_or_else(|| Ok(marginals[i].mean()), |x| place(i).key("nominal").number(x))
            }));
        let correlation = faults.keep(correlation(scenario, &marginals));

        let is_discrete =
            |i: &usize| matches!(scenario.parameters[*i].prior, Prior::Discrete { .. });
        let mut groups: Vec<Vec<usize>> =
            (0..marginals.len()).filter(is_discrete).map(|i| vec![i]).collect();
        groups.extend((!joint_columns.is_empty()).then_some(joint_columns));
        let tabled = (groups.len() == 1).then(|| groups[0].clone());
        let mut axes: Vec<Axis> = (marginals.iter().enumerate())
            .filter_map(|(parameter, prior)| {
                Some(Axis::Continuous {
                    parameter,
                    prior: prior.continuous()?.clone(),
                    coupled: false,
                })
            })
            .collect();
        axes.extend(groups.into_iter().map(|group| atoms(group, &marginals, tabled.is_some())));
        Some(Self { marginals, nominal: nominal?, tabled, axes, correlation: correlation? })
    }

    /// The column of θ that holds the row of a design's table.
    pub fn row_column(&self) -> usize {
        self.marginals.len()
    }

    /// The prior of these columns, with the rest held still.
    pub fn space(&self, columns: ParameterSet) -> Space {
        let is_wanted =
            |axis: &&Axis| axis.columns().iter().any(|column| columns >> column & 1 == 1);
        let base = self.marginals.iter().map(Distribution::mean).chain([0.0]).collect();
        Space::new(self.axes.iter().filter(is_wanted).cloned().collect(), base, &self.correlation)
    }

    /// The number of points that a design's table must have.
    pub fn table_rows(&self) -> Option<usize> {
        Some(self.marginals[self.tabled.as_ref()?[0]].atoms()?.len())
    }

    /// θ at a row of the tables, with other parameters at their means.
    pub fn at_row(&self, row: usize) -> Vec<f64> {
        let value = |(i, prior): (usize, &Distribution)| match prior.atoms() {
            Some(atoms) if self.tabled.iter().flatten().any(|tabled| *tabled == i) => atoms[row].0,
            _ => prior.mean(),
        };
        self.marginals.iter().enumerate().map(value).collect()
    }

    /// The row of the tables that θ₀ is, allowing for the rounding of a mean.
    pub fn nominal_row(&self) -> Option<usize> {
        let columns = self.tabled.as_ref()?.iter().filter_map(|&i| {
            let [low, high] = self.marginals[i].bulk();
            Some((self.marginals[i].atoms()?, self.nominal[i], 1e-12 * (high - low)))
        });
        let columns: Vec<_> = columns.collect();
        (0..self.table_rows()?).find(|&row| {
            columns.iter().all(|(atoms, nominal, slack)| (atoms[row].0 - nominal).abs() <= *slack)
        })
    }
}

fn atoms(mut columns: Vec<usize>, marginals: &[Distribution], numbered: bool) -> Axis {
    let tables: Vec<_> = columns.iter().filter_map(|&i| marginals[i].atoms()).collect();
    let rows = (0..tables[0].len()).map(|row| {
        let values = tables.iter().map(|table| table[row].0).chain(numbered.then_some(row as f64));
        (values.collect(), tables[0][row].1)
    });
    columns.extend(numbered.then_some(marginals.len()));
    Axis::Atoms(Arc::new(Atoms::new(columns, rows)))
}

fn index_of(scenario: &Scenario, name: &str, place: &Place) -> Result<usize, Fault> {
    let index = scenario.parameters.iter().position(|parameter| parameter.name == name);
    index.ok_or_else(|| place.fault(format!("there is no parameter “{name:.40}”")))
}

/// A parameter's index, and its values with their probabilities.
type JointColumn = (usize, Vec<(f64, f64)>);

fn joint(scenario: &Scenario, table: &JointPrior) -> Result<Vec<JointColumn>, Fault> {
    let (place, count) = (Place::of("joint_prior"), table.rows.len());
    place.key("rows").admit(&limits::JOINT_ROWS, count)?;
    if count == 0 || table.parameters.is_empty() {
        return Err(place.fault("the table needs at least one parameter and one row"));
    }
    let mut columns: Vec<JointColumn> = Vec::new();
    for (j, name) in table.parameters.iter().enumerate() {
        let place = place.key("parameters").index(j);
        let i = index_of(scenario, name, &place)?;
        if columns.iter().any(|(earlier, _)| *earlier == i) {
            return Err(place.fault(format!("{name} is listed twice")));
        } else if !matches!(scenario.parameters[i].prior, Prior::Joint {}) {
            return Err(place.fault(format!("the prior of {name} must be of kind “joint”")));
        }
        columns.push((i, Vec::with_capacity(count)));
    }
    let shares = match &table.weights {
        Some(weights) => shares(weights, count, &place.key("weights"))?,
        None => vec![1.0 / count as f64; count],
    };
    for (row, share) in
        place.key("rows").table(&table.rows, columns.len(), "parameter")?.iter().zip(shares)
    {
        columns.iter_mut().zip(row).for_each(|((_, atoms), value)| atoms.push((*value, share)));
    }
    Ok(columns)
}

fn correlation(scenario: &Scenario, marginals: &[Distribution]) -> Result<DMatrix<f64>, Fault> {
    let (mut matrix, mut listed) =
        (DMatrix::identity(marginals.len(), marginals.len()), Vec::new());
    for (k, correlation) in scenario.correlations.iter().enumerate() {
        let place = Place::of("correlations").index(k);
        let between = place.key("between");
        let continuous = |name: &str| match index_of(scenario, name, &between)? {
            i if marginals[i].continuous().is_some() => Ok(i),
            _ => {
                Err(between.fault(format!("{name} needs a continuous prior to have a correlation")))
            }
        };
        let (i, j) = (continuous(&correlation.between[0])?, continuous(&correlation.between[1])?);
        if i == j {
            return Err(between.fault("a correlation is between two different parameters"));
        } else if listed.contains(&(i.min(j), i.max(j))) {
            return Err(between.fault("this pair already has a correlation"));
        }
        listed.push((i.min(j), i.max(j)));
        let rho = place.key("rho").number(&correlation.rho)?;
        if rho.abs() >= 1.0 {
            return Err(place.key("rho").fault("a correlation must lie strictly between −1 and 1"));
        }
        (matrix[(i, j)], matrix[(j, i)]) = (rho, rho);
    }
    let cause = "these correlations cannot all hold: their matrix is not positive definite";
    let is_definite =
        matrix.clone().cholesky().is_some_and(|c| c.l_dirty().diagonal().iter().all(|d| *d > 1e-7));
    is_definite.then_some(matrix).ok_or_else(|| Place::of("correlations").fault(cause))
}
