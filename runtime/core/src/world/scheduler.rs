//! What waits for time to pass in a world: timers, and the tasks of other systems.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Bound;

use foldhash::{HashMap, HashSet};

use super::initial::{self, InitialTimers};
use super::{Actor, ActorComponent, World, resume, ticking};
use crate::call::private::report;
use crate::heap::{Extension, FirstPanic};
use crate::{Collector, Error, ErrorKind, Heap, Object, ObjectId, ObjectPtr, Result};
use crate::{WeakObjectPtr, ustruct};

/// Ticks are `f32`, so those that are meant to add up to a wait may fall short of it by this part.
const TOLERANCE: f64 = 2.0 * f32::EPSILON as f64;

/// How often one timer fires in one tick at most, so that a tick of years ends. The rest come later.
const MOST_FIRINGS: u32 = 1 << 20;

/// Names one timer for ever. The default names none.
///
/// In a `save_game` property it names the same timer after a restore, and after the timer's level has
/// been streamed out and in. It keeps nothing alive.
#[ustruct(blueprint_type, module = "Engine")]
#[derive(Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerHandle {
    #[uproperty(save_game)]
    owner: WeakObjectPtr<Object>,
    /// No two timers that a heap sets have the same, so the handle in a copy of the owner names none.
    #[uproperty(save_game)]
    serial: u64,
}

impl TimerHandle {
    /// Whether it has never named a timer, as when setting one has failed.
    #[must_use]
    pub fn is_null(self) -> bool {
        self.serial == 0
    }

    pub(super) fn of((owner, serial): Key) -> Self {
        Self { owner: ObjectPtr::<Object>::from_id(owner).into(), serial }
    }

    pub(super) fn key(self) -> Key {
        (self.owner.into(), self.serial)
    }
}

/// Work that the [`Scheduler`] holds until its time has come, such as a suspended script.
pub trait Task: Send + Sync + 'static {
    /// What it is, for reports: "a coroutine of `Goblin.patrol`".
    fn describe(&self) -> String;

    /// Does the work for the object that it was scheduled with. To repeat, it schedules a task again.
    fn run(self: Box<Self>, heap: &mut Heap, owner: ObjectId);

    /// Reports the objects that it keeps alive. Its owner should not be among them.
    fn add_roots(&self, _collector: &mut Collector) {}

    /// Replaces each handle that it holds, when objects have come back with new ones.
    fn reconnect(&mut self, _new_handle: &dyn Fn(ObjectId) -> ObjectId) {}

    /// Joins a save game that holds its owner, by attaching a [`SavedState`](super::SavedState) that
    /// has `timer` as a property. That type's `restore` calls [`Scheduler::restore`].
    ///
    /// By default, the save reports that the task is not in it.
    #[cfg(feature = "saving")]
    fn save(&self, saving: &mut super::Saving<'_>, owner: ObjectId, _timer: super::SavedTimer) {
        let what = self.describe();
        saving.skip(owner, format!("{what} cannot be saved; start it again after a restore"));
    }
}

/// The owner and the serial number of a timer.
pub(super) type Key = (ObjectId, u64);

/// When a timer is due, as an integer that sorts as the time does; then what decides a tie.
type Place = (i64, u64, Key);

#[derive(Clone, Copy, Default)]
pub(super) struct Timer {
    pub(super) world: ObjectPtr<World>,
    /// On its world's clock. While it is paused, the time that is left.
    pub(super) due: f64,
    pub(super) is_paused: bool,
    /// The seconds from when it was set until it is due.
    pub(super) span: f64,
    /// Zero unless it loops.
    pub(super) period: f64,
    /// `None` for a task.
    pub(super) function: Option<&'static str>,
    /// It was set when an Outer of its owner had ended already, as for loot that an actor has left.
    pub(super) outlives_outers: bool,
    /// Greater for those that were set later.
    pub(super) order: u64,
    /// The [ticks](resume::ticks) of its world when it was restored.
    pub(super) restored: Option<u64>,
    /// It has been given to a `begin_play` in place of a new timer.
    pub(super) has_won: bool,
    /// The tick in which it last fired, and how often.
    pub(super) firings: (u64, u32),
}

impl Timer {
    fn place(&self, key: Key) -> Place {
        let bits = self.due.to_bits().cast_signed();
        (if bits < 0 { bits ^ i64::MAX } else { bits }, self.order, key)
    }

    fn earliest(&self) -> f64 {
        self.due - self.span * TOLERANCE
    }

    /// It is negative for one that is overdue.
    pub(super) fn seconds_left(&self, heap: &Heap) -> f64 {
        if self.is_paused { self.due } else { self.due - heap[self.world].clock }
    }

    /// The objects that it ends with: its owner, and the Outers of that.
    fn holders(&self, heap: &Heap, owner: ObjectId) -> impl Iterator<Item = ObjectId> {
        let all = std::iter::successors(Some(owner), |&id| Some(heap.raw_outer(id)));
        all.take_while(|id| !id.is_null()).take(if self.outlives_outers { 1 } else { usize::MAX })
    }

    /// Whether it may still fire.
    pub(super) fn is_alive(&self, heap: &Heap, owner: ObjectId) -> bool {
        let stays = |id| {
            let actor = heap.get(ObjectPtr::<Actor>::from_id(id));
            heap.is_valid(id) && actor.is_none_or(|it| !it.is_being_destroyed())
        };
        heap.is_valid(self.world) && self.holders(heap, owner).all(stays)
    }
}

pub(super) struct Waiting {
    pub(super) task: Box<dyn Task>,
    /// Its owner has ended. Undo may bring that back, but the task must not keep it from going.
    is_orphan: bool,
    /// Its world holds its references until the present collection ends.
    is_in_world: bool,
}

/// The one queue of each world for [timers](super::WorldMethods::set_timer), Blueprint delays and
/// [`Task`]s of your own.
///
/// They run after the actors have ticked, in the order in which they are due, and the older first among
/// equals. One that is set by another runs in a later tick. None keeps its owner alive, or runs once
/// that has been destroyed.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::world::{Scheduler, Task};
///
/// struct Despawn;
///
/// impl Task for Despawn {
///     fn describe(&self) -> String {
///         "a despawn".into()
///     }
///
///     fn run(self: Box<Self>, heap: &mut Heap, owner: ObjectId) {
///         heap.cast::<Actor>(owner).unwrap().destroy(heap);
///     }
/// }
///
/// let mut heap = Heap::new();
/// let world = heap.add(World::default());
/// let corpse = world.spawn_actor::<Actor>(&mut heap)?;
/// let handle = Scheduler::schedule(&mut heap, world, corpse.into(), 3.0, Box::new(Despawn))?;
/// world.tick(&mut heap, 2.0);
/// assert_eq!(Scheduler::time_left(&heap, handle), Some(1.0));
/// world.tick(&mut heap, 1.0);
/// assert!(!heap.is_valid(corpse));
/// # Ok::<(), uobject::Error>(())
/// ```
#[derive(Default)]
pub struct Scheduler {
    pub(super) timers: BTreeMap<Key, Timer>,
    pub(super) tasks: HashMap<Key, Waiting>,
    /// The timers that are not paused.
    queues: HashMap<ObjectPtr<World>, BTreeSet<Place>>,
    /// The last serial number of each object that has had a timer.
    pub(super) serials: HashMap<ObjectId, u64>,
    /// The greatest of those that there has been.
    pub(super) last_serial: u64,
    pub(super) initial: InitialTimers,
    /// The owners that are no actor or component of their timer's world. Only these can be missing
    /// from a save that has their Outer or that world.
    pub(super) other_owners: HashSet<ObjectId>,
    /// The worlds that have `task_references`.
    holding: Vec<ObjectPtr<World>>,
    pub(super) next_order: u64,
    /// The least order that the latest restore gives.
    pub(super) first_restored: u64,
    /// With more owners than this, the end of a cycle looks for the dead. Young cycles are frequent,
    /// and must not look at every timer.
    owners_to_prune: usize,
}

impl Extension for Scheduler {
    const NAME: &'static str = "scheduled tasks";

    fn add_roots(&self, collector: &mut Collector) {
        let rooted = self.tasks.values().filter(|it| !it.is_orphan && !it.is_in_world);
        rooted.for_each(|it| it.task.add_roots(collector));
    }

    fn cycle_starting(heap: &mut Heap, _: &mut dyn FnMut(&mut Collector), _: Option<usize>) {
        heap.with_extension(|it: &mut Self, heap| {
            it.owners_to_prune = 0;
            it.take_back_references(heap);
            let mut by_world = HashMap::default();
            for (key, waiting) in &mut it.tasks {
                let timer = &it.timers[key];
                waiting.is_orphan = timer.holders(heap, key.0).any(|id| !heap.is_valid(id));
                if !waiting.is_orphan && heap.is_valid(timer.world) {
                    waiting
                        .task
                        .add_roots(by_world.entry(timer.world).or_insert_with(Collector::new));
                }
            }
            for (world, collector) in by_world {
                set_task_references(heap, world, collector.into_ids());
                it.holding.push(world);
            }
            for (key, waiting) in &mut it.tasks {
                waiting.is_in_world = !waiting.is_orphan && heap.is_valid(it.timers[key].world);
            }
        });
    }

    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|it: &mut Self, heap| {
            it.take_back_references(heap);
            if it.serials.len() <= it.owners_to_prune {
                return;
            }
            let is_dead = |(key, timer): &(&Key, &Timer)| {
                !heap.exists(key.0) || !heap.exists(timer.world.id())
            };
            for key in Vec::from_iter(it.timers.iter().filter(is_dead).map(|it| *it.0)) {
                it.remove(key);
            }
            it.queues.retain(|_, queue| !queue.is_empty());
            it.serials.retain(|&owner, _| heap.exists(owner));
            it.other_owners.retain(|&owner| heap.exists(owner));
            it.initial.retain(|key, _| heap.exists(key.0));
            it.owners_to_prune = 2 * it.serials.len();
            it.serials.shrink_to(it.owners_to_prune);
            it.tasks.shrink_to(2 * it.tasks.len());
        });
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("waiting", &self.timers.len()).finish_non_exhaustive()
    }
}

impl Scheduler {
    /// Has `task` run once `world` has ticked for `seconds`, unless `owner` has ended by then.
    ///
    /// # Errors
    ///
    /// If the world or the owner is not valid, or `seconds` is negative or not finite.
    pub fn schedule(
        heap: &mut Heap,
        world: ObjectPtr<World>,
        owner: ObjectId,
        seconds: f64,
        task: Box<dyn Task>,
    ) -> Result<TimerHandle> {
        check(heap, world, owner, seconds)?;
        Ok(start(heap, owner, Timer { world, span: seconds, ..Timer::default() }, Some(task)))
    }

    /// Ends a timer or a task, and returns whether it was waiting.
    pub fn cancel(heap: &mut Heap, handle: TimerHandle) -> bool {
        let (waiting, key) = (Self::get(heap, handle), Self::key_of(heap, handle));
        let this = heap.extension_mut::<Self>();
        this.remove(key);
        let function = waiting.and_then(|it| it.function);
        if let Some(initial) = function.and_then(|it| this.initial.get_mut(&(key.0, it))) {
            (initial.is_cleared, initial.restored) = (true, None);
        }
        waiting.is_some()
    }

    /// Stops or restarts the count of a timer or a task, and returns whether it is waiting.
    pub fn set_paused(heap: &mut Heap, handle: TimerHandle, is_paused: bool) -> bool {
        let Some(timer) = Self::get(heap, handle) else { return false };
        if timer.is_paused != is_paused {
            let left = timer.seconds_left(heap);
            let key = Self::key_of(heap, handle);
            let task = heap.extension_mut::<Self>().remove(key);
            insert(heap, key, Timer { is_paused, ..timer }, left, task);
        }
        true
    }

    /// Whether a timer or a task is waiting, and is paused.
    #[must_use]
    pub fn is_paused(heap: &Heap, handle: TimerHandle) -> bool {
        Self::get(heap, handle).is_some_and(|it| it.is_paused)
    }

    /// The seconds of its world's time until a timer or a task is next due. `None` once it has ended.
    #[must_use]
    pub fn time_left(heap: &Heap, handle: TimerHandle) -> Option<f64> {
        Self::get(heap, handle).map(|it| it.seconds_left(heap).max(0.0))
    }

    /// How many timers and tasks the heap holds. Those of an object that has ended may count until
    /// they are due or it is collected.
    #[must_use]
    pub fn count(heap: &Heap) -> usize {
        heap.extension::<Self>().map_or(0, |it| it.timers.len())
    }

    fn key_of(heap: &Heap, handle: TimerHandle) -> Key {
        let key = handle.key();
        let ended = heap.extension::<Self>().filter(|it| !it.timers.contains_key(&key));
        (key.0, ended.and_then(|it| initial::restored_as(&it.initial, key)).unwrap_or(key.1))
    }

    pub(super) fn get(heap: &Heap, handle: TimerHandle) -> Option<Timer> {
        let timer = heap.extension::<Self>()?.timers.get(&Self::key_of(heap, handle))?;
        timer.is_alive(heap, handle.key().0).then_some(*timer)
    }

    /// Returns the timer's task, if it has one.
    pub(super) fn remove(&mut self, key: Key) -> Option<Box<dyn Task>> {
        let timer = self.timers.remove(&key)?;
        if let Some(queue) = self.queues.get_mut(&timer.world) {
            queue.remove(&timer.place(key));
        }
        timer.function.is_none().then(|| self.tasks.remove(&key))?.map(|it| it.task)
    }

    /// Makes the references of tasks roots again.
    fn take_back_references(&mut self, heap: &mut Heap) {
        if !self.holding.is_empty() {
            self.tasks.values_mut().for_each(|it| it.is_in_world = false);
        }
        for world in self.holding.drain(..) {
            if heap.exists(world.id()) {
                set_task_references(heap, world, Vec::new());
            }
        }
    }

    /// The first of the world's timers that comes after `last`.
    fn next(&self, world: ObjectPtr<World>, last: Option<Place>) -> Option<(Place, Timer)> {
        let after = last.map_or(Bound::Unbounded, Bound::Excluded);
        let place = *self.queues.get(&world)?.range((after, Bound::Unbounded)).next()?;
        Some((place, self.timers[&place.2]))
    }
}

pub(super) fn check(
    heap: &Heap,
    world: ObjectPtr<World>,
    owner: ObjectId,
    seconds: f64,
) -> Result<()> {
    heap.expect_valid(world)?;
    heap.expect_valid(ObjectPtr::<Object>::from_id(owner))?;
    if (0.0..=f64::MAX).contains(&seconds) {
        return Ok(());
    }
    let message = format!("cannot wait for {seconds} seconds; give a finite time of 0 or more");
    Err(Error::new(ErrorKind::OutOfRange, message).in_object(heap.path_of(owner)))
}

/// Adds a new timer, which is due after its `span`.
pub(super) fn start(
    heap: &mut Heap,
    owner: ObjectId,
    timer: Timer,
    task: Option<Box<dyn Task>>,
) -> TimerHandle {
    let Scheduler { serials, last_serial: serial, next_order, .. } = heap.extension_mut();
    (*serial, *next_order) = (*serial + 1, *next_order + 1);
    serials.insert(owner, *serial);
    let (key, timer) = ((owner, *serial), Timer { order: *next_order, ..timer });
    insert(heap, key, timer, timer.span, task);
    TimerHandle::of(key)
}

/// Adds a timer under a key that is free.
pub(super) fn insert(
    heap: &mut Heap,
    key: Key,
    mut timer: Timer,
    seconds_left: f64,
    task: Option<Box<dyn Task>>,
) {
    let World { clock, next_timer, .. } = heap[timer.world];
    let is_in_garbage = timer.holders(heap, key.0).any(|id| heap.is_garbage(id));
    timer.outlives_outers |= is_in_garbage;
    timer.due = if timer.is_paused { seconds_left } else { clock + seconds_left };
    let actor =
        if heap.cast::<ActorComponent>(key.0).is_some() { heap.raw_outer(key.0) } else { key.0 };
    let is_member =
        heap.cast::<Actor>(actor).is_some_and(|it| heap.typed_outer(it) == Some(timer.world));
    let scheduler = heap.extension_mut::<Scheduler>();
    scheduler.other_owners.extend((!is_member).then_some(key.0));
    scheduler.timers.insert(key, timer);
    scheduler
        .tasks
        .extend(task.map(|task| (key, Waiting { task, is_orphan: false, is_in_world: false })));
    if !timer.is_paused {
        scheduler.queues.entry(timer.world).or_default().insert(timer.place(key));
        if timer.earliest() < next_timer {
            set_next_timer(heap, timer.world, timer.earliest());
        }
    }
}

/// Ends the timers of an object whose play has ended. If undo brings it back, it sets them anew.
#[inline]
pub(super) fn end_timers(heap: &mut Heap, owner: ObjectId) {
    let Some(scheduler) = heap.extension::<Scheduler>() else { return };
    let timers = scheduler.timers.range((owner, 0)..=(owner, u64::MAX));
    let timers = Vec::from_iter(timers.filter(|it| it.1.function.is_some()).map(|it| *it.0));
    let initial = scheduler.initial.range((owner, "")..).map(|it| *it.0);
    for key in Vec::from_iter(initial.take_while(|it| it.0 == owner)) {
        heap.extension_mut::<Scheduler>().initial.remove(&key);
    }
    timers.into_iter().for_each(|key| drop(heap.extension_mut::<Scheduler>().remove(key)));
}

fn set_task_references(heap: &mut Heap, world: ObjectPtr<World>, ids: Vec<ObjectId>) {
    let objects =
        Vec::from_iter(ids.into_iter().filter(|&id| heap.is_valid(id)).map(ObjectPtr::from_id));
    if heap[world].task_references != objects {
        let write =
            |heap: &mut Heap| heap.write_unrecorded(world, |it| it.task_references = objects);
        ticking::keeping_actors(heap, world, write);
    }
}

fn set_next_timer(heap: &mut Heap, world: ObjectPtr<World>, time: f64) {
    let write = |heap: &mut Heap| heap.write_unrecorded(world, |it| it.next_timer = time);
    ticking::keeping_actors(heap, world, write);
}

/// Runs what is due. Each stays in the queue until its turn, so that an earlier one can clear it, or
/// save the game.
pub(super) fn run(heap: &mut Heap, world: ObjectPtr<World>, panics: &mut FirstPanic) {
    let next = |heap: &Heap, last| heap.extension::<Scheduler>()?.next(world, last);
    let newest = heap.extension::<Scheduler>().map_or(0, |it| it.next_order);
    let (tick, mut last) = (resume::ticks(heap, world), None);
    while let Some(now) = heap.get(world).map(|it| it.clock)
        && let Some((place, mut timer)) = next(heap, last).filter(|it| it.1.earliest() <= now)
    {
        last = Some(place);
        let (key, firings) = (place.2, if timer.firings.0 == tick { timer.firings.1 } else { 0 });
        if timer.order > newest || firings == MOST_FIRINGS {
            continue;
        }
        let is_alive = timer.is_alive(heap, key.0);
        let (scheduler, mut task) = (heap.extension_mut::<Scheduler>(), None);
        if is_alive && timer.period > 0.0 {
            (timer.due, timer.span) = (timer.due + timer.period, timer.span + timer.period);
            timer.firings = (tick, firings + 1);
            let queue = scheduler.queues.entry(world).or_default();
            queue.remove(&place);
            queue.insert(timer.place(key));
            scheduler.timers.insert(key, timer);
        } else {
            task = scheduler.remove(key);
        }
        panics.catch(|| match (task, timer.function) {
            (Some(task), _) if is_alive => task.run(heap, key.0),
            (_, Some(function)) if is_alive => call(heap, key.0, function),
            _ => {}
        });
    }
    if heap.is_valid(world) {
        let time = next(heap, None).map_or(f64::INFINITY, |it| it.1.earliest());
        set_next_timer(heap, world, time);
    }
}

fn call(heap: &mut Heap, owner: ObjectId, function: &str) {
    if let Err(error) = heap.call::<()>(owner, function, ()) {
        let error = error.context(format_args!("the timer of `{function}` has failed"));
        report(&error.in_object(heap.path_of(owner)));
    }
}
