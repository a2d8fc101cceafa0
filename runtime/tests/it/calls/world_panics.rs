//! One event that panics stops no other.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::prelude::*;

use super::world::{Drone, Motor, drone, lines, stage};

#[uclass(extends = Actor, module = "Calls")]
pub struct Dud {
    /// The event in which it panics.
    #[uproperty]
    pub fails_in: String,
    pub ticks: u32,
    pub ends: u32,
}

#[uclass]
impl Dud {
    #[ufunction(override)]
    fn begin_play(&mut self) {
        assert!(self.fails_in != "begin_play", "dud begin_play");
    }

    #[ufunction(override)]
    fn tick(&mut self, _seconds: f32) {
        self.ticks += 1;
        assert!(self.fails_in != "tick", "dud tick");
    }

    #[ufunction(override)]
    fn end_play(&mut self, _reason: EndPlayReason) {
        self.ends += 1;
        assert!(self.fails_in != "end_play", "dud end_play");
    }
}

#[uclass(extends = ActorComponent, module = "Calls")]
pub struct DudPart {
    #[uproperty]
    pub fails_in: String,
    pub ticks: u32,
    pub ends: u32,
}

#[uclass]
impl DudPart {
    #[ufunction(override)]
    fn begin_play(&mut self) {
        assert!(self.fails_in != "begin_play", "part begin_play");
    }

    #[ufunction(override)]
    fn tick(&mut self, _seconds: f32) {
        self.ticks += 1;
        assert!(self.fails_in != "tick", "part tick");
    }

    #[ufunction(override)]
    fn end_play(&mut self, _reason: EndPlayReason) {
        self.ends += 1;
        assert!(self.fails_in != "end_play", "part end_play");
    }
}

#[track_caller]
fn panic_of<R>(run: impl FnOnce() -> R) -> &'static str {
    let panic = catch_unwind(AssertUnwindSafe(run)).err().expect("it should panic");
    *panic.downcast().unwrap()
}

fn dud(heap: &mut Heap, level: ObjectPtr<Level>, event: &str) -> ObjectPtr<Dud> {
    heap.add_in(level, Dud { fails_in: event.into(), ..Dud::default() })
}

fn part(heap: &mut Heap, actor: impl Into<ObjectId>, event: &str) -> ObjectPtr<DudPart> {
    heap.add_in(actor, DudPart { fails_in: event.into(), ..DudPart::default() })
}

#[test]
fn an_actor_that_panics_in_every_tick_stops_no_other() {
    let (mut heap, world) = stage();
    let level = heap[world].persistent_level();
    let bad = dud(&mut heap, level, "tick");
    let (bad_part, good_part) = (part(&mut heap, bad, "tick"), part(&mut heap, bad, ""));
    let [_, b] = ["a", "b"].map(|label| drone(&mut heap, world, label));
    b.destroy(&mut heap);
    lines(&mut heap);
    for _ in 0..2 {
        assert_eq!(panic_of(|| world.tick(&mut heap, 1.0)), "dud tick");
    }
    assert_eq!(lines(&mut heap), ["a ticks 1", "b ends Destroyed", "a ticks 1"]);
    assert_eq!([heap[bad].ticks, heap[bad_part].ticks, heap[good_part].ticks], [2; 3]);
}

#[test]
fn a_component_that_panics_as_it_begins_is_the_only_one_not_to_tick() {
    let (mut heap, world) = stage();
    let mut bad = ObjectPtr::null();
    let prepare = |actor: ObjectPtr<Drone>, heap: &mut Heap| {
        bad = part(heap, actor, "begin_play");
        actor.add_component::<Motor>(heap).map(drop)
    };
    let spawn = || world.spawn_actor_with(&mut heap, NewObject::new(), prepare);
    assert_eq!(panic_of(spawn), "part begin_play");
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), ["motor begins", "drone begins", "drone ticks 1", "motor ticks"]);
    world.shut_down(&mut heap);
    assert_eq!((heap[bad].ticks, heap[bad].ends), (0, 1));
}

#[test]
fn a_level_begins_whole_though_an_actor_panics() {
    let (mut heap, world) = stage();
    let design = heap.add(Level::default());
    dud(&mut heap, design, "begin_play");
    design.spawn_actor::<Drone>(&mut heap).unwrap();
    assert_eq!(panic_of(|| world.load_level(&mut heap, design)), "dud begin_play");
    assert_eq!(lines(&mut heap), ["drone begins"]);
    world.tick(&mut heap, 1.0);
    let bad = world.actors_of::<Dud>(&heap)[0];
    world.shut_down(&mut heap);
    assert_eq!((heap[bad].ticks, heap[bad].ends), (0, 1));
}

#[test]
fn the_destroyed_all_end_in_the_tick_of_the_panic() {
    let (mut heap, world) = stage();
    let level = heap[world].persistent_level();
    let bad = dud(&mut heap, level, "end_play");
    let parts = [(); 2].map(|()| part(&mut heap, bad, "end_play"));
    let other = drone(&mut heap, world, "a");
    world.tick(&mut heap, 1.0);

    assert_eq!(panic_of(|| parts[0].destroy(&mut heap)), "part end_play");
    assert!(!heap.is_valid(parts[0]) && heap[bad].components() == [parts[1].upcast()]);
    bad.destroy(&mut heap);
    other.destroy(&mut heap);
    assert_eq!(panic_of(|| world.tick(&mut heap, 1.0)), "dud end_play");
    assert!(heap[world].actors().is_empty() && !heap.is_valid(other) && !heap.is_valid(parts[1]));
    assert_eq!([heap[bad].ends, heap[parts[0]].ends, heap[parts[1]].ends], [1; 3]);
}

#[test]
fn a_load_ends_all_that_it_leaves_out() {
    let (mut heap, world) = stage();
    let bytes = heap.save(world, Format::Binary).unwrap();
    let levels = ["A", "B"].map(|name| world.add_level(&mut heap, name).unwrap());
    let duds = levels.map(|level| dud(&mut heap, level, "end_play"));
    world.tick(&mut heap, 1.0);
    let options = LoadOptions::new().existing(world);
    assert_eq!(panic_of(|| heap.load_with::<World>(&bytes, &options)), "dud end_play");
    assert_eq!(
        (duds.map(|it| heap[it].ends), levels.map(|it| heap.is_valid(it))),
        ([1; 2], [false; 2])
    );
    // The panic takes the load back, but what has ended stays gone.
    world.tick(&mut heap, 1.0);
    assert_eq!((heap[world].levels().count(), heap[world].actors().len()), (1, 0));
}

#[test]
fn an_actor_whose_preparation_panics_is_gone() {
    let (mut heap, world) = stage();
    let spawn = || world.spawn_actor_with(&mut heap, NewObject::<Dud>::new(), |_, _| panic!("no"));
    assert_eq!(panic_of(spawn), "no");
    assert_eq!(heap.objects::<Dud>().count(), 0);
}

#[uclass(module = "Calls")]
pub struct Fusebox {
    #[uproperty]
    pub on_surge: MulticastDelegate,
    pub trips: u32,
}

#[uclass]
impl Fusebox {
    #[ufunction]
    fn blow(&mut self) {
        panic!("blown");
    }

    #[ufunction]
    fn trip(&mut self) {
        self.trips += 1;
    }
}

#[test]
fn a_listener_that_panics_stops_no_other() {
    let mut heap = Heap::new();
    let fuses = heap.add(Fusebox::default());
    heap[fuses].on_surge.add(fuses, Fusebox::FN_BLOW);
    heap[fuses].on_surge.add(fuses, Fusebox::FN_TRIP);
    assert_eq!(panic_of(|| heap.broadcast(fuses, |it| &it.on_surge, ())), "blown");
    assert_eq!(heap[fuses].trips, 1);
}
