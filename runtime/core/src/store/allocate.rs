//! Finding a vacant slot and filling it.

use std::collections::VecDeque;

use super::page::Page;
use super::{
    AHEAD, ClassTraits, Issued, PAGE_SLOTS, PAGE_WORDS, Store, numbers, ones, page_and_slot,
};
use crate::reflect::trace::prefetch;
use crate::reflect::{Class, ObjectId, UClass, Value};

/// Large enough for a full page of 256-byte objects, and below the size at which the common
/// allocators go to the operating system for each block.
const PAGE_BYTES: usize = 64 * 1024;

/// The slots in a class's first pages, so that a class with a few objects stays small.
const FIRST_PAGES: [usize; 3] = [8, 32, 128];

/// Where the next objects of one class go.
///
/// # Invariant
///
/// Each bit of `vacant`, counted from `first_index`, is a vacant slot in a page of this class,
/// and already has `serial`, which no object in that slot has had.
#[derive(Default)]
pub(super) struct FreeList {
    vacant: u64,
    first_index: u32,
    serial: u32,
    /// What `vacant` was when its slots were last reported as filled, if the class owns memory.
    reported: u64,
    /// Pages that had vacant slots, oldest first, which tends to be the order of their addresses.
    /// An entry may be out of date, so each is checked before use.
    open: VecDeque<u32>,
    traits: Option<ClassTraits>,
}

impl FreeList {
    pub(super) fn offer(&mut self, page: usize) {
        self.open.push_back(page as u32);
    }

    /// The slots that have been filled since the last call, as a bitmap word.
    fn report(&mut self) -> Option<(usize, u64)> {
        let filled = self.reported & !self.vacant;
        self.reported ^= filled;
        (filled != 0).then_some((self.first_index as usize / 64, filled))
    }

    /// Must be called when a page of this class is released.
    pub(super) fn forget(&mut self, page: usize) {
        if page_and_slot(self.first_index).0 == page {
            (self.vacant, self.reported) = (0, 0);
        }
    }
}

impl Store {
    #[inline(always)]
    pub(crate) fn insert<T: UClass>(&mut self, value: T) -> ObjectId {
        let (id, page, slot) = self.claim(T::CLASS);
        let place = page.value_ptr(0).cast::<T>().wrapping_add(slot);
        prefetch(place.wrapping_byte_add(AHEAD));
        // SAFETY: the slot is vacant, in a page made for `T`.
        unsafe { place.write(value) };
        id
    }

    /// # Panics
    ///
    /// If the value is not of this class.
    pub(crate) fn insert_value(&mut self, class: &'static Class, value: Value) -> ObjectId {
        assert!(std::ptr::eq(value.ty(), class.ty()), "the value is not a `{}`", class.name());
        let (id, page, slot) = self.claim(class);
        // SAFETY: the slot is vacant, in a page made for the value's type.
        unsafe { value.move_to(page.value_ptr(slot)) };
        id
    }

    /// Takes the slots that objects of classes which own memory have filled since the last call, as
    /// bitmap words. Some of those objects may have died.
    pub(crate) fn take_filled(&mut self, into: &mut Vec<(usize, u64)>) {
        into.append(&mut self.filled);
        into.extend(
            self.owning_classes.iter().filter_map(|&class| self.free_lists[class].report()),
        );
    }

    /// Makes a vacant slot valid. The caller must write its value next, without unwinding.
    #[inline(always)]
    fn claim(&mut self, class: &'static Class) -> (ObjectId, &Page, usize) {
        let position = class.index();
        let list = match self.free_lists.get_mut(position) {
            Some(list) if list.vacant != 0 => list,
            _ => {
                self.refill(class);
                &mut self.free_lists[position]
            }
        };
        let (vacant, rest) = (list.vacant, list.vacant & (list.vacant - 1));
        list.vacant = rest;
        let index = list.first_index + vacant.trailing_zeros();
        let (number, slot) = page_and_slot(index);
        let page = &mut self.pages[number];
        page.valid[slot / 64] |= vacant ^ rest;
        self.listed += 1;
        (ObjectId::from_parts(index, list.serial), page, slot)
    }

    /// Gives the vacant slots of a word the page's next serial, so that allocation need not touch the
    /// serials. Returns it with those slots, if there are any.
    fn stamp(&mut self, word: usize) -> Option<(u32, u64)> {
        let (page, vacant) = (word / PAGE_WORDS, self.vacant(word));
        if vacant == 0 {
            return None;
        }
        self.issued[page].highest += 1;
        let serial = self.issued[page].highest;
        let is_whole = vacant == self.pages[page].slots_mask(word % PAGE_WORDS);
        self.common_serials[word] = if is_whole { serial } else { 0 };
        let serials = self.pages[page].serials_mut(word % PAGE_WORDS);
        if is_whole {
            serials.fill(serial);
        } else {
            ones(vacant)
                .for_each(|position| serials[serials.len() - 1 - position as usize] = serial);
        }
        Some((serial, vacant))
    }

    /// The vacant slots of one bitmap word. Once a page's serials are used up, it has none.
    pub(super) fn vacant(&self, word: usize) -> u64 {
        let page = word / PAGE_WORDS;
        if self.issued[page].highest == u32::MAX {
            return 0;
        }
        self.pages[page].slots_mask(word % PAGE_WORDS)
            & !(self.existing(word) | self.dead.word(word))
    }

    /// Gives the class's free list more vacant slots.
    #[cold]
    fn refill(&mut self, class: &'static Class) {
        let position = class.index();
        if position >= self.free_lists.len() {
            self.free_lists.resize_with(position + 1, FreeList::default);
            self.class_pages.resize_with(position + 1, Default::default);
        }
        loop {
            let page = match self.free_lists[position].open.front() {
                Some(&page) => page as usize,
                None => self.add_page(class),
            };
            if self.pages.get(page).is_some_and(|page| page.is_of(class)) {
                let mut words = page * PAGE_WORDS..(page + 1) * PAGE_WORDS;
                let stamped = words.find_map(|word| Some((word, self.stamp(word)?)));
                if let Some((word, (serial, vacant))) = stamped {
                    self.allocated +=
                        u64::from(vacant.count_ones()) * self.page_weight(page) as u64;
                    let filled = &mut self.free_lists[position];
                    if self.pages[page].traits.contains(ClassTraits::OWNS_MEMORY) {
                        self.filled.extend(filled.report());
                        filled.reported = vacant;
                    }
                    (filled.vacant, filled.first_index, filled.serial) =
                        (vacant, word as u32 * 64, serial);
                    return;
                }
                self.open_pages.remove(page as u32);
            }
            self.free_lists[position].open.pop_front();
        }
    }

    fn add_page(&mut self, class: &'static Class) -> usize {
        let list = &mut self.free_lists[class.index()];
        let traits = *list.traits.get_or_insert_with(|| {
            let traits = (self.traits_of)(class);
            if traits.contains(ClassTraits::OWNS_MEMORY) {
                self.owning_classes.push(class.index());
            }
            traits
        });
        let class_pages = &mut self.class_pages[class.index()];
        let earlier_pages = class_pages.iter().take(FIRST_PAGES.len()).count();
        let wanted = FIRST_PAGES.get(earlier_pages).copied().unwrap_or(PAGE_SLOTS);
        let fitting = PAGE_BYTES.checked_div(class.ty().layout().size()).unwrap_or(PAGE_SLOTS);
        let (number, serial) = numbers::take();
        let page = Page::new(class, traits, wanted.min(fitting).max(1));

        let number = number as usize;
        if number >= self.pages.len() {
            self.pages.resize_with(number + 1, Page::vacant);
            self.first_values.resize(number + 1, Page::vacant().first_value());
            self.common_serials.resize((number + 1) * PAGE_WORDS, 0);
        }
        self.first_values[number] = page.first_value();
        self.pages[number] = page;
        if number >= self.issued.len() {
            self.issued.resize(number + 1, Issued::default());
        }
        let lowest =
            if self.issued[number].lowest == 0 { serial + 1 } else { self.issued[number].lowest };
        self.issued[number] = Issued { lowest, highest: serial };
        class_pages.insert(number as u32);
        list.offer(number);
        self.open_pages.insert(number as u32);
        for word in number * PAGE_WORDS..(number + 1) * PAGE_WORDS {
            self.watches.reset(word, u64::MAX, class);
        }
        number
    }
}
