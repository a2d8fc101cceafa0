//! What undo remembers of one object.

use foldhash::{HashMap, HashSet};

use super::place::Place;
use crate::Name;
use crate::edit::rename::dirty_importers;
use crate::gc::Collector;
use crate::heap::{ChangeCause, Heap, PropertyChange};
use crate::reflect::{ObjectId, Property, ValueRef, View};

/// Whether an object is alive, and where.
#[derive(Clone, Copy)]
struct Identity {
    garbage: bool,
    outer: ObjectId,
    name: Option<Name>,
    /// Without a stored name, the one that soft references may know it by.
    on_demand: Option<Name>,
}

impl Identity {
    fn of(heap: &Heap, id: ObjectId) -> Self {
        Self {
            garbage: heap.is_garbage(id),
            outer: heap.raw_outer(id),
            name: heap.raw_name(id),
            on_demand: heap.on_demand_name(id),
        }
    }

    /// Names are compared by spelling, so that a change of case can be undone. To have been asked
    /// for a name is no change.
    fn same_as(self, later: Self) -> bool {
        let key = |of: Self| (of.garbage, of.outer, of.name.map(Name::as_str));
        key(self) == key(later) && self.on_demand.is_none_or(|it| later.on_demand == Some(it))
    }
}

/// The state that an object does not have now: the old one before an undo, and the new one after.
pub(super) struct Record {
    pub(super) object: ObjectId,
    identity: Option<Identity>,
    /// The step created the object, or marked it as garbage.
    changes_life: bool,
    /// None of them lies inside another.
    places: Vec<Place>,
}

impl Record {
    /// Copies the object property by property, so that no `Default` or `Drop` of its class runs.
    pub(super) fn snapshot(heap: &Heap, object: ObjectId) -> Option<Self> {
        let fields = heap.object_even_if_garbage(object)?.as_struct()?.fields();
        let places = fields.filter_map(|(property, value)| Place::of_property(property, value));
        Some(Self {
            identity: Some(Identity::of(heap, object)),
            places: places.collect(),
            ..Self::empty(object)
        })
    }

    /// A record of nothing yet.
    pub(super) fn empty(object: ObjectId) -> Self {
        Self { object, identity: None, changes_life: false, places: Vec::new() }
    }

    /// Whether this is a snapshot, or has absorbed one. That holds until it is
    /// [trimmed](Self::keep_differences).
    pub(super) fn is_whole(&self) -> bool {
        self.identity.is_some()
    }

    pub(super) fn place_count(&self) -> usize {
        self.places.len()
    }

    pub(super) fn add(&mut self, later: Place) {
        later.join(&mut self.places);
    }

    /// Before its creation an object counts as garbage. Redo then revives the same handle.
    pub(super) fn creation(heap: &Heap, object: ObjectId) -> Self {
        let identity = Identity { garbage: true, ..Identity::of(heap, object) };
        Self { identity: Some(identity), ..Self::empty(object) }
    }

    /// Forgets what is the same in the heap, and tells whether anything is left.
    pub(super) fn keep_differences(&mut self, heap: &Heap) -> bool {
        let Some(object) = heap.object_even_if_garbage(self.object) else { return false };
        self.identity.take_if(|saved| saved.same_as(Identity::of(heap, self.object)));
        self.changes_life =
            self.identity.is_some_and(|it| it.garbage != heap.is_garbage(self.object));
        self.places.retain_mut(|place| place.differs_from(object));
        self.identity.is_some() || !self.places.is_empty()
    }

    /// Adds what only a `later` record of the same object has.
    pub(super) fn absorb(&mut self, later: Self) {
        self.identity = self.identity.or(later.identity);
        self.changes_life |= later.changes_life;
        if self.places.is_empty() {
            self.places = later.places;
        } else {
            later.places.into_iter().for_each(|place| self.add(place));
        }
    }

    pub(super) fn add_roots(&self, collector: &mut Collector) {
        collector.add_even_if_garbage(self.object);
        if let Some(identity) = self.identity {
            collector.add_even_if_garbage(identity.outer);
        }
        self.places.iter().for_each(|place| collector.add_reflected(place.saved.as_ref()));
    }

    /// Roughly the memory that this holds.
    pub(super) fn bytes(&self) -> usize {
        let values = self.places.iter().map(|place| bytes_of(place.saved.as_ref()));
        size_of::<Self>() + values.sum::<usize>()
    }

    /// The property that differs, if there is just one.
    pub(super) fn only_property(&self) -> Option<&'static Property> {
        let first = self.places.first()?.property()?;
        let is_first = |place: &Place| place.property().is_some_and(|it| std::ptr::eq(it, first));
        self.places.iter().all(is_first).then_some(first)
    }

    fn exchange_values(&mut self, heap: &mut Heap) {
        let Some(mut object) = heap.object_mut_even_if_garbage(self.object) else { return };
        let count = self.places.len();
        self.places.retain_mut(|place| place.exchange(object.reborrow()));
        if self.places.len() < count {
            let path = heap.path_of(self.object);
            log::warn!(
                "undo cannot restore an element of `{path}`: it was removed outside any transaction"
            );
        }
    }
}

/// Exchanges each record with the state of its object, which both undoes and redoes.
pub(super) fn exchange(heap: &mut Heap, records: &mut [Record]) {
    drop_circular_moves(heap, records);
    // Every name is given up before any is taken, since two objects may have swapped theirs.
    let mut wanted = Vec::new();
    for record in records.iter_mut() {
        record.exchange_values(heap);
        if let Some(saved) = &mut record.identity {
            let current = Identity::of(heap, record.object);
            if !record.changes_life {
                // To undo a rename must not revive what has been ended since, outside any step.
                saved.garbage = current.garbage;
            }
            if saved.outer == current.outer {
                // It may have been asked for its name only after it was recorded.
                saved.on_demand = saved.on_demand.or(current.on_demand);
            }
            wanted.push((record.object, std::mem::replace(saved, current)));
            heap.clear_name(record.object);
        }
    }
    for &(id, identity) in &wanted {
        if identity.garbage {
            heap.mark_as_garbage(id)
        } else {
            heap.clear_garbage(id)
        }
        heap.set_outer(id, identity.outer);
    }
    for &(id, Identity { garbage, outer, name, .. }) in &wanted {
        match name {
            Some(name) if !garbage => heap.place(id, outer, Some(free_name(heap, outer, name))),
            _ => heap.set_name(id, name),
        }
    }
    for &(id, Identity { garbage, outer, name, on_demand }) in &wanted {
        if let (None, Some(name)) = (name, on_demand) {
            heap.set_on_demand_name(id, if garbage { name } else { free_name(heap, outer, name) });
        }
    }
    // `wanted` is what the objects have now, and the records what they had a moment ago.
    let before = records.iter().filter_map(|record| record.identity);
    let moved =
        wanted.iter().zip(before).filter(|((_, now), before)| !now.garbage && !before.garbage);
    dirty_importers(heap, moved.map(|((id, _), _)| *id));
}

/// Leaves an object where it is if moves outside any transaction have put its old Outer inside it.
fn drop_circular_moves(heap: &Heap, records: &mut [Record]) {
    let wanted = records.iter().filter_map(|it| Some((it.object, it.identity?.outer)));
    let mut moves: HashMap<_, _> =
        wanted.filter(|&(id, outer)| outer != heap.raw_outer(id)).collect();
    while let Some(id) = circular_move(heap, records, &moves) {
        moves.remove(&id);
        let record = records.iter_mut().find(|record| record.object == id);
        if let Some(identity) = record.and_then(|record| record.identity.as_mut()) {
            let (path, outer) = (heap.path_of(id), heap.path_of(identity.outer));
            log::warn!(
                "undo leaves `{path}` where it is: `{outer}` has been moved inside it since"
            );
            identity.outer = heap.raw_outer(id);
        }
    }
}

/// An object that would be inside itself once each of `moves` had its new Outer.
fn circular_move(
    heap: &Heap,
    records: &[Record],
    moves: &HashMap<ObjectId, ObjectId>,
) -> Option<ObjectId> {
    let mut seen = HashSet::default();
    records.iter().filter(|record| moves.contains_key(&record.object)).find_map(|record| {
        let (mut at, mut chain) = (record.object, Vec::new());
        while !at.is_null() && seen.insert(at) {
            chain.push(at);
            at = moves.get(&at).copied().unwrap_or_else(|| heap.raw_outer(at));
        }
        chain.into_iter().skip_while(|&link| link != at).find(|link| moves.contains_key(link))
    })
}

/// `name`, unless an object has taken it outside any transaction.
fn free_name(heap: &Heap, outer: ObjectId, name: Name) -> Name {
    let (mut free, mut number) = (name, 0);
    while heap.child(outer, free).is_some() {
        number += 1;
        free = format!("{name}_{number}").into();
    }
    if number > 0 {
        log::warn!(
            "the name `{name}` has been taken since, so undo restores its object as `{free}`"
        );
    }
    free
}

pub(super) fn notify(
    heap: &mut Heap,
    id: ObjectId,
    property: Option<&'static Property>,
    cause: ChangeCause,
) {
    if heap.is_valid(id) {
        let path = property.map_or("", Property::name).to_owned();
        heap.run_post_edit_change(id, &PropertyChange { path, property, cause });
    }
}

fn bytes_of(value: ValueRef<'_>) -> usize {
    value.ty().layout().size() + bytes_behind(value)
}

/// The memory that a value owns outside its own bytes.
fn bytes_behind(value: ValueRef<'_>) -> usize {
    if !value.ty().needs_drop() {
        return 0;
    }
    match value.view() {
        View::String(text) => text.len(),
        View::Text(text) => text.as_str().len(),
        View::Option(content) => content.map_or(0, bytes_behind),
        View::InstancedStruct(payload) => payload.map_or(0, bytes_of),
        View::List(list) if !list.element_type().needs_drop() => {
            list.len() * list.element_type().layout().size()
        }
        View::List(list) => {
            // A sample is close enough, and a drag comes here in every frame.
            let stride = list.len() / 64 + 1;
            let sample = (0..list.len()).step_by(stride).filter_map(|at| list.get(at));
            sample.map(bytes_of).sum::<usize>() * stride
        }
        View::Tuple(tuple) => tuple.iter().map(bytes_behind).sum(),
        View::Set(set) => set.iter().map(bytes_of).sum(),
        View::Map(map) => map.iter().map(|(key, value)| bytes_of(key) + bytes_of(value)).sum(),
        View::Struct(body) => body.fields().map(|(_, field)| bytes_behind(field)).sum(),
        View::Enum(body) => body.fields().map(|(_, field)| bytes_behind(field)).sum(),
        View::InstancedStructContainer(all) => all.iter().map(bytes_of).sum(),
        View::Adapted(repr) => bytes_behind(repr.as_ref()),
        _ => 0,
    }
}
