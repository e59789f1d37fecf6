//! Adding and removing parameters, and switching the kind of a prior.

use std::sync::Arc;

use super::{blank, remove, rounded};
use crate::prior::Distribution;
use crate::scenario::{Correlation, Entry, JointPrior, Parameter, Place, Prior, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriorKind {
    Fixed,
    Discrete,
    Uniform,
    LogUniform,
    Normal,
    LogNormal,
    Gamma,
    Beta,
    Triangular,
    Joint,
}

/// The normal quantile that leaves 2.5% in each tail.
const Z: f64 = 1.96;

impl PriorKind {
    pub fn of(prior: &Prior) -> Self {
        match prior {
            Prior::Fixed { .. } => Self::Fixed,
            Prior::Discrete { .. } => Self::Discrete,
            Prior::Uniform { .. } => Self::Uniform,
            Prior::LogUniform { .. } => Self::LogUniform,
            Prior::Normal { .. } => Self::Normal,
            Prior::LogNormal { .. } => Self::LogNormal,
            Prior::Gamma { .. } => Self::Gamma,
            Prior::Beta { .. } => Self::Beta,
            Prior::Triangular { .. } => Self::Triangular,
            Prior::Joint {} => Self::Joint,
        }
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::Fixed => "Fixed",
            Self::Discrete => "Discrete",
            Self::Uniform => "Uniform",
            Self::LogUniform => "Log-uniform",
            Self::Normal => "Normal",
            Self::LogNormal => "Log-normal",
            Self::Gamma => "Gamma",
            Self::Beta => "Beta",
            Self::Triangular => "Triangular",
            Self::Joint => "Joint table",
        }
    }

    pub fn setting_title(key: &'static str) -> &'static str {
        match key {
            "sd" => "SD",
            "log_mean" => "mean of log",
            "log_sd" => "SD of log",
            key => key,
        }
    }

    /// The keys of the settings that a prior of this kind must have.
    pub fn settings(self) -> &'static [&'static str] {
        match self {
            Self::Fixed => &["value"],
            Self::Uniform | Self::LogUniform => &["min", "max"],
            Self::Normal => &["mean", "sd"],
            Self::LogNormal => &["log_mean", "log_sd"],
            Self::Gamma => &["shape", "rate"],
            Self::Beta => &["alpha", "beta"],
            Self::Triangular => &["min", "mode", "max"],
            Self::Discrete | Self::Joint => &[],
        }
    }

    /// Whether it may also have a `min` and a `max`.
    pub fn takes_bounds(self) -> bool {
        matches!(self, Self::Normal | Self::LogNormal | Self::Beta)
    }

    pub fn is_continuous(self) -> bool {
        !matches!(self, Self::Fixed | Self::Discrete | Self::Joint)
    }

    /// A prior of this kind that covers about the same range.
    fn spanning(self, [low, high]: [f64; 2], points: usize) -> Prior {
        let (middle, sd) = ((low + high) / 2.0, (high - low) / (2.0 * Z));
        // Enough digits to tell the ends apart, however far they are from zero.
        let digits = 3 + (middle.abs() / (high - low)).log10().clamp(0.0, 12.0) as usize;
        let entry = |value: f64| Entry::from(rounded(value, digits));
        let top = if high > 0.0 { high } else { -low };
        let bottom = if low > 0.0 { low } else { top / 10.0 };
        let (min, max) = (entry(low), entry(high));
        match self {
            Self::Fixed => Prior::Fixed { value: entry(middle) },
            Self::Discrete => Prior::Discrete {
                values: (0..points)
                    .map(|k| entry(low + (high - low) * k as f64 / (points - 1).max(1) as f64))
                    .collect(),
                weights: vec![1.0.into(); points],
            },
            Self::Uniform => Prior::Uniform { min, max },
            Self::LogUniform => Prior::LogUniform { min: entry(bottom), max: entry(top) },
            Self::Normal => {
                // A range that keeps clear of zero, such as a rate's, goes on doing so.
                let near_zero = middle.abs() < 7.0 * sd;
                let zero = |wanted: bool| (wanted && near_zero).then(|| 0.0.into());
                let (min, max) = (zero(low > 0.0), zero(high < 0.0));
                Prior::Normal { mean: entry(middle), sd: rounded(sd, 2).into(), min, max }
            }
            Self::LogNormal => Prior::LogNormal {
                log_mean: rounded((bottom.ln() + top.ln()) / 2.0, digits + 1).into(),
                log_sd: rounded((top / bottom).ln() / (2.0 * Z), 2).into(),
                min: None,
                max: None,
            },
            Self::Gamma => {
                let shape = rounded((Z * (top + bottom) / (top - bottom)).powi(2), 2);
                Prior::Gamma { shape: shape.into(), rate: entry(2.0 * shape / (top + bottom)) }
            }
            Self::Beta => {
                Prior::Beta { alpha: 2.0.into(), beta: 2.0.into(), min: Some(min), max: Some(max) }
            }
            Self::Triangular => Prior::Triangular { min, mode: entry(middle), max },
            Self::Joint => Prior::Joint {},
        }
    }
}

impl Scenario {
    /// The prior of a parameter, if it is valid and not a column of the joint table.
    pub(crate) fn distribution(&self, index: usize) -> Option<Distribution> {
        Distribution::new(&self.parameters.get(index)?.prior, &Place::default()).ok()
    }

    pub fn add_parameter(&mut self, name: &str) {
        self.parameters.push(Parameter {
            name: name.into(),
            prior: PriorKind::Uniform.spanning(DEFAULT_RANGE, 0),
            known: false,
            nominal: None,
            label: None,
            unit: None,
        });
    }

    pub fn remove_parameter(&mut self, index: usize) {
        remove(&mut self.parameters, index);
        self.drop_stale_references();
    }

    pub fn set_prior_kind(&mut self, index: usize, kind: PriorKind) {
        let Some(name) = self.parameters.get(index).map(|it| it.name.clone()) else { return };
        let range = self.plausible_range(index);
        // Designs given as tables go on working if the prior has a point for each of their rows.
        let points = self.designs.iter().find_map(|design| design.table_length()).unwrap_or(2);
        if kind == PriorKind::Joint {
            self.add_joint_column(name, range, points);
        }
        self.parameters[index].prior = kind.spanning(range, points);
        self.drop_stale_references();
    }

    /// The ends of a bounded prior, the central 95% of any other, or a range about a single value.
    fn plausible_range(&self, index: usize) -> [f64; 2] {
        let parameter = &self.parameters[index];
        let range = match (&parameter.prior, self.distribution(index)) {
            (Prior::Normal { .. } | Prior::LogNormal { .. } | Prior::Gamma { .. }, Some(it)) => {
                Some([it.quantile(0.025), it.quantile(0.975)])
            }
            (_, Some(distribution)) => Some(distribution.bulk()),
            (_, None) => self.joint_prior.as_ref().and_then(|joint| joint.range(&parameter.name)),
        };
        match range {
            Some([low, high]) if low < high => [low, high],
            Some([only, _]) if only != 0.0 => [only - only.abs() / 2.0, only + only.abs() / 2.0],
            Some(_) => [-1.0, 1.0],
            None => DEFAULT_RANGE,
        }
    }

    fn add_joint_column(&mut self, name: String, range: [f64; 2], points: usize) {
        let joint = self.joint_prior.get_or_insert_with(|| JointPrior {
            parameters: Vec::new(),
            rows: Arc::new(vec![Vec::new(); points]),
            weights: None,
        });
        if joint.parameters.contains(&name) {
            return;
        }
        if let Prior::Discrete { values, .. } =
            PriorKind::Discrete.spanning(range, joint.rows.len())
        {
            for (row, value) in Arc::make_mut(&mut joint.rows).iter_mut().zip(values) {
                row.resize(joint.parameters.len(), blank());
                row.push(value);
            }
            joint.parameters.push(name);
        }
    }

    /// Removes the joint columns and correlations whose parameters are gone or of another kind.
    pub(super) fn drop_stale_references(&mut self) {
        let kind = |name: &String| {
            self.parameters.iter().find(|it| it.name == *name).map(|it| PriorKind::of(&it.prior))
        };
        let continuous = |name| kind(name).is_some_and(PriorKind::is_continuous);
        let kept = self.correlations.iter().filter(|pair| pair.between.iter().all(continuous));
        self.correlations = kept.cloned().collect();
        let Some(joint) = &mut self.joint_prior else { return };
        for column in (0..joint.parameters.len()).rev() {
            if kind(&joint.parameters[column]) != Some(PriorKind::Joint) {
                joint.parameters.remove(column);
                Arc::make_mut(&mut joint.rows).iter_mut().for_each(|row| remove(row, column));
            }
        }
        self.joint_prior.take_if(|joint| joint.parameters.is_empty());
    }

    /// The first pair of continuous parameters that has no correlation yet.
    pub fn uncorrelated_pair(&self) -> Option<[String; 2]> {
        let names = self.continuous_names();
        let listed = |pair: &[String; 2]| {
            self.correlations.iter().any(|it| pair.iter().all(|name| it.between.contains(name)))
        };
        let pairs = (0..names.len()).flat_map(|j| (0..j).map(move |i| [i, j]));
        pairs.map(|pair| pair.map(|i| names[i].clone())).find(|pair| !listed(pair))
    }

    pub fn continuous_names(&self) -> Vec<String> {
        let continuous =
            self.parameters.iter().filter(|it| PriorKind::of(&it.prior).is_continuous());
        continuous.map(|parameter| parameter.name.clone()).collect()
    }

    pub fn add_correlation(&mut self) {
        let pair = self.uncorrelated_pair();
        self.correlations.extend(pair.map(|between| Correlation { between, rho: 0.0.into() }));
    }
}

/// Positive, since most parameters are rates or scales.
const DEFAULT_RANGE: [f64; 2] = [0.5, 1.5];

impl JointPrior {
    /// One parameter's draws, if they are valid.
    pub fn marginal(&self, name: &str) -> Option<Distribution> {
        let column = self.parameters.iter().position(|it| it == name)?;
        let even = || Some(vec![1.0 / self.rows.len() as f64; self.rows.len()]);
        let shares = self.weights.as_ref().map_or_else(even, |weights| super::shares(weights))?;
        let atom =
            |(row, share): (&Vec<Entry>, f64)| Some((row.get(column)?.number().ok()?, share));
        let mut atoms: Vec<_> = self.rows.iter().zip(shares).map(atom).collect::<Option<_>>()?;
        // Each quantile sorts them, which then takes no time.
        atoms.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        atoms.iter().any(|(_, share)| *share > 0.0).then_some(Distribution::Atoms(atoms))
    }

    fn range(&self, name: &str) -> Option<[f64; 2]> {
        let column = self.parameters.iter().position(|it| it == name)?;
        let values = self.rows.iter().filter_map(|row| row.get(column)?.number().ok());
        values.map(|x| [x, x]).reduce(|[low, high], [x, _]| [low.min(x), high.max(x)])
    }
}
