//! Extremes of size and number.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;

static EMPTIES_DROPPED: AtomicUsize = AtomicUsize::new(0);

#[uclass(module = "Collector")]
struct GcEmpty {}

impl Drop for GcEmpty {
    fn drop(&mut self) {
        EMPTIES_DROPPED.fetch_add(1, Relaxed);
    }
}

#[uclass(module = "Collector")]
#[repr(align(4096))]
struct GcAligned {
    #[uproperty]
    next: ObjectPtr<GcAligned>,
}

#[uclass(module = "Collector", extends = GcNode)]
struct GcHuge {
    #[uproperty]
    bytes: [[u64; 1024]; 128],
    #[uproperty]
    last: Ptr,
}

fn on_a_stack_of(bytes: usize, run: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(bytes).spawn(run).unwrap().join().unwrap();
}

#[test]
fn zero_sized_objects_have_identities_and_are_dropped() {
    let mut heap = Heap::new();
    let all: Vec<_> = (0..1000).map(|_| heap.add(GcEmpty {})).collect();
    heap.add_to_root(all[500]);
    let before = EMPTIES_DROPPED.load(Relaxed);
    heap.collect();
    assert_eq!(EMPTIES_DROPPED.load(Relaxed) - before, 999);
    assert_eq!(heap.objects::<GcEmpty>().collect::<Vec<_>>(), [all[500]]);
}

#[test]
fn over_aligned_objects_are_aligned() {
    let mut heap = Heap::new();
    let mut next = ObjectPtr::null();
    for _ in 0..100 {
        next = heap.add(GcAligned { next });
        assert!(std::ptr::from_ref(&heap[next]).addr().is_multiple_of(4096));
    }
    assert_eq!(heap.collect_with(|roots| roots.add(next)).live, 100);
}

#[test]
fn objects_of_a_megabyte_are_traced_to_their_end() {
    on_a_stack_of(64 << 20, || {
        let mut heap = Heap::new();
        let mut last = node(&mut heap);
        for _ in 0..5 {
            last = heap.add(GcHuge { last, ..GcHuge::default() }).upcast();
            heap[last].value = 3;
        }
        assert_eq!(heap.collect_with(|roots| roots.add(last)).live, 6);
        assert!(heap.collect().freed_bytes > 5 << 20);
    });
}

#[test]
fn a_chain_of_a_million_is_marked_and_freed_on_a_small_stack() {
    on_a_stack_of(256 << 10, || {
        let mut heap = Heap::new();
        let link = |next, _| heap.add(GcNode { next, ..GcNode::default() });
        let head = (0..1_000_000).fold(Ptr::null(), link);
        assert_eq!(heap.collect_with(|roots| roots.add(head)).live, 1_000_000);
        assert_eq!(heap.collect().freed, 1_000_000);
    });
}

#[test]
fn one_object_with_ten_million_references_is_read_over_many_steps() {
    let mut heap = Heap::new();
    let root = rooted_chain(&mut heap, 1)[0];
    let (common, rare) = (node(&mut heap), node(&mut heap));
    heap[root].edges = vec![common; 10_000_000];
    heap[root].edges[9_999_999] = rare;
    let stats = finish_by_steps(&mut heap);
    assert!(stats.live == 3 && stats.steps > 5000, "{stats}");
}

/// A random graph in which about a tenth of the nodes are unreachable.
fn random_graph(heap: &mut Heap, random: &mut fastrand::Rng, len: usize) -> Vec<Ptr> {
    let nodes: Vec<_> = (0..len).map(|_| node(heap)).collect();
    for &from in &nodes {
        heap[from].edges = (0..random.usize(1..5)).map(|_| nodes[random.usize(..len)]).collect();
    }
    nodes[..10].iter().for_each(|&root| heap.add_to_root(root));
    nodes
}

#[test]
fn threads_find_exactly_what_one_thread_finds() {
    let survivors = |parallel| {
        let mut heap = Heap::new();
        heap.gc_settings_mut().parallel_marking = parallel;
        let nodes = random_graph(&mut heap, &mut fastrand::Rng::with_seed(1), 40_000);
        let stats = heap.collect();
        assert!(stats.freed > 1000 && stats.live > 30_000);
        (stats.scanned, nodes.iter().map(|&node| heap.is_valid(node)).collect::<Vec<_>>())
    };
    assert!(survivors(true) == survivors(false));
}

#[test]
fn a_hundred_thousand_writes_a_frame_lose_nothing() {
    let (mut heap, mut random) = (Heap::new(), fastrand::Rng::with_seed(2));
    heap.gc_settings_mut().verify = true;
    let mut nodes = random_graph(&mut heap, &mut random, 20_000);
    heap.collect();
    // One frame in the smallest step, so that writes are sure to meet marking however fast it is.
    for budget in
        [Duration::ZERO, Duration::from_millis(5), Duration::from_millis(5), Duration::MAX]
    {
        nodes.retain(|&node| heap.is_valid(node));
        for _ in 0..50_000 {
            let pair = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            if let Some([a, b]) = heap.get_disjoint_mut(pair) {
                std::mem::swap(&mut a.edges, &mut b.edges);
            }
        }
        heap.collect_step(budget);
    }
    assert!(!heap.is_collecting() && heap.len() > 10_000);
    assert!(
        heap.objects::<GcNode>().all(|node| heap[node].edges.iter().all(|&to| heap.is_valid(to)))
    );
}
