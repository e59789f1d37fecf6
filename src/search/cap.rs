//! A cap on what one node may add to the sensitivity under D, and its price.
//!
//! Where a design is nearly singular, a run in the right place can multiply the information by
//! 1e100. Under a wide prior such nodes make the sensitivity infinite for every design, although
//! the criterion gains only the logarithm. The equivalence theorem still holds if the information at
//! a node is taken to be c times what it is. That divides the node's sensitivities by c, and raises
//! the ceiling on the value by the node's mass times ln c. So c is chosen to bring the node's
//! highest sensitivity down to the cap.

use super::rule::Block;
use crate::number::column::{BLOCK, Column, any};

/// The logarithm of a gain that overflows. The ridge under a singular design keeps it below this.
pub const LARGEST_LOG: f64 = 1400.0;

pub struct Cap {
    /// The most gain that one node may have; ∞ for no cap.
    pub limit: f64,
    /// By block, the highest ln c that each node has needed; `None` while all are 0.
    excesses: Vec<Option<Box<Column>>>,
}

impl Cap {
    pub fn new(limit: f64) -> Self {
        Self { limit, excesses: Vec::new() }
    }

    /// Caps one point's gains at a block of nodes. A capped gain has no slope, so its `rows` are cleared.
    pub fn apply(&mut self, block: usize, gains: &mut [f64], rows: &mut [Column]) {
        let limit = self.limit;
        if limit.is_infinite() || !any(gains, |gain| !gain.below(limit)) {
            return;
        }
        self.excesses.resize(self.excesses.len().max(block + 1), None);
        let excesses = self.excesses[block].get_or_insert_with(|| Box::new([0.0; BLOCK]));
        for (lane, gain) in gains.iter_mut().enumerate() {
            if gain.is_nan() || *gain > limit {
                excesses[lane] = excesses[lane].max(libm::log(*gain / limit).min(LARGEST_LOG));
                *gain = limit;
                rows.iter_mut().for_each(|entry| entry[lane] = 0.0);
            }
        }
    }

    /// What the cap adds to the ceiling, for the points that it has been applied to.
    pub fn price(&self, blocks: &[Block]) -> f64 {
        let price = |(excesses, block): (&Option<Box<Column>>, &Block)| {
            let excesses = &excesses.as_ref()?[..block.nodes.len];
            Some(excesses.iter().zip(&block.mass).map(|(excess, mass)| excess * mass).sum::<f64>())
        };
        self.excesses.iter().zip(blocks).filter_map(price).sum()
    }
}
