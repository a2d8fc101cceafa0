//! What an export says of its versions, and its spelling for Unreal.

use std::collections::BTreeMap;

use super::*;

/// The same types, before and after they got their first versions.
macro_rules! spells {
    ($module:ident, $name:literal, [$($base:tt)*], [$($wait:tt)*], [$($spell:tt)*]) => {
        mod $module {
            use super::*;

            #[ustruct(module = $name, $($base)*)]
            #[derive(Debug, PartialEq)]
            pub struct TbTimed {
                #[uproperty]
                pub time: u32,
            }

            #[ustruct(module = $name, $($wait)*)]
            #[derive(Debug, PartialEq)]
            pub struct TbWait {
                #[uproperty]
                pub time: u32,
            }

            #[uenum(module = $name)]
            #[derive(Debug, PartialEq)]
            pub enum TbStep {
                None,
                Pause(TbWait),
            }

            #[ustruct(module = $name, extends = TbTimed, $($spell)*)]
            #[derive(Debug, PartialEq)]
            pub struct TbSpell {
                #[uproperty]
                pub cast: u32,
                #[uproperty]
                pub wait: TbWait,
                #[uproperty]
                pub waits: BTreeMap<bool, Vec<Option<TbWait>>>,
                #[uproperty]
                pub step: TbStep,
                #[uproperty]
                pub any: InstancedStruct,
            }

            pub fn table(time: u32) -> DataTable<TbSpell> {
                let wait = || TbWait { time };
                let spell = TbSpell {
                    base: TbTimed { time },
                    cast: time,
                    wait: wait(),
                    waits: [(true, vec![Some(wait())])].into(),
                    step: TbStep::Pause(wait()),
                    any: InstancedStruct::untyped(wait()),
                };
                DataTable::from_iter([("Bolt", spell.clone()), ("Ray", spell)])
            }
        }
    };
}

spells!(before, "TablesBefore", [], [], []);
spells!(
    after,
    "TablesAfter",
    [version = 1, migrate = super::timed],
    [version = 1, migrate = super::wait],
    [version = 1, migrate = super::spell]
);

fn timed(it: &mut after::TbTimed, old: &mut OldFields<'_>) -> uobject::Result<()> {
    old.get::<u32>("time").map(|seconds| it.time = seconds * 1000)
}

fn wait(it: &mut after::TbWait, old: &mut OldFields<'_>) -> uobject::Result<()> {
    old.get::<u32>("time").map(|seconds| it.time = seconds * 1000)
}

fn spell(it: &mut after::TbSpell, old: &mut OldFields<'_>) -> uobject::Result<()> {
    old.get::<u32>("cast").map(|seconds| it.cast = seconds * 1000)
}

/// As a spreadsheet saves it again: with few quotes, other line ends and another delimiter.
fn resaved(csv: &str) -> String {
    let mut writer = csv::WriterBuilder::new();
    let mut writer =
        writer.delimiter(b';').terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    for record in csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes()).records()
    {
        writer.write_record(&record.unwrap()).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn import<Row: UStruct>(file: &str) -> DataTable<Row> {
    DataTable::import(file.as_bytes(), &TableOptions::new().strict()).unwrap().value
}

#[test]
fn an_export_migrates_when_its_types_get_their_first_versions() {
    let table = before::table(2);
    let csv = table.to_csv().unwrap();
    let json = table.to_json().unwrap();
    assert_eq!(csv, include_str!("../../golden/table-v1-zero.csv"));
    assert_eq!(json, include_str!("../../golden/table-v1-zero.json"));
    for file in [resaved(&csv), csv, json] {
        assert_eq!(import(&file), table);
        let migrated = import(&file.replace("TablesBefore", "TablesAfter"));
        assert_eq!(migrated, after::table(2000), "{file}");
        assert_eq!(import(&migrated.to_csv().unwrap()), migrated);
        assert_eq!(import(&migrated.to_json().unwrap()), migrated);
    }
}

#[test]
fn what_states_no_version_is_of_the_present_one() {
    let row =
        &import::<after::TbSpell>("---,time,cast,wait\nBolt,\"2\",\"2\",\"(time=2)\"\n")["Bolt"];
    assert_eq!((row.time, row.cast, row.wait.time), (2, 2, 2));
    // A designer types a cell into an export.
    let csv = after::table(5).to_csv().unwrap().replace("\"($version=1,time=5)\"", "(time=7)");
    assert_eq!(import::<after::TbSpell>(&csv)["Bolt"].wait.time, 7);
}

#[test]
fn the_export_of_another_row_type_is_refused() {
    let error = DataTable::<TbCount>::from_csv(before::table(2).to_csv().unwrap().as_bytes());
    assert_says(error.unwrap_err(), &["no column names a property"]);
}

#[ustruct(module = "Tables", version = 3)]
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TbLock {
    #[uproperty]
    key_count: [u8; 2],
    #[uproperty]
    rusty: bool,
}

#[ustruct(module = "Tables")]
#[derive(Debug, PartialEq)]
struct TbChest {
    #[uproperty]
    max_stack: i32,
    #[uproperty]
    locked: bool,
    #[uproperty]
    drop_rate: Vec<f32>,
    #[uproperty]
    note: String,
    #[uproperty]
    by_lock: BTreeMap<bool, TbLock>,
    #[uproperty]
    extra: InstancedStruct,
}

fn chests(note: &str) -> DataTable<TbChest> {
    let chest = TbChest {
        max_stack: -3,
        locked: true,
        drop_rate: vec![1e-7],
        note: note.into(),
        by_lock: [(true, TbLock { key_count: [1, 2], rusty: true })].into(),
        extra: InstancedStruct::untyped(TbCount { count: 4 }),
    };
    DataTable::from_iter([("Oak", chest)])
}

#[test]
fn an_export_for_unreal_has_its_spelling() {
    let table = chests("old");
    let csv = table.export(TableFormat::UnrealCsv).unwrap();
    assert_eq!(
        csv,
        "---,MaxStack,bLocked,DropRate,Note,ByLock,Extra\nOak,\"-3\",\"True\",\"(0.0000001)\",\"old\",\
         \"((True,(KeyCount[0]=1,KeyCount[1]=2,bRusty=True)))\",\"/Script/Tables.TbCount(Count=4)\"\n"
    );
    let json = table.export(TableFormat::UnrealJson).unwrap();
    assert_eq!(
        json.replace(char::is_whitespace, ""),
        r#"[{"Name":"Oak","MaxStack":-3,"bLocked":true,"DropRate":[1e-7],"Note":"old","ByLock":{"True":{"KeyCount":[1,2],"bRusty":true}},"Extra":"/Script/Tables.TbCount(Count=4)"}]"#
    );
    assert_eq!((import(&csv), import(&json)), (table.clone(), table));
}

#[test]
fn what_unreal_would_misread_is_refused_or_left_as_it_is() {
    let error = chests("+5 gold").export(TableFormat::UnrealCsv).unwrap_err();
    assert_says(error, &["`[Oak].note`", "`TableFormat::UnrealJson`"]);
    assert_says(chests("+5 gold").export(TableFormat::UnrealJson).unwrap(), &["\"+5 gold\""]);
    assert_says(chests("old ").export(TableFormat::UnrealCsv).unwrap(), &[",\"old \","]);

    #[ustruct(module = "Tables")]
    struct TbNamed {
        #[uproperty]
        name: String,
    }
    let export = |name: &str| {
        DataTable::from_iter([("Oak", TbNamed { name: name.into() })])
            .export(TableFormat::UnrealJson)
    };
    assert_eq!(export("Oak").unwrap().replace(char::is_whitespace, ""), r#"[{"Name":"Oak"}]"#);
    assert_says(export("Old oak").unwrap_err(), &["`[Oak].name`", "`TableFormat::UnrealCsv`"]);
}

#[test]
fn text_that_starts_like_a_formula_stays_text_in_every_kind_of_cell() {
    #[ustruct(module = "Tables")]
    #[derive(Debug, PartialEq)]
    struct TbWords(
        #[uproperty] String,
        #[uproperty] Name,
        #[uproperty] Text,
        #[uproperty] Option<String>,
        #[uproperty] char,
        #[uproperty] Vec<String>,
    );
    let row = |text: &str| {
        let first = text.chars().next().unwrap();
        let words = TbWords(
            text.into(),
            text.into(),
            text.into(),
            Some(text.into()),
            first,
            vec![text.into()],
        );
        (text.to_owned(), words)
    };
    let texts =
        ["=1+1", "+1", "-1", "@A1", "'=1", "''-1", " =1", "\t=1", "\r=1", "=a;=b,\"=c\"\n=d"];
    let table = DataTable::from_iter(texts.map(row));
    let csv = table.to_csv().unwrap();
    for record in csv::Reader::from_reader(csv.as_bytes()).records() {
        let is_text = |cell: &str| !cell.trim_start().starts_with(['=', '+', '-', '@']);
        assert!(record.unwrap().iter().all(is_text), "{csv}");
    }
    assert_eq!((import(&csv), import(&resaved(&csv))), (table.clone(), table));
}
