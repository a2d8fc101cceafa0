//! Finding the objects made since a moment, at no cost to allocation.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;

use super::{Store, slots_in, word_and_bit};
use crate::compact::SharedSort;
use crate::reflect::ObjectId;

/// By bitmap word: the vacant slots that allocation had at hand at one moment, or has got since.
type Slots = Mutex<HashMap<usize, u64>>;

/// Tells the objects that existed at one moment from later ones. The store keeps it up to date.
#[derive(Clone)]
pub(crate) struct Census(Arc<Slots>);

/// The censuses of one store that may still be in use.
#[derive(Default)]
pub(super) struct Censuses(Vec<Weak<Slots>>);

impl Censuses {
    /// Allocation is about to fill these slots.
    #[inline]
    pub(super) fn note_refill(&mut self, word: usize, vacant: u64) {
        if self.0.is_empty() {
            return;
        }
        let note = |census: Census| *census.slots().entry(word).or_default() |= vacant;
        self.0.retain(|census| census.upgrade().map(Census).map(note).is_some());
    }
}

impl Census {
    fn slots(&self) -> MutexGuard<'_, HashMap<usize, u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether an object that exists now did so then.
    pub(crate) fn contains(&self, id: ObjectId) -> bool {
        let (word, bit) = word_and_bit(id.index());
        self.slots().get(&word).is_none_or(|new| new & bit == 0)
    }

    pub(crate) fn insert(&mut self, id: ObjectId) {
        let (word, bit) = word_and_bit(id.index());
        self.slots().entry(word).and_modify(|new| *new &= !bit);
    }
}

impl Store {
    pub(crate) fn census(&mut self) -> Census {
        let slots = Arc::new(Mutex::new(self.shelves.iter().filter_map(|it| it.stock()).collect()));
        self.censuses.0.retain(|census| census.strong_count() > 0);
        self.censuses.0.push(Arc::downgrade(&slots));
        Census(slots)
    }

    /// The valid and garbage objects that `census` lacks, in the order of their slots.
    pub(crate) fn made_since(&self, census: &Census) -> Vec<ObjectId> {
        let slots = census.slots();
        let new = slots.iter().flat_map(|(&word, &new)| slots_in(word, self.existing(word) & new));
        let mut new = Vec::from_iter(new);
        new.shared_sort();
        new.into_iter().map(|index| self.id_at(index)).collect()
    }
}
