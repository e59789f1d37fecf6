//! The plain data that the engine hands to the page and the command line.
//!
//! Every number is finite. Utilities are signed so that larger is better, even for a loss, and
//! every per-design list is in the scenario's order.

use serde::{Deserialize, Serialize};

use super::{Explanation, Fix};
use crate::scenario::{Fault, Scenario};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: u32,
    pub scenario: Scenario,
    /// 0 by default; each step up asks for a smaller error and allows more work.
    pub effort: u8,
    /// Per parameter, the range for its curve; by default the bulk of its prior.
    pub windows: Vec<Option<[f64; 2]>>,
    /// Follow each set of scores with an explanation of them.
    pub explain: bool,
}

/// A job answers in this order: first scores, sketched curves, refined scores, checks, refined curves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response<F = Finding> {
    pub id: u32,
    pub findings: Vec<F>,
    /// Nothing more will come for this id.
    pub last: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    Refused(Vec<Fault>),
    Scores(Comparison),
    Explanation(Explanation),
    Curves(Vec<Panel>),
    Checks(Checks),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Score {
    /// `error` is a bound meant to hold 99 times in 100.
    Ok { value: f64, error: f64 },
    /// −∞ on a part of the prior with positive mass.
    Singular { prior_mass: f64 },
    /// The model or the matrix is invalid on part of the prior.
    Undefined { prior_mass: f64 },
    /// The integral does not settle.
    Unreliable { reason: String },
}

impl Score {
    pub fn estimate(&self) -> Option<Estimate> {
        match *self {
            Self::Ok { value, error } => Some(Estimate { value, error }),
            _ => None,
        }
    }

    /// Whether the score might be anything, so that the design might be the best.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Undefined { .. } | Self::Unreliable { .. })
    }

    pub fn value(&self) -> Option<f64> {
        self.estimate().map(|estimate| estimate.value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub designs: Vec<DesignScores>,
    /// The ranking by expected utility.
    #[serde(flatten)]
    pub ranking: Ranking,
    /// `[X, Y]`: X beats Y on expected utility, and Y beats X at expected information.
    pub reversals: Vec<[String; 2]>,
    /// The ranking that averaging the information first would give.
    pub at_expected_information: Ranking,
    /// The ranking by local score.
    pub local: Ranking,
    /// Where designs differ in total runs, the ranking on both scales.
    pub sizes: Option<Sizes>,
    /// Every pair of finite expected utilities.
    pub differences: Vec<Difference>,
    pub integration: Work,
    /// Sentences on anything that was left out of the averages.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DesignScores {
    pub name: String,
    pub expected_utility: Score,
    pub at_expected_information: Option<Score>,
    pub local: Option<Score>,
    /// Jensen's gap: the score at expected information less the expected utility.
    pub gap: Option<Estimate>,
    /// Against the leader; 0.725 means that 38% more runs would match it.
    pub efficiency: Option<f64>,
    /// The total, for a design in whole runs.
    pub runs: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    pub verdict: Verdict,
    /// Named only when the verdict is clear.
    pub best: Option<String>,
    /// The design with the highest finite score, then those that cannot be told from it.
    pub leaders: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No score is finite.
    None,
    /// An undefined or unreliable design might be the best.
    Incomplete,
    Tie,
    TooClose,
    Clear,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sizes {
    pub per_run: Ranking,
    pub as_planned: Ranking,
}

/// The first design's expected utility less the second's, on shared nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub between: [String; 2],
    pub value: f64,
    pub error: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub rule: Rule,
    pub nodes: usize,
    /// False while the scores are still being refined.
    pub settled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    ExactSum,
    Quadrature,
    Sobol,
    MonteCarlo,
}

/// Utility against one uncertain parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// An index into the scenario's parameters.
    pub parameter: usize,
    /// Separate points of a discrete prior, rather than samples of a curve.
    pub discrete: bool,
    /// The prior spans decades: `x` is spaced evenly in its logarithm, and `prior` is the
    /// density of that logarithm.
    pub logarithmic: bool,
    /// Ascending values of the parameter.
    pub x: Vec<f64>,
    /// At each `x`, the probability if discrete, or else the density (0 outside the support).
    pub prior: Vec<f64>,
    /// Per design, at each `x`.
    pub curves: Vec<Vec<CurvePoint>>,
    /// At each `x`, the design whose mean is known to be the highest, if there is one.
    pub leader: Vec<Option<usize>>,
}

impl Panel {
    /// The values that the vertical axis must have room for. Those at the very edge of the prior are
    /// not among them, since a utility may be unbounded there.
    pub fn likely(&self) -> impl Iterator<Item = usize> + Clone {
        let is_inner = |k: &usize| {
            self.prior.get(k.wrapping_sub(1)..k + 2).is_some_and(|near| !near.contains(&0.0))
        };
        let peak = (0..self.x.len()).filter(is_inner).map(|k| self.prior[k]).fold(0.0, f64::max);
        (0..self.x.len()).filter(move |k| {
            self.discrete || peak == 0.0 || is_inner(k) && self.prior[*k] > 0.005 * peak
        })
    }

    pub fn is_settled(&self) -> bool {
        self.curves.iter().flatten().all(CurvePoint::is_settled)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CurvePoint {
    Finite {
        /// The mean over the other parameters.
        mean: f64,
        /// `None` until the mean has settled. Before that, it is only a sketch.
        error: Option<f64>,
        /// `None` if the other parameters do not matter, or the band cannot be pinned down.
        band: Option<Band>,
    },
    Singular,
    Undefined,
}

impl CurvePoint {
    pub fn mean(&self) -> Option<f64> {
        if let Self::Finite { mean, .. } = self { Some(*mean) } else { None }
    }

    pub fn is_settled(&self) -> bool {
        !matches!(self, Self::Finite { error: None, .. })
    }
}

/// The 10% and 90% quantiles of a utility over the other parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub ends: [f64; 2],
    pub error: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checks {
    pub support: Check<Trouble>,
    pub accuracy: Check<Stage>,
    pub spread: Check<Spread>,
    pub comparability: Check<Remark>,
    /// Jensen's inequality, where some design has both averaged scores.
    pub jensen: Option<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check<Detail> {
    pub summary: Remark,
    pub details: Vec<Detail>,
}

/// One sentence: a pass or a warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub warning: bool,
    pub sentence: String,
}

/// Why a design has no finite expected utility, or why its score may mislead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    /// `None` if it concerns the model itself.
    pub design: Option<usize>,
    pub sentence: String,
    pub fix: Option<Fix>,
}

/// The scores after one round of refinement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub nodes: usize,
    pub expected_utility: Vec<Option<Estimate>>,
    /// The final leader less the final runner-up.
    pub lead: Option<Estimate>,
}

/// How one design's utility is distributed over the prior.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// At 0.5%, 1.5%, …, 99.5%; `None` where the utility is −∞ or undefined.
    pub quantiles: Vec<Option<f64>>,
    pub five_percent: Option<f64>,
    pub median: Option<f64>,
    /// The prior probability that this design is the best; ties are shared.
    pub probability_best: f64,
    /// Where its worst 5% lies, such as "k above 0.95"; `None` if the utility does not vary.
    pub worst_region: Option<String>,
}
