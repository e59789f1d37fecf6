//! The largest eigenvalue at every node of a block, by Jacobi's rotations, which need no branches.

use crate::{
    model::packed,
    number::column::{BLOCK, Column, update},
};

/// Destroys `matrix`, which is positive definite wherever the result is used.
#[multiversion::multiversion(targets("x86_64+avx2"))]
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
        let matters = |(entry, top): (&f64, &f64)| *top > 0.0 && entry.abs() > f64::EPSILON * top;
        if !pairs().any(|(p, q)| matrix[at(p, q)].iter().zip(&*out).any(matters)) {
            return;
        }
        for (p, q) in pairs() {
            let (mut cos, mut sin) = ([0.0; BLOCK], [0.0; BLOCK]);
            let [pp, qq, pq] =
                matrix.get_disjoint_mut([at(p, p), at(q, q), at(p, q)]).expect("p < q");
            for lane in 0..len {
                let (half_gap, off) = ((qq[lane] - pp[lane]) / 2.0, pq[lane]);
                let radius = (half_gap * half_gap + off * off).sqrt() + f64::MIN_POSITIVE;
                let tan = off / (half_gap + radius.copysign(half_gap));
                cos[lane] = 1.0 / (1.0 + tan * tan).sqrt();
                sin[lane] = tan * cos[lane];
                (pp[lane], qq[lane], pq[lane]) = (pp[lane] - tan * off, qq[lane] + tan * off, 0.0);
            }
            for k in (0..order).filter(|k| *k != p && *k != q) {
                let [kp, kq] = matrix.get_disjoint_mut([at(k, p), at(k, q)]).expect("p < q");
                for lane in 0..len {
                    let (a, b) = (kp[lane], kq[lane]);
                    (kp[lane], kq[lane]) =
                        (cos[lane] * a - sin[lane] * b, sin[lane] * a + cos[lane] * b);
                }
            }
        }
    }
}
