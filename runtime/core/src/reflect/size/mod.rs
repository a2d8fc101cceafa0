//! The memory that values own outside their own bytes.

mod unreflected;

use self::unreflected::{Measure, Measures};
pub use self::unreflected::{NextContainer, NextOpaque, Unreflected};
use super::{Kind, MapRef, Order, SetType, Struct, Value, ValueRef, View};

/// How many elements an estimate looks at. Smaller values are measured exactly, and a larger one
/// has so many elements that their own bytes, which are always exact, weigh much.
const SAMPLES: usize = 2048;

/// Values nested deeper than this wait in a list, so that a long chain of boxes needs no stack.
const DEEPEST: usize = 64;

/// Copying this many bytes costs about as much as looking at one value.
const BYTES_PER_VISIT: usize = 64;

/// Adds up the memory that values own. Objects that they refer to are not theirs.
#[derive(Default)]
pub struct Sizer {
    bytes: usize,
    visits: usize,
    /// How many more elements may be looked at inside the current value.
    samples: usize,
    /// How many values the current one stands for.
    weight: f64,
    depth: usize,
    /// The depth at which the innermost call of `add` began.
    start: usize,
    /// How many `Arc`s that have several owners hold the current value.
    shared_depth: usize,
    can_change_unseen: bool,
}

/// A value that was too deep, with the samples and the weight that it had.
type Postponed<'a> = Vec<(ValueRef<'a>, usize, f64)>;

impl Sizer {
    /// Looks at every element that can own something.
    pub(crate) fn exact() -> Self {
        Self { samples: usize::MAX, weight: 1.0, ..Self::default() }
    }

    /// Judges long containers by a sample, so its time does not grow with their lengths.
    pub(crate) fn estimating() -> Self {
        Self { samples: SAMPLES, ..Self::exact() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The work done so far, in values looked at.
    pub(crate) fn visits(&self) -> usize {
        self.visits
    }

    /// Whether some of the memory is behind a lock, and so can grow with no write to its owner.
    pub(crate) fn can_change_unseen(&self) -> bool {
        self.can_change_unseen
    }

    #[inline]
    pub(crate) fn add_bytes(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add((bytes as f64 * self.weight) as usize);
    }

    /// Adds the answer of user code, whose cost is not known.
    pub(crate) fn add_reported(&mut self, bytes: usize) {
        self.visits += 16;
        // No sum of these can overflow, and no machine has more.
        self.add_bytes((bytes as u64).min(1 << 40) as usize);
    }

    /// Adds what `value` owns, without its own bytes.
    pub(crate) fn add(&mut self, value: ValueRef<'_>) {
        // Only a chain of unreflected containers comes here so deep, and it cannot be postponed.
        if self.depth > 2 * DEEPEST {
            return;
        }
        let (samples, weight, start) = (self.samples, self.weight, self.start);
        self.start = self.depth;
        let mut later = Postponed::new();
        self.open(value, &mut later);
        while let Some(next) = later.pop() {
            (_, self.samples, self.weight) = next;
            self.open(next.0, &mut later);
        }
        (self.samples, self.weight, self.start) = (samples, weight, start);
    }

    /// Calls `each` with the first of `len` elements, as many as may be looked at.
    pub(super) fn sample<T>(
        &mut self,
        len: usize,
        elements: impl Iterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        let (samples, weight) = (self.samples, self.weight);
        let taken = len.min(samples);
        if taken == 0 {
            return;
        }
        if samples != usize::MAX {
            (self.samples, self.weight) = (samples / taken, weight * len as f64 / taken as f64);
        }
        self.visits += taken;
        elements.take(taken).for_each(|element| each(self, element));
        (self.samples, self.weight) = (samples, weight);
    }

    /// As [`Self::sample`], with elements from all over a list.
    pub(super) fn spread<T>(
        &mut self,
        len: usize,
        get: impl Fn(usize) -> Option<T>,
        each: impl FnMut(&mut Self, T),
    ) {
        // One from each stretch, at a scattered place, so that no pattern in the list is missed.
        let stride = len as f64 / len.min(self.samples) as f64;
        let place = |n: usize| {
            let scatter =
                if stride > 1.0 { (n as f64 * std::f64::consts::SQRT_2).fract() } else { 0.0 };
            ((n as f64 + scatter) * stride) as usize
        };
        self.sample(len, (0..len).map_while(|n| get(place(n))), each);
    }

    fn open<'a>(&mut self, value: ValueRef<'a>, later: &mut Postponed<'a>) {
        if !value.ty().needs_drop() {
            return;
        }
        if self.depth >= self.start + DEEPEST
            && matches!(value.ty().kind, Kind::Struct(_) | Kind::Enum(_))
        {
            return later.push((value, self.samples, self.weight));
        }
        self.visits += 1;
        self.depth += 1;
        self.add_bytes(buffer_bytes(value));
        self.open_parts(value, later);
        self.depth -= 1;
    }

    fn open_parts<'a>(&mut self, value: ValueRef<'a>, later: &mut Postponed<'a>) {
        match value.ty().kind() {
            Kind::String | Kind::Text | Kind::MulticastDelegate(_) => return,
            Kind::List(list) if !list.element.needs_drop() => return,
            Kind::Box(inner) => {
                // SAFETY: a box is a pointer to its content, which it owns.
                let content = unsafe {
                    ValueRef::from_raw(value.address().cast::<*const u8>().read(), inner)
                };
                return self.open(content, later);
            }
            Kind::Struct(body) => {
                let OwningFields { fields, measures } = OwningFields::of(body);
                for &(offset, measure) in fields {
                    // SAFETY: the value's struct has a field there, of the type that is measured.
                    unsafe {
                        match measure {
                            Measure::Reflected(ty) => self.open(value.part(offset, ty), later),
                            Measure::Container(add) => {
                                add(value.address().add(offset), self, measures)
                            }
                        }
                    }
                }
                return;
            }
            _ => {}
        }
        match value.view() {
            View::InstancedStruct(Some(payload)) => {
                self.add_bytes(Value::boxed_bytes(payload.ty()));
                self.open(payload, later);
            }
            View::List(list) => {
                self.spread(list.len(), |at| list.get(at), |this, it| this.open(it, later));
            }
            View::InstancedStructContainer(all) => {
                self.add_bytes(all.buffer_bytes());
                self.spread(all.len(), |at| all.value(at), |this, it| this.open(it, later));
            }
            View::Set(super::SetRef(map)) | View::Map(map) => {
                let ty = map.map_type();
                if ty.key.needs_drop() || ty.value.needs_drop() {
                    self.sample(map.len(), map.iter(), |this, (key, value)| {
                        this.open(key, later);
                        this.open(value, later);
                    });
                }
            }
            // The foreign value is taken to own as much as its stand-in.
            View::Adapted(repr) => {
                let before = self.bytes;
                self.add(repr.as_ref());
                self.visits +=
                    ((self.bytes - before) as f64 / self.weight) as usize / BYTES_PER_VISIT;
            }
            _ => value.parts().for_each(|(_, part)| self.open(part, later)),
        }
    }
}

/// The block that the value itself points at, spare capacity included.
fn buffer_bytes(value: ValueRef<'_>) -> usize {
    let at = value.address();
    match value.ty().kind {
        Kind::String => value.downcast_ref().map_or(0, String::capacity),
        Kind::Text => value.downcast_ref().map_or(0, super::Text::owned_bytes),
        Kind::MulticastDelegate(_) => {
            value.listeners().map_or(0, |all| all.len() * size_of::<super::Binding>())
        }
        Kind::Box(inner) => inner.layout.size(),
        // SAFETY: the value is a list of this type.
        Kind::List(list) => (unsafe { (list.capacity)(at) }) * list.element.layout.size(),
        Kind::Set(SetType(ty)) | Kind::Map(ty) => {
            // SAFETY: the value is a map of this type, and a set is described as a map.
            let capacity = unsafe { MapRef::from_raw(at, ty) }.map.capacity();
            table_bytes(ty.order, capacity, ty.key.layout.size() + ty.value.layout.size())
        }
        _ => 0,
    }
}

/// A hash table has a control byte for each bucket and fills seven of eight. The nodes of a tree are
/// about two thirds full, and a table in the order of insertion has an index beside it.
fn table_bytes(order: Order, capacity: usize, entry: usize) -> usize {
    match order {
        Order::Hashed => capacity * (entry + 1) * 8 / 7,
        Order::Sorted | Order::Inserted => capacity * entry * 3 / 2,
    }
}

/// The fields of a struct that can own memory.
struct OwningFields {
    fields: Vec<(usize, Measure)>,
    measures: Measures,
}

impl OwningFields {
    #[inline]
    fn of(body: &'static Struct) -> &'static Self {
        body.cached(|| {
            let (mut fields, measures) = body.unreflected().finish();
            let owning = body.properties().iter().filter(|field| field.ty().needs_drop());
            fields.extend(owning.map(|field| (field.offset(), Measure::Reflected(field.ty()))));
            Self { fields, measures }
        })
    }
}

impl Struct {
    /// Whether any field, reflected or not, is of a type that is known to own memory.
    pub(crate) fn can_own_memory(&'static self) -> bool {
        !OwningFields::of(self).fields.is_empty()
    }
}

impl ValueRef<'_> {
    /// The bytes of the buffers that the value owns, at any depth and with their spare capacity. Its
    /// own bytes and the objects that it refers to are left out.
    ///
    /// ```
    /// let lines = vec![String::with_capacity(100)];
    /// assert_eq!(uobject::ValueRef::new(&lines).owned_bytes(), size_of::<String>() + 100);
    /// ```
    #[must_use]
    pub fn owned_bytes(self) -> usize {
        let mut sizer = Sizer::exact();
        sizer.add(self);
        sizer.bytes()
    }
}
