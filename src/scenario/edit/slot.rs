//! The single fields of a scenario, read and written as text.

use super::{Noise, Restriction, Terms};
use crate::scenario::{Entry, Formula, Model, Place, Prior, Scenario};

/// A field. The first index counts parameters, factors, designs, targets or correlations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Title,
    Notes,
    ParameterName(usize),
    ParameterLabel(usize),
    ParameterUnit(usize),
    Nominal(usize),
    /// A setting of a prior, by its key.
    Setting(usize, &'static str),
    /// The first or second number of a prior that is stated in other terms.
    Stated(usize, Terms, usize),
    PointValue(usize, usize),
    Probability(usize, usize),
    Rho(usize),
    Formula,
    Sd,
    /// The SD again, for those who have only a number.
    Noise(Noise),
    Shape,
    FactorName(usize),
    FactorMin(usize),
    FactorMax(usize),
    FactorLabel(usize),
    FactorUnit(usize),
    DesignName(usize),
    Utility(usize),
    /// The only entry of a 1 × 1 information matrix.
    Information(usize),
    Target(usize),
    TargetLabel(usize),
    TargetUnit(usize),
    Nodes,
    Seed,
    Search(Restriction),
}

trait Text {
    fn get(&self) -> String;
    fn typed(text: &str) -> Self
    where
        Self: Sized;
    fn set(&mut self, text: &str);
}

macro_rules! text {
    ($type:ty $(where $inner:ident)?, |$this:ident| $get:expr, |$text:ident| $typed:expr) => {
        impl$(<$inner: Text>)? Text for $type {
            fn get(&self) -> String {
                let $this = self;
                $get
            }
            fn typed($text: &str) -> Self {
                $typed
            }
            fn set(&mut self, text: &str) {
                *self = <Self as Text>::typed(text);
            }
        }
    };
}

text!(String, |this| this.clone(), |text| text.into());
text!(Entry, |this| this.to_string(), |text| Entry::typed(text));
text!(Formula, |this| this.0.clone(), |text| Formula(text.into()));
text!(Option<T> where T, |this| this.as_ref().map(T::get).unwrap_or_default(), |text| {
    (!text.trim().is_empty()).then(|| T::typed(text))
});

/// Defines the way to a slot's field once, for shared and for mutable access.
macro_rules! finder {
    ($name:ident, $get:ident $(, $mut:tt)?) => {
        fn $name(self, s: &$($mut)? Scenario) -> Option<&$($mut)? dyn Text> {
            let regression = match &$($mut)? s.model {
                Model::Regression(regression) => Some(regression),
                _ => None,
            };
            Some(match self {
                Self::Title => &$($mut)? s.title,
                Self::Notes => &$($mut)? s.notes,
                Self::ParameterName(i) => &$($mut)? s.parameters.$get(i)?.name,
                Self::ParameterLabel(i) => &$($mut)? s.parameters.$get(i)?.label,
                Self::ParameterUnit(i) => &$($mut)? s.parameters.$get(i)?.unit,
                Self::Nominal(i) => &$($mut)? s.parameters.$get(i)?.nominal,
                Self::Setting(i, key) => {
                    use Prior::*;
                    match (&$($mut)? s.parameters.$get(i)?.prior, key) {
                        (Fixed { value: x }, "value")
                        | (Uniform { min: x, .. } | LogUniform { min: x, .. }, "min")
                        | (Uniform { max: x, .. } | LogUniform { max: x, .. }, "max")
                        | (Normal { mean: x, .. }, "mean")
                        | (Normal { sd: x, .. }, "sd")
                        | (LogNormal { log_mean: x, .. }, "log_mean")
                        | (LogNormal { log_sd: x, .. }, "log_sd")
                        | (Gamma { shape: x, .. }, "shape")
                        | (Gamma { rate: x, .. }, "rate")
                        | (Beta { alpha: x, .. }, "alpha")
                        | (Beta { beta: x, .. }, "beta")
                        | (Triangular { min: x, .. }, "min")
                        | (Triangular { mode: x, .. }, "mode")
                        | (Triangular { max: x, .. }, "max") => x,
                        (Normal { min, .. } | LogNormal { min, .. } | Beta { min, .. }, "min") => min,
                        (Normal { max, .. } | LogNormal { max, .. } | Beta { max, .. }, "max") => max,
                        _ => return None,
                    }
                }
                Self::PointValue(i, k) | Self::Probability(i, k) => {
                    match (&$($mut)? s.parameters.$get(i)?.prior, self) {
                        (Prior::Discrete { values, .. }, Self::PointValue(..)) => values.$get(k)?,
                        (Prior::Discrete { weights, .. }, _) => weights.$get(k)?,
                        _ => return None,
                    }
                }
                Self::Rho(i) => &$($mut)? s.correlations.$get(i)?.rho,
                Self::Formula => &$($mut)? regression?.formula,
                Self::Sd => &$($mut)? regression?.sd,
                Self::Shape => &$($mut)? regression?.shape,
                Self::FactorName(i) => &$($mut)? regression?.factors.$get(i)?.name,
                Self::FactorMin(i) => &$($mut)? regression?.factors.$get(i)?.min,
                Self::FactorMax(i) => &$($mut)? regression?.factors.$get(i)?.max,
                Self::FactorLabel(i) => &$($mut)? regression?.factors.$get(i)?.label,
                Self::FactorUnit(i) => &$($mut)? regression?.factors.$get(i)?.unit,
                Self::DesignName(i) => &$($mut)? s.designs.$get(i)?.name,
                Self::Utility(i) => (&$($mut)? s.designs.$get(i)?.utility).into_iter().next()?,
                Self::Information(i) => {
                    let matrix = (&$($mut)? s.designs.$get(i)?.information).into_iter().next()?;
                    matrix.$get(0)?.$get(0)?
                }
                Self::Target(i) => &$($mut)? s.criterion.targets.$get(i)?.formula,
                Self::TargetLabel(i) => &$($mut)? s.criterion.targets.$get(i)?.label,
                Self::TargetUnit(i) => &$($mut)? s.criterion.targets.$get(i)?.unit,
                Self::Nodes => &$($mut)? s.integration.nodes,
                Self::Seed => &$($mut)? s.integration.seed,
                Self::Search(_) | Self::Stated(..) | Self::Noise(_) => return None,
            })
        }
    };
}

impl Slot {
    finder!(find, get);
    finder!(find_mut, get_mut, mut);

    /// The field's text; empty if it is absent.
    pub fn read(self, scenario: &Scenario) -> String {
        let share = match self {
            Self::Probability(i, k) => scenario.probability(i, k),
            Self::Search(restriction) => return restriction.read(scenario),
            Self::Noise(noise) => return scenario.noise(noise),
            Self::Stated(i, terms, k) => return scenario.statement(i, terms)[k].clone(),
            _ => None,
        };
        match share {
            Some(share) => Entry::from(super::rounded(share, 4)).to_string(),
            None => self.find(scenario).map(Text::get).unwrap_or_default(),
        }
    }

    pub fn number(self, scenario: &Scenario) -> Option<f64> {
        Entry::typed(&self.read(scenario)).number().ok()
    }

    /// Stores what was typed, with whatever must follow from it.
    pub fn write(self, scenario: &mut Scenario, text: &str) {
        match self {
            Self::ParameterName(_) | Self::FactorName(_) => {
                scenario.follow_rename(&self.read(scenario), text.trim());
                self.store(scenario, text.trim());
            }
            Self::Probability(i, k) => scenario.set_probability(i, k, text),
            Self::Search(restriction) => restriction.write(scenario, text),
            Self::Stated(i, terms, k) => {
                let mut texts = scenario.statement(i, terms);
                texts[k] = text.into();
                scenario.state(i, terms, &texts);
            }
            Self::Setting(i, _) => {
                self.store(scenario, text);
                // New limits may make room for a statement that did not fit.
                if let Some((terms, texts)) = scenario.misstatement(i) {
                    scenario.state(i, terms, &texts);
                }
            }
            Self::Noise(noise) => scenario.set_noise(noise, text),
            Self::FactorUnit(j) => scenario.set_factor_unit(j, text),
            _ => self.store(scenario, text),
        }
    }

    pub(super) fn store(self, scenario: &mut Scenario, text: &str) {
        if let Some(field) = self.find_mut(scenario) {
            field.set(text);
        }
    }

    /// Where the checker reports this field's faults.
    pub fn place(self) -> Place {
        Place(match self {
            Self::Title => "title".into(),
            Self::Notes => "notes".into(),
            Self::ParameterName(i) => format!("parameters[{i}].name"),
            Self::ParameterLabel(i) => format!("parameters[{i}].label"),
            Self::ParameterUnit(i) => format!("parameters[{i}].unit"),
            Self::Nominal(i) => format!("parameters[{i}].nominal"),
            Self::Setting(i, key) => format!("parameters[{i}].prior.{key}"),
            Self::Stated(i, terms, k) => format!("parameters[{i}].prior.{}", terms.names()[k]),
            Self::PointValue(i, k) => format!("parameters[{i}].prior.values[{k}]"),
            Self::Probability(i, k) => format!("parameters[{i}].prior.weights[{k}]"),
            Self::Rho(i) => format!("correlations[{i}].rho"),
            Self::Formula => "model.formula".into(),
            Self::Sd | Self::Noise(_) => "model.sd".into(),
            Self::Shape => "model.shape".into(),
            Self::FactorName(i) => format!("model.factors[{i}].name"),
            Self::FactorMin(i) => format!("model.factors[{i}].min"),
            Self::FactorMax(i) => format!("model.factors[{i}].max"),
            Self::FactorLabel(i) => format!("model.factors[{i}].label"),
            Self::FactorUnit(i) => format!("model.factors[{i}].unit"),
            Self::DesignName(i) => format!("designs[{i}].name"),
            Self::Utility(i) => format!("designs[{i}].utility"),
            Self::Information(i) => format!("designs[{i}].information[0][0]"),
            Self::Target(i) => format!("criterion.targets[{i}].formula"),
            Self::TargetLabel(i) => format!("criterion.targets[{i}].label"),
            Self::TargetUnit(i) => format!("criterion.targets[{i}].unit"),
            Self::Nodes => "integration.nodes".into(),
            Self::Seed => "integration.seed".into(),
            Self::Search(restriction) => restriction.path(),
        })
    }
}
