//! The write barrier, and the listeners that are registered behind it.
//!
//! A watch fires once, before the first write. Its owner arms it again if it wants to hear more.
//! Renaming, moving, marking as garbage and reviving all count as writes. So to learn what has
//! happened to an object, it is enough to note its [`Location`] then, and to compare that later.

use std::any::TypeId;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;

use super::{FirstPanic, Heap, ObjectFlags, ObjectName, Watch};
use crate::reflect::{Class, ObjectId};
use crate::store::slots_in;

/// The stored name and the Outer of an object.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Location {
    pub(super) name: Option<ObjectName>,
    pub(super) outer: ObjectId,
}

/// What an object was like before the first change that a [`Log`] has of it.
#[derive(Clone, Copy)]
pub(super) struct Before {
    /// Later entries have greater ones.
    pub(super) order: u64,
    /// `None` if the object was garbage, or had not been made.
    pub(super) location: Option<Location>,
    pub(super) is_unlisted: bool,
}

/// A user's callback, and the first panic that it has had.
#[derive(Default)]
pub(super) struct Callback {
    pub(super) before_write: Option<Box<BeforeWrite>>,
    pub(super) panic: FirstPanic,
}

type BeforeWrite = dyn FnMut(&Heap, ObjectId) + Send;
type ListenerFn = dyn Fn(&mut Heap, ObjectId) + Send + Sync;

/// The heap's side of a [`Listener`](super::Listener).
#[derive(Default)]
pub(super) struct Log {
    /// The listener owns it, so it also tells whether that has been dropped.
    pub(super) callback: Weak<Mutex<Callback>>,
    /// Whether it hears of every new object, without watching its slot.
    pub(super) hears_all_creation: bool,
    pub(super) changed: HashMap<ObjectId, Before>,
    entries_made: u64,
}

enum ListenerSlot {
    Vacant,
    Log(Log),
    /// A function of the runtime's own, with its type. It keeps its own records, in an extension.
    Function(TypeId, Arc<ListenerFn>),
}

/// By the number in [`Watch::Listener`].
#[derive(Default)]
pub(super) struct Listeners(Vec<ListenerSlot>);

impl Listeners {
    pub(super) fn log(&self, number: usize) -> Option<&Log> {
        match self.0.get(number)? {
            ListenerSlot::Log(log) => Some(log),
            _ => None,
        }
    }

    pub(super) fn log_mut(&mut self, number: usize) -> Option<&mut Log> {
        match self.0.get_mut(number)? {
            ListenerSlot::Log(log) => Some(log),
            _ => None,
        }
    }

    pub(super) fn has_logs(&self) -> bool {
        self.0.iter().any(|it| matches!(it, ListenerSlot::Log(_)))
    }

    fn add(&mut self, registration: ListenerSlot) -> usize {
        let vacant = self.0.iter().position(|it| matches!(it, ListenerSlot::Vacant));
        let number = vacant.unwrap_or_else(|| {
            self.0.push(ListenerSlot::Vacant);
            self.0.len() - 1
        });
        self.0[number] = registration;
        number
    }
}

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
        let Self { store, gc, .. } = self;
        let index = id.index();
        store.watches.fire(index);
        store.watches.take(index, Watch::Old);
        if store.watches.take(index, Watch::Marking) {
            gc.note_change(store, index);
        }
        if store.watches.take(index, Watch::Frozen) {
            gc.thaw(store, index);
        }
        if store.watches.take(index, Watch::Size) {
            gc.sizes.note_write(store, index);
        }
        FirstPanic::scope(|panics| {
            for number in 0..self.listeners.0.len() {
                if self.store.watches.take(index, Watch::Listener(number)) {
                    panics.catch(|| self.tell_of_write(number, id));
                }
            }
        });
    }

    fn tell_of_write(&mut self, number: usize, id: ObjectId) {
        let callback = match &self.listeners.0[number] {
            ListenerSlot::Function(_, function) => {
                let function = Arc::clone(function);
                return self.defer_collection(|heap| function(heap, id));
            }
            ListenerSlot::Log(log) => log.callback.upgrade(),
            ListenerSlot::Vacant => None,
        };
        let Some(callback) = callback else { return self.remove_dropped_listeners() };
        if self.log_change(number, id, self.location(id)) {
            let mut callback = callback.lock().unwrap_or_else(PoisonError::into_inner);
            if let Callback { before_write: Some(before_write), panic } = &mut *callback {
                panic.catch(|| before_write(self, id));
            }
        }
    }

    /// Allocation calls this if anything watches creation.
    #[inline(never)]
    pub(super) fn tell_of_creation(&mut self, id: ObjectId) {
        self.gc.note_change(&mut self.store, id.index());
        self.remove_dropped_listeners();
        for number in 0..self.listeners.0.len() {
            if let Some(log) = self.listeners.log(number)
                && (log.hears_all_creation
                    || self.store.watches.disarm(id.index(), Watch::Listener(number)))
            {
                self.log_change(number, id, None);
            }
        }
    }

    /// Tells of the valid objects in `mask` that are dying, while their slots are still watched.
    pub(super) fn tell_of_deaths(&mut self, word: usize, mask: u64) {
        for number in 0..self.listeners.0.len() {
            let watched = self.store.watches.armed(Watch::Listener(number)).word(word);
            for index in slots_in(word, mask & watched) {
                self.log_change(number, self.store.id_at(index), Some(Location::default()));
            }
        }
    }

    /// Returns whether the listener has a log, and this is its first entry for the object.
    fn log_change(&mut self, number: usize, id: ObjectId, location: Option<Location>) -> bool {
        let log = self.listeners.log_mut(number);
        let Some(log) = log.filter(|log| !log.changed.contains_key(&id)) else { return false };
        // Objects that have come and gone give no event. Dropping them only when the map must grow
        // makes that a constant cost an entry.
        if log.changed.len() == log.changed.capacity() {
            log.changed.retain(|&id, before| before.location.is_some() || self.store.exists(id));
            log.changed.reserve(log.changed.len());
        }
        log.entries_made += 1;
        let is_unlisted = self.store.flags(id.index()).contains(ObjectFlags::UNLISTED);
        log.changed.insert(id, Before { order: log.entries_made, location, is_unlisted });
        true
    }

    /// Returns the number of the new listener.
    pub(super) fn add_log(&mut self, callback: Weak<Mutex<Callback>>) -> usize {
        self.remove_dropped_listeners();
        self.listeners.add(ListenerSlot::Log(Log { callback, ..Log::default() }))
    }

    pub(super) fn remove_dropped_listeners(&mut self) {
        for (number, registration) in self.listeners.0.iter_mut().enumerate() {
            if matches!(registration, ListenerSlot::Log(log) if log.callback.strong_count() == 0) {
                *registration = ListenerSlot::Vacant;
                self.store.watches.disarm_all(Watch::Listener(number));
            }
        }
    }

    /// The listener that runs `function` when its watch fires, while the object still has its old
    /// value. It is registered on first use. A panic in it stops the write.
    pub(crate) fn listener_calling<F>(&mut self, function: F) -> Watch
    where
        F: Fn(&mut Self, ObjectId) + Send + Sync + 'static,
    {
        let id = TypeId::of::<F>();
        let is_known = |it: &_| matches!(it, &ListenerSlot::Function(known, _) if known == id);
        let known = self.listeners.0.iter().position(is_known);
        let add = || self.listeners.add(ListenerSlot::Function(id, Arc::new(function)));
        Watch::Listener(known.unwrap_or_else(add))
    }

    /// The object's location, unless it is garbage or collected.
    pub(crate) fn location(&self, id: ObjectId) -> Option<Location> {
        self.is_valid(id).then(|| self.location_even_if_garbage(id))
    }

    pub(crate) fn location_even_if_garbage(&self, id: ObjectId) -> Location {
        Location { name: self.stored_name(id), outer: self.raw_outer(id) }
    }

    pub(crate) fn watch(&mut self, id: ObjectId, listener: Watch) {
        if self.store.exists(id) {
            self.store.watches.arm(id.index(), listener);
        }
    }

    #[inline]
    pub(crate) fn is_watched_by(&self, id: ObjectId, listener: Watch) -> bool {
        self.store.watches.armed(listener).contains(id.index()) && self.store.exists(id)
    }

    /// Returns whether the object was being watched.
    pub(crate) fn unwatch(&mut self, id: ObjectId, listener: Watch) -> bool {
        self.store.exists(id) && self.store.watches.disarm(id.index(), listener)
    }

    /// Watches every object of `class`, and each that is made before [`Self::unwatch_all`].
    pub(crate) fn watch_class(&mut self, class: &'static Class, listener: Watch) {
        self.store.watch_class(class, listener);
    }

    pub(crate) fn watches_a_class(&self, listener: Watch) -> bool {
        self.store.watches.covers_a_class(listener)
    }

    pub(crate) fn unwatch_all(&mut self, listener: Watch) {
        self.store.watches.disarm_all(listener);
    }
}
