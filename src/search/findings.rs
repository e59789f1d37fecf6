//! The plain data that a search takes and gives. Every number is finite.

use serde::{Deserialize, Serialize};

use crate::{
    analysis::{Score, Trouble},
    scenario::{CriterionKind, Design, Fault, Model, Objective, Scenario},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: u32,
    /// The answer is no worse than any of its `designs` that is permitted. The rest are ignored.
    pub scenario: Scenario,
    /// From 0 to 4. Each step searches again with three times the work, and keeps the better design.
    pub effort: u8,
    pub question: Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// The best design, and with `plot` its sensitivity function.
    Optimum { plot: bool },
    /// The best design under each of the three scores, judged by expected utility.
    Shortcut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub id: u32,
    pub progress: Progress,
    /// Once there is one, nothing more will come for this id.
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1; it never falls.
    pub share: f64,
    pub stage: String,
    /// The best permitted design so far, which is what cancelling keeps.
    pub best: Option<Design>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Refused(Vec<Fault>),
    /// The prior makes the model undefined wherever a run could be.
    Undefined(Trouble),
    Optimum(Box<Optimum>),
    Shortcut(Box<Shortcut>),
}

/// A design with the ordinary scorer's verdict, on nodes that the search did not see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub design: Design,
    pub expected_utility: Score,
    pub at_expected_information: Score,
    pub local: Score,
}

impl Scored {
    pub fn score(&self, objective: Objective) -> &Score {
        match objective {
            Objective::ExpectedUtility => &self.expected_utility,
            Objective::AtExpectedInformation => &self.at_expected_information,
            Objective::Local => &self.local,
        }
    }
}

/// Every efficiency here is under the `objective`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Optimum {
    #[serde(flatten)]
    pub found: Scored,
    pub objective: Objective,
    pub aim: Aim,
    /// The design is at least this efficient against any weighted design in the region that has the
    /// locked runs. It is 0 where there is no bound, and a note or the warning says why.
    pub efficiency_bound: f64,
    /// The weighted optimum, if the design asked for has whole runs or a cap on its groups.
    pub weighted: Option<Benchmark>,
    /// The best design of the same size with no limits but the factors' ranges, if there are others.
    pub unconstrained: Option<Benchmark>,
    /// Unless the settings are round already.
    pub practical: Option<Practical>,
    /// That of the weighted optimum.
    pub sensitivity: Option<Sensitivity>,
    /// Sentences on anything that limits the answer.
    pub notes: Vec<String>,
    pub warning: Option<Warning>,
    /// Why the design has no expected utility, if it has none.
    pub trouble: Option<Trouble>,
}

/// The model promises a precision that no experiment has, and the search has leant on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    /// A sentence that says what is promised, and where.
    pub cause: String,
    /// Sentences on what that means for the design shown.
    pub effect: String,
    /// Changes that withdraw the promise. The search has found a design under each.
    pub fixes: Vec<Fix>,
}

/// What a design is the best for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub criterion: CriterionKind,
    /// The estimated parameters.
    pub parameters: Vec<String>,
    /// Labels, or else formulas. Without any, the aim is all the parameters.
    pub targets: Vec<String>,
    /// The estimated parameters on which no target depends.
    pub left_out: Vec<String>,
    /// Whether the weighted optimum and the bound are among designs that have the locked runs.
    pub keeps_locked_runs: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// An instruction, such as "Keep t at 0.1 or more".
    pub label: String,
    /// It takes the place of the scenario's model.
    pub model: Model,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    pub design: Design,
    /// That of the design found, against this one.
    pub efficiency: f64,
}

/// A permitted design with round settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Practical {
    pub design: Design,
    /// Against the design found.
    pub efficiency: f64,
}

/// What a run at each point would add, against the design's average run. An optimal design has a
/// sensitivity of 1 at its own points and of no more anywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensitivity {
    /// The highest found in the region.
    pub peak: f64,
    /// The efficiency that this gives for the weighted optimum.
    pub efficiency_bound: f64,
    pub plot: Plot,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plot {
    Curve(Curve),
    Map(Map),
    /// Per factor, the highest value along lines through the design's points.
    Profiles(Vec<Curve>),
}

/// The settings of a factor at which something is plotted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// An index into the model's factors.
    pub factor: usize,
    /// Ascending, but not evenly spaced. On a log scale the first may be 0.
    pub settings: Vec<f64>,
    /// The settings are the factor's levels, rather than samples of its range.
    pub discrete: bool,
    pub logarithmic: bool,
}

/// A value is `None` outside the permitted region, or where the model is undefined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub axis: Axis,
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub axes: [Axis; 2],
    /// A row for each setting of the second axis, as in a [`Curve`] along the first.
    pub values: Vec<Vec<Option<f64>>>,
}

/// The cost of optimising the wrong average.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shortcut {
    /// The best by expected utility, at expected information, and locally.
    pub designs: Vec<Contender>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    /// The score under which this design is the best.
    pub objective: Objective,
    #[serde(flatten)]
    pub found: Scored,
    /// By expected utility, against the best of the three: 0 if singular, `None` if undefined.
    pub efficiency: Option<f64>,
}

/// The mean response that the prior implies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Responses {
    /// For one factor. Every list is along the axis.
    Curves {
        axis: Axis,
        /// The 5%, 25%, 50%, 75% and 95% quantiles.
        quantiles: Vec<Option<[f64; 5]>>,
        /// The curves of a few draws from the prior.
        draws: Vec<Vec<Option<f64>>>,
    },
    /// The median, for two factors.
    Map(Map),
}
