//! Overrides and changes of a base, through undo and reloading.

use super::*;

#[test]
fn an_override_is_undone_and_redone_with_its_edit() {
    let (mut heap, [_, elite, _]) = family();
    heap.edit_property(elite, "speed", 0).unwrap();
    heap.transact("Pin", |heap| heap.set_overridden(elite, "vitals.hp", true)).unwrap();
    heap.edit(elite, "speed", Edit::Reset).unwrap();
    // This one is in no step, so it stays.
    heap.set_overridden(elite, "tier", true).unwrap();
    let states: [&[&str]; 4] =
        [&["tier"], &["speed", "tier"], &["speed", "tier", "vitals.hp"], &["tier", "vitals.hp"]];
    for state in states[..3].iter().rev() {
        assert!(heap.undo());
        assert_eq!(heap.overrides(elite), *state);
    }
    for state in &states[1..] {
        assert!(heap.redo());
        assert_eq!(heap.overrides(elite), *state);
    }
}

#[test]
fn a_drag_is_one_step_and_a_failure_leaves_nothing() {
    let (mut heap, [base, elite, placed]) = family();
    for speed in 1..4 {
        heap.transact_merging("Drag", 0, |heap| heap.edit_property(elite, "speed", speed)).unwrap();
    }
    assert!(heap.undo() && !heap.undo());
    let failed = heap.transact("Fail", |heap| {
        heap.edit_property(base, "speed", 7)?;
        heap.edit_property(elite, "tier", 0)?;
        heap.edit_property(elite, "post", 1)
    });
    assert!(failed.is_err());
    heap[base].speed = 1;
    assert_eq!((heap[placed].speed, heap.overrides(elite)), (0, vec![]));
}

#[test]
fn an_undo_reaches_instances_that_are_newer_than_the_step() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(base, "vitals.hp", 7).unwrap();
    add_perk(&mut heap, base, 4);
    heap.edit(base, "perks[0]", Edit::Remove).unwrap();
    let newer = variant(&mut heap, base);
    let all = [placed, instance(&mut heap, elite), instance(&mut heap, newer)];
    let expect = |heap: &Heap, hp, perks: &[i32]| {
        for mob in all {
            assert_eq!((number(heap, mob, "vitals.hp"), &tags(heap, mob)[..]), (hp, perks));
            assert_eq!(heap.overrides(mob), [""; 0]);
        }
    };
    for _ in 0..2 {
        (0..3).for_each(|_| assert!(heap.undo()));
        expect(&heap, 100, &[1, 2, 3]);
        (0..3).for_each(|_| assert!(heap.redo()));
        expect(&heap, 7, &[2, 3, 4]);
    }
}

#[test]
fn an_undo_brings_back_the_overrides_of_a_removed_element() {
    let (mut heap, [base, _, placed]) = family();
    let first = heap[placed].perks[0];
    heap.edit_property(placed, "perks[0].power", 0).unwrap();
    heap.edit(base, "perks[0]", Edit::Remove).unwrap();
    heap.add_to_root(placed);
    heap.collect();
    heap.undo();
    assert_eq!(
        (heap[placed].perks[0], heap.overrides(placed)),
        (first, vec!["perks[0].power".into()])
    );
}

/// A heap with the saved template `/Game/Goblin.Goblin`.
fn saved(folder: &std::path::Path) -> (Heap, Mob) {
    let mut heap = Heap::new();
    heap.mount("/Game", folder).unwrap();
    let package = heap.new_package("/Game/Goblin").unwrap();
    let request = NewObject::<PrefabMob>::new().as_template().outer(package).name("Goblin");
    let base = heap.create(request).unwrap();
    heap[package].assets.push(base.upcast());
    (1..=3).for_each(|tag| add_perk(&mut heap, base, tag));
    heap.save_dirty_packages_with(&Format::Json.into()).unwrap();
    (heap, base)
}

#[test]
fn a_reload_reaches_all_descendants() {
    let folder = tempfile::tempdir().unwrap();
    let (mut heap, base) = saved(folder.path());
    let elite = variant(&mut heap, base);
    let placed = instance(&mut heap, elite);
    heap.edit_property(elite, "stats.attack", 0).unwrap();
    heap.edit_property(placed, "perks[1].power", 20).unwrap();

    let mut other = Heap::new();
    other.mount("/Game", folder.path()).unwrap();
    let theirs = other.load_object::<PrefabMob>("/Game/Goblin.Goblin").unwrap();
    (other[theirs].speed, other[theirs].stats) = (33, PrefabStats { attack: 1, defence: 2 });
    other.edit_property(theirs, "perks[1].tag", 5).unwrap();
    other.edit(theirs, "perks[0]", Edit::Remove).unwrap();
    add_perk(&mut other, theirs, 4);
    other.edit_property(theirs, "best", other[theirs].perks[2]).unwrap();
    other.save_dirty_packages().unwrap();

    assert_eq!(heap.reload_changed_packages().len(), 1);
    let it = &heap[placed];
    assert_eq!((it.speed, it.stats.attack, it.stats.defence), (33, 0, 2));
    assert_eq!((tags(&heap, placed), it.best.get(&heap)), (vec![5, 3, 4], Some(it.perks[2])));
    assert_eq!(heap.overrides(placed), ["perks[0].power"]);
    assert_eq!(heap.overrides(elite), ["stats.attack"]);
}

#[test]
fn an_override_that_changes_no_value_dirties_its_package() {
    let folder = tempfile::tempdir().unwrap();
    let (mut heap, base) = saved(folder.path());
    let package = heap.new_package("/Game/Elite").unwrap();
    let elite = heap.create(NewObject::from_template(base).outer(package).name("Elite")).unwrap();
    heap[package].assets.push(elite.upcast());
    heap.save_dirty_packages().unwrap();

    heap.edit_property(elite, "vitals.hp", 100).unwrap();
    heap.clear_undo_history();
    heap.collect();
    assert_eq!(heap.dirty_packages(), [package]);
}
