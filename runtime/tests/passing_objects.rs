//! Objects that come and go keep no memory, though no two have the same name. The table of names
//! is global, so this has a program of its own.

mod counting;

use counting::KEPT;
use uobject::prelude::*;

/// Spawns, finds and destroys 4,000 actors, and calls `save` while each hundred is alive.
fn assert_flat(heap: &mut Heap, world: ObjectPtr<World>, save: impl Fn(&mut Heap)) {
    let mut round = || {
        let actors = [(); 100].map(|()| world.spawn_actor::<Actor>(heap).unwrap());
        for actor in actors {
            assert_eq!(heap.find(heap.path_of(actor)), Some(actor));
        }
        save(heap);
        for actor in actors {
            actor.destroy(heap);
        }
        world.tick(heap, 0.1);
        heap.collect();
        KEPT.get()
    };
    // Tables shrink and grow in turn, so compare their peaks.
    let [early, _, _, late] = [(); 4].map(|()| (0..10).map(|_| round()).max().unwrap());
    assert!(late - early < 3000, "3,000 actors have left {} bytes", late - early);
}

#[test]
fn passing_actors_keep_no_memory() {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    let world = heap.add(World::default());
    heap.add_to_root(world);
    assert_flat(&mut heap, world, |heap| _ = heap.save(world, Format::Binary).unwrap());

    heap.mount("/Game", folder.path()).unwrap();
    let package = heap.new_package("/Game/Map").unwrap();
    heap.add_to_root(package);
    let world = heap.add_asset(package, "Map", World::default()).unwrap();
    assert_flat(&mut heap, world, |_| ());
    assert_flat(&mut heap, world, |heap| _ = heap.save(package, Format::Json).unwrap());
    assert_flat(&mut heap, world, |heap| heap.save_package(package).unwrap());
    heap.save_package(package).unwrap();

    let mut heap = Heap::new();
    heap.mount("/Game", folder.path()).unwrap();
    let world = heap.load_object::<World>("/Game/Map.Map").unwrap();
    let package = heap.find::<Package>("/Game/Map").unwrap();
    heap.add_to_root(package);
    assert_flat(&mut heap, world, |heap| heap.save_package(package).unwrap());
}
