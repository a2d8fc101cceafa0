//! One bit a slot, and one value a slot, for the slots that need them.

use super::PAGE_SLOTS;
pub(crate) use crate::reflect::trace::ones;

/// Words of a bitmap that cover one page.
pub(crate) const PAGE_WORDS: usize = PAGE_SLOTS / 64;

/// The slot indexes that `mask` selects in word number `word`.
#[inline]
pub(crate) fn slots_in(word: usize, mask: u64) -> impl Iterator<Item = u32> {
    ones(mask).map(move |bit| word as u32 * 64 + bit)
}

/// The word that holds a slot's bit, and that bit.
#[inline]
pub(crate) fn word_and_bit(index: u32) -> (usize, u64) {
    (index as usize / 64, 1 << (index % 64))
}

/// A set of slot indexes. It takes no memory until something is inserted.
#[derive(Clone, Default)]
pub(crate) struct Bitmap {
    words: Vec<u64>,
}

impl Bitmap {
    pub(crate) const fn from_words(words: Vec<u64>) -> Self {
        Self { words }
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        let (word, bit) = word_and_bit(index);
        self.word(word) & bit != 0
    }

    /// Returns whether the index was absent.
    #[inline]
    pub(crate) fn insert(&mut self, index: u32) -> bool {
        let (word, bit) = word_and_bit(index);
        let absent = self.word(word) & bit == 0;
        self.insert_word(word, bit);
        absent
    }

    /// Returns whether the index was present.
    #[inline]
    pub(crate) fn remove(&mut self, index: u32) -> bool {
        let (word, bit) = word_and_bit(index);
        self.remove_word(word, bit) != 0
    }

    #[inline]
    pub(crate) fn word(&self, word: usize) -> u64 {
        self.words.get(word).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn word_mut(&mut self, word: usize) -> Option<&mut u64> {
        self.words.get_mut(word)
    }

    /// No bit is set in this word or a later one.
    pub(crate) fn word_count(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub(crate) fn insert_word(&mut self, word: usize, mask: u64) {
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        self.words[word] |= mask;
    }

    /// Returns the bits of `mask` that were set.
    #[inline]
    pub(crate) fn remove_word(&mut self, word: usize, mask: u64) -> u64 {
        self.words.get_mut(word).map_or(0, |word| {
            let removed = *word & mask;
            *word ^= removed;
            removed
        })
    }

    /// Sets every bit of the first `words` words and no other.
    pub(crate) fn fill(&mut self, words: usize) {
        self.words.clear();
        self.words.resize(words, u64::MAX);
    }

    pub(crate) fn clear(&mut self) {
        self.words.clear();
    }

    pub(crate) fn union_with(&mut self, other: &Self) {
        if other.words.len() > self.words.len() {
            self.words.resize(other.words.len(), 0);
        }
        self.words.iter_mut().zip(&other.words).for_each(|(ours, theirs)| *ours |= theirs);
    }

    pub(crate) fn subtract(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(ours, theirs)| *ours &= !theirs);
    }

    pub(crate) fn into_words(self) -> Vec<u64> {
        self.words
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().enumerate().flat_map(|(word, &mask)| slots_in(word, mask))
    }

    /// The words from `cursor` on that are not zero, until they hold at least `bits` bits. The cursor
    /// moves past them.
    pub(crate) fn next_words(&self, cursor: &mut usize, bits: usize) -> Vec<(usize, u64)> {
        let (mut words, mut found) = (Vec::with_capacity(bits.min(64)), 0);
        while let Some(&mask) = self.words.get(*cursor).filter(|_| found < bits) {
            if mask != 0 {
                words.push((*cursor, mask));
                found += mask.count_ones() as usize;
            }
            *cursor += 1;
        }
        words
    }

    /// Forgets every page from `pages` on.
    pub(crate) fn trim(&mut self, pages: usize) {
        trim(&mut self.words, pages * PAGE_WORDS);
    }
}

/// Shortens a table and gives back its memory if most of it is now unused.
pub(super) fn trim<T>(table: &mut Vec<T>, len: usize) {
    table.truncate(len);
    if table.capacity() > 4 * len.max(64) {
        table.shrink_to(2 * len);
    }
}

/// A value for each slot. A page whose slots all hold the default takes no memory.
#[derive(Default)]
pub(crate) struct SideArray<T> {
    pages: Vec<Option<Box<[T; PAGE_SLOTS]>>>,
}

impl<T: Copy + Default> SideArray<T> {
    /// The slot's value, unless its page holds only defaults.
    #[inline]
    pub(crate) fn entry(&self, index: u32) -> Option<&T> {
        let page = self.pages.get(index as usize / PAGE_SLOTS)?.as_deref()?;
        Some(&page[index as usize % PAGE_SLOTS])
    }

    /// The values of the slots of one bitmap word, unless their page holds only defaults.
    #[inline]
    pub(crate) fn word(&self, word: usize) -> Option<&[T]> {
        let page = self.pages.get(word / PAGE_WORDS)?.as_deref()?;
        Some(&page[word % PAGE_WORDS * 64..][..64])
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> T {
        self.entry(index).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn set(&mut self, index: u32, value: T) {
        let (page, slot) = (index as usize / PAGE_SLOTS, index as usize % PAGE_SLOTS);
        match self.pages.get_mut(page) {
            Some(Some(page)) => page[slot] = value,
            _ => self.add_page(page)[slot] = value,
        }
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> &mut [T; PAGE_SLOTS] {
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        self.pages[page].insert(Box::new([T::default(); PAGE_SLOTS]))
    }

    /// Puts back the default in the slots that `mask` selects.
    pub(crate) fn reset(&mut self, word: usize, mask: u64) {
        if let Some(Some(page)) = self.pages.get_mut(word / PAGE_WORDS) {
            slots_in(word % PAGE_WORDS, mask).for_each(|slot| page[slot as usize] = T::default());
        }
    }

    pub(crate) fn release(&mut self, page: usize) {
        if let Some(page) = self.pages.get_mut(page) {
            *page = None;
        }
    }

    /// Forgets every page from `pages` on.
    pub(crate) fn trim(&mut self, pages: usize) {
        trim(&mut self.pages, pages);
    }
}
