//! The numbers in generated names such as `Part_0`. An Outer never gives one twice.
//!
//! An Outer that was made in this heap counts up from 0, so building the same objects gives the same
//! names. A file does not say which numbers its Outers once gave, nor which another copy of it is
//! giving now. So an Outer that was loaded takes large numbers, which start at random.
//!
//! An interned name is never freed, so a generated one stays a number until a [`Name`] is needed.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::{Heap, ObjectFlags, SideTable};
use crate::Name;
use crate::reflect::{Class, ObjectId};

/// Fifteen digits. Two sessions that each name a thousand objects meet once in 10^11 times.
const RANDOM_START: Range<u64> = 100_000_000_000_000..900_000_000_000_000;

/// An object's name, which need not be interned.
#[derive(Clone, Copy)]
pub(crate) enum ObjectName {
    Interned(Name),
    Generated(&'static Class, u64),
}

impl ObjectName {
    #[inline]
    pub(crate) fn text(self) -> Cow<'static, str> {
        match self {
            Self::Interned(name) => name.as_str().into(),
            Self::Generated(class, number) => format!("{}_{number}", class.name()).into(),
        }
    }

    pub(super) fn intern(self) -> Name {
        match self {
            Self::Interned(name) => name,
            Self::Generated(..) => Name::new(&self.text()),
        }
    }
}

/// Unlike that of [`Name`], this comparison heeds case. Undo gives a generated name back as an interned one.
impl PartialEq for ObjectName {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Generated(a, m), Self::Generated(b, n)) => m == n && a.name() == b.name(),
            (a, b) => a.text() == b.text(),
        }
    }
}

#[derive(Default)]
pub(super) struct Numbers {
    /// The number of each object whose name is generated, whether it is stored or given on demand.
    given: SideTable<ObjectId, u64>,
    /// The same objects, by Outer, [`stem_key`] and number.
    objects: SideTable<(ObjectId, u64, u64), ObjectId>,
    /// For an Outer and the [`stem_key`] of a name, a number above all that it has had.
    next: SideTable<(ObjectId, u64), u64>,
    next_random: Option<u64>,
}

fn lower(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// The FNV-1a hash, without case. Stems that collide share a counter, which only skips numbers.
/// Subobject keys come from it too, so it must not change.
pub(super) fn stem_key(stem: &str) -> u64 {
    let add = |hash: u64, letter: char| (hash ^ u64::from(letter)).wrapping_mul(0x0100_0000_01b3);
    lower(stem).fold(0xcbf2_9ce4_8422_2325, add)
}

/// The stem and the number, if the number is written as a generated one would be.
pub(super) fn split(name: &str) -> Option<(&str, u64)> {
    let (stem, digits) = name.rsplit_once('_')?;
    let is_plain = digits == "0" || !digits.starts_with(['0', '+']);
    Some((stem, digits.parse().ok().filter(|_| is_plain)?))
}

/// Whether `name` has the form of those that are generated for `class`.
pub(crate) fn is_generated_name(name: Name, class: &Class) -> bool {
    split(name.as_str()).is_some_and(|(stem, _)| stem == class.name())
}

fn was_loaded(heap: &Heap, outer: ObjectId) -> bool {
    heap.flags(outer).contains(ObjectFlags::WAS_LOADED)
}

impl Numbers {
    /// A number that `outer` has not had, for an object of `class`.
    pub(super) fn generate(&mut self, heap: &Heap, outer: ObjectId, class: &Class) -> u64 {
        if was_loaded(heap, outer) {
            let Range { start, end } = RANDOM_START;
            let random = || start + RandomState::new().hash_one(()) % (end - start);
            let next = self.next_random.get_or_insert_with(random);
            std::mem::replace(next, *next + 1)
        } else {
            let key = (outer, stem_key(class.name()));
            let number = self.next.get(&key).unwrap_or(0);
            self.set_next(heap, key, number + 1);
            number
        }
    }

    /// Names an object after its class and `number`, in the Outer that it has now.
    pub(super) fn give(&mut self, heap: &Heap, id: ObjectId, number: u64) {
        let Some(class) = heap.class_even_if_garbage(id) else { return };
        self.given.insert(id, number, |&id, _| heap.exists(id));
        let key = (heap.raw_outer(id), stem_key(class.name()), number);
        // Garbage must not take the entry of a valid object.
        if heap.is_valid(id) || self.objects.get(&key).is_none() {
            self.objects.insert(key, id, |_, id| heap.exists(id));
        }
    }

    pub(super) fn take_back(&mut self, id: ObjectId) {
        self.given.remove(&id);
    }

    pub(super) fn name_of(&self, heap: &Heap, id: ObjectId) -> Option<ObjectName> {
        Some(ObjectName::Generated(heap.class_even_if_garbage(id)?, self.given.get(&id)?))
    }

    /// The valid object in `outer` whose generated name is `name`.
    pub(super) fn find(&self, heap: &Heap, outer: ObjectId, name: &str) -> Option<ObjectId> {
        if self.objects.is_empty() {
            return None;
        }
        let (stem, number) = split(name)?;
        let id = self.objects.get(&(outer, stem_key(stem), number))?;
        let is_current = lower(heap.resolve(id)?.name()).eq(lower(stem))
            && heap.raw_outer(id) == outer
            && heap.given_name(id).is_none()
            && self.given.get(&id) == Some(number);
        is_current.then_some(id)
    }

    /// Keeps the number of a name that came from elsewhere, such as a copy's, from being generated.
    pub(super) fn reserve(&mut self, heap: &Heap, outer: ObjectId, name: Name) {
        let Some((stem, number)) = split(name.as_str()).filter(|it| it.1 < RANDOM_START.start)
        else {
            return;
        };
        let key = (outer, stem_key(stem));
        if self.next.get(&key).is_none_or(|next| next <= number) {
            self.set_next(heap, key, number + 1);
        }
    }

    /// Whether `name` is of the generated form, and `outer` may have had it.
    pub(super) fn may_have_given(
        &self,
        heap: &Heap,
        outer: ObjectId,
        class: &Class,
        name: Name,
    ) -> bool {
        split(name.as_str()).filter(|_| is_generated_name(name, class)).is_some_and(
            |(stem, number)| {
                was_loaded(heap, outer)
                    || number >= RANDOM_START.start
                    || self.next.get(&(outer, stem_key(stem))).is_some_and(|next| number < next)
            },
        )
    }

    fn set_next(&mut self, heap: &Heap, key: (ObjectId, u64), next: u64) {
        self.next.insert(key, next, |&(outer, _), _| outer.is_null() || heap.exists(outer));
    }
}
