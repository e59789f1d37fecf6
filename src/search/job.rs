//! A search worked through in short steps, so that it can be watched and cancelled.

use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use super::{
    Answer, Progress, Question, Request, Response,
    meter::{MILLISECOND, Meter},
    optimum, unscored,
};

const STEP: u64 = 3 * MILLISECOND;

pub struct Job {
    id: u32,
    meter: Rc<Meter>,
    search: Pin<Box<dyn Future<Output = Answer>>>,
    answer: Option<Answer>,
}

impl Job {
    pub fn new(Request { id, scenario, effort, question }: Request) -> Self {
        let meter = Rc::<Meter>::default();
        let (shared, effort) = (meter.clone(), effort.min(4));
        let search = Box::pin(async move {
            let answer = match question {
                Question::Optimum { plot } => {
                    optimum::optimum(scenario.clone(), effort, plot, &shared)
                        .await
                        .map(|found| Answer::Optimum(found.into()))
                }
                Question::Shortcut => optimum::shortcut(scenario.clone(), effort, &shared)
                    .await
                    .map(|found| Answer::Shortcut(found.into())),
            };
            let answer = unscored::explained(&scenario, answer, &shared).await;
            shared.begin("Done", 1.0);
            shared.reach(1.0);
            answer
        });
        Self { id, meter, search, answer: None }
    }

    /// Works for a few milliseconds.
    pub fn step(&mut self) -> Response {
        self.meter.allow(STEP);
        if self.answer.is_none()
            && let Poll::Ready(answer) =
                self.search.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            self.answer = Some(answer);
        }
        Response { id: self.id, progress: self.meter.progress(), answer: self.answer.clone() }
    }

    /// Works to the end, and shows `watch` the progress of each step.
    pub fn finish(mut self, mut watch: impl FnMut(&Progress)) -> Answer {
        loop {
            let Response { progress, answer, .. } = self.step();
            watch(&progress);
            if let Some(answer) = answer {
                return answer;
            }
        }
    }
}
