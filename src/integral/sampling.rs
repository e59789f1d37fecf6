//! Scrambled Sobol points and plain Monte Carlo. The nodes fall into independent groups, and the
//! spread of the groups' means gives the error.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Combination, Integrand, Role, Tally};
use crate::{
    number::column::{BLOCK, Column},
    prior::Nodes,
};

/// The most points that one scramble of the sequence has.
const SCRAMBLE: usize = 1 << 16;

pub struct Sampling {
    sobol: bool,
    seed: u64,
    groups: Vec<Tally>,
    /// The total that this round brings the nodes to.
    target: usize,
    group: usize,
    nodes: Nodes,
    uniforms: Vec<Column>,
    /// Student's t for a 99% interval.
    critical: f64,
    pub count: usize,
}

impl Sampling {
    pub fn new(integrand: &Integrand, sobol: bool, seed: u64, most: usize) -> Self {
        // Sobol points gain from being in few, long sequences.
        let groups = most.min(if sobol { 16 } else { 64 });
        let t =
            StudentsT::new(0.0, 1.0, groups as f64 - 1.0).expect("there are at least two groups");
        Self {
            sobol,
            seed,
            groups: vec![integrand.tally(); groups],
            target: most.min(if sobol { 1024 } else { 4096 }),
            group: 0,
            nodes: integrand.space.nodes(),
            uniforms: vec![[0.0; BLOCK]; integrand.space.axes.len().next_multiple_of(4)],
            critical: t.inverse_cdf(0.995),
            count: 0,
        }
    }

    /// Does one block. True when the round is complete.
    pub fn advance(&mut self, integrand: &mut Integrand) -> bool {
        let (done, groups) = (self.groups[self.group].weight as usize, self.groups.len());
        let share = (self.target + groups - 1 - self.group) / groups;
        let len = (share - done).min(BLOCK - done % BLOCK);
        self.draw(done, len, integrand.space.axes.len());
        self.nodes.len = len;
        for (axis, uniforms) in integrand.space.axes.iter().zip(&mut self.uniforms) {
            axis.draw(&mut self.nodes, &mut uniforms[..len]);
        }
        integrand.space.couple(&mut self.nodes);
        integrand.evaluate(&self.nodes, Role::Draws);
        integrand.accumulate(&[1.0; BLOCK][..len], &mut self.groups[self.group]);
        self.count += len;
        if done + len == share {
            self.group = (self.group + 1) % groups;
        }
        self.count == self.target
    }

    /// A node's draws depend on the seed, its group and its index alone.
    fn draw(&mut self, first: usize, len: usize, axes: usize) {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(self.group as u64);
        if self.sobol {
            rng.set_word_pos((first / SCRAMBLE) as u128);
            let scramble = rng.next_u32();
            for (set, columns) in self.uniforms.chunks_mut(4).enumerate() {
                for lane in 0..len {
                    let point = sobol_burley::sample_4d(
                        ((first + lane) % SCRAMBLE) as u32,
                        set as u32,
                        scramble,
                    );
                    columns.iter_mut().zip(point).for_each(|(column, p)| column[lane] = centred(p));
                }
            }
        } else {
            rng.set_word_pos((first * axes) as u128);
            for lane in 0..len {
                for column in &mut self.uniforms[..axes] {
                    column[lane] = (f64::from(rng.next_u32()) + 0.5) / 2f64.powi(32);
                }
            }
        }
    }

    pub fn mean(&self) -> Tally {
        self.groups[0].mean(self.groups.iter())
    }

    pub fn error(&self, of: &Combination) -> f64 {
        let means: Vec<f64> =
            self.groups.iter().map(|group| of.of(&group.signals) / group.weight).collect();
        let (count, unit) =
            (means.len() as f64, means.iter().fold(f64::MIN_POSITIVE, |top, x| top.max(x.abs())));
        let mean = means.iter().sum::<f64>() / count;
        let moment =
            |power: i32| means.iter().map(|x| ((x - mean) / unit).powi(power)).sum::<f64>();
        self.critical * unit * (moment(2) / (count * (count - 1.0))).sqrt()
    }

    /// Plans a round that doubles the nodes, or adds `most`. False if that is none.
    pub fn refine(&mut self, most: usize) -> bool {
        (self.target, self.group) = (self.target + self.target.min(most), 0);
        most > 0
    }
}

/// The generator gives the low end of a step of 2⁻²³, which may be 0.
fn centred(p: f32) -> f64 {
    f64::from(p) + 0.5f64.powi(24)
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
