//! Edits to the permitted set of designs, and moving designs into and around the comparison.

use super::{Sheet, Track, blank, names::first_free};
use crate::scenario::{Design, Entry, Locked, Scenario, Search};

/// A field that limits the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restriction {
    Runs,
    Groups,
    MinRuns,
    MinSpacing,
    /// Inequalities, separated by semicolons.
    Constraints,
    /// A factor's allowed settings, as a list.
    Levels(usize),
}

impl Restriction {
    fn number(self, search: &mut Search) -> Option<&mut Option<Entry>> {
        match self {
            Self::Runs => Some(&mut search.runs),
            Self::Groups => Some(&mut search.groups),
            Self::MinRuns => Some(&mut search.min_runs),
            Self::MinSpacing => Some(&mut search.min_spacing),
            Self::Constraints | Self::Levels(_) => None,
        }
    }

    pub(super) fn read(self, scenario: &Scenario) -> String {
        let mut search = scenario.search.clone().unwrap_or_default();
        match self {
            Self::Constraints => search.constraints.join("; "),
            Self::Levels(j) => {
                let levels =
                    scenario.factors().get(j).into_iter().flat_map(|it| it.levels.iter().flatten());
                levels.map(Entry::to_string).collect::<Vec<_>>().join(", ")
            }
            _ => self
                .number(&mut search)
                .and_then(Option::take)
                .map(|it| it.to_string())
                .unwrap_or_default(),
        }
    }

    pub(super) fn write(self, scenario: &mut Scenario, text: &str) {
        let items = |separators: &'static [char]| {
            text.split(separators).map(str::trim).filter(|it| !it.is_empty())
        };
        match self {
            Self::Levels(j)
                if let Some(factor) =
                    scenario.regression_mut().and_then(|it| it.factors.get_mut(j)) =>
            {
                // Semicolons leave commas free to be decimal ones.
                let separators: &[char] =
                    if text.contains(';') { &[';'] } else { &[',', ' ', '\t'] };
                factor.levels = Some(items(separators).map(Entry::typed).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty());
            }
            _ => scenario.edit_search(|search| match self.number(search) {
                Some(number) => *number = (!text.trim().is_empty()).then(|| Entry::typed(text)),
                None if self == Self::Constraints => {
                    search.constraints = items(&[';']).map(String::from).collect()
                }
                None => {}
            }),
        }
    }

    pub(super) fn path(self) -> String {
        match self {
            Self::Runs => "search.runs".into(),
            Self::Groups => "search.groups".into(),
            Self::MinRuns => "search.min_runs".into(),
            Self::MinSpacing => "search.min_spacing".into(),
            Self::Constraints => "search.constraints".into(),
            Self::Levels(j) => format!("model.factors[{j}].levels"),
        }
    }
}

impl Scenario {
    /// A search with nothing set is left out of the file.
    pub fn edit_search(&mut self, edit: impl FnOnce(&mut Search)) {
        let mut search = self.search.take().unwrap_or_default();
        edit(&mut search);
        search.locked.take_if(|locked| locked.points.is_empty());
        self.search = Some(search).filter(|search| *search != Search::default());
    }

    pub fn locked(&self) -> Option<&Locked> {
        self.search.as_ref()?.locked.as_ref()
    }

    /// Locks the runs of a design, or starts an empty table of them.
    pub fn lock(&mut self, design: Option<usize>) {
        let design = design.and_then(|index| self.designs.get(index));
        let points = design.and_then(|it| it.points.as_deref().cloned());
        let points = points.unwrap_or(vec![vec![blank(); self.factors().len()]]);
        let runs = design.and_then(|it| it.runs.clone()).unwrap_or(vec![1.0.into(); points.len()]);
        self.edit_search(|search| search.locked = Some(Locked { points, runs }));
    }

    /// What a search depends on.
    pub fn without_designs(&self) -> Self {
        Self { title: None, notes: None, designs: Vec::new(), ..self.clone() }
    }

    /// Adds a design under a name that is free.
    pub fn adopt(&mut self, design: &Design) {
        let name =
            first_free(&design.name, " ", |name| self.designs.iter().any(|it| it.name == name));
        self.designs.push(Design { name, ..design.clone() });
    }

    /// Moves a design's point to the round or allowed setting nearest to `value`.
    pub fn move_point(&mut self, design: usize, cell: (usize, usize), value: f64) -> Option<()> {
        let factor = self.factors().get(cell.1)?;
        let (low, high) = (factor.min.number().ok()?, factor.max.number().ok()?);
        let levels = factor.levels.iter().flatten().filter_map(|level| level.number().ok());
        let track = Track::linear(low, high);
        let round = if factor.log_scale {
            super::rounded(value, 3)
        } else {
            track.value((value / track.step()).round() * track.step())
        };
        let setting = levels
            .min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs()))
            .unwrap_or(round.max(low).min(high));
        Sheet::Points(design).write(self, cell, &(setting + 0.0).to_string());
        Some(())
    }
}

impl Design {
    /// Each point's settings and its share of the effort, if all are numbers.
    pub fn shares(&self) -> Option<Vec<(Vec<f64>, f64)>> {
        let points = self.points.as_ref()?;
        let even = vec![1.0 / points.len() as f64; points.len()];
        let shares = self.amounts().map_or(Some(even), |amounts| super::shares(amounts))?;
        points
            .iter()
            .zip(shares)
            .map(|(point, share)| Some((super::numbers(point)?, share)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::edit::Slot;

    fn decay() -> Scenario {
        Scenario::from_json(include_str!("../../../public/examples/decay.json")).unwrap()
    }

    #[test]
    fn restrictions_read_back_and_leave_nothing_behind() {
        let mut scenario = decay();
        for (restriction, typed, shown) in [
            (Restriction::Runs, " 12", "12"),
            (Restriction::Constraints, "t > 1;t<9 ; ", "t > 1; t<9"),
            (Restriction::Levels(0), "0,2 4.5", "0, 2, 4.5"),
            (Restriction::Levels(0), "0; 2,5", "0, 2.5"),
        ] {
            Slot::Search(restriction).write(&mut scenario, typed);
            assert_eq!(Slot::Search(restriction).read(&scenario), shown);
            Slot::Search(restriction).write(&mut scenario, "");
            assert_eq!(scenario, decay());
        }
    }

    #[test]
    fn a_moved_point_is_round_allowed_and_in_range() {
        let mut scenario = decay();
        let mut moved = |levels: &str, value: f64| {
            Slot::Search(Restriction::Levels(0)).write(&mut scenario, levels);
            scenario.move_point(0, (1, 0), value);
            Sheet::Points(0).read(&scenario, (1, 0))
        };
        assert_eq!(
            [moved("", 3.3333), moved("", 99.0), moved("1, 5, 20", 4.0)],
            ["3.3", "24", "5"]
        );
    }
}
