//! Scrambled Sobol points and random draws. Each depends on the seed, its group and its number alone.

use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};
use sobol_burley::parts::{owen_scramble_rev, sobol_rev};

use super::batch::Block;
use crate::{
    number::{
        column::{BLOCK, Column},
        normal,
    },
    prior::Space,
};

/// The most points that one scramble of the sequence has.
pub const SCRAMBLE: usize = 1 << 16;

/// How many times too far out widened draws fall. At this, one in a hundred is near the horizon.
pub const WIDENING: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sampler {
    Random,
    Sobol,
    /// Sobol points for importance sampling. They reach well into the tails, and none is remote.
    Widened,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draws {
    pub sampler: Sampler,
    pub seed: u64,
    pub group: usize,
}

impl Draws {
    /// Writes every axis of some draws from `first` on, which do not span two blocks.
    pub fn place(self, space: &Space, first: usize, block: &mut Block) {
        let Block { nodes, weights, depth } = block;
        let (lanes, is_sobol) =
            (first % BLOCK..first % BLOCK + nodes.len, self.sampler != Sampler::Random);
        let mut rng = self.stream(first / if is_sobol { SCRAMBLE } else { BLOCK });
        let mut uniforms = [0.0; BLOCK];
        if self.sampler == Sampler::Widened {
            (*weights, *depth) = ([1.0; BLOCK], [0.0; BLOCK]);
        }
        for (index, axis) in space.axes.iter().enumerate() {
            match is_sobol {
                true => {
                    let start = first % SCRAMBLE - lanes.start;
                    sobol(start, index, rng.next_u32(), &mut uniforms[..lanes.end]);
                }
                false => random(&mut rng, &mut uniforms),
            }
            let (uniforms, tails) = (&uniforms[lanes.clone()], axis.tails());
            if self.sampler != Sampler::Widened || tails == [false; 2] {
                axis.draw(nodes, uniforms);
                continue;
            }
            let widened = uniforms.iter().enumerate().map(|(lane, p)| {
                let drawn = normal::score(*p, 1.0 - p);
                let z = WIDENING * drawn;
                weights[lane] *= WIDENING * libm::exp((drawn * drawn - z * z) / 2.0);
                depth[lane] += if tails[usize::from(z > 0.0)] { z * z } else { 0.0 };
                if depth[lane] > space.horizon {
                    weights[lane] = 0.0;
                }
                axis.at_score(z)
            });
            axis.write(nodes, widened);
        }
    }

    fn stream(self, part: usize) -> Xoshiro256PlusPlus {
        let key = Xoshiro256PlusPlus::seed_from_u64(self.seed).next_u64();
        Xoshiro256PlusPlus::seed_from_u64(key ^ (self.group as u64) << 32 ^ part as u64)
    }
}

fn random(rng: &mut Xoshiro256PlusPlus, uniforms: &mut Column) {
    for pair in uniforms.as_chunks_mut().0 {
        let bits = rng.next_u64();
        *pair = [uniform(bits as u32), uniform((bits >> 32) as u32)];
    }
}

/// One coordinate of some points, under Owen's scrambling. `first` is the start of a block.
#[multiversion::multiversion(targets = "simd")]
fn sobol(first: usize, axis: usize, scramble: u32, uniforms: &mut [f64]) {
    let digits = |number: usize| sobol_rev((number as u32).reverse_bits(), axis as u32);
    // The digits are linear in the bits of a point's number, so each bit doubles what is known.
    let mut points = [digits(first); BLOCK];
    for bit in 0..uniforms.len().next_power_of_two().ilog2() {
        let (known, direction) = (1 << bit, digits(1 << bit));
        for lane in 0..known {
            points[known + lane] = points[lane] ^ direction;
        }
    }
    for lane in 0..uniforms.len() {
        uniforms[lane] = uniform(owen_scramble_rev(points[lane], scramble).reverse_bits());
    }
}

#[inline(always)]
fn uniform(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / (1u64 << 32) as f64
}

/// Well-spread points in the open unit cube, for looking at a prior rather than scoring on it.
pub fn scrambled_sobol(
    count: usize,
    dimension: usize,
    seed: u32,
) -> impl Iterator<Item = Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.into());
    let mut columns = vec![vec![0.0; count]; dimension];
    for first in (0..count).step_by(SCRAMBLE) {
        for (axis, column) in columns.iter_mut().enumerate() {
            let (scramble, part) = (rng.next_u32(), first..count.min(first + SCRAMBLE));
            for (block, uniforms) in column[part].chunks_mut(BLOCK).enumerate() {
                sobol(block * BLOCK, axis, scramble, uniforms);
            }
        }
    }
    (0..count).map(move |point| columns.iter().map(|column| column[point]).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn points_past_one_scramble_are_new_ones() {
        let bits = |point: Vec<f64>| [point[0].to_bits(), point[1].to_bits()];
        let points: HashSet<_> = scrambled_sobol(2 * SCRAMBLE, 2, 0).map(bits).collect();
        assert_eq!(points.len(), 2 * SCRAMBLE);
    }

    #[test]
    fn sobol_points_put_one_in_each_box() {
        let points: Vec<_> = scrambled_sobol(4096, 20, 7).collect();
        let boxes = |[a, b]: [usize; 2], across: f64| {
            let cell = |point: &Vec<f64>| {
                ((point[a] * across) as u32, (point[b] * 4096.0 / across) as u32)
            };
            points.iter().map(cell).collect::<HashSet<_>>().len()
        };
        assert!((0..=12).all(|bits| boxes([0, 1], f64::from(1 << bits)) == 4096));
        assert!((0..20).all(|axis| boxes([axis, 0], 4096.0) == 4096));
    }
}
