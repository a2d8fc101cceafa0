//! Saving and restoring a game in play, beside postcard on the same fields in plain structs.

use serde::{Deserialize, Serialize};
use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

const COUNT: usize = 100_000;

#[uclass(extends = Actor)]
struct Villager {
    #[uproperty(save_game)]
    position: [f32; 3],
    #[uproperty(save_game)]
    heading: f32,
    #[uproperty(save_game)]
    health: i32,
    #[uproperty(save_game)]
    is_awake: bool,
    #[uproperty(save_game)]
    title: String,
    #[uproperty(save_game)]
    items: Vec<u32>,
    #[uproperty(save_game)]
    friend: ObjectPtr<Villager>,
    #[uproperty]
    speed: f32,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Plain {
    position: [f32; 3],
    heading: f32,
    health: i32,
    is_awake: bool,
    title: String,
    items: Vec<u32>,
    friend: Option<u32>,
}

fn villagers() -> Vec<Plain> {
    let mut rng = fastrand::Rng::with_seed(1);
    let villager = |number| Plain {
        position: [(); 3].map(|()| rng.f32() * 1000.0),
        heading: rng.f32(),
        health: rng.i32(1..500),
        is_awake: rng.bool(),
        title: format!("villager {number}"),
        items: (0..rng.usize(..6)).map(|_| rng.u32(..2000)).collect(),
        friend: rng.bool().then(|| rng.u32(..COUNT as u32)),
    };
    (0..COUNT).map(villager).collect()
}

/// A heap with the design of a level in which half of the villagers are placed, and an empty world.
fn new_game() -> (Heap, ObjectPtr<World>, ObjectPtr<Level>) {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Village").unwrap();
    let design = heap.create(NewObject::<Level>::new().outer(package).name("Village")).unwrap();
    (0..COUNT / 2).for_each(|_| _ = design.spawn_actor::<Villager>(&mut heap).unwrap());
    let world = heap.add(World::default());
    (heap, world, design)
}

fn played() -> (Heap, ObjectPtr<World>) {
    let (mut heap, world, design) = new_game();
    world.load_level(&mut heap, design).unwrap();
    (COUNT / 2..COUNT).for_each(|_| _ = world.spawn_actor::<Villager>(&mut heap).unwrap());
    let all = world.actors_of::<Villager>(&heap);
    for (&actor, plain) in all.iter().zip(villagers()) {
        let Plain { position, heading, health, is_awake, title, items, friend } = plain;
        let it = &mut heap[actor];
        (it.position, it.heading, it.health, it.is_awake) = (position, heading, health, is_awake);
        (it.title, it.items) = (title, items);
        it.friend = friend.map(|at| all[at as usize]).unwrap_or_default();
    }
    (heap, world)
}

fn save(heap: &Heap, world: ObjectPtr<World>) -> Vec<u8> {
    heap.save_with(world, &SaveOptions::new(Format::Binary).save_game()).unwrap()
}

fn restore(heap: &mut Heap, world: ObjectPtr<World>, bytes: &[u8]) {
    heap.load_with::<World>(bytes, &LoadOptions::new().existing(world).strict()).unwrap();
}

/// Saves the structs, and replaces them with what was saved.
fn postcard() -> impl FnMut() -> f64 {
    let mut plain = villagers();
    move || {
        let work = || plain = postcard::from_bytes(&postcard::to_stdvec(&plain).unwrap()).unwrap();
        let (ns, ()) = time(COUNT, work);
        assert!(plain == villagers());
        ns
    }
}

fn same_world() {
    let (mut heap, world) = played();
    let expected = save(&heap, world);
    let ours = || {
        let (saving, bytes) = time(COUNT, || save(&heap, world));
        world.actors_of::<Villager>(&heap).into_iter().for_each(|it| heap[it].health = 0);
        let (restoring, ()) = time(COUNT, || restore(&mut heap, world, &bytes));
        assert!(save(&heap, world) == expected);
        saving + restoring
    };
    Case::new("Save and restore a game of 100,000 actors, half of them placed")
        .contender("uobject", ours)
        .contender("postcard", postcard())
        .target("uobject", Target::Within(4.0), &["postcard"])
        .run();
}

fn new_world() {
    let (heap, world) = played();
    let bytes = save(&heap, world);
    let restored = || {
        let (mut heap, world, _) = new_game();
        let (ns, ()) = time(COUNT, || restore(&mut heap, world, &bytes));
        assert!(save(&heap, world) == bytes);
        ns
    };
    let spawned = || {
        let (mut heap, world, design) = new_game();
        let work = || {
            world.load_level(&mut heap, design).unwrap();
            (COUNT / 2..COUNT).for_each(|_| _ = world.spawn_actor::<Villager>(&mut heap).unwrap());
        };
        time(COUNT, work).0
    };
    Case::new("Restore that game into an empty world")
        .rounds(5)
        .contender("restore", restored)
        .contender("load the level and spawn the rest", spawned)
        .run();
}

fn main() {
    uobject_benches::main(&[("same_world", same_world), ("new_world", new_world)]);
}
