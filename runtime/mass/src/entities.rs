//! Reading and writing the fragments of a whole store.

use std::fmt;

use rayon::prelude::*;
use uobject_core::reflect::UStruct;

use crate::query::{Access, Table, matcher};
use crate::store::Store;
use crate::threads::Threads;
use crate::{Bundle, Entity, Fragments, Query, ReadOnlyQuery, With};

impl Store {
    pub(crate) fn has<B: Bundle>(&self, entity: Entity) -> bool {
        self.locate(entity).is_some_and(|(archetype, _)| With::<B>::matches(&archetype.signature))
    }

    #[inline]
    pub(crate) fn get<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        let (column, row) = self.cell(entity, T::static_struct())?;
        column.as_slice()?.get(row)
    }

    #[inline]
    pub(crate) fn get_mut<T: UStruct>(&mut self, entity: Entity) -> Option<&mut T> {
        let (column, row) = self.cell_mut(entity, T::static_struct())?;
        column.as_mut_slice()?.get_mut(row)
    }

    pub(crate) fn get_shared<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        self.locate(entity)?.0.signature.shared_value(T::static_struct())?.downcast_ref()
    }

    pub(crate) fn query<Q: ReadOnlyQuery>(&self) -> impl Iterator<Item = Q::Item<'_>> {
        let matching = self.archetypes.iter().filter(|it| matcher::<Q>()(&it.signature));
        matching.flat_map(|archetype| Fragments::<Q>::of(Table::read_only(archetype)))
    }

    /// All the rows of each archetype that matches.
    #[track_caller]
    pub(crate) fn chunks_mut<Q: Query>(&mut self) -> impl Iterator<Item = Fragments<'_, Q>> {
        if let Some(overlap) = Access::of::<Q>().overlap() {
            panic!("{overlap}");
        }
        let matching = self.archetypes.iter_mut().filter(|it| matcher::<Q>()(&it.signature));
        matching.map(|archetype| Fragments::<Q>::of(Table::new(archetype)))
    }

    pub(crate) fn count<Q: Query>(&self) -> usize {
        self.matching(matcher::<Q>()).map(|span| span.rows.len()).sum()
    }
}

/// All the entities of a manager, as a processor has them once a [`Tick`](crate::Tick).
///
/// Its methods are those of the [`EntityManager`](crate::EntityManager), and any query may be put.
pub struct Entities<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) threads: &'a Threads,
    pub(crate) chunk_size: usize,
}

impl Entities<'_> {
    /// Whether `entity` is alive.
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.locate(entity).is_some()
    }

    /// Whether `entity` is alive and has every fragment of `B`.
    #[must_use]
    pub fn has<B: Bundle>(&self, entity: Entity) -> bool {
        self.store.has::<B>(entity)
    }

    /// A fragment of `entity`, if it is alive and has one of this type.
    #[must_use]
    pub fn get<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        self.store.get(entity)
    }

    /// As [`get`](Self::get), for writing.
    #[must_use]
    pub fn get_mut<T: UStruct>(&mut self, entity: Entity) -> Option<&mut T> {
        self.store.get_mut(entity)
    }

    /// The value of `Shared<T>` for `entity`, if it is alive and has one.
    #[must_use]
    pub fn get_shared<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        self.store.get_shared(entity)
    }

    /// The number of entities that match `Q`, without visiting them.
    #[must_use]
    pub fn count<Q: Query>(&self) -> usize {
        self.store.count::<Q>()
    }

    /// What `Q` gives for each entity that matches.
    pub fn query<Q: ReadOnlyQuery>(&self) -> impl Iterator<Item = Q::Item<'_>> {
        self.store.query::<Q>()
    }

    /// As [`query`](Self::query), for a query that may write.
    ///
    /// # Panics
    ///
    /// If `Q` writes a fragment that it also borrows elsewhere.
    #[track_caller]
    pub fn query_mut<Q: Query>(&mut self) -> impl Iterator<Item = Q::Item<'_>> {
        self.store.chunks_mut::<Q>().flatten()
    }

    /// Calls `each` with what `Q` gives for each entity that matches, on the manager's threads and
    /// in chunks of the processor's `chunk_size`.
    ///
    /// # Panics
    ///
    /// As [`query_mut`](Self::query_mut).
    #[track_caller]
    pub fn par_for_each<'s, Q: Query>(&'s mut self, each: impl Fn(Q::Item<'s>) + Sync) {
        let mut chunks = Vec::new();
        for all in self.store.chunks_mut::<Q>() {
            let (mut left, mut rest) = (all.len(), all.slices());
            while left > 0 {
                let len = left.min(self.chunk_size);
                chunks.push(Fragments::<Q>::new(Q::take(&mut rest, len), len));
                left -= len;
            }
        }
        self.threads.run(chunks.len(), |spread| match spread {
            true => chunks.into_par_iter().for_each(|chunk| chunk.for_each(&each)),
            false => chunks.into_iter().flatten().for_each(&each),
        });
    }
}

impl fmt::Debug for Entities<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entities").field("len", &self.store.slots.len()).finish()
    }
}
