//! The scores set side by side: verdict, reversals, gaps and efficiencies.

use super::{
    Comparison, DesignScores, Difference, Estimate, Sizes, paired::Paired, ranking::descending,
    scoring::Scoring,
};
use crate::scenario::Scale;

impl Scoring {
    pub fn comparison(&self, scale: Scale) -> Comparison {
        let (utility, averaged) = (&self.expected_utility, &self.at_expected_information);
        let name = |design: usize| self.problem.designs[design].name.clone();
        let pairs = || {
            (0..utility.len())
                .flat_map(|a| (0..utility.len()).map(move |b| (a, b)))
                .filter(|(a, b)| a != b)
        };
        let is_reversed = |&(x, y): &(usize, usize)| {
            !averaged.is_empty()
                && self.beats(&utility[x], &utility[y])
                && self.beats(&averaged[y], &averaged[x])
        };
        let difference = |(a, b): (usize, usize)| {
            let Estimate { value, error } = self.difference(&utility[a], &utility[b])?;
            Some(Difference { between: [name(a), name(b)], value, error })
        };
        let left_out: Vec<String> =
            (0..utility.len()).filter(|design| self.is_cut(*design)).map(name).collect();
        let note = format!(
            "For {}, the model or its average breaks down beyond the 1e-9 quantile of the prior. That remote tail is left out.",
            crate::report::list(&left_out)
        );
        Comparison {
            designs: (0..utility.len()).map(|design| self.design_scores(design)).collect(),
            ranking: self.rank(utility),
            reversals: pairs().filter(is_reversed).map(|(x, y)| [name(x), name(y)]).collect(),
            at_expected_information: self.rank(averaged),
            local: self.rank(&self.local),
            sizes: self.sizes(scale),
            differences: pairs().filter(|(a, b)| a < b).filter_map(difference).collect(),
            integration: self.integration(),
            notes: Vec::from_iter((!left_out.is_empty()).then_some(note)),
        }
    }

    fn design_scores(&self, design: usize) -> DesignScores {
        let (utility, averaged) =
            (&self.expected_utility[design], self.at_expected_information.get(design));
        let best =
            descending(&self.expected_utility).first().and_then(|leader| leader.score.value());
        let efficiency = match (&utility.score, best) {
            _ if self.problem.is_direct() => None,
            (super::Score::Singular { .. }, Some(_)) => Some(0.0),
            (score, best) => score
                .value()
                .zip(best)
                .map(|(value, best)| self.problem.criterion.efficiency(value, best)),
        };
        DesignScores {
            name: self.problem.designs[design].name.clone(),
            expected_utility: utility.score.clone(),
            at_expected_information: averaged.map(|paired| paired.score.clone()),
            local: self
                .local
                .iter()
                .find(|paired| paired.design == design)
                .map(|paired| paired.score.clone()),
            gap: averaged.and_then(|averaged| self.difference(averaged, utility)),
            efficiency: efficiency.filter(|efficiency| efficiency.is_finite()),
            runs: self.problem.designs[design].runs,
        }
    }

    fn sizes(&self, scale: Scale) -> Option<Sizes> {
        let runs: Vec<u64> =
            self.problem.designs.iter().map(|design| design.runs).collect::<Option<_>>()?;
        if runs.iter().all(|count| *count == runs[0]) {
            return None;
        }
        let rescaled = |(paired, runs): (&Paired, &u64)| {
            paired.rescaled(
                &self.problem,
                if scale == Scale::Total { 1.0 / *runs as f64 } else { *runs as f64 },
            )
        };
        let other: Vec<Paired> = self.expected_utility.iter().zip(&runs).map(rescaled).collect();
        let (own, other) = (self.rank(&self.expected_utility), self.rank(&other));
        Some(match scale {
            Scale::PerRun => Sizes { per_run: own, as_planned: other },
            Scale::Total => Sizes { per_run: other, as_planned: own },
        })
    }
}
