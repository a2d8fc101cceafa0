//! Undoing the creation, the destruction, the renaming and the moving of objects.

use foldhash::{HashMap, HashSet};

use super::merge::conflict;
use crate::heap::{Heap, ObjectFlags, SubobjectKey};
use crate::reflect::ObjectId;
use crate::{Name, Result};

/// Whether an object is alive, and where.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    pub(super) garbage: bool,
    is_deleted: bool,
    pub(super) outer: ObjectId,
    is_outer_garbage: bool,
    name: Option<Name>,
    /// Without a stored name, the one that soft references may know it by.
    on_demand: Option<Name>,
    key: SubobjectKey,
}

impl Identity {
    pub(super) fn of(heap: &Heap, id: ObjectId) -> Self {
        Self {
            garbage: heap.is_garbage(id),
            is_deleted: heap.flags(id).contains(ObjectFlags::DELETED),
            outer: heap.raw_outer(id),
            is_outer_garbage: heap.is_garbage(heap.raw_outer(id)),
            name: heap.raw_name(id),
            on_demand: heap.on_demand_name(id),
            key: heap.raw_key(id),
        }
    }

    /// Before its creation an object counts as garbage. Redo then revives the same handle.
    pub(super) fn before_creation(heap: &Heap, id: ObjectId) -> Self {
        Self { garbage: true, is_deleted: true, ..Self::of(heap, id) }
    }

    /// Names are compared by spelling, so that a change of case can be undone.
    fn spelling(self) -> Option<&'static str> {
        self.name.map(Name::as_str)
    }
}

/// What a step has made of an object's identity.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub(super) before: Identity,
    pub(super) after: Identity,
}

impl Transition {
    /// It is `None` if nothing has changed. To have been asked for a name is no change.
    pub(super) fn new(before: Identity, after: Identity) -> Option<Self> {
        let parts = |of: Identity| (of.garbage, of.outer, of.spelling(), of.key);
        let is_same = parts(before) == parts(after)
            && before.on_demand.is_none_or(|it| after.on_demand == Some(it));
        (!is_same).then_some(Self { before, after })
    }

    /// This and a `later` one as one. What has changed between the two is part of neither.
    pub(super) fn then(self, later: Self) -> Option<Self> {
        let Self { mut before, after } = later;
        if self.before.garbage != self.after.garbage {
            (before.garbage, before.is_deleted) = (self.before.garbage, self.before.is_deleted);
        }
        if self.before.outer != self.after.outer {
            (before.outer, before.is_outer_garbage) =
                (self.before.outer, self.before.is_outer_garbage);
        }
        if self.before.spelling() != self.after.spelling() {
            before.name = self.before.name;
        }
        if self.before.key != self.after.key {
            before.key = self.before.key;
        }
        before.on_demand = self.before.on_demand.or(before.on_demand);
        Self::new(before, after)
    }

    /// `now`, with the parts that the step changed as they were before it.
    fn reverted(self, now: Identity) -> Result<Identity> {
        let (Self { before, after }, mut wanted) = (self, now);
        if before.garbage != after.garbage {
            (wanted.garbage, wanted.is_deleted) = (before.garbage, before.is_deleted);
        }
        if before.outer != after.outer {
            if ![before.outer, after.outer].contains(&now.outer) {
                return Err(conflict("it has been moved again"));
            }
            (wanted.outer, wanted.is_outer_garbage) = (before.outer, before.is_outer_garbage);
        }
        if before.spelling() != after.spelling() {
            if ![before.spelling(), after.spelling()].contains(&now.spelling()) {
                return Err(conflict("it has been renamed again"));
            }
            wanted.name = before.name;
        }
        if before.key != after.key {
            wanted.key = before.key;
        }
        // It may have been asked for its name only after it was recorded.
        let here = |it: Identity| it.on_demand.filter(|_| it.outer == wanted.outer);
        wanted.on_demand = here(before).or(here(now));
        Ok(wanted)
    }
}

/// The identity that each object gets when its transition is taken back.
///
/// # Errors
///
/// If changes outside any transaction are in the way.
pub(super) fn reverted(
    heap: &Heap,
    transitions: impl Iterator<Item = (ObjectId, Transition)>,
) -> Result<Vec<(ObjectId, Identity)>> {
    let at = |id| move |error: crate::Error| error.in_object(heap.path_of(id));
    let revert =
        |(id, it): (_, Transition)| Ok((id, it.reverted(Identity::of(heap, id)).map_err(at(id))?));
    let all = transitions.map(revert).collect::<Result<Vec<_>>>()?;
    let wanted: HashMap<_, _> = all.iter().copied().collect();
    let (mut names, mut checked) = (HashSet::default(), HashMap::default());
    for &(id, Identity { garbage, outer, is_outer_garbage, name, .. }) in &all {
        let has_ended = heap.is_garbage(outer) && !is_outer_garbage && !wanted.contains_key(&outer);
        if has_ended && !garbage && outer != heap.raw_outer(id) {
            return Err(at(id)(conflict("its old Outer has been destroyed")));
        }
        if let Some(name) = name.filter(|_| !garbage) {
            let holder = heap.child(outer, name).filter(|other| !wanted.contains_key(other));
            if holder.is_some() || !names.insert((outer, name)) {
                let what = format!("its name `{name}` has been given to another object");
                return Err(at(id)(conflict(&what)));
            }
        }
        // Each link is marked with the object from which it was first reached.
        let mut link = id;
        while !link.is_null() && !checked.contains_key(&link) {
            checked.insert(link, id);
            link = wanted.get(&link).map_or_else(|| heap.raw_outer(link), |it| it.outer);
            if checked.get(&link) == Some(&id) {
                return Err(at(id)(conflict("its old Outer has been moved inside it")));
            }
        }
    }
    Ok(all)
}

/// Gives each object its identity, and returns the transitions that this makes.
pub(super) fn assign(heap: &mut Heap, wanted: &[(ObjectId, Identity)]) -> Vec<Option<Transition>> {
    let before = Vec::from_iter(wanted.iter().map(|&(id, _)| Identity::of(heap, id)));
    // Every name is given up before any is taken, since two objects may have swapped theirs.
    wanted.iter().for_each(|&(id, _)| heap.clear_name(id));
    for &(id, identity) in wanted {
        if identity.garbage {
            heap.mark_as_garbage(id)
        } else {
            heap.clear_garbage(id)
        }
        heap.set_outer(id, identity.outer);
        heap.set_flags(id, ObjectFlags::DELETED, identity.is_deleted);
    }
    for &(id, Identity { garbage, outer, name, .. }) in wanted {
        match name {
            Some(_) if !garbage => heap.place(id, outer, name),
            _ => heap.set_name(id, name),
        }
    }
    for &(id, Identity { garbage, outer, name, on_demand, .. }) in wanted {
        // Nobody chose such a name, so if it has been taken the object can do with another.
        match on_demand.filter(|&it| garbage || heap.child(outer, it).is_none()) {
            Some(on_demand) if name.is_none() => heap.set_on_demand_name(id, on_demand),
            None if name.is_none() && !garbage => heap.place(id, outer, None),
            _ => {}
        }
    }
    wanted.iter().for_each(|&(id, identity)| heap.take_key(id, identity.key));
    let all = wanted.iter().zip(&before);
    all.map(|(&(id, _), &before)| Transition::new(before, Identity::of(heap, id))).collect()
}
