//! Keeping inline objects with one owner each, as values move between objects.

use foldhash::HashSet;

use super::Field;
use super::kin::{self, Kin};
use super::route::Step;
use super::rules::not_allowed;
use crate::Result;
use crate::heap::{Counterparts, Heap, Lineage, is_inline};
use crate::reflect::{Hold, ObjectId, PropertyFlags, Value, ValueMut, ValueRef, trace};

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
    if !value.ty().can_refer_to_objects() {
        return Ok(());
    }
    let inline = inline_objects(value.as_mut(), instanced);
    let mut known = Kin::new(heap, archetype, instance).without(&inline);
    known.extend(kin::pair_down(heap, Vec::from_iter(kept)));
    heap.transplant(value.as_mut(), instanced, instance, Lineage::Instance, &mut known)
}

/// The inline objects that a write is about to drop.
#[derive(Default)]
pub(super) struct Succession {
    dropped: HashSet<ObjectId>,
    /// Some of them, each with the one that takes its place.
    pairs: Vec<(ObjectId, ObjectId)>,
}

impl Succession {
    pub(super) fn new(heap: &Heap, old: ValueRef<'_>, new: ValueRef<'_>, instanced: bool) -> Self {
        if !old.ty().can_hold_handles() {
            return Self::default();
        }
        let [before, after] =
            [old, new].map(|it| inline_objects(it.to_value().as_mut(), instanced));
        let had: HashSet<_> = before.iter().copied().collect();
        let added = Vec::from_iter(after.iter().copied().filter(|id| !had.contains(id)));
        if added.is_empty() {
            return Self::default();
        }
        // An object that only changes places is not dropped, and may be inside a new one now.
        let mut dropped = had;
        for id in after.into_iter().chain(closure(added.clone(), |id| inline_in(heap, id))) {
            dropped.remove(&id);
        }
        let by_template = |&id: &ObjectId| Some((heap.template_of(id)?, id));
        let heirs: Counterparts = added.iter().filter_map(by_template).collect();
        let of_a_template = before.iter().filter_map(by_template);
        let of_a_template = of_a_template.filter_map(|(it, old)| Some((old, *heirs.get(&it)?)));
        let mut pairs = Vec::from_iter(of_a_template);
        pairs.extend(kin::inline_pairs(heap, old, new, instanced));
        let (mut open, mut added) = (dropped.clone(), HashSet::from_iter(added));
        pairs.retain(|(old, new)| open.contains(old) && added.remove(new) && open.remove(old));
        Self { dropped, pairs }
    }

    /// Once the value at `route` in `holder` is written, moves the references that its owners and
    /// their children have to the replaced objects.
    pub(super) fn complete(self, heap: &mut Heap, holder: ObjectId, route: &[Step]) {
        name_subobject(heap, holder, route);
        if self.pairs.is_empty() {
            return;
        }
        let mut moved = kin::pair_down(heap, self.pairs);
        moved.retain(|&old, &mut new| heap.can_stand_for(new, old));
        let retarget = |id: &mut ObjectId, hold| {
            moved.get(id).filter(|_| hold != Hold::Instanced).map(|&new| *id = new).is_some()
        };
        // What is dropped stays as it was, since instances are compared with it.
        let is_dropped = |id: &ObjectId| self.dropped.contains(id) || moved.contains_key(id);
        let members = closure(vec![top_owner(heap, holder)], |id| {
            children_of(heap, id).into_iter().filter(|id| !is_dropped(id)).collect()
        });
        for id in members {
            let Some(mut values) = heap.object(id).map(Value::from) else { continue };
            let mut is_stale = false;
            heap.visit_targets(values.as_mut(), &mut |mut id, hold| {
                is_stale |= retarget(&mut id, hold);
            });
            if is_stale {
                // An adapter that refuses its new references keeps the old.
                _ = heap.remap_object(id, &mut |id, hold| _ = retarget(id, hold));
            }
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
    heap.object(object).map_or_else(Vec::new, |it| inline_objects(it.to_value().as_mut(), false))
}

/// What `object` holds inline, or is the Outer of and points at.
fn children_of(heap: &Heap, object: ObjectId) -> Vec<ObjectId> {
    let mut children = Vec::new();
    if let Some(mut values) = heap.object(object).map(Value::from) {
        values.as_mut().remap_handles(&mut |&mut id, hold| {
            let is_child = hold == Hold::Instanced || heap.raw_outer(id) == object;
            children.extend((is_child && heap.is_valid(id)).then_some(id));
        });
    }
    children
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
    /// Makes the holder the owner of the inline objects in a value that is to go here. One that has
    /// no Outer moves in, and one that belongs elsewhere is copied. Those of `replaced` are free.
    pub(super) fn take_ownership(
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
        let repeats = |ids: &[ObjectId]| ids.len() - HashSet::from_iter(ids).len();
        if repeats(&inline) > repeats(&freed) {
            return Err(not_allowed("an inline object is given twice; use `Edit::Duplicate`"));
        }
        // To tell which references are inline takes a copy of the holder, so that is done only if needed.
        let (given, mut is_referred_to) = (HashSet::from_iter(inline.iter().copied()), false);
        if let Some(object) = heap.object(holder) {
            trace::for_each_reference(object, |id| is_referred_to |= given.contains(&id));
        }
        let held = if is_referred_to { inline_in(heap, holder) } else { Vec::new() };
        let [freed, held] = [freed, held].map(HashSet::from_iter);
        let mut staying = Vec::new();
        for &id in &inline {
            let outer = heap.outer(id).map(ObjectId::from);
            let is_unheld = || !held.contains(&id);
            if freed.contains(&id) || (outer == Some(holder) && is_unheld()) {
                staying.push((id, id));
            } else if outer == Some(heap.transient) && is_unheld() {
                heap.reparent_without_joining(id, holder)?;
                staying.push((id, id));
            }
        }
        if staying.len() == inline.len() {
            return Ok(());
        }
        let mut known = kin::pair_down(heap, staying);
        heap.transplant(value.as_mut(), instanced, holder, Lineage::Duplicate, &mut known)
    }
}
