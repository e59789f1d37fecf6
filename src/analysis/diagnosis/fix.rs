//! Changes to a scenario that remove a trouble.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    number::normal,
    prior::{Continuous, Distribution},
    report,
    scenario::{Entry, Link, Prior, Scenario},
};

/// It is offered only after the engine has scored the changed scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// The words for a button.
    pub label: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// A new least (`side` 0) or greatest (1) value for a parameter's prior.
    Truncate {
        parameter: usize,
        side: usize,
        at: Entry,
    },
    /// No weight for these values of a discrete prior.
    Exclude {
        parameter: usize,
        values: Vec<Entry>,
    },
    Know {
        parameter: usize,
    },
    /// A point is taken out of every design.
    Remove {
        point: Vec<f64>,
    },
    UseIdentityLink,
}

impl Fix {
    pub(super) fn new(scenario: &Scenario, changes: Vec<Change>) -> Self {
        let name = |parameter: &usize| &scenario.parameters[*parameter].name;
        let shown = |entry: &Entry| entry.to_string().replace('-', "−");
        let (mut cuts, mut clauses) = (Vec::<(usize, Vec<String>)>::new(), Vec::new());
        for change in &changes {
            clauses.push(match change {
                Change::Truncate { parameter, side, at } => {
                    match cuts.iter_mut().find(|(known, _)| known == parameter) {
                        Some((_, ends)) => ends.insert(*side, shown(at)),
                        None => cuts.push((*parameter, vec![shown(at)])),
                    }
                    continue;
                }
                Change::Exclude { parameter, values } => {
                    let values: Vec<String> = values.iter().map(shown).collect();
                    format!("give {} = {} no weight", name(parameter), values.join(" or "))
                }
                Change::Know { parameter } => format!("mark {} as known", name(parameter)),
                Change::Remove { point } => {
                    format!("remove the point {}", settings(scenario, point))
                }
                Change::UseIdentityLink => "use the identity link".into(),
            });
        }
        let cut = |(parameter, ends): &(usize, Vec<String>)| match &ends[..] {
            [low, high] => format!("of {} to between {low} and {high}", name(parameter)),
            _ => format!("of {} at {}", name(parameter), ends[0]),
        };
        let priors = if cuts.len() == 1 { "prior" } else { "priors" };
        let cuts: Vec<String> = cuts.iter().map(cut).collect();
        clauses.extend(
            (!cuts.is_empty()).then(|| format!("truncate the {priors} {}", report::list(&cuts))),
        );
        Self { label: report::capitalised(&clauses.join(", and ")), changes }
    }

    pub fn apply(&self, scenario: &mut Scenario) {
        self.changes.iter().for_each(|change| change.apply(scenario));
    }
}

/// Such as "dose = 0, time = 24".
pub(super) fn settings(scenario: &Scenario, point: &[f64]) -> String {
    let settings = scenario.factors().iter().zip(point);
    let settings = settings.map(|(factor, x)| format!("{} = {}", factor.name, report::setting(*x)));
    settings.collect::<Vec<_>>().join(", ")
}

impl Change {
    /// A round bound that takes about `mass` off one side of a prior, if its kind can be truncated.
    pub(super) fn trim(
        scenario: &Scenario,
        parameter: usize,
        prior: &Continuous,
        side: usize,
        mass: f64,
    ) -> Option<Self> {
        let z = [1.0, -1.0][side] * normal::quantile(mass);
        let (at, within) = (prior.at_score(z), prior.at_score(0.9 * z));
        let room = (at - within).abs().min((at - prior.support[side]).abs());
        Self::truncate(scenario, parameter, side, at, room)
    }

    /// A bound at `at`, rounded inwards by less than `room`.
    pub(super) fn truncate(
        scenario: &Scenario,
        parameter: usize,
        side: usize,
        at: f64,
        room: f64,
    ) -> Option<Self> {
        let (step, inwards) = (10f64.powf(room.log10().floor()), [1.0, -1.0][side]);
        let at = inwards * (inwards * at / step - 1e-4).ceil() * step;
        let (at, mut prior) = (
            Entry::typed(&format!("{:.12e}", at + 0.0)),
            scenario.parameters[parameter].prior.clone(),
        );
        let is_valid =
            bound(&mut prior, side, &at) && Distribution::new(&prior, &Default::default()).is_ok();
        is_valid.then_some(Self::Truncate { parameter, side, at })
    }

    /// Whether this makes an `earlier` change needless.
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        let place = |change: &Self| match *change {
            Self::Truncate { parameter, side, .. } => Some((parameter, side)),
            _ => None,
        };
        self == earlier || place(self).is_some() && place(self) == place(earlier)
    }

    pub(super) fn apply(&self, scenario: &mut Scenario) {
        match self {
            Self::Truncate { parameter, side, at } => {
                bound(&mut scenario.parameters[*parameter].prior, *side, at);
            }
            Self::Exclude { parameter, values: excluded } => {
                if let Prior::Discrete { values, weights } =
                    &mut scenario.parameters[*parameter].prior
                {
                    let points = values.iter().zip(weights).filter(|(it, _)| excluded.contains(it));
                    points.for_each(|(_, weight)| *weight = 0.0.into());
                }
            }
            Self::Know { parameter } => scenario.parameters[*parameter].known = true,
            Self::Remove { point } => {
                let is_kept = |row: &Vec<Entry>| {
                    !row.iter().map(|it| it.number().ok()).eq(point.iter().copied().map(Some))
                };
                for design in &mut scenario.designs {
                    let Some(rows) = &mut design.points else { continue };
                    for amounts in design.runs.iter_mut().chain(&mut design.weights) {
                        let mut rows = rows.iter();
                        amounts.retain(|_| rows.next().is_some_and(is_kept));
                    }
                    Arc::make_mut(rows).retain(is_kept);
                }
            }
            Self::UseIdentityLink => {
                scenario
                    .regression_mut()
                    .into_iter()
                    .for_each(|model| model.link = Some(Link::Identity));
            }
        }
    }
}

/// Sets a prior's lower or upper bound. False if it is of a kind that has none.
fn bound(prior: &mut Prior, side: usize, at: &Entry) -> bool {
    match prior {
        Prior::Uniform { min, max }
        | Prior::LogUniform { min, max }
        | Prior::Triangular { min, max, .. } => *[min, max][side] = at.clone(),
        Prior::Normal { min, max, .. }
        | Prior::LogNormal { min, max, .. }
        | Prior::Beta { min, max, .. } => *[min, max][side] = Some(at.clone()),
        _ => return false,
    }
    true
}
