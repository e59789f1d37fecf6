//! A careful number with a running bound on its error, which tells a small value from noise.

use super::{Number, Precision, Wide};

#[derive(Clone, Debug)]
pub struct Tracked {
    pub value: Number,
    /// The value's magnitude, kept because every bound needs it.
    pub size: Wide,
    pub error: Wide,
}

impl Tracked {
    pub const ZERO: Self = Self { value: Number::ZERO, size: Wide::ZERO, error: Wide::ZERO };
    pub const ONE: Self = Self { value: Number::ONE, size: Wide::ONE, error: Wide::ZERO };

    /// A freshly rounded `value` that has `inherited` error besides.
    #[inline]
    pub fn new(value: Number, inherited: Wide, precision: &Precision) -> Self {
        let size = value.rounded().abs();
        Self { value, size, error: inherited + size * precision.epsilon }
    }

    pub fn exact(value: Wide) -> Self {
        Self { value: Number::Short(value), size: value.abs(), error: Wide::ZERO }
    }

    /// The bounds are first-order, so only a wide margin proves that a value is not zero.
    #[inline]
    pub fn is_noise(&self) -> bool {
        self.size <= self.error * 256.0.into()
    }

    pub fn is_finite(&self) -> bool {
        self.size.is_finite() && self.error.is_finite()
    }

    #[inline]
    pub fn times(&self, other: &Self, precision: &Precision) -> Self {
        let inherited = self.error * (other.size + other.error) + self.size * other.error;
        Self::new(precision.multiply(&self.value, &other.value), inherited, precision)
    }

    /// Noise divides to zero, so that it does not spread as if it were a value.
    #[inline]
    pub fn over(&self, divisor: &Self, precision: &Precision) -> Self {
        if self.is_noise() {
            return Self { error: (self.size + self.error) / divisor.size, ..Self::ZERO };
        }
        let inherited = (self.error + self.size / divisor.size * divisor.error) / divisor.size;
        Self::new(precision.divide(&self.value, &divisor.value), inherited, precision)
    }

    /// `self −= a · b`
    #[inline]
    pub fn reduce(&mut self, a: &Self, b: &Self, precision: &Precision) {
        let product = a.times(b, precision);
        let value = precision.subtract(&self.value, &product.value);
        *self = Self::new(value, self.error + product.error, precision);
    }
}
