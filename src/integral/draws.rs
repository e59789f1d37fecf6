//! Scrambled Sobol points and random draws. Each depends on the seed, its group and its number alone.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{
    number::column::BLOCK,
    prior::{Nodes, Space},
};

/// The most points that one scramble of the sequence has.
const SCRAMBLE: usize = 1 << 16;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draws {
    pub sobol: bool,
    pub seed: u64,
    pub group: usize,
}

impl Draws {
    /// Writes every axis of a block that starts with the draw `first`.
    pub fn place(self, space: &Space, first: usize, nodes: &mut Nodes) {
        let (mut rng, axes) = (ChaCha8Rng::seed_from_u64(self.seed), space.axes.len());
        rng.set_stream(self.group as u64);
        if self.sobol {
            rng.set_word_pos((first / SCRAMBLE) as u128);
            let (scramble, mut uniforms) = (rng.next_u32(), [[0.0; BLOCK]; 4]);
            for (set, axes) in space.axes.chunks(4).enumerate() {
                for lane in 0..nodes.len {
                    let number = ((first + lane) % SCRAMBLE) as u32;
                    let point = sobol_burley::sample_4d(number, set as u32, scramble);
                    uniforms
                        .iter_mut()
                        .zip(point)
                        .for_each(|(column, p)| column[lane] = centred(p));
                }
                for (axis, uniforms) in axes.iter().zip(&uniforms) {
                    axis.draw(nodes, &uniforms[..nodes.len]);
                }
            }
        } else {
            rng.set_word_pos((first * axes) as u128);
            let (mut words, mut uniforms) = (vec![0u32; nodes.len * axes], [0.0; BLOCK]);
            rng.fill(&mut words[..]);
            let words = &words[..];
            for (index, axis) in space.axes.iter().enumerate() {
                for lane in 0..nodes.len {
                    uniforms[lane] =
                        (f64::from(words[lane * axes + index]) + 0.5) / (1u64 << 32) as f64;
                }
                axis.draw(nodes, &uniforms[..nodes.len]);
            }
        }
    }
}

/// The generator gives the low end of a step of 2⁻²³, which may be 0.
fn centred(p: f32) -> f64 {
    f64::from(p) + 1.0 / (1 << 24) as f64
}

/// Well-spread points in the open unit cube, for looking at a prior rather than scoring on it.
pub fn scrambled_sobol(
    count: usize,
    dimension: usize,
    seed: u32,
) -> impl Iterator<Item = Vec<f64>> {
    (0..count as u32).map(move |i| {
        (0..dimension as u32).map(|j| centred(sobol_burley::sample(i, j, seed))).collect()
    })
}
