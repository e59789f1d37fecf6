//! Taking in what was read from a user's table.

use super::PriorKind;
use crate::scenario::{Design, Entry, JointPrior, Locked, Prior, Scale, Scenario};

/// How imported designs join the scenario.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intake {
    /// They take the place of its designs.
    pub replaces: bool,
    /// The factors' ranges, and the runs to search for, become those of the table.
    pub sets_ranges: bool,
    /// The search must keep the control group of the last design.
    pub keeps_control: bool,
    /// The runs that each run in the table stands for.
    pub repeats: Option<f64>,
}

impl Scenario {
    pub fn take_designs(&mut self, designs: &[Design], intake: &Intake) {
        if intake.replaces {
            self.designs.clear();
        }
        for design in designs {
            let mut design = design.clone();
            if let Some(repeats) = intake.repeats.filter(|_| design.weights.is_none()) {
                let runs = design.counts().into_iter().flatten();
                design.runs = Some(runs.map(|runs| (runs * repeats).into()).collect());
            }
            if design.weights.is_some() {
                self.scale = Scale::PerRun;
            }
            self.adopt(&design);
        }

        if let Some(runs) = self.control_runs().filter(|_| intake.keeps_control) {
            let control = Locked { points: vec![vec![0.0.into()]], runs: vec![runs.into()] };
            self.edit_search(|search| search.locked = Some(control));
        }
        if !intake.sets_ranges {
            return;
        }
        for (j, range) in spans(&self.designs, self.factors().len()).into_iter().enumerate() {
            if let (Some([low, high]), Some(model)) = (range, self.regression_mut()) {
                let factor = &mut model.factors[j];
                (factor.min, factor.max) = (low.into(), high.into());
                factor.log_scale &= low >= 0.0;
                factor.levels.take_if(|levels| {
                    levels.iter().any(|it| it.number().is_ok_and(|it| !(low..=high).contains(&it)))
                });
            }
        }
        if let Some(runs) = self.designs.last().and_then(Design::total_runs) {
            self.edit_search(|search| search.runs = Some(runs.into()));
        }
    }
    /// The last design's runs at dose 0, if there is one dose factor and no runs are locked yet.
    pub fn control_runs(&self) -> Option<f64> {
        let is_dose = matches!(self.factors(), [factor] if factor.log_scale);
        let design = self.designs.last().filter(|_| is_dose && self.locked().is_none())?;
        let rows = design.points.as_ref()?.iter().zip(design.counts()?);
        Some(rows.filter(|(point, _)| **point == [0.0.into()]).map(|(_, runs)| runs).sum())
            .filter(|runs| *runs > 0.0)
    }

    /// Without its designs, but with ranges wide enough for them.
    pub fn covering_designs(&self) -> Self {
        let mut scenario = self.without_designs();
        let factors = scenario.regression_mut().into_iter().flat_map(|model| &mut model.factors);
        for (factor, span) in factors.zip(spans(&self.designs, self.factors().len())) {
            if let (Some([low, high]), Ok(min), Ok(max)) =
                (span, factor.min.number(), factor.max.number())
            {
                (factor.min, factor.max) = (min.min(low).into(), max.max(high).into());
                factor.log_scale &= low >= 0.0;
            }
        }
        Self {
            criterion: Default::default(),
            search: None,
            integration: Default::default(),
            ..scenario
        }
    }

    /// Parameters that the old table had and this one lacks keep its range, as a uniform prior.
    pub fn take_draws(&mut self, draws: JointPrior) {
        for i in 0..self.parameters.len() {
            let parameter = &self.parameters[i];
            if parameter.prior == (Prior::Joint {}) && !draws.parameters.contains(&parameter.name) {
                self.set_prior_kind(i, PriorKind::Uniform);
            }
        }
        for parameter in self.parameters.iter_mut().filter(|it| draws.parameters.contains(&it.name))
        {
            parameter.prior = Prior::Joint {};
        }
        self.joint_prior = Some(draws);
        self.drop_stale_references();
    }
}

/// The least and greatest setting of each factor, where they differ.
fn spans(designs: &[Design], factors: usize) -> Vec<Option<[f64; 2]>> {
    let span = |j: usize| {
        let rows = designs.iter().flat_map(|design| design.points.iter().flat_map(|it| it.iter()));
        let settings = rows.filter_map(|row| row.get(j)?.number().ok());
        let span = settings.map(|x| [x, x]).reduce(|[low, high], [x, _]| [low.min(x), high.max(x)]);
        span.filter(|[low, high]| low < high)
    };
    (0..factors).map(span).collect()
}

impl Design {
    /// The runs at each point, unless it has weights or a count is not a number.
    pub fn counts(&self) -> Option<Vec<f64>> {
        let ones = || vec![Entry::from(1.0); self.points.as_ref().map_or(0, |points| points.len())];
        super::numbers(&self.runs.clone().unwrap_or_else(ones)).filter(|_| self.weights.is_none())
    }

    pub fn total_runs(&self) -> Option<f64> {
        Some(self.counts()?.iter().sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Problem;

    fn logistic() -> Scenario {
        Scenario::from_json(include_str!("../../../public/gallery/logistic.json")).unwrap()
    }

    #[test]
    fn a_plan_sets_the_range_the_runs_and_the_control_of_the_search() {
        let plan =
            serde_json::from_str(r#"{"name": "Mine", "points": [[0], [5], [2000]]}"#).unwrap();
        let intake =
            Intake { replaces: true, sets_ranges: true, keeps_control: true, repeats: Some(6.0) };
        let mut scenario = logistic();
        scenario.take_designs(&[plan], &intake);
        assert_eq!((scenario.designs.len(), &scenario.factors()[0].max), (1, &2000.0.into()));
        assert_eq!(scenario.locked().unwrap().runs, [6.0.into()]);
        assert_eq!(scenario.search.unwrap().runs, Some(18.0.into()));
    }

    #[test]
    fn new_draws_leave_every_parameter_with_a_prior() {
        let mut scenario = logistic();
        scenario.add_correlation();
        for (names, rows) in
            [(r#"["ED50", "slope"]"#, "[[5, 1], [9, 2]]"), (r#"["slope"]"#, "[[1], [2], [3]]")]
        {
            scenario.take_draws(
                serde_json::from_str(&format!(r#"{{"parameters": {names}, "rows": {rows}}}"#))
                    .unwrap(),
            );
            assert!(Problem::new(&scenario).is_ok());
        }
        assert_eq!(
            scenario.parameters[0].prior,
            Prior::Uniform { min: 5.0.into(), max: 9.0.into() }
        );
    }
}
