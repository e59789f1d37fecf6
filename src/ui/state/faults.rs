//! The draft's faults, each shown by the innermost part of the page that has claimed its place.

use leptos::prelude::*;

use super::memo;
use crate::report;
use crate::scenario::{Fault, Place, Scenario};

/// A pasted table can have a fault in every row; the first ones are enough to act on.
const MOST: usize = 200;

#[derive(Clone, Copy)]
pub struct Faults {
    pub all: RwSignal<Vec<Fault>>,
    claims: RwSignal<Vec<Place>>,
}

impl Faults {
    pub fn new() -> Self {
        Self { all: RwSignal::default(), claims: RwSignal::default() }
    }

    pub fn set(self, mut faults: Vec<Fault>) {
        faults.truncate(MOST);
        self.all.maybe_update(|all| std::mem::replace(all, faults) != *all);
    }

    pub fn any_within(self, place: &Place) -> bool {
        self.all.with(|faults| faults.iter().any(|fault| place.contains(&fault.place)))
    }

    /// The faults within `place` that no part inside it has claimed.
    pub fn claim(self, place: Place) -> Memo<Vec<Fault>> {
        self.claims.update(|claims| claims.push(place.clone()));
        let claimed = place.clone();
        on_cleanup(move || {
            self.claims.update(|claims| {
                claims.iter().position(|it| *it == claimed).map(|index| claims.swap_remove(index));
            })
        });
        memo(move || {
            let inner = |fault: &Fault, claim: &Place| {
                claim.0.len() > place.0.len() && claim.contains(&fault.place)
            };
            let mine = |fault: &&Fault| {
                place.contains(&fault.place)
                    && !self.claims.with(|all| all.iter().any(|it| inner(fault, it)))
            };
            self.all.with(|faults| faults.iter().filter(mine).cloned().collect())
        })
    }
}

/// A fault as a sentence of its own.
pub fn explain(scenario: &Scenario, fault: &Fault) -> String {
    report::sentence(&describe(scenario, fault, &Place::default()))
}

/// A fault in words, with its path below `within`: "Design B, points, row 4, column 1: …".
pub fn describe(scenario: &Scenario, fault: &Fault, within: &Place) -> String {
    let path = fault.place.0.strip_prefix(&within.0).unwrap_or_default();
    let parts = path.split('.').filter(|part| !part.is_empty()).flat_map(|part| {
        let mut pieces = part.split(['[', ']']);
        let key = pieces.next().unwrap_or_default();
        words(scenario, key, &pieces.filter_map(|index| index.parse().ok()).collect::<Vec<_>>())
    });
    match parts.collect::<Vec<_>>().join(", ") {
        path if path.is_empty() => fault.cause.clone(),
        path => report::capitalised(&format!("{path}: {}", fault.cause)),
    }
}

fn words(scenario: &Scenario, key: &str, indices: &[usize]) -> Vec<String> {
    let named = |noun: &str, i: usize, name: Option<&String>| {
        let name = name.filter(|name| !name.trim().is_empty());
        vec![format!("{noun} {:.40}", name.cloned().unwrap_or((i + 1).to_string()))]
    };
    let nouns: &[&str] = match (key, indices) {
        ("parameters", &[i]) => {
            return named("parameter", i, scenario.parameters.get(i).map(|it| &it.name));
        }
        ("factors", &[i]) => {
            return named("factor", i, scenario.factors().get(i).map(|it| &it.name));
        }
        ("designs", &[i]) => return named("design", i, scenario.designs.get(i).map(|it| &it.name)),
        ("targets" | "correlations", &[i]) => return named(key.trim_end_matches('s'), i, None),
        ("information_table", _) => &["point", "row", "column"],
        _ => &["row", "column"],
    };
    let indices = nouns.iter().zip(indices).map(|(noun, index)| format!("{noun} {}", index + 1));
    Some(key.replace('_', " ")).filter(|key| !key.is_empty()).into_iter().chain(indices).collect()
}
