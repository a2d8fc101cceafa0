//! Duplicating an object.

use super::instancing::{Instancing, Purpose};
use super::{CopyMap, Heap, ObjectFlags, OuterRule};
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
    /// The copy does not follow the object: it has the same template and the same overrides. That
    /// of a template is a template too, if `outer` is a package.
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
        self.duplicate_with_map(object, outer).map(|(copy, _)| copy)
    }

    /// As [`duplicate`](Self::duplicate), and tells which copy was made of each object. Use it to
    /// carry over what is kept about them elsewhere, such as a selection.
    ///
    /// # Errors
    ///
    /// As for `duplicate`.
    pub fn duplicate_with_map<T>(
        &mut self,
        object: ObjectPtr<T>,
        outer: impl Into<ObjectId>,
    ) -> Result<(ObjectPtr<T>, CopyMap)> {
        let (copy, map) = self.duplicate_object(object.id(), outer.into())?;
        Ok((ObjectPtr::from_id(copy), map))
    }

    fn duplicate_object(
        &mut self,
        source: ObjectId,
        outer: ObjectId,
    ) -> Result<(ObjectId, CopyMap)> {
        let class = self.resolve(source).ok_or_else(|| self.invalid_handle(source))?;
        self.check_outer(class, outer)?;
        let rule = OuterRule::checked(self, class, None, outer)?;
        let name = self.raw_name(source).filter(|_| !self.is_default_object(source));
        let name = name.filter(|&name| self.may_bring_name(outer, class, name));
        let mut map = CopyMap::default();
        let made = Instancing::new(self, Purpose::Duplicate, &mut map)
            .copy_one(source, class, outer, name);
        let made = made.map_err(|error| error.in_object(self.path_of(source)))?;
        let copy = made[0].copy;
        // Anywhere else the copy is put to use, as an actor is in a level.
        if self.is_package(outer) && self.flags(source).contains(ObjectFlags::TEMPLATE) {
            self.set_flags(copy, ObjectFlags::TEMPLATE, !self.is_unlisted(source));
        }
        self.list_as_asset(copy);
        self.initialize_copies(&made, Purpose::Duplicate);
        rule.inspect(|rule| (rule.entered)(self, copy, None));
        self.run_deferred_collection(|roots| roots.add_id(copy));
        Ok((copy, map))
    }
}
