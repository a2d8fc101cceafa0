//! Objects of which a world or a game instance has one for each class.

use std::cmp::Reverse;

use once_cell::sync::Lazy;

use super::members::{Joined, MemberList};
use super::{
    GameInstance, GameInstanceMethods, Stage, World, WorldMethods, handle, resume, scheduler,
    ticking,
};
use crate::call::private::report;
use crate::heap::{FirstPanic, OuterRule, SubobjectKey, check_is_instantiable};
use crate::{Class, Error, ErrorKind, Heap, IsA, NewObject, Object, ObjectId, ObjectPtr, Result};
use crate::{SubclassOf, UClass, registry, uclass, ufunction};

/// The events that a [`WorldSubsystem`] and a [`GameInstanceSubsystem`] can override. Extend one of
/// those.
#[uclass(abstract, blueprint_type, module = "Engine")]
#[derive(Debug)]
pub struct Subsystem {
    stage: Stage,
    pub(super) is_restored: bool,
    /// How many others of its owner had been initialized when it was.
    rank: usize,
}

/// An object that each [`World`] has one of. It is made with the world, ticks with it, ends when that
/// is shut down, and has its marked fields in the world's save games.
///
/// ```standalone_crate
/// use uobject::prelude::*;
///
/// #[uclass(extends = WorldSubsystem)]
/// pub struct Score {
///     #[uproperty(save_game)]
///     pub points: u32,
/// }
///
/// let mut heap = Heap::new();
/// let world = heap.add(World::default());
/// let score = world.subsystem::<Score>(&mut heap);
/// heap[score].points += 10;
/// assert_eq!(world.subsystem::<Score>(&mut heap), score);
/// ```
#[uclass(extends = Subsystem, abstract, blueprintable, within = World, module = "Engine")]
#[derive(Debug)]
pub struct WorldSubsystem {}

/// As a [`WorldSubsystem`], for a [`GameInstance`], so it lasts from one world to the next.
#[uclass(extends = Subsystem, abstract, blueprintable, within = GameInstance, module = "Engine")]
#[derive(Debug)]
pub struct GameInstanceSubsystem {}

#[uclass]
impl Subsystem {
    /// The world that owns it, or the newest one of the game instance that does.
    #[ufunction(override)]
    pub fn get_world(this: ObjectPtr<Self>, heap: &Heap) -> Option<ObjectPtr<World>> {
        heap.world_of(heap.outer(this)?)
    }

    /// Whether this world or game instance is to have one. It is asked of the class default object.
    #[ufunction(blueprint_native_event)]
    #[must_use]
    pub fn should_create(&self, _owner: ObjectPtr<Object>) -> bool {
        true
    }

    /// Runs once, before it is used. Another subsystem that it asks for is initialized first.
    #[ufunction(blueprint_native_event)]
    pub fn initialize(&mut self) {}

    /// Whether a restore has made it, so that it had its saved values before `initialize`.
    #[ufunction(blueprint_pure, category = "Subsystem")]
    #[must_use]
    pub fn was_restored(&self) -> bool {
        self.is_restored
    }

    /// Runs in each tick of its world, after the actors and the timers. For that of a game instance, it
    /// runs once in each round of its worlds' ticks, with unscaled time and also while they are paused.
    #[ufunction(blueprint_native_event)]
    pub fn tick(&mut self, _delta_seconds: f32) {}

    /// Runs once when its owner is shut down, after all actors have ended, and before the subsystems
    /// that were initialized before it.
    #[ufunction(blueprint_native_event)]
    pub fn deinitialize(&mut self) {}
}

crate::__submit!(OuterRule {
    class: Subsystem::CLASS,
    check: |_, _, _| {
        let message =
            "a subsystem is made by its owner, and stays there; get it with `subsystem::<T>`";
        Err(Error::new(ErrorKind::NotAllowed, message))
    },
    entered: |_, _, _| {},
    loaded: |_, _| {},
});

/// What an owner has beside its list of subsystems.
#[derive(Debug, Default)]
pub(super) struct Subsystems {
    joined: Joined,
    /// All that it should have are there, and are initialized.
    has_started: bool,
    is_stopping: bool,
}

const PROPERTY: &str = "owned_subsystems";
const OF_WORLD: MemberList<World, Subsystem> = MemberList {
    property: PROPERTY,
    fields: |it| (&mut it.owned_subsystems, &mut it.subsystems.joined),
};
const OF_GAME: MemberList<GameInstance, Subsystem> = MemberList {
    property: PROPERTY,
    fields: |it| (&mut it.owned_subsystems, &mut it.subsystems.joined),
};

/// `None` unless the object is a valid world or game instance.
#[inline]
fn fields(heap: &Heap, owner: ObjectId) -> Option<(&[ObjectPtr<Subsystem>], &Subsystems)> {
    match heap.get(ObjectPtr::<World>::from_id(owner)) {
        Some(world) => Some((&world.owned_subsystems, &world.subsystems)),
        None => {
            let game = heap.get(ObjectPtr::<GameInstance>::from_id(owner))?;
            Some((&game.owned_subsystems, &game.subsystems))
        }
    }
}

fn change(heap: &mut Heap, owner: ObjectId, change: impl FnOnce(&mut Subsystems)) {
    if let Some(world) = heap.cast::<World>(owner) {
        let write = |heap: &mut Heap| heap.write_unrecorded(world, |it| change(&mut it.subsystems));
        ticking::keeping_actors(heap, world, write);
    } else if let Some(game) = heap.cast::<GameInstance>(owner) {
        heap.write_unrecorded(game, |it| change(&mut it.subsystems));
    }
}

/// The valid subsystems of an object, which need not be an owner.
#[inline]
pub(super) fn members(heap: &Heap, owner: ObjectId) -> Vec<ObjectPtr<Subsystem>> {
    fields(heap, owner).map(|it| heap.valid_among(it.0)).unwrap_or_default()
}

pub(super) fn enlist(heap: &mut Heap, owner: ObjectId, subsystem: ObjectPtr<Subsystem>) {
    if let Some(world) = heap.cast(owner) {
        OF_WORLD.push(heap, world, subsystem);
    } else if let Some(game) = heap.cast(owner) {
        OF_GAME.push(heap, game, subsystem);
    }
}

/// Repairs the list after a load, an undo or a restore, and has the owner look again for what it lacks.
/// Returns the subsystems that the list had lost.
pub(super) fn repair(heap: &mut Heap, owner: ObjectId) -> Vec<ObjectPtr<Subsystem>> {
    change(heap, owner, |it| it.has_started = false);
    match (heap.cast(owner), heap.cast(owner)) {
        (Some(world), _) => OF_WORLD.repair(heap, world, &[]),
        (_, Some(game)) => OF_GAME.repair(heap, game, &[]),
        _ => Vec::new(),
    }
}

/// Makes the subsystems that an owner lacks, and initializes those that have not been.
#[inline]
pub(super) fn start(heap: &mut Heap, owner: ObjectId, panics: &mut FirstPanic) {
    if fields(heap, owner).is_some_and(|it| !it.1.has_started && !it.1.is_stopping) {
        heap.defer_collection(|heap| start_now(heap, owner, panics));
    }
}

#[cold]
fn start_now(heap: &mut Heap, owner: ObjectId, panics: &mut FirstPanic) {
    /// Subclasses come first, since one stands in for its base. Classes made at run time are left out:
    /// they belong to the process, and may be another heap's.
    static CLASSES: Lazy<Vec<&Class>> = Lazy::new(|| {
        let all = registry().native_classes().filter(|it| it.is_a(Subsystem::CLASS));
        let mut all: Vec<_> = all.filter(|it| check_is_instantiable(it).is_ok()).collect();
        all.sort_by_cached_key(|it| (Reverse(it.ancestry().count()), it.path()));
        all
    });
    // A copy has come with a list that nothing has joined.
    repair(heap, owner);
    change(heap, owner, |it| it.has_started = true);
    if let Some(game) = heap.cast::<GameInstance>(heap.raw_outer(owner)) {
        start(heap, game.id(), panics);
    }
    for &class in CLASSES.iter() {
        panics.catch(|| find_or_make(heap, owner, class).inspect_err(report));
    }
    members(heap, owner).into_iter().for_each(|it| begin(heap, it, panics));
}

/// The owner's subsystem of this very class, or else its oldest of a subclass.
fn find(heap: &Heap, owner: ObjectId, class: &'static Class) -> Option<ObjectPtr<Subsystem>> {
    let all = fields(heap, owner)?.0.iter().filter_map(|&it| Some((it, heap.resolve(it.id())?)));
    // A Blueprint that is registered again is another class with the same path.
    let is_it = |other: &Class| {
        other == class || (other.name() == class.name() && other.path() == class.path())
    };
    let exact = all.clone().find(|it| is_it(it.1));
    exact.or_else(|| all.clone().find(|it| it.1.ancestry().any(is_it))).map(|it| it.0)
}

fn find_or_make(
    heap: &mut Heap,
    owner: ObjectId,
    class: &'static Class,
) -> Result<Option<ObjectPtr<Subsystem>>> {
    let found = find(heap, owner, class);
    let takes_it = fields(heap, owner).is_some_and(|it| !it.1.is_stopping)
        && class.within().is_some_and(|within| heap.class_of(owner).is_a(within));
    if found.is_some() || !takes_it || check_is_instantiable(class).is_err() {
        return Ok(found);
    }
    let defaults = ObjectPtr::<Subsystem>::from_id(heap.default_object_of(class).id());
    if !defaults.should_create(heap, ObjectPtr::from_id(owner)) {
        return Ok(None);
    }
    let made = heap.create(
        NewObject::of(SubclassOf::<Subsystem>::new(class)?).outer(owner).without_joining(),
    )?;
    // By this a save game finds it in another run. A name could be wanted for a level.
    heap.init_key_if_free(made.id(), SubobjectKey::from_name(&class.path()));
    enlist(heap, owner, made);
    Ok(Some(made))
}

fn begin(heap: &mut Heap, subsystem: ObjectPtr<Subsystem>, panics: &mut FirstPanic) {
    if heap.get(subsystem).is_none_or(|it| it.stage != Stage::Dormant) {
        return;
    }
    heap[subsystem].stage = Stage::Beginning;
    let mut stage = Stage::Failed;
    resume::run(heap, (subsystem.id(), heap[subsystem].is_restored), panics, |heap, panics| {
        stage = panics.catch(|| subsystem.initialize(heap)).map_or(stage, |()| Stage::Playing);
    });
    let others = members(heap, heap.raw_outer(subsystem.id())).into_iter().map(|it| &heap[it]);
    let rank = others.filter(|it| it.stage.has_begun()).map(|it| it.rank + 1).max().unwrap_or(0);
    if let Some(begun) = heap.get_mut(subsystem) {
        (begun.stage, begun.rank) = (stage, rank);
    }
}

pub(super) fn end(heap: &mut Heap, subsystem: ObjectPtr<Subsystem>, panics: &mut FirstPanic) {
    let Some(live) = heap.get_mut(subsystem) else { return };
    if std::mem::replace(&mut live.stage, Stage::Ending).has_begun() {
        panics.catch(|| subsystem.deinitialize(heap));
    }
    // Undo may bring it back.
    if heap.exists(subsystem.id()) {
        heap[subsystem].stage = Stage::Dormant;
    }
    scheduler::end_timers(heap, subsystem.id());
    heap.retire(subsystem.id());
}

/// Ends all subsystems of an owner that is about to go.
pub(super) fn stop(heap: &mut Heap, owner: ObjectId, panics: &mut FirstPanic) {
    change(heap, owner, |it| it.is_stopping = true);
    let mut all = members(heap, owner);
    all.sort_by_key(|&it| Reverse(heap[it].rank));
    all.into_iter().for_each(|it| end(heap, it, panics));
    change(heap, owner, |it| (it.has_started, it.is_stopping) = (false, false));
}

#[inline]
pub(super) fn tick(heap: &mut Heap, owner: ObjectId, seconds: f32, panics: &mut FirstPanic) {
    for subsystem in members(heap, owner) {
        if heap.get(subsystem).is_some_and(|it| it.stage == Stage::Playing) {
            panics.catch(|| subsystem.tick(heap, seconds));
        }
    }
}

/// Ticks the subsystems of the world's game instance, unless another of its worlds has done so since
/// this one last ticked.
#[inline]
pub(super) fn tick_game(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    seconds: f32,
    panics: &mut FirstPanic,
) {
    let Some(game) = heap.cast::<GameInstance>(heap.raw_outer(world.id())) else { return };
    start(heap, game.id(), panics);
    if heap.get(game).is_none_or(|it| it.owned_subsystems.is_empty()) {
        return;
    }
    let is_first = heap.write_unrecorded(game, |GameInstance { ticked_worlds: round, .. }| {
        if round.contains(&world.id()) {
            round.clear();
        }
        round.push(world.id());
        round.len() == 1
    });
    if is_first {
        tick(heap, game.id(), seconds, panics);
    }
}

fn get(heap: &mut Heap, owner: ObjectId, class: &'static Class) -> Result<ObjectId> {
    let found = heap.defer_collection(|heap| {
        FirstPanic::scope(|panics| {
            start(heap, owner, panics);
            let found = find_or_make(heap, owner, class)?.unwrap_or_default();
            begin(heap, found, panics);
            Ok(found.id())
        })
    });
    heap.run_deferred_collection(|roots| roots.add_id(owner));
    found
}

impl WorldMethods {
    /// Its subsystem of the class `T` or a subclass.
    ///
    /// It is null if the class [declines](SubsystemMethods::should_create) this world or is abstract with no
    /// subclass, or the world has been shut down.
    ///
    /// # Panics
    ///
    /// If an `initialize` does.
    pub fn subsystem<T: UClass + IsA<WorldSubsystem>>(&self, heap: &mut Heap) -> ObjectPtr<T> {
        let found = get(heap, handle::<World>(self).id(), T::CLASS);
        ObjectPtr::from_id(found.inspect_err(report).unwrap_or_default())
    }
}

impl GameInstanceMethods {
    /// Its subsystem of the class `T` or a subclass, or null as for a [world](WorldMethods::subsystem).
    ///
    /// # Panics
    ///
    /// If an `initialize` does.
    pub fn subsystem<T: UClass + IsA<GameInstanceSubsystem>>(
        &self,
        heap: &mut Heap,
    ) -> ObjectPtr<T> {
        let found = get(heap, handle::<GameInstance>(self).id(), T::CLASS);
        ObjectPtr::from_id(found.inspect_err(report).unwrap_or_default())
    }

    /// Shuts down its worlds, newest first, ends its subsystems, and marks it as garbage.
    ///
    /// # Panics
    ///
    /// If an `end_play` or a `deinitialize` does, once all have gone.
    pub fn shut_down(&self, heap: &mut Heap) {
        let this = handle::<GameInstance>(self);
        if heap.get(this).is_none_or(|it| it.subsystems.is_stopping) {
            return;
        }
        heap.defer_collection(|heap| {
            FirstPanic::scope(|panics| {
                change(heap, this.id(), |it| it.is_stopping = true);
                for world in heap[this].worlds().to_vec().into_iter().rev() {
                    heap.is_valid(world).then(|| panics.catch(|| world.shut_down(heap)));
                }
                stop(heap, this.id(), panics);
                heap.retire(this.id());
            });
        });
        heap.run_deferred_collection(|_| {});
    }
}

/// The world or the game instance around `context` that would have a subsystem of `class`.
fn owner_for(heap: &Heap, context: ObjectPtr<Object>, class: &Class) -> Option<ObjectId> {
    let world = heap.world_of(context).map(ObjectId::from);
    if !class.is_a(GameInstanceSubsystem::CLASS) {
        return world;
    }
    // A game instance has its subsystems before it has a world.
    let inner = world.or(heap.is_valid(context).then(|| context.id()))?;
    heap.cast::<GameInstance>(inner).or_else(|| heap.typed_outer(inner)).map(ObjectId::from)
}

/// The subsystem of `class` or a subclass that the context's world or game instance has, or null.
#[ufunction(blueprint_pure, world_context, module = "Engine", category = "Subsystem", meta(determines_output_type = class))]
#[must_use]
pub fn get_subsystem(
    heap: &Heap,
    context: ObjectPtr<Object>,
    class: SubclassOf<Subsystem>,
) -> ObjectPtr<Subsystem> {
    let found = class.get().and_then(|class| find(heap, owner_for(heap, context, class)?, class));
    found.unwrap_or_default()
}

/// As [`get_subsystem`], and makes one if there is none. That starts the subsystem of a Blueprint
/// class, which no owner makes unasked.
///
/// # Errors
///
/// If the class is null or cannot be made, or the context has no owner for it.
#[ufunction(blueprint_callable, world_context, module = "Engine", category = "Subsystem", meta(determines_output_type = class))]
pub fn start_subsystem(
    heap: &mut Heap,
    context: ObjectPtr<Object>,
    class: SubclassOf<Subsystem>,
) -> Result<ObjectPtr<Subsystem>> {
    let missing = |message: String| Error::new(ErrorKind::NotFound, message);
    let class = class.get().ok_or_else(|| missing("the class is null; choose one".into()))?;
    let owner = owner_for(heap, context, class).ok_or_else(|| {
        missing(format!("nothing around the context can own a `{class}`; give one that is in play"))
    })?;
    get(heap, owner, class).map(ObjectPtr::from_id)
}
