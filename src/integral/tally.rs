//! Weighted sums of the signals over some nodes.

/// Weighted sums that need no error bound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ledger {
    /// Of |U|.
    pub size: f64,
    pub rounding: f64,
    /// The prior mass of each [`Status`] other than regular.
    pub mass: [f64; 4],
    /// The work done on the design. It is not weighted, and [`Tally::add`] leaves it out.
    pub work: f64,
}

/// Weighted sums over some nodes.
#[derive(Clone, Debug)]
pub struct Tally {
    pub weight: f64,
    pub signals: Vec<f64>,
    pub ledgers: Vec<Ledger>,
}

impl Tally {
    pub fn add(&mut self, other: &Self, factor: f64) {
        self.weight += factor * other.weight;
        self.signals.iter_mut().zip(&other.signals).for_each(|(sum, x)| *sum += factor * x);
        for (sum, other) in self.ledgers.iter_mut().zip(&other.ledgers) {
            sum.size += factor * other.size;
            sum.rounding += factor * other.rounding;
            sum.mass.iter_mut().zip(other.mass).for_each(|(sum, x)| *sum += factor * x);
        }
    }

    /// Every sum, in a fixed order.
    pub(super) fn sums(&mut self) -> impl Iterator<Item = &mut f64> {
        let ledgers = self.ledgers.iter_mut().flat_map(|Ledger { size, rounding, mass, work }| {
            [size, rounding, work].into_iter().chain(mass)
        });
        [&mut self.weight].into_iter().chain(&mut self.signals).chain(ledgers)
    }

    pub fn cleared(&self) -> Self {
        Self {
            weight: 0.0,
            signals: vec![0.0; self.signals.len()],
            ledgers: vec![Ledger::default(); self.ledgers.len()],
        }
    }

    /// The weighted means of several tallies together.
    pub fn mean<'a>(&self, tallies: impl Iterator<Item = &'a Self>) -> Self {
        let (mut total, mut mean) = (self.cleared(), self.cleared());
        tallies.for_each(|tally| total.add(tally, 1.0));
        mean.add(&total, 1.0 / total.weight);
        mean
    }
}
