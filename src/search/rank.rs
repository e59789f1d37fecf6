//! Refusals of a request that allows too few distinct points to estimate what is asked.

use super::{group::Group, permitted::place, searcher::Searcher};
use crate::{report::optimum as words, scenario::Fault};

/// By counting alone, before any search.
pub fn check_count(searcher: &Searcher) -> Result<(), Fault> {
    let (criterion, permitted) = (&searcher.problem.criterion, &searcher.permitted);
    let needed = criterion.order().div_ceil(searcher.surface.rows.width() / criterion.parameters);
    let most = permitted.locked.len().saturating_add(permitted.free_groups());
    if !searcher.needs_rank() || most >= needed {
        return Ok(());
    }
    Err(place(limiting_key(searcher, needed)).fault(format!(
        "{} {} need at least {needed} distinct points, but the runs and groups allow only {most}",
        criterion.order(),
        unknowns(searcher),
    )))
}

/// Counting misses points that say nothing new, such as a control at which the response is certain.
/// So if the design `found` is singular, this finds how many more points would mend it.
pub fn check_found(searcher: &Searcher, found: &[Group]) -> Result<(), Fault> {
    let (permitted, locked) = (&searcher.permitted, &searcher.permitted.locked);
    if permitted.free_groups() >= searcher.problem.criterion.parameters
        || searcher.can_estimate(found)
    {
        return Ok(());
    }
    let points = permitted.region.sample(4 * searcher.problem.criterion.parameters + 16, 0);
    let points = points.into_iter().filter(|point| searcher.information_at(point) > Some(0.0));
    let mut added: Vec<Group> = points.map(|point| Group::new(point, 1.0)).collect();
    let suffices = |added: &[Group]| {
        let groups = [&locked[..], added].concat();
        !groups.is_empty() && searcher.can_estimate(&groups)
    };
    if !suffices(&added) {
        return Ok(());
    }
    for i in (0..added.len()).rev() {
        let point = added.remove(i);
        if !suffices(&added) {
            added.insert(i, point);
        }
    }
    let (more, room) = (added.len(), permitted.free_groups());
    if more <= room {
        return Ok(());
    }
    let beyond = if locked.is_empty() { "" } else { " besides the locked ones" };
    let mut cause = format!(
        "estimating the {} takes {more} distinct point{}{beyond}, but there is room for {}",
        unknowns(searcher),
        if more == 1 { "" } else { "s" },
        if room == 0 { "none".into() } else { format!("only {room}") },
    );
    if let Some(idle) = locked.iter().find(|it| searcher.information_at(&it.point) == Some(0.0)) {
        let setting = words::setting(searcher.scenario.factors(), &idle.point);
        cause += &format!(". Under this model, runs at {setting} give no information");
    }
    let groups = locked.len() + more;
    let runs = super::group::total(locked) + more as f64 * permitted.least;
    let wanted = [
        permitted.runs.is_some_and(|now| now < runs).then(|| format!("{runs} runs")),
        (permitted.groups < groups).then(|| format!("{groups} groups")),
    ];
    let wanted: Vec<String> = wanted.into_iter().flatten().collect();
    cause += &format!(". Allow at least {}", wanted.join(" and "));
    Err(place(limiting_key(searcher, groups)).fault(cause))
}

/// The key of the search that leaves no room for this many groups.
fn limiting_key(searcher: &Searcher, groups: usize) -> &'static str {
    match &searcher.permitted {
        permitted if permitted.groups < groups && permitted.spacing.is_none() => "groups",
        permitted if permitted.least > 1.0 => "min_runs",
        _ => "runs",
    }
}

fn unknowns(searcher: &Searcher) -> &'static str {
    if searcher.problem.criterion.targets.is_some() { "targets" } else { "parameters" }
}
