//! Objects of run-time classes behave as native ones do.

use uobject::blueprint::Variable;

use super::*;

fn satchel() -> TypeDef {
    TypeDef::structure("Satchel")
        .variable(Variable::new("coins", "u16").default_value(12))
        .variable(("charm", "ObjectPtr<Rune>"))
}

fn keeper() -> Registered {
    let keeper = TypeDef::class("Keeper", "Golem")
        .variable(Variable::new("small", "u8").default_value(9))
        .variable(
            Variable::new("title", "String").default_value("Keeper").specifier("save_game", true),
        )
        .variable(Variable::new("wide", "i128").default_value(-5))
        .variable(("rune", "ObjectPtr<Rune>"))
        .variable(Variable::new("own", "ObjectPtr<Rune>").specifier("instanced", true))
        .variable(("watched", "WeakObjectPtr<Rune>"))
        .variable(("peers", "Vec<ObjectPtr<Keeper>>"))
        .variable(("satchel", "Satchel"))
        .variable(("satchels", "Vec<Satchel>"))
        .variable(("by_name", "HashMap<Name, ObjectPtr<Rune>>"))
        .variable(("seen", "HashSet<ObjectPtr<Rune>>"))
        .variable(Variable::new("scratch", "i32").specifier("transient", true))
        .default_value("health", 40)
        .default_value("stride.legs", 4)
        .default_value("core.power", 8);
    register([keeper, satchel()]).unwrap()
}

fn create(heap: &mut Heap, class: &'static Class) -> ObjectPtr<Golem> {
    heap.create(NewObject::of(SubclassOf::new(class).unwrap())).unwrap()
}

fn rune(heap: &mut Heap, power: i32) -> ObjectPtr<Rune> {
    heap.add(Rune { power, glyph: 0 })
}

/// A keeper with a reference in every sort of place.
fn furnished(heap: &mut Heap, types: &Registered) -> Result<ObjectPtr<Golem>> {
    let class = types.class("Keeper")?;
    let (keeper, peer) = (create(heap, class), create(heap, class));
    let runes: Vec<_> = (0..7).map(|power| rune(heap, power)).collect();
    let satchel = |charm: ObjectPtr<Rune>| {
        let mut satchel = Value::default_of(types.structure("Satchel").unwrap().ty());
        satchel.as_mut().field("charm").unwrap().set(charm).map(|()| satchel)
    };
    heap.set_property(keeper, "title", "Warden")?;
    heap.set_property(keeper, "scratch", 3)?;
    heap.set_property(keeper, "rune", runes[0])?;
    heap.set_property(keeper, "watched", runes[0])?;
    heap.set_property(keeper, "own", runes[1])?;
    heap.set_property(keeper, "peers", vec![peer, keeper])?;
    heap.set_property(keeper, "satchel", satchel(runes[2])?)?;
    heap.set_property(
        keeper,
        "satchels",
        vec![InstancedStruct::from_value(satchel(runes[3])?)? as InstancedStruct],
    )?;
    heap.set_property(
        keeper,
        "by_name",
        std::collections::BTreeMap::from([(Name::new("Fire"), runes[4])]),
    )?;
    heap.set_property(keeper, "seen", vec![runes[5]])?;
    heap[keeper].cargo = InstancedStruct::from_value(satchel(runes[6])?)?;
    Ok(keeper)
}

const POWERS: [(&str, i32); 7] = [
    ("rune.power", 0),
    ("watched.power", 0),
    ("own.power", 1),
    ("satchel.charm.power", 2),
    ("satchels[0].charm.power", 3),
    ("by_name[fire].power", 4),
    ("cargo.charm.power", 6),
];

#[track_caller]
fn assert_furnished(heap: &Heap, keeper: ObjectPtr<Golem>) {
    for (path, power) in POWERS {
        assert_eq!(heap.property::<i32>(keeper, path).unwrap(), &power, "{path}");
    }
    assert_eq!(heap.property::<String>(keeper, "title").unwrap(), "Warden");
    assert_eq!(heap.property::<ObjectPtr<Golem>>(keeper, "peers[1]").unwrap(), &keeper);
    let seen = heap.convert(
        heap.property_ref(keeper, "seen").unwrap(),
        uobject::reflect::type_of::<Vec<ObjectPtr<Rune>>>(),
    );
    assert_eq!(heap[seen.unwrap().take::<Vec<ObjectPtr<Rune>>>().unwrap()[0]].power, 5);
}

#[test]
fn variables_and_changed_defaults_reach_new_objects() -> Result<()> {
    let (mut heap, class) = (Heap::new(), keeper().class("Keeper")?);
    let keeper = create(&mut heap, class);
    assert_eq!((heap.class_of(keeper), class.parent()), (class, Some(Golem::class())));
    assert_eq!(registry().class(class.path()), Some(class));
    assert_eq!(
        (heap[keeper].health, heap[keeper].stride.legs, heap[keeper].stride.speed),
        (40, 4, 1.0)
    );
    assert_eq!(heap[heap[keeper].core].power, 8);
    assert_eq!(heap.property::<u8>(keeper, "small")?, &9);
    assert_eq!(heap.property::<i128>(keeper, "wide")?, &-5);
    assert_eq!(heap.property::<u16>(keeper, "satchel.coins")?, &12);
    let plain = create(&mut heap, Golem::class());
    assert_eq!((heap[plain].health, heap[heap[plain].core].power), (100, 1));
    Ok(())
}

#[test]
fn replacing_the_native_part_leaves_the_variables() -> Result<()> {
    let mut heap = Heap::new();
    let keeper = create(&mut heap, keeper().class("Keeper")?);
    heap[keeper] = Golem::default();
    assert_eq!((heap[keeper].health, heap.property::<u8>(keeper, "small")?), (100, &9));
    Ok(())
}

#[test]
fn every_variable_is_traced() -> Result<()> {
    let mut heap = Heap::new();
    let keeper = furnished(&mut heap, &keeper())?;
    heap.add_to_root(keeper);
    let before = heap.len();
    heap.collect();
    assert_eq!(heap.len(), before);
    assert_furnished(&heap, keeper);

    let rune = *heap.property::<ObjectPtr<Rune>>(keeper, "rune")?;
    heap.set_property(keeper, "rune", ObjectPtr::<Rune>::null())?;
    heap.collect();
    assert!(!heap.is_valid(rune), "a weak variable keeps nothing");
    heap.remove_from_root(keeper);
    heap.collect();
    assert_eq!(heap.len(), 0);
    Ok(())
}

#[test]
fn objects_are_saved_and_loaded_in_every_form() -> Result<()> {
    let (mut heap, types) = (Heap::new(), keeper());
    let keeper = furnished(&mut heap, &types)?;
    let formats = [Format::Binary, Format::Json, Format::Text].map(SaveOptions::new);
    for options in formats.iter().cloned().chain(formats.iter().cloned().map(SaveOptions::delta)) {
        let (bytes, mut other) = (heap.save_with(keeper, &options)?, Heap::new());
        let loaded = other.load::<Golem>(&bytes)?;
        assert!(loaded.report.is_empty(), "{}", loaded.report);
        assert_eq!(other.class_of(loaded.root), types.class("Keeper")?);
        assert_furnished(&other, loaded.root);
        assert_eq!(
            (other[loaded.root].health, other.property::<i32>(loaded.root, "scratch")?),
            (40, &0)
        );
        assert_eq!(other[other[loaded.root].core].power, 8);
    }
    Ok(())
}

#[test]
fn a_duplicate_copies_what_is_instanced_and_shares_the_rest() -> Result<()> {
    let mut heap = Heap::new();
    let keeper = furnished(&mut heap, &keeper())?;
    let copy = heap.duplicate(keeper, heap.transient())?;
    assert_furnished(&heap, copy);
    let rune = |of, name| heap.property::<ObjectPtr<Rune>>(of, name).copied().unwrap();
    assert_eq!(rune(copy, "rune"), rune(keeper, "rune"));
    assert_ne!(rune(copy, "own"), rune(keeper, "own"));
    assert_eq!(heap.property::<i32>(copy, "scratch")?, &0);
    Ok(())
}

fn halving() -> Graph {
    Graph::overriding("absorb")
        .start("parent")
        .node("half", Node::call("math.divide").link("a", "entry.damage").value("b", 2))
        .node("parent", Node::call_parent().link("damage", "half").then("done"))
        .node("done", Node::returns().link("return_value", "parent"))
}

#[test]
fn a_rust_call_on_a_handle_reaches_the_override() -> Result<()> {
    let woken = Graph::overriding("on_wake").start("say").noting("say", "entry.temper", None);
    let begun = Graph::overriding("begin_play").start("say").node("say", note("begun"));
    let Stage { mut heap, golem, .. } =
        Stage::with(golem().function(halving()).function(woken).function(begun));
    assert_eq!(golem.absorb(&mut heap, 20), 90);
    assert_eq!(heap.call::<i32>(golem, "absorb", (20,))?, 80);
    assert_eq!(golem.weight(&heap), 10.0);
    golem.on_wake(&mut heap, Temper::Wary);
    assert_eq!(heap[golem].notes, ["begun", "Wary"]);
    Ok(())
}

#[test]
fn a_blueprint_extends_another() -> Result<()> {
    let base = TypeDef::class("Elder", "Golem")
        .variable(Variable::new("age", "i32").default_value(1))
        .function(halving());
    let child = TypeDef::class("Younger", "Elder").default_value("age", 2).function(halving());
    let types = register([child, base])?;
    let grandchild =
        TypeDef::class("Youngest", &types.class("Younger")?.path()).function(halving());
    let Stage { mut heap, golem, .. } = Stage::with(grandchild);
    assert_eq!((golem.absorb(&mut heap, 80), heap.property::<i32>(golem, "age")?), (90, &2));
    Ok(())
}

#[test]
fn a_blueprint_implements_an_interface() {
    let riddle = Graph::overriding("riddle")
        .start("done")
        .node(
            "text",
            Node::call("string.format").value("format", "riddle {n}").link("n", "entry.level"),
        )
        .node("done", Node::returns().link("return_value", "text"));
    let ask = go()
        .node("first", Node::cast("Riddler").link("value", "self").then("say"))
        .node("ask", Node::call("riddle").link("target", "first").value("level", 2))
        .noting("say", "ask", None);
    let mut stage = Stage::with(golem().implements("Riddler").function(riddle).function(ask));
    let riddler = stage.heap.cast_interface::<dyn Riddler>(stage.golem).unwrap();
    assert_eq!(riddler.riddle(&stage.heap, 1), "riddle 1");
    assert_eq!(stage.run(), ["riddle 2"]);
}

#[test]
fn a_struct_may_hold_a_list_of_itself_even_by_default() -> Result<()> {
    let json = r#"{"$blueprint": 1, "package": "PACKAGE", "structs": {
        "Bough": {"extends": "Stride", "defaults": {"legs": 0},
                  "variables": {"twigs": {"type": "Vec<Bough>", "default": [{"legs": 1}]}}}}}"#;
    let bough = Blueprint::from_json(json.replace("PACKAGE", &package()))?
        .register()?
        .structure("Bough")?;
    let held: InstancedStruct = InstancedStruct::from_value(Value::default_of(bough.ty()).clone())?;
    assert_eq!(held.get::<Stride>().map(|stride| stride.legs), Some(0));
    assert_eq!(uobject::from_bytes::<InstancedStruct>(&uobject::to_bytes(&held)?)?, held);
    Ok(())
}

#[test]
fn a_default_may_name_an_object_of_each_heap() -> Result<()> {
    let class = class_of(
        golem()
            .variable(Variable::new("rune", "ObjectPtr<Rune>").default_value("/Game/Runes.Fire")),
    );
    for power in [3, 4] {
        let mut heap = Heap::new();
        let runes = heap.new_package("/Game/Runes")?;
        heap.add_asset(runes, "Fire", Rune { power, glyph: 0 })?;
        let golem = create(&mut heap, class);
        assert_eq!(heap.property::<i32>(golem, "rune.power")?, &power);
    }
    Ok(())
}

#[test]
fn a_default_body_of_an_interface_needs_a_graph_in_its_place() {
    assert_faults(golem().implements("Titled"), &["`Titled::title` has a default body"]);
    let title = Graph::overriding("title")
        .start("done")
        .node("done", Node::returns().value("return_value", "the Grand"));
    let Stage { heap, golem, .. } = Stage::with(golem().implements("Titled").function(title));
    assert_eq!(heap.cast_interface::<dyn Titled>(golem).unwrap().title(&heap), "the Grand");
}
