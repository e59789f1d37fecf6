//! Where in the prior is a design singular or the model invalid, why, and what might mend it?

use super::{Change, fix::settings};
use crate::{
    analysis::{Score, scoring::Scoring},
    criterion::{Criterion, Flaw},
    integral::{Integrand, Status, critical_axes, flagged, scrambled_sobol},
    model::{Runs, Source},
    number::{Precision, Tracked, normal},
    prior::{Axis, Continuous, TAIL},
    report,
    scenario::{Entry, Prior, Scenario},
};

pub struct Inquiry<'a> {
    scenario: &'a Scenario,
    integrand: &'a mut Integrand,
    design: usize,
    status: Status,
}

#[derive(Default)]
pub struct Findings {
    pub cause: String,
    /// A clause that says where, or nothing if it is everywhere.
    pub place: String,
    pub change: Option<Change>,
    /// It takes several extreme parameters at once, so no one prior is to blame.
    pub is_scattered: bool,
}

impl<'a> Inquiry<'a> {
    /// For a design whose expected utility is singular or undefined.
    pub fn new(scenario: &'a Scenario, scoring: &'a mut Scoring, design: usize) -> Self {
        let is_singular = matches!(scoring.expected_utility[design].score, Score::Singular { .. });
        let status = if is_singular { Status::Singular } else { Status::Undefined };
        Self { scenario, integrand: &mut scoring.integrator.integrand, design, status }
    }

    pub fn findings(mut self) -> Findings {
        let trouble = &self.integrand.records[self.design].trouble;
        let witnesses =
            if self.status == Status::Singular { &trouble.singular } else { &trouble.undefined };
        let witness = witnesses[0].clone();
        let (cause, change) = self.cause(&witness);
        let located = self.locate(&witness);
        let is_everywhere = located.place.is_empty();
        Findings { cause, change: if is_everywhere { change } else { located.change }, ..located }
    }

    /// With the change that would help if the trouble fills the prior.
    fn cause(&self, witness: &[f64]) -> (String, Option<Change>) {
        let problem = &self.integrand.evaluator.problem;
        let (source, theta) =
            (&problem.designs[self.design].source, self.integrand.space.theta(witness));
        let criterion = &problem.criterion;
        if let Err(Flaw::Undefined(violation)) =
            criterion.assess(source, &theta, 1.0, false).utility
        {
            let (Source::Runs(runs), Some(point)) = (source, violation.point) else {
                return (violation.cause.into(), None);
            };
            let point = runs.points[point].clone();
            let cause = format!("{} at {}", violation.cause, settings(self.scenario, &point));
            return (cause, Some(Change::Remove { point }));
        }
        let targets = self.scenario.estimands(criterion.order());
        let lost =
            criterion.inestimable(source, &theta).into_iter().map(|(i, _)| targets[i].clone());
        let lost = report::list(&lost.collect::<Vec<_>>());
        let (cause, change) = match source {
            Source::Runs(runs) => self.shortage(source, runs, &theta),
            _ if criterion.parameters == 1 => ("the information is zero".into(), None),
            _ => ("the information matrix is not of full rank".into(), None),
        };
        match criterion.targets.is_some() && !lost.is_empty() {
            true => (format!("it cannot estimate {lost}, because {cause}"), change),
            false => (cause, change),
        }
    }

    /// Why a design's points cannot estimate all of the parameters.
    fn shortage(&self, source: &Source, runs: &Runs, theta: &[f64]) -> (String, Option<Change>) {
        let Criterion { kind, parameters: order, .. } = self.integrand.evaluator.problem.criterion;
        let estimated: Vec<usize> = (0..self.scenario.parameters.len())
            .filter(|i| !self.scenario.parameters[*i].known)
            .collect();
        let names = |columns: &[usize]| {
            let name = |j: &usize| self.scenario.parameters[estimated[*j]].name.clone();
            report::list(&columns.iter().map(name).collect::<Vec<_>>())
        };
        let unused: Vec<usize> = (0..order).filter(|j| runs.never_informs(*j)).collect();
        let rows = runs.rows(theta, &Precision::bits(53)).unwrap_or_default();
        let per_point = runs.row_count() / runs.points.len();
        let is_blank = |rows: &[Vec<_>]| rows.iter().flatten().all(|x: &Tracked| x.size.is_zero());
        let blank: Vec<&Vec<f64>> = (runs.points.iter().zip(rows.chunks(per_point)))
            .filter(|it| is_blank(it.1))
            .map(|it| it.0)
            .collect();
        let useful = runs.points.len() - blank.len();
        let found = Criterion { kind, parameters: order, targets: None }.inestimable(source, theta);
        let absent: Vec<usize> =
            found.iter().filter(|(_, absent)| *absent).map(|(j, _)| *j).collect();
        let cause = match () {
            _ if unused.len() == 1 => format!("{} does not appear in the model", names(&unused)),
            _ if unused.len() > 1 => format!("{} do not appear in the model", names(&unused)),
            _ if useful > 0 && useful * per_point < order => {
                let which = match blank[..] {
                    [] => String::new(),
                    [point] => format!(
                        "; the point {} tells this model nothing, so it does not count",
                        settings(self.scenario, point)
                    ),
                    _ => format!("; its other {} tell this model nothing", blank.len()),
                };
                format!("it has too few distinct points, {useful} for {order} parameters{which}")
            }
            _ if !absent.is_empty() => {
                format!("the response at its points does not depend on {}", names(&absent))
            }
            _ if found.len() > 1 => {
                let all: Vec<usize> = found.iter().map(|(j, _)| *j).collect();
                format!("{} are inseparable at its points", names(&all))
            }
            _ => "the information matrix is not of full rank".into(),
        };
        (cause, unused.first().map(|j| Change::Know { parameter: estimated[*j] }))
    }

    fn flagged(&mut self, points: &[Vec<f64>]) -> Vec<bool> {
        flagged(self.integrand, self.design, self.status, points)
    }

    /// Where the trouble is, and a change of prior that would leave that part out.
    fn locate(&mut self, witness: &[f64]) -> Findings {
        let space = self.integrand.space.clone();
        let (witness, mut axes) = critical_axes(self.integrand, self.design, self.status, witness);
        if axes.is_empty() {
            // The centre itself is troubled, so blame an axis along which that can change.
            let along =
                |axis: usize| [-5.0, -1.5, -0.5, 0.5, 1.5, 5.0].map(|z| moved(&witness, axis, z));
            axes.extend(
                (0..witness.len()).find(|axis| self.flagged(&along(*axis)).contains(&false)),
            );
        }
        let (theta, parameters) = (space.theta(&witness), &self.scenario.parameters);
        let columns = axes
            .iter()
            .flat_map(|axis| space.axes[*axis].columns())
            .filter(|i| **i < parameters.len());
        let settings: Vec<String> = columns
            .map(|i| format!("{} = {}", parameters[*i].name, report::number(theta[*i])))
            .collect();
        let example = if settings.is_empty() {
            String::new()
        } else {
            format!(", such as at {}", report::list(&settings))
        };
        let (place, change) = match axes[..] {
            [axis] => match &space.axes[axis] {
                Axis::Continuous { parameter, prior, .. } => {
                    self.truncate(&witness, axis, *parameter, prior)
                }
                Axis::Atoms(atoms) => self.drop_points(&witness, axis, atoms.columns[0]),
            }
            .unwrap_or((example, None)),
            _ => (example, None),
        };
        let is_scattered = !axes.is_empty() && change.is_none();
        Findings { place, change, is_scattered, ..Findings::default() }
    }

    /// For trouble that fills one end of a continuous prior.
    fn truncate(
        &mut self,
        witness: &[f64],
        axis: usize,
        parameter: usize,
        prior: &Continuous,
    ) -> Option<(String, Option<Change>)> {
        let ends = self.flagged(&[-TAIL, TAIL].map(|z| moved(witness, axis, z)));
        let side = (0..2).find(|side| {
            ends[*side] && (!ends[1 - side] || (witness[axis] > 0.0) == (*side == 1))
        })?;
        let sign = [-1.0, 1.0][side];
        // The boundary moves with the other parameters, so it is sought for a spread of them.
        let rim = |p: f64| 5.9 * (2.0 * p - 1.0).signum() / ((witness.len() - 1) as f64).sqrt();
        let mut others: Vec<Vec<f64>> = scrambled_sobol(32, witness.len(), 0)
            .map(|p| p.into_iter().map(normal::quantile).collect())
            .collect();
        others.extend(
            scrambled_sobol(32, witness.len(), 1)
                .map(|p| p.into_iter().map(rim).collect::<Vec<_>>()),
        );
        others.insert(0, witness.to_vec());
        let space = self.integrand.space.clone();
        let at = |point: &Vec<f64>, z: f64| match space.axes[axis] {
            Axis::Continuous { coupled: true, .. } => space.conditioned(point, axis, z),
            _ => moved(point, axis, z),
        };
        let [own, all] = [&others[..1], &others[..]].map(|others| {
            let (mut bad, mut good) =
                (TAIL * sign, if ends[1 - side] { 0.0 } else { -TAIL * sign });
            for _ in 0..32 {
                let z = bad.midpoint(good);
                let points: Vec<_> = others.iter().map(|point| at(point, z)).collect();
                *if self.flagged(&points).contains(&true) { &mut bad } else { &mut good } = z;
            }
            good
        });
        let [low, high] = prior.bulk();
        let tidy = |theta: f64| if theta.abs() < 1e-7 * (high - low) { 0.0 } else { theta };
        let (name, boundary, safe) = (
            &self.scenario.parameters[parameter].name,
            tidy(prior.at_score(own)),
            tidy(prior.at_score(all)),
        );
        let roughly = if (own - all).abs() > 1e-3 { "about " } else { "" };
        let place = format!(
            ", where {name} is {} {roughly}{}",
            ["below", "above"][side],
            report::number(boundary)
        );
        let change = Change::truncate(self.scenario, parameter, side, safe, (high - low) / 30.0);
        Some((place, change.filter(|_| all * sign > -2.0)))
    }

    /// For trouble at some points of one discrete prior.
    fn drop_points(
        &mut self,
        witness: &[f64],
        axis: usize,
        parameter: usize,
    ) -> Option<(String, Option<Change>)> {
        let (Prior::Discrete { values, weights }, Axis::Atoms(atoms)) =
            (&self.scenario.parameters[parameter].prior, self.integrand.space.axes[axis].clone())
        else {
            return None;
        };
        let points: Vec<_> = (0..atoms.shares.len())
            .map(|atom| moved(witness, axis, normal::quantile(atoms.middle(atom))))
            .collect();
        let positive =
            values.iter().zip(weights).filter(|(_, weight)| **weight != Entry::Number(0.0));
        let troubled = positive.zip(self.flagged(&points)).filter(|(_, flagged)| *flagged);
        let values: Vec<Entry> = troubled.map(|((value, _), _)| value.clone()).collect();
        let shown: Vec<String> = values.iter().map(Entry::to_string).collect();
        let place = format!(
            ", where {} = {}",
            self.scenario.parameters[parameter].name,
            shown.join(" or ")
        );
        let change = (values.len() < points.len()).then_some(Change::Exclude { parameter, values });
        (1..=4).contains(&shown.len()).then_some((place, change))
    }
}

fn moved(point: &[f64], axis: usize, score: f64) -> Vec<f64> {
    [&point[..axis], &[score], &point[axis + 1..]].concat()
}
