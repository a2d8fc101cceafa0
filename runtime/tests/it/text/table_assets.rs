use uobject::prelude::*;
use uobject::reflect::type_of;

use super::*;

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxLoot {
    #[uproperty]
    icon: ObjectPtr<TxIcon>,
    #[uproperty]
    worth: i32,
}

#[uclass(module = "Text", extends = DataAsset)]
struct TxChest {
    #[uproperty(edit_anywhere, blueprint_read_write)]
    prize: RowHandle<TxLoot>,
    #[uproperty]
    by_tier: std::collections::BTreeMap<u8, RowHandle<TxLoot>>,
    #[uproperty]
    spare: DataTable<TxLoot>,
}

const CSV: &[u8] = b"---,Icon,Worth\nGem,TxIcon'/Game/Icons.Gem',50\nDust,None,1\n";

fn mounted(folder: &tempfile::TempDir) -> Heap {
    let mut heap = Heap::new();
    heap.mount("/Game", folder.path()).unwrap();
    heap
}

/// A folder that holds the package `/Game/Icons`.
fn content() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut heap = mounted(&folder);
    let icons = heap.new_package("/Game/Icons").unwrap();
    heap.add_asset(icons, "Gem", TxIcon { size: 64, ..TxIcon::default() }).unwrap();
    heap.save_package(icons).unwrap();
    folder
}

#[test]
fn importing_with_a_heap_loads_and_resolves_references() {
    let folder = content();
    let mut heap = mounted(&folder);
    let bad = [CSV, b"Junk,None,lots\n"].concat();
    assert!(heap.import_table::<TxLoot>(&bad, &TableOptions::new()).is_err());
    assert!(heap.find::<TxIcon>("/Game/Icons.Gem").is_none());

    let table = heap.import_table::<TxLoot>(CSV, &TableOptions::new().strict()).unwrap().value;
    assert_eq!(heap[table["Gem"].icon].size, 64);
    assert_says(table.to_csv().unwrap_err(), &["`[Gem].icon`", "heap"]);
    for format in [TableFormat::Csv, TableFormat::Json] {
        let text = heap.export_table(&table, format).unwrap();
        let again = heap.import_table_value(
            type_of::<DataTable<TxLoot>>(),
            text.as_bytes(),
            &TableOptions::new(),
        );
        assert_eq!(again.unwrap().value, Value::new(table.clone()));
    }
}

#[test]
fn references_that_are_not_found_are_reported() {
    let without_heap = DataTable::<TxLoot>::from_csv(CSV).unwrap();
    let without_mount = Heap::new().import_table::<TxLoot>(CSV, &TableOptions::new()).unwrap();
    for read in [without_heap, without_mount] {
        assert_eq!(kinds(&read.report), [NoteKind::UnresolvedReference]);
        assert_says(read.report, &["row `Gem`", "/Game/Icons.Gem"]);
        assert!(read.value["Gem"].icon.is_null());
    }
}

#[test]
fn an_asset_saves_in_a_package_and_handles_find_its_rows() {
    let folder = content();
    let mut heap = mounted(&folder);
    let rows =
        DataTableAsset::import(&mut heap, TxLoot::static_struct(), CSV, &TableOptions::new())
            .unwrap()
            .value;
    let [tables, chests] =
        ["/Game/Tables", "/Game/Chests"].map(|name| heap.new_package(name).unwrap());
    let table = heap.add_asset(tables, "Loot", rows).unwrap();
    let prize = RowHandle::new(table, "Gem");
    let chest = TxChest { prize, by_tier: [(1, prize)].into(), ..TxChest::default() };
    heap.add_asset(chests, "Chest", chest).unwrap();
    heap.save_package(tables).unwrap();

    for format in [Format::Binary, Format::Json] {
        heap.save_package_with(chests, &SaveOptions::new(format)).unwrap();
        let mut heap = mounted(&folder);
        let chest = SoftObjectPtr::<TxChest>::from("/Game/Chests.Chest").load(&mut heap).unwrap();
        heap.add_to_root(chest);
        heap.collect();
        let prize = heap[chest].prize;
        assert_eq!(heap[prize.get(&heap).unwrap().icon].size, 64);
        assert_eq!(heap[chest].by_tier[&1], prize);
        assert_eq!(heap[prize.table()].names().collect::<Vec<_>>(), ["Gem", "Dust"]);
    }

    let text = r#"(DataTable="/Script/Engine.DataTable'/Game/Tables.Loot'",RowName="Gem")"#;
    assert_eq!(
        heap.import_text(text, type_of::<RowHandle<TxLoot>>()).unwrap().value,
        Value::new(prize)
    );
    assert_says(
        RowHandle::<TxLoot>::new(table, "Gen").find(&heap).unwrap_err(),
        &["/Game/Tables.Loot", "did you mean `Gem`"],
    );
    assert_says(
        RowHandle::<TxEffect>::new(table, "Gem").find(&heap).unwrap_err(),
        &["is not a `TxEffect`"],
    );
    assert!(RowHandle::<TxLoot>::null().get(&heap).is_none());
}

#[test]
fn rows_are_traced_duplicated_and_reached_by_paths() {
    let mut heap = Heap::new();
    let [in_asset, in_property] = [1, 2].map(|size| heap.add(TxIcon { size, ..TxIcon::default() }));
    let one_row = |icon| DataTable::from_iter([("Gem", TxLoot { icon, worth: 0 })]);
    let table = heap.add(DataTableAsset::new(one_row(in_asset)));
    let chest = heap.add(TxChest {
        prize: RowHandle::new(table, "Gem"),
        spare: one_row(in_property),
        ..TxChest::default()
    });
    heap.add_to_root(chest);
    heap.collect();
    assert!(heap.is_valid(in_asset) && heap.is_valid(in_property));

    heap.set_property(chest, "spare[Gem].worth", 7).unwrap();
    heap.set_property(chest, "prize.row_name", "Dust").unwrap();
    heap.set_property(table, "rows[Gem].worth", 8).unwrap();
    let copy = heap.duplicate(chest, heap.transient()).unwrap();
    assert_eq!(
        (heap[copy].spare["Gem"].worth, heap[copy].prize),
        (7, RowHandle::new(table, "Dust"))
    );
    assert_eq!(heap[table].to_table::<TxLoot>().unwrap()["Gem"].worth, 8);

    heap[table].remove_row("Gem");
    heap.collect();
    assert!(!heap.is_valid(in_asset));
}

#[test]
fn an_asset_is_edited_without_its_rust_type() {
    let mut asset = DataTableAsset::empty(registry().find_struct("TxLoot").unwrap()).unwrap();
    asset.add_row("A").unwrap().field("worth").unwrap().set(3).unwrap();
    asset.add_row("B").unwrap();
    assert!(asset.add_row("a").is_err() && asset.add_row("").is_err());
    asset.rename_row("B", "First").unwrap();
    asset.move_row("First", 0).unwrap();
    let csv = asset.export(&Heap::new(), TableFormat::Csv).unwrap();
    assert_eq!(
        csv,
        "---,$version,icon,worth\nFirst,\"0\",\"None\",\"0\"\nA,\"0\",\"None\",\"3\"\n"
    );
    assert_says(DataTableAsset::default().add_row("A").unwrap_err(), &["no row type"]);
}

#[test]
fn a_table_loads_from_a_mount_and_its_errors_name_the_file() {
    let (mut heap, content) = (Heap::new(), tempfile::tempdir().unwrap());
    let file = content.path().join("Effects.csv");
    std::fs::write(&file, "Name,Power\nSpark,2\n").unwrap();
    heap.mount("/Game", &content).unwrap();
    assert_eq!(heap.load_table::<TxEffect>("/game/effects.csv").unwrap().value["Spark"].power, 2);

    std::fs::write(&file, "Name,Power\nSpark,much\n").unwrap();
    assert_eq!(heap.load_table::<TxEffect>("/Game/Effects.csv").unwrap_err().file(), Some(&*file));
    assert_says(heap.load_table::<TxEffect>("/Game/Effects").unwrap_err(), &["extension"]);
}
