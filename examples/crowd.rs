//! A crowd of entities walks over hot ground, and an observer buries those that it kills.
//!
//! The same crowd runs on one thread and on two, and the results are compared.
//!
//! `cargo run --release --example crowd`

use std::time::{Duration, Instant};

use uobject::mass::*;
use uobject::prelude::*;

#[ustruct]
#[derive(Copy, PartialEq)]
struct Position {
    #[uproperty]
    x: f32,
    #[uproperty]
    y: f32,
}

#[ustruct]
struct Velocity {
    #[uproperty]
    x: f32,
    #[uproperty]
    y: f32,
}

#[ustruct]
struct Health {
    #[uproperty(default = 1.0)]
    points: f32,
}

/// Shared: the whole crowd has one.
#[ustruct]
struct Gait {
    #[uproperty]
    speed: f32,
}

#[ustruct]
struct Dead;

#[uclass]
struct Graveyard {
    #[uproperty]
    graves: Vec<Position>,
}

/// Turns each walker along a swirling wind.
#[uclass(extends = MassProcessor, defaults(before = names(["Movement"])))]
struct Steering;

#[uclass]
impl Processor for Steering {
    type Query = (&mut Velocity, &Position, Shared<Gait>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (velocity, at, gait) in chunk.fragments {
            let swirl = |size: f32| (at.x / size).sin() * (at.y / size).cos();
            let (y, x) = [3.0, 7.0, 17.0, 41.0].map(swirl).iter().sum::<f32>().sin_cos();
            *velocity = Velocity { x: x * gait.speed, y: y * gait.speed };
        }
    }
}

#[uclass(extends = MassProcessor)]
struct Movement;

#[uclass]
impl Processor for Movement {
    type Query = (&mut Position, &Velocity);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (position, velocity) in chunk.fragments {
            position.x += velocity.x * chunk.dt;
            position.y += velocity.y * chunk.dt;
        }
    }
}

/// Hurts whoever is near the middle of the map.
#[uclass(extends = MassProcessor, defaults(phase = Phase::PostPhysics))]
struct HotGround {
    #[uproperty(config, default = 40.0)]
    radius: f32,
}

#[uclass]
impl Processor for HotGround {
    type Query = (Entity, &Position, &mut Health, Without<Dead>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (walker, at, health, ()) in chunk.fragments {
            if at.x.hypot(at.y) < self.radius {
                health.points -= chunk.dt;
                if health.points <= 0.0 {
                    chunk.commands.add(walker, Dead);
                }
            }
        }
    }
}

/// Records where each walker fell, and then has it destroyed.
#[uclass(extends = MassProcessor)]
struct Burial {
    #[uproperty]
    graveyard: ObjectPtr<Graveyard>,
}

#[uclass]
impl Processor for Burial {
    type Trigger = OnAdd<Dead>;
    type Thread = GameThread;
    type Query = &Position;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.heap[self.graveyard].graves.extend(chunk.fragments);
        chunk.commands.destroy_batch(chunk.entities);
    }
}

const WALKERS: usize = 100_000;
const FRAMES: u32 = 60;

struct Outcome {
    walkers: Vec<(Entity, Position)>,
    graves: Vec<Position>,
    frame_time: Duration,
    schedule: Schedule,
}

fn simulate(threads: usize) -> uobject::Result<Outcome> {
    let mut heap = Heap::new();
    let mass = heap.add(EntityManager::default());
    heap.add_to_root(mass);
    heap[mass].threads = threads;

    let graveyard = heap.add(Graveyard::default());
    let burial = heap.default_object::<Burial>();
    heap[burial].graveyard = graveyard;

    let walker = heap.add(EntityTemplate::default());
    heap[walker].fragments.push(InstancedStruct::untyped(Velocity::default()));
    heap[walker].fragments.push(InstancedStruct::untyped(Health::default()));
    heap[walker].shared.push(InstancedStruct::untyped(Gait { speed: 5.0 }));
    let place = |n| Position { x: (n % 400) as f32 - 200.0, y: (n / 400) as f32 - 125.0 };
    mass.spawn_from_with(&mut heap, walker, (0..WALKERS).map(place))?;

    let start = Instant::now();
    for _ in 0..FRAMES {
        mass.tick(&mut heap, 1.0 / 30.0)?;
    }
    Ok(Outcome {
        frame_time: start.elapsed() / FRAMES,
        schedule: mass.schedule(&mut heap)?,
        walkers: heap[mass]
            .query::<(Entity, &Position)>()
            .map(|(walker, at)| (walker, *at))
            .collect(),
        graves: heap[graveyard].graves.clone(),
    })
}

fn main() -> uobject::Result<()> {
    let (one, two) = (simulate(1)?, simulate(2)?);
    println!("{}", two.schedule);
    println!(
        "After {FRAMES} frames, {} walk on and {} are buried.",
        two.walkers.len(),
        two.graves.len()
    );
    println!(
        "A frame takes {:.1?} on one thread, and {:.1?} on two.",
        one.frame_time, two.frame_time
    );
    assert_eq!(one.walkers.len() + one.graves.len(), WALKERS);
    assert!(one.walkers == two.walkers && one.graves == two.graves);
    println!("Both runs end with the same walkers and graves, in the same order.");
    Ok(())
}
