//! Each kind of node, and the errors of a running graph.

use uobject::ErrorKind;
use uobject::blueprint::{ScriptLimits, Variable};

use super::*;

#[test]
fn branch_and_sequence_run_in_order() {
    let graph = go()
        .node("first", Node::sequence(["test", "last", "last"]))
        .node("health", Node::get("health"))
        .node("low", Node::call("math.less").link("a", "health").value("b", 50))
        .node(
            "test",
            Node::branch().link("condition", "low").on("true", "hurt").on("false", "well"),
        )
        .node("hurt", note("hurt"))
        .node("well", note("well"))
        .node("last", note("last"));
    let mut stage = Stage::with(golem().function(graph));
    assert_eq!(stage.run(), ["well", "last", "last"]);
    stage.heap[stage.golem].health = 1;
    assert_eq!(stage.run(), ["hurt", "last", "last"]);
}

#[test]
fn a_pure_node_runs_again_for_each_reader() {
    let graph =
        go().node("count", Node::call("count_notes")).noting("first", "count", Some("second"));
    assert_eq!(
        Stage::with(golem().function(graph.noting("second", "count", None))).run(),
        ["0", "1"]
    );
}

#[test]
fn for_each_walks_a_copy_and_can_be_broken() {
    let graph = go()
        .local(Variable::new("items", "Vec<i32>").default_value(vec![5, 6, 7]))
        .node("items", Node::get("items"))
        .node(
            "first",
            Node::for_each().link("list", "items").on("body", "clear").on("completed", "end"),
        )
        .node("clear", Node::call("list.clear").link("list", "items").then("say"))
        .noting("say", "first", Some("test"))
        .node("enough", Node::call("math.equal").link("a", "first.index").value("b", 1))
        .node("test", Node::branch().link("condition", "enough").on("true", "first.break"))
        .noting("end", "items", None);
    let mut stage = Stage::with(golem().function(graph));
    assert_eq!(stage.run(), ["5", "6", "[]"]);
    assert_eq!(stage.run(), ["5", "6", "[]"], "locals start afresh");
}

#[test]
fn loops_nest_and_a_return_leaves_them() -> Result<()> {
    let graph = Graph::new("count")
        .input(("limit", "i64"))
        .returns("i64")
        .local(("sum", "i64"))
        .start("outer")
        .node("sum", Node::get("sum"))
        .node("outer", Node::while_loop().value("condition", true).on("body", "inner"))
        .node("inner", Node::for_range().value("start", 1).value("end", 4).on("body", "add"))
        .node("more", Node::call("math.add").link("a", "sum").link("b", "inner.index"))
        .node("add", Node::set("sum").link("value", "more").then("test"))
        .node("over", Node::call("math.greater").link("a", "add").link("b", "entry"))
        .node("test", Node::branch().link("condition", "over").on("true", "done"))
        .node("done", Node::returns().link("return_value", "sum"));
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(graph));
    assert_eq!(heap.call::<i64>(golem, "count", (13,))?, 15);
    Ok(())
}

#[test]
fn switch_takes_enums_numbers_and_names() -> Result<()> {
    for (ty, case, hit, miss) in [
        ("Temper", "Wary", "Wary".into(), "Calm".into()),
        ("u8", "3", 3.into(), 4.into()),
        ("String", "", "".into(), "None".into()),
        ("String", "none", "none".into(), "None".into()),
        ("Name", "Open", "open".into(), Value::from("shut")),
    ] {
        let switch = Node::switch().link("value", "entry.it").on(case, "hit").on("default", "miss");
        let graph = go()
            .input(("it", ty))
            .node("first", switch)
            .node("hit", note("hit"))
            .node("miss", note("miss"));
        let mut stage = Stage::with(golem().function(graph));
        for value in [hit, miss] {
            stage.heap.call::<()>(stage.golem, "go", (value,))?;
        }
        assert_eq!(stage.notes(), ["hit", "miss"], "{ty}");
    }
    Ok(())
}

#[test]
fn get_and_set_reach_fields_and_other_objects() {
    let graph = go()
        .node("first", Node::set("stride.speed").value("value", 2.5).then("befriend"))
        .node("befriend", Node::set("friend").link("value", "self").then("power"))
        .node("core", Node::get("friend.core"))
        .node("power", Node::set("power").link("target", "core").value("value", 6));
    let mut stage = Stage::with(golem().function(graph));
    stage.run();
    let golem = &stage.heap[stage.golem];
    assert_eq!(
        (golem.stride.speed, golem.friend, stage.heap[golem.core].power),
        (2.5, stage.golem, 6)
    );
}

#[test]
fn structs_are_made_broken_and_held_as_instanced() {
    let loot = TypeDef::structure("Loot")
        .variable(("gems", "i32"))
        .variable(Variable::new("label", "Name").default_value("Bag"));
    let graph = go()
        .node("stride", Node::make_struct("Stride").value("legs", 6))
        .node("first", Node::set("stride").link("value", "stride").then("stow"))
        .node("loot", Node::make_struct("Loot").link("gems", "first.value.legs"))
        .node("stow", Node::set("cargo").link("value", "loot").then("wrong"))
        .node("cargo", Node::get("cargo"))
        .node("wrong", Node::cast("Stride").link("value", "cargo").on("failed", "right"))
        .node("right", Node::cast("Loot").link("value", "cargo").then("gems"))
        .node("parts", Node::break_struct().link("value", "right"))
        .noting("gems", "parts.gems", Some("label"))
        .noting("label", "parts.label", None);
    let mut stage = Stage::of(
        register([loot, golem().function(graph)]).unwrap().class("ScriptedGolem").unwrap(),
    );
    assert_eq!(stage.run(), ["6", "Bag"]);
    assert_eq!(stage.heap[stage.golem].stride, Stride { legs: 6, ..Stride::default() });
}

#[test]
fn cast_fails_for_another_class_and_for_null() -> Result<()> {
    let graph = go()
        .input(("it", "ObjectPtr<Object>"))
        .node("first", Node::cast("Golem").link("value", "entry.it").then("say").on("failed", "no"))
        .node("health", Node::get("health").link("target", "first"))
        .noting("say", "health", None)
        .node("no", note("no"));
    let mut stage = Stage::with(golem().function(graph));
    for object in [stage.golem.upcast::<Object>(), stage.world.upcast(), ObjectPtr::null()] {
        stage.heap.call::<()>(stage.golem, "go", (object,))?;
    }
    assert_eq!(stage.notes(), ["100", "no", "no"]);
    Ok(())
}

#[test]
fn outputs_and_ref_parameters_pass_both_ways() -> Result<()> {
    let graph = Graph::new("split")
        .input(("a", "i32"))
        .input(Variable::new("calls", "i32").specifier("ref", true))
        .output(("rest", "String"))
        .returns("i32")
        .start("twice")
        .node("twice", Node::sequence(["divide", "divide", "done"]))
        .node(
            "divide",
            Node::call("golem_divide")
                .link("a", "entry.a")
                .value("b", 5)
                .link("calls", "entry.calls"),
        )
        .node("text", Node::call("string.from").link("value", "divide.rest"))
        .node("done", Node::returns().link("return_value", "divide").link("rest", "text"));
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(graph));
    let (mut calls, mut rest) = (10, String::new());
    assert_eq!(heap.call::<i32>(golem, "split", (17, &mut calls, &mut rest))?, 3);
    assert_eq!((calls, &*rest), (12, "2"));
    Ok(())
}

#[test]
fn spawn_sets_exposed_properties_before_begin_play() -> Result<()> {
    let begun = Graph::overriding("begin_play")
        .start("say")
        .node("rank", Node::get("rank"))
        .noting("say", "rank", None);
    let graph = go()
        .node(
            "first",
            Node::spawn("Golem")
                .value("class", "ScriptedGolem")
                .value("rank", 4)
                .value("tag", "new")
                .then("keep"),
        )
        .node("keep", Node::set("friend").link("value", "first").then("rune"))
        .node("rune", Node::spawn("Rune").value("power", 9).then("hold"))
        .node("hold", Node::set("rune").link("value", "rune"));
    let tag = Variable::new("tag", "Name").specifier("expose_on_spawn", true);
    let mut stage = Stage::with(
        golem().variable(tag).variable(("rune", "ObjectPtr<Rune>")).function(graph).function(begun),
    );
    stage.run();
    let Stage { heap, world, golem } = stage;
    let (spawned, rune) = (heap[golem].friend, *heap.property::<ObjectPtr<Rune>>(golem, "rune")?);
    assert_eq!(
        (heap.class_of(spawned), heap.world_of(spawned)),
        (heap.class_of(golem), Some(world))
    );
    assert_eq!(
        (&heap[spawned].notes[..], heap.property::<Name>(spawned, "tag")?),
        (&["4".to_owned()][..], &"new".into())
    );
    assert_eq!((heap[rune].power, heap.outer(rune)), (9, Some(golem.upcast())));
    Ok(())
}

#[test]
fn delegates_are_bound_broadcast_and_unbound() -> Result<()> {
    let heard =
        Graph::new("heard").input(("damage", "i32")).input(("by", "ObjectPtr<Actor>")).start("say");
    let graph = go()
        .node("first", Node::sequence(["bind", "bind", "native", "scripted", "own", "tell"]))
        .node("bind", Node::bind("on_struck", "heard"))
        .node("native", Node::call("strike").link("target", "self"))
        .node("scripted", Node::broadcast("on_struck").value("0", 8).link("1", "self"))
        .node("own", Node::bind("on_told", "note"))
        .node("tell", Node::broadcast("on_told").value("0", "told"));
    let stop =
        Graph::new("stop").start("unbind").node("unbind", Node::unbind("on_struck", "heard"));
    let class = golem().variable(("on_told", "MulticastDelegate<(String,)>"));
    let mut stage = Stage::with(
        class.function(heard.noting("say", "entry.damage", None)).function(graph).function(stop),
    );
    assert_eq!(stage.run(), ["3", "8", "told"]);

    let Stage { mut heap, golem, .. } = stage;
    let copy = heap.duplicate(golem, heap.transient())?;
    heap.call::<()>(golem, "stop", ())?;
    golem.strike(&mut heap, golem, 1);
    golem.strike(&mut heap, copy, 2);
    assert_eq!((heap[golem].notes.len(), &heap[copy].notes[..]), (0, &["2".to_owned()][..]));
    Ok(())
}

#[track_caller]
fn failure(definition: TypeDef) -> String {
    let Stage { mut heap, golem, .. } = Stage::with(definition);
    heap.set_script_limits(ScriptLimits::new().steps(1000));
    let error = heap.call::<()>(golem, "go", ()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Script);
    assert!(heap.call::<i32>(golem, "count_notes", ()).is_ok());
    error.to_string()
}

#[test]
fn a_null_target_is_an_error_with_a_trace() {
    let inner = Graph::new("inner")
        .start("poke")
        .node("friend", Node::get("friend"))
        .node("poke", note("").link("target", "friend"));
    assert_eq!(
        failure(golem().function(inner).function(go().node("first", Node::call("inner")))),
        "the target is null; test it first with `object.is_valid` or a `cast` node\n    \
         at ScriptedGolem.inner, node `poke`\n    at ScriptedGolem.go, node `first`"
    );
    let read = go().node("far", Node::get("friend.health")).noting("first", "far", None);
    assert!(failure(golem().function(read)).ends_with("node `far`"));
}

#[test]
fn a_destroyed_target_is_an_error() {
    let graph =
        go().node("friend", Node::get("friend")).node("first", note("").link("target", "friend"));
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(graph));
    let friend = heap.add(Golem::default());
    heap[golem].friend = friend;
    heap.mark_as_garbage(friend);
    assert!(
        heap.call::<()>(golem, "go", ())
            .unwrap_err()
            .message()
            .starts_with("the target has been destroyed")
    );
}

#[test]
fn every_sort_of_runaway_loop_is_stopped() {
    let doubling = (0..60).fold(go().node("first", Node::sequence(["n0"])), |graph, n| {
        let next = format!("n{}", n + 1);
        graph.node(&format!("n{n}"), Node::sequence([&*next, &*next]))
    });
    for graph in [
        go().node("first", Node::while_loop().value("condition", true)),
        go().node("first", Node::for_range().value("end", i64::MAX)),
        go().node("first", Node::set("health").value("value", 1).then("first")),
        doubling.node("n60", Node::sequence([])),
    ] {
        assert!(
            failure(golem().function(graph))
                .starts_with("a runaway loop took more than 1000 steps")
        );
    }
}

#[test]
fn deep_recursion_is_stopped_even_through_rust() {
    let error = failure(golem().function(go().node("first", Node::call("go"))));
    assert!(
        error.starts_with("graphs are nested more than 100 deep")
            && error.ends_with("node `first` (101 times)"),
        "{error}"
    );

    let absorb = Graph::overriding("absorb")
        .start("again")
        .node("again", Node::call("shrug").then("done"))
        .node("done", Node::returns().value("return_value", 0));
    let error = failure(golem().function(absorb).function(go().node("first", Node::call("shrug"))));
    assert!(error.starts_with("graphs are nested more than 100 deep"), "{error}");
}

#[test]
fn a_rust_error_and_a_number_that_does_not_fit_stop_the_graph() {
    let divide = Node::call("golem_divide").value("a", 1).value("b", 0).value("calls", 0);
    assert_eq!(
        failure(golem().function(go().node("first", divide))),
        "golems cannot divide by zero\n    at ScriptedGolem.go, node `first`"
    );
    let graph = go()
        .node("health", Node::get("health"))
        .node("big", Node::call("math.multiply").link("a", "health").value("b", 3));
    let error = failure(
        golem().function(graph.node("first", Node::set("stride.legs").link("value", "big"))),
    );
    assert!(error.starts_with("300 does not fit `u8`"), "{error}");
}

#[test]
fn a_failed_override_gives_a_rust_caller_the_default() {
    let weight = Graph::overriding("weight")
        .start("done")
        .node("speed", Node::get("friend.stride.speed"))
        .node("done", Node::returns().link("return_value", "speed"));
    let Stage { heap, golem, .. } = Stage::with(golem().function(weight));
    assert_eq!(golem.weight(&heap), 0.0);
}

#[test]
fn a_long_graph_needs_no_deep_stack() {
    let start = go().node("n0", Node::get("health"));
    let add = |graph: Graph, n| {
        graph.node(
            &format!("n{}", n + 1),
            Node::call("math.add").link("a", &format!("n{n}")).value("b", 1),
        )
    };
    let graph = (0..5000).fold(start, add).noting("first", "n5000", None);
    assert_eq!(Stage::with(golem().function(graph)).run(), ["5100"]);
}

#[test]
fn an_object_constant_is_found_in_the_heap_as_the_node_runs() -> Result<()> {
    let graph = go().node("first", Node::set("rune").value("value", "/Game/Runes.Ice"));
    let Stage { mut heap, golem, .. } =
        Stage::with(golem().variable(("rune", "ObjectPtr<Rune>")).function(graph));
    assert!(heap.call::<()>(golem, "go", ()).unwrap_err().message().contains("/Game/Runes.Ice"));
    let runes = heap.new_package("/Game/Runes")?;
    let ice = heap.add_asset(runes, "Ice", Rune::default())?;
    heap.call::<()>(golem, "go", ())?;
    assert_eq!(heap.property::<ObjectPtr<Rune>>(golem, "rune")?, &ice);
    Ok(())
}

#[test]
fn links_convert_references_and_containers() -> Result<()> {
    let set = |name, from| Node::set(name).link("value", from);
    let graph = go()
        .node(
            "first",
            Node::sequence(["weak", "riddler", "class", "gait", "actors", "maybe", "say"]),
        )
        .node("weak", set("weak", "self"))
        .node("riddler", set("riddler", "self"))
        .node("class", Node::set("class").value("value", "ScriptedGolem"))
        .node("stride", Node::get("stride"))
        .node("gait", set("gait", "stride"))
        .node("pair", Node::call("list.make").link("0", "self").link("1", "weak"))
        .node("actors", set("actors", "pair"))
        .node("health", Node::get("weak.health"))
        .node("maybe", set("maybe", "health"))
        .noting("say", "maybe", None);
    let variables = [
        ("weak", "WeakObjectPtr<Golem>"),
        ("riddler", "InterfacePtr<dyn Riddler>"),
        ("class", "SoftClassPtr<Actor>"),
        ("gait", "InstancedStruct<Stride>"),
        ("actors", "Vec<ObjectPtr<Actor>>"),
        ("maybe", "Option<f64>"),
    ];
    let class = variables.into_iter().fold(golem().implements("Riddler"), TypeDef::variable);
    let mut stage = Stage::with(class.function(graph));
    assert_eq!(stage.run(), ["100.0"]);
    let Stage { mut heap, golem, .. } = stage;
    assert_eq!(heap.property::<Vec<ObjectPtr<Actor>>>(golem, "actors")?, &[golem.upcast(); 2]);
    assert_eq!(heap.property::<u8>(golem, "gait.legs")?, &2);
    let riddler = heap.convert(
        heap.property_ref(golem, "riddler")?,
        uobject::reflect::type_of::<ObjectPtr<Golem>>(),
    )?;
    assert_eq!(riddler, Value::new(golem));
    let soft = *heap.property::<SoftClassPtr<Actor>>(golem, "class")?;
    assert_eq!(soft.load(&mut heap)?.get(), Some(heap.class_of(golem)));
    Ok(())
}

#[test]
fn a_return_reads_every_input_before_it_writes_an_output() -> Result<()> {
    let by_ref = |name, ty| Variable::new(name, ty).specifier("ref", true);
    let swap = Node::returns().link("a", "entry.b").link("b", "entry.a");
    let swap = go().input(by_ref("a", "i64")).input(by_ref("b", "i32")).node("first", swap);
    let done = Node::returns().value("it", ObjectPtr::<Golem>::null()).link("rank", "rank");
    let forget = Graph::new("forget")
        .input(by_ref("it", "ObjectPtr<Golem>"))
        .output(("rank", "u8"))
        .start("done")
        .node("rank", Node::get("it.rank"))
        .node("done", done);
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(swap).function(forget));
    let (mut a, mut b) = (1_i64, 2_i32);
    heap.call::<()>(golem, "go", (&mut a, &mut b))?;
    assert_eq!((a, b), (2, 1));

    heap[golem].rank = 4;
    let (mut it, mut rank) = (golem, 0_u8);
    heap.call::<()>(golem, "forget", (&mut it, &mut rank))?;
    assert_eq!((it.is_null(), rank), (true, 4));
    Ok(())
}

#[test]
fn a_ref_argument_does_not_erase_a_write_to_its_property() -> Result<()> {
    let crumble = Node::call("crumble")
        .link("own", "entry.own")
        .link("lent", "entry.lent")
        .link("seen", "health");
    let graph = go()
        .input(("own", "i32"))
        .input(("lent", "i32"))
        .node("health", Node::get("health"))
        .node("first", crumble);
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(graph));
    heap.call::<()>(golem, "go", (10, 0))?;
    assert_eq!(heap[golem].health, 90);
    heap.call::<()>(golem, "go", (0, 5))?;
    assert_eq!(heap[golem].health, 85);

    let error = heap.call::<()>(golem, "go", (1, 2)).unwrap_err();
    assert!(error.message().contains("both through `seen` and directly"), "{error}");
    assert_eq!(heap[golem].health, 84);
    Ok(())
}

#[test]
fn a_write_to_a_ref_argument_outlasts_an_error() {
    let divide = Node::call("golem_divide").value("a", 1).value("b", 0).link("calls", "health");
    let graph = go()
        .node("health", Node::get("health"))
        .node("first", divide.then("after"))
        .node("after", note("after"));
    let mut stage = Stage::with(golem().function(graph));
    let error = stage.heap.call::<()>(stage.golem, "go", ()).unwrap_err().to_string();
    assert!(error.contains("cannot divide by zero") && error.contains("node `first`"), "{error}");
    assert_eq!(stage.heap[stage.golem].health, 101);
    assert!(stage.notes().is_empty());
}
