//! Blueprint classes in the rest of the library.

use std::time::Duration;

use uobject::blueprint::Variable;

use super::*;

#[uclass(blueprintable, config = Game, module = "Scripted")]
struct Shrine {
    #[uproperty(transient)]
    is_lit: bool,
    #[uproperty(skip)]
    relic: ObjectPtr<Rune>,
}

#[uclass]
impl ObjectHooks for Shrine {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].is_lit = true;
    }

    fn add_referenced_objects(&self, collector: &mut Collector) {
        collector.add(self.relic);
    }
}

fn shrine() -> TypeDef {
    TypeDef::class("Chapel", "Shrine")
}

#[test]
fn the_hooks_of_the_rust_class_run() -> Result<()> {
    let mut heap = Heap::new();
    let chapel = heap.create(NewObject::of(SubclassOf::<Shrine>::new(class_of(shrine()))?))?;
    heap.add_to_root(chapel);
    heap[chapel].relic = heap.add(Rune::default());
    heap.collect();
    assert!(heap[chapel].is_lit && heap.is_valid(heap[chapel].relic));
    Ok(())
}

#[test]
fn a_config_variable_is_read_from_its_class_section() -> Result<()> {
    let class =
        class_of(shrine().variable(Variable::new("candles", "i32").specifier("config", true)));
    let (mut heap, mut config) = (Heap::new(), Config::new());
    config.add(ConfigLayer::Default, "Game", format!("[{}]\nCandles=12\n", class.path()))?;
    assert!(heap.load_config(config)?.is_empty());
    let chapel = heap.create(NewObject::<Object>::of(class))?;
    assert_eq!(heap.property::<i32>(chapel, "candles")?, &12);
    Ok(())
}

#[test]
fn an_exec_graph_runs_from_the_console() -> Result<()> {
    let graph =
        go().specifier("exec", true).input(("times", "u8")).noting("first", "entry.times", None);
    let mut stage = Stage::with(golem().function(graph));
    stage.heap.exec(stage.golem, "go 3")?;
    assert_eq!(stage.notes(), ["3"]);
    Ok(())
}

#[test]
fn a_save_follows_its_class_to_the_next_version() -> Result<()> {
    let package = package();
    let version = |variable| {
        Blueprint::new(&package).with(golem().variable(variable)).register()?.class("ScriptedGolem")
    };
    let Stage { mut heap, golem, .. } =
        Stage::of(version(Variable::new("gold", "u8").default_value(7))?);
    let loose = heap.duplicate(golem, heap.transient())?;
    let bytes = heap.save(loose, Format::Binary)?;
    let newer = version(Variable::new("coins", "i64").specifier("renamed_from", "gold"))?;
    let loaded = heap.load::<Golem>(&bytes)?.root;
    assert_eq!((heap.class_of(loaded), heap.property::<i64>(loaded, "coins")?), (newer, &7));
    assert_eq!(heap.property::<u8>(golem, "gold")?, &7);
    Ok(())
}

#[test]
fn what_a_graph_stores_during_a_cycle_survives_it() -> Result<()> {
    let graph = go()
        .node("first", Node::spawn("Rune").then("keep"))
        .node("runes", Node::get("runes"))
        .node("keep", Node::call("list.push").link("list", "runes").link("item", "first"));
    let mut stage =
        Stage::with(golem().variable(("runes", "Vec<ObjectPtr<Rune>>")).function(graph));
    for _ in 0..40 {
        stage.heap.collect_step(Duration::ZERO);
        stage.run();
    }
    stage.heap.collect();
    for index in 0..40 {
        assert_eq!(stage.heap.property::<i32>(stage.golem, &format!("runes[{index}].power"))?, &1);
    }
    Ok(())
}

#[test]
fn threads_run_a_const_graph_on_one_heap() {
    let weight = Graph::overriding("weight")
        .start("done")
        .node("done", Node::returns().value("return_value", 2.5));
    let Stage { heap, golem, .. } = Stage::with(golem().function(weight));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!((0..100).map(|_| golem.weight(&heap)).sum::<f32>(), 250.0));
        }
    });
}

#[test]
fn changes_to_variables_are_undone_and_redone() -> Result<()> {
    let graph = go()
        .node("first", Node::set("gold").value("value", 9).then("make"))
        .node("make", Node::spawn("Rune").then("keep"))
        .node("runes", Node::get("runes"))
        .node("keep", Node::call("list.push").link("list", "runes").link("item", "make"));
    let definition = golem()
        .variable(Variable::new("gold", "i32").default_value(1).specifier("clamp_max", 50))
        .variable(("runes", "Vec<ObjectPtr<Rune>>"))
        .function(graph);
    let Stage { mut heap, golem, .. } = Stage::with(definition);
    let state = |heap: &Heap| {
        let power = heap.property::<i32>(golem, "runes[0].power").ok().copied();
        (*heap.property::<i32>(golem, "gold").unwrap(), power)
    };
    heap.transact("script", |heap| heap.call::<()>(golem, "go", ()))?;
    heap.transact("edit", |heap| heap.edit_property(golem, "gold", 70))?;
    assert_eq!(state(&heap), (50, Some(1)));
    heap.undo();
    assert_eq!(state(&heap), (9, Some(1)));
    heap.undo();
    assert_eq!(state(&heap), (1, None));
    heap.collect();
    heap.redo();
    assert_eq!(state(&heap), (9, Some(1)), "the history has kept the rune");
    heap.redo();
    assert_eq!(state(&heap), (50, Some(1)));
    Ok(())
}

#[test]
fn a_registered_class_is_had_as_a_subclass_of_its_bases_only() -> Result<()> {
    let registered = register([shrine()])?;
    assert_eq!(registered.subclass::<Shrine>("Chapel")?.get(), registered.classes().next());
    assert!(registered.subclass::<Golem>("Chapel").is_err());
    Ok(())
}
