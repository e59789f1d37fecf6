//! The sensitivity function as plot data.

use super::{
    Axis, Curve, Map, Plot, Sensitivity,
    group::Group,
    region::{Factor, product, replaced},
    searcher::Searcher,
    weighted::Weighted,
};

pub async fn sensitivity(searcher: &mut Searcher, weighted: &Weighted) -> Option<Sensitivity> {
    let (certificate, region) = (weighted.certificate.as_ref()?, searcher.permitted.region.clone());
    let (utility, groups) = (&mut searcher.utility, &certificate.groups);
    let affordable = (6e8 as u64 / (utility.cost() * utility.rule.count as u64)) as usize;
    utility.smoothing = certificate.smoothing;
    utility.cap_at(certificate.cap);
    utility.assess(groups, false).await;
    let mut values = async |points: Vec<Vec<f64>>| {
        let heights = utility.scan(&points, 0.0).await.into_iter().zip(&points);
        heights
            .map(|(d, point)| (d.is_finite() && region.contains(point)).then_some(d))
            .collect::<Vec<_>>()
    };
    // The design's own settings are included, so that the plot touches 1 where it should.
    let axis_of = |j: usize, count: usize, own: &[Group]| {
        axis(j, &region.factors[j], count, own.iter().map(|group| group.point[j]))
    };
    let plot = match region.factors.len() {
        1 => {
            let axis = axis_of(0, 120, groups);
            Plot::Curve(Curve {
                values: values(product(std::slice::from_ref(&axis.settings))).await,
                axis,
            })
        }
        2 => {
            let own = &groups[..groups.len().min(12)];
            let axes = [0, 1].map(|j| axis_of(j, (affordable.isqrt() / 2).clamp(10, 25), own));
            let all = values(product(&axes.clone().map(|axis| axis.settings))).await;
            Plot::Map(Map {
                values: all.chunks(axes[0].settings.len()).map(<[_]>::to_vec).collect(),
                axes,
            })
        }
        count => {
            let mut heaviest = groups.clone();
            heaviest.sort_by(|a, b| b.size.total_cmp(&a.size));
            heaviest.truncate((affordable / (40 * count)).clamp(2, 30));
            let mut profiles = Vec::new();
            for j in 0..count {
                let (axis, mut highest) = (axis_of(j, 16, &heaviest), Vec::new());
                for x in &axis.settings {
                    let line = values(
                        heaviest.iter().map(|group| replaced(&group.point, j, *x)).collect(),
                    )
                    .await;
                    highest.push(line.into_iter().flatten().reduce(f64::max));
                }
                profiles.push(Curve { axis, values: highest });
            }
            Plot::Profiles(profiles)
        }
    };
    utility.smoothing = 0.0;
    utility.cap_at(f64::INFINITY);
    Some(Sensitivity {
        peak: certificate.peak.min(f64::MAX),
        efficiency_bound: weighted.bound,
        plot,
    })
}

/// The levels, or else `count` settings even on the factor's scale, as many on its ruler, and `more`.
pub fn axis(index: usize, factor: &Factor, count: usize, more: impl Iterator<Item = f64>) -> Axis {
    let mut settings = factor.grid(count);
    if factor.is_continuous() {
        settings
            .extend((0..count).map(|i| factor.range.at(i as f64 / (count - 1) as f64)).chain(more));
        settings.sort_by(f64::total_cmp);
        settings.dedup_by(|a, b| *a - *b <= 1e-12 * b.abs());
    }
    Axis {
        factor: index,
        settings,
        discrete: !factor.is_continuous(),
        logarithmic: factor.range.logarithmic,
    }
}
