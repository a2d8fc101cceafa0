//! Spawning actors into a world, and listing them.

use super::{Actor, World, WorldMethods, actor, handle};
use crate::reflect::Concrete;
use crate::{Heap, IsA, NewObject, ObjectPtr, Result, SubclassOf, UClass};

impl WorldMethods {
    /// Its actors of the class `T` or a subclass, oldest first, without those being destroyed.
    ///
    /// # Panics
    ///
    /// Where `heap[world]` would.
    #[must_use]
    #[track_caller]
    pub fn actors_of<T: UClass + IsA<Actor>>(&self, heap: &Heap) -> Vec<ObjectPtr<T>> {
        actor::of_class(heap, heap[handle::<World>(self)].actors(), T::CLASS)
    }

    /// Spawns an actor of the class `T`, which begins play before this returns.
    ///
    /// # Errors
    ///
    /// If the world is not valid or is shutting down.
    pub fn spawn_actor<T: Concrete + IsA<Actor>>(&self, heap: &mut Heap) -> Result<ObjectPtr<T>> {
        self.spawn_actor_with(heap, NewObject::new(), |_, _| Ok(()))
    }

    /// Spawns an actor of a class chosen at run time.
    ///
    /// # Errors
    ///
    /// As for [`Self::spawn_actor`], and if the class is null or abstract.
    pub fn spawn_actor_of<T: UClass + IsA<Actor>>(
        &self,
        heap: &mut Heap,
        class: SubclassOf<T>,
    ) -> Result<ObjectPtr<T>> {
        self.spawn_actor_with(heap, NewObject::of(class), |_, _| Ok(()))
    }

    /// Spawns an actor with the class and the values of `template`, and copies of its components.
    ///
    /// The copy of an actor in play does not follow that, but has the same template.
    ///
    /// # Errors
    ///
    /// As for [`Self::spawn_actor`], and if the template is not valid.
    pub fn spawn_actor_from<T: UClass + IsA<Actor>>(
        &self,
        heap: &mut Heap,
        template: ObjectPtr<T>,
    ) -> Result<ObjectPtr<T>> {
        heap.expect_valid(template)?;
        self.spawn_actor_with(heap, NewObject::from_template(template), |_, _| Ok(()))
    }

    /// Spawns into the persistent level. See [`LevelMethods::spawn_actor_with`](super::LevelMethods::spawn_actor_with).
    ///
    /// # Errors
    ///
    /// As there.
    pub fn spawn_actor_with<T: UClass + IsA<Actor>>(
        &self,
        heap: &mut Heap,
        request: NewObject<T>,
        prepare: impl FnOnce(ObjectPtr<T>, &mut Heap) -> Result<()>,
    ) -> Result<ObjectPtr<T>> {
        let this: ObjectPtr<World> = handle(self);
        heap.expect_valid(this)?;
        let level = heap[this].persistent_level();
        level.spawn_actor_with(heap, request, prepare)
    }
}
