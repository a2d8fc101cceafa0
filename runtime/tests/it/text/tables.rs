use std::collections::BTreeMap;

use uobject::prelude::*;
use uobject::serial::{Limits, Redirects};
use uobject::{ErrorKind, Position};

use super::*;

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
pub struct TxWeapon {
    #[uproperty]
    pub title: String,
    #[uproperty(default = 10)]
    pub max_damage: i32,
    #[uproperty]
    pub weight: f32,
    #[uproperty]
    pub magic: bool,
    #[uproperty]
    pub element: TxElement,
}

type Weapons = DataTable<TxWeapon>;

const CSV: &str = "---,Title,MaxDamage,Weight,bMagic,Element\n\
                   Sword,\"Sword, long\",12,1.5,False,None\n\
                   Axe,Axe,-3,2,True,Fire\n";

#[test]
fn rows_keep_their_order_and_names_ignore_case() {
    let Imported { value: mut table, report, .. } = Weapons::from_csv(CSV.as_bytes()).unwrap();
    assert!(report.is_empty());
    assert_eq!(table.iter().map(|(_, row)| row.max_damage).collect::<Vec<_>>(), [12, -3]);
    assert_eq!(table["AXE"].element, TxElement::Fire);
    assert!(table.get("Bow").is_none());
    assert_says(table.find("Swrod").unwrap_err(), &["did you mean `Sword`"]);

    assert!(table.insert("Bow", TxWeapon::default()).is_none());
    assert_eq!(table.add("bow", TxWeapon::default()).unwrap_err().kind(), ErrorKind::NameTaken);
    table.move_row("Bow", 0).unwrap();
    table.rename("Axe", "Hatchet").unwrap();
    assert_eq!(table.remove("sword").map(|row| row.max_damage), Some(12));
    assert_eq!(table.names().collect::<Vec<_>>(), ["Bow", "Hatchet"]);
    assert_eq!((table["Hatchet"].max_damage, table["Bow"].max_damage), (-3, 10));
    assert!(!table.contains("Axe") && table.move_row("Bow", 2).is_err());
}

#[test]
fn exports_have_rusts_names_and_a_version() {
    let mut table = Weapons::from_csv(CSV.as_bytes()).unwrap().value;
    table.remove("Sword");
    let csv = "---,$version,title,max_damage,weight,magic,element\nAxe,\"0\",\"Axe\",\"-3\",\"2.0\",\"True\",\"Fire\"\n";
    assert_eq!(table.to_csv().unwrap(), csv);
    let json = r#"[{"Name":"Axe","$version":0,"title":"Axe","max_damage":-3,"weight":2.0,"magic":true,"element":"Fire"}]"#;
    assert_eq!(table.to_json().unwrap().replace(char::is_whitespace, ""), json);
    assert_eq!(
        Weapons::from_json(uobject::to_json(&table).unwrap().as_bytes()).unwrap().value,
        table
    );
}

#[test]
fn missing_and_extra_columns_are_reported() {
    let csv = b"Name,Title,MaxDamge,Weight,Magic,Element\nA,a,1,,true,Fire\nB,b,1,,true,Fire\n";
    let Imported { value, report, .. } = Weapons::from_csv(csv).unwrap();
    assert_eq!(value["B"].max_damage, 10);
    assert_eq!(kinds(&report), [NoteKind::UnknownProperty, NoteKind::Missing, NoteKind::Missing]);
    assert_says(
        &report,
        &[
            "`MaxDamge`",
            "did you mean `max_damage`",
            "no column gives `max_damage`",
            "the cell is empty",
        ],
    );

    let quiet = TableOptions::new().ignore_extra_columns().ignore_missing_columns();
    assert!(Weapons::import(csv, &quiet).unwrap().report.is_empty());
    assert_eq!(
        Weapons::import(csv, &TableOptions::new().strict()).unwrap_err().kind(),
        ErrorKind::DataLoss
    );

    let mut redirects = Redirects::new();
    redirects.add_property("TxWeapon", "MaxDamge", "max_damage");
    assert_eq!(
        Weapons::import(csv, &TableOptions::new().redirects(redirects)).unwrap().value["A"]
            .max_damage,
        1
    );

    let json = Weapons::from_json(
        br#"[{"Name":"A","Title":"a","Notes":1,"Weight":1,"Magic":true,"Element":"Fire"}]"#,
    );
    assert_eq!(kinds(&json.unwrap().report), [NoteKind::UnknownProperty, NoteKind::Missing]);
}

#[test]
fn the_error_lists_every_fault() {
    let csv = "Name,Title,MaxDamage,Element\r\n\
               A,\"two\r\nlines\",lots,Fire\r\n\
               \r\n\
               a,x,1,Fyre\r\n\
               ,x,2.5,Fire\r\n\
               B,x, y,1,Fire\r\n";
    let error = Weapons::from_csv(csv.as_bytes()).unwrap_err();
    let places: Vec<_> = error.faults().iter().map(|fault| fault.position().unwrap()).collect();
    let expected = [(2, 3), (5, 1), (5, 4), (6, 1), (6, 3), (7, 5)];
    assert_eq!(places, expected.map(|(line, column)| Position::Text { line, column }));
    let faults = error.faults();
    assert_says(
        &faults[0],
        &["row `A`", "column `MaxDamage`", "expected a whole number", "`lots`"],
    );
    assert_eq!(faults[0].property_path(), Some("[A].max_damage"));
    assert_says(&faults[1], &["duplicate", "line 2"]);
    assert_says(&faults[2], &["did you mean `Fire`"]);
    assert_says(&faults[3], &["no name"]);
    assert_says(&faults[5], &["5 cells", "quotes"]);

    let json =
        "[\n{\"Name\": \"A\",\n\"Weight\": \"heavy\"},\n{\"Name\": \"A\"},\n{\"Title\": \"\"}]";
    let error = Weapons::from_json(json.as_bytes()).unwrap_err();
    assert_eq!(
        error.faults().iter().map(|fault| line_of(fault.position())).collect::<Vec<_>>(),
        [3, 4, 5]
    );
    assert_says(error, &["row `A`, column `Weight`", "duplicate", "key_column"]);
}

#[test]
fn an_option_names_the_key_column() {
    let by_title = TableOptions::new().key_column("title");
    for file in ["Weight,Title\n2,Axe\n", r#"[{"Weight": 2, "Title": "Axe"}]"#] {
        let table = Weapons::import(file.as_bytes(), &by_title).unwrap().value;
        assert_eq!((table["Axe"].weight, &*table["Axe"].title), (2.0, "Axe"));
    }
    assert_says(
        Weapons::import(b"Weight,Magic\n2,1\n", &by_title).unwrap_err(),
        &["no key column `title`"],
    );
}

#[test]
fn the_wrong_kind_of_file_is_refused() {
    for (file, cause) in [
        (&b"Attribute,0,1,2\nHealth,100,110,150\n"[..], "curve table"),
        (b"Name,Colour\nA,red\n", "no column names a property of `TxWeapon`"),
        (b"Name,Weight,weight\nA,1,2\n", "name one property"),
        (b"Name,Title\nA,\"open\nB,b\n", "never closed"),
        (b"Name,Title\nA,\"open\nB,\"b\"\n", "goes on after"),
        (b"\n\n", "empty"),
        (b"PK\x03\x04\x14\0\x06\0", "workbook"),
        (b"[{\"Name\":\"A\"}]", "`from_json`"),
    ] {
        assert_says(Weapons::from_csv(file).unwrap_err(), &[cause]);
    }
    assert_says(Weapons::from_json(CSV.as_bytes()).unwrap_err(), &["array of rows"]);
    assert!(Weapons::from_csv(b"---,Title\n").unwrap().value.is_empty());
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxSpell {
    #[uproperty]
    name: Text,
    #[uproperty]
    effect: InstancedStruct<TxEffect>,
    #[uproperty(default = vec![1])]
    costs: Vec<u8>,
    #[uproperty]
    by_level: BTreeMap<i32, TxEffect>,
    #[uproperty(meta(data_table_import_optional))]
    range: Option<i32>,
}

#[test]
fn instanced_structs_keep_their_types_in_every_format() {
    let nested =
        TxSpell { effect: burn(1, burn(2, InstancedStruct::default())), ..TxSpell::default() };
    let empty = TxSpell {
        name: Text::localized("a", "b", "c"),
        costs: vec![],
        range: Some(5),
        ..TxSpell::default()
    };
    let table = DataTable::from_iter([("Nested", nested), ("Empty", empty)]);
    let csv = table.to_csv().unwrap();
    assert_says(&csv, &["/Script/Text.TxBurn($version=0,power=1,", ",\"5\"\n"]);
    assert_eq!(DataTable::from_csv(csv.as_bytes()).unwrap().value, table);
    assert_eq!(DataTable::from_json(table.to_json().unwrap().as_bytes()).unwrap().value, table);
    assert_eq!(
        uobject::from_bytes::<DataTable<TxSpell>>(&uobject::to_bytes(&table).unwrap()).unwrap(),
        table
    );
}

#[test]
fn json_may_hold_literals_and_other_tools_type_keys() {
    let json = br#"[
        {"Name": 1, "Effect": "/Script/Text.TxEffect(Power=3)", "Costs": ["4", 5.0], "ByLevel": {"2": "(Power=1)"}},
        {"Name": "2", "Effect": {"_structType": "/Script/Text.TxEffect", "Power": 3}, "Costs": "(4,5)", "ByLevel": {"2": {"Power": 1}}}
    ]"#;
    let Imported { value: table, report, .. } = DataTable::<TxSpell>::from_json(json).unwrap();
    assert!(report.is_empty(), "{report}");
    assert_eq!(table["1"].effect.get::<TxEffect>(), Some(&TxEffect { power: 3 }));
    assert_eq!(TxSpell { name: "2".into(), ..table["1"].clone() }, table["2"]);
}

#[test]
fn limits_apply() {
    let rows: String = (0..100).map(|row| format!("TxLimited{row},x\n")).collect();
    let csv = format!("Name,Title\n{rows}");
    for (limits, name) in [
        (Limits::new().size(100), "size"),
        (Limits::new().new_names(10), "new_names"),
        (Limits::new().allocation(2000), "allocation"),
    ] {
        let error =
            Weapons::import(csv.as_bytes(), &TableOptions::new().limits(limits)).unwrap_err();
        assert_says(error, &[&format!("`Limits::{name}`")]);
    }
    let deep = format!("Name,Kids\nA,({})\n", "(Kids=(".repeat(2000) + &"))".repeat(2000));
    let error = DataTable::<super::literals::TxTree>::from_csv(deep.as_bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn rows_are_found_after_any_edits() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..50 {
        // Names that are made together are indexed in a way of their own.
        let names: Vec<_> =
            (0..12).map(|row| Name::new(&format!("Edited_{round}_{row}"))).collect();
        let mut model: Vec<(Name, usize)> = names[..8].iter().copied().zip(0..).collect();
        let mut table = DataTable::from_iter(model.clone());
        for step in 0..12 {
            let (name, at, to) = (
                names[random.usize(..12)],
                random.usize(..model.len()),
                random.usize(..model.len()),
            );
            let is_free = model.iter().all(|row| row.0 != name);
            match random.u8(..4) {
                0 if model.len() > 1 => {
                    assert_eq!(table.remove(model[at].0), Some(model.remove(at).1))
                }
                1 if is_free => {
                    table.rename(std::mem::replace(&mut model[at].0, name), name).unwrap()
                }
                2 => {
                    let row = model.remove(at);
                    model.insert(to, row);
                    table.move_row(row.0, to).unwrap();
                }
                _ => {
                    assert_eq!(table.add(name, 100 + step).is_ok(), is_free);
                    model.extend(is_free.then_some((name, 100 + step)));
                }
            }
            for name in &names {
                assert_eq!(
                    table.get(name),
                    model.iter().find(|row| row.0 == *name).map(|row| &row.1)
                );
            }
        }
        assert!(table.into_iter().eq(model));
    }
}
