//! The way from valid or garbage, through dead, back to vacant.

use super::bitmap::{ones, trim};
use super::page::Page;
use super::{AHEAD, Bitmap, ObjectMut, PAGE_WORDS, Store, numbers, page_and_slot};
use crate::reflect::trace::prefetch;

impl Store {
    /// Makes the selected objects dead, and returns which there were.
    #[inline]
    pub(crate) fn kill(&mut self, word: usize, mask: u64) -> u64 {
        let Some(page) = self.pages.get_mut(word / PAGE_WORDS) else { return 0 };
        let valid = page.valid[word % PAGE_WORDS] & mask;
        page.valid[word % PAGE_WORDS] ^= valid;
        self.listed -= (valid & !self.unlisted.word(word)).count_ones() as usize;
        if let Some(deaths) = &mut self.deaths {
            deaths.push((word, valid));
        }
        let killed = valid | self.garbage.remove_word(word, mask);
        self.dead.insert_word(word, killed);
        killed
    }

    /// Clears what the side arrays hold for the selected dead objects, so that a new object in the
    /// slot has nothing to write there.
    pub(crate) fn strip(&mut self, word: usize, mask: u64) {
        let mask = mask & self.dead.word(word);
        self.outers.reset(word, mask);
        self.templates.reset(word, mask);
        self.names.reset(word, mask);
        self.keys.reset(word, mask);
        self.flags.reset(word, mask);
        self.attachments.reset(word, mask);
        self.unlisted.remove_word(word, mask);
        if let Some(class) = self.page_class(word / PAGE_WORDS) {
            self.watches.reset(word, mask, class);
        }
    }

    /// A dead object, for its destruction hooks.
    pub(crate) fn dead_object(&mut self, index: u32) -> Option<ObjectMut<'_>> {
        let (page, slot) = page_and_slot(index);
        let page = self.pages.get(page).filter(|_| self.dead.contains(index))?;
        // SAFETY: a dead slot still holds its value, and the store is borrowed exclusively.
        Some(unsafe { ObjectMut::new(page.value_ptr(slot), page.class?) })
    }

    /// Drops those of the selected objects that are dead.
    ///
    /// Each leaves `pending` before its `Drop` runs. So after a panic `pending` names no slot that a
    /// new object could take.
    pub(crate) fn drop_dead(&mut self, word: usize, mask: u64, pending: &mut u64) {
        let Some(page) = self.pages.get(word / PAGE_WORDS) else { return };
        let Some(ty) = page.class.map(|class| class.ty()) else { return };
        if !ty.needs_drop() {
            self.dead.remove_word(word, mask);
            return;
        }
        let Some(dead) = self.dead.word_mut(word) else { return };
        let first_slot = word % PAGE_WORDS * 64;
        let mut left = *dead;
        for bit in ones(left & mask) {
            left ^= 1 << bit;
            *dead = left;
            *pending &= left;
            let value = page.value_ptr(first_slot + bit as usize);
            prefetch(value.wrapping_add(AHEAD));
            // SAFETY: the slot was dead, so it holds a value. It is vacant already, so the value is
            // never dropped twice, and `Drop` cannot reach the store to fill it.
            unsafe { ty.drop_in_place(value) };
        }
    }

    /// Allows this many bytes of empty pages to be kept from now on, and returns the pages that were
    /// kept until now. Each must be settled again.
    pub(crate) fn reconsider_retained_pages(&mut self, allowance: u64) -> Bitmap {
        self.retention_allowance = allowance;
        std::mem::take(&mut self.retained)
    }

    /// After drops: offers the page's vacant slots to allocation, or releases it if it is empty and
    /// the allowance for retained pages is used up.
    pub(crate) fn settle_page(&mut self, number: usize) {
        let Some(class) = self.page_class(number) else { return };
        let mut words = number * PAGE_WORDS..(number + 1) * PAGE_WORDS;
        let position = class.index();
        let is_empty = words.clone().all(|word| self.existing(word) | self.dead.word(word) == 0);
        if !is_empty || self.retain_empty(number) {
            if !self.open_pages.contains(number as u32) && words.any(|word| self.vacant(word) != 0)
            {
                self.open_pages.insert(number as u32);
                self.free_lists[position].offer(number);
            }
            return;
        }
        self.free_lists[position].forget(number);
        self.class_pages[position].remove(number as u32);
        self.open_pages.remove(number as u32);
        self.outers.release(number);
        self.templates.release(number);
        self.names.release(number);
        self.keys.release(number);
        self.flags.release(number);
        self.pages[number] = Page::vacant();
        numbers::give_back(number as u32, self.issued[number].highest);
    }

    fn retain_empty(&mut self, page: usize) -> bool {
        let bytes = self.pages[page].bytes() as u64;
        if bytes <= self.retention_allowance && self.retained.insert(page as u32) {
            self.retention_allowance -= bytes;
        }
        self.retained.contains(page as u32)
    }

    /// Shortens every table to the last page in use.
    pub(crate) fn trim(&mut self) {
        let pages = self.pages.iter().rposition(|page| page.class.is_some()).map_or(0, |n| n + 1);
        trim(&mut self.pages, pages);
        trim(&mut self.first_values, pages);
        trim(&mut self.common_serials, pages * PAGE_WORDS);
        for bitmap in [&mut self.garbage, &mut self.dead, &mut self.unlisted] {
            bitmap.trim(pages);
        }
        self.outers.trim(pages);
        self.templates.trim(pages);
        self.names.trim(pages);
        self.keys.trim(pages);
        self.flags.trim(pages);
        self.watches.trim(pages);
    }
}

impl Drop for Store {
    /// The heap has dropped the objects by now.
    fn drop(&mut self) {
        for (number, page) in self.pages.iter().enumerate() {
            if page.class.is_some() {
                numbers::give_back(number as u32, self.issued[number].highest);
            }
        }
    }
}
