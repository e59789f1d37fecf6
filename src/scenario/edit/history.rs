//! Undo and redo.

use std::sync::Arc;

use crate::scenario::Scenario;

/// Tells one control's run of edits, such as a drag or a burst of typing, from another's.
pub type Gesture = u32;

#[derive(Clone, Debug)]
pub struct History {
    /// Oldest first.
    pub past: Vec<Arc<Scenario>>,
    pub present: Arc<Scenario>,
    /// The next one to redo is last.
    pub future: Vec<Arc<Scenario>>,
    /// The gesture under way, and the draft from which it started.
    gesture: Option<(Gesture, Arc<Scenario>)>,
}

impl History {
    pub fn new(present: Arc<Scenario>) -> Self {
        Self { past: Vec::new(), present, future: Vec::new(), gesture: None }
    }

    pub fn gesture(&self) -> Option<Gesture> {
        self.gesture.as_ref().map(|(gesture, _)| *gesture)
    }

    /// Makes `next` the draft, as one step.
    pub fn replace(&mut self, next: Arc<Scenario>) {
        self.finish();
        if next != self.present {
            self.past.push(std::mem::replace(&mut self.present, next));
            self.future.clear();
            self.past.drain(..self.past.len().saturating_sub(self.depth()));
        }
    }

    /// The edits of one gesture are one step. Each starts again from the draft as it was before
    /// the gesture, so that nothing typed or dragged through on the way leaves a trace.
    pub fn amend(&mut self, gesture: Gesture, edit: impl FnOnce(&mut Scenario)) {
        let start = match self.gesture.take() {
            Some((current, start)) if current == gesture => {
                self.past.pop_if(|last| Arc::ptr_eq(last, &start));
                start
            }
            _ => self.present.clone(),
        };
        let mut next = Scenario::clone(&start);
        edit(&mut next);
        self.present = start.clone();
        self.replace(Arc::new(next));
        self.gesture = Some((gesture, start));
    }

    pub fn finish(&mut self) {
        self.gesture = None;
    }

    pub fn undo(&mut self) {
        self.finish();
        step(&mut self.past, &mut self.present, &mut self.future);
    }

    pub fn redo(&mut self) {
        self.finish();
        step(&mut self.future, &mut self.present, &mut self.past);
    }

    /// Steps to keep: fewer where each may hold its own copy of a large table.
    fn depth(&self) -> usize {
        (10_000_000 / self.present.table_cells().max(1)).clamp(10, 1000)
    }
}

fn step(from: &mut Vec<Arc<Scenario>>, present: &mut Arc<Scenario>, to: &mut Vec<Arc<Scenario>>) {
    to.extend(from.pop().map(|next| std::mem::replace(present, next)));
}

impl Scenario {
    /// About how many cells its large tables hold.
    pub fn table_cells(&self) -> usize {
        let joint = self.joint_prior.iter().map(|joint| joint.rows.len() * joint.parameters.len());
        let designs = self.designs.iter().map(|design| {
            let points = design.points.as_ref().map_or(0, |points| points.len());
            let order = design.order().unwrap_or(1);
            points * self.factors().len() + design.table_length().unwrap_or(0) * order * order
        });
        joint.chain(designs).sum()
    }
}
