//! Handles to entities, and the table that says where each one is.

use std::fmt;

use crate::reflect::huge_pages;
use crate::ustruct;

/// A handle to an entity of one [`EntityManager`](super::EntityManager).
///
/// It is eight bytes, null by default, and never resolves again once its entity is destroyed. It
/// may be a property; in a fragment, it follows its entity through a save and a load.
#[ustruct(module = "Mass", blueprint_type)]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    #[uproperty(save_game)]
    index: u32,
    #[uproperty(save_game)]
    serial: u32,
}

/// A slot that reaches this serial is never used again.
const RETIRED: u32 = u32::MAX;

impl Entity {
    /// The handle to no entity.
    #[must_use]
    pub const fn null() -> Self {
        Self { index: 0, serial: 0 }
    }

    /// Whether this is the handle to no entity. One to a destroyed entity is not null.
    #[must_use]
    pub const fn is_null(self) -> bool {
        self.serial == 0
    }

    /// One of many distinct handles that never resolve.
    pub(super) const fn dead(index: u32) -> Self {
        Self { index, serial: RETIRED }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() {
            return f.write_str("Entity(null)");
        }
        write!(f, "Entity({}v{})", self.index, self.serial)
    }
}

/// Where the fragments of an entity are.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) archetype: u32,
    pub(super) row: u32,
}

impl Place {
    const VACANT: Self = Self { archetype: u32::MAX, row: 0 };
}

struct Slot {
    serial: u32,
    place: Place,
}

/// The place of every entity.
#[derive(Default)]
pub(super) struct Slots {
    all: Vec<Slot>,
    vacant: Vec<u32>,
    live: usize,
}

impl Slots {
    pub(super) fn len(&self) -> usize {
        self.live
    }

    #[inline]
    pub(super) fn place(&self, entity: Entity) -> Option<Place> {
        let slot = self.all.get(entity.index as usize)?;
        let is_live =
            slot.serial == entity.serial && slot.place.archetype != Place::VACANT.archetype;
        is_live.then_some(slot.place)
    }

    #[inline]
    pub(super) fn set_place(&mut self, entity: Entity, place: Place) {
        self.all[entity.index as usize].place = place;
    }

    /// Makes `count` entities at the end of `rows`, which lists those of `archetype`.
    pub(super) fn allocate(&mut self, count: usize, archetype: u32, rows: &mut Vec<Entity>) {
        let reused = count.min(self.vacant.len());
        let (first, fresh) = (self.all.len(), count - reused);
        let end = u32::try_from(first + fresh).expect("a manager holds at most 2^32 entities");
        huge_pages::reserve(rows, count);
        huge_pages::reserve(&mut self.all, fresh);
        for index in self.vacant.drain(self.vacant.len() - reused..) {
            let slot = &mut self.all[index as usize];
            slot.place = Place { archetype, row: rows.len() as u32 };
            rows.push(Entity { index, serial: slot.serial });
        }
        let fresh_rows = rows.len() as u32..(rows.len() + fresh) as u32;
        self.all.extend(fresh_rows.map(|row| Slot { serial: 1, place: Place { archetype, row } }));
        rows.extend((first as u32..end).map(|index| Entity { index, serial: 1 }));
        self.live += count;
    }

    pub(super) fn free(&mut self, entity: Entity) {
        let slot = &mut self.all[entity.index as usize];
        *slot = Slot { serial: slot.serial + 1, place: Place::VACANT };
        if slot.serial != RETIRED {
            self.vacant.push(entity.index);
        }
        self.live -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_whose_serial_runs_out_is_retired() {
        let (mut slots, mut rows) = (Slots::default(), Vec::new());
        slots.allocate(1, 0, &mut rows);
        slots.all[0].serial = RETIRED - 1;
        slots.free(rows[0]);
        slots.allocate(1, 0, &mut rows);
        assert_eq!(rows[1].index, 1);
        assert!(slots.place(Entity::dead(0)).is_none());
    }
}
