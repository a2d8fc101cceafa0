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

#[test]
fn two_sessions_on_one_file_give_no_old_name_and_none_in_common() {
    for format in [Format::Binary, Format::Json] {
        let mut heap = Heap::new();
        let (package, level) = map(&mut heap);
        level.spawn_actor::<Actor>(&mut heap).unwrap();
        let mut paths: HashSet<_> = (0..3).map(|_| passing(&mut heap, level)).collect();
        let first = heap.save(package, format).unwrap();
        let mut heap = Heap::new();
        let package = heap.load::<Package>(&first).unwrap().root;
        let bytes = heap.save(package, format).unwrap();
        for _ in 0..2 {
            let mut heap = Heap::new();
            let package = heap.load::<Package>(&bytes).unwrap().root;
            assert_eq!(heap.save(package, format).unwrap(), bytes);
            assert!(heap.find::<Actor>("/Game/Map.Map:Actor_0").is_some());
            let level = heap.find("/Game/Map.Map").unwrap();
            assert!((0..100).all(|_| paths.insert(passing(&mut heap, level))));
        }
    }
}

#[test]
fn a_pasted_actor_does_not_take_a_name_that_was_given() {
    let mut heap = Heap::new();
    let (package, level) = map(&mut heap);
    let gone = passing(&mut heap, level);
    let other = heap.add_asset(package, "Other", Level::default()).unwrap();
    let stranger = other.spawn_actor::<Actor>(&mut heap).unwrap();
    let text = heap.copy_objects(&[stranger.into()]).unwrap();
    heap.paste_objects(text.as_bytes(), &LoadOptions::new().outer(level)).unwrap();
    assert_eq!((heap.find::<Actor>(gone), level.actors_of::<Actor>(&heap).len()), (None, 1));
}

#[test]
fn a_generated_name_behaves_as_a_given_one() {
    let mut heap = Heap::new();
    let (package, _) = map(&mut heap);
    let [first, second] = [(); 2].map(|()| heap.add_in(package, Cog::default()));
    assert_eq!(heap.find("/Game/Map.cOG_1"), Some(second));
    for other in ["Cog_01", "Cog_+1", "Cog_2", "Cogs_1", "None"] {
        assert_eq!(heap.find_child(package, other), None, "{other}");
    }
    assert_eq!(heap.rename(first, "COG_1").unwrap_err().kind(), uobject::ErrorKind::NameTaken);
    heap.transact("rename", |heap| heap.rename(second, "Spare").unwrap()).unwrap();
    assert_eq!(heap.find_child(package, "Cog_1"), None);
    assert!(heap.undo());
    assert_eq!(heap.find("/Game/Map.Cog_1"), Some(second));
}
