//! Helpers on other threads, which share no memory with this one: orders go out, and sums come back.

use std::{
    cell::RefCell,
    collections::VecDeque,
    sync::{Arc, mpsc},
};

use serde::{Deserialize, Serialize};

use super::{
    Integrand,
    batch::{Batch, Pass},
    integrand::Trouble,
};
use crate::{problem::Problem, scenario::Scenario};

/// More helpers than this would mostly wait for the parts of a job that are not shared.
pub const MOST_HELPERS: usize = 7;

/// The least and the most work after which a helper reports, and looks for a newer order. Each
/// report takes time, but work that is reported late is done twice.
const STEP: [u64; 2] = [500_000, 4_000_000];

/// The way to some [`Helper`]s. They may be slow, or never answer at all.
pub trait Crew {
    fn size(&self) -> usize;

    /// Replaces a helper's order. With none, it rests.
    fn send(&mut self, helper: usize, order: Option<Order>);

    /// The next message from any helper, if one has arrived.
    fn receive(&mut self) -> Option<Vec<f64>>;
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub(super) id: u32,
    pub(super) scenario: Arc<Scenario>,
    pub(super) allowed: f64,
    pub(super) exhaustive: bool,
    pub(super) troubles: Vec<Trouble>,
    pub(super) pieces: VecDeque<(usize, Batch)>,
}

/// One piece's sums. A message is several, each after its order's id, piece, work and length.
pub(super) struct Report {
    pub piece: usize,
    pub work: u64,
    pub sums: Vec<f64>,
}

#[derive(Default)]
struct Employment {
    crew: Option<Box<dyn Crew>>,
    latest_order: u32,
}

thread_local! {
    static EMPLOYMENT: RefCell<Employment> = RefCell::default();
}

/// Sets this thread's crew. By default it is a thread for each other core, where there are threads.
pub fn employ(crew: impl Crew + 'static) {
    EMPLOYMENT.with_borrow_mut(|employment| employment.crew = Some(Box::new(crew)));
}

/// Sends each helper what `order` makes of a new id, its index and the size of the crew.
pub(super) fn brief(order: &dyn Fn(u32, usize, usize) -> Order) -> u32 {
    EMPLOYMENT.with_borrow_mut(|Employment { crew, latest_order }| {
        *latest_order += 1;
        if cfg!(not(target_arch = "wasm32")) && crew.is_none() {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            *crew = Some(Box::new(Threads::new(MOST_HELPERS.min(cores - 1))));
        }
        if let Some(crew) = crew {
            let size = crew.size();
            (0..size)
                .for_each(|helper| crew.send(helper, Some(order(*latest_order, helper, size))));
        }
        *latest_order
    })
}

pub(super) fn reports(order: u32) -> Vec<Report> {
    let mut reports = Vec::new();
    EMPLOYMENT.with_borrow_mut(|Employment { crew, .. }| {
        while let Some(message) = crew.as_mut().and_then(|crew| crew.receive()) {
            let mut left = &message[..];
            while let &[id, piece, work, length, ref rest @ ..] = left {
                let sums;
                (sums, left) = rest.split_at(length as usize);
                let report =
                    || Report { piece: piece as usize, work: work as u64, sums: sums.into() };
                reports.extend((id == f64::from(order)).then(report));
            }
        }
    });
    reports
}

/// Lets the helpers rest, unless they have been given a newer order.
pub(super) fn dismiss(order: u32) {
    EMPLOYMENT.with_borrow_mut(|Employment { crew, latest_order }| {
        if let Some(crew) = crew.as_mut().filter(|_| *latest_order == order) {
            (0..crew.size()).for_each(|helper| crew.send(helper, None));
        }
    });
}

/// Works through an order. It keeps its integrand, since the next order is often of the same one.
#[derive(Default)]
pub struct Helper {
    known: Option<(Order, Integrand)>,
    /// With the work that had been done before it.
    pass: Option<(Pass, u64)>,
}

impl Helper {
    pub fn take(&mut self, order: Option<Order>) {
        self.pass = None;
        let Some(order) = order else {
            return self.known.iter_mut().for_each(|(order, ..)| order.pieces.clear());
        };
        let is_same = |(known, ..): &(Order, _)| {
            (&known.scenario, known.allowed, known.exhaustive)
                == (&order.scenario, order.allowed, order.exhaustive)
        };
        let kept = self.known.take().filter(is_same).map(|(_, integrand)| integrand);
        let made = kept.or_else(|| {
            let problem = Problem::new(&order.scenario).ok()?;
            let space = problem.parameters.space(problem.relevant());
            Some(Integrand::new(problem.into(), space, order.allowed, order.exhaustive))
        });
        self.known = made.map(|integrand| (order, integrand));
    }

    /// Works for a moment. Gives a message, which may be empty, and whether the order is done.
    pub fn step(&mut self) -> (Vec<f64>, bool) {
        let mut message = Vec::new();
        let Some((order, integrand)) = &mut self.known else { return (message, true) };
        let step = (STEP[0] * order.pieces.len() as u64 / 32).clamp(STEP[0], STEP[1]);
        let until = integrand.evaluator.work + step;
        while let Some((piece, batch)) = order.pieces.front()
            && integrand.evaluator.work < until
        {
            let (pass, before) = self.pass.get_or_insert_with(|| {
                integrand.assume(&order.troubles);
                (Pass::new(batch, integrand), integrand.evaluator.work)
            });
            let is_done = pass.advance(integrand);
            // New trouble changes how later nodes are treated, so it must be met in its turn.
            let is_sound = integrand.troubles().eq(&order.troubles);
            if is_done && is_sound {
                let (work, length) = (integrand.evaluator.work - *before, pass.sums.all().count());
                message.extend([order.id.into(), *piece as f64, work as f64, length as f64]);
                message.extend(pass.sums.all().map(|sum| *sum));
            }
            if is_done || !is_sound {
                self.pass = None;
                order.pieces.pop_front();
            }
        }
        (message, order.pieces.is_empty())
    }
}

/// Helpers on threads, which end when this is dropped.
pub struct Threads {
    orders: Vec<mpsc::Sender<Option<Order>>>,
    messages: mpsc::Receiver<Vec<f64>>,
}

impl Threads {
    pub fn new(size: usize) -> Self {
        let (outbox, messages) = mpsc::channel();
        let spawn = |_| {
            let ((orders, inbox), outbox) = (mpsc::channel(), outbox.clone());
            std::thread::Builder::new().spawn(move || help(&inbox, &outbox)).ok().map(|_| orders)
        };
        Self { orders: (0..size).filter_map(spawn).collect(), messages }
    }
}

fn help(inbox: &mpsc::Receiver<Option<Order>>, outbox: &mpsc::Sender<Vec<f64>>) {
    let mut helper = Helper::default();
    for order in inbox {
        helper.take(order);
        loop {
            if let Some(newer) = inbox.try_iter().last() {
                helper.take(newer);
            }
            let (message, is_done) = helper.step();
            if outbox.send(message).is_err() || is_done {
                break;
            }
        }
    }
}

impl Crew for Threads {
    fn size(&self) -> usize {
        self.orders.len()
    }

    fn send(&mut self, helper: usize, order: Option<Order>) {
        // Nothing depends on a helper.
        let _ = self.orders[helper].send(order);
    }

    fn receive(&mut self) -> Option<Vec<f64>> {
        self.messages.try_recv().ok()
    }
}
