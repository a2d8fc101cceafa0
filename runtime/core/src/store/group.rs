//! The 64 slots of one bitmap word, as the marker sees them.
//!
//! Objects that were made together tend to be reached together, so the marker looks up their page
//! once, and claims and scans them as a mask.

use super::page::Page;
use super::{ClassTraits, PAGE_SLOTS, PAGE_WORDS, Store};
use crate::reflect::ObjectId;
use crate::reflect::trace::{Traced, prefetch};

#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    page: &'a Page,
    first_slot: usize,
    /// The slots that count. Each holds a value.
    present: u64,
    /// The serial of all of them, or zero.
    common_serial: u32,
}

impl Store {
    #[inline(always)]
    pub(crate) fn group(&self, word: usize, even_if_garbage: bool) -> Option<Group<'_>> {
        let page = self.pages.get(word / PAGE_WORDS)?;
        let garbage = if even_if_garbage { self.garbage.word(word) } else { 0 };
        let present = page.valid[word % PAGE_WORDS] | garbage;
        Some(Group {
            page,
            first_slot: word % PAGE_WORDS * 64,
            present,
            common_serial: *self.common_serials.get(word)?,
        })
    }

    /// Starts to fetch what the marker will read of these objects, which are all in one group.
    #[inline(always)]
    pub(crate) fn prefetch(&self, ids: &[ObjectId]) {
        let Some(first) = ids.first().map(|id| id.index()) else { return };
        let Some(page) = self.pages.get(first as usize / PAGE_SLOTS) else { return };
        let slot = |index: u32| index as usize % PAGE_SLOTS;
        if self.common_serials.get(first as usize / 64) == Some(&0) {
            prefetch(page.serial_ptr(slot(first)));
        }
        if let Some(outer) = self.outers.entry(first) {
            prefetch(outer);
        }
        page.schema.prefetch(ids.iter().map(|id| page.value_ptr(slot(id.index())).cast_const()));
    }

    /// The Outers of the 64 slots, unless all are null.
    #[inline(always)]
    pub(crate) fn outers(&self, word: usize) -> Option<&[ObjectId]> {
        self.outers.word(word)
    }

    /// The templates that the 64 slots keep alive, unless all are null.
    #[inline(always)]
    pub(crate) fn kept_templates(&self, word: usize) -> Option<&[ObjectId]> {
        self.templates.word(word)
    }
}

impl<'a> Group<'a> {
    /// The mask of those of the ids, all in this group, that resolve.
    #[inline(always)]
    pub(crate) fn resolve(self, ids: &[ObjectId]) -> u64 {
        if self.common_serial != 0 {
            let bit =
                |id: &ObjectId| u64::from(id.serial() == self.common_serial) << (id.index() % 64);
            return ids.iter().fold(0, |mask, id| mask | bit(id)) & self.present;
        }
        ids.iter().fold(0, |mask, id| {
            let (position, bit) = (id.index() as usize % 64, 1 << (id.index() % 64));
            let serial = self.page.serial_ptr(self.first_slot + position);
            // SAFETY: a slot that holds a value has a serial.
            let resolves = self.present & bit != 0 && unsafe { serial.read() } == id.serial();
            if resolves { mask | bit } else { mask }
        })
    }

    #[inline(always)]
    pub(crate) fn traced(self, mask: u64) -> Traced<'a> {
        let (first, stride) = (self.page.value_ptr(self.first_slot), self.page.stride());
        // SAFETY: the present slots hold values of the class that the page's schema was made for.
        unsafe { Traced::several(first, stride, mask & self.present, self.page.schema) }
    }

    #[inline(always)]
    pub(crate) fn traits(self) -> ClassTraits {
        self.page.traits
    }
}
