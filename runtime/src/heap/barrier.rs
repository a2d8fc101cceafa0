//! The write barrier, and the watches that upper floors put behind it.
//!
//! A watch fires once, before the first write. Its owner arms it again if it wants to hear more.

use super::{Heap, Watch};
use crate::reflect::ObjectId;

type Callback = fn(&mut Heap, ObjectId);

/// By watch reason.
#[derive(Default)]
pub(super) struct Listeners([Option<Callback>; Watch::ALL.len()]);

impl Heap {
    /// Every path that can change an object calls this first.
    #[inline(always)]
    pub(super) fn before_write(&mut self, id: ObjectId, even_if_garbage: bool) {
        if self.store.watches.is_watched(id.index()) {
            self.fire_watches(id, even_if_garbage);
        }
    }

    #[cold]
    fn fire_watches(&mut self, id: ObjectId, even_if_garbage: bool) {
        if self.store.object(id, even_if_garbage).is_none() {
            return;
        }
        // The collector's reasons come first, so a callback that panics cannot make it miss a write.
        for reason in self.store.watches.fire(id.index()).iter() {
            match (reason, self.listeners.0[reason as usize]) {
                (Watch::Marking, _) => self.gc.note_change(&mut self.store, id.index()),
                (Watch::Frozen, _) => self.gc.thaw(&mut self.store, id.index()),
                (Watch::Size, _) => self.gc.sizes.note_write(&self.store, id.index()),
                (_, Some(callback)) => self.defer_collection(|heap| callback(heap, id)),
                (_, None) => {}
            }
        }
    }

    pub(crate) fn watch(&mut self, id: ObjectId, reason: Watch) {
        if self.store.exists(id) {
            self.store.watches.arm(id.index(), reason);
        }
    }

    pub(crate) fn unwatch(&mut self, id: ObjectId, reason: Watch) {
        if self.store.exists(id) {
            self.store.watches.disarm(id.index(), reason);
        }
    }

    /// Watches every object, and each that is made before [`Self::unwatch_all`].
    pub(crate) fn watch_all(&mut self, reason: Watch) {
        self.store.watch_all(reason);
    }

    pub(crate) fn unwatch_all(&mut self, reason: Watch) {
        self.store.watches.disarm_all(reason);
    }

    /// Has `callback` run when a watch fires, while the object still has its old value.
    pub(crate) fn on_write(&mut self, reason: Watch, callback: Callback) {
        self.listeners.0[reason as usize] = Some(callback);
    }
}
