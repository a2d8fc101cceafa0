//! Unloading a package, which leaves its file, and deleting it, which does not.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tempfile::TempDir;
use uobject::prelude::*;

use super::{Tome, library, mounted, tome};

#[uclass(module = "Assets", extends = DataAsset)]
pub struct ReadingList {
    #[uproperty]
    pub strong: ObjectPtr<Tome>,
    #[uproperty]
    pub weak: WeakObjectPtr<Tome>,
    #[uproperty]
    pub ratings: std::collections::HashMap<ObjectPtr<Tome>, u32>,
    #[uproperty]
    pub edits: u32,
}

const LIST: &str = "/Game/List.List";

/// A heap with a saved list that refers to `/Game/C.Tome` in every way, and that tome.
fn listed(content: &TempDir, format: Format) -> (Heap, ObjectPtr<ReadingList>, ObjectPtr<Tome>) {
    let mut heap = mounted(content);
    let c = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
    let package = heap.new_package("/Game/List").unwrap();
    let (weak, ratings) = (c.into(), [(c, 5)].into());
    let list = ReadingList { strong: c, weak, ratings, ..ReadingList::default() };
    let list = heap.add_asset(package, "List", list).unwrap();
    heap.add_to_root(list);
    heap.save_package_with(package, &format.into()).unwrap();
    (heap, list, c)
}

/// How many of its three references the saved list has.
fn saved_references(content: &TempDir) -> usize {
    let mut heap = mounted(content);
    assert!(heap.load_package("/Game/List").unwrap().report.is_empty());
    let list = &heap[heap.find::<ReadingList>(LIST).unwrap()];
    let pointers = [heap.is_valid(list.strong), list.weak.get(&heap).is_some()];
    pointers.into_iter().filter(|&it| it).count() + list.ratings.len()
}

fn has_c(content: &TempDir) -> bool {
    content.path().join("C.uobj").exists()
}

#[test]
fn an_unloaded_package_keeps_its_file_and_the_references_to_it() {
    for case in 0..16 {
        let [is_json, marks_asset, collects, loads_again] = [1, 2, 4, 8].map(|it| case & it != 0);
        let content = library();
        let (mut heap, list, c) =
            listed(&content, if is_json { Format::Json } else { Format::Binary });
        let package = heap.package_of(c).unwrap();
        if marks_asset {
            heap.mark_as_garbage(c);
        }
        heap.mark_as_garbage(package);
        for _ in 0..2 {
            if collects {
                heap.collect();
            }
            if loads_again {
                heap.load_package("/Game/C").unwrap();
            }
            assert!(heap.dirty_packages().is_empty() && heap.removed_packages().is_empty());
            heap[list].edits += 1;
            heap.save_dirty_packages().unwrap();
            assert!(has_c(&content) && saved_references(&content) == 3, "{case}");
        }
    }
}

#[test]
fn a_deleted_package_loses_both_at_any_step_of_a_cycle() {
    for steps in 0.. {
        let content = library();
        let (mut heap, _, c) = listed(&content, Format::Binary);
        heap.delete_package(heap.package_of(c).unwrap()).unwrap();
        let has_ended = (0..steps).any(|_| heap.collect_step(Duration::ZERO).is_some());
        assert_eq!(heap.removed_packages(), ["/Game/C"]);
        heap.save_dirty_packages().unwrap();
        assert!(!has_c(&content) && saved_references(&content) == 0, "{steps}");
        if has_ended {
            break;
        }
    }
}

#[test]
fn an_asset_that_its_file_has_lost_is_not_named_after_an_unload() {
    let content = library();
    let (mut heap, _, c) = listed(&content, Format::Binary);
    let package = heap.package_of(c).unwrap();
    heap.mark_as_garbage(c);
    heap.save_package(package).unwrap();
    heap.collect();
    assert!(!heap.is_valid(package));
    heap.save_dirty_packages().unwrap();
    assert_eq!(saved_references(&content), 0);
}

#[test]
fn undo_and_redo_tell_unloading_from_deleting() {
    for deletes in [false, true] {
        let content = library();
        let (mut heap, _, c) = listed(&content, Format::Binary);
        let package = heap.package_of(c).unwrap();
        let end = |heap: &mut Heap| {
            if deletes {
                return heap.delete_package(package);
            }
            heap.mark_as_garbage(package);
            Ok(())
        };
        heap.transact("End", end).unwrap();
        for is_ended in [true, false, true, false] {
            heap.collect();
            heap.save_dirty_packages().unwrap();
            let expected = if deletes && is_ended { (false, 0) } else { (true, 3) };
            assert_eq!((has_c(&content), saved_references(&content)), expected);
            assert!(if is_ended { heap.undo() } else { heap.redo() });
        }
    }
}

#[test]
fn an_asset_that_undo_revives_returns_to_its_file() {
    let content = library();
    let (mut heap, _, c) = listed(&content, Format::Binary);
    let end = |heap: &mut Heap| {
        heap.mark_as_garbage(c);
        Ok(())
    };
    heap.transact("End", end).unwrap();
    heap.save_dirty_packages().unwrap();
    assert!(heap.undo() && heap.is_dirty(c));
    heap.collect();
    heap.save_dirty_packages().unwrap();
    assert_eq!(saved_references(&content), 3);
}

#[test]
fn an_undone_creation_removes_its_file() {
    let content = library();
    let mut heap = mounted(&content);
    let create = |heap: &mut Heap| {
        let package = heap.new_package("/Game/New")?;
        heap.add_asset(package, "New", tome(1))
    };
    heap.transact("Create", create).unwrap();
    for exists in [true, false, true, false] {
        heap.collect();
        heap.save_dirty_packages().unwrap();
        assert_eq!(content.path().join("New.uobj").exists(), exists);
        assert!(if exists { heap.undo() } else { heap.redo() });
    }
}

#[test]
fn an_unloaded_copy_does_not_save_a_file_from_deletion() {
    let content = library();
    let mut heap = mounted(&content);
    let first = heap.load_package("/Game/C").unwrap().root;
    heap.mark_as_garbage(first);
    let second = heap.load_package("/Game/C").unwrap().root;
    heap.delete_package(second).unwrap();
    heap.save_dirty_packages().unwrap();
    assert!(!has_c(&content));
}

#[test]
fn a_weak_target_that_is_not_loaded_stays_in_the_file() {
    let content = library();
    let (mut heap, list, c) = listed(&content, Format::Binary);
    heap[list] = ReadingList { weak: c.into(), ..ReadingList::default() };
    heap.collect();
    assert!(!heap.is_valid(c));
    heap.save_dirty_packages().unwrap();
    for format in [Format::Json, Format::Binary] {
        let mut heap = mounted(&content);
        let list = heap.load_object::<ReadingList>(LIST).unwrap();
        assert!(heap[list].weak.get(&heap).is_none());
        heap[list].edits += 1;
        heap.collect();
        heap.save_package_with(heap.package_of(list).unwrap(), &format.into()).unwrap();
    }
    let mut heap = mounted(&content);
    let c = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
    let list = heap.load_object::<ReadingList>(LIST).unwrap();
    assert_eq!(heap[list].weak, WeakObjectPtr::from(c));
}

#[uclass(module = "Assets", extends = DataAsset)]
pub struct CursedIndex {}

#[uclass]
impl ObjectHooks for CursedIndex {
    fn post_load(_: ObjectPtr<Self>, heap: &mut Heap) {
        heap.load_package("/Game/C").unwrap();
        panic!("cursed");
    }
}

#[test]
fn a_load_that_is_taken_back_removes_no_file() {
    let content = library();
    let mut heap = mounted(&content);
    let package = heap.new_package("/Game/Index").unwrap();
    heap.add_asset(package, "Index", CursedIndex::default()).unwrap();
    heap.save_package(package).unwrap();

    let mut heap = mounted(&content);
    catch_unwind(AssertUnwindSafe(|| heap.load_package("/Game/Index"))).unwrap_err();
    heap.save_dirty_packages().unwrap();
    assert_eq!(heap.list_packages("/Game").unwrap().len(), 4);
}
