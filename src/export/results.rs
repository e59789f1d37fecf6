//! Scores, curves, and the nodes behind the scores. A loss is written as one, as the page shows it.

use super::csv::{self, Cell};
use crate::analysis::{Comparison, CurvePoint, Panel, Score, Scoring};
use crate::integral::{Care, Evaluator, Status};
use crate::plot::{quantity, shown};
use crate::scenario::{Fault, Scenario};

/// About the rows of a spreadsheet.
const MOST_NODES: usize = 1_000_000;

pub fn scores(scenario: &Scenario, comparison: &Comparison) -> String {
    let names = [&format!("expected_{}", quantity(scenario)), "at_expected_information", "local"];
    let columns = names
        .into_iter()
        .flat_map(|name| ["", "_error", "_status"].map(|part| format!("{name}{part}").into()));
    let cells = |score: Option<&Score>| match score {
        Some(Score::Ok { value, error }) => {
            [Cell::Number(shown(scenario, *value)), Cell::Number(*error), "ok".into()]
        }
        Some(Score::Singular { .. }) => {
            [Cell::Number(shown(scenario, f64::NEG_INFINITY)), Cell::Empty, "singular".into()]
        }
        Some(Score::Undefined { .. }) => [Cell::Empty, Cell::Empty, "undefined".into()],
        Some(Score::Unreliable { .. }) => [Cell::Empty, Cell::Empty, "unreliable".into()],
        None => [Cell::Empty, Cell::Empty, Cell::Empty],
    };
    let rows = comparison.designs.iter().map(|design| {
        let scores = [
            Some(&design.expected_utility),
            design.at_expected_information.as_ref(),
            design.local.as_ref(),
        ];
        let first = [design.name.as_str().into(), Cell::maybe(design.runs.map(|runs| runs as f64))];
        first
            .into_iter()
            .chain(scores.into_iter().flat_map(cells))
            .chain([Cell::maybe(design.efficiency)])
            .collect()
    });
    csv::write(
        ["design".into(), "runs".into()]
            .into_iter()
            .chain(columns)
            .chain(["efficiency".into()])
            .collect(),
        rows,
    )
}

pub fn curves(scenario: &Scenario, panels: &[Panel]) -> String {
    let heading = [
        "parameter",
        "value",
        "prior",
        "design",
        quantity(scenario),
        "band_10",
        "band_90",
        "error",
    ];
    let mut rows = Vec::new();
    for panel in panels {
        for (design, curve) in scenario.designs.iter().zip(&panel.curves) {
            for ((x, prior), point) in panel.x.iter().zip(&panel.prior).zip(curve) {
                let (mean, error, band) = match *point {
                    CurvePoint::Finite { error: None, .. } => (None, None, None),
                    CurvePoint::Finite { mean, error, band } => (Some(mean), error, band),
                    CurvePoint::Singular => (Some(f64::NEG_INFINITY), None, None),
                    CurvePoint::Undefined => (Some(f64::NAN), None, None),
                };
                let end = |k: usize| {
                    band.map(|band| shown(scenario, band.ends[k ^ usize::from(scenario.is_loss())]))
                };
                rows.push(vec![
                    scenario.parameters[panel.parameter].name.as_str().into(),
                    Cell::Number(*x),
                    // On a log axis the panel has the density of the logarithm.
                    Cell::Number(if panel.logarithmic && !panel.discrete {
                        prior / x
                    } else {
                        *prior
                    }),
                    design.name.as_str().into(),
                    Cell::maybe(mean.map(|mean| shown(scenario, mean))),
                    Cell::maybe(end(0)),
                    Cell::maybe(end(1)),
                    Cell::maybe(error),
                ]);
            }
        }
    }
    csv::write(heading.map(Cell::from).into(), rows.into_iter())
}

/// The very nodes of the scores, unless there are too many; then those of a smaller rule.
pub fn nodes(scenario: &Scenario, effort: u8) -> Result<String, Vec<Fault>> {
    let settled = |scenario: &Scenario| {
        let mut scoring = Scoring::of_averages(scenario, effort)?;
        while !scoring.proceed() {}
        Ok::<_, Vec<Fault>>(scoring)
    };
    let mut scoring = settled(scenario)?;
    let rule = |scoring: &Scoring| scoring.attempt().nodes(&scoring.integrator.integrand.space);
    if rule(&scoring).map(|(nodes, _)| nodes.len).sum::<usize>() > MOST_NODES {
        let mut smaller = scenario.clone();
        smaller.integration.nodes = Some((MOST_NODES as f64).into());
        if scoring.attempt().rule != crate::analysis::Rule::MonteCarlo {
            smaller.integration.method = crate::scenario::Method::Sobol;
        }
        scoring = settled(&smaller)?;
    }
    let (space, mut evaluator) =
        (&scoring.integrator.integrand.space, Evaluator::new(scoring.problem.clone()));
    let rows = rule(&scoring).flat_map(|(nodes, weights)| {
        let theta = |lane: usize| {
            nodes.theta[..scenario.parameters.len()].iter().map(move |column| column[lane])
        };
        let mut rows: Vec<Vec<_>> = (0..nodes.len)
            .map(|lane| [weights[lane]].into_iter().chain(theta(lane)).map(Cell::Number).collect())
            .collect();
        for design in 0..scenario.designs.len() {
            let care = Care {
                allowed: 1e-9,
                weights: &weights,
                ..scoring.integrator.integrand.care(design)
            };
            let values = evaluator.evaluate(design, space, &nodes, &Default::default(), care);
            for (lane, row) in rows.iter_mut().enumerate() {
                row.push(Cell::Number(shown(
                    scenario,
                    match values.status[lane] {
                        Status::Regular | Status::Lost => values.utility[lane],
                        Status::Singular => f64::NEG_INFINITY,
                        Status::Undefined => f64::NAN,
                    },
                )));
            }
        }
        rows.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0).map(|(row, _)| row)
    });
    let parameters = scenario.parameters.iter().map(|parameter| parameter.name.as_str().into());
    let designs = scenario
        .designs
        .iter()
        .map(|design| format!("{} of {}", quantity(scenario), design.name).into());
    Ok(csv::write(["weight".into()].into_iter().chain(parameters).chain(designs).collect(), rows))
}
