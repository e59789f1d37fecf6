//! Arithmetic over a block of nodes. Each operation is a loop over [`Lanes`].

use super::{
    Binary, Lanes, Unary,
    elementary::{Exp, chain, ln, log1p, power_sign},
    lanes::{Mask, WIDTH},
};

/// Nodes per block: enough to hide the cost of interpreting, few enough to stay in cache.
pub const BLOCK: usize = 256;

pub type Column = [f64; BLOCK];

/// A multiple of a column. Loops wait on memory, so the product costs them nothing.
#[derive(Clone, Copy)]
pub struct Scaled<'a> {
    pub scale: f64,
    pub column: &'a Column,
}

impl Scaled<'_> {
    #[inline(always)]
    pub fn lane(self, lane: usize) -> f64 {
        self.scale * self.column[lane]
    }

    #[inline(always)]
    pub fn at(self, at: At) -> Lanes {
        self.scale * at.of(self.column)
    }

    #[inline(always)]
    pub fn write(self, out: &mut [f64]) {
        update(out, self.column, self.column, |_, x, _| self.scale * x);
    }
}

/// Where a loop has got to: a whole group of lanes, or one of the nodes left over.
#[derive(Clone, Copy)]
pub enum At {
    Group(usize),
    Node(usize),
}

impl At {
    #[inline(always)]
    pub fn of(self, values: &[f64]) -> Lanes {
        match self {
            Self::Group(group) => Lanes::load(&values.as_chunks().0[group]),
            Self::Node(node) => values[node].into(),
        }
    }

    #[inline(always)]
    pub fn set(self, values: &mut [f64], to: Lanes) {
        match self {
            Self::Group(group) => values.as_chunks_mut().0[group] = to.values(),
            Self::Node(node) => values[node] = to.first(),
        }
    }

    #[inline(always)]
    pub fn add(self, values: &mut [f64], more: Lanes) {
        self.set(values, self.of(values) + more);
    }
}

/// Runs `body` over the first `len` nodes of a block. It is a macro so that the body is certain to be
/// inlined.
macro_rules! sweep {
    ($at:ident in $len:expr => $body:expr) => {{
        use $crate::number::{
            WIDTH,
            column::{At, BLOCK},
        };
        let len: usize = $len;
        // This spares the body its checks of a column's bounds.
        assert!(len <= BLOCK);
        // Without explicit SIMD all is left to the plain loop, which the compiler widens best.
        let (mut group, groups) = (0, if WIDTH > 1 { len / WIDTH } else { 0 });
        // With its test at the end, a turn takes one jump even when built for size.
        if groups > 0 {
            loop {
                let $at = At::Group(group);
                $body;
                group += 1;
                if group >= groups {
                    break;
                }
            }
        }
        for node in groups * WIDTH..len {
            let $at = At::Node(node);
            $body;
        }
    }};
}
pub(crate) use sweep;

#[multiversion::multiversion(targets = "simd")]
pub fn unary(operation: Unary, out: &mut [f64], a: Scaled) {
    macro_rules! map {
        ($x:ident => $value:expr) => {
            sweep!(at in out.len() => {
                let $x = a.at(at);
                at.set(out, $value)
            })
        };
    }
    let mut one_by_one = |f: fn(f64) -> f64| {
        out.iter_mut().enumerate().for_each(|(lane, out)| *out = f(a.lane(lane)));
    };
    match operation {
        Unary::Sin => one_by_one(libm::sin),
        Unary::Cos => one_by_one(libm::cos),
        Unary::Negate => map!(x => -x),
        Unary::Abs => map!(x => x.abs()),
        Unary::Sign => map!(x => x.above(0.0).select(1.0, x.below(0.0).select(-1.0, x))),
        Unary::Sqrt => map!(x => x.sqrt()),
        Unary::Ln => map!(x => ln(x)),
        Unary::Log1p => map!(x => log1p(x)),
        Unary::Exp | Unary::Expm1 | Unary::Sech | Unary::Pnorm => match (operation, Exp::default())
        {
            (Unary::Exp, exp) => map!(x => exp.of(x)),
            (Unary::Sech, exp) => map!(x => exp.sech(x)),
            (Unary::Expm1, exp) => map!(x => exp.less_one(x)),
            (_, exp) => map!(x => exp.pnorm(x)),
        },
    }
}

#[multiversion::multiversion(targets = "simd")]
pub fn binary(operation: Binary, out: &mut [f64], a: Scaled, b: Scaled) {
    macro_rules! zip {
        ($x:ident, $y:ident => $value:expr) => {
            sweep!(at in out.len() => {
                let ($x, $y) = (a.at(at), b.at(at));
                at.set(out, $value)
            })
        };
    }
    match operation {
        Binary::Add => zip!(x, y => x + y),
        Binary::Subtract => zip!(x, y => x - y),
        Binary::Multiply => zip!(x, y => x * y),
        Binary::Chain => zip!(x, y => chain(x, y)),
        Binary::Divide => zip!(x, y => x / y),
        Binary::Power => {
            let exp = Exp::default();
            zip!(x, y => power_sign(x, y) * exp.of(chain(y, ln(x.abs()))));
        }
        // Unlike `f64::min`, these keep a NaN.
        Binary::Min => zip!(x, y => y.is_nan().select(y, x.min(y))),
        Binary::Max => zip!(x, y => y.is_nan().select(y, x.max(y))),
    }
}

/// The most terms that [`sum`] adds. It takes at least three.
pub const TERMS: usize = 5;

/// Adds from left to right, so it rounds as separate passes would.
#[multiversion::multiversion(targets = "simd")]
pub fn sum(out: &mut [f64], terms: &[Scaled]) {
    macro_rules! add {
        ($first:ident $($term:ident)*) => {
            sweep!(at in out.len() => at.set(out, $first.at(at) $(+ $term.at(at))*))
        };
    }
    match *terms {
        [a, b, c] => add!(a b c),
        [a, b, c, d] => add!(a b c d),
        [a, b, c, d, e] => add!(a b c d e),
        _ => unreachable!("a sum has from three to five terms"),
    }
}

/// Replaces each `out` by `f(out, a, b)`.
#[inline(always)]
pub fn update(out: &mut [f64], a: &[f64], b: &[f64], f: impl Fn(Lanes, Lanes, Lanes) -> Lanes) {
    assert!(a.len() >= out.len() && b.len() >= out.len());
    sweep!(at in out.len() => at.set(out, f(at.of(out), at.of(a), at.of(b))));
}

#[inline(always)]
pub fn any(values: &[f64], test: impl Fn(Lanes) -> Mask) -> bool {
    let mut found = Mask::NONE;
    sweep!(at in values.len() => found = found | test(at.of(values)));
    found.any()
}

/// Σ a·b, in eight running sums so that it vectorises and is the same on every platform.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for group in 0..4 / WIDTH {
            let (low, high) = (At::Group(group), At::Group(group + 4 / WIDTH));
            low.add(&mut sums, low.of(a) * low.of(b));
            high.add(&mut sums, high.of(a) * high.of(b));
        }
    }
    let [s0, s1, s2, s3, s4, s5, s6, s7] = sums;
    let sum = ((s0 + s4) + (s1 + s5)) + ((s2 + s6) + (s3 + s7));
    a_rest.iter().zip(b_rest).fold(sum, |sum, (x, y)| sum + x * y)
}

/// One column to write, and a way to read any other.
#[inline(always)]
pub fn split<'a>(
    columns: &'a mut [Column],
    target: usize,
) -> (&'a mut Column, impl Fn(usize) -> &'a Column) {
    let (before, rest) = columns.split_at_mut(target);
    let (out, after) = rest.split_first_mut().expect("the target is one of the columns");
    let (before, after) = (&*before, &*after);
    (out, move |i| if i < target { &before[i] } else { &after[i - target - 1] })
}
