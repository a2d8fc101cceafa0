//! Hearing which objects have been created, written, renamed, moved or destroyed.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::barrier::{Before, Callback, Log};
use super::{Heap, ObjectName, Watch};
use crate::Name;
use crate::reflect::{Class, ObjectId};

/// How an object differs from when a [`Listener`] last asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeapEvent {
    /// It has become valid: it was made, copied or loaded, or undo has brought it back.
    Created(ObjectId),
    /// It has been borrowed for writing, renamed or moved. Its values may be the same as before.
    Written(ObjectId),
    /// It has been given another name. A move into a named package does that for one that had none.
    Renamed {
        /// The object that was renamed.
        object: ObjectId,
        /// The name that it had, unless it had been given none.
        from: Option<Name>,
    },
    /// It has another Outer. The objects inside it have other paths too, but get no event. If it
    /// has no name of its own, the new Outer may generate another.
    Moved {
        /// The object that was moved.
        object: ObjectId,
        /// The Outer that it had.
        from: ObjectId,
    },
    /// It is no longer valid: it was marked as garbage, or collected.
    Destroyed(ObjectId),
}

/// Hears of changes to the objects that it watches in one heap, until it is dropped.
///
/// A heap can have any number. Only the first write to an object between two calls of
/// [`take_events`](Self::take_events) costs anything, and objects that do not change cost nothing.
/// A listener keeps no object alive.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::{HeapEvent, Listener};
///
/// #[uclass]
/// struct Door {
///     is_open: bool,
/// }
///
/// let mut heap = Heap::new();
/// let front = heap.add(Door::default());
/// let doors = Listener::new(&mut heap);
/// doors.watch_class(&mut heap, Door::class());
///
/// heap[front].is_open = true;
/// let back = heap.add(Door::default());
/// let events = doors.take_events(&mut heap);
/// assert_eq!(events, [HeapEvent::Written(front.into()), HeapEvent::Created(back.into())]);
/// assert!(doors.take_events(&mut heap).is_empty());
/// ```
///
/// # Panics
///
/// Each method panics if it is given another heap than the listener was made with.
#[must_use = "a listener stops when it is dropped"]
pub struct Listener {
    number: usize,
    callback: Arc<Mutex<Callback>>,
}

impl Listener {
    /// A listener that watches nothing yet.
    pub fn new(heap: &mut Heap) -> Self {
        Self::register(heap, Callback::default())
    }

    /// As [`new`](Self::new), with a callback that sees each watched object as it still is, before
    /// its first write since [`take_events`](Self::take_events). Renaming, moving and marking as
    /// garbage count as writes. It is not called for objects that were made since then.
    ///
    /// It may run in the middle of a load or an undo. So that it cannot leave those half done, its
    /// panic is held back until `take_events`, and the write goes ahead.
    pub fn with_before_write(
        heap: &mut Heap,
        before_write: impl FnMut(&Heap, ObjectId) + Send + 'static,
    ) -> Self {
        let before_write = Some(Box::new(before_write) as _);
        Self::register(heap, Callback { before_write, ..Callback::default() })
    }

    /// A listener for [`Self::created`] alone. Unlike watching a class, this takes constant time.
    pub(crate) fn of_creation(heap: &mut Heap) -> Self {
        let listener = Self::new(heap);
        listener.log_mut(heap).hears_all_creation = true;
        heap.store.watches.watch_creation(Watch::Listener(listener.number));
        listener
    }

    fn register(heap: &mut Heap, callback: Callback) -> Self {
        let callback = Arc::new(Mutex::new(callback));
        Self { number: heap.add_log(Arc::downgrade(&callback)), callback }
    }

    #[track_caller]
    fn log<'h>(&self, heap: &'h Heap) -> &'h Log {
        let log = heap.listeners.log(self.number);
        log.filter(|log| log.callback.as_ptr() == Arc::as_ptr(&self.callback))
            .expect("this `Listener` belongs to another heap; use the heap that it was made with")
    }

    #[track_caller]
    fn log_mut<'h>(&self, heap: &'h mut Heap) -> &'h mut Log {
        self.log(heap);
        heap.listeners.log_mut(self.number).expect("it has just been found")
    }

    #[track_caller]
    fn reason(&self, heap: &Heap) -> Watch {
        self.log(heap);
        Watch::Listener(self.number)
    }

    /// Watches one object until it is collected. A handle that is null or collected is ignored.
    #[track_caller]
    pub fn watch(&self, heap: &mut Heap, object: impl Into<ObjectId>) {
        heap.watch(object.into(), self.reason(heap));
    }

    /// Watches the objects of a class and its subclasses, present and future. From then on the listener
    /// has no events for default objects, which [`Heap::objects`] leaves out too.
    #[track_caller]
    pub fn watch_class(&self, heap: &mut Heap, class: &Class) {
        let reason = self.reason(heap);
        heap.watch_class(class.forever(), reason);
        heap.store.watches.watch_creation(reason);
    }

    /// Stops watching one object, even if its class is watched, and forgets its changes.
    #[track_caller]
    pub fn unwatch(&self, heap: &mut Heap, object: impl Into<ObjectId>) {
        let id = object.into();
        self.log_mut(heap).changed.remove(&id);
        heap.unwatch(id, Watch::Listener(self.number));
    }

    /// What has become of the watched objects since the last call, in the order of their first changes.
    ///
    /// These are net changes. An object gives `Created`, or `Destroyed`, or `Written` followed by any
    /// `Renamed` and `Moved`. One that has come and gone gives nothing.
    ///
    /// # Panics
    ///
    /// If the [callback](Self::with_before_write) has panicked. The next call has the events.
    #[track_caller]
    pub fn take_events(&self, heap: &mut Heap) -> Vec<HeapEvent> {
        let reason = self.reason(heap);
        let mut callback = self.callback.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut callback.panic).resume();

        let mut changed = Vec::from_iter(std::mem::take(&mut self.log_mut(heap).changed));
        changed.sort_unstable_by_key(|(_, before)| before.order);
        let (mut events, skips_unlisted) = (Vec::new(), heap.watches_a_class(reason));
        for (object, Before { location, is_unlisted, .. }) in changed {
            heap.watch(object, reason);
            if skips_unlisted && (is_unlisted || heap.is_unlisted(object)) {
                continue;
            }
            match (location, heap.location(object)) {
                (None, None) => {}
                (None, Some(_)) => events.push(HeapEvent::Created(object)),
                (Some(_), None) => events.push(HeapEvent::Destroyed(object)),
                (Some(old), Some(new)) => {
                    events.push(HeapEvent::Written(object));
                    if old.name != new.name {
                        let from = old.name.map(ObjectName::intern);
                        events.push(HeapEvent::Renamed { object, from });
                    }
                    if old.outer != new.outer {
                        let from = if old.outer.is_null() { heap.transient } else { old.outer };
                        events.push(HeapEvent::Moved { object, from });
                    }
                }
            }
        }
        events
    }

    /// The objects that have been made since [`Self::of_creation`] and still exist, oldest first.
    pub(crate) fn created(&self, heap: &Heap) -> Vec<ObjectId> {
        let mut created = Vec::from_iter(self.log(heap).changed.iter().map(|(&id, &it)| (id, it)));
        created.sort_unstable_by_key(|(_, before)| before.order);
        created.into_iter().map(|(id, _)| id).filter(|&id| heap.exists(id)).collect()
    }

    pub(super) fn has_changed(&self, heap: &Heap, id: ObjectId) -> bool {
        self.log(heap).changed.contains_key(&id)
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener").finish_non_exhaustive()
    }
}

impl Heap {
    /// Runs `run`, and also returns the objects that it has made, oldest first. Default objects and
    /// garbage are among them.
    pub fn created_by<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> (R, Vec<ObjectId>) {
        let listener = Listener::of_creation(self);
        let result = run(self);
        (result, listener.created(self))
    }
}
