//! Reading lists, maps and sets whose types are known only at run time.

use std::marker::PhantomData;

use super::list::RawSlice;
use super::map::AnyMap;
use super::{MapType, Order, Type, ValueRef, View};

/// The elements of a list or an array.
#[derive(Clone, Copy)]
pub struct ListRef<'a> {
    runs: [RawSlice; 2],
    element: &'static Type,
    borrow: PhantomData<&'a ()>,
}

// SAFETY: it is a shared borrow of reflected values, and all of those are `Sync`.
unsafe impl Send for ListRef<'_> {}
// SAFETY: as above.
unsafe impl Sync for ListRef<'_> {}

impl<'a> ListRef<'a> {
    /// # Safety
    ///
    /// The runs must hold values of `element` that do not change during `'a`.
    #[inline]
    pub(super) unsafe fn from_runs(runs: [RawSlice; 2], element: &'static Type) -> Self {
        Self { runs, element, borrow: PhantomData }
    }

    /// The type of the elements.
    #[must_use]
    pub fn element_type(self) -> &'static Type {
        self.element
    }

    /// The number of elements.
    #[must_use]
    #[inline]
    pub fn len(self) -> usize {
        self.runs[0].1 + self.runs[1].1
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    #[must_use]
    #[inline]
    pub fn get(self, index: usize) -> Option<ValueRef<'a>> {
        let [head, tail] = self.runs;
        let (run, index) = if index < head.1 { (head, index) } else { (tail, index - head.1) };
        let size = self.element.layout.size();
        // SAFETY: the index is inside the run.
        (index < run.1)
            .then(|| unsafe { ValueRef::from_raw(run.0.add(index * size), self.element) })
    }

    /// The elements, in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = ValueRef<'a>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(move |index| self.get(index).expect("the index is in range"))
    }
}

/// The entries of a map.
#[derive(Clone, Copy)]
pub struct MapRef<'a> {
    pub(super) map: &'a dyn AnyMap,
    pub(super) ty: &'static MapType,
}

impl<'a> MapRef<'a> {
    /// # Safety
    ///
    /// `at` must hold a map of `ty` that does not change during `'a`.
    pub(super) unsafe fn from_raw(at: *const u8, ty: &'static MapType) -> Self {
        // SAFETY: `erase` only adds the map's vtable.
        Self { map: unsafe { &*(ty.erase)(at.cast_mut()) }, ty }
    }

    /// The description of the map.
    #[must_use]
    pub fn map_type(self) -> &'static MapType {
        self.ty
    }

    /// The number of entries.
    #[must_use]
    pub fn len(self) -> usize {
        self.map.len()
    }

    /// Whether there are no entries.
    #[must_use]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The value under `key`, which must have the type of the keys.
    #[must_use]
    pub fn get(self, key: ValueRef<'_>) -> Option<ValueRef<'a>> {
        Some(self.map.entry(key)?.1)
    }

    /// The key as the map has it, which may be spelt differently.
    pub(crate) fn own_key(self, key: ValueRef<'_>) -> Option<ValueRef<'a>> {
        Some(self.map.entry(key)?.0)
    }

    /// The key that follows `key`, if the map keeps the order of insertion.
    pub(crate) fn key_after(self, key: ValueRef<'_>) -> Option<ValueRef<'a>> {
        self.map.key_after(key)
    }

    /// The keys with their values, in the map's own order.
    pub fn iter(self) -> impl Iterator<Item = (ValueRef<'a>, ValueRef<'a>)> {
        self.map.iter()
    }

    /// The entries in an order that is the same in every run, for people to read: the map's own, or
    /// if that is hashed, whole numbers by value and other keys by how they print.
    pub(crate) fn in_stable_order(self) -> Vec<(ValueRef<'a>, ValueRef<'a>)> {
        let mut entries: Vec<_> = self.iter().collect();
        if self.ty.order() == Order::Hashed {
            entries.sort_by_cached_key(|(key, _)| {
                let whole = if let View::Number(key) = key.view() { key.to_i128() } else { None };
                whole.ok_or_else(|| format!("{key:?}"))
            });
        }
        entries
    }
}

/// The elements of a set.
#[derive(Clone, Copy)]
pub struct SetRef<'a>(pub(crate) MapRef<'a>);

impl<'a> SetRef<'a> {
    /// The type of the elements.
    #[must_use]
    pub fn element_type(self) -> &'static Type {
        self.0.ty.key()
    }

    /// The number of elements.
    #[must_use]
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether the set has `element`, which must have the type of the elements.
    #[must_use]
    pub fn contains(self, element: ValueRef<'_>) -> bool {
        self.0.get(element).is_some()
    }

    /// The elements, in the set's own order.
    pub fn iter(self) -> impl Iterator<Item = ValueRef<'a>> {
        self.0.iter().map(|(element, _)| element)
    }
}
