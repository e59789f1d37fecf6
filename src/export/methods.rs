//! A scenario in the words of a methods section.

use crate::analysis::{Comparison, Rule};
use crate::problem::Problem;
use crate::report::{self, list, number};
use crate::scenario::edit::{PriorKind, Slot};
use crate::scenario::{CriterionKind, Family, Link, Model, Prior, Regression, Scale, Scenario};

pub fn methods(scenario: &Scenario, problem: &Problem, comparison: &Comparison) -> String {
    let work = report::work(&comparison.integration);
    let seed = match comparison.integration.rule {
        Rule::Sobol | Rule::MonteCarlo => format!(", seed {}", problem.plan.seed),
        Rule::ExactSum | Rule::Quadrature => String::new(),
    };
    let priors = scenario
        .parameters
        .iter()
        .enumerate()
        .map(|(i, it)| format!("{}, {}", it.name, prior(scenario, i)));
    let pairs = scenario
        .correlations
        .iter()
        .map(|it| format!("{} between {}", it.rho, it.between.join(" and ")));
    let dependence = match list(&pairs.collect::<Vec<_>>()) {
        pairs if !pairs.is_empty() => {
            format!(" They were joined by a Gaussian copula with correlation {pairs}.")
        }
        _ if scenario.parameters.len() > 1 && scenario.joint_prior.is_none() => {
            " The priors were independent.".into()
        }
        _ => String::new(),
    };
    let known = scenario.parameters.iter().filter(|it| it.known).map(|it| it.name.clone());
    let known = Some(list(&known.collect::<Vec<_>>())).filter(|it| !it.is_empty());
    let known = known
        .map(|names| format!(" Taken as known, though averaged over: {names}."))
        .unwrap_or_default();
    format!(
        "Designs were compared by Bayesian expected {}: {}, averaged over the prior.{} The priors were: {}.{dependence}{known} \
         The average was taken with Priorwise {} ({work}{seed}), on nodes shared by all designs, with error bounds meant to hold 99 times in 100.",
        crate::plot::quantity(scenario),
        criterion(scenario),
        scenario
            .regression()
            .map(|it| format!(" {} Runs were taken to be independent.", model(it)))
            .unwrap_or_default(),
        priors.collect::<Vec<_>>().join("; "),
        env!("CARGO_PKG_VERSION"),
    )
}

pub fn criterion(scenario: &Scenario) -> String {
    let what = match (&scenario.model, scenario.criterion.kind) {
        (Model::Utility { .. }, _) => return "a value entered directly".into(),
        (_, CriterionKind::D) => "the D-criterion, the log determinant",
        (_, CriterionKind::A) => "the A-criterion, minus the trace of the inverse",
        (_, CriterionKind::E) => "the E-criterion, the smallest eigenvalue",
        (_, CriterionKind::Trace) => "the trace",
    };
    let scale = match scenario.scale {
        _ if scenario.regression().is_none() => "",
        Scale::PerRun => " per run",
        Scale::Total => " in all runs",
    };
    let about = match scenario.criterion.targets.len() {
        0 => "the parameters".into(),
        count => list(&scenario.estimands(count)),
    };
    format!("{what} of the Fisher information{scale} about {about}")
}

/// The left side of the model's equation.
pub fn linked_mean(model: &Regression) -> &'static str {
    match model.link.unwrap_or(Link::Identity) {
        Link::Identity => "mean",
        Link::Log => "log(mean)",
        Link::Logit => "logit(mean)",
        Link::Probit => "probit(mean)",
        Link::Cloglog => "cloglog(mean)",
        Link::Inverse => "1/mean",
    }
}

pub fn response(model: &Regression) -> String {
    match (model.family, &model.sd, &model.shape) {
        (Family::Normal, Some(sd), _) => format!("normal with SD {}", sd.0),
        (Family::Normal, ..) => "normal with a constant SD, taken as 1 for scoring".into(),
        (Family::Binomial, ..) => "binomial with one trial a run".into(),
        (Family::Poisson, ..) => "Poisson".into(),
        (Family::Gamma, _, shape) => format!(
            "gamma with shape {}",
            shape.iter().map(|it| it.to_string()).collect::<String>()
        ),
    }
}

fn model(model: &Regression) -> String {
    format!(
        "The response was {}, and {} = {}.",
        response(model),
        linked_mean(model),
        model.formula.0
    )
}

/// Such as "log-normal (mean of log 2.761, SD of log 0.6999)".
pub fn prior(scenario: &Scenario, i: usize) -> String {
    let prior = &scenario.parameters[i].prior;
    let kind = PriorKind::of(prior);
    let limits = ["min", "max"].iter().filter(|_| kind.takes_bounds());
    let setting = |key: &&'static str| {
        // Six digits reproduce a score to the four decimals shown.
        Some(format!(
            "{} {}",
            PriorKind::setting_title(key),
            report::digits(Slot::Setting(i, key).number(scenario)?, 6)
        ))
    };
    let distribution = scenario.distribution(i);
    let settings: Vec<String> = match (prior, distribution.as_ref().and_then(|it| it.atoms())) {
        (Prior::Discrete { .. }, Some(atoms)) if atoms.len() <= 12 => atoms
            .iter()
            .map(|(value, share)| format!("{} with probability {}", number(*value), number(*share)))
            .collect(),
        (Prior::Discrete { values, .. }, _) => {
            vec![format!("{} points", report::count(values.len()))]
        }
        (Prior::Joint {}, _) => scenario
            .joint_prior
            .iter()
            .map(|it| format!("{} rows", report::count(it.rows.len())))
            .collect(),
        _ => kind.settings().iter().chain(limits).filter_map(setting).collect(),
    };
    format!("{} ({})", kind.title().to_lowercase(), settings.join(", "))
}
