//! The write barrier, and the watches that upper floors put behind it.
//!
//! A watch fires once, before the first write. Its owner arms it again if it wants to hear more.

use super::{Heap, Watch};
use crate::reflect::{ObjectId, ObjectPtr, Property, UClass};

type Callback = fn(&mut Heap, ObjectId);
type AfterAppend = fn(&mut Heap, ObjectId, &'static Property);

/// By watch reason, and for appends.
#[derive(Default)]
pub(super) struct Listeners([Option<Callback>; Watch::ALL.len()], Option<AfterAppend>);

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

    pub(crate) fn watches_all(&self, reason: Watch) -> bool {
        self.store.watches.is_blanket(reason)
    }

    /// Says that a transaction is open, by giving what must hear of each
    /// [append](Self::append_to), or that none is.
    pub(crate) fn set_recording(&mut self, after_append: Option<AfterAppend>) {
        self.listeners.1 = after_append;
    }

    pub(super) fn is_recording(&self) -> bool {
        self.listeners.1.is_some()
    }

    /// As a write through `heap[object]`, where `push` adds one element to the end of the list
    /// `property`, and changes nothing else that undo records.
    #[inline]
    pub(crate) fn append_to<T: UClass, R>(
        &mut self,
        object: ObjectPtr<T>,
        property: &str,
        push: impl FnOnce(&mut T) -> R,
    ) -> R {
        let Some(after_append) = self.listeners.1 else { return push(&mut self[object]) };
        let result = self.write_unwatched(object, &[Watch::Undo], push);
        let property = T::CLASS.property(property).expect("the class has this property");
        after_append(self, object.id(), property);
        result
    }

    /// As a write through `heap[object]`, where `write` changes nothing that undo records.
    pub(crate) fn write_unrecorded<T: UClass, R>(
        &mut self,
        object: ObjectPtr<T>,
        write: impl FnOnce(&mut T) -> R,
    ) -> R {
        if !self.store.watches.is_watched(object.id().index()) {
            return write(&mut self[object]);
        }
        self.write_unwatched(object, &[Watch::Undo, Watch::History], write)
    }

    fn write_unwatched<T: UClass, R>(
        &mut self,
        object: ObjectPtr<T>,
        reasons: &[Watch],
        write: impl FnOnce(&mut T) -> R,
    ) -> R {
        let id = object.id();
        let is_armed = |&reason: &Watch| self.store.watches.armed(reason).contains(id.index());
        let armed = Vec::from_iter(reasons.iter().copied().filter(is_armed));
        armed.iter().for_each(|&reason| self.unwatch(id, reason));
        let result = write(&mut self[object]);
        armed.into_iter().for_each(|reason| self.watch(id, reason));
        result
    }
}
