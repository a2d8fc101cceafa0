//! Changing the heap in mid-cycle.

use std::sync::Arc;

use super::owners::Cache;
use super::*;

/// At every step of a cycle in turn, moves the only reference to an object from the end of a chain,
/// which is scanned last, to somewhere that was scanned first.
fn survives_a_move_at_any_step<S>(
    prepare: impl Fn(&mut Heap, Ptr) -> S,
    store: impl Fn(&mut Heap, &mut S, Ptr),
) {
    for steps in 0..16 {
        let mut heap = Heap::new();
        let nodes = rooted_chain(&mut heap, 12);
        let mut state = prepare(&mut heap, nodes[0]);
        (0..steps).for_each(|_| _ = heap.collect_step(Duration::ZERO));
        heap[nodes[9]].next = Ptr::null();
        store(&mut heap, &mut state, nodes[10]);
        finish_by_steps(&mut heap);
        assert_eq!(count_valid(&heap, &nodes[10..]), 2, "after {steps} steps");
    }
}

#[test]
fn every_way_of_writing_passes_the_barrier() {
    let writes: [fn(&mut Heap, &mut Ptr, Ptr); 7] = [
        |heap, root, moved| heap[*root].edges.push(moved),
        |heap, root, moved| heap.get_mut(*root).unwrap().edges.push(moved),
        |heap, root, moved| heap.get_disjoint_mut([*root, moved]).unwrap()[0].edges.push(moved),
        |heap, root, moved| heap.set_property(*root, "edges", vec![moved]).unwrap(),
        |heap, root, moved| {
            heap.object_mut(*root).unwrap().downcast_mut::<GcNode>().unwrap().edges.push(moved);
        },
        |heap, root, moved| {
            let carrier = heap.add(GcNode { next: moved, ..GcNode::default() });
            heap[*root].edges.push(carrier);
        },
        |heap, root, moved| {
            let child = heap.add_in(moved, GcNode::default());
            heap[*root].edges.push(child);
        },
    ];
    for write in writes {
        survives_a_move_at_any_step(|_, root| root, write);
    }
}

#[test]
fn every_kind_of_root_may_change_in_mid_cycle() {
    survives_a_move_at_any_step(|_, _| (), |heap, (), moved| heap.add_to_root(moved));
    survives_a_move_at_any_step(|_, _| (), |heap, (), moved| _ = heap.make_permanent(moved));
    survives_a_move_at_any_step(|_, _| None, |heap, pin, moved| *pin = heap.pin(moved));
    survives_a_move_at_any_step(
        |heap, _| heap.root(Ptr::null()),
        |heap, rooted, moved| heap[&*rooted] = moved,
    );
    survives_a_move_at_any_step(
        |heap, _| {
            let cache = Arc::new(Cache::default());
            heap.add_gc_object(&cache);
            cache
        },
        |_, cache, moved| cache.0.lock().unwrap().push(moved),
    );
}

#[test]
fn a_reporter_may_change_behind_a_shared_reference() {
    survives_a_move_at_any_step(
        |heap, _| {
            let reporter = heap.add(GcReporter::default());
            heap.add_to_root(reporter);
            reporter
        },
        |heap, reporter, moved| heap.get(*reporter).unwrap().hidden.lock().unwrap().push(moved),
    );
}

#[test]
fn roots_given_to_each_step_may_change() {
    let mut heap = Heap::new();
    let nodes = chain(&mut heap, 20);
    let mut held = vec![nodes[0]];
    for _ in 0..5 {
        assert!(heap.collect_step_with(Duration::ZERO, |roots| roots.extend(&held)).is_none());
    }
    held.push(std::mem::take(&mut heap[nodes[17]].next));
    while heap.collect_step_with(Duration::ZERO, |roots| roots.extend(&held)).is_none() {}
    assert_eq!(count_valid(&heap, &nodes), 20);
}

#[test]
fn a_long_list_may_be_reordered_or_emptied_while_it_is_being_read() {
    type Change = fn(&mut Vec<Ptr>);
    let changes: [(Change, usize); 2] =
        [(|edges| edges.reverse(), 3001), (|edges| *edges = Vec::new(), 1)];
    for (change, live) in changes {
        let mut heap = Heap::new();
        let root = rooted_chain(&mut heap, 1)[0];
        heap[root].edges = (0..3000).map(|_| node(&mut heap)).collect();
        take_steps(&mut heap, 100);
        change(&mut heap[root].edges);
        finish_by_steps(&mut heap);
        assert_eq!(finish_by_steps(&mut heap).live, live);
    }
}

#[test]
fn the_dead_all_become_invalid_in_one_step_and_their_names_are_free() {
    let mut heap = Heap::new();
    rooted_chain(&mut heap, 10);
    let mut dead = chain(&mut heap, 1000);
    dead.push(heap.create(NewObject::<GcNode>::new().name("Taken")).unwrap());
    let path = heap.path_of(dead[1000]).to_string();
    while count_valid(&heap, &dead) == dead.len() {
        take_steps(&mut heap, 1);
    }
    assert_eq!(
        (count_valid(&heap, &dead), heap.len(), heap.objects::<GcNode>().len()),
        (0, 10, 10)
    );
    assert!(heap.is_collecting() && heap.find::<GcNode>(&path).is_none());
    let second = heap.create(NewObject::<GcNode>::new().name("Taken")).unwrap();
    assert_eq!(finish_by_steps(&mut heap).freed, 1001);
    assert_eq!(heap.find::<GcNode>(&path), Some(second));
}

#[test]
fn a_program_that_does_more_than_each_step_cannot_keep_a_cycle_from_ending() {
    let mut heap = Heap::new();
    let nodes = rooted_chain(&mut heap, 50);
    let ended = (0..2000).any(|_| {
        for &written in &nodes[..3] {
            let new = node(&mut heap);
            heap[written].edges.push(new);
        }
        heap.collect_step(Duration::ZERO).is_some()
    });
    assert!(ended);
    assert_eq!(heap.last_gc_stats().unwrap().freed, 0);
}

#[test]
fn collect_is_precise_even_in_mid_cycle() {
    let mut heap = Heap::new();
    let nodes = rooted_chain(&mut heap, 20);
    take_steps(&mut heap, 15);
    node(&mut heap);
    heap[nodes[0]].next = Ptr::null();
    assert_eq!(heap.collect().freed, 20);
}

#[test]
fn each_incremental_switch_slices_its_own_phase() {
    let steps_with = |switch: &str| {
        let mut heap = Heap::new();
        let settings = heap.gc_settings_mut();
        settings.incremental_marking = switch == "marking";
        settings.incremental_gathering = switch == "gathering";
        settings.incremental_destruction = switch == "destruction";
        rooted_chain(&mut heap, 100);
        chain(&mut heap, 1000);
        let stats = finish_by_steps(&mut heap);
        assert_eq!((stats.live, stats.freed), (100, 1000));
        stats.steps
    };
    assert_eq!(steps_with("none"), 1);
    assert!((100..110).contains(&steps_with("marking")));
    assert!((16..30).contains(&steps_with("gathering")));
    assert!((1000..1010).contains(&steps_with("destruction")));
}
