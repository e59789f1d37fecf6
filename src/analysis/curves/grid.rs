//! The values of a parameter at which its curves are found, and its prior there.

use crate::{
    analysis::Panel,
    number::sort_by,
    prior::{Atoms, Continuous},
};

/// A discrete prior with more distinct values than this is drawn as a curve through bins.
const MOST_POINTS: usize = 40;

pub fn grid(prior: &Continuous, window: Option<[f64; 2]>, count: usize, panel: &mut Panel) {
    let [low, high] = window
        .filter(|[low, high]| low < high && (high - low).is_finite())
        .unwrap_or_else(|| prior.bulk());
    panel.logarithmic = prior.logarithmic() && low > 0.0;
    let between = |share: f64| {
        if panel.logarithmic {
            (low.ln() + share * (high.ln() - low.ln())).exp().clamp(low, high)
        } else {
            low + share * (high - low)
        }
    };
    panel.x = (0..count).map(|k| between(k as f64 / (count - 1) as f64)).collect();
    // Points on both sides of an edge let the density drop straight down.
    let hair = |x: f64| 1e-7 * if panel.logarithmic { x } else { high - low };
    let edges = prior.support.into_iter().filter(|edge| (low..=high).contains(edge));
    for edge in edges {
        panel.x.retain(|x| (x - edge).abs() > 2.0 * hair(edge));
        panel.x.extend(
            [edge - hair(edge), edge + hair(edge)].into_iter().filter(|x| (low..=high).contains(x)),
        );
    }
    // A prior much narrower than the window would fall between the points.
    let inside = |x: &&f64| (prior.bulk()[0]..=prior.bulk()[1]).contains(*x);
    if window.is_some() && panel.x.iter().filter(inside).count() < 16 {
        panel.x.extend(
            (-9..=9)
                .map(|k| prior.at_score(f64::from(k) / 3.0))
                .filter(|x| (low..=high).contains(x)),
        );
    }
    sort_by(&mut panel.x, |x| *x);
    let density = |x: &f64| prior.density(*x) * if panel.logarithmic { *x } else { 1.0 };
    panel.prior = panel.x.iter().map(|x| density(x).min(1e300)).collect();
}

/// Groups the atoms by the parameter's value: one group a value, or bins of equal mass.
pub fn bin(atoms: &Atoms, panel: &mut Panel) -> Vec<Vec<usize>> {
    let column = atoms
        .columns
        .iter()
        .position(|column| *column == panel.parameter)
        .expect("the axis holds the parameter");
    let value = |atom: usize| atoms.row(atom)[column];
    let mut order: Vec<usize> = (0..atoms.shares.len()).collect();
    sort_by(&mut order, |atom| value(*atom));
    let mut bins: Vec<Vec<usize>> =
        order.chunk_by(|a, b| value(*a) == value(*b)).map(<[_]>::to_vec).collect();
    let mass = |bin: &[usize]| bin.iter().map(|atom| atoms.shares[*atom]).sum::<f64>();
    panel.discrete = bins.len() <= MOST_POINTS;
    if !panel.discrete {
        let (count, mut below) = ((bins.len() / 8).clamp(8, 32), 0.0);
        let mut merged = vec![Vec::new(); count];
        for bin in bins {
            let share = mass(&bin);
            merged[(((below + share / 2.0) * count as f64) as usize).min(count - 1)].extend(bin);
            below += share;
        }
        bins = merged.into_iter().filter(|bin| !bin.is_empty()).collect();
    }
    let centre = |bin: &Vec<usize>| {
        let offset = |atom: &usize| (value(*atom) - value(bin[0])) * atoms.shares[*atom];
        value(bin[0]) + bin.iter().map(offset).sum::<f64>() / mass(bin)
    };
    panel.x = bins.iter().map(centre).collect();
    let width = |k: usize| {
        let (before, after) = (k.saturating_sub(1), (k + 1).min(bins.len() - 1));
        if panel.discrete || before == after {
            1.0
        } else {
            (panel.x[after] - panel.x[before]) / (after - before) as f64
        }
    };
    panel.prior = bins.iter().enumerate().map(|(k, bin)| mass(bin) / width(k)).collect();
    bins
}
