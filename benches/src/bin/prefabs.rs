//! Spawning from a prefab, and editing a base that has instances.

use bevy_ecs::entity::{Entity, EntityHashMap, SceneEntityMapper};
use bevy_ecs::reflect::ReflectComponent;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::{PartialReflect, TypeRegistry};
use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

const SPAWNS: usize = 10_000;
const RULES: u32 = 9;

#[uclass(default_to_instanced)]
struct Rule {
    #[uproperty(edit_anywhere)]
    limit: u32,
    #[uproperty]
    weight: f32,
    #[uproperty]
    range: f32,
}

#[uclass]
struct Goblin {
    #[uproperty(edit_anywhere)]
    health: i32,
    #[uproperty(edit_anywhere)]
    speed: f32,
    #[uproperty]
    title: String,
    #[uproperty(edit_anywhere)]
    rules: Vec<ObjectPtr<Rule>>,
}

/// The same fields. `ChildOf` is what a rule's Outer is.
mod ecs {
    use bevy_ecs::prelude::*;
    use bevy_reflect::Reflect;

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct Rule {
        pub limit: u32,
        pub weight: f32,
        pub range: f32,
    }

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct Goblin {
        pub health: i32,
        pub speed: f32,
        pub title: String,
    }
}

/// A base, and the third variant of it. Each variant overrides a field and a rule.
fn prefab(heap: &mut Heap) -> [ObjectPtr<Goblin>; 2] {
    let base = heap.create(NewObject::<Goblin>::new().as_template()).unwrap();
    heap[base].title = "Goblin".into();
    heap[base].rules =
        (0..RULES).map(|limit| heap.add_in(base, Rule { limit, ..Rule::default() })).collect();
    let variant = (1..=3).fold(base, |base, n| {
        let variant = heap.create(NewObject::from_template(base).as_template()).unwrap();
        heap.edit_property(variant, "speed", n).unwrap();
        heap.edit_property(variant, &format!("rules[{n}].limit"), 50).unwrap();
        variant
    });
    heap.clear_undo_history();
    heap.add_to_root(variant);
    [base, variant]
}

fn spawn_objects() -> f64 {
    let mut heap = Heap::new();
    let [_, variant] = prefab(&mut heap);
    let mut spawn = || heap.create(NewObject::from_template(variant)).unwrap();
    let (ns, last) = time(SPAWNS, || (0..SPAWNS).map(|_| spawn()).last().unwrap());
    assert_eq!((heap[last].speed, heap[heap[last].rules[3]].limit), (3.0, 50));
    ns
}

/// Makes the calls into `bevy_ecs` that spawning a `DynamicWorld` does. That type's own crate would
/// bring in Bevy's assets and cameras.
fn spawn_entities() -> f64 {
    use bevy_ecs::hierarchy::{ChildOf, Children};

    let (mut world, mut registry) = (bevy_ecs::world::World::new(), TypeRegistry::new());
    registry.register::<ecs::Goblin>();
    registry.register::<ecs::Rule>();
    registry.register::<ChildOf>();
    registry.register::<Children>();
    let root = world.spawn(ecs::Goblin { health: 0, speed: 3.0, title: "Goblin".into() }).id();
    let rule = |limit| (ecs::Rule { limit, weight: 0.0, range: 0.0 }, ChildOf(root));
    let rules = Vec::from_iter((0..RULES).map(|limit| world.spawn(rule(limit)).id()));
    let components = |entity| {
        let all = registry.iter_with_data::<ReflectComponent>();
        let present = all.filter_map(|(_, component)| component.reflect(world.entity(entity)));
        present.map(|it| it.reflect_clone().unwrap().into_partial_reflect()).collect()
    };
    let scene: Vec<(Entity, Vec<Box<dyn PartialReflect>>)> =
        [root].into_iter().chain(rules).map(|entity| (entity, components(entity))).collect();

    let mut spawn = || {
        let mut map = EntityHashMap::default();
        map.extend(scene.iter().map(|(source, _)| (*source, world.spawn_empty().id())));
        for (source, values) in &scene {
            let entity = map[source];
            for value in values {
                let id = value.get_represented_type_info().unwrap().type_id();
                let component = registry.get_type_data::<ReflectComponent>(id).unwrap();
                SceneEntityMapper::world_scope(&mut map, &mut world, |world, mapper| {
                    let (entity, mode) =
                        (&mut world.entity_mut(entity), RelationshipHookMode::Skip);
                    component.apply_or_insert_mapped(entity, &**value, &registry, mapper, mode);
                });
            }
        }
        map[&root]
    };
    let (ns, last) = time(SPAWNS, || (0..SPAWNS).map(|_| spawn()).last().unwrap());
    let children = world.get::<Children>(last).unwrap();
    assert_eq!(world.get::<ChildOf>(children[3]).unwrap().parent(), last);
    assert_eq!(world.get::<ecs::Goblin>(last).unwrap().speed, 3.0);
    ns
}

/// The same prefab in `bevy_scene`, whose patches are its variants.
#[cfg(feature = "scenes")]
mod scenes {
    use bevy_app::{App, TaskPoolPlugin};
    use bevy_asset::{AssetPlugin, AssetServer, Assets};
    use bevy_ecs::prelude::*;
    use bevy_scene::prelude::*;
    use bevy_scene::{ResolvedSceneRoot, ScenePatch, ScenePlugin};

    use super::{RULES, SPAWNS, time};

    #[derive(Component, Clone, Default)]
    struct Rule {
        limit: u32,
        weight: f32,
        range: f32,
    }

    #[derive(Component, Clone, Default)]
    struct Goblin {
        health: i32,
        speed: f32,
        title: String,
    }

    fn rule(limit: u32) -> impl Scene {
        bsn! { Rule { limit: {limit} } }
    }

    fn base() -> impl Scene {
        let rules: Vec<_> = (0..RULES).map(rule).collect();
        bsn! { Goblin { title: {"Goblin".to_owned()} } Children [{rules}] }
    }

    fn prefab() -> impl Scene {
        let first = (base(), bsn! { Goblin { speed: 1.0 } });
        let second = (first, bsn! { Goblin { speed: 2.0 } });
        (second, bsn! { Goblin { speed: 3.0 } })
    }

    /// Times `spawn`, which is also given the prefab with its patches already applied.
    fn measure(spawn: fn(&mut World, &ResolvedSceneRoot) -> Entity) -> f64 {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), ScenePlugin));
        let world = app.world_mut();
        let (assets, patches) =
            (world.resource::<AssetServer>(), world.resource::<Assets<ScenePatch>>());
        let resolved = ResolvedSceneRoot::resolve(Box::new(prefab()), assets, patches).unwrap();
        let (ns, last) =
            time(SPAWNS, || (0..SPAWNS).map(|_| spawn(world, &resolved)).last().unwrap());
        let Goblin { health, speed, title } = world.get(last).unwrap();
        let rule: &Rule = world.get(world.get::<Children>(last).unwrap()[8]).unwrap();
        assert_eq!((*health, *speed, &**title), (0, 3.0, "Goblin"));
        assert_eq!((rule.limit, rule.weight, rule.range), (8, 0.0, 0.0));
        assert_eq!(world.query::<&Rule>().iter(world).count(), SPAWNS * RULES as usize);
        ns
    }

    pub fn spawn_scene() -> f64 {
        measure(|world, _| world.spawn_scene(prefab()).unwrap().id())
    }

    pub fn spawn_resolved() -> f64 {
        measure(|world, resolved| resolved.spawn(world).unwrap().id())
    }
}

fn spawn() {
    let case = Case::new("Spawn from a prefab of 10 objects, three variants deep")
        .contender("uobject", spawn_objects)
        .contender("bevy scene", spawn_entities)
        .target("uobject", Target::Faster(3.0), &["bevy scene"]);
    #[cfg(feature = "scenes")]
    let case = case
        .contender("bevy_scene, spawn_scene", scenes::spawn_scene)
        .contender("bevy_scene, resolved once", scenes::spawn_resolved)
        .target("uobject", Target::Faster(3.0), &["bevy_scene, spawn_scene"])
        .target("uobject", Target::Faster(3.0), &["bevy_scene, resolved once"]);
    case.run();
}

fn edit() {
    const EDITS: i32 = 20;
    let in_heap_of = |objects: usize| {
        let mut heap = Heap::new();
        let base = heap.create(NewObject::<Goblin>::new().as_template()).unwrap();
        let mut last = base;
        for _ in 0..1_000 {
            last = heap.create(NewObject::from_template(base)).unwrap();
            (1..objects / 1_000).for_each(|_| _ = heap.add(Goblin::default()));
        }
        move || {
            let mut edit = |health| heap.edit_property(base, "health", health).unwrap();
            let (ns, ()) = time(EDITS as usize, || (1..=EDITS).for_each(&mut edit));
            assert_eq!(heap[last].health, EDITS);
            ns / 1e3
        }
    };
    Case::new("Edit a base with 1,000 instances")
        .unit("µs")
        .contender("among a million", in_heap_of(1_000_000))
        .contender("among 10,000", in_heap_of(10_000))
        .target("among a million", Target::Within(1.5), &["among 10,000"])
        .run();
}

fn main() {
    uobject_benches::main(&[("spawn", spawn), ("edit", edit)]);
}
