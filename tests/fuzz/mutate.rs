//! Inputs that are nearly right, since wholly random ones get no further than the first check.

use std::{fs, sync::LazyLock};

use priorwise::formula::Function;
use rand::{RngExt, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::harness::Rng;

/// Between them they use every key of the format.
pub static CORPUS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved/version-1/files");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap()).collect()
});

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items.choose(rng).unwrap().clone()
}

pub fn number(rng: &mut Rng) -> f64 {
    let edges =
        [0.0, 5e-324, 1e-300, 1e-16, 1.0 - 1e-16, 1e4, 1e7, 4294967296.0, 2e19, 1e154, f64::MAX];
    match rng.random_range(0..4) {
        0 => pick(rng, &edges) * pick(rng, &[1.0, 1.0, -1.0]),
        1 => rng.random_range(-2..30).into(),
        2 => 10f64.powf(rng.random_range(-12.0..12.0)),
        _ => rng.random_range(-1.0..3.0),
    }
}

const SCRAPS: &[&str] = &[
    "", " ", "(", ")", ",", "-", "^", "**", "−", "×", "e", "1e", "1e999", "1,5", "1,500", ".",
    "NaN", "mean", "pi", "θ", "𝜃", "e\u{301}", "\u{0}", "\u{202e}", "\u{feff}", "<b>&", "\"", "\\",
    "\n", "\r", "\t", ";", "<=", "=", "[", "{", "²",
];

pub fn bytes(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..rng.random_range(1..4) {
        let from = rng.random_range(0..=bytes.len());
        let span = from..bytes.len().min(from + rng.random_range(0..12));
        match rng.random_range(0..7) {
            0 => bytes.truncate(from),
            1 => drop(bytes.drain(span)),
            2 => drop(bytes.splice(span.clone(), bytes[span].repeat(pick(rng, &[2, 300, 20_000])))),
            3 => drop(bytes.splice(from..from, pick(rng, SCRAPS).bytes())),
            4 => drop(bytes.splice(span, format!("{:e}", number(rng)).bytes())),
            5 => bytes[span].fill(pick(rng, &[0, 0x7f, 0xff])),
            _ => bytes.get_mut(from).into_iter().for_each(|it| *it ^= 1 << rng.random_range(0..8)),
        }
    }
    bytes
}

pub fn formula(rng: &mut Rng, names: &[&str]) -> String {
    let text = expression(rng, names, 3);
    match rng.random_range(0..10) {
        0..3 => String::from_utf8_lossy(&bytes(rng, text.into_bytes())).into(),
        3 => {
            // Around the limits of nesting and length.
            let wraps =
                [("(", ")"), ("-", ""), ("tanh(", ")"), ("2^", ""), ("1/(1+", ")"), ("", "*")];
            let ((open, close), times) = (pick(rng, &wraps), pick(rng, &[60, 195, 201, 2400]));
            let close = if close == "*" { format!("*{}", pick(rng, names)) } else { close.into() };
            open.repeat(times) + &text + &close.repeat(times)
        }
        _ => text,
    }
}

fn expression(rng: &mut Rng, names: &[&str], depth: u32) -> String {
    if depth == 0 || rng.random_bool(0.2) {
        return if rng.random_bool(0.7) {
            pick(rng, names).into()
        } else {
            format!("{:?}", number(rng))
        };
    }
    let [left, right] = [(); 2].map(|()| expression(rng, names, depth - 1));
    match (rng.random_bool(0.4), pick(rng, &Function::NAMES).0) {
        (true, name @ ("min" | "max")) => format!("{name}({left}, {right})"),
        (true, name) => format!("{name}({left})"),
        _ => format!("({left} {} {right})", pick(rng, &["+", "-", "*", "/", "^"])),
    }
}

/// The JSON pointer of everything within `value`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let items = value.as_array().into_iter().flatten().enumerate();
    let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let children = items.map(|(k, it)| (k.to_string(), it)).chain(members);
    let below = |(key, child)| {
        let at = format!("{at}/{key}");
        pointers(child, &at).into_iter().chain([at])
    };
    children.flat_map(below).collect()
}

pub fn scenario(rng: &mut Rng) -> Value {
    let mut scenario = pick(rng, &CORPUS);
    let names: Vec<String> = (pointers(&scenario, "").iter())
        .filter(|it| it.ends_with("/name") && !it.starts_with("/designs"))
        .filter_map(|it| Some(scenario.pointer(it)?.as_str()?.into()))
        .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    for _ in 0..rng.random_range(1..4) {
        if rng.random_bool(0.35) {
            graft(rng, &mut scenario);
        } else {
            let pointer = pick(rng, &pointers(&scenario, ""));
            alter(rng, scenario.pointer_mut(&pointer).unwrap(), &names);
        }
    }
    scenario
}

/// Copies a member of another scenario to the same place, if there is one.
fn graft(rng: &mut Rng, scenario: &mut Value) -> Option<()> {
    let donor = pick(rng, &CORPUS);
    let mut members = pointers(&donor, "");
    members.retain(|it| !it.ends_with(char::is_numeric));
    let pointer = pick(rng, &members);
    let (parent, key) = pointer.rsplit_once('/')?;
    let parent = scenario.pointer_mut(parent)?.as_object_mut()?;
    parent.insert(key.into(), donor.pointer(&pointer)?.clone()).map(drop)
}

fn alter(rng: &mut Rng, value: &mut Value, names: &[&str]) {
    match value {
        _ if rng.random_bool(0.08) => {
            let scrap = json!(pick(rng, SCRAPS));
            *value =
                pick(rng, &[json!(null), json!([]), json!([[]]), json!({}), json!(true), scrap]);
        }
        Value::Number(_) => *value = json!(number(rng)),
        Value::String(text) if text.contains(['<', '>']) => {
            *value = json!(format!("{} <= {}", formula(rng, names), number(rng)))
        }
        Value::String(_) => *value = json!(formula(rng, names)),
        Value::Array(items) if !items.is_empty() => match rng.random_range(0..3) {
            0 => drop(items.remove(rng.random_range(0..items.len()))),
            1 => items.reverse(),
            _ => {
                let (item, count) = (pick(rng, items), pick(rng, &[1, 1, 21, 3000]));
                items.extend(vec![item.clone(); count.min(1 + 100_000 / item.to_string().len())]);
            }
        },
        Value::Object(members) => members.retain(|_, _| rng.random_bool(0.8)),
        _ => {}
    }
}
