//! Groups of actors that are loaded and unloaded together.

use super::{Actor, EndPlayReason, World, actor, handle};
use crate::prelude::*;
use crate::reflect::Concrete;
use crate::{Error, ErrorKind, Result};

/// A group of actors that come and go together. It is the Outer of each, and its own is a [`World`].
///
/// A level outside any world is a design: its actors do not play until
/// [`load_level`](super::WorldMethods::load_level) copies it into one.
#[uclass(blueprint_type, module = "Engine")]
#[derive(Debug)]
pub struct Level {
    #[uproperty(visible_anywhere, display_name = "Actors")]
    pub(super) level_actors: Vec<ObjectPtr<Actor>>,
    pub(super) is_closed: bool,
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
    /// If the level is not valid or is being unloaded.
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
            let actor = heap.create(request.outer(level))?;
            let prepared = prepare(actor, heap);
            admit(heap, level, actor.upcast(), prepared).map(|()| actor)
        });
        heap.run_deferred_collection(|collector| collector.extend(spawned.as_ref().ok()));
        spawned
    }
}

fn check_is_open(heap: &Heap, level: ObjectPtr<Level>) -> Result<()> {
    heap.expect_valid(level)?;
    if heap[level].is_closed {
        let message = "this level is being unloaded, and takes no more actors; spawn into another";
        return Err(Error::new(ErrorKind::NotAllowed, message).in_object(heap.path_of(level)));
    }
    Ok(())
}

fn admit(
    heap: &mut Heap,
    level: ObjectPtr<Level>,
    actor: ObjectPtr<Actor>,
    prepared: Result<()>,
) -> Result<()> {
    // The user's hooks and `prepare` have run since the level was checked.
    if let Err(error) = prepared.and_then(|()| check_is_open(heap, level)) {
        actor::end(heap, actor, EndPlayReason::Destroyed);
        return Err(error);
    }
    heap[level].level_actors.push(actor);
    if let Some(world) = heap.world_of(level) {
        heap[world].all_actors.push(actor);
        actor::begin(heap, actor);
    }
    Ok(())
}

/// Ends the level and its actors.
pub(super) fn close(heap: &mut Heap, level: ObjectPtr<Level>, reason: EndPlayReason) {
    let Some(open) = heap.get_mut(level) else { return };
    open.is_closed = true;
    for actor in open.level_actors.clone() {
        actor::end(heap, actor, reason);
    }
    heap.retire(level.id());
}
