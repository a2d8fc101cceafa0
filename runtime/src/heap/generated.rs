//! The numbers in generated names such as `Part_0`. An Outer never gives one twice.
//!
//! An Outer that was made in this heap counts up from 0, so building the same objects gives the same
//! names. A file does not say which numbers its Outers once gave, nor which another copy of it is
//! giving now. So an Outer that was loaded takes large numbers, which start at random.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::ops::Range;

use foldhash::quality::FixedState;

use super::{Heap, ObjectFlags, SideTable};
use crate::Name;
use crate::reflect::{Class, ObjectId};

/// Fifteen digits. Two sessions that each name a thousand objects meet once in 10^11 times.
const RANDOM_START: Range<u64> = 100_000_000_000_000..900_000_000_000_000;

#[derive(Default)]
pub(super) struct Numbers {
    /// For an Outer and the [`stem_key`] of a name, a number above all that it has had.
    next: SideTable<(ObjectId, u64), u64>,
    next_random: Option<u64>,
}

/// Stems that collide share a counter, which only skips numbers.
fn stem_key(stem: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    stem.chars().flat_map(char::to_lowercase).for_each(|letter| letter.hash(&mut hasher));
    hasher.finish()
}

fn split(name: Name) -> Option<(&'static str, u64)> {
    let (stem, digits) = name.as_str().rsplit_once('_')?;
    Some((stem, digits.parse().ok()?))
}

/// Whether `name` has the form of those that are generated for `class`.
pub(crate) fn is_generated_name(name: Name, class: &Class) -> bool {
    split(name).is_some_and(|(stem, _)| stem == class.name())
}

fn was_loaded(heap: &Heap, outer: ObjectId) -> bool {
    heap.flags(outer).contains(ObjectFlags::WAS_LOADED)
}

impl Numbers {
    /// A name that `outer` has not had, for an object of `class`.
    pub(super) fn generate(&mut self, heap: &Heap, outer: ObjectId, class: &Class) -> Name {
        let number = if was_loaded(heap, outer) {
            let Range { start, end } = RANDOM_START;
            let random = || start + RandomState::new().hash_one(()) % (end - start);
            let next = self.next_random.get_or_insert_with(random);
            std::mem::replace(next, *next + 1)
        } else {
            let key = (outer, stem_key(class.name()));
            let number = self.next.get(&key).unwrap_or(0);
            self.set_next(heap, key, number + 1);
            number
        };
        Name::from(format!("{}_{number}", class.name()))
    }

    /// Keeps the number of a name that came from elsewhere, such as a copy's, from being generated.
    pub(super) fn reserve(&mut self, heap: &Heap, outer: ObjectId, name: Name) {
        let Some((stem, number)) = split(name).filter(|it| it.1 < RANDOM_START.start) else {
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
        split(name).filter(|_| is_generated_name(name, class)).is_some_and(|(stem, number)| {
            was_loaded(heap, outer)
                || number >= RANDOM_START.start
                || self.next.get(&(outer, stem_key(stem))).is_some_and(|next| number < next)
        })
    }

    fn set_next(&mut self, heap: &Heap, key: (ObjectId, u64), next: u64) {
        self.next.insert(key, next, |&(outer, _), _| outer.is_null() || heap.exists(outer));
    }
}
