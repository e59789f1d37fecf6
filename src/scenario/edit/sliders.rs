//! The fields that have sliders, and their names.

use super::{PriorKind, Slot, Terms, Tracks};
use crate::scenario::{Prior, Scenario};

/// A longer discrete prior is edited as a table.
pub const MOST_POINT_SLIDERS: usize = 12;

impl Tracks {
    /// In the order of the page, with each prior in the terms in which it is stated.
    pub fn sliders(&self, scenario: &Scenario) -> Vec<Slot> {
        scenario.sliders_in(|i| self.terms(scenario, i))
    }
}

impl Scenario {
    /// With each prior in its family's own settings.
    pub fn sliders(&self) -> Vec<Slot> {
        self.sliders_in(|_| None)
    }

    fn sliders_in(&self, terms: impl Fn(usize) -> Option<Terms>) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (i, parameter) in self.parameters.iter().enumerate() {
            let kind = PriorKind::of(&parameter.prior);
            match terms(i).filter(|_| kind.is_continuous()) {
                Some(terms) => slots.extend([0, 1].map(|k| Slot::Stated(i, terms, k))),
                None => slots.extend(kind.settings().iter().map(|key| Slot::Setting(i, key))),
            }
            if let Prior::Discrete { values, .. } = &parameter.prior
                && (2..=MOST_POINT_SLIDERS).contains(&values.len())
            {
                slots.extend((0..values.len()).map(|k| Slot::Probability(i, k)));
            }
        }
        slots.extend((0..self.correlations.len()).map(Slot::Rho));
        slots
    }

    /// Whether moving these sliders could turn one scenario into the other.
    pub fn differs_only_in(&self, other: &Self, keys: &[String]) -> bool {
        let levelled = |scenario: &Self| {
            let mut scenario = scenario.clone();
            for slot in keys.iter().filter_map(|key| self.slider(key)) {
                slot.write(&mut scenario, if let Slot::Stated(..) = slot { "" } else { "0.5" });
            }
            // Probabilities are rescaled as a slider moves, and only their leading digits last.
            let slots =
                scenario.sliders().into_iter().filter(|slot| matches!(slot, Slot::Probability(..)));
            let shares: Vec<String> = slots.map(|slot| slot.read(&scenario)).collect();
            for parameter in &mut scenario.parameters {
                if let Prior::Discrete { weights, .. } = &mut parameter.prior
                    && weights.len() <= MOST_POINT_SLIDERS
                {
                    weights.clear();
                }
            }
            (scenario, shares)
        };
        std::ptr::eq(self, other) || levelled(self) == levelled(other)
    }

    pub fn slider(&self, key: &str) -> Option<Slot> {
        let every_way = [None].into_iter().chain(Terms::ALL.map(Some));
        every_way.flat_map(|terms| self.sliders_in(|_| terms)).find(|slot| slot.key() == key)
    }
}

impl Slot {
    /// A slider's name in links and requests, such as `0.max`, `0.high90`, `0.p1` or `rho0`.
    pub fn key(self) -> String {
        match self {
            Self::Setting(i, key) => format!("{i}.{key}"),
            Self::Stated(i, Terms::Moments, k) => format!("{i}.{}", ["average", "cv"][k]),
            Self::Stated(i, terms, k) => format!("{i}.{}{}", terms.names()[k], terms.key()),
            Self::Probability(i, k) => format!("{i}.p{k}"),
            Self::Rho(i) => format!("rho{i}"),
            _ => self.place().0,
        }
    }

    /// A slider's name in a sentence or on an axis.
    pub fn title(self, scenario: &Scenario) -> String {
        let name = |i| Self::ParameterName(i).read(scenario);
        match self {
            Self::Setting(i, "value") => name(i),
            Self::Setting(i, key) => format!("{} of {}", PriorKind::setting_title(key), name(i)),
            Self::Stated(i, Terms::Moments, k) => {
                format!("{} of {}", ["mean", "CV (%)"][k], name(i))
            }
            Self::Stated(i, terms, k) => format!("{} end of {}", terms.names()[k], name(i)),
            Self::Probability(i, k) => {
                format!("P({} = {})", name(i), Self::PointValue(i, k).read(scenario))
            }
            Self::Rho(i) if let Some(correlation) = scenario.correlations.get(i) => {
                format!("correlation of {}", correlation.between.join(" and "))
            }
            _ => self.place().0,
        }
    }
}
