//! Blueprint graphs beside rhai, running the same programs.

use std::hint::black_box;

use rhai::{CallFnOptions, Engine, OptimizationLevel, Scope};
use uobject::blueprint::{Blueprint, Graph, Node, TypeDef};
use uobject::prelude::*;
use uobject_benches::{Case, Target, main as run_cases, time};

const TURNS: i64 = 1_000_000;

#[ufunction(blueprint_pure)]
fn mix(value: i64, salt: i64) -> i64 {
    (value ^ salt) & 0xffff
}

const SCRIPT: &str = "
    fn total(turns) { let sum = 0; for i in 0..turns { sum += mix(sum, i); } sum }
    fn step(sum, i) { sum + mix(sum, i) }
";

fn graphs() -> (Heap, ObjectPtr<Object>) {
    let adding = |graph: Graph, sum, i| {
        graph
            .node("mixed", Node::call("mix").link("value", sum).link("salt", i))
            .node("more", Node::call("math.add").link("a", sum).link("b", "mixed"))
    };
    let total = adding(Graph::new("total"), "sum", "loop.index")
        .input(("turns", "i64"))
        .returns("i64")
        .local(("sum", "i64"))
        .start("loop")
        .node("sum", Node::get("sum"))
        .node(
            "loop",
            Node::for_range().link("end", "entry.turns").on("body", "keep").on("completed", "done"),
        )
        .node("keep", Node::set("sum").link("value", "more"))
        .node("done", Node::returns().link("return_value", "sum"));
    let step = adding(Graph::new("step"), "entry.sum", "entry.i")
        .input(("sum", "i64"))
        .input(("i", "i64"))
        .returns("i64")
        .start("done")
        .node("done", Node::returns().link("return_value", "more"));
    let blueprint = Blueprint::new("/Game/Bench")
        .with(TypeDef::class("Adder", "Object").function(total).function(step));
    let class = blueprint.register().unwrap().class("Adder").unwrap();
    let mut heap = Heap::new();
    let adder = heap.create(NewObject::of(class)).unwrap();
    (heap, adder)
}

fn script() -> (Engine, rhai::AST) {
    let mut engine = Engine::new();
    engine.register_fn("mix", mix).set_optimization_level(OptimizationLevel::Full);
    let ast = engine.compile(SCRIPT).unwrap();
    (engine, ast)
}

fn measure(work: impl FnOnce() -> i64) -> f64 {
    let (figure, sum) = time(TURNS as usize, work);
    assert_eq!(sum, (0..TURNS).fold(0, |sum, i| sum + mix(sum, i)));
    figure
}

fn options<'a>() -> CallFnOptions<'a> {
    CallFnOptions::new().eval_ast(false)
}

fn looping() {
    let ((mut heap, adder), (engine, ast)) = (graphs(), script());
    Case::new("A graph that loops, adds and calls a native function")
        .contender("uobject", || {
            measure(|| heap.call(adder, "total", (black_box(TURNS),)).unwrap())
        })
        .contender("rhai", || {
            measure(|| {
                engine
                    .call_fn_with_options(
                        options(),
                        &mut Scope::new(),
                        &ast,
                        "total",
                        (black_box(TURNS),),
                    )
                    .unwrap()
            })
        })
        .target("uobject", Target::Faster(3.0), &["rhai"])
        .run();
}

fn entering() {
    let ((mut heap, adder), (engine, ast), mut scope) = (graphs(), script(), Scope::new());
    Case::new("One turn of that loop, called from Rust by name")
        .contender("uobject", || {
            measure(|| {
                (0..TURNS).fold(0, |sum, i| heap.call(adder, black_box("step"), (sum, i)).unwrap())
            })
        })
        .contender("rhai", || {
            let mut step = |sum, i| {
                engine.call_fn_with_options(
                    options(),
                    &mut scope,
                    &ast,
                    black_box("step"),
                    (sum, i),
                )
            };
            measure(|| (0..TURNS).fold(0_i64, |sum, i| step(sum, i).unwrap()))
        })
        .target("uobject", Target::Faster(3.0), &["rhai"])
        .run();
}

fn main() {
    run_cases(&[("loop", looping), ("enter", entering)]);
}
