//! From any object to its world, and the functions that need no more than that.

use super::{Actor, GameInstance, World, actor};
use crate::call::private::report;
use crate::reflect::ObjectMethods;
use crate::{
    Error, ErrorKind, Heap, Object, ObjectId, ObjectPtr, Result, SubclassOf, UClass, uclass,
    ufunction,
};

#[uclass]
impl Object {
    /// The world that this object is in. By default, that of its Outer.
    ///
    /// A class that overrides this provides a world, so its graphs need no world context pins.
    /// Callers should prefer [`Heap::world_of`], which also deals with default objects.
    #[ufunction(virtual)]
    pub fn get_world(this: ObjectPtr<Self>, heap: &Heap) -> Option<ObjectPtr<World>> {
        heap.world_of(heap.outer(this)?)
    }
}

/// What [`Heap::world_from_context`] does about an object that has no world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorldErrorMode {
    /// Gives `None`.
    ReturnNull,
    /// Logs an error that says why, and gives `None`.
    LogAndReturnNull,
    /// Panics, and says why.
    Assert,
}

impl Heap {
    /// The world of an object: its own `get_world` is asked, then that of each of its Outers.
    ///
    /// A class default object has none, nor has anything inside one, nor a handle that is not valid.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// let mut heap = Heap::new();
    /// let world = heap.add(World::default());
    /// let actor = world.spawn_actor::<Actor>(&mut heap)?;
    /// let part = heap.new_object::<Object>(actor);
    /// assert_eq!(heap.world_of(part), Some(world));
    /// # Ok::<(), uobject::Error>(())
    /// ```
    #[must_use]
    pub fn world_of(&self, object: impl Into<ObjectId>) -> Option<ObjectPtr<World>> {
        self.find_world(object.into())
    }

    fn find_world(&self, object: ObjectId) -> Option<ObjectPtr<World>> {
        let start = self.cast::<Object>(object);
        let mut chain = std::iter::successors(start, |&inner| self.outer(inner));
        if chain.clone().any(|link| self.is_default_object(link)) {
            return None;
        }
        chain.find_map(|link| {
            let world = self.class_of(link).provides_world().then(|| link.get_world(self))??;
            self.cast(world)
        })
    }

    /// The net mode that `object` is under. A client stays one after its world is shut down.
    #[must_use]
    pub fn net_mode_of(&self, object: ObjectId) -> super::NetMode {
        let is_world =
            |&id: &ObjectId| self.class_even_if_garbage(id).is_some_and(|it| it.is_a(World::CLASS));
        let mut chain = std::iter::successors(Some(object), |&it| self.outer(it).map(Into::into));
        let world =
            self.find_world(object).or_else(|| chain.find(is_world).map(ObjectPtr::from_id));
        world.map_or(super::NetMode::Standalone, |world| self[world].net_mode())
    }

    /// [`Heap::world_of`], with a choice of what happens when there is no world.
    ///
    /// # Panics
    ///
    /// If there is none and `mode` is [`WorldErrorMode::Assert`].
    #[must_use]
    #[track_caller]
    pub fn world_from_context(
        &self,
        context: impl Into<ObjectId>,
        mode: WorldErrorMode,
    ) -> Option<ObjectPtr<World>> {
        let context = context.into();
        let world = self.find_world(context);
        match mode {
            WorldErrorMode::LogAndReturnNull if world.is_none() => report(&self.no_world(context)),
            WorldErrorMode::Assert if world.is_none() => panic!("{}", self.no_world(context)),
            _ => {}
        }
        world
    }

    #[cold]
    fn no_world(&self, context: ObjectId) -> Error {
        if !self.is_valid(context) {
            return self.invalid_handle(context).context("no world context");
        }
        let message = if self.is_default_object(context) {
            "a class default object has no world; use an instance as the context"
        } else {
            "this object has no world; give it an Outer that has one, or override `get_world` in its class"
        };
        Error::new(ErrorKind::NotFound, message).in_object(self.path_of(context))
    }
}

/// The actors of `class` or a subclass in the context's world, oldest first.
///
/// No class gives no actors. One that is waiting to be destroyed is left out.
#[ufunction(blueprint_callable, world_context, module = "Engine", category = "Actor", meta(determines_output_type = class))]
#[must_use]
pub fn get_all_actors_of_class(
    heap: &Heap,
    context: ObjectPtr<Object>,
    class: SubclassOf<Actor>,
) -> Vec<ObjectPtr<Actor>> {
    let world = heap.world_from_context(context, WorldErrorMode::LogAndReturnNull);
    let (Some(world), Some(class)) = (world, class.get()) else { return Vec::new() };
    actor::of_class(heap, heap[world].actors(), class)
}

/// The context's world.
#[ufunction(blueprint_pure, world_context, module = "Engine", category = "Game")]
#[must_use]
pub fn get_world_from_context(heap: &Heap, context: ObjectPtr<Object>) -> ObjectPtr<World> {
    heap.world_from_context(context, WorldErrorMode::LogAndReturnNull).unwrap_or_default()
}

/// The game instance that the context's world belongs to.
#[ufunction(blueprint_pure, world_context, module = "Engine", category = "Game")]
#[must_use]
pub fn get_game_instance(
    heap: &Heap,
    context: ObjectPtr<Object>,
) -> Option<ObjectPtr<GameInstance>> {
    heap.typed_outer(heap.world_from_context(context, WorldErrorMode::LogAndReturnNull)?)
}

/// Spawns an actor of `class` in the context's world.
///
/// # Errors
///
/// If the context has no world, or `class` is null or abstract.
#[ufunction(blueprint_callable, world_context, module = "Engine", category = "Actor", meta(determines_output_type = class))]
pub fn spawn_actor_from_class(
    heap: &mut Heap,
    context: ObjectPtr<Object>,
    class: SubclassOf<Actor>,
) -> Result<ObjectPtr<Actor>> {
    let world = heap.world_of(context).ok_or_else(|| heap.no_world(context.id()))?;
    world.spawn_actor_of(heap, class)
}
