//! Finding the objects made since a moment, at no cost to allocation.

use super::{Bitmap, PAGE_WORDS, Store, slots_in};
use crate::reflect::ObjectId;

/// The slots that held an object at one moment. It goes out of date when a collection frees any.
pub(crate) struct Census(Bitmap);

impl Census {
    pub(crate) fn contains(&self, id: ObjectId) -> bool {
        self.0.contains(id.index())
    }

    pub(crate) fn insert(&mut self, id: ObjectId) {
        self.0.insert(id.index());
    }
}

impl Store {
    pub(crate) fn census(&self) -> Census {
        Census(self.all_existing())
    }

    /// The valid and garbage objects that `census` lacks.
    pub(crate) fn made_since(&self, census: &Census) -> Vec<ObjectId> {
        (0..self.page_count() * PAGE_WORDS)
            .flat_map(|word| slots_in(word, self.existing(word) & !census.0.word(word)))
            .map(|index| self.id_at(index))
            .collect()
    }
}
