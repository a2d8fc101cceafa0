//! Archetypes: entities of one signature, with a column for each of their fragments.
//!
//! Every change of structure has two steps. The entities are first gathered at the end of their
//! archetypes, where observers can see them as slices, and then that tail moves or goes as a whole.
//! No user code runs inside a step: values that a step displaces wait in `discarded`.

mod batch;
mod changes;
mod signals;
mod signature;
mod single;

use std::any::TypeId;
use std::ops::Range;

use foldhash::HashMap;
use uobject_core::reflect::{Column, Handles, ObjectId, Struct, Value, ValueMut};
use uobject_core::{Collector, Result};

pub(super) use self::batch::{FragmentBatch, report};
pub(super) use self::changes::{Filter, Watch};
pub(super) use self::signals::{Delay, Signals};
pub(super) use self::signature::{EqFn, Key, SharedValue, Signature, name_of, struct_of};
pub(super) use self::single::{BundleType, Transition};
use crate::entity::{Entity, Location, Slots};

#[derive(Default)]
pub(super) struct Archetype {
    pub(super) signature: Signature,
    pub(super) entities: Vec<Entity>,
    pub(super) columns: Vec<Column>,
    /// How often each column has been lent for writing, and how often entities have come or have had
    /// values replaced. A [`Watch`] skips the archetype while these stay the same.
    pub(super) writes: Vec<u64>,
    arrivals: u64,
    /// While entities are being gathered: this archetype's number among the tails.
    tail: Option<u32>,
}

impl Archetype {
    fn new(signature: Signature, arrivals: u64) -> Self {
        let columns = signature.own().iter().map(|own| Column::new(own.ty())).collect();
        let writes = vec![0; signature.own().len()];
        Self { signature, columns, writes, arrivals, ..Self::default() }
    }

    /// Whether it has shared values, and no entity to share them.
    fn holds_unused_values(&self) -> bool {
        self.entities.is_empty() && !self.signature.shared().is_empty()
    }

    /// Exchanges the entity at `location` with the one in `row`. The columns are left to the caller.
    #[inline]
    fn swap_entities(&mut self, location: Location, row: usize, slots: &mut Slots) {
        self.entities.swap(location.row as usize, row);
        slots.set_location(self.entities[location.row as usize], location);
        slots.set_location(self.entities[row], Location { row: row as u32, ..location });
    }
}

/// Entities that lie next to each other.
#[derive(Clone)]
pub(super) struct Span {
    pub(super) archetype: usize,
    pub(super) rows: Range<usize>,
}

/// The result of [`Store::gather`].
pub(super) struct Gathered {
    /// Each ends where its archetype does, and has its entities in the order they were listed.
    pub(super) tails: Vec<Span>,
    /// The tail of each listed entity, or [`Gathered::LEFT_OUT`].
    pub(super) tail_of: Vec<u32>,
    pub(super) dead: usize,
    /// Mentions of an entity that is listed again later.
    pub(super) repeated: usize,
}

impl Gathered {
    pub(super) const LEFT_OUT: u32 = u32::MAX;
}

#[derive(Default)]
pub(super) struct Store {
    pub(super) slots: Slots,
    pub(super) archetypes: Vec<Archetype>,
    by_signature: HashMap<Signature, usize>,
    /// The answers of [`Self::destination`], by the type of the bundle.
    destinations: HashMap<(Transition, TypeId), Option<usize>>,
    /// Archetypes with shared values that may have lost their last entity.
    emptied: Vec<usize>,
    vacant: Vec<usize>,
    discarded: Vec<Column>,
    pub(super) watches: Vec<Watch>,
    /// What a save game has said of the watches of unknown types, for the next one.
    pub(super) dormant_watches: Vec<Value>,
    pub(super) signals: Signals,
}

impl Store {
    /// The archetype of an entity, and its row there.
    #[inline]
    pub(super) fn locate(&self, entity: Entity) -> Option<(&Archetype, usize)> {
        let location = self.slots.location(entity)?;
        Some((&self.archetypes[location.archetype as usize], location.row as usize))
    }

    #[inline]
    pub(super) fn cell(&self, entity: Entity, ty: &'static Struct) -> Option<(&Column, usize)> {
        let (archetype, row) = self.locate(entity)?;
        Some((&archetype.columns[archetype.signature.column(ty)?], row))
    }

    #[inline]
    pub(super) fn cell_mut(
        &mut self,
        entity: Entity,
        ty: &'static Struct,
    ) -> Option<(&mut Column, usize)> {
        let location = self.slots.location(entity)?;
        let archetype = &mut self.archetypes[location.archetype as usize];
        let at = archetype.signature.column(ty)?;
        archetype.writes[at] += 1;
        Some((&mut archetype.columns[at], location.row as usize))
    }

    pub(super) fn signature(&self, span: &Span) -> &Signature {
        &self.archetypes[span.archetype].signature
    }

    pub(super) fn entities(&self, span: &Span) -> &[Entity] {
        &self.archetypes[span.archetype].entities[span.rows.clone()]
    }

    /// The archetype with this signature, which is made if there is none.
    pub(super) fn archetype_of(&mut self, signature: Signature) -> usize {
        if let Some(&found) = self.by_signature.get(&signature) {
            return found;
        }
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.archetypes.push(Archetype::default());
            self.archetypes.len() - 1
        });
        self.archetypes[id] = Archetype::new(signature.clone(), self.archetypes[id].arrivals);
        self.by_signature.insert(signature, id);
        id
    }

    /// The archetype that the entities of `span` join when they get the fragments of `batch`.
    pub(super) fn archetype_with(&mut self, span: &Span, batch: &FragmentBatch) -> usize {
        self.archetype_of(batch.added_to(self.signature(span).clone()))
    }

    /// All the entities of each archetype that passes `test`.
    pub(super) fn matching(&self, test: fn(&Signature) -> bool) -> impl Iterator<Item = Span> {
        let all = self.archetypes.iter().enumerate();
        all.filter(move |(_, it)| !it.entities.is_empty() && test(&it.signature))
            .map(|(archetype, it)| Span { archetype, rows: 0..it.entities.len() })
    }

    /// Brings the live ones among `entities` to the ends of their archetypes.
    pub(super) fn gather(&mut self, entities: &[Entity]) -> Gathered {
        let tail_of = vec![Gathered::LEFT_OUT; entities.len()];
        let mut gathered = Gathered { tails: Vec::new(), tail_of, dead: 0, repeated: 0 };
        let mut swaps: Vec<Vec<(u32, u32)>> = Vec::new();
        // Backwards, so that each tail grows down in order, and the last mention of an entity counts.
        for (&entity, tail_of) in entities.iter().zip(&mut gathered.tail_of).rev() {
            let Some(location) = self.slots.location(entity) else {
                gathered.dead += 1;
                continue;
            };
            let archetype = &mut self.archetypes[location.archetype as usize];
            let tail = *archetype.tail.get_or_insert_with(|| {
                let end = archetype.entities.len();
                gathered
                    .tails
                    .push(Span { archetype: location.archetype as usize, rows: end..end });
                swaps.push(Vec::new());
                swaps.len() as u32 - 1
            });
            let (start, row) =
                (&mut gathered.tails[tail as usize].rows.start, location.row as usize);
            if row >= *start {
                gathered.repeated += 1;
                continue;
            }
            *start -= 1;
            *tail_of = tail;
            if row != *start {
                archetype.swap_entities(location, *start, &mut self.slots);
                swaps[tail as usize].push((location.row, *start as u32));
            }
        }
        for (tail, swaps) in gathered.tails.iter().zip(&swaps) {
            let archetype = &mut self.archetypes[tail.archetype];
            archetype.tail = None;
            for column in archetype.columns.iter_mut().filter(|it| it.ty().layout().size() > 0) {
                swaps.iter().for_each(|&(a, b)| column.swap(a as usize, b as usize));
            }
        }
        gathered
    }

    /// Makes an entity for each row of `batch`, with the `reserved` handles if there are any.
    pub(super) fn spawn(&mut self, batch: FragmentBatch, reserved: &[Entity]) -> Span {
        let id = self.archetype_of(batch.added_to(Signature::default()));
        let archetype = &mut self.archetypes[id];
        let start = archetype.entities.len();
        match reserved {
            [] => self.slots.allocate(batch.len, id as u32, &mut archetype.entities),
            _ => self.slots.occupy(reserved, id as u32, &mut archetype.entities),
        }
        archetype.arrivals += 1;
        append(archetype, batch.columns);
        self.note_if_empty(id);
        Span { archetype: id, rows: start..start + batch.len }
    }

    /// Moves `tail` to the archetype `target`, which may be its own. `values` supplies the columns
    /// that it lacks, and replaces those of the same types.
    pub(super) fn relocate(&mut self, tail: &Span, target: usize, values: Vec<Column>) -> Span {
        self.move_tail(tail, target, &|key| values.iter().any(|it| Key::own(it.ty()) == key));
        append(&mut self.archetypes[target], values);
        let end = self.archetypes[target].entities.len();
        Span { archetype: target, rows: end - tail.rows.len()..end }
    }

    /// As [`Self::relocate`], but the caller must append the new and the replaced values.
    pub(super) fn move_tail(&mut self, tail: &Span, target: usize, replaced: &dyn Fn(Key) -> bool) {
        let (start, count) = (tail.rows.start, tail.rows.len());
        let is_replaced = |column: &Column| replaced(Key::own(column.ty()));
        self.archetypes[target].arrivals += 1;
        match self.archetypes.get_disjoint_mut([tail.archetype, target]) {
            Ok([from, to]) => {
                for watch in &mut self.watches {
                    if to.signature.column(watch.filter.ty).is_none() {
                        watch.forget(from, start);
                    }
                }
                for column in &mut from.columns {
                    match to.signature.column(struct_of(column.ty())) {
                        Some(at) if !is_replaced(column) => {
                            column.move_tail(start, &mut to.columns[at])
                        }
                        _ => discard(column, start, &mut self.discarded),
                    }
                }
                for (&entity, row) in from.entities[start..].iter().zip(to.entities.len() as u32..)
                {
                    self.slots.set_location(entity, Location { archetype: target as u32, row });
                }
                if start == 0 && to.entities.is_empty() && count > 1 {
                    std::mem::swap(&mut from.entities, &mut to.entities);
                } else {
                    to.entities.extend_from_slice(&from.entities[start..]);
                    from.entities.truncate(start);
                }
            }
            Err(_) => {
                let columns = self.archetypes[target].columns.iter_mut();
                for column in columns.filter(|column| is_replaced(column)) {
                    discard(column, start, &mut self.discarded);
                }
            }
        }
        self.note_if_empty(tail.archetype);
    }

    pub(super) fn destroy(&mut self, tail: &Span) {
        let archetype = &mut self.archetypes[tail.archetype];
        self.watches.iter_mut().for_each(|watch| watch.forget(archetype, tail.rows.start));
        for column in &mut archetype.columns {
            discard(column, tail.rows.start, &mut self.discarded);
        }
        archetype.entities.drain(tail.rows.start..).for_each(|entity| self.slots.free(entity));
        self.note_if_empty(tail.archetype);
    }

    fn note_if_empty(&mut self, id: usize) {
        if self.archetypes[id].holds_unused_values() {
            self.emptied.push(id);
        }
    }

    /// Drops the values that were displaced, and the shared values that no entity has any more.
    pub(super) fn drop_discarded(&mut self) {
        self.discarded.clear();
        self.watches.iter_mut().for_each(Watch::drop_forgotten);
        while let Some(id) = self.emptied.pop() {
            let archetype = &mut self.archetypes[id];
            if archetype.holds_unused_values() {
                let vacant = Archetype::new(Signature::default(), archetype.arrivals);
                let archetype = std::mem::replace(archetype, vacant);
                self.by_signature.remove(&archetype.signature);
                self.vacant.push(id);
                self.destinations = HashMap::default();
            }
        }
    }

    /// Replaces the object handles in all fragments. No entity moves.
    pub(super) fn replace_handles(
        &mut self,
        new_handle: &dyn Fn(ObjectId) -> ObjectId,
    ) -> Result<()> {
        let replace = |value: ValueMut<'_>| {
            value.remap_references(&mut |id, _| *id = new_handle(*id), &mut |_| {})
        };
        let replace_all = |column: &mut Column| {
            let rows = if column.ty().can_hold::<Handles>() { column.len() } else { 0 };
            (0..rows).try_for_each(|row| column.get_mut(row).map_or(Ok(()), replace))
        };
        // A handle that follows its object is no change.
        self.watches.iter_mut().try_for_each(|watch| replace_all(&mut watch.copies))?;
        for (id, Archetype { signature, columns, .. }) in self.archetypes.iter_mut().enumerate() {
            columns.iter_mut().try_for_each(replace_all)?;
            let mut changed = signature.clone();
            for shared in signature.shared() {
                let mut is_stale = false;
                shared
                    .value()
                    .as_ref()
                    .for_each_handle(&mut |id, _| is_stale |= new_handle(id) != id);
                if is_stale {
                    let mut value = shared.value().clone();
                    replace(value.as_mut())?;
                    changed.insert_shared(SharedValue::new(value, shared.same));
                }
            }
            if changed != *signature {
                self.by_signature.remove(&std::mem::replace(signature, changed.clone()));
                self.by_signature.insert(changed, id);
            }
        }
        Ok(())
    }

    pub(super) fn report(&self, collector: &mut Collector) {
        for archetype in self.archetypes.iter().filter(|it| !it.entities.is_empty()) {
            report(&archetype.columns, archetype.signature.shared(), collector);
        }
    }

    pub(super) fn estimated_bytes(&self) -> usize {
        let bytes_of = |archetype: &Archetype| {
            let columns = archetype.columns.iter().map(Column::estimated_bytes);
            let shared = archetype.signature.shared().iter().map(|it| it.owned_bytes);
            archetype.entities.capacity() * size_of::<Entity>()
                + columns.chain(shared).sum::<usize>()
        };
        // An entity's slot is about as large as its handle and its location.
        let slots = self.slots.len() * size_of::<(Entity, Location)>();
        let copies = self.watches.iter().map(|it| it.copies.estimated_bytes()).sum::<usize>();
        slots + copies + self.archetypes.iter().map(bytes_of).sum::<usize>()
    }
}

fn append(archetype: &mut Archetype, values: Vec<Column>) {
    for mut values in values {
        let at = archetype.signature.column(struct_of(values.ty()));
        values.move_tail(0, &mut archetype.columns[at.expect("the archetype was chosen to fit")]);
    }
}

/// Takes the rows from `start` on out of `column`, without running their `Drop`.
fn discard(column: &mut Column, start: usize, discarded: &mut Vec<Column>) {
    if column.ty().needs_drop() {
        let mut tail = Column::new(column.ty());
        column.move_tail(start, &mut tail);
        discarded.push(tail);
    } else {
        column.truncate(start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn archetypes_of_shared_values_that_no_entity_has_are_reused() {
        let mut store = Store::default();
        for index in 0..100 {
            let shared = vec![SharedValue::new(Value::new(Entity::dead(index)), None)];
            let span = store.spawn(FragmentBatch { len: 3, columns: Vec::new(), shared }, &[]);
            store.destroy(&span);
            store.drop_discarded();
        }
        assert_eq!((store.archetypes.len(), store.by_signature.len()), (1, 0));
    }
}
