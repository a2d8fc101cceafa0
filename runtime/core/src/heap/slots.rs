//! What creation, naming, loading and undo are built from. Nothing here runs a hook or checks a rule.

use super::{Heap, ObjectFlags};
use crate::Name;
use crate::reflect::{ObjectId, ObjectPtr, Struct, UClass, Value};
use crate::store::{PAGE_SLOTS, word_and_bit};

impl Heap {
    /// A null `outer` stands for the transient package.
    #[inline(always)]
    pub(crate) fn insert<T: UClass>(&mut self, value: T, outer: ObjectId) -> ObjectPtr<T> {
        let id = self.store.insert(value);
        self.adopt(id, outer);
        ObjectPtr::from_id(id)
    }

    /// # Panics
    ///
    /// If the value's type is not a class.
    #[inline]
    pub(crate) fn insert_value(&mut self, value: Value, outer: ObjectId) -> ObjectId {
        let class = value.ty().as_struct().and_then(Struct::as_class);
        let id = self.store.insert_value(class.expect("only a class has objects"), value);
        self.adopt(id, outer);
        id
    }

    #[inline(always)]
    fn adopt(&mut self, id: ObjectId, outer: ObjectId) {
        if self.store.watches.is_creation_watched() {
            self.tell_of_creation(id);
        }
        if !outer.is_null() && outer != self.transient {
            self.link_to_outer(id, outer);
        }
    }

    #[inline]
    fn link_to_outer(&mut self, id: ObjectId, outer: ObjectId) {
        self.store.set_outer(id, outer);
        if !self.flags(outer).contains(ObjectFlags::HAS_CHILDREN) {
            self.set_flags(outer, ObjectFlags::HAS_CHILDREN, true);
        }
    }

    /// Drops an object at once, without its destruction hooks.
    pub(crate) fn discard(&mut self, id: ObjectId) {
        if self.store.exists(id) {
            let (word, bit) = word_and_bit(id.index());
            self.tell_of_deaths(word, bit & self.store.valid_word(word));
            self.gc.kill(&mut self.store, id.index());
            self.store.drop_dead(word, bit, &mut { bit });
            self.store.settle_page(id.index() as usize / PAGE_SLOTS);
        }
    }

    /// Null for a package, for a child of the transient package, and for a dead object.
    #[inline]
    pub(crate) fn raw_outer(&self, id: ObjectId) -> ObjectId {
        if self.store.exists(id) { self.store.outer(id.index()) } else { ObjectId::NULL }
    }

    /// The barrier has the object scanned again, and so its new Outer marked.
    pub(crate) fn set_outer(&mut self, id: ObjectId, outer: ObjectId) {
        self.before_write(id, true);
        let outer = if outer == self.transient { ObjectId::NULL } else { outer };
        self.bring_key(id, outer);
        self.link_to_outer(id, outer);
        self.forget_tops();
    }

    /// The stored name, with [`Name::NONE`] standing for a generated one.
    pub(super) fn name_slot(&self, id: ObjectId) -> Option<Name> {
        self.store.name(id.index()).filter(|_| self.store.exists(id))
    }

    pub(crate) fn set_name(&mut self, id: ObjectId, name: Option<Name>) {
        self.before_write(id, true);
        self.store.set_name(id, name);
    }

    #[inline]
    pub(crate) fn flags(&self, id: ObjectId) -> ObjectFlags {
        if self.store.exists(id) { self.store.flags(id.index()) } else { ObjectFlags::empty() }
    }

    /// Whether it is a default object, a subobject of one, or a package of the runtime's own.
    pub(crate) fn is_unlisted(&self, id: ObjectId) -> bool {
        self.flags(id).contains(ObjectFlags::UNLISTED)
    }

    pub(crate) fn set_flags(&mut self, id: ObjectId, flags: ObjectFlags, on: bool) {
        let mut all = self.flags(id);
        all.set(flags, on);
        self.store.set_flags(id, all);
    }

    /// Every object that is not collected, garbage and unlisted ones too.
    pub(crate) fn all_ids(&self) -> Vec<ObjectId> {
        self.store.ids().collect()
    }
}
