//! Replacing inline objects, so that each successor takes the key and the references of the old one.

use foldhash::{HashMap, HashSet};

use super::path::{Path, is_instanced};
use crate::Result;
use crate::heap::{CopyMap, Heap, SubobjectKey, is_inline};
use crate::reflect::{Hold, ObjectId, Property, PropertyFlags, Value, ValueRef};

/// The inline objects that `value` points at.
pub(crate) fn inline_objects(value: ValueRef<'_>, instanced: bool) -> Vec<ObjectId> {
    let mut found = Vec::new();
    value.for_each_handle(&mut |id, hold| found.extend(is_inline(hold, instanced).then_some(id)));
    found
}

/// What a new value does to the inline objects of the old one.
pub(crate) struct Replacement {
    dropped: HashSet<ObjectId>,
    /// Those that have a new one in their position.
    replaced: Vec<(ObjectId, ObjectId)>,
}

impl Replacement {
    pub(crate) fn new(heap: &Heap, old: ValueRef<'_>, new: ValueRef<'_>, instanced: bool) -> Self {
        let mut dropped = HashSet::from_iter(inline_objects(old, instanced));
        let (kept, added): (Vec<_>, Vec<_>) =
            inline_objects(new, instanced).into_iter().partition(|id| dropped.contains(id));
        // An object that only changes places is not dropped, and may be inside a new one now.
        for id in kept.into_iter().chain(heap.with_inline_objects(added.clone())) {
            dropped.remove(&id);
        }
        let mut replaced = heap.match_by_position(old, new, instanced);
        let (mut open, mut added) = (dropped.clone(), HashSet::from_iter(added));
        replaced.retain(|(old, new)| open.contains(old) && added.remove(new) && open.remove(old));
        Self { dropped, replaced }
    }

    /// For when the new value is in `property` of `holder`. Each inline object that replaces another
    /// takes its key, and the references that its owners and their children have to it.
    ///
    /// If the value is a copy of another's, `copies` has its objects, which take their sources' keys.
    /// Otherwise an object replaces the one in its position.
    pub(crate) fn finish(
        self,
        heap: &mut Heap,
        holder: ObjectId,
        property: &'static Property,
        copies: Option<&CopyMap>,
    ) {
        let Self { dropped, mut replaced } = self;
        if let Some(map) = copies {
            let by_key = map.displaced(heap);
            map.give_keys(heap);
            let matched: HashSet<_> = by_key.iter().flat_map(|&(old, new)| [old, new]).collect();
            replaced.retain(|(old, new)| !matched.contains(old) && !matched.contains(new));
            replaced.extend(by_key);
        }
        let replaced = heap.match_descendants(replaced);
        if copies.is_none() {
            heap.take_matched_keys(holder, &replaced);
        }
        heap.name_subobject(holder, property);
        let moved =
            replaced.into_iter().filter(|&(old, new)| heap.can_stand_for(new, old)).collect();
        move_references(heap, holder, &moved, &dropped);
    }
}

impl Heap {
    /// Stores a value that has been made from the base's, with the objects in `copies`.
    pub(super) fn replace_inline(
        &mut self,
        id: ObjectId,
        path: Path<'_>,
        new: Value,
        copies: &CopyMap,
    ) -> Result<()> {
        let old = self.value_at(id, path).filter(|it| it.ty().can_hold_handles());
        let replacement =
            old.map(|it| Replacement::new(self, it, new.as_ref(), is_instanced(path)));
        self.write_at(id, path, new)?;
        replacement.into_iter().for_each(|it| it.finish(self, id, path[0], Some(copies)));
        Ok(())
    }

    pub(crate) fn inline_in(&self, object: ObjectId) -> Vec<ObjectId> {
        self.object(object).map_or_else(Vec::new, |values| inline_objects(values, false))
    }

    /// `objects`, and all that they hold inline at any depth. Owners come first.
    pub(crate) fn with_inline_objects(&self, objects: Vec<ObjectId>) -> Vec<ObjectId> {
        closure(objects, |id| self.inline_in(id))
    }

    /// A default subobject has the name of its property, and the key of that name.
    pub(crate) fn name_subobject(&mut self, holder: ObjectId, property: &'static Property) {
        let is_subobject = property.flags().contains(PropertyFlags::DEFAULT_SUBOBJECT);
        let value = self.value_at(holder, &[property]).filter(|_| is_subobject);
        let child = value.and_then(|it| inline_objects(it, true).pop());
        let is_own = |&child: &ObjectId| self.is_valid(child) && self.raw_outer(child) == holder;
        let Some(child) = child.filter(is_own) else { return };
        self.take_key(child, SubobjectKey::from_name(property.name()));
        let name = property.name().into();
        match self.child(holder, name) {
            Some(named) if named == child => return,
            Some(replaced) => self.place(replaced, holder, None),
            None => {}
        }
        self.place(child, holder, Some(name));
    }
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
    // What is dropped stays as it was, since instances are compared with it.
    let is_dropped = |id: &ObjectId| dropped.contains(id) || moved.contains_key(id);
    let members = closure(vec![top_owner(heap, holder)], |id| {
        children_of(heap, id).into_iter().filter(|id| !is_dropped(id)).collect()
    });
    let outers: HashMap<_, _> = dropped.iter().map(|&old| (old, heap.raw_outer(old))).collect();
    for id in members {
        // An actor holds a component both in a property and on its list, and no other object may own it.
        let movable = |old, hold| hold != Hold::Instanced || outers.get(&old) == Some(&id);
        let new_target = |old, hold| moved.get(&old).copied().filter(|_| movable(old, hold));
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
    while heap.inline_in(heap.raw_outer(object)).contains(&object) {
        object = heap.raw_outer(object);
    }
    object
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
