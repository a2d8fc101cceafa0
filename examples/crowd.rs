//! A flock of birds that find their neighbours in a spatial grid, and a hawk that scatters them.
//!
//! The same flock flies on one thread and on two, and the results are compared.
//!
//! `cargo run --release --example crowd`

use std::time::{Duration, Instant};

use uobject::mass::*;
use uobject::prelude::*;

const BIRDS: usize = 20_000;
const FRAMES: u32 = 60;
/// How far a bird sees, which is also the width of a cell.
const SIGHT: f32 = 4.0;
/// The sky is a square of this many cells a side, whose edges join.
const CELLS: i32 = 100;
const SKY: f32 = SIGHT * CELLS as f32;

#[ustruct]
#[derive(Copy, PartialEq)]
struct Position {
    #[uproperty]
    at: [f32; 2],
}

impl Position {
    /// The shortest way to `other`, which may cross an edge.
    fn way_to(self, other: Self) -> [f32; 2] {
        [0, 1].map(|axis| (other.at[axis] - self.at[axis] + SKY / 2.0).rem_euclid(SKY) - SKY / 2.0)
    }
}

/// A direction, of length one.
#[ustruct]
#[derive(Copy)]
struct Heading {
    #[uproperty]
    towards: [f32; 2],
}

impl Heading {
    fn along([x, y]: [f32; 2]) -> Self {
        let (y, x) = y.atan2(x).sin_cos();
        Self { towards: [x, y] }
    }
}

/// Shared: each species has one.
#[ustruct]
#[derive(PartialEq)]
struct Species {
    #[uproperty]
    speed: f32,
}

#[ustruct]
struct Hawk;

/// A tag on the birds that flee, and the signals that start and end that.
#[ustruct]
struct Scared;

#[ustruct]
struct HawkSeen;

#[ustruct]
struct HawkForgotten;

/// The birds in each cell of the sky.
#[ustruct]
struct Grid {
    #[uproperty]
    cells: Vec<Vec<(Entity, Position)>>,
}

impl Grid {
    /// The cell that is so many steps from that of `position`.
    fn cell(position: Position, steps: [i32; 2]) -> usize {
        let [x, y] =
            [0, 1].map(|axis| ((position.at[axis] / SIGHT) as i32 + steps[axis]).rem_euclid(CELLS));
        (y * CELLS + x) as usize
    }

    /// The birds in sight of `position`, each with the way to it and its distance.
    fn near(&self, position: Position) -> impl Iterator<Item = (Entity, [f32; 2], f32)> {
        let cells = (0..9).map(move |at| Self::cell(position, [at % 3 - 1, at / 3 - 1]));
        cells.flat_map(|cell| &self.cells[cell]).filter_map(move |&(bird, there)| {
            let [x, y] = position.way_to(there);
            let distance = (x * x + y * y).sqrt();
            (distance < SIGHT).then_some((bird, [x, y], distance))
        })
    }
}

/// Works once a tick: fills the grid, and then asks it which birds the hawks are near.
#[uclass(extends = MassProcessor)]
struct Survey;

#[uclass]
impl Processor for Survey {
    type Output = Grid;

    fn before_chunks(&self, tick: Tick<'_, Self>) {
        let grid = tick.output;
        grid.cells.resize((CELLS * CELLS) as usize, Vec::new());
        for (bird, &position, ()) in tick.entities.query::<(Entity, &Position, Without<Hawk>)>() {
            grid.cells[Grid::cell(position, [0, 0])].push((bird, position));
        }
        for (&hawk, ()) in tick.entities.query::<(&Position, With<Hawk>)>() {
            grid.near(hawk).for_each(|(bird, ..)| tick.commands.signal::<HawkSeen>(bird));
        }
    }
}

/// Turns each bird with its neighbours, towards them, and away from those that are too near.
#[uclass(extends = MassProcessor, defaults(before = names(["Flight"]), chunk_size = 512))]
struct Flocking {
    #[uproperty(config, default = 4.0)]
    agility: f32,
    #[uproperty(config, default = 1.5)]
    elbow_room: f32,
}

#[uclass]
impl Processor for Flocking {
    type Query = (Entity, &Position, &mut Heading, Without<(Hawk, Scared)>);
    type Input = Survey;
    // The neighbours' headings read as they were before any bird turned in this tick.
    type Lookup = &Heading;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (bird, &position, heading, ()) in chunk.fragments {
            let mut turned = heading.towards;
            for (other, way, distance) in chunk.input.near(position).filter(|it| it.0 != bird) {
                let Some(Heading { towards }) = chunk.lookup.get(other) else { continue };
                let pull = if distance < self.elbow_room { -1.0 } else { 0.05 };
                for axis in 0..2 {
                    turned[axis] += (towards[axis] + pull * way[axis]) * self.agility * chunk.dt;
                }
            }
            *heading = Heading::along(turned);
        }
    }
}

#[uclass(extends = MassProcessor)]
struct Flight;

#[uclass]
impl Processor for Flight {
    type Query = (&mut Position, &Heading, Shared<Species>, Option<&Scared>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (position, heading, species, scared) in chunk.fragments {
            let step = species.speed * chunk.dt * if scared.is_some() { 3.0 } else { 1.0 };
            position.at = [0, 1]
                .map(|axis| (position.at[axis] + heading.towards[axis] * step).rem_euclid(SKY));
        }
    }
}

/// Runs only on the birds that have just seen a hawk.
#[uclass(extends = MassProcessor, defaults(phase = Phase::PostPhysics))]
struct Panic;

#[uclass]
impl Processor for Panic {
    type Trigger = OnSignal<HawkSeen>;
    type Query = (Entity, &mut Heading, Without<Scared>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (bird, heading, ()) in chunk.fragments {
            heading.towards = heading.towards.map(|it| -it);
            chunk.commands.add(bird, Scared);
            chunk.commands.signal_after::<HawkForgotten>(bird, 1.0);
        }
    }
}

#[uclass(extends = MassProcessor, defaults(phase = Phase::PostPhysics))]
struct CalmDown;

#[uclass]
impl Processor for CalmDown {
    type Trigger = OnSignal<HawkForgotten>;
    type Query = Entity;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|bird| chunk.commands.remove::<Scared>(bird));
    }
}

struct Outcome {
    birds: Vec<(Entity, Position)>,
    scared: usize,
    /// How alike the headings of neighbours are: 0 for chance, and 1 for the same.
    alignment: f32,
    frame_time: Duration,
    schedule: Schedule,
}

fn alignment(flock: &EntityManager) -> f32 {
    let grid = flock.output::<Survey>().expect("the world has ticked");
    let (mut sum, mut pairs) = (0.0, 0.0);
    for (bird, &position, own) in flock.query::<(Entity, &Position, &Heading)>() {
        let others = grid.near(position).filter(|it| it.0 != bird);
        for its in others.filter_map(|it| flock.get::<Heading>(it.0)) {
            sum += own.towards[0] * its.towards[0] + own.towards[1] * its.towards[1];
            pairs += 1.0;
        }
    }
    sum / pairs
}

fn simulate(threads: usize) -> uobject::Result<Outcome> {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    let flock = heap.add_in(world, EntityManager::default());
    heap.add_to_root(flock);
    heap[flock].threads = threads;

    // Multiples of irrational numbers spread evenly, with no generator to seed.
    let scattered = |n: usize| {
        let [x, y, turn] = [2_f64, 3.0, 5.0].map(|it| (n as f64 * it.sqrt()).fract() as f32);
        let (sine, cosine) = (turn * std::f32::consts::TAU).sin_cos();
        (Position { at: [x * SKY, y * SKY] }, Heading { towards: [cosine, sine] })
    };
    let species = |speed| Shared(Species { speed });
    flock.spawn_batch(&mut heap, (0..BIRDS).map(|n| (scattered(n), species(5.0))))?;
    flock.spawn_batch(&mut heap, (0..10).map(|n| (scattered(BIRDS + n), species(20.0), Hawk)))?;

    let start = Instant::now();
    (0..FRAMES).for_each(|_| world.tick(&mut heap, 1.0 / 30.0));
    Ok(Outcome {
        frame_time: start.elapsed() / FRAMES,
        schedule: flock.schedule(&mut heap)?,
        birds: heap[flock].query::<(Entity, &Position)>().map(|(bird, at)| (bird, *at)).collect(),
        scared: heap[flock].count::<With<Scared>>(),
        alignment: alignment(&heap[flock]),
    })
}

fn main() -> uobject::Result<()> {
    let (one, two) = (simulate(1)?, simulate(2)?);
    println!("{}", two.schedule);
    println!(
        "After {FRAMES} frames, neighbours are {:.0}% aligned, and {} of {BIRDS} birds flee from a hawk.",
        two.alignment * 100.0,
        two.scared
    );
    println!(
        "A frame takes {:.1?} on one thread, and {:.1?} on two.",
        one.frame_time, two.frame_time
    );
    assert!(one.birds == two.birds && two.alignment > 0.5 && two.scared > 0);
    println!("Both runs end with the same birds in the same places.");
    Ok(())
}
