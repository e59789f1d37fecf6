//! Designs in text files.

use super::*;

#[test]
fn the_forms_of_a_text_file_give_one_design() {
    let forms = [
        "dose,runs\n0,4\n2.5,3\n10,5\n",
        "dose\tn\n0\t4\n2.5\t3\n10\t5",
        "dose;runs\n0;4\n2,5;3\n10;5\n",
        "sep=;\ndose;runs\n0;4\n2,5;3\n10;5\n",
        "dose,runs\n0,4\n\"2,5\",3\n10,5\n",
        "\u{feff}dose,runs\r\n0,4\r\n2.5,3\r\n10,5\r\n",
        "dose,runs\r0,4\r2.5,3\r10,5\r",
        " DOSE\u{a0}, Runs \n 0 , 4\n2.5\u{a0},3\n10,5 \n",
        "N,Daily  Dose\n4,0\n3,2.5\n5,10\n",
        "Dose (mg/kg),n\n0,4\n2.5,3\n10,5\n",
        "dose [MG / KG],n\n0,4\n2.5,3\n10,5\n",
        "dose_mg_kg,n\n0,4\n2.5,3\n10,5\n",
        "dose,n\nmg/kg,\n0,4\n2.5,3\n10,5\n",
        "dose,n\n0 mg/kg,4\n2.5mg/kg,3\n10 mg/kg,5\n",
        "\"\",\"dose\",\"runs\"\n\"1\",0,4\n\"2\",2.5,3\n\"3\",10,5\n",
        "\"dose\" \"runs\"\n\"1\" 0 4\n\"2\" 2.5 3\n\"3\" 10 5\n",
        "  dose runs\n1  0.0    4\n2  2.5    3\n3 10.0    5\n",
        "#,dose,runs\n1,0,4\n2,2.5,3\n3,10,5\n",
        "# runs,dose\n4,0\n3,2.5\n5,10\n",
        "Study 12; dose finding, 2024\nDose\n\ndose,runs\n0,4\n2.5,3\n10,5\n",
        ",,\n,dose,runs,\n,,\n,0,4,\n\n,2.5,3,\n,10,5,\n,,\n",
        "dose,runs\n\"0\",\"4.0\"\n'2.5,=\"3\"\n1E+01,+5\n",
        "dose, runs\n0, \"4\"\n2.5, \"3\"\n10, \"5\"\n",
        "dose,runs\n0,4\n2.5,3\n10,5\nTotal,12\n\nSource: pilot study\n",
        "group,dose,runs\na,0,4\nb,2.5,3\nc,10,5\nSum,12.5,12\n",
        "dose,runs,notes\n0,4,\"vehicle,\nonly\"\n2.5,3\n10,5,top\n",
        "dose,runs,weight\n0,4,33%\n2.5,3,25%\n10,5,42%\n",
        "dose\t0\t2.5\t10\nn\t4\t3\t5\n",
        "0\t4\n2.5\t3\n10\t5\n",
        "dose,n\n(mg/kg),-\n0,4\n2.5,3\n10,5\n",
        "```\n| dose | n |\n|---|--:|\n| 0 | 4 |\n| 2.5 | 3 |\n| 10 | 5 |\n```\n",
        "0,4\n2.5,3\n10,5\n",
    ];
    assert_all_read(&doses(), &forms, CLEAN);
    let units = || "\u{feff}Dose\tRuns\r\n0\t4\r\n2,5\t3\r\n10\t5\r\n".encode_utf16();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = units().flat_map(order).collect();
        assert_eq!(summary(&reading(bytes, &doses()), &doses()), CLEAN);
    }
}

#[test]
fn bare_doses_are_one_run_each() {
    let forms = [
        "0\n0.5\n1.5\n10",
        "0\n0,5\n1,5\n10\n",
        "dose\n0,0\n0,5\n1,5\n10,0\n",
        "Dose, mg/kg\n0\n0,5\n1,5\n10\n",
        "My plan, second draft\n\ndose\n0\n0,5\n1,5\n10\n",
        "dose\n0\n\"0,5\"\n\"1,5\"\n10\n",
        "0,0\n0,5\n1,5\n10,0\n",
        "0, 0.5, 1.5, 10",
        "Control\t0\nLow\t0.5\nMid\t1.5\nHigh\t10\n",
        "dose,\n0,\n0.5,\n1.5,\n10,\n",
        "0 0,5 1,5 10",
        "0\t0.5\t1.5\t10\r\n",
        "\"dose\"\n\"1\",0\n\"2\",0.5\n\"3\",1.5\n\"4\",10\n",
        ",dose\n0,0\n1,0.5\n2,1.5\n3,10\n",
    ];
    assert_all_read(&doses(), &forms, "plan: 0×1 0.5×1 1.5×1 10×1");
    assert_reads(
        &doses(),
        &[
            ("dose\n5\n0\n5.0\n-0\n5\n", "plan: 5×3 0×2"),
            ("1 000\n2 500\n", "plan: 1000×1 2500×1"),
            ("dose\n1,5\n2,5\n", "plan: 1.5×1 2.5×1"),
        ],
    );
    assert_reads(&two(), &[("1,5\n2,5\n", "plan: 1/5×1 2/5×1"), ("y;x\n−1;2\n", "plan: 2/-1×1")]);
    assert_refused(
        &doses(),
        &[
            ("1,5\n2,5\n", "row 1, column 1: “1,5” could be one number, or a setting and its runs"),
            ("A\t0\nA\t5\nB\t1\n", "there is no header"),
            ("Doses for study 12\n0\n1\n3\n", "the table has “Doses for study 12”"),
            ("dose\n0\n1\nhigh dose group\n", "row 4, column 1"),
            ("1\t10\n2\t30\n3\t100\n", "there is no header"),
            ("5\t10\n5\t30\n", "there is no header"),
            ("control\n1\n3\n", "row 1, column 1: “control” is not a number; write 0"),
        ],
    );
}

#[test]
fn a_thousands_mark_is_decided_by_the_file_or_refused() {
    assert_reads(
        &doses(),
        &[
            ("dose\n0.5\n1,500\n", "plan: 0.5×1 1500×1"),
            ("dose\n0,5\n1,500\n", "plan: 0.5×1 1.5×1"),
            ("dose\n0,5\n1.500\n", "plan: 0.5×1 1500×1"),
            ("dose\n0.125\n1.500\n", "plan: 0.125×1 1.5×1"),
            ("dose;n\n1.234,5;1.000\n", "plan: 1234.5×1000"),
            ("dose,n\n\"1,234.5\",\"1,000\"\n", "plan: 1234.5×1000"),
            ("dose\tweight\n1,500\t0,5\n", "plan: 1.5@0.5"),
            ("dose,n\n1.500,2\n", "plan: 1.5×2"),
            ("dose;n\n1,500;2\n", "plan: 1.5×2"),
        ],
    );
    assert_refused(
        &doses(),
        &[
            ("dose\n10\n1,500\n", "row 3, column 1 (dose): “1,500” could mean 1500 or 1.5"),
            ("dose\n10\n1.500\n", "“1.500” could mean 1500 or 1.5"),
            ("dose;n\n1.500;2\n", "could mean"),
            ("dose,n\n\"1,500\",2\n", "could mean"),
            ("dose;n\n1;1,000\n", "could mean"),
            ("dose\n0.5\n0,5\n1,500\n", "could mean"),
            ("dose,n\n1,4\n2,5,3\n", "row 3, column 3: the row has more cells than the header"),
            ("dose,note\n0,5,low\n1,high\n", "row 2, column 3: the row has more cells"),
            ("Dose, g/L\n0,1\n0,3\n", "no column for dose"),
            ("dose\n1.125\n", "write 1125 or 1.1250"),
            ("dose,n\n1,5,4\n2,5,3\n", "more cells than the header"),
        ],
    );
}

#[test]
fn percentages_follow_the_unit_or_the_range() {
    let shares = ["dose,weight\n0,7%\n1,93 %\n", "dose;Weight (%)\n0;7\n1;93,0\n"];
    assert_all_read(&doses(), &shares, "plan: 0@0.07 1@0.93");
    assert_reads(&doses(), &[("10\t7%\n50\t93%", "plan: 10@0.07 50@0.93")]);
    let factor = |max: f64, unit: Option<&str>| {
        model(json!([{"name": "c", "min": 0, "max": max, "unit": unit}]))
    };
    let tables = ["c\n0%\n5%\n", "c (%)\n0\n5\n"];
    assert_all_read(&factor(20.0, Some("%")), &tables, "plan: 0×1 5×1");
    assert_all_read(&factor(100.0, None), &tables, "plan: 0×1 5×1");
    assert_all_read(&factor(1.0, None), &tables, "plan: 0×1 0.05×1");
    assert_refused(&factor(20.0, None), &[(tables[0], "5% could mean 5 or 0.05")]);
    assert_refused(
        &doses(),
        &[
            ("dose\n5%\n", "the scenario has dose in “mg/kg”"),
            ("dose,n\n5,50%\n", "shares belong in a column named “weight”"),
            ("dose,weight\n5,50%\n9,50\n", "row 3, column 2 (weight): 50 stands among"),
        ],
    );
}

#[test]
fn one_file_holds_several_designs() {
    let forms = [
        "design,dose,runs\nA,0,2\nB,1,3\nA,5,2\n",
        "design,dose,runs\nA,0,2\n,5,2\nB,1,3\n",
        "design,dose,runs\nA\n,0,2\n,5,2\nTotal,,4\nB\n,1,3\n",
        "design,dose,runs\nA,0,2\nA ,5,2\ndesign,dose,runs\nB,1,3\n",
        "dose,Design\n0,A\n5,A\n1,B\n0,A\n5,A\n1,B\n1,B\n",
    ];
    assert_all_read(&doses(), &forms, "A: 0×2 5×2; B: 1×3");
    let names = reading("design,dose\nPlan A,0\nPlan\u{a0}A,1\nplan a,2\n", &doses());
    assert_eq!(summary(&names, &doses()), "Plan A: 0×1 1×1; plan a: 2×1");
    assert_noted(&names, "“Plan A” and “plan a” for two designs");
    assert_refused(
        &doses(),
        &[
            ("design,dose\n,0\nA,1\n", "row 2, column 1 (design): the first row needs"),
            ("dose,n\n0,1\n\ndose,n\n5,1\n", "row 4, column 1 (dose): the header is repeated"),
        ],
    );
}

#[test]
fn exports_read_back() {
    assert_reads(
        &two(),
        &[
            (
                "design,x,y,runs,weight\n'=A1,-1,1e-7,2,\n\"'@b, \"\"c\"\"\",'-1,0,,0.5\n#1,0,0,1,\n",
                "=A1: -1/1e-7×2; @b, \"c\": -1/0@0.5; #1: 0/0×1",
            ),
            ("run,x,y,response\n1,0,1,\n2,5,1,\n3,0,1,\n", "plan: 0/1×2 5/1×1"),
            ("run,x,y,response\n7,0,1,12\n8,5,1,3\n", "plan: 0/1×1 5/1×1"),
        ],
    );
    let nitrogen = model(json!([{"name": "N", "min": 0, "max": 9}]));
    assert_reads(&nitrogen, &[("n,N\n2,5\n", "plan: 5×2"), ("n\n5\n", "plan: 5×1")]);
    let weight = model(json!([{"name": "weight", "min": 0, "max": 9}]));
    assert_reads(&weight, &[("weight,weight\n5,1\n", "plan: 5@1")]);
}

#[test]
fn a_column_that_may_be_counts_is_never_dropped_unasked() {
    let tables = ["animals", "Replicates", "n per group", "Tiere", "run", "replicate"];
    let tables = tables.map(|name| (format!("dose,{name}\n0,8\n5,8\n"), "may be the runs"));
    assert_refused(&doses(), &tables);
    let table = tables[0].0.as_bytes();
    let with = |roles: &[Role]| read(table, "", &doses(), Purpose::Designs, Some(roles));
    assert_eq!(summary(&with(&[Role::Value(0), Role::Runs]), &doses()), "Imported: 0×8 5×8");
    assert_noted(&with(&[Role::Value(0), Role::Ignored]), "Left out column “animals”");
    for roles in [&[Role::Value(0)][..], &[Role::Value(0); 2], &[Role::Value(0), Role::Value(1)]] {
        assert!(with(roles).result.is_err());
    }
    assert_noted(&reading("dose,n (per sex)\n0,8\n", &doses()), "as all the runs of a row");
    let harmless = reading("dose,cage,weight (g)\n0,8,210.5\n5,9,190.1\n", &doses());
    assert_eq!(summary(&harmless, &doses()), "plan: 0×1 5×1");
    assert_noted(&harmless, "“cage” and “weight (g)”");
    assert_noted(&harmless, "each row is one run");
}

#[test]
fn the_preview_shows_the_columns_for_the_user_to_match() {
    let table = b"Conc (uM)\t\t\n1\t\ta\n2,5\t\tb\n";
    let first = reading(table, &doses());
    let names: Vec<_> = first.columns.iter().map(|it| (&*it.name, it.unit.as_deref())).collect();
    assert_eq!(names, [("Conc (uM)", Some("uM")), ("Column 3", None)]);
    assert_eq!((first.rows, &first.columns[0].sample), (2, &vec!["1".into(), "2,5".into()]));
    assert!(first.result.unwrap_err()[0].contains("no column for dose"));
    let second = read(table, "", &doses(), Purpose::Designs, Some(&[Role::Value(0), Role::Design]));
    assert_eq!(summary(&second, &doses()), "a: 1×1; b: 2.5×1");
    assert_noted(&second, "as dose in mg/kg, without converting");
}

#[test]
fn a_setting_outside_the_range_is_noted_with_its_place() {
    let reading = reading("Plan\n\nn,dose\n1,5\n1,6000\n1,-1\n", &doses());
    assert_noted(&reading, "row 5, column 2 (dose): 6000 is outside the range of dose, 0 to 5000");
    assert_noted(&reading, "as is 1 more");
}

#[test]
fn a_bad_cell_is_named_with_its_row_column_and_cause() {
    assert_refused(
        &doses(),
        &[
            ("t\r\rdose,n\r\r1,2\r\r\r1O,2\r", "row 8, column 1 (dose): “1O” cannot be read"),
            ("dose,n\n1,2.5\n", "row 2, column 2 (n): runs are whole numbers"),
            ("dose,n\n1,\n", "row 2, column 2 (n): the cell is empty"),
            ("dose,n\n1,2\n,2\n", "row 3, column 1 (dose): the cell is empty"),
            ("dose,n\n1,0\n", "has 0 here"),
            ("dose,weight\n1,-1\n", "cannot be negative"),
            ("dose,n,weight\n1,1,9\n2,9,1\n", "the weights and the runs disagree"),
            ("dose\n1\n#N/A\n2\n", "row 3, column 1 (dose): “#N/A” is a spreadsheet error"),
            ("dose\n1\n\nControl\n", "write 0"),
            ("dose\n1\nNaN\ninf\n1e999\n", "row 5"),
            ("dose\n1-3\n", "not a number"),
            ("dose (µg/kg)\n1\n", "row 1, column 1 (dose (µg/kg)): the unit is “µg/kg”"),
            ("dose\n1 g/kg\n", "give a number in “mg/kg”"),
            ("dose,Dose\n1,2\n", "column 1 is also dose"),
            ("dose,n,note\n1,2,\"\n3,4,\"\n5,6,\n", "row 2, column 3: a quotation mark opens"),
            ("dose,n\n", "no rows"),
            ("", "no rows"),
        ],
    );
    assert_refused(
        &doses(),
        &[
            (&b"design,dose\nB\xe4r,1\n"[..], "not UTF-8"),
            (b"d\0o\0s\0e\0", "not UTF-8"),
            (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls workbook"),
            (b"PK\x03\x04 cut off", "cannot be read as an .xlsx workbook"),
        ],
    );
    assert_refused(&two(), &[("x,n\n1,2\n", "no column for y"), ("x (log10),y\n1,1", "logarithm")]);
    assert_refused(&two(), &[("x (×1000),y\n1,1", "marks a multiple")]);
    let total = Scenario { scale: Scale::Total, ..doses() };
    assert_refused(&total, &[("dose,weight\n1,1\n", "needs whole runs")]);
    let messages = reading(format!("dose,n\n{}", "a,b\n".repeat(50)), &doses()).result.unwrap_err();
    assert!(messages.len() == 10 && messages[9].starts_with("row 6, column 2"), "{messages:?}");
}
