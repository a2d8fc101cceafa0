//! Removing rows, and misses.

use super::*;

#[test]
fn any_mix_of_changes_keeps_the_order() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..200 {
        let name = |number: i32| Name::from(format!("Order{round}_{number}").as_str());
        let mut model: Vec<_> = (0..round % 9).map(|count| (name(count), count)).collect();
        let mut table: DataTable<i32> = model.iter().copied().collect();
        for step in 0..60 {
            let (one, other) = (name(random.i32(0..12)), name(random.i32(0..12)));
            let at = model.iter().position(|row| row.0 == one);
            match (random.u8(0..9), at) {
                (0..4, Some(at)) => assert_eq!(table.remove(one), Some(model.remove(at).1)),
                (4, Some(at)) if table.rename(one, other).is_ok() => model[at].0 = other,
                (5, Some(at)) => {
                    let (to, row) = (random.usize(0..model.len()), model.remove(at));
                    model.insert(to, row);
                    table.move_row(one, to).unwrap();
                }
                (6, Some(at)) => (*table.get_mut(one).unwrap(), model[at].1) = (step, step),
                (7, _) => assert!(table.iter_mut().map(|(n, row)| (n, *row)).eq(model.clone())),
                (_, None) => {
                    assert!(table.find(one).is_err() && table.insert(one, step).is_none());
                    model.push((one, step));
                }
                _ => {}
            }
            let rows = || table.iter().map(|(name, &row)| (name, row));
            assert!(rows().eq(model.clone()) && rows().rev().eq(model.iter().rev().copied()));
            assert_eq!(rows().nth(2), model.get(2).copied());
            assert!(table.rows().iter().eq(model.iter().map(|row| &row.1)));
            assert!(model.iter().all(|(name, row)| table[name] == *row));
            assert!(table.clone().into_iter().eq(model.clone()));
            assert_eq!(table, model.iter().copied().collect());
        }
    }
}

#[test]
fn a_removal_moves_one_row() {
    let mut table: DataTable<i32> = (0..100).map(|row| (format!("Row{row}"), row)).collect();
    let addresses = |table: &DataTable<i32>| -> Vec<_> {
        table.iter().map(|(_, row)| std::ptr::from_ref(row)).collect()
    };
    let before = addresses(&table);
    table.remove("Row0");
    assert_eq!(addresses(&table).iter().zip(&before[1..]).filter(|(a, b)| a != b).count(), 1);
}

#[test]
fn a_suggestion_is_worked_out_when_it_is_shown() {
    let mut table = DataTable::from_iter([("Dagger", 1)]);
    let error = table.find("Halbert").unwrap_err();
    table.extend([("Halberd", 2), ("Halbert", 3)]);
    drop(table);
    assert_eq!(error.message(), "the table has no row `Halbert`; did you mean `Halberd`?");
    assert_says(error.context("loot"), &["loot: the table has", "`Halberd`?"]);
}

#[test]
fn a_miss_in_a_large_package_suggests_its_assets() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Many").unwrap();
    for number in 0..1000 {
        heap.add_asset(package, format!("T{number}"), DataTableAsset::default()).unwrap();
    }
    let rows = DataTable::from_iter([("Goblin", TbCount { count: 1 })]);
    let table = heap.add_asset(package, "Monsters", DataTableAsset::new(rows)).unwrap();
    for _ in 0..2 {
        let error = heap.load_object::<Object>("/Game/Many.Monstrs").unwrap_err();
        assert_says(error, &["did you mean `/Game/Many.Monsters`"]);
    }
    let error = RowHandle::<TbCount>::new(table, "Gobln").find(&heap).unwrap_err();
    assert_says(error, &["/Game/Many.Monsters", "did you mean `Goblin`?"]);
}

#[test]
fn the_slice_of_rows_follows_an_undone_removal() {
    #[uclass(module = "Tables")]
    struct TbShelf {
        #[uproperty(edit_anywhere)]
        rows: DataTable<i32>,
    }
    let mut heap = Heap::new();
    let shelf = heap.add(TbShelf { rows: [("A", 1), ("B", 2), ("C", 3)].into_iter().collect() });
    heap.transact("Remove", |heap| heap.edit(shelf, "rows[A]", Edit::Remove)).unwrap();
    assert_eq!(heap[shelf].rows.rows(), [2, 3]);
    assert!(heap.undo());
    assert_eq!(heap[shelf].rows.rows(), [1, 2, 3]);
}
