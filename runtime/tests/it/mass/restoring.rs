//! Handles to entities that are kept in objects.

use super::*;

#[uclass(module = "MassTests")]
struct MassShelf {
    #[uproperty]
    toys: Vec<ObjectPtr<MassToy>>,
    #[uproperty]
    guest: Entity,
}

#[ustruct(module = "MassTests")]
struct Watching {
    #[uproperty]
    shelf: WeakObjectPtr<MassShelf>,
}

#[uclass(module = "MassTests")]
struct MassWorlds {
    #[uproperty]
    snapshots: Vec<EntitySnapshot>,
    #[uproperty]
    shelf: ObjectPtr<MassShelf>,
}

/// An entity whose fragment leads, weakly and through a shelf, to a toy that it owns.
fn watcher(heap: &mut Heap, mass: ObjectPtr<EntityManager>) -> (Entity, ObjectPtr<MassShelf>) {
    let toy = heap.add(MassToy::default());
    let shelf = heap.add(MassShelf { toys: vec![toy], ..MassShelf::default() });
    let entity = mass.spawn(heap, (Watching { shelf: shelf.into() }, Spot { x: 7 })).unwrap();
    heap[toy].owner = entity;
    (entity, shelf)
}

#[test]
fn a_restore_replaces_the_handles_of_its_own_manager_in_the_objects_that_it_reaches() {
    let (mut heap, mass) = setup();
    let (_, shelf) = watcher(&mut heap, mass);
    let other = heap.add(EntityManager::default());
    let guest = other.spawn(&mut heap, (Watching { shelf: shelf.into() }, Spot { x: 8 })).unwrap();
    heap[shelf].guest = guest;
    let snapshots = [mass, other].map(|it| heap[it].snapshot().unwrap()).into();
    let game = heap.add(MassWorlds { snapshots, shelf });

    for format in [Format::Binary, Format::Json, Format::Text] {
        let bytes = heap.save(game, format).unwrap();
        let (mut heap, mass) = setup();
        let other = heap.add(EntityManager::default());
        mass.spawn_batch(&mut heap, spots(0..3)).unwrap();
        let game = heap.load::<MassWorlds>(&bytes).unwrap().root;
        let (shelf, mut snapshots) = (heap[game].shelf, std::mem::take(&mut heap[game].snapshots));
        let toy = heap[shelf].toys[0];
        assert!(!heap[mass].contains(heap[toy].owner), "a loaded handle names nothing yet");

        let map = mass.restore(&mut heap, snapshots.remove(0)).unwrap();
        assert!(!heap[mass].contains(heap[shelf].guest));
        other.restore(&mut heap, snapshots.remove(0)).unwrap();
        map.remap(&mut heap[toy].owner).unwrap();
        assert_eq!(heap[mass].get(heap[toy].owner), Some(&Spot { x: 7 }));
        assert_eq!(heap[other].get(heap[shelf].guest), Some(&Spot { x: 8 }));
    }
}

#[test]
fn a_restore_in_the_same_heap_leaves_handles_that_work() {
    let (mut heap, mass) = setup();
    let (old, shelf) = watcher(&mut heap, mass);
    let (toy, snapshot) = (heap[shelf].toys[0], heap[mass].snapshot().unwrap());
    let later = mass.spawn(&mut heap, Asleep).unwrap();
    heap[shelf].guest = later;
    mass.restore(&mut heap, snapshot.clone()).unwrap();
    assert_eq!(heap[toy].owner, old);

    mass.destroy(&mut heap, old).unwrap();
    let map = mass.restore(&mut heap, snapshot).unwrap();
    assert_eq!((Some(heap[toy].owner), heap[shelf].guest), (map.get(old), later));
}

#[test]
fn a_file_of_entities_nulls_an_objects_handle_of_another_manager() {
    let (mut heap, mass) = setup();
    let other = heap.add(EntityManager::default());
    let owner = other.spawn(&mut heap, ()).unwrap();
    let toy = heap.add(MassToy { size: 1, owner });
    let holder = mass.spawn(&mut heap, Holding { toy }).unwrap();
    assert_eq!(holder, owner, "the two differ only by their managers");
    for format in [Format::Binary, Format::Json] {
        let bytes = mass.save(&mut heap, format).unwrap();
        let holder = mass.load(&mut heap, &bytes).unwrap().value.get(holder).unwrap();
        assert!(heap[heap[mass].get::<Holding>(holder).unwrap().toy].owner.is_null());
    }
}

/// Stands for a resource that must not be copied behind its owner's back.
#[derive(Default)]
struct NeverCloned;

impl Clone for NeverCloned {
    fn clone(&self) -> Self {
        panic!("the object was cloned")
    }
}

#[uclass(module = "MassTests", extends = MassShelf)]
struct MassDisplay {
    _resource: NeverCloned,
}

#[test]
fn a_restore_clones_none_of_the_objects_that_it_reaches() {
    let (mut heap, mass) = setup();
    let shelf: ObjectPtr<MassShelf> = heap.add(MassDisplay::default()).upcast();
    let old = mass.spawn(&mut heap, Watching { shelf: shelf.into() }).unwrap();
    heap[shelf].guest = old;
    let snapshot = heap[mass].snapshot().unwrap();
    mass.destroy(&mut heap, old).unwrap();
    let map = mass.restore(&mut heap, snapshot).unwrap();
    assert_eq!(Some(heap[shelf].guest), map.get(old));
}
