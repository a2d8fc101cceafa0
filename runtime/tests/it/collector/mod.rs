//! The collector, through the public API.

mod access;
mod buffers;
mod console;
mod destruction;
mod explaining;
mod freezing;
mod large;
mod owners;
mod pacing;
mod scale;
mod shapes;
mod steps;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use uobject::prelude::*;

#[uclass(module = "Collector")]
pub struct GcNode {
    #[uproperty]
    value: u64,
    #[uproperty]
    next: ObjectPtr<GcNode>,
    #[uproperty]
    edges: Vec<ObjectPtr<GcNode>>,
    #[uproperty]
    weak: WeakObjectPtr<GcNode>,
}

#[uclass]
impl ObjectHooks for GcNode {
    fn can_be_cluster_root(&self) -> bool {
        true
    }
}

/// Holds its references where only its hook can see them.
#[uclass(module = "Collector", extends = GcNode)]
pub struct GcReporter {
    #[uproperty(skip)]
    hidden: std::sync::Mutex<Vec<ObjectPtr<GcNode>>>,
}

#[uclass]
impl ObjectHooks for GcReporter {
    fn add_referenced_objects(&self, collector: &mut Collector) {
        collector.extend(self.hidden.lock().unwrap().iter());
    }
}

type Ptr = ObjectPtr<GcNode>;

fn node(heap: &mut Heap) -> Ptr {
    heap.add(GcNode::default())
}

/// Nodes that each point at the one after.
fn chain(heap: &mut Heap, len: usize) -> Vec<Ptr> {
    let nodes: Vec<_> = (0..len).map(|_| node(heap)).collect();
    nodes.windows(2).for_each(|pair| heap[pair[0]].next = pair[1]);
    nodes
}

fn rooted_chain(heap: &mut Heap, len: usize) -> Vec<Ptr> {
    let nodes = chain(heap, len);
    heap.add_to_root(nodes[0]);
    nodes
}

/// Ends the cycle in progress, or runs a new one, in the smallest steps.
fn finish_by_steps(heap: &mut Heap) -> GcStats {
    loop {
        if let Some(stats) = heap.collect_step(Duration::ZERO) {
            return stats;
        }
    }
}

/// Takes the smallest steps, none of which may end the cycle.
fn take_steps(heap: &mut Heap, steps: usize) {
    (0..steps).for_each(|_| assert!(heap.collect_step(Duration::ZERO).is_none()));
}

fn count_valid(heap: &Heap, nodes: &[Ptr]) -> usize {
    nodes.iter().filter(|&&node| heap.is_valid(node)).count()
}

fn panic_message<R>(run: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(run)).err().expect("a panic");
    let text = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    text.or_else(|| payload.downcast_ref().cloned()).expect("a message")
}
