//! Version 1 of the format. Names and defaults here are a contract with every saved link.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Formula};

/// The newest format version that this build reads.
pub const VERSION: u32 = 1;

/// Rows of cells. Large tables sit behind an [`Arc`], so that undo steps share them.
pub type Table = Vec<Vec<Entry>>;

/// A model, a prior on its parameters, and the designs to compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a scenario object")]
pub struct Scenario {
    #[serde(deserialize_with = "super::file::version")]
    #[cfg_attr(feature = "cli", schemars(range(min = 1, max = VERSION)))]
    pub version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    pub model: Model,
    #[cfg_attr(feature = "cli", schemars(length(max = super::limits::PARAMETERS.most)))]
    pub parameters: Vec<Parameter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint_prior: Option<JointPrior>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub correlations: Vec<Correlation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub criterion: Criterion,
    #[serde(default)]
    #[cfg_attr(feature = "cli", schemars(length(max = super::limits::DESIGNS.most)))]
    pub designs: Vec<Design>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Scale,
    #[serde(default, skip_serializing_if = "is_default")]
    pub integration: Integration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[serde(expecting = "a model object with a `kind`")]
pub enum Model {
    // The braces make serde refuse unknown keys here too.
    Information {},
    Utility {
        #[serde(default, skip_serializing_if = "is_default")]
        loss: bool,
    },
    Regression(Regression),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Regression {
    /// The predictor; the mean is its inverse link.
    pub formula: Formula,
    pub family: Family,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    #[cfg_attr(feature = "cli", schemars(length(max = super::limits::FACTORS.most)))]
    pub factors: Vec<Factor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sd: Option<Formula>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Family {
    Normal,
    Binomial,
    Poisson,
    Gamma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Identity,
    Log,
    Logit,
    Probit,
    Cloglog,
    Inverse,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Factor {
    pub name: String,
    pub min: Entry,
    pub max: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<Entry>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_scale: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub name: String,
    pub prior: Prior,
    /// Averaged over, but not estimated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known: bool,
    /// Where the local score is taken; by default the prior mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nominal: Option<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[serde(expecting = "a prior object with a `kind`")]
pub enum Prior {
    Fixed {
        value: Entry,
    },
    Discrete {
        values: Vec<Entry>,
        weights: Vec<Entry>,
    },
    Uniform {
        min: Entry,
        max: Entry,
    },
    LogUniform {
        min: Entry,
        max: Entry,
    },
    Normal {
        mean: Entry,
        sd: Entry,
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<Entry>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<Entry>,
    },
    LogNormal {
        log_mean: Entry,
        log_sd: Entry,
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<Entry>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<Entry>,
    },
    Gamma {
        shape: Entry,
        rate: Entry,
    },
    Beta {
        alpha: Entry,
        beta: Entry,
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<Entry>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<Entry>,
    },
    Triangular {
        min: Entry,
        mode: Entry,
        max: Entry,
    },
    /// A column of the scenario's `joint_prior`.
    Joint {},
}

/// A table of parameter vectors, such as posterior draws.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct JointPrior {
    pub parameters: Vec<String>,
    #[cfg_attr(feature = "cli", schemars(length(max = super::limits::JOINT_ROWS.most)))]
    pub rows: Arc<Table>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<Arc<Vec<Entry>>>,
}

/// One entry of a Gaussian copula's correlation matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Correlation {
    pub between: [String; 2],
    pub rho: Entry,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a criterion object such as {\"kind\": \"D\"}")]
pub struct Criterion {
    #[serde(default)]
    pub kind: CriterionKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub enum CriterionKind {
    /// log det I
    #[default]
    D,
    /// −trace I⁻¹
    A,
    /// The smallest eigenvalue of I
    E,
    #[serde(rename = "trace")]
    Trace,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a target object with a `formula`")]
pub struct Target {
    pub formula: Formula,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

/// Which keys a design must have depends on the kind of `model`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Design {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub information: Option<Table>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub information_table: Option<Arc<Vec<Table>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub utility: Option<Formula>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub utility_table: Option<Vec<Entry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "cli", schemars(length(max = super::limits::POINTS.most)))]
    pub points: Option<Arc<Table>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Vec<Entry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<Vec<Entry>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    #[default]
    PerRun,
    Total,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Integration {
    #[serde(default)]
    pub method: Method,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    #[default]
    Auto,
    Quadrature,
    Sobol,
    MonteCarlo,
}

/// The permitted set of designs. Scoring does not read it, but files and links keep it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Search {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Entry>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub equal_runs: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_runs: Option<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locked: Option<Locked>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_spacing: Option<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Locked {
    pub points: Table,
    pub runs: Vec<Entry>,
}

/// One of the three scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    ExpectedUtility,
    AtExpectedInformation,
    Local,
}
