//! Found designs, judged side by side by the ordinary scorer.

use super::{Scored, meter::Meter};
use crate::{
    analysis::{Estimate, Paired, Score, Scoring},
    scenario::{Design, Fault, Objective, Scale, Scenario},
};

pub struct Scores {
    scoring: Scoring,
    designs: Vec<Design>,
    scale: Scale,
}

impl Scores {
    /// Designs are compared per run, whatever the scenario's scale, since some may have weights.
    pub async fn new(
        scenario: &Scenario,
        designs: Vec<Design>,
        meter: &Meter,
    ) -> Result<Self, Vec<Fault>> {
        let numbered = designs
            .iter()
            .enumerate()
            .map(|(i, design)| Design { name: i.to_string(), ..design.clone() });
        let judged =
            Scenario { designs: numbered.collect(), scale: Scale::PerRun, ..scenario.clone() };
        let (mut scoring, mut charged) = (Scoring::new(&judged, 0)?, 0);
        while !scoring.settled {
            if scoring.advance() {
                scoring.plan();
            }
            let work = scoring.integrator.integrand.evaluator.work;
            meter.spend(work - std::mem::replace(&mut charged, work)).await;
            meter.reach(1.0 - 1.0 / (1.0 + work as f64 / 2e8));
        }
        Ok(Self { scoring, designs, scale: scenario.scale })
    }

    fn paired(&self, design: usize, objective: Objective) -> &Paired {
        match objective {
            Objective::ExpectedUtility => &self.scoring.expected_utility[design],
            Objective::AtExpectedInformation => &self.scoring.at_expected_information[design],
            Objective::Local => &self.scoring.local[design],
        }
    }

    pub fn scored(&self, design: usize) -> Scored {
        let problem = &self.scoring.problem;
        let score =
            |objective| match problem.designs[design].runs.filter(|_| self.scale == Scale::Total) {
                Some(runs) => self.paired(design, objective).rescaled(problem, runs as f64).score,
                None => self.paired(design, objective).score.clone(),
            };
        Scored {
            design: self.designs[design].clone(),
            expected_utility: score(Objective::ExpectedUtility),
            at_expected_information: score(Objective::AtExpectedInformation),
            local: score(Objective::Local),
        }
    }

    /// The efficiency of one design against another, and the least that its error allows.
    pub fn efficiency(
        &self,
        design: usize,
        against: usize,
        objective: Objective,
    ) -> Option<[f64; 2]> {
        let (own, other) = (self.paired(design, objective), self.paired(against, objective));
        let best = other.score.value()?;
        if let Score::Singular { .. } = own.score {
            return Some([0.0; 2]);
        }
        let Estimate { value, error } = self.scoring.difference(own, other)?;
        let efficiencies = [value, value - error]
            .map(|lead| self.scoring.problem.criterion.efficiency(best + lead, best).max(0.0));
        efficiencies.iter().all(|efficiency| efficiency.is_finite()).then_some(efficiencies)
    }
}
