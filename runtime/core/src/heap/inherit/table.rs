//! A value for some of the objects, found by slot, so that a new instance hashes nothing.

use crate::reflect::ObjectId;
use crate::store::PAGE_SLOTS;

type Page<V> = Box<[(ObjectId, V)]>;

/// Readers must check that the object is still alive. Pages of dead objects go when the table has
/// doubled, so they cost constant time each.
#[derive(Default)]
pub(super) struct SlotTable<V> {
    pages: Vec<Option<Page<V>>>,
    pages_in_use: usize,
    prune_at: usize,
}

fn position(id: ObjectId) -> (usize, usize) {
    (id.index() as usize / PAGE_SLOTS, id.index() as usize % PAGE_SLOTS)
}

impl<V: Default> SlotTable<V> {
    #[inline]
    pub(super) fn get(&self, id: ObjectId) -> Option<&V> {
        let (page, slot) = position(id);
        let (owner, value) = &self.pages.get(page)?.as_ref()?[slot];
        (*owner == id).then_some(value)
    }

    /// Stores the value of an object that exists.
    #[inline]
    pub(super) fn insert(&mut self, id: ObjectId, value: V, exists: impl Fn(ObjectId) -> bool) {
        let (page, slot) = position(id);
        match self.pages.get_mut(page) {
            Some(Some(page)) => page[slot] = (id, value),
            _ => self.add_page(page, &exists)[slot] = (id, value),
        }
    }

    #[cold]
    fn add_page(&mut self, number: usize, exists: &dyn Fn(ObjectId) -> bool) -> &mut Page<V> {
        if self.pages_in_use >= self.prune_at {
            for page in &mut self.pages {
                page.take_if(|page| !page.iter().any(|&(id, _)| exists(id)));
            }
            self.pages_in_use = self.pages.iter().flatten().count();
            self.prune_at = (self.pages_in_use * 2).max(8);
        }
        self.pages_in_use += 1;
        self.pages.resize_with(self.pages.len().max(number + 1), || None);
        self.pages[number].insert((0..PAGE_SLOTS).map(|_| Default::default()).collect())
    }
}
