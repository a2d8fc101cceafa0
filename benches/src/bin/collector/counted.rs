//! The churn workload on dumpster, which counts references and so frees a tree at once.

use std::cell::RefCell;

use dumpster::Trace;
use dumpster::unsync::Gc;

use crate::workload::{self, DEPTH, tree_size};

#[derive(Trace)]
struct Node {
    value: u64,
    next: Option<Ptr>,
    edges: Vec<Ptr>,
}

type Ptr = Gc<RefCell<Node>>;

fn build(depth: u32) -> Ptr {
    let (next, edges) = match depth {
        0 => (None, Vec::new()),
        _ => (Some(build(depth - 1)), vec![build(depth - 1)]),
    };
    Gc::new(RefCell::new(Node { value: 0, next, edges }))
}

fn count(node: &Ptr) -> usize {
    let node = node.borrow();
    node.next.as_ref().map_or(1, |left| 1 + count(left) + count(&node.edges[0]))
}

pub fn binary_trees() -> f64 {
    let kept = build(DEPTH);
    let figure = workload::binary_trees(|depth| count(&build(depth)));
    assert_eq!(count(&kept), tree_size(DEPTH));
    figure
}
