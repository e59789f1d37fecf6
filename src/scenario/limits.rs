//! Sizes past which input is refused, so that no file or link can ask for unbounded work.

pub struct Limit {
    pub most: usize,
    name: &'static str,
}

pub const PARAMETERS: Limit = Limit { most: 20, name: "20 parameters" };
pub const ORDER: Limit = Limit { most: 100, name: "100 rows a matrix" };
pub const FACTORS: Limit = Limit { most: 10, name: "10 factors" };
pub const DESIGNS: Limit = Limit { most: 20, name: "20 designs" };
pub const POINTS: Limit = Limit { most: 10_000, name: "10,000 points a design" };
pub const JOINT_ROWS: Limit = Limit { most: 100_000, name: "100,000 joint-prior rows" };
pub const CONSTRAINTS: Limit = Limit { most: 1_000, name: "1,000 constraints" };
pub const NODES: Limit = Limit { most: 10_000_000, name: "10,000,000 nodes" };
pub const FORMULA_LENGTH: Limit = Limit { most: 10_000, name: "10,000 characters a formula" };
pub const NESTING: Limit = Limit { most: 200, name: "200 levels of nesting" };
pub const BYTES: Limit = Limit { most: 20_000_000, name: "20 MB" };

impl Limit {
    pub fn admit(&self, count: usize) -> Result<(), String> {
        if count <= self.most { Ok(()) } else { Err(self.refusal()) }
    }

    pub fn refusal(&self) -> String {
        format!("past the limit of {}", self.name)
    }
}
