//! Components that a class made at run time adds.

use std::path::Path;

use uobject::blueprint::Component;
use uobject::script::{self, TypeBuilder};

use super::*;

#[uclass(extends = ActorComponent, module = "Scripted")]
pub struct Wick {
    #[uproperty(edit_anywhere, blueprint_read_write, default = 1)]
    radius: i32,
    #[uproperty(edit_anywhere, blueprint_read_write, default = 10)]
    heat: i32,
    #[uproperty(blueprint_read_only, save_game)]
    burnt: i32,
    begun: i32,
}

#[uclass]
impl Wick {
    #[ufunction(override)]
    fn begin_play(&mut self) {
        self.begun += 1;
    }

    #[ufunction(override)]
    fn tick(&mut self, _delta_seconds: f32) {
        self.burnt += self.radius;
    }
}

#[uclass(extends = Wick, module = "Scripted")]
pub struct LongWick;

#[uclass(extends = ActorComponent, abstract, module = "Scripted")]
pub struct WickHolder;

#[uclass(extends = Actor, module = "Scripted")]
pub struct Sconce {
    #[uproperty(visible_anywhere, default_subobject = Wick)]
    own: ObjectPtr<Wick>,
}

fn wick(heap: &Heap, actor: impl Into<ObjectId>, name: &str) -> ObjectPtr<Wick> {
    heap.cast(heap.find_child(actor, name).unwrap()).unwrap()
}

fn new_world(heap: &mut Heap) -> ObjectPtr<World> {
    let world = heap.add(World::default());
    heap.add_to_root(world);
    world
}

#[test]
fn a_component_plays_with_its_actor_and_graphs_reach_it() {
    let graph = go()
        .node("first", Node::set("lamp.radius").value("value", 5).then("burnt"))
        .node("read", Node::get("lamp.burnt"))
        .noting("burnt", "read", None);
    let class = golem().component(("lamp", "Wick")).default_value("lamp.radius", 3);
    let mut stage = Stage::with(class.function(graph));
    let lamp = wick(&stage.heap, stage.golem, "lamp");
    assert_eq!(stage.golem.find_component::<Wick>(&stage.heap), Some(lamp));
    stage.heap.collect();
    stage.world.tick(&mut stage.heap, 0.1);
    assert_eq!(stage.run(), ["3"]);
    stage.world.tick(&mut stage.heap, 0.1);
    assert_eq!((stage.heap[lamp].begun, stage.heap[lamp].burnt), (1, 8));

    let twin = stage.heap.duplicate(stage.golem, stage.heap.transient()).unwrap();
    assert_ne!(wick(&stage.heap, twin, "lamp"), lamp);
    stage.golem.destroy(&mut stage.heap);
    stage.world.tick(&mut stage.heap, 0.1);
    assert!(!stage.heap.is_valid(lamp));
}

#[test]
fn a_subclass_changes_the_defaults_and_the_class_of_a_component() {
    let flicker =
        Graph::overriding("tick").start("set").node("set", Node::set("heat").value("value", -1));
    let types = register([
        TypeDef::class("Child", "Parent")
            .component(Component::overriding("lamp", "Flicker"))
            .component(Component::overriding("own", "LongWick"))
            .component(("spare", "Flicker"))
            .default_value("lamp.rate", 9),
        TypeDef::class("Grandchild", "Child").default_value("lamp.radius", 7),
        TypeDef::class("Parent", "Sconce")
            .component(Component::new("lamp", "Wick").specifier("category", "Light"))
            .default_value("lamp.radius", 3),
        TypeDef::class("Flicker", "Wick")
            .variable(("rate", "i32"))
            .default_value("heat", 20)
            .function(flicker),
    ])
    .unwrap();
    let mut heap = Heap::new();
    let world = new_world(&mut heap);
    let actors = ["Parent", "Child", "Grandchild"].map(|name| {
        world.spawn_actor_of(&mut heap, types.subclass::<Sconce>(name).unwrap()).unwrap()
    });
    let seen = actors.map(|actor| {
        let (lamp, own) = (wick(&heap, actor, "lamp"), heap[actor].own);
        let classes = [lamp, own].map(|it| heap.class_of(it).name());
        (classes, heap[lamp].radius, heap[lamp].heat, heap[actor].components().len())
    });
    assert_eq!(seen[0], (["Wick", "Wick"], 3, 10, 2));
    assert_eq!(seen[1], (["Flicker", "LongWick"], 3, 20, 3));
    assert_eq!(seen[2], (["Flicker", "LongWick"], 7, 20, 3));
    assert_eq!(heap.property::<i32>(actors[2], "lamp.rate").unwrap(), &9);
    world.tick(&mut heap, 0.1);
    assert_eq!(actors.map(|actor| heap[wick(&heap, actor, "lamp")].heat), [10, -1, -1]);
}

#[test]
fn a_class_with_closures_has_components_too() {
    let class = script::TypeDef::class("Torch", "Actor").component(("flame", "Wick"));
    let class = TypeBuilder::new(&package()).with(class).register().unwrap();
    let mut heap = Heap::new();
    let torch =
        new_world(&mut heap).spawn_actor_of(&mut heap, class.subclass::<Actor>("Torch").unwrap());
    assert_eq!(heap[wick(&heap, torch.unwrap(), "flame")].begun, 1);
}

#[test]
fn a_wrong_component_is_a_fault() {
    let sconce = || TypeDef::class("Odd", "Sconce");
    let cases = [
        (sconce().component(("lamp", "Wik")), "did you mean `Wick`?"),
        (sconce().component(("lamp", "Rune")), "`Rune` is no component"),
        (sconce().component(("lamp", "WickHolder")), "abstract"),
        (sconce().component(("own", "Wick")), "mark it `override`"),
        (sconce().component(Component::overriding("own", "ActorComponent")), "needs a `Wick` here"),
        (sconce().component(Component::overriding("owm", "Wick")), "did you mean `own`?"),
        (
            sconce().component(Component::overriding("own", "Wick").specifier("transient", true)),
            "remove `transient`",
        ),
        (
            sconce().component(Component::new("lamp", "Wick").specifier("transient", true)),
            "remove `transient`",
        ),
        (
            sconce().component(("lamp", "Wick")).default_value("lamp.radios", 1),
            "did you mean `radius`?",
        ),
        (
            sconce().component(("lamp", "Wick")).default_value("lamp", "/Game/A.B"),
            "makes its own `lamp`",
        ),
        (golem().component(Component::overriding("friend", "Wick")), "is no component"),
        (TypeDef::class("Odd", "Wick").component(("inner", "Odd")), "only an actor has components"),
        (
            sconce().component(("lamp", "Wick")).function(
                go().node("first", Node::set("lamp").link("value", "get"))
                    .node("get", Node::get("lamp")),
            ),
            "blueprint_read",
        ),
    ];
    cases.into_iter().for_each(|(class, words)| assert_faults(class, &[words]));
}

/// Writes two Blueprints: a `Post` with `components`, and the class of a component that it may use.
fn write_post(content: &Path, root: &str, components: &str) {
    let file = |name: &str, class: String| {
        let json = format!(
            r#"{{"$blueprint": 1, "package": "{root}/{name}", "classes": {{"{name}": {class}}}}}"#
        );
        std::fs::write(content.join(format!("{name}.blueprint.json")), json).unwrap();
    };
    file(
        "Glow",
        r#"{"extends": "Wick", "variables": {"hue": {"type": "i32", "save_game": true}}}"#.into(),
    );
    file(
        "Post",
        format!(r#"{{"extends": "Actor", "components": {}}}"#, components.replace("ROOT", root)),
    );
}

fn start(content: &Path, root: &str) -> (Heap, SubclassOf<Actor>) {
    let mut heap = Heap::new();
    heap.mount(root, content).unwrap();
    let class = heap.load_blueprint(&format!("{root}/Post")).unwrap().subclass("Post").unwrap();
    (heap, class)
}

fn asset<T: UClass>(
    heap: &mut Heap,
    root: &str,
    name: &str,
    request: NewObject<T>,
) -> ObjectPtr<T> {
    let package = heap.new_package(format!("{root}/{name}")).unwrap();
    let asset = heap.create(request.outer(package).name(name)).unwrap();
    let object = heap.cast(asset).unwrap();
    heap[package].assets.push(object);
    asset
}

#[test]
fn prefabs_levels_and_save_games_keep_components_through_a_restart_and_a_patch() {
    // The patch changes defaults and adds a component. It may also rename one, or change its class.
    let patches = [
        (Format::Binary, "lamp", r#""class": "Wick""#, "Wick"),
        (Format::Json, "lamp", r#""class": "ROOT/Glow.Glow""#, "Glow"),
        (Format::Json, "light", r#""class": "Wick", "renamed_from": "lamp""#, "Wick"),
    ];
    for (format, lamp, patch, lamp_class) in patches {
        let (content, root) = (tempfile::tempdir().unwrap(), &package().replace("/Game", ""));
        let content = content.path();
        write_post(
            content,
            root,
            r#"{"lamp": {"class": "Wick", "defaults": {"radius": 2}}, "glow": "ROOT/Glow.Glow"}"#,
        );
        let (mut heap, class) = start(content, root);
        let prefab = asset(&mut heap, root, "Tall", NewObject::of(class).as_template());
        heap.edit_property(prefab, "lamp.heat", 50).unwrap();
        let street = asset(&mut heap, root, "Street", NewObject::<Level>::new());
        heap.create(NewObject::from_template(prefab).outer(street).name("A")).unwrap();
        let placed = heap.create(NewObject::of(class).outer(street).name("B")).unwrap();
        heap.transact("Widen", |heap| heap.edit_property(placed, "lamp.radius", 9)).unwrap();
        heap.undo();
        assert_eq!(heap.property::<i32>(placed, "lamp.radius").unwrap(), &2);
        heap.redo();
        assert_eq!(heap.overrides(placed), ["lamp.radius"]);
        heap.save_dirty_packages().unwrap();

        let world = new_world(&mut heap);
        world.load_level(&mut heap, street).unwrap();
        let spawned = world.spawn_actor_of(&mut heap, class).unwrap();
        heap.set_property(spawned, "glow.hue", 120).unwrap();
        world.tick(&mut heap, 0.1);
        let slot = heap.save_with(world, &SaveOptions::new(format).save_game()).unwrap();
        drop(heap);

        let patched = format!(
            r#"{{"bell": "Wick", "{lamp}": {{{patch}, "defaults": {{"radius": 4, "heat": 11}}}}, "glow": "ROOT/Glow.Glow"}}"#
        );
        write_post(content, root, &patched);
        let (mut heap, _) = start(content, root);
        let world = new_world(&mut heap);
        let report =
            heap.load_with::<World>(&slot, &LoadOptions::new().existing(world)).unwrap().report;
        heap.collect();
        let actors = world.actors_of::<Actor>(&heap);
        let seen = Vec::from_iter(actors.iter().map(|&actor| {
            let held = *heap.property::<ObjectPtr<Wick>>(actor, lamp).unwrap();
            assert_eq!((heap.class_of(held).name(), heap[held].begun), (lamp_class, 1), "{patch}");
            assert_eq!(heap[actor].components().len(), 3, "{patch}");
            (
                heap[held].radius,
                heap[held].heat,
                heap[held].burnt,
                *heap.property::<i32>(actor, "glow.hue").unwrap(),
            )
        }));
        assert_eq!(seen, [(4, 50, 2, 0), (9, 11, 9, 0), (4, 11, 2, 120)], "{patch}: {report}");
    }
}
