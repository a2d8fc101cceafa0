//! Pages, slots and the watched bit.
//!
//! A slot is in one of five states, and only this module moves it between them:
//!
//! | State | Holds a value | Reached by its handle |
//! |---|---|---|
//! | vacant | no | no |
//! | valid | yes | yes |
//! | garbage | yes | only by the `even_if_garbage` look-ups |
//! | dead | yes, until it is dropped | no |
//! | retired | no, and never again: its page's serials are used up | no |
//!
//! Every function here is safe to call with any id or index, so its callers cannot break that.

#![allow(unsafe_code)]

mod allocate;
mod attachment;
mod bitmap;
mod flags;
mod free;
mod group;
mod numbers;
mod page;
mod view;
mod watch;

pub(crate) use attachment::Attachment;
pub(crate) use bitmap::{Bitmap, PAGE_WORDS, SideArray, ones, slots_in, word_and_bit};
pub(crate) use flags::{ClassTraits, ObjectFlags};
pub(crate) use group::Group;
pub(crate) use view::{ObjectMut, ObjectRef};
pub(crate) use watch::{Watch, Watches};

use std::ptr::NonNull;

use self::allocate::FreeList;
use self::page::{FirstValue, Page};
use crate::name::Name;
use crate::reflect::{Class, ObjectId, UClass};

/// The most slots in a page. An index is a page number times this, plus a slot.
pub(crate) const PAGE_SLOTS: usize = 256;

/// How many bytes ahead allocation and freeing prefetch. The processor's own prefetcher starts afresh
/// at each 4 KiB of memory.
const AHEAD: usize = 2048;

#[inline(always)]
fn page_and_slot(index: u32) -> (usize, usize) {
    (index as usize / PAGE_SLOTS, index as usize % PAGE_SLOTS)
}

/// Covers every serial that this store has issued under one page number.
#[derive(Clone, Copy, Default)]
struct Issued {
    lowest: u32,
    highest: u32,
}

/// The objects of one heap.
pub(crate) struct Store {
    /// By page number. The numbers of other heaps have vacant entries.
    pages: Vec<Page>,
    /// By page number, and right for each page that has a class. One instruction indexes this table,
    /// where `pages` takes three, and a chain of look-ups waits for each of them.
    first_values: Vec<FirstValue>,
    /// By page number, and kept after the page is gone.
    issued: Vec<Issued>,
    /// By bitmap word: the serial that all its objects have, or zero if they may differ. Objects that
    /// were made together share one, and then marking has one cache miss fewer for each.
    common_serials: Vec<u32>,
    /// By class index.
    free_lists: Vec<FreeList>,
    /// By class index: the numbers of its pages.
    class_pages: Vec<Bitmap>,
    /// The indexes of the classes that own memory, and the slots that they have filled and left.
    owning_classes: Vec<usize>,
    filled: Vec<(usize, u64)>,
    /// The numbers of the pages that wait on a free list for their vacant slots to be filled.
    open_pages: Bitmap,
    garbage: Bitmap,
    dead: Bitmap,
    unlisted: Bitmap,
    outers: SideArray<ObjectId>,
    /// The templates that their instances keep alive, unless they are garbage.
    templates: SideArray<ObjectId>,
    names: SideArray<Option<Name>>,
    /// What each object's subobject key is computed from; zero until it is given another.
    keys: SideArray<u64>,
    flags: SideArray<ObjectFlags>,
    attachments: attachment::Attachments,
    pub(crate) watches: Watches,
    /// While this is `Some`, it is given the valid objects that are killed, as bitmap words.
    pub(crate) deaths: Option<Vec<(usize, u64)>>,
    /// Valid objects that are not unlisted.
    listed: usize,
    /// The weight of all slots ever handed to allocation.
    allocated: u64,
    /// The numbers of pages that were kept though they were empty.
    retained: Bitmap,
    /// The bytes of empty pages that may still be kept.
    retention_allowance: u64,
    traits_of: fn(&'static Class) -> ClassTraits,
}

impl Store {
    pub(crate) fn new(traits_of: fn(&'static Class) -> ClassTraits) -> Self {
        Self {
            pages: Vec::new(),
            first_values: Vec::new(),
            issued: Vec::new(),
            common_serials: Vec::new(),
            free_lists: Vec::new(),
            class_pages: Vec::new(),
            owning_classes: Vec::new(),
            filled: Vec::new(),
            open_pages: Bitmap::default(),
            garbage: Bitmap::default(),
            dead: Bitmap::default(),
            unlisted: Bitmap::default(),
            outers: SideArray::default(),
            templates: SideArray::default(),
            names: SideArray::default(),
            keys: SideArray::default(),
            flags: SideArray::default(),
            attachments: Default::default(),
            watches: Watches::default(),
            deaths: None,
            listed: 0,
            allocated: 0,
            retained: Bitmap::default(),
            retention_allowance: 0,
            traits_of,
        }
    }

    #[inline(always)]
    fn valid_slot(&self, id: ObjectId) -> Option<(&Page, usize)> {
        let (page, slot) = page_and_slot(id.index());
        let page = self.pages.get(page)?;
        page.holds(slot, id.serial()).then_some((page, slot))
    }

    #[inline]
    fn garbage_slot(&self, id: ObjectId) -> Option<(&Page, usize)> {
        let (page, slot) = page_and_slot(id.index());
        let page = self.pages.get(page)?;
        let held = self.garbage.contains(id.index()) && page.serial(slot) == Some(id.serial());
        held.then_some((page, slot))
    }

    #[inline(always)]
    fn slot(&self, id: ObjectId, even_if_garbage: bool) -> Option<(&Page, usize)> {
        match self.valid_slot(id) {
            None if even_if_garbage => self.garbage_slot(id),
            found => found,
        }
    }

    #[inline]
    pub(crate) fn is_valid(&self, id: ObjectId) -> bool {
        self.valid_slot(id).is_some()
    }

    #[inline]
    pub(crate) fn is_garbage(&self, id: ObjectId) -> bool {
        self.garbage_slot(id).is_some()
    }

    /// Whether the object is valid or garbage.
    #[inline]
    pub(crate) fn exists(&self, id: ObjectId) -> bool {
        self.slot(id, true).is_some()
    }

    /// Adds to a list of objects that drops its dead ones rather than grow, at a constant cost for each.
    #[inline]
    pub(crate) fn push_pruning(&self, list: &mut Vec<ObjectId>, id: ObjectId) {
        if list.len() == list.capacity() {
            // A sample tells whether there are enough of those to be worth a search.
            if list.iter().step_by((list.len() / 32) | 1).any(|&id| !self.exists(id)) {
                list.retain(|&id| self.exists(id));
            }
            list.reserve(list.len());
        }
        list.push(id);
    }

    /// Whether the id may have been issued here. Only for the wording of errors.
    pub(crate) fn may_have_issued(&self, id: ObjectId) -> bool {
        let issued = self.issued.get(page_and_slot(id.index()).0);
        issued.is_some_and(|issued| (issued.lowest..=issued.highest).contains(&id.serial()))
    }

    /// The address of the object, if it is a `T`. Only the commonest case is inline.
    #[inline(always)]
    fn typed<T: UClass>(&self, id: ObjectId, even_if_garbage: bool) -> Option<NonNull<T>> {
        match self.valid_slot(id) {
            Some((page, slot)) if page.is_of(T::CLASS) => {
                let first = self.first_values.get(page_and_slot(id.index()).0)?.0.cast::<T>();
                // SAFETY: a valid slot is inside the block of its page, which is an array of `T`.
                Some(unsafe { first.add(slot) })
            }
            Some((page, slot)) => page.base_ptr(slot, T::CLASS).map(NonNull::cast),
            None if even_if_garbage => self.garbage_of_class(id, T::CLASS).map(NonNull::cast),
            None => None,
        }
    }

    #[cold]
    fn garbage_of_class(&self, id: ObjectId, class: &'static Class) -> Option<NonNull<u8>> {
        let (page, slot) = self.garbage_slot(id)?;
        page.base_ptr(slot, class)
    }

    #[inline(always)]
    pub(crate) fn get<T: UClass>(&self, id: ObjectId, even_if_garbage: bool) -> Option<&T> {
        // SAFETY: the slot holds a value whose class is `T` or starts with a `T`.
        self.typed(id, even_if_garbage).map(|value| unsafe { value.as_ref() })
    }

    /// The caller answers for the barrier, here and in every other mutable look-up.
    #[inline(always)]
    pub(crate) fn get_mut<T: UClass>(
        &mut self,
        id: ObjectId,
        even_if_garbage: bool,
    ) -> Result<&mut T, &Self> {
        match self.typed(id, even_if_garbage) {
            // SAFETY: as in `get`, and the store is borrowed exclusively.
            Some(mut value) => Ok(unsafe { value.as_mut() }),
            None => Err(self),
        }
    }

    #[inline]
    pub(crate) fn object(&self, id: ObjectId, even_if_garbage: bool) -> Option<ObjectRef<'_>> {
        let (page, slot) = self.slot(id, even_if_garbage)?;
        // SAFETY: the slot holds a value of the page's class, and the store is borrowed.
        Some(unsafe { ObjectRef::new(page.value_ptr(slot), page.class?) })
    }

    #[inline]
    pub(crate) fn object_mut(
        &mut self,
        id: ObjectId,
        even_if_garbage: bool,
    ) -> Option<ObjectMut<'_>> {
        let (page, slot) = self.slot(id, even_if_garbage)?;
        // SAFETY: the slot holds a value of the page's class, and the store is borrowed exclusively.
        Some(unsafe { ObjectMut::new(page.value_ptr(slot), page.class?) })
    }

    /// Borrows valid objects at once, unless two are the same.
    pub(crate) fn disjoint_mut<const N: usize>(
        &mut self,
        ids: [ObjectId; N],
    ) -> Option<[ObjectMut<'_>; N]> {
        let repeats = |n: usize| ids[..n].iter().any(|other| other.index() == ids[n].index());
        if (0..N).any(repeats) {
            return None;
        }
        let objects = ids.map(|id| {
            let (page, slot) = self.valid_slot(id)?;
            // SAFETY: as in `object_mut`, and no two ids name one slot.
            Some(unsafe { ObjectMut::new(page.value_ptr(slot), page.class?) })
        });
        objects.iter().all(Option::is_some).then(|| objects.map(Option::unwrap))
    }

    /// What the collector must know about the class of the slot's object.
    pub(crate) fn traits(&self, index: u32) -> ClassTraits {
        self.page_traits(page_and_slot(index).0)
    }

    /// The id that the slot's last object had. It resolves only if that object is still there.
    #[inline]
    pub(crate) fn id_at(&self, index: u32) -> ObjectId {
        let (page, slot) = page_and_slot(index);
        let serial = self.pages.get(page).and_then(|page| page.serial(slot));
        serial.map_or(ObjectId::NULL, |serial| ObjectId::from_parts(index, serial))
    }

    /// Page numbers in use are below this.
    pub(crate) fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub(crate) fn page_class(&self, page: usize) -> Option<&'static Class> {
        self.pages.get(page)?.class
    }

    pub(crate) fn page_traits(&self, page: usize) -> ClassTraits {
        self.pages.get(page).map_or(ClassTraits::empty(), |page| page.traits)
    }

    /// The bytes that one object of the page takes: its value and its serial.
    pub(crate) fn page_weight(&self, page: usize) -> usize {
        self.pages.get(page).map_or(0, |page| page.stride() + size_of::<u32>())
    }

    /// The valid and garbage slots of one bitmap word.
    #[inline]
    pub(crate) fn existing(&self, word: usize) -> u64 {
        self.valid_word(word) | self.garbage.word(word)
    }

    #[inline]
    pub(crate) fn valid_word(&self, word: usize) -> u64 {
        self.pages.get(word / PAGE_WORDS).map_or(0, |page| page.valid[word % PAGE_WORDS])
    }

    /// The valid and garbage slots.
    pub(crate) fn all_existing(&self) -> Bitmap {
        let words: Vec<_> = self.pages.iter().map(|page| page.valid).collect();
        let mut existing = Bitmap::from_words(words.into_flattened());
        existing.union_with(&self.garbage);
        existing
    }

    /// Every valid and garbage object.
    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjectId> {
        (0..self.pages.len() * PAGE_WORDS)
            .flat_map(|word| slots_in(word, self.existing(word)))
            .map(|index| self.id_at(index))
    }

    /// The bitmap words of the pages of a class and its subclasses, in order.
    fn words_of(&self, class: &Class) -> impl Iterator<Item = usize> + use<> {
        let mut all = Bitmap::default();
        for pages in &self.class_pages {
            let actual = pages.iter().next().and_then(|page| self.page_class(page as usize));
            if actual.is_some_and(|actual| actual.is_a(class)) {
                all.union_with(pages);
            }
        }
        let pages = Vec::from_iter(all.iter().map(|page| page as usize));
        pages.into_iter().flat_map(|page| page * PAGE_WORDS..(page + 1) * PAGE_WORDS)
    }

    /// The valid, listed objects of a class and its subclasses.
    pub(crate) fn listed_ids(&self, class: &'static Class) -> impl Iterator<Item = ObjectId> {
        let slots = self.words_of(class).flat_map(|word| slots_in(word, self.listed_word(word)));
        slots.map(|index| self.id_at(index))
    }

    /// The same, with the unlisted ones.
    pub(crate) fn valid_ids(&self, class: &'static Class) -> impl Iterator<Item = ObjectId> {
        let slots = self.words_of(class).flat_map(|word| slots_in(word, self.valid_word(word)));
        slots.map(|index| self.id_at(index))
    }

    pub(crate) fn listed_word(&self, word: usize) -> u64 {
        self.valid_word(word) & !self.unlisted.word(word)
    }

    pub(crate) fn listed(&self) -> usize {
        self.listed
    }

    pub(crate) fn allocated(&self) -> u64 {
        self.allocated
    }

    /// Moves an object from valid to garbage or back. Returns whether that changed anything.
    pub(crate) fn set_garbage(&mut self, id: ObjectId, garbage: bool) -> bool {
        if !self.exists(id) || self.is_garbage(id) == garbage {
            return false;
        }
        let (word, bit) = word_and_bit(id.index());
        self.pages[word / PAGE_WORDS].valid[word % PAGE_WORDS] ^= bit;
        let listed = usize::from(!self.unlisted.contains(id.index()));
        if garbage {
            self.garbage.insert(id.index());
            self.listed -= listed;
        } else {
            self.garbage.remove(id.index());
            self.listed += listed;
        }
        true
    }

    #[inline]
    pub(crate) fn outer(&self, index: u32) -> ObjectId {
        self.outers.get(index)
    }

    #[inline]
    pub(crate) fn set_outer(&mut self, id: ObjectId, outer: ObjectId) {
        if self.exists(id) && self.outer(id.index()) != outer {
            self.outers.set(id.index(), outer);
        }
    }

    #[inline]
    pub(crate) fn kept_template(&self, index: u32) -> ObjectId {
        self.templates.get(index)
    }

    #[inline]
    pub(crate) fn set_kept_template(&mut self, id: ObjectId, template: ObjectId) {
        if self.exists(id) && self.kept_template(id.index()) != template {
            self.templates.set(id.index(), template);
        }
    }

    pub(crate) fn name(&self, index: u32) -> Option<Name> {
        self.names.get(index)
    }

    pub(crate) fn set_name(&mut self, id: ObjectId, name: Option<Name>) {
        if self.exists(id) && (name.is_some() || self.name(id.index()).is_some()) {
            self.names.set(id.index(), name);
        }
    }

    #[inline]
    pub(crate) fn key(&self, index: u32) -> u64 {
        self.keys.get(index)
    }

    #[inline]
    pub(crate) fn set_key(&mut self, id: ObjectId, key: u64) {
        if self.exists(id) && self.key(id.index()) != key {
            self.keys.set(id.index(), key);
        }
    }

    #[inline]
    pub(crate) fn flags(&self, index: u32) -> ObjectFlags {
        self.flags.get(index)
    }

    pub(crate) fn set_flags(&mut self, id: ObjectId, flags: ObjectFlags) {
        if !self.exists(id) || self.flags(id.index()) == flags {
            return;
        }
        self.flags.set(id.index(), flags);
        let counted = usize::from(self.is_valid(id));
        if flags.contains(ObjectFlags::UNLISTED) {
            self.listed -= counted * usize::from(self.unlisted.insert(id.index()));
        } else {
            self.listed += counted * usize::from(self.unlisted.remove(id.index()));
        }
    }
}

#[cfg(test)]
impl Store {
    /// The bytes of all slots, vacant ones too.
    pub(crate) fn page_bytes(&self) -> usize {
        self.pages.iter().map(Page::bytes).sum()
    }

    pub(crate) fn set_highest_serial(&mut self, index: u32, serial: u32) {
        self.issued[page_and_slot(index).0].highest = serial;
    }
}
