//! Duplicating an object.

use super::instancing::{Instancing, Purpose};
use super::{Heap, Hook, OuterRule};
use crate::Result;
use crate::reflect::{ObjectId, ObjectPtr};

impl Heap {
    /// Copies an object into `outer`, with all that it owns.
    ///
    /// It owns the objects that it refers to and that are inside it by Outer, and whatever its
    /// `instanced` properties point at. References among the copied objects, weak and soft ones
    /// and map keys too, point at the copies; any other object is shared. Fields that are `transient`,
    /// `duplicate_transient` or not reflected get their defaults. The copy keeps the name that the
    /// object was given, if that is free and is not a generated one that `outer` may have used. A
    /// copy whose Outer is a named package joins its `assets`.
    ///
    /// Once all the copies exist, [`post_init`](crate::ObjectHooks::post_init) (which cannot change
    /// copied properties), `post_duplicate` and `post_load` run on each.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Chest {
    ///     #[uproperty(instanced)]
    ///     pub inner: ObjectPtr<Chest>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let inner = heap.add(Chest::default());
    /// let chest = heap.add(Chest { inner });
    /// let copy = heap.duplicate(chest, heap.transient())?;
    /// assert_ne!(heap[copy].inner, inner);
    /// assert_eq!(heap.outer(heap[copy].inner), Some(copy.upcast()));
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If either handle is not valid, the Outer breaks `within`, or the object is a package.
    pub fn duplicate<T>(
        &mut self,
        object: ObjectPtr<T>,
        outer: impl Into<ObjectId>,
    ) -> Result<ObjectPtr<T>> {
        self.duplicate_object(object.id(), outer.into()).map(ObjectPtr::from_id)
    }

    fn duplicate_object(&mut self, source: ObjectId, outer: ObjectId) -> Result<ObjectId> {
        let class = self.resolve(source).ok_or_else(|| self.invalid_handle(source))?;
        self.check_outer(class, outer)?;
        let rule = OuterRule::checked(self, class, None, outer)?;
        let name = self.raw_name(source).filter(|_| !self.is_default_object(source));
        let name = name.filter(|&name| self.may_bring_name(outer, class, name));
        let mut instancing = Instancing::new(Purpose::Duplicate);
        let planned = instancing.copy_as(self, source, class, outer, name);
        let made = planned.and_then(|()| instancing.finish(self));
        let made = made.map_err(|error| error.in_object(self.path_of(source)))?;
        self.list_as_asset(made[0]);
        self.complete_duplicates(&made, &instancing);
        rule.inspect(|rule| (rule.entered)(self, made[0], None));
        self.run_deferred_collection(|roots| roots.add_id(made[0]));
        Ok(made[0])
    }

    /// Gives the copies that `instancing` has made their default subobjects, and runs their hooks.
    pub(super) fn complete_duplicates(&mut self, made: &[ObjectId], instancing: &Instancing) {
        self.initialize_copies(made, instancing);
        for hook in [Hook::PostDuplicate, Hook::PostLoad] {
            made.iter().rev().for_each(|&id| self.run_hook(hook, id));
        }
    }
}
