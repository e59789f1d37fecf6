//! Several nodes' values, worked on together.
//!
//! In the browser they are explicit SIMD, since the page is compiled for size and the
//! compiler then vectorises nothing. Elsewhere a `Lanes` is one number, and the compiler widens the
//! loop to whatever the processor has. Each operation rounds alike in both.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[cfg(not(target_arch = "wasm32"))]
use scalar as backend;
#[cfg(target_arch = "wasm32")]
use simd as backend;

pub const WIDTH: usize = backend::WIDTH;

#[derive(Clone, Copy)]
pub struct Lanes(backend::Numbers);

/// A truth value for each lane.
#[derive(Clone, Copy)]
pub struct Mask(backend::Truths);

#[cfg(target_arch = "wasm32")]
mod simd {
    pub use std::arch::wasm32::*;

    pub const WIDTH: usize = 4;
    pub type Numbers = [v128; 2];
    pub type Truths = [v128; 2];
}

#[cfg(not(target_arch = "wasm32"))]
mod scalar {
    pub const WIDTH: usize = 1;
    pub type Numbers = f64;
    pub type Truths = bool;
}

/// With the operands unwrapped, the first expression on each SIMD vector or the second on scalars.
macro_rules! each {
    ($($name:ident = $operand:expr),* => $simd:expr, $scalar:expr) => {{
        #[cfg(target_arch = "wasm32")]
        let result = {
            use simd::*;
            [{ $(let $name = $operand.0[0];)* $simd }, { $(let $name = $operand.0[1];)* $simd }]
        };
        #[cfg(not(target_arch = "wasm32"))]
        let result = { $(let $name = $operand.0;)* $scalar };
        result
    }};
}

impl Lanes {
    #[inline(always)]
    pub fn load(values: &[f64; WIDTH]) -> Self {
        Self(bytemuck::must_cast(*values))
    }

    #[inline(always)]
    pub fn values(self) -> [f64; WIDTH] {
        bytemuck::must_cast(self.0)
    }

    #[inline(always)]
    pub fn first(self) -> f64 {
        self.values()[0]
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(each!(x = self => f64x2_abs(x), x.abs()))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(each!(x = self => f64x2_sqrt(x), x.sqrt()))
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(each!(x = self => f64x2_floor(x), x.floor()))
    }

    /// `self` if either is NaN.
    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self(each!(x = self, y = other => f64x2_pmax(x, y), if x < y { y } else { x }))
    }

    /// `self` if either is NaN.
    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self(each!(x = self, y = other => f64x2_pmin(x, y), if y < x { y } else { x }))
    }

    #[inline(always)]
    pub fn below(self, other: impl Into<Self>) -> Mask {
        let other = other.into();
        Mask(each!(x = self, y = other => f64x2_lt(x, y), x < y))
    }

    #[inline(always)]
    pub fn above(self, other: impl Into<Self>) -> Mask {
        other.into().below(self)
    }

    #[inline(always)]
    pub fn at_least(self, other: impl Into<Self>) -> Mask {
        let other = other.into();
        Mask(each!(x = self, y = other => f64x2_ge(x, y), x >= y))
    }

    #[inline(always)]
    pub fn equals(self, other: impl Into<Self>) -> Mask {
        let other = other.into();
        Mask(each!(x = self, y = other => f64x2_eq(x, y), x == y))
    }

    #[inline(always)]
    pub fn is_nan(self) -> Mask {
        Mask(each!(x = self => f64x2_ne(x, x), x.is_nan()))
    }

    #[inline(always)]
    pub fn is_finite(self) -> Mask {
        self.abs().below(f64::INFINITY)
    }

    /// The wrapping sum of the bits, as whole numbers.
    #[inline(always)]
    pub(super) fn add_bits(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self(each!(x = self, y = other =>
            u64x2_add(x, y), f64::from_bits(x.to_bits().wrapping_add(y.to_bits()))))
    }

    #[inline(always)]
    pub(super) fn subtract_bits(self, other: Self) -> Self {
        Self(each!(x = self, y = other =>
            u64x2_sub(x, y), f64::from_bits(x.to_bits().wrapping_sub(y.to_bits()))))
    }

    #[inline(always)]
    pub(super) fn shift_left(self, bits: u32) -> Self {
        Self(each!(x = self => u64x2_shl(x, bits), f64::from_bits(x.to_bits() << bits)))
    }

    #[inline(always)]
    pub(super) fn shift_right(self, bits: u32) -> Self {
        Self(each!(x = self => u64x2_shr(x, bits), f64::from_bits(x.to_bits() >> bits)))
    }

    /// The entry that each lane's lowest byte names.
    #[inline(always)]
    pub(super) fn look_up(self, table: &[f64; 256]) -> Self {
        Self(each!(x = self =>
            f64x2(
                table[usize::from(u8x16_extract_lane::<0>(x))],
                table[usize::from(u8x16_extract_lane::<8>(x))],
            ),
            table[(x.to_bits() & 255) as usize]))
    }
}

impl From<f64> for Lanes {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self(each!(=> f64x2_splat(value), value))
    }
}

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(each!(x = self => f64x2_neg(x), -x))
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $instruction:ident),*) => {$(
        impl<T: Into<Lanes>> $operator<T> for Lanes {
            type Output = Lanes;

            #[inline(always)]
            fn $method(self, other: T) -> Lanes {
                let other: Lanes = other.into();
                Lanes(each!(x = self, y = other => $instruction(x, y), x.$method(y)))
            }
        }

        impl $operator<Lanes> for f64 {
            type Output = Lanes;

            #[inline(always)]
            fn $method(self, other: Lanes) -> Lanes {
                Lanes::from(self).$method(other)
            }
        }
    )*};
}

arithmetic!(Add add f64x2_add, Sub sub f64x2_sub, Mul mul f64x2_mul, Div div f64x2_div);

impl Mask {
    pub const NONE: Self = Self(each!(=> u64x2(0, 0), false));

    #[inline(always)]
    pub fn select(self, yes: impl Into<Lanes>, no: impl Into<Lanes>) -> Lanes {
        let (yes, no) = (yes.into(), no.into());
        Lanes(each!(mask = self, x = yes, y = no =>
            v128_bitselect(x, y, mask), if mask { x } else { y }))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        #[cfg(target_arch = "wasm32")]
        return simd::v128_any_true(simd::v128_or(self.0[0], self.0[1]));
        #[cfg(not(target_arch = "wasm32"))]
        self.0
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(each!(a = self, b = other => v128_and(a, b), a & b))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(each!(a = self, b = other => v128_or(a, b), a | b))
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(each!(a = self => v128_not(a), !a))
    }
}
