//! Colours and markers. A design has the same pair everywhere on the page.

use std::f64::consts::TAU;

use super::Point;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Paper,
    Warning,
    /// A design that a search has found.
    Found,
    Design(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Light,
    Dark,
}

/// Light and dark forms of hues that stay distinct under the common colour-vision deficiencies.
const DESIGNS: [[u32; 2]; 7] = [
    [0x0b6fb8, 0x62b4f0],
    [0xd2600a, 0xf5a04a],
    [0x00876a, 0x3ccba5],
    [0xb5528f, 0xe592c5],
    [0x8a7400, 0xe3d45a],
    [0x5b4bc4, 0xa99df5],
    [0x4d5560, 0xc2c8d0],
];

impl Theme {
    /// As `0xRRGGBB`.
    pub fn colour(self, ink: Ink) -> u32 {
        let pair = match ink {
            Ink::Text => [0x1b2230, 0xe8ebf0],
            Ink::Muted => [0x5a6474, 0x9ea8b8],
            Ink::Grid => [0xe6e9ee, 0x2b323e],
            Ink::Paper => [0xffffff, 0x1a1f28],
            Ink::Warning => [0xb3261e, 0xff9a90],
            Ink::Found => [0x3d4cb5, 0xa5b1ff],
            Ink::Design(index) => DESIGNS[index % DESIGNS.len()],
        };
        pair[self as usize]
    }
}

/// The outline of a design's marker. Six shapes and seven colours give 42 distinct pairs.
pub fn marker(design: usize, (x, y): Point, radius: f64) -> Vec<Point> {
    // Corners, the turn of the first, and radii that alternate and give each shape a like area.
    let (corners, turn, radii) = match design % 6 {
        0 => (24, 0.0, [1.0; 2]),
        1 => (4, 0.125, [1.27; 2]),
        2 => (3, 0.0, [1.35; 2]),
        3 => (4, 0.0, [1.25; 2]),
        4 => (3, 0.5, [1.35; 2]),
        _ => (8, 0.125, [1.45, 0.6]),
    };
    let corner = |k: usize| {
        let (sin, cos) = (TAU * (turn + k as f64 / corners as f64)).sin_cos();
        (x + radius * radii[k % 2] * sin, y - radius * radii[k % 2] * cos)
    };
    (0..corners).map(corner).collect()
}
