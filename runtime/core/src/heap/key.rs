//! The key that tells a subobject from its siblings, and that its copies share.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use super::generated::{is_generated_name, stem_key};
use super::{Heap, SideTable};
use crate::reflect::{Object, ObjectId, ObjectPtr};

/// Tells an object from the others in its Outer, whatever its name, its values and its position.
///
/// An object keeps its key when it is renamed or reordered, and when it moves to an Outer where the
/// key is free. What is inside a duplicate or an instance has the keys of what is inside the source,
/// so the same keys lead down from both. Two valid objects in one Outer never share a key.
///
/// An object that is made with a name of your choice gets [the key of that name](Self::from_name).
/// Any other gets a random one, or in a package one from the path that it is made at. So objects
/// that are added to different copies of one file differ.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// pub struct Shelf {
///     #[uproperty(instanced)]
///     pub boxes: Vec<ObjectPtr<Shelf>>,
/// }
///
/// let mut heap = Heap::new();
/// let shelf = heap.add(Shelf::default());
/// let boxes = [(); 2].map(|()| heap.add_in(shelf, Shelf::default()));
/// heap[shelf].boxes = boxes.to_vec();
///
/// let copy = heap.duplicate(shelf, heap.transient())?;
/// heap[copy].boxes.reverse();
/// let key = heap.key_of(boxes[0]).unwrap();
/// assert_eq!(heap.child_by_key(copy, key), Some(heap[copy].boxes[1].upcast()));
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubobjectKey(u64);

impl SubobjectKey {
    /// The key of an object that is made with this name, such as a default subobject with that of
    /// its property. It ignores case, and is the same in every run and release.
    #[must_use]
    pub fn from_name(name: &str) -> Self {
        Self(stem_key(name))
    }

    /// The key that [`to_bits`](Self::to_bits) gave.
    #[must_use]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The key as a number, for a file or a packet.
    #[must_use]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    fn random() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

impl fmt::Debug for SubobjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SubobjectKey({:016x})", self.0)
    }
}

/// A key is the XOR of `seed`, the object's handle and a number in its slot. That number starts as
/// zero, so a new object has a random key at no cost, and such a key leads back to the handle.
pub(super) struct Keys {
    seed: u64,
    /// Locked, because a look-up through a shared borrow of the heap brings it up to date.
    index: Mutex<KeyIndex>,
}

/// The objects that have been given another key than their first.
#[derive(Default)]
struct KeyIndex {
    children: SideTable<(ObjectId, SubobjectKey), ObjectId>,
    /// Those that the next look-up adds to `children`, so that copying and loading hash nothing.
    pending: Vec<ObjectId>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { seed: SubobjectKey::random().0, index: Mutex::default() }
    }
}

impl Heap {
    /// The object's key. It is `None` for a package, an object that lies directly in the transient
    /// package, and a handle that is not valid.
    #[must_use]
    pub fn key_of(&self, object: impl Into<ObjectId>) -> Option<SubobjectKey> {
        let id = object.into();
        (self.is_valid(id) && !self.raw_outer(id).is_null()).then(|| self.raw_key(id))
    }

    /// The valid object with this key directly inside `outer`.
    #[must_use]
    pub fn child_by_key(
        &self,
        outer: impl Into<ObjectId>,
        key: SubobjectKey,
    ) -> Option<ObjectPtr<Object>> {
        self.keyed_child(outer.into(), key).map(ObjectPtr::from)
    }

    pub(crate) fn keyed_child(&self, outer: ObjectId, key: SubobjectKey) -> Option<ObjectId> {
        if outer.is_null() || outer == self.transient {
            return None;
        }
        let key = self.current_key(outer, key);
        let entry_of = |id| self.is_valid(id).then(|| (self.raw_outer(id), self.raw_key(id)));
        let index = &mut *self.keys.index.lock().unwrap_or_else(PoisonError::into_inner);
        for id in index.pending.drain(..) {
            if let Some(entry) = entry_of(id) {
                index.children.insert(entry, id, |&entry, id| entry_of(id) == Some(entry));
            }
        }
        let bits = key.0 ^ self.keys.seed;
        let first_holder = ObjectId::from_parts(bits as u32, (bits >> 32) as u32);
        let mut candidates = index.children.get(&(outer, key)).into_iter().chain([first_holder]);
        candidates.find(|&id| entry_of(id) == Some((outer, key)))
    }

    /// The key of an object that exists. One with no Outer has a key too, which its copies get.
    #[inline]
    pub(crate) fn raw_key(&self, id: ObjectId) -> SubobjectKey {
        SubobjectKey(self.keys.seed ^ id.bits() ^ self.store.key(id.index()))
    }

    /// Gives a new object a key that the caller knows to be free in its Outer.
    #[inline]
    pub(crate) fn init_key(&mut self, id: ObjectId, key: SubobjectKey) {
        self.store.set_key(id, key.0 ^ self.keys.seed ^ id.bits());
        let index = self.keys.index.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.store.push_pruning(&mut index.pending, id);
    }

    /// Gives a new object `key`, unless a sibling has it.
    pub(crate) fn init_key_if_free(&mut self, id: ObjectId, key: SubobjectKey) {
        let outer = self.raw_outer(id);
        if !outer.is_null() && self.keyed_child(outer, key).is_none() {
            self.init_key(id, self.current_key(outer, key));
        }
    }

    /// Gives a new object the key of its stored name, if it has one and the key is free.
    pub(crate) fn init_key_from_name(&mut self, id: ObjectId) {
        /// Below this many Outers, the path would cost more than making the object.
        const DEEPEST: usize = 16;
        let key = match self.given_name(id) {
            Some(name) if !is_generated_name(name, self.class_of(id)) => name.as_str().into(),
            // A base and its variant generate the same names, but in other places. A file stores this
            // key, so a random one would keep the same steps from building the same bytes.
            _ if self.has_stored_name(id)
                && self.is_in_named_package(self.raw_outer(id))
                && self.outers(id).nth(DEEPEST).is_none() =>
            {
                std::borrow::Cow::Owned(self.path_of(id))
            }
            _ => return,
        };
        self.init_key_if_free(id, SubobjectKey::from_name(&key));
    }

    /// Gives the object `key`. A sibling that has it gets a random one. Undo records both.
    pub(crate) fn take_key(&mut self, id: ObjectId, key: SubobjectKey) {
        let key = self.current_key(self.raw_outer(id), key);
        if self.raw_key(id) == key {
            return;
        }
        let sibling = self.keyed_child(self.raw_outer(id), key).filter(|_| self.is_valid(id));
        for (id, key) in
            sibling.map(|it| (it, SubobjectKey::random())).into_iter().chain([(id, key)])
        {
            self.before_write(id, true);
            self.init_key(id, key);
        }
    }

    /// For an object that is about to be valid in `outer`, by a move or because it is garbage no
    /// more. It gets a random key if its own is taken there.
    pub(super) fn bring_key(&mut self, id: ObjectId, outer: ObjectId) {
        if !outer.is_null() {
            let key = self.raw_key(id);
            let is_taken = self.keyed_child(outer, key).is_some_and(|holder| holder != id);
            self.init_key(id, if is_taken { SubobjectKey::random() } else { key });
        }
    }
}
