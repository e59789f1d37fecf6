//! Where the winner flips, and how Monte Carlo scatters, in sentences.

use super::{count, digits, list, percent, rough};
use crate::{
    analysis::explore::{Flip, Map, Repeats, Stretch, Sweep},
    scenario::{Entry, Scenario},
};

/// A slider's value, with all the digits that it has.
pub fn setting(value: f64) -> String {
    Entry::from(value).to_string().replace('-', "−")
}

fn measure(scenario: &Scenario, average: usize) -> &'static str {
    match average {
        0 if scenario.is_loss() => "Expected loss",
        0 => "Expected utility",
        _ => "Expected information",
    }
}

fn winner(scenario: &Scenario, design: usize) -> &str {
    &scenario.designs[design].name
}

/// Such as "Expected utility flips from B to A at 3.0894".
pub fn flip(scenario: &Scenario, flip: &Flip) -> String {
    let [from, to] = flip.winners.map(|design| winner(scenario, design));
    format!("{} flips from {from} to {to} at {}", measure(scenario, flip.average), setting(flip.at))
}

/// All that happens along one slider.
pub fn flips(scenario: &Scenario, sweep: &Sweep) -> String {
    let has_both = sweep.samples.iter().any(|(_, outcome)| !outcome.scores[1].is_empty());
    let mut sentences = Vec::new();
    for (average, stretches) in sweep.stretches.iter().enumerate().take(1 + usize::from(has_both)) {
        let own: Vec<Flip> =
            sweep.flips().into_iter().filter(|flip| flip.average == average).collect();
        sentences.extend(own.iter().map(|it| flip(scenario, it)));
        let measure = measure(scenario, average);
        // Where there is no flip to name the winners, they are named with their ranges.
        let place = |stretch: &Stretch| match stretches.len() {
            1 => "throughout".into(),
            _ => format!("from {} to {}", digits(stretch.from, 3), digits(stretch.to, 3)),
        };
        for stretch in stretches {
            let is_named = |design| own.iter().any(|flip| flip.winners.contains(&design));
            sentences.push(match stretch.winner {
                Some(design) if is_named(design) => continue,
                Some(design) => {
                    format!("{measure} picks {} {}", winner(scenario, design), place(stretch))
                }
                None if stretch.unsettled => format!("{measure} is not settled {}", place(stretch)),
                None => format!("{measure} names no winner {}", place(stretch)),
            });
        }
    }
    let reversals: Vec<String> = sweep
        .reversals()
        .iter()
        .map(|[from, to]| format!("from {} to {}", setting(*from), setting(*to)))
        .collect();
    let is_whole = sweep.stretches.iter().flatten().all(|stretch| !stretch.unsettled);
    let disagree = if is_whole { "The two disagree" } else { "The two disagree at least" };
    sentences.extend((!reversals.is_empty()).then(|| format!("{disagree} {}", list(&reversals))));
    sentences.iter().map(|sentence| format!("{sentence}.")).collect::<Vec<_>>().join(" ")
}

/// The shares of a map that each design wins, among its valid priors.
pub fn regions(scenario: &Scenario, map: &Map) -> String {
    let valid: Vec<_> =
        map.outcomes.iter().flatten().filter(|outcome| !outcome.scores[0].is_empty()).collect();
    let share =
        |count: usize| format!("{:.0}%", (100.0 * count as f64 / valid.len() as f64).max(1.0));
    let wins = |design: usize| {
        let count = valid.iter().filter(|outcome| outcome.winners[0] == Some(design)).count();
        (count > 0).then(|| format!("{} wins on {}", winner(scenario, design), share(count)))
    };
    let wins: Vec<String> = (0..scenario.designs.len()).filter_map(wins).collect();
    let unsettled = match valid.iter().filter(|outcome| outcome.unsettled[0]).count() {
        0 => String::new(),
        count => format!(" The winner is not settled on {}.", share(count)),
    };
    let findings = match valid.iter().filter(|outcome| outcome.is_reversal()).count() {
        _ if wins.is_empty() => "No clear winner has been found anywhere on this map.".into(),
        0 => format!("Of the priors on this map, {}.", list(&wins)),
        count => format!(
            "Of the priors on this map, {}; the two averages disagree on {}.",
            list(&wins),
            share(count)
        ),
    };
    findings + &unsettled
}

pub fn repeats(scenario: &Scenario, repeats: &Repeats) -> String {
    let Repeats { shared, separate, draws, .. } = repeats;
    let [leader, rival] = repeats.designs.map(|design| winner(scenario, design));
    let trials =
        format!("{} comparisons of {} draws each", count(shared.estimates.len()), count(*draws));
    let outcome = match shared.wrong.zip(separate.wrong) {
        Some((shared, separate)) => format!(
            "{leader} truly leads {rival} by {}. In {trials}, shared draws picked the wrong design {} of the time and separate draws {}.",
            rough(repeats.difference),
            percent(shared),
            percent(separate)
        ),
        None => format!(
            "Neither {leader} nor {rival} truly leads, so whichever of them the {trials} pick is luck."
        ),
    };
    let reason = match shared.sd / separate.sd {
        ..0.85 => {
            "Sharing helps, because the two utilities rise and fall together and their luck cancels."
        }
        1.15.. => "Here sharing hurts, because one utility rises where the other falls.",
        _ => "Here sharing changes little, because the two utilities do not move together.",
    };
    format!("{outcome} {reason}")
}
