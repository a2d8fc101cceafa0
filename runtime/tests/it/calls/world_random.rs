//! Random games, in which events change the world too, between loads, undo and collections.

use std::collections::HashSet;

use fastrand::Rng;
use uobject::prelude::*;

use super::world::stage;

/// What an actor or a component has been told. Neither undo nor a load touches it.
#[derive(Default)]
struct Life {
    is_playing: bool,
    ticks: u32,
}

impl Life {
    fn set_playing(&mut self, is_playing: bool) {
        assert_ne!(self.is_playing, is_playing, "`begin_play` and `end_play` alternate");
        self.is_playing = is_playing;
    }

    fn tick(&mut self) {
        assert!(self.is_playing);
        self.ticks += 1;
    }
}

macro_rules! players {
    ($($class:ident),*) => {$(
        #[uclass]
        impl $class {
            #[ufunction(override)]
            fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
                heap[this].life.set_playing(true);
                meddle(heap);
            }

            #[ufunction(override)]
            fn tick(this: ObjectPtr<Self>, heap: &mut Heap, _seconds: f32) {
                assert!(heap.is_valid(this));
                heap[this].life.tick();
                meddle(heap);
            }

            #[ufunction(override)]
            fn end_play(this: ObjectPtr<Self>, heap: &mut Heap, _reason: EndPlayReason) {
                heap[this].life.set_playing(false);
                meddle(heap);
            }
        }
    )*};
}

#[uclass(extends = ActorComponent, module = "Calls")]
pub struct Trinket {
    life: Life,
}

#[uclass(extends = Actor, module = "Calls")]
pub struct Imp {
    #[uproperty(default_subobject = Trinket)]
    trinket: ObjectPtr<Trinket>,
    life: Life,
}

players!(Imp, Trinket);

#[uclass(module = "Calls")]
pub struct Director {
    random: Option<Rng>,
    world: WeakObjectPtr<World>,
    /// How many more events may change the world.
    mischief: u32,
}

fn director(heap: &mut Heap) -> &mut Director {
    let director = heap.default_object::<Director>();
    &mut heap[director]
}

fn roll(heap: &mut Heap, sides: usize) -> usize {
    director(heap).random.as_mut().unwrap().usize(..sides)
}

fn pick<T: Copy + Default>(heap: &mut Heap, among: &[T]) -> T {
    among.get(roll(heap, among.len().max(1))).copied().unwrap_or_default()
}

fn meddle(heap: &mut Heap) {
    if director(heap).mischief > 0 && roll(heap, 3) == 0 {
        director(heap).mischief -= 1;
        change(heap);
    }
}

type Cast = (ObjectPtr<World>, ObjectPtr<Level>, ObjectPtr<Actor>);

fn cast(heap: &mut Heap) -> Option<Cast> {
    let world = director(heap).world;
    let world = world.get(heap)?;
    let (levels, actors): (Vec<_>, _) =
        (heap[world].levels().collect(), heap[world].actors().to_vec());
    Some((world, pick(heap, &levels), pick(heap, &actors)))
}

/// A refusal is as good an outcome as any.
fn change(heap: &mut Heap) {
    let Some((world, level, actor)) = cast(heap) else { return };
    let name = format!("N{}", roll(heap, 4));
    match roll(heap, 16) {
        0..3 => _ = level.spawn_actor::<Imp>(heap),
        3..5 => actor.destroy(heap),
        5 => _ = actor.add_component::<Trinket>(heap),
        6 => {
            let components = heap.get(actor).map_or(Vec::new(), |it| it.components().to_vec());
            let component = pick(heap, &components);
            if heap.is_valid(component) {
                component.destroy(heap);
            }
        }
        7 => _ = world.add_level(heap, &name),
        8 => _ = world.load_level(heap, level),
        9 => _ = world.unload_level(heap, level),
        10 => _ = heap.duplicate(actor, level),
        11 => _ = heap.duplicate(level, world),
        12 => _ = heap.rename(actor, &name),
        13 if heap.is_valid(actor) => heap.mark_as_garbage(actor),
        14 if level != heap[world].persistent_level() => heap.mark_as_garbage(level),
        _ => _ = world.spawn_actor_from(heap, actor),
    }
}

type Saves = Vec<(ObjectPtr<Object>, Vec<u8>)>;

fn step(heap: &mut Heap, saves: &mut Saves) {
    let Some((world, level, actor)) = cast(heap) else { return };
    match roll(heap, 10) {
        0 => {
            let root = pick(heap, &[world.upcast(), level.upcast(), actor.upcast()]);
            saves.extend(heap.save(root, Format::Binary).map(|bytes| (root, bytes)));
        }
        1 if !saves.is_empty() => {
            let (root, bytes) = &saves[roll(heap, saves.len())];
            _ = heap.load_with::<Object>(bytes, &LoadOptions::new().existing(*root));
        }
        2 => {
            world.tick(heap, 1.0);
        }
        _ => change(heap),
    }
}

fn check(heap: &mut Heap, world: ObjectPtr<World>) {
    director(heap).mischief = 0;
    let imps: Vec<_> = heap.objects::<Imp>().collect();
    let trinkets: Vec<_> = heap.objects::<Trinket>().collect();
    imps.iter().for_each(|&imp| heap[imp].life.ticks = 0);
    trinkets.iter().for_each(|&trinket| heap[trinket].life.ticks = 0);
    world.tick(heap, 1.0);

    let actors: HashSet<_> = heap[world].actors().iter().copied().collect();
    let in_levels: Vec<_> =
        heap[world].levels().flat_map(|it| heap[it].actors().to_vec()).collect();
    assert_eq!(actors, in_levels.iter().copied().collect());
    assert_eq!((heap[world].actors().len(), in_levels.len()), (actors.len(), actors.len()));
    assert!(actors.iter().all(|&it| heap.is_valid(it) && !heap[it].is_being_destroyed()));
    // Undo may have taken an Outer from under it, and then it waits for a redo.
    let is_hosted = |heap: &Heap, id: ObjectId| {
        let outers = std::iter::successors(Some(id), |&it| heap.outer(it).map(Into::into));
        outers.take_while(|&it| heap.is_valid(it)).any(|it| it == world.into())
    };
    for imp in imps.into_iter().filter(|&it| heap.is_valid(it)) {
        let (Life { is_playing, ticks }, is_in) = (&heap[imp].life, actors.contains(&imp.upcast()));
        assert_eq!(*ticks, u32::from(is_in), "{imp:?}");
        assert!(*is_playing == is_in || !is_hosted(heap, imp.into()), "imp {imp:?}");
    }
    for trinket in trinkets.into_iter().filter(|&it| heap.is_valid(it)) {
        let (Life { is_playing, ticks }, owner) = (&heap[trinket].life, trinket.get_owner(heap));
        let is_in = actors.contains(&owner) && heap[owner].components().contains(&trinket.upcast());
        assert_eq!(*ticks, u32::from(is_in), "{trinket:?} of {owner:?}");
        assert!(*is_playing == is_in || !is_hosted(heap, trinket.into()), "trinket {trinket:?}");
    }
}

fn play(heap: &mut Heap, world: ObjectPtr<World>) {
    let mut saves = Saves::new();
    for _ in 0..50 {
        director(heap).mischief = roll(heap, 3) as u32;
        match roll(heap, 14) {
            0..3 => {
                let (steps, fails) = (1 + roll(heap, 3), roll(heap, 4) == 0);
                _ = heap.transact("step", |heap| {
                    (0..steps).for_each(|_| step(heap, &mut saves));
                    if fails && steps == 1 {
                        world.shut_down(heap);
                    }
                    if fails { Err(uobject::Error::other("no")) } else { Ok(()) }
                });
                // A rollback does not restore the root set.
                heap.add_to_root(world);
            }
            3..5 => _ = heap.undo(),
            5 => _ = heap.redo(),
            6 => _ = heap.collect(),
            7 => check(heap, world),
            _ => step(heap, &mut saves),
        }
    }
    check(heap, world);
}

#[test]
fn a_world_stays_consistent_whatever_happens() {
    for seed in 0..200 {
        println!("seed {seed}");
        let (mut heap, world) = stage();
        let director = director(&mut heap);
        (director.random, director.world) = (Some(Rng::with_seed(seed)), world.into());
        play(&mut heap, world);
    }
}

#[test]
fn a_long_game_leaves_the_lists_no_longer() {
    let (mut heap, world) = stage();
    let (level, host) =
        (heap[world].persistent_level(), world.spawn_actor::<Actor>(&mut heap).unwrap());
    let mut most_in = |frames| {
        let frame = |_| {
            let cave = world.add_level(&mut heap, "Cave").unwrap();
            world.spawn_actor::<Actor>(&mut heap).unwrap().destroy(&mut heap);
            host.add_component::<ActorComponent>(&mut heap).unwrap().destroy(&mut heap);
            world.unload_level(&mut heap, cave).unwrap();
            world.tick(&mut heap, 1.0);
            heap.collect();
            // Only `Debug` shows the lists that are not properties.
            format!("{:?}", (&heap[world], &heap[level], &heap[host])).matches(',').count()
        };
        (0..frames).map(frame).max().unwrap()
    };
    assert!(most_in(50) >= most_in(500));
}
