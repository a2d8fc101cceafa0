//! What the history keeps, and how that is limited.

use std::collections::{BTreeSet, HashMap};

use uobject::InstancedStructContainer;
use uobject::prelude::*;

use super::types::EdStats;

const BLOCK: usize = 100_000;

#[uclass(module = "Edit")]
struct EdBlob {
    #[uproperty]
    bytes: Vec<u8>,
    #[uproperty(edit_anywhere)]
    next: ObjectPtr<EdBlob>,
    #[uproperty(edit_anywhere)]
    mark: i32,
}

fn blob(heap: &mut Heap) -> ObjectPtr<EdBlob> {
    heap.add(EdBlob { bytes: vec![1; BLOCK], ..EdBlob::default() })
}

fn limited_to(bytes: usize) -> Heap {
    let mut heap = Heap::new();
    let mut limits = heap.undo_limits();
    limits.bytes = bytes;
    heap.set_undo_limits(limits);
    heap
}

#[test]
fn replaced_objects_count_with_all_that_they_reach() {
    let mut heap = limited_to(10 * BLOCK + BLOCK / 2);
    let holder = heap.add(EdBlob::default());
    heap.add_to_root(holder);
    for _ in 0..200 {
        let replace = |heap: &mut Heap| {
            let next = blob(heap);
            heap[holder].next = heap.add(EdBlob { next, ..EdBlob::default() });
        };
        heap.transact("Replace", replace).unwrap();
    }
    heap.collect();
    assert_eq!((heap.undo_labels().count(), heap.len()), (10, 1 + 2 * 11));
    while heap.undo() {
        assert_eq!(heap.property::<Vec<u8>>(holder, "next.next.bytes").unwrap().len(), BLOCK);
    }
}

#[test]
fn an_object_counts_from_when_only_the_history_holds_it() {
    for is_deleted in [false, true] {
        let mut heap = limited_to(10 * BLOCK + BLOCK / 2);
        let blobs = Vec::from_iter((0..50).map(|_| blob(&mut heap)));
        blobs.iter().for_each(|&it| heap.edit_property(it, "mark", 1).unwrap());
        heap.collect_with(|roots| roots.extend(&blobs));
        assert_eq!(heap.undo_labels().count(), 50);
        for &it in blobs.iter().filter(|_| is_deleted) {
            heap.transact("Delete", |heap| heap.mark_as_garbage(it)).unwrap();
        }
        while heap.collect_step(std::time::Duration::ZERO).is_none() {}
        assert_eq!(heap.undo_labels().count(), 10);
        let is_kept = |&&it: &&ObjectPtr<EdBlob>| heap.is_valid(it) || heap.is_garbage(it);
        assert_eq!(blobs.iter().filter(is_kept).count(), 10);
    }
}

#[test]
fn paced_collection_keeps_the_history_near_its_limit() {
    let mut heap = limited_to(20_000_000);
    let holder = heap.add(EdBlob::default());
    heap.add_to_root(holder);
    let mut most = 0;
    for _ in 0..200 {
        let big = EdBlob { bytes: vec![0; 10_000_000], ..EdBlob::default() };
        heap.transact("Replace", |heap| heap[holder].next = heap.add(big)).unwrap();
        (0..10).for_each(|_| _ = heap.tick_gc(0.016));
        most = most.max(heap.len());
    }
    assert!(most < 30, "{most} objects of 10 MB");
}

#[uclass(module = "Edit")]
struct EdWarehouse {
    #[uproperty(edit_anywhere)]
    list: Vec<i32>,
    #[uproperty(edit_anywhere)]
    map: HashMap<i32, i32>,
    #[uproperty(edit_anywhere)]
    set: BTreeSet<i32>,
    #[uproperty(edit_anywhere)]
    table: DataTable<EdStats>,
    #[uproperty(edit_anywhere)]
    packed: InstancedStructContainer,
    #[uproperty(edit_anywhere)]
    nested: Option<(i32, Vec<i32>)>,
}

#[test]
fn a_step_holds_only_the_element_that_it_adds_removes_or_moves() {
    let (mut heap, all) = (limited_to(20_000), 0..10_000);
    let it = heap.add(EdWarehouse {
        list: all.clone().collect(),
        map: all.clone().zip(0..).collect(),
        set: all.clone().collect(),
        table: all.clone().map(|n| (format!("Row{n}"), EdStats::default())).collect(),
        packed: all.clone().map(|_| InstancedStruct::untyped(EdStats::default())).collect(),
        nested: Some((0, all.collect())),
    });
    let before = heap.save(it, Format::Binary).unwrap();
    let edits = [
        ("list", Edit::Add),
        ("list[5]", Edit::Remove),
        ("list[5]", Edit::MoveTo(9000)),
        ("map[5]", Edit::Remove),
        ("map[6]", Edit::SetKey((-6).into())),
        ("map", Edit::Push((-1).into())),
        ("set", Edit::Push((-1).into())),
        ("table[row5]", Edit::Remove),
        ("table[Row6]", Edit::Duplicate),
        ("table[Row7]", Edit::MoveTo(9000)),
        ("table[Row8]", Edit::SetKey("Other".into())),
        ("packed", Edit::Push(EdStats::default().into())),
        ("packed[5]", Edit::Remove),
        ("nested[1]", Edit::Insert(5)),
    ];
    edits.iter().for_each(|(path, edit)| heap.edit(it, *path, edit.clone()).unwrap());
    let plain = |heap: &mut Heap| {
        heap[it].list.push(1);
        heap[it].map.insert(7, -7);
        heap[it].nested.as_mut().unwrap().1.remove(7);
    };
    heap.transact("Plain", plain).unwrap();
    let after = heap.save(it, Format::Binary).unwrap();
    assert_eq!(heap.undo_labels().count(), edits.len() + 1);
    while heap.undo() {}
    assert!(heap.save(it, Format::Binary).unwrap() == before);
    while heap.redo() {}
    assert!(heap.save(it, Format::Binary).unwrap() == after);
}

#[test]
fn a_spawn_or_a_destruction_in_a_large_world_holds_only_its_actor() {
    let mut heap = limited_to(200_000);
    let world = heap.add(World::default());
    let spawn = |heap: &mut Heap| world.spawn_actor::<Actor>(heap);
    let old = Vec::from_iter((0..10_000).map(|_| spawn(&mut heap).unwrap()));
    for actor in &old[..50] {
        heap.transact("Spawn", spawn).unwrap();
        heap.transact("Destroy", |heap| actor.destroy(heap)).unwrap();
    }
    let all = heap[world].actors().to_vec();
    assert_eq!(std::iter::from_fn(|| heap.undo().then_some(())).count(), 100);
    assert!(world.actors_of::<Actor>(&heap) == old && heap[world].actors() == old);
    while heap.redo() {}
    world.tick(&mut heap, 1.0);
    assert!(heap[heap[world].persistent_level()].actors() == &all[50..]);
}

#[test]
fn a_transaction_sees_the_objects_that_were_written_since_the_last() {
    let mut heap = Heap::new();
    let blobs = Vec::from_iter((0..1000).map(|_| heap.add(EdBlob::default())));
    for count in [1, 5, 1000, 5] {
        blobs[..count].iter().for_each(|&it| heap[it].mark = 1);
        let write = |heap: &mut Heap| blobs[..count].iter().for_each(|&it| heap[it].mark = 2);
        heap.transact("Write", write).unwrap();
        assert!(heap.undo() && blobs[..count].iter().all(|&it| heap[it].mark == 1));
    }
}
