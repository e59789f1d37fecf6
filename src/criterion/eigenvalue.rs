//! The largest eigenvalue at every node of a block, by Jacobi's rotations, which need no branches.

use crate::{
    model::packed,
    number::{
        Lanes, Mask,
        column::{BLOCK, Column, sweep, update},
    },
};

/// Destroys `matrix`, which is positive definite wherever the result is used.
#[multiversion::multiversion(targets = "simd")]
pub(super) fn largest(matrix: &mut [Column], order: usize, out: &mut [f64]) {
    let len = out.len();
    let pairs = || (0..order).flat_map(|q| (0..q).map(move |p| (p, q)));
    let at = |i: usize, j: usize| packed(i.max(j), i.min(j));
    // Convergence is quadratic; the cap is for nodes whose matrix is rubbish.
    for _ in 0..30 {
        out.fill(0.0);
        (0..order)
            .map(|i| &matrix[packed(i, i)])
            .for_each(|d| update(out, d, d, |top, d, _| top.max(d)));
        let matters = |(p, q): (usize, usize)| {
            let (entry, mut found) = (&matrix[at(p, q)], Mask::NONE);
            sweep!(lanes in len => {
                let top = lanes.of(out);
                found = found | top.above(0.0) & lanes.of(entry).abs().above(f64::EPSILON * top)
            });
            found.any()
        };
        if !pairs().any(matters) {
            return;
        }
        for (p, q) in pairs() {
            let (mut cos, mut sin) = ([0.0; BLOCK], [0.0; BLOCK]);
            let [pp, qq, pq] =
                matrix.get_disjoint_mut([at(p, p), at(q, q), at(p, q)]).expect("p < q");
            sweep!(lanes in len => {
                let (low, high, off) = (lanes.of(pp), lanes.of(qq), lanes.of(pq));
                let (tan, cosine) = rotation(high - low, off);
                lanes.set(&mut cos, cosine);
                lanes.set(&mut sin, tan * cosine);
                lanes.set(pp, low - tan * off);
                lanes.set(qq, high + tan * off);
                lanes.set(pq, 0.0.into())
            });
            for k in (0..order).filter(|k| *k != p && *k != q) {
                let [kp, kq] = matrix.get_disjoint_mut([at(k, p), at(k, q)]).expect("p < q");
                rotate(&mut kp[..len], kq, &cos, &sin);
            }
        }
    }
}

/// The tangent and cosine that clear the entry `off` between diagonal entries `gap` apart.
#[inline(always)]
pub fn rotation(gap: Lanes, off: Lanes) -> (Lanes, Lanes) {
    let half_gap = 0.5 * gap;
    let radius = (half_gap * half_gap + off * off).sqrt() + f64::MIN_POSITIVE;
    let tan = off / (half_gap + half_gap.below(0.0).select(-radius, radius));
    (tan, 1.0 / (1.0 + tan * tan).sqrt())
}

#[inline(always)]
pub fn rotate(a: &mut [f64], b: &mut Column, cos: &Column, sin: &Column) {
    sweep!(at in a.len() => {
        let (x, y, cos, sin) = (at.of(a), at.of(b), at.of(cos), at.of(sin));
        at.set(a, cos * x - sin * y);
        at.set(b, sin * x + cos * y)
    });
}
