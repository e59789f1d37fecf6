//! A regression model and its designs, checked.

use std::sync::Arc;

use super::{
    Faults,
    scope::{Compiler, Scope},
};
use crate::{
    formula::{Graph, Node, Tape},
    model::{Response, Runs, Source},
    prior::shares,
    scenario::{self, Factor, Family, Fault, Link, Place, Scale, limits},
};

pub struct Regression {
    /// `None` if the formulas are at fault; the designs can still be checked.
    tape: Option<Arc<Tape>>,
    order: usize,
    factors: usize,
}

impl Regression {
    pub fn new(model: &scenario::Regression, scope: &Scope, faults: &mut Faults) -> Option<Self> {
        let place = Place::of("model.factors");
        faults.keep(place.admit(&limits::FACTORS, model.factors.len()))?;
        faults.keep_all(
            model.factors.iter().enumerate().map(|(i, f)| check_factor(f, &place.index(i))),
        );
        let tape = faults
            .keep(compile(model, scope))
            .map(|(compiler, _, rows)| compiler.finish(&rows).into());
        Some(Self { tape, order: scope.estimated(), factors: model.factors.len() })
    }

    /// The design, and its total runs if it has whole ones.
    pub fn design(
        &self,
        design: &scenario::Design,
        scale: Scale,
        place: &Place,
    ) -> Result<Option<(Source, Option<u64>)>, Fault> {
        let points = design.points.as_deref().filter(|points| !points.is_empty());
        let points =
            points.ok_or_else(|| place.key("points").fault("a design needs at least one point"))?;
        place.key("points").admit(&limits::POINTS, points.len())?;
        let points = place.key("points").table(points, self.factors, "factor")?;
        let weights = match (&design.runs, &design.weights) {
            (Some(_), Some(_)) => return Err(place.fault("give runs or weights, not both")),
            (_, Some(_)) if scale == Scale::Total => {
                let cause = "the total scale needs whole runs, not weights";
                return Err(place.key("weights").fault(cause));
            }
            (_, Some(weights)) => shares(weights, points.len(), &place.key("weights"))?,
            (Some(runs), _) => counts(runs, points.len(), &place.key("runs"))?,
            (None, None) => vec![1.0; points.len()],
        };
        let runs: f64 = weights.iter().sum();
        let total = if scale == Scale::Total { runs } else { 1.0 };
        let rows = points.into_iter().zip(weights).collect();
        let source =
            self.tape.clone().map(|tape| Source::Runs(Runs::new(tape, self.order, rows, total)));
        Ok(source.map(|source| (source, design.weights.is_none().then_some(runs as u64))))
    }
}
fn counts(runs: &[scenario::Entry], points: usize, place: &Place) -> Result<Vec<f64>, Fault> {
    if runs.len() != points {
        return Err(
            place.fault(format!("give one count of runs a point: {points}, not {}", runs.len()))
        );
    }
    let counts = runs.iter().enumerate().map(|(i, count)| place.index(i).whole(count, 0.0));
    let counts: Vec<f64> = counts.collect::<Result<_, _>>()?;
    match counts.iter().sum() {
        0.0 => Err(place.fault("a design needs at least one run")),
        1e15.. => Err(place.fault("past the limit of 1e15 runs")),
        _ => Ok(counts),
    }
}

fn check_factor(factor: &Factor, place: &Place) -> Result<(), Fault> {
    let (min, max) = (place.key("min").number(&factor.min)?, place.key("max").number(&factor.max)?);
    if min > max {
        return Err(place.key("max").fault(format!("max cannot be below min ({})", factor.min)));
    } else if factor.log_scale && min < 0.0 {
        return Err(place.key("min").fault("a factor on a log scale cannot be negative"));
    }
    let levels = place.key("levels").numbers(factor.levels.as_deref().unwrap_or_default())?;
    match levels.iter().position(|level| !(min..=max).contains(level)) {
        Some(i) => Err(place.key("levels").index(i).fault("a level must lie between min and max")),
        None => Ok(()),
    }
}

/// The graph, with the mean response and one run's rows in it.
pub(super) fn compile<'a>(
    model: &'a scenario::Regression,
    scope: &Scope<'a>,
) -> Result<(Compiler<'a>, Node, Vec<Node>), Fault> {
    let place = Place::of("model");
    let mut compiler = scope.compiler(true);
    for (i, factor) in model.factors.iter().enumerate() {
        compiler.names.push((&factor.name, compiler.graph.factor(i)));
    }
    let predictor = compiler.formula(&model.formula.0, &place.key("formula"))?;
    if scope.estimated() == 0 {
        return Err(
            Place::of("parameters").fault("a regression needs at least one parameter to estimate")
        );
    }
    let link = model.link.or((model.family == Family::Normal).then_some(Link::Identity));
    let link =
        link.ok_or_else(|| place.key("link").fault("only the normal family may omit its link"))?;
    let response = Response::new(&mut compiler.graph, link, predictor);
    let dispersion = match (model.family, &model.sd, &model.shape) {
        (Family::Normal, Some(sd), None) => {
            if scenario::Entry::typed(&sd.0).number().is_ok_and(|sd| sd <= 0.0) {
                return Err(place.key("sd").fault("the sd must be above zero"));
            }
            compiler.names.insert(0, ("mean", response.mean));
            compiler.formula(&sd.0, &place.key("sd"))?
        }
        (Family::Gamma, None, Some(shape)) => match place.key("shape").number(shape)? {
            shape if shape > 0.0 => compiler.graph.constant(shape),
            _ => return Err(place.key("shape").fault("the shape must be above zero")),
        },
        (Family::Gamma, None, None) => {
            return Err(place.key("shape").fault("the gamma family needs a shape"));
        }
        (_, None, None) => Graph::ONE,
        (Family::Normal, ..) | (_, None, _) => {
            return Err(place.key("shape").fault("only the gamma family has a shape"));
        }
        _ => return Err(place.key("sd").fault("only the normal family has an sd")),
    };
    let rows = response.rows(&mut compiler.graph, model.family, dispersion);
    Ok((compiler, response.mean, rows))
}
