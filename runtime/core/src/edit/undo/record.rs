//! What a transaction has changed in one object.

use super::identity::{self, Identity, Transition};
use super::patch::Patch;
use super::untracked::is_untracked;
use crate::edit::route::Step;
use crate::heap::Heap;
use crate::reflect::{ObjectId, Property, ValueRef};

/// What an open transaction has saved of an object, in order to restore it.
pub(super) struct Record {
    pub(super) object: ObjectId,
    /// It is there if the record is [whole](Self::is_whole).
    identity: Option<Identity>,
    pub(super) patches: Vec<(&'static Property, Patch)>,
}

pub(super) fn value_of<'h>(heap: &'h Heap, id: ObjectId, of: &Property) -> Option<ValueRef<'h>> {
    Some(heap.object_even_if_garbage(id)?.as_struct()?.get(of)?.unboxed())
}

impl Record {
    /// Copies the object property by property, so that no `Default` or `Drop` of its class runs.
    pub(super) fn snapshot(heap: &Heap, object: ObjectId) -> Option<Self> {
        let fields = heap.object_even_if_garbage(object)?.as_struct()?.fields();
        let tracked = fields.filter(|(property, _)| !is_untracked(property));
        let patches = tracked.map(|(property, value)| (property, Patch::snapshot(value))).collect();
        Some(Self { object, identity: Some(Identity::of(heap, object)), patches })
    }

    /// A record that has saved nothing yet.
    pub(super) fn empty(object: ObjectId) -> Self {
        Self { object, identity: None, patches: Vec::new() }
    }

    pub(super) fn creation(heap: &Heap, object: ObjectId) -> Self {
        Self { identity: Some(Identity::before_creation(heap, object)), ..Self::empty(object) }
    }

    /// Whether this is a snapshot, or has absorbed one, so that no later write need be recorded.
    pub(super) fn is_whole(&self) -> bool {
        self.identity.is_some()
    }

    /// Whether a write at `route` in `property` needs no record.
    pub(super) fn covers(&self, property: &Property, route: &[Step]) -> bool {
        self.patches.iter().any(|(of, patch)| std::ptr::eq(*of, property) && patch.covers(route))
    }

    /// Adds a `later` record of the same object, which leads back from its present state.
    pub(super) fn absorb(&mut self, heap: &Heap, later: Self) {
        self.identity = self.identity.or(later.identity);
        if self.patches.is_empty() {
            self.patches = later.patches;
            return;
        }
        for (property, patch) in later.patches {
            let known = self.patches.iter_mut().find(|(of, _)| std::ptr::eq(*of, property));
            match known.zip(value_of(heap, self.object, property)) {
                Some(((_, earlier), now)) => earlier.extend(patch, now),
                None => self.patches.push((property, patch)),
            }
        }
    }

    /// Keeps only what differs from the heap, if anything does.
    pub(super) fn finish(mut self, heap: &Heap) -> Option<Change> {
        let object = heap.object_even_if_garbage(self.object)?.as_struct()?;
        self.patches.retain_mut(|(property, patch)| {
            object.get(property).inspect(|&now| patch.shrink(now));
            !patch.is_empty()
        });
        let now = || Identity::of(heap, self.object);
        let transition = self.identity.and_then(|before| Transition::new(before, now()));
        let change = Change { object: self.object, transition, patches: self.patches };
        (transition.is_some() || !change.patches.is_empty()).then_some(change)
    }
}

/// A finished [`Record`].
pub(super) struct Change {
    pub(super) object: ObjectId,
    pub(super) transition: Option<Transition>,
    pub(super) patches: Vec<(&'static Property, Patch)>,
}

/// Takes back changes that end in the present state. Each becomes its inverse, for a redo.
pub(super) fn revert(heap: &mut Heap, changes: &mut [Change]) {
    for Change { object, patches, .. } in changes.iter_mut() {
        for (property, patch) in patches {
            let fields = heap.object_mut_even_if_garbage(*object).and_then(|it| it.as_struct());
            fields.and_then(|it| it.get(property)).into_iter().for_each(|it| patch.apply(it));
        }
    }
    let wanted = changes.iter().filter_map(|it| Some((it.object, it.transition?.before)));
    identity::assign(heap, &Vec::from_iter(wanted));
    for Change { object, transition, .. } in changes {
        *transition =
            transition.and_then(|it| Transition::new(it.after, Identity::of(heap, *object)));
    }
}
