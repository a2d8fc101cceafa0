//! The golden files of text, tables, config and packages. They too are never edited.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::golden::{graph, imports, value};
use super::model::*;
use super::*;

fn golden_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name)
}

/// Checks that `written` is the golden file of this name, and returns that file.
#[track_caller]
pub(crate) fn golden(name: &str, written: impl AsRef<[u8]>) -> Vec<u8> {
    let file = std::fs::read(golden_path(name)).unwrap_or_default();
    if file != written.as_ref() {
        let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(&copy, written).unwrap();
        panic!("the format has changed: compare `{name}` with {}", copy.display());
    }
    file
}

#[ustruct(module = "Golden", version = 2)]
#[derive(Debug, PartialEq)]
struct SvLootRow {
    #[uproperty]
    title: Text,
    #[uproperty]
    note: String,
    #[uproperty]
    weight: f32,
    #[uproperty]
    limit: Option<i64>,
    #[uproperty]
    odds: BTreeMap<Name, u8>,
    #[uproperty]
    effect: InstancedStruct<SvEffect>,
    #[uproperty]
    icon: SoftObjectPtr<SvNode>,
}

fn loot() -> DataTable<SvLootRow> {
    let torch = SvLootRow {
        title: Text::localized("loot", "torch", "Torch"),
        note: "=\"hot\", 횃불".into(),
        weight: 0.1,
        limit: Some(-3),
        odds: [("Cave".into(), 9)].into(),
        effect: InstancedStruct::new(SvBurn { base: SvEffect { strength: 0.5 }, seconds: 3 }),
        icon: "/Game/Golden.Icon".into(),
    };
    DataTable::from_iter([("Torch", torch), ("Empty hand", SvLootRow::default())])
}

#[uclass(module = "Golden", extends = DataAsset, config = Game)]
struct SvChest {
    #[uproperty(config, save_game, default = 1)]
    locks: u8,
    #[uproperty(config)]
    keys: Vec<Name>,
    #[uproperty(config)]
    prices: BTreeMap<String, f64>,
    #[uproperty]
    prize: RowHandle<SvLootRow>,
    #[uproperty]
    icon: ObjectPtr<SvNode>,
    #[uproperty(serde)]
    delay: std::time::Duration,
}

fn chest() -> SvChest {
    let (keys, prices) = (vec!["Iron".into(), "Iron".into()], [("a b".into(), 2.5)].into());
    SvChest { locks: 3, keys, prices, ..SvChest::default() }
}

#[test]
fn literals_and_object_text() {
    let file = golden("value-v1.txt", uobject::to_text(&value()).unwrap());
    let read: SvEverything = uobject::from_text(str::from_utf8(&file).unwrap()).unwrap();
    assert_eq!(write(&read, Format::Binary), write(&value(), Format::Binary));

    let file = golden("value-v1-versioned.txt", write(&value(), Format::Text));
    let read = uobject::serial::load_value::<SvEverything>(&file, &LoadOptions::new().strict());
    assert_eq!(write(&read.unwrap().value, Format::Text), file);

    let mut heap = Heap::new();
    let root = graph(&mut heap);
    let written = golden("graph-v1-versioned.t3d", heap.save(root, Format::Text).unwrap());
    for file in [&written[..], include_bytes!("../../golden/graph-v1.t3d")] {
        let mut other = Heap::new();
        imports(&mut other);
        let loaded = other.load::<SvHub>(file).unwrap();
        assert!(loaded.report.is_empty(), "{}", loaded.report);
        assert_eq!(other.save(loaded.root, Format::Text).unwrap(), written);
    }
}

#[test]
fn tables() {
    for (name, text) in [("table-v1.csv", loot().to_csv()), ("table-v1.json", loot().to_json())] {
        let read = DataTable::import(&golden(name, text.unwrap()), &TableOptions::new()).unwrap();
        assert_eq!((read.value, read.report.len()), (loot(), 0));
    }
}

#[test]
fn config() {
    let mut heap = Heap::new();
    let saved = heap.add(chest());
    heap.save_config(saved).unwrap();
    let text = heap.config().unwrap().text(ConfigLayer::User, "Game").unwrap();
    let unversioned = include_bytes!("../../golden/config-v1.ini").to_vec();
    for file in [golden("config-v1-versioned.ini", text), unversioned] {
        let (mut other, mut config) = (Heap::new(), Config::new());
        config.add(ConfigLayer::User, "Game", file).unwrap();
        assert!(other.load_config(config).unwrap().is_empty());
        let read = other.new_object::<SvChest>(other.transient());
        assert_eq!(other.object(read), heap.object(saved));
    }
}

#[test]
fn deltas_of_save_games() {
    let mut heap = Heap::new();
    let saved = heap.add(chest());
    for (end, format) in
        [("2.uobject", Format::Binary), ("2.json", Format::Json), ("1-versioned.t3d", Format::Text)]
    {
        let written = heap.save_with(saved, &SaveOptions::new(format).save_game().delta()).unwrap();
        let read = heap.load::<SvChest>(&golden(&format!("delta-v{end}"), written)).unwrap();
        assert_eq!((heap[read.root].locks, heap[read.root].keys.len()), (3, 0));
    }
    for name in ["delta-v1.uobject", "delta-v1.json", "delta-v1.t3d"] {
        let read = heap.load::<SvChest>(&std::fs::read(golden_path(name)).unwrap()).unwrap();
        assert_eq!((heap[read.root].locks, heap[read.root].keys.len()), (3, 0));
    }
}

#[test]
fn packages() {
    for (name, format) in [
        ("package-v1.uobj", None),
        ("package-v1-json.uobj", None),
        ("package-v2.uobj", Some(Format::Binary)),
        ("package-v2-json.uobj", Some(Format::Json)),
    ] {
        let mut heap = Heap::new();
        let (icon, package) = (imports(&mut heap), heap.new_package("/Game/Loot").unwrap());
        let table = heap.add_asset(package, "Table", DataTableAsset::new(loot())).unwrap();
        let (prize, delay) =
            (RowHandle::new(table, "Torch"), std::time::Duration::from_millis(1500));
        heap.add_asset(package, "Chest", SvChest { prize, icon, delay, ..chest() }).unwrap();
        let file = match format {
            Some(format) => golden(name, heap.save(package, format).unwrap()),
            None => std::fs::read(golden_path(name)).unwrap(),
        };

        let (mut heap, content) = (Heap::new(), tempfile::tempdir().unwrap());
        std::fs::write(content.path().join("Loot.uobj"), file).unwrap();
        heap.mount("/Game", &content).unwrap();
        let icon = imports(&mut heap);
        assert!(heap.load_package("/Game/Loot").unwrap().report.is_empty());
        let read = &heap[heap.find::<SvChest>("/Game/Loot.Chest").unwrap()];
        assert_eq!(
            (read.prize.find(&heap).unwrap(), read.icon, read.delay),
            (&loot()["Torch"], icon, delay)
        );
    }
}
