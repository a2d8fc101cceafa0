//! Changes that have not been saved: what counts as one, and what keeps them alive.

use std::time::Duration;

use uobject::prelude::*;

use super::{Tome, library, mounted, tome};

#[uclass(module = "Assets", extends = DataAsset)]
pub struct Bookmark {
    #[uproperty]
    pub tome: WeakObjectPtr<Tome>,
    #[uproperty(transient)]
    pub glances: u32,
}

type Change = fn(&mut Heap, ObjectPtr<Tome>);

#[test]
fn a_real_change_lives_until_it_is_saved_or_discarded() {
    let changes: [Change; 5] = [
        |heap, it| heap.set_property(it, "pages", 7).unwrap(),
        |heap, it| heap.set_property(it, "cites.pages", 7).unwrap(),
        |heap, it| heap[it].appendix = heap.add_in(it, tome(1)),
        |heap, it| heap.rename(it, "Other").unwrap(),
        |heap, it| heap.rename(heap.package_of(it).unwrap(), "/Game/Other").unwrap(),
    ];
    for (change, saves) in changes.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let content = library();
        let mut heap = mounted(&content);
        let object = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
        let package = heap.package_of(object).unwrap();
        change(&mut heap, object);
        assert!(heap.why_alive(object).unwrap().to_string().contains("unsaved changes"));
        (0..300).for_each(|_| _ = heap.tick_gc(1.0));
        heap.collect();
        assert!(heap.is_valid(object));
        if saves {
            heap.save_dirty_packages().unwrap();
        } else {
            heap.discard_changes(package).unwrap();
            let object = heap.find::<Tome>("/Game/C.Tome").unwrap();
            assert_eq!((heap[object].pages, heap[heap[object].cites].pages), (3, 20));
        }
        heap.collect();
        assert!(!heap.is_valid(package));
    }
}

#[test]
fn a_borrow_or_a_change_that_is_taken_back_keeps_nothing() {
    let content = library();
    let mut heap = mounted(&content);
    let object = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
    heap[object].pages = 4;
    heap.collect();
    heap[object].pages = 3;
    let package = heap.new_package("/Game/Mark").unwrap();
    let mark = heap.add_asset(package, "Mark", Bookmark::default()).unwrap();
    heap.save_package(package).unwrap();
    heap[mark].glances += 1;
    assert!(heap.why_alive(object).is_none() && heap.why_alive(mark).is_none());
    heap.collect();
    assert!(!heap.is_valid(object) && !heap.is_valid(mark));
}

#[test]
fn a_change_after_any_step_of_a_cycle_is_kept() {
    let content = library();
    for steps in 0.. {
        let mut heap = mounted(&content);
        let chain =
            (0..150).fold(ObjectPtr::null(), |cites, _| heap.add(Tome { cites, ..tome(0) }));
        heap.add_to_root(chain);
        let object = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
        (0..steps).for_each(|_| _ = heap.collect_step(Duration::ZERO));
        let Some(found) = heap.get_mut(object) else { return assert!(steps > 1) };
        found.pages = 7;
        let new = heap.new_package("/Game/New").unwrap();
        while heap.collect_step(Duration::ZERO).is_none() {}
        assert!(heap.is_valid(object) && heap.is_valid(new));
    }
}

#[test]
fn a_new_package_is_kept_once_it_has_a_mount() {
    let (content, mut heap) = (tempfile::tempdir().unwrap(), Heap::new());
    let [early, homeless] = ["/Game/Early", "/Temp/A"].map(|it| heap.new_package(it).unwrap());
    heap.mount("/Game", &content).unwrap();
    heap.collect();
    assert!(heap.is_valid(early) && !heap.is_valid(homeless));
    heap.discard_changes(early).unwrap();
    heap.save_dirty_packages().unwrap();
    assert!(!heap.is_valid(early) && content.path().read_dir().unwrap().next().is_none());
}

#[cfg(unix)]
#[test]
fn read_only_content_loads_and_its_changes_are_not_kept() {
    use std::os::unix::fs::PermissionsExt;
    let content = library();
    let set = |mode| std::fs::set_permissions(&content, PermissionsExt::from_mode(mode)).unwrap();
    set(0o555);
    let mut heap = mounted(&content);
    let object = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
    heap[object].pages = 7;
    heap.collect();
    set(0o755);
    assert!(!heap.is_valid(object));
}

#[test]
fn renaming_or_deleting_a_target_makes_its_referrers_dirty() {
    let changes: [Change; 4] = [
        |heap, it| heap.rename(it, "Other").unwrap(),
        |heap, it| heap.rename(heap.package_of(it).unwrap(), "/Game/Other").unwrap(),
        |heap, it| heap.mark_as_garbage(it),
        |heap, it| heap.delete_package(heap.package_of(it).unwrap()).unwrap(),
    ];
    for change in changes {
        let content = library();
        let mut heap = mounted(&content);
        let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
        let (b, package) = (heap[a].cites, heap.new_package("/Game/Mark").unwrap());
        let mark = Bookmark { tome: b.into(), ..Bookmark::default() };
        let mark = heap.add_asset(package, "Mark", mark).unwrap();
        heap.save_package(package).unwrap();
        heap[b].pages += 1;
        assert!(!heap.is_dirty(a) && !heap.is_dirty(mark));
        change(&mut heap, b);
        assert!(heap.is_dirty(a) && heap.is_dirty(mark));
        heap.collect();
        assert!(heap.is_dirty(a) && heap.is_dirty(mark));
    }
}

#[test]
fn unloading_a_weak_target_changes_neither_its_referrer_nor_its_file() {
    let content = library();
    let mut heap = mounted(&content);
    let c = heap.load_object::<Tome>("/Game/C.Tome").unwrap();
    let package = heap.new_package("/Game/Mark").unwrap();
    heap.add_asset(package, "Mark", Bookmark { tome: c.into(), ..Bookmark::default() }).unwrap();
    heap.add_to_root(package);
    heap.save_package(package).unwrap();
    heap[c].pages = 3;
    heap.collect();
    assert!(!heap.is_valid(c) && !heap.is_dirty(package));
    heap.save_dirty_packages().unwrap();
    assert!(content.path().join("C.uobj").exists());
}
