//! One parameter's prior, checked.

use super::{Continuous, Latent};
use crate::{
    number::sort_by,
    scenario::{Entry, Fault, Place, Prior},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Distribution {
    /// Values with their probabilities, in the scenario's order.
    Atoms(Vec<(f64, f64)>),
    Continuous(Continuous),
}

impl Distribution {
    pub fn new(prior: &Prior, place: &Place) -> Result<Self, Fault> {
        let fields = Fields(place);
        let (infinity, log) = (f64::INFINITY, true);
        let no_mass = || place.fault("min and max cut away all of the prior");
        let continuous = match prior {
            Prior::Joint {} => return Err(place.fault("joint_prior must list this parameter")),
            Prior::Fixed { value } => {
                return Ok(Self::Atoms(vec![(fields.number("value", value)?, 1.0)]));
            }
            Prior::Discrete { values, weights } => {
                let values = place.key("values").numbers(values)?;
                let shares = shares(weights, values.len(), &place.key("weights"))?;
                return Ok(Self::Atoms(values.into_iter().zip(shares).collect()));
            }
            Prior::Uniform { min, max } => Continuous::bounded(
                Latent::Flat,
                fields.range(Some(min), Some(max), [0.0; 2])?,
                !log,
            ),
            Prior::LogUniform { min, max } => {
                fields.positive("min", min)?;
                Continuous::bounded(
                    Latent::Flat,
                    fields.range(Some(min), Some(max), [0.0; 2])?,
                    log,
                )
            }
            Prior::Triangular { min, mode, max } => {
                let [min, max] = fields.range(Some(min), Some(max), [0.0; 2])?;
                let mode = (fields.number("mode", mode)? - min) / (max - min);
                if !(0.0..=1.0).contains(&mode) {
                    return Err(place.key("mode").fault("the mode must lie between min and max"));
                }
                Continuous::bounded(Latent::Triangle(mode), [min, max], !log)
            }
            Prior::Normal { mean, sd, min, max } => {
                let (mean, sd) = (fields.number("mean", mean)?, fields.positive("sd", sd)?);
                let support = fields.range(min.as_ref(), max.as_ref(), [-infinity, infinity])?;
                Continuous::normal(mean, sd, support, !log).ok_or_else(no_mass)?
            }
            Prior::LogNormal { log_mean, log_sd, min, max } => {
                let mean = fields.number("log_mean", log_mean)?;
                let sd = fields.positive("log_sd", log_sd)?;
                let [min, max] = fields.range(min.as_ref(), max.as_ref(), [0.0, infinity])?;
                Continuous::normal(mean, sd, [min.max(0.0), max], log).ok_or_else(no_mass)?
            }
            Prior::Gamma { shape, rate } => {
                Continuous::gamma(fields.shape("shape", shape)?, fields.positive("rate", rate)?)
            }
            Prior::Beta { alpha, beta, min, max } => Continuous::beta(
                fields.shape("alpha", alpha)?,
                fields.shape("beta", beta)?,
                fields.range(min.as_ref(), max.as_ref(), [0.0, 1.0])?,
            ),
        };
        let [low, high] = [-6.0, 6.0].map(|z| continuous.at_score(z));
        if !(high - low < 1e300 && continuous.mean() < 1e300) {
            return Err(place.fault("the prior reaches numbers too large to work with (1e300)"));
        }
        Ok(Self::Continuous(continuous))
    }

    pub fn atoms(&self) -> Option<&[(f64, f64)]> {
        match self {
            Self::Atoms(atoms) => Some(atoms),
            Self::Continuous(_) => None,
        }
    }

    pub fn continuous(&self) -> Option<&Continuous> {
        match self {
            Self::Atoms(_) => None,
            Self::Continuous(continuous) => Some(continuous),
        }
    }

    pub fn mean(&self) -> f64 {
        match self {
            Self::Continuous(continuous) => continuous.mean(),
            Self::Atoms(atoms) => {
                // Summing from a point of the support keeps the mean of equal values exact.
                let origin = self.bulk()[0];
                origin + atoms.iter().map(|(value, share)| (value - origin) * share).sum::<f64>()
            }
        }
    }

    pub fn quantile(&self, p: f64) -> f64 {
        match self {
            Self::Continuous(continuous) => continuous.quantile(p),
            Self::Atoms(atoms) => {
                let mut sorted: Vec<_> = atoms.iter().filter(|(_, share)| *share > 0.0).collect();
                sort_by(&mut sorted, |(value, _)| *value);
                let mut mass = 0.0;
                let reached = sorted.iter().find(|(_, share)| {
                    mass += share;
                    mass >= p
                });
                reached.unwrap_or(&sorted[sorted.len() - 1]).0
            }
        }
    }

    /// Zero everywhere for a discrete prior.
    pub fn density(&self, theta: f64) -> f64 {
        self.continuous().map_or(0.0, |continuous| continuous.density(theta))
    }

    /// The range worth drawing.
    pub fn bulk(&self) -> [f64; 2] {
        match self {
            Self::Continuous(continuous) => continuous.bulk(),
            Self::Atoms(atoms) => (atoms.iter().filter(|(_, share)| *share > 0.0))
                .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], (x, _)| {
                    [low.min(*x), high.max(*x)]
                }),
        }
    }

    /// Whether the prior spans so many decades that it is best drawn on a log axis.
    pub fn logarithmic(&self) -> bool {
        self.continuous().is_some_and(Continuous::logarithmic)
    }

    pub fn is_uncertain(&self) -> bool {
        self.atoms().is_none() || self.bulk()[0] < self.bulk()[1]
    }
}

/// Relative weights for `count` points, as shares that sum to 1.
pub fn shares(weights: &[Entry], count: usize, place: &Place) -> Result<Vec<f64>, Fault> {
    if weights.len() != count {
        return Err(place.fault(format!("give one weight a point: {count}, not {}", weights.len())));
    }
    let weights = place.numbers(weights)?;
    if let Some(i) = weights.iter().position(|weight| *weight < 0.0) {
        return Err(place.index(i).fault("a weight cannot be negative"));
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if largest == 0.0 {
        return Err(place.fault("at least one weight must be above zero"));
    }
    // Only weights near the limit of f64 could overflow their sum.
    let unit = if largest > 1e290 { 1e-20 } else { 1.0 };
    let total: f64 = weights.iter().map(|weight| weight * unit).sum();
    Ok(weights.iter().map(|weight| weight * unit / total).collect())
}

/// The settings of the prior at this place.
struct Fields<'a>(&'a Place);

impl Fields<'_> {
    fn number(&self, key: &str, entry: &Entry) -> Result<f64, Fault> {
        self.0.key(key).number(entry)
    }

    fn positive(&self, key: &str, entry: &Entry) -> Result<f64, Fault> {
        match self.number(key, entry)? {
            value if value > 0.0 => Ok(value),
            _ => Err(self.0.key(key).fault(format!("{key} must be above zero"))),
        }
    }

    fn shape(&self, key: &str, entry: &Entry) -> Result<f64, Fault> {
        match self.positive(key, entry)? {
            value if (1e-4..=1e9).contains(&value) => Ok(value),
            _ => Err(self.0.key(key).fault(format!("{key} must lie between 0.0001 and 1e9"))),
        }
    }

    fn range(
        &self,
        min: Option<&Entry>,
        max: Option<&Entry>,
        default: [f64; 2],
    ) -> Result<[f64; 2], Fault> {
        let low = min.map_or(Ok(default[0]), |min| self.number("min", min))?;
        let high = max.map_or(Ok(default[1]), |max| self.number("max", max))?;
        match (low < high, max) {
            (true, _) => Ok([low, high]),
            (false, Some(_)) => Err(self
                .0
                .key("max")
                .fault(format!("max must be above min ({})", Entry::from(low)))),
            (false, None) => {
                Err(self.0.key("min").fault(format!("min must be below max ({high})")))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Beta, ContinuousCDF, Gamma};

    use super::*;

    fn prior(json: &str) -> Distribution {
        Distribution::new(&serde_json::from_str(json).unwrap(), &Place::default()).unwrap()
    }

    #[test]
    fn gamma_and_beta_quantiles_invert_an_independent_cdf() {
        let shapes = [0.05, 0.5, 1.0, 2.5, 40.0, 3000.0];
        for (a, p) in shapes.iter().flat_map(|a| [1e-12, 1e-4, 0.03, 0.5, 0.9].map(|p| (*a, p))) {
            let x = prior(&format!(r#"{{"kind": "gamma", "shape": {a}, "rate": 2}}"#)).quantile(p);
            assert!((Gamma::new(a, 2.0).unwrap().cdf(x) / p - 1.0).abs() < 1e-8, "gamma {a} {p}");
            for b in &shapes[1..] {
                let x =
                    prior(&format!(r#"{{"kind": "beta", "alpha": {a}, "beta": {b}}}"#)).quantile(p);
                assert!(
                    (Beta::new(a, *b).unwrap().cdf(x) / p - 1.0).abs() < 1e-8,
                    "beta {a} {b} {p}"
                );
            }
        }
    }

    #[test]
    fn mean_and_density_agree_with_the_quantiles() {
        for json in [
            r#"{"kind": "uniform", "min": -1, "max": 3}"#,
            r#"{"kind": "log_uniform", "min": 0.1, "max": 30}"#,
            r#"{"kind": "triangular", "min": 1, "mode": 2, "max": 6}"#,
            r#"{"kind": "triangular", "min": 1, "mode": 6, "max": 6}"#,
            r#"{"kind": "normal", "mean": 10, "sd": 8, "min": 1}"#,
            r#"{"kind": "normal", "mean": 0, "sd": 1, "min": 12, "max": 13}"#,
            r#"{"kind": "log_normal", "log_mean": 0.3, "log_sd": 0.8, "max": 4}"#,
            r#"{"kind": "gamma", "shape": 3, "rate": 0.5}"#,
            r#"{"kind": "beta", "alpha": 2, "beta": 0.7, "min": 5, "max": 9}"#,
        ] {
            let (prior, n) = (prior(json), 20_000);
            let mean =
                (0..n).map(|i| prior.quantile((i as f64 + 0.5) / n as f64)).sum::<f64>() / n as f64;
            assert!((mean / prior.mean() - 1.0).abs() < 1e-4, "{json}");
            let slope = 2e-5 / (prior.quantile(0.30001) - prior.quantile(0.29999));
            assert!((slope / prior.density(prior.quantile(0.3)) - 1.0).abs() < 1e-6, "{json}");
        }
    }
}
