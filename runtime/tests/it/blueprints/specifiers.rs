//! What specifiers allow and forbid a script.

use uobject::blueprint::Variable;

use super::*;

#[track_caller]
fn refuses(node: Node, words: &str) {
    assert_faults(
        golem().function(go().node("friend", Node::get("friend")).node("first", node)),
        &[words],
    );
}

#[test]
fn properties_are_closed_unless_opened() {
    refuses(Node::set("secret").value("value", 1), "cannot read `secret`");
    refuses(Node::set("rank").value("value", 1), "it is `blueprint_read_only`");
    refuses(Node::set("stride.serial").value("value", 1), "cannot write `Stride.serial`");
    refuses(Node::set("stride.hidden").value("value", 1), "cannot read `Stride.hidden`");
    refuses(Node::set("core.glyph").value("value", 1), "`Rune.glyph` is `blueprint_protected`");
    refuses(Node::spawn("Golem").value("health", 1), "`expose_on_spawn`");
    refuses(Node::broadcast("on_secret"), "mark it `blueprint_callable`");
    refuses(Node::bind("on_secret", "mend"), "mark it `blueprint_assignable`");
    let set = |name| go().node("first", Node::set(name).value("value", 1));
    assert_faults(
        TypeDef::class("Slate", "Tablet").function(set("words")),
        &["the class is `const`"],
    );
    class_of(TypeDef::class("Sigil", "Rune").function(set("glyph")));
}

#[test]
fn a_read_only_variable_cannot_be_changed_in_place_either() {
    let push = go()
        .node("notes", Node::get("notes"))
        .node("first", Node::call("list.clear").link("list", "notes"));
    assert_faults(golem().function(push), &["node `first`, pin `list`: a script cannot write"]);
    let divide = Node::call("golem_divide").value("a", 1).value("b", 1).link("calls", "serial");
    let by_ref = go().node("serial", Node::get("stride.serial")).node("first", divide);
    assert_faults(
        golem().function(by_ref),
        &["pin `calls`: a script cannot write `Stride.serial`"],
    );
    let make =
        go().node("first", note("")).node("made", Node::make_struct("Stride").value("serial", 1));
    assert_faults(golem().function(make), &["pin `serial`: a script cannot write"]);
}

#[test]
fn getters_and_setters_stand_between() {
    let graph = go()
        .node("first", Node::set("even").value("value", 7).then("say"))
        .node("even", Node::get("even"));
    assert_eq!(Stage::with(golem().function(graph.noting("say", "even", None))).run(), ["12"]);
}

#[test]
fn functions_are_closed_unless_opened() {
    refuses(Node::call("only_for_rust"), "mark it `blueprint_callable`");
    refuses(Node::call("begin_play"), "mark it `blueprint_callable`");
    refuses(Node::make_struct("Gearing"), "`blueprint_internal_use_only`");
    refuses(Node::call("internal"), "`blueprint_internal_use_only`");
    refuses(Node::call("mend").link("target", "friend"), "`blueprint_protected`");
    class_of(golem().function(go().node("first", Node::call("mend"))));
}

#[test]
fn only_open_classes_events_and_interfaces_are_extended() {
    assert_faults(TypeDef::class("Rock", "Pebble"), &["mark it `blueprintable`"]);
    assert_faults(golem().variable(("pebble", "ObjectPtr<Pebble>")), &["mark it `blueprint_type`"]);
    assert_faults(golem().function(Graph::overriding("end_play")), &["`sealed_event`"]);
    assert_faults(
        golem().function(Graph::overriding("only_for_rust")),
        &["mark it `blueprint_native_event`"],
    );
    assert_faults(golem().implements("Carved"), &["`cannot_implement_interface_in_blueprint`"]);
    let sealed = class_of(golem().function(Graph::new("rite").specifier("sealed_event", true)));
    assert_faults(
        TypeDef::class("Derived", &sealed.path()).function(Graph::overriding("rite")),
        &["`sealed_event`"],
    );
    let closed = class_of(golem().specifier("final", true));
    assert_faults(TypeDef::class("Derived", &closed.path()), &["it is `final`"]);
    let idea = class_of(golem().specifier("abstract", true));
    refuses(Node::spawn(&idea.path()), "is abstract");
}

#[test]
fn a_const_graph_changes_nothing() {
    let nodes = [
        Node::set("health").value("value", 1),
        note(""),
        Node::spawn("Rune"),
        Node::delay().value("seconds", 1),
    ];
    for node in nodes {
        assert_faults(
            golem().function(go().specifier("const", true).node("first", node)),
            &["`go` only reads the heap"],
        );
    }
    let weight = Graph::overriding("weight").start("first").node("first", note(""));
    assert_faults(golem().function(weight), &["declare it with `&mut self` or `&mut Heap`"]);
}

#[test]
fn a_pure_graph_is_a_pure_node() {
    let pure = Graph::new("triple")
        .specifier("blueprint_pure", true)
        .input(Variable::new("n", "i32").default_value(5))
        .returns("i32")
        .start("done")
        .node("product", Node::call("math.multiply").link("a", "entry.n").value("b", 3))
        .node("done", Node::returns().link("return_value", "product"));
    let graph = go().node("triple", Node::call("triple")).noting("first", "triple", None);
    assert_eq!(Stage::with(golem().function(pure).function(graph)).run(), ["15"]);
}

#[test]
fn deprecated_members_are_warned_about() -> Result<()> {
    let graph = go()
        .node("first", Node::call("patch").then("old"))
        .node("old", Node::set("hit_points").value("value", 1));
    let registered = register([golem().function(graph)])?;
    let warnings: Vec<_> = registered.warnings().iter().map(|warning| warning.message()).collect();
    assert_eq!(
        warnings,
        [
            "node `first`: `patch` is deprecated: use `mend`",
            "node `old`: `Golem.hit_points` is deprecated: use `health`"
        ]
    );
    Ok(())
}

#[test]
fn the_net_mode_skips_functions() -> Result<()> {
    let graph =
        go().node("first", Node::call("decide").then("glow")).node("glow", Node::call("glow"));
    let ruled = Graph::new("rule")
        .specifier("blueprint_authority_only", true)
        .start("say")
        .node("say", note("ruled"));
    let mut stage = Stage::with(golem().function(graph).function(ruled));
    let modes: [(_, &[&str]); 3] = [
        (NetMode::Standalone, &["ruled", "decided", "glowed"]),
        (NetMode::Server, &["ruled", "decided"]),
        (NetMode::Client, &["glowed"]),
    ];
    for (mode, expected) in modes {
        stage.heap[stage.world].set_net_mode(mode);
        stage.heap.call::<()>(stage.golem, "rule", ())?;
        assert_eq!(stage.run(), expected);
    }
    Ok(())
}

#[test]
fn the_world_context_is_the_caller_and_worlds_never_mix() -> Result<()> {
    let census = || go().node("census", Node::call("golem_census"));
    let mut stage = Stage::with(golem().function(census().noting("first", "census", None)));
    let other = stage.heap.add(World::default());
    for _ in 0..3 {
        other.spawn_actor::<Golem>(&mut stage.heap)?;
    }
    assert_eq!(stage.run(), ["1"]);

    let asking = |node| {
        go().returns("i32")
            .node("census", node)
            .node("first", Node::returns().link("return_value", "census"))
    };
    let (hidden, shown) =
        (Node::call("golem_census"), Node::call("golem_census").link("context", "self"));
    assert_faults(
        golem().function(asking(shown.clone())),
        &["pin `context`: the node has no such input"],
    );
    assert_faults(
        TypeDef::class("Lost", "Rune").function(asking(hidden.clone())),
        &["`Lost` provides no world"],
    );
    let by_hand = || golem().specifier("show_world_context_pin", true);
    assert_faults(by_hand().function(asking(hidden)), &["says `show_world_context_pin`"]);
    let Stage { mut heap, golem, .. } = Stage::with(by_hand().function(asking(shown)));
    assert_eq!(heap.call::<i32>(golem, "go", ())?, 1);

    let optional = go().returns("bool").node("has", Node::call("golem_has_world"));
    let class = class_of(
        TypeDef::class("Stray", "Rune")
            .function(optional.node("first", Node::returns().link("return_value", "has"))),
    );
    let stray = heap.create(NewObject::<Object>::of(class))?;
    assert!(!heap.call::<bool>(stray, "go", ())?);
    Ok(())
}

#[test]
fn hidden_pins_and_default_to_self() {
    let graph = |node| go().node("health", node).noting("first", "health", None);
    assert_eq!(Stage::with(golem().function(graph(Node::call("golem_health")))).run(), ["200"]);
    assert_faults(
        golem().function(graph(Node::call("golem_health").value("scale", 1))),
        &["pin `scale`: the node has no such input"],
    );
}

#[test]
fn enums_and_booleans_expand_to_exec_pins() {
    let graph = go()
        .node("first", Node::call("mood").on("Calm", "feel.Wary").on("Furious", "feel.Furious"))
        .node("feel", Node::call("feel").then("test"))
        .node(
            "test",
            Node::call("outlasts").value("damage", 20).on("true", "yes").on("false", "no"),
        )
        .node("yes", note("yes"))
        .node("no", note("no"));
    let mut stage = Stage::with(golem().function(graph));
    assert_eq!(stage.run(), ["Wary", "yes"]);
    stage.heap[stage.golem].health = 5;
    assert_eq!(stage.run(), ["Furious", "no"]);
}

#[test]
fn a_class_argument_narrows_the_output() {
    let graph = |class: &str| {
        go().node("first", Node::call("get_all_actors_of_class").value("class", class).then("each"))
            .node("each", Node::for_each().link("list", "first").on("body", "poke"))
            .node("poke", note("poked").link("target", "each").then("spawn"))
            .node("spawn", Node::call("spawn_actor_from_class").value("class", class).then("keep"))
            .node("keep", Node::set("friend").link("value", "spawn"))
    };
    let mut stage = Stage::with(golem().function(graph("Golem")));
    assert_eq!(stage.run(), ["poked"]);
    assert!(stage.heap.is_valid(stage.heap[stage.golem].friend));
    assert_faults(
        golem().function(graph("Actor")),
        &["`Actor` has no function `note`", "put a `cast` node between them"],
    );
}

#[test]
fn several_expanded_outputs_fire_in_order() {
    let survey = Node::call("survey")
        .on("hungry.false", "fed")
        .on("awake.true", "awake")
        .on("awake.false", "fed");
    let graph = go().node("first", survey).node("fed", note("fed")).node("awake", note("awake"));
    assert_eq!(Stage::with(golem().function(graph)).run(), ["awake", "fed"]);
}

#[test]
fn a_skipped_graph_gives_default_outputs() -> Result<()> {
    let graph = go()
        .specifier("blueprint_authority_only", true)
        .input(Variable::new("kept", "i32").specifier("ref", true))
        .output(("out", "i32"))
        .node("first", Node::returns().value("kept", 1).value("out", 1));
    let Stage { mut heap, world, golem } = Stage::with(golem().function(graph));
    heap[world].set_net_mode(NetMode::Client);
    let (mut kept, mut out) = (7, 7);
    heap.call::<()>(golem, "go", (&mut kept, &mut out))?;
    assert_eq!((kept, out), (7, 0));
    Ok(())
}
