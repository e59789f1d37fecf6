//! A formula that already gives the mean, under a link that then transforms it again.

use super::{Change, Fix};
use crate::{
    analysis::{Trouble, sample::Sample, scoring::Scoring},
    formula::{Expr, Function, Registers, parse},
    integral::scrambled_sobol,
    number::column::BLOCK,
    problem::{Problem, Surface},
    scenario::{Factor, Link, Scenario},
};

/// A true predictor leaves 0 to 1 when the factors go this many times beyond their ranges.
const FAR: f64 = 1e6;

pub fn applied_twice(scenario: &Scenario) -> Option<Trouble> {
    let model = scenario.regression()?;
    let fix = Fix::new(scenario, vec![Change::UseIdentityLink]);
    let mut fixed = scenario.clone();
    fix.apply(&mut fixed);
    let squeezed = |link: &str, range: &str| {
        is_probability(&fixed)?.then(|| {
            format!(
                "The formula is already a probability, and the {link} link transforms it again, so the response never leaves {range}."
            )
        })
    };
    let sentence = match model.link? {
        Link::Logit => squeezed("logit", "0.5 to 0.73")?,
        Link::Probit => squeezed("probit", "0.5 to 0.84")?,
        Link::Cloglog => squeezed("cloglog", "0.63 to 0.93")?,
        Link::Log if matches!(parse(&model.formula.0), Ok(Expr::Call(Function::Exp, _))) => {
            "The formula is already an exponential, and the log link takes the exponential again, so the mean is never below 1.".into()
        }
        _ => return None,
    };
    let mut trial = Scoring::roughly(&fixed).ok()?;
    while !trial.advance() {}
    let works = trial.expected_utility.iter().all(|paired| !paired.score.is_unknown());
    Some(Trouble { design: None, sentence, fix: works.then_some(fix) })
}

/// Whether the mean stays between 0 and 1, and varies, even far outside the factors' ranges.
fn is_probability(scenario: &Scenario) -> Option<bool> {
    let scenario = &Scenario { designs: Vec::new(), ..scenario.clone() };
    let (problem, (surface, model)) = (Problem::new(scenario).ok()?, Surface::new(scenario).ok()?);
    let settings = |factor: &Factor| {
        let (min, max) = (factor.min.number().ok()?, factor.max.number().ok()?);
        let reach = FAR * (max - min);
        Some([if min < 0.0 { min - reach } else { min / FAR }, min, min.midpoint(max), max + reach])
    };
    let settings: Vec<[f64; 4]> = model.factors.iter().map(settings).collect::<Option<_>>()?;
    let point = |shares: Vec<f64>| {
        settings.iter().zip(shares).map(|(all, share)| all[(4.0 * share) as usize]).collect()
    };
    let points: Vec<Vec<f64>> = scrambled_sobol(16, settings.len(), 0).map(point).collect();
    let sample = Sample::new(problem.parameters.space(surface.mean.parameters), 16);
    let (nodes, mut range) = (&sample.blocks[0], [f64::INFINITY, f64::NEG_INFINITY]);
    let doubt = &mut [0.0; BLOCK][..nodes.len];
    surface.mean.run(&nodes.theta, &points, &mut Registers::default(), doubt, |_, outputs| {
        for mean in &outputs.value(0)[..nodes.len] {
            range = [range[0].min(*mean), range[1].max(*mean)];
        }
    });
    Some(0.0 <= range[0] && range[0] + 0.3 < range[1] && range[1] <= 1.0)
}
