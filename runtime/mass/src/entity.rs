//! Handles to entities, and the table that says where each one is.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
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

uobject_core::handle_struct!(Entity);

/// A slot that reaches this number is never used again. It is also the mask of a serial's number.
const RETIRED: u32 = (1 << 20) - 1;

/// The marks from 1 to this are no manager's. They number the managers within the file that a handle
/// was loaded from.
const SAVED_MARKS: u32 = 64;

/// How many managers a process makes before their marks repeat.
const MARKS: u32 = u32::MAX / (RETIRED + 1) - SAVED_MARKS;

/// The indices from this one up are those of queued spawns. They have no slots: see [`Reserver`].
const FIRST_QUEUED: u32 = 1 << 31;

/// How many handles a manager has for queued spawns.
const QUEUED_HANDLES: u64 = FIRST_QUEUED as u64 * (RETIRED as u64 - 1);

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

    /// The index of its slot, unless it is from a queued spawn.
    #[inline]
    pub(crate) fn slot(self) -> Option<usize> {
        (self.index < FIRST_QUEUED).then_some(self.index as usize)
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

/// Counts the handles that a manager has given to queued spawns.
pub(crate) struct Reservations {
    first_serial: Serial,
    next: AtomicU64,
}

impl Reservations {
    /// The number after all those that have been given.
    pub(crate) fn next(&self) -> u64 {
        self.next.load(Relaxed)
    }
}

/// Gives a queue the handles for its spawns.
///
/// Chunks that run at once must get the same handles on any number of threads, and must not wait
/// for each other. So of `n` chunks each takes every `n`th number. That leaves gaps, which is why
/// these entities are found by hashing and not in slots. No number is given twice, so a queue that
/// is dropped has nothing to give back.
pub(crate) struct Reserver {
    source: Arc<Reservations>,
    /// The next number and the step, while other queues take numbers too.
    stride: Option<(u64, u64)>,
}

impl Reserver {
    pub(crate) fn new(source: &Arc<Reservations>, stride: Option<(u64, u64)>) -> Self {
        Self { source: Arc::clone(source), stride }
    }

    pub(crate) fn is_of(&self, source: &Arc<Reservations>) -> bool {
        Arc::ptr_eq(&self.source, source) && self.stride.is_none()
    }

    pub(crate) fn reserve(&mut self) -> Entity {
        let number = match &mut self.stride {
            Some((next, step)) => {
                self.source.next.fetch_max(*next + 1, Relaxed);
                std::mem::replace(next, *next + *step)
            }
            None => self.source.next.fetch_add(1, Relaxed),
        };
        assert!(number < QUEUED_HANDLES, "this manager has used all its handles for queued spawns");
        let (serial, index) = (number / u64::from(FIRST_QUEUED), number as u32 | FIRST_QUEUED);
        Entity { index, serial: Serial(self.source.first_serial.0 + serial as u32) }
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
    queued: HashMap<Entity, Location>,
    pub(crate) reservations: Arc<Reservations>,
}

impl Default for Slots {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Slots {
    fn new(next_queued: u64) -> Self {
        let ((all, vacant, queued), first_serial) = (Default::default(), Serial::first());
        let reservations = Arc::new(Reservations { first_serial, next: next_queued.into() });
        Self { all, vacant, live: 0, first_serial, queued, reservations }
    }

    pub(crate) fn len(&self) -> usize {
        self.live
    }

    /// For each slot, the serial number of its entity or else of its next one.
    pub(crate) fn serials(&self) -> Vec<u32> {
        self.all.iter().map(|slot| slot.serial.number()).collect()
    }

    /// Empty slots with these [`serials`](Self::serials) and a new mark, which `entities` are to
    /// [occupy](Self::occupy). `None` if they contradict each other.
    pub(crate) fn awaiting(
        serials: &[u32],
        next_queued: u64,
        entities: impl Iterator<Item = Entity>,
    ) -> Option<Self> {
        let mut slots = (next_queued < QUEUED_HANDLES).then(|| Self::new(next_queued))?;
        let slot = |&number: &u32| {
            let serial = Serial(slots.first_serial.0 - 1 + number.min(RETIRED));
            (1..=RETIRED).contains(&number).then_some(Slot { serial, location: Location::VACANT })
        };
        slots.all = serials.iter().map(slot).collect::<Option<_>>()?;
        let mut is_free: Vec<_> = serials.iter().map(|&number| number != RETIRED).collect();
        for entity in entities {
            let serial = entity.serial.number();
            let fits = match entity.slot() {
                Some(at) => std::mem::take(is_free.get_mut(at)?) && serials[at] == serial,
                None => {
                    let first = u64::from(serial.checked_sub(1)?) * u64::from(FIRST_QUEUED);
                    first + u64::from(entity.index - FIRST_QUEUED) < next_queued
                }
            };
            fits.then_some(())?;
        }
        slots.vacant = (0..).zip(is_free).filter(|it| it.1).map(|it| it.0).collect();
        Some(slots)
    }

    /// The handle with the numbers of `entity` and this manager's mark.
    pub(crate) fn marked(&self, entity: Entity) -> Entity {
        self.marker()(entity)
    }

    /// [`Self::marked`], for use while the slots are borrowed.
    pub(crate) fn marker(&self) -> impl Fn(Entity) -> Entity + use<> {
        let mark = self.first_serial.0 - 1;
        move |entity| Entity { serial: Serial(mark + entity.serial.number()), ..entity }
    }

    #[inline]
    pub(crate) fn location(&self, entity: Entity) -> Option<Location> {
        let Some(slot) = self.all.get(entity.index as usize) else {
            return self.queued_location(entity);
        };
        let is_its = entity.serial.0 == slot.serial.0 || entity.serial.0 == slot.serial.number();
        (is_its && slot.location.archetype != Location::VACANT.archetype).then_some(slot.location)
    }

    #[cold]
    #[inline(never)]
    fn queued_location(&self, entity: Entity) -> Option<Location> {
        self.queued.get(&entity).copied().filter(|_| !self.is_foreign(entity))
    }

    /// Whether the handle has a mark that is not this manager's.
    pub(crate) fn is_foreign(&self, entity: Entity) -> bool {
        ![0, self.first_serial.mark()].contains(&entity.serial.mark())
    }

    #[inline]
    pub(crate) fn set_location(&mut self, entity: Entity, location: Location) {
        match self.all.get_mut(entity.index as usize) {
            Some(slot) => slot.location = location,
            None => self.set_queued_location(entity, location),
        }
    }

    #[cold]
    #[inline(never)]
    fn set_queued_location(&mut self, entity: Entity, location: Location) {
        self.queued.insert(entity, location);
    }

    /// As [`Self::allocate`], for handles that were reserved or [awaited](Self::awaiting).
    pub(crate) fn occupy(&mut self, entities: &[Entity], archetype: u32, rows: &mut Vec<Entity>) {
        reserve_huge(rows, entities.len());
        for &entity in entities {
            self.set_location(entity, Location { archetype, row: rows.len() as u32 });
            rows.push(self.marked(entity));
        }
        self.live += entities.len();
    }

    /// Makes `count` entities at the end of `rows`, which lists those of `archetype`.
    pub(crate) fn allocate(&mut self, count: usize, archetype: u32, rows: &mut Vec<Entity>) {
        let reused = count.min(self.vacant.len());
        let (first, fresh) = (self.all.len(), count - reused);
        let end = u32::try_from(first + fresh).ok().filter(|&end| end <= FIRST_QUEUED);
        let end = end.expect("a manager has at most 2^31 slots for entities");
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
        self.live -= 1;
        let Some(slot) = self.all.get_mut(entity.index as usize) else {
            self.queued.remove(&entity);
            return;
        };
        *slot = Slot { serial: Serial(slot.serial.0 + 1), location: Location::VACANT };
        if slot.serial.number() != RETIRED {
            self.vacant.push(entity.index);
        }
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
