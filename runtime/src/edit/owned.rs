//! Keeping inline objects with one owner each, as values move between objects.

use foldhash::HashSet;

use super::Field;
use super::kin::{self, Kin};
use super::route::Step;
use crate::Result;
use crate::heap::{Counterparts, Heap, Lineage, is_inline};
use crate::reflect::{ObjectId, PropertyFlags, Value, ValueMut, ValueRef, trace};

/// The inline objects that `value` points at.
pub(super) fn inline_objects(value: ValueMut<'_>, instanced: bool) -> Vec<ObjectId> {
    let mut found = Vec::new();
    value.remap_handles(&mut |id, hold| found.extend(is_inline(hold, instanced).then_some(*id)));
    found
}

/// Makes a value of `archetype` into one for `instance`. Of its inline objects, those that are not
/// in `kept` are copied.
pub(super) fn inherit(
    heap: &mut Heap,
    value: &mut Value,
    instanced: bool,
    (archetype, instance): (ObjectId, ObjectId),
    kept: Counterparts,
) -> Result<()> {
    if !value.ty().can_hold_handles() {
        return Ok(());
    }
    let inline = inline_objects(value.as_mut(), instanced);
    let mut known = Kin::new(heap, archetype, instance).without(&inline);
    known.extend(kin::pair_down(heap, Vec::from_iter(kept), &HashSet::default()));
    heap.transplant(value.as_mut(), instanced, instance, Lineage::Instance, &mut known)
}

/// The inline objects that a write is about to replace, each with the one that takes its place.
pub(super) struct Succession(Vec<(ObjectId, ObjectId)>);

impl Succession {
    pub(super) fn new(heap: &Heap, old: ValueRef<'_>, new: ValueRef<'_>, instanced: bool) -> Self {
        let mut pairs = kin::inline_pairs(heap, old, new, instanced);
        pairs.retain(|(old, new)| old != new);
        if !pairs.is_empty() {
            // Elements that only change places are not replaced.
            let [before, after] = [old, new].map(|value| {
                HashSet::from_iter(inline_objects(value.to_value().as_mut(), instanced))
            });
            pairs.retain(|(old, new)| !after.contains(old) && !before.contains(new));
        }
        Self(pairs)
    }

    /// Once the value at `route` in `holder` is written, moves the references that its owners and
    /// their children have to the replaced objects.
    pub(super) fn complete(self, heap: &mut Heap, holder: ObjectId, route: &[Step]) {
        name_subobject(heap, holder, route);
        if self.0.is_empty() {
            return;
        }
        let mut moved = kin::pair_down(heap, self.0, &HashSet::default());
        moved.retain(|&old, &mut new| heap.class_of(new).is_a(heap.class_of(old)));
        for id in family(heap, holder) {
            let Some(mut values) = heap.object(id).map(Value::from) else { continue };
            let mut is_stale = false;
            values.as_mut().remap_handles(&mut |id, _| is_stale |= moved.contains_key(id));
            if is_stale && let Some(object) = heap.object_mut(id) {
                object.remap_handles(&mut |id, _| *id = moved.get(id).copied().unwrap_or(*id));
            }
        }
    }
}

/// The objects that own `object` inline, itself, and all that those own.
fn family(heap: &Heap, object: ObjectId) -> Vec<ObjectId> {
    let owns = |owner, child| inline_in(heap, owner).contains(&child);
    let owner_of = |&id: &ObjectId| Some(heap.raw_outer(id)).filter(|&outer| owns(outer, id));
    let mut members = Vec::from_iter(std::iter::successors(Some(object), owner_of).last());
    let (mut seen, mut next) = (HashSet::from_iter([members[0]]), 0);
    while let Some(&id) = members.get(next) {
        let mut children = inline_in(heap, id);
        heap.object(id).into_iter().for_each(|values| {
            trace::for_each_reference(values, |child| {
                children
                    .extend((heap.is_valid(child) && heap.raw_outer(child) == id).then_some(child));
            });
        });
        members.extend(children.into_iter().filter(|&child| seen.insert(child)));
        next += 1;
    }
    members
}

fn inline_in(heap: &Heap, object: ObjectId) -> Vec<ObjectId> {
    let pairs = heap.object(object).map(|values| kin::inline_pairs(heap, values, values, false));
    pairs.into_iter().flatten().map(|(id, _)| id).collect()
}

/// A default subobject is named after its property, which is how it finds its archetype.
pub(super) fn name_subobject(heap: &mut Heap, holder: ObjectId, route: &[Step]) {
    let is_subobject = |step: &&Step| {
        step.property().is_some_and(|it| it.flags().contains(PropertyFlags::DEFAULT_SUBOBJECT))
    };
    let Some(property) = route.first().filter(is_subobject).and_then(Step::property) else {
        return;
    };
    let value = heap.object(holder).and_then(|object| object.as_struct()?.get(property));
    let child = value.and_then(|it| Some(kin::inline_pairs(heap, it, it, true).pop()?.0));
    let Some(child) = child.filter(|&child| heap.raw_outer(child) == holder) else { return };
    let name = property.name().into();
    match heap.child(holder, name) {
        Some(named) if named == child => return,
        Some(replaced) => heap.place(replaced, holder, None),
        None => {}
    }
    heap.place(child, holder, Some(name));
}

impl Field {
    /// Copies the inline objects of a value that is to go here, if they have an owner already.
    /// Those of `replaced` lose theirs.
    pub(super) fn unshare(
        &self,
        heap: &mut Heap,
        value: &mut Value,
        replaced: Option<&mut Value>,
    ) -> Result<()> {
        let (holder, instanced) = (self.object(), self.rules.instanced);
        let mut inline = inline_objects(value.as_mut(), instanced);
        inline.retain(|&id| heap.is_valid(id));
        if inline.is_empty() {
            return Ok(());
        }
        let freed = replaced.map_or_else(Vec::new, |old| inline_objects(old.as_mut(), instanced));
        let [freed, held] = [freed, inline_in(heap, holder)].map(HashSet::from_iter);
        let is_owned = |id: &ObjectId| {
            let outer = heap.raw_outer(*id);
            !freed.contains(id)
                && (held.contains(id) || (outer != holder && inline_in(heap, outer).contains(id)))
        };
        let (owned, free): (Vec<_>, Vec<_>) = inline.into_iter().partition(is_owned);
        if owned.is_empty() {
            return Ok(());
        }
        let same = free.into_iter().map(|id| (id, id)).collect();
        let mut known = kin::pair_down(heap, same, &HashSet::default());
        heap.transplant(value.as_mut(), instanced, holder, Lineage::Duplicate, &mut known)
    }
}
