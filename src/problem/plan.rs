//! How the user asks for the averages to be taken.

use crate::{
    prior::Space,
    scenario::{Entry, Fault, Integration, Method, Place, limits},
};

pub const DEFAULT_SEED: u64 = 1;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub method: Method,
    pub nodes: Option<usize>,
    pub seed: u64,
}

impl Plan {
    pub(super) fn new(integration: &Integration) -> Result<Self, Fault> {
        let whole = |key: &str, entry: &Option<Entry>, least: f64| {
            let place = Place::of("integration").key(key);
            entry.as_ref().map(|entry| place.whole(entry, least)).transpose()
        };
        let nodes = whole("nodes", &integration.nodes, 2.0)?.map(|nodes| nodes as usize);
        Place::of("integration.nodes").admit(&limits::NODES, nodes.unwrap_or(0))?;
        let seed = whole("seed", &integration.seed, 0.0)?.map_or(DEFAULT_SEED, |seed| seed as u64);
        Ok(Self { method: integration.method, nodes, seed })
    }

    /// The smallest rule with an error estimate has three nodes an axis.
    pub(super) fn admits(&self, space: &Space) -> Result<(), Fault> {
        let least =
            space.combinations().saturating_mul(3usize.saturating_pow(space.dimension() as u32));
        match limits::NODES.admit(least) {
            Err(cause) if self.method == Method::Quadrature => Err(Place::of("integration.method")
                .fault(format!("quadrature over this prior goes {cause}; choose auto or sobol"))),
            _ => Ok(()),
        }
    }
}
