//! The objects that marking has not reached.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::reflect::trace::{Unmarked, prefetch_for_write};
use crate::store::{Bitmap, word_and_bit};

/// One dense bit a slot, set until the slot's object is reached.
///
/// Storing the unreached, not the reached, means that new objects, pooled objects, vacant slots and
/// foreign pages all read as "nothing to do", and that what is left at the end is the dead.
///
/// Relaxed order is enough: the bits guard no data, since objects do not change during a step.
#[derive(Default)]
pub(super) struct White(Vec<AtomicU64>);

impl White {
    pub(super) fn new(slots: Bitmap) -> Self {
        Self(slots.into_words().into_iter().map(AtomicU64::new).collect())
    }

    #[inline(always)]
    pub(super) fn contains(&self, index: u32) -> bool {
        self.reader()(index)
    }

    /// [`Self::contains`] for a loop, which keeps the table's address in a register.
    #[inline(always)]
    pub(super) fn reader(&self) -> impl Fn(u32) -> bool {
        let words = &self.0[..];
        move |index| {
            let (word, bit) = word_and_bit(index);
            words.get(word).is_some_and(|word| word.load(Relaxed) & bit != 0)
        }
    }

    pub(super) fn unmarked(&self) -> Unmarked<'_> {
        Unmarked(&self.0)
    }

    pub(super) fn word(&self, word: usize) -> u64 {
        self.0.get(word).map_or(0, |word| word.load(Relaxed))
    }

    /// Starts to take the word's cache line from other threads, ahead of a claim.
    #[inline(always)]
    pub(super) fn prefetch(&self, index: u32) {
        prefetch_for_write(self.0.as_ptr().wrapping_add(word_and_bit(index).0));
    }

    /// Clears the selected bits and returns those that were set. `SHARED` says that other threads
    /// are doing the same.
    #[inline(always)]
    pub(super) fn claim<const SHARED: bool>(&self, word: usize, mask: u64) -> u64 {
        let Some(word) = self.0.get(word) else { return 0 };
        if SHARED {
            return word.fetch_and(!mask, Relaxed) & mask;
        }
        let before = word.load(Relaxed);
        word.store(before & !mask, Relaxed);
        before & mask
    }

    pub(super) fn into_bitmap(self) -> Bitmap {
        Bitmap::from_words(self.0.into_iter().map(AtomicU64::into_inner).collect())
    }
}
