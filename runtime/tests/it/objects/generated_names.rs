//! A generated name is never given to a second object.

use std::collections::HashSet;

use uobject::prelude::*;

use super::Cog;

fn map(heap: &mut Heap) -> (ObjectPtr<Package>, ObjectPtr<Level>) {
    let package = heap.new_package("/Game/Map").unwrap();
    heap.add_to_root(package);
    (package, heap.add_asset(package, "Map", Level::default()).unwrap())
}

/// Spawns an actor, destroys it, and gives the path that it had.
fn passing(heap: &mut Heap, level: ObjectPtr<Level>) -> String {
    let actor = level.spawn_actor::<Actor>(heap).unwrap();
    let path = heap.path_of(actor);
    actor.destroy(heap);
    path
}

#[test]
fn a_destroyed_actors_path_names_no_later_one() {
    let mut heap = Heap::new();
    let (named, transient) = (map(&mut heap).1, heap.add(Level::default()));
    heap.add_to_root(transient);
    let mut paths = HashSet::new();
    for _ in 0..300 {
        assert!(paths.insert(passing(&mut heap, named)));
        assert!(paths.insert(passing(&mut heap, transient)));
        heap.collect();
    }
    assert!(paths.contains("/Game/Map.Map:Actor_0") && paths.contains("/Game/Map.Map:Actor_299"));
}

#[test]
fn an_undone_objects_name_is_not_given_again() {
    let mut heap = Heap::new();
    let (package, _) = map(&mut heap);
    heap.transact("add", |heap| _ = heap.add_in(package, Cog::default())).unwrap();
    assert!(heap.undo());
    let later = heap.add_in(package, Cog::default());
    assert_eq!(heap.name_of(later), "Cog_1");
}

#[test]
fn a_copy_of_a_level_does_not_give_the_names_that_it_came_with() {
    let mut heap = Heap::new();
    let (package, level) = map(&mut heap);
    level.spawn_actor::<Actor>(&mut heap).unwrap();
    let copy = heap.duplicate(level, package).unwrap();
    let first = heap[copy].actors()[0];
    assert_eq!(heap.name_of(first), "Actor_0");
    first.destroy(&mut heap);
    assert!(passing(&mut heap, copy).ends_with(":Actor_1"));
}

#[test]
fn an_object_from_elsewhere_does_not_take_a_name_that_was_given() {
    let mut heap = Heap::new();
    let [here, there] = ["/Game/Here", "/Game/There"].map(|it| heap.new_package(it).unwrap());
    let [gone, stranger] = [here, there].map(|it| heap.add_in(it, Cog::default()));
    heap.mark_as_garbage(gone);
    heap.duplicate(stranger, here).unwrap();
    heap.reparent(stranger, here).unwrap();
    assert_eq!(heap.find::<Cog>("/Game/Here.Cog_0"), None);
}

#[test]
fn the_same_steps_build_the_same_bytes() {
    let build = || {
        let mut heap = Heap::new();
        let (package, level) = map(&mut heap);
        passing(&mut heap, level);
        level.spawn_actor::<Actor>(&mut heap).unwrap();
        heap.save(package, Format::Binary).unwrap()
    };
    assert_eq!(build(), build());
}
