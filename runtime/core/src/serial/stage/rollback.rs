//! Taking back a load that has begun to be published.

use foldhash::HashSet;

use super::Displaced;
use crate::heap::{Extension, Heap, SubobjectKey};
use crate::reflect::{ObjectId, Value, ValueMut};

/// The loads whose hooks are running.
#[derive(Default)]
pub(super) struct Running {
    pub(super) depth: usize,
    /// What the loads that those hooks started have made. It may refer to the outer load's objects.
    pub(super) nested: Vec<ObjectId>,
}

impl Extension for Running {
    const NAME: &'static str = "running loads";
}

/// What a live object was before a load wrote to it.
pub(super) struct Previous {
    pub(super) id: ObjectId,
    pub(super) values: Value,
    pub(super) inheritance: crate::heap::Inheritance,
    /// Those of its children, which new ones may take.
    pub(super) keys: Vec<(ObjectId, SubobjectKey)>,
}

impl Previous {
    pub(super) fn of(heap: &Heap, id: ObjectId) -> Option<Self> {
        let values = heap.object(id)?.to_value();
        Some(Self { id, values, inheritance: heap.inheritance(id), keys: Vec::new() })
    }
}

/// Takes a load back if its objects cannot be linked, or one of its hooks panics.
pub(super) struct Rollback<'h> {
    pub(super) heap: &'h mut Heap,
    pub(super) made: Vec<ObjectId>,
    pub(super) displaced: Vec<Displaced>,
    pub(super) previous: Vec<Previous>,
    pub(super) attachments: super::unknown::OldAttachments,
    /// Where this load's part of [`Running::nested`] starts.
    pub(super) first_nested: usize,
    pub(super) has_run_hooks: bool,
    pub(super) is_finished: bool,
}

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        let running = self.heap.extension_mut::<Running>();
        running.depth = running.depth.saturating_sub(1);
        self.made.extend(running.nested.drain(self.first_nested.min(running.nested.len())..));
        if self.is_finished {
            running.nested.extend(self.made.drain(..).filter(|_| running.depth > 0));
            return;
        }
        let heap = &mut *self.heap;
        for mut previous in self.previous.drain(..) {
            swap_fields(heap, previous.id, &mut previous.values);
            heap.restore_inheritance(previous.id, previous.inheritance);
            previous.keys.into_iter().for_each(|(child, key)| heap.take_key(child, key));
        }
        self.attachments.drain(..).for_each(|(id, old)| _ = heap.attach(id, old));
        // As garbage, so that those whose hooks have run get their destruction hooks too.
        let made: HashSet<_> = self.made.iter().copied().collect();
        let mut ids = heap.all_ids();
        ids.retain(|id| made.contains(id) || heap.outers(*id).any(|outer| made.contains(&outer)));
        ids.into_iter().for_each(|id| {
            if self.has_run_hooks { heap.mark_as_garbage(id) } else { heap.discard(id) }
        });
        self.displaced.iter().rev().for_each(|it| it.restore(heap));
    }
}

pub(super) fn swap_fields(heap: &mut Heap, id: ObjectId, values: &mut Value) {
    let live = heap.object_mut(id).and_then(ValueMut::as_struct);
    let (Some(live), Some(values)) = (live, values.as_mut().as_struct()) else { return };
    for ((_, mut live), (_, value)) in live.fields().zip(values.fields()) {
        live.swap(value).expect("the two have one class");
    }
}
