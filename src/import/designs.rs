//! A table's rows, gathered into designs.

use std::{collections::HashMap, sync::Arc};

use super::{
    Role,
    names::{NOT_UTF8, Names, fold},
    quoted,
    table::Table,
    values::Values,
};
use crate::scenario::{Design, Entry, Scale, limits};

/// A design's name, and the indices of its rows.
type Group = (String, Vec<usize>);

pub fn read(
    table: &Table,
    names: &Names,
    file_name: &str,
    scale: Scale,
    notes: &mut Vec<String>,
) -> Result<Vec<Design>, Vec<String>> {
    let groups = groups(table, stem(file_name)).map_err(|fault| vec![fault])?;
    let (runs, weight) = (table.field(Role::Runs), table.field(Role::Weight));
    if runs.or(weight).is_none() {
        notes.push("There is no column of runs or weights, so each row is one run.".into());
    }
    for (i, (name, _)) in groups.iter().enumerate() {
        if let Some((twin, _)) = groups[..i].iter().find(|(other, _)| fold(other) == fold(name)) {
            notes.push(format!("Took {} and {} for two designs.", quoted(twin), quoted(name)));
        }
    }
    let mut values = Values::new(table, notes);
    let settings: Vec<_> = (table.values().into_iter())
        .map(|(i, field)| values.quantity(field, &names.quantities[i]))
        .collect();
    let (counts, weights) = (runs.map(|it| values.runs(it)), weight.map(|it| values.weights(it)));
    // With both columns, a design has runs if it gives any.
    let amounts = |rows: &[usize]| {
        let given = |column| rows.iter().any(|&i| table.rows[i].cell(column).is_some());
        let runs = runs.filter(|it| weight.is_none() || given(it.column));
        runs.zip(counts.as_ref()).or(weight.zip(weights.as_ref()))
    };
    for (name, rows) in &groups {
        for field in table.values().into_iter().map(|it| it.1).chain(amounts(rows).map(|it| it.0)) {
            values.require(field, rows.iter().copied());
        }
        let Some((field, amounts)) = amounts(rows) else { continue };
        if rows.iter().all(|&i| amounts[i] == Some(0.0)) {
            values.refuse(rows[0], field, &format!("every row of {} has 0 here", quoted(name)));
        } else if field.role == Role::Weight && scale == Scale::Total {
            values.refuse(rows[0], field, "the total scale needs whole runs, not weights");
        } else if let Some((field, weights)) = weight.zip(weights.as_ref())
            && let Some(i) = disagreement(rows, amounts, weights)
        {
            values.refuse(i, field, "the weights and the runs disagree; keep one of the columns");
        }
    }
    values.finish()?;

    let point = |i: usize| settings.iter().filter_map(|column| column[i]).collect::<Vec<f64>>();
    let design = |(name, rows): &Group| {
        let amounts = amounts(rows);
        let (rows, sizes) = match amounts {
            Some((_, it)) => (rows.clone(), rows.iter().filter_map(|&i| it[i]).collect()),
            None => merged(rows, point),
        };
        if let Some(&i) = rows.get(limits::POINTS.most) {
            let (row, refusal) = (table.rows[i].number, limits::POINTS.refusal());
            return Err(vec![format!("row {row}: {} is {refusal}", quoted(name))]);
        }
        let entries = |values: Vec<f64>| values.into_iter().map(Entry::from).collect::<Vec<_>>();
        let points = Some(Arc::new(rows.iter().map(|&i| entries(point(i))).collect()));
        let design = Design { name: name.clone(), points, ..Design::default() };
        Ok(match amounts.map(|(field, _)| field.role) {
            Some(Role::Weight) => Design { weights: Some(entries(sizes)), ..design },
            _ => Design { runs: Some(entries(sizes)), ..design },
        })
    };
    groups.iter().map(design).collect()
}

fn stem(file_name: &str) -> &str {
    let name = file_name.rsplit(['/', '\\']).next().unwrap_or_default();
    match name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim() {
        "" | "-" => "Imported",
        stem => stem,
    }
}

/// An empty name continues the design above, as under a merged cell.
fn groups(table: &Table, lone: &str) -> Result<Vec<Group>, String> {
    let is_filled = |column| table.rows.iter().any(|row| row.cell(column).is_some());
    let Some(field) = table.field(Role::Design).filter(|field| is_filled(field.column)) else {
        return Ok(vec![(lone.into(), (0..table.rows.len()).collect())]);
    };
    let (mut groups, mut name): (Vec<Group>, _) = (Vec::new(), String::new());
    for (i, row) in table.rows.iter().enumerate() {
        let fault = |cause: &str| table.fault(row.number, field, cause);
        if let Some(cell) = row.cell(field.column) {
            name = cell.text.replace(char::is_whitespace, " ");
            let heads = table.rows.get(i + 1).is_some_and(|it| it.cell(field.column).is_none());
            if name.contains(char::REPLACEMENT_CHARACTER) {
                return Err(fault(NOT_UTF8));
            } else if heads && row.cells.len() == 1 {
                continue;
            }
        }
        match groups.iter_mut().find(|(known, _)| *known == name) {
            Some((_, rows)) => rows.push(i),
            None if name.is_empty() => return Err(fault("the first row needs a design's name")),
            None => groups.push((name.clone(), vec![i])),
        }
        limits::DESIGNS.admit(groups.len()).map_err(|refusal| fault(&refusal))?;
    }
    Ok(groups)
}

/// The first row of each distinct point, and how many rows have it.
fn merged(rows: &[usize], point: impl Fn(usize) -> Vec<f64>) -> (Vec<usize>, Vec<f64>) {
    let (mut firsts, mut counts, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for &i in rows {
        let key: Vec<u64> = point(i).into_iter().map(f64::to_bits).collect();
        let place = *places.entry(key).or_insert(firsts.len());
        if place == firsts.len() {
            firsts.push(i);
            counts.push(0.0);
        }
        counts[place] += 1.0;
    }
    (firsts, counts)
}

/// A row whose share of the weight is not its share of the runs, allowing for rounded weights.
fn disagreement(rows: &[usize], runs: &[Option<f64>], weights: &[Option<f64>]) -> Option<usize> {
    let total = |column: &[Option<f64>]| rows.iter().map(|&i| column[i]).sum::<Option<f64>>();
    let (all_runs, all_weight) = (total(runs)?, total(weights)?);
    let gap = |i: usize| Some((runs[i]? / all_runs - weights[i]? / all_weight).abs());
    rows.iter().copied().find(|&i| gap(i) > Some(0.01))
}
