//! The watched bit, and the reasons behind it.

use super::bitmap::{Bitmap, ones, word_and_bit};

/// Who wants to hear of the next write to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Watch {
    /// Incremental marking must scan the object again.
    Marking,
    /// A cluster or the permanent pool has recorded what the object refers to.
    Frozen,
    /// The object has survived a cycle, and young cycles trust it to refer to nothing young.
    Old,
    /// Pacing must measure again what the object owns.
    Size,
    /// The object's package becomes dirty.
    Package,
    /// The open transaction must save the object's value first.
    Undo,
    /// The object was just copied or loaded, and `post_init` must not change that.
    Init,
    /// The undo history must hear of a write that is no step.
    History,
}

impl Watch {
    pub(crate) const ALL: [Self; 8] = [
        Self::Marking,
        Self::Frozen,
        Self::Old,
        Self::Size,
        Self::Package,
        Self::Undo,
        Self::Init,
        Self::History,
    ];
}

/// A set of [`Watch`] reasons.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reasons(u8);

impl Reasons {
    fn insert(&mut self, reason: Watch) {
        self.0 |= 1 << reason as u8;
    }

    fn remove(&mut self, reason: Watch) {
        self.0 &= !(1 << reason as u8);
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Watch> {
        ones(self.0.into()).map(|reason| Watch::ALL[reason as usize])
    }
}

#[derive(Default)]
pub(crate) struct Watches {
    /// The union of `by_reason`: the one bit that a write tests.
    any: Bitmap,
    by_reason: [Bitmap; Watch::ALL.len()],
    /// Reasons that cover vacant slots too, so that allocation has nothing to arm.
    blanket: Reasons,
}

impl Watches {
    #[inline]
    pub(crate) fn is_watched(&self, index: u32) -> bool {
        self.any.contains(index)
    }

    /// Whether `reason` covers every slot, vacant ones too.
    pub(crate) fn is_blanket(&self, reason: Watch) -> bool {
        self.blanket.0 & (1 << reason as u8) != 0
    }

    pub(crate) fn arm(&mut self, index: u32, reason: Watch) {
        let (word, bit) = word_and_bit(index);
        self.arm_word(word, bit, reason);
    }

    pub(crate) fn disarm(&mut self, index: u32, reason: Watch) {
        let (word, bit) = word_and_bit(index);
        self.disarm_word(word, bit, reason);
    }

    pub(crate) fn arm_word(&mut self, word: usize, mask: u64, reason: Watch) {
        self.by_reason[reason as usize].insert_word(word, mask);
        self.any.insert_word(word, mask);
    }

    pub(crate) fn disarm_word(&mut self, word: usize, mask: u64, reason: Watch) {
        self.by_reason[reason as usize].remove_word(word, mask);
        let others = self.by_reason.iter().fold(0, |bits, armed| bits | armed.word(word));
        self.any.remove_word(word, mask & !others);
    }

    pub(crate) fn arm_each(&mut self, slots: &Bitmap, reason: Watch) {
        self.by_reason[reason as usize].union_with(slots);
        self.any.union_with(slots);
    }

    pub(crate) fn armed(&self, reason: Watch) -> &Bitmap {
        &self.by_reason[reason as usize]
    }

    pub(super) fn arm_all(&mut self, reason: Watch, words: usize) {
        self.blanket.insert(reason);
        self.by_reason[reason as usize].fill(words);
        self.any.fill(words);
    }

    pub(crate) fn disarm_all(&mut self, reason: Watch) {
        self.blanket.remove(reason);
        if self.by_reason[reason as usize].word_count() == 0 {
            return;
        }
        self.by_reason[reason as usize].clear();
        self.any.clear();
        self.by_reason.iter().for_each(|armed| self.any.union_with(armed));
    }

    /// Disarms a slot, and returns the reasons for which it was watched.
    pub(crate) fn fire(&mut self, index: u32) -> Reasons {
        self.any.remove(index);
        let mut reasons = Reasons::default();
        for reason in Watch::ALL {
            if self.by_reason[reason as usize].remove(index) {
                reasons.insert(reason);
            }
        }
        reasons
    }

    /// Gives the selected slots the watches that a new object has.
    pub(super) fn reset(&mut self, word: usize, mask: u64) {
        if self.any.remove_word(word, mask) != 0 {
            for armed in &mut self.by_reason {
                armed.remove_word(word, mask);
            }
        }
        for reason in self.blanket.iter() {
            self.arm_word(word, mask, reason);
        }
    }

    pub(super) fn trim(&mut self, pages: usize) {
        self.any.trim(pages);
        self.by_reason.iter_mut().for_each(|armed| armed.trim(pages));
    }
}
