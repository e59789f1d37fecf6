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
                let off = pq[lane];
                let tan;
                (tan, cos[lane], sin[lane]) = rotation(qq[lane] - pp[lane], off);
                (pp[lane], qq[lane], pq[lane]) = (pp[lane] - tan * off, qq[lane] + tan * off, 0.0);
            }
            for k in (0..order).filter(|k| *k != p && *k != q) {
                let [kp, kq] = matrix.get_disjoint_mut([at(k, p), at(k, q)]).expect("p < q");
                rotate(&mut kp[..len], kq, &cos, &sin);
            }
        }
    }
}

/// The tangent, cosine and sine that clear the entry `off` between diagonal entries `gap` apart.
#[inline(always)]
pub fn rotation(gap: f64, off: f64) -> (f64, f64, f64) {
    let half_gap = gap / 2.0;
    let radius = (half_gap * half_gap + off * off).sqrt() + f64::MIN_POSITIVE;
    let tan = off / (half_gap + radius.copysign(half_gap));
    let cos = 1.0 / (1.0 + tan * tan).sqrt();
    (tan, cos, tan * cos)
}

#[inline(always)]
pub fn rotate(a: &mut [f64], b: &mut [f64], cos: &Column, sin: &Column) {
    for (((a, b), cos), sin) in a.iter_mut().zip(b).zip(cos).zip(sin) {
        (*a, *b) = (cos * *a - sin * *b, sin * *a + cos * *b);
    }
}
