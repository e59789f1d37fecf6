//! A table's rows, as the points of a joint prior.

use std::sync::Arc;

use super::{Role, listed, names::Names, table::Table, values::Values};
use crate::scenario::{Entry, JointPrior};

pub fn read(
    table: &Table,
    names: &Names,
    notes: &mut Vec<String>,
) -> Result<JointPrior, Vec<String>> {
    let (fields, weight, count) = (table.values(), table.field(Role::Weight), table.rows.len());
    let absent: Vec<String> = (names.quantities.iter().enumerate())
        .filter(|(i, _)| table.field(Role::Value(*i)).is_none())
        .map(|(_, it)| it.name.into())
        .collect();
    if !absent.is_empty() {
        notes.push(format!("The table has no draws of {}.", listed(absent)));
    }
    let mut values = Values::new(table, notes);
    let columns: Vec<_> =
        fields.iter().map(|(i, field)| values.quantity(field, &names.quantities[*i])).collect();
    let weights = weight.map(|field| values.weights(field));
    for field in fields.iter().map(|(_, field)| *field).chain(weight) {
        values.require(field, 0..count);
    }
    if let Some((field, weights)) = weight.zip(weights.as_ref())
        && weights.iter().all(|weight| *weight == Some(0.0))
    {
        values.refuse(0, field, "at least one weight must be above zero");
    }
    values.finish()?;
    let row = |i: usize| columns.iter().filter_map(|column| column[i]).map(Entry::from).collect();
    Ok(JointPrior {
        parameters: fields.iter().map(|(i, _)| names.quantities[*i].name.into()).collect(),
        rows: Arc::new((0..count).map(row).collect()),
        weights: weights.map(|it| Arc::new(it.into_iter().flatten().map(Entry::from).collect())),
    })
}
