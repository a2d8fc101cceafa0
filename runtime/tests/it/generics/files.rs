//! Instances in every format, across versions, and in a process that has never used them.

use std::path::Path;

use uobject::serial::{Redirects, load_value};
use uobject::{from_bytes, from_json, from_text, to_bytes, to_json, to_text};

use super::using::{full_coffer, worths};
use super::*;

#[test]
fn objects_that_hold_instances_load_in_a_new_heap() {
    for format in [Format::Binary, Format::Json] {
        let mut heap = Heap::new();
        let coffer = full_coffer(&mut heap);
        let bytes = heap.save_with(coffer, &SaveOptions::new(format)).unwrap();
        let mut heap = Heap::new();
        let loaded = heap.load_with::<Coffer>(&bytes, &LoadOptions::new().strict()).unwrap();
        assert_eq!(worths(&heap, loaded.root), [1, 2, 3, 4]);
    }
}

#[test]
fn any_name_survives_each_format() {
    type Long<T> = Chance<Chance<Chance<Chance<T>>>>;
    let payloads = vec![
        InstancedStruct::untyped(chance((1_u8, String::from("a,(b")))),
        InstancedStruct::untyped(Lattice { cells: [[OneOf::<u8, ()>::First(3)]] }),
        InstancedStruct::untyped(Long::<Long<Long<u8>>>::default()),
    ];
    type All = Vec<InstancedStruct>;
    assert_eq!(from_bytes::<All>(&to_bytes(&payloads).unwrap()).unwrap(), payloads);
    assert_eq!(from_json::<All>(&to_json(&payloads).unwrap()).unwrap(), payloads);
    assert_eq!(from_text::<All>(&to_text(&payloads).unwrap()).unwrap(), payloads);
    let typed: InstancedStruct = from_text("Chance<u32>(value=2,weight=0.5)").unwrap();
    assert_eq!(typed.get(), Some(&chance(2_u32)));

    let rows = payloads
        .into_iter()
        .enumerate()
        .map(|(at, it)| (Name::from(&*format!("r{at}")), chance(it)));
    let table = DataTable::from_iter(rows);
    for format in [TableFormat::Csv, TableFormat::Json] {
        let text = table.export(format).unwrap();
        let read =
            DataTable::<Chance<InstancedStruct>>::import(text.as_bytes(), &TableOptions::new())
                .unwrap();
        assert!(read.value.iter().eq(table.iter()), "{text}");
    }
}

#[test]
fn config_sets_an_instance() {
    let mut config = Config::new();
    config.add(ConfigLayer::Default, "Game", "[/Script/gen.Coffer]\nGold=(Value=7)\n").unwrap();
    let mut heap = Heap::new();
    assert!(heap.load_config(config).unwrap().is_empty());
    let coffer = heap.new_object::<Coffer>(heap.transient());
    assert_eq!(heap[coffer].gold, Chance { value: 7, weight: 1.0 });
}

#[ustruct(module = "gen", version = 2, migrate = from_single, renamed_from = "Lone")]
#[derive(Debug, PartialEq)]
struct Several<T, U> {
    #[uproperty]
    all: Vec<T>,
    #[uproperty]
    other: U,
}

fn from_single<T: Reflect, U>(
    new: &mut Several<T, U>,
    old: &mut OldFields<'_>,
) -> uobject::Result<()> {
    old.get("only").map(|only| new.all = vec![only])
}

#[ustruct(module = "gen", extends = Several<u8, (u8, u8)>)]
#[derive(Debug, PartialEq)]
struct Bytes {}

#[ustruct(module = "gen", renamed_from = "Pebble")]
#[derive(Debug, PartialEq)]
struct Cobble {}

#[test]
fn each_instance_migrates_with_its_own_arguments() {
    let old = |only: &str| format!(r#"{{"$version": 1, "only": {only}}}"#);
    assert_eq!(from_json::<Several<u8, u8>>(&old("4")).unwrap().all, [4]);
    assert_eq!(from_json::<Several<String, u8>>(&old("\"a\"")).unwrap().all, ["a"]);

    let old = r#"{"$version:/Script/gen.Lone": 1, "only": 4}"#;
    let bytes = from_json::<Bytes>(old).unwrap();
    assert_eq!(bytes.all, [4]);
    assert_eq!(from_text::<Bytes>(&to_text(&bytes).unwrap()).unwrap(), bytes);
    assert_eq!(from_bytes::<Bytes>(&to_bytes(&bytes).unwrap()).unwrap(), bytes);
}

#[test]
fn renames_reach_the_generic_type_and_each_argument() {
    let load = |ty: &str, rest: &str, redirects: &mut Redirects| {
        let json = format!(r#"{{"$type": "{ty}"{rest}}}"#);
        let options = LoadOptions::new().strict().redirects(redirects.clone());
        load_value::<InstancedStruct>(json.as_bytes(), &options).unwrap().value
    };
    let (version, none) = (r#", "$version": 2"#, &mut Redirects::new());
    let in_code = load("/Script/gen.Lone</Script/gen.Pebble, u8>", version, none);
    assert!(in_code.get::<Several<Cobble, u8>>().is_some());

    let old = "/Script/old.Many</Script/old.Rock, /Script/old.Rock>";
    let mut by_data = Redirects::new();
    by_data.add_type("Many", "Several").add_type("/Script/old.Rock", "/Script/gen.Cobble");
    assert!(load(old, version, &mut by_data).get::<Several<Cobble, Cobble>>().is_some());
    let old = "/Script/old.Chance</Script/old.Cobble>";
    let moved = load(old, "", Redirects::new().add_package("/Script/old", "/Script/gen"));
    assert!(moved.get::<Chance<Cobble>>().is_some());

    let mut widened = Redirects::new();
    widened.add_type("Chance<u16>", "Chance<u32>").add_property("Chance", "amount", "value");
    let read = load("/Script/gen.Chance<u16>", r#", "amount": 3, "weight": 0.5"#, &mut widened);
    assert_eq!(read.get(), Some(&chance(3_u32)));
}

#[test]
fn an_instance_that_the_program_lacks_is_kept_for_one_that_has_it() {
    let mut heap = Heap::new();
    let coffer =
        heap.add(Coffer { extra: InstancedStruct::untyped(chance(2_u32)), ..Coffer::default() });
    let json = String::from_utf8(heap.save_with(coffer, &SaveOptions::new(Format::Json)).unwrap())
        .unwrap();
    let json = json.replace("Chance<u32>", "Chance<[u32; 99]>");
    let loaded = heap.load_with::<Coffer>(json.as_bytes(), &LoadOptions::new()).unwrap();
    assert!(loaded.report.to_string().contains("has no instance"), "{}", loaded.report);
    let again = heap.save_with(loaded.root, &SaveOptions::new(Format::Json)).unwrap();
    assert!(String::from_utf8(again).unwrap().contains("/Script/gen.Chance<[u32; 99]>"));
}

/// No declaration mentions these, and no other test does.
type Payload = Chance<[i16; 3]>;
type Row = Lattice<i64, 1>;

fn read_in_new_process(content: &Path) {
    let mut heap = Heap::new();
    heap.mount("/Game", content).unwrap();
    let coffer = heap.load_object::<Coffer>("/Game/Loot.Coffer").unwrap();
    let table = heap.load_object::<DataTableAsset>("/Game/Loot.Table").unwrap();
    assert_eq!(heap[coffer].extra.get::<Payload>().unwrap().value, [1, 2, 3]);
    assert_eq!(heap[table].get::<Row>("first").unwrap().cells, [[8]]);
    println!("all were found");
}

#[test]
fn a_new_process_finds_instances_that_it_has_not_used_yet() {
    const CONTENT: &str = "UOBJECT_TEST_GENERIC_CONTENT";
    if let Some(content) = std::env::var_os(CONTENT) {
        return read_in_new_process(content.as_ref());
    }
    let (content, mut heap) = (tempfile::tempdir().unwrap(), Heap::new());
    heap.mount("/Game", content.path()).unwrap();
    let package = heap.new_package("/Game/Loot").unwrap();
    let extra = InstancedStruct::untyped::<Payload>(chance([1, 2, 3]));
    heap.add_asset(package, "Coffer", Coffer { extra, ..Coffer::default() }).unwrap();
    let table = DataTable::from_iter([(Name::from("first"), Row { cells: [[8]] })]);
    heap.add_asset(package, "Table", DataTableAsset::new(table)).unwrap();
    heap.save_dirty_packages().unwrap();

    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["a_new_process_finds_instances", "--nocapture"]).env(CONTENT, content.path());
    let output = child.output().unwrap();
    let is_done = String::from_utf8_lossy(&output.stdout).contains("all were found");
    assert!(is_done, "{}", String::from_utf8_lossy(&output.stderr));
}
