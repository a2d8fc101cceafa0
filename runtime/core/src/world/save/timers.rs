//! Timers and scheduled tasks in save games.

use super::state::{RestoredObjects, RestoredState, SavedState, Saving};
use crate::reflect::{ClassFlags, Value};
use crate::serial::excerpt;
use crate::world::scheduler::{self, Key, Scheduler, Task, Timer, TimerHandle};
use crate::world::{World, resume, timers};
use crate::{Error, ErrorKind, Heap, ObjectId, ObjectPtr, Result, WeakObjectPtr, ustruct};

/// No game sets this many timers for one object, so the count cannot overflow after a damaged save.
const LAST_SERIAL: u64 = u64::MAX / 2;

/// When a [`Task`] is due, as a save game holds that.
#[ustruct(module = "Engine")]
#[derive(Debug)]
pub struct SavedTimer {
    #[uproperty]
    world: WeakObjectPtr<World>,
    #[uproperty]
    serial: u64,
    #[uproperty]
    seconds_left: f64,
    #[uproperty]
    span: f64,
    #[uproperty]
    is_paused: bool,
    /// Its rank among all that wait, which decides between those that are due together.
    #[uproperty]
    order: u32,
}

impl SavedTimer {
    fn world(&self, heap: &Heap, owner: ObjectId) -> Option<ObjectPtr<World>> {
        self.world.get(heap).or_else(|| heap.world_of(owner))
    }

    /// Checks one that has been read, for [`SavedState::prepare`].
    ///
    /// # Errors
    ///
    /// If it is damaged, or there is no world for it to wait in.
    pub fn check(&self, heap: &Heap, owner: ObjectId) -> Result<()> {
        let is_sound = self.seconds_left.is_finite()
            && (0.0..=f64::MAX).contains(&self.span)
            && (1..LAST_SERIAL).contains(&self.serial);
        if !is_sound {
            return Err(Error::new(ErrorKind::Corrupt, "a timer is damaged; correct the file"));
        }
        let message = "a timer has no world to wait in, and has ended; restore its object into one";
        self.world(heap, owner).map(drop).ok_or_else(|| Error::new(ErrorKind::NotFound, message))
    }

    fn restore(
        &self,
        heap: &mut Heap,
        owner: ObjectId,
        timer: Timer,
        task: Option<Box<dyn Task>>,
    ) -> Option<TimerHandle> {
        self.check(heap, owner).ok()?;
        let (world, key) = (self.world(heap, owner)?, (owner, self.serial));
        let restored = Some(resume::ticks(heap, world));
        let scheduler = heap.extension_mut::<Scheduler>();
        scheduler.remove(key);
        scheduler.count_up_to(owner, self.serial);
        let order = scheduler.first_restored + u64::from(self.order);
        let (span, is_paused) = (self.span, self.is_paused);
        let timer = Timer { world, order, span, is_paused, restored, ..timer };
        scheduler::insert(heap, key, timer, self.seconds_left, task);
        Some(TimerHandle::of(key))
    }
}

impl Scheduler {
    /// Lets a task go on that was [saved](Task::save) with `timer`, under the handle that it had. Call
    /// it from [`SavedState::restore`], by when the earlier tasks of the restored objects have ended.
    ///
    /// It gives `None` where [`SavedTimer::check`] fails.
    pub fn restore(
        heap: &mut Heap,
        owner: ObjectId,
        timer: &SavedTimer,
        task: Box<dyn Task>,
    ) -> Option<TimerHandle> {
        timer.restore(heap, owner, Timer::default(), Some(task))
    }

    /// The count never goes back, so that no old handle names a new timer.
    fn count_up_to(&mut self, owner: ObjectId, serial: u64) {
        let last = self.serials.entry(owner).or_default();
        *last = serial.max(*last);
    }
}

/// Ends what waits for the restored objects, and sets aside an order for each timer of the file.
pub(super) fn before_restore(heap: &mut Heap, objects: &RestoredObjects) {
    heap.with_extension(|scheduler: &mut Scheduler, heap| {
        let is_restored = |key: &&Key| objects.has_slot_of(key.0) && heap.exists(key.0);
        for key in Vec::from_iter(scheduler.timers.keys().filter(is_restored).copied()) {
            scheduler.remove(key);
        }
        scheduler.first_restored = scheduler.next_order + 1;
        scheduler.next_order += 1 << u32::BITS;
    });
}

/// A timer that calls a method.
#[ustruct(module = "Engine")]
struct TimerCall {
    #[uproperty]
    function: String,
    #[uproperty]
    period: f64,
    #[uproperty]
    timer: SavedTimer,
}

crate::saved_state!(TimerCall);

/// Whether a save that lacks the owner of this timer has lost something.
fn is_missed(heap: &Heap, saving: &Saving<'_>, owner: ObjectId, timer: &Timer) -> bool {
    let chain = || std::iter::once(owner).chain(heap.outers(owner));
    (saving.contains(timer.world) || chain().any(|it| saving.contains(it)))
        && !chain().any(|it| heap.class_of(it).flags().contains(ClassFlags::TRANSIENT))
}

impl SavedState for TimerCall {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        let Some(scheduler) = heap.extension::<Scheduler>() else { return Ok(()) };
        let alive = scheduler.timers.iter().filter(|(key, timer)| timer.is_alive(heap, key.0));
        let mut alive = Vec::from_iter(alive);
        alive.sort_unstable_by_key(|it| (it.1.order, it.0));
        for (order, (key, timer)) in (0..).zip(alive) {
            let (owner, task) = (key.0, scheduler.tasks.get(key).map(|it| &it.task));
            let function = timer.function.unwrap_or_default();
            if saving.contains(owner) {
                let Timer { world, span, is_paused, period, .. } = *timer;
                let (world, serial, seconds_left) = (world.into(), key.1, timer.seconds_left(heap));
                let timer = SavedTimer { world, serial, seconds_left, span, is_paused, order };
                match task {
                    Some(task) => task.save(saving, owner, timer),
                    None => saving.attach(owner, Self { function: function.into(), period, timer }),
                }
            } else if is_missed(heap, saving, owner, timer) {
                let what =
                    task.map_or_else(|| format!("a timer of `{function}`"), |it| it.describe());
                let cure = "keep the object in a `save_game` property, or save its game instance";
                saving.skip(owner, format!("{what} is not saved, since its object is not; {cure}"));
            }
        }
        Ok(())
    }

    fn prepare(&self, heap: &Heap, owner: ObjectId) -> Result<Vec<(String, Value)>> {
        self.timer.check(heap, owner)?;
        let period = if self.period == 0.0 { Ok(()) } else { timers::check_period(self.period) };
        let found = period.and_then(|()| timers::find_function(heap, owner, &self.function));
        let name = excerpt(&self.function);
        found
            .map(|_| Vec::new())
            .map_err(|error| error.context(format_args!("the timer of `{name}` has ended")))
    }

    fn restore(heap: &mut Heap, _: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        for RestoredState { owner, state: Self { function, period, timer }, .. } in states {
            if let Ok(function) = timers::find_function(heap, owner, &function) {
                let call = Timer { function: Some(function), period, ..Timer::default() };
                timer.restore(heap, owner, call, None);
            }
        }
    }

    fn reconnect(heap: &mut Heap, new_handle: &dyn Fn(ObjectId) -> ObjectId) {
        let tasks = heap.extension_mut::<Scheduler>().tasks.values_mut();
        tasks.for_each(|it| it.task.reconnect(new_handle));
    }
}

/// How many timers an object has had, if the last has ended. A saved handle may still have its number.
#[ustruct(module = "Engine")]
struct TimerCount {
    #[uproperty]
    last_serial: u64,
}

crate::saved_state!(TimerCount);

impl SavedState for TimerCount {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        let Some(Scheduler { serials, timers, .. }) = heap.extension() else { return Ok(()) };
        for (&owner, &last_serial) in serials {
            // A task may be left out of the save.
            let last = timers.get(&(owner, last_serial)).filter(|it| it.function.is_some());
            if saving.contains(owner) && last.is_none_or(|it| !it.is_alive(heap, owner)) {
                saving.attach(owner, Self { last_serial });
            }
        }
        Ok(())
    }

    fn restore(heap: &mut Heap, _: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        for RestoredState { owner, state, .. } in states {
            let last = state.last_serial.min(LAST_SERIAL);
            heap.extension_mut::<Scheduler>().count_up_to(owner, last);
        }
    }
}
