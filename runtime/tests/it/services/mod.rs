//! Timers, the control of ticks and time, and subsystems.

mod beginning;
#[cfg(feature = "blueprint")]
mod graphs;
mod saving;
mod subsystems;
mod ticking;
mod timers;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::prelude::*;
use uobject::world::{Scheduler, Task, TimerMode};
use uobject::{ErrorKind, Result};

const FORMATS: [Format; 2] = [Format::Binary, Format::Json];

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn say(line: impl Into<String>) {
    LOG.with_borrow_mut(|log| log.push(line.into()));
}

/// What has been said since the last call.
fn heard() -> String {
    LOG.take().join(", ")
}

#[uclass(module = "Services", extends = Actor, blueprintable)]
struct SvBell {
    /// If it is not zero, `begin_play` sets a looping timer of this period, and turns the tick off.
    #[uproperty]
    period: f32,
    #[uproperty(blueprint_read_write, save_game)]
    timer: TimerHandle,
    #[uproperty(save_game)]
    ticks: u32,
    unsaved_timer: TimerHandle,
}

#[uclass]
impl SvBell {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        let (world, period) = (heap.world_of(this).unwrap(), heap[this].period);
        if period > 0.0 {
            heap[this].unsaved_timer = world.set_looping_timer(heap, this, Self::FN_RING, period);
            this.set_tick_enabled(heap, false);
        }
    }

    #[ufunction(override)]
    fn tick(&mut self, _delta_seconds: f32) {
        self.ticks += 1;
    }

    #[ufunction(blueprint_callable, blueprint_native_event)]
    fn ring(this: ObjectPtr<Self>, heap: &mut Heap) {
        say(heap.name_of(this).to_string());
    }

    #[ufunction(blueprint_callable, renamed_from = "bang")]
    fn knock(&mut self) {
        say("knock");
    }

    #[ufunction]
    fn clear(this: ObjectPtr<Self>, heap: &mut Heap) {
        say(Scheduler::cancel(heap, heap[this].timer).to_string());
    }

    #[ufunction]
    fn again(this: ObjectPtr<Self>, heap: &mut Heap) {
        say("again");
        heap.world_of(this).unwrap().set_timer(heap, this, Self::FN_AGAIN, 0.0);
    }

    #[ufunction]
    fn count(&mut self) {
        self.ticks += 1;
    }

    #[ufunction]
    fn crack(&mut self) {
        std::panic::resume_unwind(Box::new("a bell cracked"));
    }

    #[ufunction(blueprint_callable)]
    fn tell(&mut self, text: String) {
        say(text);
    }
}

/// A world, in a game whose design `Tower` has the bell `Placed`, which rings every two seconds.
struct Run {
    heap: Heap,
    world: ObjectPtr<World>,
}

impl Run {
    fn new() -> Self {
        let mut heap = Heap::new();
        let world = heap.add(World::default());
        heap.add_to_root(world);
        let package = heap.new_package("/Game/Tower").unwrap();
        let design = heap.create(NewObject::<Level>::new().outer(package).name("Tower")).unwrap();
        heap.add_to_root(design);
        let placed = heap.create(NewObject::<SvBell>::new().outer(design).name("Placed")).unwrap();
        heap[placed].period = 2.0;
        Self { heap, world }
    }

    fn with_tower() -> Self {
        let mut run = Self::new();
        let design = run.heap.find("/Game/Tower.Tower").unwrap();
        run.world.load_level(&mut run.heap, design).unwrap();
        run
    }

    fn spawn(&mut self, name: &str) -> ObjectPtr<SvBell> {
        let request = NewObject::new().name(name);
        self.world.spawn_actor_with(&mut self.heap, request, |_, _| Ok(())).unwrap()
    }

    #[track_caller]
    fn bell(&self, name: &str) -> ObjectPtr<SvBell> {
        let all = self.world.actors_of::<SvBell>(&self.heap);
        all.into_iter().find(|&it| self.heap.name_of(it) == name).expect(name)
    }

    /// Spawns a bell that rings after `seconds`, and has the handle.
    fn ringing(&mut self, name: &str, seconds: f64, mode: TimerMode) -> TimerHandle {
        let bell = self.spawn(name);
        let timer = self.world.try_set_timer(&mut self.heap, bell, "ring", seconds, mode).unwrap();
        self.heap[bell].timer = timer;
        timer
    }

    fn tick(&mut self, seconds: f32) -> String {
        self.world.tick(&mut self.heap, seconds);
        heard()
    }

    fn left(&self, timer: TimerHandle) -> Option<f64> {
        self.world.timer_time_left(&self.heap, timer)
    }

    fn save(&self, format: Format) -> Vec<u8> {
        let options = SaveOptions::new(format).save_game();
        let (save, report) = self.heap.save_with_report(self.world, &options).unwrap();
        assert!(report.is_empty(), "{report}");
        save
    }

    fn try_restore(&mut self, save: impl AsRef<[u8]>) -> Report {
        let options = LoadOptions::new().existing(self.world);
        self.heap.load_with::<World>(save.as_ref(), &options).unwrap().report
    }

    #[track_caller]
    fn restore(&mut self, save: impl AsRef<[u8]>) {
        let report = self.try_restore(save);
        assert!(report.is_empty(), "{report}");
        self.heap.collect();
    }
}
