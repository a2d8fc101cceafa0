//! Timers and scheduled tasks in save games.

use super::state::{RestoredObjects, RestoredState, SavedState, Saving};
use crate::reflect::{ClassFlags, Value};
use crate::serial::excerpt;
use crate::world::initial::Setting;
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
        self.last_serial = serial.max(self.last_serial);
    }
}

/// Ends what waits for the restored objects, and sets aside an order for each timer of the file.
pub(super) fn before_restore(heap: &mut Heap, objects: &RestoredObjects) {
    heap.with_extension(|scheduler: &mut Scheduler, heap| {
        let is_restored = |key: &&Key| objects.has_slot_of(key.0) && heap.exists(key.0);
        for key in Vec::from_iter(scheduler.timers.keys().filter(is_restored).copied()) {
            scheduler.remove(key);
        }
        scheduler.initial.retain(|key, initial| {
            let is_restored = objects.has_slot_of(key.0) && heap.exists(key.0);
            if is_restored {
                (initial.is_cleared, initial.restored) = (false, None);
            }
            !is_restored || !initial.settings.is_empty()
        });
        scheduler.first_restored = scheduler.next_order + 1;
        scheduler.next_order += 1 << u32::BITS;
    });
}

/// Lets the handles that objects got as they began play name the restored timers of the same methods.
fn pair_with_restored(scheduler: &mut Scheduler, objects: &RestoredObjects) {
    let Scheduler { initial, timers, .. } = scheduler;
    for (&(owner, function), initial) in initial.iter_mut().filter(|it| objects.has_slot_of(it.0.0))
    {
        let own = timers.range((owner, 0)..=(owner, u64::MAX));
        let serials = own.filter(|it| it.1.function == Some(function)).map(|it| it.0.1);
        let known = Vec::from_iter(initial.settings.iter().map(|it| it.serial));
        let mut others = serials.filter(|it| !known.contains(it));
        for setting in &mut initial.settings {
            let is_back = timers.contains_key(&(owner, setting.serial));
            setting.restored_as = if is_back { None } else { others.next() };
        }
    }
}

/// Starts anew each timer that a restored object set as it began play, if the save knows nothing of it.
/// An object that the restore had made would set it too.
pub(super) fn after_restore(heap: &mut Heap, objects: &RestoredObjects) {
    if heap.extension::<Scheduler>().is_some() {
        pair_with_restored(heap.extension_mut(), objects);
    }
    let Some(scheduler) = heap.extension::<Scheduler>() else { return };
    let mut unknown = Vec::new();
    for (&(owner, function), initial) in &scheduler.initial {
        if initial.restored.is_none() && objects.has_slot_of(owner) && heap.is_valid(owner) {
            let settings = initial.settings.iter().filter(|it| heap.is_valid(it.world));
            unknown.extend(settings.map(|&it| (owner, function, it)));
        }
    }
    unknown.sort_unstable_by_key(|it| it.2.serial);
    for (owner, function, Setting { serial, world, seconds, period, .. }) in unknown {
        let function = Some(function);
        let mut timer = Timer { world, span: seconds, period, function, ..Timer::default() };
        let scheduler = heap.extension_mut::<Scheduler>();
        // It keeps its handle, unless the save has given that to another.
        if scheduler.timers.contains_key(&(owner, serial)) {
            scheduler::start(heap, owner, timer, None);
        } else {
            scheduler.next_order += 1;
            timer.order = scheduler.next_order;
            scheduler::insert(heap, (owner, serial), timer, seconds, None);
        }
    }
}

/// A timer that calls a method.
#[ustruct(module = "Engine")]
struct TimerCall {
    #[uproperty]
    function: String,
    #[uproperty]
    period: f64,
    /// Its object set one for this method as it began play.
    #[uproperty]
    is_initial: bool,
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
        let mut owners = saving.among(&mut scheduler.serials.keys().copied());
        owners.retain(|it| !scheduler.other_owners.contains(it));
        let all = owners
            .iter()
            .chain(&scheduler.other_owners)
            .flat_map(|&it| scheduler.timers.range((it, 0)..=(it, u64::MAX)));
        let alive = all.filter(|(key, timer)| timer.is_alive(heap, key.0));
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
                    None => {
                        let is_initial = scheduler.initial.contains_key(&(owner, function));
                        saving.attach(
                            owner,
                            Self { function: function.into(), period, is_initial, timer },
                        );
                    }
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
        for RestoredState { owner, state: Self { function, period, is_initial, timer }, .. } in
            states
        {
            if let Ok(function) = timers::find_function(heap, owner, &function) {
                let call = Timer { function: Some(function), period, ..Timer::default() };
                timer.restore(heap, owner, call, None);
                let initial = &mut heap.extension_mut::<Scheduler>().initial;
                if is_initial || initial.contains_key(&(owner, function)) {
                    initial.entry((owner, function)).or_default().restored = Some(0);
                }
            }
        }
    }

    fn reconnect(heap: &mut Heap, new_handle: &dyn Fn(ObjectId) -> ObjectId) {
        let tasks = heap.extension_mut::<Scheduler>().tasks.values_mut();
        tasks.for_each(|it| it.task.reconnect(new_handle));
    }
}

/// A method for which its object set a timer as it began play, and that has none now.
#[ustruct(module = "Engine")]
struct EndedTimer {
    #[uproperty]
    function: String,
    #[uproperty]
    is_cleared: bool,
}

crate::saved_state!(EndedTimer);

impl SavedState for EndedTimer {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        let Some(Scheduler { initial, timers, serials, .. }) = heap.extension() else {
            return Ok(());
        };
        for owner in saving.among(&mut serials.keys().copied()) {
            let own = initial.range((owner, "")..).take_while(|it| it.0.0 == owner);
            for (&(_, function), initial) in own {
                let mut waiting = timers.range((owner, 0)..=(owner, u64::MAX));
                if saving.contains(owner) && !waiting.any(|it| it.1.function == Some(function)) {
                    saving.attach(
                        owner,
                        Self { function: function.into(), is_cleared: initial.is_cleared },
                    );
                }
            }
        }
        Ok(())
    }

    fn restore(heap: &mut Heap, _: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        for RestoredState { owner, state, .. } in states {
            let Ok(function) = timers::find_function(heap, owner, &state.function) else {
                continue;
            };
            let ticks = resume::ticks(heap, heap.typed_outer(owner).unwrap_or_default());
            let scheduler = heap.extension_mut::<Scheduler>();
            // By this, the end of a cycle knows that there is an owner to look at.
            scheduler.count_up_to(owner, 0);
            let initial = scheduler.initial.entry((owner, function)).or_default();
            (initial.is_cleared, initial.restored) = (state.is_cleared, Some(ticks));
        }
    }
}

/// The number of an object's last timer, if that has ended. A saved handle may still have it.
#[ustruct(module = "Engine")]
struct TimerCount {
    #[uproperty]
    last_serial: u64,
}

crate::saved_state!(TimerCount);

impl SavedState for TimerCount {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        let Some(Scheduler { serials, timers, .. }) = heap.extension() else { return Ok(()) };
        for owner in saving.among(&mut serials.keys().copied()) {
            let Some(&last_serial) = serials.get(&owner) else { continue };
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
