//! Calling a method later, once or again and again.

use super::initial::Setting;
use super::scheduler::{self, Scheduler, Timer, TimerHandle};
use super::{World, WorldMethods, handle, resume};
use crate::call::private::report;
use crate::call::{Function, FunctionFlags, Method};
use crate::{Error, ErrorKind, Heap, IsA, ObjectId, ObjectPtr, Result, ufunction};

/// A shorter period would have each frame spend its time on one timer.
const SHORTEST_PERIOD: f64 = 1e-6;

/// Whether a timer fires once, or until it is cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimerMode {
    /// It fires once.
    Once,
    /// It fires each time that its seconds have passed again.
    Looping,
}

impl Function {
    /// Checks that a timer may call it: it must be a method with no parameters.
    ///
    /// # Errors
    ///
    /// If it is not.
    pub fn check_timer_call(&self) -> Result<()> {
        if self.params().is_empty() && !self.flags().contains(FunctionFlags::STATIC) {
            return Ok(());
        }
        let message = format!("a timer cannot call `{self}`; name a method with no parameters");
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }
}

/// The name that the object's class has for this function today.
pub(super) fn find_function(heap: &Heap, owner: ObjectId, name: &str) -> Result<&'static str> {
    let function = heap.class_of(owner).find_function(name)?;
    function.check_timer_call().map(|()| function.name())
}

pub(super) fn check_period(seconds: f64) -> Result<()> {
    // An `f32` that was written as the limit is just below it.
    if seconds.is_finite() && seconds as f32 >= SHORTEST_PERIOD as f32 {
        return Ok(());
    }
    let message = format!(
        "a timer cannot loop every {seconds} seconds; give a period of {SHORTEST_PERIOD} or more, or \
         override `tick`"
    );
    Err(Error::new(ErrorKind::OutOfRange, message))
}

/// The restored timer that a `begin_play` gets in place of a new one. If it sets several for one
/// function, it gets them in the order in which they were first set.
fn restored_timer(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    owner: ObjectId,
    function: &str,
) -> Option<TimerHandle> {
    let since = resume::winning_since(heap, world)?;
    let timers = heap.extension_mut::<Scheduler>().timers.range_mut((owner, 0)..=(owner, u64::MAX));
    let mut found = None;
    for (&key, timer) in timers {
        if timer.function == Some(function) && timer.world == world && timer.restored >= Some(since)
        {
            found = Some(TimerHandle::of(key));
            if !std::mem::replace(&mut timer.has_won, true) {
                break;
            }
        }
    }
    found
}

impl WorldMethods {
    /// Calls a method of `target` once, when this world has ticked for `seconds`. An override of it is
    /// what runs. The timer ends with `target`, and does not keep it alive.
    ///
    /// Where [`try_set_timer`](Self::try_set_timer) fails, this logs the error and gives a null handle.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// let mut heap = Heap::new();
    /// let world = heap.add(World::default());
    /// let spark = world.spawn_actor::<Actor>(&mut heap)?;
    /// let timer = world.set_timer(&mut heap, spark, Actor::FN_DESTROY, 2.0);
    /// world.tick(&mut heap, 1.5);
    /// assert_eq!(world.timer_time_left(&heap, timer), Some(0.5));
    /// world.tick(&mut heap, 0.5);
    /// assert!(!heap.is_valid(spark));
    /// # Ok::<(), uobject::Error>(())
    /// ```
    pub fn set_timer<T: IsA<C>, C, R>(
        &self,
        heap: &mut Heap,
        target: ObjectPtr<T>,
        method: Method<C, (), R>,
        seconds: impl Into<f64>,
    ) -> TimerHandle {
        or_null(self.try_set_timer(heap, target, method.name(), seconds, TimerMode::Once))
    }

    /// As [`set_timer`](Self::set_timer), and again every `seconds` until the timer is cleared. A tick
    /// that spans several periods calls the method once for each.
    pub fn set_looping_timer<T: IsA<C>, C, R>(
        &self,
        heap: &mut Heap,
        target: ObjectPtr<T>,
        method: Method<C, (), R>,
        seconds: impl Into<f64>,
    ) -> TimerHandle {
        or_null(self.try_set_timer(heap, target, method.name(), seconds, TimerMode::Looping))
    }

    /// Sets a timer for the method of this name.
    ///
    /// # Errors
    ///
    /// If the world or the target is not valid, the target has no such method without parameters, or
    /// `seconds` is negative or not finite. The period of a looping timer is at least a microsecond.
    pub fn try_set_timer(
        &self,
        heap: &mut Heap,
        target: impl Into<ObjectId>,
        function: &str,
        seconds: impl Into<f64>,
        mode: TimerMode,
    ) -> Result<TimerHandle> {
        set(heap, handle(self), target.into(), function, seconds.into(), mode)
            .map_err(|error| error.context(format_args!("no timer is set for `{function}`")))
    }

    fn has_timer(&self, heap: &Heap, timer: TimerHandle) -> bool {
        Scheduler::get(heap, timer).is_some_and(|it| it.world == handle(self))
    }

    /// Ends a timer of this world, and returns whether it was waiting.
    pub fn clear_timer(&self, heap: &mut Heap, timer: TimerHandle) -> bool {
        self.has_timer(heap, timer) && Scheduler::cancel(heap, timer)
    }

    /// Stops the count of a timer of this world, and returns whether it is waiting.
    pub fn pause_timer(&self, heap: &mut Heap, timer: TimerHandle) -> bool {
        self.has_timer(heap, timer) && Scheduler::set_paused(heap, timer, true)
    }

    /// Lets a paused timer go on with the time that it had left, and returns whether it is waiting.
    pub fn unpause_timer(&self, heap: &mut Heap, timer: TimerHandle) -> bool {
        self.has_timer(heap, timer) && Scheduler::set_paused(heap, timer, false)
    }

    /// Whether a timer of this world is waiting, and is paused.
    #[must_use]
    pub fn is_timer_paused(&self, heap: &Heap, timer: TimerHandle) -> bool {
        self.has_timer(heap, timer) && Scheduler::is_paused(heap, timer)
    }

    /// The seconds until a timer of this world next fires. `None` once it has ended.
    #[must_use]
    pub fn timer_time_left(&self, heap: &Heap, timer: TimerHandle) -> Option<f64> {
        Scheduler::time_left(heap, timer).filter(|_| self.has_timer(heap, timer))
    }
}

fn set(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    owner: ObjectId,
    function: &str,
    seconds: f64,
    mode: TimerMode,
) -> Result<TimerHandle> {
    scheduler::check(heap, world, owner, seconds)?;
    let is_looping = mode == TimerMode::Looping;
    let checked = if is_looping { check_period(seconds) } else { Ok(()) };
    let function = checked.and_then(|()| find_function(heap, owner, function));
    let function = function.map_err(|error| error.in_object(heap.path_of(owner)))?;
    let (period, method) = (if is_looping { seconds } else { 0.0 }, (owner, function));
    let (since, is_initial) =
        (resume::winning_since(heap, world), resume::is_beginning(heap, owner));
    let initial = heap.extension_mut::<Scheduler>().initial.get(&method);
    let stays_cleared =
        since.is_some() && initial.is_some_and(|it| it.is_cleared && it.restored >= since);
    let handle = restored_timer(heap, world, owner, function).unwrap_or_else(|| {
        let function = Some(function);
        let timer = Timer { world, span: seconds, period, function, ..Timer::default() };
        scheduler::start(heap, owner, timer, None)
    });
    let (scheduler, serial) = (heap.extension_mut::<Scheduler>(), handle.key().1);
    if stays_cleared {
        scheduler.remove(handle.key());
    } else if let Some(initial) = scheduler.initial.get_mut(&method) {
        initial.is_cleared = false;
    }
    if is_initial {
        let settings = &mut scheduler.initial.entry(method).or_default().settings;
        settings.reserve_exact(usize::from(settings.is_empty()));
        settings.push(Setting { serial, restored_as: None, world, seconds, period });
    }
    Ok(handle)
}

fn or_null(timer: Result<TimerHandle>) -> TimerHandle {
    timer.inspect_err(report).unwrap_or_default()
}

/// Ends a timer, if it is waiting.
#[ufunction(blueprint_callable, module = "Engine", category = "Timers")]
fn clear_timer(heap: &mut Heap, timer: TimerHandle) {
    Scheduler::cancel(heap, timer);
}

/// Stops the count of a timer.
#[ufunction(blueprint_callable, module = "Engine", category = "Timers")]
fn pause_timer(heap: &mut Heap, timer: TimerHandle) {
    Scheduler::set_paused(heap, timer, true);
}

/// Lets a paused timer go on with the time that it had left.
#[ufunction(blueprint_callable, module = "Engine", category = "Timers")]
fn unpause_timer(heap: &mut Heap, timer: TimerHandle) {
    Scheduler::set_paused(heap, timer, false);
}

/// Whether a timer is waiting, and is not paused.
#[ufunction(blueprint_pure, module = "Engine", category = "Timers")]
fn is_timer_active(heap: &Heap, timer: TimerHandle) -> bool {
    Scheduler::get(heap, timer).is_some_and(|it| !it.is_paused)
}

/// Whether a timer is waiting, and is paused.
#[ufunction(blueprint_pure, module = "Engine", category = "Timers")]
fn is_timer_paused(heap: &Heap, timer: TimerHandle) -> bool {
    Scheduler::is_paused(heap, timer)
}

/// The seconds until a timer next fires, or -1 once it has ended.
#[ufunction(blueprint_pure, module = "Engine", category = "Timers")]
fn timer_time_left(heap: &Heap, timer: TimerHandle) -> f64 {
    Scheduler::time_left(heap, timer).unwrap_or(-1.0)
}
