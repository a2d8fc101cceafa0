//! The heap as a resource in `bevy_ecs`, with handles in components.
//!
//! Entities are the roots: an object lives for as long as some component leads to it.
//!
//! `cargo run --example bevy --features bevy`

use std::time::Duration;

use bevy_ecs::prelude::*;
// Both crates have a `World`, so the one that is meant is named.
use bevy_ecs::world::World;
use uobject::prelude::*;

/// Several archers may share one.
#[uclass]
struct Quiver {
    #[uproperty]
    arrows: Vec<ObjectPtr<Arrow>>,
}

#[uclass]
struct Arrow {
    #[uproperty]
    damage: u32,
}

#[derive(Resource)]
struct Objects(Heap);

#[derive(Component)]
struct Archer {
    name: &'static str,
    quiver: ObjectPtr<Quiver>,
}

/// An arrow that has left its quiver. Only this component keeps it alive.
#[derive(Component)]
struct InFlight {
    arrow: ObjectPtr<Arrow>,
    frames_left: u32,
}

#[derive(Resource, Default)]
struct Tally {
    damage: u32,
    freed: usize,
}

fn shoot(mut objects: ResMut<Objects>, archers: Query<(Entity, &Archer)>, mut commands: Commands) {
    let heap = &mut objects.0;
    for (entity, archer) in &archers {
        if let Some(arrow) = heap[archer.quiver].arrows.pop() {
            println!("  {} shoots", archer.name);
            commands.spawn(InFlight { arrow, frames_left: 3 });
        } else {
            println!("  {} has no arrow, and goes home", archer.name);
            commands.entity(entity).despawn();
        }
    }
}

fn fly(
    objects: Res<Objects>,
    mut flights: Query<(Entity, &mut InFlight)>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) {
    for (entity, mut flight) in &mut flights {
        flight.frames_left -= 1;
        // This would panic if the collector had taken an arrow in flight.
        let damage = objects.0[flight.arrow].damage;
        if flight.frames_left == 0 {
            println!("  an arrow hits for {damage}");
            tally.damage += damage;
            commands.entity(entity).despawn();
        }
    }
}

/// It must see every component that holds a handle, so it runs after commands have been applied.
fn collect(
    mut objects: ResMut<Objects>,
    archers: Query<&Archer>,
    flights: Query<&InFlight>,
    mut tally: ResMut<Tally>,
) {
    // A cycle that needs longer goes on in the next frame. `tick_gc_with` would also pace them.
    let cycle = objects.0.collect_step_with(Duration::from_millis(1), |roots| {
        roots.extend(archers.iter().map(|archer| archer.quiver));
        roots.extend(flights.iter().map(|flight| flight.arrow));
    });
    if let Some(cycle) = cycle.filter(|cycle| cycle.freed > 0) {
        println!("  the collector frees {}", cycle.freed);
        tally.freed += cycle.freed;
    }
}

fn fill_quiver(heap: &mut Heap, arrows: u32) -> ObjectPtr<Quiver> {
    let arrows = (1..=arrows).map(|damage| heap.add(Arrow { damage })).collect();
    heap.add(Quiver { arrows })
}

fn main() {
    let mut heap = Heap::new();
    let (shared, own) = (fill_quiver(&mut heap, 6), fill_quiver(&mut heap, 2));

    let mut world = World::new();
    world.insert_resource(Objects(heap));
    world.init_resource::<Tally>();
    world.spawn(Archer { name: "Ash", quiver: shared });
    world.spawn(Archer { name: "Birch", quiver: shared });
    world.spawn(Archer { name: "Cedar", quiver: own });

    let mut schedule = Schedule::default();
    schedule.add_systems((shoot, fly, collect).chain());
    // There are two quivers and eight arrows.
    for frame in 1..=1000 {
        println!("Frame {frame}");
        schedule.run(&mut world);
        if world.resource::<Tally>().freed == 10 {
            break;
        }
    }

    let (heap, tally) = (&world.resource::<Objects>().0, world.resource::<Tally>());
    assert_eq!((tally.damage, tally.freed), (21 + 3, 10));
    assert!(!heap.is_valid(shared) && !heap.is_valid(own));
    println!("Every arrow hit, for {} in all, and only then was it freed.", tally.damage);
}
