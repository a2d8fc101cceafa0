//! The workloads on uobject.

use std::hint::black_box;
use std::time::{Duration, Instant};

use uobject::prelude::*;
use uobject_benches::time;

use crate::workload::{self, DEPTH, LAPS, LIST, LIST_SUM, NODES, children, tree_size, warm};

#[uclass]
pub struct Node {
    #[uproperty]
    value: u64,
    #[uproperty]
    next: ObjectPtr<Node>,
    #[uproperty]
    edges: Vec<ObjectPtr<Node>>,
}

#[uclass]
impl ObjectHooks for Node {
    fn can_be_cluster_root(&self) -> bool {
        true
    }
}

fn new_heap(parallel: bool) -> Heap {
    let mut heap = Heap::new();
    heap.gc_settings_mut().parallel_marking = parallel;
    heap
}

#[inline]
fn leaf(heap: &mut Heap, value: usize) -> ObjectPtr<Node> {
    heap.add(Node { value: value as u64, next: ObjectPtr::null(), edges: Vec::new() })
}

fn leaves(heap: &mut Heap, count: usize) -> Vec<ObjectPtr<Node>> {
    (0..count).map(|value| leaf(heap, value)).collect()
}

fn tree(heap: &mut Heap, count: usize) -> Vec<ObjectPtr<Node>> {
    let nodes = leaves(heap, count);
    for (n, &node) in nodes.iter().enumerate() {
        heap[node].edges = nodes[children(n, count)].to_vec();
    }
    heap.add_to_root(nodes[0]);
    nodes
}

fn collect_live(heap: &mut Heap, count: usize) -> f64 {
    warm(|| {
        let (figure, stats) = time(count, || heap.collect());
        assert_eq!((stats.live, stats.freed), (count, 0));
        figure
    })
}

/// The times to allocate a million leaves and to collect them.
fn fill_and_empty(heap: &mut Heap) -> (f64, f64) {
    let (allocate, ()) =
        time(NODES, || (0..NODES).for_each(|value| _ = black_box(leaf(heap, value))));
    let (collect, stats) = time(NODES, || heap.collect());
    assert_eq!((stats.live, stats.freed), (0, NODES));
    (allocate, collect)
}

pub fn allocate() -> f64 {
    let mut heap = new_heap(false);
    warm(|| fill_and_empty(&mut heap).0)
}

pub fn collect_dead() -> f64 {
    let mut heap = new_heap(false);
    warm(|| fill_and_empty(&mut heap).1)
}

pub fn collect_tree(count: usize, parallel: bool) -> f64 {
    let mut heap = new_heap(parallel);
    tree(&mut heap, count);
    collect_live(&mut heap, count)
}

pub fn collect_clusters() -> f64 {
    let mut heap = new_heap(false);
    let nodes = tree(&mut heap, NODES);
    // The nodes of the seventh level, whose subtrees have up to 1,093 nodes. Then the levels above.
    let roots = nodes[364..1093].iter().chain(&nodes[..1]);
    let clustered: usize = roots.map(|&root| heap.create_cluster(root).unwrap()).sum();
    assert_eq!(clustered, NODES);
    collect_live(&mut heap, NODES)
}

pub fn collect_pool() -> f64 {
    let mut heap = new_heap(false);
    let nodes = tree(&mut heap, NODES);
    assert!(heap.make_permanent(nodes[0]) >= NODES);
    collect_live(&mut heap, NODES)
}

pub fn collect_graph(parallel: bool) -> f64 {
    let mut heap = new_heap(parallel);
    let nodes = leaves(&mut heap, NODES);
    for (&node, (next, edges)) in nodes.iter().zip(workload::random_graph()) {
        heap[node].next = next.map_or(ObjectPtr::null(), |next| nodes[next]);
        heap[node].edges = edges.map(|edge| nodes[edge]).to_vec();
    }
    heap.add_to_root(nodes[0]);
    collect_live(&mut heap, NODES)
}

pub fn binary_trees() -> f64 {
    fn build(heap: &mut Heap, depth: u32) -> ObjectPtr<Node> {
        if depth == 0 {
            return leaf(heap, 0);
        }
        let (next, right) = (build(heap, depth - 1), build(heap, depth - 1));
        heap.add(Node { value: 0, next, edges: vec![right] })
    }

    fn count(heap: &Heap, node: ObjectPtr<Node>) -> usize {
        let node = &heap[node];
        node.edges.first().map_or(1, |&right| 1 + count(heap, node.next) + count(heap, right))
    }

    let mut heap = new_heap(false);
    let kept = build(&mut heap, DEPTH);
    heap.add_to_root(kept);
    let figure = workload::binary_trees(|depth| {
        let tree = build(&mut heap, depth);
        let nodes = count(&heap, tree);
        heap.tick_gc(Duration::ZERO);
        nodes
    });
    assert_eq!(count(&heap, kept), tree_size(DEPTH));
    assert!(heap.len() < 6 * tree_size(DEPTH), "the collector must keep up");
    figure
}

pub fn hop() -> f64 {
    let mut heap = new_heap(false);
    let nodes = leaves(&mut heap, LIST);
    nodes.windows(2).for_each(|pair| heap[pair[0]].next = pair[1]);
    warm(|| {
        let lap = |_| {
            let (mut at, mut sum) = (black_box(nodes[0]), 0);
            while let Some(node) = heap.get(at) {
                sum += node.value;
                at = node.next;
            }
            sum
        };
        let (figure, sum) = time(LAPS * LIST, || (0..LAPS).map(lap).sum::<u64>());
        assert_eq!(sum, LIST_SUM);
        figure
    })
}

pub fn resident(count: usize) -> f64 {
    workload::resident(count, || {
        let mut heap = new_heap(false);
        let roots = leaves(&mut heap, count);
        (heap.root(roots), heap)
    })
}

/// The microseconds of a thousand steps, over as many cycles as that takes.
pub fn step_times(parallel: bool) -> Vec<f64> {
    let mut heap = new_heap(parallel);
    let nodes = tree(&mut heap, NODES);
    let mut random = fastrand::Rng::with_seed(11);
    let mut cycles = 0;
    let times = (0..1000).map(|_| {
        for _ in 0..10_000 {
            let node = &mut heap[nodes[random.usize(..NODES)]];
            node.value += 1;
            node.edges.reverse();
        }
        let start = Instant::now();
        let ended = heap.collect_step(Duration::from_millis(1));
        let time = start.elapsed();
        cycles += usize::from(ended.is_some());
        time.as_secs_f64() * 1e6
    });
    let times = times.collect();
    assert!(cycles >= 10, "only {cycles} cycles ended");
    assert_eq!(heap.len(), NODES);
    times
}
