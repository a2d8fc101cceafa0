//! Roots that live outside objects: pins, rooted values and native owners.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::{Collector, Root};
use crate::reflect::{ObjectId, ObjectPtr, Reflect, Value, WeakObjectPtr, forward};

type Caller = &'static Location<'static>;

/// Keeps an object alive from anywhere, until it and all its clones are dropped.
///
/// It comes from `Heap::pin`, and may be cloned and dropped on any thread, even after its heap.
/// It cannot be a property. Stored in an object that its target reaches, it keeps that cycle for
/// ever; `Heap::why_alive` then names the line that made it.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// struct Texture {}
///
/// let mut heap = Heap::new();
/// let texture = heap.add(Texture::default());
/// let pin = heap.pin(texture).unwrap();
/// heap.collect();
/// assert!(heap.is_valid(pin.ptr()));
///
/// std::thread::spawn(move || drop(pin)).join().unwrap();
/// heap.collect();
/// assert!(!heap.is_valid(texture));
/// ```
#[must_use = "the object is kept only while this value exists"]
pub struct StrongObjectPtr<T> {
    /// Weak, since the pin keeps the target: so a field that is not traced may hold this.
    ptr: WeakObjectPtr<T>,
    pin: Arc<Caller>,
}

impl<T> StrongObjectPtr<T> {
    /// The handle. It is valid unless the object was marked as garbage or its heap was dropped.
    #[must_use]
    pub fn ptr(&self) -> ObjectPtr<T> {
        ObjectPtr::from_id(self.ptr.into())
    }
}

impl<T> Clone for StrongObjectPtr<T> {
    fn clone(&self) -> Self {
        Self { ptr: self.ptr, pin: Arc::clone(&self.pin) }
    }
}

forward!([T] StrongObjectPtr<T> { ptr }: Eq, Hash);

impl<T> fmt::Debug for StrongObjectPtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StrongObjectPtr({:?}, made at {})", self.ptr().id(), self.pin)
    }
}

/// A value that is not an object but owns objects, such as a cache or an audio mixer.
///
/// ```
/// use std::sync::{Arc, Mutex};
/// use uobject::prelude::*;
///
/// #[uclass]
/// struct Sound {}
///
/// #[derive(Default)]
/// struct Mixer {
///     playing: Mutex<Vec<ObjectPtr<Sound>>>,
/// }
///
/// impl GcObject for Mixer {
///     fn name(&self) -> String {
///         "Mixer".to_owned()
///     }
///
///     fn add_referenced_objects(&self, collector: &mut Collector) {
///         collector.extend(self.playing.lock().unwrap().iter());
///     }
/// }
///
/// let mut heap = Heap::new();
/// let mixer = Arc::new(Mixer::default());
/// heap.add_gc_object(&mixer);
/// let sound = heap.add(Sound::default());
/// mixer.playing.lock().unwrap().push(sound);
/// heap.collect();
/// assert!(heap.is_valid(sound));
/// ```
pub trait GcObject: Send + Sync + 'static {
    /// The name under which `Heap::why_alive` shows this owner. By default, that of its type.
    fn name(&self) -> String {
        std::any::type_name::<Self>().to_owned()
    }

    /// Reports every object that this owner keeps alive.
    ///
    /// It runs on the thread that collects, so that thread must not hold a lock that it takes.
    fn add_referenced_objects(&self, collector: &mut Collector);
}

/// A reflected value, outside any object, whose references are roots until this is dropped.
///
/// The heap holds the value, so no lock is needed: reach it with `heap[&rooted]`.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// struct Unit {}
///
/// let mut heap = Heap::new();
/// let selection = heap.root(Vec::<ObjectPtr<Unit>>::new());
/// let unit = heap.add(Unit::default());
/// heap[&selection].push(unit);
/// heap.collect();
/// assert!(heap.is_valid(unit));
///
/// drop(selection);
/// heap.collect();
/// assert!(!heap.is_valid(unit));
/// ```
#[must_use = "the value is a root only while this exists"]
pub struct Rooted<T> {
    slot: usize,
    token: Arc<Caller>,
    value: PhantomData<fn() -> T>,
}

impl<T> fmt::Debug for Rooted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rooted(made at {})", self.token)
    }
}

struct RootedValue {
    token: Weak<Caller>,
    value: Value,
    /// Borrowed mutably since it was last reported.
    changed: bool,
}

#[derive(Default)]
struct Pins {
    all: Vec<(ObjectId, Caller, Weak<Caller>)>,
    /// This many have been reported in the current cycle. A pin never changes, so once is enough.
    reported: usize,
}

impl Pins {
    fn prune(&mut self) {
        self.all.retain(|(.., pin)| pin.strong_count() > 0);
        self.reported = 0;
    }
}

#[derive(Default)]
pub(crate) struct Owners {
    /// Behind a lock so that a shared heap can pin.
    pins: Mutex<Pins>,
    values: Vec<Option<RootedValue>>,
    vacant_values: Vec<usize>,
    natives: Vec<Weak<dyn GcObject>>,
}

impl Owners {
    fn pins(&self) -> MutexGuard<'_, Pins> {
        self.pins.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[track_caller]
    pub(crate) fn pin<T>(&self, ptr: ObjectPtr<T>) -> StrongObjectPtr<T> {
        StrongObjectPtr { ptr: ptr.into(), pin: self.pin_id(ptr.id(), Location::caller()) }
    }

    fn pin_id(&self, id: ObjectId, place: Caller) -> Arc<Caller> {
        let pin = Arc::new(place);
        let mut pins = self.pins();
        if pins.all.len() == pins.all.capacity() {
            // Room for as many again keeps the cost of pruning constant for each pin.
            pins.prune();
            let kept = pins.all.len();
            pins.all.reserve(kept);
        }
        pins.all.push((id, place, Arc::downgrade(&pin)));
        pin
    }

    pub(crate) fn add_native(&mut self, owner: Weak<dyn GcObject>) {
        self.natives.push(owner);
    }

    pub(crate) fn remove_native(&mut self, owner: &Weak<dyn GcObject>) -> bool {
        let before = self.natives.len();
        self.natives.retain(|known| !known.ptr_eq(owner));
        self.natives.len() < before
    }

    #[track_caller]
    pub(crate) fn root<T: Reflect>(&mut self, value: T) -> Rooted<T> {
        let token = Arc::new(Location::caller());
        let slot = self.vacant_values.pop().unwrap_or_else(|| {
            self.values.push(None);
            self.values.len() - 1
        });
        let value = Value::new(value);
        self.values[slot] =
            Some(RootedValue { token: Arc::downgrade(&token), value, changed: true });
        Rooted { slot, token, value: PhantomData }
    }

    /// `None` if the value belongs to another heap, as in the next two.
    pub(crate) fn value<T: 'static>(&self, rooted: &Rooted<T>) -> Option<&T> {
        let held = self.values.get(rooted.slot)?.as_ref()?;
        held.value.downcast_ref().filter(|_| held.token.as_ptr() == Arc::as_ptr(&rooted.token))
    }

    pub(crate) fn value_mut<T: 'static>(&mut self, rooted: &Rooted<T>) -> Option<&mut T> {
        self.value(rooted)?;
        let held = self.values[rooted.slot].as_mut()?;
        held.changed = true;
        held.value.downcast_mut()
    }

    pub(crate) fn take_value<T: 'static>(&mut self, rooted: &Rooted<T>) -> Option<T> {
        self.value(rooted)?;
        self.vacant_values.push(rooted.slot);
        self.values[rooted.slot].take()?.value.take().ok()
    }

    /// Forgets the owners that were dropped, and makes the rest count as not yet reported.
    pub(super) fn start_cycle(&mut self) {
        for (slot, held) in self.values.iter_mut().enumerate() {
            match held {
                Some(value) if value.token.strong_count() > 0 => value.changed = true,
                Some(_) => {
                    self.vacant_values.push(slot);
                    drop(held.take());
                }
                None => {}
            }
        }
        self.natives.retain(|owner| owner.strong_count() > 0);
        let mut pins = self.pins();
        pins.prune();
        let kept = pins.all.len();
        pins.all.shrink_to(2 * kept);
    }

    /// Reports whatever may have changed since the last call in this cycle.
    pub(super) fn report_changes(&mut self, collector: &mut Collector) {
        self.report(collector, false);
        let mut pins = self.pins();
        pins.reported = pins.all.len();
        drop(pins);
        self.values.iter_mut().flatten().for_each(|value| value.changed = false);
    }

    pub(super) fn report(&self, collector: &mut Collector, unchanged_too: bool) {
        let pins = self.pins();
        for (id, place, pin) in &pins.all[if unchanged_too { 0 } else { pins.reported }..] {
            if pin.strong_count() > 0 {
                collector.begin(|| Root::Pin(place));
                collector.add_id(*id);
            }
        }
        drop(pins);
        for held in self.values.iter().flatten().filter(|held| unchanged_too || held.changed) {
            if let Some(place) = held.token.upgrade() {
                collector.begin(|| Root::Rooted(*place));
                collector.add_reflected(held.value.as_ref());
            }
        }
        for owner in self.natives.iter().filter_map(Weak::upgrade) {
            collector.begin(|| Root::GcObject(owner.name()));
            owner.add_referenced_objects(collector);
        }
    }
}
