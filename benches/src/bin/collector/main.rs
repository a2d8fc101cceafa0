//! The collector beside gc-arena, dumpster and, if libgc is installed, Boehm's.
//!
//! Every figure comes from a child process, because contenders that shared `malloc` would pay for
//! each other's frees.

mod arena;
mod boehm;
mod chart;
mod counted;
mod ours;
mod workload;

use std::process::Command;

use uobject_benches::Case;
use uobject_benches::Target::{Faster, Within};
use workload::NODES;

const OURS: &str = "uobject";
const TWO_THREADS: &str = "uobject, two threads";
const ARENA: &str = "gc-arena";
const BOEHM: &str = "Boehm";
const DUMPSTER: &str = "dumpster";
const CLUSTERS: &str = "uobject, clusters";
const POOL: &str = "uobject, permanent pool";
const MILLION: &str = "uobject, one million";
const TEN_MILLION: &str = "uobject, ten million";

/// Runs in the child.
fn measure(work: &str, contender: &str) -> f64 {
    match (work, contender) {
        ("allocate", OURS) => ours::allocate(),
        ("allocate", ARENA) => arena::allocate(),
        ("allocate", BOEHM) => boehm::allocate(),
        ("tree", OURS | MILLION) => ours::collect_tree(NODES, false),
        ("tree", TEN_MILLION) => ours::collect_tree(10 * NODES, false),
        ("tree", TWO_THREADS) => ours::collect_tree(NODES, true),
        ("tree", CLUSTERS) => ours::collect_clusters(),
        ("tree", POOL) => ours::collect_pool(),
        ("tree", ARENA) => arena::collect_tree(),
        ("tree", BOEHM) => boehm::collect_tree(),
        ("graph", OURS) => ours::collect_graph(false),
        ("graph", TWO_THREADS) => ours::collect_graph(true),
        ("graph", ARENA) => arena::collect_graph(),
        ("graph", BOEHM) => boehm::collect_graph(),
        ("dead", OURS) => ours::collect_dead(),
        ("dead", ARENA) => arena::collect_dead(),
        ("dead", BOEHM) => boehm::collect_dead(),
        ("churn", OURS) => ours::binary_trees(),
        ("churn", ARENA) => arena::binary_trees(),
        ("churn", BOEHM) => boehm::binary_trees(),
        ("churn", DUMPSTER) => counted::binary_trees(),
        ("hop", OURS) => ours::hop(),
        ("hop", ARENA) => arena::hop(),
        ("memory", OURS | MILLION) => ours::resident(NODES),
        ("memory", TEN_MILLION) => ours::resident(10 * NODES),
        ("memory", ARENA) => arena::resident(),
        ("memory", BOEHM) => boehm::resident(),
        ("steps", OURS) => chart::percentile(&ours::step_times(false), 0.99),
        ("steps", TWO_THREADS) => chart::percentile(&ours::step_times(true), 0.99),
        _ => panic!("`{contender}` has no entry for `{work}`"),
    }
}

fn in_child(work: &str, contender: &str) -> f64 {
    let output = Command::new(std::env::current_exe().expect("the benchmark's own path"))
        .args(["--measure", work, contender])
        .envs([("RAYON_NUM_THREADS", "2"), ("GC_MARKERS", "1")])
        .output()
        .expect("a child process");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("a figure")
}

fn case(title: &str, work: &'static str, contenders: &[&'static str]) -> Case<'static> {
    let present = contenders.iter().filter(|&&name| name != BOEHM || boehm::is_installed());
    present.fold(Case::new(title).rounds(5), |case, &name| {
        case.contender(name, move || in_child(work, name))
    })
}

fn allocate() {
    case("Allocate a million nodes on a warm heap", "allocate", &[OURS, ARENA, BOEHM])
        .target(OURS, Faster(2.0), &[ARENA])
        .run();
}

fn tree() {
    case("Collect a live 3-ary tree", "tree", &[OURS, TWO_THREADS, ARENA, BOEHM])
        .target(OURS, Faster(1.2), &[ARENA])
        .target(TWO_THREADS, Faster(2.0), &[ARENA])
        .run();
}

fn graph() {
    case("Collect a live random graph", "graph", &[OURS, TWO_THREADS, ARENA, BOEHM])
        .rounds(3)
        .target(OURS, Faster(3.0), &[ARENA])
        .target(TWO_THREADS, Faster(5.0), &[ARENA])
        .run();
}

fn dead() {
    case("Collect a million dead leaves", "dead", &[OURS, ARENA, BOEHM])
        .target(OURS, Faster(2.5), &[ARENA])
        .run();
}

fn churn() {
    case("Binary trees of depth 18", "churn", &[OURS, ARENA, DUMPSTER, BOEHM])
        .rounds(3)
        .target(OURS, Faster(1.5), &[ARENA, DUMPSTER])
        .run();
}

fn hop() {
    case("One hop along a list of 10,000", "hop", &[OURS, ARENA])
        .target(OURS, Within(2.0), &[ARENA])
        .run();
}

fn memory() {
    case("Resident memory of a leaf, with its root", "memory", &[OURS, ARENA, BOEHM])
        .contender("the limit", || 66.0)
        .unit("bytes")
        .rounds(1)
        .target(OURS, Within(1.0), &["the limit"])
        .run();
}

fn steps() {
    let title = "99th percentile of 1 ms steps over the tree, with 10,000 writes between steps";
    case(title, "steps", &[OURS, TWO_THREADS])
        .contender("the budget", || 1000.0)
        .unit("µs")
        .rounds(3)
        .target(OURS, Within(1.2), &["the budget"])
        .target(TWO_THREADS, Within(1.2), &["the budget"])
        .run();
}

fn frozen() {
    case("Collect the tree, clustered or pooled", "tree", &[OURS, CLUSTERS, POOL])
        .rounds(3)
        .target(CLUSTERS, Faster(10.0), &[OURS])
        .target(POOL, Faster(10.0), &[OURS])
        .run();
}

fn scale() {
    case("Collect a tree ten times the size", "tree", &[MILLION, TEN_MILLION])
        .rounds(3)
        .target(TEN_MILLION, Within(1.5), &[MILLION])
        .run();
    case("Resident memory of ten times the leaves", "memory", &[MILLION, TEN_MILLION])
        .unit("bytes")
        .rounds(1)
        .target(TEN_MILLION, Within(1.05), &[MILLION])
        .run();
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--measure", work, contender] => println!("{}", measure(work, contender)),
        ["--chart"] => print!("{}", chart::svg(&ours::step_times(false))),
        _ => uobject_benches::main(&[
            ("allocate", allocate),
            ("tree", tree),
            ("graph", graph),
            ("dead", dead),
            ("churn", churn),
            ("hop", hop),
            ("memory", memory),
            ("steps", steps),
            ("frozen", frozen),
            ("scale", scale),
        ]),
    }
}
