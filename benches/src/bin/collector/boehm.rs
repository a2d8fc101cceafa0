//! The workloads on Boehm's collector, which is loaded at run time so that it is optional.
//!
//! It finds roots on the stack, so each workload uses its root again after it is timed. It runs no
//! destructors, and its `edges` are collected blocks too.

use std::ffi::{CStr, c_void};
use std::hint::black_box;
use std::ptr::null_mut;

use uobject_benches::time;

use crate::workload::{self, DEPTH, NODES, children, tree_size, warm};

#[cfg(target_os = "linux")]
fn symbol(name: &CStr) -> *mut c_void {
    unsafe extern "C" {
        fn dlopen(file: *const std::ffi::c_char, mode: std::ffi::c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const std::ffi::c_char) -> *mut c_void;
    }
    const RTLD_NOW: std::ffi::c_int = 2;
    // SAFETY: both strings are terminated, and the library is used only if it was found.
    unsafe {
        let library = dlopen(c"libgc.so.1".as_ptr(), RTLD_NOW);
        if library.is_null() { library } else { dlsym(library, name.as_ptr()) }
    }
}

#[cfg(not(target_os = "linux"))]
fn symbol(_: &CStr) -> *mut c_void {
    null_mut()
}

pub fn is_installed() -> bool {
    !symbol(c"GC_init").is_null()
}

fn call(name: &CStr) {
    // SAFETY: it is called only with functions of libgc that take and return nothing.
    unsafe { std::mem::transmute::<*mut c_void, extern "C" fn()>(symbol(name))() }
}

struct Node {
    value: u64,
    next: *mut Node,
    edges: *mut *mut Node,
    len: usize,
    capacity: usize,
}

type Malloc = extern "C" fn(usize) -> *mut c_void;

#[derive(Clone, Copy)]
struct Boehm(Malloc);

impl Boehm {
    fn start() -> Self {
        call(c"GC_init");
        // SAFETY: that is the signature of `GC_malloc`.
        Self(unsafe { std::mem::transmute::<*mut c_void, Malloc>(symbol(c"GC_malloc")) })
    }

    /// For workloads that say when to collect, and keep pointers where it cannot see them.
    fn start_disabled() -> Self {
        let boehm = Self::start();
        call(c"GC_disable");
        boehm
    }

    #[inline]
    fn leaf(self, value: usize) -> *mut Node {
        let node = (self.0)(size_of::<Node>()).cast::<Node>();
        // SAFETY: the block is zeroed and large enough.
        unsafe { (*node).value = value as u64 };
        node
    }

    #[inline]
    fn link(self, node: *mut Node, next: *mut Node, edges: &[*mut Node]) {
        // SAFETY: the node is alive, and the new block has room for the edges.
        unsafe {
            (*node).next = next;
            if !edges.is_empty() {
                (*node).edges = (self.0)(size_of_val(edges)).cast();
                (*node).edges.copy_from(edges.as_ptr(), edges.len());
                ((*node).len, (*node).capacity) = (edges.len(), edges.len());
            }
        }
    }
}

fn timed_collection() -> f64 {
    call(c"GC_enable");
    let (figure, ()) = time(NODES, || call(c"GC_gcollect"));
    call(c"GC_disable");
    figure
}

fn collect_live(nodes: Vec<*mut Node>) -> f64 {
    let root = black_box(nodes[0]);
    let figure = warm(timed_collection);
    black_box(root);
    // SAFETY: the root reaches every node.
    assert!(nodes.iter().zip(0..).all(|(&node, value)| unsafe { (*node).value } == value));
    figure
}

fn fill_and_empty(boehm: Boehm) -> (f64, f64) {
    let (allocate, ()) =
        time(NODES, || (0..NODES).for_each(|value| _ = black_box(boehm.leaf(value))));
    (allocate, timed_collection())
}

pub fn allocate() -> f64 {
    let boehm = Boehm::start_disabled();
    warm(|| fill_and_empty(boehm).0)
}

pub fn collect_dead() -> f64 {
    let boehm = Boehm::start_disabled();
    warm(|| fill_and_empty(boehm).1)
}

pub fn collect_tree() -> f64 {
    let boehm = Boehm::start_disabled();
    let nodes: Vec<_> = (0..NODES).map(|value| boehm.leaf(value)).collect();
    (0..NODES).for_each(|n| boehm.link(nodes[n], null_mut(), &nodes[children(n, NODES)]));
    collect_live(nodes)
}

pub fn collect_graph() -> f64 {
    let boehm = Boehm::start_disabled();
    let nodes: Vec<_> = (0..NODES).map(|value| boehm.leaf(value)).collect();
    for (&node, (next, edges)) in nodes.iter().zip(workload::random_graph()) {
        boehm.link(
            node,
            next.map_or(null_mut(), |next| nodes[next]),
            &edges.map(|edge| nodes[edge]),
        );
    }
    collect_live(nodes)
}

pub fn binary_trees() -> f64 {
    fn build(boehm: Boehm, depth: u32) -> *mut Node {
        if depth == 0 {
            return boehm.leaf(0);
        }
        let (left, right) = (build(boehm, depth - 1), build(boehm, depth - 1));
        let node = boehm.leaf(0);
        boehm.link(node, left, &[right]);
        node
    }

    fn count(node: *mut Node) -> usize {
        // SAFETY: the tree's root is on the stack, and a node with a `next` has one edge.
        unsafe {
            if (*node).next.is_null() { 1 } else { 1 + count((*node).next) + count(*(*node).edges) }
        }
    }

    let boehm = Boehm::start();
    let kept = build(boehm, DEPTH);
    let figure = workload::binary_trees(|depth| count(build(boehm, depth)));
    assert_eq!(count(kept), tree_size(DEPTH));
    figure
}

pub fn resident() -> f64 {
    let boehm = Boehm::start_disabled();
    workload::resident(NODES, || (0..NODES).map(|value| boehm.leaf(value)).collect::<Vec<_>>())
}
