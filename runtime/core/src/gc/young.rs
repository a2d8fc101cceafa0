//! Young cycles, which mark only what was made since the last cycle.
//!
//! When marking ends, every survivor becomes old, refers only to old objects, and is watched. So the
//! only old objects that can reach a young one are those whose watch has fired, and those that report
//! references from code.

use crate::store::{Bitmap, ClassTraits, PAGE_WORDS, Store, Watch};

#[derive(Default)]
pub(super) struct Generations {
    /// `None` unless young cycles are expected, since the watches make first writes slower.
    old: Option<Bitmap>,
}

impl Generations {
    pub(super) fn old(&self) -> Option<&Bitmap> {
        self.old.as_ref()
    }

    /// To be called when marking has just ended.
    pub(super) fn make_all_old(&mut self, store: &mut Store) {
        let old = self.old.insert(store.all_existing());
        store.watches.arm_each(old, Watch::Old);
    }

    /// The object is not watched, so the next young cycle scans it.
    pub(super) fn make_old(&mut self, index: u32) {
        if let Some(old) = &mut self.old {
            old.insert(index);
        }
    }

    pub(super) fn stop(&mut self, store: &mut Store) {
        if self.old.take().is_some() {
            store.watches.disarm_all(Watch::Old);
        }
    }
}

/// The old objects that may refer to young ones.
pub(super) fn remembered(old: &Bitmap, store: &Store) -> Bitmap {
    let unwritten = store.watches.armed(Watch::Old);
    let words = (0..old.word_count()).map(|word| {
        let reports =
            store.page_traits(word / PAGE_WORDS).contains(ClassTraits::REPORTS_REFERENCES);
        old.word(word) & if reports { u64::MAX } else { !unwritten.word(word) }
    });
    Bitmap::from_words(words.collect())
}
