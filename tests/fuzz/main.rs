//! Damaged and hostile input for the parsers, and for the engine behind them.
//!
//! `FUZZ_SEEDS=0..100000 cargo test --test fuzz` is a long run. A failure gives its seed, and
//! the last input of each kind is left in `target/tmp`.

mod consume;
mod harness;
mod mutate;
mod tables;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::deflate::compress_to_vec;
use priorwise::{
    formula,
    scenario::{Scenario, edit::Tracks, link},
};
use rand::RngExt;
use serde_json::json;

use harness::fuzz;
use mutate::pick;

#[test]
fn formulas() {
    let make = |rng: &mut _| mutate::formula(rng, &["a", "b", "x"]).into_bytes();
    fuzz("formula", 100, make, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let Ok(expression) = formula::parse(&text) else { return false };
        assert!(!expression.to_mathml().is_empty());
        let scenario = json!({
            "version": 1,
            "model": {
                "kind": "regression", "formula": format!("a*x + b + ({text})"), "family": "normal",
                "factors": [{"name": "x", "min": 0, "max": 2}],
            },
            "parameters": [
                {"name": "a", "prior": {"kind": "uniform", "min": 0, "max": 1}},
                {"name": "b", "prior": {"kind": "discrete", "values": [-1, 2], "weights": [1, 1]}},
            ],
            "designs": [{"name": "A", "points": [[0], [0.5], [2]]}],
        });
        consume::scenario(Scenario::from_json(&scenario.to_string()).unwrap())
    });
}

#[test]
fn scenarios() {
    let make = |rng: &mut harness::Rng| {
        let json = mutate::scenario(rng).to_string().into_bytes();
        if rng.random_bool(0.1) { mutate::bytes(rng, json) } else { json }
    };
    fuzz("scenario", 400, make, |bytes| Scenario::from_bytes(bytes).is_ok_and(consume::scenario));
}

#[test]
fn links() {
    let make = |rng: &mut harness::Rng| {
        // The damage is done at one of the three layers, or to the view alone.
        let layer = rng.random_range(0..5);
        let mut bytes = pick(rng, &mutate::CORPUS).to_string().into_bytes();
        let mut damage = |at, bytes| if at == layer { mutate::bytes(rng, bytes) } else { bytes };
        bytes = compress_to_vec(&damage(0, bytes), 1);
        bytes = format!("#s={}", URL_SAFE_NO_PAD.encode(damage(1, bytes))).into_bytes();
        bytes = damage(2, bytes);
        let range = |rng: &mut _| {
            let scale = pick(rng, &["0:axis", "1:axis", "0:sd", "99999999999999999999:axis", ":"]);
            let [low, high] = [(); 2].map(|()| mutate::number(rng));
            format!("{scale}:{low}:{high}{}", pick(rng, &["", ":log"]))
        };
        let along = pick(rng, &["0.max", "0.min,0.max", "0.p0,rho0", "0.max,0.max", "9.p9,", "."]);
        bytes.extend(format!("&ranges={};{}&along={along}", range(rng), range(rng)).bytes());
        bytes
    };
    fuzz("link", 200, make, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let value = |key| link::value(&text, key).unwrap_or_default();
        let Ok(scenario) = link::decode(&text) else { return false };
        let along = value("along").split(',').map(String::from).collect();
        consume::view(&scenario, &Tracks::decode(value("ranges")), along)
    });
}
