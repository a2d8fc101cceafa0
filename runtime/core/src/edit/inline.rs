//! Keeping inline objects with one owner each, as edits move and replace them.

use foldhash::{HashMap, HashSet};

use super::route::{self, Step};
use super::rules::not_allowed;
use super::{Field, undo};
use crate::Result;
use crate::heap::{CopyMap, Heap, Purpose, SubobjectKey, is_inline};
use crate::reflect::{Hold, ObjectId, PropertyFlags, Value, ValueRef, trace};

/// The inline objects that `value` points at.
pub(super) fn inline_objects(value: ValueRef<'_>, instanced: bool) -> Vec<ObjectId> {
    let mut found = Vec::new();
    value.for_each_handle(&mut |id, hold| found.extend(is_inline(hold, instanced).then_some(id)));
    found
}

/// Stores `new` at `route` in `holder`. Each inline object that replaces another takes its key, and
/// the references that its owners and their children have to it.
///
/// If the value is the archetype's, `inherited` has its objects, which take their sources' keys.
/// Otherwise an object replaces the one in its position.
pub(super) fn write(
    heap: &mut Heap,
    holder: ObjectId,
    route: &[Step],
    instanced: bool,
    new: Value,
    inherited: Option<&CopyMap>,
) -> Result<()> {
    if !new.ty().can_hold_handles() {
        return undo::write(heap, holder, route, new);
    }
    let old = heap.object(holder).and_then(|it| route::read(it, route)).ok_or_else(route::gone)?;
    let (dropped, mut replaced) = find_replaced(heap, old.get(), new.as_ref(), instanced);
    undo::write(heap, holder, route, new)?;
    if let Some(map) = inherited {
        let by_key = map.give_keys(heap);
        let matched: HashSet<_> = by_key.iter().flat_map(|&(old, new)| [old, new]).collect();
        replaced.retain(|(old, new)| !matched.contains(old) && !matched.contains(new));
        replaced.extend(by_key);
    }
    let replaced = heap.match_descendants(replaced);
    if inherited.is_none() {
        heap.take_matched_keys(holder, &replaced);
    }
    name_subobject(heap, holder, route);
    let moved = replaced.into_iter().filter(|&(old, new)| heap.can_stand_for(new, old)).collect();
    move_references(heap, holder, &moved, &dropped);
    Ok(())
}

/// The inline objects that `new` drops, and those of them that have a new one in their position.
fn find_replaced(
    heap: &Heap,
    old: ValueRef<'_>,
    new: ValueRef<'_>,
    instanced: bool,
) -> (HashSet<ObjectId>, Vec<(ObjectId, ObjectId)>) {
    let mut dropped = HashSet::from_iter(inline_objects(old, instanced));
    let (kept, added): (Vec<_>, Vec<_>) =
        inline_objects(new, instanced).into_iter().partition(|id| dropped.contains(id));
    // An object that only changes places is not dropped, and may be inside a new one now.
    for id in kept.into_iter().chain(closure(added.clone(), |id| inline_in(heap, id))) {
        dropped.remove(&id);
    }
    let mut replaced = heap.match_by_position(old, new, instanced);
    let (mut open, mut added) = (dropped.clone(), HashSet::from_iter(added));
    replaced.retain(|(old, new)| open.contains(old) && added.remove(new) && open.remove(old));
    (dropped, replaced)
}

/// Points the references that the owners of `holder` and their children have at the new objects.
fn move_references(
    heap: &mut Heap,
    holder: ObjectId,
    moved: &HashMap<ObjectId, ObjectId>,
    dropped: &HashSet<ObjectId>,
) {
    if moved.is_empty() {
        return;
    }
    let new_target = |id, hold| moved.get(&id).copied().filter(|_| hold != Hold::Instanced);
    // What is dropped stays as it was, since instances are compared with it.
    let is_dropped = |id: &ObjectId| dropped.contains(id) || moved.contains_key(id);
    let members = closure(vec![top_owner(heap, holder)], |id| {
        children_of(heap, id).into_iter().filter(|id| !is_dropped(id)).collect()
    });
    for id in members {
        let (Some(values), mut is_stale) = (heap.object(id), false) else { continue };
        heap.for_each_target(values, &mut |id, hold| is_stale |= new_target(id, hold).is_some());
        if is_stale {
            // An adapter that refuses its new references keeps the old.
            _ = heap.remap_object(id, &mut |id, hold| *id = new_target(*id, hold).unwrap_or(*id));
        }
    }
}

/// `members`, and all that `next` leads to from them.
fn closure(mut members: Vec<ObjectId>, next: impl Fn(ObjectId) -> Vec<ObjectId>) -> Vec<ObjectId> {
    let (mut seen, mut at) = (HashSet::from_iter(members.iter().copied()), 0);
    while let Some(&id) = members.get(at) {
        members.extend(next(id).into_iter().filter(|&found| seen.insert(found)));
        at += 1;
    }
    members
}

/// The outermost object that owns `object` inline, or else itself.
fn top_owner(heap: &Heap, mut object: ObjectId) -> ObjectId {
    while inline_in(heap, heap.raw_outer(object)).contains(&object) {
        object = heap.raw_outer(object);
    }
    object
}

fn inline_in(heap: &Heap, object: ObjectId) -> Vec<ObjectId> {
    heap.object(object).map_or_else(Vec::new, |values| inline_objects(values, false))
}

/// What `object` holds inline, or is the Outer of and points at.
fn children_of(heap: &Heap, object: ObjectId) -> Vec<ObjectId> {
    let mut children = Vec::new();
    if let Some(values) = heap.object(object) {
        values.for_each_handle(&mut |id, hold| {
            let is_child = hold == Hold::Instanced || heap.raw_outer(id) == object;
            children.extend((is_child && heap.is_valid(id)).then_some(id));
        });
    }
    children
}

/// A default subobject has the name of its property, and the key of that name.
pub(super) fn name_subobject(heap: &mut Heap, holder: ObjectId, route: &[Step]) {
    let property = route.first().and_then(Step::property);
    let Some(property) =
        property.filter(|it| it.flags().contains(PropertyFlags::DEFAULT_SUBOBJECT))
    else {
        return;
    };
    let value = heap.object(holder).and_then(|object| object.as_struct()?.get(property));
    let child = value.and_then(|it| inline_objects(it, true).pop());
    let is_own = |&child: &ObjectId| heap.is_valid(child) && heap.raw_outer(child) == holder;
    let Some(child) = child.filter(is_own) else { return };
    heap.take_key(child, SubobjectKey::from_name(property.name()));
    let name = property.name().into();
    match heap.child(holder, name) {
        Some(named) if named == child => return,
        Some(replaced) => heap.place(replaced, holder, None),
        None => {}
    }
    heap.place(child, holder, Some(name));
}

impl Field {
    /// Points `value` at the copies in `map`, and gives the holder duplicates of the other objects
    /// that it owns.
    pub(super) fn duplicate_objects(
        &self,
        heap: &mut Heap,
        value: &mut Value,
        map: &mut CopyMap,
    ) -> Result<()> {
        let (instanced, holder) = (self.rules.instanced, self.object());
        heap.copy_owned_objects(value.as_mut(), instanced, holder, Purpose::Duplicate, map)
    }

    /// Makes the holder the owner of the inline objects in a value that is to go here. One that has
    /// no Outer moves in, and one that belongs elsewhere is copied. With `replaces`, those that are
    /// here now are free.
    pub(super) fn take_ownership(
        &self,
        heap: &mut Heap,
        value: &mut Value,
        replaces: bool,
    ) -> Result<()> {
        let (holder, instanced) = (self.object(), self.rules.instanced);
        let mut inline = inline_objects(value.as_ref(), instanced);
        inline.retain(|&id| heap.is_valid(id));
        if inline.is_empty() {
            return Ok(());
        }
        let old = self.value(heap).filter(|_| replaces);
        let freed = old.map_or_else(Vec::new, |old| inline_objects(old.get(), instanced));
        let repeats = |ids: &[ObjectId]| ids.len() - HashSet::from_iter(ids).len();
        if repeats(&inline) > repeats(&freed) {
            return Err(not_allowed("an inline object is given twice; use `Edit::Duplicate`"));
        }
        // The collector's trace is the faster walk, and mostly shows that none of them is held.
        let (given, mut is_referred_to) = (HashSet::from_iter(inline.iter().copied()), false);
        if let Some(object) = heap.object(holder) {
            trace::for_each_reference(object, |id| is_referred_to |= given.contains(&id));
        }
        let held = if is_referred_to { inline_in(heap, holder) } else { Vec::new() };
        let [freed, held] = [freed, held].map(HashSet::from_iter);
        let mut staying = Vec::new();
        for &id in &inline {
            let outer = heap.outer(id).map(ObjectId::from).filter(|_| !held.contains(&id));
            if freed.contains(&id) || outer == Some(holder) {
                staying.push((id, id));
            } else if outer == Some(heap.transient) {
                heap.reparent_without_joining(id, holder)?;
                staying.push((id, id));
            }
        }
        if staying.len() == inline.len() {
            return Ok(());
        }
        self.duplicate_objects(heap, value, &mut CopyMap::of(staying))
    }
}
