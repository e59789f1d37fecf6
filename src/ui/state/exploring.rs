//! The folded sections: what is open, and what has been found for them.

use std::{collections::BTreeMap, sync::Arc};

use leptos::prelude::*;

use super::Scored;
use crate::analysis::Panel;
use crate::analysis::explore::{Draws, Finding, Map, Repeats, Sweep};
use crate::course::Exhibit;
use crate::scenario::Scenario;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Flips,
    Why,
    Arithmetic,
    Draws,
    Shortcut,
    ByHand,
}

impl Section {
    pub const ALL: [Self; 6] =
        [Self::Flips, Self::Why, Self::Arithmetic, Self::Draws, Self::Shortcut, Self::ByHand];

    /// The same finding on a stage, whose names it shares. Only the editing of points has none.
    pub fn exhibit(self) -> Option<Exhibit> {
        match self {
            Self::Flips => Some(Exhibit::Flips),
            Self::Why => Some(Exhibit::Why),
            Self::Arithmetic => Some(Exhibit::Arithmetic),
            Self::Draws => Some(Exhibit::Draws),
            Self::Shortcut => Some(Exhibit::Shortcut),
            Self::ByHand => None,
        }
    }

    /// Its name in links.
    pub fn key(self) -> &'static str {
        self.exhibit().map_or("hand", Exhibit::key)
    }

    pub fn title(self) -> &'static str {
        self.exhibit().map_or("Explore by hand", Exhibit::title)
    }
}

/// A finding with the scenario that it describes.
pub type Found<T> = Arc<(Arc<Scenario>, T)>;

pub struct Exploring {
    /// Unfolded by the user or by a link.
    pub open: RwSignal<Vec<Section>>,
    /// On a stage, where they cannot fold.
    staged: RwSignal<Vec<Section>>,
    /// The keys of the sliders chosen for the plot or the map.
    pub along: RwSignal<Vec<String>>,
    pub draws: RwSignal<Draws>,
    /// By slider.
    pub sweeps: RwSignal<BTreeMap<String, Found<Sweep>>>,
    pub map: RwSignal<Option<Found<Map>>>,
    pub repeats: RwSignal<Option<Found<Option<Repeats>>>>,
    /// The curves and scores that stay behind as ghosts.
    pub pinned: RwSignal<Option<(Arc<Scored>, Vec<Panel>)>>,
    pub busy: RwSignal<bool>,
}

impl Exploring {
    pub fn new() -> Self {
        Self {
            open: RwSignal::default(),
            staged: RwSignal::default(),
            along: RwSignal::default(),
            draws: RwSignal::new(Draws { count: 30, seed: 1 }),
            sweeps: RwSignal::default(),
            map: RwSignal::default(),
            repeats: RwSignal::default(),
            pinned: RwSignal::default(),
            busy: RwSignal::new(false),
        }
    }

    pub fn shows(&self, section: Section) -> bool {
        [self.open, self.staged].iter().any(|sections| sections.with(|it| it.contains(&section)))
    }

    /// Shows the section for as long as the calling view lasts.
    pub fn stage(&self, section: Section) {
        let staged = self.staged;
        staged.update(|all| all.push(section));
        on_cleanup(move || {
            staged.update(|all| _ = all.iter().position(|it| *it == section).map(|k| all.remove(k)))
        });
    }

    pub fn show(&self, section: Section, shown: bool) {
        let is_open = |other: &Section| if *other == section { shown } else { self.shows(*other) };
        self.open.set(untrack(|| Section::ALL.into_iter().filter(is_open).collect()));
    }

    /// Forgets what belonged to the scenario before.
    pub fn clear(&self) {
        self.along.set(Vec::new());
        self.sweeps.set(BTreeMap::new());
        self.map.set(None);
        self.repeats.set(None);
        self.pinned.set(None);
    }

    pub fn accept(&self, scenario: &Arc<Scenario>, finding: Finding) {
        let scenario = scenario.clone();
        match finding {
            Finding::Sweep(sweep) => {
                self.sweeps.update(|sweeps| {
                    drop(sweeps.insert(sweep.slider.clone(), Arc::new((scenario, sweep))))
                });
            }
            Finding::Repeats(repeats) => self.repeats.set(Some(Arc::new((scenario, repeats)))),
            Finding::Map(map) => {
                // Moving a map's own sliders does not change it, so it need not go coarse again.
                let is_finer = |old: &Found<Map>| {
                    old.1.outcomes.len() > map.outcomes.len()
                        && (&old.1.sliders, old.1.ranges) == (&map.sliders, map.ranges)
                        && old.0.differs_only_in(&scenario, &map.sliders)
                };
                if !self.map.with_untracked(|old| old.as_ref().is_some_and(is_finer)) {
                    self.map.set(Some(Arc::new((scenario, map))));
                }
            }
        }
    }
}
