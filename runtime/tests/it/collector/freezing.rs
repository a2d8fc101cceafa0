//! Clusters and the permanent pool.

use super::*;

#[uclass(module = "Collector", extends = GcNode)]
struct GcLoner {}

#[uclass]
impl ObjectHooks for GcLoner {
    fn can_be_cluster_root(&self) -> bool {
        false
    }

    fn can_be_in_cluster(&self) -> bool {
        false
    }
}

/// The objects that marking visits one by one, beyond those that every heap has.
fn scanned(heap: &mut Heap) -> usize {
    let nodes = heap.collect().scanned;
    nodes.saturating_sub(Heap::new().collect().scanned)
}

#[test]
fn a_cluster_lives_and_dies_as_one_and_is_not_a_root() {
    let mut heap = Heap::new();
    let nodes = chain(&mut heap, 300);
    assert_eq!(heap.create_cluster(nodes[0]).unwrap(), 300);
    assert_eq!(heap.cluster_root(nodes[299]), Some(nodes[0].upcast()));
    heap.add_to_root(nodes[299]);
    assert_eq!((scanned(&mut heap), heap.len()), (0, 300));
    assert!(heap.why_alive(nodes[1]).unwrap().to_string().contains("(cluster)"));

    heap.remove_from_root(nodes[299]);
    assert_eq!(heap.collect().freed, 300);
    assert!(chain(&mut heap, 400).into_iter().all(|new| heap.cluster_root(new).is_none()));
}

#[test]
fn a_cluster_keeps_what_it_could_not_take_in() {
    let mut heap = Heap::new();
    let nodes = rooted_chain(&mut heap, 5);
    let other = chain(&mut heap, 5);
    let outer = node(&mut heap);
    let inner = heap.add_in(outer, GcNode::default());
    let (loner, reporter) = (heap.add(GcLoner::default()), heap.add(GcReporter::default()));
    heap[nodes[4]].edges = vec![loner.upcast(), reporter.upcast(), other[2], inner];
    heap.create_cluster(other[0]).unwrap();
    assert_eq!(heap.create_cluster(nodes[0]).unwrap(), 6);
    assert!(heap.cluster_root(loner).is_none() && heap.cluster_root(reporter).is_none());
    heap.mark_as_garbage(outer);
    assert_eq!(heap.collect().freed, 0);
}

#[test]
fn a_write_or_a_garbage_member_dissolves_a_cluster() {
    let mut heap = Heap::new();
    let nodes = rooted_chain(&mut heap, 20);
    heap.create_cluster(nodes[0]).unwrap();
    let new = node(&mut heap);
    heap[nodes[14]].next = new;
    assert_eq!(heap.cluster_root(nodes[0]), None);
    assert_eq!((heap.collect().freed, heap.is_valid(new)), (5, true));

    heap.create_cluster(nodes[0]).unwrap();
    heap.mark_as_garbage(nodes[10]);
    assert_eq!(heap.collect().live, 10);

    heap.create_cluster(nodes[0]).unwrap();
    assert!(heap.dissolve_cluster(nodes[3]) && !heap.dissolve_cluster(nodes[3]));
    assert_eq!(scanned(&mut heap), 10);
}

#[test]
fn a_cluster_that_cannot_be_made_says_why() {
    let mut heap = Heap::new();
    let nodes = chain(&mut heap, 6);
    assert_eq!(heap.create_cluster(nodes[2]).unwrap(), 0, "too small");
    heap.gc_settings_mut().create_clusters = false;
    assert_eq!((heap.create_cluster(nodes[0]).unwrap(), heap.cluster_root(nodes[0])), (0, None));
    heap.gc_settings_mut().create_clusters = true;
    heap.create_cluster(nodes[0]).unwrap();

    let permanent = node(&mut heap);
    heap.make_permanent(permanent);
    for (root, reason) in [
        (nodes[1], "dissolve_cluster"),
        (heap.add(GcLoner::default()).upcast(), "can_be_cluster_root"),
        (heap.add(GcReporter::default()).upcast(), "add_referenced_objects"),
        (permanent, "permanent pool"),
        (Ptr::null(), "null"),
    ] {
        let error = heap.create_cluster(root).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn the_pool_is_scanned_only_where_it_refers_outside() {
    let mut heap = Heap::new();
    let nodes = chain(&mut heap, 300);
    assert_eq!(heap.make_permanent(nodes[0]), 300);
    assert_eq!((scanned(&mut heap), heap.len()), (0, 300));

    let outside = node(&mut heap);
    heap[nodes[7]].edges.push(outside);
    (0..2).for_each(|_| assert_eq!((scanned(&mut heap), heap.len()), (2, 301)));
    heap[nodes[7]] = GcNode::default();
    assert_eq!((scanned(&mut heap), heap.len()), (0, 300));

    let outside = node(&mut heap);
    heap[nodes[7]].next = outside;
    assert_eq!(heap.collect().freed, 0, "the object is watched again");
}

#[test]
fn a_reporter_stays_out_of_the_pool_and_is_still_asked() {
    let mut heap = Heap::new();
    let (holder, reporter) = (node(&mut heap), heap.add(GcReporter::default()));
    heap[holder].next = reporter.upcast();
    heap.make_all_permanent();
    assert!(heap.is_permanent(holder) && !heap.is_permanent(reporter));
    let late = node(&mut heap);
    heap[reporter].hidden.lock().unwrap().push(late);
    assert_eq!(heap.collect().freed, 0);
}

#[test]
fn garbage_leaves_the_pool_but_stays_while_it_is_an_outer() {
    let mut heap = Heap::new();
    let outer = node(&mut heap);
    let child = heap.add_in(outer, GcNode::default());
    assert_eq!(heap.make_permanent(child), 2);
    heap.mark_as_garbage(outer);
    assert_eq!(heap.collect().freed, 0);
    heap.mark_as_garbage(child);
    assert_eq!(heap.collect().freed, 2);
}
