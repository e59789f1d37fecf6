//! The response curves that the prior implies, over which design points can be placed by hand.

use super::{
    Map, Responses, plot,
    region::{Factor, product, replaced},
    rule::Rule,
};
use crate::{
    formula::Registers,
    number::{Precision, column::BLOCK},
    prior::Nodes,
    problem::{Problem, Surface},
    scenario::{self, Fault, Place, Scenario},
};

const DRAWS: usize = 8;

/// Curves `along` a factor, with any others at their middles; without one, a map over the only two.
/// Levels are ignored: the curves span the ranges.
pub fn responses(scenario: &Scenario, along: Option<usize>) -> Result<Responses, Vec<Fault>> {
    let scenario = Scenario { designs: Vec::new(), ..scenario.clone() };
    let problem = Problem::new(&scenario)?;
    let (Surface { mean, .. }, model) = Surface::new(&scenario).map_err(|fault| vec![fault])?;
    let factor =
        |j: usize| Factor::new(&scenario::Factor { levels: None, ..model.factors[j].clone() });
    let middle: Vec<f64> = (0..model.factors.len()).map(|j| factor(j).range.at(0.5)).collect();
    let axis = |j: usize, count: usize| {
        let factor = factor(j);
        let even = (0..count).map(|i| factor.range.at(i as f64 / (count - 1) as f64));
        plot::axis(j, &factor, 2, even)
    };
    // A map has too many points for more.
    let count = if along.is_some() { 512 } else { 128 };
    let rule = Rule::sobol(&problem.parameters.space(mean.parameters), count, 0);
    let mut registers = Registers::default();
    let mut block_at = |nodes: &Nodes, points: &[Vec<f64>]| {
        let (mut draws, doubt) = (Vec::new(), &mut [0.0; BLOCK][..nodes.len]);
        mean.run(&nodes.theta, points, &mut registers, doubt, |_, outputs| {
            draws = outputs.value(0)[..nodes.len].to_vec();
        });
        // An overflow on the way to a finite mean needs the careful arithmetic.
        for (lane, draw) in draws.iter_mut().enumerate().filter(|(_, draw)| draw.is_nan()) {
            let careful = mean.run_carefully(&nodes.node(lane), points, &Precision::bits(53));
            *draw = careful.map_or(f64::NAN, |outputs| outputs[0][0].value.rounded().narrow());
        }
        draws
    };
    let mut draws_at = |point: Vec<f64>| -> Vec<f64> {
        rule.blocks
            .iter()
            .flat_map(|block| block_at(&block.nodes, std::slice::from_ref(&point)))
            .collect()
    };
    match (along, model.factors.len()) {
        (Some(j), factors) if j < factors => {
            let axis = axis(j, 81);
            let all: Vec<Vec<f64>> =
                axis.settings.iter().map(|x| draws_at(replaced(&middle, j, *x))).collect();
            let curve = |lane: usize| {
                all.iter().map(|draws| Some(draws[lane]).filter(|y| y.is_finite())).collect()
            };
            let draws = (0..DRAWS.min(rule.count)).map(curve).collect();
            let quantiles = all
                .into_iter()
                .map(|draws| quantiles(draws, [0.05, 0.25, 0.5, 0.75, 0.95]))
                .collect();
            Ok(Responses::Curves { axis, quantiles, draws })
        }
        (None, 2) => {
            let axes = [0, 1].map(|j| axis(j, 41));
            let points = product(&axes.clone().map(|axis| axis.settings)).into_iter();
            let medians: Vec<_> = points
                .map(|point| quantiles(draws_at(point), [0.5]).map(|[median]| median))
                .collect();
            Ok(Responses::Map(Map {
                values: medians.chunks(axes[0].settings.len()).map(<[_]>::to_vec).collect(),
                axes,
            }))
        }
        _ => Err(vec![
            Place::of("model.factors").fault("a map needs two factors, and curves need one"),
        ]),
    }
}

/// `None` if any draw has no finite mean.
fn quantiles<const N: usize>(mut draws: Vec<f64>, shares: [f64; N]) -> Option<[f64; N]> {
    draws.sort_unstable_by(f64::total_cmp);
    let quantile = |share: f64| {
        let rank = (share * draws.len() as f64 - 0.5).clamp(0.0, (draws.len() - 1) as f64);
        (1.0 - rank.fract()) * draws[rank as usize] + rank.fract() * draws[rank.ceil() as usize]
    };
    draws.iter().all(|draw| draw.is_finite()).then(|| shares.map(quantile))
}
