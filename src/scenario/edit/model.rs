//! Switching the kind of model and its family, and adding and removing factors.

use std::sync::Arc;

use super::{Slot, blank, remove};
use crate::scenario::{
    Criterion, Entry, Factor, Family, Formula, Link, Model, Regression, Scale, Scenario, Target,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelKind {
    Regression,
    Information,
    Utility,
    Loss,
}

/// The two usual ways to give the scatter of a normal response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    Sd,
    Cv,
}

const AS_CV: &str = "/100*mean";

impl ModelKind {
    pub fn of(model: &Model) -> Self {
        match model {
            Model::Regression(_) => Self::Regression,
            Model::Information {} => Self::Information,
            Model::Utility { loss: false } => Self::Utility,
            Model::Utility { loss: true } => Self::Loss,
        }
    }
}

impl Regression {
    /// Also picks the family's usual link, and drops the settings of other families.
    pub fn set_family(&mut self, family: Family) {
        self.family = family;
        self.link = match family {
            Family::Normal => None,
            Family::Binomial => Some(Link::Logit),
            Family::Poisson | Family::Gamma => Some(Link::Log),
        };
        self.sd.take_if(|_| family != Family::Normal);
        // A made-up shape would pass into sample sizes unnoticed.
        self.shape = (family == Family::Gamma).then(|| self.shape.take().unwrap_or(blank()));
    }
}

impl Scenario {
    pub fn regression(&self) -> Option<&Regression> {
        if let Model::Regression(regression) = &self.model { Some(regression) } else { None }
    }

    pub fn regression_mut(&mut self) -> Option<&mut Regression> {
        if let Model::Regression(regression) = &mut self.model { Some(regression) } else { None }
    }

    /// What the rows of an information matrix of this order are about.
    pub fn estimands(&self, order: usize) -> Vec<String> {
        let targets = self
            .criterion
            .targets
            .iter()
            .map(|it| it.label.clone().unwrap_or(it.formula.0.clone()));
        let estimated = self.parameters.iter().filter(|it| !it.known).map(|it| it.name.clone());
        let named = [targets.collect::<Vec<_>>(), estimated.collect()]
            .into_iter()
            .find(|it| it.len() == order);
        named.unwrap_or_else(|| (1..=order).map(|row| format!("parameter {row}")).collect())
    }

    pub fn is_loss(&self) -> bool {
        ModelKind::of(&self.model) == ModelKind::Loss
    }

    pub fn factors(&self) -> &[Factor] {
        self.regression().map_or(&[], |regression| &regression.factors)
    }

    /// Keeps the priors and the designs' names, and starts the rest afresh so that it works.
    pub fn set_model_kind(&mut self, kind: ModelKind) {
        let was_direct = matches!(self.model, Model::Utility { .. });
        self.model = match kind {
            ModelKind::Information => Model::Information {},
            ModelKind::Utility | ModelKind::Loss => {
                Model::Utility { loss: kind == ModelKind::Loss }
            }
            ModelKind::Regression => Model::Regression(self.starting_regression()),
        };
        if matches!(self.model, Model::Utility { .. }) {
            if was_direct {
                return;
            }
            self.criterion = Criterion::default();
        }
        self.scale = Scale::default();
        for (variant, old) in std::mem::take(&mut self.designs).into_iter().enumerate() {
            self.designs.push(self.starting_design(old.name, variant));
        }
    }

    /// A polynomial with a coefficient for each parameter, which any prior suits.
    fn starting_regression(&self) -> Regression {
        let x = self.free_name("x");
        let terms = self.parameters.iter().enumerate().map(|(i, parameter)| match i {
            0 => format!("{}*{x}", parameter.name),
            _ => format!("{}*{x}^{}", parameter.name, i + 1),
        });
        Regression {
            formula: Formula(terms.collect::<Vec<_>>().join(" + ")),
            family: Family::Normal,
            link: None,
            factors: vec![unit_factor(&x)],
            sd: None,
            shape: None,
        }
    }

    /// Every design gains a column of starting values, scattered so as to follow no other column.
    pub fn add_factor(&mut self, name: &str) {
        let Some(regression) = self.regression_mut() else { return };
        regression.factors.push(unit_factor(name));
        let stride = (regression.factors.len() as f64 + 1.0).ln();
        for (k, row) in self.point_rows().enumerate() {
            row.push((((k as f64 * stride).fract() * 100.0).round() / 100.0).into());
        }
    }

    /// What was measured in the factor's old unit, such as an ED50, follows it.
    pub(super) fn set_factor_unit(&mut self, index: usize, unit: &str) {
        let old = Slot::FactorUnit(index).read(self);
        Slot::FactorUnit(index).store(self, unit);
        let is_shared = self.factors().iter().any(|other| other.unit.as_ref() == Some(&old));
        let slots = (0..self.parameters.len()).map(Slot::ParameterUnit);
        for slot in slots.chain((0..self.criterion.targets.len()).map(Slot::TargetUnit)) {
            if !old.is_empty() && !is_shared && slot.read(self) == old {
                slot.store(self, unit);
            }
        }
    }

    /// The residual SD of a normal response, if it is a number, or its CV as a percentage.
    pub(super) fn noise(&self, noise: Noise) -> String {
        let sd = Slot::Sd.read(self);
        match (noise, sd.strip_suffix(AS_CV)) {
            (Noise::Cv, Some(percent)) => percent.into(),
            (Noise::Sd, None) => sd,
            _ => String::new(),
        }
    }

    pub(super) fn set_noise(&mut self, noise: Noise, text: &str) {
        // A decimal comma must not reach the formula.
        let number = Entry::typed(text.trim().trim_end_matches('%')).to_string();
        let suffix = if noise == Noise::Cv && !number.is_empty() { AS_CV } else { "" };
        Slot::Sd.store(self, &(number + suffix));
    }

    pub fn remove_factor(&mut self, index: usize) {
        let Some(regression) = self.regression_mut() else { return };
        remove(&mut regression.factors, index);
        self.point_rows().for_each(|row| remove(row, index));
    }

    /// Every row that has a column for each factor.
    fn point_rows(&mut self) -> impl Iterator<Item = &mut Vec<Entry>> {
        let designs = self.designs.iter_mut().flat_map(|design| &mut design.points);
        let locked = self.search.iter_mut().flat_map(|search| &mut search.locked);
        designs.map(Arc::make_mut).chain(locked.map(|locked| &mut locked.points)).flatten()
    }

    /// Starts as the first estimated parameter that is not a target yet.
    pub fn add_target(&mut self) {
        let targets = &mut self.criterion.targets;
        let mut names = self.parameters.iter().filter(|it| !it.known).map(|it| it.name.clone());
        let name = names.find(|name| targets.iter().all(|target| target.formula.0 != *name));
        targets.push(Target {
            formula: Formula(name.unwrap_or_default()),
            label: None,
            unit: None,
        });
    }
}

fn unit_factor(name: &str) -> Factor {
    Factor {
        name: name.into(),
        min: 0.0.into(),
        max: 1.0.into(),
        levels: None,
        log_scale: false,
        label: None,
        unit: None,
    }
}
