//! The values that instances last took from their template.
//!
//! A plain write to a template is not passed on, and must not make its instances look overridden.
//! So they share a snapshot, which stays empty, and costs nothing, until such a write is about to come.

use std::sync::{Arc, OnceLock};

use super::path::{self, Path};
use crate::heap::{Heap, Watch};
use crate::reflect::{ObjectId, Property, Value, ValueMut, ValueRef};

type PropertyValues = Vec<(&'static Property, Arc<Value>)>;

#[derive(Clone, Default)]
pub(super) struct Snapshot(Arc<OnceLock<PropertyValues>>);

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Snapshot {
    /// Whether the template has been written since.
    pub(super) fn is_filled(&self) -> bool {
        self.0.get().is_some()
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn read(&self, path: Path<'_>) -> Option<ValueRef<'_>> {
        let (_, value) = self.0.get()?.iter().find(|(of, _)| std::ptr::eq(*of, path[0]))?;
        path::read((**value).as_ref(), &path[1..])
    }
}

fn listener(heap: &mut Heap) -> Watch {
    heap.listener_calling(|heap: &mut Heap, id| {
        let present = heap.links.templates.get_mut(&id).and_then(|it| it.present.take());
        if let Some(Snapshot(values)) = present.filter(|it| Arc::strong_count(&it.0) > 1)
            && let Some(object) = heap.object_even_if_garbage(id).and_then(ValueRef::as_struct)
        {
            let fields = object.fields().filter(|(of, _)| of.is_copied());
            values.get_or_init(|| fields.map(|(of, it)| (of, Arc::new(it.to_value()))).collect());
        }
    })
}

/// Gives `place` those parts of `new` that differ from `old`. With `keeps_others`, only where it is `old`.
pub(super) fn apply_change(
    mut place: ValueMut<'_>,
    (old, new): (ValueRef<'_>, ValueRef<'_>),
    keeps_others: bool,
) {
    if old == new {
        return;
    }
    if let Some(fields) =
        path::shared_fields(old, new).and(path::shared_fields(new, place.as_ref()))
    {
        for field in fields {
            let values = path::read(old, &[field]).zip(path::read(new, &[field]));
            if let Some((place, values)) = path::read_mut(place.reborrow(), &[field]).zip(values) {
                apply_change(place, values, keeps_others);
            }
        }
    } else if !keeps_others || place.as_ref() == old {
        _ = place.replace(new.to_value());
    }
}

impl Heap {
    /// The snapshot that stands for the values which `template` has now.
    pub(super) fn present_snapshot(&mut self, template: ObjectId) -> Snapshot {
        let present = &mut self.links.templates.entry(template).or_default().present;
        if let Some(known) = present {
            return known.clone();
        }
        let new = present.insert(Snapshot::default()).clone();
        let listener = listener(self);
        self.watch(template, listener);
        new
    }

    pub(super) fn snapshot_of(&self, id: ObjectId) -> Option<&Snapshot> {
        self.links.objects.get(id)?.inherited.as_ref()
    }

    pub(super) fn set_snapshot(&mut self, id: ObjectId, snapshot: Snapshot) {
        let mut inheritance = self.inheritance(id);
        inheritance.inherited = Some(snapshot);
        self.restore_inheritance(id, inheritance);
    }

    /// What the object last took from `base` at `path`, if that has had a plain write since.
    pub(super) fn last_inherited(
        &self,
        id: ObjectId,
        base: ObjectId,
        path: Path<'_>,
    ) -> Option<ValueRef<'_>> {
        self.snapshot_of(id).filter(|_| self.raw_template(id) == base)?.read(path)
    }

    /// A snapshot of `template` like `old`, on which `change` has worked at `path`.
    pub(super) fn changed_snapshot(
        &mut self,
        old: &Snapshot,
        template: ObjectId,
        path: Path<'_>,
        change: impl FnOnce(ValueMut<'_>),
    ) -> Snapshot {
        let Some(mut values) = old.0.get().cloned() else { return old.clone() };
        let found = values.iter_mut().find(|(of, _)| std::ptr::eq(*of, path[0]));
        let place =
            found.and_then(|(_, it)| path::read_mut(Arc::make_mut(it).as_mut(), &path[1..]));
        place.into_iter().zip([change]).for_each(|(place, change)| change(place));
        let is_present = |(of, value): &(_, Arc<Value>)| {
            self.value_at(template, &[*of]) == Some((**value).as_ref().unboxed())
        };
        if values.iter().all(is_present) {
            return self.present_snapshot(template);
        }
        Snapshot(Arc::new(values.into()))
    }

    /// Runs a write to `id` that its instances will follow, so that they need no copy of the old values.
    pub(super) fn without_snapshot<R>(
        &mut self,
        id: ObjectId,
        write: impl FnOnce(&mut Self) -> R,
    ) -> R {
        struct Unwatched<'h>(&'h mut Heap, ObjectId, Watch);

        impl Drop for Unwatched<'_> {
            fn drop(&mut self) {
                self.0.links.edits += 1;
                self.0.watch(self.1, self.2);
            }
        }

        if !self.links.templates.contains_key(&id) {
            return write(self);
        }
        self.links.edits += 1;
        let listener = listener(self);
        self.unwatch(id, listener);
        let unwatched = Unwatched(self, id, listener);
        write(unwatched.0)
    }
}
