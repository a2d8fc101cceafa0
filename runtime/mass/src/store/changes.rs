//! What each processor has seen of a fragment, for its `Added` and `Changed` filters.
//!
//! A fragment is written through a plain `&mut`, so nothing can mark it. A watch keeps its own copy
//! of each value instead, and compares them in the archetypes that have been lent for writing. So
//! writers pay nothing, and a write of the same value is no change.

use std::ops::Range;

use foldhash::HashMap;
use uobject_core::reflect::{Class, Column, Struct, UStruct, ValueRef};

use super::{Archetype, Store};
use crate::entity::Entity;

/// The functions of one fragment type. Each takes the copies and a place, then a column and a row.
#[derive(Clone, Copy)]
pub(crate) struct Compare {
    differs: fn(&Column, usize, &Column, usize) -> bool,
    /// The place may be one past the end.
    copy: fn(&mut Column, usize, &Column, usize),
}

/// One `Added` or `Changed` of a query.
#[derive(Clone, Copy)]
pub(crate) struct Filter {
    pub(crate) ty: &'static Struct,
    /// `None` for `Added`.
    pub(crate) compare: Option<Compare>,
}

fn rows<T: UStruct>(column: &Column) -> &[T] {
    column.as_slice().expect("the column is of this type")
}

impl Filter {
    pub(crate) fn changed<T: UStruct + PartialEq>() -> Self {
        let compare = Compare {
            differs: |copies, at, column, row| {
                let (old, new) = (&rows::<T>(copies)[at], &rows::<T>(column)[row]);
                // A value with a NaN in it differs even from itself, but not to reflection.
                old != new
                    && (T::eq(new, new) || !ValueRef::new(old).is_identical_to(ValueRef::new(new)))
            },
            copy: |copies, at, column, row| {
                let new = &rows::<T>(column)[row];
                match copies.as_mut_slice::<T>().and_then(|copies| copies.get_mut(at)) {
                    Some(old) => old.clone_from(new),
                    None => copies.push(new.clone()),
                }
            },
        };
        Self { ty: T::static_struct(), compare: Some(compare) }
    }
}

const UNSEEN: u32 = u32::MAX;

/// The state of one [`Filter`] of one processor.
pub(crate) struct Watch {
    pub(crate) processor: &'static Class,
    pub(crate) filter: Filter,
    /// The place of each entity's copy: by its slot, or else by its handle.
    by_slot: Vec<u32>,
    by_handle: HashMap<Entity, u32>,
    /// They are only compared, so they keep no object alive.
    pub(super) copies: Column,
    unused: Vec<u32>,
    /// How many of `unused` hold a default value.
    emptied: usize,
    /// The counters that each archetype had when all its rows were last seen.
    versions: Vec<(u64, u64)>,
}

impl Watch {
    #[inline]
    fn place(&self, entity: Entity) -> u32 {
        let place = match entity.slot() {
            Some(slot) => self.by_slot.get(slot),
            None => self.by_handle.get(&entity),
        };
        place.copied().unwrap_or(UNSEEN)
    }

    fn column<'a>(&self, archetype: &'a Archetype) -> Option<&'a Column> {
        Some(&archetype.columns[archetype.signature.column(self.filter.ty)?])
    }

    fn version(&self, archetype: &Archetype) -> (u64, u64) {
        let at =
            archetype.signature.column(self.filter.ty).filter(|_| self.filter.compare.is_some());
        (archetype.arrivals, at.map_or(0, |at| archetype.writes[at]))
    }

    /// Whether the archetype is known to be as it was seen.
    pub(crate) fn is_current(&self, id: usize, archetype: &Archetype) -> bool {
        self.versions.get(id) == Some(&self.version(archetype))
    }

    /// Records that all the rows of the archetype have been seen.
    pub(crate) fn set_current(&mut self, id: usize, archetype: &Archetype) {
        self.versions.resize(self.versions.len().max(id + 1), (0, 0));
        self.versions[id] = self.version(archetype);
    }

    #[inline]
    fn passes(&self, place: u32, column: &Column, row: usize) -> bool {
        let differs = |it: Compare| (it.differs)(&self.copies, place as usize, column, row);
        place == UNSEEN || self.filter.compare.is_some_and(differs)
    }

    /// Calls `passed` with each of `rows` that passes the filter, and takes them all as seen.
    pub(crate) fn see(
        &mut self,
        archetype: &Archetype,
        rows: Range<usize>,
        mut passed: impl FnMut(usize),
    ) {
        let Some(column) = self.column(archetype) else { return };
        for row in rows {
            let (entity, mut place) =
                (archetype.entities[row], self.place(archetype.entities[row]));
            if !self.passes(place, column, row) {
                continue;
            }
            let is_new = place == UNSEEN;
            if is_new {
                place = self.unused.pop().unwrap_or(self.copies.len() as u32);
                self.emptied = self.emptied.min(self.unused.len());
            }
            if let Some(compare) = self.filter.compare {
                (compare.copy)(&mut self.copies, place as usize, column, row);
            }
            match entity.slot() {
                _ if !is_new => {}
                Some(slot) => {
                    self.by_slot.resize(self.by_slot.len().max(slot + 1), UNSEEN);
                    self.by_slot[slot] = place;
                }
                None => _ = self.by_handle.insert(entity, place),
            }
            passed(row);
        }
    }

    /// The entities that would pass the filter now.
    pub(crate) fn unseen(&self, store: &Store) -> Vec<Entity> {
        let mut unseen = Vec::new();
        for archetype in &store.archetypes {
            let Some(column) = self.column(archetype) else { continue };
            let rows = archetype.entities.iter().enumerate();
            unseen.extend(
                rows.filter(|it| self.passes(self.place(*it.1), column, it.0)).map(|it| it.1),
            );
        }
        unseen
    }

    /// The entities from `start` on are losing the fragment, if they have it.
    pub(super) fn forget(&mut self, archetype: &Archetype, start: usize) {
        if self.column(archetype).is_none() {
            return;
        }
        for entity in &archetype.entities[start..] {
            let place = match entity.slot() {
                Some(slot) => self.by_slot.get_mut(slot).map(|it| std::mem::replace(it, UNSEEN)),
                None => self.by_handle.remove(entity),
            };
            self.unused.extend(place.filter(|&it| it != UNSEEN && self.filter.compare.is_some()));
        }
    }

    /// Lets go of what the copies of forgotten values own.
    pub(super) fn drop_forgotten(&mut self) {
        let start = std::mem::replace(&mut self.emptied, self.unused.len());
        if self.copies.ty().needs_drop() {
            for &place in &self.unused[start..] {
                self.copies.get_mut(place as usize).iter_mut().for_each(|copy| copy.reset());
            }
        }
    }
}

impl Store {
    /// The place among the watches of the one for this filter, which is made if there is none.
    pub(crate) fn watch(&mut self, processor: &'static Class, filter: Filter) -> usize {
        let kind = |filter: Filter| (filter.ty, filter.compare.is_some());
        let is_it = |it: &Watch| it.processor == processor && kind(it.filter) == kind(filter);
        self.watches.iter().position(is_it).unwrap_or_else(|| {
            let (by_slot, by_handle, unused, emptied, versions) = Default::default();
            let copies = Column::new(filter.ty.ty());
            self.watches.push(Watch {
                processor,
                filter,
                by_slot,
                by_handle,
                copies,
                unused,
                emptied,
                versions,
            });
            self.watches.len() - 1
        })
    }
}
