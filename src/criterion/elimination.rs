//! Gaussian elimination on the rows whose outer products sum to a matrix.
//!
//! Working on the rows avoids squaring the condition number. Each entry carries its own error, so
//! whether it is zero does not depend on the scale of its row or column. With complete pivoting the
//! multipliers L are well conditioned, and f64 is enough for LᵀL.

use nalgebra::DMatrix;

use crate::{
    formula::Violation,
    model::packed,
    number::{Precision, Tracked, Wide},
};

pub type Row = Vec<Tracked>;

pub struct Elimination {
    pub rank: usize,
    /// The logarithm of the product of the squared pivots and det LᵀL: log det at full rank.
    pub ln_determinant: f64,
    /// A bound on the relative error of the matrix.
    pub error: f64,
    /// The rank fell short on entries lost in rounding, rather than on exact zeros.
    pub doubtful: bool,
    /// The targets that are not combinations of the rows.
    pub inestimable: Vec<usize>,
    /// Rows whose outer products sum to G M⁻ Gᵀ, for the targets G.
    pub covariance: Vec<Row>,
}

pub fn identity(order: usize) -> Vec<Row> {
    let entry = |i, j| if i == j { Tracked::ONE } else { Tracked::ZERO };
    (0..order).map(|i| (0..order).map(|j| entry(i, j)).collect()).collect()
}

pub fn eliminate(
    mut rows: Vec<Row>,
    mut targets: Vec<Row>,
    order: usize,
    precision: &Precision,
) -> Elimination {
    let mut open: Vec<usize> = (0..order).collect();
    let mut multipliers = DMatrix::<f64>::zeros(rows.len(), order);
    let mut covariance: Vec<Row> = Vec::new();
    let (mut rank, mut ln_determinant, mut error, mut growth) = (0, 0.0, 0.0, 1.0);
    while let Some((row, column, uncertainty)) = choose_pivot(&rows[rank..], &open, precision) {
        open.retain(|other| *other != column);
        let (row, shortfall) = plainest(&rows[rank..], row, column, &open);
        growth *= shortfall;
        rows.swap(rank, rank + row);
        multipliers.swap_rows(rank, rank + row);
        let (done, rest) = rows.split_at_mut(rank + 1);
        let pivot = &done[rank];
        let reduce = |row: &mut Row| {
            let multiplier = row[column].over(&pivot[column], precision);
            open.iter().for_each(|&j| row[j].reduce(&multiplier, &pivot[j], precision));
            multiplier
        };
        multipliers[(rank, rank)] = 1.0;
        for (i, row) in rest.iter_mut().enumerate() {
            multipliers[(rank + 1 + i, rank)] = reduce(row).value.rounded().narrow();
        }
        covariance.push(targets.iter_mut().map(reduce).collect());
        ln_determinant += 2.0 * pivot[column].size.ln();
        error += 2.0 * uncertainty * shortfall + 4.0 * f64::EPSILON * growth * growth;
        rank += 1;
    }

    let lower = multipliers.columns(0, rank);
    let gram = DMatrix::from_fn(rank, rank, |i, j| lower.column(i).dot(&lower.column(j)));
    let gram = nalgebra::Cholesky::new_unchecked(gram).unpack();
    for k in 0..rank {
        ln_determinant += 2.0 * libm::log(gram[(k, k)]);
        let (earlier, rest) = covariance.split_at_mut(k);
        for (target, entry) in rest[0].iter_mut().enumerate() {
            for (j, row) in earlier.iter().enumerate() {
                entry.reduce(&Tracked::exact(gram[(k, j)].into()), &row[target], precision);
            }
            *entry = entry.over(&Tracked::exact(gram[(k, k)].into()), precision);
        }
    }
    let unsure = |row: &Row| open.iter().any(|&j| !row[j].error.is_zero());
    let is_left = |target: &usize| open.iter().any(|&j| !targets[*target][j].is_noise());
    Elimination {
        rank,
        ln_determinant,
        error,
        doubtful: rows[rank..].iter().any(unsure),
        inestimable: (0..targets.len()).filter(is_left).collect(),
        covariance,
    }
}

/// The row, the column, and the column's error relative to the pivot. Among the columns that are
/// equally accurate, the one with the largest entry wins.
fn choose_pivot(
    rows: &[Row],
    open: &[usize],
    precision: &Precision,
) -> Option<(usize, usize, f64)> {
    let mut best: Option<((Wide, Wide), _)> = None;
    for &column in open {
        let (mut largest, mut error) = ((0, Wide::ZERO), Wide::ZERO);
        for (i, entry) in rows.iter().map(|row| &row[column]).enumerate() {
            let is_noise = entry.is_noise();
            error = error.max(if is_noise { entry.error + entry.size } else { entry.error });
            if !is_noise && entry.size > largest.1 {
                largest = (i, entry.size);
            }
        }
        let uncertainty = error / largest.1;
        let key = (uncertainty.max(precision.epsilon * 1e3.into()), -largest.1);
        if !largest.1.is_zero() && best.is_none_or(|(least, _)| key < least) {
            best = Some((key, (largest.0, column, uncertainty.narrow())));
        }
    }
    best.map(|(_, pivot)| pivot)
}

/// The row to pivot on in place of `largest`, and how many times smaller its pivot is.
///
/// On a curve's plateau the rows are alike in one column, and graded by many decades in the others.
/// Subtracting any but the smallest would swamp those below it.
fn plainest(rows: &[Row], largest: usize, column: usize, others: &[usize]) -> (usize, f64) {
    let rest = |row: &Row| others.iter().fold(Wide::ZERO, |top, &j| top.max(row[j].size));
    let top = rows[largest][column].size;
    let mut best = (largest, rest(&rows[largest]) * 1e-3.into());
    for (i, row) in rows.iter().enumerate() {
        if row[column].size * 8.0.into() > top && !row[column].is_noise() && rest(row) < best.1 {
            best = (i, rest(row));
        }
    }
    (best.0, (top / rows[best.0][column].size).narrow())
}

/// `rows` times the inverse of the square matrix `by`, which has full rank. Gauss and Jordan's steps
/// are taken on the columns, so no column's scale can swamp another's.
pub fn divide(mut rows: Vec<Row>, mut by: Vec<Row>, precision: &Precision) -> Vec<Row> {
    let (mut open, mut pivots): (Vec<usize>, Vec<usize>) = ((0..by.len()).collect(), Vec::new());
    for k in 0..by.len() {
        let pivot = by[k].clone();
        let size = |j: &usize| if pivot[*j].is_noise() { f64::MIN } else { pivot[*j].size.ln() };
        let place = (0..open.len()).max_by(|a, b| size(&open[*a]).total_cmp(&size(&open[*b])));
        let column = open.swap_remove(place.expect("there is a column for each row"));
        for row in rows.iter_mut().chain(&mut by[k + 1..]) {
            let multiplier = row[column].over(&pivot[column], precision);
            for (entry, factor) in row.iter_mut().zip(&pivot) {
                entry.reduce(&multiplier, factor, precision);
            }
            row[column] = multiplier;
        }
        pivots.push(column);
    }
    rows.iter().map(|row| pivots.iter().map(|j| row[*j].clone()).collect()).collect()
}

/// Rows whose outer products sum to a symmetric matrix, by Cholesky with pivoting.
pub struct Root {
    pub rows: Vec<Row>,
    pub error: f64,
    pub doubtful: bool,
    /// Set unless the matrix is positive semi-definite.
    pub violation: Option<Violation>,
}

pub fn root(mut matrix: Vec<Tracked>, order: usize, precision: &Precision) -> Root {
    let at = |i: usize, j: usize| packed(i.max(j), i.min(j));
    let mut open: Vec<usize> = (0..order).collect();
    let mut root = Root { rows: Vec::new(), error: 0.0, doubtful: false, violation: None };
    loop {
        let uncertainty = |i: &usize| (matrix[at(*i, *i)].error / matrix[at(*i, *i)].size).ln();
        let usable = |i: &usize| {
            !matrix[at(*i, *i)].is_noise() && matrix[at(*i, *i)].value.rounded() > Wide::ZERO
        };
        let Some(k) = open
            .iter()
            .copied()
            .filter(usable)
            .min_by(|a, b| uncertainty(a).total_cmp(&uncertainty(b)))
        else {
            break;
        };
        let pivot = matrix[at(k, k)].clone();
        let mut row = vec![Tracked::ZERO; order];
        open.iter().for_each(|&j| row[j] = matrix[at(k, j)].over(&pivot, precision));
        open.retain(|other| *other != k);
        for (n, &i) in open.iter().enumerate() {
            let entry = matrix[at(k, i)].clone();
            open[..=n].iter().for_each(|&j| matrix[at(i, j)].reduce(&entry, &row[j], precision));
        }
        let scale = Tracked::exact(pivot.size.sqrt());
        root.rows.push(row.iter().map(|entry| entry.times(&scale, precision)).collect());
        root.error += (pivot.error / pivot.size).narrow();
    }
    for entry in open.iter().flat_map(|&i| open.iter().map(move |&j| at(i, j))).map(|i| &matrix[i])
    {
        root.doubtful |= !entry.error.is_zero();
        if !entry.is_noise() {
            let cause = "the information matrix is not positive semi-definite";
            root.violation = Some(Violation { cause, point: None, doubtful: false });
        }
    }
    root
}
