//! The workloads on gc-arena.

use std::hint::black_box;

use gc_arena::{Arena, Collect, Gc, Mutation, RefLock, Rootable};
use uobject_benches::time;

use crate::workload::{self, DEPTH, LAPS, LIST, LIST_SUM, NODES, children, tree_size, warm};

#[derive(Collect)]
#[collect(no_drop)]
struct Node<'gc> {
    value: u64,
    next: Option<Ptr<'gc>>,
    edges: Vec<Ptr<'gc>>,
}

type Ptr<'gc> = Gc<'gc, RefLock<Node<'gc>>>;
type Rooted = Arena<Rootable![Ptr<'_>]>;

#[inline]
fn leaf<'gc>(mc: &Mutation<'gc>, value: usize) -> Ptr<'gc> {
    Gc::new(mc, RefLock::new(Node { value: value as u64, next: None, edges: Vec::new() }))
}

fn leaves<'gc>(mc: &Mutation<'gc>, count: usize) -> Vec<Ptr<'gc>> {
    (0..count).map(|value| leaf(mc, value)).collect()
}

fn collect_live(mut arena: Rooted) -> f64 {
    warm(|| {
        let (figure, ()) = time(NODES, || arena.finish_cycle());
        assert_eq!(arena.metrics().total_gc_count(), NODES);
        figure
    })
}

fn fill_and_empty(arena: &mut Rooted) -> (f64, f64) {
    let (allocate, ()) = time(NODES, || {
        arena.mutate(|mc, _| (0..NODES).for_each(|value| _ = black_box(leaf(mc, value))));
    });
    let (collect, ()) = time(NODES, || arena.finish_cycle());
    assert_eq!(arena.metrics().total_gc_count(), 1);
    (allocate, collect)
}

pub fn allocate() -> f64 {
    let mut arena = Rooted::new(|mc| leaf(mc, 0));
    warm(|| fill_and_empty(&mut arena).0)
}

pub fn collect_dead() -> f64 {
    let mut arena = Rooted::new(|mc| leaf(mc, 0));
    warm(|| fill_and_empty(&mut arena).1)
}

pub fn collect_tree() -> f64 {
    collect_live(Rooted::new(|mc| {
        let nodes = leaves(mc, NODES);
        for (n, node) in nodes.iter().enumerate() {
            node.borrow_mut(mc).edges = nodes[children(n, NODES)].to_vec();
        }
        nodes[0]
    }))
}

pub fn collect_graph() -> f64 {
    collect_live(Rooted::new(|mc| {
        let nodes = leaves(mc, NODES);
        for (node, (next, edges)) in nodes.iter().zip(workload::random_graph()) {
            let mut node = node.borrow_mut(mc);
            node.next = next.map(|next| nodes[next]);
            node.edges = edges.map(|edge| nodes[edge]).to_vec();
        }
        nodes[0]
    }))
}

pub fn binary_trees() -> f64 {
    fn build<'gc>(mc: &Mutation<'gc>, depth: u32) -> Ptr<'gc> {
        if depth == 0 {
            return leaf(mc, 0);
        }
        let (next, right) = (Some(build(mc, depth - 1)), build(mc, depth - 1));
        Gc::new(mc, RefLock::new(Node { value: 0, next, edges: vec![right] }))
    }

    fn count(node: Ptr<'_>) -> usize {
        let node = node.borrow();
        node.next.map_or(1, |left| 1 + count(left) + count(node.edges[0]))
    }

    let mut arena = Rooted::new(|mc| build(mc, DEPTH));
    let figure = workload::binary_trees(|depth| {
        let nodes = arena.mutate(|mc, _| count(build(mc, depth)));
        arena.collect_debt();
        nodes
    });
    assert_eq!(arena.mutate(|_, &kept| count(kept)), tree_size(DEPTH));
    figure
}

pub fn hop() -> f64 {
    let arena = Rooted::new(|mc| {
        let nodes = leaves(mc, LIST);
        nodes.windows(2).for_each(|pair| pair[0].borrow_mut(mc).next = Some(pair[1]));
        nodes[0]
    });
    warm(|| {
        let lap = |_| {
            arena.mutate(|_, &first| {
                let (mut at, mut sum) = (black_box(Some(first)), 0);
                while let Some(node) = at.map(Ptr::borrow) {
                    sum += node.value;
                    at = node.next;
                }
                sum
            })
        };
        let (figure, sum) = time(LAPS * LIST, || (0..LAPS).map(lap).sum::<u64>());
        assert_eq!(sum, LIST_SUM);
        figure
    })
}

pub fn resident() -> f64 {
    workload::resident(NODES, || Arena::<Rootable![Vec<Ptr<'_>>]>::new(|mc| leaves(mc, NODES)))
}
