//! Where in the prior is a design singular or the model invalid, why, and what would mend it?

use crate::{
    analysis::{Check, Comparison, Fix, Remark, Score, Trouble, scoring::Scoring},
    criterion::Flaw,
    integral::{Integrand, Status, critical_axes, flagged, scrambled_sobol},
    model::Source,
    number::normal,
    prior::{Axis, Continuous, TAIL},
    report,
    scenario::{Entry, Model, Prior, Scenario},
};

pub fn check(
    scenario: &Scenario,
    scoring: &mut Scoring,
    comparison: &Comparison,
) -> Check<Trouble> {
    let mut details = Vec::new();
    for (design, scores) in comparison.designs.iter().enumerate() {
        let (status, mass) = match scores.expected_utility {
            Score::Singular { prior_mass } => (Status::Singular, prior_mass),
            Score::Undefined { prior_mass } => (Status::Undefined, prior_mass),
            _ => continue,
        };
        let mut inquiry =
            Inquiry { scenario, integrand: &mut scoring.integrator.integrand, design, status };
        let record = &inquiry.integrand.records[design];
        let witness = if status == Status::Singular {
            record.trouble.singular[0].clone()
        } else {
            record.trouble.undefined[0].clone()
        };
        let cause = inquiry.cause(&witness);
        let (place, fix) =
            if mass < 0.9995 { inquiry.locate(&witness) } else { (String::new(), None) };
        let status = report::status(&scores.expected_utility).unwrap_or_default();
        details.push(Trouble {
            design,
            sentence: format!("{} is {status}{place}: {cause}.", scores.name),
            fix,
        });
    }
    let summary = match (details.first(), comparison.notes.first()) {
        (Some(trouble), _) => Remark::warning(&trouble.sentence),
        (None, Some(note)) => Remark::pass(note),
        (None, None) => Remark::pass(
            "The model is valid, and no design is singular, wherever the prior has mass.",
        ),
    };
    Check { summary, details }
}

struct Inquiry<'a> {
    scenario: &'a Scenario,
    integrand: &'a mut Integrand,
    design: usize,
    status: Status,
}

impl Inquiry<'_> {
    fn cause(&self, witness: &[f64]) -> String {
        let problem = &self.integrand.evaluator.problem;
        let (source, theta) =
            (&problem.designs[self.design].source, self.integrand.space.theta(witness));
        if let Err(Flaw::Undefined(violation)) =
            problem.criterion.assess(source, &theta, 1.0, false).utility
        {
            let (Source::Runs(runs), Model::Regression(model), Some(point)) =
                (source, &self.scenario.model, violation.point)
            else {
                return violation.cause.into();
            };
            let settings = model
                .factors
                .iter()
                .zip(&runs.points[point])
                .map(|(f, x)| format!("{} = {}", f.name, Entry::from(*x)));
            return format!("{} at {}", violation.cause, settings.collect::<Vec<_>>().join(", "));
        }
        let (order, found) =
            (problem.criterion.parameters, problem.criterion.inestimable(source, &theta));
        let estimated: Vec<&String> =
            self.scenario.parameters.iter().filter(|p| !p.known).map(|p| &p.name).collect();
        let targets = &self.scenario.criterion.targets;
        let names = |absent_only: bool| -> Vec<String> {
            let names =
                self.scenario.estimands(if targets.is_empty() { order } else { targets.len() });
            found
                .iter()
                .filter(|(_, absent)| *absent || !absent_only)
                .map(|(i, _)| names[*i].clone())
                .collect()
        };
        match source {
            _ if !targets.is_empty() && !found.is_empty() => {
                format!("it cannot estimate {}", report::list(&names(false)))
            }
            Source::Runs(runs) if runs.row_count() < order => format!(
                "it has too few distinct points, {} for {order} parameters",
                runs.points.len()
            ),
            Source::Runs(runs) if !found.is_empty() => {
                let unused: Vec<String> = (0..order)
                    .filter(|i| runs.never_informs(*i))
                    .map(|i| estimated[i].clone())
                    .collect();
                match (&unused[..], &names(true)[..]) {
                    ([_], _) => format!(
                        "{} does not appear in the model; use it, remove it or mark it as known",
                        unused[0]
                    ),
                    ([_, ..], _) => format!("{} do not appear in the model", report::list(&unused)),
                    (_, absent @ [_, ..]) => format!(
                        "the response at its points does not depend on {}",
                        report::list(absent)
                    ),
                    _ => format!("{} are inseparable at its points", report::list(&names(false))),
                }
            }
            _ if order == 1 => "the information is zero".into(),
            _ => "the information matrix is not of full rank".into(),
        }
    }

    fn flagged(&mut self, points: &[Vec<f64>]) -> Vec<bool> {
        flagged(self.integrand, self.design, self.status, points)
    }

    /// A clause that says where, and a prior that would leave that part out.
    fn locate(&mut self, witness: &[f64]) -> (String, Option<Fix>) {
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
        match axes[..] {
            [axis] => match &space.axes[axis] {
                Axis::Continuous { parameter, prior, .. } => {
                    self.truncate(&witness, axis, *parameter, prior)
                }
                Axis::Atoms(atoms) => self.drop_points(&witness, axis, atoms.columns[0]),
            }
            .unwrap_or((example, None)),
            _ => (example, None),
        }
    }

    /// For trouble that fills one end of a continuous prior.
    fn truncate(
        &mut self,
        witness: &[f64],
        axis: usize,
        parameter: usize,
        prior: &Continuous,
    ) -> Option<(String, Option<Fix>)> {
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
        // A round value on the safe side.
        let step = 10f64.powf(((high - low) / 30.0).log10().floor());
        let bound = -sign * ((-sign * safe / step) - 1e-4).ceil() * step;
        let bound = Entry::typed(&format!("{:.12e}", bound + 0.0));
        let fix = truncated(&self.scenario.parameters[parameter].prior, side, bound.clone())
            .filter(|_| all * sign > -2.0);
        let label =
            format!("Truncate the prior of {name} at {}", bound.to_string().replace('-', "−"));
        Some((place, fix.map(|prior| Fix { label, parameter, prior })))
    }

    /// For trouble at some points of one discrete prior.
    fn drop_points(
        &mut self,
        witness: &[f64],
        axis: usize,
        parameter: usize,
    ) -> Option<(String, Option<Fix>)> {
        let (Prior::Discrete { values, weights }, Axis::Atoms(atoms)) =
            (&self.scenario.parameters[parameter].prior, self.integrand.space.axes[axis].clone())
        else {
            return None;
        };
        let points: Vec<_> = (0..atoms.shares.len())
            .map(|atom| moved(witness, axis, normal::quantile(atoms.middle(atom))))
            .collect();
        let (mut weights, mut troubled) = (weights.clone(), Vec::new());
        let positive =
            values.iter().zip(&mut weights).filter(|(_, weight)| **weight != Entry::Number(0.0));
        for ((value, weight), _) in
            positive.zip(self.flagged(&points)).filter(|(_, flagged)| *flagged)
        {
            *weight = Entry::Number(0.0);
            troubled.push(value.to_string());
        }
        let name = &self.scenario.parameters[parameter].name;
        let these = format!("{name} = {}", troubled.join(" or "));
        let fix = Fix {
            label: format!("Give {these} no weight"),
            parameter,
            prior: Prior::Discrete { values: values.clone(), weights },
        };
        (1..=4)
            .contains(&troubled.len())
            .then(|| (format!(", where {these}"), (troubled.len() < points.len()).then_some(fix)))
    }
}

fn moved(point: &[f64], axis: usize, score: f64) -> Vec<f64> {
    [&point[..axis], &[score], &point[axis + 1..]].concat()
}

/// The prior with a new lower or upper bound, if it is of a kind that has one.
fn truncated(prior: &Prior, side: usize, bound: Entry) -> Option<Prior> {
    let mut prior = prior.clone();
    match &mut prior {
        Prior::Uniform { min, max }
        | Prior::LogUniform { min, max }
        | Prior::Triangular { min, max, .. } => *[min, max][side] = bound,
        Prior::Normal { min, max, .. }
        | Prior::LogNormal { min, max, .. }
        | Prior::Beta { min, max, .. } => *[min, max][side] = Some(bound),
        _ => return None,
    }
    crate::prior::Distribution::new(&prior, &Default::default()).is_ok().then_some(prior)
}
