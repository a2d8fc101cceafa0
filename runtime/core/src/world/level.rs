//! Groups of actors that are loaded and unloaded together.

use std::collections::BTreeSet;

use super::identity::{KeyCounts, give_repeatable_key, share_template};
use super::members::{Joined, MemberList, world_listing};
use super::{Actor, EndPlayReason, World, actor, handle, subsystem};
use crate::heap::{FirstPanic, SubobjectKey};
use crate::reflect::Concrete;
use crate::{Error, ErrorKind, Heap, IsA, NewObject, ObjectId, ObjectPtr, Result, UClass, uclass};

/// A group of actors that come and go together. It is the Outer of each, and its own is a [`World`].
///
/// A level outside any world is a design: its actors do not play until
/// [`load_level`](super::WorldMethods::load_level) copies it into one.
#[uclass(blueprint_type, module = "Engine")]
#[derive(Debug)]
pub struct Level {
    #[uproperty(visible_anywhere, display_name = "Actors")]
    pub(super) level_actors: Vec<ObjectPtr<Actor>>,
    pub(super) joined_actors: Joined,
    pub(super) is_closed: bool,
    /// What it is a copy of, from which a restore brings back the actors that have been destroyed.
    #[uproperty(transient, duplicate_transient, non_transactional)]
    pub(super) loaded_design: ObjectPtr<Level>,
    /// The key and the handle of each actor that it has come with, whether or not that is still there.
    pub(super) placed_actors: Vec<(SubobjectKey, ObjectId)>,
    /// The keys of actors that a save game has as destroyed, and that today's design lacks.
    pub(super) removed_and_destroyed: BTreeSet<SubobjectKey>,
    pub(super) key_counts: KeyCounts,
}

impl Level {
    pub(super) const ACTORS: MemberList<Self, Actor> = MemberList {
        property: "level_actors",
        fields: |it| (&mut it.level_actors, &mut it.joined_actors),
    };
}

#[uclass]
impl Level {
    /// The world that it is in.
    #[ufunction(override)]
    pub fn get_world(this: ObjectPtr<Self>, heap: &Heap) -> Option<ObjectPtr<World>> {
        heap.typed_outer(this)
    }

    /// Its actors, oldest first.
    #[must_use]
    pub fn actors(&self) -> &[ObjectPtr<Actor>] {
        &self.level_actors
    }
}

impl LevelMethods {
    /// Its actors of the class `T` or a subclass, oldest first, without those being destroyed.
    ///
    /// # Panics
    ///
    /// Where `heap[level]` would.
    #[must_use]
    #[track_caller]
    pub fn actors_of<T: UClass + IsA<Actor>>(&self, heap: &Heap) -> Vec<ObjectPtr<T>> {
        actor::of_class(heap, heap[handle::<Level>(self)].actors(), T::CLASS)
    }

    /// Spawns an actor of the class `T` into this level.
    ///
    /// # Errors
    ///
    /// If the level is not valid or is being unloaded, or its world is shutting down.
    pub fn spawn_actor<T: Concrete + IsA<Actor>>(&self, heap: &mut Heap) -> Result<ObjectPtr<T>> {
        self.spawn_actor_with(heap, NewObject::new(), |_, _| Ok(()))
    }

    /// Creates an actor as `request` says, with this level as its Outer, and lets `prepare` set it
    /// up before it begins play.
    ///
    /// # Errors
    ///
    /// As for [`Self::spawn_actor`] and [`Heap::create`]. If `prepare` fails, the actor is marked as
    /// garbage and never joins the level.
    pub fn spawn_actor_with<T: UClass + IsA<Actor>>(
        &self,
        heap: &mut Heap,
        request: NewObject<T>,
        prepare: impl FnOnce(ObjectPtr<T>, &mut Heap) -> Result<()>,
    ) -> Result<ObjectPtr<T>> {
        let level = handle(self);
        let spawned = heap.defer_collection(|heap| {
            check_is_open(heap, level)?;
            let actor = heap.create(request.outer(level).without_joining())?;
            actor::clear_doomed(heap, actor.upcast());
            share_template(heap, actor.upcast());
            FirstPanic::scope(|panics| {
                let prepared = panics.catch(|| prepare(actor, heap));
                let prepared = prepared.unwrap_or_else(|| Err(Error::other("`prepare` panicked")));
                admit(heap, level, actor.upcast(), prepared, panics).map(|()| actor)
            })
        });
        heap.run_deferred_collection(|collector| collector.extend(spawned.as_ref().ok()));
        spawned
    }
}

pub(super) fn check_is_open(heap: &Heap, level: ObjectPtr<Level>) -> Result<()> {
    heap.expect_valid(level)?;
    let message = if world_listing(heap, level).is_some_and(|world| heap[world].is_shutting_down) {
        "this level's world is shutting down, and takes no more actors; spawn into another world"
    } else if heap[level].is_closed {
        "this level is being unloaded, and takes no more actors; spawn into another"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::NotAllowed, message).in_object(heap.path_of(level)))
}

/// Puts an actor on the lists of the level and its world, and returns whether there is a world.
pub(super) fn enlist(heap: &mut Heap, level: ObjectPtr<Level>, actor: ObjectPtr<Actor>) -> bool {
    Level::ACTORS.push(heap, level, actor);
    if let Some(listed) = heap.get_mut(actor) {
        listed.is_listed = true;
    }
    let world = world_listing(heap, level);
    match world {
        Some(world) => World::ACTORS.push(heap, world, actor),
        None => give_repeatable_key(heap, level, actor),
    }
    world.is_some()
}

fn admit(
    heap: &mut Heap,
    level: ObjectPtr<Level>,
    actor: ObjectPtr<Actor>,
    prepared: Result<()>,
    panics: &mut FirstPanic,
) -> Result<()> {
    // The user's hooks and `prepare` have run since the level was checked.
    if let Err(error) = prepared.and_then(|()| check_is_open(heap, level)) {
        actor::end(heap, actor, EndPlayReason::Destroyed, panics);
        return Err(error);
    }
    if enlist(heap, level, actor) {
        subsystem::start(heap, heap.raw_outer(level.id()), panics);
        actor::begin(heap, actor, panics);
    }
    Ok(())
}

/// Ends the level and all its actors.
pub(super) fn close(
    heap: &mut Heap,
    level: ObjectPtr<Level>,
    reason: EndPlayReason,
    panics: &mut FirstPanic,
) {
    let Some(open) = heap.get_mut(level) else { return };
    open.is_closed = true;
    for actor in open.level_actors.clone() {
        actor::end(heap, actor, reason, panics);
    }
    // Undo may bring it back.
    if let Some(closed) = heap.get_mut(level) {
        closed.is_closed = false;
    }
    heap.retire(level.id());
}

/// Drops the actors that are no longer valid from the level's list.
pub(super) fn forget_dead(heap: &mut Heap, level: ObjectPtr<Level>) {
    let dead = heap[level].actors().iter().copied().filter(|&actor| !heap.is_valid(actor));
    let dead: Vec<_> = dead.collect();
    if dead.is_empty() {
        return;
    }
    heap[level].level_actors = heap.valid_among(heap[level].actors());
    for actor in dead {
        if heap.is_garbage(actor) {
            heap[actor].is_listed = false;
        }
    }
}
