//! Designs in xlsx files.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::*;

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Workbook {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "A title").unwrap().write_row(2, 1, ["Dose", "n"]).unwrap();
    sheet.write_row_matrix(3, 1, [[0.0, 4.0], [2.5, 3.0], [10.0, 5.0]]).unwrap();
    fill(sheet);
    workbook
}

fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    workbook(fill).save_to_buffer().unwrap()
}

/// The workbook as a program that cannot calculate writes it: with no result where 30 was.
fn without_result(bytes: Vec<u8>) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let names: Vec<String> = archive.file_names().map(|name| name.unwrap().into()).collect();
    for name in names {
        let text = std::io::read_to_string(archive.by_name(&name).unwrap()).unwrap();
        copy.start_file(name, SimpleFileOptions::default()).unwrap();
        copy.write_all(text.replace("<v>30</v>", "<v></v>").as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_the_same_design() {
    let percent = Format::new().set_num_format("0.0%");
    let summary = |bytes, scenario: &Scenario| summary(&reading(bytes, scenario), scenario);
    for bytes in [
        xlsx(|_| {}),
        xlsx(|it| _ = it.write(4, 1, " 2,5").unwrap().write(4, 2, "3")),
        xlsx(|it| _ = it.write(5, 1, Formula::new("=B5*4").set_result("10"))),
        xlsx(|it| _ = it.write(1_048_575, 16_383, "stray").unwrap().write_blank(9, 1, &percent)),
    ] {
        assert_eq!(summary(bytes, &doses()), CLEAN);
    }
    let exact = xlsx(|it| _ = it.write(4, 1, "2,5").unwrap().write(5, 1, 1.125));
    assert_eq!(summary(exact, &doses()), "plan: 0×4 2.5×3 1.125×5");
    let merged = xlsx(|it| {
        it.write(2, 0, "design").unwrap().write(5, 0, 2).unwrap();
        it.merge_range(3, 0, 4, 0, "low", &Format::new()).unwrap();
    });
    assert_eq!(summary(merged, &doses()), "low: 0×4 2.5×3; 2: 10×5");
    let shown = xlsx(|it| {
        it.write_with_format(4, 1, 0.07, &percent).unwrap();
        it.write_with_format(5, 1, 10, &Format::new().set_num_format("0\"%\"")).unwrap();
    });
    let scenario = model(json!([{"name": "dose", "min": 0, "max": 20, "unit": "%"}]));
    assert_eq!(summary(shown, &scenario), "plan: 0×4 7×3 10×5");
}

#[test]
fn a_workbook_s_dates_errors_and_other_sheets_are_named() {
    let (date, format) =
        (ExcelDateTime::from_ymd(2024, 5, 2).unwrap(), Format::new().set_num_format("d-mmm"));
    let with_sheet = |header: &str| {
        let mut workbook = workbook(|_| {});
        workbook.add_worksheet().write_row(0, 0, [header, "n"]).unwrap().write(1, 0, 1).unwrap();
        workbook.worksheets_mut().swap(0, 1);
        workbook.save_to_buffer().unwrap()
    };
    assert_refused(
        &doses(),
        &[
            (
                xlsx(|it| _ = it.write_with_format(4, 1, &date, &format)),
                "row 5, column 2 (Dose): “2024-05-02” is a date",
            ),
            (
                xlsx(|it| _ = it.write(4, 2, Formula::new("=1/0").set_result("#DIV/0!"))),
                "row 5, column 3 (n): “#DIV/0!” is a spreadsheet error",
            ),
            (
                without_result(xlsx(|it| {
                    _ = it.write(6, 1, Formula::new("=B6*3").set_result("30"))
                })),
                "row 7, column 2: the formula has no saved value",
            ),
            (with_sheet("dose"), "could each be the table"),
        ],
    );
    let reading = reading(with_sheet("cost"), &doses());
    assert_eq!(summary(&reading, &doses()), CLEAN);
    assert_noted(&reading, "Left out sheet “Sheet2”, and read “Sheet1”");
}
