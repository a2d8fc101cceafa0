//! The permanent pool: objects that are neither scanned nor freed.

use super::Gc;
use crate::reflect::{ObjectId, trace};
use crate::store::{Bitmap, Store, Watch, slots_in, word_and_bit};

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) members: Bitmap,
    /// Members that may refer to something outside. Each cycle reviews them and scans those that
    /// do. Every other member is watched, and comes here when it is written.
    pub(super) remembered: Bitmap,
}

impl Pool {
    /// Forgets those of the selected members that refer only to the pool, and returns the others.
    pub(super) fn review(&mut self, store: &mut Store, word: usize, remembered: u64) -> u64 {
        let mut references = Vec::new();
        for index in slots_in(word, remembered) {
            references_of(store, store.id_at(index), &mut references);
            if references.drain(..).all(|id| self.members.contains(id.index()) || !store.exists(id))
            {
                self.remembered.remove(index);
                store.watches.arm(index, Watch::Frozen);
            }
        }
        self.remembered.word(word)
    }

    pub(super) fn remove(&mut self, index: u32) {
        if self.members.remove(index) {
            // Any member may refer to it, and now refers to something outside.
            self.remembered = self.members.clone();
        }
    }
}

/// Appends an object's reflected references, its Outer and its template.
fn references_of(store: &Store, id: ObjectId, references: &mut Vec<ObjectId>) {
    if let Some(object) = store.object(id, true) {
        trace::append_references(object.value(), references);
        store.trace_attachments(word_and_bit(id.index()), references);
        references.extend([store.outer(id.index()), store.kept_template(id.index())]);
    }
}

impl Gc {
    /// Pools one object, without what it reaches.
    pub(crate) fn join_pool(&mut self, store: &mut Store, id: ObjectId) {
        self.clusters.dissolve(store, id.index());
        self.pool.members.insert(id.index());
        self.pool.remembered.insert(id.index());
        self.shade(id);
    }

    /// Pools the objects and all that they reach, where that is allowed. Returns how many joined.
    pub(crate) fn make_permanent(
        &mut self,
        store: &mut Store,
        mut pending: Vec<ObjectId>,
    ) -> usize {
        let mut joined = 0;
        while let Some(id) = pending.pop() {
            if self.can_freeze(store, id) {
                self.join_pool(store, id);
                joined += 1;
                references_of(store, id, &mut pending);
            }
        }
        // Now, so that the first cycle is as short as the rest.
        for word in 0..self.pool.remembered.word_count() {
            self.pool.review(store, word, self.pool.remembered.word(word));
        }
        joined
    }
}
