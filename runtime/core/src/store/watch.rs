//! The watched bit, and the reasons behind it.

use super::bitmap::{Bitmap, word_and_bit};
use super::{PAGE_WORDS, Store};
use crate::reflect::{Class, Object, UClass};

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
    /// The heap's listener with this number.
    Listener(usize),
}

impl Watch {
    #[inline]
    fn position(self) -> usize {
        match self {
            Self::Marking => 0,
            Self::Frozen => 1,
            Self::Old => 2,
            Self::Size => 3,
            Self::Listener(number) => 4 + number,
        }
    }
}

#[derive(Default)]
pub(crate) struct Watches {
    /// The union of `by_reason`: the one bit that a write tests.
    any: Bitmap,
    by_reason: Vec<Bitmap>,
    /// Reasons that cover all slots of a class, vacant ones too, so that allocation has nothing to arm.
    classes: Vec<(Watch, &'static Class)>,
    /// The reasons that must hear of new objects.
    on_creation: Vec<Watch>,
}

impl Watches {
    #[inline]
    pub(crate) fn is_watched(&self, index: u32) -> bool {
        self.any.contains(index)
    }

    /// The one test that allocation makes.
    #[inline]
    pub(crate) fn is_creation_watched(&self) -> bool {
        !self.on_creation.is_empty()
    }

    /// This lasts until [`Self::disarm_all`].
    pub(crate) fn watch_creation(&mut self, reason: Watch) {
        if !self.on_creation.contains(&reason) {
            self.on_creation.push(reason);
        }
    }

    pub(crate) fn covers_a_class(&self, reason: Watch) -> bool {
        self.classes.iter().any(|&(known, _)| known == reason)
    }

    pub(crate) fn arm(&mut self, index: u32, reason: Watch) {
        let (word, bit) = word_and_bit(index);
        self.arm_word(word, bit, reason);
    }

    /// Returns whether the slot was armed.
    pub(crate) fn disarm(&mut self, index: u32, reason: Watch) -> bool {
        let (word, bit) = word_and_bit(index);
        self.disarm_word(word, bit, reason) != 0
    }

    pub(crate) fn arm_word(&mut self, word: usize, mask: u64, reason: Watch) {
        self.armed_mut(reason).insert_word(word, mask);
        self.any.insert_word(word, mask);
    }

    /// Returns the slots that were armed.
    pub(crate) fn disarm_word(&mut self, word: usize, mask: u64, reason: Watch) -> u64 {
        let disarmed = self.armed_mut(reason).remove_word(word, mask);
        if disarmed != 0 {
            let others = self.by_reason.iter().fold(0, |bits, armed| bits | armed.word(word));
            self.any.remove_word(word, mask & !others);
        }
        disarmed
    }

    pub(crate) fn arm_each(&mut self, slots: &Bitmap, reason: Watch) {
        self.armed_mut(reason).union_with(slots);
        self.any.union_with(slots);
    }

    pub(crate) fn armed(&self, reason: Watch) -> &Bitmap {
        static NONE: Bitmap = Bitmap::from_words(Vec::new());
        self.by_reason.get(reason.position()).unwrap_or(&NONE)
    }

    fn armed_mut(&mut self, reason: Watch) -> &mut Bitmap {
        if reason.position() >= self.by_reason.len() {
            self.by_reason.resize_with(reason.position() + 1, Bitmap::default);
        }
        &mut self.by_reason[reason.position()]
    }

    pub(crate) fn disarm_all(&mut self, reason: Watch) {
        self.classes.retain(|&(known, _)| known != reason);
        self.on_creation.retain(|&known| known != reason);
        if self.armed(reason).word_count() > 0 {
            self.armed_mut(reason).clear();
            self.any.clear();
            self.by_reason.iter().for_each(|armed| self.any.union_with(armed));
        }
    }

    /// Clears a slot's watched bit. The caller must then [take](Self::take) every reason.
    pub(crate) fn fire(&mut self, index: u32) {
        self.any.remove(index);
    }

    /// Disarms a slot that has [fired](Self::fire), and returns whether it was armed.
    #[inline]
    pub(crate) fn take(&mut self, index: u32, reason: Watch) -> bool {
        self.by_reason.get_mut(reason.position()).is_some_and(|armed| armed.remove(index))
    }

    /// Gives the selected slots the watches that a new object of `class` has.
    pub(super) fn reset(&mut self, word: usize, mask: u64, class: &Class) {
        if self.any.remove_word(word, mask) != 0 {
            for armed in &mut self.by_reason {
                armed.remove_word(word, mask);
            }
        }
        for (reason, _) in self.classes.iter().filter(|(_, watched)| class.is_a(watched)) {
            self.by_reason[reason.position()].insert_word(word, mask);
            self.any.insert_word(word, mask);
        }
    }

    pub(super) fn trim(&mut self, pages: usize) {
        self.any.trim(pages);
        self.by_reason.iter_mut().for_each(|armed| armed.trim(pages));
    }
}

impl Store {
    /// Watches the creation of objects, and every object, present and future.
    pub(crate) fn watch_all(&mut self, reason: Watch) {
        self.watch_class(Object::CLASS, reason);
        self.watches.watch_creation(reason);
    }

    /// Watches the objects of a class and its subclasses, present and future, until each is written
    /// or the reason is disarmed.
    pub(crate) fn watch_class(&mut self, class: &'static Class, reason: Watch) {
        if !self.watches.classes.contains(&(reason, class)) {
            self.watches.classes.push((reason, class));
        }
        let mut slots = Bitmap::default();
        if class == Object::CLASS {
            slots.fill(self.pages.len() * PAGE_WORDS);
        } else {
            self.words_of(class).for_each(|word| slots.insert_word(word, u64::MAX));
        }
        self.watches.arm_each(&slots, reason);
    }
}
