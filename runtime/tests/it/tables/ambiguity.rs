//! A file with two readings is an error that names the option which settles it.

use uobject::ErrorKind;
use uobject::asset::DecimalMark::{Comma, Point};

use super::*;

#[ustruct(module = "Tables")]
#[derive(Debug, PartialEq)]
struct TbCoins {
    #[uproperty]
    coins: u32,
}

#[ustruct(module = "Tables")]
#[derive(Debug, PartialEq)]
struct TbItem {
    #[uproperty]
    title: String,
    #[uproperty]
    count: i64,
    #[uproperty]
    weight: f32,
    #[uproperty]
    price: TbCoins,
}

fn import(file: impl AsRef<[u8]>, options: &TableOptions) -> uobject::Result<DataTable<TbItem>> {
    DataTable::import(file.as_ref(), options).map(|imported| imported.value)
}

fn plain(file: impl AsRef<[u8]>) -> uobject::Result<DataTable<TbItem>> {
    import(file, &TableOptions::new())
}

#[test]
fn what_has_two_readings_is_an_error_until_an_option_settles_it() {
    let new = TableOptions::new;
    let summed = "Name,Count\nA,1\nB,2\nGrand Total:,3\n";
    for (file, line, option, options, meant) in [
        (summed, 4, "totals_row", new().totals_row(true), "---,Count\nA,1\nB,2"),
        (
            summed,
            4,
            "totals_row",
            new().totals_row(false),
            "---,Count\nA,1\nB,2\nGrand Total:,\"3\"",
        ),
        ("---,Count\nA,\"1\"\nTotal,1", 3, "totals_row", new().totals_row(true), "---,Count\nA,1"),
        ("Name,Count\nA,1.000", 2, "decimal_mark", new().decimal_mark(Comma), "---,Count\nA,1000"),
        ("Name,Count\nA,1.000", 2, "decimal_mark", new().decimal_mark(Point), "---,Count\nA,1"),
        ("Name,Price\nA,2.000", 2, "decimal_mark", new().decimal_mark(Comma), "---,Price\nA,2000"),
        (
            "Name;Weight\nA;1.250",
            2,
            "decimal_mark",
            new().decimal_mark(Point),
            "---,Weight\nA,1.25",
        ),
        (
            "Name\tWeight\nA\t1.250",
            2,
            "decimal_mark",
            new().decimal_mark(Comma),
            "---,Weight\nA,1250",
        ),
        (
            "Name,Weight\nA,1.250\nB,\"0,5\"\nC,0.5",
            2,
            "decimal_mark",
            new().decimal_mark(Point),
            "---,Weight\nA,1.25\nB,0.5\nC,0.5",
        ),
        ("Title,Count\nA,a,1", 1, "short_header", new().short_header(), "---,Title,Count\nA,a,1"),
        ("Name,Title,Count\nA,1", 2, "short_rows", new().short_rows(), "---,Title\nA,1"),
        ("Title,Name\na,A", 1, "key_column", new().key_column("Name"), "---,Title\nA,a"),
        (",Name,Count\n0,A,1", 1, "key_column", new().key_column("Name"), "---,Count\nA,1"),
        ("B,2\nName,Count\nA,1", 1, "header_line(2)", new().header_line(2), "---,Count\nA,1"),
        (
            "Name,Count\nRare items,\nA,1",
            2,
            "ignore_missing_columns",
            new().ignore_missing_columns(),
            "---,Count\nRare items,0\nA,1",
        ),
    ] {
        let error = plain(file).expect_err(file);
        assert_eq!(error.kind(), ErrorKind::Ambiguous, "{error}");
        assert_says(error, &[&format!("line {line},"), &format!("`TableOptions::{option}")]);
        assert_eq!(import(file, &options).unwrap(), plain(meant).unwrap(), "{file}");
    }
}

#[test]
fn what_the_file_settles_needs_no_option() {
    let table = plain("Name,Count,Weight\nA,1.000,0.5\nB,2.000000,1.250").unwrap();
    assert_eq!((table["A"].count, table["B"].count, table["B"].weight), (1, 2, 1.25));
    assert_eq!(plain("Name,Weight\nTotal,1.250").unwrap()["Total"].weight, 1.25);
    assert_eq!(plain("Name,Count\nTotal,1\nB,2").unwrap().len(), 2);
}

#[test]
fn what_unreal_and_the_first_release_exported_needs_no_option() {
    let table = plain("---,Count,Weight\nA,\"1\",\"1.250000\"\nTotal,\"1\",\"1.125\"\n").unwrap();
    assert_eq!((table["A"].weight, table["Total"].weight), (1.25, 1.125));
    let table =
        plain("---,title\ntitle,\"title\"\n\"# x\",\"\"\n\"Grand Total\",\"a\"\"b\"\n").unwrap();
    assert_eq!(table.names().collect::<Vec<_>>(), ["title", "# x", "Grand Total"]);
    assert_eq!(plain("Title,Count\nAxe,\"Axe\",\"3\"\n").unwrap()["Axe"].count, 3);
    assert_eq!(plain(r#"[{"Name":"A"},{"Name":"Total"}]"#).unwrap().len(), 2);
}

#[test]
fn what_is_no_row_or_no_number_is_refused() {
    for (file, cause) in [
        ("Name,Title\nA,a\nName,Title\nB,b", "repeats the header"),
        ("```csv\nName,Title\nA,a\n```\n", "Markdown"),
        ("```json\n[{\"Name\":\"A\"}]\n```\n", "Markdown"),
        ("Name,Weight\nA,50%", "expected a number"),
        ("Name,Weight\nA,01/02/2024", "expected a number"),
        ("Name;Weight\nA;01.02.2024", "expected a number"),
        ("Name,Count\nA,(5)", "expected a whole number"),
    ] {
        assert_says(plain(file).expect_err(file), &[cause]);
    }
    let options = TableOptions::new().header_line(7);
    assert_says(import("Name,Count\nA,1", &options).unwrap_err(), &["line 7"]);
}

#[test]
fn a_code_page_must_be_stated() {
    let options = TableOptions::new().encoding("windows-1250");
    for file in [&b"Name,Title\nA,me\xe8\n"[..], b"[\n{\"Name\":\"A\",\"Title\":\"me\xe8\"}]"] {
        assert_says(plain(file).unwrap_err(), &["line 2", "UTF-8", "`TableOptions::encoding`"]);
        let table = import(file, &options).unwrap();
        assert_eq!(table["A"].title, "meč");
        assert_eq!(plain(table.to_csv().unwrap()).unwrap(), table);
    }
    assert_eq!(import("\u{feff}Name,Title\nA,meč", &options).unwrap()["A"].title, "meč");
}

#[test]
fn a_flood_of_faults_gives_the_first_and_a_count() {
    let csv = format!("Name,Count\n{}", "A,1\n".repeat(20_000));
    let json = format!("[{}]", ["{\"Name\":\"A\",\"Count\":1}"; 20_000].join(",\n"));
    for (file, second_row) in [(csv, "line 3,"), (json, "line 2,")] {
        let error = plain(file).unwrap_err();
        assert_says(error.message(), &["19999 places", "the first 100"]);
        assert_says(&error.faults()[0], &[second_row]);
        assert!(error.faults().len() == 100 && error.to_string().len() < 20_000);
    }
}

#[test]
fn a_huge_cell_is_quoted_in_part() {
    for huge in ["x".repeat(50_000), "9".repeat(50_000), format!("({}=1)", "x".repeat(50_000))] {
        for file in [
            format!("Name,Count,Weight,Price\n{huge},{huge},{huge},{huge}\n{huge},1"),
            format!("Name,{huge}\nA,1"),
            format!("Name,Count,{huge},$version\nA,1,1,{huge}"),
            format!("Name,Count,$version:{huge}\nA,x,1"),
            format!(r#"[{{"Name":"{huge}","Count":"{huge}","{huge}":1,"Price":{{"{huge}":1}}}}]"#),
            format!(r#"[{{"Name":"A","Count":["{huge}"],"$version":"{huge}"}}]"#),
        ] {
            for options in [TableOptions::new().strict(), TableOptions::new().key_column("x")] {
                let message = import(&file, &options).unwrap_err().to_string();
                assert!(message.len() < 8_000, "{}", &message[..400]);
            }
        }
    }
}
