//! A design as a table, and as a list of runs in random order.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};

use super::csv::{self, Cell};
use crate::problem::Problem;
use crate::scenario::{Design, Fault, Place, Scenario};

/// About the rows of a spreadsheet.
const MOST_RUNS: f64 = 1e6;

pub fn design(scenario: &Scenario, index: usize) -> Result<String, Vec<Fault>> {
    let Checked { design, points, .. } = Checked::new(scenario, index)?;
    let counts = design.counts();
    let heading = heading(scenario, "design", if counts.is_some() { "runs" } else { "weight" });
    let rows = points.iter().enumerate().map(|(k, (point, share))| {
        row(
            design.name.as_str().into(),
            point,
            Cell::Number(counts.as_ref().map_or(*share, |runs| runs[k])),
        )
    });
    Ok(csv::write(heading, rows))
}

/// The order depends on the design and the scenario's seed alone.
pub fn run_sheet(scenario: &Scenario, index: usize) -> Result<String, Vec<Fault>> {
    let Checked { design, points, seed } = Checked::new(scenario, index)?;
    let refuse = |cause: &str| vec![Place::of("designs").index(index).fault(cause)];
    let cause = "a run sheet needs whole runs, not weights; give the search a total of runs";
    let counts = design.counts().ok_or_else(|| refuse(cause))?;
    if counts.iter().sum::<f64>() > MOST_RUNS {
        return Err(refuse("past the limit of 1,000,000 runs a run sheet"));
    }
    // Sorting by random keys, unlike a library's shuffle, gives the same order in every release.
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let runs =
        counts.iter().enumerate().flat_map(|(k, count)| std::iter::repeat_n(k, *count as usize));
    let mut runs: Vec<(u64, usize)> = runs.map(|k| (rng.next_u64(), k)).collect();
    runs.sort_unstable();
    let rows = (1..)
        .zip(runs)
        .map(|(run, (_, k))| row(Cell::Number(f64::from(run)), &points[k].0, Cell::Empty));
    Ok(csv::write(heading(scenario, "run", "response"), rows))
}

struct Checked<'a> {
    design: &'a Design,
    points: Vec<(Vec<f64>, f64)>,
    seed: u64,
}

impl<'a> Checked<'a> {
    fn new(scenario: &'a Scenario, index: usize) -> Result<Self, Vec<Fault>> {
        let seed = Problem::new(scenario)?.plan.seed;
        let found = scenario
            .designs
            .get(index)
            .and_then(|design| Some(Self { design, points: design.shares()?, seed }));
        found.ok_or_else(|| {
            vec![Place::of("designs").fault("there is no design with points to list")]
        })
    }
}

fn heading<'a>(scenario: &'a Scenario, first: &'a str, last: &'a str) -> Vec<Cell<'a>> {
    let factors = scenario.factors().iter().map(|factor| match &factor.unit {
        Some(unit) => format!("{} ({unit})", factor.name).into(),
        None => factor.name.as_str().into(),
    });
    [first.into()].into_iter().chain(factors).chain([last.into()]).collect()
}

fn row<'a>(first: Cell<'a>, point: &[f64], last: Cell<'a>) -> Vec<Cell<'a>> {
    [first].into_iter().chain(point.iter().copied().map(Cell::Number)).chain([last]).collect()
}
