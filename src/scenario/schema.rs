//! The JSON Schema of a scenario file, generated from the types.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};

use super::{Entry, Formula, Scenario, limits};

impl Scenario {
    /// It describes the structure; [`Problem::new`](crate::problem::Problem::new) checks the values.
    pub fn schema() -> String {
        serde_json::to_string_pretty(&schema_for!(Self)).expect("a schema is plain data") + "\n"
    }
}

impl JsonSchema for Entry {
    fn schema_name() -> Cow<'static, str> {
        "Entry".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A number, or its text. In an information matrix, also a formula.",
            "type": ["number", "string"],
        })
    }
}

impl JsonSchema for Formula {
    fn schema_name() -> Cow<'static, str> {
        "Formula".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A formula, such as \"a*exp(-k*t)\", or a constant.",
            "type": ["string", "number"],
            "maxLength": limits::FORMULA_LENGTH.most,
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/public/scenario.schema.json");
        assert!(
            std::fs::read_to_string(path).unwrap() == super::Scenario::schema(),
            "run `cargo run schema > public/scenario.schema.json`"
        );
    }
}
