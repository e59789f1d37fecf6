//! Tables that are very large, or nonsense.

use std::io::{Cursor, Write};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{draws::draws, *};

#[test]
fn tables_are_read_up_to_the_limits_and_refused_past_them() {
    let lines = |header: &str, count: usize, line: &dyn Fn(usize) -> String| {
        (0..count).fold(format!("{header}\n"), |table, i| table + &line(i) + "\n")
    };
    let found = draws(&lines("a,k", 100_000, &|i| format!("{i},0.5")), None).unwrap();
    assert_eq!((found.rows.len(), joined(&found.rows[99_999])), (100_000, "99999/0.5".into()));
    let runs = reading(lines("dose", 100_000, &|i| (i % 10_000).to_string()), &doses());
    let runs = summary(&runs, &doses());
    assert!(runs.starts_with("plan: 0×10 1×10 ") && runs.ends_with(" 9999×10"));

    let mut bomb = ZipWriter::new(Cursor::new(Vec::new()));
    bomb.start_file("xl/sharedStrings.xml", SimpleFileOptions::default()).unwrap();
    (0..101).for_each(|_| bomb.write_all(&vec![b' '; 1_000_000]).unwrap());
    assert_refused(
        &doses(),
        &[
            (lines("dose", 100_001, &|_| "1".into()).into_bytes(), "100,000 rows"),
            (lines("dose", 200_000, &|_| "1".into()).into(), "100,000 rows"),
            (lines("dose", 10_001, &|i| i.to_string()).into(), "row 10002: “plan” is past the"),
            (lines("design,dose", 21, &|i| format!("d{i},1")).into(), "20 designs"),
            ("1,".repeat(20_000).into(), "16,384 columns"),
            (vec![b'1'; 20_000_001], "20 MB"),
            (bomb.finish().unwrap().into_inner(), "100 MB when unpacked"),
        ],
    );
}

#[test]
fn any_text_gives_valid_designs_or_a_message() {
    let pieces = [
        "dose",
        "x",
        "y",
        "n",
        "weight",
        "design",
        "Total",
        "1",
        "0",
        "2,5",
        "1.500",
        "%",
        "é",
        "e",
        "−",
        "\n",
        "\n",
        "\n",
        "\r",
        ",",
        ",",
        ";",
        "\t",
        " ",
        "\"",
        "#",
        "(",
        ")",
        "'",
        "# Adaptation terminated",
    ];
    let (mut random, mut accepted) = (ChaCha8Rng::seed_from_u64(1), 0);
    for scenario in [doses(), two()].iter().cycle().take(4000) {
        let length = random.random_range(0..16);
        let table: String =
            (0..length).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
        let found = summary(&reading(&table, scenario), scenario);
        assert_ne!(found, "refused: ", "{table:?}");
        accepted += usize::from(!found.starts_with("refused"));
        assert_ne!(draws(&table, None), Err(String::new()));
    }
    assert!(accepted > 10, "{accepted}");
}
