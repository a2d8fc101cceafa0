//! The world, and the passing of time in it.

use foldhash::HashSet;

use super::callbacks::{self, TickGroup};
use super::members::{Joined, MemberList, position_near_end, remove_near_end};
use super::{Actor, EndPlayReason, GameInstance, KeptState, Level, actor, identity, join, level};
use super::{Subsystem, Subsystems, scheduler, subsystem, ticking};
use crate::call::private::report;
use crate::heap::FirstPanic;
use crate::{Error, ErrorKind, Heap, Name, NewObject, Object, ObjectPtr, Result, uclass, uenum};

/// The part that a world plays in a networked game. This crate sends nothing itself.
#[uenum(blueprint_type, module = "Engine")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NetMode {
    /// There is no network.
    Standalone,
    /// It decides what happens.
    Server,
    /// It follows a server.
    Client,
}

/// Levels of actors that tick together.
///
/// A world keeps its levels and actors alive. Root it, or make it through a [`GameInstance`].
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass(extends = Actor)]
/// pub struct Candle { pub burnt: f32 }
///
/// #[uclass]
/// impl Candle {
///     #[ufunction(override)]
///     fn tick(this: ObjectPtr<Self>, heap: &mut Heap, delta_seconds: f32) {
///         heap[this].burnt += delta_seconds;
///         if heap[this].burnt >= 1.0 {
///             this.destroy(heap);
///         }
///     }
/// }
///
/// let mut heap = Heap::new();
/// let world = heap.add(World::default());
/// let candle = world.spawn_actor::<Candle>(&mut heap)?;
/// world.tick(&mut heap, 0.5);
/// assert!(heap.is_valid(candle));
/// world.tick(&mut heap, 0.5);
/// assert!(heap[world].actors().is_empty());
/// # Ok::<(), uobject::Error>(())
/// ```
#[uclass(blueprint_type, module = "Engine")]
#[derive(Debug)]
pub struct World {
    #[uproperty(default_subobject = Level)]
    persistent_level: ObjectPtr<Level>,
    #[uproperty]
    pub(super) added_levels: Vec<ObjectPtr<Level>>,
    joined_levels: Joined,
    /// The actors of every level, oldest first.
    #[uproperty]
    pub(super) all_actors: Vec<ObjectPtr<Actor>>,
    joined_actors: Joined,
    /// The order in which actors were destroyed. Whether one goes is for its own flag to say.
    #[uproperty(transient, non_transactional)]
    pub(super) doomed_actors: Vec<ObjectPtr<Actor>>,
    #[uproperty]
    pub(super) kept_state: Vec<KeptState>,
    #[uproperty(blueprint_read_only, save_game)]
    time_seconds: f64,
    /// It falls behind `ticks_run` when a tick is rolled back, of which no hook tells.
    #[uproperty(transient)]
    ticks_kept: u64,
    pub(super) ticks_run: u64,
    /// The time that timers go by. Unlike `time_seconds`, no load or undo sets it.
    pub(super) clock: f64,
    /// No timer is due before this time on the clock.
    pub(super) next_timer: f64,
    /// During a whole collection, what its waiting tasks hold. As roots, those would keep it alive.
    #[uproperty(transient, duplicate_transient, non_transactional)]
    pub(super) task_references: Vec<ObjectPtr<Object>>,
    #[uproperty(default = 1.0)]
    pub(super) time_dilation: f32,
    is_paused: bool,
    #[uproperty]
    pub(super) owned_subsystems: Vec<ObjectPtr<Subsystem>>,
    pub(super) subsystems: Subsystems,
    #[uproperty(transient, blueprint_read_only)]
    net_mode: NetMode,
    pub(super) is_shutting_down: bool,
}

impl World {
    pub(super) const LEVELS: MemberList<Self, Level> = MemberList {
        property: "added_levels",
        fields: |it| (&mut it.added_levels, &mut it.joined_levels),
    };

    pub(super) const ACTORS: MemberList<Self, Actor> = MemberList {
        property: "all_actors",
        fields: |it| (&mut it.all_actors, &mut it.joined_actors),
    };

    /// The actors of every level, oldest first. A destroyed one stays until the end of the tick.
    #[must_use]
    pub fn actors(&self) -> &[ObjectPtr<Actor>] {
        &self.all_actors
    }

    /// The level that is never unloaded, and that the world spawns actors into.
    #[must_use]
    pub fn persistent_level(&self) -> ObjectPtr<Level> {
        self.persistent_level
    }

    /// The persistent level, then the others in the order they were added.
    pub fn levels(&self) -> impl Iterator<Item = ObjectPtr<Level>> {
        std::iter::once(self.persistent_level).chain(self.added_levels.iter().copied())
    }

    /// The names of the levels that are streamed out, whose state it keeps.
    pub fn streamed_out_levels(&self) -> impl Iterator<Item = Name> {
        self.kept_state.iter().map(|kept| kept.level).filter(|name| !name.is_none())
    }

    /// The sum of all its ticks, as dilated, but for those while it was paused.
    #[must_use]
    pub fn time_seconds(&self) -> f64 {
        self.time_seconds
    }

    /// The part that it plays in a networked game.
    #[must_use]
    pub fn net_mode(&self) -> NetMode {
        self.net_mode
    }

    /// Sets the part that it plays in a networked game.
    pub fn set_net_mode(&mut self, mode: NetMode) {
        self.net_mode = mode;
    }
}

#[uclass]
impl World {
    /// A world is its own.
    #[ufunction(override)]
    pub fn get_world(this: ObjectPtr<Self>, heap: &Heap) -> Option<ObjectPtr<World>> {
        (!heap.is_default_object(this)).then_some(this)
    }

    /// Stops or restarts its time, from the next tick on. While it is paused, actors still begin play
    /// and are destroyed, but nothing in it ticks and no timer fires. A save game does not hold this.
    #[ufunction(blueprint_callable, category = "Time")]
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether its time stands still.
    #[ufunction(blueprint_pure, category = "Time")]
    #[must_use]
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Sets how many seconds pass in it for each second that it is ticked by, from the next tick on.
    ///
    /// # Errors
    ///
    /// If `factor` is negative or not finite.
    #[ufunction(blueprint_callable, category = "Time")]
    pub fn set_time_dilation(&mut self, factor: f32) -> Result<()> {
        check_dilation(factor).map(|()| self.time_dilation = factor)
    }

    /// How many seconds pass in it for each second that it is ticked by. At first that is 1.
    #[ufunction(blueprint_pure, category = "Time")]
    #[must_use]
    pub fn time_dilation(&self) -> f32 {
        self.time_dilation
    }

    /// Ticks each actor and then its components, oldest first, fires the timers that are due, ticks the
    /// subsystems, and destroys the actors that asked for it.
    ///
    /// An actor that has not begun play, such as a loaded one, does so first. One that is spawned
    /// meanwhile has its first tick next time. If `delta_seconds` is not finite, it logs an error and
    /// does nothing.
    ///
    /// # Panics
    ///
    /// Where `heap[this]` would, and if an event does, once the whole tick has run.
    #[ufunction]
    pub fn tick(this: ObjectPtr<Self>, heap: &mut Heap, delta_seconds: f32) {
        let World { time_dilation, is_paused, .. } = heap[this];
        let seconds = delta_seconds * time_dilation;
        if !seconds.is_finite() {
            let message = format!(
                "a tick of {seconds} seconds was skipped; check what `delta_seconds` is computed from"
            );
            return report(
                &Error::new(ErrorKind::NotAllowed, message).in_object(heap.path_of(this)),
            );
        }
        let (tick, was_rewound) = ticking::keeping_actors(heap, this, |heap| {
            let world = &mut heap[this];
            let was_rewound = world.ticks_kept != world.ticks_run;
            if !is_paused {
                world.time_seconds += f64::from(seconds);
                world.clock += f64::from(seconds);
            }
            world.ticks_run += 1;
            world.ticks_kept = world.ticks_run;
            (world.ticks_run, was_rewound)
        });
        // A level that was marked as garbage directly has told nobody.
        if heap[this].added_levels.iter().any(|&level| !heap.is_valid(level)) {
            join::restore_world(heap, this);
        }
        if was_rewound {
            // An actor that began play then plays on, but has lost the components that it gathered.
            for actor in heap.valid_among(heap[this].actors()) {
                join::repair_components(heap, actor);
            }
            subsystem::repair(heap, this.id());
        }
        FirstPanic::scope(|panics| {
            subsystem::start(heap, this.id(), panics);
            let actors = ticking::awake_actors(heap, this);
            actors.iter().for_each(|&actor| actor::begin(heap, actor, panics));
            if !is_paused {
                callbacks::run(heap, this, TickGroup::BeforeActors, seconds, panics);
                actors.iter().for_each(|&it| actor::advance(heap, it, (tick, seconds), panics));
                if heap[this].clock >= heap[this].next_timer {
                    heap.defer_collection(|heap| scheduler::run(heap, this, panics));
                }
                subsystem::tick(heap, this.id(), seconds, panics);
                callbacks::run(heap, this, TickGroup::AfterActors, seconds, panics);
            }
            subsystem::tick_game(heap, this, delta_seconds, panics);
            end_doomed(heap, this, panics);
        });
    }

    /// Adds an empty level.
    ///
    /// # Errors
    ///
    /// If the name is not valid or another level has it, or the world is not valid or is shutting down.
    #[ufunction(blueprint_callable, category = "Level")]
    pub fn add_level(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        name: &str,
    ) -> Result<ObjectPtr<Level>> {
        attach(heap, this, NewObject::<Level>::new().name(name))
    }

    /// Adds a copy of `level`, such as a loaded asset or a level of another world. Its actors begin
    /// play.
    ///
    /// The copy is named after the design, with `_2`, `_3` and so on while that name is taken. It
    /// starts fresh, and takes the place of a level that was streamed out under its name.
    ///
    /// # Errors
    ///
    /// If `level` is not valid, or the world is not valid or is shutting down.
    ///
    /// # Panics
    ///
    /// If a `begin_play` does, once the other actors have begun.
    #[ufunction(blueprint_callable, category = "Level")]
    pub fn load_level(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        level: ObjectPtr<Level>,
    ) -> Result<ObjectPtr<Level>> {
        heap.expect_valid(level)?;
        let name = identity::instance_name(heap, this, level);
        attach(heap, this, NewObject::from_template(level).name(name))
    }

    /// As [`load_level`](Self::load_level), with the name by which save games know the copy. Use it
    /// for a design that is loaded several times.
    ///
    /// # Errors
    ///
    /// As for `load_level`, and if the name is not valid or another level has it.
    #[ufunction(blueprint_callable, category = "Level")]
    pub fn load_level_as(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        level: ObjectPtr<Level>,
        name: &str,
    ) -> Result<ObjectPtr<Level>> {
        heap.expect_valid(level)?;
        attach(heap, this, NewObject::from_template(level).name(name))
    }

    /// Ends play for the level's actors at once, and marks them and the level as garbage.
    ///
    /// # Errors
    ///
    /// If it is the persistent level, is not in this world, or is already being unloaded.
    ///
    /// # Panics
    ///
    /// If an `end_play` does, once the whole level has gone.
    #[ufunction(blueprint_callable, category = "Level")]
    pub fn unload_level(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        level: ObjectPtr<Level>,
    ) -> Result<()> {
        check_can_unload(heap, this, level)?;
        let actors = heap[level].actors().iter().copied().collect();
        FirstPanic::scope(|panics| {
            level::close(heap, level, EndPlayReason::LevelUnloaded, panics);
            remove_near_end(&mut heap[this].added_levels, &HashSet::from_iter([level]));
            remove_near_end(&mut heap[this].all_actors, &actors);
        });
        Ok(())
    }

    /// Ends every actor and then the subsystems at once, and marks them, the levels and the world as
    /// garbage.
    ///
    /// # Panics
    ///
    /// Where `heap[this]` would, and if an `end_play` does, once the whole world has gone.
    #[ufunction]
    pub fn shut_down(this: ObjectPtr<Self>, heap: &mut Heap) {
        if std::mem::replace(&mut heap[this].is_shutting_down, true) {
            return;
        }
        let levels: Vec<_> = heap[this].levels().collect();
        FirstPanic::scope(|panics| {
            for &level in levels.iter().rev() {
                level::close(heap, level, EndPlayReason::WorldShutDown, panics);
            }
            subsystem::stop(heap, this.id(), panics);
            join::forget_dead(heap, this);
            if let Some(instance) = heap.typed_outer::<GameInstance>(this) {
                heap[instance].forget(this);
            }
            // Undo may bring it back.
            heap[this].is_shutting_down = false;
            heap.retire(this.id());
        });
    }
}

pub(super) fn check_dilation(factor: f32) -> Result<()> {
    if (0.0..=f32::MAX).contains(&factor) {
        return Ok(());
    }
    let message = format!("time cannot be dilated by {factor}; give a finite factor of 0 or more");
    Err(Error::new(ErrorKind::OutOfRange, message))
}

pub(super) fn check_can_unload(
    heap: &Heap,
    world: ObjectPtr<World>,
    level: ObjectPtr<Level>,
) -> Result<()> {
    heap.expect_valid(world)?;
    heap.expect_valid(level)?;
    let refusal = if level == heap[world].persistent_level {
        Some("the persistent level lasts as long as its world; use `shut_down` on that")
    } else if position_near_end(&heap[world].added_levels, level).is_none() {
        Some("this level is not in that world; it is a design, or among the `levels` of another")
    } else {
        heap[level].is_closed.then_some("this level is already being unloaded; leave it to go")
    };
    if let Some(message) = refusal {
        return Err(Error::new(ErrorKind::NotAllowed, message).in_object(heap.path_of(level)));
    }
    Ok(())
}

pub(super) fn check_takes_levels(heap: &Heap, world: ObjectPtr<World>) -> Result<()> {
    heap.expect_valid(world)?;
    if heap[world].is_shutting_down {
        let message = "the world is shutting down, and takes no more levels";
        return Err(Error::new(ErrorKind::NotAllowed, message));
    }
    Ok(())
}

fn attach(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    request: NewObject<Level>,
) -> Result<ObjectPtr<Level>> {
    check_takes_levels(heap, world)?;
    let level = heap.create(request.outer(world))?;
    let name = heap.name_of(level);
    if heap[world].streamed_out_levels().any(|it| it == name) {
        heap[world].kept_state.retain(|kept| kept.level != name);
    }
    join::repair_level(heap, level);
    identity::note_design(heap, level);
    join::enlist_level(heap, world, level);
    let actors = heap[level].actors().to_vec();
    FirstPanic::scope(|panics| {
        subsystem::start(heap, world.id(), panics);
        actors.into_iter().for_each(|it| actor::begin(heap, it, panics));
    });
    Ok(level)
}

fn end_doomed(heap: &mut Heap, world: ObjectPtr<World>, panics: &mut FirstPanic) {
    let is_doomed = |heap: &Heap, actor| heap.get::<Actor>(actor).map(|it| it.is_doomed_actor);
    let mut leaving = ticking::awake_actors(heap, world);
    leaving.retain(|&it| is_doomed(heap, it) != Some(false));
    if leaving.is_empty() && heap[world].doomed_actors.is_empty() {
        return;
    }
    // One that a load or a redo has doomed is not in the queue yet.
    heap[world].doomed_actors.extend(leaving);
    // An `end_play` may doom another actor, which joins the queue.
    let mut next = 0;
    while let Some(&actor) = heap[world].doomed_actors.get(next) {
        if is_doomed(heap, actor) == Some(true) {
            actor::end(heap, actor, EndPlayReason::Destroyed, panics);
        }
        next += 1;
    }
    heap[world].doomed_actors.clear();
    join::forget_dead(heap, world);
}
