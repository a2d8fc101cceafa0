//! What loading says about a Blueprint that is wrong.

use uobject::blueprint::Variable;

use super::*;

#[test]
fn every_fault_is_reported_by_line_node_and_pin() {
    let json = r#"{"$blueprint": 1, "package": "/Game/Faulty", "classes": {"Flawed": {
"extends": "Golem", "variables": {"count": {"type": "u8", "default": 300}},
"functions": {"go": {"start": "a", "nodes": {
"a": {"kind": "call", "name": "note", "inputs": {"txt": "hi"}, "next": "b"},
"b": {"kind": "set", "name": "health", "inputs": {"value": {"$from": "speed"}}, "next": "cc"},
"speed": {"kind": "get", "name": "stride.speed"},
"c": {"kind": "branch", "inputs": {"condition": {"$from": "speed.valeu"}}, "next": {"ture": "speed"}},
"d": {"kind": "call", "name": "absorv", "inputs": {"damage": {"$from": "health"}}},
"e": {"kind": "call", "name": "math.add", "inputs": {"a": {"$from": "d"}, "b": "speed"}}
}}}}}}"#;
    let error = Blueprint::from_json(json).unwrap().register().unwrap_err();
    let expected = "the Blueprint `/Game/Faulty` has 10 faults
  - line 2, column 70, Flawed: variable `count`: 300 does not fit `u8`; give a whole number from 0 to 255
  - line 4, column 1, Flawed.go: node `a`, pin `text`: nothing is connected; give it a link or a constant of type `String`
  - line 4, column 50, Flawed.go: node `a`, pin `txt`: the node has no such input; did you mean `text`?
  - line 5, column 51, Flawed.go: node `b`, pin `value`: it takes `i32`, but is given `f32`; put `math.round`, `math.floor` or `math.truncate` between them
  - line 5, column 89, Flawed.go: node `b`, pin `then`: there is no node `cc` to run; did you mean `c`?
  - line 7, column 36, Flawed.go: node `c`, pin `condition`: `speed` has no output `valeu`; did you mean `value`?
  - line 7, column 85, Flawed.go: node `c`, pin `ture`: the node has no such exec output; did you mean `true`?
  - line 8, column 31, Flawed.go: node `d`: `absorv` is neither a function of `Flawed` nor a free one; did you mean `absorb`?
  - line 8, column 52, Flawed.go: node `d`, pin `damage`: there is no node `health`; to read the variable, add a `get` node
  - line 9, column 75, Flawed.go: node `e`, pin `b`: the string \"speed\" cannot become a `i64`; give a constant of that type, or a link as `{\"$from\": \"node.pin\"}`";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn a_failed_load_registers_nothing_and_keeps_the_old_class() -> Result<()> {
    let package = package();
    let blueprint =
        |graph| Blueprint::new(&package).with(TypeDef::class("Fixed", "Golem").function(graph));
    let faulty = blueprint(go()).with(TypeDef::structure("Shard"));
    assert!(faulty.register().is_err());
    assert!(registry().class("Fixed").is_none() && registry().find_struct("Shard").is_err());

    let first = blueprint(Graph::new("go")).register()?.class("Fixed")?;
    assert!(faulty.register().is_err());
    assert_eq!(registry().class("Fixed"), Some(first));
    let second = blueprint(Graph::new("other")).register()?.class("Fixed")?;
    assert!(second != first && registry().class("Fixed") == Some(second));
    Ok(())
}

#[test]
fn faults_of_wiring() {
    let add = |from| Node::call("math.add").link("a", from).value("b", 1);
    let set = |from| Node::set("health").link("value", from);
    let absorb = || Node::call("absorb").value("damage", 1);
    for (graph, words) in [
        (
            go().node("first", set("x")).node("x", add("y")).node("y", add("x")),
            "neither can go first",
        ),
        (go().node("first", Node::get("health")), "`first` is pure, and has no exec input"),
        (
            go().node("first", note("")).node("x", Node::get("health").then("first")),
            "remove its `next`",
        ),
        (go().node("first", set("x")).node("x", absorb()), "it reads `x`, which never runs"),
        (Graph::new("go").node("first", note("")), "name the first one in `start`"),
        (
            go().node("first", note("")).node("self", note("")),
            "every graph has a node with this id",
        ),
        (go().node("first", note("").value("Text", "")), "it is given twice"),
        (go().node("first", Node::call_parent()), "no parent class has `go`"),
        (go().input(("n", "i32")).node("first", set("n")), "write `entry.n`"),
        (go().input(("n", "i32")).node("first", Node::set("n").value("value", 1)), "mark it `ref`"),
        (
            go().returns("i32").node("first", Node::delay().value("seconds", 1)),
            "needs its outputs at once",
        ),
        (go().node("first", Node::cast("Rune").link("value", "self")), "would always fail"),
        (go().node("first", Node::bind("on_struck", "note")), "the number of parameters differs"),
        (
            go().node("first", Node::call("list.push").value("list", vec![1]).value("item", 1)),
            "nothing would see the change",
        ),
        (
            go().node("first", Node::call("add")),
            "did you mean `math.add` or `tags.add` or `vector.add`?",
        ),
        (go().node("first", Node::call("math.ad")), "did you mean `add`"),
    ] {
        assert_faults(golem().function(graph), &[words]);
    }
}

#[test]
fn doubtful_graphs_load_with_warnings() -> Result<()> {
    let graph = go()
        .returns("i32")
        .node("first", Node::set("health").link("value", "later").then("later"))
        .node("later", Node::call("absorb").value("damage", 1))
        .node("idle", note(""));
    let registered = register([golem().function(graph)])?;
    let heads: Vec<_> = registered
        .warnings()
        .iter()
        .map(|it| it.message().split([',', ';']).rev().nth(1).unwrap().trim())
        .collect();
    assert_eq!(
        heads,
        [
            "pin `value`: it may read `later` before that has run",
            "node `idle`: it never runs",
            "it always returns a default"
        ]
    );
    Ok(())
}

#[test]
fn faults_of_declaration() {
    let typed = |ty| golem().variable(("it", ty));
    for (definition, words) in [
        (TypeDef::class("Orphan", "Gollem"), "did you mean `Golem`"),
        (TypeDef::class("Ouroboros", "Ouroboros"), "would extend or hold itself"),
        (TypeDef::structure("Nest").variable(("inner", "Nest")), "would extend or hold itself"),
        (TypeDef::structure("Nest").variable(("inner", "Nest<>")), "would extend or hold itself"),
        (TypeDef::structure("Nest").variable(("inner", "dyn Nest")), "would extend or hold itself"),
        (TypeDef::class("Two Words", "Golem"), "cannot be a name"),
        (golem().variable(("Health", "i32")), "there is a `health` already"),
        (typed("float"), "write `f32`"),
        (typed("Rune"), "write `ObjectPtr<Rune>`"),
        (typed("Vec<i32"), "is not a type"),
        (typed("Vec"), "write `Vec<T>`"),
        (typed("HashMap<f32, i32>"), "cannot be a key"),
        (typed("Option<Temper>"), "only if a property or a function in Rust does"),
        (
            golem().variable(Variable::new("it", "i32").specifier("instanced", true)),
            "remove `instanced`",
        ),
        (golem().default_value("helth", 1), "did you mean `health`?"),
        (golem().default_value("health.x", 1), "neither a struct nor a default subobject"),
        (golem().default_value("core.power", true), "cannot become a `i32`"),
        (golem().function(Graph::new("absorb")), "add `\"override\": true`"),
        (golem().function(Graph::overriding("begin_pay")), "did you mean `begin_play`?"),
        (
            golem().function(Graph::overriding("absorb").returns("i32")),
            "an override inherits its signature",
        ),
    ] {
        assert_faults(definition, &[words]);
    }
}

#[test]
fn a_builder_is_held_to_the_rules_of_the_file() {
    let handle = Heap::new().add(Rune::default());
    let class = golem()
        .specifier("abstrct", true)
        .variable(Variable::new("it", "i32").specifier("category", 1));
    assert_listed(
        &Blueprint::new("Game").with(class).register().unwrap_err(),
        &["`Game`", "did you mean `abstract`?", "takes a string"],
    );
    let holding = Blueprint::new(&package()).with(golem().default_value("core", handle));
    assert!(holding.to_json().is_err() && holding.register().is_err());
}
