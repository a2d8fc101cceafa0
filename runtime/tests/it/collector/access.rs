//! Handles, and what a plain collection does to them.

use super::*;

#[uclass(module = "Collector")]
struct GcMarker {}

#[test]
fn a_heap_and_its_handles_cross_threads() {
    fn crosses<T: Send + Sync>() {}
    crosses::<Heap>();
    crosses::<StrongObjectPtr<GcNode>>();
    crosses::<Rooted<Vec<Ptr>>>();
}

#[test]
fn roots_keep_what_they_reach_and_cycles_die() {
    let mut heap = Heap::new();
    let kept = rooted_chain(&mut heap, 3);
    let ring = chain(&mut heap, 4);
    heap[ring[3]].next = ring[0];
    let stats = heap.collect();
    assert_eq!((stats.live, stats.freed, stats.steps), (3, 4, 1));
    assert_eq!((count_valid(&heap, &kept), count_valid(&heap, &ring), heap.len()), (3, 0, 3));
    assert_eq!(heap.last_gc_stats(), Some(stats));

    assert!(heap.is_rooted(kept[0]) && !heap.is_rooted(kept[1]));
    heap.remove_from_root(kept[0]);
    heap.collect();
    assert!(heap.is_empty());
}

#[test]
fn a_rooted_handle_in_a_plain_struct_outlives_three_collections() {
    struct Game {
        player: Ptr,
    }
    let mut heap = Heap::new();
    let game = Game { player: heap.add(GcNode { value: 7, ..GcNode::default() }) };
    heap.add_to_root(game.player);
    (0..3).for_each(|_| assert_eq!(heap.collect().freed, 0));
    assert_eq!(heap[game.player].value, 7);
}

#[test]
fn a_weak_reference_keeps_nothing_and_never_revives() {
    let mut heap = Heap::new();
    let holder = rooted_chain(&mut heap, 1)[0];
    let target = node(&mut heap);
    heap[holder].weak = target.into();
    assert_eq!(heap[holder].weak.get(&heap), Some(target));
    heap.collect();
    chain(&mut heap, 600);
    assert_eq!(heap[holder].weak.get(&heap), None);
    assert!(heap.get(target).is_none());
}

#[test]
fn a_new_object_inherits_nothing_from_its_slot() {
    let mut heap = Heap::new();
    let outer = rooted_chain(&mut heap, 1)[0];
    let old = heap.create(NewObject::<GcNode>::new().outer(outer).name("Old")).unwrap();
    heap.add_to_root(old);
    heap.mark_as_garbage(old);
    heap.collect();
    for new in chain(&mut heap, 20) {
        assert!(!heap.is_rooted(new));
        assert_eq!(heap.outer(new), Some(heap.transient().upcast()));
        assert_ne!(heap.name_of(new), Name::from("Old"));
    }
}

#[test]
fn indexing_says_why_a_handle_is_bad() {
    let (mut heap, mut other) = (Heap::new(), Heap::new());
    let foreign = node(&mut other);
    let collected = node(&mut heap);
    heap.collect();
    assert!(panic_message(|| heap[Ptr::null()].value).contains("`ObjectPtr<GcNode>` is null"));
    assert!(panic_message(|| heap[collected].value).contains("was collected"));
    assert!(panic_message(|| heap[foreign].value = 1).contains("another heap"));
}

#[test]
fn handles_of_a_dropped_heap_resolve_nowhere() {
    let mut first = Heap::new();
    let old = chain(&mut first, 1000);
    let pin = first.pin(old[0]).unwrap();
    drop(first);
    let mut second = Heap::new();
    chain(&mut second, 2000);
    assert_eq!(count_valid(&second, &old), 0);
    assert!(second.pin(pin.ptr()).is_none());
    drop(pin.clone());
}

#[test]
fn a_foreign_handle_in_a_property_is_ignored() {
    let (mut heap, mut other) = (Heap::new(), Heap::new());
    let holder = rooted_chain(&mut heap, 1)[0];
    heap[holder].edges = chain(&mut other, 1000);
    assert_eq!(heap.collect().live, 1);
    assert_eq!(other.len(), 1000);
}

#[test]
fn garbage_is_invalid_at_once_and_dies_though_referenced_rooted_and_pinned() {
    let mut heap = Heap::new();
    let nodes = rooted_chain(&mut heap, 3);
    let weak = WeakObjectPtr::from(nodes[1]);
    let _pin = heap.pin(nodes[1]);
    heap.add_to_root(nodes[1]);
    heap.mark_as_garbage(nodes[1]);
    assert!(heap.get(nodes[1]).is_none() && heap.get_mut(nodes[1]).is_none());
    assert!(heap.is_garbage(nodes[1]) && weak.get(&heap).is_none() && weak.pin(&heap).is_none());
    assert_eq!((heap.len(), heap.objects::<GcNode>().len()), (2, 2));
    heap[nodes[1]].value = 5;

    assert_eq!(heap.collect().freed, 2);
    assert!(!heap.is_garbage(nodes[1]));
    assert_eq!(heap[nodes[0]].next, nodes[1], "the collector writes into no object");
}

#[test]
fn a_child_keeps_its_outer_even_as_garbage_and_an_outer_keeps_no_child() {
    let mut heap = Heap::new();
    let outer = node(&mut heap);
    let [kept, lost] = [(); 2].map(|()| heap.add_in(outer, GcNode::default()));
    heap.add_to_root(kept);
    heap.collect();
    assert!(heap.is_valid(outer) && !heap.is_valid(lost));

    heap.mark_as_garbage(outer);
    heap.collect();
    assert!(heap.is_garbage(outer));
    assert_eq!(heap.outer(kept), Some(outer.upcast()));
    heap.remove_from_root(kept);
    assert_eq!(heap.collect().freed, 2);
}

#[test]
fn casts_and_listings_follow_the_hierarchy() {
    let mut heap = Heap::new();
    let (plain, reporter) = (node(&mut heap), heap.add(GcReporter::default()));
    let base: Ptr = reporter.upcast();
    assert_eq!(heap.cast::<GcReporter>(base), Some(reporter));
    assert_eq!(heap.cast::<GcReporter>(plain), None);
    assert_eq!(heap.class_of(base), GcReporter::class());
    assert_eq!(heap.get_class(Ptr::null()), None);
    for each in heap.objects::<GcNode>() {
        heap[each].value = 9;
    }
    assert_eq!((heap[plain].value, heap[reporter].value), (9, 9));
    assert_eq!(heap.objects::<GcReporter>().collect::<Vec<_>>(), [reporter]);
}

#[test]
fn disjoint_borrows_refuse_one_object_under_two_types() {
    let mut heap = Heap::new();
    let (plain, reporter) = (node(&mut heap), heap.add(GcReporter::default()));
    let (a, b) = heap.get_disjoint_mut((plain, reporter)).unwrap();
    (a.value, b.value) = (1, 2);
    assert_eq!((heap[plain].value, heap[reporter].value), (1, 2));
    assert!(heap.get_disjoint_mut((reporter.upcast::<GcNode>(), reporter)).is_none());
    assert!(heap.get_disjoint_mut([plain, Ptr::null()]).is_none());

    let markers = [(); 2].map(|()| heap.add(GcMarker::default()));
    assert!(heap.get_disjoint_mut(markers).is_some());
}
