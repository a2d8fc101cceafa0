//! Worlds whose lists are replaced by a load or by undo.

use uobject::prelude::*;

use super::world::{Drone, Motor, Rover, drone, lines, stage};

fn drone_in(heap: &mut Heap, level: ObjectPtr<Level>, label: &str) -> ObjectPtr<Drone> {
    let prepare = |drone, heap: &mut Heap| heap.set_property(drone, "label", label);
    level.spawn_actor_with(heap, NewObject::new(), prepare).unwrap()
}

fn load_into<T: UClass>(heap: &mut Heap, live: ObjectPtr<T>, bytes: &[u8]) {
    heap.load_with::<T>(bytes, &LoadOptions::new().existing(live).strict()).unwrap();
}

/// What one tick does, after a collection that only the world's own lists survive.
fn tick(heap: &mut Heap, world: ObjectPtr<World>) -> Vec<String> {
    lines(heap);
    heap.collect();
    world.tick(heap, 1.0);
    lines(heap)
}

#[test]
fn loading_into_a_live_level_starts_what_it_brings_and_ends_what_it_drops() {
    for format in [Format::Binary, Format::Json] {
        let (mut heap, world) = stage();
        let level = world.add_level(&mut heap, "Cave").unwrap();
        let [a, b, _] = ["a", "b", "unnamed"].map(|label| drone_in(&mut heap, level, label));
        heap.rename(a, "A").unwrap();
        heap.rename(b, "B").unwrap();
        let bytes = heap.save(level, format).unwrap();
        a.destroy(&mut heap);
        world.tick(&mut heap, 1.0);
        b.destroy(&mut heap);
        drone_in(&mut heap, level, "late");

        load_into(&mut heap, level, &bytes);
        assert_eq!(world.actors_of::<Drone>(&heap).len(), 3);
        assert_eq!(
            tick(&mut heap, world),
            [
                "a begins",
                "unnamed begins",
                "b ticks 1",
                "a ticks 1",
                "unnamed ticks 1",
                "unnamed ends Destroyed",
                "late ends Destroyed"
            ]
        );
        assert_eq!((heap[level].actors().len(), heap[world].actors().len()), (3, 3));
        world.unload_level(&mut heap, level).unwrap();
        assert!(tick(&mut heap, world).is_empty());
    }
}

#[test]
fn loading_into_a_live_world_ends_the_actors_and_levels_that_it_drops() {
    let (mut heap, world) = stage();
    drone(&mut heap, world, "a");
    let bytes = heap.save(world, Format::Binary).unwrap();
    let level = world.add_level(&mut heap, "Cave").unwrap();
    drone_in(&mut heap, level, "late");
    lines(&mut heap);

    load_into(&mut heap, world, &bytes);
    assert_eq!(lines(&mut heap), ["late ends LevelUnloaded"]);
    assert_eq!(tick(&mut heap, world), ["a begins", "a ticks 1", "a ends Destroyed"]);

    // Under another name, the persistent level is no longer the file's.
    heap.rename(heap[world].persistent_level(), "Old").unwrap();
    load_into(&mut heap, world, &bytes);
    assert_eq!(lines(&mut heap), ["a ends LevelUnloaded"]);
    assert_eq!(tick(&mut heap, world), ["a begins", "a ticks 1"]);
    assert_eq!(heap[world].levels().count(), 1);
}

#[test]
fn loading_into_a_live_actor_exchanges_its_unnamed_components() {
    let (mut heap, world) = stage();
    let rover = world.spawn_actor::<Rover>(&mut heap).unwrap();
    let added = rover.add_component::<Motor>(&mut heap).unwrap();
    let bytes = heap.save(rover, Format::Binary).unwrap();
    lines(&mut heap);

    load_into(&mut heap, rover, &bytes);
    assert_eq!(lines(&mut heap), ["motor ends Destroyed"]);
    assert!(!heap.is_valid(added) && heap[heap[rover].motor].is_playing());
    let expected = ["rover ticks 1", "motor ticks", "motor begins", "motor ticks"];
    assert_eq!(tick(&mut heap, world), expected);
}

#[test]
fn a_save_game_of_version_1_drops_nothing() {
    let (mut heap, world) = stage();
    let bytes = br#"{"$uobject": 1, "save_game": true, "root": {"$ref": "World#1"},
        "objects": {"World#1": {"class": "/Script/Engine.World", "values": {}}}}"#;
    drone(&mut heap, world, "a");
    load_into(&mut heap, world, bytes);
    assert_eq!(tick(&mut heap, world), ["a ticks 1"]);
}

#[test]
fn a_game_instance_keeps_its_worlds_through_undo_and_ends_those_that_a_load_drops() {
    let mut heap = Heap::new();
    let game = heap.add(GameInstance::default());
    let bytes = heap.save(game, Format::Binary).unwrap();
    heap.transact("create", |heap| game.create_world(heap)).unwrap();
    let world = game.create_world(&mut heap).unwrap();
    drone(&mut heap, world, "a");
    heap.undo();
    assert_eq!(heap[game].worlds(), [world]);

    load_into(&mut heap, game, &bytes);
    assert_eq!(lines(&mut heap), ["a begins", "a ends WorldShutDown"]);
    assert!(heap[game].worlds().is_empty());
}

#[test]
fn a_destroyed_actor_does_not_come_back_with_its_level_or_world() {
    let (mut heap, world) = stage();
    let level = world.add_level(&mut heap, "Cave").unwrap();
    let gone = drone_in(&mut heap, level, "gone");
    gone.destroy(&mut heap);

    let bytes = heap.save(world, Format::Json).unwrap();
    let copy = heap.load::<World>(&bytes).unwrap().root;
    heap.add_to_root(copy);
    let bytes = heap.save(level, Format::Json).unwrap();
    let design = heap.load::<Level>(&bytes).unwrap().root;
    lines(&mut heap);
    copy.load_level(&mut heap, design).unwrap();
    heap.duplicate(level, copy).unwrap();
    assert!(lines(&mut heap).is_empty() && copy.actors_of::<Drone>(&heap).is_empty());
    assert!(tick(&mut heap, copy).is_empty() && heap[copy].actors().is_empty());
}

#[test]
fn a_copy_of_a_destroyed_actor_alone_is_a_new_actor() {
    let (mut heap, world) = stage();
    let (gone, level) = (drone(&mut heap, world, "a"), heap[world].persistent_level());
    gone.destroy(&mut heap);
    let bytes = heap.save(gone, Format::Binary).unwrap();
    let copies = [
        world.spawn_actor_from(&mut heap, gone).unwrap(),
        heap.duplicate(gone, level).unwrap(),
        heap.load_with(&bytes, &LoadOptions::new().outer(level)).unwrap().root,
    ];
    let loose = heap.load::<Drone>(&bytes).unwrap().root;
    assert!(!heap[loose].is_being_destroyed());
    world.tick(&mut heap, 1.0);
    assert_eq!(world.actors_of::<Drone>(&heap), copies);
}

#[test]
fn undo_and_redo_leave_alone_what_came_outside_the_step() {
    let (mut heap, world) = stage();
    let old = drone(&mut heap, world, "old");
    let add = |heap: &mut Heap, label| {
        drone(heap, world, label);
        let level = world.add_level(heap, label).unwrap();
        drone_in(heap, level, &label.to_uppercase());
        old.add_component::<Motor>(heap).map(drop)
    };
    heap.transact("add", |heap| add(heap, "a")).unwrap();
    add(&mut heap, "b").unwrap();
    heap.undo();
    assert_eq!(tick(&mut heap, world), ["old ticks 1", "motor ticks", "b ticks 1", "B ticks 1"]);
    assert_eq!(heap[world].levels().count(), 2);

    add(&mut heap, "c").unwrap();
    heap.redo();
    heap.clear_undo_history();
    heap.collect();
    let labels: Vec<_> =
        world.actors_of::<Drone>(&heap).into_iter().map(|it| &heap[it].label).collect();
    assert_eq!(labels, ["old", "a", "A", "b", "B", "c", "C"]);
    assert_eq!((heap[world].levels().count(), heap[old].components().len()), (4, 3));
    assert_eq!(heap[heap[world].persistent_level()].actors().len(), 4);
}

#[test]
fn the_actors_of_a_level_that_is_garbage_leave_the_world_until_it_is_back() {
    let (mut heap, world) = stage();
    let level = heap.transact("add", |heap| world.add_level(heap, "Cave")).unwrap();
    drone_in(&mut heap, level, "late");
    heap.undo();
    assert!(heap[world].actors().is_empty() && tick(&mut heap, world).is_empty());
    heap.redo();
    assert_eq!(tick(&mut heap, world), ["late ticks 1"]);

    heap.transact("remove", |heap| heap.mark_as_garbage(level)).unwrap();
    assert!(tick(&mut heap, world).is_empty() && heap[world].levels().count() == 1);
    heap.undo();
    assert_eq!(tick(&mut heap, world), ["late ticks 1"]);
}

#[test]
fn undoing_one_destruction_does_not_cancel_another() {
    let (mut heap, world) = stage();
    let [a, b] = ["a", "b"].map(|label| drone(&mut heap, world, label));
    heap.transact("destroy", |heap| a.destroy(heap)).unwrap();
    world.tick(&mut heap, 1.0);
    b.destroy(&mut heap);
    heap.undo();
    assert_eq!(tick(&mut heap, world), ["b ends Destroyed"]);
    assert!(!heap.is_valid(a) && !heap.is_valid(b));
}

#[test]
fn what_undo_or_a_rollback_brings_back_begins_play_anew() {
    for is_rolled_back in [false, true] {
        let (mut heap, world) = stage();
        let level = world.add_level(&mut heap, "Cave").unwrap();
        let rover = level.spawn_actor::<Rover>(&mut heap).unwrap();
        let motor = heap[rover].motor;
        let mut take_back = |change: &dyn Fn(&mut Heap)| {
            let outcome = heap.transact("end", |heap| {
                change(heap);
                if is_rolled_back { Err(uobject::Error::other("no")) } else { Ok(()) }
            });
            assert_eq!(heap.undo(), outcome.is_ok());
            heap.add_to_root(world);
            tick(&mut heap, world)
        };
        let anew = ["motor begins", "rover begins", "rover ticks 1", "motor ticks"];
        assert_eq!(take_back(&|heap| world.unload_level(heap, level).unwrap()), anew);
        assert_eq!(take_back(&|heap| world.shut_down(heap)), anew);
        let anew = ["rover ticks 1", "motor begins", "motor ticks"];
        assert_eq!(take_back(&|heap| motor.destroy(heap)), anew);

        drone_in(&mut heap, level, "a");
        rover.destroy(&mut heap);
        let expected = ["a ticks 1", "rover ends Destroyed", "motor ends Destroyed"];
        assert_eq!(tick(&mut heap, world), expected);
    }
}

#[test]
fn an_actor_keeps_its_components_when_its_first_tick_is_rolled_back() {
    let (mut heap, world) = stage();
    let design = heap.add(Level::default());
    design.spawn_actor::<Rover>(&mut heap).unwrap();
    heap.duplicate(design, world).unwrap();
    let outcome = heap.transact("tick", |heap| {
        world.tick(heap, 0.0);
        Err::<(), _>(uobject::Error::other("no"))
    });
    assert!(outcome.is_err());
    assert_eq!(tick(&mut heap, world), ["rover ticks 1", "motor ticks"]);
}

#[test]
fn undo_brings_back_an_actor_that_a_tick_has_taken_off_the_lists() {
    let (mut heap, world) = stage();
    let actor = drone(&mut heap, world, "a");
    heap.transact("remove", |heap| heap.mark_as_garbage(actor)).unwrap();
    assert!(tick(&mut heap, world).is_empty());
    heap.undo();
    assert_eq!(tick(&mut heap, world), ["a ticks 1"]);
}

#[test]
fn an_actor_that_is_garbage_leaves_its_level_though_another_level_arrives_first() {
    let (mut heap, world) = stage();
    let (actor, design) = (drone(&mut heap, world, "a"), heap.add(Level::default()));
    heap.mark_as_garbage(actor);
    heap.duplicate(design, world).unwrap();
    tick(&mut heap, world);
    assert!(heap[heap[world].persistent_level()].actors().is_empty());
}

#[test]
fn undo_brings_back_an_actor_of_a_design() {
    let (mut heap, world) = stage();
    let design = heap.add(Level::default());
    let rover = design.spawn_actor::<Rover>(&mut heap).unwrap();
    heap.transact("destroy", |heap| rover.destroy(heap)).unwrap();
    heap.undo();
    assert_eq!(design.actors_of::<Rover>(&heap), [rover]);
    world.load_level(&mut heap, design).unwrap();
    assert_eq!(lines(&mut heap), ["motor begins", "rover begins"]);
}

#[test]
fn duplicating_into_a_level_costs_about_as_much_as_spawning() {
    let (mut heap, world) = stage();
    let level = heap[world].persistent_level();
    let actor = world.spawn_actor::<Actor>(&mut heap).unwrap();
    (0..20_000).for_each(|_| _ = world.spawn_actor::<Actor>(&mut heap));
    // The best of several runs, so that a busy machine does not decide.
    let mut time = |make: &dyn Fn(&mut Heap)| {
        let run = |_| {
            let start = std::time::Instant::now();
            (0..20).for_each(|_| make(&mut heap));
            start.elapsed()
        };
        (0..10).map(run).min().unwrap()
    };
    let spawning = time(&|heap| _ = world.spawn_actor_from(heap, actor).unwrap());
    let duplicating = time(&|heap| _ = heap.duplicate(actor, level).unwrap());
    assert!(duplicating < spawning * 5, "{duplicating:?} against {spawning:?}");
}

#[test]
fn a_design_is_clean_after_loading_and_reloading() {
    let content = tempfile::tempdir().unwrap();
    let [mut author, mut heap] = [(); 2].map(|()| Heap::new());
    author.mount("/Game", content.path()).unwrap();
    let package = author.new_package("/Game/Cave").unwrap();
    let design = author.add_asset(package, "Cave", Level::default()).unwrap();
    design.spawn_actor::<Rover>(&mut author).unwrap();
    author.save_package(package).unwrap();

    heap.mount("/Game", content.path()).unwrap();
    let design = heap.load_object::<Level>("/Game/Cave.Cave").unwrap();
    let world = heap.add(World::default());
    world.load_level(&mut heap, design).unwrap();
    assert_eq!(heap.dirty_packages(), []);

    let unsaved = design.spawn_actor::<Drone>(&mut heap).unwrap();
    heap.reload_package(heap.package_of(design).unwrap()).unwrap();
    assert!(!heap.is_valid(unsaved) && heap.dirty_packages().is_empty());
    assert_eq!(heap[design].actors().len(), 1);
}

#[test]
fn undo_returns_an_actor_to_a_level_that_was_loaded_while_it_was_garbage() {
    let (mut heap, world) = stage();
    let level = heap[world].persistent_level();
    let bytes = heap.save(level, Format::Binary).unwrap();
    let actor = drone(&mut heap, world, "a");
    heap.transact("remove", |heap| heap.mark_as_garbage(actor)).unwrap();
    load_into(&mut heap, level, &bytes);
    heap.undo();
    assert_eq!(level.actors_of::<Drone>(&heap), [actor]);
    assert_eq!(tick(&mut heap, world), ["a ticks 1"]);
}

/// Marks its actor as garbage in one of its events.
#[uclass(extends = ActorComponent, module = "Calls")]
pub struct Saboteur {
    strikes_at_begin: bool,
    strikes_at_end: bool,
}

#[uclass]
impl Saboteur {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        if std::mem::take(&mut heap[this].strikes_at_begin) {
            heap.mark_as_garbage(this.get_owner(heap));
        }
    }

    #[ufunction(override)]
    fn end_play(this: ObjectPtr<Self>, heap: &mut Heap, _reason: EndPlayReason) {
        if heap[this].strikes_at_end {
            heap.mark_as_garbage(this.get_owner(heap));
            heap.mark_as_garbage(this);
        }
    }
}

#[test]
fn undo_restarts_an_actor_that_became_garbage_while_it_began_or_ended() {
    let (mut heap, world) = stage();
    let (level, loose) = (world.add_level(&mut heap, "Cave").unwrap(), heap.add(Drone::default()));
    let actor = heap.duplicate(loose, level).unwrap();
    let saboteur = actor.add_component::<Saboteur>(&mut heap).unwrap();
    (heap[saboteur].strikes_at_begin, heap[saboteur].strikes_at_end) = (true, true);
    heap.transact("begin", |heap| world.tick(heap, 1.0)).unwrap();
    heap.undo();
    assert_eq!(tick(&mut heap, world), ["drone begins", "drone ticks 1"]);

    heap.transact("end", |heap| world.unload_level(heap, level)).unwrap();
    heap.undo();
    assert_eq!(tick(&mut heap, world), ["drone begins", "drone ticks 1"]);
    assert!(heap[saboteur].is_playing());
}
