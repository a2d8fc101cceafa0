//! Data that belongs to an object without being one of its fields.

use std::any::Any;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Bitmap, Store, slots_in};
use crate::reflect::{Hold, ObjectId, ValueRef};

/// It lives as long as its object, and the collector traces it with the object's fields.
pub(crate) trait Attachment: Any + Send + Sync {
    fn for_each_handle(&self, each: &mut dyn FnMut(ObjectId, Hold));

    /// What a copy of its object gets. `copy_of` gives the handle that takes the place of each.
    fn for_copy(
        &self,
        source: ValueRef<'_>,
        copy: ValueRef<'_>,
        is_instance: bool,
        copy_of: &dyn Fn(ObjectId) -> ObjectId,
    ) -> Option<Arc<dyn Attachment>>;
}

#[derive(Default)]
pub(super) struct Attachments {
    /// The keys of `by_slot`, for marking to test 64 at a time.
    slots: Bitmap,
    by_slot: HashMap<u32, Arc<dyn Attachment>>,
}

impl Attachments {
    #[inline]
    pub(super) fn reset(&mut self, word: usize, mask: u64) {
        let mask = mask & self.slots.word(word);
        if mask != 0 {
            self.slots.remove_word(word, mask);
            slots_in(word, mask).for_each(|index| _ = self.by_slot.remove(&index));
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn attachment(&self, id: ObjectId) -> Option<&Arc<dyn Attachment>> {
        let has_one = self.attachments.slots.contains(id.index()) && self.exists(id);
        has_one.then(|| &self.attachments.by_slot[&id.index()])
    }

    /// The caller answers for the barrier.
    pub(crate) fn set_attachment(&mut self, id: ObjectId, new: Option<Arc<dyn Attachment>>) {
        if !self.exists(id) {
            return;
        }
        let Attachments { slots, by_slot } = &mut self.attachments;
        match new {
            Some(new) => drop((slots.insert(id.index()), by_slot.insert(id.index(), new))),
            None => drop((slots.remove(id.index()), by_slot.remove(&id.index()))),
        }
    }

    /// Appends the strong references in the attachments of the selected slots.
    #[inline(always)]
    pub(crate) fn trace_attachments(&self, (word, mask): (usize, u64), found: &mut Vec<ObjectId>) {
        let mask = mask & self.attachments.slots.word(word);
        if mask != 0 {
            self.trace_each_attachment(word, mask, found);
        }
    }

    #[cold]
    fn trace_each_attachment(&self, word: usize, mask: u64, found: &mut Vec<ObjectId>) {
        for index in slots_in(word, mask) {
            self.attachments.by_slot[&index]
                .for_each_handle(&mut |id, hold| found.extend((hold != Hold::Weak).then_some(id)));
        }
    }
}
