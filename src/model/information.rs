//! An information matrix at each node of a block.

use crate::number::column::{BLOCK, Column};

/// Where entry (i, j) of a symmetric matrix is kept, for j ≤ i.
#[inline(always)]
pub const fn packed(i: usize, j: usize) -> usize {
    i * (i + 1) / 2 + j
}

/// The entries (i, j) of a lower triangle, in [`packed`] order.
#[inline(always)]
pub fn triangle(order: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..order).flat_map(|i| (0..=i).map(move |j| (i, j)))
}

pub struct Information {
    pub order: usize,
    /// The lower triangle, as [`packed`].
    pub matrix: Vec<Column>,
    /// Per parameter, what the diagonal would be if each row were replaced by its noise.
    pub noise: Vec<Column>,
    /// 0, or NaN where a guard has failed.
    pub doubt: Column,
}

impl Information {
    pub fn new(order: usize) -> Self {
        let columns = |count| vec![[0.0; BLOCK]; count];
        Self {
            order,
            matrix: columns(packed(order, 0)),
            noise: columns(order),
            doubt: [0.0; BLOCK],
        }
    }

    pub fn clear(&mut self, len: usize) {
        let columns = self.matrix.iter_mut().chain(&mut self.noise).chain([&mut self.doubt]);
        columns.for_each(|column| column[..len].fill(0.0));
    }
}
