//! Edits and undo among packages and tables.

use uobject::prelude::*;

use super::types::*;

#[uclass(module = "Edit")]
struct EdLinks {
    #[uproperty(edit_anywhere)]
    soft: Vec<SoftObjectPtr<EdItem>>,
    #[uproperty(edit_anywhere, meta(row_type = EdStats))]
    table: ObjectPtr<DataTableAsset>,
    #[uproperty(edit_anywhere, meta(row_type = EdHeal))]
    row: RowHandle<EdHeal>,
}

fn asset<T: uobject::reflect::Concrete>(heap: &mut Heap, name: &str, value: T) -> ObjectPtr<T> {
    let package = heap.new_package(format!("/Game/{name}")).unwrap();
    heap.add_asset(package, name, value).unwrap()
}

fn save_all(heap: &mut Heap) -> Vec<&'static str> {
    let dirty = heap.dirty_packages();
    dirty.iter().for_each(|&package| heap.save_package(package).unwrap());
    dirty.into_iter().map(|package| heap.name_of(package).as_str()).collect()
}

#[test]
fn a_rename_and_its_undoing_reach_what_refers_by_path() {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    heap.mount("/Game", &folder).unwrap();
    let axe = asset(&mut heap, "Axe", EdItem::default());
    asset(&mut heap, "Hard", EdItem { friend: axe, ..EdItem::default() });
    asset(&mut heap, "Other", EdItem::default());
    let soft = ["/Game/Axe.Axe", "/Game/Axe.Axel"].map(SoftObjectPtr::new).into();
    let links = asset(&mut heap, "Soft", EdLinks { soft, ..EdLinks::default() });
    save_all(&mut heap);

    assert!(heap.rename_asset(axe, "Other").is_err() && heap.name_of(axe) == "Axe");
    save_all(&mut heap);
    heap.rename_asset(axe, "Maul").unwrap();
    assert_eq!(
        Vec::from_iter(heap[links].soft.iter().map(|it| it.path())),
        ["/Game/Maul.Maul", "/Game/Axe.Axel"]
    );
    assert_eq!(save_all(&mut heap), ["/Game/Hard", "/Game/Maul", "/Game/Soft"]);
    heap.undo();
    assert_eq!(save_all(&mut heap), ["/Game/Axe", "/Game/Hard", "/Game/Soft"]);
}

#[test]
fn packages_that_load_inside_a_transaction_outlive_its_undo() {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    heap.mount("/Game", &folder).unwrap();
    asset(&mut heap, "Direct", EdItem::default());
    let friend = asset(&mut heap, "Import", EdItem::default());
    let holder = heap.add(EdItem { friend, ..EdItem::default() });
    let bytes = heap.save(holder, Format::Binary).unwrap();
    save_all(&mut heap);
    heap.collect();

    let load = |heap: &mut Heap| {
        let holder = heap.load::<EdItem>(&bytes)?.root;
        let loaded = [heap.load_object::<EdItem>("/Game/Direct.Direct")?, heap[holder].friend];
        loaded.iter().for_each(|&item| heap[item].price = 1);
        Ok((holder, loaded))
    };
    let (holder, loaded) = heap.transact("Load", load).unwrap();
    heap.undo();
    assert!(!heap.is_valid(holder));
    assert_eq!(loaded.map(|item| heap.get(item).map(|item| item.price)), [Some(5); 2]);
}

#[test]
fn a_table_keeps_to_its_row_type_and_its_order() {
    let mut heap = Heap::new();
    let table = heap.add(DataTableAsset::empty(EdStats::static_struct()).unwrap());
    for name in ["Z", "A"] {
        heap.edit(table, "rows", Edit::Push(name.into())).unwrap();
    }
    heap.edit_property(table, "rows[Z].attack", 99).unwrap();
    heap.edit(table, "rows[Z]", Edit::Duplicate).unwrap();
    heap.edit(table, "rows[Z]", Edit::SetKey("Y".into())).unwrap();
    heap.edit(table, "rows[A]", Edit::MoveTo(0)).unwrap();
    let rows = heap[table].iter::<EdStats>().map(|(name, row)| (name.as_str(), row.attack));
    assert_eq!(Vec::from_iter(rows), [("A", 10), ("Y", 50), ("Z_1", 50)]);
    refused(heap.edit(table, "rows[A]", Edit::SetStruct(EdHeal::static_struct())), "each row");
    refused(heap.edit(table, "rows[A]", Edit::Clear), "each row");

    let links = heap.add(EdLinks::default());
    let heals = heap.add(DataTableAsset::empty(EdHeal::static_struct()).unwrap());
    heap[heals].add_row("Small").unwrap();
    refused(heap.edit_property(links, "table", heals), "are not `EdStats`");
    refused(heap.edit_property(links, "row.data_table", table), "are not `EdHeal`");
    heap.edit_property(links, "table", table).unwrap();
    heap.edit_property(links, "row.data_table", heals).unwrap();
    assert_eq!(heap.field(links, "row.row_name").unwrap().options(&mut heap).unwrap(), ["Small"]);
}

#[test]
fn the_other_objects_of_a_renamed_package_stay_reachable() {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    heap.mount("/Game", &folder).unwrap();
    let axe = asset(&mut heap, "Axe", EdItem::default());
    let package = heap.package_of(axe).unwrap();
    let loose = heap.create(NewObject::<EdItem>::new().outer(package).name("Loose")).unwrap();
    heap[axe].friend = loose;
    asset(&mut heap, "Hard", EdItem { friend: loose, ..EdItem::default() });
    let soft = vec![SoftObjectPtr::to(&heap, loose)];
    let links = asset(&mut heap, "Soft", EdLinks { soft, ..EdLinks::default() });
    save_all(&mut heap);

    heap.rename_asset(axe, "Maul").unwrap();
    assert_eq!(heap[links].soft[0].path(), "/Game/Maul.Loose");
    assert_eq!(save_all(&mut heap), ["/Game/Hard", "/Game/Maul", "/Game/Soft"]);
    heap.undo();
    assert_eq!(heap[links].soft[0].get(&heap), Some(loose));
}
