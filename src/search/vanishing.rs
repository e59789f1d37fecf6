//! Designs that lean on a promise of unlimited precision, and changes to the model that withdraw it.
//!
//! If the SD is proportional to the mean, a run at which the mean is 1e-16 is measured to within
//! 1e-17. The search duly puts runs there, but no instrument could make them.

use super::{
    group::{self, Group},
    region::{Region, replaced},
    rounding::multiple,
    searcher::Searcher,
};
use crate::scenario::{Family, Formula, Regression};

/// A run is suspect if its SD is below this share of the largest, and falls to 0 within the range.
const SMALL_SD: f64 = 1e-2;

/// Or if its SD is below this share, wherever the range ends.
const TINY_SD: f64 = 1e-6;

/// Or if it is within this share of the range from an end at which the model breaks down.
const TINY_GAP: f64 = 1e-9;

/// A point with less than this share of the design is a safeguard, and is not leant on.
const LIGHT: f64 = 1e-3;

/// The fixes keep the SD above this share of the largest, as a limit of quantification would.
const LEAST_SD: f64 = 0.1;

/// Where the SD gives no guide, a fix takes this share off the range.
const LEAST_GAP: f64 = 0.01;

pub struct Vanishing {
    pub factor: usize,
    /// The setting of the suspect run.
    pub setting: f64,
    /// Whether the precision grows as the factor falls.
    pub is_low: bool,
    /// Whether the SD is the cause. Otherwise the formula is, as a logarithm is at 0.
    pub is_sd: bool,
    /// Whether runs can come ever closer to a setting that is not permitted, so no design is best.
    pub is_unlimited: bool,
    /// A round setting that is far enough away.
    pub limit: f64,
    /// A round additive error that is large enough.
    error: f64,
}

impl Vanishing {
    /// Judged at the centre of the prior.
    pub fn find(searcher: &Searcher, region: &Region, groups: &[Group]) -> Option<Self> {
        let own = groups.iter().map(|group| group.point.clone());
        let points = region.sample(16 * region.factors.len(), 0).into_iter().chain(own);
        let largest = points.map(|point| searcher.sd_at(&point)).fold(0.0, f64::max);
        let least_size = LIGHT * group::total(groups);
        let free = groups.iter().filter(|group| !group.is_locked() && group.size >= least_size);
        let ends = (0..region.factors.len()).flat_map(|j| [(j, true), (j, false)]);
        free.flat_map(|group| ends.clone().map(move |end| (group, end)))
            .filter_map(|(group, (j, is_low))| {
                Self::towards(searcher, region, &group.point, j, is_low, largest)
            })
            .min_by_key(|found| !found.is_unlimited)
    }

    /// Whether the run at `point` leans on one end of factor `j`. `largest` is the largest SD.
    fn towards(
        searcher: &Searcher,
        region: &Region,
        point: &[f64],
        j: usize,
        is_low: bool,
        largest: f64,
    ) -> Option<Self> {
        let (range, setting) = (region.factors[j].range, point[j]);
        let [end, other] = if is_low { [range.min, range.max] } else { [range.max, range.min] };
        let share = searcher.sd_at(point) / largest;
        let (is_sd, span) = (share < SMALL_SD, range.max - range.min);
        let is_at_end = setting != end && (setting - end).abs() < TINY_GAP * span;
        if !region.factors[j].is_continuous() || !is_sd && !is_at_end {
            return None;
        }
        let at = |x: f64| replaced(point, j, x);
        // A binomial SD vanishes too, but the information fades with it.
        let keeps_gaining = |share: &f64| {
            let closer = at(end + share * (setting - end));
            searcher.information_at(&closer).is_none_or(|information| {
                Some(2.0 * information) >= searcher.information_at(point)
                    && (!is_sd || searcher.sd_at(&closer) <= searcher.sd_at(point))
            })
        };
        let breaks_down =
            searcher.information_at(&at(end)).is_none() || is_sd && searcher.sd_at(&at(end)) == 0.0;
        let is_unlimited = breaks_down
            && [0.9, 0.5, 0.1, 0.01].iter().all(keeps_gaining)
            && region.obeys_constraints(&at(end));
        let is_tiny = share < TINY_SD && searcher.scenario.regression()?.sd.is_some();
        if !is_unlimited && !is_tiny {
            return None;
        }
        let suffices = |step: f64| match is_sd {
            true => searcher.sd_at(&at(setting + step)) >= LEAST_SD * largest,
            false => step.abs() >= LEAST_GAP * span,
        };
        let mut steps = (0..60).rev().map(|halvings| libm::scalbn(other - setting, -halvings));
        let step = steps.find(|step| suffices(*step)).map(|long| {
            (50..100)
                .map(|i| long * f64::from(i) / 100.0)
                .find(|step| suffices(*step))
                .unwrap_or(long)
        });
        // With several factors, one alone may not be able to raise the SD that far.
        let step = step.or(is_unlimited.then_some(LEAST_SD * (other - setting)))?;
        let room = step.abs().min(0.5 * (other - setting - step).abs()).max(TINY_GAP * span);
        let round = multiple(setting + step, room, if is_low { f64::ceil } else { f64::floor });
        // The user's own runs stay within the range.
        let listed =
            searcher.rivals.iter().filter(|it| it.name.is_some()).flat_map(|it| &it.groups);
        let kept = listed.chain(&searcher.permitted.locked).map(|group| group.point[j]);
        let kept = kept.filter(|_| is_unlimited);
        let limit = kept.fold(round, if is_low { f64::min } else { f64::max });
        let error = multiple(LEAST_SD * largest, 0.5 * LEAST_SD * largest, f64::round);
        Some(Self { factor: j, setting, is_low, is_sd, is_unlimited, limit, error })
    }

    /// The model with the factor's range ending at the limit.
    pub fn narrowed(&self, model: &Regression) -> Regression {
        let mut model = model.clone();
        let factor = &mut model.factors[self.factor];
        *(if self.is_low { &mut factor.min } else { &mut factor.max }) = self.limit.into();
        model
    }

    /// The model with an error that does not shrink with the mean, if it has an SD to add that to.
    pub fn with_additive_error(&self, model: &Regression) -> Option<Regression> {
        let Formula(sd) =
            model.sd.as_ref().filter(|_| self.is_sd && model.family == Family::Normal)?;
        let error = crate::scenario::Entry::from(self.error);
        let sd = Formula(format!("sqrt(({sd})^2 + {error}^2)"));
        Some(Regression { sd: Some(sd), ..model.clone() })
    }
}
