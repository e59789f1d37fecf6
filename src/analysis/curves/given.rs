//! The prior of the other parameters, given each value at which a curve is drawn.

use crate::{
    analysis::{Panel, sample::Sample},
    prior::{Axis, Space},
};

pub struct Given {
    space: Space,
    axis: usize,
    parameter: usize,
    x: Vec<f64>,
    /// For each `x` of a discrete prior, the atoms that it stands for.
    bins: Vec<Vec<usize>>,
    /// Samples by their size. Each serves for every `x` if the others are independent of it.
    samples: Vec<(usize, Sample)>,
}

impl Given {
    pub fn new(space: Space, axis: usize, panel: &Panel, bins: Vec<Vec<usize>>) -> Self {
        let (parameter, x) = (panel.parameter, panel.x.clone());
        Self { space, axis, parameter, x, bins, samples: Vec::new() }
    }

    /// The prior given the value with this index.
    pub fn space(&self, index: usize) -> Space {
        match self.bins.get(index) {
            Some(bin) => self.space.given_atoms(self.axis, bin),
            None => self.space.given(self.axis, self.x[index]),
        }
    }

    /// About `count` points of that prior.
    pub fn sample(&mut self, index: usize, count: usize) -> &Sample {
        let is_independent =
            matches!(self.space.axes[self.axis], Axis::Continuous { coupled: false, .. });
        if !is_independent {
            self.samples.clear();
        }
        let place = self.samples.iter().position(|(size, _)| *size == count).unwrap_or_else(|| {
            self.samples.push((count, Sample::new(self.space(index), count)));
            self.samples.len() - 1
        });
        let (_, sample) = &mut self.samples[place];
        if is_independent {
            sample.set(self.parameter, self.x[index]);
        }
        sample
    }
}
