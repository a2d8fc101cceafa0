//! Finding a vacant slot and filling it.

use super::page::Page;
use super::{ClassTraits, PAGE_SLOTS, PAGE_WORDS, Store, numbers, page_and_slot};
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
/// Each bit of `vacant`, counted from `first_index`, is a vacant slot in a page of this class.
#[derive(Default)]
pub(super) struct Shelf {
    vacant: u64,
    first_index: u32,
    page_count: u32,
    /// Pages that had vacant slots. An entry may be out of date, so each is checked before use.
    open: Vec<u32>,
    traits: Option<ClassTraits>,
}

impl Shelf {
    pub(super) fn offer(&mut self, page: usize) {
        self.open.push(page as u32);
    }

    /// Must be called when a page of this class is released.
    pub(super) fn forget(&mut self, page: usize) {
        self.page_count -= 1;
        if page_and_slot(self.first_index).0 == page {
            self.vacant = 0;
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn insert<T: UClass>(&mut self, value: T) -> ObjectId {
        let (id, page, slot) = self.claim(T::CLASS);
        // SAFETY: the slot is vacant, in a page made for `T`.
        unsafe { page.value_ptr(slot).cast::<T>().write(value) };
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

    /// Makes a vacant slot valid. The caller must write its value next, without unwinding.
    #[inline(always)]
    fn claim(&mut self, class: &'static Class) -> (ObjectId, &Page, usize) {
        let class_index = class.index();
        loop {
            let Some(shelf) = self.shelves.get_mut(class_index).filter(|shelf| shelf.vacant != 0)
            else {
                self.refill(class);
                continue;
            };
            let index = shelf.first_index + shelf.vacant.trailing_zeros();
            shelf.vacant &= shelf.vacant - 1;
            let (number, slot) = page_and_slot(index);
            let page = &mut self.pages[number];
            // SAFETY: the slot is below the page's capacity (the shelf's invariant), and nothing
            // else borrows its serial.
            let serial = unsafe { &mut *page.serial_ptr(slot) };
            let Some(next) = serial.checked_add(1) else {
                self.retire(index);
                continue;
            };
            *serial = next;
            page.valid[slot / 64] |= 1 << (slot % 64);
            self.listed += 1;
            return (ObjectId::from_parts(index, next), &self.pages[number], slot);
        }
    }

    #[cold]
    fn retire(&mut self, index: u32) {
        self.retired.insert(index);
    }

    /// The vacant slots of one bitmap word.
    pub(super) fn vacant(&self, word: usize) -> u64 {
        let taken = self.existing(word) | self.dead.word(word) | self.retired.word(word);
        self.pages[word / PAGE_WORDS].slots_mask(word % PAGE_WORDS) & !taken
    }

    /// Gives the class's shelf more vacant slots.
    #[cold]
    fn refill(&mut self, class: &'static Class) {
        let shelf = class.index();
        if shelf >= self.shelves.len() {
            self.shelves.resize_with(shelf + 1, Shelf::default);
        }
        loop {
            let page = match self.shelves[shelf].open.last() {
                Some(&page) => page as usize,
                None => self.add_page(class),
            };
            if self.page_class(page).is_some_and(|actual| std::ptr::eq(actual, class)) {
                let mut words = page * PAGE_WORDS..(page + 1) * PAGE_WORDS;
                if let Some(word) = words.find(|&word| self.vacant(word) != 0) {
                    let vacant = self.vacant(word);
                    self.allocated +=
                        u64::from(vacant.count_ones()) * self.page_weight(page) as u64;
                    self.shelves[shelf].vacant = vacant;
                    self.shelves[shelf].first_index = word as u32 * 64;
                    return;
                }
                self.shelved.remove(page as u32);
            }
            self.shelves[shelf].open.pop();
        }
    }

    fn add_page(&mut self, class: &'static Class) -> usize {
        let shelf = &mut self.shelves[class.index()];
        let traits = *shelf.traits.get_or_insert_with(|| (self.traits_of)(class));
        let wanted = FIRST_PAGES.get(shelf.page_count as usize).copied().unwrap_or(PAGE_SLOTS);
        let fitting = PAGE_BYTES.checked_div(class.ty().layout().size()).unwrap_or(PAGE_SLOTS);
        let (number, serial) = numbers::take();
        let page = Page::new(class, traits, wanted.min(fitting).max(1), serial);

        let number = number as usize;
        if number >= self.pages.len() {
            self.pages.resize_with(number + 1, Page::vacant);
        }
        self.pages[number] = page;
        if number >= self.issued.len() {
            self.issued.resize(number + 1, 0..0);
        }
        let issued = &mut self.issued[number];
        *issued = if issued.end == 0 { serial + 1 } else { issued.start }..u32::MAX;
        shelf.page_count += 1;
        shelf.offer(number);
        self.shelved.insert(number as u32);
        for word in number * PAGE_WORDS..(number + 1) * PAGE_WORDS {
            self.watches.reset(word, u64::MAX);
        }
        number
    }
}
