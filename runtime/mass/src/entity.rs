//! Handles to entities, and the table that says where each one is.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use uobject_core::reflect::{Adapter, Numbering, reserve_huge};
use uobject_core::{Error, ErrorKind, Result, ustruct};

/// A handle to an entity of one [`EntityManager`](crate::EntityManager).
///
/// It is eight bytes, null by default, and never resolves again once its entity is destroyed. It
/// may be a property; in a fragment, it follows its entity through a save and a load.
///
/// It also carries a mark of its manager, so another manager takes it for dead. Comparing and hashing
/// leave the mark out, and a file only tells its managers apart, so all give the same results in every
/// run. A handle that a heap has loaded is dead until an [`EntityMap`](crate::EntityMap) replaces it.
/// One that is read as a plain value, as by `from_json`, has no mark: it is an id in whichever manager
/// is asked, which suits a handle that a client sends back.
#[ustruct(module = "Mass", blueprint_type)]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    #[uproperty(save_game)]
    index: u32,
    #[uproperty(save_game, with = Serial)]
    serial: Serial,
}

/// A slot that reaches this number is never used again. It is also the mask of a serial's number.
const RETIRED: u32 = (1 << 20) - 1;

/// The marks from 1 to this are no manager's. They number the managers within the file that a handle
/// was loaded from.
const SAVED_MARKS: u32 = 64;

/// How many managers a process makes before their marks repeat.
const MARKS: u32 = u32::MAX / (RETIRED + 1) - SAVED_MARKS;

/// The low bits number the entities of one slot. The rest are the manager's mark, or zero.
#[derive(Clone, Copy, Default)]
struct Serial(u32);

impl Serial {
    /// What a new manager gives to the first entity of each slot.
    fn first() -> Self {
        static MANAGERS: AtomicU32 = AtomicU32::new(0);
        let mark = MANAGERS.fetch_add(1, Relaxed) % MARKS + SAVED_MARKS + 1;
        Self(mark * (RETIRED + 1) + 1)
    }

    #[inline]
    const fn number(self) -> u32 {
        self.0 & RETIRED
    }

    const fn mark(self) -> u32 {
        self.0 / (RETIRED + 1)
    }
}

impl PartialEq for Serial {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.number() == other.number()
    }
}

impl Eq for Serial {}

impl Ord for Serial {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.number().cmp(&other.number())
    }
}

impl PartialOrd for Serial {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Serial {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number().hash(state);
    }
}

impl Adapter<Self> for Serial {
    type Repr = u32;

    fn to_repr(serial: &Self) -> u32 {
        let number = serial.number();
        if number == 0 || number == RETIRED {
            return number;
        }
        // Such as one of a level that was streamed in. With a rank, it would be of a manager of its own.
        if serial.mark() == 0 && Numbering::is_running() {
            return SAVED_MARKS * (RETIRED + 1) + number;
        }
        match Numbering::of(serial.mark()).map_or(0, |rank| rank as u32) {
            mark @ ..SAVED_MARKS => mark * (RETIRED + 1) + number,
            _ => u32::MAX,
        }
    }

    fn check_repr(&saved: &u32) -> Result<()> {
        if Self(saved).mark() <= SAVED_MARKS {
            return Ok(());
        }
        let message = format!(
            "one file can name the entities of {SAVED_MARKS} managers at most; use several files"
        );
        Err(Error::new(ErrorKind::OutOfRange, message))
    }

    fn from_repr(number: u32) -> Result<Self> {
        if Self(number).mark() == SAVED_MARKS {
            return Ok(Self(number & RETIRED));
        }
        let is_loading = Numbering::is_running();
        if Self(number).mark() >= if is_loading { SAVED_MARKS } else { 1 } {
            let message = format!("no saved entity has the serial {number}; correct the file");
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        let is_marked = is_loading && ![0, RETIRED].contains(&(number & RETIRED));
        Ok(Self(if is_marked { number + RETIRED + 1 } else { number & RETIRED }))
    }

    fn default_value() -> Self {
        Self(0)
    }
}

impl Entity {
    /// The handle to no entity.
    #[must_use]
    pub const fn null() -> Self {
        Self { index: 0, serial: Serial(0) }
    }

    /// Whether this is the handle to no entity. One to a destroyed entity is not null.
    #[must_use]
    pub const fn is_null(self) -> bool {
        self.serial.number() == 0
    }

    /// One of many distinct handles that never resolve.
    pub(crate) const fn dead(index: u32) -> Self {
        Self { index, serial: Serial(RETIRED) }
    }

    /// Whether it is one of those from [`Self::dead`].
    pub(crate) const fn never_resolves(self) -> bool {
        self.serial.number() == RETIRED
    }

    /// Whether it has come from a file, and has not been replaced yet.
    pub(crate) const fn is_loaded(self) -> bool {
        self.serial.mark() <= SAVED_MARKS
    }

    /// Whether it was read as a plain value, and so is an id in any manager.
    pub(crate) const fn has_no_mark(self) -> bool {
        self.serial.mark() == 0
    }

    /// Whether the two are of one manager, or of one manager of a file.
    pub(crate) const fn has_mark_of(self, other: Self) -> bool {
        self.serial.mark() == other.serial.mark()
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() {
            return f.write_str("Entity(null)");
        }
        write!(f, "Entity({}v{})", self.index, self.serial.number())
    }
}

/// Where the fragments of an entity are.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub(crate) archetype: u32,
    pub(crate) row: u32,
}

impl Location {
    const VACANT: Self = Self { archetype: u32::MAX, row: 0 };
}

struct Slot {
    serial: Serial,
    location: Location,
}

/// The location of every entity.
pub(crate) struct Slots {
    all: Vec<Slot>,
    vacant: Vec<u32>,
    live: usize,
    first_serial: Serial,
}

impl Default for Slots {
    fn default() -> Self {
        Self { all: Vec::new(), vacant: Vec::new(), live: 0, first_serial: Serial::first() }
    }
}

impl Slots {
    pub(crate) fn len(&self) -> usize {
        self.live
    }

    /// For each slot, the serial number of its entity or else of its next one.
    pub(crate) fn serials(&self) -> Vec<u32> {
        self.all.iter().map(|slot| slot.serial.number()).collect()
    }

    /// Empty slots with these [`serials`](Self::serials) and a new mark, from which `groups` get their
    /// own numbers again if they are allocated in turn. `None` if they contradict each other.
    pub(crate) fn awaiting(serials: &[u32], groups: &[&[Entity]]) -> Option<Self> {
        let first_serial = Serial::first();
        let slot = |&number: &u32| {
            let serial = Serial(first_serial.0 - 1 + number.min(RETIRED));
            (1..=RETIRED).contains(&number).then_some(Slot { serial, location: Location::VACANT })
        };
        let all = serials.iter().map(slot).collect::<Option<_>>()?;
        let mut is_free: Vec<_> = serials.iter().map(|&number| number != RETIRED).collect();
        let mut awaited = Vec::new();
        for entity in groups.iter().rev().copied().flatten() {
            let was_free = std::mem::take(is_free.get_mut(entity.index as usize)?);
            (was_free && serials[entity.index as usize] == entity.serial.number()).then_some(())?;
            awaited.push(entity.index);
        }
        let vacant = (0..).zip(is_free).filter(|it| it.1).map(|it| it.0).chain(awaited).collect();
        Some(Self { all, vacant, live: 0, first_serial })
    }

    /// The handle with the numbers of `entity` and this manager's mark.
    pub(crate) fn marked(&self, entity: Entity) -> Entity {
        Entity { serial: Serial(self.first_serial.0 - 1 + entity.serial.number()), ..entity }
    }

    #[inline]
    pub(crate) fn location(&self, entity: Entity) -> Option<Location> {
        let slot = self.all.get(entity.index as usize)?;
        let is_its = entity.serial.0 == slot.serial.0 || entity.serial.0 == slot.serial.number();
        (is_its && slot.location.archetype != Location::VACANT.archetype).then_some(slot.location)
    }

    /// Whether the handle has a mark that is not this manager's.
    pub(crate) fn is_foreign(&self, entity: Entity) -> bool {
        ![0, self.first_serial.mark()].contains(&entity.serial.mark())
    }

    #[inline]
    pub(crate) fn set_location(&mut self, entity: Entity, location: Location) {
        self.all[entity.index as usize].location = location;
    }

    /// Makes `count` entities at the end of `rows`, which lists those of `archetype`.
    pub(crate) fn allocate(&mut self, count: usize, archetype: u32, rows: &mut Vec<Entity>) {
        let reused = count.min(self.vacant.len());
        let (first, fresh) = (self.all.len(), count - reused);
        let end = u32::try_from(first + fresh).expect("a manager holds at most 2^32 entities");
        reserve_huge(rows, count);
        reserve_huge(&mut self.all, fresh);
        for index in self.vacant.drain(self.vacant.len() - reused..) {
            let slot = &mut self.all[index as usize];
            slot.location = Location { archetype, row: rows.len() as u32 };
            rows.push(Entity { index, serial: slot.serial });
        }
        let fresh_rows = rows.len() as u32..(rows.len() + fresh) as u32;
        let serial = self.first_serial;
        self.all
            .extend(fresh_rows.map(|row| Slot { serial, location: Location { archetype, row } }));
        rows.extend((first as u32..end).map(|index| Entity { index, serial }));
        self.live += count;
    }

    pub(crate) fn free(&mut self, entity: Entity) {
        let slot = &mut self.all[entity.index as usize];
        *slot = Slot { serial: Serial(slot.serial.0 + 1), location: Location::VACANT };
        if slot.serial.number() != RETIRED {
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
        slots.all[0].serial.0 += RETIRED - 2;
        slots.free(rows[0]);
        slots.allocate(1, 0, &mut rows);
        assert_eq!(rows[1].index, 1);
        assert!(slots.location(Entity::dead(0)).is_none());
    }
}
