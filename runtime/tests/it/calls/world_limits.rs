//! What a world refuses, and what it finishes in spite of a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::prelude::*;

use super::assert_error;
use super::world::{Boxer, Drone, Rover, drone, lines, stage};

#[test]
fn a_level_that_no_world_lists_is_a_design_wherever_it_lies() {
    let mut heap = Heap::new();
    let game = heap.add(GameInstance::default());
    let world = game.create_world(&mut heap).unwrap();
    for outer in [ObjectId::from(game), world.into()] {
        let design = heap.add_in(outer, Level::default());
        let actor = design.spawn_actor::<Drone>(&mut heap).unwrap();
        world.tick(&mut heap, 1.0);
        assert!(lines(&mut heap).is_empty() && heap[world].actors().is_empty());
        assert_error(world.unload_level(&mut heap, design), &["not in that world", "design"]);
        actor.destroy(&mut heap);
        assert!(!heap.is_valid(actor));
    }
}

#[test]
fn what_belongs_to_a_world_is_renamed_but_not_moved() {
    let (mut heap, world) = stage();
    let other = heap.add(World::default());
    let (cave, far) = (world.add_level(&mut heap, "Cave").unwrap(), heap[other].persistent_level());
    let rover = cave.spawn_actor::<Rover>(&mut heap).unwrap();
    let (motor, bystander) = (heap[rover].motor, drone(&mut heap, world, "a"));
    assert_error(heap.reparent(rover, far), &["Cave", "actor", "duplicate"]);
    assert_error(heap.rename_into(cave, other, "Pit"), &["Cave", "load_level"]);
    assert_error(heap.reparent(motor, bystander), &["motor", "add_component"]);
    assert_eq!(heap.world_of(motor), Some(world));

    heap.rename(rover, "Rover").unwrap();
    heap.rename(cave, "Pit").unwrap();
    let (design, package) = (heap.add(Level::default()), heap.new_package("/Game/Map").unwrap());
    design.spawn_actor::<Rover>(&mut heap).unwrap();
    heap.reparent(design, package).unwrap();
}

#[test]
fn a_panic_in_end_play_does_not_stop_the_others_from_ending() {
    for reason in [EndPlayReason::LevelUnloaded, EndPlayReason::WorldShutDown] {
        let (mut heap, world) = stage();
        let level = world.add_level(&mut heap, "Cave").unwrap();
        let boxer = level.spawn_actor::<Boxer>(&mut heap).unwrap();
        heap[boxer].is_bad_loser = true;
        level.spawn_actor::<Drone>(&mut heap).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| match reason {
            EndPlayReason::LevelUnloaded => world.unload_level(&mut heap, level).unwrap(),
            _ => world.shut_down(&mut heap),
        }));
        assert!(outcome.is_err() && !heap.is_valid(level) && !heap.is_valid(boxer));
        assert_eq!(lines(&mut heap), ["drone begins".into(), format!("drone ends {reason:?}")]);
        assert!(heap[world].actors().is_empty());
        assert_eq!(heap.is_valid(world), reason == EndPlayReason::LevelUnloaded);
    }
}

/// Tries in its `end_play` what is too late by then.
#[uclass(extends = Actor, module = "Calls")]
pub struct Straggler {
    outcomes: Vec<uobject::Result<()>>,
}

#[uclass]
impl Straggler {
    #[ufunction(override)]
    fn end_play(this: ObjectPtr<Self>, heap: &mut Heap, _reason: EndPlayReason) {
        let (world, level) = (heap.world_of(this).unwrap(), heap.typed_outer(this).unwrap());
        heap[this].outcomes =
            vec![world.spawn_actor::<Drone>(heap).map(drop), world.unload_level(heap, level)];
    }
}

#[test]
fn a_world_that_is_shutting_down_takes_no_actors() {
    let (mut heap, world) = stage();
    let level = world.add_level(&mut heap, "Cave").unwrap();
    let straggler = level.spawn_actor::<Straggler>(&mut heap).unwrap();
    world.shut_down(&mut heap);
    assert_error(heap[straggler].outcomes.remove(0), &["shutting down"]);
    assert_error(heap[straggler].outcomes.remove(0), &["already being unloaded"]);
    assert!(lines(&mut heap).is_empty());
}

#[test]
fn a_tick_that_is_not_finite_does_nothing() {
    let (mut heap, world) = stage();
    drone(&mut heap, world, "a");
    for seconds in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.0] {
        world.tick(&mut heap, seconds);
    }
    assert_eq!(lines(&mut heap), ["a begins", "a ticks 1"]);
    assert_eq!(heap[world].time_seconds(), 1.0);
}

/// Unloads its level as it begins.
#[uclass(extends = ActorComponent, module = "Calls")]
pub struct Trapdoor;

#[uclass]
impl Trapdoor {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        let (world, level) = (heap.world_of(this).unwrap(), heap.typed_outer(this).unwrap());
        world.unload_level(heap, level).unwrap();
    }
}

#[test]
fn an_actor_that_ends_before_its_begin_play_gets_no_end_play() {
    let (mut heap, world) = stage();
    let design = heap.add(Level::default());
    design.spawn_actor::<Drone>(&mut heap).unwrap().add_component::<Trapdoor>(&mut heap).unwrap();
    world.load_level(&mut heap, design).unwrap();
    assert!(lines(&mut heap).is_empty() && heap[world].actors().is_empty());
}

#[test]
fn unloading_a_level_keeps_the_order_of_the_actors_around_its_own() {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    let [cave, tower] = ["Cave", "Tower"].map(|name| world.add_level(&mut heap, name).unwrap());
    let all =
        [tower, cave, tower, cave, tower].map(|it| it.spawn_actor::<Actor>(&mut heap).unwrap());
    heap.mark_as_garbage(all[3]);
    world.unload_level(&mut heap, cave).unwrap();
    assert_eq!(heap[world].actors(), [all[0], all[2], all[4]]);
}
