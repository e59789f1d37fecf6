//! Tasks as JSON. A table that an edit has left alone is not sent again.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Task;
use crate::scenario::Table;

/// The tables of the last task. The page and the worker each have this, and keep in step.
#[derive(Default)]
pub struct Kept(Vec<Arc<Table>>);

/// A task, and for each of its tables the place among the kept ones, if it was left out.
type Message<T> = Option<(T, Vec<Option<usize>>)>;

impl Kept {
    pub fn write(&mut self, mut task: impl Task) -> String {
        let last = std::mem::take(&mut self.0);
        let leave_out = |table: &mut Arc<Table>| {
            self.0.push(table.clone());
            last.iter()
                .position(|kept| Arc::ptr_eq(kept, table))
                .inspect(|_| *table = Arc::default())
        };
        let places: Vec<_> = tables(&mut task).into_iter().map(leave_out).collect();
        serde_json::to_string(&(task, places)).expect("a task is plain data")
    }

    /// `null` is no task.
    pub fn read<T: Task>(&mut self, json: &str) -> serde_json::Result<Option<T>> {
        let message: Message<T> = parse(json)?;
        let Some((mut task, places)) = message else { return Ok(None) };
        let last = std::mem::take(&mut self.0);
        for (table, place) in tables(&mut task).into_iter().zip(places) {
            place.iter().for_each(|place| table.clone_from(&last[*place]));
            self.0.push(table.clone());
        }
        Ok(Some(task))
    }
}

fn tables(task: &mut impl Task) -> Vec<&mut Arc<Table>> {
    let Some(scenario) = task.scenario() else { return Vec::new() };
    let points = scenario.designs.iter_mut().filter_map(|design| design.points.as_mut());
    points.chain(scenario.joint_prior.as_mut().map(|joint| &mut joint.rows)).collect()
}

/// The page reads files this way too, and so needs only one copy of the code that reads a scenario.
pub(super) fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(serde_path_to_error::Error::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{analysis::Request, protocol::worker, scenario::Scenario};

    #[test]
    fn only_changed_tables_are_sent_and_all_arrive() {
        let json = include_str!("../../public/examples/logistic.json");
        let mut scenario = Scenario::from_json(json).unwrap();
        let (mut page, mut worker) = (Kept::default(), Kept::default());
        let mut empty_tables_sent = |scenario: &Scenario| {
            let request = Request {
                id: 1,
                scenario: scenario.clone(),
                effort: 0,
                windows: Vec::new(),
                explain: false,
            };
            let json = page.write(worker::Task::Compare(request));
            assert!(worker.read::<worker::Task>("null").unwrap().is_none());
            let mut task: worker::Task = worker.read(&json).unwrap().unwrap();
            assert_eq!(task.scenario().unwrap(), scenario);
            json.matches(r#""points":[]"#).count()
        };
        assert_eq!(empty_tables_sent(&scenario), 0);
        scenario.designs.reverse();
        assert_eq!(empty_tables_sent(&scenario), scenario.designs.len());
        Arc::make_mut(scenario.designs[0].points.as_mut().unwrap())[0][0] = 0.25.into();
        assert_eq!(empty_tables_sent(&scenario), scenario.designs.len() - 1);
    }
}
