//! The scenarios of the Examples menu.

use crate::scenario::Scenario;

const FILES: [&str; 7] = [
    include_str!("../../public/examples/uniform.json"),
    include_str!("../../public/examples/two-point.json"),
    include_str!("../../public/examples/matrix.json"),
    include_str!("../../public/examples/decay.json"),
    include_str!("../../public/examples/logistic.json"),
    include_str!("../../public/examples/sampling-times.json"),
    include_str!("../../public/examples/doses.json"),
];

pub fn all() -> impl Iterator<Item = Scenario> {
    FILES.into_iter().map(|json| Scenario::from_json(json).expect("the examples are tested"))
}

/// The one on which the page opens.
pub fn first() -> Scenario {
    all().next().expect("there are examples")
}
