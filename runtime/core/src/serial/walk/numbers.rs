//! The number of each object of a save, by its slot.

use std::cell::Cell;

use foldhash::HashMap;

use crate::reflect::ObjectId;
use crate::reflect::trace::prefetch;
use crate::store::PAGE_SLOTS;

/// A block of numbers for each page that the walk has entered. It ignores serials.
#[derive(Default)]
pub(super) struct Numbers {
    /// Where each page's block starts.
    pages: HashMap<usize, usize>,
    /// The entry of `pages` that was used last: an object's neighbours tend to share its page.
    latest: Cell<Option<(usize, usize)>>,
    blocks: Vec<u32>,
}

fn page_and_slot(id: ObjectId) -> (usize, usize) {
    (id.index() as usize / PAGE_SLOTS, id.index() as usize % PAGE_SLOTS)
}

impl Numbers {
    #[inline]
    fn block(&self, page: usize) -> Option<usize> {
        match self.latest.get() {
            Some((latest, start)) if latest == page => Some(start),
            _ => {
                let start = *self.pages.get(&page)?;
                self.latest.set(Some((page, start)));
                Some(start)
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, id: ObjectId) -> Option<u32> {
        let (page, slot) = page_and_slot(id);
        Some(self.blocks[self.block(page)? + slot]).filter(|&number| number != u32::MAX)
    }

    #[inline]
    pub(super) fn prefetch(&self, id: ObjectId) {
        let (page, slot) = page_and_slot(id);
        self.block(page).into_iter().for_each(|start| prefetch(&self.blocks[start + slot]));
    }

    #[inline]
    pub(super) fn set(&mut self, id: ObjectId, number: u32) {
        let (page, slot) = page_and_slot(id);
        let start = self.block(page).unwrap_or_else(|| {
            let start = self.blocks.len();
            self.blocks.resize(start + PAGE_SLOTS, u32::MAX);
            self.pages.insert(page, start);
            start
        });
        self.blocks[start + slot] = number;
    }
}
