//! Are the errors small enough, and did the ranking hold still as the nodes grew?

use crate::{
    analysis::{
        Check, Comparison, Estimate, Remark, Rule, Score, Stage, Verdict, ranking::descending,
        scoring::Scoring,
    },
    report,
    scenario::{Integration, Method, Scenario},
};

/// The work below which a job is worth repeating for its picture.
const CHEAP: u64 = 5_000_000;

/// The scores round by round, thinned so that the nodes grow from each entry to the next.
#[derive(Default)]
pub struct History(Vec<Round>);

struct Round {
    nodes: usize,
    scores: Vec<Option<Estimate>>,
    /// Of the round's leader over each design.
    leads: Vec<Option<Estimate>>,
    leader: Option<usize>,
}

impl History {
    pub fn record(&mut self, scoring: &Scoring) {
        let (scores, nodes) = (&scoring.expected_utility, scoring.attempt().count());
        // A rule that takes over starts its count afresh.
        self.0.retain(|round| round.nodes < nodes);
        if let [.., earlier, last] = &self.0[..]
            && 2 * last.nodes < 3 * earlier.nodes
        {
            self.0.pop();
        }
        let leader = descending(scores).first().copied();
        self.0.push(Round {
            nodes,
            scores: scores.iter().map(|paired| paired.score.estimate()).collect(),
            leads: scores.iter().map(|paired| scoring.difference(leader?, paired)).collect(),
            leader: leader.map(|paired| paired.design),
        });
    }

    /// Where the first rule was fine enough, cruder ones show how the scores got there.
    pub fn add_crude_rules(&mut self, scenario: &Scenario, scoring: &Scoring) {
        let space = &scoring.integrator.integrand.space;
        if scoring.attempt().rule != Rule::Quadrature || self.0.len() > 2 || scoring.work() > CHEAP
        {
            return;
        }
        let first = self.0[0].nodes;
        let counts =
            [3usize, 5, 9].map(|order| order.pow(space.dimension() as u32) * space.combinations());
        let mut crude = Self::default();
        for nodes in counts.into_iter().filter(|nodes| 2 * nodes < first) {
            let integration = Integration {
                method: Method::Quadrature,
                nodes: Some((nodes as f64).into()),
                seed: None,
            };
            if let Ok(mut scoring) =
                Scoring::of_averages(&Scenario { integration, ..scenario.clone() }, 0)
            {
                while !scoring.advance() {}
                crude.record(&scoring);
            }
        }
        self.0.splice(..0, crude.0);
    }

    pub fn check(&self, scoring: &Scoring, comparison: &Comparison) -> Check<Stage> {
        let order: Vec<usize> =
            descending(&scoring.expected_utility).iter().map(|paired| paired.design).collect();
        let stage = |round: &Round| {
            let lead = || {
                // One of the two is zero unless a third design led in that round.
                let (first, second) = (round.leads[*order.first()?]?, round.leads[*order.get(1)?]?);
                Some(Estimate {
                    value: second.value - first.value,
                    error: first.error + second.error,
                })
            };
            Stage { nodes: round.nodes, expected_utility: round.scores.clone(), lead: lead() }
        };
        let details: Vec<Stage> = self.0.iter().map(stage).collect();
        let lead = details.last().and_then(|stage| stage.lead);
        Check { summary: self.summary(scoring, comparison, lead), details }
    }

    fn summary(
        &self,
        scoring: &Scoring,
        comparison: &Comparison,
        lead: Option<Estimate>,
    ) -> Remark {
        let unreliable = (comparison.designs.iter())
            .find(|design| matches!(design.expected_utility, Score::Unreliable { .. }));
        let last = self.0.last().expect("there was a round");
        let change = self.0.iter().rfind(|round| round.leader != last.leader);
        let errors = scoring
            .expected_utility
            .iter()
            .filter_map(|paired| Some((paired.score.estimate()?.error, paired.scale)));
        let (error, scale) =
            errors.max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))).unwrap_or((0.0, 0.0));
        let (work, largest) = (report::work(&comparison.integration), report::rough(error));
        match (unreliable, comparison.ranking.verdict, lead) {
            (Some(design), ..) => Remark::warning(format!(
                "The average for {} has not settled, so the ranking is incomplete.",
                design.name
            )),
            (_, Verdict::TooClose, Some(lead)) => Remark::warning(format!(
                "The lead of {} is within its error of {}, so the ranking is not settled.",
                report::rough(lead.value),
                report::rough(lead.error)
            )),
            (_, Verdict::None, _) => Remark::pass(
                "No design has a finite expected utility, so there is no error to bound.",
            ),
            _ if comparison.integration.rule == Rule::ExactSum => Remark::pass(
                "The averages are exact sums, so only rounding is left and the ranking is stable.",
            ),
            (_, Verdict::Clear, _)
                if let Some(round) = change.filter(|round| 4 * round.nodes >= last.nodes) =>
            {
                Remark::warning(format!(
                    "Another design led as late as {} nodes of {}, so the ranking has only just settled.",
                    report::count(round.nodes),
                    report::count(last.nodes)
                ))
            }
            (_, _, None) if error > 0.05 * scale => {
                Remark::warning(format!("The score is rough, with an error of {largest} ({work})."))
            }
            (_, Verdict::Clear, Some(lead)) => Remark::pass(format!(
                "The ranking is stable: the lead is {} with an error of {} ({work}).",
                report::rough(lead.value),
                report::rough(lead.error)
            )),
            _ => Remark::pass(format!("The scores have settled to within {largest} ({work}).")),
        }
    }
}
