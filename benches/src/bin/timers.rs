//! What a tick pays for timers that wait and for actors whose tick is off, beside a tick without them.

use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

const COUNT: usize = 100_000;
const TICKS: usize = 100_000;
const FRAME: f32 = 1.0 / 64.0;

#[uclass]
struct Alarm {
    rings: usize,
}

#[uclass]
impl Alarm {
    #[ufunction]
    fn ring(&mut self) {
        self.rings += 1;
    }
}

#[uclass(extends = Actor)]
struct Walker {
    steps: usize,
}

#[uclass]
impl Walker {
    #[ufunction(override)]
    fn tick(&mut self, _delta_seconds: f32) {
        self.steps += 1;
    }
}

/// Times the ticks of a world with one ticking actor, and whatever `fill` adds.
fn ticks(fill: fn(&mut Heap, ObjectPtr<World>)) -> impl FnMut() -> f64 {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    let walker = world.spawn_actor::<Walker>(&mut heap).unwrap();
    fill(&mut heap, world);
    (0..2).for_each(|_| world.tick(&mut heap, FRAME));
    move || {
        heap[walker].steps = 0;
        let (ns, ()) = time(TICKS, || (0..TICKS).for_each(|_| world.tick(&mut heap, FRAME)));
        assert_eq!(heap.objects::<Walker>().map(|it| heap[it].steps).sum::<usize>(), TICKS);
        assert!(heap.objects::<Alarm>().all(|it| heap[it].rings == 0));
        ns
    }
}

fn waiting() {
    let fill = |heap: &mut Heap, world: ObjectPtr<World>| {
        for number in 0..COUNT {
            let alarm = heap.add(Alarm::default());
            assert!(!world.set_timer(heap, alarm, Alarm::FN_RING, 1e6 + number as f64).is_null());
        }
    };
    Case::new("A tick of one actor")
        .contender("with 100,000 timers, none due", ticks(fill))
        .contender("with none", ticks(|_, _| {}))
        .target("with 100,000 timers, none due", Target::Within(1.2), &["with none"])
        .run();
}

fn tick_off() {
    fn idle<const COUNT: usize>(heap: &mut Heap, world: ObjectPtr<World>) {
        for _ in 0..COUNT {
            world.spawn_actor::<Walker>(heap).unwrap().set_tick_enabled(heap, false);
        }
    }
    Case::new("A tick of one actor, beside others whose tick is off")
        .contender("100,000 others", ticks(idle::<COUNT>))
        .contender("one other", ticks(idle::<1>))
        .contender("no other", ticks(idle::<0>))
        .target("100,000 others", Target::Within(1.2), &["one other"])
        .run();
}

fn firing() {
    let set_and_fire = || {
        let mut heap = Heap::new();
        let (world, mut rng) = (heap.add(World::default()), fastrand::Rng::with_seed(1));
        let alarms = Vec::from_iter((0..COUNT).map(|_| heap.add(Alarm::default())));
        let (ns, ()) = time(COUNT, || {
            alarms
                .iter()
                .for_each(|&it| _ = world.set_timer(&mut heap, it, Alarm::FN_RING, rng.f32()));
            (0..64).for_each(|_| world.tick(&mut heap, FRAME));
        });
        assert!(alarms.iter().all(|&it| heap[it].rings == 1));
        ns
    };
    Case::new("Set and fire one of 100,000 timers").contender("uobject", set_and_fire).run();
}

fn main() {
    uobject_benches::main(&[("waiting", waiting), ("tick_off", tick_off), ("firing", firing)]);
}
