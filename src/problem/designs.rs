//! The designs, checked against the kind of model.

use super::{Design, Faults, Parameters, direct::Direct, regression::Regression, scope::Scope};
use crate::scenario::{self, Fault, Model, Place, Scenario};

/// The designs, and the order of their information matrices.
pub fn check(
    scenario: &Scenario,
    scope: &Scope,
    parameters: Option<&Parameters>,
    faults: &mut Faults,
) -> Option<(Vec<Design>, usize)> {
    let places = || {
        scenario
            .designs
            .iter()
            .enumerate()
            .map(|(i, design)| (design, Place::of("designs").index(i)))
    };
    let names = faults.keep_all(places().enumerate().map(|(i, (design, place))| {
        check_keys(design, &scenario.model, &place)?;
        match &design.name {
            name if name.trim().is_empty() => Err(place.key("name").fault("enter a name")),
            name if scenario.designs[..i].iter().any(|earlier| earlier.name == *name) => Err(place
                .key("name")
                .fault(format!("two designs are named “{name:.40}”; names must be unique"))),
            name => Ok(name.clone()),
        }
    }));
    let (sources, order) = match &scenario.model {
        Model::Regression(model) => {
            let model = Regression::new(model, scope, faults)?;
            let runs = places().map(|(design, place)| model.design(design, scenario.scale, &place));
            (faults.keep_all(runs).and_then(|runs| runs.into_iter().collect()), scope.estimated())
        }
        model => {
            let mut direct = Direct { scope, parameters: parameters?, order: None };
            let sources = places().map(|(design, place)| match model {
                Model::Utility { loss } => direct.utility(design, *loss, &place),
                _ => direct.information(design, &place),
            });
            let sources = faults.keep_all(sources.map(|source| Ok((source?, None))));
            (sources, direct.order.unwrap_or(scope.estimated().max(1)))
        }
    };
    let designs = names?.into_iter().zip(sources?).map(|(name, (source, runs))| Design {
        name,
        source,
        runs,
    });
    Some((designs.collect(), order))
}

fn check_keys(design: &scenario::Design, model: &Model, place: &Place) -> Result<(), Fault> {
    let kind = match model {
        Model::Information {} => "information",
        Model::Utility { .. } => "utility",
        Model::Regression(_) => "regression",
    };
    let keys = [
        ("information", design.information.is_some(), "information"),
        ("information_table", design.information_table.is_some(), "information"),
        ("utility", design.utility.is_some(), "utility"),
        ("utility_table", design.utility_table.is_some(), "utility"),
        ("points", design.points.is_some(), "regression"),
        ("runs", design.runs.is_some(), "regression"),
        ("weights", design.weights.is_some(), "regression"),
    ];
    match keys.iter().find(|(_, given, owner)| *given && *owner != kind) {
        Some((key, _, owner)) => Err(place
            .key(key)
            .fault(format!("{key} belongs to a model of kind “{owner}”, not “{kind}”"))),
        None => Ok(()),
    }
}
