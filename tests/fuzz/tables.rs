//! Damaged text tables and workbooks, read with and without the user's own matching of columns.

use std::io::{Cursor, Write};

use priorwise::{
    import::{self, Imported, Purpose, Role},
    problem::Problem,
    scenario::Scenario,
};
use rand::{RngExt, SeedableRng};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::harness::{Rng, fuzz};
use crate::mutate::{self, pick};

const TEXTS: [&str; 5] = [
    "x,runs\n0,4\n2.5,3\n6,5\n",
    "Plan for May\n\ndesign;dose (mg);weight\nA;0,5;1\nA;2;3\n\"B \"\"new\"\"\";6;1\n",
    "1\t10\r\n3\t10\r\n5\t10\r\n",
    "# draws\nlp__,b0,b1\n-7.1,-4.2,1.1\n-7.3,-3.9,0.8\n",
    "\"\",\"b0\",\"b1\",\"weight\"\n\"1\",-4,1e0,50%\n\"2\",−3,1.5,50%\n",
];

fn workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    // Otherwise the bytes would depend on the clock.
    let created = ExcelDateTime::from_ymd(2020, 1, 1).unwrap();
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let sheet = workbook.add_worksheet();
    sheet.merge_range(0, 0, 0, 2, "A title", &Format::new()).unwrap();
    sheet.write_row(2, 0, ["x", "runs", "note"]).unwrap();
    sheet.write_row_matrix(3, 0, [[0.0, 4.0], [2.5, 3.0], [6.0, 5.0]]).unwrap();
    sheet.write_formula(4, 2, "=1+1").unwrap().write_boolean(5, 2, true).unwrap();
    sheet.write_with_format(3, 2, 45_000, &Format::new().set_num_format("yyyy-mm-dd")).unwrap();
    workbook.add_worksheet().write_row_matrix(0, 0, [["b0", "b1"], ["-4", "1"]]).unwrap();
    workbook.save_to_buffer().unwrap()
}

/// Damages the XML within, since the archive's checksums would catch almost anything else.
fn damaged_workbook(rng: &mut Rng, whole: &[u8]) -> Vec<u8> {
    let parts =
        ["sheet1.xml", "sheet1.xml", "sharedStrings.xml", "styles.xml", "workbook.xml", ".rels"];
    let (part, mut archive) = (pick(rng, &parts), ZipArchive::new(Cursor::new(whole)).unwrap());
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let names: Vec<String> = archive.file_names().map(|name| name.unwrap().into()).collect();
    for name in names.iter().filter(|name| !name.contains("theme")) {
        let mut xml = std::io::read_to_string(archive.by_name(name).unwrap()).unwrap();
        copy.start_file(name, SimpleFileOptions::default()).unwrap();
        if name.ends_with(part) && rng.random_bool(0.7) {
            // Cell references, counts and indices are attributes.
            let mut pieces: Vec<_> = xml.split('"').collect();
            let values = ["", "0", "-1", "4294967295", "999999999", "A0", "XFD1048576", "s", "e"];
            let more = ["ZZZZZZZZ9", "A4294967296", "A1:XFD1048576", "C9:A1", "inlineStr", "d"];
            let at = 2 * rng.random_range(0..pieces.len() / 2) + 1;
            pieces[at] = pick(rng, &[&values[..], &more].concat());
            xml = pieces.join("\"");
        } else if name.ends_with(part) {
            xml = String::from_utf8_lossy(&mutate::bytes(rng, xml.into_bytes())).into();
        }
        copy.write_all(xml.as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

fn consume(bytes: &[u8]) -> bool {
    let scenario =
        Scenario::from_json(include_str!("../../public/examples/logistic.json")).unwrap();
    let rng = &mut Rng::seed_from_u64(bytes.len() as u64);
    let all = [
        Role::Ignored,
        Role::Value(0),
        Role::Value(1),
        Role::Value(7),
        Role::Runs,
        Role::Weight,
        Role::Design,
    ];
    let mut is_accepted = false;
    for purpose in [Purpose::Designs, Purpose::Draws] {
        let first = import::read(bytes, "plan", &scenario, purpose, None);
        let roles: Vec<_> = first.columns.iter().map(|_| pick(rng, &all)).collect();
        is_accepted |= first.result.is_ok();
        for reading in [first, import::read(bytes, "plan", &scenario, purpose, Some(&roles))] {
            match reading.result {
                Ok(Imported::Designs(designs)) => {
                    assert_eq!(Problem::new(&Scenario { designs, ..scenario.clone() }).err(), None)
                }
                Ok(Imported::Draws(draws)) => {
                    assert!(draws.rows.iter().flatten().all(|entry| entry.number().is_ok()))
                }
                Err(messages) => assert!((1..=10).contains(&messages.len())),
            }
        }
    }
    is_accepted
}

#[test]
fn texts() {
    let make = |rng: &mut Rng| {
        let text = pick(rng, &TEXTS);
        mutate::bytes(rng, text.into())
    };
    fuzz("text table", 500, make, consume);
}

#[test]
fn workbooks() {
    let whole = workbook();
    let make = |rng: &mut Rng| match rng.random_bool(0.2) {
        true => mutate::bytes(rng, whole.clone()),
        false => damaged_workbook(rng, &whole),
    };
    fuzz("workbook", 200, make, consume);
}
