//! The results of a query: in order, and by entity.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use foldhash::HashMap;
use uobject_core::reflect::Column;

use super::table::ReadColumns;
use super::{Access, Query, ReadOnlyQuery, Table};
use crate::Entity;
use crate::entity::Slots;
use crate::store::Signature;

/// What a [`Query`] borrows of a chunk. Iterate over it, or take its [`slices`](Self::slices).
#[must_use = "iterators are lazy and do nothing unless consumed"]
pub struct Fragments<'a, Q: Query> {
    slices: Q::Slices<'a>,
    len: usize,
}

impl<'a, Q: Query> Fragments<'a, Q> {
    /// Cutting every slice to one length lets the compiler drop all but one test from a loop.
    #[inline]
    pub(crate) fn new<'long: 'a>(mut slices: Q::Slices<'long>, len: usize) -> Self {
        Self { slices: Q::take(&mut slices, len), len }
    }

    /// All the rows of a table that matches.
    #[inline]
    pub(crate) fn of(mut table: Table<'a>) -> Self {
        Self::new(Q::fetch(&mut table), table.entities.len())
    }

    /// The rows that remain, as a slice for each fragment, in the shape of the query.
    #[must_use]
    #[inline]
    pub fn slices(self) -> Q::Slices<'a> {
        self.slices
    }
}

impl<'a, Q: Query> Iterator for Fragments<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        Q::next(&mut self.slices)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let skipped = skipped.min(self.len);
        Q::take(&mut self.slices, skipped);
        self.len -= skipped;
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }

    #[inline]
    fn count(self) -> usize {
        self.len
    }
}

impl<Q: Query> ExactSizeIterator for Fragments<'_, Q> {}

impl<Q: Query> FusedIterator for Fragments<'_, Q> {}

impl<Q: Query> fmt::Debug for Fragments<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fragments").field("len", &self.len).finish_non_exhaustive()
    }
}

/// Columns as they were before a processor wrote to them, by their archetypes and their places there.
pub(crate) type Copies = HashMap<(usize, usize), Column>;

/// The columns that one [`Lookup`] reads, by archetype.
pub(crate) struct LookupColumns<'a> {
    slots: &'a Slots,
    archetypes: Vec<Option<ReadColumns<'a>>>,
}

impl<'a> LookupColumns<'a> {
    pub(crate) fn new(
        slots: &'a Slots,
        tables: &mut [Table<'a>],
        matches: fn(&Signature) -> bool,
        access: &Access,
        copies: &'a Copies,
    ) -> Self {
        let read = |(id, table): (usize, &mut Table<'a>)| {
            matches(table.signature)
                .then(|| table.read_columns(access, &|at| copies.get(&(id, at))))
        };
        Self { slots, archetypes: tables.iter_mut().enumerate().map(read).collect() }
    }
}

/// Reads fragments of any entity, for a processor that declares `type Lookup = Q`.
///
/// A fragment that the processor also writes reads as it was before the first chunk, so the result
/// does not depend on the order of the chunks.
pub struct Lookup<'a, Q> {
    index: &'a LookupColumns<'a>,
    query: PhantomData<fn() -> Q>,
}

impl<'a, Q: ReadOnlyQuery> Lookup<'a, Q> {
    pub(crate) fn new(index: &'a LookupColumns<'a>) -> Self {
        Self { index, query: PhantomData }
    }

    /// What the query gives for `entity`, if it is alive and matches.
    #[must_use]
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Q::Item<'a>> {
        let location = self.index.slots.location(entity)?;
        let columns = self.index.archetypes[location.archetype as usize].as_ref()?;
        Fragments::<Q>::of(columns.table()).nth(location.row as usize)
    }

    /// What the query gives for every entity that matches.
    pub fn iter(&self) -> impl Iterator<Item = Q::Item<'a>> + use<'a, Q> {
        self.index
            .archetypes
            .iter()
            .flatten()
            .flat_map(|columns| Fragments::<Q>::of(columns.table()))
    }
}

impl<Q> Clone for Lookup<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q> Copy for Lookup<'_, Q> {}

impl<Q> fmt::Debug for Lookup<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}
