//! Files as people save them give the same table as a clean file.

use uobject::ErrorKind;
use uobject::asset::DecimalMark;
use uobject::prelude::*;

use super::tables::TxWeapon;
use super::*;

type Weapons = DataTable<TxWeapon>;

const CLEAN: &str = "---,Title,MaxDamage,Weight,bMagic,Element\n\
                     Epee,\"Épée, légère\",5,1.5,True,Fire\n\
                     42,Club,1200,0.125,False,None\n";

#[track_caller]
fn assert_same(file: impl AsRef<[u8]>) {
    let read = Weapons::from_csv(file.as_ref()).unwrap();
    assert_eq!(read.value, Weapons::from_csv(CLEAN.as_bytes()).unwrap().value);
    assert!(read.report.is_empty(), "{}", read.report);
}

fn with_delimiter(delimiter: &str) -> String {
    CLEAN.replace(',', delimiter).replace(&format!("{delimiter} l"), ", l")
}

#[test]
fn encodings_and_line_ends() {
    assert_same(format!("\u{feff}{CLEAN}"));
    assert_same(utf16(CLEAN));
    assert_same(utf16(CLEAN).chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect::<Vec<_>>());
    assert_same(CLEAN.replace('\n', "\r\n"));
    assert_same(CLEAN.replace('\n', "\r"));
    assert_same(CLEAN.trim_end());
}

#[test]
fn korean_and_japanese_in_unicode_and_in_their_code_pages() {
    for (title, page) in
        [("전설의 검입니다", encoding_rs::EUC_KR), ("伝説のつるぎです", encoding_rs::SHIFT_JIS)]
    {
        let csv = format!("Name,Title\n{title},{title}\n");
        let legacy = page.encode(&csv).0.into_owned();
        for file in [csv.as_bytes(), &utf16(&csv)] {
            assert_eq!(Weapons::from_csv(file).unwrap().value[title].title, title);
        }
        assert_says(Weapons::from_csv(&legacy).unwrap_err(), &["line 2", "state its encoding"]);
        let stated = Weapons::import(&legacy, &TableOptions::new().encoding(page.name())).unwrap();
        assert_eq!(stated.value[title].title, title);
    }
    let polish =
        Weapons::import(b"Name,Title\nA,\xa3uk\n", &TableOptions::new().encoding("windows-1250"));
    assert_eq!(polish.unwrap().value["A"].title, "Łuk");
}

#[test]
fn delimiters() {
    for delimiter in [";", "\t", "|", " , ", "; "] {
        assert_same(with_delimiter(delimiter));
    }
    assert_same(format!("sep=;\n{}", with_delimiter(";")));
    assert_same(utf16(&format!("\"sep=~\"\r\n{}", with_delimiter("~"))));
}

#[test]
fn headers() {
    for first in ["Name,", "WeaponID,", ",", "Title,"] {
        assert_same(CLEAN.replace("---,", first));
    }
    assert_same(CLEAN.replace("MaxDamage,Weight,bMagic", " max damage ,WEIGHT,magic"));
    assert_same(format!("Weapons; version 2\n,,,,,\nExported by:,someone\n{CLEAN}"));
    assert_same(format!("Title\n\n{}", with_delimiter(";")));
}

#[test]
fn empty_rows_and_columns() {
    assert_same(CLEAN.replace('\n', "\n\n,,,,,\n  \n"));
    assert_same(CLEAN.replace('\n', ",,\n"));
    assert_same(CLEAN.replace("Fire\n", "Fire,,\n"));
    assert_same(CLEAN.lines().map(|line| format!(",{line}\n")).collect::<String>());

    let stray = Weapons::from_csv(b"Name,Title,,\nA,a,,remark\n").unwrap().report;
    assert_says(stray.losses().next().unwrap(), &["line 2", "no header"]);
}

#[test]
fn spellings_of_values() {
    assert_same(CLEAN.replace("True", "TRUE").replace("False", "no").replace("Fire", "FIRE"));
    assert_same(CLEAN.replace(",5,", ",5.0,").replace("1200", "1.2E+03"));
    assert_same(CLEAN.replace("1200", "\"1,200\""));
    assert_same(CLEAN.replace("1200", "1\u{a0}200"));
}

#[test]
fn decimal_commas_are_read_where_the_file_settles_them() {
    let german = with_delimiter(";").replace("1.5", "1,5").replace("0.125", "0,125");
    assert_same(&german);
    assert_same(german.replace("1200", "1.200"));
    assert_same(
        CLEAN.replace("1.5", "\"1,5\"").replace("0.125", "\"0,125\"").replace("1200", "1.200"),
    );

    for file in [
        "Name;Weight\nA;1,250\n",
        "Name;MaxDamage\nA;1.000\n",
        "Name;Weight\nA;1,250\nB;1,5\nC;1.5\n",
    ] {
        let error = Weapons::from_csv(file.as_bytes()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Ambiguous);
        assert_says(error, &["line 2", "decimal mark", "`TableOptions::decimal_mark`"]);
    }
    for (mark, weights) in
        [(DecimalMark::Comma, [1.25, 1250.0]), (DecimalMark::Point, [1250.0, 1.25])]
    {
        let table = Weapons::import(
            b"Name;Weight\nA;1,250\nB;1.250\n",
            &TableOptions::new().decimal_mark(mark),
        );
        assert_eq!(
            table.unwrap().value.rows().iter().map(|row| row.weight).collect::<Vec<_>>(),
            weights
        );
    }
    assert_says(Weapons::from_csv(b"Name,MaxDamage\nA,1.23457E+11\n").unwrap_err(), &["rounded"]);
}

#[test]
fn formulas_stay_text_and_import_unchanged() {
    let titles =
        ["=SUM(A1:A2)", "+1", "-2", "@cmd", "'=x", "\t=x", "'plain", " padded ", "\"Hello\""];
    let row =
        |title: &str| (title.to_owned(), TxWeapon { title: title.into(), ..TxWeapon::default() });
    let table = DataTable::from_iter(titles.map(row));
    let csv = table.to_csv().unwrap();
    for record in csv::Reader::from_reader(csv.as_bytes()).records() {
        assert!(
            record.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t'])),
            "{csv}"
        );
    }
    assert_eq!(Weapons::from_csv(csv.as_bytes()).unwrap().value, table);
}

#[test]
fn remarks_and_wide_letters() {
    assert_same(format!("// Weapons\n{CLEAN}# Checked in May\n# Padded,,,,,\n"));
    assert_same(CLEAN.replace("1.5", "１．５").replace("Fire", "Ｆｉｒｅ"));
}

#[test]
fn json_with_comments_and_trailing_commas() {
    let json = "// Weapons\n[ /* é,\n */ {\"Name\": \"A\", \"Title\": \"// kept, ]\",},\n]";
    assert_eq!(
        Weapons::import(json.as_bytes(), &TableOptions::new()).unwrap().value["A"].title,
        "// kept, ]"
    );
    let broken = Weapons::from_json(json.replace("\"A\"", "A").as_bytes()).unwrap_err();
    assert_eq!(line_of(broken.position()), 3);
}

#[test]
fn a_header_with_its_key_column_is_not_short() {
    let options = TableOptions::new().key_column("Title");
    let error = Weapons::import(b"Title,Weight\nAxe,1,5\nBow,2,5\n", &options).unwrap_err();
    assert_says(error, &["line 2", "3 cells", "quotes"]);
}

#[test]
fn a_stray_byte_does_not_garble_a_utf8_file() {
    let file = |rest: &[u8]| ["Name,Title\nA,Épée\n".as_bytes(), rest].concat();
    let error = Weapons::from_csv(&file(b"B,caf\xe9\n")).unwrap_err();
    assert_says(error, &["line 3", "not UTF-8", "save it as UTF-8"]);
}

#[test]
fn a_rounded_integer_is_refused_in_either_case() {
    #[ustruct(module = "Text")]
    #[derive(Debug)]
    struct TxSerial {
        #[uproperty]
        id: u64,
    }
    for cell in ["1.23457E+11", "1.23457e+11"] {
        let read = DataTable::<TxSerial>::from_csv(format!("Name,Id\nA,{cell}\n").as_bytes());
        assert_says(read.unwrap_err(), &["rounded"]);
    }
}
