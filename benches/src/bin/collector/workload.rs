//! The shapes that every contender builds, and the way they are timed.

use std::ops::Range;

use uobject_benches::{median, time};

pub const NODES: usize = 1_000_000;
pub const LIST: usize = 10_000;
pub const LAPS: usize = 500;
pub const DEPTH: u32 = 18;

/// The sum of the values of a list, over all its laps.
pub const LIST_SUM: u64 = (LAPS * LIST * (LIST - 1) / 2) as u64;

/// The median of five figures, after two that warm the heap.
pub fn warm(mut figure: impl FnMut() -> f64) -> f64 {
    median((0..7).map(|_| figure()).collect::<Vec<_>>().split_off(2))
}

/// The children of a node in a 3-ary tree that is numbered breadth first.
pub fn children(node: usize, nodes: usize) -> Range<usize> {
    (3 * node + 1).min(nodes)..(3 * node + 4).min(nodes)
}

/// Each node's `next` and three edges. The `next` chain starts at node 0 and passes through all.
pub fn random_graph() -> Vec<(Option<usize>, [usize; 3])> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut graph: Vec<_> =
        (0..NODES).map(|_| (None, [(); 3].map(|()| random.usize(..NODES)))).collect();
    let mut order: Vec<_> = (0..NODES).collect();
    random.shuffle(&mut order[1..]);
    order.windows(2).for_each(|pair| graph[pair[0]].0 = Some(pair[1]));
    graph
}

pub fn tree_size(depth: u32) -> usize {
    (2 << depth) - 1
}

/// Times the short-lived trees of the binary-trees benchmark: about a million nodes of trees at each
/// even depth from 4. `churn` builds one, counts its nodes and lets it go.
pub fn binary_trees(mut churn: impl FnMut(u32) -> usize) -> f64 {
    let depths =
        (4..=DEPTH).step_by(2).flat_map(|depth| std::iter::repeat_n(depth, 2 << (DEPTH - depth)));
    let nodes = depths.clone().map(tree_size).sum();
    let (figure, counted) = time(nodes, || depths.map(&mut churn).sum::<usize>());
    assert_eq!(counted, nodes);
    figure
}

/// How much the process's resident memory grows for each item, while the result of `build` is held.
pub fn resident<R>(items: usize, build: impl FnOnce() -> R) -> f64 {
    let kilobytes = || {
        let status = std::fs::read_to_string("/proc/self/status").expect("this case needs Linux");
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).expect("RssAnon");
        line.trim_end_matches("kB").trim().parse::<f64>().expect("a size")
    };
    let before = kilobytes();
    let built = std::hint::black_box(build());
    let after = kilobytes();
    drop(built);
    (after - before) * 1024.0 / items as f64
}
