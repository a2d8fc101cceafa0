//! Keeping objects alive, and ending them early.

use std::ops::{Index, IndexMut};
use std::sync::{Arc, Weak};

use super::{Heap, ObjectFlags};
use crate::gc::{GcObject, Rooted, StrongObjectPtr};
use crate::reflect::{ObjectId, ObjectPtr, Reflect, UClass, WeakObjectPtr};

impl Heap {
    /// Keeps the object alive until [`remove_from_root`](Self::remove_from_root). Calls are not
    /// counted, and a handle that is not valid is ignored.
    pub fn add_to_root(&mut self, object: impl Into<ObjectId>) {
        let id = object.into();
        if self.store.is_valid(id) {
            self.gc.set_rooted(id, true);
        }
    }

    /// Takes the object out of the root set, if it is there.
    pub fn remove_from_root(&mut self, object: impl Into<ObjectId>) {
        let id = object.into();
        if self.store.exists(id) {
            self.gc.set_rooted(id, false);
        }
    }

    /// Whether the object is valid and in the root set.
    #[must_use]
    pub fn is_rooted(&self, object: impl Into<ObjectId>) -> bool {
        let id = object.into();
        self.store.is_valid(id) && self.gc.is_rooted(id.index())
    }

    /// Keeps a valid object alive for as long as the result, or a clone of it, exists.
    #[must_use]
    #[track_caller]
    pub fn pin<T>(&self, object: ObjectPtr<T>) -> Option<StrongObjectPtr<T>> {
        if self.is_valid(object) { Some(self.gc.owners.pin(object)) } else { None }
    }

    /// Makes a root of any reflected value. Reach it with `heap[&rooted]`.
    #[track_caller]
    pub fn root<T: Reflect>(&mut self, value: T) -> Rooted<T> {
        self.gc.owners.root(value)
    }

    /// Takes a [rooted value](Self::root) back. Its references stop being roots.
    ///
    /// # Panics
    ///
    /// If another heap made it.
    #[track_caller]
    pub fn unroot<T: Reflect>(&mut self, rooted: Rooted<T>) -> T {
        self.gc.owners.take_value(&rooted).expect(FOREIGN_ROOTED)
    }

    /// Has every collection ask `owner` for its references, until it is dropped or removed. The heap
    /// does not keep the owner alive.
    pub fn add_gc_object<G: GcObject>(&mut self, owner: &Arc<G>) {
        let owner: Weak<G> = Arc::downgrade(owner);
        self.gc.owners.add_native(owner);
    }

    /// Stops asking `owner`. Returns whether it had been added.
    pub fn remove_gc_object<G: GcObject>(&mut self, owner: &Arc<G>) -> bool {
        let owner: Weak<G> = Arc::downgrade(owner);
        self.gc.owners.remove_native(&(owner as Weak<dyn GcObject>))
    }

    /// Ends an object's life, whatever refers to it, even a root or a pin.
    ///
    /// It is invalid at once, and weak references to it read as `None`. `heap[object]` still reaches
    /// it until it is collected, which the next whole cycle does unless a live object has it as Outer.
    /// References to it are not changed; they just stay invalid.
    ///
    /// For a package this is unloading: its file stays, and other packages keep their references to
    /// it. [`delete_package`](Self::delete_package) removes the file.
    ///
    /// The transient package cannot be ended, and a handle that is not valid is ignored.
    pub fn mark_as_garbage(&mut self, object: impl Into<ObjectId>) {
        let id = object.into();
        if id != self.transient && self.store.is_valid(id) {
            self.before_write(id, false);
            if self.gc.pool.members.contains(id.index()) {
                self.set_flags(id, ObjectFlags::WAS_PERMANENT, true);
            }
            self.gc.release(&mut self.store, id.index());
            self.store.set_garbage(id, true);
        }
    }

    /// Whether the object is marked as garbage and not yet collected.
    #[must_use]
    pub fn is_garbage(&self, object: impl Into<ObjectId>) -> bool {
        self.store.is_garbage(object.into())
    }

    /// Makes garbage valid again.
    pub(crate) fn clear_garbage(&mut self, id: ObjectId) {
        if self.store.is_garbage(id) {
            self.before_write(id, true);
            self.bring_key(id, self.raw_outer(id));
            self.store.set_garbage(id, false);
            self.set_flags(id, ObjectFlags::DELETED, false);
            // Marking has been passing over the references to it.
            self.gc.shade(id);
            if self.flags(id).contains(ObjectFlags::WAS_PERMANENT) {
                self.gc.join_pool(&mut self.store, id);
            }
        }
    }
}

const FOREIGN_ROOTED: &str = "this `Rooted` belongs to another heap; use the heap that made it";

/// # Panics
///
/// If another heap made the value.
impl<T: Reflect> Index<&Rooted<T>> for Heap {
    type Output = T;

    #[track_caller]
    fn index(&self, rooted: &Rooted<T>) -> &T {
        self.gc.owners.value(rooted).expect(FOREIGN_ROOTED)
    }
}

/// # Panics
///
/// If another heap made the value.
impl<T: Reflect> IndexMut<&Rooted<T>> for Heap {
    #[track_caller]
    fn index_mut(&mut self, rooted: &Rooted<T>) -> &mut T {
        self.gc.owners.value_mut(rooted).expect(FOREIGN_ROOTED)
    }
}

impl<T: UClass> WeakObjectPtr<T> {
    /// Keeps the target alive, if it still is.
    #[must_use]
    #[track_caller]
    pub fn pin(self, heap: &Heap) -> Option<StrongObjectPtr<T>> {
        heap.pin(self.get(heap)?)
    }
}

impl<T> From<&StrongObjectPtr<T>> for ObjectId {
    fn from(pin: &StrongObjectPtr<T>) -> Self {
        pin.ptr().id()
    }
}
