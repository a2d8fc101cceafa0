//! Mass beside hecs, bevy_ecs and plain vectors.

use std::hint::black_box;

use bevy_ecs::prelude as bevy;
use uobject::mass::*;
use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

const MILLION: usize = 1_000_000;
const DT: f32 = 0.5;

#[ustruct]
#[derive(Copy, bevy::Component)]
struct Position {
    #[uproperty]
    at: [f32; 3],
}

#[ustruct]
#[derive(Copy, bevy::Component)]
struct Velocity {
    #[uproperty]
    by: [f32; 3],
}

#[ustruct]
#[derive(Copy, bevy::Component)]
struct Tag;

#[derive(Clone, Copy, bevy::Component)]
#[component(storage = "SparseSet")]
struct SparseTag;

fn movers(count: usize) -> impl ExactSizeIterator<Item = (Position, Velocity)> {
    (0..count).map(|n| (Position { at: [n as f32, 0.0, 0.0] }, Velocity { by: [0.0, 2.0, 4.0] }))
}

#[inline]
fn advance(position: &mut Position, velocity: &Velocity, dt: f32) {
    for axis in 0..3 {
        position.at[axis] += velocity.by[axis] * dt;
    }
}

#[uclass(extends = MassProcessor, defaults(auto_register = false))]
struct Movement;

#[uclass]
impl Processor for Movement {
    type Query = (&mut Position, &Velocity);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (position, velocity) in chunk.fragments {
            advance(position, velocity, chunk.dt);
        }
    }
}

#[uclass(extends = MassProcessor, defaults(auto_register = false))]
struct Swirl;

#[uclass]
impl Processor for Swirl {
    type Query = &mut Position;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(swirl);
    }
}

fn swirl(Position { at: [x, y, z] }: &mut Position) {
    *y += 1.0;
    *z = (0..16).fold(*x, |angle, _| (angle * 1.3).sin() + 1.0);
}

fn manager(threads: usize) -> (Heap, ObjectPtr<EntityManager>) {
    let mut heap = Heap::new();
    let mass = heap.add(EntityManager::default());
    heap[mass].threads = threads;
    (heap, mass)
}

/// Each frame adds 1 to every `y`.
fn check_moved<'a>(positions: impl Iterator<Item = &'a Position>, count: usize, frames: usize) {
    assert_eq!(positions.filter(|position| position.at[1] == frames as f32).count(), count);
}

fn ticking<P: Processor>(threads: usize, count: usize, frames: usize) -> impl FnMut() -> f64 {
    let ((mut heap, mass), mut done) = (manager(threads), 0);
    heap[mass].add_processor::<P>();
    mass.spawn_batch(&mut heap, movers(count)).unwrap();
    move || {
        let (ns, ()) =
            time(count * frames, || (0..frames).for_each(|_| mass.tick(&mut heap, DT).unwrap()));
        done += frames;
        check_moved(heap[mass].query::<&Position>(), count, done);
        ns
    }
}

/// The fastest form of the loop that we know, which every peer gets. Four entities are three whole
/// vectors of floats. Over single entities the compiler shuffles the axes apart, and takes longer.
#[inline(never)]
fn advance_all(positions: &mut [Position], velocities: &[Velocity], dt: f32) {
    let whole = positions.len() / 4 * 4;
    for (positions, velocities) in positions.chunks_exact_mut(4).zip(velocities.chunks_exact(4)) {
        (0..4).for_each(|at| advance(&mut positions[at], &velocities[at], dt));
    }
    (whole..positions.len()).for_each(|at| advance(&mut positions[at], &velocities[at], dt));
}

fn movement() {
    const FRAMES: usize = 10;
    fn frames(done: &mut usize, mut frame: impl FnMut(f32)) -> f64 {
        *done += FRAMES;
        time(MILLION * FRAMES, || (0..FRAMES).for_each(|_| frame(black_box(DT)))).0
    }
    let (mut positions, velocities): (Vec<_>, Vec<_>) = movers(MILLION).unzip();
    let (mut hecs, mut bevy) = (hecs::World::new(), bevy::World::new());
    hecs.spawn_batch(movers(MILLION));
    bevy.spawn_batch(movers(MILLION));
    let mut query = bevy.query::<(&mut Position, &Velocity)>();
    let [mut a, mut b, mut c] = [0; 3];
    Case::new("`pos += vel * dt` on a million entities, one thread")
        .rounds(31)
        .contender("uobject", ticking::<Movement>(1, MILLION, FRAMES))
        .contender("plain slices", || {
            let ns = frames(&mut a, |dt| advance_all(&mut positions, &velocities, dt));
            check_moved(positions.iter(), MILLION, a);
            ns
        })
        .contender("hecs", || {
            let ns = frames(&mut b, |dt| {
                for archetype in hecs.archetypes() {
                    let columns = (archetype.get::<&mut Position>(), archetype.get::<&Velocity>());
                    if let (Some(mut positions), Some(velocities)) = columns {
                        advance_all(&mut positions, &velocities, dt);
                    }
                }
            });
            check_moved(hecs.query_mut::<&Position>().into_iter(), MILLION, b);
            ns
        })
        .contender("bevy_ecs", || {
            let ns = frames(&mut c, |dt| {
                for (mut positions, velocities) in query.contiguous_iter_mut(&mut bevy).unwrap() {
                    advance_all(positions.bypass_change_detection(), velocities, dt);
                }
            });
            check_moved(query.iter(&bevy).map(|(at, _)| at), MILLION, c);
            ns
        })
        .target("uobject", Target::Within(1.1), &["plain slices", "hecs", "bevy_ecs"])
        .run();
}

/// Has glibc give back to the system the free blocks of this size or more. Left alone it moves its
/// thresholds, and which contender pays for page faults is then a matter of chance.
fn keep_blocks_below(bytes: i32) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const M_TRIM_THRESHOLD: i32 = -1;
        const M_MMAP_THRESHOLD: i32 = -3;
        const HIGHEST_MMAP_THRESHOLD: i32 = 32 << 20;
        unsafe extern "C" {
            safe fn mallopt(parameter: i32, value: i32) -> i32;
        }
        assert_eq!(mallopt(M_TRIM_THRESHOLD, bytes), 1);
        assert_eq!(mallopt(M_MMAP_THRESHOLD, bytes.min(HIGHEST_MMAP_THRESHOLD)), 1);
    }
    let _ = bytes;
}

/// As in a program that has just started, every large block comes fresh from the system.
fn spawn() {
    keep_blocks_below(128 << 10);
    spawning("Spawn a million entities in a batch, in fresh memory");
}

/// The allocator hands out the blocks of the round before.
fn spawn_warm() {
    keep_blocks_below(i32::MAX);
    spawning("Spawn a million entities in a batch, in reused memory");
}

fn spawning(title: &str) {
    Case::new(title)
        .rounds(15)
        .contender("uobject", || {
            let (mut heap, mass) = manager(1);
            let (ns, all) = time(MILLION, || mass.spawn_batch(&mut heap, movers(MILLION)).unwrap());
            assert_eq!(heap[mass].get::<Position>(all[MILLION - 1]).unwrap().at[0], 999_999.0);
            check_moved(heap[mass].query::<&Position>(), MILLION, 0);
            ns
        })
        .contender("hecs", || {
            let mut world = hecs::World::new();
            let (ns, ()) = time(MILLION, || drop(world.spawn_batch(movers(MILLION))));
            check_moved(world.query_mut::<&Position>().into_iter(), MILLION, 0);
            ns
        })
        .contender("hecs, column batch", || {
            let mut world = hecs::World::new();
            let (ns, ()) = time(MILLION, || {
                let mut types = hecs::ColumnBatchType::new();
                types.add::<Position>().add::<Velocity>();
                let batch = types.into_batch(MILLION as u32);
                {
                    let (mut at, mut by) = (batch.writer().unwrap(), batch.writer().unwrap());
                    assert!(
                        movers(MILLION).all(|it| at.push(it.0).is_ok() && by.push(it.1).is_ok())
                    );
                }
                drop(world.spawn_column_batch(batch.build().unwrap()));
            });
            check_moved(world.query_mut::<&Position>().into_iter(), MILLION, 0);
            ns
        })
        .contender("plain vectors", || {
            let (ns, (positions, _)) =
                time(MILLION, || movers(MILLION).collect::<(Vec<_>, Vec<_>)>());
            check_moved(positions.iter(), MILLION, 0);
            ns
        })
        .target("uobject", Target::Faster(1.5), &["hecs"])
        .target("uobject", Target::Faster(1.5), &["hecs, column batch"])
        .run();
}

const TAGGED: usize = 100_000;

/// Every `stride`th entity of a store, so that there are `TAGGED` of them.
fn every<E>(all: impl IntoIterator<Item = E>, stride: usize) -> Vec<E> {
    all.into_iter().step_by(stride).collect()
}

fn bevy_tags<T: bevy::Component + Copy>(tag: T, stride: usize) -> impl FnMut() -> f64 {
    let mut world = bevy::World::new();
    let all = every(world.spawn_batch(movers(TAGGED * stride)), stride);
    move || {
        let (add, ()) =
            time(TAGGED, || world.insert_batch(all.iter().map(|&entity| (entity, tag))));
        assert_eq!(world.query::<&T>().iter(&world).count(), TAGGED);
        let (remove, ()) = time(TAGGED, || {
            for &entity in &all {
                world.entity_mut(entity).remove::<T>();
            }
        });
        assert_eq!(world.query::<&T>().iter(&world).count(), 0);
        add + remove
    }
}

fn our_tags(stride: usize, by_query: bool) -> impl FnMut() -> f64 {
    let (mut heap, mass) = manager(1);
    let all = every(mass.spawn_batch(&mut heap, movers(TAGGED * stride)).unwrap(), stride);
    move || {
        let (add, ()) = time(TAGGED, || match by_query {
            true => mass.add_all::<&Position>(&mut heap, Tag).map(drop).unwrap(),
            false => mass.add_batch(&mut heap, all.iter().map(|&entity| (entity, Tag))).unwrap(),
        });
        assert_eq!(heap[mass].count::<&Tag>(), TAGGED);
        let (remove, ()) = time(TAGGED, || match by_query {
            true => mass.remove_all::<&Position, Tag>(&mut heap).map(drop).unwrap(),
            false => mass.remove_batch::<Tag>(&mut heap, &all).unwrap(),
        });
        assert_eq!(heap[mass].count::<&Tag>(), 0);
        add + remove
    }
}

fn tags(title: &str, stride: usize) -> Case<'static> {
    let mut world = hecs::World::new();
    let all = every(world.spawn_batch(movers(TAGGED * stride)), stride);
    let hecs = move || {
        let (add, ()) =
            time(TAGGED, || all.iter().for_each(|&it| world.insert_one(it, Tag).unwrap()));
        assert_eq!(world.query_mut::<&Tag>().into_iter().count(), TAGGED);
        let (remove, ok) =
            time(TAGGED, || all.iter().all(|&it| world.remove_one::<Tag>(it).is_ok()));
        assert!(ok);
        add + remove
    };
    Case::new(title)
        .rounds(21)
        .contender("uobject, by handles", our_tags(stride, false))
        .contender("hecs", hecs)
        .contender("bevy_ecs, table", bevy_tags(Tag, stride))
        .contender("bevy_ecs, sparse", bevy_tags(SparseTag, stride))
        .target("uobject, by handles", Target::Faster(3.0), &TAG_RIVALS)
}

const TAG_RIVALS: [&str; 3] = ["hecs", "bevy_ecs, table", "bevy_ecs, sparse"];

fn tag_all() {
    tags("Add and remove a tag on 100,000 entities", 1)
        .contender("uobject, by query", our_tags(1, true))
        .target("uobject, by query", Target::Faster(3.0), &TAG_RIVALS)
        .run();
}

fn tag_some() {
    tags("Add and remove a tag on every other of 200,000 entities", 2).run();
}

/// What it costs not to batch.
fn tag_singly() {
    let tagging = |is_queued: bool| {
        let (mut heap, mass) = manager(1);
        let all = mass.spawn_batch(&mut heap, movers(TAGGED)).unwrap();
        move || {
            let mut pass = |is_adding: bool| {
                let (ns, ()) = time(TAGGED, || {
                    for &entity in &all {
                        match (is_queued, is_adding) {
                            (true, true) => heap[mass].defer().add(entity, Tag),
                            (true, false) => heap[mass].defer().remove::<Tag>(entity),
                            (false, true) => mass.add(&mut heap, entity, Tag).unwrap(),
                            (false, false) => mass.remove::<Tag>(&mut heap, entity).unwrap(),
                        }
                    }
                    mass.flush(&mut heap).unwrap();
                });
                assert_eq!(heap[mass].count::<&Tag>(), if is_adding { TAGGED } else { 0 });
                ns
            };
            pass(true) + pass(false)
        }
    };
    Case::new("Add and remove a tag on 100,000 entities, a call for each")
        .contender("uobject, queued", tagging(true))
        .contender("uobject, at once", tagging(false))
        .contender("bevy_ecs, sparse", bevy_tags(SparseTag, 1))
        .contender("bevy_ecs, table", bevy_tags(Tag, 1))
        .run();
}

fn threads() {
    let (mut positions, mut done): (Vec<_>, _) = (movers(100_000).map(|it| it.0).collect(), 0);
    // The most that this machine gives.
    let plain = || {
        let (ns, ()) = time(300_000, || {
            std::thread::scope(|scope| {
                for half in positions.chunks_mut(50_000) {
                    scope.spawn(move || (0..3).for_each(|_| half.iter_mut().for_each(swirl)));
                }
            });
        });
        done += 3;
        check_moved(positions.iter(), 100_000, done);
        ns
    };
    Case::new("A compute-bound processor on 100,000 entities")
        .rounds(15)
        .contender("one thread", ticking::<Swirl>(1, 100_000, 3))
        .contender("two threads", ticking::<Swirl>(2, 100_000, 3))
        .contender("two plain threads", plain)
        .target("two threads", Target::Faster(1.7), &["one thread"])
        .run();
}

fn main() {
    uobject_benches::main(&[
        ("movement", movement),
        ("spawn", spawn),
        ("spawn-warm", spawn_warm),
        ("tag-all", tag_all),
        ("tag-some", tag_some),
        ("tag-singly", tag_singly),
        ("threads", threads),
    ]);
}
