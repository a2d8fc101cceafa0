//! What a transaction has changed in one object.

use std::sync::Arc;

use super::identity::{self, Identity, Transition};
use super::patch::Patch;
use super::untracked::is_untracked;
use crate::edit::route::Step;
use crate::gc::Collector;
use crate::heap::{Attachment, BaseChange, Heap, Inheritance};
use crate::reflect::{Hold, ObjectId, Property, ValueRef};

/// What an open transaction has saved of an object, in order to restore it.
pub(super) struct Record {
    pub(super) object: ObjectId,
    /// It is there if the record is [whole](Self::is_whole).
    identity: Option<Identity>,
    side: Option<SideData>,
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
        let (identity, side) = (Identity::of(heap, object), SideData::of(heap, object));
        Some(Self { object, identity: Some(identity), side: Some(side), patches })
    }

    /// A record that has saved nothing yet.
    pub(super) fn empty(object: ObjectId) -> Self {
        Self { object, identity: None, side: None, patches: Vec::new() }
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
        self.side = self.side.take().or(later.side);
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
        let relink = self.side.and_then(|it| Relink::new(it, SideData::of(heap, self.object)));
        let is_changed = transition.is_some() || relink.is_some() || !self.patches.is_empty();
        is_changed.then_some(Change {
            object: self.object,
            transition,
            relink,
            patches: self.patches,
        })
    }
}

/// What an object has beside its values: its template, its overrides and its unknown data.
#[derive(Clone)]
struct SideData {
    inheritance: Inheritance,
    attachment: Option<Arc<dyn Attachment>>,
}

impl SideData {
    fn of(heap: &Heap, id: ObjectId) -> Self {
        Self { inheritance: heap.inheritance(id), attachment: heap.attachment(id).cloned() }
    }

    fn attachment_address(&self) -> Option<usize> {
        self.attachment.as_ref().map(|it| Arc::as_ptr(it).addr())
    }

    /// This, with what differs between `before` and `after` as it was before.
    fn undoing(self, before: &Self, after: &Self) -> Self {
        let is_as_after = self.attachment_address() == after.attachment_address();
        Self {
            inheritance: self.inheritance.undoing(&before.inheritance, &after.inheritance),
            attachment: if is_as_after { before.attachment.clone() } else { self.attachment },
        }
    }
}

/// What a step has made of an object's [`SideData`].
#[derive(Clone)]
pub(super) struct Relink {
    before: SideData,
    after: SideData,
}

impl Relink {
    fn new(before: SideData, after: SideData) -> Option<Box<Self>> {
        let differs = before.inheritance != after.inheritance
            || before.attachment_address() != after.attachment_address();
        differs.then(|| Box::new(Self { before, after }))
    }

    /// Joins this and a `later` one. Changes that were made between the two are left out.
    pub(super) fn then(&self, later: Self) -> Option<Box<Self>> {
        Self::new(later.before.undoing(&self.before, &self.after), later.after)
    }

    /// Takes it back, and returns its inverse.
    fn revert(&self, heap: &mut Heap, id: ObjectId) -> Option<Box<Self>> {
        let now = SideData::of(heap, id);
        let wanted = now.clone().undoing(&self.before, &self.after);
        heap.set_inheritance(id, wanted.inheritance.clone());
        heap.attach(id, wanted.attachment.clone());
        Self::new(now, wanted)
    }

    /// Reports the objects that undoing it needs.
    pub(super) fn add_roots(&self, collector: &mut Collector) {
        collector.add_id(self.before.inheritance.template());
        if let Some(attachment) = &self.before.attachment {
            attachment.for_each_handle(&mut |id, hold| {
                if hold != Hold::Weak {
                    collector.add_id(id);
                }
            });
        }
    }
}

/// A finished [`Record`].
pub(super) struct Change {
    pub(super) object: ObjectId,
    pub(super) transition: Option<Transition>,
    pub(super) relink: Option<Box<Relink>>,
    pub(super) patches: Vec<(&'static Property, Patch)>,
}

/// Takes back changes that end in the present state. Each becomes its inverse, for a redo.
/// Returns what the instances of the objects must follow.
pub(super) fn revert(heap: &mut Heap, changes: &mut [Change]) -> Vec<BaseChange> {
    let mut of_bases = Vec::new();
    for Change { object, patches, relink, .. } in changes.iter_mut() {
        *relink = relink.take().and_then(|it| it.revert(heap, *object));
        let is_base = heap.may_have_instances(*object);
        for (property, patch) in patches {
            let old = value_of(heap, *object, property).filter(|_| is_base);
            of_bases.extend(old.map(|old| BaseChange::of(*object, property, old)));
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
    of_bases
}
