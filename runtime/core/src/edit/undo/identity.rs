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

    /// Unlike names, these compare with case, so that a change of case can be undone.
    fn exact_name(self) -> Option<&'static str> {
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
    /// It is `None` if nothing has changed. Getting a name on demand is no change.
    pub(super) fn new(before: Identity, after: Identity) -> Option<Self> {
        let parts = |of: Identity| (of.garbage, of.outer, of.exact_name(), of.key);
        let is_same = parts(before) == parts(after)
            && before.on_demand.is_none_or(|it| after.on_demand == Some(it));
        (!is_same).then_some(Self { before, after })
    }

    /// `now`, with the parts that this transition changed as they were before it.
    fn undone_in(self, mut now: Identity) -> Identity {
        let Self { before, after } = self;
        if before.garbage != after.garbage {
            (now.garbage, now.is_deleted) = (before.garbage, before.is_deleted);
        }
        if before.outer != after.outer {
            (now.outer, now.is_outer_garbage) = (before.outer, before.is_outer_garbage);
        }
        if before.exact_name() != after.exact_name() {
            now.name = before.name;
        }
        if before.key != after.key {
            now.key = before.key;
        }
        now
    }

    /// Joins this and a `later` one. Changes that were made between the two are left out.
    pub(super) fn then(self, later: Self) -> Option<Self> {
        let on_demand = self.before.on_demand.or(later.before.on_demand);
        Self::new(Identity { on_demand, ..self.undone_in(later.before) }, later.after)
    }

    /// The same change, ending in `now`, so that undoing it keeps what has changed since.
    fn rebased(self, now: Identity) -> Result<Self> {
        let (Self { before, after }, mut wanted) = (self, self.undone_in(now));
        if ![after.outer, wanted.outer].contains(&now.outer) {
            return Err(conflict("it has been moved again"));
        }
        if ![after.exact_name(), wanted.exact_name()].contains(&now.exact_name()) {
            return Err(conflict("it has been renamed again"));
        }
        // It may have been asked for its name only after it was recorded.
        let here = |it: Identity| it.on_demand.filter(|_| it.outer == wanted.outer);
        wanted.on_demand = here(before).or(here(now));
        Ok(Self { before: wanted, after: now })
    }
}

/// The transitions, made to end in the present, so that each object can be given its `before`.
///
/// # Errors
///
/// If changes outside any transaction are in the way.
pub(super) fn rebase(
    heap: &Heap,
    transitions: impl Iterator<Item = (ObjectId, Transition)> + Clone,
) -> Result<HashMap<ObjectId, Transition>> {
    let at = |id| move |error: crate::Error| error.in_object(heap.path_of(id));
    let rebase =
        |(id, it): (_, Transition)| Ok((id, it.rebased(Identity::of(heap, id)).map_err(at(id))?));
    let wanted = transitions.clone().map(rebase).collect::<Result<HashMap<_, _>>>()?;
    let (mut names, mut checked) = (HashSet::default(), HashMap::default());
    for (id, _) in transitions {
        let Identity { garbage, outer, is_outer_garbage, name, .. } = wanted[&id].before;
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
            link = wanted.get(&link).map_or_else(|| heap.raw_outer(link), |it| it.before.outer);
            if checked.get(&link) == Some(&id) {
                return Err(at(id)(conflict("its old Outer has been moved inside it")));
            }
        }
    }
    Ok(wanted)
}

/// Gives each object its identity.
pub(super) fn assign(heap: &mut Heap, wanted: &[(ObjectId, Identity)]) {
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
}
