//! Entities and processors.
#![cfg(feature = "mass")]

mod changes;
mod collector;
mod commands;
mod entities;
mod hidden_state;
mod model;
mod observers;
mod once_a_tick;
mod processors;
mod queued_spawns;
mod restoring;
mod saving;
mod scheduling;
mod signals;
mod unknown;
mod worlds;

use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::mass::*;
use uobject::prelude::*;

#[ustruct(module = "MassTests")]
#[derive(Copy, Debug, PartialEq)]
struct Spot {
    #[uproperty]
    x: i32,
}

#[ustruct(module = "MassTests")]
#[derive(Copy, Debug, PartialEq)]
struct Pace {
    #[uproperty]
    x: i32,
}

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct Nickname {
    #[uproperty]
    text: String,
}

#[ustruct(module = "MassTests")]
#[derive(Copy, Debug, PartialEq)]
struct Squad {
    #[uproperty]
    number: i32,
}

#[ustruct(module = "MassTests")]
struct Asleep;

#[ustruct(module = "MassTests")]
struct Doomed;

#[uclass(module = "MassTests")]
struct MassToy {
    #[uproperty(save_game)]
    size: i32,
    #[uproperty(save_game)]
    owner: Entity,
}

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct Holding {
    #[uproperty]
    toy: ObjectPtr<MassToy>,
}

/// The base of the processors of these tests, so that each manager has only those it asks for.
#[uclass(abstract, module = "MassTests", extends = MassProcessor, defaults(auto_register = false))]
struct OptIn;

/// Where processors on the game thread write down what they saw.
#[uclass(module = "MassTests")]
struct MassDiary {
    lines: Vec<String>,
}

fn note(heap: &mut Heap, line: impl Into<String>) {
    let diary = heap.default_object::<MassDiary>();
    heap[diary].lines.push(line.into());
}

fn notes(heap: &mut Heap) -> Vec<String> {
    let diary = heap.default_object::<MassDiary>();
    std::mem::take(&mut heap[diary].lines)
}

fn setup() -> (Heap, ObjectPtr<EntityManager>) {
    let mut heap = Heap::new();
    let mass = heap.add(EntityManager::default());
    heap.add_to_root(mass);
    (heap, mass)
}

#[uclass(module = "MassTests", extends = Actor)]
struct Shepherd {
    #[uproperty(save_game)]
    mass: ObjectPtr<EntityManager>,
}

/// A world whose save game has the manager.
fn playing() -> (Heap, ObjectPtr<World>, ObjectPtr<EntityManager>) {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap.add_to_root(world);
    let shepherd = world.spawn_actor::<Shepherd>(&mut heap).unwrap();
    let mass = heap.add_in(shepherd, EntityManager::default());
    heap[shepherd].mass = mass;
    (heap, world, mass)
}

fn save_game(heap: &Heap, world: ObjectPtr<World>, format: Format) -> Vec<u8> {
    heap.save_with(world, &SaveOptions::new(format).save_game()).unwrap()
}

/// The same in a new heap, from a save game.
fn resumed(game: &[u8]) -> (Heap, ObjectPtr<World>, ObjectPtr<EntityManager>) {
    let mut heap = Heap::new();
    let world = heap.load::<World>(game).unwrap().root;
    heap.add_to_root(world);
    let mass = heap[heap.objects::<Shepherd>().next().unwrap()].mass;
    (heap, world, mass)
}

fn spots(range: std::ops::Range<i32>) -> impl Iterator<Item = Spot> {
    range.map(|x| Spot { x })
}

fn nickname(text: impl ToString) -> Nickname {
    Nickname { text: text.to_string() }
}

fn squad(number: i32) -> Shared<Squad> {
    Shared(Squad { number })
}

fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let panic = catch_unwind(AssertUnwindSafe(work)).err().expect("a panic");
    panic
        .downcast_ref::<String>()
        .cloned()
        .unwrap_or_else(|| panic.downcast_ref::<&str>().unwrap().to_string())
}
